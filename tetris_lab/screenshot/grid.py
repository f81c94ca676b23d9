"""Fits a grid of cells to a box that is roughly around a well, or around its lower rows."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from tetris_core.rules.pieces import ROWS
from tetris_lab.screenshot.edges import Edges, Floats, comb
from tetris_lab.screenshot.picture import Box

VISIBLE_ROWS = 20
SMALLEST_CELL = 4  # pixels
# A cell's height over its width. A console's picture is often stretched sideways.
ASPECTS = np.exp(np.arange(-0.48, 0.12, 0.003))

_WORKING_CELL = 32  # pixels: larger cells are scaled down to this
_SLACK = np.linspace(-0.5, 0.5, 41)  # cells by which a side of the box may be off
_PULL = 0.5  # of the box and of square cells on the grid, which decides where the picture shows few edges


class Grid(NamedTuple):
    box: Box
    columns: int
    rows: int

    def cell(self, x: int, y: int) -> Box:
        """The box of a cell. Row 0 is on the floor."""
        width = self.box.width / self.columns
        height = self.box.height / self.rows
        left = self.box.left + x * width
        bottom = self.box.bottom - y * height
        return Box(left, bottom - height, left + width, bottom)

    def without_floor_row(self) -> "Grid":
        return Grid(self.box._replace(bottom=self.cell(0, 0).top), self.columns, self.rows - 1)


def squareness(aspects: Floats) -> Floats:
    """1 for square cells, and 0 for those that are clearly not."""
    return np.exp(-((np.log(aspects) / 0.015) ** 2))


def fit_grid(picture: Image.Image, box: Box, columns: int) -> Grid:
    """Move the box's sides and floor onto the lines between the cells, and count its rows."""
    margin = box.width / columns
    left = max(0, int(box.left - margin))
    top = max(0, int(box.top - margin))
    right = min(picture.width, int(box.right + margin))
    bottom = min(picture.height, int(box.bottom + margin))
    factor = max(1, int(margin / _WORKING_CELL))
    pixels = np.asarray(picture.crop((left, top, right, bottom)).reduce(factor))
    rough = Box(box.left - left, box.top - top, box.right - left, box.bottom - top).scaled(1 / factor)
    fitted = _fit_columns(Edges(pixels), rough, columns)
    fitted, rows = _fit_rows(Edges(pixels.swapaxes(0, 1)), fitted, columns)
    fitted = fitted.scaled(factor)
    return Grid(Box(*(float(side) for side in np.add(fitted, (left, top, left, top)))), columns, rows)


def _profile(edges: Edges, start: float, end: float, pitch: float) -> Floats:
    """The edges between two places. Strips with more of them count for more, since a stack may be low."""
    strips = edges.in_strips(np.linspace(start, end, max(2, round((end - start) / pitch) + 1)), pitch)
    weights = strips.std(axis=1) ** 2 + 1e-6
    profile: Floats = np.average(strips, axis=0, weights=weights)
    return profile


def _fit_columns(edges: Edges, box: Box, columns: int) -> Box:
    pitch = box.width / columns
    profile = _profile(edges, box.top, box.bottom - pitch / 4, pitch)
    left_slack, right_slack = np.meshgrid(_SLACK, _SLACK)
    lefts = box.left + left_slack * pitch
    rights = box.right + right_slack * pitch
    fit = comb(profile, lefts, (rights - lefts) / columns, columns)
    best = np.argmax(fit - _PULL * (left_slack**2 + right_slack**2))
    return box._replace(left=lefts.flat[best], right=rights.flat[best])


def _fit_rows(edges: Edges, box: Box, columns: int) -> tuple[Box, int]:
    width = box.width / columns
    profile = _profile(edges, box.left, box.right, width)
    slack, aspects = np.meshgrid(_SLACK, ASPECTS)
    floors = box.bottom + slack * width * aspects
    rows = int(np.clip(round(box.height / width), 1, ROWS))
    fit = comb(profile, floors, -width * aspects, rows)
    fills_box = np.exp(-((box.height / (width * aspects) - VISIBLE_ROWS) ** 2))
    fit += _PULL * (np.maximum(squareness(aspects), fills_box) - slack**2)
    best = np.argmax(fit)
    floor = floors.flat[best]
    height = width * aspects.flat[best]
    rows = int(np.clip((floor - box.top) / height + 0.45, 1, ROWS))
    return box._replace(top=floor - rows * height, bottom=floor), rows
