"""The finesse drill: a piece that took more presses than it needs is taken back, to be placed again."""

import random

from tetris_core.game import movement
from tetris_core.game.events import Lock
from tetris_core.game.finesse import FinesseTally, check_finesse
from tetris_core.game.movement import Placement, Presses, Step
from tetris_core.game.well import Well, empty_cells
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_drills.drill import DRILL_RULES, Drill, DrillVerdict, TargetOutline
from tetris_model import BoardData

_CHANCE_OF_A_WEAK_SPOT = 0.5


class FinesseDrill(Drill):
    """With `targets`, each piece has an outlined place on an empty board. Without, the player stacks freely.

    It is always GOING, so that no key is spent on a verdict. A piece counts in `tally` at its first try.
    """

    def __init__(self, targets: bool, seed: int, rules: Rules = DRILL_RULES) -> None:
        super().__init__()
        self.targets = targets
        self.finesse = FinesseTally()  # of every try
        self.pressed: Presses = ()  # for the last piece that was judged
        self.fewest: Presses = ()
        self.last_faults = 0
        self._rng = random.Random(seed)
        self._weak_spots: dict[int, Placement] = {}  # faulted targets, by their cells: they come again
        self._wanted: dict[Piece, Placement] = {}  # one for each piece, since a hold may bring another
        self.model = BoardData(rules)
        self.next_exercise()

    @property
    def target(self) -> Placement | None:
        """Where the piece in play is to go. In free play, only a faulted piece has a target."""
        return self._wanted.get(self.model.active.piece) if self.model.active else None

    def next_exercise(self) -> None:
        """Begin on an empty board with a new bag, in the same model so that a held key stays held."""
        self.model.restore(BoardData(self.model.rules, self._rng.getrandbits(32)).state)
        self._next_piece()
        self.begin(self.model)

    def rewound(self) -> None:
        if not self.targets:
            self._wanted = {}

    def outlines(self) -> tuple[TargetOutline, ...]:
        return (TargetOutline(self.target.piece, self.target.cells),) if self.target else ()

    def hint(self) -> None:
        if self.target:
            self.count_outcome(False)
            self.pressed = ()
            self.fewest = check_finesse(self.model.snapshot(), Step(self.target), ()).best
            self.verdict = DrillVerdict(reason="hint")

    def judge(self, lock: Lock) -> DrillVerdict:
        seen = self.state_before.snapshot()
        placed = lock.placement
        target = self._wanted.get(placed.piece)
        self.pressed = self.presses or ()
        if self.targets and target and placed.bits != target.bits:
            self.fewest = check_finesse(seen, Step(target), ()).best
            return self._take_back(target, DrillVerdict(reason="missed"))
        step = Step(placed, lock.held)
        self.finesse = self.finesse.after(seen, step, self.presses)
        self.last_faults, self.fewest = check_finesse(seen, step, self.pressed)
        if self.last_faults:
            return self._take_back(placed, DrillVerdict(reason="fault"))
        return self._accept(placed)

    def _take_back(self, target: Placement, verdict: DrillVerdict) -> DrillVerdict:
        self.count_outcome(False)
        self.undo()
        if self.targets:
            self._weak_spots[target.bits] = target
        else:
            self._wanted = {target.piece: target}
        return verdict

    def _accept(self, placed: Placement) -> DrillVerdict:
        if not self.counted:
            self.count_outcome(True)
            self._weak_spots.pop(placed.bits, None)
        if self.model.ending:
            self.next_exercise()
            return DrillVerdict(reason="topped_out")
        self._next_piece()
        if self.targets:
            self.begin(self.model)
        return DrillVerdict(reason="clean")

    def _next_piece(self) -> None:
        self.counted = False
        self._wanted = {}
        if self.targets:
            self.model.restore(self.model.state.copy(well=Well(empty_cells(self.model.width)), active=None))
            self._wanted = {piece: self._draw_target(piece) for piece in Piece}

    def _draw_target(self, piece: Piece) -> Placement:
        weak_spots = [spot for spot in self._weak_spots.values() if spot.piece == piece]
        if weak_spots and self._rng.random() < _CHANCE_OF_A_WEAK_SPOT:
            return self._rng.choice(weak_spots)
        return self._rng.choice(movement.straight_drops(0, piece, self.model.rules))
