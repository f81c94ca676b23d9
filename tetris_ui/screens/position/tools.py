"""The row under the board: the inks, and what can be done with the position as a whole."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PyQt5.QtWidgets import QMenu, QPushButton, QWidget

from tetris_core.game.movement import Step
from tetris_core.game.well import board_rows
from tetris_core.text.stackrabbit import to_digits
from tetris_core.translation import tr
from tetris_model import BoardData
from tetris_play.versus_round import solo_rules
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.shortcuts import COPY, PASTE, shortcut_text
from tetris_ui.screens.position.playing import MIRROR_KEY, PaintAndPlay
from tetris_ui.screens.position.saving import OpenerDialog, PuzzleDialog


class Tools(QWidget):
    def __init__(
        self,
        context: AppContext,
        play: PaintAndPlay,
        paste: Callable[[], None],
        clear: Callable[[], None],
        perfect_clear: Callable[[], Iterable[Step]],
    ) -> None:
        """`perfect_clear` gives the moves of one that is known for the position on show, if any."""
        super().__init__()
        self._context = context
        self._play = play
        self._perfect_clear = perfect_clear
        self.items: dict[str, Any] = {}  # of the menus
        pasted = tr(
            "Board text, a fumen, a screenshot, or StackRabbit's digits or request ({key})",
            key=shortcut_text(PASTE),
        )
        copy = self._menu(
            tr("Copy"),
            text=(tr("The board as text"), self.copy_text, COPY),
            fumen=(tr("The position as a code (fumen)"), self.copy_fumen, ""),
            digits=(tr("The board as StackRabbit's 200 digits"), self.copy_digits, ""),
        )
        edit = self._menu(
            tr("Board"),
            mirror=(tr("Mirror"), play.mirror, MIRROR_KEY),
            up=(tr("Shift the rows up"), partial(play.shift, 0, 1), "Ctrl+Up"),
            down=(tr("Shift the rows down"), partial(play.shift, 0, -1), "Ctrl+Down"),
            left=(tr("Shift the rows left"), partial(play.shift, -1, 0), "Ctrl+Left"),
            right=(tr("Shift the rows right"), partial(play.shift, 1, 0), "Ctrl+Right"),
            game=(tr("Go on in Play, with gravity"), self._offer_game, ""),
        )
        save = self._menu(
            tr("Save"),
            opener=(tr("As an opener…"), self._save_opener, ""),
            puzzle=(tr("As a puzzle…"), self._save_puzzle, ""),
            picture=(tr("As a PNG…"), lambda: context.files.ask_to_save_picture(play.board.picture()), ""),
        )
        self.clear = widgets.button(tr("Clear"), clear)
        buttons = (self.clear, edit, widgets.button(tr("Paste"), paste, pasted), copy, save)
        self.setLayout(widgets.across(None, play.palette, *buttons, None))
        play.changed.connect(self._offer_digits)
        self._offer_digits()

    def copy_text(self) -> None:
        position = self._play.position
        rows = board_rows(position.cells) or ["." * position.rules.width]
        self._context.copy("\n".join(rows) + "\n", tr("Copied the position as text."))

    def copy_fumen(self) -> None:
        with self._context.reporting():
            self._context.copy(self._play.position.setup.to_fumen(), tr("Copied the position as a fumen."))

    def copy_digits(self) -> None:
        with self._context.reporting():
            self._context.copy(to_digits(self._play.position.cells), tr("Copied the board as 200 digits."))

    def _menu(self, title: str, **items: tuple[str, Callable[[], object], str]) -> QPushButton:
        """A button with a menu. An item's key is only named there: the view handles it."""
        menu = QMenu(self)
        for name, (text, action, key) in items.items():
            self.items[name] = menu.addAction(f"{text}\t{shortcut_text(key)}" if key else text, action)
        button = widgets.button(title, style="menu")
        button.setMenu(menu)
        return button

    def _offer_digits(self) -> None:
        self.items["digits"].setVisible(self._play.position.rules.rule_set.frames is not None)

    def _offer_game(self) -> None:
        """Hand the position to Play: in the mode of the game that it came from, or else as a marathon."""
        with self._context.reporting():
            position = self._play.position.checked()
            state = position.to_play()
            state = position.game.with_goal(state) if position.game else state
            state.rules = (
                solo_rules(state.rules) if state.rules.game_mode.has_gravity else position.plain_rules
            )
            self._context.game_offered.emit(BoardData.from_state(state))

    def _save_opener(self) -> None:
        with self._context.reporting():
            OpenerDialog(self._context, self._play.sandbox).open()

    def _save_puzzle(self) -> None:
        with self._context.reporting():
            PuzzleDialog(self._context, self._play.sandbox, tuple(self._perfect_clear())).open()
