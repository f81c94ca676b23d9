"""The Versus screen: two boards and the score, with the lobby or a round's result lying over them."""

from collections.abc import Callable
from typing import Any

from PyQt5.QtCore import Qt, QTimer, pyqtSignal
from PyQt5.QtWidgets import QGridLayout, QWidget

from tetris_core.errors import TetrisError
from tetris_core.translation import join_sentences, tr
from tetris_play.contestants import YOU, Contestant
from tetris_play.session import Seat
from tetris_ui.common import widgets
from tetris_ui.common.drawing import LEFT
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.keyboard import START, SeatKeyboard
from tetris_ui.live.versus import LiveVersus
from tetris_ui.screens.versus.lobby import Lobby
from tetris_ui.screens.versus.result_card import ResultCard
from tetris_ui.screens.versus.seat_panel import Scoreboard, SeatPanel
from tetris_ui.sound.session_sounds import SessionSounds

_BETWEEN_WATCHED_ROUNDS_MS = 5000


class VersusView(QWidget):
    review_asked = pyqtSignal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._shown: object = None
        self._lobby_is_up = False
        self.versus = LiveVersus(self, context)
        self.match = self.versus.match
        self.keyboard = SeatKeyboard(self, {}, self.match, self.match.seats[0])
        self._sounds = SessionSounds(self.match, context.speaker.play, self._is_heard)
        self.next_round_due = widgets.one_shot(self, _BETWEEN_WATCHED_ROUNDS_MS, self.match.next_round)
        self._make_widgets()
        self._connect()
        if self.versus.in_match:
            self.lobby.choose_rules(self.match.setup.rules.name)
            self.lobby.choose(self.match.setup.contestants)
            self.lobby.first_to.setValue(self.match.setup.first_to)
        self._redraw()

    def offer(self, rule_set: str | None, options: dict[str, Any], seed: int | None) -> None:
        """Set the rules and the seed of the matches to come. A saved match that may differ is left."""
        self.versus.options = options
        self.versus.seed = seed
        if rule_set:
            self.lobby.choose_rules(rule_set)
        if options or seed is not None or rule_set not in (None, self.match.setup.rules.name):
            self.versus.leave()

    def challenge(self, opponent: Contestant | None, ai_plays: bool, own_ai: bool = False) -> None:
        """Offer a match against an opponent. The AI starts at once, and a person when they are ready."""
        self.versus.use_own_ai(own_ai)
        if opponent:
            self.versus.leave()
            self.lobby.choose((YOU, opponent))
        if ai_plays:
            if not self.versus.in_match:
                self.start()
            self.versus.let_ai_play(True)

    def start(self) -> None:
        try:
            self.versus.start(self.lobby.contestants(), self.lobby.first_to.value())
        except TetrisError as error:
            widgets.tell(self.lobby.problem, str(error))
        else:
            self.lobby.problem.hide()

    def refresh(self) -> None:
        """Draw the match as it is now."""
        for panel in self.panels:
            panel.refresh()
        versus = self.versus
        match = self.match
        moment = (
            *(versus.in_match, versus.record, versus.counts, versus.match.hinting, versus.uses_own_ai),
            *(match.over, match.paused, match.human_steers),
        )
        if moment != self._shown:
            self._shown = moment
            self._show_state()

    def shut_down(self) -> None:
        self.next_round_due.stop()
        self.versus.close()

    def keyPressEvent(self, event: Any) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or event.isAutoRepeat():
            event.ignore()
        elif self.versus.in_match:
            self.versus.proceed()
        else:
            self.start()

    def hideEvent(self, event: Any) -> None:
        self.next_round_due.stop()
        self.versus.pause()

    def _make_widgets(self) -> None:
        context = self._context
        self.scoreboard = Scoreboard(context)
        self.panels = (
            SeatPanel(context, self.versus, 0, tr("The left board")),
            SeatPanel(context, self.versus, 1, tr("The right board")),
        )
        self.lobby = Lobby(context)
        self.result = ResultCard(context)
        self.ai_toggle = widgets.toggle(tr("Let the AI play"))
        self.hint = widgets.check_box(tr("Hint"), tip=tr("Show the AI's advice while you play"))
        self.seat_ai = widgets.choice(
            tr("The AI in your seat"), {False: tr("Versus AI"), True: tr("Your own AI")}
        )
        self.seat_ai.setToolTip(tr("Who hints and plays for you. Your own AI is the one of the Play view"))
        self.note = TextBlock(32, 13, "warning", align=LEFT)
        self.pause = widgets.button(tr("Pause"), self.versus.toggle_pause)
        self.leave = widgets.button(tr("Leave the match"), self.versus.leave)
        controls = widgets.across(
            self.ai_toggle, self.hint, self.seat_ai, self.note, self.pause, self.leave, spacing=10
        )
        self._controls = widgets.holder(controls)
        stage = QGridLayout()
        stage.addLayout(widgets.across(*self.panels, spacing=0), 0, 0)
        for card in (self.lobby, self.result):
            stage.addWidget(card, 0, 0, Qt.AlignmentFlag.AlignCenter)
        self.setLayout(
            widgets.down(self.scoreboard, stage, self._controls, spacing=0, margin=8, stretch=(0, 1))
        )
        self.setFocusProxy(self.panels[0].board)
        self.panels[1].board.setFocusProxy(self.panels[0].board)
        self.lobby.raise_()
        self.result.raise_()

    def _connect(self) -> None:
        context = self._context
        self.versus.changed.connect(self.refresh)
        self.match.on_round_begun += [panel.board.stop_celebrating for panel in self.panels]
        self.keyboard.commanded.connect(self._run_command)
        self.lobby.rules.activated.connect(self._prepare_kernels)
        self.lobby.start.clicked.connect(self.start)
        self.result.proceed.clicked.connect(self.versus.proceed)
        self.result.leave.clicked.connect(self.versus.leave)
        self.result.review.clicked.connect(self.review_asked)
        self.ai_toggle.toggled.connect(self.versus.let_ai_play)
        self.hint.toggled.connect(self.versus.set_hinting)
        self.seat_ai.activated.connect(lambda: self.versus.use_own_ai(self.seat_ai.currentData()))
        context.settings_changed.connect(self._redraw)
        context.kernel_loader.changed.connect(self._show_note)

    def _prepare_kernels(self) -> None:
        """Have them compiled while the user is still in the lobby, so that the first match may count."""
        settings = self._context.settings
        self._context.kernel_loader.prepare(settings.player, self.versus.rules_named(settings.versus_rules))
        self._show_note()

    def _run_command(self, command: str) -> None:
        commands: dict[str, Callable[[], None]] = {
            START: self._start_or_pause,
            "pause": self.versus.toggle_pause,
            "restart": self.versus.rematch,
            "ai": self.ai_toggle.click,
            "hint": self.hint.click,
        }
        if command in commands:
            commands[command]()

    def _start_or_pause(self) -> None:
        if not self.versus.in_match:
            self.start()
        elif self.match.over:
            self.versus.proceed()
        else:
            self.versus.toggle_pause()

    def _redraw(self) -> None:
        self._shown = None
        self.refresh()

    def _show_state(self) -> None:
        versus = self.versus
        match = self.match
        in_match = versus.in_match
        has_result = in_match and match.over
        self.keyboard.bindings = self._context.settings.keys if in_match else {}
        self.keyboard.seat = versus.your_seat or match.seats[0]
        self.scoreboard.show_score(versus.names if in_match else (), match.score, match.setup.first_to)
        for panel in self.panels:
            panel.board.set_well_only(has_result)  # the result card lies where a queue and a hold were
        if has_result:
            self.result.show_round(versus)
        if not (in_match or self._lobby_is_up):
            self.lobby.show_standing()
            QTimer.singleShot(0, self._prepare_kernels)  # after `offer`, if the view is new
        self._lobby_is_up = not in_match
        for part, shown in (
            (self.lobby, not in_match),
            (self.result, has_result),
            (self._controls, in_match),
        ):
            if not shown and part.isAncestorOf(self.focusWidget()):
                self.setFocus()
            part.setVisible(shown)
        self._show_controls()
        self._show_note()
        if has_result and not (match.decided or match.human_steers or versus.fault) and self.isVisible():
            self.next_round_due.start()
        else:
            self.next_round_due.stop()

    def _show_controls(self) -> None:
        seat = self.versus.your_seat
        playing = bool(seat and seat.ai_playing)
        widgets.set_checked(self.ai_toggle, playing)
        widgets.set_checked(self.hint, self.match.hinting)
        self.seat_ai.setCurrentIndex(self.seat_ai.findData(self.versus.uses_own_ai))
        self.ai_toggle.setText(tr("AI is playing · take over") if playing else tr("Let the AI play"))
        for control in (self.ai_toggle, self.hint, self.seat_ai):
            control.setVisible(seat is not None)
            control.setEnabled(seat is not None)
        self.pause.setText(tr("Go on") if self.match.paused else tr("Pause"))
        self.pause.setEnabled(not self.match.over)
        self.leave.setEnabled(self.match.can_be_left)
        self.leave.setToolTip("" if self.match.can_be_left else tr("Pause the match first"))

    def _show_note(self) -> None:
        loader = self._context.kernel_loader
        notes = [loader.note_for(ai.config, self.match.setup.rules) for ai in self.match.ais if ai.wanted]
        note = max(notes, key=len, default="")
        if note and (percent := loader.compiled_percent(self.match.setup.rules)) is not None:
            note = tr("A weaker AI stands in until the real one is ready ({percent}%).", percent=percent)
        next_rules = self.versus.rules_named(self._context.settings.versus_rules)
        self.lobby.show_compiling(loader.compiled_percent(next_rules))
        if self.versus.ranked_level and not self.versus.counts:
            note = join_sentences((note, tr("This match does not count for your record.")))
        self.note.setText(note)

    def _is_heard(self, seat: Seat) -> bool:
        """Whether a seat makes sounds. One is enough: the user's, or else the left one."""
        return seat is (self.versus.your_seat or self.match.seats[0])
