"""Every candidate at once, under the well: a row for each way up, and a cell under the piece's left edge."""

import statistics
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.game import movement
from tetris_core.rules import Rules
from tetris_core.rules.pieces import ORIENTATIONS, Piece
from tetris_core.rules.spins import Spin

# In cells of the well.
ROW = 0.64
TOP = -0.95
_SHADES = 8


class Slot(NamedTuple):
    x: float
    width: float
    rank: int  # from 0
    nearness: float  # of its score to the best one's, from 0 to 1


class StripRow(NamedTuple):
    piece: Piece | None  # None for the row of tucks and spins, which is in order of rank
    rotation: int
    hold: bool
    slots: tuple[Slot, ...]


class Strip(NamedTuple):
    rows: tuple[StripRow, ...] = ()
    rival: int = 1

    def rank_at(self, x: float, y: float) -> int | None:
        number = int((TOP - y) // ROW)
        slots = self.rows[number].slots if 0 <= number < len(self.rows) else ()
        return next((slot.rank for slot in slots if slot.x <= x < slot.x + slot.width), None)


def strip_height(rules: Rules) -> float:
    """Room for the most rows that there can be, so that the well keeps its size from piece to piece."""
    pieces = 2 if rules.rule_set.has_hold else 1
    return ROW * (4 * pieces + int(rules.rule_set.steered)) + 0.1


def strip_of(decision: Decision, rival: int) -> Strip:
    gaps = [max(0.0, decision.candidates[0].score - move.score) for move in decision.candidates]
    # The median, since one move that dies would make all the others look alike.
    usual_gap = statistics.median(gaps or [0.0]) or 1.0
    drops: dict[tuple[bool, Piece, int], list[Slot]] = {}
    tucks = []
    for rank, (move, gap) in enumerate(zip(decision.candidates, gaps, strict=True)):
        slot = Slot(move.x, 1, rank, round(_SHADES * 0.2 ** (gap / usual_gap)) / _SHADES)
        if _is_straight_drop(move):
            way_up = ORIENTATIONS[move.piece][move.rotation].twin
            drops.setdefault((move.hold, move.piece, way_up), []).append(slot)
        else:
            tucks.append(slot)
    rows = [
        StripRow(piece, way_up, hold, tuple(slots)) for (hold, piece, way_up), slots in sorted(drops.items())
    ]
    if tucks:
        width = min(1.0, decision.snapshot.rules.width / len(tucks))
        slots = tuple(slot._replace(x=place * width, width=width) for place, slot in enumerate(tucks))
        rows.append(StripRow(None, 0, False, slots))
    return Strip(tuple(rows), rival)


def _is_straight_drop(move: Candidate) -> bool:
    seen = move.position
    above = move.placement._replace(y=max(move.y, seen.rules.height))
    return move.spin == Spin.NONE and movement.landing(seen.stack, above).y == move.y
