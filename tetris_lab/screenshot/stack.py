"""Tells the stack from what else is in the well: the falling piece, its ghost, glare and words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tetris_core.rules.pieces import Cell
from tetris_lab.screenshot.blocks import Blocks, Mask, cells_of, difference, groups
from tetris_lab.screenshot.colours import is_coloured_by_level, piece_shaped_as
from tetris_lab.screenshot.grid import VISIBLE_ROWS

_ALIKE = 22.0  # levels of 255 within which two blocks are of one piece
_GHOST_CONTRAST = 0.72  # the most that a ghost has, as a share of a block's
_LONGEST_BAR = 6  # rows without an edge, from the top of the picture, that may still be blocks


class Stack(NamedTuple):
    filled: Mask
    unsure: set[Cell]


def find_stack(blocks: Blocks) -> Stack:
    glare = _glare(blocks)
    filled = _without(blocks.filled, glare)
    falling = _falling_piece(blocks, filled)
    ghost: set[Cell] = set()
    if not is_coloured_by_level(blocks.colours, filled):  # the NES has no ghost, but it has dark pieces
        ghost = _ghost_under(falling, blocks, _without(filled, falling)) or _lone_ghost(
            blocks, filled, falling
        )
    filled = _without(filled, ghost)
    falling = falling or _falling_piece(blocks, filled)  # it may have lain on its ghost
    filled = _without(filled, falling)
    hanging = {
        cell for group in groups(_above_a_gap(filled)) if not _is_drawing(group, blocks) for cell in group
    }
    filled = _without(filled, hanging)
    # Line clears can leave a piece in the air beside the stack, and glare can hide a block on top of it.
    stack = cells_of(filled)
    beside = _touches(falling, stack)
    unsure = (cells_of(blocks.unsure) - ghost - hanging - glare) | (falling if beside else set())
    unsure |= {(x, y) for x, y in glare if (x, y - 1) in stack}
    unsure |= {(x, y) for x, y in hanging if len(hanging) >= 4 and blocks.outlined[y, x]}
    for group in groups(stack):
        if len(group) > 4 and all(y for _, y in group) and not _touches(group, stack - group):
            unsure |= group
    if not (falling or hanging):  # then the ghost may be just a dull piece
        unsure |= ghost
    return Stack(filled, unsure)


def _touches(cells: set[Cell], others: set[Cell]) -> bool:
    """Whether they meet at a side or a corner."""
    return any((x + dx, y + dy) in others for x, y in cells for dx in (-1, 0, 1) for dy in (-1, 0, 1))


def _without(filled: Mask, cells: set[Cell]) -> Mask:
    result = filled.copy()
    for x, y in cells:
        result[y, x] = False
    return result


def _glare(blocks: Blocks) -> set[Cell]:
    """The bright cells above each column's highest block, such as the trail of a hard drop.

    A block has a sharp edge on top, or the colour of several that have.
    """
    found = set()
    typical = float(np.median(blocks.contrast[blocks.filled])) if blocks.filled.any() else 0.0
    is_clear = blocks.filled & blocks.outlined & ~blocks.unsure
    is_clear[-1] = False  # that edge may be the well's frame
    twins = (difference(blocks.colours[:, :, None], blocks.colours[is_clear]) < _ALIKE / 2).sum(axis=-1)
    is_block = is_clear | (twins >= 3)
    rows, columns = blocks.filled.shape
    for x in range(columns):
        edges = np.flatnonzero(is_block[:, x])
        above = {(x, y) for y in range(edges[-1] + 1 if edges.size else 0, rows) if blocks.filled[y, x]}
        for bar in groups(above):
            # In the top row the edge is out of view, so the bar may be blocks that go on above.
            is_cut = (x, rows - 1) in bar and (len(bar) <= _LONGEST_BAR or len(bar) == rows)
            if not is_cut or (rows >= VISIBLE_ROWS and _is_faint(bar, blocks, typical)):
                found |= bar
    return found


def _above_a_gap(filled: Mask) -> set[Cell]:
    """The blocks above an empty row, where no game leaves any."""
    gaps = np.flatnonzero(~filled.any(axis=1))
    return {(x, y) for x, y in cells_of(filled) if gaps.size and y > gaps[0]}


def _is_drawing(group: set[Cell], blocks: Blocks) -> bool:
    """Whether a group in the air was put there in an editor: it is large, clean, and no banner."""
    is_banner = any(blocks.full[y] for _, y in group)
    is_sharp = all(blocks.outlined[y, x] for x, y in group if (x, y + 1) not in group)
    return len(group) > 8 and is_sharp and not is_banner and not group & cells_of(blocks.unsure)


def _open_groups(blocks: Blocks, filled: Mask) -> Iterator[set[Cell]]:
    """The groups of one colour that can be seen from above, the highest first."""
    for x, y in sorted(cells_of(filled), key=lambda cell: (-cell[1], cell[0])):
        if not filled[y + 1 :, x].any():
            alike = filled & (difference(blocks.colours, blocks.colours[y, x]) < _ALIKE)
            yield next(group for group in groups(cells_of(alike)) if (x, y) in group)


def _falling_piece(blocks: Blocks, filled: Mask) -> set[Cell]:
    """A piece with nothing right under it, or its part in view if it is still entering at the top."""
    cells = cells_of(filled)
    for group in _open_groups(blocks, filled):
        is_entering = len(group) < 4 and max(y for _, y in group) >= max(len(filled), VISIBLE_ROWS) - 1
        can_fall = all(y > 0 and (x, y - 1) not in cells - group for x, y in group)
        if can_fall and (is_entering or piece_shaped_as(group)):
            return group
    return set()


def _is_faint(cells: set[Cell], blocks: Blocks, contrast: float) -> bool:
    return all(blocks.contrast[y, x] < _GHOST_CONTRAST * contrast for x, y in cells)


def _ghost_under(piece: set[Cell], blocks: Blocks, filled: Mask) -> set[Cell]:
    """A fainter copy of the falling piece, straight below it."""
    if len(piece) < 4:
        return set()
    cells = cells_of(filled)
    met: set[Cell] = set()
    for drop in range(1, min(y for _, y in piece) + 1):
        copy = {(x, y - drop) for x, y in piece}
        met |= copy & cells
        if met == copy:
            x, y = min(copy)
            alike = filled & (difference(blocks.colours, blocks.colours[y, x]) < _ALIKE)
            is_garbage = any(alike[y].sum() == filled.shape[1] - 1 for _, y in copy)
            contrast = max(blocks.contrast[y, x] for x, y in piece)
            if copy <= cells_of(alike) and _is_faint(copy, blocks, contrast) and not is_garbage:
                return copy
    return set()


def _lone_ghost(blocks: Blocks, filled: Mask, falling: set[Cell]) -> set[Cell]:
    """A faint piece that looks like no other block. Its falling piece is out of view, or lies on it."""
    low = _without(filled, falling | _above_a_gap(filled))
    tops = list(_open_groups(blocks, low))
    covered = [
        group
        for top in tops
        if len(top) == 4
        for group in _open_groups(blocks, _without(low, top))
        if _columns(group) == _columns(top)
    ]
    for group in (*tops, *covered):
        others = _without(filled, group)
        is_in_line = len(falling) < 4 or _columns(group) == _columns(falling)
        if piece_shaped_as(group) and is_in_line and others.any():
            face = blocks.faces[filled & ~others].mean(axis=0)
            twins = np.count_nonzero(difference(blocks.faces[others], face).mean(axis=(1, 2)) < _ALIKE / 2)
            usual = float(np.percentile(blocks.contrast[others], 70))
            if twins < 2 and _is_faint(group, blocks, usual if len(falling) == 4 else 0.8 * usual):
                return group
    return set()


def _columns(piece: set[Cell]) -> list[int]:
    return sorted(x for x, _ in piece)
