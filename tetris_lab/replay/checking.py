"""Plays one row of a replay on the model, and says what is wrong with a row that the rules refuse."""

from tetris_core.errors import IllegalMoveError, InputError, unknown, whole_number
from tetris_core.game import movement
from tetris_core.game.movement import Placement
from tetris_core.game.reach import Reach
from tetris_core.rules.pieces import HIGHEST_Y, ORIENTATIONS, STANDARD_WIDTH, Piece
from tetris_core.rules.rule_sets import TopOut
from tetris_core.rules.spins import Spin
from tetris_core.system.decoding import parse_flag, parse_whole
from tetris_core.translation import tr
from tetris_lab.replay.attacks import NO_GARBAGE, parse_attacks
from tetris_lab.replay.presses import NOT_KNOWN, parse_presses
from tetris_lab.replay.record import RecordedMove, apply_move
from tetris_lab.replay.table import PIECES
from tetris_lab.replay.writing import SPINS
from tetris_model import BoardData

_HUGE = 1 << 62


def parse_piece(text: str) -> Piece:
    name = str(parse_whole("piece", text)) if text[:1].isdigit() else text.upper()
    if name not in PIECES:
        raise InputError(tr("{text!r} is no piece: use I O T S Z J L", text=text[:20]))
    return PIECES[name]


def with_best_spin(model: BoardData, at: Placement, hold: bool = False) -> Placement:
    """For a notation that records no spins."""
    start = model.snapshot().start(hold)
    if at.piece != Piece.T or start is None or start.piece != Piece.T:
        return at
    router = Reach(model.stack, start, model.rules)
    return next((spun for spin in reversed(Spin) if router.route(spun := at._replace(spin=spin))), at)


def play_row(model: BoardData, cells: dict[str, str], verify: bool) -> RecordedMove:
    def number(column: str, highest: int, default: int = 0) -> int:
        return (
            whole_number(column, parse_whole(column, cells[column]), 0, highest)
            if column in cells
            else default
        )

    piece = parse_piece(cells["piece"])
    rotation = number("rot", 3)
    spin = cells.get("spin", "none").lower()
    hold = parse_flag("hold", cells.get("hold", "0"))
    if spin not in SPINS:
        raise InputError(unknown(tr("spin"), spin, SPINS))
    x = parse_whole("x", cells["x"])
    last_x = STANDARD_WIDTH - ORIENTATIONS[piece][rotation].width
    if not 0 <= x <= last_x:
        raise IllegalMoveError(
            tr(
                "x is {x}, but the leftmost column of this {piece} must be 0 to {last_x}",
                x=x,
                piece=piece.name,
                last_x=last_x,
            )
        )
    at = Placement(piece, rotation, x, number("y", HIGHEST_Y, model.height), Spin(SPINS.index(spin)))
    if "y" not in cells:
        at = movement.landing(model.stack, at)
    elif "spin" not in cells:
        at = with_best_spin(model, at, hold)
    if model.rules.rule_set.top_out == TopOut.STICK_OUT and movement.tops_out(at, model.rules):
        raise IllegalMoveError(
            tr(
                "the {piece} would stick out above the well, which is {height} high",
                piece=piece.name,
                height=model.height,
            )
        )
    fall = max(0, (model.active.y if model.active else 0) - at.y)
    move = RecordedMove(
        number("frame", _HUGE, model.pieces + 1),
        at,
        hold,
        0,
        number("drop_points", _HUGE, model.rules.rule_set.points.hard_drop * fall),
        (),
        number("ms", _HUGE),
        parse_attacks(cells.get("received", NO_GARBAGE)),
        parse_presses(cells.get("presses", NOT_KNOWN)),
    )
    lock = apply_move(model, move, verify)
    if (claimed := number("lines_cleared", _HUGE, len(lock.rows))) != len(lock.rows):
        raise InputError(
            tr(
                "lines_cleared is {claimed}, but this move clears {count}",
                claimed=claimed,
                count=len(lock.rows),
            )
        )
    holes = "".join(map(str, lock.garbage)) or NO_GARBAGE
    written = cells.get("garbage", holes).lower()
    if (written.zfill(len(holes)) if lock.garbage else written) != holes:  # a spreadsheet drops leading zeros
        raise InputError(
            tr(
                "garbage is {garbage!r}, but the mode, the seed and the attacks give {holes!r}",
                garbage=cells["garbage"][:20],
                holes=holes,
            )
        )
    return move._replace(lines=len(lock.rows), garbage=lock.garbage)
