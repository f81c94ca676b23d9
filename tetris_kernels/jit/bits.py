"""Instructions for the columns of a board, in lanes of either width.

Few CPUs count the bits of a whole lane, and AVX2 cannot shift narrow lanes each by its own amount.
But they all look bytes up in a table of 16, a register at a time, and these are built on that.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from llvmlite import ir

from tetris_kernels.jit.decorators import inline, instruction
from tetris_kernels.jit.simd import LANES, Same, _count_in_bytes, _count_leading_zeros
from tetris_kernels.jit.target import AVX2, AVX_512, NEON, counts_whole_lanes, instruction_set
from tetris_kernels.jit.vector_code import call_intrinsic, every, lane_bits, shift

Word = TypeVar("Word", bound=Any)  # one number, or a vector of 16

NARROW_ROWS = 15  # the highest bit of a narrow column stays empty, so that it has 16 possible heights

# A De Bruijn multiplier: its products with the 16 solid columns all differ in their highest four bits.
_DE_BRUIJN = 0xF09B
_HEIGHT_BY_HASH = sorted(range(16), key=lambda height: (((1 << height) - 1) * _DE_BRUIJN) & 0xFFFF)


def _uses_tables(value: Any) -> bool:
    return lane_bits(value) == 16 and instruction_set() in (AVX2, AVX_512)


def _look_up(builder: Any, table: Sequence[int], indices: Any) -> Any:
    """Replace each byte by that entry of the table, or by 0 if its highest bit is set."""
    kind = ir.VectorType(ir.IntType(8), 2 * LANES)
    entries = ir.Constant(kind, [*table, *table])
    found = call_intrinsic(builder, "x86.avx2.pshuf.b", kind, entries, builder.bitcast(indices, kind))
    return builder.bitcast(found, indices.type)


def _smears(value: Any) -> bool:
    """Return whether to smear bits down, because no instruction counts these lanes' leading zeros."""
    return lane_bits(value) == 16 and instruction_set() not in (AVX_512, NEON)


def _smear(builder: Any, value: Any) -> Any:
    """Copy each bit down by 1, 2, 4 ... places, which together reach every place below it."""
    for power in range(lane_bits(value).bit_length() - 1):
        value = builder.or_(value, builder.lshr(value, every(value, 1 << power)))
    return value


@instruction
def tally(builder: Any, value: Same) -> Same:
    """Each lane's bit count, still spread over its bytes. Add up to 31 of them, then take `tally_sum`."""
    if counts_whole_lanes():
        return call_intrinsic(builder, "ctpop.{}", value.type, value)
    return _count_in_bytes(builder, value)


@instruction
def tally_sum(builder: Any, tallies: Same) -> Same:
    if counts_whole_lanes():
        return tallies
    low_bytes = every(tallies, 0x00FF00FF & ((1 << lane_bits(tallies)) - 1))
    high_bytes = builder.and_(builder.lshr(tallies, every(tallies, 8)), low_bytes)
    sums = builder.add(builder.and_(tallies, low_bytes), high_bytes)
    if lane_bits(sums) == 16:
        return sums
    return builder.add(builder.and_(sums, every(sums, 0xFFFF)), builder.lshr(sums, every(sums, 16)))


@instruction
def fill_down(builder: Any, value: Same) -> Same:
    """Set every bit below the highest. A narrow column must keep to NARROW_ROWS."""
    if _smears(value):
        return _smear(builder, value)
    if lane_bits(value) == 16:  # its highest bit is empty, so no shift is by the whole width
        height = builder.sub(every(value, 16), _count_leading_zeros(builder, value))
        return builder.sub(builder.shl(every(value, 1), height), every(value, 1))
    return shift("lshr")(builder, every(value, -1), _count_leading_zeros(builder, value))


def _solid_height(builder: Any, value: Any) -> Any:
    if _uses_tables(value) and not counts_whole_lanes():
        hashes = builder.mul(value, every(value, _DE_BRUIJN))
        return _look_up(builder, _HEIGHT_BY_HASH, builder.lshr(hashes, every(value, 12)))
    if _smears(value) or counts_whole_lanes():
        return call_intrinsic(builder, "ctpop.{}", value.type, value)
    return builder.sub(every(value, lane_bits(value)), _count_leading_zeros(builder, value))


@instruction
def bit_length(builder: Any, value: Same) -> Same:
    """The height of a column. A narrow one must keep to NARROW_ROWS."""
    if _smears(value):
        return _solid_height(builder, _smear(builder, value))
    return builder.sub(every(value, lane_bits(value)), _count_leading_zeros(builder, value))


@instruction
def trailing_ones(builder: Any, value: Same) -> Same:
    """Count the cells under a column's lowest gap: adding 1 clears just those. Narrow: to NARROW_ROWS."""
    cleared = builder.xor(builder.add(value, every(value, 1)), every(value, -1))
    return _solid_height(builder, builder.and_(value, cleared))


@instruction
def low_bit(builder: Any, place: Same) -> Same:
    """1 << place for the places 0 to 7, and 0 for any other from -127 to 127."""
    if _uses_tables(place):
        # This sum sets the highest bit of each byte, but for the low bytes of the places 0 to 15.
        indices = call_intrinsic(builder, "uadd.sat.{}", place.type, place, every(place, 0x8070))
        powers = [(1 << index) & 0xFF for index in range(16)]
        return _look_up(builder, powers, indices)
    return builder.and_(shift("shl")(builder, every(place, 1), place), every(place, 0xFF))


@inline
def clear_lowest(bits: Word) -> Word:
    """Kernighan's trick: subtracting 1 flips the lowest set bit and the zeros under it, and no others."""
    return bits & (bits - 1)


@inline
def isolate_lowest(bits: Word) -> Word:
    """Keep only the lowest set bit. Negation flips every bit above it, so the AND drops those."""
    return bits & (0 - bits)
