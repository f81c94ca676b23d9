"""A decision in words, as a ranked list, and as bars."""

import html
from typing import Any

from PyQt5.QtCore import QAbstractTableModel, QEvent, QModelIndex, Qt, pyqtSignal
from PyQt5.QtWidgets import QHeaderView, QTreeView, QWidget

from tetris_core.decision import Candidate, Decision, advantages
from tetris_core.explain.facts import Facts
from tetris_core.explain.names import move_in_brief
from tetris_core.game.movement import Key
from tetris_core.game.routes import Route
from tetris_core.strategy.features import DEATH
from tetris_core.translation import tr, tr_count
from tetris_ui.board.painting import RIGHT
from tetris_ui.common.widgets import button, down, label, named
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.panels.gauges import Bars, DangerMeter, short_number

_COLUMNS = 3  # rank, move and score


class _Candidates(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[Candidate] = []

    def rowCount(self, parent: Any = None) -> int:
        return 0 if parent and parent.isValid() else len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return _COLUMNS

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole and index.column() != 1:
            return RIGHT
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        move = self.rows[index.row()]
        if index.column() < 2:
            return move_in_brief(move) if index.column() else index.row() + 1
        return _score_text(move)


def _score_text(move: Candidate) -> str:
    if not move.terms:  # a bot gives none
        return ""
    if DEATH in move.contributions:
        return tr("may die")
    score = short_number(move.score).lstrip("+")
    return f"≥ {score}" if move.pruned else score


class WhyPanel(QWidget):
    picked_changed = pyqtSignal()
    search_asked = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.decision: Decision | None = None
        self._hovered: int | None = None
        self.lead = label(style="lead")
        self.keys = label()
        self.reason = label(wrap=True)
        self.rivalry = label(style="heading")
        self.effort = label(style="muted", wrap=True)
        self.open_search = button(
            tr("Open the search"),
            self.search_asked.emit,
            tr("See the whole tree, and how each board is scored"),
        )
        self.meter = DangerMeter(context)
        self.bars = Bars(context)
        # Fixed sizes, so that nothing jumps as the text changes several times a second.
        for text, lines in (
            (self.lead, 1),
            (self.keys, 1),
            (self.reason, 4),
            (self.rivalry, 1),
            (self.effort, 2),
        ):
            text.setFixedHeight(17 * lines)
            text.setMinimumWidth(1)
        self._rows = _Candidates(self)
        self.table = named(QTreeView(), tr("Ranked candidates"))
        self._set_up_table()
        self.keys.setToolTip(
            tr("The fewest keys. The soft drop key three times over means: all the way down")
        )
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
                self.open_search,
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
            self.lead.setText(tr("Best: {move}", move=move_in_brief(best)))
            self.effort.setText(_effort(decision))
            self.meter.show_risk(0.0 if DEATH in best.contributions else best.features.get("risk", 0.0))
            self._compare()
        else:
            self.lead.setText(headline)
            self.keys.clear()
            self.effort.clear()
            self._show_reason(otherwise)

    def show_route(self, route: Route) -> None:
        bindings = self._context.settings.keys
        caps = [
            key_cap(bindings, Key.SOFT_DROP if key == Key.DOWN else key) * (3 if key == Key.SOFT_DROP else 1)
            for key in route
        ]
        text = tr("Keys:  {keys}", keys="  ".join(caps)) if caps else ""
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
        candidates = self.decision.candidates
        rank = self.picked or min(1, len(candidates) - 1)
        if not rank:
            self._show_reason(tr("It is the only move."))
            return
        reason = self.decision.reason(candidates[rank])
        terms = {} if reason.loss.tie_break else advantages(candidates[0], candidates[rank])
        title = tr("WHY 1 BEATS {rank}", rank=rank + 1) if terms else ""
        if reason.loss.facts and len(candidates[0].features) == 1:  # a network alone has no terms to compare
            terms = {tr("Log of the risk"): sum(terms.values()), **_fact_gaps(*reason.loss.facts)}
            title = tr("WHAT MOVE {rank} HAS MORE OF", rank=rank + 1)
        self._show_reason(reason.text, title, terms)

    def _show_reason(self, text: str, title: str = "", terms: dict[str, float] | None = None) -> None:
        self.reason.setText(text)
        self.reason.setToolTip(f"<p>{html.escape(text)}</p>" if text else "")  # for one too long to fit
        self.rivalry.setText(title)
        self.bars.show_terms(terms or {})


def _fact_gaps(winner: Facts, loser: Facts) -> dict[str, int]:
    return {
        tr("Holes"): loser.holes - winner.holes,
        tr("Stack height"): loser.height - winner.height,
        tr("Bumpiness"): loser.bumpiness - winner.bumpiness,
        tr("Deepest well"): loser.well_depth - winner.well_depth,
    }


def _effort(decision: Decision) -> str:
    ms = decision.seconds * 1000
    size = tr_count(
        "{count:,} placement, depth {depth}, {ms} ms",
        "{count:,} placements, depth {depth}, {ms} ms",
        decision.nodes,
        depth=decision.depth,
        ms=f"{ms:.1f}" if ms < 10 else f"{ms:.0f}",
    )
    return f"{size}\n{_scope(decision)}"


def _scope(decision: Decision) -> str:
    if decision.escaping:
        return tr("ESCAPE is active: fewest holes first")
    if not decision.final:
        return tr("The best so far; looking deeper…")
    if not (decision.best and decision.best.terms):
        return ""
    count = len(decision.candidates)
    if decision.beam:
        return tr_count(
            "{count} candidate. Pruned to a beam of {beam:,} plans",
            "{count} candidates. Pruned to a beam of {beam:,} plans",
            count,
            beam=decision.beam,
        )
    return tr_count("{count} candidate. Nothing pruned", "{count} candidates. Nothing pruned", count)
