"""The drill of an opener. The player may follow any of its variants that the pieces so far still fit."""

from collections.abc import Callable, Sequence
from enum import StrEnum, auto
from functools import partial
from random import Random
from typing import Any, NamedTuple

from tetris_core.game import bitboard
from tetris_core.game.events import Lock
from tetris_core.game.movement import Placement, Step
from tetris_core.game.state import GameState
from tetris_core.game.surface import after_clears
from tetris_core.plain.perfect_clears import tiles_of
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece, queue_text
from tetris_drills.drill import DRILL_RULES, Drill, DrillVerdict, Status, TargetOutline
from tetris_lab.openers import dealing
from tetris_lab.openers.building import Build, keeps_promise
from tetris_lab.openers.opener import Target, Variant
from tetris_lab.openers.ordering import buildable_variants, may_finish, stuck_target
from tetris_lab.openers.planning import Plan, PlannedMove, Queue, plan_for


class OpenerReason(StrEnum):
    # While it is going
    BAG_CANNOT = auto()  # the bag was not skipped, though nothing builds the opener from it
    NOT_BAGS = auto()  # no bags were found that build it, so its own pieces are dealt
    SPARE = auto()
    FIND_CLEAR = auto()
    # Wrong
    MISPLACED = auto()
    NO_PLACE = auto()
    NO_SPIN = auto()
    EARLY_SPIN = auto()
    BLOCKS = auto()
    BAD_ORDER = auto()
    NO_CLEAR = auto()
    # Done
    BUILT = auto()


class Outlook(NamedTuple):
    """What can still be built, at the start of an exercise or after a move."""

    builds: list[Build]  # those that some order may finish; the one that the plan finishes comes first
    plan: Plan | None
    queue: Queue  # with the pieces out of view dealt again, if the plan needs that
    stuck: Target | None = None  # what the move has shut out, if no build is left
    reason: str = ""  # what to tell the player about the exercise's queue, if anything


# Calls its first argument, now or later and perhaps in another process, and gives its second the result.
Runner = Callable[[Callable[[], Any], Callable[[Any], None]], None]


def deal_exercise(variants: Sequence[Variant], rules: Rules, skip_bags: bool, seed: int | None) -> Outlook:
    random = Random(seed)
    start = random.choice(variants).start
    variants = [variant for variant in variants if variant.start == start]
    first_bag: Queue = ()
    if not skip_bags and all(map(dealing.fits_one_bag, variants)):
        bags = dealing.shuffled_bags(random, 2)
        first_bag = bags[: len(Piece)]
        if not dealing.first_to_build([each.first_stage for each in variants], bags, rules):
            return exercise_of(bags, variants, rules)
    if queue := dealing.deal(variants, rules, random, first_bag):
        return exercise_of(queue, variants, rules)
    queue = dealing.pieces_in_order(variants[0], rules, random)
    return exercise_of(queue, variants, rules, OpenerReason.NOT_BAGS)


def first_exercise(
    variants: Sequence[Variant], rules: Rules, skip_bags: bool
) -> tuple[tuple[Variant, ...], Outlook]:
    """Return the variants that these rules can build, and an exercise of them."""
    variants = buildable_variants(variants, rules)
    return variants, deal_exercise(variants, rules, skip_bags, None)


def exercise_of(queue: Queue, variants: Sequence[Variant], rules: Rules, reason: str = "") -> Outlook:
    """Return the exercise of building one of the variants, which have the same start, from this queue."""
    start = _planned([Build.begun(variant, rules) for variant in variants], queue, None)
    return start._replace(reason=OpenerReason.BAG_CANNOT if start.plan is None else reason)


def _planned(builds: list[Build], queue: Queue, hold: Piece | None) -> Outlook:
    """Plan the first build that the queue finishes, and move that one to the front."""
    for build in builds:
        if (plan := plan_for(build, queue, hold)) is not None:
            return Outlook([build, *(other for other in builds if other is not build)], plan, queue)
    return Outlook(builds, None, queue)


def _outlook(builds: list[Build], queue: Queue, hold: Piece | None, seed: int | None) -> Outlook:
    """Plan the rest. With a seed, pieces out of view are dealt again, so they never make a move wrong."""
    outlook = _planned(builds, queue, hold)
    if outlook.plan is not None or not builds:
        return outlook
    buildable = list(filter(may_finish, builds))
    if not buildable:
        return Outlook([], None, queue, stuck_target(builds[0]))
    unfinished = [build for build in buildable if build.left]
    in_view = builds[0].rules.previews
    may_redeal = unfinished and seed is not None
    if may_redeal and (other := dealing.redeal(unfinished, queue, in_view, hold, Random(seed))):
        return _planned(buildable, other, hold)
    return Outlook(buildable, None, queue)


class OpenerDrill(Drill):
    def __init__(
        self,
        variants: Sequence[Variant],
        rules: Rules = DRILL_RULES,
        skip_bags: bool = True,
        seed: int | None = None,
        first: Outlook | None = None,
    ) -> None:
        """Of the variants that a bag builds, the first is outlined."""
        super().__init__()
        self.variants = variants
        self.rules = rules
        self.skip_bags = skip_bags
        self.run: Runner = lambda search, use: use(search())  # the drill is `waiting` until `use` is called
        self._random = Random(seed)
        self._outlooks: list[Outlook] = []  # at the start, and after each lock that had nothing wrong
        self._begin_exercise(first or deal_exercise(variants, rules, skip_bags, self._new_seed()))

    @property
    def plan(self) -> Plan | None:
        """The plan from the last position that had nothing wrong."""
        return self._outlooks[-1].plan

    @property
    def build(self) -> Build:
        """The build that is outlined."""
        return self._outlooks[-1].builds[0]

    @property
    def next_move(self) -> PlannedMove | None:
        """A move that works: now, or in the place of a wrong one."""
        return self.plan[0] if self.plan else None

    def next_exercise(self) -> None:
        self.stop_waiting()
        self.waiting = True
        dealer = partial(deal_exercise, self.variants, self.rules, self.skip_bags, self._new_seed())
        self.run(dealer, self._begin_exercise)

    def begin_with(self, queue: Queue, variants: Sequence[Variant]) -> None:
        self._begin_exercise(exercise_of(queue, variants, self.rules))

    def redeal(self, queue: Queue) -> None:
        """Change the pieces that are to come. Going back to an earlier lock brings the old ones back."""
        self.model.state.queue = self._states[-1].queue = queue

    def state_to_play_on(self) -> GameState:
        """The game as it stands. The bags that follow those of the exercise are new each time."""
        return self.model.state.copy(piece_rng=self._new_seed())

    def stop_waiting(self) -> None:
        """Do without the search's answer. A piece that it was to judge is taken back."""
        self.waiting = False
        if len(self.locks) == len(self._outlooks) and self.verdict.status == Status.GOING:
            self._go_back_to(len(self.locks) - 1)

    def rewound(self) -> None:
        del self._outlooks[len(self.locks) + 1 :]
        self.verdict = self._going()

    def judge(self, lock: Lock) -> DrillVerdict:
        state = self.model.state
        before = self._outlooks[-1]
        builds = [after for build in before.builds if (after := _follow(build, lock.placement))]
        plan = before.plan
        if plan and plan[0].target and (plan[0].placement, plan[0].hold) == (lock.placement, lock.held):
            self._conclude(Outlook(builds, plan[1:], state.queue))
        else:
            self.waiting = True
            seed = None if self._outlooks[0].reason else self._new_seed()
            self.run(partial(_outlook, builds, state.queue, state.hold, seed), self._conclude)
        return self.verdict

    def outlines(self) -> tuple[TargetOutline, ...]:
        """Return the stage's targets, numbered in an order that works; after a fault, the one missed."""
        if self.waiting or self.verdict.status == Status.DONE:
            return ()
        build = self.build
        if self.verdict.status == Status.WRONG:
            return self._missed_target()
        if not build.left:
            return _clear_outlines(build, self.plan or ())
        order = [move.target for move in self.plan or () if move.target]
        stage = max(build.stage, order[0].stage) if order else build.stage
        return tuple(
            TargetOutline(target.piece, build.cells_of(target), str(order.index(target) + 1) if order else "")
            for target in build.variant.targets
            if target in build.left and target.stage <= stage
        )

    @property
    def _is_hopeless(self) -> bool:
        return self._outlooks[0].reason == OpenerReason.BAG_CANNOT

    def _new_seed(self) -> int:
        return self._random.getrandbits(32)

    def _begin_exercise(self, exercise: Outlook) -> None:
        self.queue = exercise.queue
        self._outlooks = [exercise]
        self.begin(dealing.game_for(self.build.variant, self.queue, self.rules))
        self.counted = self._is_hopeless  # such a bag is no test of the player

    def _conclude(self, outlook: Outlook) -> None:
        """Give the verdict on the last lock."""
        self.waiting = False
        if outlook.plan is None and not (self._is_hopeless and outlook.builds):
            self.give_verdict(self._fault(self.locks[-1], outlook))
            return
        self.redeal(outlook.queue)
        self._outlooks.append(outlook)
        self.give_verdict(
            DrillVerdict(Status.DONE, OpenerReason.BUILT) if outlook.plan == () else self._going()
        )

    def _going(self) -> DrillVerdict:
        if reason := self._outlooks[0].reason:
            return DrillVerdict(reason=reason, blanks={"bag": queue_text(self.queue[: len(Piece)])})
        if not self.build.left:
            return DrillVerdict(reason=OpenerReason.FIND_CLEAR)
        is_spare = self.next_move and self.next_move.placement is None
        return DrillVerdict(reason=OpenerReason.SPARE if is_spare else "")

    def _fault(self, lock: Lock, outlook: Outlook) -> DrillVerdict:
        at = lock.placement
        blanks: dict[str, object] = {"piece": at.piece.name}
        before = self._outlooks[-1].builds
        if outlook.builds:
            reason = OpenerReason.BAD_ORDER if outlook.builds[0].left else OpenerReason.NO_CLEAR
        elif outlook.stuck:
            reason = OpenerReason.BLOCKS
            blanks["other"] = outlook.stuck.piece.name
        elif targets := [target for build in before if (target := build.target_under(at))]:
            was_early = all(len(lock.rows) != target.t_spin for target in targets)
            reason = OpenerReason.EARLY_SPIN if was_early else OpenerReason.NO_SPIN
        elif any(target.piece == at.piece for target in self.build.left):
            reason = OpenerReason.MISPLACED
        else:
            reason = OpenerReason.NO_PLACE
        return DrillVerdict(Status.WRONG, reason, blanks, after_clears(at.cells, lock.rows))

    def _missed_target(self) -> tuple[TargetOutline, ...]:
        lock = self.locks[-1]
        build = self.build
        if self.verdict.reason not in (OpenerReason.MISPLACED, OpenerReason.BLOCKS) or lock.rows:
            return ()
        name = self.verdict.blanks.get("other", lock.placement.piece.name)
        targets = [each for each in build.variant.targets if each in build.left and each.piece.name == name]
        return tuple(TargetOutline(target.piece, build.cells_of(target)) for target in targets[:1])


def _follow(build: Build, at: Placement) -> Build | None:
    """The build after this piece, if it has a place for it there."""
    target = build.target_under(at)
    if target:
        return build.after(at, target) if keeps_promise(target, at, build.stack) else None
    return build.after(at, None) if build.is_spare(at.piece) or not build.left else None


def _clear_outlines(build: Build, plan: Plan) -> tuple[TargetOutline, ...]:
    steps = tuple(Step(move.placement) for move in plan if move.placement)
    return tuple(
        TargetOutline(piece, tuple(bitboard.to_cells(bits)), str(number))
        for number, (piece, bits) in enumerate(tiles_of(build.stack, steps), 1)
    )
