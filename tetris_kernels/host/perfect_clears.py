"""Runs the compiled perfect-clear solver, a few milliseconds at a time so that it can be stopped."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

from tetris_core.game import bitboard
from tetris_core.game.patterns import Pattern
from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.builds import Build, Shape
from tetris_core.plain.perfect_clears import (
    Cancelled,
    PlainSolver,
    Solution,
    Tile,
    check_cancelled,
    has_open_sky,
    pieces_needed,
    tiles_of,
)
from tetris_core.rules import Rules
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_kernels.jit.simd import LANES
from tetris_kernels.jit.structs import Record
from tetris_kernels.movegen.encoding import decode
from tetris_kernels.search.perfect_clear.cover import (
    WORD_BITS,
    Coverer,
    QueueSpan,
    add_cover,
    add_drawn_cover,
    next_covers,
)
from tetris_kernels.search.perfect_clear.pattern import CLEARED, NO_NODE, Graph, grow_graph, judge_queues
from tetris_kernels.search.perfect_clear.queue import QUEUE_SLOTS, QueueSearch, next_solution
from tetris_kernels.search.perfect_clear.tables import DRAW_SLOTS, FIELD_ROWS, MOST_PIECES, ROW, TILES
from tetris_kernels.search.perfect_clear.tilings import (
    FINISHED,
    FOUND,
    PAUSED,
    SUPPLY_BITS,
    Tiler,
    begin_tilings,
)

Buffers = TypeVar("Buffers", bound=Record)
Judging = Generator[float, None, bool]  # yields the share that is done, and returns whether it got through

_FUEL = 200_000  # steps between two looks at `cancelled`
_QUEUES_AT_ONCE = 2048
_COVERS_AT_ONCE = 64
_COLUMN = (1 << FIELD_ROWS) - 1
_COLUMN_AS_FIELD = [
    sum(1 << (STANDARD_WIDTH * y) for y in range(FIELD_ROWS) if (column >> y) & 1)
    for column in range(_COLUMN + 1)
]


def _as_stack(by_columns: int) -> int:
    return bitboard.from_columns([(by_columns >> (FIELD_ROWS * x)) & _COLUMN for x in range(STANDARD_WIDTH)])


@cache
def _tile(index: int) -> Tile:
    piece, cells = TILES[["piece", "by_columns"]][index].tolist()
    return Piece(piece), _as_stack(cells)


_idle: dict[type[Record], list[Any]] = {}


@contextmanager
def _borrowed(kind: type[Buffers]) -> Iterator[Buffers]:
    """Lend buffers to one search. They are kept for the next, as fresh memory costs more than a search."""
    idle = _idle.setdefault(kind, [])
    try:
        buffers = idle.pop()
    except IndexError:
        buffers = kind()
    try:
        yield buffers
    finally:
        idle.append(buffers)


def _by_columns(stack: int) -> int:
    return sum(column << (FIELD_ROWS * x) for x, column in enumerate(bitboard.columns(stack, STANDARD_WIDTH)))


def _begin(tiler: Tiler, start: Snapshot, shape: Shape, supply: Sequence[Piece], most: int) -> None:
    columns = bitboard.columns(start.stack, STANDARD_WIDTH)
    tiler.filled = sum(_COLUMN_AS_FIELD[column] << x for x, column in enumerate(columns))
    tiler.fill = _by_columns(shape.fill)
    tiler.most_pieces = most
    tiler.reach.steered = start.rules.rule_set.steered
    tiler.reach.half_turns = start.rules.half_turns
    area = shape.fill | shape.margin
    solid = sum(ROW << (STANDARD_WIDTH * y) for y in bitboard.full_rows(start.stack | area, STANDARD_WIDTH))
    counts = sum(min(supply.count(piece), MOST_PIECES) << (SUPPLY_BITS * (piece - 1)) for piece in Piece)
    begin_tilings(tiler, _by_columns(area), solid, counts)


def _begin_clear(tiler: Tiler, start: Snapshot, lines: int, supply: Sequence[Piece]) -> None:
    _begin(tiler, start, Shape.of_clear(start.stack, lines), supply, MOST_PIECES)


def _progress(tiler: Tiler) -> float:
    """A rough share of the tilings that are done, from how far the first levels are through their options."""
    done = 0.0
    share = 1.0
    for level in tiler.levels[: min(tiler.depth, 4)]:
        empty = int(level["empty"]) & tiler.fill
        share /= int(tiler.option_counts[(empty & -empty).bit_length() - 1])
        done += share * (int(level["tried"]) - 1)
    return done


def _search_queue(
    tiler: Tiler, search: QueueSearch, seen: Snapshot, lines: int, may_hold: bool, cancelled: Cancelled
) -> Iterator[int]:
    """Yield FOUND at each solution, and PAUSED now and then."""
    held = [seen.hold] if seen.hold and may_hold else []
    queue = seen.queue[:QUEUE_SLOTS]
    search.flood.spins = seen.rules.rule_set.has_spins
    search.flood.half_turns = seen.rules.half_turns
    search.may_hold = may_hold
    search.hold_spent = seen.hold_spent
    search.held = held[0] if held else 0
    search.queue[:] = (*queue, *[0] * (QUEUE_SLOTS - len(queue)))
    supply = [*held, *queue][: pieces_needed(seen.stack, lines) + may_hold]
    _begin_clear(tiler, seen, lines, supply)
    while True:
        check_cancelled(cancelled)
        tiler.fuel = _FUEL
        status = next_solution(tiler, search)
        if status == FINISHED:
            return
        yield status


def solutions(seen: Snapshot, lines: int, hold: bool, cancelled: Cancelled) -> Iterator[Solution | float]:
    """Each solution, and between them now and then the share of the search that is done."""
    may_hold = hold and seen.rules.rule_set.has_hold
    with _borrowed(Tiler) as tiler, _borrowed(QueueSearch) as search:
        for status in _search_queue(tiler, search, seen, lines, may_hold, cancelled):
            if status == PAUSED:
                yield _progress(tiler)
                continue
            solution = tuple(map(decode, search.moves[: tiler.pieces].tolist()))
            if has_open_sky(seen, lines):
                yield solution
            else:  # the pieces can do less than the kernels think, so the plain search has the last word
                tiling = frozenset(tiles_of(seen.stack, solution))
                yield from PlainSolver(hold, cancelled, only=tiling).solutions(seen, lines)


def _draws_of(pattern: Pattern) -> list[tuple[int, bool, int]]:
    draws = [(sum(1 << piece for piece in pieces), more, queues) for pieces, more, queues in pattern.draws]
    draws.append((1, False, 1))  # after the last piece, only the held one can be played
    return (draws + [(0, False, 1)] * DRAW_SLOTS)[:DRAW_SLOTS]


def _spans_of(patterns: Sequence[Pattern]) -> tuple[Any, int]:
    """Return the patterns as the kernels take them, and the words in a set of all their queues."""
    spans = []
    queues = 0
    for pattern in patterns:
        spans.append((queues, pattern.size, _draws_of(pattern)))
        queues += pattern.size
    return np.array(spans, QueueSpan.dtype), queues // WORD_BITS + 1


def builds(
    start: Snapshot,
    shape: Shape,
    patterns: Sequence[Pattern],
    supply: Sequence[Piece],
    most: int,
    may_hold: bool,
    cancelled: Cancelled,
) -> Iterator[Build | float]:
    """Each way to fill the shape that some queue can build, and now and then the share that is done."""
    spans, words = _spans_of(patterns)
    with _borrowed(Tiler) as tiler, _borrowed(Coverer) as coverer:
        coverer.may_hold = may_hold
        _begin(tiler, start, shape, supply, most)
        status = PAUSED
        while status != FINISHED:
            check_cancelled(cancelled)
            tiler.fuel = _FUEL
            tilings = np.zeros((_COVERS_AT_ONCE, most), np.int64)
            covers = np.zeros((_COVERS_AT_ONCE, words), np.int64)
            status = next_covers(tiler, coverer, spans, tilings, covers)
            for numbers, cover in zip(tilings[: coverer.found].tolist(), covers, strict=False):
                tiles = sorted([_tile(number - 1) for number in numbers if number])
                yield Build(tuple(tiles), int.from_bytes(cover, "little"))
            if status != FINISHED:
                yield _progress(tiler)


@contextmanager
def covering(
    rules: Rules, patterns: Sequence[Pattern], may_hold: bool
) -> Iterator[Callable[[Snapshot, Sequence[Tile]], int]]:
    """Lend a function that gives the queues that can build some tiles on a board."""
    spans, words = _spans_of(patterns)
    with _borrowed(Tiler) as tiler, _borrowed(Coverer) as coverer:
        coverer.may_hold = may_hold
        drawn = coverer.drawn
        drawn.height = rules.height
        drawn.flood.straight = not rules.rule_set.steered
        drawn.flood.half_turns = rules.half_turns
        columns = drawn.columns.view(np.uint8).data
        pieces = drawn.pieces.data

        def cover_of(start: Snapshot, tiles: Sequence[Tile]) -> int:
            own_pieces, stacks = zip(*tiles, strict=True)
            packed = b"".join([stack.to_bytes(4 * LANES, "little") for stack in (start.stack, *stacks)])
            columns[: len(packed)] = packed
            pieces[: len(tiles)] = bytes(own_pieces)
            cover = np.zeros(words, np.int64)
            add_drawn_cover(tiler, coverer, len(tiles), spans, cover)
            return int.from_bytes(cover.data, "little")

        yield cover_of


def judge_pattern(
    start: Snapshot, pattern: Pattern, lines: int, hold: bool, cancelled: Cancelled, verdicts: bytearray
) -> Iterator[float]:
    """Set the verdict of each solved queue to 1, and yield the share that is done now and then.

    A graph of all the solutions is quick where they are few, and a search for each queue where they are many.
    Which holds cannot be told beforehand, so the two take turns, with equal time, until one gets through.
    """
    may_hold = hold and start.rules.rule_set.has_hold
    head = pattern.head(pieces_needed(start.stack, lines) + may_hold)  # one more can end in the hold
    by_head = np.frombuffer(verdicts, np.uint8).reshape(head.size, -1)
    solved = by_head.min(axis=1)
    with (
        closing(_judge_by_graph(start, head, lines, may_hold, solved)) as by_graph,
        closing(_judge_by_covers(start, head, lines, may_hold, solved)) as by_covers,
    ):
        seconds = {by_graph: 0.0, by_covers: 0.0}
        done = 0.0
        while True:
            check_cancelled(cancelled)
            method = min(seconds, key=seconds.__getitem__)
            started = time.perf_counter()
            try:
                done = max(done, next(method))
            except StopIteration as stop:
                if stop.value:
                    break
                seconds[method] = np.inf
            seconds[method] += time.perf_counter() - started
            yield done
    by_head |= solved[:, None]


def _judge_by_graph(start: Snapshot, pattern: Pattern, lines: int, may_hold: bool, solved: Any) -> Judging:
    """Merge all the solutions into a graph, and walk the queues through it. It gives up on too many."""
    with _borrowed(Tiler) as tiler, _borrowed(Graph) as graph:
        graph.may_hold = may_hold
        graph.root = NO_NODE
        graph.node_count = CLEARED + 1
        graph.edge_count = 0
        graph.stamp = 0
        graph.draws[:] = _draws_of(pattern)
        graph.draw_count = pieces_needed(start.stack, lines) + may_hold
        _begin_clear(tiler, start, lines, pattern.supply)
        tiler.fuel = _FUEL
        while (status := grow_graph(tiler, graph)) == PAUSED:
            yield _progress(tiler) / 2
            tiler.fuel = _FUEL
        for first in range(0, len(solved) if status == FINISHED and graph.root else 0, _QUEUES_AT_ONCE):
            judge_queues(graph, solved, first, min(first + _QUEUES_AT_ONCE, len(solved)))
            if first // _QUEUES_AT_ONCE % 16 == 15:
                yield (1 + first / len(solved)) / 2
        return bool(status == FINISHED)


def _judge_by_covers(start: Snapshot, pattern: Pattern, lines: int, may_hold: bool, solved: Any) -> Judging:
    """Search for one solution of each queue that has none yet, and pass all the queues that it covers."""
    spans, words = _spans_of([pattern])
    cover = np.zeros(words, np.int64)
    with _borrowed(Tiler) as tiler, _borrowed(QueueSearch) as search, _borrowed(Coverer) as coverer:
        coverer.may_hold = may_hold
        unsolved = np.flatnonzero(solved == 0)
        covered = cover.view(np.uint8).data
        for place, number in enumerate(unsolved.data):
            if not (covered[number >> 3] >> (number & 7)) & 1:
                seen = start._replace(queue=pattern.queue_at(number))
                for status in _search_queue(tiler, search, seen, lines, may_hold, lambda: False):
                    if status == FOUND:
                        add_cover(tiler, coverer, spans, cover)
                        break
                    yield place / len(unsolved)
                yield place / len(unsolved)
    solved |= np.unpackbits(cover.view(np.uint8), count=len(solved), bitorder="little")
    return True
