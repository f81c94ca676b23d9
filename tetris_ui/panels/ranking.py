"""The candidates as a ranked list, each with a picture of its piece the way up that it lands."""

from typing import Any

from PyQt5.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPointF,
    QRect,
    QRectF,
    QSize,
    Qt,
    pyqtSignal,
)
from PyQt5.QtWidgets import QListView, QStyledItemDelegate, QWidget

from tetris_core.candidate import Candidate
from tetris_core.explain.names import move_in_brief, step_in_brief
from tetris_core.strategy.features import DEATH
from tetris_core.translation import tr
from tetris_ui.board.painting import RIGHT, Brush, sized_font
from tetris_ui.common import widgets
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.gauges import short_number, telling_decimals
from tetris_ui.panels.plan_drawing import fits, write

_ROW = 20
_RANK = 20
_PICTURE = 30


def score_text(move: Candidate, decimals: int) -> str:
    if not move.terms:  # a bot gives none
        return ""
    if DEATH in move.contributions:
        return tr("may die")
    score = short_number(move.score, decimals)
    return f"≈ {score}" if move.pruned else score


class _Candidates(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.moves: list[Candidate] = []
        self.decimals = 1

    def rowCount(self, parent: Any = None) -> int:
        return len(self.moves)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        move = self.moves[index.row()]
        return f"{index.row() + 1}. {move_in_brief(move)}  {score_text(move, self.decimals)}"


class _RowPainter(QStyledItemDelegate):
    """One call draws a row, where Qt's own delegate would ask the model some twenty questions."""

    def __init__(self, ranking: "Ranking", context: AppContext) -> None:
        super().__init__(ranking)
        self._ranking = ranking
        self._context = context

    def sizeHint(self, option: Any, index: QModelIndex) -> QSize:
        return QSize(1, _ROW)

    def paint(self, painter: Any, option: Any, index: QModelIndex) -> None:
        theme = self._context.theme
        ranking = self._ranking
        rank = index.row()
        move = ranking.moves[rank]
        box: QRect = option.rect
        if rank == ranking.rival:
            painter.fillRect(box, colour(theme.raised))
        if ranking.hasFocus() and index == ranking.currentIndex():
            painter.fillRect(box, colour(theme.border))
        on_board = {ranking.rival: theme.runner_up, 0: theme.best}
        painter.setFont(sized_font(12, bold=rank in on_board))
        painter.setPen(colour(on_board.get(rank, theme.muted)))
        painter.drawText(QRect(box.left(), box.top(), _RANK, _ROW), RIGHT, str(rank + 1))
        brush = Brush(painter, theme, QPointF(), _ROW, ranking.devicePixelRatioF())
        picture = QRectF(box.left() + _RANK + 4, box.top() + 2, _PICTURE - 8, _ROW - 4)
        brush.silhouette(move.piece, move.rotation, picture)
        words = QRectF(box.adjusted(_RANK + _PICTURE, 0, -4, 0))
        score_width = write(painter, words, score_text(move, ranking.decimals), 12, theme.muted, RIGHT)
        words.adjust(0, 0, -score_width - 6, 0)
        name = move_in_brief(move)
        if not fits(name, 12, words.width()):  # the picture shows which way up it lands
            name = step_in_brief(move.position, move.step, orientation=False)
        write(painter, words, name, 12, theme.text)


class Ranking(QListView):
    pointed = pyqtSignal(object)  # the row under the mouse, or None
    chosen = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.rival = 1
        self._candidates = _Candidates(self)
        self._viewport: Any = self.viewport()
        self._repaint_due = widgets.one_shot(self, 0, lambda: self._viewport.setUpdatesEnabled(True))
        widgets.named(self, tr("Ranked candidates"))
        self.setModel(self._candidates)
        self.setItemDelegate(_RowPainter(self, context))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setMinimumHeight(2 * _ROW)

    @property
    def moves(self) -> list[Candidate]:
        return self._candidates.moves

    @property
    def decimals(self) -> int:
        return self._candidates.decimals

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * _ROW)

    def show_moves(self, moves: list[Candidate]) -> None:
        self._candidates.beginResetModel()
        self._candidates.moves = moves
        self._candidates.decimals = telling_decimals([move.score for move in moves])
        self._candidates.endResetModel()

    def set_rival(self, rank: int) -> None:
        if rank != self.rival:
            self.rival = rank
            self._viewport.update()

    def repaint_later(self, ms: int) -> None:
        """Leave the rows as they look for a moment, so that their cost falls in another of a game's ticks."""
        self._viewport.setUpdatesEnabled(False)
        self._repaint_due.start(ms)

    def bring_into_view(self, rank: int) -> None:
        self.scrollTo(self._candidates.index(rank))

    def mouseMoveEvent(self, event: Any) -> None:
        row = self.indexAt(event.pos()).row()
        self.pointed.emit(row if row >= 0 else None)

    def leaveEvent(self, event: Any) -> None:
        self.pointed.emit(None)

    def selectionChanged(self, selected: Any, deselected: Any) -> None:
        super().selectionChanged(selected, deselected)
        self.chosen.emit()
