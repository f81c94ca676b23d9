"""Tells the cells that hold a block from those that show the well's background.

Arrays of cells are indexed by row, from the floor, and then by column.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tetris_core.rules.pieces import Cell
from tetris_lab.screenshot.edges import Floats
from tetris_lab.screenshot.grid import Grid

Mask = NDArray[np.bool_]

_SAMPLES = 12  # across a cell
_FACE = slice(2, 10)  # of those, the ones clear of grid lines and gaps
_SAME = 14.0  # levels of 255 within which neighbours show one background
_LEAST_CONTRAST = 30.0  # of a block to the background
_BLACK = 30.0
_ROWS_ABOVE = 3
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))


class Blocks(NamedTuple):
    faces: Floats  # each cell's samples
    colours: Floats  # and their median
    contrast: Floats  # to the background there
    filled: Mask
    unsure: Mask
    outlined: Mask  # whether a sharp edge runs along the cell's top

    @property
    def full(self) -> Mask:
        return np.asarray(self.filled.all(axis=1))

    def lowest(self, rows: int) -> "Blocks":
        return Blocks(*(cast(Any, each)[:rows] for each in self))


def difference(colours: Floats, others: Floats) -> Floats:
    """How far colours are apart, in the channel that differs most."""
    result: Floats = np.abs(colours - others).max(axis=-1)
    return result


def cells_of(mask: Mask) -> set[Cell]:
    return {(int(x), int(y)) for y, x in np.argwhere(mask)}


def groups(cells: set[Cell]) -> Iterator[set[Cell]]:
    """The sets of cells that are joined by their sides."""
    left = set(cells)
    while left:
        group = [min(left)]
        left.remove(group[0])
        for x, y in group:
            joined = {(x + dx, y + dy) for dx, dy in _SIDES} & left
            left -= joined
            group += joined
        yield set(group)


def find_blocks(picture: Image.Image, grid: Grid) -> Blocks:
    """Read the grid's cells, and a few rows above them, where a piece that it cuts off goes on."""
    cell = grid.cell(0, 0)
    extra = int(np.clip(grid.box.top / cell.height + 0.2, 0, _ROWS_ABOVE))
    taller = Grid(grid.box._replace(top=grid.box.top - extra * cell.height), grid.columns, grid.rows + extra)
    samples = _samples(picture, taller)
    faces = samples[:, :, _FACE, _FACE]
    colours = np.median(faces, axis=(2, 3))
    steps = _top_steps(samples)
    readings = [_against(each, faces, colours, steps) for each in _backgrounds(colours[: grid.rows])]
    blocks = min(
        readings, key=lambda each: oddness(each.lowest(grid.rows)) + 3 * each.full[grid.rows :].sum()
    )
    is_outside = np.append(blocks.full[grid.rows :], True)  # a frame or a page reads as full
    return blocks.lowest(grid.rows + int(is_outside.argmax()))


def _samples(picture: Image.Image, grid: Grid) -> Floats:
    box = grid.box
    left, top = int(np.floor(box.left)), int(np.floor(box.top))
    part = picture.crop((left, top, int(box.right) + 1, int(box.bottom) + 1))
    size = grid.columns * _SAMPLES, grid.rows * _SAMPLES
    within = box.left - left, box.top - top, box.right - left, box.bottom - top
    samples = np.asarray(part.resize(size, Image.Resampling.BOX, within), dtype=np.float32)
    return samples[::-1].reshape(grid.rows, _SAMPLES, grid.columns, _SAMPLES, 3).swapaxes(1, 2)


def _top_steps(samples: Floats) -> Floats:
    """How much the colour changes at each cell's top side, along most of it. It is 0 in the top row."""
    around = np.concatenate([samples[:-1, :, -3:, _FACE], samples[1:, :, :3, _FACE]], axis=2)
    steps = np.median(np.ptp(around, axis=2).max(axis=-1), axis=-1)
    return np.pad(steps, ((0, 1), (0, 0)))


def _backgrounds(colours: Floats) -> list[Floats]:
    """What the background may be: the colour of each row's darkest cell, its lightest, or the top row's."""
    rows = np.arange(len(colours))
    darkest = colours[rows, colours.max(axis=2).argmin(axis=1)]
    lightest = colours[rows, colours.min(axis=2).argmax(axis=1)]
    dark = darkest[np.argsort(darkest.max(axis=1))[len(rows) // 4]]
    light = lightest[np.argsort(-lightest.min(axis=1))[len(rows) // 4]]
    return [dark, light, np.median(colours[-1], axis=0)]


def _against(background: Floats, faces: Floats, colours: Floats, steps: Floats) -> Blocks:
    """Read the cells on this background, which may shade gradually, as it does in a translucent well."""
    away = difference(colours, background)
    if background.max() < 100:
        away = np.maximum((colours - background).max(axis=-1), 0)  # no block is darker than a dark well
    # The brighter the blocks are, the more the background may vary.
    strong = away[away > _LEAST_CONTRAST]
    ceiling = 0.5 * np.percentile(strong, 75) if strong.size else _LEAST_CONTRAST
    empty = _spread(away < _SAME, faces, colours, away < max(ceiling, _LEAST_CONTRAST))
    contrast = np.where(empty, 0, np.minimum(away, _to_nearest(empty, colours)))
    # A block is of one colour, give or take its shading. A picture behind the well is not.
    roughness = np.median(difference(faces, colours[:, :, None, None]), axis=(2, 3))
    # Where the background varies, so does what shows through a hole. Dull garbage is known by its numbers.
    variation = np.percentile(away[empty], 90) if empty.any() else 0
    twins = (difference(colours[:, :, None], colours[:, None]) < _SAME / 2).sum(axis=-1)
    least = np.where(twins > colours.shape[1] / 2, _LEAST_CONTRAST, max(_LEAST_CONTRAST, variation))
    filled = contrast > least
    unsure = (np.abs(contrast - least) < least / 3) | (filled & (roughness > 0.4 * contrast))
    return Blocks(faces, colours, np.where(filled, away, 0), filled, unsure, steps > 0.45 * contrast)


def _shades_upwards(faces: Floats, colours: Floats) -> Mask:
    """Whether the change to the cell above is small, or spread evenly over both cells as no block's is."""
    change = difference(colours[1:], colours[:-1])
    below = np.median(faces[:-1, :, -1], axis=2)
    above = np.median(faces[1:, :, 0], axis=2)
    is_smooth = difference(below, above) < np.minimum(0.65 * change, 1.5 * _SAME)
    is_even = difference(below + above, colours[1:] + colours[:-1]) < 0.4 * change
    result: Mask = (change < _SAME) | (is_smooth & is_even)
    return result


def _spread(empty: Mask, faces: Floats, colours: Floats, allowed: Mask) -> Mask:
    """Add each allowed cell into which an empty neighbour shades."""
    alike_up = _shades_upwards(faces, colours)
    alike_across = _shades_upwards(faces.transpose(1, 0, 3, 2, 4), colours.swapaxes(0, 1)).T
    while True:
        near = np.zeros_like(empty)
        near[1:] |= empty[:-1] & alike_up
        near[:-1] |= empty[1:] & alike_up
        near[:, 1:] |= empty[:, :-1] & alike_across
        near[:, :-1] |= empty[:, 1:] & alike_across
        if not (near & allowed & ~empty).any():
            return empty
        empty = empty | (near & allowed)


def _to_nearest(empty: Mask, colours: Floats) -> Floats:
    """Each cell's difference from the mean of the empty cells, of which the nearest count most."""
    if not empty.any():
        return np.full(empty.shape, 255.0)
    places = np.indices(empty.shape).transpose(1, 2, 0)
    weights = 1 / (0.1 + ((places[:, :, None] - places[empty]) ** 2).sum(axis=-1)) ** 2
    return difference(colours, weights @ colours[empty] / weights.sum(axis=-1, keepdims=True))


def oddness(blocks: Blocks) -> float:
    """How unlike a game a reading is: full rows, blocks that float or are black, or a gaudy background."""
    filled = blocks.filled
    if filled.all():
        return float("inf")
    in_the_air = sum(len(group) for group in groups(cells_of(filled)) if all(y for _, y in group))
    background = np.median(blocks.colours[~filled], axis=0)
    full_rows = blocks.full * (2 + 0.3 * np.arange(len(filled)))  # a drawing may have some, low down
    black = np.count_nonzero(blocks.colours[filled].max(axis=-1) < _BLACK)
    return float(full_rows.sum() + in_the_air + black + np.ptp(background) / 8 + background.max() / 100)
