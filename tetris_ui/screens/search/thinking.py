"""The search replayed: each pair of moves in the order in which the search tries them."""

import math

from tetris_core.explain.names import move_in_brief
from tetris_core.game.placements import tie_order
from tetris_core.translation import tr
from tetris_ui.panels.ranking import score_text
from tetris_ui.screens.search.nodes import Node, Outline


class Thinking(Outline):
    """A replay of the search. As an outline, it shows only what has been tried."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.current: Node | None = None  # the plan being tried
        self.tried = 0
        self.done = False
        self._firsts = _in_search_order(root.children or [])
        self._place = -1  # among the first moves
        self._trials: list[Node] = []  # of that move
        self._trial = 0
        self._best_trials: dict[Node, Node] = {}  # for each first move that has been reached
        self._best_first: Node | None = None

    @property
    def awaited(self) -> Node | None:
        """The next first move, if its replies have yet to be fetched."""
        following = self._firsts[self._place + 1 : self._place + 2]
        return next((node for node in following if node.children is None and _has_pairs(node)), None)

    @property
    def best(self) -> Node | None:
        return self._best_trials[self._best_first] if self._best_first else None

    def step(self) -> bool:
        """Try one more plan. False if there is none, or it has yet to be fetched."""
        if self._trial + 1 < len(self._trials):
            self._trial += 1
        elif self._place + 1 == len(self._firsts):
            self._finish()
            return False
        elif self.awaited:
            return False
        else:
            self._place += 1
            first = self._firsts[self._place]
            self._trials = (_in_search_order(first.children or []) if _has_pairs(first) else []) or [first]
            self._trial = 0
        self._try(self._firsts[self._place], self._trials[self._trial])
        return True

    def headline(self) -> str:
        if self.done:
            return tr("Done: {count:,} plans tried", count=self.tried)
        return tr(
            "Plan {number:,}: first move {place} of {count}",
            number=self.tried,
            place=self._place + 1,
            count=len(self._firsts),
        )

    def verdict(self) -> str:
        if not (self.current and self.current.plan.averaged):
            return self._progress()
        return tr(
            "{progress} Each score is a mean over the unseen pieces, whose placements are not replayed.",
            progress=self._progress(),
        )

    def _progress(self) -> str:
        if not (self.current and self.best):
            return ""
        blanks = {"plan": _plan_text(self.best), "score": score_text(self.best.move)}
        if self.done:
            return tr("The choice is {plan} ({score}). Only its first move is played.", **blanks)
        if self.best is self.current:
            return tr("A new best: {plan} ({score}).", **blanks)
        return tr(
            "Trying {tried}.\nThe best so far is {plan} ({score}).", tried=_plan_text(self.current), **blanks
        )

    # As an outline

    def is_open(self, node: Node) -> bool:
        return bool(self.current and self.current.parent is node) or node is self.root

    def children_of(self, node: Node) -> list[Node]:
        if node is self.root:
            return self._firsts
        return [self._best_trials[node]] if self.done else self._trials[: self._trial + 1]

    def maximum_of(self, node: Node) -> Node | None:
        return self._best_first if node is self.root else self._best_trials.get(node)

    def scorer_of(self, node: Node) -> Node | None:
        if node.parent and node.parent is not self.root:
            return node
        return self.best if node is self.root else self._best_trials.get(node)

    def _try(self, first: Node, trial: Node) -> None:
        self.current = trial
        self.tried += 1
        leader = self.best
        if first not in self._best_trials or trial.rank < self._best_trials[first].rank:
            self._best_trials[first] = trial
        if leader is None or _beats(trial, leader):
            self._best_first = first

    def _finish(self) -> None:
        """End on the decision's own choice: a beam or an escape can choose another than the best pair."""
        self.done = True
        self._best_first = self.root.best_child
        self.current = self.best


def _has_pairs(first: Node) -> bool:
    """Whether a move's replies are tried one by one. A mean over unseen pieces is tried as one plan.

    So is a forecast, which is no maximum of its replies.
    """
    return first.opens and not (first.move and (first.move.averaged_pieces or first.move.is_forecast))


def _in_search_order(nodes: list[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: tie_order(node.move.step) if node.move else ())


def _beats(trial: Node, leader: Node) -> bool:
    assert trial.move
    assert leader.move
    tied = math.isclose(trial.move.score, leader.move.score, rel_tol=1e-12)
    return trial.move.score > leader.move.score and not tied


def _plan_text(node: Node) -> str:
    assert node.move
    if not node.move.earlier:
        return move_in_brief(node.move)
    return tr(
        "{first}, then {second}", first=move_in_brief(node.move.earlier[0]), second=move_in_brief(node.move)
    )
