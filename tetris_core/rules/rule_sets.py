"""The rule sets, each a row of values. docs/architecture.md shows how to add one."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from tetris_core.errors import InputError
from tetris_core.rules.frames import NES_FRAMES, FrameRules
from tetris_core.rules.garbage import GUIDELINE_GARBAGE, TETRIO_GARBAGE, GarbageRules
from tetris_core.rules.rotation import BOX, NES_ROTATION, SRS, SRS_PLUS, RotationSystem, Turn, Turns
from tetris_core.rules.scoring import (
    GUIDELINE_POINTS,
    JSTRIS_ATTACK,
    LONGEST_BONUS,
    NES_POINTS,
    TETRIO_ATTACK,
    TETRIO_S1_ATTACK,
    AttackTable,
    PointsTable,
)
from tetris_core.rules.spins import ALL_MINI_PLUS, NO_SPINS, T_SPINS, TETRIO_T_SPINS, SpinRule
from tetris_core.rules.timing import GUIDELINE_TIMING, TETRIO_TIMING, Timing
from tetris_core.translation import tr, translatable


class TopOut(Enum):
    STICK_OUT = auto()  # any cell of the piece is above the well, judged before lines clear
    LOCK_OUT = auto()  # the whole piece locks above the well
    BLOCK_OUT = auto()  # a piece may lock at any height; only one that cannot spawn ends the game


@dataclass(frozen=True, eq=False)  # it is a key of caches, and hashing its tables would be slow
class RuleSet:
    title: str
    previews: int
    source: str  # the name of its randomiser
    rotation: RotationSystem = SRS
    spins: SpinRule = NO_SPINS
    points: PointsTable = GUIDELINE_POINTS
    attack: AttackTable | None = None
    timing: Timing = GUIDELINE_TIMING
    garbage: GarbageRules = GUIDELINE_GARBAGE
    steered: bool = True  # the piece spawns into the well, falls and can be tucked; else it drops from above
    has_hold: bool = False
    has_bonuses: bool = False  # combos, back to back and perfect clears
    has_lock_out: bool = True
    half_turns: bool = False  # the default of that option
    shuffles_bags: bool = False  # a seed deals its bags as it does in TETR.IO
    # It is played frame by frame: the AI taps as a person does, and cells that lock above the well are lost.
    frames: FrameRules | None = None

    def __post_init__(self) -> None:
        if not self.steered and (self.has_hold or self.has_spins or self.rotation is not SRS):
            raise InputError(tr("a piece that only drops from above can have no hold, spins or own rotation"))
        has_kicks = any(len(turn.kicks) > 1 for turn in self.rotation.turns.values())
        if self.frames and (self.has_hold or self.has_spins or self.attack or has_kicks or not self.steered):
            raise InputError(
                tr("a game of frames steers its pieces, and has no hold, spins, attack or kicks")
            )
        if self.attack and max(len(self.attack.combos), len(self.attack.back_to_back)) > LONGEST_BONUS:
            raise InputError(tr("a bonus of an attack table may have {most} entries", most=LONGEST_BONUS))

    @property
    def has_spins(self) -> bool:
        return self.spins != NO_SPINS

    @cached_property
    def top_out(self) -> TopOut:
        if not self.steered:
            return TopOut.STICK_OUT
        return TopOut.LOCK_OUT if self.has_lock_out else TopOut.BLOCK_OUT

    @cached_property
    def turns(self) -> Turns:
        """The rotation system's turns. A piece that is not steered stays in its row, between the walls."""
        if self.steered:
            return self.rotation.turns
        nearest_first = sorted(range(1 - BOX, BOX), key=abs)
        return {
            key: Turn(turn.rotation, tuple((turn.kicks[0][0] + dx, 0) for dx in nearest_first))
            for key, turn in self.rotation.turns.items()
        }


_TETRIO = RuleSet(
    translatable("TETR.IO"),
    previews=5,
    source="bag",
    rotation=SRS_PLUS,
    spins=ALL_MINI_PLUS,
    attack=TETRIO_ATTACK,
    timing=TETRIO_TIMING,
    garbage=TETRIO_GARBAGE._replace(opener_pieces=14),
    has_hold=True,
    has_bonuses=True,
    has_lock_out=False,
    half_turns=True,
    shuffles_bags=True,
)

RULE_SETS = {
    "modern": RuleSet(
        translatable("modern"),
        previews=5,
        source="bag",
        spins=T_SPINS,
        attack=JSTRIS_ATTACK,
        has_hold=True,
        has_bonuses=True,
    ),
    "classic": RuleSet(translatable("classic"), previews=1, source="uniform"),
    "research": RuleSet(translatable("research"), previews=1, source="uniform", steered=False),
    "tetrio": _TETRIO,
    "tetrio-s1": replace(
        _TETRIO,
        title=translatable("TETR.IO season 1"),
        spins=TETRIO_T_SPINS,
        attack=TETRIO_S1_ATTACK,
        garbage=TETRIO_GARBAGE,
    ),
    "nes": RuleSet(
        translatable("NES"),
        previews=1,
        source="nes",
        rotation=NES_ROTATION,
        points=NES_POINTS,
        has_lock_out=False,
        frames=NES_FRAMES,
    ),
}
