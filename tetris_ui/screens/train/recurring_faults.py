"""Which faults recur and cost most in a run of games, and whether they are shrinking. There is no Qt here."""

import math
from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

from tetris_core.translation import tr, translatable
from tetris_lab.coach.fault_kinds import FaultKind, kind_title
from tetris_lab.measure.statistics import t_tail
from tetris_ui.profile.faults import FaultTotal, GameFaults
from tetris_ui.screens.train.progress_measures import Measure, ProgressSeries

MOST_NAMED = 3
RECENT_GAMES = 20  # that the faults are ranked by; also the most on each side of a trend
LEAST_FOR_A_TREND = 10
_CHANCE = 0.025  # of calling a steady fault shrinking, and again of calling it growing
_LEAST_COST = 0.05  # in 100 pieces; less would be written as 0.0
_NONE = FaultTotal(0, 0.0, 0.0)


class FaultSeries(ProgressSeries):
    """A fault's cost in each game. It has a trend only if the games' own scatter cannot explain it."""

    marks_best = False

    @property
    def window(self) -> int:
        count = len(self.values)
        return min(RECENT_GAMES, count // 2) if count >= LEAST_FOR_A_TREND else 0

    @property
    def gain(self) -> float:
        """The fall from the earlier games to the latest, if Student's t test finds one; or a rise."""
        window = self.window
        if not window:
            return 0.0
        earlier, latest = self.values[-2 * window : -window], self.values[-window:]
        fall = fmean(earlier) - fmean(latest)
        error = math.sqrt((variance(earlier) + variance(latest)) / window)
        is_clear = not error or t_tail(abs(fall) / error, 2 * window - 2) < _CHANCE
        return fall if is_clear and abs(fall) >= _LEAST_COST else 0.0

    @property
    def trend_text(self) -> str:
        window = self.window
        if not window:
            return tr("A trend needs {games} games.", games=LEAST_FOR_A_TREND)
        if not self.gain:
            message = translatable("No clear change: {before}, then {now} in the last {games} games")
        elif self.gain > 0:
            message = translatable("Shrinking: {before}, then {now} in the last {games} games")
        else:
            message = translatable("Growing: {before}, then {now} in the last {games} games")
        means = self.running_means
        text = self.measure.text
        return tr(message, before=text(means[-1 - window]), now=text(means[-1]), games=window)


class RecurringFault(NamedTuple):
    kind: FaultKind
    series: FaultSeries
    games: int  # of the recent ones, those that had it
    recent: int
    times: int  # that it happened in them
    cost: float  # in 100 pieces of those games


def recurring_faults(games: Sequence[GameFaults]) -> list[RecurringFault]:
    """Return the costliest kinds that came up in more than one of the recent games."""
    faults = (_across_games(kind, games) for kind in FaultKind)
    recurring = [fault for fault in faults if fault.games > 1 and fault.cost >= _LEAST_COST]
    return sorted(recurring, key=lambda fault: -fault.cost)[:MOST_NAMED]


def in_seconds(games: Sequence[GameFaults]) -> bool:
    return all(game.timed for game in games)


def _across_games(kind: FaultKind, games: Sequence[GameFaults]) -> RecurringFault:
    timed = in_seconds(games)
    totals = [game.faults.get(kind, _NONE) for game in games]
    costs = [100 * (total.seconds if timed else total.cost) for total in totals]
    title = kind_title(kind)
    measure = Measure(title[0].upper() + title[1:], _seconds if timed else "{:,.1f}".format, True)
    rates = tuple(cost / game.pieces for cost, game in zip(costs, games, strict=True))
    series = FaultSeries(measure, rates, tuple(game.time.date().isoformat() for game in games))
    counts = [total.count for total in totals[-RECENT_GAMES:]]
    cost = sum(costs[-RECENT_GAMES:]) / sum(game.pieces for game in games[-RECENT_GAMES:])
    return RecurringFault(kind, series, sum(map(bool, counts)), len(counts), sum(counts), cost)


def _seconds(seconds: float) -> str:
    return tr("{seconds:.1f} s", seconds=seconds)
