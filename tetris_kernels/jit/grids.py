"""Grids of 16 by 16 bits, for kernels whose shifts must all be known as they are compiled.

A grid is one AVX2 register, or two of NEON's. A lane is a column. The highest bit is the lowest row, so that
the carry of an addition runs downwards, as a piece falls.

An `unrolled` function runs once, in Python, while its caller is compiled. Each operator on a `Grid` writes
one instruction, so the function's loops and tables leave no trace in the kernel.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

from tetris_core.game.pieces import Cell, Piece
from tetris_kernels.availability import needing_numba
from tetris_kernels.jit.simd import LANES, Lanes, Memory, Shorts, instruction

with needing_numba():
    from llvmlite import ir
    from numba.core import cgutils

GRID_ROWS = 16
WORDS_PER_GRID = 4  # of 64 bits
COLUMNS_PER_WORD = LANES // WORDS_PER_GRID

_GRID = ir.VectorType(ir.IntType(GRID_ROWS), LANES)
_ORDER = ir.VectorType(ir.IntType(32), LANES)


@dataclass(frozen=True)
class Grid:
    builder: Any
    value: Any

    def __and__(self, other: "Grid") -> "Grid":
        return Grid(self.builder, self.builder.and_(self.value, other.value))

    def __or__(self, other: "Grid") -> "Grid":
        return Grid(self.builder, self.builder.or_(self.value, other.value))

    def __add__(self, other: "Grid") -> "Grid":
        return Grid(self.builder, self.builder.add(self.value, other.value))

    def __invert__(self) -> "Grid":
        return Grid(self.builder, self.builder.not_(self.value))

    def only(self, cells: Iterable[Cell]) -> "Grid":
        """A grid of just these cells."""
        columns = [0] * LANES
        for x, y in cells:
            columns[x] |= 1 << (GRID_ROWS - 1 - y)
        return Grid(self.builder, _GRID(columns))

    def moved(self, right: int, up: int) -> "Grid":
        """Columns wrap round. Rows that leave the grid are lost, and those that enter it are clear."""
        order = _ORDER([(x - right) % LANES for x in range(LANES)])
        rolled = self.builder.shuffle_vector(self.value, self.value, order)
        shift = self.builder.lshr if up > 0 else self.builder.shl
        return Grid(self.builder, shift(rolled, _GRID([abs(up)] * LANES)))


Grids: TypeAlias = tuple[Grid, ...]  # one for each rotation
HeldGrids: TypeAlias = tuple[Shorts, Shorts, Shorts, Shorts]  # the same, as a kernel holds them


def _wrap(builder: Any, value: Any) -> Grid | Grids:
    if value.type == _GRID:
        return Grid(builder, value)
    return tuple(Grid(builder, each) for each in cgutils.unpack_tuple(builder, value))


def _unwrap(builder: Any, result: Grid | Grids) -> Any:
    if isinstance(result, Grid):
        return result.value
    return cgutils.pack_array(builder, [grid.value for grid in result])


def _for_each_piece(builder: Any, number: Any, write: Callable[[Piece], Any]) -> Any:
    """Write the code once for every piece, with a jump to the one that has this number."""
    blocks = {piece: builder.append_basic_block(piece.name) for piece in Piece}
    end = builder.append_basic_block("end")
    jump = builder.switch(number, blocks[Piece.T])
    results = {}
    for piece, block in blocks.items():
        jump.add_case(int(piece), block)
        builder.position_at_end(block)
        results[block] = write(piece)
        builder.branch(end)
    builder.position_at_end(end)
    chosen = builder.phi(results[blocks[Piece.T]].type)
    for block, result in results.items():
        chosen.add_incoming(result, block)
    return chosen


def unrolled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a kernel function of one from `Grid` and `Grids` to either. It may take a `Piece` first."""
    declared = inspect.get_annotations(function)

    def emit(builder: Any, *values: Any) -> Any:
        grids = [_wrap(builder, value) for value in values if not isinstance(value.type, ir.IntType)]
        if Piece not in declared.values():
            return _unwrap(builder, function(*grids))
        return _for_each_piece(builder, values[0], lambda piece: _unwrap(builder, function(piece, *grids)))

    held = {Grid: Shorts, Grids: HeldGrids, Piece: int}
    emit.__name__ = function.__name__
    emit.__annotations__ = {"builder": Any} | {name: held[kind] for name, kind in declared.items()}
    names = ["builder", *inspect.signature(function).parameters]
    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
    cast(Any, emit).__signature__ = inspect.Signature(parameters)
    return instruction(emit)


def _call(builder: Any, name: str, result: Any, vector: Any) -> Any:
    """Call the LLVM intrinsic of this name for the vector's type."""
    full_name = f"llvm.{name}.v{vector.type.count}{vector.type.element.intrinsic_name}"
    kind = ir.FunctionType(result, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), [vector])


def _upside_down(builder: Any, grid: Any) -> Any:
    return _call(builder, "bitreverse", _GRID, grid)


@instruction
def common_bits(builder: Any, columns: Lanes) -> int:
    """Those that every lane has: of a board's columns, the full rows."""
    return cast(
        int, builder.zext(_call(builder, "vector.reduce.and", ir.IntType(32), columns), ir.IntType(64))
    )


@instruction
def to_grid(builder: Any, columns: Lanes) -> Shorts:
    """The lowest 16 rows of columns that have bit y for row y."""
    return _upside_down(builder, builder.trunc(columns, _GRID))


@instruction
def any_set(builder: Any, grid: Shorts) -> bool:
    bits = builder.bitcast(grid, ir.IntType(LANES * GRID_ROWS))
    return cast(bool, builder.icmp_unsigned("!=", bits, bits.type(0)))


@instruction
def count_set(builder: Any, grids: HeldGrids) -> int:
    words = ir.VectorType(ir.IntType(64), WORDS_PER_GRID)
    total = words(None)
    for grid in cgutils.unpack_tuple(builder, grids):
        total = builder.add(total, _call(builder, "ctpop", words, builder.bitcast(grid, words)))
    return cast(int, _call(builder, "vector.reduce.add", words.element, total))


@instruction
def store_grids(builder: Any, words: Memory, grids: HeldGrids) -> None:
    """Fill 16 words of 64 bits, with bit 16 x + y for the cell (x, y) of each four columns in turn."""
    words.check_span(builder, ir.IntType(64)(0))
    first = builder.bitcast(words.data, _GRID.as_pointer())
    for index, grid in enumerate(cgutils.unpack_tuple(builder, grids)):
        builder.store(_upside_down(builder, grid), builder.gep(first, [ir.IntType(32)(index)]), align=8)
