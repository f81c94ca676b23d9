"""Plays one row of a replay on the model, and says what is wrong with a row that the rules refuse."""

from functools import lru_cache

from tetris_core.errors import IllegalMoveError, InputError, unknown
from tetris_core.game import movement
from tetris_core.game.movement import Placement
from tetris_core.game.reach import Reach
from tetris_core.rules.pieces import HIGHEST_Y, ORIENTATIONS
from tetris_core.rules.rule_sets import TopOut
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
    piece: str, rot: str, x: str, y: str, spin: str, hold: str, width: int
) -> tuple[Placement, bool]:
    shape = notation.parse_piece(piece)
    rotation = parse_count("rot", rot, 0, 3)
    if spin.lower() not in SPINS:
        raise InputError(unknown(tr("spin"), spin.lower(), SPINS))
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
    row = parse_count("y", y, 0, HIGHEST_Y)
    return Placement(shape, rotation, column, row, Spin(SPINS.index(spin.lower()))), parse_flag("hold", hold)


def play_row(model: BoardData, cells: dict[str, str], verify: bool) -> RecordedMove:
    """Play the move in a row's cells, which are keyed by column, and check what the row says came of it."""
    state = model.state
    rules = state.rules
    y = cells["y"] if "y" in cells else str(rules.height)
    spin = cells.get("spin", NOTHING)
    at, hold = _parse_move(
        cells["piece"], cells["rot"], cells["x"], y, spin, cells.get("hold", "0"), rules.width
    )
    if "y" not in cells:
        at = movement.landing(model.stack, at)
    elif "spin" not in cells:
        at = with_best_spin(model, at, hold)
    if rules.rule_set.top_out is TopOut.STICK_OUT and movement.tops_out(at, rules):
        raise IllegalMoveError(
            tr(
                "the {piece} would stick out above the well, which is {height} high",
                piece=at.piece.name,
                height=rules.height,
            )
        )
    if "drop_points" in cells:
        drop_points = parse_count("drop_points", cells["drop_points"])
    else:
        drop_points = rules.rule_set.points.hard_drop * max(0, (state.active.y if state.active else 0) - at.y)
    move = RecordedMove(
        parse_count("frame", cells["frame"]) if "frame" in cells else state.pieces + 1,
        at,
        hold,
        parse_count("lines_cleared", cells.get("lines_cleared", "0")),
        drop_points,
        (),
        parse_count("ms", cells.get("ms", "0")),
        notation.parse_attacks(cells["received"], rules.width) if "received" in cells else (),
        notation.parse_presses(cells["presses"]) if "presses" in cells else None,
    )
    lock = apply_move(model, move, verify)
    lines = len(lock.rows)
    if move.lines != lines and "lines_cleared" in cells:
        raise InputError(
            tr("lines_cleared is {claimed}, but this move clears {count}", claimed=move.lines, count=lines)
        )
    holes = notation.holes_text(lock.garbage) if lock.garbage else NOTHING
    written = cells.get("garbage", holes).lower()
    if (written.zfill(len(holes)) if lock.garbage else written) != holes:  # a spreadsheet drops leading zeros
        raise InputError(
            tr(
                "garbage is {garbage!r}, but the mode, the seed and the attacks give {holes!r}",
                garbage=cells["garbage"][:20],
                holes=holes,
            )
        )
    return move._replace(lines=lines, garbage=lock.garbage) if lock.garbage or lines != move.lines else move
