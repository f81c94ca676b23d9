"""Points and attack for one lock."""

import math
from typing import NamedTuple

from tetris_core.rules.pieces import Piece
from tetris_core.rules.spins import Spin
from tetris_core.translation import tr, translatable


class PointsTable(NamedTuple):
    """The points for a lock. All but those for drops are multiplied by the level."""

    clears: tuple[tuple[int, ...], ...]  # by spin, then by lines from 0 to 4
    back_to_back_percent: int = 100  # of those points, for a clear that is back to back
    combo: int = 0  # for each clear in a row before this one
    perfect_clears: tuple[int, ...] = (0, 0, 0, 0, 0)  # added, by lines
    back_to_back_perfect_tetris: int = 0  # in the place of the last of those
    soft_drop: int = 0  # a row
    hard_drop: int = 0


GUIDELINE_POINTS = PointsTable(
    clears=((0, 100, 300, 500, 800), (100, 200, 400, 1600, 1600), (400, 800, 1200, 1600, 1600)),
    back_to_back_percent=150,
    combo=50,
    perfect_clears=(0, 800, 1200, 1800, 2000),
    back_to_back_perfect_tetris=3200,
    soft_drop=1,
    hard_drop=2,
)
NES_POINTS = PointsTable(clears=((0, 40, 100, 300, 1200),) * len(Spin), soft_drop=1)


class AttackTable(NamedTuple):
    """The rows of garbage that a clear sends. The last entry of a bonus goes on for ever."""

    clears: tuple[tuple[int, ...], ...]  # by spin, then by lines from 0 to 4
    combos: tuple[int, ...]  # a bonus, by the clears in a row before this one
    back_to_back: tuple[float, ...]  # a bonus, by the difficult clears in a row before this one
    perfect_clear: int  # in the place of the clear's own rows and back to back
    perfect_clear_has_combo: bool = True
    perfect_clear_adds: bool = False  # it is a packet beside the clear's own rows, and not in their place
    perfect_clear_chains: bool = False  # it keeps back to back, as a difficult clear does
    combo_multiplier: float = 0.0  # each clear in a row before this one adds this share of the rows
    combo_floor: float = 0.0  # from a combo of 2, a clear sends at least ln(1 + this * combo)
    garbage_bonus: int = 0  # for a difficult clear that removes garbage
    surge_from: int = 0  # breaking a chain this long releases a surge; 0 if none does
    first_surge: int = 0  # the rows of that surge. Each further clear of the chain adds one

    def surge(self, chain: int) -> int:
        """The rows that a chain of this many difficult clears has charged."""
        return self.first_surge + chain - self.surge_from if 0 < self.surge_from <= chain else 0

    def least_for_combo(self, combo: int) -> float:
        return math.log(1 + self.combo_floor * combo) if combo >= 2 else 0.0


LONGEST_BONUS = 256  # entries of a bonus in an attack table


def _chaining_bonus(earlier: int) -> float:
    """Season 1's bonus for back to back, which grows with the logarithm of the chain."""
    if earlier < 2:
        return earlier
    whole, fraction = divmod(math.log(1 + 0.8 * earlier), 1)
    return 1 + whole + (1 + fraction) / 3


JSTRIS_ATTACK = AttackTable(
    clears=((0, 0, 1, 2, 4), (0, 0, 1, 6, 6), (0, 2, 4, 6, 6)),
    combos=(0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5),
    back_to_back=(0, 1),
    perfect_clear=10,
)
TETRIO_S1_ATTACK = AttackTable(
    clears=((0, 0, 1, 2, 4), (0, 0, 1, 2, 4), (0, 2, 4, 6, 6)),
    combos=(0,),
    back_to_back=tuple(map(_chaining_bonus, range(LONGEST_BONUS))),
    perfect_clear=10,
    perfect_clear_adds=True,
    combo_multiplier=0.25,
    combo_floor=1.25,
)
TETRIO_ATTACK = TETRIO_S1_ATTACK._replace(
    back_to_back=(0, 1),
    perfect_clear=5,
    perfect_clear_chains=True,
    garbage_bonus=1,
    surge_from=5,
    first_surge=4,
)
ATTACK_TABLES = {
    "jstris": JSTRIS_ATTACK,
    "flat-perfect-clear": JSTRIS_ATTACK._replace(perfect_clear_has_combo=False),  # in formats 1 and 2
}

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
    back_to_back: int = 0  # difficult clears in a row before this one, if it is difficult too
    perfect: bool = False
    spun_piece: Piece = Piece.T
    surge: int = 0  # the charged rows that it released by breaking a chain
    garbage_bonus: int = 0
    multiplier: float = 1.0  # of margin time

    @property
    def difficult(self) -> bool:
        """Whether this clear starts or continues a back-to-back chain."""
        return self.lines == 4 or (self.lines > 0 and self.spin != Spin.NONE)

    def points(self, table: PointsTable, level: int = 1) -> int:
        points = table.clears[self.spin][self.lines]
        if self.back_to_back:
            points = points * table.back_to_back_percent // 100
        if self.perfect and self.back_to_back and self.lines == 4:
            points += table.back_to_back_perfect_tetris
        elif self.perfect:
            points += table.perfect_clears[self.lines]
        return (points + table.combo * self.combo) * level

    def attack(self, table: AttackTable | None) -> int:
        return sum(self.packets(table)) if table and self.lines else 0

    def packets(self, table: AttackTable) -> tuple[int, ...]:
        """The attack in the parts that it is sent in, each with a hole of its own. A surge has three."""
        own = int(self._own_rows(table) * self.multiplier) + self.garbage_bonus
        if not (self.surge or self.perfect):
            return (own,) if own else ()
        surge = int(self.surge * self.multiplier)
        third = round(surge / 3)
        perfect = table.perfect_clear if self.perfect and table.perfect_clear_adds else 0
        return tuple(filter(None, (third, third, surge - 2 * third, own, int(perfect * self.multiplier))))

    def _own_rows(self, table: AttackTable) -> float:
        combo = _bonus(table.combos, self.combo)
        if self.perfect and not table.perfect_clear_adds:
            return table.perfect_clear + (combo if table.perfect_clear_has_combo else 0)
        rows = table.clears[self.spin][self.lines] + _bonus(table.back_to_back, self.back_to_back) + combo
        if not (table.combo_multiplier and self.combo):
            return rows
        return max(rows * (1 + table.combo_multiplier * self.combo), table.least_for_combo(self.combo))

    @property
    def name(self) -> str:
        """Such as "T-spin double", to stand inside a sentence; empty for a lock that achieved nothing."""
        if self.spin and self.spun_piece != Piece.T:
            lines = Clear(self.lines).name
            return tr("mini {piece}-spin {clear}", piece=self.spun_piece.name, clear=lines).rstrip()
        return tr(_CLEAR_NAMES[self.spin][self.lines])


def _bonus(entries: tuple[float, ...], count: int) -> float:
    return entries[min(count, len(entries) - 1)]
