"""Draws one row of the tree: its board, its score, and the link along which a maximum passes up."""

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QPainter, QPen, QPixmap

from tetris_core.explain.points import chance_text, difference_text, top_out_chance
from tetris_core.explain.reasons import is_doomed
from tetris_core.game.bitboard import stack_height
from tetris_core.translation import tr
from tetris_ui.common.drawing import SMALLEST_PIXELS, fill, in_two_lines, polygon, text_width, write
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Frame, Playout
from tetris_ui.panels.ranking import score_text
from tetris_ui.screens.search import words
from tetris_ui.screens.search.explorer import Explorer
from tetris_ui.screens.search.nodes import Connector, Node, TreeRow, has_weights

ROW_HEIGHT = 58
_PICTURE = 50
_INDENT = 16
_MOST_INDENTS = 9  # deeper rows keep their room
_MARGIN = 5
CHEVRON_WIDTH = 26
_LEAST_PICTURE_ROWS = 10


class RowPainter:
    def __init__(self, context: AppContext, explorer: Explorer) -> None:
        self._context = context
        self._explorer = explorer

    def image(
        self, row: TreeRow, ranked: bool, theme: Theme, selected: bool, width: int, ratio: float
    ) -> QPixmap:
        image = QPixmap(round(width * ratio), round(ROW_HEIGHT * ratio))
        image.setDevicePixelRatio(ratio)
        image.fill(colour(theme.raised if selected else theme.panel))
        box = QRectF(0, 0, width, ROW_HEIGHT)
        left = _MARGIN + _INDENT * min(len(row.node.path), _MOST_INDENTS)
        with QPainter(image) as painter:
            painter.setOpacity(0.45 if ranked and row.node.only_listed else 1)
            self._picture(painter, row.node, QRectF(left, 4, _PICTURE, _PICTURE))
            self._words(painter, row, ranked, box.adjusted(left + _PICTURE + 9, 3, -4, 0))
            painter.setOpacity(1)
            painter.setRenderHint(QPainter.Antialiasing)
            self._lines(painter, row, box, left)
            if row.node.parent and row.node.opens and ranked:
                self._chevron(painter, QPointF(width - CHEVRON_WIDTH / 2, ROW_HEIGHT / 2), row.is_open)
        return image

    def _picture(self, painter: QPainter, node: Node, area: QRectF) -> None:
        start = node.decision.snapshot
        if node.move:
            frame = Playout(node.move.position, [node.move.step]).frames[1]  # before its lines clear
        elif node.last_move:
            frame = Frame(node.last_move.moves[0].after.stack, start.rules.width)
        else:
            frame = Frame(start.stack, start.rules.width)
        # Siblings share a scale, unless one of them sticks out.
        rows = min(start.rules.height, max(_LEAST_PICTURE_ROWS, stack_height(start.stack) + 4))
        WellDrawing(painter, self._context.theme, area, frame, max(rows, frame.top)).draw(start.rules.height)

    def _words(self, painter: QPainter, row: TreeRow, ranked: bool, box: QRectF) -> None:
        theme = self._context.theme
        node = row.node
        line = QRectF(box.left(), box.top(), box.width(), 18)
        if node.rank and ranked:
            line.setLeft(line.left() + write(painter, line, str(node.rank), 13, theme.muted, bold=True) + 6)
        title = words.title_of(node)
        sequel = words.sequel_of(node) if ranked else ""
        if text_width(title, SMALLEST_PIXELS) > line.width():  # the move's own name comes first
            sequel = ""
        elif text_width(sequel, SMALLEST_PIXELS) > box.width():
            sequel = words.sequel_of(node, orientation=False)
        first, rest = (title, "") if sequel else in_two_lines(title, 13, line.width())
        write(painter, line, first, 13, theme.text)
        if rest:  # a row without a sequel has a line to spare
            line.translate(0, 16)
            write(painter, line, rest, 13, theme.text)

        line = QRectF(box.left(), line.bottom(), box.width() - CHEVRON_WIDTH, 18)
        for text, pixels, ink in self._figures(row, ranked):
            if text:
                line.setLeft(line.left() + write(painter, line, text, pixels, ink, bold=True) + 8)
        if sequel:
            line = QRectF(box.left(), box.top() + 36, box.width(), 16)
            write(painter, line, sequel, 11, theme.muted)

    def _figures(self, row: TreeRow, ranked: bool) -> list[tuple[str, int, str]]:
        """The score and its tags, each with its size and colour."""
        theme = self._context.theme
        node = row.node
        score = score_text(row.scored, words.decimals_for(node.decision))
        passes_up = row.branch == Connector.PASSES_UP
        figures = [(score, 13, theme.accent if passes_up or not node.parent else theme.text)]
        if not ranked and node.decision.walk:
            return figures
        if not ranked:
            if not score:
                figures.append((tr("not tried yet"), 11, theme.faint))
            elif passes_up and len(node.path) > 1:
                figures.append((tr("max so far"), 11, theme.accent))
            elif passes_up or not node.parent:
                figures.append((tr("best so far"), 11, theme.accent))
            return figures
        if passes_up and (score or node.decision.walk):
            figures.append((_passing_tag(node), 11, theme.accent))
        if (move := row.scored) and move.is_forecast and not is_doomed(move):
            best = node.parent.best_child if node.parent else None
            if best and best.move and best is not node:
                figures.append((difference_text(move.score - best.move.score), 11, theme.muted))
            figures.append(
                (tr("top-out {chance}", chance=chance_text(top_out_chance(move))), 11, theme.muted)
            )
        if rise := self._explorer.rise_of(node):
            figures.append((f"▲{rise}", 11, theme.good) if rise > 0 else (f"▼{-rise}", 11, theme.best))
        if node is self._explorer.played:
            figures.append((tr("played"), 11, theme.runner_up))
        return figures

    def _lines(self, painter: QPainter, row: TreeRow, box: QRectF, left: float) -> None:
        theme = self._context.theme
        pens = {
            Connector.NONE: QPen(Qt.PenStyle.NoPen),
            Connector.GREY: QPen(colour(theme.border), 2),
            Connector.PASSES_UP: QPen(colour(theme.accent), 2),
        }
        x = left - _INDENT / 2 - 1
        top = QPointF(x, box.top())
        fork = QPointF(x, box.center().y())
        bottom = QPointF(x, box.bottom())
        strokes = [(row.below, fork, bottom), (row.branch, fork, QPointF(left - 2, fork.y()))]
        strokes.append((row.above, top, fork))
        for outward, line in enumerate(reversed(row.passing), start=1):
            shift = QPointF(outward * _INDENT, 0)
            strokes.append((line, top - shift, bottom - shift))
        for line, start, end in strokes:
            painter.setPen(pens[line])
            painter.drawLine(start, end)
        if row.first and row.above == Connector.PASSES_UP:
            fill(painter, polygon(((0, -2), (5, 8), (-5, 8))).translated(top), theme.accent)

    def _chevron(self, painter: QPainter, centre: QPointF, is_open: bool) -> None:
        corners = ((-5, -2), (0, 3), (5, -2)) if is_open else ((-2, -5), (3, 0), (-2, 5))
        painter.setPen(QPen(colour(self._context.theme.muted), 1.8))
        painter.drawPolyline(polygon(corners).translated(centre))


def _passing_tag(node: Node) -> str:
    if node.guess:
        return tr("into the mean")
    if len(node.path) == 1 and (node.decision.escaping or not has_weights(node.move)):
        return tr("chosen")
    is_forecast_reply = (
        node.move and node.move.is_forecast and node.move.earlier
    )  # its score does not pass up
    return tr("best") if is_forecast_reply else tr("max")
