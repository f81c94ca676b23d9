"""Reads rows that are exactly as `replay_text` writes a game without garbage, many at once."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from tetris_core.errors import InputError
from tetris_core.game.movement import Placement
from tetris_core.rules.pieces import Piece
from tetris_core.rules.scoring import Spin
from tetris_lab.replay.presses import parse_presses
from tetris_lab.replay.record import RecordedMove
from tetris_lab.replay.table import TableRow
from tetris_lab.replay.writing import COLUMNS, SPINS, column_names

_NUMBER = "([0-9]{1,18})"
_START = rf"(?m)^{_NUMBER},([IOTSZJL],[0-9],[0-3]),([0-4]),([0-9]{{1,2}}),{_NUMBER},{_NUMBER},"
_END = "none,(none|mini|full),([01])$"
_ROW_PATTERNS = {
    COLUMNS: re.compile(f"{_START}(){_END}"),
    column_names(["presses"]): re.compile(f"{_START}([a-z_+]+),{_END}"),
}
_presses = lru_cache(maxsize=1024)(parse_presses)


def plain_moves(rows: Sequence[TableRow], columns: Sequence[str]) -> list[RecordedMove] | None:
    """What the rows claim, as yet unchecked. None if any of them is written in another way."""
    pattern = _ROW_PATTERNS.get(tuple(columns))
    found = pattern.findall("\n".join([row.text for row in rows])) if pattern else []
    if len(found) != len(rows):
        return None
    try:
        return [
            RecordedMove(
                int(frame),
                _placement(piece_x_rotation, y, spin),
                hold == "1",
                int(lines),
                int(drop_points),
                (),
                int(time_ms),
                (),
                _presses(presses) if presses else None,
            )
            for frame, piece_x_rotation, lines, y, drop_points, time_ms, presses, spin, hold in found
        ]
    except InputError:
        return None


@cache
def _placement(piece_x_rotation: str, y: str, spin: str) -> Placement:
    piece, x, rotation = piece_x_rotation.split(",")
    return Placement(Piece[piece], int(rotation), int(x), int(y), Spin(SPINS.index(spin)))
