"""Cuts the coloured cells of a picture into tetrominoes."""

from collections.abc import Iterator, Mapping, Sequence

from tetris_core.errors import InputError
from tetris_core.rules.pieces import ORIENTATIONS, Cell, Cells, Piece
from tetris_core.translation import tr
from tetris_lab.openers.opener import Target
from tetris_lab.openers.time_limit import check_time


def possible_pieces(colours: Mapping[Cell, Piece], full_rows: Sequence[int]) -> list[Target]:
    """Every piece of every way to cut the cells, lowest first.

    A piece may be split by full rows, which then have to clear before it is played.
    """
    targets = []
    for piece in Piece:
        cells = frozenset(cell for cell, colour in colours.items() if colour == piece)
        shapes: dict[Cells, None] = {}
        tried: dict[frozenset[Cell], bool] = {frozenset(): True}
        if not _cover(cells, piece, full_rows, tried, shapes):
            left_over = min(filter(None, tried), key=len)
            x, y = min(left_over, key=_height_first)
            raise InputError(
                tr(
                    "the cells in the colour of {piece} cannot be cut into whole {piece} pieces: "
                    "see column {column}, row {row} from the floor",
                    piece=piece.name,
                    column=x + 1,
                    row=y + 1,
                )
            )
        targets += [Target(piece, shape) for shape in shapes]
    return sorted(targets, key=_lowest_first)


def _lowest_first(target: Target) -> tuple[int, int, int]:
    """Of pieces that begin in one cell, those that are not split come first."""
    cells = sorted(map(_height_first, target.cells))
    return *cells[0], cells[-1][0]


def _height_first(cell: Cell) -> tuple[int, int]:
    return cell[1], cell[0]


def _cover(
    cells: frozenset[Cell],
    piece: Piece,
    full_rows: Sequence[int],
    tried: dict[frozenset[Cell], bool],
    shapes: dict[Cells, None],
) -> bool:
    """Whether the cells can be cut into such pieces. Those of every cut are added to `shapes`."""
    if cells not in tried:
        check_time()
        tried[cells] = False
        for shape in _shapes_from(min(cells, key=_height_first), piece, full_rows):
            if cells.issuperset(shape) and _cover(cells.difference(shape), piece, full_rows, tried, shapes):
                tried[cells] = True
                shapes[shape] = None
    return tried[cells]


def _shapes_from(first: Cell, piece: Piece, full_rows: Sequence[int]) -> Iterator[Cells]:
    """Each way for the piece to have `first` as the leftmost of its lowest cells, unsplit ones first."""
    x, y = first
    for rotation, orientation in enumerate(ORIENTATIONS[piece]):
        if orientation.twin == rotation:
            left = x - min(dx for dx, dy in orientation.cells if dy == 0)
            for rows in _row_runs(y, orientation.height, full_rows):
                yield tuple((left + dx, rows[dy]) for dx, dy in orientation.cells)


def _row_runs(lowest: int, height: int, full_rows: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Rows from `lowest` up, with nothing but full rows between them."""
    if height == 1:
        yield (lowest,)
        return
    above = lowest + 1
    while True:
        yield from ((lowest, *rest) for rest in _row_runs(above, height - 1, full_rows))
        if above not in full_rows:
            return
        above += 1
