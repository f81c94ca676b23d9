"""Two small boards side by side: how the best plan ends, and how its rival's does.

Beside each, for a network, is a strip of the seven pieces. A longer bar is a piece that would fare worse.
"""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

from PyQt5.QtCore import QEvent, QPoint, QPointF, QRectF
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QToolTip

from tetris_core.explain.names import pair_texts
from tetris_core.explain.outlook import Outlook
from tetris_core.explain.reasons import Cause
from tetris_core.explain.wording import Reason
from tetris_core.game.snapshot import Move
from tetris_core.rules.pieces import ORIENTATIONS, Cell, Piece
from tetris_core.strategy.network_kinds import POINTS_OVER_PAR
from tetris_core.translation import tr, tr_count
from tetris_ui.board.painting import Brush
from tetris_ui.common.drawing import RIGHT, write
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Frame, last_frame, rows_to_show

_HEIGHT = 128
_TITLE = 18
_FOOT = 13  # for the numbers of the lit columns
_CAPTION = 12
_GAP = 8
_LARGEST_CELL = 12
_ICON = 18
_STRIP = 36


class PlanEnd(NamedTuple):
    title: str
    moves: Sequence[Move]
    frame: Frame
    lit: frozenset[Cell] = frozenset()
    outlook: Outlook = ()


class PlanEnds(Canvas):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("How each plan ends"), _HEIGHT)
        self.ends: list[PlanEnd] = []
        self.named: set[Piece] = set()  # the pieces that the reason speaks of
        self._unit = ""  # the term as which the strips' scores are written
        self._pointed: int | None = None  # a place in the strips
        self.setMouseTracking(True)

    def show_reason(self, reason: Reason, titles: Sequence[str] = ()) -> None:
        """Show the winner's plan and the loser's, under `titles` or else under their ranks."""
        titles = titles or reason.titles
        self._unit = POINTS_OVER_PAR if reason.loss.cause == Cause.FORECAST else ""
        sides = zip(titles, reason.loss.lines, reason.lit, reason.outlooks or ((), ()), strict=True)
        self.named = {ours.piece for ours, _ in reason.misfit.pairs} if reason.misfit else set()
        self._show([PlanEnd(title, line, last_frame(line), lit, ahead) for title, line, lit, ahead in sides])

    def show_plan(self, title: str, moves: Sequence[Move]) -> None:
        """Show a plan that has no rival, or nothing if it has no moves."""
        self._show([PlanEnd(title, moves, last_frame(moves))] if moves else [])

    def tip_at(self, point: QPoint) -> str:
        if not self.ends:
            return ""
        place = self._place_at(point)
        if place is None:
            return tr_count(
                "The board after the move. Its piece is in colour, and full rows have gone.",
                "The board after {count} pieces, in colour and lettered in order. Full rows have gone.",
                len(self.ends[0].moves),
            )
        prospects = [end.outlook[place] for end in self.ends]
        scores = pair_texts(self._unit, *(each.score if each.move else 0.0 for each in prospects))
        lines = [tr("If {piece} comes next, the score of its best place:", piece=prospects[0].piece.name)]
        for end, prospect, score in zip(self.ends, prospects, scores, strict=True):
            lines.append(
                tr(
                    "{plan}: {score} (a chance of {chance:.0%})",
                    plan=end.title,
                    score=score if prospect.move else tr("tops out"),
                    chance=prospect.chance,
                )
            )
        return "\n".join((*lines, tr("A longer bar is a lower score.")))

    def event(self, event: Any) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), self.tip_at(event.pos()), self)
            return True
        return super().event(event)

    def mouseMoveEvent(self, event: Any) -> None:
        self._point_at(self._place_at(event.pos()))

    def leaveEvent(self, event: Any) -> None:
        self._point_at(None)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        lit = [self._lit(end) for end in self.ends]
        rows = rows_to_show([end.frame for end in self.ends], [cell for cells in lit for cell in cells])
        for side, (end, cells) in enumerate(zip(self.ends, lit, strict=True)):
            title, board, _ = self._boxes(side)
            ink = theme.runner_up if side else theme.best
            title.adjust(write(painter, title, end.title, 12, ink, bold=True) + _GAP, 0, 0, 0)
            write(painter, title, _cleared(end.moves), 11, theme.muted)
            drawing = WellDrawing(
                painter, theme, board, end.frame.from_row(rows.start), len(rows), flush=True
            )
            drawing.draw(end.moves[0].after.rules.height - rows.start, numbered=False)
            drawing.ring([(x, y - rows.start) for x, y in cells])
            if end.moves[1:]:
                drawing.tag_pieces(ascii_lowercase)  # numbers are the ranks of moves here
            drawing.name_columns({x for x, _ in cells}, 10)
            if end.outlook:
                self._paint_strip(painter, theme, side)
        if any(end.outlook for end in self.ends):
            caption = QRectF(0, self.height() - _CAPTION, self.width(), _CAPTION)
            write(
                painter, caption, tr("A longer bar: that piece would fit worse next"), 10, theme.muted, RIGHT
            )

    def _show(self, ends: list[PlanEnd]) -> None:
        if ends != self.ends:
            self.ends = ends
            self.update()

    def _lit(self, end: PlanEnd) -> frozenset[Cell]:
        """The cells that the reason speaks of, or the best place for the piece under the mouse."""
        if self._pointed is None or not end.outlook:
            return end.lit
        move = end.outlook[self._pointed].move
        return frozenset(move.placement.cells if move else ())

    def _point_at(self, place: int | None) -> None:
        if place != self._pointed:
            self._pointed = place
            self.update()

    def _boxes(self, side: int) -> tuple[QRectF, QRectF, QRectF]:
        """Where one plan's title, board and strip go."""
        width = (self.width() - _GAP) // 2
        title = QRectF(side * (width + _GAP), 0, width, _TITLE - 2)
        widest = _LARGEST_CELL * self.ends[side].frame.width
        board = QRectF(
            title.left() + 1,
            _TITLE,
            min(widest, width - _STRIP - 4),
            self.height() - _TITLE - _FOOT - _CAPTION,
        )
        return title, board, QRectF(board.right() + 3, _TITLE, _STRIP, board.height())

    def _place_at(self, point: QPoint) -> int | None:
        for side, end in enumerate(self.ends):
            strip = self._boxes(side)[2]
            if end.outlook and strip.adjusted(0, 0, 0, -1).contains(point):
                return int(len(ORIENTATIONS) * (point.y() - strip.top()) / strip.height())
        return None

    def _paint_strip(self, painter: QPainter, theme: Theme, side: int) -> None:
        strip = self._boxes(side)[2]
        height = strip.height() / len(ORIENTATIONS)
        brush = Brush(painter, theme, QPointF(), height, self.devicePixelRatioF())
        lengths = shortfalls([end.outlook for end in self.ends])[side]
        for place, (prospect, length) in enumerate(zip(self.ends[side].outlook, lengths, strict=True)):
            row = QRectF(strip.left(), strip.top() + place * height, _ICON, height)
            is_named = bool(side) and prospect.piece in self.named
            if is_named or place == self._pointed:
                painter.fillRect(row.adjusted(-1, 0, _STRIP - _ICON, 0), colour(theme.border))
            painter.setOpacity(1 if prospect.chance else 0.2)
            brush.silhouette(prospect.piece, 0, row)
            painter.setOpacity(1)
            bar = QRectF(row.right(), row.center().y() - 2, 1 + length * (_STRIP - _ICON - 2), 4)
            if prospect.chance:
                painter.fillRect(bar, colour(theme.warning if is_named else theme.muted))


def shortfalls(outlooks: Sequence[Outlook]) -> list[list[float]]:
    """How far each piece's score is under the highest on either board, from 0 to 1. Topping out is 1."""
    scores = [each.score for outlook in outlooks for each in outlook if each.chance and each.move] or [0.0]
    top = max(scores)
    spread = (top - min(scores)) or 1.0
    return [[min(1.0, max(0.0, (top - each.score) / spread)) for each in outlook] for outlook in outlooks]


def _cleared(moves: Sequence[Move]) -> str:
    clears = [move.clear for move in moves if move.clear.lines]
    if any(clear.perfect for clear in clears):
        return tr("perfect clear")
    if len(clears) == 1:
        return clears[0].name
    lines = sum(clear.lines for clear in clears)
    return tr_count("{count} line cleared", "{count} lines cleared", lines) if lines else ""
