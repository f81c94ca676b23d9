"""The terms that a reason cites, in its order: both moves' values, and a bar toward the move it favours."""

import math
from typing import Any, NamedTuple

from PyQt5.QtCore import QEvent, QRectF
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QToolTip

from tetris_core.explain.names import number_text, pair_texts
from tetris_core.explain.points import difference_text, points_text
from tetris_core.explain.reasons import Cause, Gap, Loss
from tetris_core.explain.wording import Reason
from tetris_core.strategy.features import describe
from tetris_core.strategy.network_kinds import POINTS_OVER_PAR, TOP_OUT_CHANCE
from tetris_core.translation import join_clauses, join_sentences, tr
from tetris_ui.common import widgets
from tetris_ui.common.drawing import CENTRE, RIGHT, fill, polygon, text_width, write
from tetris_ui.common.theme import Theme
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas

_ROW = 17
_NAME = 122
_VALUE = 50
_ARROW = 5
_MOST_TIMES = 999
_FULL_RISK = math.log(10)  # ten times the risk fills the bar


class ComparisonLine(NamedTuple):
    label: str
    meaning: str
    best: float
    rival: float
    lead: float = 0.0  # the score that it adds to the best move's lead
    name: str = ""  # of a term

    @property
    def texts(self) -> tuple[str, str]:
        """The best move's value and the rival's. A risk is a logarithm, so it is shown as a ratio."""
        if self.name == POINTS_OVER_PAR:  # only their difference means much
            return "0", difference_text(self.rival - self.best)
        if self.name != "risk":
            return pair_texts(self.name, self.best, self.rival)
        log_ratio = self.rival - self.best
        if log_ratio > math.log(_MOST_TIMES):
            return "1×", f">{_MOST_TIMES}×"
        times = math.exp(log_ratio)
        if times >= 2:
            return "1×", f"{number_text(float(f'{times:.2g}'))}×"
        return "1×", f"{times:.2f}×" if abs(times - 1) >= 0.01 else f"{times:.3f}×"


def term_lines(loss: Loss) -> list[ComparisonLine]:
    lines = [_term_line(gap) for gap in (*loss.against, loss.given_up) if gap]
    if loss.cause == Cause.ESCAPE:  # holes decide, whatever the scores are
        return [line._replace(lead=0.0) for line in lines]
    return lines


def _term_line(gap: Gap) -> ComparisonLine:
    feature = describe(gap.name)
    label = feature.label
    meaning = feature.meaning
    if gap.name == "risk":
        label = tr("Relative risk")
        meaning = tr("The network's risk, as a multiple of move 1's. A score counts its logarithm.")
    elif gap.name == "death_chance":
        label = tr("Danger if attacked")
    elif gap.name == POINTS_OVER_PAR:
        label = tr("Points expected")
        meaning = tr("What the next few dozen pieces should score for their lines, against move 1.")
    return ComparisonLine(label, meaning, gap.winner, gap.loser, gap.lead, gap.name)


class Comparison(Canvas):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The terms that decided"))
        self.terms: list[ComparisonLine] = []
        self.note = ""  # in the place of any terms
        self._rank = 0
        self._least_full_lead = 0.0

    @property
    def caption(self) -> str:
        """A warning, where the lines alone would mislead."""
        if sum(line.lead for line in self.terms) < 0:
            return tr("The terms not shown tip it to move 1")
        return ""

    @property
    def needed_height(self) -> int:
        """The height of the heading or the note, the terms and any caption."""
        return _ROW * (1 + len(self.terms) + bool(self.caption))

    def show_reason(self, reason: Reason | None, note: str = "") -> None:
        self.note = note
        self._rank = reason.rank if reason else 0
        self.terms = term_lines(reason.loss) if reason else []
        self._least_full_lead = _FULL_RISK if reason and reason.loss.cause == Cause.NETWORK else 0.0
        described = (f"{line.label} {', '.join(line.texts)}" for line in self.terms)
        self.setAccessibleDescription(note or join_clauses(described))
        self.update()

    def bar_lengths(self) -> list[float]:
        """Each term's length, from 0 to 1: against the others, but a lone risk against a fixed scale."""
        longest = max((self._least_full_lead, *(abs(line.lead) for line in self.terms)))
        return [abs(line.lead) / longest if longest else 1.0 for line in self.terms]

    def tip_at(self, y: int) -> str:
        rows: list[ComparisonLine | None] = [None, *self.terms]
        line = rows[y // _ROW] if 0 <= y // _ROW < len(rows) else None
        if line is None:
            return ""
        if not line.lead:
            return widgets.definition(line.label, line.meaning)
        is_in_points = line.name in (POINTS_OVER_PAR, TOP_OUT_CHANCE)
        worth = tr(
            "The difference is worth {points} to move {rank}'s score.",
            points=points_text(line.lead) if is_in_points else number_text(abs(line.lead)),
            rank=1 if line.lead > 0 else self._rank,
        )
        return widgets.definition(line.label, join_sentences((line.meaning, worth)))

    def event(self, event: Any) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), self.tip_at(event.y()), self)
            return True
        return super().event(event)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        if not self.terms:
            write(painter, QRectF(0, 0, self.width(), _ROW), self.note, 12, theme.muted)
            return
        best, middle, rival = self._columns(0)
        write(painter, best, tr("Move {rank}", rank=1), 11, theme.best, RIGHT, bold=True)
        write(painter, middle, tr("favours"), 11, theme.muted, CENTRE)
        heading = tr("Move {rank}", rank=self._rank)
        rival.setLeft(min(rival.left(), rival.right() - text_width(heading, 11, bold=True) - 1))
        write(painter, rival, heading, 11, theme.runner_up, bold=True)
        for row, (line, share) in enumerate(zip(self.terms, self.bar_lengths(), strict=True), 1):
            self._paint_line(painter, row, line)
            _paint_bar(painter, theme, self._columns(row)[1], share, for_rival=line.lead < 0)
        caption_row = len(self.terms) + 1
        if self.caption:
            box = QRectF(0, caption_row * _ROW + 1, self.width(), _ROW)
            fill(painter, QRectF(0, box.top(), box.width(), 1), theme.border)
            write(painter, box, self.caption, 11, theme.muted)

    def _columns(self, row: int) -> tuple[QRectF, QRectF, QRectF]:
        """Where the best move's value, the bar and the rival's value go."""
        best = QRectF(_NAME, row * _ROW, _VALUE, _ROW)
        rival = QRectF(self.width() - _VALUE, row * _ROW, _VALUE, _ROW)
        return best, QRectF(best.topRight(), rival.bottomLeft()).adjusted(5, 0, -5, 0), rival

    def _paint_line(self, painter: QPainter, row: int, line: ComparisonLine) -> None:
        ink = self._context.theme.text
        best, _, rival = self._columns(row)
        best_text, rival_text = line.texts
        write(painter, QRectF(0, row * _ROW, _NAME + 8, _ROW), line.label, 12, ink)
        write(painter, best, best_text, 12, ink, RIGHT)
        write(painter, rival, rival_text, 12, ink)


def _paint_bar(painter: QPainter, theme: Theme, room: QRectF, share: float, for_rival: bool) -> None:
    x = room.center().x()
    y = room.center().y()
    side = 1 if for_rival else -1
    length = max(3.0, share * room.width() / 2)
    tip = x + side * length
    neck = tip - side * min(_ARROW, length)
    arrow = polygon(((x, y - 4), (neck, y - 4), (tip, y), (neck, y + 4), (x, y + 4)))
    fill(painter, arrow, theme.runner_up if for_rival else theme.best)
    fill(painter, QRectF(x - 0.5, room.top(), 1, _ROW), theme.faint)
