"""From a picture to the board in it, with what was left out and what is in doubt."""

from math import ceil, sqrt
from typing import NamedTuple

from PIL import Image

from tetris_core.errors import InputError, warn
from tetris_core.rules.pieces import GARBAGE, ROWS, STANDARD_WIDTH, Cell
from tetris_core.translation import join_sentences, tr, tr_count
from tetris_lab.screenshot.blocks import cells_of, find_blocks, oddness
from tetris_lab.screenshot.colours import name_pieces
from tetris_lab.screenshot.grid import SMALLEST_CELL, Grid, fit_grid
from tetris_lab.screenshot.picture import Box, decode_picture
from tetris_lab.screenshot.stack import find_stack
from tetris_lab.screenshot.wells import find_wells

_KEPT_PIXELS = 4_200_000  # a 4K screen is halved
_MOST_ODDNESS = 30.0
_MOST_UNSURE = 0.25  # of the blocks


class Reading(NamedTuple):
    grid: Grid
    cells: bytes  # as in a well
    left_out: frozenset[Cell]  # what looks like blocks, and is no part of the stack
    unsure: frozenset[Cell]
    is_cut_off: bool  # whether the stack goes on above the grid
    is_odd: bool  # whether it looks unlike any well
    colours: bytes  # the value that each cell would have, were it a block of the stack

    def value_at(self, cell: Cell) -> int:
        return self.cells[self._index(cell)]

    def value_if_filled(self, cell: Cell) -> int:
        return self.colours[self._index(cell)] or GARBAGE

    def corrected(self, cell: Cell, value: int) -> "Reading":
        cells = bytearray(self.cells)
        cells[self._index(cell)] = value
        return self._replace(cells=bytes(cells), left_out=self.left_out - {cell}, unsure=self.unsure - {cell})

    def _index(self, cell: Cell) -> int:
        x, y = cell
        return y * self.grid.columns + x

    @property
    def remarks(self) -> str:
        """What the user should know before the board is used."""
        if self.is_odd:
            return tr("This does not look like a well, so the board may be all wrong.")
        unsure = tr_count("{count} cell is in doubt.", "{count} cells are in doubt.", len(self.unsure))
        left_out = tr_count(
            "{count} cell was left out as a falling piece, a ghost or an effect.",
            "{count} cells were left out as a falling piece, a ghost or an effect.",
            len(self.left_out),
        )
        cut_off = tr("The stack goes on above the box.")
        return join_sentences(
            [
                cut_off if self.is_cut_off else "",
                unsure if self.unsure else "",
                left_out if self.left_out else "",
            ]
        )


class Screenshot(NamedTuple):
    picture: Image.Image
    width: int  # in columns, of the wells that were looked for
    wells: list[Reading]


def read_screenshot(data: bytes, origin: str, width: int = STANDARD_WIDTH) -> Screenshot:
    """Decode a picture's file, and read its wells. A large picture is scaled down first."""
    picture = decode_picture(data, origin)
    picture = picture.reduce(ceil(sqrt(picture.width * picture.height / _KEPT_PIXELS)))
    return Screenshot(picture, width, read_wells(picture, width))


def board_in_picture(data: bytes, origin: str, width: int = STANDARD_WIDTH) -> bytes:
    """Return the cells of a picture's clearest well, where nobody can check them. Doubts become warnings."""
    wells = read_screenshot(data, origin, width).wells
    if not wells:
        raise InputError(
            tr(
                "no well was found in {origin}. Crop it to the well, or open it in the window and drag a box",
                origin=origin,
            )
        )
    if len(wells) > 1:
        warn(
            tr(
                "{origin} shows {count} wells. The clearest was read; crop it for another.",
                origin=origin,
                count=len(wells),
            )
        )
    well = wells[0]
    if well.remarks:
        warn(tr("{name}: {meaning}", name=origin, meaning=well.remarks))
    return well.cells


def read_wells(picture: Image.Image, width: int = STANDARD_WIDTH) -> list[Reading]:
    """Read each well that can be found, the clearest first."""
    readings = (_off_the_frame(picture, read_box(picture, box, width)) for box in find_wells(picture, width))
    return [reading for reading in readings if not reading.is_odd]


def _off_the_frame(picture: Image.Image, reading: Reading) -> Reading:
    """If the grid has taken in the well's floor or a wall, read the neighbouring box, and keep the surer.

    A frame shows as a whole row or column that is in doubt or left out. A diagram's full rows are neither.
    """
    box, columns, rows = reading.grid
    strange = reading.unsure | reading.left_out
    up = 0
    for y in range(rows // 2):
        row = [(x, y) for x in range(columns)]
        if strange.issuperset(row):
            up = y + 1
        if not all(map(reading.value_at, row)):
            break
    left, right = (strange.issuperset((x, y) for y in range(up, rows)) for x in (0, columns - 1))
    if not up and left == right:
        return reading
    cell = reading.grid.cell(0, 0)
    dx, dy = (left - right) * cell.width, -up * cell.height
    moved = Box(box.left + dx, box.top + dy, box.right + dx, box.bottom + dy)
    try:
        neighbour = read_box(picture, moved, columns)
    except InputError:  # too little of it is in the picture
        return reading
    return min(reading, neighbour, key=lambda each: (each.is_odd, len(each.unsure | each.left_out)))


def checked_box(picture: Image.Image, box: Box, width: int) -> Box:
    """Return the part of the box that is in the picture, if that can hold a row of cells."""
    box = Box(
        max(box.left, 0), max(box.top, 0), min(box.right, picture.width), min(box.bottom, picture.height)
    )
    if box.width < SMALLEST_CELL * width or box.height < 0.6 * box.width / width:
        raise InputError(tr("That box is too small. Drag one from wall to wall, and down to the floor."))
    return box


def read_box(picture: Image.Image, box: Box, width: int = STANDARD_WIDTH) -> Reading:
    """Read the well in a box, which reaches from wall to wall and down to the floor, within half a cell."""
    grid = fit_grid(picture, checked_box(picture, box, width), width)
    blocks = find_blocks(picture, grid)
    if grid.rows > 1 and not blocks.filled[0].any() and blocks.filled[1].any():
        grid = grid.without_floor_row()  # fumen's editor has a row under the floor
        blocks = find_blocks(picture, grid)
    stack = find_stack(blocks)
    blocks = blocks.lowest(grid.rows)
    filled = stack.filled[: grid.rows]
    return Reading(
        grid,
        name_pieces(blocks.colours, filled).tobytes().ljust(ROWS * width, b"\0"),
        left_out=frozenset(cells_of(blocks.filled & ~filled)),
        colours=name_pieces(blocks.colours, blocks.filled).tobytes(),
        unsure=frozenset((x, y) for x, y in stack.unsure if y < grid.rows),
        is_cut_off=bool((stack.filled[grid.rows :][:1] & filled[-1]).any()),
        is_odd=bool(
            oddness(blocks._replace(filled=filled)) > _MOST_ODDNESS
            or (blocks.unsure & blocks.filled).sum() > 4 + _MOST_UNSURE * blocks.filled.sum()
        ),
    )
