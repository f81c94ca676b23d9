"""The Position view: paint, paste and play a board by turns, and see it analysed as it changes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PyQt5.QtCore import QSignalBlocker, Qt
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QWidget

from tetris_core.errors import InputError, TetrisError
from tetris_core.game import bitboard
from tetris_core.game.movement import Step
from tetris_core.game.state import GameState
from tetris_core.game.well import empty_cells
from tetris_core.rules import Rules, make_rules
from tetris_core.translation import tr, tr_count
from tetris_lab.formats.convert import BoardSetup
from tetris_lab.formats.detect import is_replay
from tetris_lab.formats.fumen import Page
from tetris_lab.formats.fumen_text import is_fumen
from tetris_lab.formats.nes_position import NES_RULES, set_up
from tetris_lab.replay.record import Replay
from tetris_ui.board.scene import Look, Mark, appearance
from tetris_ui.common import widgets
from tetris_ui.common.timers import Autosave
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.inputs import Source, read_position
from tetris_ui.context.subjects import GamePosition
from tetris_ui.input.bindings import key_cap
from tetris_ui.input.shortcuts import held_modifiers, key_of
from tetris_ui.panels.search_note import SearchNote
from tetris_ui.panels.stepper import PLAN_KEYS, PlayoutStepper
from tetris_ui.profile.edited_position import EditedPosition
from tetris_ui.screens.position.advice import AdvicePanel
from tetris_ui.screens.position.clears import ClearsTab
from tetris_ui.screens.position.editing import SandboxPosition
from tetris_ui.screens.position.gallery import with_path, with_solution
from tetris_ui.screens.position.pages import PageBar
from tetris_ui.screens.position.playing import PaintAndPlay
from tetris_ui.screens.position.screenshot_dialog import paste_picture
from tetris_ui.screens.position.setup_form import SetupForm
from tetris_ui.screens.position.storage import stored_moves, stored_sandbox
from tetris_ui.screens.position.tools import Tools

_PAGE_KEYS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
_STEPPER_WIDTH = 420


class PositionView(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._settings = context.settings  # as they were last followed
        self.play = PaintAndPlay(self, context, stored_sandbox(context))
        self.board = self.play.board
        self.queue = self.board.queue
        self.pages = PageBar(context)
        self.pieces = PlayoutStepper()
        self.form = SetupForm(context.settings.rules_named(NES_RULES))
        self.full_rows = widgets.label(wrap=True)
        self.clear_rows = widgets.button(tr("Clear full rows"), self.play.clear_full_rows)
        self.search_note = SearchNote(context)
        self.advice = AdvicePanel(context)
        self.why = self.advice.why
        self.clears = ClearsTab(context)
        self.tabs = widgets.tabs(tr("Analysis"))
        self.tools = Tools(context, self.play, self.paste, self._clear, self._known_clear)
        self._autosave = Autosave(self, self._save)
        self._shown = self.play.sandbox.since_last_edit  # the last of them is on show
        self._undone = self.play.sandbox.undone_boards
        self._saved = self.position.to_stored()
        self._is_new = False  # whether the position on show has replaced the stored one
        self._pages_origin: object = None  # of the positions that came from the pages on show
        self._drawn: object = None
        self.form.show_state(self.position.state)
        self._lay_out()
        self._connect()
        self.setFocusProxy(self.board)

    @property
    def position(self) -> SandboxPosition:
        return self.play.position

    def show_position(self, setup: BoardSetup, rules: Rules) -> None:
        self._show(SandboxPosition.new(rules, setup))

    def show_from_game(self, game: GamePosition) -> None:
        """Show a moment of a game, with the advice of its own judge."""
        self._show(SandboxPosition.of_game(game.state, game))
        self.advice.hint.setChecked(True)

    def show_state(self, state: GameState, hint: bool) -> None:
        """Show a moment of a game, to play on from."""
        self._show(SandboxPosition.of_game(state))
        self.advice.hint.setChecked(hint)

    def take_over(self, replay: Replay, now: GameState) -> None:
        """Go on with a game of Practice, whose moves can be taken back."""
        self.advice.hint.setChecked(self._context.settings.hint)
        self.play.take_over(replay, now)
        if replay.moves:  # Play no longer keeps it
            self._save()
        else:
            self._saved = self.position.to_stored()

    def show_pages(self, pages: Sequence[Page], game_text: str = "") -> None:
        """Show the first of the pages. `game_text` is what Review would read, if the pages are a game."""
        self._pages_origin = object()
        self.pages.show_pages(pages, game_text)
        self._load_page()

    def paste(self) -> None:
        """Show the clipboard's position. A replay goes to Review, but a fumen's pages can be edited here."""
        text = self._context.clipboard.text()
        with self._context.reading():
            if paste_picture(self._context, self.position.rules.width, self.show_pages):
                return
            if not text.strip():
                raise InputError(
                    tr("the clipboard holds no text; copy board text, a fumen or a screenshot first")
                )
            if is_replay(text) and not is_fumen(text):
                self._context.review_asked.emit(text, tr("the clipboard"))
                return
            self._context.read(
                Source(tr("the clipboard"), text),
                partial(read_position, width=self.position.rules.width),
                lambda read: self.show_pages(read.pages, text if read.is_game else ""),
            )

    def analyse(self) -> None:
        if not self.isVisible():
            return
        position = self.position
        rules = position.plain_rules
        full_rows = len(bitboard.full_rows(position.state.well.stack, rules.width))
        self._show_full_rows(full_rows)
        self._show_tabs(has_frames=rules.rule_set.frames is not None)
        self.clears.use_hold.setEnabled(rules.rule_set.has_hold)
        self.advice.set_rules(rules)
        self.search_note.set_in_use(self.advice.hint.isChecked(), self.advice.own_ai, rules)
        self.clears.pattern.use_board(self.pages.page_with(position.cells), rules, self.clears.options)
        try:
            seen = position.checked().snapshot()
        except TetrisError as error:
            self._say(tr("Cannot analyse this"), str(error))
            return
        whole_queue = seen._replace(queue=position.queue)
        if seen.active is None:
            self._say(tr("The game is over"), tr("The piece has no room."))
        elif full_rows:  # any advice would be for another board than the one on show
            self._say(tr("Not analysed"), tr("Clear the full rows to analyse the board that they leave."))
        elif self._solving:
            self.clears.solutions.list_all(whole_queue, position.cells, self.clears.options)
            self.advice.say("", "")
        elif not self.advice.hint.isChecked():
            key = key_cap(self._context.settings.keys, "hint")
            self._say(tr("Your move"), tr("Press {key} to see the best move.", key=key))
        elif rules.rule_set.frames:
            self.clears.solutions.say("")
            self.advice.advise_on(seen)
        else:
            self.clears.solutions.look_for_one(whole_queue)
            self.advice.advise_on(seen)

    def shut_down(self) -> None:
        self._save()

    def showEvent(self, event: Any) -> None:
        self.analyse()

    def hideEvent(self, event: Any) -> None:
        self.clears.solutions.say("")  # a long queue can keep the solver busy for minutes

    def keyPressEvent(self, event: Any) -> None:
        key = key_of(event)
        if event.matches(QKeySequence.Paste):
            self.paste()
        elif event.matches(QKeySequence.Copy):
            self.tools.copy_text()
        elif held_modifiers(event):
            event.ignore()
        elif key in _PAGE_KEYS and self.pieces.playout and self.pages.stepper.count <= 1:
            self.clears.solutions.gallery.step(_PAGE_KEYS[key])
        elif key in _PAGE_KEYS:
            self.pages.stepper.step(_PAGE_KEYS[key])
        elif key in PLAN_KEYS:
            self.pieces.step(PLAN_KEYS[key])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.board.setFocus()  # out of a text box, which would take the keys above
        else:
            event.ignore()

    @property
    def _solving(self) -> bool:
        return self.tabs.currentWidget() is self.clears

    def _lay_out(self) -> None:
        for tab, title in ((self.advice, tr("Best move")), (self.clears, tr("Perfect clears"))):
            tab.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(tab, title)
        # The board must keep its size under the brush, as solutions come and go.
        self.pieces.setFixedSize(_STEPPER_WIDTH, self.play.legend.height())
        self._stepper_row = widgets.holder(widgets.across(None, self.pieces, None))
        self._stepper_row.hide()
        board = widgets.down(
            widgets.across(self.board, self.advice.adjustments, stretch=(1,)),
            self._stepper_row,
            self.play.legend,
            self.pages,
            self.tools,
            spacing=4,
        )
        full_rows = widgets.across(self.full_rows, self.clear_rows, stretch=(1,))
        card = widgets.card(self.form, full_rows, self.search_note, self.tabs)
        self.setLayout(widgets.across(board, card, margin=10))

    def _connect(self) -> None:
        context = self._context
        for signal in (
            self.tabs.currentChanged,
            self.clears.options_changed,
            self.advice.hint.toggled,
            self.advice.judge_dismissed,
            context.player_changed,
            context.kernel_loader.settled,
        ):
            signal.connect(self.analyse)
        context.settings_changed.connect(self._follow_half_turns)
        self.play.changed.connect(self._follow_position)
        self.play.steered.connect(lambda: self.pieces.step(-self.pieces.index))
        self.play.seat.changed.connect(self._draw_if_moved)
        self.play.seat.keyboard.commanded.connect(self._run_command)
        self.form.edited.connect(self._take_form)
        self.board.pointed.connect(self.why.point_at)
        self.advice.changed.connect(self._draw)
        self.pieces.stepped.connect(self._draw)
        self.pages.stepper.stepped.connect(self._load_page)
        self.clears.solutions.changed.connect(self._show_solution)
        self.clears.pattern.previewed.connect(self._draw)
        self.clears.pattern.queue_chosen.connect(
            lambda setup: self.play.edit(self.position.with_setup(setup))
        )

    def _follow_position(self) -> None:
        position = self.position
        left = self._shown[-1]
        is_another = position.origin is not left.origin
        if is_another:  # the one that it replaces stays stored, for Undo or Redo
            self._save()
            self._is_new = True
            if position.origin is not self._pages_origin:
                self.pages.show_pages(())
        self._shown = self.play.sandbox.since_last_edit
        self._undone = self.play.sandbox.undone_boards
        if self._undone and self._undone[-1].origin is left.origin:
            self._save(taken_back=left.to_stored())
        self._autosave.note_change()
        self.form.show_state(position.state)
        self.advice.set_game(position.game, is_another)
        self.analyse()

    def _save(self, taken_back: EditedPosition | None = None) -> None:
        """Store the position if it was edited, so that a window which merely looked changes nothing."""
        stored = self._shown[-1].to_stored()
        if stored != self._saved:
            moves = stored_moves(self._shown)
            undone = [each.to_stored() for each in self._undone]
            self._context.user_data.position.save(stored, self._is_new, moves, undone, taken_back)
            self._saved = stored
            self._is_new = False

    def _show(self, position: SandboxPosition) -> None:
        """Show a position from elsewhere. It is stored only once it is edited or played."""
        self.play.edit(position)
        self._saved = position.to_stored()

    def _clear(self) -> None:
        cleared = self.position.with_setup(BoardSetup(empty_cells(self.position.rules.width)))
        self.play.edit(cleared._replace(origin=object()))

    def _load_page(self) -> None:
        setup = self.pages.position
        page = self.pages.page_with(setup.cells)
        with self._context.reporting():
            self.clears.use_options_of(page)
        position = self.position.with_setup(setup)
        if page.nes:  # what it leaves open stays as it is set
            is_bare = page.nes.level is None and page.nes.lines is None
            request = page.nes._replace(lines=self.form.nes.lines.value()) if is_bare else page.nes
            with self._context.reading():
                rules, lines = set_up(self.form.nes.rules, request)
                position = position.under(rules, 0, lines)
        self.play.edit(position._replace(origin=self._pages_origin))

    def _take_form(self) -> None:
        form = self.form
        name = form.rule_set.currentData()
        rules = self.position.rules if name == self.position.rules.name else self._settings.rules_named(name)
        self.play.edit(self.position.under(form.applied_to(rules), form.back_to_back, form.nes.lines.value()))

    def _follow_half_turns(self) -> None:
        """Follow a new choice in the settings, unless the position has the rules of a game."""
        rules = self.position.rules
        before = self._settings.rules_named(rules.name).half_turns
        self._settings = self._context.settings
        allowed = self._settings.rules_named(rules.name).half_turns
        if allowed not in (before, rules.half_turns) and not self.position.game:
            self.play.edit(self.position.changed(rules=make_rules(rules, half_turns=allowed)))

    def _run_command(self, command: str) -> None:
        if command == "hint":
            self.advice.hint.toggle()
        elif command == "step" and self._solving and (clear := self._known_clear()):
            self.play.place(clear[0])
        elif command == "step" and (step := self.advice.step):
            self.play.place(step)
        elif command == "step":
            self.advice.hint.setChecked(True)

    def _known_clear(self) -> list[Step]:
        solution = self.clears.solutions.chosen
        return [move.step for move in solution.moves] if solution else []

    def _show_tabs(self, has_frames: bool) -> None:
        """A perfect clear earns an NES player nothing."""
        if has_frames:
            with QSignalBlocker(self.tabs):
                self.tabs.setCurrentWidget(self.advice)
        tab_bar: Any = self.tabs.tabBar()
        tab_bar.setVisible(not has_frames)

    def _show_full_rows(self, count: int) -> None:
        words = tr_count(
            "Shown as drawn. {count} full row clears before play.",
            "Shown as drawn. {count} full rows clear before play.",
            count,
        )
        widgets.tell(self.full_rows, words if count else "")
        self.clear_rows.setVisible(count > 0)

    def _say(self, headline: str, words: str) -> None:
        self.clears.solutions.say(words)
        self.advice.say(headline, words)

    def _show_solution(self) -> None:
        solution = self.clears.solutions.chosen
        self.pieces.show_playout(solution if self._solving else None)
        self.play.legend.setVisible(self.pieces.playout is None)
        self._stepper_row.setVisible(self.pieces.playout is not None)
        self.advice.offer_clear(solution)

    def _draw_if_moved(self) -> None:
        moment = (appearance(self.play.sandbox.model), self.board.has_cursor)
        if moment != self._drawn:
            self._drawn = moment
            self._draw()

    def _draw(self) -> None:
        scene = self.play.scene()
        if solution := self.clears.solutions.chosen:
            scene = scene._replace(perfect_clear=len(solution.moves))
        if self.pieces.playout:
            scene = with_solution(scene, self.pieces)
        elif self._solving and (path := self.clears.pattern.preview):
            scene = with_path(scene, path)
        else:
            scene = self.advice.over(scene)
            if at := self.pages.page_with(self.position.cells).placement:
                scene = scene._replace(marks=(*scene.marks, Mark(at.cells, Look.TARGET, "", piece=at.piece)))
        self.board.light(() if self.pieces.playout else self.advice.lit)
        self.board.set_editable(self.pieces.index == 0)
        self.board.show_scene(scene)
