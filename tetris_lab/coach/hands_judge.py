"""The verdict on a move of NES Tetris, where the hands must start before they may use the next piece.

Each move is weighed twice: blind, as a mean over the pieces that could come next, and informed, with the one
that did. A fault must be bad both ways, or else be one that an adjustment from its own opening would mend.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from tetris_core.candidate import Candidate, Navigator
from tetris_core.explain.reasons import columns_with_more_holes
from tetris_core.game import bitboard, movement
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import NO_HANDS, Snapshot
from tetris_core.strategy.network_kinds import TOP_OUT_CHANCE
from tetris_lab.coach.cost import cost_of
from tetris_lab.coach.exemptions import Excuse, Hindsight
from tetris_lab.coach.fault_kinds import FaultKind, is_one_key_from, tight_leeway
from tetris_lab.coach.goals import CoachGoal
from tetris_lab.coach.hands import at_spawn
from tetris_lab.coach.misdrops import NEARLY_RIGHT, is_absurd
from tetris_lab.coach.plans import same_move
from tetris_lab.coach.review import LEAST_LOSS, MAX_LOSS, Verdict
from tetris_play.agents.search import SearchAgent

if TYPE_CHECKING:
    from tetris_ai import TetrisAI

_SHORTLIST = 4  # moves that get the whole search
_FINISH_RISKS = {None: 0.0, 2: 0.3, 1: 1.2}  # the loss that a tuck or spin must make up for, by its leeway
_MOST_DOUBLINGS = 2
_GAMES_SHARE = 0.1  # of a whole game's score: the most that a hole's loss of 1 can stand for


class _Pair(NamedTuple):
    """The played move and another, as one search scores them."""

    played: Candidate
    other: Candidate

    @property
    def gap(self) -> float:
        return self.other.score - self.played.score

    def loss(self, unit: float) -> float:
        """The gap in units. A forecast's is doubled for each column that is left with a needless hole.

        The network digs far better than a person, so holes cost it little. They also cost few points
        in a game that is too fast for the hands from its start, and are no better for that.
        """
        columns = self._spoilt_columns if self.played.is_forecast else 0
        if not columns:
            return self.gap / unit
        to_come = next(-term.weight for term in self.played.terms if term.name == TOP_OUT_CHANCE)
        whole_game = to_come + self.played.position.lines * unit / 2  # a unit is two lines of a tetris
        loss = self.gap / (min(unit, _GAMES_SHARE * whole_game) if whole_game > 0 else unit)
        return loss if loss < LEAST_LOSS["inaccuracy"] else loss * (1 << min(columns, _MOST_DOUBLINGS))

    @property
    def _spoilt_columns(self) -> int:
        """Count those in which the move makes a hole, as far as its plan ends with more than the other's."""
        pieces = min(len(each.moves) for each in self)
        own, others = (bitboard.count_holes(each.moves[pieces - 1].after.stack) for each in self)
        columns = columns_with_more_holes(self.played.moves[0].after.stack, self.played.position.stack)
        return max(0, min(len(columns), own - others))


@dataclass
class HandsJudge:
    searcher: SearchAgent
    goal: CoachGoal | None
    hole_cost: float

    def verdict(self, seen: Snapshot, step: Step, hindsight: Hindsight, excuse: Excuse | None) -> Verdict:
        config = self.searcher.config
        if seen.active is None:  # it was freed from the stack by keys that the model of hands lacks
            seen = seen._replace(active=step.placement, hands=NO_HANDS)
            played = Candidate(*step, seen.play(step).clear.lines, 0.0, {}, (), (), Navigator(seen))
            return Verdict(seen.stack, played, played, 0.0, 1, config, excuse=Excuse.BLOCKED, goal=self.goal)
        seen = at_spawn(seen)
        counts_points = self.goal is not None and config.strategy.forecasts
        unit = self.hole_cost * (seen.rules.points_factor(seen.lines, 0) if counts_points else 1)
        pair, kind = _Weighing(self.searcher.ai, seen, step, unit).find_fault()
        played, best = pair if pair.gap > 0 else (pair.played, pair.played)
        loss = min(MAX_LOSS, _Pair(played, best).loss(unit))
        verdict = Verdict(seen.stack, played, best, loss, config.depth, config, goal=self.goal)
        if not verdict.flagged:
            return verdict
        if excuse:
            return verdict.excused(excuse)
        cost = cost_of(played, best, self.goal, loss, unit) if self.goal else None
        return verdict._replace(kind=kind, cost=cost)


class _Weighing:
    """The searches about one move."""

    def __init__(self, ai: "TetrisAI", seen: Snapshot, step: Step, unit: float) -> None:
        self._ai = ai
        self._seen = seen
        self._step = step
        self._unit = unit
        self._judge: Callable[[Step, Snapshot], Candidate] = cache(ai.judge)

    def find_fault(self) -> tuple[_Pair, FaultKind]:
        """Return the move with the one to advise, and what kind of fault it is if it loses enough."""
        seen = self._seen
        decision = self._ai.decide(seen)
        if decision.best is None or same_move(decision.best.step, self._step):
            return self._pair(self._step, decision.snapshot), FaultKind.PLACEMENT
        advised = self._advice(decision.candidates, decision.snapshot)
        if not seen.previews:
            return self._misdrop(advised, decision.candidates) or (advised, FaultKind.PLACEMENT)
        blind_moves = self._ai.decide(seen.blind()).candidates
        blind = self._advice(blind_moves, seen.blind())
        # A player may have used the next piece sooner than these hands can, so the milder view stands.
        informed = advised if decision.snapshot.previews else self._informed(advised.other.step)
        placement = min(blind, informed, key=lambda pair: pair.gap)
        if misdrop := self._misdrop(placement, blind_moves):
            return misdrop
        if committed := self._after_own_opening():
            adjustment = self._advice(self._ai.decide(committed).candidates, committed)
            nearly_right = max(LEAST_LOSS["inaccuracy"] * self._unit, NEARLY_RIGHT * adjustment.gap)
            if adjustment.gap > placement.gap:
                return adjustment, FaultKind.ADJUSTMENT if blind.gap < nearly_right else FaultKind.PLACEMENT
        return placement, FaultKind.PLACEMENT

    def _pair(self, other: Step, position: Snapshot) -> _Pair:
        return _Pair(self._judge(self._step, position), self._judge(other, position))

    def _informed(self, other: Step) -> _Pair:
        return self._pair(other, self._seen._replace(hands=NO_HANDS))

    def _advice(self, ranked: list[Candidate], position: Snapshot) -> _Pair:
        """Pair the move with the best of these, once a tight tuck or spin has paid for its risk."""
        shortlist = [self._judge(each.step, position) for each in ranked[:_SHORTLIST]]
        best = self._judge(self._step, position)
        most = best.score  # the played move has been made, so it runs no more risk
        for each in sorted(shortlist, key=lambda each: -each.score):
            if each.score > most:
                worth = each.score - _FINISH_RISKS[tight_leeway(each)] * self._unit
                if worth > most:
                    best, most = each, worth
        return self._pair(best.step, position)

    def _after_own_opening(self) -> Snapshot | None:
        """Return the position with the hands heading for the played lock. None if they cannot adjust."""
        seen = self._seen
        if not seen.must_commit:
            return seen
        for opening, option in seen.tap_reach().options.items():
            if movement.landing(seen.stack, option.at).bits == self._step.placement.bits:
                return seen.committed(opening)
        return None

    def _misdrop(self, fault: _Pair, ranked: list[Candidate]) -> tuple[_Pair, FaultKind] | None:
        """Pair the move with the good one that it missed by one key, if nobody would choose it."""
        if fault.loss(self._unit) < LEAST_LOSS["inaccuracy"]:
            return None
        position = ranked[0].position
        near = (each for each in ranked if is_one_key_from(self._seen, each.placement, self._step.placement))
        pairs = (self._pair(each.step, position) for each in near)
        best = self._judge(ranked[0].step, position)
        for pair in sorted(pairs, key=lambda pair: -pair.gap):
            is_good = best.score - pair.other.score < NEARLY_RIGHT * pair.gap
            milder = min(pair, self._informed(pair.other.step), key=lambda each: each.gap)
            if is_good and is_absurd(*pair, milder.loss(self._unit)):
                return fault if tight_leeway(pair.other) else milder, FaultKind.MISDROP
        return None
