"""The Position view: paint or paste a board, and see it analysed as it changes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PyQt5.QtCore import QSignalBlocker, Qt
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QWidget

from tetris_core.errors import InputError, TetrisError
from tetris_core.game import bitboard
from tetris_core.game.events import Ending
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import Well, board_rows, empty_cells, stack_of, width_of, without_full_rows
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.options import MAX_PREVIEWS
from tetris_core.rules.pieces import parse_queue
from tetris_core.text.stackrabbit import to_digits
from tetris_core.translation import tr, tr_count
from tetris_lab.formats.convert import BoardSetup
from tetris_lab.formats.detect import is_replay
from tetris_lab.formats.fumen import Page
from tetris_lab.formats.fumen_text import is_fumen
from tetris_lab.formats.nes_position import NES_RULES, in_mid_game, set_up, without_passed_cap
from tetris_model import BoardData
from tetris_ui.board.editor import BoardEditor
from tetris_ui.board.scene import Chain, Scene, pending_at, scene_of
from tetris_ui.common import widgets
from tetris_ui.common.timers import Autosave
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.inputs import Source, read_position
from tetris_ui.context.subjects import GamePosition
from tetris_ui.input.shortcuts import COPY, PASTE, held_modifiers, key_of, shortcut_text
from tetris_ui.panels.search_note import SearchNote
from tetris_ui.panels.stepper import PLAN_KEYS, PlayoutStepper
from tetris_ui.profile.edited_position import EditedPosition
from tetris_ui.screens.position.advice import AdvicePanel
from tetris_ui.screens.position.clears import ClearsTab
from tetris_ui.screens.position.gallery import with_solution
from tetris_ui.screens.position.pages import PageBar
from tetris_ui.screens.position.screenshot_dialog import paste_picture
from tetris_ui.screens.position.setup_form import SetupForm

_PAGE_KEYS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
_STEPPER_WIDTH = 420


class PositionView(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._from_game: GamePosition | None = None
        self.board = BoardEditor()
        self._scene = self.board.scene  # the position alone, with no advice on it
        self.pages = PageBar(context)
        self.pieces = PlayoutStepper()
        self._how_to_paint = widgets.label(tr("Click or drag on the board to paint it."), "muted")
        self.form = SetupForm(context.settings.rules, context.settings.rules_named(NES_RULES))
        self.board.cells[:] = empty_cells(self._width)
        self.full_rows = widgets.label(wrap=True)
        self.clear_rows = widgets.button(tr("Clear full rows"), self._clear_full_rows)
        self.search_note = SearchNote(context)
        self.advice = AdvicePanel(context)
        self.clears = ClearsTab(context)
        self.tabs = widgets.tabs(tr("Analysis"))
        self.play = widgets.button(tr("Play from here"), self._play, style="primary")
        self.digits = widgets.button(
            tr("Copy digits"), self.copy_digits, tr("The board as StackRabbit's 200 digits")
        )
        self._fumen = widgets.button(
            tr("Copy code"), self.copy_fumen, tr("A fumen: the code in which players share boards")
        )
        self.queue = self.form.queue
        self.why = self.advice.why
        self._autosave = Autosave(self, self._save)
        self._undone: list[EditedPosition] = []
        self._earlier = context.user_data.position.load()
        if self._earlier:
            self.board.cells[:] = self.form.restore(self._earlier.pop())
        self._shown = self.form.to_store(self._cells)
        self._saved = self._shown
        self._is_new = False  # whether the position on show has replaced the stored one
        self._lay_out()
        self._connect()
        self.setFocusProxy(self.board)

    def show_position(
        self,
        position: BoardSetup,
        rules: Rules,
        game: GamePosition | None = None,
        back_to_back: int = 0,
        lines: int = 0,
    ) -> None:
        """Show a position from elsewhere. It is stored only once it is edited."""
        self._replace(game)
        self.form.set_back_to_back(back_to_back)
        self._load(position, rules, lines)
        self._saved = self._shown

    def show_from_game(self, position: GamePosition) -> None:
        """As `show_position`, with the advice of the game's own judge."""
        seen = position.seen
        self.show_position(position.setup, seen.rules, position, seen.back_to_back, seen.lines)

    def undo(self) -> None:
        self._step(self._earlier, self._undone)

    def redo(self) -> None:
        self._step(self._undone, self._earlier)

    def show_pages(self, pages: Sequence[Page], game_text: str = "") -> None:
        """Show the first of the pages. `game_text` is what Review would read, if the pages are a game."""
        self._replace(None)
        self.form.set_back_to_back(0)
        self.pages.show_pages(pages, game_text)
        self._load_page()

    def paste(self) -> None:
        """Show the clipboard's position. A replay goes to Review, but a fumen's pages can be edited here."""
        text = self._context.clipboard.text()
        with self._context.reading():
            if paste_picture(self._context, self._width, self.show_pages):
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
                partial(read_position, width=self._width),
                lambda read: self.show_pages(read.pages, text if read.is_game else ""),
            )

    def copy_text(self) -> None:
        rows = board_rows(self._cells) or ["." * self._width]
        self._context.copy("\n".join(rows) + "\n", tr("Copied the position as text."))

    def copy_fumen(self) -> None:
        with self._context.reporting():
            fumen = self.form.position_on(self._cells).to_fumen()
            self._context.copy(fumen, tr("Copied the position as a fumen."))

    def copy_digits(self) -> None:
        with self._context.reporting():
            self._context.copy(to_digits(self._cells), tr("Copied the board as 200 digits."))

    def analyse(self) -> None:
        self.board.set_theme(self._context.theme)
        self._note_edit()
        if not self.isVisible():
            return
        if self._from_game and self._from_game.seen.rules.name != self.form.rules.name:
            self._set_game(None)
        rules = self._rules
        full_rows = len(bitboard.full_rows(stack_of(self._cells), rules.width))
        self._show_full_rows(full_rows)
        self.form.hold.setEnabled(rules.rule_set.has_hold)
        self.form.chain.setEnabled(rules.rule_set.has_bonuses)
        self.clears.use_hold.setEnabled(rules.rule_set.has_hold)
        self._show_tools(has_frames=rules.rule_set.frames is not None)
        self.advice.set_rules(rules)
        self.search_note.set_in_use(True, self.advice.own_ai, rules)
        page = self.pages.page_with(self._cells)
        self.clears.pattern.use_board(page, rules, self.clears.options)
        most_previews = rules.previews if rules.rule_set.frames else MAX_PREVIEWS
        try:
            queue = parse_queue(self.queue.text())
            model = self._game(make_rules(rules, previews=min(max(0, len(queue) - 1), most_previews)))
            seen = self._snapshot_of(model)
        except TetrisError as error:
            self._scene = Scene(rules, self._cells)
            self._refuse(tr("Cannot analyse this"), str(error))
            return
        self._scene = scene_of(model)._replace(
            cells=self._cells, ghost=page.placement, figures=(), chain=Chain.of(seen)
        )
        if game := self._from_game:
            self._scene = self._scene._replace(pending=pending_at(game.state.pending, game.state.time_ms))
        if model.ending:
            self._refuse(tr("The game is over"), tr("The piece has no room."))
            return
        self.play.setEnabled(True)
        whole_queue = seen._replace(queue=queue)
        if full_rows:  # any advice would be for another board than the one on show
            self._say(tr("Not analysed"), tr("Clear the full rows to analyse the board that they leave."))
        elif rules.rule_set.frames:
            self.clears.solutions.say("")
            self.advice.advise_on(seen)
        elif self._solving:
            self.clears.solutions.list_all(whole_queue, self._cells, self.clears.options)
            self.advice.say("", "")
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
            self.copy_text()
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

    @property
    def _cells(self) -> bytes:
        return bytes(self.board.cells)

    @property
    def _width(self) -> int:
        return self.form.columns.value()

    @property
    def _rules(self) -> Rules:
        """The form's rules, with the half turns of the position's game, or else of the settings."""
        rules = self.form.rules
        game = self._from_game
        if rules.rule_set.frames:
            return make_rules(rules, mode=game.seen.rules.mode) if game else rules
        given = game.seen.rules if game else self._context.settings.rules_named(rules.name)
        return make_rules(rules, half_turns=given.half_turns)

    @property
    def _solving(self) -> bool:
        return self.tabs.currentWidget() is self.clears

    def _snapshot_of(self, model: BoardData) -> Snapshot:
        seen = model.snapshot()
        if seen.rules.rule_set.frames:  # the form has all that counts
            return in_mid_game(seen, self.form.nes.lines.value())
        return self._from_game.in_its_game(seen) if self._from_game else seen

    def _show_tools(self, has_frames: bool) -> None:
        """NES players share boards as digits, and a perfect clear earns them nothing."""
        self.digits.setVisible(has_frames)
        self._fumen.setVisible(not has_frames)
        if has_frames:
            with QSignalBlocker(self.tabs):
                self.tabs.setCurrentWidget(self.advice)
        tab_bar: Any = self.tabs.tabBar()
        tab_bar.setVisible(not has_frames)

    def _lay_out(self) -> None:
        files = self._context.files
        tools = widgets.across(
            None,
            widgets.button(
                tr("Paste"),
                self.paste,
                tr(
                    "Board text, a fumen, a screenshot, or StackRabbit's digits or request ({key})",
                    key=shortcut_text(PASTE),
                ),
            ),
            widgets.button(
                tr("Copy text"), self.copy_text, tr("The board as text ({key})", key=shortcut_text(COPY))
            ),
            self._fumen,
            self.digits,
            widgets.button(tr("Save PNG…"), lambda: files.ask_to_save_picture(self.board.picture())),
            widgets.button(tr("Clear"), self._clear),
            self.play,
            None,
        )
        for tab, title in ((self.advice, tr("Best move")), (self.clears, tr("Perfect clears"))):
            tab.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(tab, title)
        self.pieces.setFixedWidth(_STEPPER_WIDTH)
        # The board must keep its size under the brush, as solutions come and go.
        self._how_to_paint.setFixedHeight(self.pieces.sizeHint().height())
        self.pieces.setFixedHeight(self.pieces.sizeHint().height())
        self.pieces.hide()
        board = widgets.down(
            widgets.across(self.board, self.advice.adjustments, stretch=(1,)),
            widgets.across(None, self.pieces, self._how_to_paint, None),
            self.pages,
            tools,
            spacing=4,
        )
        full_rows = widgets.across(self.full_rows, self.clear_rows, stretch=(1,))
        card = widgets.card(self.form, full_rows, self.search_note, self.tabs)
        self.setLayout(widgets.across(board, card, margin=10))

    def _connect(self) -> None:
        context = self._context
        for signal in (
            self.board.painted,
            self.form.edited,
            self.tabs.currentChanged,
            self.clears.options_changed,
            context.player_changed,
            context.kernel_loader.settled,
            context.theme_changed,
        ):
            signal.connect(self.analyse)
        context.settings_changed.connect(self._follow_half_turns)
        self.form.columns.valueChanged.connect(self._resize_board)
        self.board.pointed.connect(self.why.point_at)
        self.advice.changed.connect(self._draw)
        self.advice.judge_dismissed.connect(self.analyse)
        self.pieces.stepped.connect(self._draw)
        self.pages.stepper.stepped.connect(self._load_page)
        self.clears.solutions.changed.connect(self._show_solution)
        self.clears.pattern.queue_chosen.connect(self._load)

    def _follow_half_turns(self) -> None:
        if self._scene.rules.half_turns != self._rules.half_turns:
            self.analyse()

    def _note_edit(self) -> None:
        position = self.form.to_store(self._cells)
        if position != self._shown:
            self._earlier.append(self._shown)
            self._undone.clear()
            self._shown = position
        self._autosave.note_change()

    def _save(self) -> None:
        """Store the position if it was edited, so that a window which merely looked changes nothing."""
        position = self.form.to_store(self._cells)
        if position != self._saved:
            self._context.user_data.position.save(position, self._is_new)
            self._saved = position
            self._is_new = False

    def _replace(self, game: GamePosition | None) -> None:
        """Store the position on show, and make way for another."""
        self._save()
        self._is_new = True
        self._set_game(game)
        self.pages.show_pages(())

    def _step(self, source: list[EditedPosition], target: list[EditedPosition]) -> None:
        """Show the last position of `source`, and put the one on show at the end of `target`."""
        if source:
            self._replace(None)
            target.append(self._shown)
            self.board.cells[:] = self.form.restore(source.pop())
            self._shown = self.form.to_store(self._cells)
            self.analyse()

    def _clear(self) -> None:
        self._replace(None)
        self.form.set_back_to_back(0)
        self._load(BoardSetup(empty_cells(self._width)))

    def _resize_board(self, width: int) -> None:
        """Add or cut off columns on the right. The position as it was stays stored, for Undo."""
        rows = [row[:width].ljust(width, ".") for row in board_rows(self._cells)]
        self._replace(None)
        self.board.cells[:] = Well.from_rows(*rows, width=width).cells
        self.analyse()

    def _load(self, position: BoardSetup, rules: Rules | None = None, lines: int = 0) -> None:
        self.board.cells[:] = position.cells
        self.form.fill(position, rules, lines)
        self.analyse()

    def _load_page(self) -> None:
        position = self.pages.position
        page = self.pages.page_with(position.cells)
        rules, lines = None, 0
        with self._context.reporting():
            self.clears.use_options_of(page)
        if page.nes:  # what it leaves open stays as it is set
            is_bare = page.nes.level is None and page.nes.lines is None
            setup = page.nes._replace(lines=self.form.nes.lines.value()) if is_bare else page.nes
            with self._context.reading():
                rules, lines = set_up(self.form.nes.rules, setup)
        self._load(position, rules, lines)

    def _set_game(self, position: GamePosition | None) -> None:
        self._from_game = position
        self.advice.set_game(position)

    def _show_full_rows(self, count: int) -> None:
        words = tr_count(
            "Shown as drawn. {count} full row clears before play.",
            "Shown as drawn. {count} full rows clear before play.",
            count,
        )
        widgets.tell(self.full_rows, words if count else "")
        self.clear_rows.setVisible(count > 0)

    def _clear_full_rows(self) -> None:
        self.board.cells[:] = without_full_rows(self._cells)
        self.board.setFocus()
        self.analyse()

    def _game(self, rules: Rules) -> BoardData:
        position = self.form.position_on(without_full_rows(self._cells))
        if not position.queue:
            raise InputError(tr("Type a queue: the piece to play, then any previews."))
        if width_of(position.cells) != rules.width:
            raise InputError(tr("the {rules} rules need a well of 10 columns and 20 rows", rules=rules.name))
        lines = self.form.nes.lines.value()
        model = position.game(without_passed_cap(rules, lines))
        if rules.rule_set.frames:
            model.restore(model.state.copy(lines=lines))
        if rules.rule_set.has_bonuses:  # the piece spawns anew, since a combo may allow it a clutch
            combo = self._from_game.seen.combo if self._from_game else 0
            chain = self.form.back_to_back
            model.restore(model.state.copy(active=None, ending=Ending.NONE, combo=combo, back_to_back=chain))
        return model

    def _refuse(self, headline: str, words: str) -> None:
        self.play.setEnabled(False)
        self._say(headline, words)

    def _say(self, headline: str, words: str) -> None:
        self.clears.solutions.say(words)
        self.advice.say(headline, words)

    def _show_solution(self) -> None:
        solution = self.clears.solutions.chosen
        self.pieces.show_playout(solution if self._solving else None)
        self.pieces.setVisible(self.pieces.playout is not None)
        self._how_to_paint.setVisible(self.pieces.playout is None)
        self.advice.offer_clear(solution)

    def _draw(self) -> None:
        scene = self._scene
        if solution := self.clears.solutions.chosen:
            scene = scene._replace(perfect_clear=len(solution.moves))
        if self.pieces.playout:
            scene = with_solution(scene, self.pieces)
        else:
            scene = self.advice.over(scene)
        self.board.light(() if self.pieces.playout else self.advice.lit)
        self.board.set_editable(self.pieces.index == 0)
        self.board.show_scene(scene)

    def _play(self) -> None:
        with self._context.reporting():
            model = self._game(make_rules(self._rules, mode="practice"))
            if self._from_game:
                model.restore(self._from_game.played_on(model.state, parse_queue(self.queue.text())))
                if model.rules.rule_set.frames:  # its lines may have been edited
                    model.restore(model.state.copy(lines=self.form.nes.lines.value()))
            self._context.game_offered.emit(model)
