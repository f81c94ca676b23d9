"""A decision in words, as a ranked list, and as bars."""

from typing import Any

from PyQt5.QtCore import QAbstractTableModel, QEvent, QModelIndex, Qt, pyqtSignal
from PyQt5.QtWidgets import QHeaderView, QTreeView, QWidget

from tetris_core.decision import Candidate, Decision, advantages
from tetris_core.game.movement import Key
from tetris_core.game.routes import Route
from tetris_core.reasons import fact_gaps, faults, move_in_brief
from tetris_core.strategy.features import DEATH
from tetris_ui.board.painting import RIGHT
from tetris_ui.common.widgets import down, label, named
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.panels.gauges import Bars, DangerMeter, short_number

_HEADINGS = ("", "Move", "Score")


class _Candidates(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[Candidate] = []

    def rowCount(self, parent: Any = None) -> int:
        return 0 if parent and parent.isValid() else len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(_HEADINGS)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole and index.column() != 1:
            return RIGHT
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        move = self.rows[index.row()]
        if index.column() < 2:
            return move_in_brief(move) if index.column() else index.row() + 1
        score = "≥ " * move.pruned + short_number(move.score).lstrip("+")
        return "may die" if DEATH in move.contributions else score if move.contributions else ""


class WhyPanel(QWidget):
    picked_changed = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.decision: Decision | None = None
        self._hovered: int | None = None
        self.lead, self.keys, self.reason = label(style="lead"), label(), label(wrap=True)
        self.rivalry, self.effort = label(style="heading"), label(style="muted", wrap=True)
        self.meter, self.bars = DangerMeter(context), Bars(context)
        # Fixed sizes, so that nothing jumps as the text changes several times a second.
        for text, lines in (
            (self.lead, 1),
            (self.keys, 1),
            (self.reason, 2),
            (self.rivalry, 1),
            (self.effort, 2),
        ):
            text.setFixedHeight(17 * lines)
            text.setMinimumWidth(1)
        self._rows, self.table = _Candidates(self), named(QTreeView(), "Ranked candidates")
        self._set_up_table()
        self.keys.setToolTip("The fewest keys. The soft drop key three times over means: all the way down")
        self.setLayout(
            down(
                self.lead,
                self.keys,
                self.reason,
                self.meter,
                self.table,
                self.rivalry,
                self.bars,
                self.effort,
                spacing=5,
            )
        )
        self.show_decision(None)

    @property
    def picked(self) -> int:
        """The candidate under the mouse, or else the selected one, or else the best."""
        selected = self.table.selectedIndexes()
        row = self._hovered if self._hovered is not None else selected[0].row() if selected else 0
        return row if row < len(self._rows.rows) else 0

    def show_decision(self, decision: Decision | None, headline: str = "", otherwise: str = "") -> None:
        """`headline` and `otherwise` are shown if there is no move to explain."""
        if decision is not self.decision:
            self.decision = decision
            self._rows.beginResetModel()
            self._rows.rows = decision.candidates if decision else []
            self._rows.endResetModel()
        best = decision.best if decision else None
        self.meter.setVisible(bool(best and "risk" in best.features))
        if decision and best:
            self.lead.setText(f"Best: {move_in_brief(best)}")
            self.effort.setText(_effort(decision))
            self.meter.show_risk(0.0 if DEATH in best.contributions else best.features.get("risk", 0.0))
            self._compare()
        else:
            for text, words in (
                (self.lead, headline),
                (self.reason, otherwise),
                (self.keys, ""),
                (self.rivalry, ""),
                (self.effort, ""),
            ):
                text.setText(words)
            self.bars.show_terms({})

    def show_route(self, route: Route) -> None:
        bindings = self._context.settings.keys
        caps = [
            key_cap(bindings, Key.SOFT_DROP if key == Key.DOWN else key) * (3 if key == Key.SOFT_DROP else 1)
            for key in route
        ]
        text = f"Keys:  {'  '.join(caps)}" if caps else ""
        self.keys.setText(
            self.keys.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.keys.width())
        )

    def eventFilter(self, watched: Any, event: Any) -> bool:
        if event.type() in (QEvent.Type.MouseMove, QEvent.Type.Leave):
            row = self.table.indexAt(event.pos()).row() if event.type() == QEvent.Type.MouseMove else -1
            if (hovered := row if row >= 0 else None) != self._hovered:
                self._hovered = hovered
                self._repick()
        return False

    def _set_up_table(self) -> None:
        table: Any = self.table
        table.setModel(self._rows)
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setHeaderHidden(True)
        table.setMouseTracking(True)
        table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        table.setMinimumHeight(44)
        table.header().setStretchLastSection(False)
        table.header().setMinimumSectionSize(20)
        table.header().setSectionResizeMode(1, QHeaderView.Stretch)
        table.setColumnWidth(0, 30)
        table.setColumnWidth(2, 70)
        table.viewport().installEventFilter(self)
        table.selectionModel().selectionChanged.connect(self._repick)

    def _repick(self) -> None:
        if self._rows.rows:
            self._compare()
            self.picked_changed.emit()

    def _compare(self) -> None:
        assert self.decision is not None
        candidates, stack = self.decision.candidates, self.decision.snapshot.stack
        rank = self.picked or min(1, len(candidates) - 1)
        best, rival = candidates[0], candidates[rank]
        terms = advantages(best, rival)
        if not best.contributions:
            terms, reason = {}, "A bot gives its moves in order, and no reasons."
        else:
            reason = f"Move {rank + 1} {faults(stack, best, rival)}." if rank else "It is the only move."
        title = f"WHY 1 BEATS {rank + 1}" if rank and terms else ""
        if "risk" in best.contributions and len(best.features) == 1:
            terms = {"Log of the risk": sum(terms.values()), **fact_gaps(stack, best, rival)}
            title = f"WHAT MOVE {rank + 1} HAS MORE OF" * bool(rank)
        self.reason.setText(reason)
        self.rivalry.setText(title)
        self.bars.show_terms(terms if rank else {})


def _effort(decision: Decision) -> str:
    ms = decision.seconds * 1000
    size = f"{decision.nodes:,} placements, depth {decision.depth}, {ms:.{int(ms < 10)}f} ms"
    if decision.escaping:
        return f"{size}\nESCAPE is active: fewest holes first"
    pruning = f"Pruned to a beam of {decision.beam:,} plans" if decision.beam else "Nothing pruned"
    scope = f"{len(decision.candidates)} candidates. {pruning}" * bool(
        decision.best and decision.best.contributions
    )
    return f"{size}\n{scope if decision.final else 'The best so far; looking deeper…'}"
