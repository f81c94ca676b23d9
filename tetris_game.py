"""The window, and the program that opens it."""

import gc
import os
import sys
from typing import Any, cast

from tetris_core.errors import warnings_to
from tetris_ui.app.failed_start import reporting_failed_start

with reporting_failed_start():
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy reads it once, as the model imports it
    gc.disable()  # imports make many objects, and little garbage

    from PyQt5.QtCore import QEvent, QTimer
    from PyQt5.QtWidgets import QApplication, QMainWindow, QWidget

    from tetris_core.game.prng import check_seed
    from tetris_core.rules import Rules, make_rules
    from tetris_core.translation import tr
    from tetris_model import BoardData
    from tetris_play.versus_round import check_versus_rules
    from tetris_ui.app import application
    from tetris_ui.app.file_opener import FileOpener
    from tetris_ui.app.flags import read_flags
    from tetris_ui.app.gif_export import GifExport
    from tetris_ui.app.language import prepare_language
    from tetris_ui.app.log_file import start_logging
    from tetris_ui.app.menus import add_menus
    from tetris_ui.app.plugin_loader import PluginLoader
    from tetris_ui.app.views import PLAY, Views
    from tetris_ui.app.window_geometry import place_window
    from tetris_ui.common import theme
    from tetris_ui.common.timers import Autosave, SessionClock
    from tetris_ui.context.app_context import AppContext
    from tetris_ui.context.fault_counter import FaultCounter
    from tetris_ui.input.shortcuts import run_missed_shortcut
    from tetris_ui.jobs.worker import JobClient
    from tetris_ui.live.game import LiveGame

    gc.freeze()
    gc.enable()

__all__ = ["TetrisGame", "main"]


class TetrisGame(QMainWindow):
    def __init__(
        self, rules: str | Rules | None = None, seed: int | None = None, **rule_settings: Any
    ) -> None:
        """With no arguments, it resumes the game or match that was left unfinished."""
        asked = any(value is not None for value in (rules, seed, *rule_settings.values()))
        chosen = make_rules(rules or "modern", **rule_settings)
        versus = chosen.game_mode.has_opponent
        if versus:
            check_versus_rules(chosen)
            check_seed(seed or 0)
        model = BoardData(chosen, seed) if asked and not versus else None
        super().__init__()
        self._closed = False
        self._painted = False
        self.context = AppContext(self)
        self.game = LiveGame(self.context, model, seed if model else None)
        self.views = Views(self.context, self.game)
        self.file_opener = FileOpener(self.context, self.views)
        self.gif_export = GifExport(self.context, self.views)
        self.plugins = PluginLoader(self.context)
        self.play = self.views.play
        self.ai_toggle = self.play.card.ai_toggle

        self.setCentralWidget(self.views)
        self.setWindowTitle(tr("Tetris AI"))
        self.setAcceptDrops(True)
        place_window(self, self.context.settings.geometry)
        add_menus(self, self.context, self.game, self.views, self.file_opener, self.plugins)
        self.context.theme_changed.connect(self._apply_theme)
        self._apply_theme()
        self.context.tray.stand_beside(cast(QWidget, self.views.tabBar()))
        self.views.go_to(PLAY)
        if versus:
            self.views.versus().offer(chosen.name if rules else None, chosen.own_options(), seed)
        elif not asked and self.context.user_data.match_was_on_show():
            self.views.versus()
        elif not asked:
            self.game.hand_over_practice()
        QTimer.singleShot(50, self._prepare_kernels)  # once the window has been drawn

    @property
    def model(self) -> BoardData:
        return self.game.model

    def _prepare_kernels(self) -> None:
        for rules in (self.model.rules, None):  # the other views need the standard kernels
            self.context.kernel_loader.prepare(self.context.settings.player, rules)

    def _apply_theme(self) -> None:
        theme.apply_theme(self, self.context.theme)

    def paintEvent(self, event: Any) -> None:
        if not self._painted and QApplication.platformName() != "offscreen":  # where nobody listens
            QTimer.singleShot(0, self.context.speaker.switch_on)
        self._painted = True

    def keyPressEvent(self, event: Any) -> None:
        if not run_missed_shortcut(self, event):
            self.views.handle_key(event)

    def keyReleaseEvent(self, event: Any) -> None:
        self.views.handle_key(event)

    def event(self, event: Any) -> bool:
        if event.type() in (QEvent.Type.WindowDeactivate, QEvent.Type.WindowBlocked):
            self.views.pause_human()
        return super().event(event)

    def dragEnterEvent(self, event: Any) -> None:
        data = event.mimeData()
        event.setAccepted(data.hasUrls() or data.hasText() or data.hasImage())

    def dropEvent(self, event: Any) -> None:
        self.file_opener.open_dropped(event.mimeData())

    def closeEvent(self, event: Any) -> None:
        if self._closed:
            return
        self._closed = True
        self.context.change_settings(geometry=self.saveGeometry().data().hex())
        self.context.save_settings()
        parts: list[Any] = self.findChildren((SessionClock, Autosave, FaultCounter, JobClient))
        for part in parts:
            part.close()
        self.context.user_data.save_game(self.game.record)
        self.views.shut_down()
        self.context.gamepad.close()
        self.context.kernel_loader.close()
        self.context.user_data.disk.close()


@reporting_failed_start()
def main(arguments: list[str] | None = None) -> None:
    application.restart_if_path_is_undecodable()
    start_logging()
    warnings: list[str] = []
    with warnings_to(warnings.append):
        flags = read_flags(arguments)
    qt = application.make_application()
    if font_warning := prepare_language(qt):
        warnings.append(font_warning)
    window = TetrisGame(flags.rules, flags.seed, **flags.rule_settings)
    window.context.change_settings(player=flags.player_from(window.context.settings.player))
    if flags.player:  # a choice, even of the AI that was already set
        window.context.change_settings(hints_follow_mode=False)
    if flags.rival:
        window.context.players.add(flags.rival)
    if flags.versus:
        own_ai = bool(flags.player and (flags.ai or flags.rival))
        window.views.versus().challenge(flags.opponent, flags.ai, own_ai)
    elif flags.ai:
        window.context.watching_asked.emit()
    else:
        window.game.hand_over_practice()
    if warnings:
        window.context.notice.warn("\n".join(warnings))
    if flags.file:
        window.file_opener.open(flags.file)
    sys.exit(application.run(qt, window, window.context.notice.warn_everywhere))


if __name__ == "__main__":
    main()
