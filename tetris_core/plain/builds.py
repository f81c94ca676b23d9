"""Builds by the obvious search: the ways to fill a shape with pieces, and the queues that can play each.

It serves where numba is missing, and for tilings above six rows. The tests hold the kernels against it.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tetris_core.game import bitboard
from tetris_core.game.movement import Step
from tetris_core.game.patterns import Pattern
from tetris_core.game.placements import legal_steps
from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.perfect_clears import (
    Cancelled,
    Solution,
    Tile,
    check_cancelled,
    has_open_sky,
    steps_in_view,
)
from tetris_core.rules.pieces import ORIENTATIONS, STANDARD_WIDTH, Piece


class Shape(NamedTuple):
    """Empty cells to put pieces in. Each piece takes at least one cell of `fill`."""

    fill: int  # these must all be filled
    margin: int = 0  # and these may be

    @classmethod
    def of_clear(cls, stack: int, lines: int) -> "Shape":
        return cls(bitboard.rows_below(lines, STANDARD_WIDTH) ^ stack)

    @property
    def most_pieces(self) -> int:
        return min(self.fill.bit_count(), (self.fill | self.margin).bit_count() // 4)


class Build(NamedTuple):
    """Pieces in their places, and the queues that can put them there."""

    tiles: tuple[Tile, ...]  # sorted
    cover: int  # a bit for each queue, in the order of the patterns


def tilings(
    stack: int, shape: Shape, supply: Sequence[Piece], most: int, cancelled: Cancelled
) -> Iterator[tuple[Tile, ...] | float]:
    """Yield each way to fill the shape with up to `most` of the pieces, and often the share that is done."""
    by_first_cell: dict[int, list[Tile]] = {}
    for piece, cells in _tiles_within(stack, shape.fill | shape.margin, set(supply)):
        by_first_cell.setdefault(_lowest(cells & shape.fill), []).append((piece, cells))

    def extended(
        tiles: tuple[Tile, ...], taken: int, left: list[Piece], done: float, share: float
    ) -> Iterator[tuple[Tile, ...] | float]:
        check_cancelled(cancelled)
        unfilled = shape.fill & ~taken
        if not unfilled:
            yield tuple(sorted(tiles))
            yield done
        elif unfilled.bit_count() <= 4 * (most - len(tiles)):
            options = by_first_cell.get(_lowest(unfilled), ())
            options = [(piece, cells) for piece, cells in options if piece in left and not cells & taken]
            for piece, cells in options:
                rest = left.copy()
                rest.remove(piece)
                yield from extended((*tiles, (piece, cells)), taken | cells, rest, done, share / len(options))
                done += share / len(options)

    return extended((), 0, list(supply), 0.0, 1.0)


def _lowest(bits: int) -> int:
    return bits & -bits


def _tiles_within(stack: int, area: int, pieces: set[Piece]) -> Iterator[Tile]:
    """Yield every piece that lies in the area, whole or split by rows that can be filled and so cleared."""
    full = set(bitboard.full_rows(stack | area, STANDARD_WIDTH))
    own_rows = [y for y in range(bitboard.stack_height(area)) if (area >> y) & bitboard.FLOOR_ROW]
    spreads = {height: _spreads(own_rows, full, height) for height in range(1, 5)}
    for piece in sorted(pieces):
        for rotation, orientation in enumerate(ORIENTATIONS[piece]):
            for rises, floors in spreads[orientation.height].items() if orientation.twin == rotation else ():
                shape = 0
                corners = floors  # of the piece's box, wherever all its cells are in the area
                for x, y in orientation.cells:
                    offset = bitboard.STRIDE * x + rises[y]
                    shape |= 1 << offset
                    corners &= area >> offset
                while corners:
                    yield piece, shape * _lowest(corners)
                    corners &= corners - 1


def _spreads(rows: list[int], full: set[int], height: int) -> dict[tuple[int, ...], int]:
    """Return the ways for a piece to lie in these rows, skipping only full ones.

    Each is how far the piece's rows are above its lowest, with the cells of all the rows that that can be.
    """
    spreads: dict[tuple[int, ...], int] = {}
    for floor in rows:
        chains: list[tuple[int, ...]] = [(0,)]
        for _ in range(height - 1):
            chains = [(*each, y - floor) for each in chains for y in _next_rows(floor + each[-1], full)]
        for rises in chains:
            if floor + rises[-1] <= rows[-1]:
                spreads[rises] = spreads.get(rises, 0) | (bitboard.FLOOR_ROW << floor)
    return spreads


def _next_rows(y: int, full: set[int]) -> range:
    """Return the rows that can come to lie on this one."""
    last = y + 1
    while last in full:
        last += 1
    return range(y + 1, last + 1)


class Builder:
    """Plays the tiles of one tiling. A set of them has a bit for each, by its place in `tiles`."""

    def __init__(self, start: Snapshot, tiles: Sequence[Tile], hold: bool, cancelled: Cancelled) -> None:
        self._start = start
        self._tiles = tiles
        self._may_hold = hold and start.rules.rule_set.has_hold
        self._cancelled = cancelled
        self._all = (1 << len(tiles)) - 1
        self._playable: dict[int, list[tuple[Piece, int]]] = {}

    def cover(self, pattern: Pattern) -> int:
        """Return a bit for each of the pattern's queues that can play all the tiles."""
        draws = pattern.draws

        @cache
        def endings(played: int, held: Piece | None, depth: int, drawn: frozenset[Piece]) -> int:
            """Return a bit for each way in which a queue can go on from here, and play the other tiles."""
            if played == self._all:
                return (1 << draws[depth - 1].queues) - 1
            if depth == len(draws):  # the held piece can be swapped for whatever comes next
                return any(then == self._all for then, _ in self._moves(played, held, None))
            pieces, continues, queues = draws[depth]
            drawn = drawn if continues else frozenset()
            bits = 0
            for place, piece in enumerate(piece for piece in pieces if piece not in drawn):
                for then in self._moves(played, held, piece):
                    bits |= endings(*then, depth + 1, drawn | {piece}) << (place * queues)
            return bits

        return endings(0, None, 0, frozenset()) if self._playable_after(0) else 0

    def steps(self, queue: Sequence[Piece]) -> Solution:
        """Return moves that play all the tiles from this queue, or none if it cannot."""
        dead_ends: set[tuple[int, Piece | None]] = set()

        def search(seen: Snapshot, played: int) -> Solution | None:
            if played == self._all:
                return ()
            if (played, seen.hold) not in dead_ends:
                dead_ends.add((played, seen.hold))
                for step, tile in self._steps_from(seen, played):
                    if (rest := search(seen.play(step).after, played | tile)) is not None:
                        return step, *rest
            return None

        start = self._start._replace(queue=tuple(queue), active=self._start.spawned(queue[0]))
        return search(start, 0) or ()

    def _steps_from(self, seen: Snapshot, played: int) -> list[tuple[Step, int]]:
        _, places = self._board_after(played)
        tile_at = {(piece, cells): tile for piece, cells, tile in places}
        return [
            (step, tile)
            for step in steps_in_view(seen)
            if (tile := tile_at.get((step.placement.piece, step.placement.bits)))
            and (self._may_hold or not step.hold)
        ]

    def _moves(self, played: int, held: Piece | None, piece: Piece | None) -> list[tuple[int, Piece | None]]:
        """Return the tiles played and the held piece, after each thing to do when this piece comes."""
        if self._may_hold and not held:
            return [(played, piece)]  # this loses nothing: either it or the next is played first
        return [
            (played | tile, held if own == piece else piece)
            for own, tile in self._playable_after(played)
            if own in (piece, held)
        ]

    def _playable_after(self, played: int) -> list[tuple[Piece, int]]:
        """Return the tiles that can be played next, and after which all the others still can."""
        if played not in self._playable:
            check_cancelled(self._cancelled)
            stack, places = self._board_after(played)
            self._playable[played] = [
                (piece, tile)
                for piece, cells, tile in places
                if self._can_lock(stack, piece, cells)
                and (played | tile == self._all or self._playable_after(played | tile))
            ]
        return self._playable[played]

    def _board_after(self, played: int) -> tuple[int, list[tuple[Piece, int, int]]]:
        """Return the stack, and each other tile as its piece, its cells on that stack, and its bit."""
        tiles = [(piece, cells, 1 << place) for place, (piece, cells) in enumerate(self._tiles)]
        filled = self._start.stack | sum(cells for _, cells, tile in tiles if tile & played)
        rows = bitboard.full_rows(filled, STANDARD_WIDTH)
        return bitboard.without_rows(filled, rows), [
            (piece, bitboard.without_rows(cells, rows), tile)
            for piece, cells, tile in tiles
            if not tile & played
        ]

    def _can_lock(self, stack: int, piece: Piece, cells: int) -> bool:
        rests = cells & bitboard.FLOOR_ROW or (cells >> 1) & stack
        is_whole = any(cells * _lowest(shape) == shape * _lowest(cells) for shape in bitboard.SHAPES[piece])
        if not (rests and is_whole):
            return False
        is_roofed = cells & bitboard.covered_cells(stack)
        if not is_roofed and has_open_sky(self._start, bitboard.stack_height(stack | cells)):
            return True
        seen = self._start._replace(stack=stack, queue=()).dealt(piece)
        return any(step.placement.bits == cells for step in legal_steps(seen))
