"""Records the plain search as a Walk, so that `search` and `evaluate` need no line for it."""

from collections.abc import Sequence
from contextvars import ContextVar

from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.rules.pieces import Piece
from tetris_core.walk import NONE, ROOT, Walk


class WalkRecorder:
    """Knows a position by the identity of its snapshot, because two ways can lead to equal ones."""

    def __init__(self, start: Snapshot) -> None:
        self.walk = Walk(holds_blind=True)
        self._nodes = {id(start): ROOT}
        self._stacks = {ROOT: start.stack}  # to notice that Python has given an id to another snapshot

    def node_of(self, position: Snapshot) -> int:
        node = self._nodes.get(id(position), NONE)
        return node if self._stacks.get(node) is position.stack else NONE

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
            after = move.after
            self._nodes[id(after)] = node
            self._stacks[node] = after.stack


RECORDER: ContextVar[WalkRecorder | None] = ContextVar("recorder", default=None)  # while a search runs
