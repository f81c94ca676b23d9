"""A decision as a tree, whose lower levels are filled in as they are opened, and as a list of rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.game.movement import Step
from tetris_core.rules.pieces import Piece
from tetris_core.strategy.features import PLAYER_SCORE
from tetris_play.agents.requests import Replies
from tetris_ui.panels.plans import ShownPlan

Path = tuple[Step | Piece, ...]  # names the same node in the trees of any weights


def has_weights(move: Candidate | None) -> bool:
    """Whether its score is a weighted sum, and not just a number from a user's code."""
    return bool(move and move.terms and move.terms[0].name != PLAYER_SCORE)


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
    def best_child(self) -> "Node | None":
        """The child whose score it takes. There is none where it takes the mean of guesses."""
        return self.children[0] if self.children and not self.children[0].guess else None

    @property
    def scored(self) -> Candidate | None:
        """The move whose score it has. The root and a guess have that of their best move."""
        best = self.best_child
        return self.move or (best.move if best else None)

    @property
    def last_move(self) -> Candidate | None:
        """Its own move, or else the nearest above it."""
        return self.move or (self.parent.last_move if self.parent else None)

    @property
    def only_listed(self) -> bool:
        """Whether the search neither scored nor followed it."""
        return False

    @property
    def into_mean(self) -> bool:
        return bool(self.guess)

    @property
    def features_read(self) -> dict[str, float]:
        return {}

    @cached_property
    def plan(self) -> ShownPlan:
        return ShownPlan(self.decision.snapshot, self.scored or self.last_move)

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


class Outline:
    """What is shown of the tree. This one is ranked; `Thinking` shows how far a replay has come."""

    def is_open(self, node: Node) -> bool:
        return not node.parent

    def children_of(self, node: Node) -> list[Node]:
        """The children on show under an open node, in their order."""
        return node.children or []

    def maximum_of(self, node: Node) -> Node | None:
        """The child whose score passes up to it."""
        return node.best_child

    def scorer_of(self, node: Node) -> Node | None:
        """The node whose score it shows."""
        return node


class Connector(Enum):
    NONE = auto()
    GREY = auto()
    PASSES_UP = auto()


class TreeRow(NamedTuple):
    node: Node
    scorer: Node | None  # whose score it shows
    is_open: bool
    passing: tuple[Connector, ...] = ()  # the lines of its ancestors' siblings, outermost first
    above: Connector = Connector.NONE  # its own level's line, from the row above
    branch: Connector = Connector.NONE  # from that line to its picture
    below: Connector = Connector.NONE
    first: bool = False  # of its siblings

    @property
    def scored(self) -> Candidate | None:
        return self.scorer.scored if self.scorer else None


def rows_of(root: Node, outline: Outline) -> list[TreeRow]:
    return [TreeRow(root, outline.scorer_of(root), is_open=True), *_rows_under(root, outline, ())]


def _rows_under(parent: Node, outline: Outline, passing: tuple[Connector, ...]) -> Iterator[TreeRow]:
    children = outline.children_of(parent)
    maximum = outline.maximum_of(parent)
    passes = [child is maximum or child.into_mean for child in children]
    last_passing = max((place for place, passed in enumerate(passes) if passed), default=-1)

    def line_to(place: int) -> Connector:
        if place == len(children):
            return Connector.NONE
        return Connector.PASSES_UP if place <= last_passing else Connector.GREY

    for place, child in enumerate(children):
        is_open = outline.is_open(child)
        below = line_to(place + 1)
        branch = Connector.PASSES_UP if passes[place] else Connector.GREY
        yield TreeRow(
            child, outline.scorer_of(child), is_open, passing, line_to(place), branch, below, place == 0
        )
        if is_open:
            yield from _rows_under(child, outline, (*passing, below))
