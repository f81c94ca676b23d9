"""Records the plain search as a Walk, so that `search` and `evaluate` need no line for it."""

from collections.abc import Sequence
from contextvars import ContextVar

from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.rules.pieces import Piece
from tetris_core.walk import NONE, ROOT, Walk

_UNKNOWN = (NONE, -1)


class WalkRecorder:
    """Knows a position by the identity of its snapshot, because two ways can lead to equal ones."""

    def __init__(self, start: Snapshot) -> None:
        self.walk = Walk(holds_blind=True)
        # With each node its stack, to notice that Python has given the id to another snapshot.
        self._nodes = {id(start): (ROOT, start.stack)}

    def node_of(self, position: Snapshot) -> int:
        node, stack = self._nodes.get(id(position), _UNKNOWN)
        return node if stack is position.stack else NONE

    def add_moves(self, position: Snapshot, moves: Sequence[Move]) -> None:
        if moves:
            nodes = self.walk.add_position(self.node_of(position), [move.step for move in moves])
            self._remember(nodes, moves)

    def add_guesses(self, first: Move, pieces: Sequence[Piece], guesses: Sequence[Move]) -> None:
        parent = self.node_of(first.after)
        if parent != NONE:
            self._remember([self.walk.child(parent, piece) for piece in pieces], guesses)

    def _remember(self, nodes: Sequence[int], moves: Sequence[Move]) -> None:
        for node, move in zip(nodes, moves, strict=False):  # a full walk gives no nodes
            self._nodes[id(move.after)] = (node, move.after.stack)


RECORDER: ContextVar[WalkRecorder | None] = ContextVar("recorder", default=None)  # while a search runs
