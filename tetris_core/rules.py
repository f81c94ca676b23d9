"""The rules of a game, as one frozen value that the model and the kernels both read."""

from dataclasses import dataclass, replace
from typing import Any

from tetris_core.errors import InputError, unknown, whole_number

MIN_HEIGHT, MAX_HEIGHT = 4, 24
MAX_PREVIEWS = 6

LOCK_DELAY_MS = 500
LOCK_RESETS = 15
LINES_PER_LEVEL = 10
FASTEST_LEVEL = 20  # the gravity formula's base turns negative at level 116
INSTANT_GRAVITY_LEVEL = 19  # the first level to pass 20 rows a frame

SPRINT_LINES = 40
ULTRA_MS = 120_000
ULTRA_PIECES = 360  # Ultra where there is no clock: two minutes at three pieces a second
DIG_ROWS = 10

RULE_NAMES = ("modern", "classic", "research")
SOURCES = ("uniform", "bag", "sz", "sz-random")
MODES = {
    "marathon": "Play on as the pieces fall ever faster.",
    "sprint": f"Clear {SPRINT_LINES} lines as fast as you can.",
    "ultra": "Score all you can in two minutes.",
    "dig": f"Clear {DIG_ROWS} rows of garbage.",
    "survival": "Stay alive while garbage rises.",
    "practice": "No gravity, with undo and redo.",
    "sz": "The stress test: only S and Z pieces.",
}


@dataclass(frozen=True)
class Rules:
    """Build one with `make_rules`, which knows each rule set's defaults."""

    name: str
    height: int
    previews: int
    source: str
    mode: str = "marathon"
    half_turns: bool = False
    garbage_every: int = 8

    def __post_init__(self) -> None:
        for kind, value, choices in (
            ("rules", self.name, RULE_NAMES),
            ("mode", self.mode, tuple(MODES)),
            ("piece source", self.source, SOURCES),
        ):
            if value not in choices:
                raise InputError(unknown(kind, value, choices))
        for field, low, high in (
            ("height", MIN_HEIGHT, MAX_HEIGHT),
            ("previews", 0, MAX_PREVIEWS),
            ("garbage_every", 1, 1000),
        ):
            object.__setattr__(self, field, whole_number(field, getattr(self, field), low, high))
        if not isinstance(self.half_turns, bool):
            raise InputError(f"half_turns must be true or false, not {self.half_turns!r}")
        if self.mode == "dig" and self.height < DIG_ROWS + 2:
            raise InputError(f"dig starts with {DIG_ROWS} rows, so the height must be {DIG_ROWS + 2} or more")

    @property
    def srs(self) -> bool:
        """Whether a piece is steered through the well, rather than dropped from above it."""
        return self.name != "research"

    @property
    def modern(self) -> bool:
        """Whether hold, spins, combos, back to back, perfect clears and attack exist."""
        return self.name == "modern"

    @property
    def gravity(self) -> bool:
        return self.srs and self.mode != "practice"


def make_rules(rules: str | Rules = "classic", **settings: Any) -> Rules:
    """A named rule set, or a copy of `rules`, with every setting that is not None applied."""
    changes = {name: value for name, value in settings.items() if value is not None}
    if not isinstance(rules, Rules):
        modern = rules == "modern"
        rules = Rules(rules, 20, 5 if modern else 1, "bag" if modern else "uniform")
    if changes.get("mode") == "sz" and not rules.source.startswith("sz"):
        changes.setdefault("source", "sz")
    return replace(rules, **changes) if changes else rules


def level_for(lines: int) -> int:
    return 1 + lines // LINES_PER_LEVEL


def ms_per_row(level: int) -> float:
    steps = min(level, FASTEST_LEVEL) - 1
    return 1000 * (0.8 - 0.007 * steps) ** steps
