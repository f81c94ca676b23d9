"""The Search view: the tree, the board and the evaluation, for the live game or for one position."""

from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QMenu, QSizePolicy, QWidget

from tetris_core.translation import join_sentences, tr, translatable
from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock
from tetris_ui.common.timers import TICK_MS
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import PICTURES
from tetris_ui.context.subjects import SearchSubject
from tetris_ui.input.shortcuts import held_modifiers, key_of
from tetris_ui.live.game import LiveGame
from tetris_ui.panels.search_note import SearchNote
from tetris_ui.panels.stepper import PLAN_KEYS
from tetris_ui.panels.weights import WeightsPanel
from tetris_ui.screens.search import words
from tetris_ui.screens.search.evaluation import EvaluationPanel
from tetris_ui.screens.search.explorer import Explorer
from tetris_ui.screens.search.live import LiveBar
from tetris_ui.screens.search.nodes import Node, rows_of
from tetris_ui.screens.search.slide import Slide
from tetris_ui.screens.search.stage import Stage
from tetris_ui.screens.search.thinking_bar import ThinkingBar
from tetris_ui.screens.search.tree import SearchTree

_DRAWINGS = translatable("Vector drawings (*.svg)")


class SearchView(QWidget):
    def __init__(self, context: AppContext, game: LiveGame) -> None:
        super().__init__()
        self._context = context
        self._game = game
        self._subject: SearchSubject | None = None  # None: the live game
        self._asked: SearchSubject | None = None  # the same, with its judge even while the player ranks it
        self.explorer = Explorer(self, context)
        self.live = LiveBar(context, game, self.explorer)
        self.replay = ThinkingBar(self.explorer)
        self.tree = SearchTree(context, self.explorer)
        self.stage = Stage(context)
        self.evaluation = EvaluationPanel(context)
        self.weights = WeightsPanel(context)
        self.title = TextBlock(19, 14, "lead")
        self.subtitle = TextBlock(16, 12, "muted")
        self.to_live = widgets.button(tr("Follow the live game"), lambda: self.show_subject(None))
        self.watch = widgets.toggle(
            tr("Watch it think"), tr("Replay the search slowly, one plan at a time"), action=self._watch
        )
        self.weigh = widgets.toggle(
            tr("Weights"), tr("Change a weight, and see the order change"), action=self._weigh
        )
        self.save = widgets.button(tr("Save picture…"), tip=tr("The decision as a picture for a slide"))
        self.hint = widgets.label(style="muted", wrap=True)
        self._search_note = SearchNote(context)
        self._whose_weights = widgets.label(style="muted", wrap=True)
        self.use_weights = widgets.button(tr("Rank by these weights"), self._rank_by_player)
        weights = widgets.scrolling(widgets.down(self.weights))
        self._weights_card = widgets.holder(
            widgets.down(self._whose_weights, self.use_weights, weights, margin=10), "card"
        )
        self._stage_due = widgets.one_shot(self, 8 * TICK_MS, self._show_stage)
        self._evaluation_due = widgets.one_shot(self, 10 * TICK_MS, self._show_evaluation)
        self._lay_out()
        self._connect()
        self.setFocusProxy(self.tree)

    def show_subject(self, subject: SearchSubject | None) -> None:
        """Show one position, or the live game for None."""
        self._subject = subject
        self._asked = subject
        self.weigh.setChecked(False)
        self._show_weights()
        self.to_live.setVisible(subject is not None)
        self.live.follow(False)
        self.explorer.clear()
        self._search()

    def slide(self) -> Slide:
        assert self.explorer.root
        assert self.explorer.selected
        subtitle = f"{self.title.text()} · {self.subtitle.text()}"
        return Slide(self.explorer.root, self.explorer.selected, subtitle, self._context.theme)

    def showEvent(self, event: Any) -> None:
        self._search()
        self._refresh()

    def hideEvent(self, event: Any) -> None:
        self.live.follow(False)
        self.replay.end()
        self.explorer.stop()

    def keyPressEvent(self, event: Any) -> None:
        key = key_of(event)
        if held_modifiers(event):
            event.ignore()
        elif key in PLAN_KEYS:
            self.stage.stepper.step(PLAN_KEYS[key])
        elif key == Qt.Key.Key_Escape:
            self.evaluation.stop_pointing()
            self.replay.end()
            self._refresh()
        elif key == Qt.Key.Key_Space and self.replay.thinking:
            self.replay.toggle()
        elif key == Qt.Key.Key_Space and not self._subject:
            self.live.toggle()

    def _lay_out(self) -> None:
        titles = widgets.down(self.title, self.subtitle, spacing=0)
        tools = widgets.across(
            titles, self.live, self.to_live, self.watch, self.weigh, self.save, stretch=(1,)
        )
        tools.insertSpacing(3, 14)
        tree = widgets.holder(
            widgets.down(self.replay, self.hint, self.tree, self._search_note, margin=10), "card"
        )
        evaluation = widgets.holder(widgets.down(self.evaluation, margin=12), "card")
        columns = widgets.across(spacing=10)
        middle = widgets.holder(widgets.down(self.stage, self._weights_card, stretch=(1, 1)))
        for column, width in ((tree, 33), (middle, 31), (evaluation, 36)):
            column.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Ignored)
            columns.addWidget(column, width)
        self.setLayout(widgets.down(tools, columns, margin=10, stretch=(0, 1)))
        self._weights_card.hide()
        self.to_live.hide()

    def _connect(self) -> None:
        context = self._context
        menu = QMenu(self)
        menu.addAction(tr("As a PNG…"), lambda: self._ask_to_save(PICTURES, "decision.png"))
        menu.addAction(tr("As an SVG…"), lambda: self._ask_to_save(_DRAWINGS, "decision.svg"))
        self.save.setMenu(menu)
        self.save.setObjectName("menu")
        self.explorer.changed.connect(self._refresh)
        self.replay.changed.connect(self._refresh)
        self.tree.chosen.connect(self._choose)
        self.tree.opening_asked.connect(self._set_open)
        self.evaluation.pointed_changed.connect(self.stage.point_at)
        self.stage.stepper.stepped.connect(self.evaluation.stop_pointing)
        self.stage.stepper.stepped.connect(self.live.hold_still)
        context.player_changed.connect(self._player_changed)
        context.kernel_loader.settled.connect(self._search_again)

    def _search(self) -> None:
        if self.isVisible() and self._subject:
            self.explorer.search(self._subject)
        elif self.isVisible():
            self.live.follow(True)

    def _search_again(self) -> None:
        """Search afresh once the kernels are ready, so that a stand-in's tree never gets their replies."""
        if self.isVisible() and (subject := self._subject or self.explorer.subject):
            self.explorer.search(subject)

    def _player_changed(self) -> None:
        self.explorer.keep_selection()
        if self._subject and not self._subject.judge:
            self._search()

    def _choose(self, node: Node) -> None:
        self.live.hold_still()
        self.replay.end()
        self.explorer.select(node)

    def _set_open(self, node: Node, opened: bool) -> None:
        self.live.hold_still()
        self.replay.end()
        self.explorer.set_open(node, opened)

    def _watch(self) -> None:
        if self.watch.isChecked():
            self.live.hold_still()
            self.weigh.setChecked(False)
            self._show_weights()
            self.replay.begin()
        else:
            self.replay.end()
            self._refresh()

    def _weigh(self) -> None:
        self._show_weights()
        if self.weigh.isChecked():
            self.live.settle()
            self.replay.end()
            self._refresh()
        elif self._subject is not self._asked:
            self._subject = self._asked
            self._search()

    def _rank_by_player(self) -> None:
        assert self._subject
        self._subject = self._subject._replace(judge=None)
        self._show_weights()
        self._search()

    def _show_weights(self) -> None:
        """Show or hide the weights. They stand under the board, next to the shares that they change."""
        self._weights_card.setVisible(self.weigh.isChecked())
        judged = bool(self._subject and self._subject.judge)
        self.weights.setEnabled(not judged)
        self.use_weights.setVisible(judged)
        whose = ""
        if judged:
            whose = tr("The game's judge ranks these moves. The weights below are your own player's.")
        elif self._subject is not self._asked:
            whose = tr("Your own player ranks the moves until you close Weights.")
        widgets.tell(self._whose_weights, whose)

    def _ask_to_save(self, kind: str, name: str) -> None:
        if self.explorer.root and self.explorer.root.scored:  # the game may have ended under the open menu
            self._context.files.ask_to_save(tr("Save the decision"), kind, name, self.slide().save)

    def _refresh(self) -> None:
        explorer = self.explorer
        root = explorer.root
        thinking = self.replay.thinking
        best = root.scored if root else None
        self._stage_due.stop()
        self._evaluation_due.stop()
        self.tree.gradual = self.live.running and not (thinking or self._subject)
        self.live.setHidden(bool(thinking or self._subject))  # the replay has its own Pause and Step
        self.watch.setChecked(bool(thinking))
        self.watch.setEnabled(bool(root and best and (best.terms or root.decision.walk)))
        self.save.setEnabled(bool(best))
        rules = explorer.subject.snapshot.rules if explorer.subject else None
        self._search_note.set_in_use(not (self._subject and self._subject.judge), rules=rules)
        if not (root and explorer.subject):
            self._show_no_tree()
            return
        self.title.setText(explorer.subject.title)
        self.subtitle.setText(words.search_in_brief(root.decision, explorer.searcher))
        if thinking:
            node = thinking.current or root
            hint = tr("In the search's own order. Each move keeps the best of its replies.")
            if best and best.is_forecast:
                hint = tr(
                    "Each move with its last forecast. Only the likely ones were searched to the full depth."
                )
            self.hint.setText(tr("In the order that was recorded.") if root.decision.walk else hint)
            self.tree.show_rows(rows_of(root, thinking), node, ranked=False)
            node = thinking.scorer_of(node) or node
            self.evaluation.show_node(node, thinking.headline(), words.Account(thinking.verdict()))
            self.stage.show_plan(node.plan)
        else:
            node = explorer.selected or root
            self.hint.setText(join_sentences((root.decision.adjustment, _hint_for(root))))
            self.tree.show_rows(rows_of(root, explorer), node, ranked=True)
            if self.tree.gradual:  # all three panels at once would make the game's tick late
                self._stage_due.start()
                self._evaluation_due.start()
            else:
                self._show_stage()
                self._show_evaluation()

    def _show_stage(self) -> None:
        if node := self.explorer.selected or self.explorer.root:
            self.stage.show_plan(node.plan)

    def _show_evaluation(self) -> None:
        if node := self.explorer.selected or self.explorer.root:
            account = words.account_of(node, played=node is self.explorer.played)
            player = self.explorer.searcher if node.decision.final else None
            self.evaluation.show_node(node, words.headline_of(node), account, player)

    def _show_no_tree(self) -> None:
        self.title.setText(self._subject.title if self._subject else tr("The live game"))
        self.subtitle.setText("")
        self.hint.clear()
        self.tree.show_rows([], None, ranked=True)
        if self.explorer.failure:
            self.evaluation.show_words(tr("The AI failed"), self.explorer.failure)
        elif self.live.game_over:
            self.evaluation.show_words(
                tr("The game is over"),
                tr("There is nothing left to search. Start a new game, or review this one."),
            )
        else:
            self.evaluation.show_words(tr("Thinking…"), "")
        position = self._subject.snapshot if self._subject else self._game.model
        caption = tr("The final board") if self.live.game_over else ""
        self.stage.show_board(position.stack, position.rules, caption)


def _hint_for(root: Node) -> str:
    if root.decision.walk and not root.decision.skipped:
        return tr("What the search really did, best first. Faded moves were only listed.")
    if skipped := root.decision.skipped:
        count = len(root.decision.candidates)
        return tr(
            "{count} of {legal} moves ranked, best first. Faded moves were only listed.",
            count=count,
            legal=count + skipped,
        )
    is_committed = root.decision.snapshot.hands.opening
    listed = tr("Every adjustment, best first.") if is_committed else tr("Every move, best first.")
    if not any(node.opens for node in root.children or ()):
        return listed
    if root.scored and root.scored.is_forecast:
        return join_sentences((listed, tr("Open one to see its replies.")))
    return join_sentences((listed, tr("Open one to see its replies: their maximum passes up as its score.")))
