"""Finds the shapes that a T can be spun into. Each is named by the cell of the T's centre."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tetris_core.game import bitboard, placements
from tetris_core.game.board import Board
from tetris_core.game.movement import Placement
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.pieces import Cells, Piece
from tetris_core.rules.rotation import SRS
from tetris_core.rules.rule_sets import RULE_SETS


class SpinSetup(NamedTuple):
    cells: Cells  # that the T would fill
    roofed: bool

    @property
    def bottom(self) -> int:
        return min(y for _, y in self.cells)

    def ready_rows(self, board: Board) -> list[int]:
        """The rows that the T would complete."""
        rows = [y for _, y in self.cells]
        return [y for y in sorted(set(rows)) if board.gaps(y) == rows.count(y)]


def double_setups(board: Board) -> Iterator[SpinSetup]:
    """Room for a T that points down. It is roofed on one side, or on neither; never on both.

    #..
    TTT
    #T#
    """
    heights = board.heights
    for x in range(1, board.width - 1):
        y = min(heights[x - 1], heights[x + 1])  # the open side's top
        sides = (x - 1, x + 1)
        if y > heights[x] and all(board.filled(side, y - 1) and not board.filled(side, y) for side in sides):
            roofed = any(board.filled(side, y + 1) for side in sides)
            if roofed or heights[x - 1] == heights[x + 1]:
                yield SpinSetup(((x - 1, y), (x, y), (x + 1, y), (x, y - 1)), roofed)


def triple_setups(board: Board) -> Iterator[SpinSetup]:
    """Room for an upright T, or its mirror image. It is open to the sky, or has the roof marked R.

    .R..
    R...
    #T#.
    #TT.
    .T#.
    """
    heights = board.heights
    for side in (-1, 1):
        for x in range(1 - side, board.width - 1 - side):
            y = heights[x + side] - 2
            cells = ((x, y - 1), (x, y), (x, y + 1), (x + side, y))
            if (
                y < 1
                or heights[x + 2 * side] > y + 2
                or any(board.filled(*cell) for cell in (*cells, (x, y + 2)))
            ):
                continue
            if all(board.filled(*cell) for cell in ((x + side, y - 1), (x - side, y), (x - side, y + 1))):
                roofed = board.filled(x, y + 3) and board.filled(x - side, y + 2)
                if roofed or heights[x] <= y:
                    yield SpinSetup(cells, roofed)


@cache
def rules_for_t_slots(rules: Rules) -> Rules:
    """The rules that judge a T-slot. Standard pieces without spins count what modern rules would allow."""
    if rules.rule_set.has_spins or RULE_SETS[rules.name].rotation is not SRS:
        return rules
    shared = ("width", "half_turns", "rotation_system")
    return make_rules("modern", **{name: getattr(rules, name) for name in shared})


def t_spin_doubles(board: Board) -> list[Placement]:
    """The spins that a T can really be steered to, and that clear two lines."""
    stack = board.position.stack
    rules = rules_for_t_slots(board.position.rules)
    start = Placement(Piece.T, *rules.rule_set.rotation.spawn_place(Piece.T, board.width, board.height))
    has_ready_row = any(board.gaps(y) == 1 for y in range(max(board.heights)))
    if not has_ready_row or stack & start.bits:
        return []
    places = placements.resting_places(stack, start, rules)
    return [at for at in places if at.spin and len(bitboard.full_rows(stack | at.bits, board.width)) == 2]
