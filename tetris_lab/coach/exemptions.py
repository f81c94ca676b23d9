"""Moves that are never faulted, whatever a search thinks of them."""

from collections.abc import Iterator
from enum import StrEnum

from tetris_core.game.step import stack_after
from tetris_core.translation import tr, translatable
from tetris_lab.coach.book import book_moves
from tetris_lab.replay import Replay

_TALLEST_PLANNED_CLEAR = 6  # lines; the moves before those were not yet aimed at it


class Excuse(StrEnum):
    FINISH = "finish"
    QUICKEST = "quickest"
    OUT_OF_TIME = "out_of_time"
    PERFECT_CLEAR = "perfect_clear"
    CLEAR_IN_VIEW = "clear_in_view"
    OPENER = "opener"
    LOST = "lost"


_TEXTS = {
    Excuse.FINISH: translatable("It finishes the race."),
    Excuse.QUICKEST: translatable("No quicker finish was in view."),
    Excuse.OUT_OF_TIME: translatable("No move scored more in the time that was left."),
    Excuse.PERFECT_CLEAR: translatable("It is part of a perfect clear."),
    Excuse.CLEAR_IN_VIEW: translatable("It keeps a perfect clear in view."),
    Excuse.OPENER: translatable("It follows a standard opener."),
    Excuse.LOST: translatable("No move could have saved the game."),
}


def excuse_text(excuse: Excuse) -> str:
    return tr(_TEXTS[excuse])


def excuses_of(replay: Replay) -> dict[int, Excuse]:
    """Those that the replay alone shows, by the index of the move."""
    if not replay.start.rules.rule_set.steered:
        return {}
    openers = dict.fromkeys(book_moves(replay), Excuse.OPENER)
    return openers | dict.fromkeys(_moves_of_perfect_clears(replay), Excuse.PERFECT_CLEAR)


def _moves_of_perfect_clears(replay: Replay) -> Iterator[int]:
    for last, (model, move) in enumerate(replay.walk()):
        if stack_after(model.stack, move.placement, model.width):
            continue
        lines = 0
        for index in range(last, -1, -1):
            lines += replay.moves[index].lines
            if lines > _TALLEST_PLANNED_CLEAR:
                break
            yield index
