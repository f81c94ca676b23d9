"""The window: a timer drives the game, and signals join the keyboard, the AI's thread and the views."""

import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from PyQt5.QtCore import QByteArray, QEvent, Qt, QTimer
from PyQt5.QtWidgets import QMainWindow

from tetris_core.game.events import Lock
from tetris_core.game.movement import Key
from tetris_core.rules import Rules, make_rules
from tetris_lab.formats.convert import position_of
from tetris_model import BoardData
from tetris_play.controllers.key_repeat import KeyRepeat
from tetris_ui.ai.controller import SPEEDS, STEP, AIController
from tetris_ui.app import application
from tetris_ui.app.dialogs import NewGameDialog
from tetris_ui.app.menus import add_menus
from tetris_ui.app.views import PLAY, REVIEW, Views
from tetris_ui.common import theme, widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.keyboard import PIECE_ACTIONS, Keyboard
from tetris_ui.screens.play.view import PlayView
from tetris_ui.storage.game_record import GameRecord

__all__ = ["TetrisGame", "main"]

TICK_MS = 16
_LONGEST_TICK_MS = 100  # a stall of the computer is not the player's time


class TetrisGame(QMainWindow):
    def __init__(
        self, rules: str | Rules | None = None, seed: int | None = None, **rule_settings: Any
    ) -> None:
        """With no arguments, it takes up the game that was left unfinished."""
        asked = any(value is not None for value in (rules, seed, *rule_settings.values()))
        model = BoardData(make_rules(rules or "modern", **rule_settings), seed)
        super().__init__()
        self.context = context = AppContext(self)
        saved = None if asked else context.user_data.load_game()
        self.game = saved or GameRecord(model if asked else BoardData(context.settings.rules))
        self._seed, self._last_tick, self._closed = seed, 0.0, False
        self.timer, self.controls = QTimer(self), KeyRepeat(context.settings.handling)
        self.assistant = AIController(self, context.kernel_loader, self.model, context.settings.player)
        self.play = PlayView(context, self.assistant)
        self.ai_toggle, self.views = self.play.ai_toggle, Views(context, self.play)
        self.keyboard = Keyboard(self.play, context.settings.keys, lambda: self._steering)
        self.setCentralWidget(widgets.holder(widgets.down(self.views, context.notice, spacing=0)))
        self.setWindowTitle("Tetris AI")
        self.setAcceptDrops(True)
        self.resize(1024, 700)
        self.restoreGeometry(QByteArray(bytes.fromhex(context.settings.geometry)))
        self._wire()
        self._apply_settings()
        self._begin(self.game, paused=bool(saved))
        QTimer.singleShot(50, self._prepare_kernels)  # once the window has been drawn

    @property
    def model(self) -> BoardData:
        return self.game.model

    @property
    def paused(self) -> bool:
        return self.play.paused

    def _wire(self) -> None:
        context, play = self.context, self.play
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._tick)
        self.keyboard.pressed.connect(self._pressed)
        self.keyboard.released.connect(self._released)
        self.assistant.changed.connect(play.refresh)
        self.assistant.failed.connect(self._ai_failed)
        self.ai_toggle.toggled.connect(self._hand_over)
        for signal in (play.hint.toggled, play.speed.valueChanged, context.player_changed):
            signal.connect(self._brief_the_ai)
        play.step.clicked.connect(self._step)
        play.again.clicked.connect(self.restart)
        play.review.clicked.connect(self._review)
        context.settings_changed.connect(self._apply_settings)
        context.game_offered.connect(self._play_on_from)
        context.watching_asked.connect(self._watch)
        self.views.currentChanged.connect(self._view_changed)
        commands = {
            "new": lambda: NewGameDialog(context, self.new_game).open(),
            "restart": self.restart,
            "undo": lambda: self._rewind(back=True),
            "redo": lambda: self._rewind(back=False),
            "save": lambda: context.ask_to_save_replay(self.game.replay()),
            "review": self._review,
            "edit": lambda: self.views.position().show_position(position_of(self.model), self.model.rules),
        }
        for menu in add_menus(self, context, self.views, play, commands):
            menu.aboutToShow.connect(self._look_away)

    # The game

    def new_game(self, rules: Rules, seed: int | None = None) -> None:
        self.context.settings.rules, self._seed = rules, seed
        self._replace_game(GameRecord(BoardData(rules, seed)))

    def restart(self) -> None:
        self._replace_game(GameRecord(BoardData(self.model.rules, self._seed)))

    def set_paused(self, paused: bool) -> None:
        self.play.paused = paused
        self._release_keys()
        self._update()

    def _play_on_from(self, model: BoardData) -> None:
        self.ai_toggle.setChecked(False)
        self._replace_game(GameRecord(model, ranked=False), paused=model.rules.gravity)

    def _replace_game(self, game: GameRecord, paused: bool = False) -> None:
        self.context.user_data.file(self.game)
        self._begin(game, paused)

    def _begin(self, game: GameRecord, paused: bool) -> None:
        self.game, self.play.paused = game, paused
        game.model.on_lock.append(self._locked)
        self.controls.release_all()
        self.views.go_to(PLAY)
        self._brief_the_ai()

    def _tick(self) -> None:
        now = time.perf_counter()
        ms, self._last_tick = min(1000 * (now - self._last_tick), _LONGEST_TICK_MS), now
        if self.assistant.playing:
            self.assistant.advance(ms)
        else:
            self.controls.advance(self.model, ms)
        self._update()

    def _update(self) -> None:
        """Show what has happened, and run the timer only while there is a game to drive."""
        self.assistant.follow()
        if self.model.ending and self.play.ending.isHidden():
            self.play.show_ending(self.model, self.context.user_data.file(self.game))
        if self.paused or self.model.ending or self._closed:
            self.timer.stop()
        elif not self.timer.isActive():
            self._last_tick = time.perf_counter()
            self.timer.start(TICK_MS)
        self.play.refresh()

    def _locked(self, lock: Lock) -> None:
        if self.assistant.playing or self.assistant.decision:
            self.game.helped("ai" if self.assistant.playing else "hinted", self.assistant.player.name)
        if not self.assistant.in_turbo:
            self.play.stage.celebrate(lock)

    def _rewind(self, back: bool) -> None:
        if not self.model.rules.goal.has_undo:
            self.context.notice.inform("Undo and redo belong to Practice: start it from Game → New game.")
        elif self.game.recorder.undo() if back else self.game.recorder.redo():
            self.game.filed = False
            self._brief_the_ai()

    def _review(self) -> None:
        self.views.review().show_replay(self.game.replay())

    # The keyboard

    @property
    def _steering(self) -> bool:
        return not (self.paused or self.model.ending or self.assistant.playing)

    def _pressed(self, action: str) -> None:
        if action not in PIECE_ACTIONS:
            commands = {
                "restart": self.restart,
                "ai": self.ai_toggle.toggle,
                "hint": self.play.hint.toggle,
                "step": self._step,
            }
            commands.get(action, lambda: self.set_paused(not self.paused))()
        elif self._steering:
            self.controls.press(self.model, Key(action))
            self._update()

    def _released(self, action: str) -> None:
        if action in PIECE_ACTIONS:
            self.controls.release(Key(action))

    def _release_keys(self) -> None:
        self.controls.release_all()
        self.keyboard.forget()

    def _look_away(self) -> None:
        """The player's attention has left the game. The AI needs none, and plays on."""
        self.set_paused(self.paused or not self.assistant.playing)

    def _view_changed(self, index: int) -> None:
        if index != PLAY:
            self._look_away()
        if index == REVIEW and self.model.pieces and not self.views.review().replay:
            self._review()

    # The AI

    def _prepare_kernels(self) -> None:
        self.context.kernel_loader.prepare(self.context.settings.player)

    def _brief_the_ai(self) -> None:
        settings = self.context.settings
        settings.hint, settings.speed = self.play.hint.isChecked(), SPEEDS[self.play.speed.value()]
        playing, speed = self.ai_toggle.isChecked(), settings.speed
        self.assistant.configure(
            model=self.model, player=settings.player, speed=speed, playing=playing, hinting=settings.hint
        )
        self._update()

    def _hand_over(self, to_ai: bool) -> None:
        self.play.paused &= not to_ai
        self._release_keys()
        self._brief_the_ai()

    def _watch(self) -> None:
        if self.model.ending:
            self.restart()
        self.views.go_to(PLAY)
        self.ai_toggle.setChecked(True)
        self.set_paused(False)

    def _step(self) -> None:
        self.play.speed.setValue(SPEEDS.index(STEP))
        self.ai_toggle.setChecked(True)
        self.set_paused(False)
        self.assistant.step()

    def _ai_failed(self, message: str) -> None:
        self.context.notice.warn(f"The AI stopped: {message}")
        self.play.hint.setChecked(False)
        self.ai_toggle.setChecked(False)

    # The window

    def _apply_settings(self) -> None:
        settings, colours = self.context.settings, self.context.theme
        self.keyboard.bindings, self.controls.handling = settings.keys, settings.handling
        theme.apply_theme(self, colours)
        self.play.stage.set_theme(colours)
        self.play.refresh()

    def keyPressEvent(self, event: Any) -> None:
        if self.views.currentIndex() == PLAY:
            self.keyboard.handle(event)

    def keyReleaseEvent(self, event: Any) -> None:
        self.keyboard.handle(event)

    def event(self, event: Any) -> bool:
        if event.type() in (QEvent.Type.WindowDeactivate, QEvent.Type.WindowBlocked):
            self._look_away()
        return super().event(event)

    def dragEnterEvent(self, event: Any) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasText())

    def dropEvent(self, event: Any) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            self.views.open(Path(files[0]))
        else:
            self.views.open_text(event.mimeData().text(), "the dropped text")

    def closeEvent(self, event: Any) -> None:
        if not self._closed:
            self._closed = True
            self.timer.stop()
            self.context.settings.geometry = self.saveGeometry().data().hex()
            self.context.user_data.save_settings(self.context.settings)
            self.context.user_data.save_game(self.game)
            self.assistant.client.close()
            self.views.shut_down()
            self.context.kernel_loader.close()


def main(arguments: list[str] | None = None) -> None:
    flags = application.read_flags(arguments)
    qt = application.make_application()
    window = TetrisGame(
        flags.rules, flags.seed, **{name: getattr(flags, name) for name in application.RULE_FLAGS}
    )
    if flags.player:
        window.context.set_player(
            replace(flags.player, straight_only=window.context.settings.player.straight_only)
        )
    window.ai_toggle.setChecked(flags.ai or bool(flags.bot))
    if flags.file:
        window.views.open(flags.file)
    sys.exit(application.run(qt, window, window.context.notice.warn))


if __name__ == "__main__":
    main()
