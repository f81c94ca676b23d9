"""The card beside the game: the AI's controls, and its reasons. Its widgets only mirror the game."""

import time
from functools import partial

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QCheckBox, QSizePolicy, QWidget

from tetris_core.candidate import Navigator
from tetris_core.decision import Decision
from tetris_core.game.events import Ending
from tetris_core.strategy.reading import load_strategy
from tetris_core.translation import tr
from tetris_lab.coach.goals import goal_for
from tetris_play.agents.titles import PRESETS, Preset
from tetris_play.commentary import Moment
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.subjects import SearchSubject
from tetris_ui.input.shortcuts import UNDO, shortcut_text
from tetris_ui.live.advice import as_advised
from tetris_ui.live.game import LiveGame
from tetris_ui.panels.pace_box import pace_box
from tetris_ui.panels.search_note import SearchNote
from tetris_ui.panels.strategy_panel import StrategyPanel, choose_strategy
from tetris_ui.panels.why_panel import WhyPanel
from tetris_ui.screens.play.moments import MomentLine, MomentStrip

_PANEL_MS = 80  # nobody reads faster, and the game needs the time
_STAGGER_MS = 20  # so that the board, the reason and the list are each drawn in a tick of their own
_DRAFT_MS = 400
_GRACE_MS = 400  # for which the last piece's reason stays, so that a quick search does not flicker


class AICard(QWidget):
    def __init__(self, context: AppContext, game: LiveGame) -> None:
        super().__init__()
        self._context = context
        self._game = game
        self.decision: Decision | None = None  # the one that the board is to show
        self.rival = 0  # its overruled greedy move, if it has one
        self._source: Decision | None = None  # the AI's own, which a perfect clear or a finish may overrule
        self._chosen_at = 0.0
        self._explained_at = 0.0
        self._controls_show: object = None
        self._subject: object = None
        self._explanation_due = widgets.one_shot(self, _PANEL_MS, self._explain)
        self._grace = widgets.one_shot(self, _GRACE_MS, self._show_thinking)
        self._make_widgets()
        self._show_settings()
        self._connect()

    def refresh(self) -> None:
        """Mirror the game. This runs at every tick, so it touches only what has changed."""
        game = self._game
        controls = (
            game.seat.ai_playing,
            game.ai_waiting,
            game.can_step_back,
            game.ai.wanted,
            game.ai.config,
            game.record,
            bool(game.marked_clear),
            bool(game.revisited),
            bool(game.commentary.overruled),
        )
        if controls != self._controls_show:
            self._controls_show = controls
            self._show_controls()
        self._choose_decision()
        self.moments.refresh()
        # A hint's keys follow the piece that the player moves.
        steered = game.model.active if self.decision and not game.seat.ai_playing else None
        told = self._told
        subject = (told, self._is_earlier, self._status(), steered)
        if subject != self._subject:
            self._subject = subject
            if not self._explanation_due.isActive():
                rested_ms = 1000 * (time.perf_counter() - self._explained_at)
                self._explanation_due.start(round(max(_STAGGER_MS, _PANEL_MS - rested_ms)))

    @property
    def _told(self) -> Moment | None:
        """What the panel is about. It is never a deep search's draft, which would go too soon to be read."""
        return self._game.revisited or self._game.commentary.told

    @property
    def _is_earlier(self) -> bool:
        return bool(self._game.revisited) or self._game.commentary.is_earlier

    def _choose_decision(self) -> None:
        """Take the AI's latest decision, but skip the drafts of a deep search that come too fast to see."""
        moment = self._game.revisited or self._game.commentary.in_hand
        self.rival = moment.rival if moment else 0
        if moment:
            self.decision = self._source = moment.decision
            return
        latest = self._game.ai.decision
        if latest is self._source:
            return
        now = time.perf_counter()
        is_redraft = (
            latest and self.decision and not latest.final and latest.snapshot == self.decision.snapshot
        )
        if not is_redraft or now - self._chosen_at > _DRAFT_MS / 1000:
            self._source = latest
            self.decision = latest and as_advised(self._game.ai, latest)
            self._chosen_at = now

    def _make_widgets(self) -> None:
        context = self._context
        self.ai_toggle = widgets.toggle(tr("Let the AI play"), style="primary")
        self.ai_toggle.setAccessibleName(tr("AI"))
        self.ai_toggle.setMinimumHeight(34)
        self.take_over = widgets.button(tr("Take over"), lambda: self._game.let_ai_play(False))
        self.take_over.setMinimumHeight(34)
        self.take_over.hide()
        self.back_to_game = widgets.button(tr("Back to the game"), self._game.go_on, style="primary")
        self.back_to_game.setMinimumHeight(34)
        self.back_to_game.hide()
        self.presets = {
            name: widgets.toggle(
                tr(preset.title), tr(preset.tip), action=partial(self._choose_preset, preset)
            )
            for name, preset in PRESETS.items()
        }
        self.speed = pace_box(context)
        self.step = widgets.button(tr("Step"), self._game.step, tr("Let the AI place one piece"))
        self.step_back = widgets.button(
            tr("Back"),
            self._game.step_back,
            tr("Step back a piece ({key}). The game then enters no high scores", key=shortcut_text(UNDO)),
            name=tr("Step back"),
        )
        self.hint = self._setting_box("hint", tr("Hint"), tr("Show the AI's advice while you play"))
        self.show_all = self._setting_box(
            "show_all",
            tr("Rank all moves"),
            tr("Rank every move under the well: a row for each way up, a cell at the piece's left edge"),
        )
        tip = tr("Let the hint and the AI play a perfect clear whenever one is in view")
        self.follow_clears = self._setting_box("follow_clears", tr("Follow perfect clears"), tip)
        self.advisor = widgets.label(style="muted", wrap=True, align=Qt.AlignmentFlag.AlignVCenter)
        tip = tr("Take hints from the AI that reviews this mode, and not from your own")
        self.by_mode = self._setting_box("hints_follow_mode", tr("By mode"), tip)
        self.advisor.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Preferred)
        self._advice_row = widgets.holder(widgets.across(self.advisor, self.by_mode))
        self.search_note = SearchNote(context)
        self.moment_line = MomentLine(context)
        self.why = WhyPanel(context)
        self.moments = MomentStrip(context, self._game)
        self.details = StrategyPanel(context)
        self.tabs = widgets.tabs(tr("About the AI"))
        # It scrolls on a low screen, when the notes above take its room.
        self.reasons = widgets.scrolling(widgets.down(self.moment_line, self.why, self.moments, spacing=4))
        # The check box comes and goes with each perfect clear, so it is under the text that is being read.
        why = widgets.holder(widgets.down(self.reasons, self.follow_clears, self.why.foot, spacing=4))
        for page, title in ((why, tr("Why")), (self.details, tr("Details"))):
            page.setContentsMargins(0, 6, 0, 0)
            self.tabs.addTab(page, title)
        self.tabs.setCornerWidget(widgets.holder(widgets.down(self.show_all, margin=5)))
        card = widgets.card(
            widgets.across(
                self.ai_toggle, self.back_to_game, self.take_over, self.hint, stretch=(1, 1), spacing=10
            ),
            widgets.across(
                widgets.label(tr("AI style"), "muted"), *self.presets.values(), stretch=(0, 1, 1, 1)
            ),
            widgets.across(self.speed, self.step_back, self.step, stretch=(1,)),
            self._advice_row,
            self.search_note,
            self.tabs,
        )
        self.setLayout(widgets.down(card))
        self.setFixedWidth(widgets.CARD_WIDTH)

    def _choose_preset(self, preset: Preset) -> None:
        """The beam is the preset's under any rules: a match's strategy has too wide a one for solo play."""
        beam = load_strategy(preset.strategy).beam_width(None)
        choose_strategy(self._context, preset.strategy_for(self._game.model.rules), beam=beam)

    def _setting_box(self, setting: str, text: str, tip: str) -> QCheckBox:
        """A check box that mirrors a setting."""
        context = self._context
        box = widgets.check_box(text, getattr(context.settings, setting), tip)
        box.toggled.connect(lambda on: context.change_settings(**{setting: on}))
        context.settings_changed.connect(lambda: widgets.set_checked(box, getattr(context.settings, setting)))
        return box

    def _connect(self) -> None:
        change = self._context.change_settings
        self.ai_toggle.toggled.connect(self._game.let_ai_play)
        self.why.search_asked.connect(self._open_search)
        self.tabs.currentChanged.connect(lambda index: change(details_open=bool(index)))
        self._context.settings_changed.connect(self._show_settings)
        self._context.kernel_loader.changed.connect(self._show_advisor)

    def _open_search(self) -> None:
        """Open the move that is looked back at, or else follow the live game."""
        subject = None
        if moment := self._game.revisited:
            judge = None if moment.config == self._context.settings.player else moment.config
            subject = SearchSubject(moment.searched.snapshot, moment.when(is_earlier=True), judge)
        self._context.search_asked.emit(subject)

    def _show_settings(self) -> None:
        settings = self._context.settings
        self.tabs.setCurrentIndex(int(settings.details_open))
        self._explanation_due.start(_PANEL_MS)  # the keys may have been rebound
        self._show_advisor()

    def _show_controls(self) -> None:
        playing = self._game.seat.ai_playing
        waiting = self._game.ai_waiting
        widgets.set_checked(self.ai_toggle, playing and not waiting)
        text = tr("AI is playing · take over") if playing else tr("Let the AI play")
        self.ai_toggle.setText(tr("AI is waiting · go on") if waiting else text)
        self.hint.setHidden(waiting)
        looks_back = bool(self._game.revisited)
        self.ai_toggle.setHidden(looks_back)
        self.back_to_game.setVisible(looks_back)
        self.take_over.setVisible(waiting and not looks_back)
        # They would change the game, which is not the one on show.
        self.step_back.setEnabled(self._game.can_step_back and not looks_back)
        self.step.setEnabled(not looks_back)
        self._show_advisor()

    def _show_advisor(self) -> None:
        game = self._game
        settings = self._context.settings
        modes_ai = game.ai.config if game.uses_modes_ai and game.ai.wanted else None
        player = modes_ai or settings.player
        rules = game.model.rules
        for name, button in self.presets.items():
            preset = PRESETS[name].under(rules)
            button.setText(tr(preset.title))
            button.setAccessibleName(tr(preset.title))
            button.setToolTip(tr(preset.tip))
            is_chosen = player.strategy.name == preset.strategy_for(rules)
            button.setChecked(is_chosen and player.has_depth and not modes_ai)
        self.search_note.set_in_use(game.ai.wanted, modes_ai, game.model.rules)
        self.details.set_in_use(modes_ai is None)
        looks_ahead = game.seat.ai_playing and player.has_depth and player.depth > 1
        self.moments.setVisible(looks_ahead or bool(game.commentary.overruled))
        self.follow_clears.setVisible(
            player.has_depth and (settings.follow_clears or bool(game.marked_clear))
        )
        goal = goal_for(rules)
        has_choice = game.ai.wanted and (not game.seat.ai_playing or bool(rules.game_mode.garbage_to_dig))
        self.by_mode.setVisible(goal is not None and has_choice)
        self._advice_row.setVisible(not (self.by_mode.isHidden() and player.has_depth))
        stand_in = self._context.kernel_loader.player_for(player, rules)
        if stand_in.strategy.name != player.strategy.name:
            names = {"stand_in": stand_in.strategy.name, "player": player.strategy.name}
            self.advisor.setText(tr("{stand_in}, standing in for {player}", **names))
            self.advisor.setToolTip("")
        elif goal and modes_ai:
            self.advisor.setText(tr("{player}, for {goal}", player=player.shown_name, goal=tr(goal.title)))
            self.advisor.setToolTip(tr(goal.description))
        else:
            self.advisor.setText(tr("Your AI: {player}", player=player.shown_name))
            self.advisor.setToolTip("")

    def _explain(self) -> None:
        told = self._told
        decision = told.decision if told else None
        headline, words = self._status()
        if not (headline or decision):
            if not self._grace.isActive():
                self._grace.start()
            return
        self._grace.stop()
        self._explained_at = time.perf_counter()
        if decision is not self.why.decision:
            self.why.table.repaint_later(_STAGGER_MS)
        model = self._game.model
        player = self._context.kernel_loader.player_for(
            told.config if told else self._game.ai.config, model.rules
        )
        self.why.depth_asked = player.depth if player.has_depth else 0
        self.why.player = player
        self.moment_line.show_moment(told, self._is_earlier)
        self.why.show_decision(decision, headline, words, told.rival if told else 0)
        is_a_hint = not (self._game.seat.ai_playing or self._game.revisited)
        self.why.keys.setVisible(is_a_hint)
        if is_a_hint and decision and decision.best and model.active != decision.snapshot.active:
            presses = Navigator(model.snapshot()).finesse(decision.best.step)
            self.why.keys.show_presses(presses or (), model.rules)

    def _show_thinking(self) -> None:
        if not self._told:
            self.moment_line.show_moment(None, False)
            self.why.show_decision(None, tr("Thinking…"))

    def _status(self) -> tuple[str, str]:
        if self._game.model.ending == Ending.FINISHED:
            return tr("The game is over"), tr("Review it to see what you could gain.")
        if self._game.session.over:
            return tr("The game is over"), tr("Review it to see where it turned.")
        if self._game.awaits_fix or (self._game.player_failed and self._game.ai.hinting):
            advice = tr("Mend its file and save it, and it plays on from here. Meanwhile the keys are yours.")
            return tr("The player has stopped"), advice
        if self._game.ai.in_turbo:
            return tr("Turbo"), tr("Too fast to explain. Slow down to see each choice.")
        if not self._game.ai.wanted:
            advice = tr("Let the AI play, or tick Hint, to see every move ranked and why the best one wins.")
            return tr("Your move"), advice
        return ("" if self.why.decision else tr("Thinking…")), ""
