"""Runs the compiled perfect-clear solver, a few milliseconds at a time so that it can be stopped."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from tetris_core.game import bitboard
from tetris_core.game.patterns import Pattern
from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.perfect_clears import (
    Cancelled,
    PlainSolver,
    Solution,
    check_cancelled,
    pieces_needed,
    tiles_of,
)
from tetris_core.rules import Rules
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_kernels.jit.structs import Record
from tetris_kernels.movegen.encoding import decode
from tetris_kernels.search.perfect_clear.pattern import (
    CLEARED,
    MOST_NODES,
    NO_NODE,
    TOO_LARGE,
    Graph,
    grow_graph,
    judge_queues,
)
from tetris_kernels.search.perfect_clear.queue import QUEUE_SLOTS, QueueSearch, next_solution
from tetris_kernels.search.perfect_clear.tables import FIELD_ROWS, MOST_PIECES, field_of
from tetris_kernels.search.perfect_clear.tilings import (
    FINISHED,
    FOUND,
    PAUSED,
    SUPPLY_BITS,
    Tiler,
    begin_tilings,
)

Buffers = TypeVar("Buffers", bound=Record)

_FUEL = 200_000  # steps between two looks at `cancelled`
_QUEUES_AT_ONCE = 2048
_ROOM_TO_TURN = 3  # empty rows under a piece, in which it can take any rotation
# A graph pays only if enough queues share it.
_FREE_NODES = 20_000
_NODES_PER_QUEUE = 200

_idle: dict[type[Record], Record] = {}


@contextmanager
def _borrowed(kind: type[Buffers]) -> Iterator[Buffers]:
    """Lend buffers to one thread. One of each kind is kept, as fresh memory costs more than a search."""
    idle = _idle.pop(kind, None)
    buffers = idle if isinstance(idle, kind) else kind()
    try:
        yield buffers
    finally:
        _idle[kind] = buffers


def _begin(tiler: Tiler, stack: int, lines: int, rules: Rules, supply: list[Piece]) -> None:
    tiler.filled = field_of(bitboard.to_cells(stack))
    tiler.reach.steered = rules.rule_set.steered
    tiler.reach.half_turns = rules.half_turns
    rows = (1 << lines) - 1
    columns = bitboard.columns(stack, STANDARD_WIDTH)
    empty = sum((rows & ~column) << (FIELD_ROWS * x) for x, column in enumerate(columns))
    counts = sum(min(supply.count(piece), MOST_PIECES) << (SUPPLY_BITS * (piece - 1)) for piece in Piece)
    begin_tilings(tiler, empty, counts)


def _progress(tiler: Tiler) -> float:
    """A rough share of the tilings that are done, from how far the first levels are through their options."""
    done = 0.0
    share = 1.0
    for level in tiler.levels[: min(tiler.depth, 4)]:
        empty = int(level["empty"])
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
    _begin(tiler, seen.stack, lines, seen.rules, supply)
    while True:
        check_cancelled(cancelled)
        tiler.fuel = _FUEL
        status = next_solution(tiler, search)
        if status == FINISHED:
            return
        yield status


def has_open_sky(seen: Snapshot, lines: int) -> bool:
    """Whether every piece can move freely above the lines, as the kernels take for granted."""
    lowest = min(seen.active.y if seen.active else 0, seen.rules.height - 1)
    return not seen.instant_gravity and lowest >= lines + _ROOM_TO_TURN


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


def _write_draws(graph: Graph, pattern: Pattern, count: int) -> list[Piece]:
    """Describe the first `count` places of the queues. Returns every piece as often as they can hold it."""
    draws: list[tuple[int, bool, int]] = []
    supply: list[Piece] = []
    queues = pattern.size
    for part in pattern.parts:
        if len(draws) < count:
            supply += part.pieces
        for drawn in range(part.count_drawn):
            queues //= len(part.pieces) - drawn
            draws.append((sum(1 << piece for piece in part.pieces), drawn > 0, queues))
    draws.append((1, False, 1))  # after the last piece, only the held one can be played
    graph.draws[:count] = draws[:count]
    graph.draw_count = count
    return supply


def judge_pattern(
    start: Snapshot, pattern: Pattern, lines: int, hold: bool, cancelled: Cancelled, verdicts: bytearray
) -> Iterator[float]:
    """Set the verdict of each solved queue to 1, and yield the share that is done now and then."""
    may_hold = hold and start.rules.rule_set.has_hold
    usable = pieces_needed(start.stack, lines) + may_hold  # one more can end in the hold
    with _borrowed(Tiler) as tiler, _borrowed(Graph) as graph:
        graph.may_hold = may_hold
        graph.root = NO_NODE
        graph.most_nodes = min(MOST_NODES, _FREE_NODES + _NODES_PER_QUEUE * pattern.size)
        graph.node_count = CLEARED + 1
        graph.edge_count = 0
        graph.stamp = 0
        _begin(tiler, start.stack, lines, start.rules, _write_draws(graph, pattern, usable))
        done = 0.0
        while True:
            check_cancelled(cancelled)
            tiler.fuel = _FUEL
            status = grow_graph(tiler, graph)
            if status != PAUSED:
                break
            done = _progress(tiler) / 2
            yield done
        if status != TOO_LARGE:
            as_array = np.frombuffer(verdicts, np.uint8)
            for first in range(0, len(verdicts) if graph.root else 0, _QUEUES_AT_ONCE):
                check_cancelled(cancelled)
                judge_queues(graph, as_array, first, min(first + _QUEUES_AT_ONCE, len(verdicts)))
                yield done + (1 - done) * first / len(verdicts)
            return
        # Without a graph, each queue is searched, unless it begins as the one before it does.
        search = QueueSearch()
        seen = start._replace(queue=())
        solved = False
        for number, queue in enumerate(pattern.queues()):
            if not verdicts[number]:
                if queue[:usable] != seen.queue:
                    seen = start._replace(queue=queue[:usable])
                    solved = FOUND in _search_queue(tiler, search, seen, lines, may_hold, cancelled)
                    yield done + (1 - done) * number / len(verdicts)
                verdicts[number] = solved
