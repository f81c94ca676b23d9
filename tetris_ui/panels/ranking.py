"""The candidates as a ranked list, each with a picture of its piece the way up that it lands."""

from collections.abc import Sequence
from typing import Any

from PyQt5.QtCore import QPointF, QRectF, QSize, Qt, pyqtSignal
from PyQt5.QtGui import QPainter

from tetris_core.candidate import Candidate
from tetris_core.explain.names import move_in_brief, number_text, step_in_brief
from tetris_core.explain.points import chance_text, difference_text, top_out_chance, whole_text
from tetris_core.explain.reasons import is_doomed, surely_dies
from tetris_core.strategy.features import DEATH
from tetris_core.translation import tr
from tetris_ui.board.painting import Brush
from tetris_ui.common import widgets
from tetris_ui.common.drawing import RIGHT, SMALLEST_PIXELS, fill, text_width, write
from tetris_ui.common.row_list import RowList
from tetris_ui.context.app_context import AppContext

_ROW = 20
_RANK = 20
_PICTURE = 30
_HEAD = 8  # rows
_LEAST_ROWS = 2
_LEAST_FORECAST_ROWS = 4  # their heading and the adjustment would leave the list no spare room
_MOST_DECIMALS = 4


def telling_decimals(scores: Sequence[float]) -> int:
    """The fewest decimals that tell the head of a ranking apart, where it does not tie."""
    head = {round(score, _MOST_DECIMALS) for score in scores[:_HEAD]}
    least = 2 if all(abs(score) < 10 for score in head) else 1
    for decimals in range(least, _MOST_DECIMALS):
        if len({round(score, decimals) for score in head}) == len(head):
            return decimals
    return _MOST_DECIMALS


def share_text(value: float, decimals: int = 2) -> str:
    """A number with fixed decimals where that suits, so that a column of them can be added up."""
    if not 0.1 <= abs(value) < 100_000:
        return number_text(round(value, 9))
    return f"{value:,.{decimals}f}".replace("-", "−")


def score_text(move: Candidate | None, decimals: int = 2) -> str:
    if not (move and move.terms):  # a bot gives none
        return ""
    if move.is_forecast:
        return tr("tops out") if is_doomed(move) else whole_text(move.score)
    if move.contributions.get(DEATH):
        return tr("tops out") if surely_dies(move) else tr("may die")
    score = share_text(move.score, decimals)
    return f"≈ {score}" if move.pruned else score


def forecast_text(move: Candidate, best: Candidate) -> str:
    """Its points against the best move's, and its chance of topping out."""
    if is_doomed(move):
        return tr("tops out")
    chance = chance_text(top_out_chance(move))
    return chance if move is best else f"{difference_text(move.score - best.score)} · {chance}"


class Ranking(RowList[Candidate]):
    pointed = pyqtSignal(object)  # the row under the mouse, or None
    chosen = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__(tr("Ranked candidates"), QSize(1, _ROW))
        self._context = context
        self.rival = 1
        self._decimals = 1
        self._repaint_due = widgets.one_shot(self, 0, lambda: self._viewport.setUpdatesEnabled(True))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setMinimumHeight(_LEAST_ROWS * _ROW)

    def sizeHint(self) -> QSize:
        return QSize(100, _LEAST_ROWS * _ROW)

    def show_moves(self, moves: list[Candidate]) -> None:
        self._model.beginResetModel()
        self._decimals = telling_decimals([move.score for move in moves])
        self.rows = moves
        self._model.endResetModel()
        tip = tr("Each move's points against the best move's, and its chance of topping out soon")
        self.setToolTip(tip if moves and moves[0].is_forecast else "")
        if moves:
            self.setMinimumHeight(_ROW * (_LEAST_FORECAST_ROWS if moves[0].is_forecast else _LEAST_ROWS))

    def _score_text(self, move: Candidate) -> str:
        return forecast_text(move, self.rows[0]) if move.is_forecast else score_text(move, self._decimals)

    def row_text(self, index: int) -> str:
        move = self.rows[index]
        return f"{index + 1}. {move_in_brief(move)}  {self._score_text(move)}"

    def paint_row(self, painter: QPainter, option: Any, index: int) -> None:
        theme = self._context.theme
        move = self.rows[index]
        box = QRectF(option.rect)
        if index == self.rival:
            fill(painter, box, theme.raised)
        if self.hasFocus() and index == self.currentIndex().row():
            fill(painter, box, theme.border)
        on_board = {self.rival: theme.runner_up, 0: theme.best}
        rank = QRectF(box.left(), box.top(), _RANK, _ROW)
        write(painter, rank, str(index + 1), 12, on_board.get(index, theme.muted), RIGHT, index in on_board)
        brush = Brush(painter, theme, QPointF(), _ROW, self.devicePixelRatioF())
        picture = QRectF(box.left() + _RANK + 4, box.top() + 2, _PICTURE - 8, _ROW - 4)
        brush.silhouette(move.piece, move.rotation, picture)
        words = box.adjusted(_RANK + _PICTURE, 0, -4, 0)
        score_width = write(painter, words, self._score_text(move), 12, theme.muted, RIGHT)
        words.adjust(0, 0, -score_width - 6, 0)
        name = move_in_brief(move)
        if text_width(name, SMALLEST_PIXELS) > words.width():  # the picture shows which way up it lands
            name = step_in_brief(move.position, move.step, orientation=False)
        write(painter, words, name, 12, theme.text)

    def set_rival(self, rank: int) -> None:
        if rank != self.rival:
            self.rival = rank
            self._viewport.update()

    def repaint_later(self, ms: int) -> None:
        """Leave the rows as they look for a moment, so that their cost falls in another of a game's ticks."""
        self._viewport.setUpdatesEnabled(False)
        self._repaint_due.start(ms)

    def bring_into_view(self, rank: int) -> None:
        self.scrollTo(self._model.index(rank))

    def mouseMoveEvent(self, event: Any) -> None:
        row = self.indexAt(event.pos()).row()
        self.pointed.emit(row if row >= 0 else None)

    def leaveEvent(self, event: Any) -> None:
        self.pointed.emit(None)

    def selectionChanged(self, selected: Any, deselected: Any) -> None:
        super().selectionChanged(selected, deselected)
        self.chosen.emit()
