"""The Position view: paint or paste a board, and see it analysed as it changes."""

from typing import Any

from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.decision import Decision
from tetris_core.errors import InputError, TetrisError
from tetris_core.game import bitboard
from tetris_core.game.pieces import MAX_QUEUE, Piece, parse_queue, queue_text
from tetris_core.game.well import EMPTY, board_rows, stack_of
from tetris_core.rules import MAX_HEIGHT, MAX_PREVIEWS, MIN_HEIGHT, Rules, make_rules
from tetris_core.translation import tr
from tetris_lab.formats.convert import BoardSetup, parse_position
from tetris_model import BoardData
from tetris_play.agents.requests import MoveRequest
from tetris_ui.ai.worker import AIClient
from tetris_ui.board.editor import BoardEditor
from tetris_ui.board.overlay import overlay_of
from tetris_ui.board.scene import Scene, scene_of
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.search_subject import SearchSubject
from tetris_ui.panels.choices import rule_set_titles
from tetris_ui.panels.search_note import SearchNote
from tetris_ui.panels.why_panel import WhyPanel


class PositionView(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._client = AIClient(self, context.kernel_loader)
        self._clipboard: Any = QApplication.clipboard()
        self.board = BoardEditor()
        self.why = WhyPanel(context)
        self.search_note = SearchNote(context)
        self._scene = self.board.scene
        self.queue = widgets.text_box(tr("Queue"), tr("such as TIOLJ"), MAX_QUEUE)
        self.queue.setText("TI")
        self.hold = widgets.choice(tr("Hold"), {0: tr("empty")} | {int(piece): piece.name for piece in Piece})
        self.rules = widgets.choice(tr("Rules"), rule_set_titles(), context.settings.rules.name)
        self.rows = widgets.whole_box(tr("Height"), MIN_HEIGHT, MAX_HEIGHT, 20)
        self.play = widgets.button(tr("Play from here"), self._play, style="primary")
        tools = widgets.across(
            None,
            widgets.button(tr("Paste"), self.paste, tr("Board text or a fumen (Ctrl+V)")),
            widgets.button(tr("Copy text"), self.copy_text, tr("The board as text (Ctrl+C)")),
            widgets.button(tr("Copy fumen"), self.copy_fumen),
            widgets.button(tr("Save PNG…"), lambda: context.files.ask_to_save_picture(self.board.picture())),
            widgets.button(tr("Clear"), lambda: self.show_position(BoardSetup(EMPTY))),
            None,
        )
        fields = widgets.across(
            widgets.form(self.queue, self.rules), widgets.form(self.hold, self.rows), spacing=10
        )
        fields.setStretch(0, 1)
        self.hold.setMinimumContentsLength(3)
        self.setLayout(
            widgets.across(
                widgets.down(self.board, tools),
                widgets.card(fields, self.search_note, self.why, self.play),
                margin=10,
            )
        )
        self.setFocusProxy(self.board)
        changes = (
            self.board.painted,
            self.queue.textEdited,
            self.hold.activated,
            self.rules.activated,
            self.rows.valueChanged,
        )
        for signal in (
            *changes,
            context.player_changed,
            context.kernel_loader.settled,
            context.theme_changed,
        ):
            signal.connect(self.analyse)
        self.why.picked_changed.connect(self._draw)
        self.why.search_asked.connect(self._open_search)
        self.board.pointed.connect(self.why.point_at)
        self._client.failed.connect(
            lambda message: self.why.show_decision(None, tr("The AI failed"), message)
        )

    def show_position(self, position: BoardSetup, rules: Rules | None = None) -> None:
        self.board.cells[:] = position.cells
        if position.queue:
            self.queue.setText(queue_text(position.queue))
            self.hold.setCurrentIndex(position.hold or 0)
        if rules:
            self.rules.setCurrentIndex(self.rules.findData(rules.name))
        self.rows.setValue(max(rules.height if rules else self.rows.value(), len(board_rows(position.cells))))
        self.analyse()

    def paste(self) -> None:
        with self._context.reporting():
            if not self._clipboard.text().strip():
                raise InputError(tr("the clipboard holds no text; copy board text or a fumen first"))
            self.show_position(parse_position(self._clipboard.text(), tr("the clipboard")))

    def copy_text(self) -> None:
        self._copy(
            "\n".join(board_rows(bytes(self.board.cells)) or ["." * 10]) + "\n",
            tr("Copied the position as text."),
        )

    def copy_fumen(self) -> None:
        with self._context.reporting():
            self._copy(self._position().to_fumen(), tr("Copied the position as a fumen."))

    def analyse(self) -> None:
        self._client.cancel()
        self.board.set_theme(self._context.theme)
        if not self.isVisible():
            return
        rules = make_rules(self.rules.currentData(), height=self.rows.value())
        self.hold.setEnabled(rules.traits.has_hold)
        try:
            position = self._position()
            model = self._game(make_rules(rules, previews=min(max(0, len(position.queue) - 1), MAX_PREVIEWS)))
        except TetrisError as error:
            self._scene = Scene(rules, bytes(self.board.cells))
            self._say(tr("Cannot analyse this"), str(error), playable=False)
            return
        self._scene = scene_of(model)._replace(ghost=None, figures=())
        if model.ending:
            self._say(tr("The game is over"), tr("The piece has no room."), playable=False)
            return
        self._say(
            tr("Thinking…"),
            tr("Click or drag on the board to paint it."),
            playable=True,
        )
        self._client.ask(self._context.settings.player, MoveRequest(model.snapshot()), self._decided)

    def shut_down(self) -> None:
        self._client.close()

    def showEvent(self, event: Any) -> None:
        self.analyse()

    def keyPressEvent(self, event: Any) -> None:
        if event.matches(QKeySequence.Paste):
            self.paste()
        elif event.matches(QKeySequence.Copy):
            self.copy_text()

    def _copy(self, text: str, confirmation: str) -> None:
        self._clipboard.setText(text)
        self._context.notice.inform(confirmation)

    def _position(self) -> BoardSetup:
        hold = Piece(self.hold.currentData()) if self.hold.currentData() else None
        return BoardSetup(bytes(self.board.cells), parse_queue(self.queue.text()), hold)

    def _game(self, rules: Rules) -> BoardData:
        position = self._position()
        if full := bitboard.full_rows(stack_of(position.cells)):
            raise InputError(
                tr("Row {row} is full and would have cleared: empty one of its cells.", row=full[0] + 1)
            )
        if not position.queue:
            raise InputError(tr("Type a queue: the piece to play, then any previews."))
        return position.game(rules)

    def _say(self, headline: str, words: str, playable: bool) -> None:
        self.why.show_decision(None, headline, words)
        self.play.setEnabled(playable)
        self._draw()

    def _decided(self, decision: Decision) -> None:
        self.why.show_decision(decision, tr("The game is over"), tr("The piece has no legal placement."))
        self._draw()

    def _draw(self) -> None:
        scene = self._scene
        decision = self.why.decision
        if decision and decision.best:
            scene = scene._replace(advise_hold=decision.best.hold)
        self.board.show_scene(
            overlay_of(decision, self._context.settings.show_all, self.why.picked).over(scene)
        )

    def _open_search(self) -> None:
        if decision := self.why.decision:
            self._context.search_asked.emit(SearchSubject(decision.snapshot, tr("The edited position")))

    def _play(self) -> None:
        with self._context.reporting():
            self._context.game_offered.emit(
                self._game(make_rules(self.rules.currentData(), height=self.rows.value(), mode="practice"))
            )
