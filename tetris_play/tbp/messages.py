"""Our values in the protocol's terms. A location names the centre of SRS rotation, where we name a corner."""

import json
from typing import IO, Any

from tetris_core.errors import InputError, whole_number
from tetris_core.game import bitboard
from tetris_core.game.movement import Placement
from tetris_core.rules.pieces import ORIENTATIONS, ROWS, STANDARD_WIDTH, Piece
from tetris_core.rules.spins import Spin
from tetris_core.translation import tr

Message = dict[str, Any]

BOARD_ROWS = 40
MAX_LINE = 1 << 20
FACINGS = ("north", "east", "south", "west")
_SPINS = [spin.name.lower() for spin in Spin]


def encode(kind: str, **attributes: Any) -> bytes:
    return json.dumps({"type": kind} | attributes).encode() + b"\n"


def read_message(stream: IO[bytes]) -> Message:
    """The next line. One that is no message becomes a message of the type "malformed"."""
    line = rest = stream.readline(MAX_LINE)
    if not line:
        raise EOFError
    while len(rest) == MAX_LINE and not rest.endswith(b"\n"):
        rest = stream.readline(MAX_LINE)
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        message = None
    if isinstance(message, dict) and isinstance(message.get("type"), str):
        return message
    return {"type": "malformed", "line": line[:80].decode(errors="replace").strip()}


def read_piece(name: object) -> Piece:
    if not isinstance(name, str) or name not in Piece.__members__:
        raise InputError(tr("{name} is no piece", name=repr(str(name)[:20])))
    return Piece[name]


def write_move(at: Placement) -> Message:
    dx, dy = ORIENTATIONS[at.piece][at.rotation].centre
    location = {"type": at.piece.name, "orientation": FACINGS[at.rotation], "x": at.x + dx, "y": at.y + dy}
    return {"location": location, "spin": _SPINS[at.spin]}


def read_move(move: Any) -> Placement:
    try:
        location = move["location"]
        piece = read_piece(location["type"])
        rotation = FACINGS.index(location["orientation"])
        spin = Spin(_SPINS.index(move.get("spin", "none")))
        shape = ORIENTATIONS[piece][rotation]
        x = whole_number("x", location["x"] - shape.centre[0], 0, STANDARD_WIDTH - shape.width)
        y = whole_number("y", location["y"] - shape.centre[1], 0, BOARD_ROWS - shape.height)
    except (LookupError, TypeError, ValueError):
        raise InputError(tr("this is no move inside the well: {move}", move=json.dumps(move)[:200])) from None
    return Placement(piece, rotation, x, y, spin)


def write_board(stack: int) -> list[list[str | None]]:
    return [
        ["G" if bitboard.is_solid(stack, x, y, STANDARD_WIDTH) else None for x in range(STANDARD_WIDTH)]
        for y in range(BOARD_ROWS)
    ]


def read_board(board: Any) -> int:
    if not isinstance(board, list) or any(
        not isinstance(row, list) or len(row) != STANDARD_WIDTH for row in board
    ):
        raise InputError(tr("a board is a list of rows of {width} cells", width=STANDARD_WIDTH))
    filled = ((x, y) for y, row in enumerate(board[:ROWS]) for x, cell in enumerate(row) if cell is not None)
    return bitboard.from_cells(tuple(filled))
