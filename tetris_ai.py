"""The AI: try every placement of the current piece with every placement of the next, and keep the best.

`search` and `evaluate` are the whole idea. Change them, and the game and the lab play by your change and
explain it. The features that they weigh are in tetris_core/strategy/features.py. Until you change something,
a compiled twin makes the same moves far faster. docs/how-it-works.md has exercises.
"""

import logging
from collections.abc import Iterator, Sequence

from tetris_core.candidate import Candidate, Navigator, Term, not_a_move
from tetris_core.decision import Choice, Decision
from tetris_core.errors import IllegalMoveError, InputError, whole_number
from tetris_core.explain.outlook import RankMoves
from tetris_core.game.board import Board
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.plain.backend import PlainSearch
from tetris_core.plain.problem import Plan, Problem, average
from tetris_core.player.position import plain_lister
from tetris_core.player.search import PlayerSearch
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.search import SearchBackend, SearchSettings, plain_search_lacks
from tetris_core.strategy.features import DEATH
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import StrategyLike, load_strategy
from tetris_core.translation import tr
from tetris_kernels.availability import require_kernels
from tetris_kernels.backend import KernelBackend, compiled_listers
from tetris_kernels.host.edits import edits, edits_for, twin_plays
from tetris_model import BoardData

__all__ = ["TetrisAI"]

log = logging.getLogger("tetris_ai")
edits.cache_clear()  # a notebook reloads this module after an edit


def search(first_moves: Sequence[Move], problem: Problem) -> list[Plan]:
    """The best plan that starts with each of the moves. The AI plays the first move of the best of those."""
    best_plans = []
    for first in first_moves:  # every placement of the current piece
        plans = []
        for second in problem.moves_after(first):  # every placement of the next piece
            plans.append(evaluate([first, second], problem))

        # If the next piece is not in view, a guess is `first` again with one of the possible pieces in view.
        # That leaves nothing to guess, so `search` calls itself just once. The mean is the move's worth.
        guesses = problem.guesses_after(first)
        if guesses:
            plans.append(average(search(guesses, problem)))
        if not plans:  # the plan ends here: at depth 1, or with the game
            plans.append(evaluate([first], problem))
        best_plans.append(max(plans, key=lambda plan: plan.score))
    return best_plans


def evaluate(moves: Sequence[Move], problem: Problem) -> Plan:
    """Judge a plan. Its score is the sum of value times weight, over the strategy's features."""
    board = Board(moves[-1].after)  # the last piece has locked, and full lines have cleared
    terms = []
    for feature, weight in problem.weights.items():
        if feature.of_move:
            value = sum(feature.measure(move) for move in moves)
        else:
            value = feature.measure(board)
        terms.append(Term(feature.name, value, weight, share=value * weight))

    death = problem.death(moves)  # 0 for a plan that lives
    terms.append(Term(DEATH, death, problem.death_weight, share=death * problem.death_weight))
    return Plan(moves, terms)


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
        compiled: bool | None = None,
    ) -> None:
        """`compiled=False` plays by `search` above. So does the default, once the code is edited."""
        self.model = model
        self.strategy = load_strategy(strategy)
        self.depth = self.strategy.search_depth(depth)
        self.beam = self.strategy.beam_width(beam)
        self.straight_only = straight_only
        self.cache = cache
        self._backend = _choose_backend(compiled, model.rules, self._settings(straight_only), threads)

    def next_move(self) -> tuple[int, int] | None:
        """The (rotation, x) of the best straight drop without hold; None if there is none."""
        settings = self._settings(straight=True)
        seen, _ = self._commit(self.model.snapshot(), settings)
        if log.isEnabledFor(logging.DEBUG):
            _logged(self._backend.decide(seen, settings))
        step = self._backend.best_step(seen, settings)
        return (step.placement.rotation, step.placement.x) if step else None

    def decide(self, snapshot: Snapshot | None = None) -> Decision:
        """Rank every legal placement, in the model's position or a snapshot. They are explained when read."""
        settings = self._settings(self.straight_only)
        seen, first_plan = self._commit(snapshot or self.model.snapshot(), settings)
        return self._handed_over(self._backend.decide(seen, settings), first_plan)

    def choose(
        self, snapshot: Snapshot | None = None, *, seconds: float | None = None, nodes: int | None = None
    ) -> Choice:
        """Rank the moves, and spend nothing on explaining them. A beam narrows to fit the budget."""
        settings = self._settings(self.straight_only)
        seen, _ = self._commit(snapshot or self.model.snapshot(), settings)
        return self._backend.choose(seen, settings, seconds, nodes)

    def replies(self, candidate: Candidate, piece: Piece | None = None) -> list[Candidate]:
        """The next piece's placements after a candidate, best first, each with its whole plan's score.

        If that piece is not in view, `piece` says which to suppose.
        """
        if not isinstance(candidate, Candidate):
            raise not_a_move(candidate, "ai.replies(decision.best)")
        seen = candidate.next_position(piece)
        if not candidate.plan_goes_on or seen.active is None:
            return []
        return self._backend.replies(candidate, seen, self._settings(self.straight_only))

    def judge(self, step: Step, snapshot: Snapshot | None = None) -> Candidate:
        """Score and explain one legal move, with the whole search spent on what follows it."""
        seen = snapshot or self.model.snapshot()
        if Navigator(seen).keys(step) is None:
            raise IllegalMoveError(
                tr(
                    "the {piece} cannot lock on the cells {cells}",
                    piece=step.placement.piece.name,
                    cells=list(step.placement.cells),
                )
            )
        return self._backend.decide(seen, self._settings(self.straight_only), only=step).candidates[0]

    def deepen(
        self, snapshot: Snapshot | None = None, *, seconds: float | None = None, nodes: int | None = None
    ) -> Iterator[Decision]:
        """Ever deeper decisions, until `depth` or a budget is reached. A beam narrows to fit the budget."""
        settings = self._settings(self.straight_only)
        seen, first_plan = self._commit(snapshot or self.model.snapshot(), settings)
        decisions = self._backend.deepen(seen, settings, seconds, nodes)
        return (self._handed_over(decision, first_plan) for decision in decisions)

    def cancel(self) -> None:
        """From any thread: searches raise SearchCancelledError, from now until `resume`."""
        self._backend.cancel()

    def resume(self) -> None:
        self._backend.resume()

    def greedy_search(self) -> RankMoves:
        """A function that ranks a snapshot's moves by today's strategy, without looking ahead."""
        settings = self._settings(self.straight_only)
        return lambda seen: self._backend.decide(seen, settings._replace(depth=1)).candidates

    def _commit(self, seen: Snapshot, settings: SearchSettings) -> tuple[Snapshot, Step | None]:
        """Let NES hands start without the next piece. Return what is left to choose, and their plan."""
        if not seen.must_commit:
            return seen, None
        commitment = self._backend.commit(seen.blind(), settings)
        if commitment is None:
            return seen.blind(), None
        return seen.committed(commitment.opening), commitment.first_plan

    def _handed_over(self, decision: Decision, first_plan: Step | None) -> Decision:
        decision.first_plan = first_plan
        if not self.strategy.code:
            decision.rank_moves = self.greedy_search()
        return _logged(decision)

    def _settings(self, straight: bool) -> SearchSettings:
        return SearchSettings(self.strategy, self.depth, straight, self.beam, self.cache)


def _choose_backend(
    compiled: bool | None, rules: Rules, settings: SearchSettings, threads: int
) -> SearchBackend:
    whole_number("threads", threads, 1, 256)
    lack = plain_search_lacks(settings)
    if compiled is None:
        if lack and edits_for(settings.strategy):
            raise InputError(tr("the code is edited, and {lack} (compiled=True)", lack=lack))
        compiled = twin_plays(settings) or bool(lack)
    if compiled:
        require_kernels()
    if settings.strategy.code:
        return PlayerSearch(compiled_listers() if compiled else plain_lister)
    if compiled:
        return KernelBackend(rules, threads)  # only now is numba loaded
    if lack:
        raise InputError(lack)
    return _plain_search()


def _plain_search() -> PlainSearch:
    """A change to anything that this uses, however indirectly, counts as an edit of the search."""
    return PlainSearch(search, evaluate)


def _logged(decision: Decision) -> Decision:
    if log.isEnabledFor(logging.DEBUG) and (best := decision.best):
        log.debug(
            "piece=%s move=(%d, %d) hold=%s score=%.3f candidates=%d features=%s",
            *(
                best.piece.name,
                best.rotation,
                best.x,
                best.hold,
                best.score,
                len(decision.candidates),
                best.features,
            ),
        )
    return decision
