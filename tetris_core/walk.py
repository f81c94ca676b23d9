"""The record of a search in Python: which positions it looked into, what it scored, and in what order.

It is a tree of numbered nodes, kept in flat arrays. As objects, a large one would take seconds to pass from
the search's process to the window.
"""

import math
import pickle
from array import array
from collections.abc import Sequence
from typing import Any

from tetris_core.candidate import Term
from tetris_core.game.movement import Step
from tetris_core.rules.pieces import Piece

ROOT = 0
NONE = -1  # in place of a node or an event
MAX_POSITIONS = 20_000
MAX_LEVELS = 200
MAX_EVENTS = 1_000_000
MAX_EXPLAINED = 20_000  # later events keep their scores, without the terms

# The way from the root to a node: each move played, and each piece that was supposed to come into view.
TreePath = tuple[Step | Piece, ...]


class _Codes(dict[Step | Piece, int]):
    """Numbers its keys in the order in which they are first asked for."""

    def __missing__(self, label: Step | Piece) -> int:
        self[label] = len(self)
        return self[label]


class Walk:
    """A node is the root, a move, or a supposed piece. An event lists a node's moves, or scores a move."""

    def __init__(self, holds_blind: bool = False) -> None:
        self.holds_blind = holds_blind  # whether a last piece in view is held before another is supposed
        self.complete = True  # False once the search did something that is not kept
        self.parents = array("i", [NONE])  # of each node
        self.last_scorings = array("i", [NONE])  # of each node: the event that gave it its score
        self.events = array("i")  # the node of each
        self.event_scores = array("d")  # NaN for a listing
        self._codes = _Codes()
        self._labels: list[Step | Piece] = []  # by code
        self._node_codes = array("i", [NONE])
        self._moves: dict[int, tuple[int, int]] = {}  # a position's first move, and the node after its last
        self._deals: dict[int, dict[int, int]] = {}  # by position, and then by the piece's code
        self._terms: dict[int, Sequence[Term] | bytes] = {}  # by event; pickled, once they have travelled
        self._nodes_by_path: dict[TreePath, int] = {(): ROOT}

    def __getstate__(self) -> dict[str, Any]:
        terms = {
            event: each if isinstance(each, bytes) else pickle.dumps(list(map(tuple, each)))
            for event, each in self._terms.items()
        }
        return vars(self) | {"_terms": terms, "_nodes_by_path": {(): ROOT}}

    # Reading

    def label(self, node: int) -> Step | Piece:
        if len(self._labels) < len(self._codes):
            self._labels = list(self._codes)
        return self._labels[self._node_codes[node]]

    def moves(self, node: int) -> range:
        return range(*self._moves.get(node, (0, 0)))

    def children(self, node: int) -> list[int]:
        return [*self.moves(node), *self._deals.get(node, {}).values()]

    def way_to(self, node: int) -> list[int]:
        """The nodes from a child of the root down to this one."""
        way = []
        while node != ROOT:
            way.append(node)
            node = self.parents[node]
        return way[::-1]

    def path(self, node: int) -> TreePath:
        return tuple(map(self.label, self.way_to(node)))

    def terms(self, event: int) -> tuple[Term, ...]:
        terms = self._terms.get(event, ())
        return tuple(map(Term._make, pickle.loads(terms)) if isinstance(terms, bytes) else terms)

    @property
    def listed(self) -> dict[TreePath, list[Step | Piece]]:
        """The moves of each position, in the order in which the positions were first looked into."""
        return {self.path(node): list(map(self.label, self.moves(node))) for node in self._moves}

    @property
    def scores(self) -> dict[TreePath, float]:
        """The last score of each move that was given one."""
        scorings = enumerate(self.last_scorings)
        return {self.path(node): self.event_scores[event] for node, event in scorings if event != NONE}

    # Recording. What is recorded for the node NONE only makes the walk incomplete.

    def node_at(self, path: TreePath) -> int:
        node = self._nodes_by_path.get(path)
        if node is None:
            if len(path) > MAX_LEVELS or len(self._moves) >= MAX_POSITIONS:
                return NONE
            node = self._nodes_by_path[path] = self.child(self.node_at(path[:-1]), path[-1])
        return node

    def child(self, parent: int, label: Step | Piece) -> int:
        """The node of a move that was listed, or of a supposed piece, which is added if it is new."""
        if parent == NONE:
            return NONE
        code = self._codes[label]
        if isinstance(label, Step):
            try:
                return self._node_codes.index(code, *self._moves[parent])
            except (KeyError, ValueError):
                return NONE
        deals = self._deals.setdefault(parent, {})
        if code not in deals:
            deals[code] = len(self.parents)
            self._add_nodes(parent, [label])
        return deals[code]

    def add_position(self, node: int, steps: Sequence[Step]) -> range:
        """Record that a node's moves were listed, and return their nodes."""
        is_new = node not in self._moves
        if node == NONE or len(self.events) >= MAX_EVENTS or (is_new and len(self._moves) >= MAX_POSITIONS):
            self.complete = False
            return range(0)
        if is_new:
            self._moves[node] = (len(self.parents), len(self.parents) + len(steps))
            self._add_nodes(node, steps)
        self.events.append(node)
        self.event_scores.append(math.nan)
        return self.moves(node)

    def add_score(self, node: int, score: float, terms: Sequence[Term] = ()) -> None:
        event = len(self.events)
        if node == NONE or (event >= MAX_EVENTS and self.parents[node] != ROOT):
            self.complete = False
        elif not math.isnan(score):
            self.events.append(node)
            self.event_scores.append(score)
            self.last_scorings[node] = event
            if terms and event < MAX_EXPLAINED:
                self._terms[event] = terms

    def add_result(self, step: Step, score: float, terms: Sequence[Term] = ()) -> None:
        """Record the score that the search returned for a first move, unless the move has it already."""
        node = self.child(ROOT, step)
        event = self.last_scorings[node]
        if node != NONE and (event == NONE or self.event_scores[event] != score):
            self.add_score(node, score, terms)

    def _add_nodes(self, parent: int, labels: Sequence[Step | Piece]) -> None:
        self._node_codes.extend(map(self._codes.__getitem__, labels))
        self.parents += array("i", [parent]) * len(labels)
        self.last_scorings += array("i", [NONE]) * len(labels)
