"""Grids of bits, 16 columns wide, for kernels whose shifts must all be known as they are compiled.

A lane is a column. A low grid has 16 rows and fits one AVX2 register; a tall one has 32. The highest bit is
the lowest row, so that the carry of an addition runs downwards, as a piece falls.

An `unrolled` function runs in Python while its caller is compiled. Each operator on a `Grid` writes one
instruction, so the function's loops and tables leave no trace in the kernel.
"""

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

from llvmlite import ir

from tetris_kernels.jit.decorators import Declared, instruction
from tetris_kernels.jit.simd import LANES, Lanes, Same, Shorts
from tetris_kernels.jit.structs import Memory
from tetris_kernels.jit.vector_code import call_intrinsic, constant, unpack

LOW_ROWS = 16
TALL_ROWS = 32
WORD_BITS = 64

_WORD = ir.IntType(WORD_BITS)


@dataclass(frozen=True)
class Grid:
    builder: Any
    value: Any

    @property
    def rows(self) -> int:
        return int(self.value.type.element.width)

    def __and__(self, other: "Grid") -> "Grid":
        return Grid(self.builder, self.builder.and_(self.value, other.value))

    def __or__(self, other: "Grid") -> "Grid":
        return Grid(self.builder, self.builder.or_(self.value, other.value))

    def __add__(self, other: "Grid") -> "Grid":
        return Grid(self.builder, self.builder.add(self.value, other.value))

    def __invert__(self) -> "Grid":
        return Grid(self.builder, self.builder.not_(self.value))

    def band(self, rows: Iterable[int], columns: range = range(LANES)) -> "Grid":
        """A grid of this size, with just these rows of these columns set."""
        column = sum(1 << (self.rows - 1 - y) for y in rows)
        return Grid(self.builder, self.value.type([column if x in columns else 0 for x in range(LANES)]))

    def moved(self, right: int, up: int) -> "Grid":
        """Cells that leave the grid are lost, and those that enter it are clear."""
        value = self.value
        if right:
            sources = [(x - right) % (2 * LANES) for x in range(LANES)]  # from 16 on, those of a clear grid
            value = self.builder.shuffle_vector(value, value.type(None), constant(*sources))
        if up:
            shift = self.builder.lshr if up > 0 else self.builder.shl
            value = shift(value, value.type([abs(up)] * LANES))
        return Grid(self.builder, value)


Grids: TypeAlias = tuple[Grid, ...]  # four of them: one for each rotation


def _wrap(builder: Any, value: Any) -> Grid | Grids:
    if isinstance(value.type, ir.VectorType):
        return Grid(builder, value)
    return tuple(Grid(builder, each) for each in unpack(builder, value))


def _unwrap(builder: Any, result: Grid | Grids) -> Any:
    if isinstance(result, Grid):
        return result.value
    packed = ir.ArrayType(result[0].value.type, len(result))(None)
    for index, grid in enumerate(result):
        packed = builder.insert_value(packed, grid.value, index)
    return packed


def _jump_among(builder: Any, cases: Mapping[int, Hashable], number: Any, write: Callable[[Any], Any]) -> Any:
    """Write the code once for each distinct case, with a jump to the one that this number stands for."""
    blocks = {case: builder.append_basic_block("case") for case in dict.fromkeys(cases.values())}
    end = builder.append_basic_block("end")
    jump = builder.switch(number, list(blocks.values())[-1])
    for key, case in cases.items():
        jump.add_case(int(key), blocks[case])
    results = []
    for case, block in blocks.items():
        builder.position_at_end(block)
        results.append(write(case))
        builder.branch(end)
    builder.position_at_end(end)
    chosen = builder.phi(results[0].type)
    for result, block in zip(results, blocks.values(), strict=True):
        chosen.add_incoming(result, block)
    return chosen


def unrolled_for(cases: Mapping[Any, Hashable]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """As `unrolled`, for a function whose first argument is one of the cases. A kernel passes its key."""
    return lambda function: unrolled(function, cases)


def unrolled(function: Callable[..., Any], cases: Mapping[Any, Hashable] | None = None) -> Callable[..., Any]:
    """Make a kernel function, for grids of either size, of one from `Grid` and `Grids` to one of those."""

    def emit(builder: Any, values: Any) -> Any:
        if cases is None:
            return _unwrap(builder, function(*(_wrap(builder, value) for value in values)))
        grids = [_wrap(builder, value) for value in values[1:]]
        return _jump_among(builder, cases, values[0], lambda case: _unwrap(builder, function(case, *grids)))

    returns_one = inspect.get_annotations(function)["return"] is Grid
    return Declared(
        function, lambda functions: functions.declare_unrolled(function.__name__, emit, returns_one)
    )


def _upside_down(builder: Any, grid: Any) -> Any:
    return call_intrinsic(builder, "bitreverse.{}", grid.type, grid)


def _as_words(builder: Any, grid: Any) -> Any:
    return builder.bitcast(grid, ir.VectorType(_WORD, LANES * grid.type.element.width // WORD_BITS))


@instruction
def low_grid(builder: Any, columns: Lanes) -> Shorts:
    """The lowest 16 rows of columns that have bit y for row y."""
    return _upside_down(builder, builder.trunc(columns, ir.VectorType(ir.IntType(LOW_ROWS), LANES)))


@instruction
def tall_grid(builder: Any, columns: Lanes) -> Lanes:
    return _upside_down(builder, columns)


@instruction
def count_set(builder: Any, grids: tuple[Shorts, Shorts, Shorts, Shorts]) -> int:
    words = [_as_words(builder, grid) for grid in unpack(builder, grids)]
    total = words[0].type(None)
    for each in words:
        total = builder.add(total, call_intrinsic(builder, "ctpop.{}", each.type, each))
    return cast(int, call_intrinsic(builder, "vector.reduce.add.{}", _WORD, total))


@instruction
def store_grid(builder: Any, words: Memory, index: int, grid: Same) -> None:
    """Fill the start of a group of 16 words of 64 bits, column by column, each with its lowest row first."""
    start = builder.mul(index, _WORD(LANES))
    words.check_span(builder, start)
    place = builder.bitcast(builder.gep(words.data, [start]), cast(Any, grid).type.as_pointer())
    builder.store(_upside_down(builder, grid), place, align=8)
