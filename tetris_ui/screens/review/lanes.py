"""The lower lane of the timeline: the attack and garbage of a round, or the time of each piece."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QPainter

from tetris_core.translation import tr
from tetris_lab.coach.exchange import Blow, Exchange
from tetris_lab.coach.pace import Pace
from tetris_lab.coach.review import Review
from tetris_ui.common.drawing import fill, write
from tetris_ui.common.plot import Scale, Shape, Trace
from tetris_ui.common.theme import Theme

_LEGEND = 16  # pixels
_LEGEND_GAP = 10
_BAR = 3
_LEAST_ROWS = 8  # at the edge of a round's lane
_TALLEST_TIME = 6  # times the usual piece; a longer one is cut off, so that the others still show


class Lane(NamedTuple):
    height: int
    legend: Sequence[tuple[str, str]]  # texts, each with its ink
    traces: Sequence[Trace]  # bars start from 0
    y: tuple[float, float]

    def paint(self, painter: QPainter, box: QRectF, x: tuple[float, float], theme: Theme) -> None:
        left = box.left()
        for text, ink in self.legend:
            left += write(painter, QRectF(left, box.top(), box.right() - left, _LEGEND), text, 11, ink)
            left += _LEGEND_GAP
        scale = Scale(box.adjusted(0, _LEGEND, 0, 0), x, self.y)
        for trace in self.traces:
            if trace.shape != Shape.BARS:
                trace.paint(painter, scale)
                continue
            for at, value in trace.points:
                bar = QRectF(scale.at(at, 0), scale.at(at, value)).normalized()
                fill(painter, bar.adjusted(-_BAR / 2, 0, _BAR / 2, 0), trace.ink)
        fill(painter, QRectF(box.left(), scale.at(0, 0).y(), box.width(), 1), theme.border)


def lane_of(review: Review, stretch: int, theme: Theme) -> Lane | None:
    """Return a review's lane, with one bar at most for each `stretch` of moves."""
    if review.exchange and review.exchange.own:
        return _round_lane(review.exchange, stretch, theme)
    return _time_lane(review.pace, stretch, theme) if review.pace else None


def _time_lane(pace: Pace, stretch: int, theme: Theme) -> Lane:
    times = pace.times
    top = min(max(times), _TALLEST_TIME * pace.usual)
    bars = [(at, min(top, max(times[at : at + stretch]))) for at in range(0, len(times), stretch)]
    stalls = {at // stretch: (at, min(top, times[at])) for at in pace.stalls}
    legend = [(tr("Each piece's time"), theme.muted)] + [(tr("Stalls"), theme.warning)] * bool(stalls)
    traces = (Trace(Shape.BARS, bars, theme.faint), Trace(Shape.BARS, list(stalls.values()), theme.warning))
    return Lane(40, legend, traces, (0, top))


def _round_lane(exchange: Exchange, stretch: int, theme: Theme) -> Lane:
    """The player is above the line and the opponent below, each lock at the player's piece of that moment."""
    own, other = exchange
    clock = [blow.time_ms for blow in own]
    others_places = [bisect_left(clock, blow.time_ms) for blow in other]
    traces = [
        *_seat_traces(own, range(len(own)), stretch, 1, theme.good, theme),
        *_seat_traces(other, others_places, stretch, -1, theme.blunder, theme),
    ]
    legend = (
        (tr("Above: this player's attack ({rows:,})", rows=sum(blow.attack for blow in own)), theme.good),
        (tr("Below: the opponent's ({rows:,})", rows=sum(blow.attack for blow in other)), theme.blunder),
        (tr("Grey: garbage in each well"), theme.muted),
    )
    return Lane(58, legend if other else legend[::2], list(_filling_the_lane(traces)), (-1, 1))


def _filling_the_lane(traces: Sequence[Trace]) -> Iterator[Trace]:
    """Give garbage one scale and attacks another, since a well holds far more rows than one lock sends."""
    for shape in (Shape.AREA, Shape.BARS):
        alike = [trace for trace in traces if trace.shape == shape]
        top = max([_LEAST_ROWS, *(abs(rows) for trace in alike for _, rows in trace.points)])
        for trace in alike:
            yield trace._replace(points=[(at, rows / top) for at, rows in trace.points])


def _seat_traces(
    blows: Sequence[Blow], places: Sequence[int], stretch: int, side: int, ink: str, theme: Theme
) -> Iterator[Trace]:
    attack: Counter[int] = Counter()
    garbage = {}
    for blow, place in zip(blows, places, strict=True):
        attack[place - place % stretch] += blow.attack
        garbage[place - place % stretch] = side * blow.garbage
    yield Trace(Shape.AREA, [(0, 0), *garbage.items(), (max(garbage, default=0), 0)], theme.border)
    yield Trace(Shape.BARS, [(at, side * rows) for at, rows in attack.items() if rows], ink)
