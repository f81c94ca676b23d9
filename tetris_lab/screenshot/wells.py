"""Finds the wells in a picture: places where edges lie on a lattice of the right number of columns.

A quick search proposes evenly spaced upright lines. Each proposal then gets its level lines, and is
judged cell by cell: an edge on a cell's side speaks for it, and an edge through a cell against it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from tetris_lab.screenshot.edges import Edges, Floats, at, comb, inside
from tetris_lab.screenshot.grid import ASPECTS, VISIBLE_ROWS, squareness
from tetris_lab.screenshot.picture import Box

_WORKING_PIXELS = 1_200_000  # a larger picture is scaled down to about this
_SMALLEST_PITCH = 7  # pixels, after that
_PITCH_STEP = 1.2  # pitches within this ratio share one measure of the edges
_STRIPS = 8  # rows of cells over which a proposal is judged
_PROPOSALS = 30
_PROPOSALS_A_STEP = 4
_SPARE_COLUMNS = 4  # on each side of a proposal, which may be off by whole columns
_ROW_COST = 0.07  # what a row must show, for each column, to be counted to the well
_FLOOR_WEIGHT = 0.6
_THROUGH_A_CELL = (0.3, 0.42, 0.54, 0.66)  # where a line along the whole well can only be its frame
_LEAST_SCORE = 1.7
_RIVAL_SHARE = 0.55  # of the best well's score, which a second well must reach


class _Proposal(NamedTuple):
    score: float
    left: float
    pitch: float


class _Well(NamedTuple):
    score: float
    box: Box


def find_wells(picture: Image.Image, columns: int) -> list[Box]:
    """Return a box for each well, the clearest first."""
    factor = max(1.0, (picture.width * picture.height / _WORKING_PIXELS) ** 0.5)
    size = round(picture.width / factor), round(picture.height / factor)
    if size[0] < columns * _SMALLEST_PITCH or size[1] < 2 * _SMALLEST_PITCH:
        return []
    pixels = np.asarray(picture.resize(size, Image.Resampling.HAMMING))
    upright = Edges(pixels)
    level = Edges(pixels.swapaxes(0, 1))
    proposals = sorted(_proposals(upright, columns), reverse=True)[:_PROPOSALS]
    judged = [_judge(upright, level, proposal, columns) for proposal in proposals]
    # Size counts too, since the opponents' wells of a battle are small copies of the player's.
    ranked = [_Well(score * box.width**0.5, box) for score, box in judged if score > _LEAST_SCORE]
    wells: list[_Well] = []
    for well in sorted(ranked, reverse=True):
        is_apart = not any(well.box.overlaps(other.box) for other in wells)
        if not wells or (is_apart and well.score > _RIVAL_SHARE * wells[0].score):
            wells.append(well)
    return [well.box.scaled(factor) for well in wells]


def _proposals(edges: Edges, columns: int) -> Iterator[_Proposal]:
    pitch = float(_SMALLEST_PITCH)
    while pitch * columns < 1.05 * edges.width and 2 * pitch <= edges.height:
        yield from _proposals_near(edges, pitch, columns)
        pitch *= _PITCH_STEP


def _proposals_near(edges: Edges, least_pitch: float, columns: int) -> Iterator[_Proposal]:
    """The best few lattices whose pitch is within a step of this one."""
    strips = edges.in_strips(np.arange(edges.height, -1, -least_pitch)[::-1], least_pitch)
    count = min(_STRIPS, len(strips))
    bands = sliding_window_view(strips, count, axis=0)[::-2].sum(axis=-1) / (count * _STRIPS) ** 0.5
    overhang = round(least_pitch / 4)  # a crop may cut into the outer columns
    bands = np.pad(bands, ((0, 0), (overhang, overhang)), mode="edge")
    places = np.arange(bands.shape[1], dtype=float)
    contrast = bands - inside(bands, places, least_pitch * _PITCH_STEP**0.5)
    scores = np.zeros(len(places))
    pitches = np.zeros(len(places))
    for pitch in np.geomspace(least_pitch, least_pitch * _PITCH_STEP, 24, endpoint=False):
        *offsets, last = (round(line * pitch) for line in range(columns + 1))
        room = len(places) - last
        if room > 0:
            fit = (sum(contrast[:, x : x + room] for x in offsets) + bands[:, last:] / 2).max(axis=0)
            pitches[:room][fit > scores[:room]] = pitch
            scores[:room] = np.maximum(scores[:room], fit)
    for _ in range(_PROPOSALS_A_STEP):
        left = int(np.argmax(scores))
        if scores[left] > 0:
            yield _Proposal(scores[left] * least_pitch**0.25, left - overhang, pitches[left])
        scores[np.abs(places - left) < 2.5 * least_pitch] = 0


def _level_lines(level: Edges, lines: Floats, pitch: float) -> Floats:
    """The evenly spaced level lines that best fit between these upright ones, down the whole picture."""
    profile = level.in_strips(lines, pitch).mean(axis=0)
    peaks = 1 + np.flatnonzero((profile[1:-1] > profile[:-2]) & (profile[1:-1] >= profile[2:]))
    floors = np.append(peaks[np.argsort(-profile[peaks])[:24]], level.width)
    starts, aspects = np.meshgrid(floors.astype(float), ASPECTS[::2])
    fit = comb(profile, starts, -pitch * aspects, VISIBLE_ROWS)
    best = np.argmax(fit * (1 + 0.12 * squareness(aspects)))
    height = pitch * aspects.flat[best]
    first = (starts.flat[best] + 0.4 * height) % height - 0.4 * height
    return np.arange(first, level.width + 0.4 * height, height)


def _judge(upright: Edges, level: Edges, proposal: _Proposal, columns: int) -> _Well:
    """The best well on the proposal's lattice."""
    pitch = proposal.pitch
    ys = _level_lines(level, proposal.left + pitch * np.arange(columns + 1), pitch)
    xs = proposal.left + pitch * np.arange(-_SPARE_COLUMNS, columns + _SPARE_COLUMNS + 1)
    xs = xs[(xs > -0.4 * pitch) & (xs < upright.width + 0.4 * pitch)]
    best = _Well(0.0, Box(0, 0, 0, 0))
    if len(ys) < 3:
        return best
    in_rows = upright.in_strips(ys, pitch)
    in_columns = level.in_strips(xs, pitch)
    height = ys[1] - ys[0]
    sides = at(in_rows, xs)
    floors = at(in_columns, ys[1:]).T
    across = (sides[:, :-1] + sides[:, 1:]) / 2 - inside(in_rows, xs[:-1], pitch)
    down = floors - inside(in_columns, ys[:-1], height).T
    # A cell has both kinds of edge. Stripes, such as lines of text, have only one.
    cells = (across + down) / 4 + np.minimum(across, down) / 2
    for first in range(len(xs) - columns):
        last = first + columns
        walls = np.minimum(sides[:, first], sides[:, last])
        full_lines = in_columns[first:last].min(axis=0)
        cuts = _cuts(full_lines, ys[:-1], height)
        rows = cells[:, first:last].mean(axis=1) + 0.15 * walls - 2 * cuts**2 - _ROW_COST
        ends = at(full_lines, ys) - np.append(walls, 0) / 2  # at the floor, the walls end
        score, top, bottom = _best_run(rows, ends)
        score *= _evenness(sides[top:bottom, first + 1 : last])
        top = _ceiling(full_lines, ys, top, bottom)
        score *= 1 - _cuts(in_rows[top:bottom].min(axis=0), xs[first:last], pitch).max() ** 2 / 2
        if score > best.score and bottom - top > 1:
            best = _Well(score, Box(xs[first], ys[top], xs[last], ys[bottom]))
    return best


def _cuts(full_lines: Floats, starts: Floats, pitch: float) -> Floats:
    """For each row or column, the strongest line that runs through all its cells."""
    result: Floats = np.max([at(full_lines, starts + share * pitch) for share in _THROUGH_A_CELL], axis=0)
    return result


def _evenness(sides: Floats) -> float:
    """Near 0 if every other upright line is missing, as it is on a lattice of half the true pitch."""
    weaker, stronger = sorted(sides[:, start::2].sum() / sides[0, start::2].size for start in (0, 1))
    return float(min(1, 1.5 * weaker / (stronger + 1e-6)))


def _best_run(rows: Floats, floors: Floats) -> tuple[float, int, int]:
    """The greatest sum of neighbouring rows and of the line under them, and where they begin and end."""
    sums = np.append(0, np.cumsum(rows))
    scores = sums - np.minimum.accumulate(sums) + _FLOOR_WEIGHT * floors
    end = 1 + int(np.argmax(scores[1:]))
    return float(scores[end]), int(np.argmin(sums[:end])), end


def _ceiling(full_lines: Floats, ys: Floats, top: int, bottom: int) -> int:
    """The well's top line. Without a grid only the stack has edges, so go up to a line across the well."""
    highest = max(0, bottom - VISIBLE_ROWS)
    while top > highest and at(full_lines, np.arange((ys[top - 1] + ys[top]) / 2, ys[top] + 1)).max() < 0.6:
        top -= 1
    return max(top, highest)
