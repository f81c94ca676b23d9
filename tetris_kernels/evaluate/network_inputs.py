"""Inputs that more than one kind of network has."""

from tetris_core.strategy.network_kinds import STEPS
from tetris_kernels.evaluate.batch import Batch, step
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import Lanes, leading_zeros, load, maximum, minimum, where


@inline
def column_kind(batch: Batch, x: int) -> Lanes:
    """0 without a hole; else how many cells lie on the top hole, up to 4, plus 4 if there are more holes."""
    holes = load(batch.holes, x)
    roof = minimum(load(batch.heights, x) - 32 + leading_zeros(holes), 4)
    return where(holes, roof + where(holes & (holes - 1), 4, 0), 0)


@inline
def _clipped_step(batch: Batch, x: int) -> Lanes:
    return maximum(minimum(step(batch, x) + STEPS // 2, STEPS - 1), 0)


@inline
def window(batch: Batch, x: int) -> Lanes:
    """The three steps between the four columns from x on, as one number."""
    first_two = _clipped_step(batch, x) * STEPS + _clipped_step(batch, x + 1)
    return first_two * STEPS + _clipped_step(batch, x + 2)
