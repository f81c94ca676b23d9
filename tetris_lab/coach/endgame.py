"""The last pieces of a Sprint or of a timed game, when the stack that is left no longer matters."""

import math
from collections.abc import Sequence
from dataclasses import replace

from tetris_core.candidate import Candidate
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.perfect_clears import Solution
from tetris_lab.coach.cost import POINTS_PER_ATTACK, Cost
from tetris_lab.coach.exemptions import Excuse, Hindsight
from tetris_lab.coach.goals import GOALS, LOSS_PER_PIECE, JudgeSearch, Unit, player_for
from tetris_lab.coach.plans import ai_like, best_plan, same_move
from tetris_lab.coach.review import Verdict
from tetris_play.agents.finishes import finisher, pieces_in_view, pieces_to_fill_the_rows, quickest_finish
from tetris_play.agents.search import SearchAgent

_HOME_STRAIGHT = 12  # pieces; from there on, a finish that wastes no cell clears its moves of any fault

# The strategy's own weights still lead the beam, but what is cleared outweighs them.
_CASHER = JudgeSearch("attacker", weights=(("attack", 100.0), ("lines", 30.0)))


def judge_endgame(searcher: SearchAgent, verdict: Verdict, hindsight: Hindsight, hole_cost: float) -> Verdict:
    """Revise a verdict, which assumed that the game continues, if its end is in view."""
    seen = verdict.played.position
    if verdict.goal == GOALS["sprint"] and seen.lines < seen.rules.game_mode.lines:
        return _judge_finish(searcher, verdict, hindsight.pieces_to_finish)
    pieces = hindsight.pieces_in_time
    if verdict.flagged and verdict.goal == GOALS["points"] and pieces and pieces <= len(seen.queue):
        return _judge_last_points(searcher, verdict, hindsight.steps, pieces, hole_cost)
    return verdict


def _judge_finish(searcher: SearchAgent, verdict: Verdict, taken: int | None) -> Verdict:
    seen = verdict.played.position
    out_of_view = pieces_in_view(seen) + 1
    quickest = quickest_finish(searcher, seen)
    if not quickest:
        at_least = max(pieces_to_fill_the_rows(seen), out_of_view)
        is_quickest = taken is not None and taken <= min(at_least, _HOME_STRAIGHT)
        return verdict.excused(Excuse.QUICKEST) if is_quickest and not verdict.excuse else verdict

    step = verdict.played.step
    own = quickest if same_move(step, quickest[0]) else _finish_after(searcher, seen, step)
    fewest = len(quickest)
    extra = min(len(own) or out_of_view, taken or out_of_view) - fewest
    if extra <= 0:
        played = _as_plan(searcher, seen, own) if own else verdict.played
        return verdict._replace(played=played).excused(Excuse.QUICKEST)
    loss = LOSS_PER_PIECE * extra
    if not own:  # the finish is out of view, so it may be much further off
        loss = max(loss, min(verdict.loss, LOSS_PER_PIECE * (taken - fewest) if taken else math.inf))
    config = finisher(fewest)
    played = ai_like(searcher, config).judge(step, seen)
    best = _as_plan(searcher, seen, quickest)
    cost = Cost(Unit.PIECES, extra, baseline=fewest)
    return Verdict(seen.stack, played, best, loss, fewest, config, True, cost, goal=verdict.goal)


def _finish_after(searcher: SearchAgent, seen: Snapshot, step: Step) -> Solution:
    """Return the quickest finish that starts with the step."""
    move = seen.play(step)
    rest = quickest_finish(searcher, move.after._replace(lines=seen.lines + move.clear.lines))
    return (step, *rest) if rest else ()


def _as_plan(searcher: SearchAgent, seen: Snapshot, finish: Solution) -> Candidate:
    plan = best_plan(searcher, finisher(len(finish)), seen, finish)
    return replace(plan, follow_up=finish[1:])


def _judge_last_points(
    searcher: SearchAgent, verdict: Verdict, later: Sequence[Step], pieces: int, hole_cost: float
) -> Verdict:
    """Judge by the last points alone. It only lowers a loss: the player could not know the pieces left."""
    seen = verdict.played.position
    config = player_for(_CASHER, pieces)
    played = best_plan(searcher, config, seen, (verdict.played.step, *later))
    best = ai_like(searcher, config).decide(seen).best or played
    missed = _points(best) - _points(played)
    if missed <= 0:
        return verdict.excused(Excuse.OUT_OF_TIME)
    loss = min(verdict.loss, missed / (hole_cost * POINTS_PER_ATTACK * seen.level))
    last = Verdict(seen.stack, played, best, loss, pieces, config, goal=verdict.goal)
    if not last.flagged:
        return last
    return last._replace(confirmed=True, cost=Cost(Unit.POINTS, missed, baseline=_points(best)))


def _points(plan: Candidate) -> int:
    table = plan.position.rules.rule_set.points
    return sum(move.clear.points(table, plan.position.level) for move in plan.moves)
