"""The whole of a game at one moment, hidden pieces included. `BoardData` holds one, and plays on it."""

from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any, Self

from tetris_core.game import prng
from tetris_core.game.events import Attack, Ending
from tetris_core.game.frames import FrameTimers
from tetris_core.game.gravity import Fall
from tetris_core.game.movement import Placement
from tetris_core.game.snapshot import NO_HANDS, Snapshot
from tetris_core.game.taps import Hands
from tetris_core.game.well import Well
from tetris_core.rules import Rules
from tetris_core.rules.garbage import Refill
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES, bag_pieces


@dataclass(slots=True)
class GameState:
    """A game at one moment. Its `repr` is the Python that rebuilds it."""

    rules: Rules
    seed: int
    well: Well
    queue: tuple[Piece, ...]  # the current piece first
    piece_rng: int
    bag: int  # what the randomiser remembers
    garbage_rng: int
    garbage_rows: int = 0  # on the board
    active: Placement | None = None  # None: the current piece has yet to spawn
    hold: Piece | None = None
    hold_spent: bool = False
    lines: int = 0
    score: int = 0
    attack: int = 0
    pieces: int = 0
    combo: int = 0  # clears in a row so far
    back_to_back: int = 0  # difficult clears in a row so far
    hole_streak: int = 0
    drop_points: int = 0  # of the current piece, so far
    time_ms: float = 0.0
    ending: Ending = Ending.NONE
    attacks_received: int = 0
    pending: tuple[Attack, ...] = ()  # oldest first
    fall: Fall | None = field(default=None, compare=False)  # the active piece's timers
    garbage_to_come: int = 0  # rows of a cheese race that have yet to rise
    given_holes: tuple[int, ...] = ()  # of the first of those rows; the seed draws the rest
    given_refill: Refill | None = None  # in the place of the mode's, for a game from another program
    sent: int = 0  # the rows of `attack` that cancelled nothing
    # Only a game of frames has the rest.
    timers: FrameTimers | None = field(default=None, compare=False)  # from its first frame
    tetris_lines: int = 0
    lines_since_tetris: int = 0  # the burn
    pieces_since_i: int = 0  # the drought

    @classmethod
    def new(cls, rules: Rules, seed: int, well: Well, queue: tuple[Piece, ...] = ()) -> Self:
        """A game that has yet to spawn its first piece. The seed's pieces follow `queue`."""
        piece_rng = prng.register_state(seed) if rules.randomizer.has_register else seed
        return cls(rules, seed, well, queue, piece_rng, rules.randomizer.first_bag, prng.garbage_seed(seed))

    def __repr__(self) -> str:
        values = ((each, getattr(self, each.name)) for each in fields(self))
        shown = (
            f"{each.name}={value!r}"
            for each, value in values
            if each.default is MISSING or value != each.default
        )
        return f"GameState({', '.join(shown)})"

    @property
    def cells(self) -> bytes:
        return bytes(self.well.cells)

    @property
    def incoming(self) -> int:
        """Rows of pending garbage."""
        return sum(len(attack.holes) for attack in self.pending) if self.pending else 0

    @property
    def multiplier(self) -> float:
        """What margin time multiplies an attack by."""
        rules = self.rules
        return 1 + rules.rule_set.timing.attack_margin.added(self.time_ms) if rules.has_margin_time else 1.0

    @property
    def garbage_left(self) -> int:
        """Rows still to clear: those on the board, and those to come."""
        return self.garbage_rows + self.garbage_to_come

    @property
    def refill(self) -> Refill | None:
        return self.given_refill or self.rules.game_mode.refill

    @property
    def is_blocked(self) -> bool:
        """Whether the piece in play overlaps the stack. In a game of frames, a person may yet free it."""
        return bool(self.rules.rule_set.frames and self.active and self.active.bits & self.well.stack)

    @property
    def hands(self) -> Hands:
        if not self.rules.rule_set.frames:
            return NO_HANDS
        return (self.timers or FrameTimers()).hands(self.rules, self.lines)

    def copy(self, **changes: Any) -> Self:
        """A copy that shares nothing with this state."""
        own: dict[str, Any] = {
            "well": Well(self.well.cells),
            "fall": self.fall and replace(self.fall),
            "timers": self.timers and replace(self.timers),
        }
        return replace(self, **(own | changes))

    def snapshot(self, clocked: bool = False) -> Snapshot:
        visible = 1 + self.rules.previews
        bag = ALL_PIECES if len(self.queue) > visible else self.bag  # typed pieces can be any
        return Snapshot(
            self.rules,
            self.well.stack,
            None if self.is_blocked else self.active,
            self.queue[:visible],
            self.hold,
            self.hold_spent,
            bag,
            self.lines,
            self.combo,
            self.back_to_back,
            self.hole_streak,
            clocked,
            self.incoming,
            self.garbage_rows,
            self.garbage_to_come,
            self.multiplier,
            self.hands,
        )

    def fill_queue(self) -> None:
        """Deal pieces until the current one and all the previews are there."""
        rules = self.rules
        while len(self.queue) <= rules.previews:
            tickets = rules.randomizer.tickets(self.bag)
            if rules.shuffles_bags:
                piece = self._next_of_shuffled_bag(tickets)
            elif rules.randomizer.has_register:
                previous = None if self.bag == ALL_PIECES else bag_pieces(self.bag)[0]
                self.piece_rng, piece = prng.register_draw(self.piece_rng, previous)
            else:
                self.piece_rng, drawn = prng.random_below(self.piece_rng, len(tickets))
                piece = tickets[drawn]
            self.bag = rules.randomizer.next_bag(self.bag, piece)
            self.queue += (piece,)

    def _next_of_shuffled_bag(self, left: tuple[Piece, ...]) -> Piece:
        """The generator stays at the bag's start until the last piece is taken, so no order is stored."""
        after, order = prng.shuffled_bag(self.piece_rng)
        if len(left) == 1:
            self.piece_rng = after
        return next(piece for piece in order if piece in left)
