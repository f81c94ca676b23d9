"""The modes of play. Any mode goes with any rule set."""

from dataclasses import dataclass

from tetris_core.rules.garbage import Refill
from tetris_core.translation import translatable


@dataclass(frozen=True)
class Mode:
    """What the player is asked to do. A limit of 0 is none."""

    title: str
    description: str
    lines: int = 0  # the game is won at this many
    garbage_to_dig: int = 0  # rows at the start; the game is won when they are gone
    refill: Refill | None = None  # more rows follow those, until `cheese_rows` have come
    counts_pieces: bool = False  # the result is the pieces used, and time only breaks a tie
    time_limit_ms: int = 0
    piece_limit: int = 0  # stands in for the time limit where there is no clock
    garbage_rises: bool = False  # a row every `garbage_every` pieces
    has_opponent: bool = False
    has_gravity: bool = True
    has_undo: bool = False
    ranked: bool = True
    sources: tuple[str, ...] = ()  # the piece sources that suit it, the usual one first; empty for any

    @property
    def is_race(self) -> bool:
        """Whether it has a finish to reach. The result is the time taken, unless it `counts_pieces`."""
        return bool(self.lines or self.garbage_to_dig)

    @property
    def is_endless(self) -> bool:
        """Whether a good player could go on for ever."""
        return not (
            self.is_race or self.time_limit_ms or self.garbage_rises or self.has_opponent or self.sources
        )


MODES = {
    "marathon": Mode(translatable("Marathon"), translatable("Play on as the pieces fall ever faster.")),
    "sprint": Mode(translatable("Sprint"), translatable("Clear 40 lines as fast as you can."), lines=40),
    "ultra": Mode(
        translatable("Ultra"),
        translatable("Score all you can in two minutes."),
        time_limit_ms=120_000,
        piece_limit=360,  # two minutes at three pieces a second
    ),
    "dig": Mode(translatable("Dig"), translatable("Clear 10 rows of garbage."), garbage_to_dig=10),
    "cheese": Mode(
        translatable("Cheese race"),
        translatable("Dig through all the garbage in the fewest pieces."),
        garbage_to_dig=9,
        refill=Refill(rows=9, after_clear=4),
        counts_pieces=True,
    ),
    "survival": Mode(
        translatable("Survival"), translatable("Stay alive while garbage rises."), garbage_rises=True
    ),
    "practice": Mode(
        translatable("Practice"),
        translatable("No gravity, with undo and redo."),
        has_gravity=False,
        has_undo=True,
        ranked=False,
    ),
    "sz": Mode(
        translatable("S/Z stress"),
        translatable("The stress test: only S and Z pieces."),
        sources=("sz", "sz-random"),
    ),
    "versus": Mode(
        translatable("Versus"),
        translatable("Send garbage, and outlast your opponent."),
        has_opponent=True,
        ranked=False,
    ),
}
SOLO_MODES = {name: mode for name, mode in MODES.items() if not mode.has_opponent}
