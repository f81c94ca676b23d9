"""The parts that every screen needs, and the one way to change a setting."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from PyQt5.QtCore import QObject, pyqtSignal
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.errors import TetrisError, warnings_to
from tetris_core.rules import Rules
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import NES_STRATEGY
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr
from tetris_play.agents.config import AgentConfig, make_player
from tetris_play.agents.titles import PRESETS
from tetris_ui.common.notice import Notice, Tray
from tetris_ui.common.theme import Theme, make_theme
from tetris_ui.common.timers import Autosave
from tetris_ui.context.fault_counter import FaultCounter
from tetris_ui.context.file_dialogs import FileDialogs
from tetris_ui.context.inputs import Source
from tetris_ui.context.players import NamedPlayers
from tetris_ui.input.gamepad import Gamepad
from tetris_ui.jobs.kernel_loader import KernelLoader
from tetris_ui.jobs.task import Task, Value
from tetris_ui.jobs.worker import bundled_player
from tetris_ui.profile.user_data import UserData
from tetris_ui.sound.speaker import Speaker


class AppContext(QObject):
    settings_changed = pyqtSignal()  # any of them
    theme_changed = pyqtSignal()
    player_changed = pyqtSignal()
    play_rules_changed = pyqtSignal()
    half_turns_chosen = pyqtSignal(bool)  # in the settings, as opposed to a new game's rules
    game_offered = pyqtSignal(object)  # a BoardData to play on from in Play
    watching_asked = pyqtSignal()
    gif_asked = pyqtSignal()  # of the game on show
    search_asked = pyqtSignal(object)  # a SearchSubject to open in Search; None is the live game
    position_asked = pyqtSignal(object)  # a GamePosition to open in the Position view
    practice_asked = pyqtSignal(object)  # a GameState to play on from in the Position view
    drawing_saved = pyqtSignal(object)  # an OwnOpener or a DrawnPuzzle, to show in Train
    review_asked = pyqtSignal(str, str)  # a game's text and where it came from, to open in the Review view

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.notice = Notice()
        self.clipboard: Any = QApplication.clipboard()
        self._refusal = ""  # of the last text that could not be read
        self.files = FileDialogs(window, self.notice)
        self.user_data = UserData(self.notice.warn_everywhere)
        self.user_data.disk.retract = self.notice.retract
        self.kernel_loader = KernelLoader(self)
        self.fault_counter = FaultCounter(window, self.user_data, self.kernel_loader, self.notice.warn)
        self.tray = Tray(window)
        self.tray.bars.addWidget(self.notice)
        self.reporting = self.notice.reporting
        self.reader = self.new_task(self.reading)
        self.settings = self.user_data.settings.load()  # changed only by `change_settings`
        self.play_rules = self.settings.rules  # of the game in Play, which the user's AI is suited to
        self._player_before_frames = make_player(DEFAULT_STRATEGY)
        self.players = NamedPlayers(self, self.notice)
        self.players.reloaded.connect(self._follow_file)
        self.speaker = Speaker(self)
        self.gamepad = Gamepad(self)
        self.settings_changed.connect(self._set_volume)
        self._set_volume()
        self.settings_changed.connect(Autosave(self, self.save_settings).note_change)

    @property
    def theme(self) -> Theme:
        return make_theme(self.settings.theme, self.settings.colour_blind)

    @property
    def player_without_frames(self) -> AgentConfig:
        """The user's AI; or if that is `nes`, the one that it replaced."""
        player = self.settings.player
        return _run_like(self._player_before_frames, player) if player.strategy.forecasts else player

    def player_under(self, rules: Rules) -> AgentConfig:
        """The user's AI. If that is Attack, it has its strategy for these rules. Edited weights stay.

        A game of frames brings `nes`, in the place of any AI but a bot or a player's code. Under other rules,
        the AI that `nes` replaced comes back.
        """
        player = self.settings.player
        if rules.rule_set.frames:
            is_new = not (self.play_rules.rule_set.frames or player.strategy.forecasts)
            return _run_like(bundled_player(NES_STRATEGY), player) if is_new and player.has_depth else player
        if player.strategy.forecasts:
            return self.player_without_frames
        old, new = map(PRESETS["attack"].strategy_for, (self.play_rules, rules))
        if old != new and player.strategy.name == old and player.strategy == bundled_player(old).strategy:
            return replace(player, strategy=bundled_player(new).strategy)
        return player

    def set_play_rules(self, rules: Rules) -> None:
        """Note the rules of the game in Play, and suit the user's AI to them."""
        old = self.settings.player
        new = self.player_under(rules)
        self.play_rules = rules
        if new is not old:
            if new.strategy.forecasts:
                self._player_before_frames = old
            self.change_settings(player=new, hints_follow_mode=self.settings.hints_follow_mode)
        self.play_rules_changed.emit()

    def change_settings(self, **changes: Any) -> None:
        old_theme = self.theme
        self.settings = self.settings.changed(**changes)
        if self.theme != old_theme:
            self.theme_changed.emit()
        if "player" in changes:
            self.players.add(self.settings.player)
            self.player_changed.emit()
        self.settings_changed.emit()

    def save_settings(self) -> None:
        self.user_data.settings.save(self.settings)

    def new_task(self, reporting: Callable[[], AbstractContextManager[None]]) -> Task:
        task = Task(self.window, self.kernel_loader, reporting)
        self.tray.bars.addWidget(task.bar)
        return task

    def read(
        self,
        source: Source,
        reader: Callable[[Source], Value | Iterator[float | Value]],
        use: Callable[[Value], None],
    ) -> None:
        """Gives `use` what the reader makes of the source, unless it is refused or other input follows."""
        title = tr("Reading {origin}…", origin=source.name)
        self.reader.run(title, partial(reader, source), use, try_here=source.is_short)

    def copy(self, text: str, confirmation: str) -> None:
        self.clipboard.setText(text)
        self.notice.inform(confirmation)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """As `reporting`, for a paste or a file. The last one's error goes, unless other trouble is shown."""
        if self._refusal and self.notice.message.text() == self._refusal:
            self.notice.dismiss()
        try:
            with warnings_to(self.notice.warn):
                yield
        except TetrisError as error:
            self._refusal = re.sub(r"^the ", "The ", str(error))  # a file's name must keep its case
            self.notice.warn(self._refusal)

    def _follow_file(self, saved: Strategy) -> None:
        player = self.settings.player
        if saved.code and saved.code.path == self.players.key_of(player):
            self.change_settings(player=replace(player, strategy=saved))

    def _set_volume(self) -> None:
        self.speaker.set_volume(0 if self.settings.muted else self.settings.volume)


def _run_like(player: AgentConfig, other: AgentConfig) -> AgentConfig:
    """The player's strategy and search, with all else that the user has chosen for the other."""
    return replace(other, strategy=player.strategy, depth=player.depth, beam=player.beam)
