"""Plays one row of a replay on the model, and says what is wrong with a row that the rules refuse."""

from functools import lru_cache
from typing import Any

from tetris_core.errors import IllegalMoveError, InputError, unknown
from tetris_core.game import movement
from tetris_core.game.movement import Placement
from tetris_core.game.reach import Reach
from tetris_core.rules.pieces import HIGHEST_Y, ORIENTATIONS
from tetris_core.rules.spins import Spin
from tetris_core.system.decoding import parse_flag
from tetris_core.translation import tr
from tetris_lab.replay import notation
from tetris_lab.replay.notation import NOTHING, SPINS, parse_count
from tetris_lab.replay.record import RecordedMove, apply_move
from tetris_model import BoardData


def with_best_spin(model: BoardData, at: Placement, hold: bool = False) -> Placement:
    """Return the placement with the best spin that it can have, for a notation that records none."""
    start = model.snapshot().start(hold)
    if start is None or start.piece != at.piece or not model.rules.rule_set.spins.can_spin(at.piece):
        return at
    router = Reach(model.stack, start, model.rules)
    return next((spun for spin in reversed(Spin) if router.route(spun := at._replace(spin=spin))), at)


@lru_cache(maxsize=8192)  # a long game repeats its placements
def _parse_move(
    piece: str, rot: str, x: str, y: str | None, spin: str | None, hold: str | None, width: int
) -> tuple[Placement, bool]:
    shape = notation.parse_piece(piece)
    rotation = parse_count("rot", rot, 0, 3)
    spin = NOTHING if spin is None else spin.lower()
    if spin not in SPINS:
        raise InputError(unknown(tr("spin"), spin, SPINS))
    column = parse_count("x", x, -notation.HUGE)
    last_x = width - ORIENTATIONS[shape][rotation].width
    if not 0 <= column <= last_x:
        raise IllegalMoveError(
            tr(
                "x is {x}, but the leftmost column of this {piece} must be 0 to {last_x}",
                x=column,
                piece=shape.name,
                last_x=last_x,
            )
        )
    row = 0 if y is None else parse_count("y", y, 0, HIGHEST_Y)
    at = Placement(shape, rotation, column, row, Spin(SPINS.index(spin)))
    return at, hold is not None and parse_flag("hold", hold)


def play_row(model: BoardData, cells: tuple[Any, ...], verify: bool) -> RecordedMove:
    """Play the move in the cells that a `cell_reader` gives, and check what they say came of it."""
    frame, piece, x, rot, claimed, y, points, ms, garbage, spin, held, received, presses = cells
    state = model.state
    rules = state.rules
    at, hold = _parse_move(piece, rot, x, y, spin, held, rules.width)
    if y is None:
        at = movement.landing(model.stack, at._replace(y=rules.height))
    elif spin is None:
        at = with_best_spin(model, at, hold)
    if not rules.rule_set.steered and movement.tops_out(at, rules):
        raise IllegalMoveError(
            tr(
                "the {piece} would stick out above the well, which is {height} high",
                piece=at.piece.name,
                height=rules.height,
            )
        )
    if points is None:
        points = str(rules.rule_set.points.hard_drop * max(0, (state.active.y if state.active else 0) - at.y))
    move = RecordedMove(
        state.pieces + 1 if frame is None else parse_count("frame", frame),
        at,
        hold,
        0 if claimed is None else parse_count("lines_cleared", claimed),
        parse_count("drop_points", points),
        (),
        0 if ms is None else parse_count("ms", ms),
        () if received is None else notation.parse_attacks(received, rules.width),
        None if presses is None else notation.parse_presses(presses),
    )
    lock = apply_move(model, move, verify)
    lines = len(lock.rows)
    if move.lines != lines and claimed is not None:
        raise InputError(
            tr("lines_cleared is {claimed}, but this move clears {count}", claimed=move.lines, count=lines)
        )
    holes = notation.holes_text(lock.garbage) if lock.garbage else NOTHING
    written = holes if garbage is None else garbage.lower()
    if (written.zfill(len(holes)) if lock.garbage else written) != holes:  # a spreadsheet drops leading zeros
        raise InputError(
            tr(
                "garbage is {garbage!r}, but the mode, the seed and the attacks give {holes!r}",
                garbage=garbage[:20],
                holes=holes,
            )
        )
    return move._replace(lines=lines, garbage=lock.garbage) if lock.garbage or lines != move.lines else move
