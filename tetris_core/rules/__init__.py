"""The rules of a game, as data. Code asks for a trait, never for the name of a rule set or a mode."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.translation import tr, translatable

MIN_HEIGHT, MAX_HEIGHT = 4, 24
MAX_PREVIEWS = 6
MAX_CHEESE_ROWS = 1000
MAX_SPRINT_LINES = 1000

LOCK_DELAY_MS = 500
LOCK_RESETS = 15
LINES_PER_LEVEL = 10
FASTEST_LEVEL = 20  # the gravity formula's base turns negative at level 116
INSTANT_GRAVITY_LEVEL = 19  # the first level to pass 20 rows a frame

SOURCES = ("uniform", "bag", "sz", "sz-random")


class AttackTable(NamedTuple):
    """The rows of garbage that a clear sends."""

    clears: tuple[tuple[int, ...], ...]  # by spin, then by lines
    combos: tuple[int, ...]  # by the clears in a row before this one; the last entry goes on for ever
    back_to_back: int
    perfect_clear: int  # in the place of all the rest


JSTRIS_ATTACK = AttackTable(
    clears=((0, 0, 1, 2, 4), (0, 0, 1, 6, 0), (0, 2, 4, 6, 0)),
    combos=(0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5),
    back_to_back=1,
    perfect_clear=10,
)


class GarbageRules(NamedTuple):
    """How an attack becomes rows. Games differ here, so it is data."""

    most_rows: int = 8  # that rise after one piece
    delay_ms: int = 500  # before an attack can rise, where there is a clock
    hole_change_percent: int = 0  # the chance that a row's hole differs from the last of its attack
    rises_in_combos: bool = False  # whether it rises after a piece that clears a line


GUIDELINE_GARBAGE = GarbageRules()


class Refill(NamedTuple):
    """The rows of garbage that a cheese race brings the board back to, after each piece."""

    rows: int
    after_clear: int  # in the place of `rows`, if the piece cleared a line


class TopOut(Enum):
    STICK_OUT = auto()  # any cell of the piece is above the well, judged before lines clear
    LOCK_OUT = auto()  # the whole piece locks above the well


@dataclass(frozen=True)
class RuleSet:
    title: str
    previews: int
    source: str
    steered: bool  # the piece spawns into the well, falls and can be tucked; else it drops from above
    has_kicks: bool  # SRS; without it, a turn only keeps the piece between the walls
    top_out: TopOut
    has_hold: bool = False
    has_spins: bool = False
    has_bonuses: bool = False  # combos, back to back and perfect clears
    attack: AttackTable | None = None


RULE_SETS = {
    "modern": RuleSet(
        translatable("modern"),
        previews=5,
        source="bag",
        steered=True,
        has_kicks=True,
        top_out=TopOut.LOCK_OUT,
        has_hold=True,
        has_spins=True,
        has_bonuses=True,
        attack=JSTRIS_ATTACK,
    ),
    "classic": RuleSet(
        translatable("classic"),
        previews=1,
        source="uniform",
        steered=True,
        has_kicks=True,
        top_out=TopOut.LOCK_OUT,
    ),
    "research": RuleSet(
        translatable("research"),
        previews=1,
        source="uniform",
        steered=False,
        has_kicks=False,
        top_out=TopOut.STICK_OUT,
    ),
}
RULE_NAMES = tuple(RULE_SETS)


@dataclass(frozen=True)
class Mode:
    """What a mode asks of the player. A limit of 0 is none."""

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
    garbage: GarbageRules = GUIDELINE_GARBAGE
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
SOLO_MODES = {name: goal for name, goal in MODES.items() if not goal.has_opponent}


@dataclass(frozen=True)
class Rules:
    """A rule set, a mode and their settings. Build one with `make_rules`, which knows the defaults."""

    name: str
    height: int
    previews: int
    source: str
    mode: str = "marathon"
    half_turns: bool = False
    garbage_every: int = 8
    cheese_rows: int = 100
    sprint_lines: int = 40

    def __post_init__(self) -> None:
        _check_choice(tr("rules"), self.name, RULE_NAMES)
        _check_choice(tr("mode"), self.mode, tuple(MODES))
        _check_choice(tr("piece source"), self.source, SOURCES)
        for field, low, high in (
            ("height", MIN_HEIGHT, MAX_HEIGHT),
            ("previews", 0, MAX_PREVIEWS),
            ("garbage_every", 1, 1000),
            ("cheese_rows", 1, MAX_CHEESE_ROWS),
            ("sprint_lines", 1, MAX_SPRINT_LINES),
        ):
            object.__setattr__(self, field, whole_number(field, getattr(self, field), low, high))
        if not isinstance(self.half_turns, bool):
            raise InputError(tr("half_turns must be true or false, not {value!r}", value=self.half_turns))
        if self.height < self.game_mode.garbage_to_dig + 2:
            raise InputError(
                tr(
                    "{mode} starts with {rows} rows, so the height must be {height} or more",
                    mode=self.mode,
                    rows=self.game_mode.garbage_to_dig,
                    height=self.game_mode.garbage_to_dig + 2,
                )
            )

    @property
    def rule_set(self) -> RuleSet:
        return RULE_SETS[self.name]

    @property
    def game_mode(self) -> Mode:
        goal = MODES[self.mode]
        return _with_lines(goal, self.sprint_lines) if 0 < goal.lines != self.sprint_lines else goal

    @property
    def garbage_goal(self) -> int:
        """The rows of garbage to clear in all; 0 if that is not the goal."""
        return self.cheese_rows if self.game_mode.refill else self.game_mode.garbage_to_dig

    @property
    def gravity(self) -> bool:
        return self.rule_set.steered and self.game_mode.has_gravity


@cache
def _with_lines(goal: Mode, lines: int) -> Mode:
    return replace(goal, lines=lines, description=translatable("Clear the lines as fast as you can."))


def _check_choice(kind: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(unknown(kind, value, choices))


def make_rules(rules: str | Rules = "classic", **settings: Any) -> Rules:
    """A named rule set, or a copy of `rules`, with every setting that is not None applied."""
    changes = {name: value for name, value in settings.items() if value is not None}
    if not isinstance(rules, Rules):
        _check_choice(tr("rules"), rules, RULE_NAMES)
        rules = Rules(rules, 20, RULE_SETS[rules].previews, RULE_SETS[rules].source)
    if not changes:
        return rules
    changed = replace(rules, **changes)
    sources = changed.game_mode.sources
    if sources and "mode" in changes and "source" not in changes and changed.source not in sources:
        return replace(changed, source=sources[0])
    return changed


def level_for(lines: int) -> int:
    return 1 + lines // LINES_PER_LEVEL


def ms_per_row(level: int) -> float:
    steps = min(level, FASTEST_LEVEL) - 1
    return 1000 * (0.8 - 0.007 * steps) ** steps
