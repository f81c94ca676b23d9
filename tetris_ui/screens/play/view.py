"""The first screen: the game, its keys, and beside it the AI."""

import time
from bisect import bisect_left
from functools import partial

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QWidget

from tetris_core.game.events import Ending
from tetris_core.game.movement import Key
from tetris_model import BoardData
from tetris_play.agents.config import GOALS
from tetris_ui.ai.controller import SPEEDS, STEP, TURBO, AIController
from tetris_ui.board.scene import clock_text, decision_marks, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.panels.strategy_panel import StrategyPanel, choose_strategy
from tetris_ui.panels.why_panel import WhyPanel
from tetris_ui.screens.play.legend import Legend

_PANEL_MS = 80  # nobody reads faster, and the game needs the time
_GOAL_TIPS = {
    "survive": "A learned network that tops out as rarely as it can",
    "attack": "Plays for T-spins, tetrises and back to back",
    "textbook": "Six classic features and a two-piece search: the easiest to follow",
}


class PlayView(QWidget):
    def __init__(self, context: AppContext, assistant: AIController) -> None:
        super().__init__()
        self._context, self._assistant, self.paused = context, assistant, False
        self._news_at, self._panel_due = 0.0, QTimer(self)
        self._panel_due.setSingleShot(True)
        self._panel_due.timeout.connect(self._explain)
        settings = context.settings
        self.stage, self.legend = BoardWidget("The game"), Legend(context)
        self.ai_toggle = widgets.toggle("Let the AI play", style="primary")
        self.ai_toggle.setAccessibleName("AI")
        self.ai_toggle.setMinimumHeight(38)
        self.goals = {
            goal: widgets.toggle(
                goal.capitalize(), _GOAL_TIPS[goal], action=partial(choose_strategy, context, name)
            )
            for goal, name in GOALS.items()
        }
        self.speed, self._pace = (
            widgets.slider("AI speed", 0, len(SPEEDS) - 1, bisect_left(SPEEDS, settings.speed)),
            widgets.label(),
        )
        self._pace.setFixedWidth(48)
        self.step = widgets.button("Step", tip="Let the AI place one piece")
        self.hint = widgets.check_box("Hint", settings.hint, "Show the AI's advice while you play")
        self.show_all = widgets.check_box(
            "All candidates", settings.show_all, "Draw every placement, not just the top five"
        )
        self.why, self.details, self.tabs = (
            WhyPanel(context),
            StrategyPanel(context),
            widgets.tabs("About the AI"),
        )
        for page, title in ((self.why, "Why"), (self.details, "Details")):
            page.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(page, title)
        self.tabs.setCurrentIndex(int(settings.details_open))
        side = widgets.card(
            self.ai_toggle,
            widgets.across(*self.goals.values()),
            widgets.across(widgets.label("Speed", "muted"), self.speed, self._pace, self.step),
            widgets.across(self.hint, self.show_all, None, spacing=14),
            self.tabs,
        )
        self.setLayout(widgets.across(widgets.down(self.stage, self.legend, spacing=2), side, margin=10))
        self._make_ending()
        self.why.picked_changed.connect(self.refresh)
        self.show_all.toggled.connect(self._show_all_toggled)
        self.tabs.currentChanged.connect(lambda index: setattr(context.settings, "details_open", bool(index)))
        context.kernel_loader.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Draw the game as it is now."""
        assistant, model = self._assistant, self._assistant.model
        decision, now = assistant.decision, time.perf_counter()
        is_news = decision and decision.final and decision is not self.why.decision
        if is_news and now - self._news_at > _PANEL_MS / 1000:  # at once, to match the board
            self._news_at = now
            self._explain()
        elif not self._panel_due.isActive():
            self._panel_due.start(_PANEL_MS)
        scene = scene_of(model)._replace(banner=self._banner())
        if decision:
            marks = decision_marks(
                decision, self.show_all.isChecked(), self.why.picked if decision is self.why.decision else 0
            )
            ghost = None if assistant.playing else scene.ghost
            scene = scene._replace(marks=marks, ghost=ghost, advise_hold=assistant.route[:1] == (Key.HOLD,))
        self.stage.show_scene(scene)
        if not model.ending:
            self.ending.hide()

    def show_ending(self, model: BoardData, place: int | None) -> None:
        won, goal = model.ending == Ending.FINISHED, model.rules.goal
        result = clock_text(model.time_ms, 2) if won and goal.is_race else f"{model.score:,} points"
        self._verdict.setText(
            "Time's up" if won and goal.time_limit_ms else "Finished" if won else "Game over"
        )
        self._result.setText(
            f"{result} · {model.lines:,} lines" + (f"\nNumber {place} in your high scores" if place else "")
        )
        self.ending.show()

    def _make_ending(self) -> None:
        self._verdict, self._result = widgets.label(style="title"), widgets.label()
        self.again, self.review = (
            widgets.button("Play again", style="primary"),
            widgets.button("Review this game"),
        )
        self.ending = widgets.holder(
            widgets.down(self._verdict, self._result, self.again, self.review, margin=18), "floating"
        )
        for text in (self._verdict, self._result):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.stage.setLayout(widgets.down(None, widgets.across(None, self.ending, None), None))
        self.ending.hide()

    def _show_all_toggled(self, on: bool) -> None:
        self._context.settings.show_all = on
        self.refresh()

    def _banner(self) -> str:
        if self.paused and not self._assistant.model.ending:
            return f"Paused · {key_cap(self._context.settings.keys, 'pause')} to go on"
        return ""

    def _explain(self) -> None:
        assistant = self._assistant
        player, speed = assistant.player, SPEEDS[self.speed.value()]
        self.ai_toggle.setText("AI is playing · take over" if assistant.playing else "Let the AI play")
        self._pace.setText({STEP: "step", TURBO: "turbo"}.get(speed, f"{speed:g} / s"))
        self.legend.show_for(assistant.model.rules)
        for goal, control in self.goals.items():
            control.setChecked(player.strategy.name == GOALS[goal] and not player.bot)
        headline, words = self._status()
        if (
            headline or assistant.decision
        ):  # between two decisions the last one stays, so that nothing flickers
            self.why.show_decision(assistant.decision, headline, words)
            self.why.show_route(assistant.route)

    def _status(self) -> tuple[str, str]:
        assistant = self._assistant
        wanted = assistant.playing or assistant.hinting
        if (
            wanted
            and not assistant.decision
            and (note := self._context.kernel_loader.note_for(assistant.player))
        ):
            return "Thinking…", note
        if assistant.model.ending:
            return "The game is over", "Review it to see where it turned."
        if assistant.in_turbo:
            return "Turbo", "Too fast to explain. Slow down to see each choice."
        if not wanted:
            return (
                "Your move",
                "Let the AI play, or tick Hint, to see every move ranked and why the best one wins.",
            )
        return "" if self.why.decision else "Thinking…", ""
