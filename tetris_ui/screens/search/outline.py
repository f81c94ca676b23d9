"""A tree as a list of rows, with the lines that join them."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_ui.screens.search.nodes import Node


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
    # Every guess passes its score up, into a mean.
    passes = [child is maximum or bool(child.guess) for child in children]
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
