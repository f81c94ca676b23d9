"""A decision as one 16:9 picture in large type: the position, three moves, one evaluation and the reason."""

import math
from pathlib import Path

from PyQt5.QtCore import QRect, QRectF
from PyQt5.QtGui import QFont, QPainter, QPen

from tetris_core.candidate import Term
from tetris_core.explain.look_ahead import first_rival
from tetris_core.strategy.features import describe
from tetris_core.translation import join_sentences, tr, tr_count
from tetris_ui.common.drawing import (
    CENTRE,
    LEFT,
    RIGHT,
    WRAPPED,
    polygon,
    wrapped_font,
    write,
)
from tetris_ui.common.picture import save_picture
from tetris_ui.common.theme import Theme, colour
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Frame
from tetris_ui.panels.ranking import score_text, share_text
from tetris_ui.screens.search import words
from tetris_ui.screens.search.nodes import Node, has_weights

_PAGE = QRect(0, 0, 1920, 1080)
_MARGIN = 70
_MOVES = 3
_BOARD_WIDTH = 270
_BOARDS_LEFT = _MARGIN - 16
_TABLE_LEFT = 1170
_TABLE_ROWS = 10
_TABLE_COLUMNS = ((0, 300, LEFT), (290, 100, RIGHT), (390, 140, RIGHT), (530, 150, RIGHT))  # left and width


class Slide:
    def __init__(self, root: Node, selected: Node, subtitle: str, theme: Theme) -> None:
        """It explains the first move of the selected node's plan."""
        assert root.children
        self._root = root
        self._explained = root.nearest(selected.path[:1]) if selected.path else root.children[0]
        if not self._explained.move:  # a piece that was supposed before any move
            self._explained = root.children[0]
        self._moves = [node for node in root.children if node.move][:_MOVES]
        cited = self._explained  # the move that the reason speaks of, beside the best
        if cited.rank == 1 and len(root.decision.candidates) > 1:
            cited = root.children[first_rival(root.decision.candidates, root.decision.escaping)]
        if cited not in self._moves:
            self._moves[-1] = cited
        self._subtitle = subtitle
        self._theme = theme

    def save(self, path: Path) -> None:
        """Write the slide as SVG if the name ends in .svg, and otherwise as PNG."""
        save_picture(path, _PAGE, self._paint, tr("A decision of Tetris AI"))

    def _paint(self, painter: QPainter) -> None:
        theme = self._theme
        width = _PAGE.width() - 2 * _MARGIN
        painter.fillRect(_PAGE, colour(theme.panel))
        title = tr("The AI chooses: {move}", move=words.title_of(self._moves[0]))
        write(painter, QRectF(_MARGIN, 44, width, 76), title, 56, theme.text, bold=True)
        write(painter, QRectF(_MARGIN, 120, width, 44), self._subtitle, 30, theme.muted)
        self._branches(painter)
        tallest = max(node.plan.at_a_glance().top for node in self._moves)
        rows = max(tallest, min(self._root.plan.start.rules.height, max(14, tallest + 1)))
        self._position(painter, rows)
        for column, node in enumerate(self._moves, start=1):
            self._move(painter, node, column, rows)
        if self._explained.move and self._explained.rank and has_weights(self._explained.move):
            self._table(painter, self._explained.move.terms)
        reason = join_sentences((words.verdict_on(self._explained), words.escape_note(self._root.decision)))
        _paragraph(painter, QRectF(_MARGIN, 910, width, 140), reason, 34, theme.text, LEFT)

    def _branches(self, painter: QPainter) -> None:
        theme = self._theme
        start = _band(0, 0, 0).center().x()
        for column in range(len(self._moves), 0, -1):
            x = _band(column, 0, 0).center().x()
            corners = ((start, 250), (start, 212), (x, 212), (x, 250))
            painter.setPen(QPen(colour(theme.accent), 6) if column == 1 else QPen(colour(theme.border), 4))
            painter.drawPolyline(polygon(corners))

    def _position(self, painter: QPainter, rows: int) -> None:
        theme = self._theme
        seen = self._root.decision.snapshot
        write(painter, _band(0, 256, 52), tr("Now"), 42, theme.text, CENTRE, bold=True)
        pieces = [tr("{piece} to play", piece=seen.queue[0].name)]
        if seen.hold:
            pieces.append(tr("{piece} in hold", piece=seen.hold.name))
        _paragraph(painter, _band(0, 312, 100), "\n".join(pieces), 27, theme.text, CENTRE)
        self._board(painter, Frame(seen.stack, seen.rules.width), 0, rows)
        if seen.previews:
            coming = tr("Next: {pieces}", pieces=" ".join(piece.name for piece in seen.previews))
            _paragraph(painter, _band(0, 824, 64), coming, 22, theme.muted, CENTRE)

    def _move(self, painter: QPainter, node: Node, column: int, rows: int) -> None:
        theme = self._theme
        ink = theme.accent if node.rank == 1 else theme.text
        score = score_text(node.move, words.decimals_for(node.decision))
        write(painter, _band(column, 256, 52), score, 42, ink, CENTRE, bold=True)
        _paragraph(painter, _band(column, 312, 100), words.headline_of(node), 27, theme.text, CENTRE)
        self._board(painter, node.plan.at_a_glance(), column, rows)
        _paragraph(painter, _band(column, 824, 64), _how_scored(node), 22, theme.muted, CENTRE)

    def _board(self, painter: QPainter, frame: Frame, column: int, rows: int) -> None:
        drawing = WellDrawing(
            painter, self._theme, _band(column, 420, 372).adjusted(6, 0, -6, 0), frame, rows
        )
        drawing.draw(self._root.plan.start.rules.height)
        drawing.number_columns(min(20, int(drawing.size * 0.7)))

    def _table(self, painter: QPainter, terms: tuple[Term, ...]) -> None:
        theme = self._theme
        width = _PAGE.width() - _MARGIN - _TABLE_LEFT
        rank = self._explained.rank
        if self._explained.plan.averaged:
            title = tr("The mean evaluation of move {rank}", rank=rank)
        else:
            title = tr("The evaluation of move {rank}", rank=rank)
        write(painter, QRectF(_TABLE_LEFT, 190, width, 44), title, 32, theme.text, bold=True)

        def row(top: float, texts: tuple[str, ...], pixels: int, ink: str, bold: bool = False) -> None:
            for text, (left, column_width, align) in zip(texts, _TABLE_COLUMNS, strict=True):
                box = QRectF(_TABLE_LEFT + left, top, column_width, 50)
                write(painter, box, text, pixels, ink, align, bold)

        heading = (
            tr("Forecast") if self._explained.move and self._explained.move.is_forecast else tr("Feature")
        )
        row(244, (heading, tr("Value"), tr("× Weight"), tr("= Share")), 24, theme.muted)
        top = 296
        for texts in _table_texts(terms):
            row(top, texts, 28, theme.text)
            top += 50
        painter.fillRect(QRectF(_TABLE_LEFT, top + 6, width, 3), colour(theme.border))
        total = words.total_text(terms)
        row(top + 16, (tr("Total"), "", "", total), 32, theme.text, bold=True)


def _band(column: int, top: float, height: float) -> QRectF:
    """A box across one column. The position has column 0, and the moves follow it."""
    return QRectF(_BOARDS_LEFT + column * _BOARD_WIDTH + 8, top, _BOARD_WIDTH - 16, height)


def _how_scored(node: Node) -> str:
    plan = node.plan
    lines = sum(frame.cleared for frame in plan.frames)
    if not has_weights(node.move):
        return ""
    if plan.averaged:
        return tr("A mean over the unseen pieces that follow")
    if lines:
        return tr_count("Scored after the lit line clears", "Scored after the {count} lit lines clear", lines)
    return tr("Scored as it stands")


def _table_texts(terms: tuple[Term, ...]) -> list[tuple[str, ...]]:
    """The weightiest terms, and the rest as one row, so that the column still adds up."""
    ranked = sorted(terms, key=lambda term: -abs(term.share))
    shown = ranked if len(ranked) <= _TABLE_ROWS else ranked[: _TABLE_ROWS - 1]
    rows = [words.term_texts(describe(term.name).label, term) for term in shown]
    if rest := ranked[len(shown) :]:
        share = math.fsum(term.share for term in rest)
        rows.append((tr("{count} others", count=len(rest)), "", "", share_text(share)))
    return rows


def _paragraph(painter: QPainter, box: QRectF, text: str, pixels: int, ink: str, align: int) -> None:
    """Draw wrapped text, in type as large as fits."""
    painter.setFont(wrapped_font(QFont(), text, pixels, box))
    painter.setPen(colour(ink))
    painter.drawText(box, align | WRAPPED, text)
