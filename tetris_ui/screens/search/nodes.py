"""A decision as a tree. Its lower levels are filled in as they are opened."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.game.movement import Step
from tetris_core.rules.pieces import Piece
from tetris_play.agents.replies import Replies
from tetris_ui.panels.plans import ShownPlan

Path = tuple[Step | Piece, ...]  # names the same node in the trees of any weights


@dataclass(eq=False)
class Node:
    """The root, a move, or a guess at a piece that is not in view."""

    decision: Decision
    parent: "Node | None" = None
    path: Path = ()
    move: Candidate | None = None
    guess: Piece | None = None
    rank: int = 0  # of a move among its siblings, from 1
    children: "list[Node] | None" = field(default=None, repr=False)  # None until they have been asked for

    @classmethod
    def root_of(cls, decision: Decision) -> "Node":
        root = cls(decision)
        root.children = root._ranked(decision.candidates)
        return root

    @property
    def opens(self) -> bool:
        if self.children is not None:
            return bool(self.children)
        return bool(self.move and self.move.terms and self.move.plan_goes_on)

    @property
    def takes_mean(self) -> bool:
        return bool(self.children and self.children[0].guess)

    @property
    def best_child(self) -> "Node | None":
        return self.children[0] if self.children and not self.takes_mean else None

    @property
    def scored(self) -> Candidate | None:
        """Whose score it has: the root and a guess have that of their best move."""
        best = self.best_child
        return self.move or (best.move if best else None)

    @cached_property
    def plan(self) -> ShownPlan:
        return ShownPlan(self.decision.snapshot, self.scored or (self.parent.move if self.parent else None))

    def add(self, replies: Replies) -> None:
        self.children = []
        for piece, moves in replies.guessed.items():
            guess = Node(self.decision, self, (*self.path, piece), guess=piece)
            guess.children = guess._ranked(moves)
            self.children.append(guess)
        self.children += self._ranked(replies.in_view)

    def nearest(self, path: Path) -> "Node":
        """The node at this path, or else the last one on the way to it."""
        for child in self.children or ():
            if child.path == path[: len(child.path)]:
                return child.nearest(path)
        return self

    def _ranked(self, moves: Iterable[Candidate]) -> "list[Node]":
        return [
            Node(self.decision, self, (*self.path, move.step), move, rank=rank)
            for rank, move in enumerate(moves, start=1)
        ]
