"""The menu over the game that names its mode, and starts a game of another."""

from typing import Any

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QActionGroup, QMenu

from tetris_core.rules import make_rules
from tetris_core.rules.modes import SOLO_MODES
from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.live.game import LiveGame


class ModeMenu(QMenu):
    """Its `button` opens it."""

    options_asked = pyqtSignal()

    def __init__(self, context: AppContext, game: LiveGame) -> None:
        super().__init__(context.window)
        self._context = context
        self._game = game
        self.button = widgets.button("", tip=tr("Start a game of any mode"), style="menu", name=tr("Mode"))
        self.button.setMenu(self)
        self.modes: dict[str, Any] = {}
        group = QActionGroup(self)
        for name, mode in SOLO_MODES.items():
            action: Any = group.addAction(f"{tr(mode.title)} · {tr(mode.description)}")
            action.setCheckable(True)
            action.triggered.connect(lambda _, name=name: self._start(name))
            self.modes[name] = action
        self.addActions(group.actions())
        self.addSeparator()
        self.addAction(tr("NES, TETR.IO, other rules and sizes…"), self.options_asked.emit)
        self.aboutToShow.connect(game.pause_human)
        game.started_over.connect(self._show_mode)
        self._show_mode()

    def _show_mode(self) -> None:
        rules = self._game.model.rules
        self.button.setText(tr("Mode: {mode}", mode=tr(rules.game_mode.title)))
        for name, action in self.modes.items():
            action.setChecked(name == rules.mode)

    def _start(self, mode: str) -> None:
        """Start a game of the mode, under the rules and in the well of the game on show."""
        rules = self._game.next_rules
        with self._context.reporting():  # the well may be too low for the mode's garbage
            if rules.game_mode.sources:  # the old mode's pieces go with it
                rules = make_rules(rules, mode="marathon", source=rules.rule_set.source)
            self._game.new_game(make_rules(rules, mode=mode))
        self._show_mode()
