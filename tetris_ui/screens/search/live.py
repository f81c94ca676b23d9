"""Follows the live game, and has the buttons that pause and step it."""

from PyQt5.QtWidgets import QWidget

from tetris_core.game.snapshot import Snapshot
from tetris_core.translation import tr
from tetris_play.commentary import Moment
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.subjects import SearchSubject
from tetris_ui.live.game import LiveGame
from tetris_ui.screens.search.explorer import Explorer

_TURBO_REST_MS = 5000  # between two trees of a game in turbo, which has no commentary to follow


class LiveBar(QWidget):
    def __init__(self, context: AppContext, game: LiveGame, explorer: Explorer) -> None:
        super().__init__()
        self._context = context
        self._game = game
        self._explorer = explorer
        self._following = False
        self._shown: object = None  # tells whether the game has moved on since
        self._button_states: tuple[bool, ...] = ()
        self._shown_at_ms = 0.0
        self.back = widgets.button(tr("Step back"), game.step_back, tr("Take back one piece"))
        self.play = widgets.button(tr("Let the AI go on"), self.toggle, tr("Play or pause the game (Space)"))
        self.play.setMinimumWidth(self.play.sizeHint().width())
        self.step = widgets.button(tr("Step"), game.step, tr("Let the AI place one piece"))
        self.setLayout(widgets.across(self.back, self.play, self.step))
        game.changed.connect(self._follow_game)

    @property
    def running(self) -> bool:
        commentary = self._game.commentary
        return commentary.plays_on and not commentary.awaits_watcher

    @property
    def game_over(self) -> bool:
        return self._following and self._game.session.over

    def follow(self, following: bool) -> None:
        self._following = following
        self._shown = None
        self._follow_game()

    def toggle(self) -> None:
        if self.running:
            self._game.session.set_paused(True)
        elif not self._game.session.over:
            self._game.let_ai_play(True)

    def settle(self) -> None:
        """Pause, and show the piece that the game has come to, which is the one that new weights rank."""
        if self._following and self.running:
            self._game.session.set_paused(True)

    def hold_still(self) -> None:
        """Pause, and keep the tree that the user is looking into, even if the game is further on."""
        if self._following and self.running:
            self._following = False
            self._game.session.set_paused(True)
            self._explorer.stop()
            self._shown = self._situation()
            self._following = True
            self._show_buttons()

    def _situation(self) -> object:
        model = self._game.model
        return (model, model.pieces, model.stack, model.ending, self._game.ai.config)

    def _follow_game(self) -> None:
        if not self._following:
            return
        self._show_buttons()
        game = self._game
        if self.running and not game.ai.in_turbo:
            if game.commentary.told:
                self._follow_commentary(game.commentary.told)
            return
        rests = self._shown and game.ai.elapsed_ms < self._shown_at_ms + _TURBO_REST_MS
        if self.running and (rests or self._explorer.deciding):
            return
        if (situation := self._situation()) == self._shown:
            return
        decision = game.ai.decision
        if not game.session.over:
            game.note_advice()
        if game.session.over:
            self._explorer.clear()
        elif decision and decision.final:
            self._explorer.search(self._subject(decision.snapshot), decision)
        elif game.ai.wanted and not game.ai.in_turbo:
            return  # the game's own decision is on its way
        else:
            self._explorer.search(self._subject(game.model.snapshot()))
        self._shown = situation
        self._shown_at_ms = game.ai.elapsed_ms

    def _follow_commentary(self, told: Moment) -> None:
        is_earlier = self._game.commentary.is_earlier
        if (told, is_earlier) != self._shown:
            self._shown = (told, is_earlier)
            self._game.note_advice()
            subject = self._subject(told.decision.snapshot)
            if is_earlier:
                subject = subject._replace(
                    title=tr("The live game, earlier: piece {number:,}", number=told.number)
                )
            self._explorer.search(subject, told.searched)

    def _subject(self, seen: Snapshot) -> SearchSubject:
        """The position with the game's AI, which is not the user's own where hints follow the mode."""
        title = tr("The live game, piece {number:,}", number=self._game.model.pieces + 1)
        config = self._game.ai.config
        return SearchSubject(seen, title, None if config == self._context.settings.player else config)

    def _show_buttons(self) -> None:
        states = (self.running, self._game.ai_waiting, self._game.session.over, self._game.can_step_back)
        if states != self._button_states:
            self._button_states = states
            running, waiting, over, can_step_back = states
            start = tr("Let the AI go on") if waiting else tr("Let the AI play")
            self.play.setText(tr("Pause") if running else start)
            self.play.setEnabled(not over)
            self.step.setEnabled(not over)
            self.back.setEnabled(can_step_back)
