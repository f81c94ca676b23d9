"""A move as one 32-bit word, and a queue as one number.

From its highest bit down, a move holds: hold, x, rotation, y, spin, piece and shape. So comparing two
moves as numbers is the order that breaks ties. A shape has four bits for each column of the piece.
"""

from collections.abc import Callable
from functools import lru_cache

from tetris_core.game.movement import Placement, Step
from tetris_core.rules.pieces import ORIENTATIONS, Piece
from tetris_core.rules.spins import Spin
from tetris_kernels.jit.bits import Word
from tetris_kernels.jit.decorators import inline

PIECE_SHIFT = 13
SPIN_SHIFT = 16
Y_SHIFT = 18
ROTATION_SHIFT = 23
X_SHIFT = 25
HOLD_SHIFT = 29
SHAPE_BITS = (1 << PIECE_SHIFT) - 1
EVERY_COLUMN = 0x1111  # a product with this copies four bits to each column of a shape
HOLD_FLAG = 1 << HOLD_SHIFT
QUEUE_BITS = 3  # a queue is one int, with the current piece lowest and 0 for a piece not yet seen

T_PIECE = int(Piece.T)
MINI = int(Spin.MINI)
FULL = int(Spin.FULL)


@lru_cache(maxsize=4096)
def encode(at: Placement, hold: bool = False) -> int:
    shape = sum(1 << (4 * dx + dy) for dx, dy in ORIENTATIONS[at.piece][at.rotation].cells)
    place = (at.x << X_SHIFT) | (at.rotation << ROTATION_SHIFT) | (at.y << Y_SHIFT)
    return (hold << HOLD_SHIFT) | place | (at.spin << SPIN_SHIFT) | (at.piece << PIECE_SHIFT) | shape


@lru_cache(maxsize=1 << 15)
def decode(move: int) -> Step:
    piece = Piece((move >> PIECE_SHIFT) & 7)
    spin = Spin((move >> SPIN_SHIFT) & 3)
    at = Placement(piece, (move >> ROTATION_SHIFT) & 3, (move >> X_SHIFT) & 15, (move >> Y_SHIFT) & 31, spin)
    return Step(at, bool(move & HOLD_FLAG))


@lru_cache(maxsize=4096)
def pack_queue(pieces: tuple[int, ...]) -> int:
    packed = 0
    for piece in reversed(pieces):
        packed = (packed << QUEUE_BITS) | piece
    return packed


def bit_field(shift: int, bits: int) -> Callable[[Word], Word]:
    """Return the kernel function that reads these bits of a number, or of 16 at once."""

    @inline
    def read(word: Word) -> Word:
        return (word >> shift) & ((1 << bits) - 1)

    return read


piece_of = bit_field(PIECE_SHIFT, 3)
spin_of = bit_field(SPIN_SHIFT, 2)
y_of = bit_field(Y_SHIFT, 5)
rotation_of = bit_field(ROTATION_SHIFT, 2)
x_of = bit_field(X_SHIFT, 4)
front_of = bit_field(0, QUEUE_BITS)  # of a queue
