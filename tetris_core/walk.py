"""The record of a search that users wrote: which positions it looked into, and in what order."""

from dataclasses import dataclass, field

from tetris_core.game.movement import Step
from tetris_core.rules.pieces import Piece

MAX_POSITIONS = 20_000

# The way from the root to a node: each move played, and each piece that was supposed to come into view.
TreePath = tuple[Step | Piece, ...]


@dataclass
class Walk:
    listed: dict[TreePath, list[Step]] = field(default_factory=dict)  # the moves of each position, in order
    scores: dict[TreePath, float] = field(default_factory=dict)  # of the moves that were given one
    complete: bool = True  # False once there were more positions than are kept

    def add_position(self, path: TreePath, steps: list[Step]) -> None:
        if len(self.listed) < MAX_POSITIONS:
            self.listed.setdefault(path, steps)
        elif path not in self.listed:
            self.complete = False

    def add_score(self, path: TreePath, score: float) -> None:
        if path[:-1] in self.listed:
            self.scores[path] = score
