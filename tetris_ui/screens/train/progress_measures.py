"""What Progress charts of each game, and the best and the trend of a run of games. There is no Qt here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import ClassVar, NamedTuple

from tetris_core.game.finesse import FinesseTally
from tetris_core.rules.modes import Mode
from tetris_core.translation import tr, translatable
from tetris_ui.board.scene import clock_text
from tetris_ui.profile.history import LEAST_PIECES, GameResult

TREND_GAMES = 10
LEAST_FOR_A_TREND = 4
_whole = "{:,.0f}".format
_hundredths = "{:,.2f}".format
_clock = partial(clock_text, decimals=2)


class Measure(NamedTuple):
    title: str
    text: Callable[[float], str]
    lower_is_better: bool
    of: Callable[[GameResult], float | None] = lambda game: None  # None if the game says nothing about it


def _tenths(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")


def _shows_a_habit(game: GameResult, pieces: int) -> bool:
    """Whether the game is long enough to count: a few pieces dropped in haste must not set a best."""
    return pieces > 0 and (game.finished or pieces >= LEAST_PIECES)


def _pace(game: GameResult) -> float | None:
    return 1000 * game.pieces / game.time_ms if game.time_ms and _shows_a_habit(game, game.pieces) else None


def _attack_a_minute(game: GameResult) -> float | None:
    return 60_000 * game.attack / game.time_ms if game.time_ms else None


def _faults(game: GameResult) -> float | None:
    tally = FinesseTally(*game.finesse)
    return 100 * tally.faults / tally.pieces if _shows_a_habit(game, tally.pieces) else None


def _keys(game: GameResult) -> float | None:
    tally = FinesseTally(*game.finesse)
    return tally.keys_per_piece if _shows_a_habit(game, tally.pieces) else None


_TIME = Measure(translatable("Time"), _clock, True, lambda game: game.time_ms if game.counts else None)
_PIECES = Measure(translatable("Pieces"), _tenths, True, lambda game: game.pieces if game.counts else None)
_POINTS = Measure(translatable("Points"), _whole, False, lambda game: game.score if game.counts else None)
_ATTACK = Measure(translatable("Attack a minute"), _tenths, False, _attack_a_minute)
HABITS = (
    Measure(translatable("Pieces a second"), _hundredths, False, _pace),
    Measure(translatable("Extra keys in 100 pieces"), _tenths, True, _faults),
    Measure(translatable("Keys a piece"), _hundredths, True, _keys),
)


def result_measure(mode: Mode) -> Measure:
    if mode.has_opponent:
        return _ATTACK
    if mode.is_race:
        return _PIECES if mode.counts_pieces else _TIME
    return _POINTS


@dataclass(frozen=True)
class ProgressSeries:
    """One measure of the games that have it, oldest first."""

    measure: Measure
    values: tuple[float, ...] = ()
    dates: tuple[str, ...] = ()

    marks_best: ClassVar[bool] = True

    @classmethod
    def of(cls, measure: Measure, games: Sequence[GameResult]) -> "ProgressSeries":
        known = [(value, game.date) for game in games if (value := measure.of(game)) is not None]
        return cls(measure, tuple(value for value, _ in known), tuple(date for _, date in known))

    @property
    def empty_text(self) -> str:
        if self.measure in HABITS:
            return tr("It takes a game of {pieces} pieces or more.", pieces=LEAST_PIECES)
        return tr("No game has this yet.")

    @property
    def best(self) -> float:
        return min(self.values) if self.measure.lower_is_better else max(self.values)

    @property
    def window(self) -> int:
        """How many games a mean is taken over; 0 if there are too few for a trend."""
        count = len(self.values)
        return min(TREND_GAMES, count // 2) if count >= LEAST_FOR_A_TREND else 0

    @property
    def running_means(self) -> list[float]:
        """The mean up to each game, from the first that fills the window."""
        window = self.window
        ends = range(window, len(self.values) + 1) if window else ()
        return [fmean(self.values[end - window : end]) for end in ends]

    @property
    def gain(self) -> float:
        """How much better the latest games' mean is than that of as many before them."""
        window = self.window
        if not window:
            return 0.0
        rise = fmean(self.values[-window:]) - fmean(self.values[-2 * window : -window])
        if self.measure.text(abs(rise)) == self.measure.text(0):
            return 0.0
        return -rise if self.measure.lower_is_better else rise

    @property
    def trend_text(self) -> str:
        if not self.window:
            return tr("A trend needs {games} games.", games=LEAST_FOR_A_TREND)
        if not self.gain:
            message = translatable("Last {games}: {mean}, as in the {games} before")
        elif self.gain > 0:
            message = translatable("Last {games}: {mean}, better by {change}")
        else:
            message = translatable("Last {games}: {mean}, worse by {change}")
        text = self.measure.text
        return tr(message, games=self.window, mean=text(self.running_means[-1]), change=text(abs(self.gain)))
