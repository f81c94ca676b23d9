"""Moves, and the differences between them, in plain words. Columns count from 1, as under the well."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from tetris_core.decision import Candidate, advantages
from tetris_core.game import bitboard
from tetris_core.game.movement import Placement
from tetris_core.game.pieces import ORIENTATIONS, ROWS, WIDTH
from tetris_core.game.scoring import Clear
from tetris_core.strategy.features import DEATH

DEEP_WELL = 3


class Facts(NamedTuple):
    """What anyone can see on a board."""

    holes: int
    height: int
    bumpiness: int
    well_depth: int  # of the deepest gap that is one column wide
    well_column: int


FACT_LABELS = {
    "holes": "Holes",
    "height": "Stack height",
    "bumpiness": "Bumpiness",
    "well_depth": "Deepest well",
}


def facts_of(stack: int) -> Facts:
    heights = bitboard.heights(stack)
    walled = [ROWS, *heights, ROWS]
    depth, x = max((min(walled[x], walled[x + 2]) - heights[x], -x) for x in range(WIDTH))
    bumpiness = sum(abs(left - right) for left, right in pairwise(heights))
    return Facts(bitboard.count_holes(stack), max(heights), bumpiness, depth, -x)


def stack_after(stack: int, at: Placement) -> int:
    return bitboard.without_rows(stack | at.bits, bitboard.full_rows(stack | at.bits))


def covered_columns(stack: int, at: Placement) -> list[int]:
    """The columns in which the move leaves more holes than there were."""
    before, after = (bitboard.columns(bitboard.hole_cells(each)) for each in (stack, stack_after(stack, at)))
    return [x for x in range(WIDTH) if after[x].bit_count() > before[x].bit_count()]


def listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def clear_name(move: Candidate) -> str:
    return Clear(move.lines, move.spin).name


def columns_of(at: Placement) -> str:
    width = ORIENTATIONS[at.piece][at.rotation].width
    return str(at.x + 1) if width == 1 else f"{at.x + 1}–{at.x + width}"


def move_in_brief(move: Candidate) -> str:
    """Such as "hold, T at 4–6, T-spin double"."""
    parts = (
        "hold" * move.hold,
        f"{move.piece.name} at {columns_of(move.placement)}",
        _lowered(clear_name(move)),
    )
    return ", ".join(filter(None, parts))


def _lowered(name: str) -> str:
    return name if name.startswith("T-") else name[:1].lower() + name[1:]


def fact_gaps(stack: int, better: Candidate, worse: Candidate) -> dict[str, int]:
    """How much more of each unwelcome thing `worse` leaves on the board."""
    good, bad = (facts_of(stack_after(stack, move.placement)) for move in (better, worse))
    return {label: getattr(bad, name) - getattr(good, name) for name, label in FACT_LABELS.items()}


def faults(stack: int, better: Candidate, worse: Candidate, most: int = 2) -> str:
    """What `worse` does that `better` does not, to follow "it": "covers a hole in column 4"."""
    good, bad = (facts_of(stack_after(stack, move.placement)) for move in (better, worse))
    if better.score == worse.score:
        return "is just as good"
    covered = [str(x + 1) for x in covered_columns(stack, worse.placement)]
    found = []
    if worse.contributions.get(DEATH, 0) < better.contributions.get(DEATH, 0):
        found.append("risks topping out within the pieces in view")
    if covered and bad.holes > good.holes:
        found.append(
            f"covers holes in columns {listed(covered)}"
            if covered[1:]
            else f"covers a hole in column {covered[0]}"
        )
    elif bad.holes > good.holes:
        found.append("leaves a hole that could be opened")
    if better.lines > worse.lines or (better.lines and better.spin > worse.spin):
        found.append(f"passes up a {_lowered(clear_name(better))}")
    if bad.well_depth >= max(DEEP_WELL, good.well_depth + 1):
        found.append(f"leaves a well {bad.well_depth} deep in column {bad.well_column + 1}")
    if bad.height > good.height:
        found.append(f"stacks {bad.height - good.height} higher")
    if bad.bumpiness > good.bumpiness + 1:
        found.append("leaves a rougher surface")
    if found:
        return listed(found[:most])
    label, gap = max(advantages(better, worse).items(), key=lambda term: term[1], default=("", 0.0))
    if gap <= 0:
        return "is just as good"
    return f"does worse on {_lowered(label)}" + " once the next pieces are in" * bool(better.follow_up)
