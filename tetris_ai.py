"""The AI: try every placement of the current piece with every placement of the next, and keep the best.

`search_plans` is that search. It is compiled, and the window and the lab both run it.
"""

import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import replace

from tetris_core.decision import Candidate, Decision, Navigator, Step
from tetris_core.errors import IllegalMoveError, SearchCancelledError, whole_number
from tetris_core.game.state import Snapshot
from tetris_core.strategy.limits import DEFAULT_DEPTH, DEFAULT_STRATEGY, EXHAUSTIVE_DEPTH
from tetris_core.strategy.reading import StrategyLike, load_strategy
from tetris_kernels.evaluate.score import batches, move_scoring, score_batch
from tetris_kernels.host.parallel import ParallelSearch
from tetris_kernels.host.workspace import NO_LIMIT, Setup, Workspace
from tetris_kernels.jit.decorators import kernel
from tetris_kernels.jit.simd import greater, highest, reals, row
from tetris_kernels.movegen.moves import list_moves, play
from tetris_kernels.movegen.tables import decode, encode
from tetris_kernels.search.beam import finish_pruned, search_beam
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.expectimax import HOLD_BLIND, WORST, locks_out, look_ahead, next_is_plain
from tetris_kernels.search.root import best_move, open_root
from tetris_model import BoardData

__all__ = ["TetrisAI"]

log = logging.getLogger("tetris_ai")


@kernel
def search_plans(search: Search, begin: int, stride: int) -> None:
    """Give the root's moves the scores of their best plans. Threads take every `stride`th move."""
    now, then = search.plies[0], search.plies[1]
    for first in range(begin, now.count, stride):  # every placement of the current piece
        move, score = now.moves[first], now.scores[first]
        for level in range(search.depth):
            search.lines[first, level] = 0 if level else move
        if search.depth > 1 and not locks_out(search, move):
            play(now.position, move, then.position)  # lock it, and clear its lines
            if search.depth == 2 and next_is_plain(search, then.position) and list_moves(search, then):
                best = reals(WORST)
                for second in range(batches(then)):  # every placement of the next piece, 16 at a time
                    score_batch(search, then, second, 1)
                    best = greater(best, row(then.scores, second))
                search.nodes += then.count
                score = now.rewards[first] + highest(best)
            else:  # a deeper plan, a piece that cannot be seen yet, or no room for it
                score = now.rewards[first] + look_ahead(search, 1, now.standings[first])
                if then.position.queue and then.choice != HOLD_BLIND:
                    search.lines[first, 1] = then.choice
        search.plans[first] = score


@kernel
def choose_move(search: Search, lines: int, hole_streak: int) -> int:
    """The best move of the root position; 0 if there is none."""
    if not open_root(search, lines, hole_streak):
        return 0
    if search.depth == 1 and not search.escaping and not search.explaining:
        return move_scoring(search.plies[0], search.best_at_once)
    if search.depth <= EXHAUSTIVE_DEPTH:
        search_plans(search, 0, 1)
    else:
        search_beam(search)
    return best_move(search)


class TetrisAI:
    """Chooses moves for a game. It sees only what a player sees, and never changes the model."""

    def __init__(
        self,
        model: BoardData,
        strategy: StrategyLike = DEFAULT_STRATEGY,
        depth: int | None = None,
        *,
        straight_only: bool = False,
        beam: int | None = None,
        threads: int = 1,
        cache: bool = True,
    ) -> None:
        self.model = model
        self.strategy = load_strategy(strategy)
        self.depth, self.beam = self.strategy.search_depth(depth), self.strategy.beam_width(beam)
        self.straight_only, self.cache = straight_only, cache
        self._workspaces = [Workspace() for _ in range(whole_number("threads", threads, 1, 256))]
        self._team = ParallelSearch(self._workspaces, search_plans) if threads > 1 else None
        self._cancelled = self._out_of_time = False

    def next_move(self) -> tuple[int, int] | None:
        """The (rotation, x) of the best straight drop without hold; None if there is none."""
        seen = self.model.snapshot()
        if log.isEnabledFor(logging.DEBUG):
            self._decide(seen, self.depth, straight=True)
        move = self._search(seen, self.depth, straight=True)
        return decode(move).placement[1:3] if move else None

    def decide(self, snapshot: Snapshot | None = None) -> Decision:
        """Rank and explain every legal placement, in the model's position or in a snapshot."""
        return self._decide(snapshot or self.model.snapshot(), self.depth, self.straight_only)

    def judge(self, step: Step, snapshot: Snapshot | None = None) -> Candidate:
        """Score and explain one legal move, with the whole search spent on what follows it."""
        seen = snapshot or self.model.snapshot()
        if Navigator(seen).keys(step) is None:
            raise IllegalMoveError(
                f"the {step.placement.piece.name} cannot lock on {list(step.placement.cells)}"
            )
        return self._decide(seen, self.depth, self.straight_only, only=encode(*step)).candidates[0]

    def deepen(
        self, snapshot: Snapshot | None = None, *, seconds: float | None = None, nodes: int | None = None
    ) -> Iterator[Decision]:
        """Ever deeper decisions, until `depth` or a budget is reached. Depth 2 always finishes."""
        seen, started = snapshot or self.model.snapshot(), time.perf_counter()
        decision = self._decide(seen, min(self.depth, DEFAULT_DEPTH), self.straight_only)
        nodes_left = (NO_LIMIT if nodes is None else nodes) - decision.nodes
        while decision.depth < self.depth and decision.best:
            yield replace(decision, final=False)
            alarm = threading.Timer(started + (seconds or 0) - time.perf_counter(), self._run_out_of_time)
            try:
                if seconds is not None:
                    alarm.start()
                decision = self._decide(seen, decision.depth + 1, self.straight_only, nodes_left)
                nodes_left -= decision.nodes
            except SearchCancelledError:
                if self._cancelled:
                    raise
                break
            finally:
                alarm.cancel()
                if alarm.is_alive():
                    alarm.join()
                self._out_of_time = False
        yield decision

    def cancel(self) -> None:
        """From any thread: searches raise SearchCancelledError, from now until `resume`."""
        self._cancelled = True
        self._limit_nodes(-1)

    def resume(self) -> None:
        self._cancelled = False

    def _run_out_of_time(self) -> None:
        self._out_of_time = True
        self._limit_nodes(-1)

    def _limit_nodes(self, limit: int) -> None:
        for workspace in self._workspaces:
            workspace.search.node_limit = limit
            if self._cancelled or self._out_of_time:  # checked last, so that a stop is never overwritten
                workspace.search.node_limit = -1

    def _check_limit(self) -> None:
        search = self._workspaces[0].search
        if search.nodes > search.node_limit:
            raise SearchCancelledError("the search was cancelled")

    def _search(
        self,
        seen: Snapshot,
        depth: int,
        straight: bool,
        limit: int = NO_LIMIT,
        only: int = 0,
        explaining: bool = False,
    ) -> int:
        team = self._team if depth > DEFAULT_DEPTH and not self.strategy.own_features else None
        setup = Setup(seen.rules, self.strategy, depth, straight, self.beam, seen.instant_gravity, self.cache)
        for workspace in self._workspaces if team else self._workspaces[:1]:
            workspace.configure(setup)
            workspace.load(seen, only, explaining)
        self._limit_nodes(limit)
        if seen.active is None:
            return 0
        move = team.choose_move(seen) if team else workspace.run(choose_move, seen.lines, seen.hole_streak)
        self._check_limit()
        return move

    def _decide(
        self, seen: Snapshot, depth: int, straight: bool, limit: int = NO_LIMIT, only: int = 0
    ) -> Decision:
        started, main = time.perf_counter(), self._workspaces[0]
        count = (
            main.search.root_moves if self._search(seen, depth, straight, limit, only, explaining=True) else 0
        )
        nodes, beam = main.search.nodes, self.beam if depth > EXHAUSTIVE_DEPTH else 0
        self._limit_nodes(NO_LIMIT)
        if beam and count:
            main.run(finish_pruned)
        candidates = main.candidates(seen, count)
        self._check_limit()
        escaping = bool(count and main.search.escaping)
        decision = Decision(seen, candidates, depth, nodes, time.perf_counter() - started, escaping, beam)
        if best := decision.best:
            log.debug(
                "piece=%s move=(%d, %d) hold=%s score=%.3f candidates=%d features=%s",
                *(best.piece.name, best.rotation, best.x, best.hold, best.score, count, best.features),
            )
        return decision
