"""The tree that a search in Python really walked, and its replay. Nothing is searched afresh."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from tetris_core.candidate import Candidate, Navigator, Term
from tetris_core.decision import Decision
from tetris_core.game.board import Board
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.strategy.features import DEATH, FEATURES, PLAYER_SCORE
from tetris_core.translation import tr, tr_count
from tetris_core.walk import NONE, ROOT, Walk
from tetris_ui.screens.search.nodes import Node, Outline, has_weights


@dataclass(eq=False)
class WalkedNode(Node):
    """A node of the decision's walk. Only a move that took part in a ranking has a rank."""

    number: int = ROOT  # in the walk

    @classmethod
    def root_of(cls, decision: Decision) -> Node:
        root = cls(decision)
        root.grow()
        return root

    @property
    def walk(self) -> Walk:
        assert self.decision.walk
        return self.decision.walk

    @property
    def opens(self) -> bool:
        return bool(self.walk.children(self.number))

    @property
    def only_listed(self) -> bool:
        return bool(self.move and not (self.rank or self.opens)) and self.last_score is None

    @property
    def last_score(self) -> float | None:
        event = self.walk.last_scorings[self.number]
        return None if event == NONE else self.walk.event_scores[event]

    @property
    def best_child(self) -> Node | None:
        """The move chosen, or the best reply if this move has its very score."""
        best = super().best_child
        if not (best and best.move and best.rank):
            return None
        has_its_score = self.move and self.move.terms and self.move.score == best.move.score
        return best if has_its_score or not self.parent else None

    @property
    def into_mean(self) -> bool:
        return bool(self.guess and self.parent and self.parent.move and self.parent.move.averaged_pieces)

    @cached_property
    def position(self) -> Snapshot:
        """Where its children start from."""
        if self.move:
            return self.move.moves[0].after
        if not (self.guess and isinstance(self.parent, WalkedNode)):
            return self.decision.snapshot
        before = self.parent.position
        return (before.held_blind() if before.queue and self.walk.holds_blind else before).dealt(self.guess)

    @property
    def features_read(self) -> dict[str, float]:
        """This move's value of each feature that a user's player read anywhere in its search."""
        move = self.scored
        best = self.decision.best
        if not (move and best) or has_weights(best):
            return {}
        played = move.moves[0]
        return {
            name: FEATURES[name].measure(played if FEATURES[name].of_move else Board(played.after))
            for name in best.features
        }

    def grow(self) -> None:
        """Fill in its children: the ranked moves, the supposed pieces, the followed moves, and the rest."""
        if self.children is not None:
            return
        navigator = Navigator(self.position)
        nodes = [self._child(number, navigator) for number in self.walk.children(self.number)]
        ranked: list[Node] = []
        if self.parent:
            ranked += sorted((node for node in nodes if node.move and node.move.terms), key=_prominence)
        else:
            by_step: dict[object, Node] = {node.path[0]: node for node in nodes}
            for move in self.decision.candidates:  # a review adds the played move, in the rotation played
                ranked.append(by_step.pop(move.step) if move.step in by_step else _unlisted(self, move))
                ranked[-1].move = move
        for rank, node in enumerate(ranked, start=1):
            node.rank = rank
        rest = [node for node in nodes if not node.rank]
        self.children = [*ranked, *sorted(rest, key=_prominence)]

    def as_scored_by(self, event: int) -> "WalkedNode":
        """A copy that has the score of that event, or none for NONE, and no children."""
        if event == self.walk.last_scorings[self.number] and self.move:
            return self
        move = self.move and _scored(replace(self.move, follow_up=()), self.walk, event)
        return replace(self, move=move, children=[])

    def _child(self, number: int, navigator: Navigator) -> "WalkedNode":
        label = self.walk.label(number)
        node = WalkedNode(self.decision, self, (*self.path, label), number=number)
        if isinstance(label, Step):
            last = self.last_move
            earlier = (*last.earlier, last) if last else ()
            lines = self.position.play(label).clear.lines
            move = Candidate(*label, lines, 0.0, {}, (), (), navigator, earlier=earlier)
            node.move = _scored(move, self.walk, self.walk.last_scorings[number])
        else:
            node.guess = label
        return node


def _unlisted(root: WalkedNode, move: Candidate) -> Node:
    return Node(root.decision, root, (move.step,), move, children=[])


def _scored(move: Candidate, walk: Walk, event: int) -> Candidate:
    move = replace(move, score=0.0, terms=(), depth=len(move.earlier) + 1)
    if event == NONE or not math.isfinite(score := walk.event_scores[event]):
        return move
    terms = tuple(term for term in walk.terms(event) if term.name != DEATH or term.value)
    return replace(move, score=score, terms=terms or (Term(PLAYER_SCORE, score, 1.0, score),))


def _prominence(node: WalkedNode) -> tuple[bool, bool, float]:
    return not node.guess, node.only_listed, math.inf if node.last_score is None else -node.last_score


class Retracing(Outline):
    """A replay of the walk, event by event. As an outline, it shows what was known by then."""

    awaited = None  # nothing has to be fetched

    def __init__(self, root: WalkedNode) -> None:
        self.root = root
        self.done = False
        self._walk = root.walk
        self._event = NONE
        self._scorings: dict[int, int] = {}  # for each node, its latest so far
        self._reached = {ROOT}  # the positions whose moves have been listed, and those on the way to them
        self._way: list[WalkedNode] = []  # from the root to the event's node; empty until it is asked for

    @property
    def current(self) -> Node:
        return (self.root.best_child or self.root) if self.done else self._current_way()[-1]

    def step(self) -> bool:
        walk = self._walk
        self._way = []
        if self._event + 1 == len(walk.events):
            self.done = True
            return False
        self._event += 1
        node = walk.events[self._event]
        if self._is_listing:
            self._reached.update(walk.way_to(node))
        else:
            self._scorings[node] = self._event
        return True

    def headline(self) -> str:
        count = len(self._walk.events)
        if self.done:
            return tr_count("Done: {count:,} step", "Done: {count:,} steps", count)
        return tr("Step {number:,} of {count:,}", number=self._event + 1, count=count)

    def verdict(self) -> str:
        if self.done:
            return tr("The search chose this move.")
        if self._is_listing:
            count = len(self._walk.moves(self._walk.events[self._event]))
            return tr_count("It lists {count} move from here.", "It lists {count} moves from here.", count)
        return tr("It gives this a score.")

    # As an outline

    def is_open(self, node: Node) -> bool:
        if self.done:
            return node is self.root
        return node in self._current_way() and (node is not self.current or self._is_listing)

    def children_of(self, node: Node) -> list[Node]:
        way = self._current_way()
        if node in way[1:-2]:  # of the levels between, only the way down: a rollout has many
            return [way[way.index(node) + 1]]
        walked = [child for child in node.children or () if isinstance(child, WalkedNode)]
        known = [child for child in walked if child.move or child.number in self._reached or child in way]
        return [*sorted(known, key=lambda child: child.number)]

    def maximum_of(self, node: Node) -> Node | None:
        return node.best_child if self.done else None

    def scorer_of(self, node: Node) -> Node | None:
        if self.done or not isinstance(node, WalkedNode):
            return node
        return node.as_scored_by(self._scorings.get(node.number, NONE))

    @property
    def _is_listing(self) -> bool:
        return math.isnan(self._walk.event_scores[self._event])

    def _current_way(self) -> list[WalkedNode]:
        if not self._way:
            self._way = [self.root]
            for number in self._walk.way_to(self._walk.events[self._event]):
                walked = (child for child in self._way[-1].children or () if isinstance(child, WalkedNode))
                self._way.append(next(child for child in walked if child.number == number))
                self._way[-1].grow()
        return self._way
