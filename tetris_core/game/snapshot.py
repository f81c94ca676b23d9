"""The part of a game that a player can know. It is all that the AI is ever shown."""

from typing import NamedTuple

from tetris_core.game import bitboard, movement, prng
from tetris_core.game.movement import Placement, Step
from tetris_core.rules import INSTANT_GRAVITY_LEVEL, Rules, level_for
from tetris_core.rules.pieces import Piece
from tetris_core.rules.scoring import Chain, Clear


class Snapshot(NamedTuple):
    rules: Rules
    stack: int
    active: Placement | None  # None if the game is over, or the queue is empty
    queue: tuple[Piece, ...]  # the current piece, then the previews; a plan can use them all up
    hold: Piece | None = None
    hold_spent: bool = False
    bag: int = prng.ALL_PIECES  # the pieces that can follow the queue
    lines: int = 0
    combo: int = 0  # clears in a row so far
    back_to_back: bool = False
    hole_streak: int = 0  # moves in a row that added holes
    clocked: bool = False  # whether gravity acts
    incoming: int = 0  # rows of pending garbage; their holes cannot be seen
    garbage_rows: int = 0  # the lowest rows of the stack that are garbage
    garbage_to_come: int = 0  # rows of a cheese race that have yet to rise; a plan leaves them unrisen

    @property
    def garbage_left(self) -> int:
        return self.garbage_rows + self.garbage_to_come

    @property
    def previews(self) -> tuple[Piece, ...]:
        return self.queue[1:]

    @property
    def level(self) -> int:
        return level_for(self.lines)

    @property
    def instant_gravity(self) -> bool:
        return self.clocked and self.level >= INSTANT_GRAVITY_LEVEL and self.rules.gravity

    def with_previews(self, previews: tuple[Piece, ...]) -> "Snapshot":
        return self._replace(queue=self.queue[:1] + previews)

    def spawned(self, piece: Piece) -> Placement | None:
        """Where a new piece would start; None is a block out."""
        start = movement.spawn(self.stack, piece, self.rules)
        return movement.landing(self.stack, start) if start and self.instant_gravity else start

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
            bag=prng.next_bag(self.rules.source, self.bag, piece),
        )

    def held_blind(self) -> "Snapshot":
        """After holding the last piece in view, and before the next is seen."""
        return self._replace(hold=self.queue[0], hold_spent=True, queue=(), active=None)

    def play(self, step: Step) -> "Move":
        """Imagine a legal move. The level stays as it is, so a whole plan feels the same gravity."""
        stack = self.stack | step.placement.bits
        rows = bitboard.full_rows(stack)
        stack = bitboard.without_rows(stack, rows)
        clear, chain = Chain(self.combo, self.back_to_back).extended(
            self.rules.rule_set, len(rows), step.placement.spin, emptied=not stack
        )
        queue = self.queue[2:] if step.hold and not self.hold else self.queue[1:]
        hold = self.hold
        if step.hold:
            hold = self.queue[0] if self.queue else None  # a piece out of view goes into hold
        after = Snapshot(
            self.rules, stack, None, queue, hold, False, self.bag, self.lines, *chain, 0, self.clocked
        )
        if self.garbage_rows or self.garbage_to_come:
            dug = sum(y < self.garbage_rows for y in rows)
            after = after._replace(garbage_rows=self.garbage_rows - dug, garbage_to_come=self.garbage_to_come)
        if self.incoming:  # it is cancelled, but where the rest would rise cannot be imagined
            after = after._replace(incoming=max(0, self.incoming - clear.attack(self.rules.rule_set.attack)))
        if queue:
            after = after._replace(active=after.spawned(queue[0]))
        return Move(step, rows, clear, after)


class Move(NamedTuple):
    """A step, and what comes of it."""

    step: Step
    cleared_rows: tuple[int, ...]
    clear: Clear
    after: Snapshot

    @property
    def placement(self) -> Placement:
        return self.step.placement

    @property
    def tops_out(self) -> bool:
        return movement.tops_out(self.placement, self.after.rules)
