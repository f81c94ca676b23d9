"""The part of a game that a player can know. It is all that the AI is ever shown."""

from functools import lru_cache
from typing import NamedTuple

from tetris_core.game import movement
from tetris_core.game.movement import Placement, Step
from tetris_core.game.step import lock_piece, swap_hold
from tetris_core.game.taps import Hands, Opening, TapReach
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES
from tetris_core.rules.scoring import Clear

_tap_reach = lru_cache(maxsize=8)(TapReach)  # one decision asks many times for the options
NO_HANDS = Hands()  # also those of a plan's later pieces, which get one move each


class Snapshot(NamedTuple):
    rules: Rules
    stack: int
    active: Placement | None  # None if the game is over, or the queue is empty
    queue: tuple[Piece, ...]  # the current piece, then the previews; a plan can use them all up
    hold: Piece | None = None
    hold_spent: bool = False
    bag: int = ALL_PIECES  # what the randomiser remembers at the end of the queue
    lines: int = 0
    combo: int = 0  # clears in a row so far
    back_to_back: int = 0  # difficult clears in a row so far
    hole_streak: int = 0  # moves in a row that added holes
    clocked: bool = False  # whether gravity acts
    incoming: int = 0  # rows of pending garbage; their holes cannot be seen
    garbage_rows: int = 0  # the lowest rows of the stack that are garbage
    garbage_to_come: int = 0  # rows of a cheese race that have yet to rise; a plan leaves them unrisen
    multiplier: float = 1.0  # of attacks, by margin time; it stays the same through a plan
    hands: Hands = NO_HANDS  # in a game of frames

    @property
    def garbage_left(self) -> int:
        return self.garbage_rows + self.garbage_to_come

    @property
    def surge(self) -> int:
        """The rows that breaking the back-to-back chain would release."""
        table = self.rules.rule_set.attack
        return int(table.surge(self.back_to_back) * self.multiplier) if table else 0

    @property
    def previews(self) -> tuple[Piece, ...]:
        return self.queue[1:]

    @property
    def level(self) -> int:
        return self.rules.level(self.lines)

    @property
    def instant_gravity(self) -> bool:
        return self.clocked and self.rules.has_instant_gravity(self.lines)

    @property
    def next_weights(self) -> dict[Piece, int]:
        """The pieces that can follow the queue, each with a weight in proportion to its chance."""
        return self.rules.randomizer.weights(self.bag)

    def with_previews(self, previews: tuple[Piece, ...]) -> "Snapshot":
        return self._replace(queue=self.queue[:1] + previews)

    @property
    def must_commit(self) -> bool:
        """Whether the hands have to start on this piece before they may use the next, which is in view."""
        return self.hands.reaction > 0 and not self.hands.opening and bool(self.active and self.previews)

    def blind(self) -> "Snapshot":
        """With the next piece out of view. The bag would give it away, so that is made afresh."""
        return self._replace(
            queue=self.queue[:1], bag=self.rules.randomizer.next_bag(ALL_PIECES, self.queue[0])
        )

    def committed(self, opening: Opening) -> "Snapshot":
        """With the hands committed to one of their options. The moves are then its adjustments."""
        return self._replace(hands=self.hands._replace(opening=opening))

    def tap_reach(self) -> TapReach:
        """What the hands can do with the piece in play, in a game of frames."""
        assert self.active
        return _tap_reach(self.stack, self.active, self.rules, self.lines, self.hands)

    def spawned(self, piece: Piece) -> Placement | None:
        """Where a new piece would start; None is a block out."""
        return movement.spawn(self.stack, piece, self.rules, self.instant_gravity, self.combo > 0)

    def start(self, hold: bool) -> Placement | None:
        """Where the piece to be played is now, or will be after a hold."""
        if not hold:
            return self.active
        piece = self.hold or (self.previews[0] if self.previews else None)
        return self.spawned(piece) if piece else None

    def dealt(self, piece: Piece) -> "Snapshot":
        """With one more piece in view."""
        return self._replace(
            active=self.active if self.queue else self.spawned(piece),
            queue=(*self.queue, piece),
            bag=self.rules.randomizer.next_bag(self.bag, piece),
        )

    def held_blind(self) -> "Snapshot":
        """After holding the last piece in view, and before the next is seen."""
        return self._replace(hold=self.queue[0], hold_spent=True, queue=(), active=None)

    def play(self, step: Step) -> "Move":
        """Imagine a legal move. A whole plan feels the same gravity, unless the game has frames."""
        stack, rows, clear, combo, back_to_back, attack, dug = lock_piece(self, self.stack, step.placement)
        queue, hold = swap_hold(self.queue, self.hold) if step.hold else (self.queue, self.hold)
        queue = queue[1:]
        after = Snapshot(
            self.rules,
            stack,
            movement.spawn(stack, queue[0], self.rules, self.instant_gravity, combo > 0) if queue else None,
            queue,
            hold,
            bag=self.bag,
            lines=self.lines + clear.lines if self.rules.rule_set.frames else self.lines,
            combo=combo,
            back_to_back=back_to_back,
            clocked=self.clocked,
            incoming=max(0, self.incoming - attack),  # where the rest would rise cannot be imagined
            garbage_rows=self.garbage_rows - dug,
            garbage_to_come=self.garbage_to_come,
            multiplier=self.multiplier,
        )
        return Move(step, rows, clear, after)


class Move(NamedTuple):
    """A step, and what comes of it."""

    step: Step
    cleared_rows: tuple[int, ...]
    clear: Clear
    after: Snapshot
    weight: int = 1  # where `after` supposes an unseen piece: in proportion to that piece's chance

    @property
    def placement(self) -> Placement:
        return self.step.placement

    @property
    def tops_out(self) -> bool:
        return movement.tops_out(self.placement, self.after.rules)
