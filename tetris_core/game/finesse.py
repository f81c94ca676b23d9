"""Finesse: the fewest presses for a person, who can hold a key down until the piece meets the wall.

A fault is a shift or a turn beyond those that the move needs. Drops and holds are never faults, and what
was pressed before a hold is forgotten. A tuck, a spin and a piece under instant gravity are not judged, since
their best keys depend on timing. The standard keys for an empty board are always enough, even where the stack
or a half turn offers a short cut.
"""

from functools import lru_cache
from typing import NamedTuple

from tetris_core.game import bitboard, movement
from tetris_core.game.movement import Das, Key, Placement, Presses, Step
from tetris_core.game.reach import Reach
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_core.rules.spins import Spin

STRAIGHT_PRESSES: Presses = (Key.LEFT, Key.RIGHT, Das.LEFT, Das.RIGHT, Key.CW, Key.CCW, Key.HALF_TURN)
# Each tier is tried only if the one before cannot reach the place, since drops cost a person most time.
_TIERS = (STRAIGHT_PRESSES, (*STRAIGHT_PRESSES, Key.SOFT_DROP), (*STRAIGHT_PRESSES, Key.SOFT_DROP, Key.DOWN))
_TURNING_ROWS = 6  # under the top of the well: a new piece turns and kicks above them


class FinesseCheck(NamedTuple):
    faults: int
    best: Presses  # the fewest presses, from any hold to the hard drop; empty if the move cannot be reached


class FinesseTally(NamedTuple):
    """The counts for a game's pieces whose presses are known."""

    pieces: int = 0
    presses: int = 0
    faults: int = 0

    @property
    def keys_per_piece(self) -> float:
        return self.presses / self.pieces if self.pieces else 0.0

    def after(self, seen: Snapshot, step: Step, presses: Presses | None) -> "FinesseTally":
        if presses is None:
            return self
        faults = count_faults(seen, step, presses)
        return FinesseTally(self.pieces + 1, self.presses + len(presses), self.faults + faults)


def fewest_presses(reach: Reach, target: Placement) -> Presses | None:
    """The presses that lock the target's cells with its spin, the hard drop included."""
    return reach.shortest(target, _TIERS)


def check_finesse(seen: Snapshot, step: Step, presses: Presses) -> FinesseCheck:
    """Judge a move's presses, from its spawn. `seen` is the position at any moment before it locked."""
    start = seen.spawned(step.placement.piece)
    best = start and fewest_presses(
        Reach(seen.stack, start, seen.rules, seen.instant_gravity), step.placement
    )
    if best and step.hold:
        best = (Key.HOLD, *best)
    return FinesseCheck(count_faults(seen, step, presses), best or ())


def count_faults(seen: Snapshot, step: Step, presses: Presses) -> int:
    """Count the needless shifts and turns. Only a fault on a high stack costs a search, so it is quick."""
    target = step.placement
    if target.spin != Spin.NONE or seen.instant_gravity:
        return 0
    made = _shifts_and_turns(presses)
    standard = _standard_count(target._replace(y=0), seen.rules)
    if made <= standard:
        return 0
    if not seen.stack & ~bitboard.rows_below(max(0, seen.rules.height - _TURNING_ROWS)):
        dropped = movement.landing(seen.stack, target._replace(y=seen.rules.height))
        return made - standard if dropped == target else 0
    needed = _straight_count(seen.stack, target, seen.rules)
    return 0 if needed is None else max(0, made - max(standard, needed))


def _shifts_and_turns(presses: Presses) -> int:
    if Key.HOLD in presses:
        presses = presses[presses.index(Key.HOLD) :]
    return sum(press in STRAIGHT_PRESSES for press in presses)


@lru_cache(maxsize=1024)
def _standard_count(on_the_floor: Placement, rules: Rules) -> int:
    return _straight_count(0, on_the_floor, rules) or 0


def _straight_count(stack: int, target: Placement, rules: Rules) -> int | None:
    """The fewest shifts and turns before a straight drop to the target. None if there is no such drop."""
    start = movement.spawn(stack, target.piece, rules)
    without_half_turns = tuple(press for press in STRAIGHT_PRESSES if press != Key.HALF_TURN)
    presses = start and Reach(stack, start, rules).shortest(target, [without_half_turns])
    return _shifts_and_turns(presses) if presses else None
