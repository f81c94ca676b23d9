"""One move that the AI weighed: its plan, its terms and its keys. Plain values, free of numba."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

from tetris_core.deferred import Deferrable, deferred_fields
from tetris_core.errors import InputError
from tetris_core.game.finesse import fewest_presses
from tetris_core.game.movement import Key, Placement, Presses, Step
from tetris_core.game.placements import legal_steps
from tetris_core.game.reach import Reach, Route
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.game.taps import TapRoute
from tetris_core.rules.pieces import Cells, Piece
from tetris_core.rules.spins import Spin
from tetris_core.strategy.network_kinds import POINTS_OVER_PAR
from tetris_core.summary.claims import Claim, claims_of
from tetris_core.summary.nes_claims import nes_claims_of
from tetris_core.summary.wording import sentence
from tetris_core.translation import tr


class Term(NamedTuple):
    """One row of an evaluation. A move feature's value is summed over the plan's moves."""

    name: str
    value: float
    weight: float
    share: float  # of the plan's score: value times weight


def not_a_move(given: object, example: str) -> InputError:
    """The error for a call that was given something else in the place of a move."""
    return InputError(
        tr(
            "a move is needed, not this {kind}; write, for example, {example}",
            kind=type(given).__name__,
            example=example,
        )
    )


class Navigator:
    """Key sequences from one snapshot. The candidates of a decision share its searches."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._searches: dict[bool, Reach] = {}  # without a hold, and with one

    def keys(self, step: Step) -> Route | None:
        reach = self._reach(step)
        route = reach.route(step.placement) if reach else None
        return (Key.HOLD, *route) if route and step.hold else route

    def finesse(self, step: Step) -> Presses | None:
        reach = self._reach(step)
        presses = fewest_presses(reach, step.placement) if reach else None
        return (Key.HOLD, *presses) if presses and step.hold else presses

    def _reach(self, step: Step) -> Reach | None:
        """None if the step's piece cannot be played now."""
        seen = self.snapshot
        start = seen.start(step.hold)
        if start is None or start.piece != step.placement.piece or (step.hold and seen.hold_spent):
            return None
        if step.hold not in self._searches:
            self._searches[step.hold] = Reach(seen.stack, start, seen.rules, seen.instant_gravity)
        return self._searches[step.hold]


@deferred_fields("lines", "score", "features", "terms", "follow_up", "_navigator", "pruned", "depth")
@dataclass
class Candidate(Deferrable):
    placement: Placement
    hold: bool
    lines: int
    score: float  # of the whole plan
    features: dict[str, float]  # right after this placement
    terms: tuple[Term, ...]  # their shares sum to the score
    follow_up: tuple[Step, ...]  # the rest of the plan, as far as the pieces are visible
    _navigator: Navigator = field(repr=False, compare=False)
    pruned: bool = False  # it fell out of the beam, so a better plan may start with it
    depth: int = field(default=1, compare=False)  # how many placements the whole plan was to have
    earlier: tuple["Candidate", ...] = field(
        default=(), repr=False
    )  # for a reply: its plan's moves before it

    @classmethod
    def unexplained(cls, step: Step, explain: Callable[[], "Candidate"]) -> Self:
        """A candidate that knows its move, and calls `explain` if it is asked for more."""
        candidate = cls.__new__(cls)
        candidate.placement, candidate.hold = step
        candidate.defer(lambda: vars(explain()))
        return candidate

    @property
    def contributions(self) -> dict[str, float]:
        return {term.name: term.share for term in self.terms}

    @property
    def is_forecast(self) -> bool:
        """Whether its score is in points of the game, less what its chance of topping out costs."""
        return bool(self.terms) and self.terms[0].name == POINTS_OVER_PAR

    @property
    def piece(self) -> Piece:
        return self.placement.piece

    @property
    def rotation(self) -> int:
        return self.placement.rotation

    @property
    def x(self) -> int:
        return self.placement.x

    @property
    def y(self) -> int:
        return self.placement.y

    @property
    def spin(self) -> Spin:
        return self.placement.spin

    @property
    def cells(self) -> Cells:
        return self.placement.cells

    @property
    def step(self) -> Step:
        return Step(self.placement, self.hold)

    @property
    def position(self) -> Snapshot:
        """Where it is played from."""
        return self._navigator.snapshot

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The plan as far as it is visible, with the position after each move."""
        moves = [self.position.play(self.step)]
        for step in self.follow_up:
            moves.append(moves[-1].after.play(step))
        return tuple(moves)

    @cached_property
    def claims(self) -> tuple[Claim, ...]:
        """What `summary` says, with the cells that it speaks of. The most telling claim comes first."""
        if self.position.rules.rule_set.frames:
            return nes_claims_of(self.position, self.moves, self.taps)
        return claims_of(self.position, self.moves)

    @property
    def summary(self) -> str:
        """What the move and its plan do, in a player's words."""
        return sentence(self.piece, self.claims)

    @property
    def plan_goes_on(self) -> bool:
        return len(self.earlier) + 1 < self.depth and not self.moves[0].tops_out

    @property
    def averaged_pieces(self) -> tuple[Piece, ...]:
        """If the plan's next piece is not in view: those that can come. The score is their mean."""
        after = self.moves[0].after
        if not self.plan_goes_on or self.follow_up or (after.queue and not legal_steps(after)):
            return ()
        return tuple(after.next_weights)

    def next_position(self, piece: Piece | None = None) -> Snapshot:
        """Where the replies start from. `piece` is a guess at one of `averaged_pieces`."""
        after = self.moves[0].after
        if piece is None:
            return after
        if piece not in self.averaged_pieces:
            raise InputError(tr("only a piece that is not in view, and can come next, can be guessed at"))
        return (after.held_blind() if after.queue else after).dealt(Piece(piece))

    @cached_property
    def keys(self) -> Route:
        """The fewest keys that play this candidate. They soft drop only if nothing else reaches it."""
        route = self._navigator.keys(self.step)
        assert route is not None, "the search offers only what can be reached"
        return route

    @cached_property
    def taps(self) -> TapRoute | None:
        """In a game of frames, the keys and when each is pressed. None if the hands cannot do that."""
        return (
            self.position.tap_reach().taps_to(self.placement) if self.position.rules.rule_set.frames else None
        )

    @cached_property
    def finesse(self) -> Presses:
        """The fewest presses for a person, for whom a slide to the wall is one."""
        presses = self._navigator.finesse(self.step)
        assert presses is not None, "the search offers only what can be reached"
        return presses
