"""Points and attack for one lock."""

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


class AttackTable(NamedTuple):
    """The rows of garbage that a clear sends. The last entry of a bonus goes on for ever."""

    clears: tuple[tuple[int, ...], ...]  # by spin, then by lines from 0 to 4
    combos: tuple[int, ...]  # a bonus, by the clears in a row before this one
    back_to_back: tuple[int, ...]  # a bonus, by the difficult clears in a row before this one
    perfect_clear: int  # in the place of the clear's own rows and back to back
    perfect_clear_has_combo: bool = True


JSTRIS_ATTACK = AttackTable(
    clears=((0, 0, 1, 2, 4), (0, 0, 1, 6, 6), (0, 2, 4, 6, 6)),
    combos=(0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5),
    back_to_back=(0, 1),
    perfect_clear=10,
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
        if table is None or not self.lines:
            return 0
        combo = _bonus(table.combos, self.combo)
        if self.perfect:
            return table.perfect_clear + (combo if table.perfect_clear_has_combo else 0)
        return table.clears[self.spin][self.lines] + _bonus(table.back_to_back, self.back_to_back) + combo

    @property
    def name(self) -> str:
        """Such as "T-spin double", to stand inside a sentence; empty for a lock that achieved nothing."""
        if self.spin and self.spun_piece != Piece.T:
            lines = Clear(self.lines).name
            return tr("{piece}-spin {clear}", piece=self.spun_piece.name, clear=lines).rstrip()
        return tr(_CLEAR_NAMES[self.spin][self.lines])


def _bonus(entries: tuple[int, ...], count: int) -> int:
    return entries[min(count, len(entries) - 1)]
