"""Turns the kernels' explanation into candidates, once it is seen to account for every score."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tetris_core.decision import Candidate, Navigator, Term
from tetris_core.errors import PluginError
from tetris_core.game.snapshot import Snapshot
from tetris_core.strategy.features import DEATH, PRUNED, describe
from tetris_core.translation import tr
from tetris_kernels.evaluate.score import DEATH_PENALTY
from tetris_kernels.host.workspace import Workspace
from tetris_kernels.movegen.encoding import decode

# The kernels round each share of each move to a whole number, and large floats lose their last digits.
_ROUNDING = 1e3
_FLOAT_ERROR = 1e-11

_term = partial(tuple.__new__, Term)  # Term(*row) would be most of the cost of a small decision


class UnexplainedScoreError(RuntimeError):
    """The search and its explanation disagree. That is a fault in the program, and never the user's."""


def read_candidates(workspace: Workspace, seen: Snapshot, count: int) -> list[Candidate]:
    """From a search whose `count` root moves have been explained. Best first."""
    root = workspace.search.root
    found = workspace.explanation
    scale = workspace.scale
    names = list(workspace.slots)
    slots = list(workspace.slots.values())
    ranking = found.ranking[:count]
    cells = (ranking[:, None], np.argsort(np.argsort(slots)))  # the kernels keep features in order of slot

    weights = workspace.search.evaluator.weights[slots]
    values = found.totals[cells]
    shares = values * weights + 0.0  # the sum turns -0.0 into 0.0
    shortfalls = found.shortfalls[ranking]
    pruned = root.pruned[ranking]
    excess = root.excess[ranking] * pruned
    scores = root.plan_scores[ranking]
    _check_sums(workspace, scores, shares, penalties=shortfalls * DEATH_PENALTY + excess)

    navigator = Navigator(seen)
    user_weights = (weights / scale).tolist()
    death_weight = -DEATH_PENALTY / scale
    candidates = []
    for plan, lines, score, first_values, plan_values, plan_shares, lost, capped, was_pruned in zip(
        root.plan_moves[ranking, : workspace.search.depth].tolist(),
        found.lines[ranking].tolist(),
        (scores / scale).tolist(),
        found.first_values[cells].tolist(),
        values.tolist(),
        (shares / scale).tolist(),
        shortfalls.tolist(),
        (excess / scale).tolist(),
        pruned.tolist(),
        strict=True,
    ):
        terms = tuple(map(_term, zip(names, plan_values, user_weights, plan_shares, strict=True)))
        if lost:
            terms += (Term(DEATH, lost, death_weight, lost * death_weight),)
        if capped:
            terms += (Term(PRUNED, capped, -1.0, -capped),)
        (placement, hold), *follow_up = [decode(move) for move in plan if move]
        features = dict(zip(names, first_values, strict=True))
        candidates.append(
            Candidate(
                placement, hold, lines, score, features, terms, tuple(follow_up), navigator, bool(was_pruned)
            )
        )
    return candidates


def _check_sums(workspace: Workspace, scores: Any, shares: Any, penalties: Any) -> None:
    remainders = np.abs(scores - shares.sum(axis=1) + penalties)
    if (remainders <= _ROUNDING + _FLOAT_ERROR * (np.abs(shares).sum(axis=1) + penalties)).all():
        return
    if workspace.plugins:
        names = ", ".join(code.plugin.name for code in workspace.plugins.values())
        raise PluginError(
            tr(
                "a score cannot be explained; check that {names} always gives a board the same value",
                names=names,
            )
        )
    raise UnexplainedScoreError(
        f"a score is {remainders.max() / workspace.scale:g} away from the sum of its terms"
    )


def as_reply(candidate: Candidate, earlier: tuple[Candidate, ...]) -> Candidate:
    """Make the end of a plan whole, by adding the move features of the moves before it."""
    terms, score = [], candidate.score
    for term in candidate.terms:
        before = sum(each.features[term.name] for each in earlier) if describe(term.name).of_move else 0
        terms.append(term._replace(value=term.value + before, share=term.share + before * term.weight))
        score += before * term.weight
    return replace(candidate, score=score, terms=tuple(terms), depth=earlier[0].depth, earlier=earlier)
