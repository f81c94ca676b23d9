"""The AI: try every placement of the current piece with every placement of the next, and keep the best.

`search_plans` is that search. It is compiled, and the window and the lab both run it.
"""

import logging
import time

from tetris_core.decision import Decision
from tetris_core.kernels.compiling import kernel, routine
from tetris_core.kernels.evaluation import batches, move_scoring, score_batch
from tetris_core.kernels.lanes import greater, highest, reals, row
from tetris_core.kernels.lookahead import WORST, locks_out, look_ahead, next_is_plain
from tetris_core.kernels.moves import list_moves, play
from tetris_core.kernels.records import Search
from tetris_core.kernels.root import best_move, open_root
from tetris_core.kernels.tables import decode
from tetris_core.kernels.workspace import Workspace
from tetris_core.snapshot import Snapshot
from tetris_core.strategy import DEFAULT_STRATEGY, StrategyLike, load_strategy
from tetris_model import BoardData

__all__ = ["TetrisAI"]

log = logging.getLogger("tetris_ai")


@routine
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
        search.plans[first] = score


@kernel
def choose_move(search: Search, lines: int, hole_streak: int) -> int:
    """The best move of the root position; 0 if there is none."""
    if not open_root(search, lines, hole_streak):
        return 0
    if search.depth == 1 and not search.escaping and not search.explaining:
        return move_scoring(search.plies[0], search.best_at_once)
    search_plans(search, 0, 1)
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
    ) -> None:
        self.model = model
        self.strategy = load_strategy(strategy)
        self.depth = self.strategy.search_depth(depth)
        self.straight_only = straight_only
        self._workspace = Workspace()

    def next_move(self) -> tuple[int, int] | None:
        """The (rotation, x) of the best straight drop without hold; None if there is none."""
        move = self._search(self.model.snapshot(), straight=True)
        if not move:
            return None
        if log.isEnabledFor(logging.DEBUG):
            self._decide(self.model.snapshot(), straight=True)
        best = decode(move).placement
        return best.rotation, best.x

    def decide(self, snapshot: Snapshot | None = None) -> Decision:
        """Rank and explain every legal placement, in the model's position or in a snapshot."""
        return self._decide(snapshot or self.model.snapshot(), self.straight_only)

    def _search(self, seen: Snapshot, straight: bool) -> int:
        if seen.active is None:
            return 0
        self._workspace.configure(seen.rules, self.strategy, self.depth, straight, seen.instant_gravity)
        self._workspace.load(seen)
        return choose_move(self._workspace.search, seen.lines, seen.hole_streak)

    def _decide(self, seen: Snapshot, straight: bool) -> Decision:
        started, search = time.perf_counter(), self._workspace.search
        search.nodes, search.explaining = 0, True
        count = search.root_moves if self._search(seen, straight) else 0
        nodes, search.explaining = search.nodes, False
        candidates = self._workspace.candidates(seen, count)
        seconds = time.perf_counter() - started
        decision = Decision(seen, candidates, self.depth, nodes, seconds, bool(count and search.escaping))
        if best := decision.best:
            log.debug(
                "piece=%s move=(%d, %d) hold=%s score=%.3f candidates=%d features=%s",
                *(best.piece.name, best.rotation, best.x, best.hold, best.score, count, best.features),
            )
        return decision
