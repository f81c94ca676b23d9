"""The screens, as tabs. All but Play are imported and built when first shown, for a quick start."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from PyQt5.QtCore import QEvent
from PyQt5.QtGui import QImage, QKeyEvent
from PyQt5.QtWidgets import QApplication, QTabWidget, QWidget

from tetris_core.translation import tr, translatable
from tetris_drills.drawn_puzzles import DrawnPuzzle
from tetris_lab.replay.record import Replay
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.inputs import OwnOpener
from tetris_ui.context.subjects import GamePosition, SearchSubject
from tetris_ui.input.buttons import ButtonEvent
from tetris_ui.live.game import LiveGame
from tetris_ui.screens.play.view import PlayView

if TYPE_CHECKING:
    from tetris_ui.screens.lab.view import LabView
    from tetris_ui.screens.position.view import PositionView
    from tetris_ui.screens.review.view import ReviewView
    from tetris_ui.screens.search.view import SearchView
    from tetris_ui.screens.train.view import TrainView
    from tetris_ui.screens.versus.view import VersusView

TITLES = (
    translatable("Play"),
    translatable("Search"),
    translatable("Versus"),
    translatable("Train"),
    translatable("Review"),
    translatable("Position"),
    translatable("Lab"),
)
PLAY, SEARCH, VERSUS, TRAIN, REVIEW, POSITION, LAB = range(len(TITLES))


class Views(QTabWidget):
    def __init__(self, context: AppContext, game: LiveGame) -> None:
        super().__init__()
        self._context = context
        self._game = game
        self._built: dict[int, Any] = {}
        self._last_game = PLAY  # or VERSUS: the one that was last on show; or POSITION, once it is played
        self._reviewed_game = PLAY  # that one, when Review last took the live game
        self._review_is_behind = False  # whether the user has been back in a game since
        self.play = PlayView(context, game)
        widgets.tabs(tr("Views"), self)
        self.addTab(self.play, tr(TITLES[PLAY]))
        for title in TITLES[1:]:
            self.addTab(widgets.holder(widgets.down()), tr(title))
        self.currentChanged.connect(self._tab_changed)
        game.attention_asked.connect(lambda: self.go_to(PLAY))
        context.gamepad.moved.connect(self._handle_button)
        context.gamepad.plugged.connect(self._follow_plug)
        game.practice_offered.connect(lambda replay, now: self.position().take_over(replay, now))
        context.practice_asked.connect(lambda state: self.position().show_state(state, context.settings.hint))
        context.drawing_saved.connect(self.show_in_train)
        context.search_asked.connect(self.open_search)
        self.play.ending.review.clicked.connect(self.review_live_game)

    def versus(self) -> "VersusView":
        return cast("VersusView", self.go_to(VERSUS))

    def train(self) -> "TrainView":
        return cast("TrainView", self.go_to(TRAIN))

    def review(self) -> "ReviewView":
        return cast("ReviewView", self.go_to(REVIEW))

    def position(self) -> "PositionView":
        return cast("PositionView", self.go_to(POSITION))

    def lab(self) -> "LabView":
        return cast("LabView", self.go_to(LAB))

    def search(self) -> "SearchView":
        return cast("SearchView", self.go_to(SEARCH))

    def open_search(self, subject: SearchSubject | None = None) -> None:
        """Show the tree of a subject, or else of the live game."""
        self.search().show_subject(subject)

    def show_in_train(self, own: OwnOpener | DrawnPuzzle) -> None:
        if isinstance(own, OwnOpener):
            self.train().show_page("openers").add(own)
        else:
            self.train().show_page("puzzles").show_drawn(own.name)

    def review_live_game(self) -> None:
        replay = self.live_replay()
        self._reviewed_game = self._last_game
        self._review_is_behind = False
        self.review().show_live_game(replay)

    def live_replay(self) -> Replay:
        """The replay of the game that was last on show: Play's, a match's round, or Position's moves."""
        if self._last_game == POSITION and (played := self._built[POSITION].play.sandbox.replay()).moves:
            return cast(Replay, played)
        view = self._match_view()
        return view.versus.replay() if view else self._game.record.replay()

    def replay_on_show(self) -> Replay:
        """The reviewed game in Review, and elsewhere the live one."""
        reviewed = self.review().replay if self.currentIndex() == REVIEW else None
        return reviewed or self.live_replay()

    def player_on_show(self) -> AgentConfig:
        """The judge or the AI that advises on the game of `replay_on_show`."""
        if self.currentIndex() == REVIEW and (coach := self.review().coach).replay:
            return coach.judge
        view = self._match_view()
        return view.match.seat_ai if view else self._game.ai.config

    def picture_on_show(self) -> QImage:
        """A picture of this view's board, or of the live game's if it has none."""
        board: Any = self.play.board
        if self.currentIndex() in (TRAIN, POSITION):
            board = self._built[self.currentIndex()].board
        elif self.currentIndex() == REVIEW:
            board = self.review().viewer.board
        elif view := self._match_view():
            board = view.panels[view.match.setup.your_seat or 0].board
        return cast(QImage, board.picture())

    def toggle_ai_panel(self) -> None:
        self.go_to(PLAY).toggle_panel()

    def restart(self) -> None:
        if self.currentIndex() == VERSUS:
            self.versus().versus.rematch()
        elif self.currentIndex() == TRAIN:
            self.train().retry()
        elif self.currentIndex() == POSITION:
            self.position().play.restart()
        else:
            self._if_game_on_show(self._game.restart)

    def undo(self) -> None:
        if self.currentIndex() == TRAIN:
            self._built[TRAIN].undo()
        elif self.currentIndex() == POSITION:
            self.position().play.undo()
        else:
            self._rewind(self._game.undo)

    def redo(self) -> None:
        if self.currentIndex() == POSITION:
            self.position().play.redo()
        else:
            self._rewind(self._game.redo)

    def handle_key(self, event: QKeyEvent) -> None:
        """Give a key that no control has taken to the game on show."""
        if self.currentIndex() == VERSUS:
            self._built[VERSUS].keyboard.handle(event)
        elif self.currentIndex() == TRAIN:
            self._built[TRAIN].handle_key(event)
        elif self.currentIndex() == POSITION:
            self._built[POSITION].play.handle_key(event)
        elif self.currentIndex() == PLAY or event.type() == QEvent.Type.KeyRelease:
            self.play.keyboard.handle(event)

    def pause_human(self) -> None:
        self._game.pause_human()
        if VERSUS in self._built:
            self._built[VERSUS].versus.pause_human()
        if TRAIN in self._built:
            self._built[TRAIN].pause_human()

    def edit_live_position(self) -> None:
        """Open the position on show in the editor. That shows the best move, so it counts as a hint."""
        if self.currentIndex() == TRAIN and (drill := self.train().drill):
            drill.count_outcome(False)
            self.position().show_state(drill.model.state, hint=True)
        elif self.currentIndex() == REVIEW:
            self.review().panel.edit.click()
        elif self.currentIndex() == VERSUS and (view := self._match_view()):
            if not view.match.over:
                view.versus.record.helped("hinted")
            self._edit(view.match.boards[view.match.setup.your_seat or 0], view.match.seat_ai)
        elif self.currentIndex() != POSITION:
            self._if_game_on_show(self._edit_live_game)

    def go_to(self, index: int) -> Any:
        if index != PLAY and index not in self._built:
            self._built[index] = self._build(index)
            page: Any = self.widget(index)
            page.layout().addWidget(self._built[index])
            self._built[index].show()
        self.setCurrentIndex(index)
        view = self._built.get(index, self.play)
        view.setFocus()
        return view

    def shut_down(self) -> None:
        for view in self._built.values():
            if hasattr(view, "shut_down"):  # the window itself closes the views' JobClients
                view.shut_down()
        self._context.user_data.disk.retry()

    def _handle_button(self, name: str, down: bool) -> None:
        is_covered = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if not down or (QApplication.activeWindow() is self.window() and not is_covered):
            self.handle_key(ButtonEvent(self._context.settings.buttons, name, down))

    def _follow_plug(self, plugged_in: bool) -> None:
        if not plugged_in:
            self.pause_human()
        self._context.notice.inform(self._context.gamepad.status)

    def _rewind(self, action: Callable[[], None]) -> None:
        if self.currentIndex() == VERSUS:
            self._context.notice.inform(tr("A match has no undo. Review the round to try a move again."))
        else:
            self._if_game_on_show(action)

    def _if_game_on_show(self, action: Callable[[], None]) -> None:
        """Act on the Play view's game, unless it is hidden. Search shows it too, while it follows it."""
        index = self.currentIndex()
        if index == PLAY or (index == SEARCH and not self._built[SEARCH].live.isHidden()):
            action()
        else:
            self._context.notice.inform(tr("That is for the game in Play, which is not on show."))

    def _edit_live_game(self) -> None:
        game = self._game
        if not game.model.ending:
            game.note_advice()
        self._edit(game.model, game.ai.config if game.uses_modes_ai else None)

    def _match_view(self) -> "VersusView | None":
        view: VersusView | None = self._built[VERSUS] if self._last_game == VERSUS else None
        return view if view and view.versus.in_match else None

    def _edit(self, model: BoardData, adviser: AgentConfig | None) -> None:
        """Open a game's position in the editor. `adviser` gives its hints, unless the user's own AI does."""
        if adviser and not model.ending:
            seen = model.state.snapshot()._replace(hold_spent=False)
            self.position().show_from_game(GamePosition(model.state.copy(), seen, adviser))
        else:
            self.position().show_state(model.state, hint=True)

    def _note_practice(self) -> None:
        self._last_game = POSITION
        self._review_is_behind |= self._reviewed_game == POSITION  # to try a move out leaves a review open

    def _start_race(self, mode: str) -> None:
        self._game.let_ai_play(False)
        settings = self._context.settings
        self._game.new_game(settings.rules_named(settings.drill_rules, mode=mode))

    def _tab_changed(self, index: int) -> None:
        self._context.notice.leave_view()
        view = self.go_to(index)
        if index in (PLAY, VERSUS):
            self._last_game = index
            self._review_is_behind = True
        if index == VERSUS:
            self._game.session.set_paused(True)  # even if the AI plays it, since the match needs the CPU
        if index != PLAY:
            self._game.pause_human()
        if index == REVIEW and (not view.replay or (view.live and self._review_is_behind)):
            self._catch_up(view)

    def _catch_up(self, review: "ReviewView") -> None:
        """Make what Review calls "this game" the live game again. One that has not begun leaves the last."""
        moves = self.live_replay().moves
        if moves and not (review.live and review.live.moves == moves):
            self.review_live_game()
        elif review.live:
            review.opening.rename(review.live, tr("this game") if moves else tr("an earlier game"))

    def _build(self, index: int) -> QWidget:
        if index == VERSUS:
            from tetris_ui.screens.versus.view import VersusView

            versus = VersusView(self._context)
            versus.review_asked.connect(self.review_live_game)
            return versus
        if index == TRAIN:
            from tetris_ui.screens.train.view import TrainView

            train = TrainView(self._context)
            train.race_asked.connect(self._start_race)
            return train
        if index == REVIEW:
            from tetris_ui.screens.review.view import ReviewView

            return ReviewView(self._context)
        if index == POSITION:
            from tetris_ui.screens.position.view import PositionView

            position = PositionView(self._context)
            position.play.seat.locked.connect(self._note_practice)
            return position
        if index == SEARCH:
            from tetris_ui.screens.search.view import SearchView

            return SearchView(self._context, self._game)
        from tetris_ui.screens.lab.view import LabView

        return LabView(self._context)
