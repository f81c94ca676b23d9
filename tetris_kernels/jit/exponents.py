"""exp and log from the four operations and square roots, which every CPU rounds alike."""

import math

from tetris_kernels.jit.decorators import inline


@inline
def exp(x: float) -> float:
    """A short series for exp(x / 1024), squared ten times."""
    x = max(x, -600.0) / 1024
    result = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x / 24)))
    for _ in range(10):
        result *= result
    return result


@inline
def log(x: float) -> float:
    """Ten square roots bring x near 1, where a short series is enough."""
    for _ in range(10):
        x = math.sqrt(x)
    ratio = (x - 1) / (x + 1)
    return 2048 * ratio * (1 + ratio * ratio * (1 / 3 + ratio * ratio / 5))
