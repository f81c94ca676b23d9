"""The best move in the position: whose advice it is, and why."""

from functools import partial

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.decision import Decision
from tetris_core.explain.hands import adjustment_lines
from tetris_core.explain.names import step_in_brief
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Cells, Piece
from tetris_core.translation import tr, tr_count
from tetris_play.agents.adjustments import AdjustmentsRequest
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.requests import MoveRequest
from tetris_ui.board.scene import Scene
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.subjects import GamePosition, SearchSubject
from tetris_ui.jobs.worker import JobClient
from tetris_ui.panels.choices import player_groups
from tetris_ui.panels.overlay import Overlay, overlay_of
from tetris_ui.panels.plans import Playout
from tetris_ui.panels.strategy_panel import choose_strategy
from tetris_ui.panels.why_panel import WhyPanel
from tetris_ui.screens.position.gallery import with_clear_advised

_ADJUSTMENTS_WIDTH = 220


class AdvicePanel(QWidget):
    changed = pyqtSignal()  # `over` may now draw something else
    judge_dismissed = pyqtSignal()  # the user's own AI advises again

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._client = JobClient(self, context.kernel_loader)
        self._seen: Snapshot | None = None  # as it was asked about, before any hands committed
        self._decision: Decision | None = None
        self._words = ("", "")  # the headline and the text, when there is no move to explain
        self._clear: Playout | None = None
        self._judge: AgentConfig | None = None  # a game's, in the place of the user's own AI
        self._rules = context.play_rules
        self._named = ""  # the strategy that was last chosen here, which no rules replace
        self.circumstances = widgets.label(style="muted", wrap=True)
        self.adviser = widgets.choice(tr("Advised by"), ())
        self.hint = widgets.check_box(
            tr("Hint"), context.settings.position_hint, tr("Show the best move, and any perfect clear")
        )
        self.follow = widgets.check_box(
            tr("Follow the perfect clear"),
            context.settings.follow_clears,
            tr("Advise a perfect clear whenever the queue has one"),
        )
        self.why = WhyPanel(context)
        # The view lays this out beside the board. Its width is fixed, so that the board stays still.
        self.adjustments = widgets.label(style="muted", wrap=True, align=Qt.AlignmentFlag.AlignVCenter)
        self.adjustments.setFixedWidth(_ADJUSTMENTS_WIDTH)
        self.adjustments.hide()
        why = widgets.scrolling(widgets.down(self.why))
        choices = widgets.across(self.hint, self.follow, None, spacing=12)
        parts = (self.adviser, self.circumstances, choices, why, self.why.foot)
        self.setLayout(widgets.down(*parts, spacing=4))
        self.follow.hide()
        self.adviser.activated.connect(self._choose_adviser)
        self.hint.toggled.connect(lambda shown: context.change_settings(position_hint=shown))
        self.follow.toggled.connect(self._show)
        self.why.picked_changed.connect(self.changed)
        self.why.search_asked.connect(self._open_search)
        self._client.failed.connect(lambda message: self.say(tr("The AI failed"), message))
        context.player_changed.connect(self._name_adviser)
        context.play_rules_changed.connect(self._name_adviser)
        context.players.changed.connect(self._name_adviser)
        self.set_game(None)

    def set_game(self, position: GamePosition | None, is_new: bool = True) -> None:
        """A judge that was dismissed stays so, while its game is only edited or played on."""
        if is_new or (position is None and self._judge):
            self._judge = position.judge if position else None
            self._name_adviser()
        widgets.tell(self.circumstances, position.circumstances if position else "")

    @property
    def own_ai(self) -> AgentConfig:
        player = self._context.settings.player
        return player if player.strategy.name == self._named else self._context.player_under(self._rules)

    def set_rules(self, rules: Rules) -> None:
        self.adjustments.setVisible(rules.rule_set.frames is not None)
        if rules != self._rules:
            self._rules = rules
            self._name_adviser()

    def advise_on(self, seen: Snapshot) -> None:
        self.say(tr("Thinking…"), "")
        # Against the clock, a judge might stop short of the depth that it had in the review.
        timed = self._judge is None or len(seen.queue) < self._judge.depth
        adviser = self._judge or self.own_ai
        self.why.player = adviser
        self._seen = seen
        self._client.ask(adviser, MoveRequest(seen, timed), self._decided)

    def say(self, headline: str, words: str) -> None:
        """Show these words in the place of any advice."""
        self._client.cancel()
        self._decision = None
        self.adjustments.clear()
        self._words = (headline, words)
        self._show()

    def offer_clear(self, clear: Playout | None) -> None:
        self._clear = clear
        self.follow.setVisible(clear is not None)
        self._show()

    def over(self, scene: Scene) -> Scene:
        if clear := self._followed_clear():
            return with_clear_advised(scene, clear)
        return self._overlay().over(scene)

    @property
    def step(self) -> Step | None:
        """The move that is advised."""
        if clear := self._followed_clear():
            return clear.moves[0].step
        return self._decision.best.step if self._decision and self._decision.best else None

    @property
    def lit(self) -> Cells:
        """The cells that the advice speaks of."""
        return self._overlay().lit

    def _overlay(self) -> Overlay:
        return overlay_of(self.why.decision, self._context.settings.show_all, self.why.picked)

    def _followed_clear(self) -> Playout | None:
        return self._clear if self.follow.isChecked() else None

    def _decided(self, decision: Decision) -> None:
        self._decision = decision
        self._words = (tr("The game is over"), tr("The piece has no legal placement."))
        self._show()
        seen = decision.snapshot
        adviser = self.why.player
        if seen.rules.rule_set.frames and decision.final and decision.best and adviser and not adviser.bot:
            self._client.ask(adviser, AdjustmentsRequest(seen), partial(self._list_adjustments, seen))

    def _list_adjustments(self, seen: Snapshot, steps: dict[Piece, Step]) -> None:
        if steps:
            self.adjustments.setText("\n\n".join((tr("For each next piece"), *adjustment_lines(seen, steps))))

    def _show(self) -> None:
        clear = self._followed_clear()
        if clear:
            headline = tr_count(
                "A perfect clear in {count} piece", "A perfect clear in {count} pieces", len(clear.moves)
            )
            self.why.show_decision(None, headline, _numbered_moves(clear))
        else:
            self.why.show_decision(self._decision, *self._words)
        self.why.open_search.setEnabled(self.why.decision is not None)
        self.changed.emit()

    def _name_adviser(self) -> None:
        """List a game's judge, if any, the user's own AI, and the strategies. The first row advises."""
        self.adviser.clear()
        tip = tr("The same AI as under Play, where its depth and weights are set")
        if self._judge:
            self.adviser.addItem(tr("Judge: {player}", player=self._judge.shown_name))
            tip = tr("The AI that judges the game's mode. Your own AI is the next in the list.")
        self.adviser.setToolTip(tip)
        self.adviser.addItem(tr("Your AI: {player}", player=self.own_ai.shown_name))
        widgets.add_groups(self.adviser, player_groups(self._context, self._rules))

    def _choose_adviser(self) -> None:
        if self.adviser.currentIndex() == 0:
            return
        self._judge = None
        if name := self.adviser.currentData():
            self._named = name
            with self._context.reporting():  # a player's file may have gone
                choose_strategy(self._context, name)
            self._name_adviser()
        else:
            self._name_adviser()
            self.judge_dismissed.emit()

    def _open_search(self) -> None:
        if self.why.decision and self._seen:
            is_the_settings = self.own_ai is self._context.settings.player
            judge = self._judge or (None if is_the_settings else self.own_ai)
            subject = SearchSubject(self._seen, tr("The edited position"), judge)
            self._context.search_asked.emit(subject)


def _numbered_moves(clear: Playout) -> str:
    return "\n".join(
        f"{index + 1}. {step_in_brief(clear.position_before(index), move.step)}"
        for index, move in enumerate(clear.moves)
    )
