"""Reads what players draw for the solver: pieces to build (cover), and a shape to fill (setup)."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count, product
from typing import NamedTuple

from tetris_core.errors import InputError, SearchCancelledError, whole_number
from tetris_core.game import bitboard
from tetris_core.game.movement import Step
from tetris_core.game.well import stack_of, width_of, without_full_rows
from tetris_core.plain.builds import Shape, tilings
from tetris_core.plain.perfect_clears import Cancelled, Tile, check_cancelled, tiles_of
from tetris_core.rules import Rules, make_rules, require_standard_width
from tetris_core.rules.pieces import GARBAGE, STANDARD_WIDTH, Piece
from tetris_core.system.decoding import at_page
from tetris_core.system.files import MEGABYTE, check_size
from tetris_core.translation import tr, translatable
from tetris_lab.formats.fumen import Page, decode_fumen, lowered
from tetris_lab.formats.fumen_text import split_fumens
from tetris_lab.perfect.finder_options import with_piece_locked
from tetris_lab.perfect.report import cell_indices, grey

MAX_PIECES = 15
_MOST_CUTS = 1000
_MOST_STEPS = 5000  # of cutting one colour
_PAGE_RANGE = re.compile(r"[^\s#]+#([0-9]{0,9})(?::([0-9]{0,9}))?")
_SOLVER = translatable("the perfect-clear solver")


class Drawing(NamedTuple):
    """Pieces to build."""

    cells: bytes  # the board before them
    cuts: tuple[tuple[Tile, ...], ...]  # pieces of one colour that touch may be told apart in several ways

    @property
    def stack(self) -> int:
        """The board with all the pieces on it."""
        return stack_of(self.cells) | sum(cells for _, cells in self.cuts[0])


def check_drawable(stack: int, rules: Rules) -> None:
    require_standard_width(rules, tr(_SOLVER))
    if (rows := bitboard.stack_height(stack)) > rules.height:
        raise InputError(
            tr("the drawing is {rows} rows tall, and the well has {height}", rows=rows, height=rules.height)
        )


def _only(cells: bytes, colours: Collection[int]) -> bytes:
    return cells.translate(bytes(value if value in colours else 0 for value in range(GARBAGE + 1)).ljust(256))


def _split(cells: bytes, colours: Collection[int]) -> tuple[bytes, bytes]:
    """Return the board without these colours, and their cells alone. The board's own full rows clear."""
    if width_of(cells) != STANDARD_WIDTH:
        require_standard_width(make_rules(width=width_of(cells)), tr(_SOLVER))
    board = _only(cells, set(range(GARBAGE + 1)).difference(colours))
    kept = bytearray(cells)
    for y in reversed(bitboard.full_rows(stack_of(board), STANDARD_WIDTH)):
        del kept[y * STANDARD_WIDTH : (y + 1) * STANDARD_WIDTH]
    return without_full_rows(board), _only(bytes(kept).ljust(len(cells), b"\0"), colours)


def read_shape(
    cells: bytes, fill: Collection[Piece] = (), margin: Collection[Piece] = ()
) -> tuple[bytes, Shape]:
    """Return the board and the shape. Unless `fill` names colours, it has all but those of the margin."""
    if set(fill) & set(margin):
        raise InputError(tr("one colour cannot be both the shape and its margin"))
    fill = fill or set(Piece).difference(margin)
    board, drawn = _split(cells, {*fill, *margin})
    shape = Shape(stack_of(_only(drawn, fill)), stack_of(_only(drawn, margin)))
    if not shape.fill:
        raise InputError(tr("there is no shape to fill: draw it in a piece's colour, not in grey"))
    return board, shape


def drawings_in(text: str, origin: str, cancelled: Cancelled = lambda: False) -> list[Drawing]:
    """Read every fumen in the text. As in solution-finder, `#2:5` after one takes only those pages."""
    check_size(text, MEGABYTE, origin)
    fumens = split_fumens(text)
    drawings = []
    for number, fumen in enumerate(fumens, 1):
        name = tr("{origin}, fumen {number}", origin=origin, number=number) if len(fumens) > 1 else origin
        pages = decode_fumen(fumen, name)
        first, last = 1, len(pages)
        if chosen := _PAGE_RANGE.match(fumen):
            first = whole_number("page", int(chosen[1] or first), 1, last)
            last = whole_number("page", int(chosen[2] or last), first, last)
        drawings += read_drawings(pages[first - 1 : last], name, first, cancelled)
    return drawings


def read_drawings(
    pages: Sequence[Page], origin: str, first_number: int = 1, cancelled: Cancelled = lambda: False
) -> list[Drawing]:
    """Read each run of moves as one drawing. So is any other page, whose coloured cells are the pieces."""
    drawings = []
    for index, run in _runs(pages):
        check_cancelled(cancelled)
        with at_page(origin, first_number + index):
            drawings.append(_of_moves(run) if any(page.move for page in run) else _of_colours(run[0].cells))
    return drawings


def _runs(pages: Sequence[Page]) -> Iterator[tuple[int, list[Page]]]:
    """Yield the pages that play on from one another, after the index of the first."""
    first = 0
    has_moves = False
    for index, page in enumerate(pages):
        has_moves |= page.placement is not None
        after = pages[index + 1] if index + 1 < len(pages) else None
        if not (after and (has_moves or after.placement) and _follows(page, after)):
            yield first, list(pages[first : index + 1])
            first = index + 1
            has_moves = False


def _follows(page: Page, after: Page) -> bool:
    left = grey(with_piece_locked(page))
    then = grey(after.cells)
    return left == then or (cleared := without_full_rows(left)) == then or cleared == without_full_rows(then)


def _of_moves(pages: Sequence[Page]) -> Drawing:
    steps = []
    for page in pages:
        if move := page.move:
            if any(page.cells[index] for index in cell_indices(move.bits, width_of(page.cells))):
                raise InputError(tr("its {piece} overlaps the board", piece=move.piece.name))
            steps.append(Step(lowered(move, page.cells)))
    check_piece_count(len(steps))
    cells = without_full_rows(pages[0].cells)
    return Drawing(cells, (tuple(sorted(tiles_of(stack_of(cells), tuple(steps)))),))


def check_piece_count(pieces: int) -> None:
    if pieces > MAX_PIECES:
        raise InputError(
            tr("it takes {needed} pieces; the limit is {limit}", needed=pieces, limit=MAX_PIECES)
        )


def _of_colours(cells: bytes) -> Drawing:
    board, drawn = _split(cells, set(Piece))
    if not any(drawn):
        raise InputError(tr("it has no pieces to build: draw them in their colours, not in grey"))
    check_piece_count(stack_of(drawn).bit_count() // 4)
    whole = stack_of(board) | stack_of(drawn)
    by_colour = [
        _cuts(whole, stack_of(_only(drawn, {each})), Piece(each)) for each in sorted(set(drawn) - {0})
    ]
    if math.prod(map(len, by_colour)) > _MOST_CUTS:
        raise _too_many_cuts()
    return Drawing(board, tuple(tuple(chain(*parts)) for parts in product(*by_colour)))


def _cuts(whole: int, own: int, piece: Piece) -> list[tuple[Tile, ...]]:
    """Return the ways to cut the cells of one colour into pieces."""
    most = own.bit_count() // 4
    steps = count()
    found = tilings(whole ^ own, Shape(own), [piece] * most, most, lambda: next(steps) > _MOST_STEPS)
    try:
        cuts = [cut for cut in found if isinstance(cut, tuple)]
    except SearchCancelledError:
        raise _too_many_cuts() from None
    if not cuts:
        raise InputError(
            tr("the cells in the colour of {piece} are not whole {piece} pieces", piece=piece.name)
        )
    return cuts


def _too_many_cuts() -> InputError:
    return InputError(tr("too many pieces of one colour touch to be told apart; give each move a page"))
