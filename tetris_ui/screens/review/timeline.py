"""A game from left to right: the height of the stack, and a bar for each fault. Click to seek.

Below is a second lane: both players' attack and garbage in a round of a match, or else each piece's time.
"""

from typing import Any

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtWidgets import QAbstractSlider

from tetris_core.game import bitboard
from tetris_core.translation import join_sentences, tr
from tetris_lab.coach.review import DIFFERS, LEAST_LOSS, UNJUDGED, Review, Verdict
from tetris_ui.common.drawing import fill, polygon, smooth_painter, write
from tetris_ui.common.plot import Scale, Shape, Trace
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.review.lanes import Lane, lane_of

_COLUMNS = 600
_MARGIN = 8
_OPINION_BAR = 0.3
_DIAMOND = 5
_DIAMOND_Y = 26
_HEIGHT = 72


def grade_colour(theme: Theme, grade: str) -> str:
    faults = {"inaccuracy": theme.runner_up, "mistake": theme.warning, "blunder": theme.blunder}
    return (faults | {DIFFERS: theme.runner_up, UNJUDGED: theme.muted}).get(grade, theme.good)


def _bar_length(verdict: Verdict) -> float:
    if verdict.opinion:
        return _OPINION_BAR if verdict.stands_out else 0.0
    return float((verdict.loss / LEAST_LOSS["blunder"]) ** 0.7)


class Timeline(QAbstractSlider):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._heights: list[tuple[int, float]] = []
        self._faults: list[tuple[int, Verdict]] = []
        self._spans: list[tuple[int, int]] = []
        self._stalls: list[int] = []
        self.lane: Lane | None = None
        self._graded = True
        self.missed_clears: list[int] = []
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setRange(0, 0)
        self.setFixedHeight(_HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(tr("Timeline"))

    def show_review(self, review: Review | None) -> None:
        """Show a review. A long game is drawn by the worst move of each stretch."""
        verdicts = review.verdicts if review else []
        height = review.replay.start.rules.height if review else 1
        self.missed_clears = [missed.at for missed in review.missed_clears] if review else []
        faults = review.faults if review else []
        size = len(verdicts) // _COLUMNS + 1
        starts = range(0, len(verdicts), size)
        marked = sorted(
            review.worst(len(verdicts)) if review else (), key=lambda at: _bar_length(verdicts[at])
        )
        worst = {at // size: at for at in marked}.values()
        self._spans = [(each.first, each.last) for each in faults if each.last - each.first >= size][
            :_COLUMNS
        ]
        self._stalls = list(review.pace.stalls) if review and review.pace else []
        self.lane = lane_of(review, size, self._context.theme) if review else None
        self.setFixedHeight(_HEIGHT + (self.lane.height if self.lane else 0))
        self._heights = [(at, min(1.0, bitboard.stack_height(verdicts[at].stack) / height)) for at in starts]
        self._faults = [(at, verdicts[at]) for at in worst]
        self._graded = not review or review.hole_cost is not None
        self.update()

    def mousePressEvent(self, event: Any) -> None:
        self.mouseMoveEvent(event)
        for marked, reach in (
            ([at for at, _ in self._faults] + self._stalls, 2),
            (self.missed_clears, _DIAMOND),
        ):
            nearest = min(marked, key=lambda at: abs(self._x(at) - event.x()), default=None)
            if nearest is not None and abs(self._x(nearest) - event.x()) <= reach:
                self.setValue(nearest)

    def mouseMoveEvent(self, event: Any) -> None:
        self.setValue(round((event.x() - _MARGIN) / max(1, self.width() - 2 * _MARGIN) * self.maximum()))

    def paintEvent(self, event: Any) -> None:
        theme = self._context.theme
        scale = self._scale()
        with smooth_painter(self) as painter:
            painter.setPen(colour(theme.accent if self.hasFocus() else theme.panel))
            painter.setBrush(colour(theme.panel))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            if self._heights:
                bands = tr("Bands: one fault of several moves.") if self._spans else ""
                legend = join_sentences((self._legend(), bands))
                write(painter, QRectF(_MARGIN, 2, scale.box.width(), 16), legend, 11, theme.muted)
                outline = [(0, 0), *self._heights, (self._heights[-1][0], 0)]
                Trace(Shape.AREA, outline, theme.border).paint(painter, scale)
            for first, last in self._spans:
                band = QRectF(scale.at(first, 1), scale.at(last, 0))
                fill(painter, band, theme.warning, 0.15)
            if self.lane:
                box = QRectF(_MARGIN, _HEIGHT - 4, scale.box.width(), self.lane.height)
                self.lane.paint(painter, box, scale.x, theme)
            for at, verdict in self._faults:
                length = min(1.0, _bar_length(verdict))
                Trace(Shape.BARS, [(at, length)], grade_colour(theme, verdict.grade), 3).paint(painter, scale)
            diamond = polygon(((0, -_DIAMOND), (_DIAMOND, 0), (0, _DIAMOND), (-_DIAMOND, 0)))
            for at in self.missed_clears:
                fill(painter, diamond.translated(self._x(at), _DIAMOND_Y), theme.accent)
            fill(painter, QRectF(self._x(self.value()) - 1, 18, 2, self.height() - 20), theme.text)

    def _legend(self) -> str:
        if not self._graded:
            return tr("Grey: the stack's height. Bars: where the judge does not agree.")
        if self.missed_clears:
            return tr("Grey: the stack's height. Bars: what a move lost. Diamonds: missed perfect clears.")
        return tr("Grey: the stack's height. Bars: what a move lost.")

    def _scale(self) -> Scale:
        box = QRectF(0, 0, self.width(), _HEIGHT).adjusted(_MARGIN, 18, -_MARGIN, -6)
        return Scale(box, (0, max(1, self.maximum())), (0, 1))

    def _x(self, index: int) -> float:
        return self._scale().at(index, 0).x()
