"""A place to practise: one board, and beside it a page for each kind of drill."""

from typing import Any

from PyQt5.QtCore import QEvent, Qt, pyqtSignal
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QGridLayout, QTabBar, QWidget

from tetris_core.game.events import Lock
from tetris_core.game.well import EMPTY
from tetris_core.translation import in_context, tr, translatable
from tetris_drills.drill import Drill, Status
from tetris_ui.board.scene import Look, Mark, Scene, appearance, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import action_of, is_bound, key_cap, key_text, undo_cap
from tetris_ui.input.buttons import ButtonEvent
from tetris_ui.live.practice_seat import PracticeSeat
from tetris_ui.panels.choices import drill_rule_titles
from tetris_ui.panels.key_row import Legend
from tetris_ui.screens.train.finesse import FinessePage
from tetris_ui.screens.train.openers import OpenersPage
from tetris_ui.screens.train.page import DrillPage, RacesPage
from tetris_ui.screens.train.progress import ProgressPage
from tetris_ui.screens.train.puzzles import PuzzlesPage

_READING_MS = 400  # a hard drop this soon after a verdict was meant for the next piece
# The title and the class of each page. One is built when first shown.
PAGES: dict[str, tuple[str, type[DrillPage[Any]]]] = {
    "openers": (translatable("Openers"), OpenersPage),
    "puzzles": (translatable("Puzzles"), PuzzlesPage),
    "finesse": (translatable("Keys"), FinessePage),
    "races": (translatable("Races"), RacesPage),
    "progress": (in_context("a player's, over many games", "Progress"), ProgressPage),
}


class TrainView(QWidget):
    race_asked = pyqtSignal(str)  # a mode

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._built: dict[str, DrillPage[Any]] = {}
        self._drawn: object = None
        self.seat = PracticeSeat(self, context)
        self.reading = widgets.one_shot(self, _READING_MS, lambda: None)
        self.board = BoardWidget(tr("The drill"))
        self.legend = Legend(context)
        self.tabs = widgets.named(QTabBar(), tr("Drills"))
        self.rules = widgets.choice(tr("Rules"), drill_rule_titles(), context.settings.drill_rules)
        self.verdict = widgets.label(style="verdict", wrap=True)
        self.undo_button = widgets.button(tr("Undo"), self.undo)
        self.retry_button = widgets.button(tr("Retry"), self.retry)
        self.next_button = widgets.button(tr("Next"), self.next_exercise, style="primary")
        self._lay_out()
        self.tabs.currentChanged.connect(lambda index: self.show_page(list(PAGES)[index]))
        self.rules.currentIndexChanged.connect(
            lambda: context.change_settings(drill_rules=self.rules.currentData())
        )
        self.seat.changed.connect(self._draw)
        self.seat.locked.connect(self._locked)
        self.seat.keyboard.commanded.connect(self._run_command)
        context.settings_changed.connect(self.refresh)
        self.show_page(next(iter(PAGES)))

    @property
    def page(self) -> DrillPage[Any]:
        return self._shown.part

    @property
    def drill(self) -> Drill | None:
        return self.page.drill

    def show_page(self, name: str) -> Any:
        if name not in self._built:
            self._build(name)
        shown = self._shown = self._built[name]
        by_keyboard = self.tabs.hasFocus()  # asked first: a control that is hidden passes its focus on
        for page in self._built.values():
            if page is not shown:
                page.hide()
        self._well_side.setVisible(shown.has_board)
        self._card.setVisible(shown.has_board)
        shown.show()
        self.tabs.setCurrentIndex(list(PAGES).index(name))
        self.seat.set_paused(True)
        self.board.stop_celebrating()
        self.refresh()
        self.setFocusProxy(self.board if shown.has_board else shown)
        if not by_keyboard:
            self.setFocus()
        return shown

    def undo(self) -> None:
        if self.drill:
            self.drill.undo()
            self._start_over()

    def retry(self) -> None:
        if self.drill:
            self.drill.retry()
            self._start_over()

    def next_exercise(self) -> None:
        self.page.next_exercise()
        self._start_over()

    def handle_key(self, event: QKeyEvent) -> None:
        """Handle a key that no control has taken. Nothing falls in a drill, so any key may end a pause."""
        pressed = event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat()
        keys = self._context.settings.keys
        action = event.action if isinstance(event, ButtonEvent) else action_of(keys, event)
        dismisses = action == "hard_drop" or (action == "pause" and isinstance(event, ButtonEvent))
        if pressed and event.key() == Qt.Key.Key_Backspace and not action:
            self.undo()
        elif pressed and dismisses and not self._in_progress:
            self._dismiss_verdict()
        else:
            if pressed and self._in_progress:
                self.seat.set_paused(False)
            self.seat.keyboard.handle(event)

    def pause_human(self) -> None:
        self.seat.set_paused(True)

    def shut_down(self) -> None:
        for page in self._built.values():
            page.shut_down()

    def hideEvent(self, event: Any) -> None:
        self.pause_human()

    def refresh(self) -> None:
        """Follow any change of the page, its drill or the settings."""
        self._drawn = None
        self.board.set_theme(self._context.theme)
        self.board.reduce_motion = self._context.settings.reduce_motion
        self._shown.refresh()
        if self.drill and self.page.results_name:
            self.drill.tally = self._context.user_data.drills.tally(self.page.results_name)
        self._rules_row.setVisible(self.page.follows_rules)
        self._show_verdict(self.page)
        if self.drill:
            self.seat.show_game(self.drill.model)
        if not self._in_progress:
            self.seat.set_paused(True)
        self.seat.session.refresh()

    @property
    def _in_progress(self) -> bool:
        return bool(self.drill and self.drill.verdict.status == Status.GOING and not self.drill.waiting)

    def _lay_out(self) -> None:
        self.tabs.setObjectName("pages")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.setFixedWidth(widgets.CARD_WIDTH)
        for title, _ in PAGES.values():
            self.tabs.addTab(tr(title))
        self._buttons = widgets.holder(widgets.across(self.undo_button, self.retry_button, self.next_button))
        self._card_pages = widgets.down()
        self._rules_row = widgets.holder(
            widgets.across(widgets.label(tr("Rules")), self.rules, stretch=(0, 1))
        )
        policy = self._rules_row.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the buttons under it would jump
        self._rules_row.setSizePolicy(policy)
        pages = widgets.scrolling(self._card_pages)
        self._card = widgets.card(self._rules_row, pages, self.verdict, self._buttons)
        self._well_side = widgets.holder(widgets.down(self.board, self.legend, spacing=2))
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(10, 10, 10, 10)
        self._grid.setSpacing(6)
        self._grid.addWidget(self._well_side, 0, 0, 2, 1)
        self._grid.addWidget(self.tabs, 0, 1)
        self._grid.addWidget(self._card, 1, 1)
        self._grid.setColumnStretch(0, 1)
        self._grid.setRowStretch(1, 1)

    def _build(self, name: str) -> None:
        _, page_class = PAGES[name]
        page = self._built[name] = page_class(self._context)
        page.changed.connect(self.refresh)
        page.commanded.connect(self._run_command)
        if page.has_board:
            self._card_pages.addWidget(page)
        else:
            self._grid.addWidget(page, 1, 0, 1, 2)
        if isinstance(page, RacesPage):
            page.race_asked.connect(self.race_asked)
        if isinstance(page, ProgressPage):
            page.drill_asked.connect(lambda kind: self.show_page("puzzles").drill_fault(kind))

    def _start_over(self) -> None:
        self.seat.human.reset()
        self.board.stop_celebrating()
        self.refresh()

    def _run_command(self, command: str) -> None:
        if command == "restart":
            self.retry()
        elif command == "step":
            self.next_exercise()
        elif command == "hint" and self.drill:
            self.page.hint(self.drill)
        elif command == "ai" and self.drill:
            self.drill.show_solution()
        self.refresh()

    def _dismiss_verdict(self) -> None:
        """Take back a wrong piece, or deal the next exercise."""
        if self.drill and not self.drill.waiting and not self.reading.isActive():
            if self.drill.verdict.status == Status.WRONG:
                self.undo()
            else:
                self.next_exercise()

    def _locked(self, lock: Lock) -> None:
        if self.drill:
            self.drill.presses = self.seat.human.presses()
            self.drill.note_lock(lock)
        self.board.celebrate(lock)
        if not self._in_progress:
            self.reading.start()
        self.refresh()

    def _show_verdict(self, page: DrillPage[Any]) -> None:
        drill = page.drill
        widgets.tell(self.verdict, page.verdict_text(drill) if drill else "")
        self._buttons.setVisible(drill is not None)
        self.next_button.setText(tr(page.next_title))
        commands = self._command_keys(page) if drill else []
        self.legend.show_for(drill.model.rules if drill else page.rules, commands)
        if drill and self.verdict.property("status") != drill.verdict.status.name:
            self.verdict.setProperty("status", drill.verdict.status.name)
            style: Any = self.verdict.style()
            style.polish(self.verdict)

    def _command_keys(self, page: DrillPage[Any]) -> list[tuple[str, str]]:
        keys = self._context.settings.keys
        undo = undo_cap(keys) if is_bound(keys, "Backspace") else key_text("Backspace")
        commands = [(undo, tr("undo"))] if undo else []
        commands += [
            (key_cap(keys, "restart"), tr("retry")),
            (key_cap(keys, "step"), tr(page.next_title).lower()),
            (key_cap(keys, "hint"), tr(page.hint_title)),
        ]
        if page.solution_title:
            commands.append((key_cap(keys, "ai"), tr(page.solution_title)))
        return commands

    def _draw(self) -> None:
        moment = appearance(self.seat.model)
        if moment != self._drawn:
            self._drawn = moment
            self.undo_button.setEnabled(bool(self.drill and self.drill.can_undo))
            self.board.show_scene(self._scene(self.page))

    def _scene(self, page: DrillPage[Any]) -> Scene:
        drill = page.drill
        if not drill:
            return Scene(page.rules, EMPTY, banner=page.banner)
        marks = [Mark(each.cells, Look.TARGET, each.label, piece=each.piece) for each in page.outlines(drill)]
        if drill.verdict.cells:
            marks.append(Mark(drill.verdict.cells, Look.FAULT, ""))
        scene = scene_of(drill.model)._replace(
            marks=tuple(marks), figures=page.figures(drill), banner=page.banner, title=page.title()
        )
        scene = page.adjusted(drill, scene)
        if drill.advice and drill.advice.hold and not scene.hold_spent:
            scene = scene._replace(advise_hold=True)
        if drill.verdict.status == Status.GOING:
            return scene
        key = key_cap(self._context.settings.keys, "hard_drop")
        if drill.verdict.status == Status.WRONG:
            return scene._replace(ghost=None, banner=tr("{key} takes it back", key=key))
        return scene._replace(ghost=None, banner=tr("Done · {key} for the next", key=key))
