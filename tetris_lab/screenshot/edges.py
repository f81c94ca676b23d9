"""Measures the straight edges of a picture, which show where its cells begin and end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

_NOISE = 1.5  # levels of 255: a smaller step is JPEG's doing
# Strength rises at two steps: a faint grid line must count, and a block's outline more than its pattern.
_FAINT_STEP = 6.0
_BOLD_STEP = 80.0
_BORDER = 0.5  # a picture may be cropped at the well's wall, so its border is half an edge
_LINE_WIDTH = 0.09  # of a cell: how far a gap or a bevel lies from the line between two cells
_INSIDE = (0.36, 0.5, 0.64)  # places across a cell where no edge is expected


class Edges:
    """The upright edges of an array of pixels. Those of its transpose are the level ones."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self.height, self.width, _ = pixels.shape
        steps = np.diff(pixels.transpose(2, 0, 1).astype(np.int16), axis=2)
        self._sums = np.zeros((3, self.height + 1, self.width - 1), np.int32)
        np.cumsum(steps, axis=1, out=self._sums[:, 1:])

    def in_strips(self, bounds: Floats, pitch: float) -> Floats:
        """For each strip between two bounds, the strength of an edge near each x, from 0 to about 1.

        Steps are averaged along the strip with their signs, so noise and texture cancel and lines stay.
        """
        rows = np.clip(np.rint(bounds).astype(int), 0, self.height)
        step = np.abs(np.diff(self._sums[:, rows], axis=1)).max(axis=0).astype(np.float32)
        step = np.maximum(step / np.maximum(np.diff(rows), 1)[:, None].astype(np.float32) - _NOISE, 0)
        strength = 0.6 * step / (step + _FAINT_STEP) + 0.5 * step / (step + _BOLD_STEP)
        strength = np.pad(strength, ((0, 0), (1, 1)), constant_values=_BORDER)
        return _widened(strength, max(1, round(pitch * _LINE_WIDTH)))


def _widened(strength: Floats, radius: int) -> Floats:
    """Spread each edge to both sides, a little weaker with the distance, so that its peak stays in place."""
    widened = strength.copy()
    for distance in range(1, radius + 1):
        weaker = strength * (1 - 0.3 * distance / radius)
        np.maximum(widened[:, distance:], weaker[:, :-distance], out=widened[:, distance:])
        np.maximum(widened[:, :-distance], weaker[:, distance:], out=widened[:, :-distance])
    return widened


def at(strength: Floats, places: Floats) -> Floats:
    """The strengths at these places along the last axis. Beyond the picture, those of its border."""
    return np.take(strength, np.rint(places).astype(int), axis=-1, mode="clip")


def inside(strength: Floats, lines: Floats, pitch: float | Floats) -> Floats:
    """The strength of the edges within the cell that begins at each line."""
    result: Floats = np.mean([at(strength, lines + share * pitch) for share in _INSIDE], axis=0)
    return result


def comb(profile: Floats, starts: Floats, pitches: Floats, cells: int) -> Floats:
    """How well a row of cells fits the profile, for each start and pitch: edges between them, none within."""
    lines = starts[..., None] + pitches[..., None] * np.arange(cells + 1)
    between = np.interp(lines, np.arange(len(profile)), profile).sum(axis=-1)
    result: Floats = between - inside(profile, lines[..., :-1], pitches[..., None]).sum(axis=-1)
    return result
