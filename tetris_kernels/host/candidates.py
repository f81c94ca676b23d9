"""Turns the kernels' explanation into candidates, once it is seen to account for every score."""

from dataclasses import replace
from itertools import cycle, repeat
from typing import Any

from tetris_core.candidate import Candidate, Navigator, Term
from tetris_core.errors import PluginError
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.strategy.features import DEATH, PRUNED, describe
from tetris_core.translation import tr
from tetris_kernels.evaluate.score import DEATH_PENALTY
from tetris_kernels.host.workspace import Workspace
from tetris_kernels.movegen.encoding import decode

# The kernels round each share of each move to a whole number, and large floats lose their last digits.
_ROUNDING = 1e3
_FLOAT_ERROR = 1e-11


class UnexplainedScoreError(RuntimeError):
    """The search and its explanation disagree. That is a fault in the program, and never the user's."""


def _terms(names: list[str], values: Any, weights: Any, shares: Any) -> list[tuple[Term, ...]]:
    """Return the terms of each row of the tables. Calling Term(...) would double a small decision's cost."""
    rows = zip(cycle(names), values.ravel().tolist(), cycle(weights.tolist()), shares.ravel().tolist())
    terms = tuple(map(tuple.__new__, repeat(Term), rows))
    return [terms[start : start + len(names)] for start in range(0, len(terms), len(names))]


def _up_to_the_finish(seen: Snapshot, steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """Cut a plan off where the garbage is gone, since all later moves score alike."""
    for count, step in enumerate(steps, 1):
        seen = seen.play(step).after
        if not seen.garbage_left:
            return steps[:count]
    return steps


def read_candidates(workspace: Workspace, seen: Snapshot, count: int) -> list[Candidate]:
    """Return the candidates, best first, of a search whose `count` root moves have been explained."""
    root = workspace.search.root
    found = workspace.explanation
    scale = workspace.scale
    names = list(workspace.slots)
    weights = workspace.search.evaluator.weights.take(list(workspace.slots.values())) / scale
    values = found.totals[:count].take(workspace.columns, axis=1)
    shares = values * weights + 0.0  # the sum turns -0.0 into 0.0
    death_weight = -DEATH_PENALTY / scale

    may_finish = workspace.search.evaluator.digs and seen.rules.garbage_goal and not seen.garbage_to_come
    navigator = Navigator(seen)
    depth = workspace.search.depth
    candidates: list[Candidate] = []
    for plan, lines, scaled_score, first_values, terms, explained, lost, pruned in zip(
        root.plan_moves[:count, :depth].tolist(),
        found.lines[:count].tolist(),
        root.plan_scores[:count].tolist(),
        found.first_values[:count].take(workspace.columns, axis=1).tolist(),
        _terms(names, values, weights, shares),
        shares.sum(axis=1).tolist(),
        found.shortfalls[:count].tolist(),
        root.pruned[:count].tolist(),
        strict=True,
    ):
        if lost:
            terms += (Term(DEATH, lost, death_weight, lost * death_weight),)
            explained += terms[-1].share
        if pruned and (excess := float(root.excess[len(candidates)]) / scale):
            terms += (Term(PRUNED, excess, -1.0, -excess),)
            explained += terms[-1].share
        score = scaled_score / scale
        if not abs(score - explained) * scale <= _ROUNDING:
            _check_remainder(workspace, score - explained, terms)
        steps = tuple(map(decode, filter(None, plan)))
        if may_finish:
            steps = _up_to_the_finish(seen, steps)
        placement, hold = steps[0]
        features = dict(zip(names, first_values))  # noqa: B905 (the keyword is slow)
        candidates.append(
            Candidate(
                placement, hold, lines, score, features, terms, steps[1:], navigator, pruned != 0, depth
            )
        )
    return [candidates[index] for index in found.ranking[:count].tolist()]


def _check_remainder(workspace: Workspace, remainder: float, terms: tuple[Term, ...]) -> None:
    if abs(remainder) <= _ROUNDING / workspace.scale + _FLOAT_ERROR * sum(abs(term.share) for term in terms):
        return
    if workspace.plugins:
        names = ", ".join(code.plugin.name for code in workspace.plugins.values())
        raise PluginError(
            tr(
                "a score cannot be explained; check that {names} always gives a board the same value",
                names=names,
            )
        )
    raise UnexplainedScoreError(f"a score is {remainder:g} away from the sum of its terms")


def as_reply(candidate: Candidate, earlier: tuple[Candidate, ...]) -> Candidate:
    """Make the end of a plan whole, by adding the move features of the moves before it."""
    terms = []
    score = candidate.score
    for term in candidate.terms:
        before = sum(each.features[term.name] for each in earlier) if describe(term.name).of_move else 0
        terms.append(term._replace(value=term.value + before, share=term.share + before * term.weight))
        score += before * term.weight
    return replace(candidate, score=score, terms=tuple(terms), depth=earlier[0].depth, earlier=earlier)
