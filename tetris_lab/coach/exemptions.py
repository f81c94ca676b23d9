"""What can speak for a move that the judge dislikes: an excuse, or what the rest of the game shows."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from tetris_core.game import bitboard
from tetris_core.game.events import Ending
from tetris_core.game.movement import Placement, Step
from tetris_core.game.step import stack_after
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.strategy.limits import MAX_DEPTH
from tetris_core.translation import tr, translatable
from tetris_lab.openers.building import Build
from tetris_lab.openers.ordering import may_finish
from tetris_lab.openers.reading import bundled_openers
from tetris_lab.replay.record import Replay

_TALLEST_PLANNED_CLEAR = 6  # lines; the moves before those were not yet aimed at it


class Hindsight(NamedTuple):
    steps: tuple[Step, ...] = ()  # the player's next moves, until garbage moved the stack
    pieces_to_finish: int | None = None  # in a race that was won: this piece and those after it
    pieces_in_time: int | None = None  # in a game that ran out of time: the same


def hindsight_at(replay: Replay, index: int) -> Hindsight:
    moves = replay.moves[index : index + MAX_DEPTH]
    steps = []
    for before, move in pairwise(moves):
        if before.garbage:
            break
        steps.append(move.step)
    mode = replay.start.rules.game_mode
    finished = replay.ending == Ending.FINISHED
    used_up = not replay.ending and replay.start.pieces + len(replay.moves) == mode.piece_limit
    pieces_left = len(replay.moves) - index
    return Hindsight(
        tuple(steps),
        pieces_left if finished and mode.is_race else None,
        pieces_left if mode.time_limit_ms and (finished or used_up) else None,
    )


class Excuse(StrEnum):
    FINISH = "finish"
    QUICKEST = "quickest"
    OUT_OF_TIME = "out_of_time"
    PERFECT_CLEAR = "perfect_clear"
    CLEAR_IN_VIEW = "clear_in_view"
    OPENER = "opener"
    LOST = "lost"
    BLOCKED = "blocked"
    SOFT_DROP = "soft_drop"


_TEXTS = {
    Excuse.FINISH: translatable("It finishes the race."),
    Excuse.QUICKEST: translatable("No quicker finish was in view."),
    Excuse.OUT_OF_TIME: translatable("No move scored more in the time that was left."),
    Excuse.PERFECT_CLEAR: translatable("It is part of a perfect clear."),
    Excuse.CLEAR_IN_VIEW: translatable("It keeps a perfect clear in view."),
    Excuse.OPENER: translatable("It follows a standard opener."),
    Excuse.LOST: translatable("No move could have saved the game."),
    Excuse.BLOCKED: translatable("The piece spawned inside the stack, where the judge has no move."),
    Excuse.SOFT_DROP: translatable(
        "The judge's move needs a soft drop, which takes longer than it is worth."
    ),
}


def excuse_text(excuse: Excuse) -> str:
    return tr(_TEXTS[excuse])


def excuses_of(replay: Replay) -> dict[int, Excuse]:
    """Return the excuses that need no search, by the index of the move."""
    rule_set = replay.start.rules.rule_set
    if rule_set.frames or not rule_set.steered:
        return {}
    openers = dict.fromkeys(_opener_moves(replay), Excuse.OPENER)
    return openers | dict.fromkeys(_moves_of_perfect_clears(replay), Excuse.PERFECT_CLEAR)


def _moves_of_perfect_clears(replay: Replay) -> Iterator[int]:
    for last, (model, move) in enumerate(replay.walk()):
        if stack_after(model.stack, move.placement, model.rules):
            continue
        lines = 0
        for index in range(last, -1, -1):
            lines += replay.moves[index].lines
            if lines > _TALLEST_PLANNED_CLEAR:
                break
            yield index


def _opener_moves(replay: Replay) -> Iterator[int]:
    """Yield the indices of the moves that follow a bundled opener, which can start on any empty board."""
    rules = replay.start.rules
    if not rules.rule_set.has_spins or rules.width != STANDARD_WIDTH:
        return
    variants = [variant for opener in bundled_openers().values() for variant in opener.with_mirrors]
    builds: list[Build] = []
    for index, (model, move) in enumerate(replay.walk()):
        if not model.stack:
            builds = [Build.begun(variant, rules) for variant in variants]
        followed = (_followed(build, move.placement) for build in builds if build.stack == model.stack)
        builds = [build for build in followed if build]
        if builds:
            yield index


def _followed(build: Build, at: Placement) -> Build | None:
    """Return the build after the move, or None if that leaves it. Before its T, any tidy move will do."""
    target = build.target_under(at)
    after = build.after(at, target)
    if target is None:
        is_spare = build.only_spins_left and at.piece != Piece.T
        if not is_spare or bitboard.count_holes(after.stack) > bitboard.count_holes(build.stack):
            return None
    return after if may_finish(after) else None
