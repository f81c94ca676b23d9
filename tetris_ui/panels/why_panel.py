"""A decision in words and boards, as a ranked list, and on request as the numbers that decided it."""

import math
from typing import Any

from PyQt5.QtCore import QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QWidget

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.explain.look_ahead import first_rival
from tetris_core.explain.names import number_text
from tetris_core.explain.points import chance_text, top_out_chance, whole_text
from tetris_core.explain.wording import Reason
from tetris_core.strategy.features import DEATH, PLAYER_SCORE
from tetris_core.translation import tr, tr_count
from tetris_play.agents.config import AgentConfig
from tetris_ui.common import widgets
from tetris_ui.common.drawing import RIGHT, fill, write
from tetris_ui.common.text_block import TextBlock
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas
from tetris_ui.panels.clear_advice import ClearAdvice
from tetris_ui.panels.comparison import Comparison
from tetris_ui.panels.explanation import Explanation
from tetris_ui.panels.key_row import KeyRow
from tetris_ui.panels.overlay import ties_before
from tetris_ui.panels.ranking import Ranking, share_text

_TERMS_HEIGHT = 128  # which the sentences and the bars share, so that the list below never moves
_ADJUSTMENT_HEIGHT = 32
_HEADING_HEIGHT = 13
_GAP = 4
_LOWEST_SHOWN = -20.0  # the risk at which the meter is empty


class RiskMeter(Canvas):
    """Shows the network's output as a score. As odds it would hold only for the rules of its training."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("Risk score"), 28)
        self.risk: float | None = _LOWEST_SHOWN
        self._chance: float | None = None  # a forecast's, which does hold for the game in play

    def show_move(self, best: Candidate) -> None:
        """Show the best move's risk. It is None if even that plan tops out."""
        self._chance = top_out_chance(best) if best.is_forecast else None
        if self._chance is None:
            risk = next(
                (term.value for term in best.terms if term.name == "risk"), best.features.get("risk", 0.0)
            )
            self.risk = None if DEATH in best.contributions else risk
            is_the_score = math.isclose(best.score, -risk)
            self.setAccessibleName(
                tr("Risk (a move's score is minus this)") if is_the_score else tr("Risk score")
            )
            self.setToolTip(tr("The network's score for the last board of the best plan. Lower is safer"))
        else:
            self.risk = math.log(self._chance) if self._chance > 0 else _LOWEST_SHOWN
            self.setAccessibleName(tr("Chance of topping out"))
            self.setToolTip(tr("After the best move, within the next few dozen pieces"))
        self.setAccessibleDescription(self._text())
        self.update()

    def _text(self) -> str:
        if self._chance is not None:
            return chance_text(self._chance)
        return tr("tops out") if self.risk is None else share_text(self.risk, 2)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        share = min(1.0, max(0.03, 1 - (self.risk or 0.0) / _LOWEST_SHOWN))
        ink = theme.good if share < 0.65 else theme.warning if share < 0.85 else theme.best
        line = QRectF(0, 0, self.width(), 16)
        write(painter, line, self.accessibleName(), 12, theme.muted)
        write(painter, line, self._text(), 12, theme.text, RIGHT)
        fill(painter, QRectF(0, 20, self.width(), 6), theme.raised, radius=3)
        fill(painter, QRectF(0, 20, self.width() * share, 6), ink, radius=3)


class Terms(QWidget):
    """A reason with its features' names and exact values. A layout would be redone for each."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.words = TextBlock(_TERMS_HEIGHT, 12, "muted")
        self.bars = Comparison(context)
        self.words.setParent(self)
        self.bars.setParent(self)
        self.setFixedHeight(_TERMS_HEIGHT)

    def show_reason(self, reason: Reason | None) -> None:
        is_a_tie = reason and reason.loss.tie_break
        score = ""
        if reason and is_a_tie:
            rival = reason.loss.plans[1]
            score = whole_text(rival.score) if rival.is_forecast else number_text(rival.score)
        self.words.setText(reason.text if reason else "")
        self.bars.show_reason(reason, score and tr("A tie: both score {score}", score=score))
        self._fit()

    def resizeEvent(self, event: Any) -> None:
        self._fit()

    def _fit(self) -> None:
        """Put the bars right under the sentences."""
        room = _TERMS_HEIGHT - _GAP - self.bars.needed_height
        height = min(room, self.words.full_height(self.width()))
        self.words.setFixedSize(self.width(), height)
        self.bars.setGeometry(0, height + _GAP, self.width(), self.bars.needed_height)


class WhyPanel(QWidget):
    """Every part has a fixed size, so that nothing jumps as decisions come."""

    picked_changed = pyqtSignal()
    search_asked = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.decision: Decision | None = None
        self.depth_asked = 0  # of a search that has a time limit, and may stop short
        self.player: AgentConfig | None = None  # whose decisions these are
        self._pointed: int | None = None
        self._rival = 0
        self.explanation = Explanation(context)
        self.lead = self.explanation.lead
        self.reason = self.explanation.words
        self.adjustment = TextBlock(_ADJUSTMENT_HEIGHT, 12)
        self.keys = KeyRow(context)
        self.terms = Terms(context)
        self.meter = RiskMeter(context)
        self.heading = TextBlock(_HEADING_HEIGHT, 10, "muted", align=RIGHT)
        self.heading.setText(tr("Points behind · chance of topping out"))
        self.table = Ranking(context)
        self.effort = TextBlock(32, 11, "muted")
        self.open_search = widgets.button(
            tr("Open the search"),
            self.search_asked.emit,
            tr("See the whole tree, and how each board is scored"),
        )
        self.numbers = widgets.toggle(tr("Numbers"), tr("Show the numbers that decided"))
        self._numbers = widgets.holder(widgets.down(self.terms, self.meter, self.effort, spacing=_GAP))
        # The view lays these out under whatever scrolls, so that Numbers does not push its own button away.
        self.foot = widgets.across(self.numbers, self.open_search)
        parts = (self.explanation, self._numbers, self.keys, self.heading, self.table, self.adjustment)
        self.setLayout(widgets.down(*parts, spacing=_GAP))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # or the card is drawn behind each change
        self.table.pointed.connect(self._point_at)
        self.table.chosen.connect(self._repick)
        self.explanation.reason_changed.connect(self._show_terms)
        self.numbers.toggled.connect(self._show_terms)
        self._numbers.hide()
        self.meter.hide()
        self.adjustment.hide()
        self.heading.hide()

    @property
    def picked(self) -> int:
        """The candidate under the mouse, or else the selected one, or else the best."""
        row = self._pointed
        if row is None:
            row = next((index.row() for index in self.table.selectedIndexes()), 0)
        return row if row < len(self.table.rows) else 0

    def show_decision(
        self, decision: Decision | None, headline: str = "", otherwise: str = "", rival: int = 0
    ) -> None:
        """`headline` and `otherwise` are shown if there is no move to explain.

        `rival` is the index of the move to compare while none is picked, if not the first that differs.
        """
        self._rival = rival
        if decision is not self.decision:
            self.decision = decision
            self.table.show_moves(decision.candidates if decision else [])
        best = decision.best if decision else None
        self.meter.setVisible(bool(best and (best.is_forecast or "risk" in best.features)))
        self.keys.show_move(best)
        self.adjustment.setText(decision.adjustment if decision else "")
        if decision and best:
            self.adjustment.setVisible(bool(self.adjustment.text()))
            self.heading.setVisible(best.is_forecast)
            self.effort.setText(_effort(decision, self.depth_asked))
            self.meter.show_move(best)
            self._compare(decision)
        else:
            self.heading.hide()
            self.effort.setText("")
            self.explanation.say(headline, otherwise)

    def point_at(self, rank: int | None) -> None:
        """Pick a row of the list, as the mouse would."""
        self._point_at(rank)
        self.table.bring_into_view(self.picked)

    def paintEvent(self, event: Any) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colour(self._context.theme.panel))

    def _show_terms(self) -> None:
        """The numbers take the place of the boards, if they are asked for and there are any."""
        shown = self.numbers.isChecked() and bool(self.explanation.ends.ends)
        if shown:
            self.terms.show_reason(self.explanation.reason)
        self.explanation.show_boards(not shown)
        self._numbers.setVisible(shown)

    def _point_at(self, rank: int | None) -> None:
        if rank != self._pointed:
            self._pointed = rank
            self._repick()

    def _repick(self) -> None:
        if self.decision and self.decision.best:
            self._compare(self.decision)
            self.picked_changed.emit()

    def _compare(self, decision: Decision) -> None:
        best = decision.candidates[0]
        if isinstance(decision, ClearAdvice):
            self.table.set_rival(self.picked)
            self.explanation.say(best.summary, decision.text)
            return
        if len(decision.candidates) == 1:
            self.explanation.say(best.summary, why_alone(decision), best.moves)
            return
        rank = self.picked or self._rival or first_rival(decision.candidates, decision.escaping)
        self.table.set_rival(rank)
        look_ahead = decision.look_ahead if rank == self._rival else None
        if look_ahead and look_ahead.reason and look_ahead.reason.rank == rank + 1:
            reason = look_ahead.reason
            preface = look_ahead.first_sight
        else:
            reason = decision.reason(decision.candidates[rank])
            preface = "" if self.picked or self._rival else ties_before(rank + 1)
        self.explanation.show_reason(best.summary, reason, self.player if decision.final else None, preface)


def why_alone(decision: Decision) -> str:
    if not decision.candidates[0].terms:
        return tr("The player named this move and gave no scores, so there is nothing to compare.")
    if decision.snapshot.hands.opening and not decision.skipped:
        return tr("It is the only move that the hands have left.")
    return tr("No other move has a score.") if decision.skipped else tr("It is the only move.")


def _effort(decision: Decision, depth_asked: int) -> str:
    """Two lines, each short enough not to wrap."""
    ms = decision.seconds * 1000
    size = tr_count(
        "{count:,} placement, {ms}\u00a0ms",
        "{count:,} placements, {ms}\u00a0ms",
        decision.nodes,
        ms=f"{ms:.1f}" if ms < 10 else f"{ms:.0f}",
    )
    return f"{_scope(decision, depth_asked)}\n{size}"


def _scope(decision: Decision, depth_asked: int) -> str:
    depth = decision.depth
    count = len(decision.candidates)
    if not (decision.best and decision.best.terms):
        return ""
    if PLAYER_SCORE in decision.best.contributions:
        return tr("{count} of {legal} moves scored", count=count, legal=count + decision.skipped)
    if decision.skipped:
        return tr("{count} of {legal} moves searched", count=count, legal=count + decision.skipped)
    if decision.best.is_forecast:
        return (
            tr("The likely moves searched {depth} pieces deep", depth=decision.best.depth)
            if decision.best.depth > 1
            else ""
        )
    if decision.escaping:
        return tr("Escape: fewest holes first")
    if not decision.final:
        return tr("{depth}-piece plans, looking further…", depth=depth)
    if depth < depth_asked:
        return tr("Out of time at {depth} of {asked} pieces", depth=depth, asked=depth_asked)
    if decision.beam:
        return tr("{depth}-piece plans, the best {beam:,} kept", depth=depth, beam=decision.beam)
    return tr_count(
        "{depth}-piece plans, {count} move", "{depth}-piece plans, all {count} moves", count, depth=depth
    )
