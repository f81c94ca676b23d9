"""What a player's `choose` is given: a position, and the moves that it can imagine from there."""

import random
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_core.errors import InputError, SearchCancelledError, unknown
from tetris_core.game import bitboard, movement
from tetris_core.game.board import Board
from tetris_core.game.movement import Step
from tetris_core.game.placements import legal_steps
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.step import stack_after
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Cells, Piece, queue_text
from tetris_core.rules.spins import Spin
from tetris_core.strategy.features import FEATURES
from tetris_core.translation import tr
from tetris_core.walk import NONE, TreePath, Walk

Grid = NDArray[np.int8]  # 1 for a filled cell, and the top row first
FEATURE_NAMES = tuple(name for name, feature in FEATURES.items() if feature.is_plain)


class MoveLister(NamedTuple):
    """Lists a position's moves in the order that breaks ties, with a table of a row for each feature."""

    list_moves: Callable[[Snapshot], tuple[list[Step], Any]]
    rows: Mapping[str, int]  # of that table. A feature that has none is measured in plain Python


def plain_lister(root: Snapshot, straight: bool) -> MoveLister:
    return MoveLister(lambda seen: (legal_steps(seen, straight), None), {})


class Exploration:
    """What all the positions of one call of `choose` share."""

    def __init__(
        self, root: Snapshot, lister: MoveLister, cancelled: threading.Event, walk: Walk | None
    ) -> None:
        self.root = root
        self.list_moves, self.rows = lister
        self.cancelled = cancelled
        self.walk = walk
        self.nodes = 0  # moves listed
        self.depth = 1
        self.features_read: set[str] = set()

    @cached_property
    def random(self) -> random.Random:
        root = self.root
        return random.Random(f"{root.stack} {queue_text(root.queue)} {root.hold!r} {root.lines}")


class Listing(dict[str, list[float]]):
    """The moves of one position. As a dict, it has each feature's value for each move, once asked for."""

    __slots__ = ("depth", "exploration", "nodes", "path", "snapshot", "steps", "table")

    def __init__(self, exploration: Exploration, snapshot: Snapshot, path: TreePath, depth: int) -> None:
        if exploration.cancelled.is_set():
            raise SearchCancelledError(tr("the search was cancelled"))
        self.exploration = exploration
        self.snapshot = snapshot
        self.path = path
        self.depth = depth
        self.table: Any
        self.steps, self.table = exploration.list_moves(snapshot) if snapshot.active else ([], None)
        self.nodes = range(0)  # of its moves in the walk, if they are recorded
        if self.steps:
            exploration.nodes += len(self.steps)
            exploration.depth = max(exploration.depth, depth)
            if exploration.walk:
                self.nodes = exploration.walk.add_position(exploration.walk.node_at(path), self.steps)

    def __missing__(self, name: str) -> list[float]:
        row = self.exploration.rows.get(name)
        values: list[float] = (
            self.table[row].tolist() if row is not None and self.steps else self._measure(name)
        )
        self[name] = values
        self.exploration.features_read.add(name)
        return values

    def _measure(self, name: str) -> list[float]:
        if name not in FEATURE_NAMES:
            # The whole list would bury a good guess.
            if guesses := get_close_matches(str(name)[:80], FEATURE_NAMES, n=1):
                raise InputError(
                    tr("unknown feature {name!r}. Did you mean {guess!r}?", name=name, guess=guesses[0])
                )
            raise InputError(unknown(tr("feature"), name, FEATURE_NAMES))
        feature = FEATURES[name]
        moves = map(self.snapshot.play, self.steps)
        return [float(feature.measure(move if feature.of_move else Board(move.after))) for move in moves]


class Features(Mapping[str, float]):
    """A move's features by name: of the move itself, or of the board that it leaves."""

    __slots__ = ("index", "listing")

    def __init__(self, listing: Listing, index: int) -> None:
        self.listing = listing
        self.index = index

    def __getitem__(self, name: str) -> float:
        return self.listing[name][self.index]

    def __contains__(self, name: object) -> bool:
        return name in FEATURE_NAMES

    def __iter__(self) -> Iterator[str]:
        return iter(FEATURE_NAMES)

    def __len__(self) -> int:
        return len(FEATURE_NAMES)

    def __repr__(self) -> str:
        return repr(dict(self))


class PlayerMove:
    """One way to lock a piece. `x` is the column of its leftmost cell, and `y` the row of its lowest."""

    __slots__ = ("features", "step")

    def __init__(self, step: Step, features: Features) -> None:
        self.step = step
        self.features = features

    def __repr__(self) -> str:
        held = ", after a hold" if self.hold else ""
        return f"<{self.piece.name} in rotation {self.rotation} at x={self.x}, y={self.y}{held}>"

    @property
    def piece(self) -> Piece:
        return self.step.placement.piece

    @property
    def rotation(self) -> int:
        return self.step.placement.rotation

    @property
    def x(self) -> int:
        return self.step.placement.x

    @property
    def y(self) -> int:
        return self.step.placement.y

    @property
    def cells(self) -> Cells:
        return self.step.placement.cells

    @property
    def spin(self) -> Spin:
        return self.step.placement.spin

    @property
    def hold(self) -> bool:
        """Whether the move begins with a hold."""
        return self.step.hold

    @property
    def lines(self) -> int:
        return int(self.features["lines"])

    @property
    def board(self) -> Grid:
        """The cells after the piece has locked and the full rows have cleared."""
        grid: Grid = _boards_after(self.features.listing.snapshot, [self.step])[0]
        return grid

    @property
    def after(self) -> "PlayerPosition":
        """The position that follows, in which the next piece is to be played."""
        listing = self.features.listing
        after = listing.snapshot.play(self.step).after
        topped_out = movement.tops_out(self.step.placement, after.rules)
        if topped_out:
            after = after._replace(active=None)
        path = (*listing.path, self.step)
        return PlayerPosition(listing.exploration, after, path, listing.depth + 1, topped_out)

    def note(self, score: float) -> float:
        """Show a score beside this move in the Search view, and return it."""
        listing = self.features.listing
        if walk := listing.exploration.walk:
            walk.add_score(listing.nodes[self.features.index] if listing.nodes else NONE, float(score))
        return score


class PlayerPosition:
    """All that a player can see. Imagining moves never changes the game."""

    __slots__ = ("_depth", "_exploration", "_listing", "_moves", "_path", "_topped_out", "snapshot")

    def __init__(
        self,
        exploration: Exploration,
        snapshot: Snapshot,
        path: TreePath = (),
        depth: int = 1,
        topped_out: bool = False,
    ) -> None:
        self.snapshot = snapshot
        self._exploration = exploration
        self._path = path
        self._depth = depth
        self._topped_out = topped_out
        self._listing: Listing | None = None
        self._moves: list[PlayerMove] | None = None

    def __repr__(self) -> str:
        hold = self.hold.name if self.hold else "-"
        return f"queue: {queue_text(self.snapshot.queue)}, hold: {hold}\n{Board(self.snapshot)!r}"

    @property
    def rules(self) -> Rules:
        return self.snapshot.rules

    @property
    def board(self) -> Grid:
        grid: Grid = _grids([self.snapshot.stack], self.rules)[0]
        return grid

    @property
    def piece(self) -> Piece | None:
        """The piece to be played; None if it is not in view yet."""
        queue = self.snapshot.queue
        return queue[0] if queue else None

    @property
    def previews(self) -> tuple[Piece, ...]:
        return self.snapshot.previews

    @property
    def hold(self) -> Piece | None:
        return self.snapshot.hold

    @property
    def incoming(self) -> int:
        """The rows of garbage that wait to rise."""
        return self.snapshot.incoming

    @property
    def game_over(self) -> bool:
        return self._topped_out or bool(self.snapshot.queue and not self.listing.steps)

    @property
    def chances(self) -> dict[Piece, float]:
        """The chance of each piece that can follow those in view."""
        weights = self.snapshot.next_weights
        total = sum(weights.values())
        return {piece: weight / total for piece, weight in weights.items()}

    @property
    def random(self) -> random.Random:
        """Random numbers that the real position seeds, so that a game can be repeated."""
        return self._exploration.random

    @property
    def listing(self) -> Listing:
        if self._listing is None:
            self._listing = Listing(self._exploration, self.snapshot, self._path, self._depth)
        return self._listing

    def moves(self) -> list[PlayerMove]:
        """Every legal move. There are none once the game is over, or while the piece is not in view."""
        if self._moves is None:
            listing = self.listing
            self._moves = [
                PlayerMove(step, Features(listing, index)) for index, step in enumerate(listing.steps)
            ]
        return self._moves.copy()

    def dealt(self, piece: Piece | str) -> "PlayerPosition":
        """The same position, supposing that this piece is the next to come into view."""
        found = Piece.__members__.get(piece.upper()) if isinstance(piece, str) else piece
        if found not in self.snapshot.next_weights:
            names = "".join(each.name for each in self.snapshot.next_weights)
            raise InputError(tr("{piece!r} cannot come next; one of {pieces} can", piece=piece, pieces=names))
        found = Piece(found)
        dealt = self.snapshot.dealt(found)
        if self._topped_out:
            dealt = dealt._replace(active=None)
        return PlayerPosition(self._exploration, dealt, (*self._path, found), self._depth, self._topped_out)

    def features(self, names: Sequence[str] = FEATURE_NAMES) -> NDArray[np.float64]:
        """An array with a row for each of `moves()`, and a column for each of the names."""
        listing = self.listing
        return np.array([listing[name] for name in names]).reshape(len(names), len(listing.steps)).T

    def boards(self) -> Grid:
        """An array of the board that each of `moves()` leaves."""
        return _boards_after(self.snapshot, self.listing.steps)


def _boards_after(seen: Snapshot, steps: Sequence[Step]) -> Grid:
    return _grids([stack_after(seen.stack, step.placement, seen.rules) for step in steps], seen.rules)


def _grids(stacks: Sequence[int], rules: Rules) -> Grid:
    column_bytes = bitboard.STRIDE // 8
    packed = b"".join(stack.to_bytes(column_bytes * rules.width, "little") for stack in stacks)
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
    columns = bits.reshape(len(stacks), rules.width, bitboard.STRIDE)[:, :, : rules.height]
    return columns.transpose(0, 2, 1)[:, ::-1].astype(np.int8, order="C")
