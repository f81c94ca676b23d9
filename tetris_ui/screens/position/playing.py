"""The board that is painted and played by turns: it takes the mouse and the keys to the sandbox."""

from PyQt5.QtCore import QEvent, QObject, Qt, pyqtSignal
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QWidget

from tetris_core.game.events import Lock
from tetris_core.game.movement import Step
from tetris_core.game.state import GameState
from tetris_core.game.well import without_full_rows
from tetris_core.rules.pieces import parse_queue
from tetris_core.translation import tr
from tetris_lab.replay.record import Replay
from tetris_ui.board.editor import ARROWS, BoardEditor
from tetris_ui.board.scene import Scene, scene_of
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import action_of, is_bound, key_cap, undo_cap
from tetris_ui.input.buttons import ButtonEvent
from tetris_ui.input.keyboard import is_typing
from tetris_ui.input.shortcuts import held_modifiers, key_of
from tetris_ui.live.practice_seat import PracticeSeat
from tetris_ui.panels.key_row import Legend
from tetris_ui.screens.position.editing import SandboxPosition
from tetris_ui.screens.position.palette import INKS, Palette
from tetris_ui.screens.position.sandbox import Sandbox

MIRROR_KEY = "M"
_INK_KEYS = {Qt.Key.Key_1 + place: ink for place, ink in enumerate(INKS)}


class PaintAndPlay(QObject):
    """The game's keys steer while the board has the focus. A pause gives the arrows and Space to a cursor."""

    changed = pyqtSignal()  # the position is another
    steered = pyqtSignal()  # a key has moved the piece

    def __init__(self, view: QWidget, context: AppContext, sandbox: Sandbox) -> None:
        super().__init__(view)
        self._context = context
        self.sandbox = sandbox
        self.board = BoardEditor()
        self.palette = Palette(context)
        self.legend = Legend(context)
        self.seat = PracticeSeat(view, context)
        self.seat.show_game(self.sandbox.model)
        self._is_ai_placing = False
        self._refusal = ""  # of the last letter that was no piece
        self._show_position()

        board = self.board
        board.painted.connect(lambda cells, amends: self._take(self.position.with_cells(cells), amends))
        board.queue.typed.connect(lambda text, amends: self._take(self.position.with_queue(text), amends))
        board.hold.typed.connect(self._type_hold)
        for box in (board.queue, board.hold):
            box.letters.refused.connect(self._refuse_letter)
        board.shift_asked.connect(self.shift)
        board.focus_changed.connect(self._follow_focus)
        self.palette.chosen.connect(board.set_ink)
        self.seat.session.on_key.append(self._note_key)
        self.seat.locked.connect(self._note_lock)
        self.seat.keyboard.commanded.connect(self._run_command)
        context.settings_changed.connect(self._apply_settings)
        self._apply_settings()

    @property
    def position(self) -> SandboxPosition:
        return self.sandbox.position

    def scene(self) -> Scene:
        position = self.position
        model = self.sandbox.model
        if position.problem:
            return Scene(position.rules, position.cells, hold=position.state.hold)
        scene = scene_of(model)._replace(cells=position.cells, previews=position.previews)
        if position.cells != model.cells:  # its full rows clear with the first key
            scene = scene._replace(ghost=None)
        if position.rules.rule_set.frames:
            scene = scene._replace(das=model.state.timers.das if model.state.timers else 0)
        else:
            keys = (tr("Keys / piece"), f"{position.finesse.keys_per_piece:.2f}")
            faults = (tr("Extra keys"), f"{position.finesse.faults:,}")
            scene = scene._replace(figures=(*scene.figures, keys, faults))
        if self.board.has_cursor:
            pause = key_cap(self._context.settings.keys, "pause")
            return scene._replace(banner=tr("Arrows and Space paint · {key} to play", key=pause))
        return scene._replace(banner=tr("The piece has no room.") if model.ending else "")

    def edit(self, position: SandboxPosition, amends: bool = False) -> None:
        self.board.interrupt()
        self._take(position, amends)

    def take_over(self, replay: Replay, now: GameState) -> None:
        self.sandbox.take_over(replay, now)
        self._start_over()

    def undo(self) -> None:
        self.sandbox.undo()
        self._start_over()

    def redo(self) -> None:
        self.sandbox.redo()
        self._start_over()

    def restart(self) -> None:
        self.sandbox.restart()
        self._start_over()

    def mirror(self) -> None:
        self.edit(self.position.mirrored())

    def shift(self, right: int, up: int) -> None:
        with self._context.reporting():
            shifted = self.position.shifted(right, up)
            if shifted.cells != self.position.cells:
                self.edit(shifted)

    def clear_full_rows(self) -> None:
        self.edit(self.position.with_cells(without_full_rows(self.position.cells)))
        self.board.setFocus()

    def place(self, step: Step) -> None:
        """Play the AI's move."""
        self._is_ai_placing = True
        self.sandbox.play(step)
        self._is_ai_placing = False
        self.seat.human.reset()

    def handle_key(self, event: QKeyEvent) -> None:
        """Handle a key that no control has taken. One of the game's brings the focus back to the board."""
        key = key_of(event)
        modifiers = held_modifiers(event)
        action = None if modifiers else action_of(self._context.settings.keys, event)
        if event.type() == QEvent.Type.KeyRelease:
            self.seat.keyboard.handle(event)
        elif isinstance(event, ButtonEvent) or (action and not is_typing()):
            self.board.setFocus()
            self.seat.keyboard.handle(event)
        elif is_typing():
            return
        elif modifiers == {"Control"} and key in ARROWS:
            self.shift(*ARROWS[key])
        elif not modifiers and key in _INK_KEYS:
            self.palette.swatches[_INK_KEYS[key]].setChecked(True)
        elif not modifiers and key == Qt.Key.Key_M:
            self.mirror()
        elif not modifiers and key == Qt.Key.Key_Backspace:
            self.undo()

    def _take(self, position: SandboxPosition, amends: bool) -> None:
        self.sandbox.edit(position, amends)
        self.board.stop_celebrating()
        self._show_position()

    def _start_over(self) -> None:
        self.seat.human.reset()
        self.board.interrupt()
        self.board.stop_celebrating()
        self._show_position()

    def _show_position(self) -> None:
        position = self.position
        self.board.cells = position.cells
        self.board.queue.show_text(position.queue_text)
        self.board.hold.show_text(position.state.hold.name if position.state.hold else "")
        self._show_legend()
        self.changed.emit()
        self._follow_focus()
        self.seat.session.refresh()  # an edit may have revived a game that was over

    def _refuse_letter(self, reason: str) -> None:
        self._context.notice.retract(self._refusal)
        self._refusal = reason
        self._context.notice.warn(reason)

    def _type_hold(self, text: str) -> None:
        self.edit(self.position.changed(hold=next(iter(parse_queue(text)), None)))
        self.board.setFocus()
        self._show_position()

    def _note_key(self, *_: object) -> None:
        if self.sandbox.note_key():
            self.board.interrupt()
            self._show_position()
        self.steered.emit()

    def _note_lock(self, lock: Lock) -> None:
        self.sandbox.note_lock(lock, None if self._is_ai_placing else self.seat.human.presses())
        self.board.interrupt()
        self.board.celebrate(lock)
        self._show_position()

    def _run_command(self, command: str) -> None:
        if command == "restart":
            self.restart()
        elif command == "pause":
            self.board.set_cursor_shown(not self.board.has_cursor)
            self._follow_focus()

    def _follow_focus(self) -> None:
        self.seat.set_paused(
            not self.board.hasFocus() or self.board.has_cursor or bool(self.position.problem)
        )

    def _apply_settings(self) -> None:
        self.board.set_theme(self._context.theme)
        self.board.reduce_motion = self._context.settings.reduce_motion
        self._show_legend()

    def _show_legend(self) -> None:
        keys = self._context.settings.keys
        commands = [
            (tr("Mouse"), tr("paint, or edit HOLD and NEXT")),
            (undo_cap(keys), tr("undo")),
            (key_cap(keys, "restart"), tr("retry")),
            ("" if is_bound(keys, MIRROR_KEY) else MIRROR_KEY, tr("mirror")),
            (key_cap(keys, "hint"), tr("hint")),
        ]
        self.legend.show_for(self.position.rules, [each for each in commands if each[0]])
