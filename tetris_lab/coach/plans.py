"""The best plan that starts with a given move."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tetris_core.candidate import Candidate, Navigator
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.strategy.features import describe
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.search import SearchAgent

if TYPE_CHECKING:
    from tetris_ai import TetrisAI


def ai_like(searcher: SearchAgent, config: AgentConfig) -> "TetrisAI":
    """The searcher's AI with other settings. It shares the buffers, and is cancelled with it."""
    ai = searcher.ai_at(config.depth)
    ai.strategy = config.strategy
    ai.beam = config.beam
    return ai


def same_move(first: Step, second: Step) -> bool:
    return first.hold == second.hold and first.placement.locks_like(second.placement)


def best_plan(searcher: SearchAgent, config: AgentConfig, seen: Snapshot, steps: Sequence[Step]) -> Candidate:
    """Return the best plan that starts with the first step. It tries the others, which a beam may drop."""
    plan = ai_like(searcher, config).judge(steps[0], seen)
    after = plan.moves[0].after
    follows_a_beam = EXHAUSTIVE_DEPTH < config.depth <= len(after.queue) + 1
    if not (follows_a_beam and steps[1:] and plan.plan_goes_on and Navigator(after).keys(steps[1])):
        return plan
    rest = best_plan(searcher, replace(config, depth=config.depth - 1), after, steps[1:])
    return max(plan, _joined(plan, rest), key=lambda each: each.score)


def _joined(first: Candidate, rest: Candidate) -> Candidate:
    """The first move of one plan, and then the whole of another."""
    terms = []
    for term in rest.terms:
        before = first.features[term.name] if describe(term.name).of_move else 0.0
        terms.append(term._replace(value=term.value + before, share=term.share + before * term.weight))
    score = sum(term.share for term in terms)
    return replace(first, score=score, terms=tuple(terms), follow_up=(rest.step, *rest.follow_up))
