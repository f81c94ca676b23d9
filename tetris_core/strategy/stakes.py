"""What a line and a life are worth to the NES network, in the one kind of game that it learned.

That game starts at level 18, doubles its speed at level 39 and ends at 430 lines. Its count of lines is
called the stage. A game under other options is judged at the stage that is most like it.
"""

from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from tetris_core.rules import Rules, make_rules
from tetris_core.rules.frames import TIMELINES
from tetris_core.rules.options import MAX_LINE_CAP

LEARNED_RULES = make_rules("nes")
LAST_STAGE = LEARNED_RULES.line_cap
STAGES = LAST_STAGE + 32  # with room for all that a plan can clear past the end
TAP_SPEEDS = tuple(TIMELINES)
REACTIONS = (0, 12, 18, 21, 24, 30, 60)  # those that it trains with
SPEEDS = tuple(dict.fromkeys(map(LEARNED_RULES.speed, range(LAST_STAGE))))  # of levels 18, 19, 29 and 39
SPEED_OF_STAGE = np.array([SPEEDS.index(LEARNED_RULES.speed(stage)) for stage in range(STAGES)])
FIRST_STAGES = (
    *map(SPEED_OF_STAGE.tolist().index, range(len(SPEEDS))),
    LAST_STAGE,
)  # of each speed, and the end
POINTS_FACTORS = np.array([LEARNED_RULES.points_factor(stage, 0) for stage in range(STAGES)], float)

# A network's rates are measured in its own games: by tap speed, by whether the hands need time to react, and
# by speed. Each has the points for a line, before the level multiplies them, and the deaths in 100 lines.
RATES_SHAPE = (len(TAP_SPEEDS), 2, len(SPEEDS), 2)


class Situation(NamedTuple):
    """A moment of a game, as the network is shown it."""

    stage: int
    taps: int  # a place in TAP_SPEEDS
    reaction: int  # a place in REACTIONS


def points_to_come(rates: Any) -> Any:
    """The mean score that is still to come from each stage: by tap speed, reaction and stage."""
    by_stage = np.asarray(rates, float)[:, :, SPEED_OF_STAGE]
    to_come = np.zeros(by_stage.shape[:-1])
    for stage in reversed(range(LAST_STAGE)):
        points, deaths = by_stage[:, :, stage, 0], by_stage[:, :, stage, 1] / 100
        to_come[..., stage] = (points * POINTS_FACTORS[stage + 1] + to_come[..., stage + 1]) / (
            1 + abs(deaths)
        )
    return to_come


def rows_a_tap(tap_hz: int, frames: int, rows: int) -> float:
    timeline = TIMELINES[tap_hz]
    return len(timeline) / timeline.count("X") * rows / frames


@cache
def situations(rules: Rules) -> tuple[Situation, ...]:
    """The situation after each count of lines, up to MAX_LINE_CAP."""
    found = []
    for speed, run in groupby(range(MAX_LINE_CAP + 1), rules.speed):
        lines = list(run)
        like = SPEEDS.index(speed) if speed in SPEEDS else 0
        # Under a gentler gravity, hands do what quicker ones do at level 18.
        slower = speed.frames / SPEEDS[like].frames
        taps = _nearest(TAP_SPEEDS, rules.tap_hz * slower)
        reaction = _nearest(REACTIONS, rules.reaction_frames / slower)
        # The stage keeps as many lines to the next speed, or to the cap, as the game does.
        end = (rules.line_goal if speed == SPEEDS[-1] else lines[-1] + 1) or MAX_LINE_CAP + STAGES
        is_endless = slower > 1 or (speed != SPEEDS[-1] and lines[-1] == MAX_LINE_CAP)
        for count in lines:
            stage = 0 if is_endless else FIRST_STAGES[like + 1] - max(0, end - count)
            found.append(Situation(max(stage, FIRST_STAGES[like]), taps, reaction))
    return tuple(found)


def _nearest(values: tuple[int, ...], wanted: float) -> int:
    return min(range(len(values)), key=lambda place: abs(values[place] - wanted))
