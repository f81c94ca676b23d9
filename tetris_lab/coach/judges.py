"""The verdict on one move: a first look, and then the checks that a fault has to pass."""

from dataclasses import dataclass, replace

from tetris_core.candidate import Candidate
from tetris_core.explain.reasons import surely_dies
from tetris_core.game.movement import Step
from tetris_core.game.placements import legal_steps
from tetris_core.game.snapshot import Snapshot
from tetris_lab.coach.cost import cost_of
from tetris_lab.coach.endgame import judge_endgame
from tetris_lab.coach.exemptions import Excuse, Hindsight
from tetris_lab.coach.fault_kinds import FaultKind, is_one_key_from
from tetris_lab.coach.goals import CoachGoal, JudgeSearch, Unit, checker_for
from tetris_lab.coach.misdrops import NEARLY_RIGHT, is_absurd
from tetris_lab.coach.plans import ai_like, best_plan, same_move
from tetris_lab.coach.review import LEAST_LOSS, MAX_LOSS, Verdict
from tetris_lab.coach.sequel import Turn
from tetris_lab.coach.soft_drops import SoftDropToll
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.finishes import pieces_to_finish
from tetris_play.agents.search import SearchAgent


@dataclass
class Judges:
    """A goal's searches. Without a goal, the searcher judges alone."""

    searcher: SearchAgent
    goal: CoachGoal | None
    hole_cost: float
    toll: SoftDropToll

    def verdict(self, seen: Snapshot, step: Step, hindsight: Hindsight, excuse: Excuse | None) -> Verdict:
        verdict, is_the_hint = self._first_look(seen, step)
        if pieces_to_finish(seen, verdict.played_line[:1]):
            last = replace(verdict.played, follow_up=())
            return verdict._replace(played=last).excused(Excuse.FINISH)
        if self.goal is None:  # a single search still says where it would differ
            return verdict.excused(excuse) if excuse and verdict.flagged else verdict
        if excuse:
            verdict = verdict.excused(excuse)
        elif not is_the_hint:
            verdict = self._second_look(verdict, self.goal, hindsight)
        if excuse in (Excuse.OPENER, Excuse.PERFECT_CLEAR):
            return verdict
        # A finish in view overrules the search and a perfect clear, as it does in the hints.
        verdict = judge_endgame(self.searcher, verdict, hindsight, self.hole_cost)
        verdict = self._after_the_toll(verdict, self.goal)
        return verdict._replace(kind=FaultKind.MISDROP) if self._is_a_misdrop(verdict) else verdict

    def _after_the_toll(self, verdict: Verdict, goal: CoachGoal) -> Verdict:
        """Take the time of the better move's soft drops off the loss."""
        pieces = (
            self.toll.of(verdict.played.position, verdict.best_line, verdict.played_line)
            if verdict.loss
            else 0
        )
        if not pieces:
            return verdict
        toll = pieces * goal.loss_per_piece
        if toll >= verdict.loss:
            return verdict.excused(Excuse.SOFT_DROP)
        paid = verdict._replace(loss=verdict.loss - toll, toll=toll)
        if not paid.flagged:
            return paid._replace(cost=None, confirmed=False)
        if verdict.cost and verdict.cost.baseline is None:  # an estimate, which follows the loss
            return paid._replace(cost=cost_of(paid.played, paid.best, goal, paid.loss, self.hole_cost))
        return paid

    def _is_a_misdrop(self, verdict: Verdict) -> bool:
        """Whether nobody would choose the move, and a good one is a single tap or turn away."""
        played, best = verdict.played, verdict.best
        seen = played.position
        is_estimate = not verdict.cost or verdict.cost.unit != Unit.PIECES or verdict.cost.baseline is None
        if verdict.loss < LEAST_LOSS["mistake"] or not (verdict.confirmed and verdict.judge and is_estimate):
            return False
        ai = ai_like(self.searcher, verdict.judge)
        for step in legal_steps(seen):
            if step.hold == played.hold and is_one_key_from(seen, step.placement, played.placement):
                meant = best if same_move(step, best.step) else ai.judge(step, seen)
                is_good = best.score - meant.score < NEARLY_RIGHT * min(
                    best.score - played.score, LEAST_LOSS["blunder"] * self.hole_cost
                )
                if (
                    is_good
                    and not Turn(seen, meant.moves[0]).new_holes
                    and is_absurd(played, meant, verdict.loss)
                ):
                    return True
        return False

    def _second_look(self, verdict: Verdict, goal: CoachGoal, hindsight: Hindsight) -> Verdict:
        seen = verdict.played.position
        step = verdict.played.step
        both_hold = step.hold and verdict.best.hold
        if goal.checks and both_hold and self._is_the_hint_after_holding(goal, seen, step):
            return verdict._replace(best=verdict.played, loss=0.0)
        for check in goal.checks:
            if verdict.flagged:
                verdict = self._checked(verdict, check, hindsight)
        if verdict.flagged and goal.checks and surely_dies(verdict.best):
            verdict = verdict.excused(Excuse.LOST)
        if verdict.flagged:
            cost = cost_of(verdict.played, verdict.best, goal, verdict.loss, self.hole_cost)
            verdict = verdict._replace(cost=cost, confirmed=bool(goal.checks))
        return verdict

    def _first_look(self, seen: Snapshot, step: Step) -> tuple[Verdict, bool]:
        """Return the first search's verdict, and whether the move is its own choice."""
        config = self.goal.judge_seeing(seen.rules, len(seen.queue)) if self.goal else self.searcher.config
        ai = ai_like(self.searcher, config)
        decision = ai.decide(seen)
        played = next((each for each in decision.candidates if same_move(each.step, step)), None)
        is_its_choice = played is not None and played is decision.best
        if played is None or played.pruned:
            played = ai.judge(step, seen)
        return self._compared(played, decision.best or played, config), is_its_choice

    def _is_the_hint_after_holding(self, goal: CoachGoal, seen: Snapshot, step: Step) -> bool:
        """Whether the hint that follows a hold advises the step. It can differ from the hint before it."""
        ai = ai_like(self.searcher, goal.judge_seeing(seen.rules, len(seen.queue)))
        queue = (seen.hold, *seen.previews) if seen.hold else seen.previews
        held = seen._replace(queue=queue, hold=seen.queue[0], hold_spent=True, active=seen.start(hold=True))
        advised = ai.choose(held).best
        return advised is not None and advised.placement.locks_like(step.placement)

    def _checked(self, so_far: Verdict, check: JudgeSearch, hindsight: Hindsight) -> Verdict:
        """Judge again, with a whole beam for the played move as for the best. The milder loss stands."""
        seen = so_far.played.position
        config = checker_for(check.under(seen.rules), len(seen.queue))
        ai = ai_like(self.searcher, config)
        step = so_far.played.step
        played = best_plan(self.searcher, config, seen, (step, *hindsight.steps))
        choice = ai.choose(seen).best
        best = played if choice is None or same_move(choice, step) else ai.judge(choice, seen)
        verdict = self._compared(played, best, config)
        return verdict._replace(loss=min(verdict.loss, so_far.loss))

    def _compared(self, played: Candidate, rival: Candidate, config: AgentConfig) -> Verdict:
        best = rival if rival.score >= played.score else played
        loss = min(MAX_LOSS, (best.score - played.score) / self.hole_cost)
        return Verdict(played.position.stack, played, best, loss, config.depth, config, goal=self.goal)
