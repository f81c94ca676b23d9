"""A node's evaluation as a table: value × weight = share, and the total."""

import math
from typing import Any, NamedTuple

from PyQt5.QtCore import QEvent, QObject, Qt, pyqtSignal
from PyQt5.QtWidgets import QHeaderView, QSizePolicy, QTreeWidget, QTreeWidgetItem, QWidget

from tetris_core.candidate import Term
from tetris_core.explain.names import number_text
from tetris_core.strategy.features import describe
from tetris_core.translation import tr
from tetris_play.agents.config import AgentConfig
from tetris_ui.common import widgets
from tetris_ui.common.drawing import RIGHT
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.explanation import Explanation
from tetris_ui.panels.plans import ShownPlan
from tetris_ui.screens.search import words
from tetris_ui.screens.search.nodes import Node, has_weights

_NUMBER_COLUMNS = (1, 2, 3)
_LEAST_WIDTHS = (46, 64, 62)
_CELL_PADDING = 13
_EXACT_HEIGHT = 34
_ROOM_FOR_BOARDS = 500  # in a lower panel the table needs their height
_ROUNDING = 1e-6
_HAS_PARTS = QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator
_HAS_NO_PARTS = QTreeWidgetItem.ChildIndicatorPolicy.DontShowIndicator


class Pointed(NamedTuple):
    name: str
    move: int | None  # for a move feature: which of the plan's moves to light it on


class EvaluationPanel(QWidget):
    pointed_changed = pyqtSignal(object)  # a Pointed, or None

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._plan: ShownPlan | None = None
        self._terms: tuple[Term, ...] = ()
        self._weighted = True  # False: the rows are the features that a user's player read
        self._hovered: QTreeWidgetItem | None = None
        self.headline = TextBlock(18, 13, "muted")
        self.explanation = Explanation(context)
        self.verdict = self.explanation.words
        self.exact = TextBlock(_EXACT_HEIGHT, 12, "muted")
        self._account = widgets.holder(widgets.down(self.explanation, self.exact, spacing=0))
        self.explanation.reason_changed.connect(self._show_exact)
        self.message = widgets.label(wrap=True)  # in the verdict's place; an error can be long
        self.caveat = widgets.label(style="warning", wrap=True)
        self.table: Any = widgets.named(QTreeWidget(), tr("The evaluation"))
        self._total_name = widgets.label(style="lead")
        self.total = widgets.label(style="lead", align=RIGHT)
        self.total.setFixedSize(110, 20)  # so that a new total lays nothing out again
        self.definition = widgets.label(style="muted", wrap=True)
        self.definition.setMinimumHeight(50)
        self._set_up_table()
        total = widgets.across(self._total_name, None, self.total)
        self._total_row = widgets.holder(total, "total")
        sums = widgets.down(self.table, self._total_row, self.definition, None, stretch=(1000,))
        self._sums = widgets.holder(sums)
        layout = widgets.down(
            self.headline, self._account, self.message, self.caveat, self._sums, None, spacing=6
        )
        layout.setStretchFactor(self._sums, 1000)
        self.setLayout(layout)

    def show_node(
        self, node: Node, headline: str, account: words.Account, player: AgentConfig | None = None
    ) -> None:
        """`player` is the one that searched, if it may be asked for more of its reason."""
        self.headline.setText(headline)
        if account.reason:
            self.explanation.show_reason(words.summary_of(node), account.reason, player, account.words)
        else:
            self.explanation.say(words.summary_of(node), account.words)
        self._account.show()
        self.message.hide()
        widgets.tell(self.caveat, words.caveat_on(node))
        if node.plan is not self._plan:
            move = node.scored
            self._weighted = has_weights(move)
            read = tuple(Term(name, value, 0.0, 0.0) for name, value in node.features_read.items())
            score = words.total_text(move.terms) if move and move.terms else None
            self._fill(node.plan, move.terms if move and self._weighted else read, score)

    def show_words(self, headline: str, text: str) -> None:
        self.headline.setText(headline)
        self._account.hide()
        widgets.tell(self.message, text)
        self.caveat.hide()
        self._fill(None, (), None)

    def stop_pointing(self) -> None:
        self._hovered = None
        self.table.clearSelection()
        self._point()

    def resizeEvent(self, event: Any) -> None:
        self.explanation.show_boards(self.height() >= _ROOM_FOR_BOARDS)
        self._fit_account()

    def eventFilter(self, watched: QObject | None, event: Any) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(None)
        return False

    def _show_exact(self) -> None:
        reason = self.explanation.reason
        self.exact.setText(reason.text if reason else "")
        self._fit_account()

    def _fit_account(self) -> None:
        self.exact.grow_from(_EXACT_HEIGHT)
        self._account.setFixedHeight(self.explanation.height() + self.exact.height())

    def _set_up_table(self) -> None:
        table = self.table
        table.setHeaderLabels([tr("Feature"), tr("Value"), tr("× Weight"), tr("= Share")])
        table.setUniformRowHeights(True)
        table.setIndentation(12)
        table.setObjectName("terms")
        table.setMouseTracking(True)
        # It scrolls where room is short. With a height of its own it would cover the words above it.
        table.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Ignored)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = table.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.Stretch)
        for column in _NUMBER_COLUMNS:
            table.headerItem().setTextAlignment(column, RIGHT)
        table.viewport().installEventFilter(self)
        table.itemEntered.connect(self._hover)
        table.viewportEntered.connect(lambda: self._hover(None))
        table.itemSelectionChanged.connect(self._selected)
        table.itemExpanded.connect(self._fill_parts)
        table.itemExpanded.connect(self._fit_table)
        table.itemCollapsed.connect(self._fit_table)

    def _fill(self, plan: ShownPlan | None, terms: tuple[Term, ...], score: str | None) -> None:
        """Show the terms. Rows are used again, so that a feature stays selected from node to node."""
        table = self.table
        self._plan = plan
        self._terms = terms
        table.blockSignals(True)
        self._resize(table.invisibleRootItem(), len(terms))
        for place, term in enumerate(terms):
            item = table.topLevelItem(place)
            feature = describe(term.name)
            _set_texts(item, feature.label, term)
            if self._weighted and plan and plan.candidate and plan.candidate.depth > 1 and self._parts(term):
                item.setChildIndicatorPolicy(_HAS_PARTS)
                if item.isExpanded():
                    self._fill_parts(item)
            else:
                item.setChildIndicatorPolicy(_HAS_NO_PARTS)
                self._resize(item, 0)
        table.blockSignals(False)
        self._fit_table()
        heading = tr("Forecast") if self._is_forecast else tr("Feature")
        table.headerItem().setText(0, heading if self._weighted else tr("Features that it read"))
        for column in _NUMBER_COLUMNS[1:]:
            table.setColumnHidden(column, not self._weighted)
        self._total_name.setText(tr("Total: the plan's score") if self._weighted else tr("Its score"))
        self.total.setText(score or "")
        self._total_row.setVisible(score is not None)
        table.setVisible(bool(terms))
        self.definition.setVisible(bool(terms))
        self._sums.setVisible(bool(terms) or score is not None)
        self._point()

    @property
    def _is_forecast(self) -> bool:
        return bool(self._plan and self._plan.candidate and self._plan.candidate.is_forecast)

    def _fit_table(self) -> None:
        """Make the columns as wide as their numbers, and the table no taller than its rows."""
        table = self.table
        features = [table.topLevelItem(place) for place in range(table.topLevelItemCount())]
        # The header could size the columns, but it measures every cell at each change.
        for column, least in zip(_NUMBER_COLUMNS, _LEAST_WIDTHS, strict=True):
            longest = max((item.text(column) for item in features), key=len, default="")
            width = table.fontMetrics().horizontalAdvance(longest) + _CELL_PADDING
            table.setColumnWidth(column, max(least, width))
        rows = len(features) + sum(item.childCount() for item in features if item.isExpanded())
        table.setMaximumHeight(
            table.header().sizeHint().height() + rows * max(0, table.sizeHintForRow(0)) + 4
        )

    def _resize(self, parent: Any, rows: int) -> None:
        while parent.childCount() > rows:
            self._hovered = None
            parent.takeChild(parent.childCount() - 1)
        while parent.childCount() < rows:
            item = QTreeWidgetItem(parent)
            for column in _NUMBER_COLUMNS:
                item.setTextAlignment(column, RIGHT)

    def _fill_parts(self, item: Any) -> None:
        term = self._terms[self.table.indexOfTopLevelItem(item)]
        parts = self._parts(term) if item.childIndicatorPolicy() == _HAS_PARTS else []
        self._resize(item, len(parts))
        for place, (name, value) in enumerate(parts):
            _set_texts(item.child(place), name, term._replace(value=value, share=value * term.weight))

    def _parts(self, term: Term) -> list[tuple[str, float]]:
        """What each of the plan's pieces adds to a move feature.

        There are none if they do not add up to the term, as when an edited search weighs pieces unequally.
        """
        assert self._plan
        feature = describe(term.name)
        if not (feature.of_move and feature.is_plain):
            return []
        measure = feature.measure
        parts = [
            (tr("piece {number}, {piece}", number=number, piece=move.placement.piece.name), measure(move))
            for number, move in enumerate(self._plan.moves, start=1)
        ]
        rest = term.value - math.fsum(value for _, value in parts)
        if self._plan.averaged:
            return [*parts, (tr("unseen pieces"), round(rest, 9))]
        return parts if abs(rest) < _ROUNDING else []

    def _hover(self, item: QTreeWidgetItem | None) -> None:
        self._hovered = item
        self._point()

    def _selected(self) -> None:
        for item in self.table.selectedItems():
            if item.childIndicatorPolicy() == _HAS_PARTS:
                item.setExpanded(True)
        self._hover(None)

    def _point(self) -> None:
        item = self._hovered or next(iter(self.table.selectedItems()), None)
        if not (item and self._plan):
            if self._is_forecast:
                self.definition.setText(tr("Point at a row to read what it means. A share is in points."))
            else:
                self.definition.setText(tr("Point at a feature to see what it counts on the board."))
            self.pointed_changed.emit(None)
            return
        parent = item.parent()
        term = self._terms[self.table.indexOfTopLevelItem(parent or item)]
        feature = describe(term.name)
        lines = [tr("{feature}: {meaning}", feature=feature.label, meaning=feature.meaning)]
        move = None
        if feature.of_move and not self._weighted:
            move = self._plan.own_move
        elif feature.of_move:
            values = [value for _, value in self._parts(term)]
            move = parent.indexOfChild(item) if parent else _telling_move(values, self._plan)
            if not values:
                lines.append(tr("This search does not simply add it up piece by piece."))
            elif len(values) > 1:
                parts = " + ".join(map(number_text, values))
                lines.append(tr("Piece by piece: {parts} = {sum}", parts=parts, sum=number_text(term.value)))
        self.definition.setText("\n".join(lines))
        self.pointed_changed.emit(Pointed(term.name, move))


def _telling_move(values: list[float], plan: ShownPlan) -> int:
    """The node's own move, unless only another adds to the feature."""
    counted = [move for move, value in enumerate(values[: len(plan.moves)]) if value]
    return counted[0] if counted and plan.own_move not in counted else plan.own_move


def _set_texts(item: QTreeWidgetItem, name: str, term: Term) -> None:
    for column, text in enumerate(words.term_texts(name, term)):
        item.setText(column, text)
