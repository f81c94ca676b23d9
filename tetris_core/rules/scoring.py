"""Points and attack for one lock."""

from enum import IntEnum
from typing import NamedTuple

from tetris_core.rules import AttackTable, RuleSet
from tetris_core.translation import tr, translatable


class Spin(IntEnum):
    NONE = 0
    MINI = 1
    FULL = 2

    def __repr__(self) -> str:
        return f"Spin.{self.name}"


# By spin, then by lines. A T spans three rows, so the last spin entries only pad the tables.
CLEAR_POINTS = ((0, 100, 300, 500, 800), (100, 200, 400, 1600, 0), (400, 800, 1200, 1600, 0))
PERFECT_POINTS = (0, 800, 1200, 1800, 2000)
PERFECT_BACK_TO_BACK_POINTS = 3200
COMBO_POINTS = 50
SOFT_DROP_POINTS, HARD_DROP_POINTS = 1, 2
_CLEAR_NAMES = (
    ("", translatable("single"), translatable("double"), translatable("triple"), translatable("tetris")),
    (
        translatable("mini T-spin"),
        translatable("mini T-spin single"),
        translatable("mini T-spin double"),
        translatable("mini T-spin triple"),
    ),
    (
        translatable("T-spin"),
        translatable("T-spin single"),
        translatable("T-spin double"),
        translatable("T-spin triple"),
    ),
)


class Clear(NamedTuple):
    """What one lock achieved."""

    lines: int
    spin: Spin = Spin.NONE
    combo: int = 0  # clears in a row before this one
    back_to_back: bool = False  # whether this clear earns the bonus
    perfect: bool = False

    @property
    def difficult(self) -> bool:
        """Whether this clear starts or continues a back-to-back chain."""
        return self.lines == 4 or (self.lines > 0 and self.spin != Spin.NONE)

    def points(self, level: int) -> int:
        points = CLEAR_POINTS[self.spin][self.lines]
        if self.back_to_back:
            points = points * 3 // 2
        if self.perfect:
            chained_tetris = self.back_to_back and self.lines == 4
            points += PERFECT_BACK_TO_BACK_POINTS if chained_tetris else PERFECT_POINTS[self.lines]
        return (points + COMBO_POINTS * self.combo) * level

    def attack(self, table: AttackTable | None) -> int:
        if table is None:
            return 0
        if self.perfect:
            return table.perfect_clear
        combo = table.combos[min(self.combo, len(table.combos) - 1)]
        return table.clears[self.spin][self.lines] + table.back_to_back * self.back_to_back + combo

    @property
    def name(self) -> str:
        """Such as "T-spin double", to stand inside a sentence; empty for a plain lock."""
        return tr(_CLEAR_NAMES[self.spin][self.lines])


class Chain(NamedTuple):
    """What earlier clears add to the next one."""

    combo: int = 0  # clears in a row so far
    back_to_back: bool = False

    def extended(self, rule_set: RuleSet, lines: int, spin: Spin, emptied: bool) -> tuple[Clear, "Chain"]:
        """What a lock that clears `lines` counts as, and the chain after it."""
        clear = Clear(lines, spin)
        if not rule_set.has_bonuses:
            return clear, self
        if not lines:
            return clear, Chain(0, self.back_to_back)
        clear = Clear(lines, spin, self.combo, self.back_to_back and clear.difficult, perfect=emptied)
        return clear, Chain(self.combo + 1, clear.difficult)
