"""The screens, as tabs. All but Play are imported and built when first shown, for a quick start."""

from typing import TYPE_CHECKING, Any

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QTabWidget, QWidget

from tetris_core.translation import tr, translatable
from tetris_lab.formats.convert import position_of
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.search_subject import SearchSubject
from tetris_ui.screens.play.live_game import LiveGame
from tetris_ui.screens.play.view import PlayView

if TYPE_CHECKING:
    from tetris_ui.screens.lab.view import LabView
    from tetris_ui.screens.position.view import PositionView
    from tetris_ui.screens.review.view import ReviewView
    from tetris_ui.screens.search.view import SearchView

TITLES = (
    translatable("Play"),
    translatable("Review"),
    translatable("Position"),
    translatable("Lab"),
    translatable("Search"),
)
PLAY, REVIEW, POSITION, LAB, SEARCH = range(len(TITLES))


class Views(QTabWidget):
    play_left = pyqtSignal()

    def __init__(self, context: AppContext, game: LiveGame) -> None:
        super().__init__()
        self._context = context
        self._game = game
        self._built: dict[int, Any] = {}
        self.play = PlayView(context, game)
        widgets.tabs(tr("Views"), self)
        self.addTab(self.play, tr(TITLES[PLAY]))
        for title in TITLES[1:]:
            self.addTab(widgets.holder(widgets.down()), tr(title))
        self.currentChanged.connect(self._tab_changed)

    def review(self) -> "ReviewView":
        view: ReviewView = self.go_to(REVIEW)
        return view

    def position(self) -> "PositionView":
        view: PositionView = self.go_to(POSITION)
        return view

    def lab(self) -> "LabView":
        view: LabView = self.go_to(LAB)
        return view

    def search(self) -> "SearchView":
        view: SearchView = self.go_to(SEARCH)
        return view

    def open_search(self, subject: SearchSubject | None = None) -> None:
        """Of the live game, unless a subject is given."""
        self.search().show_subject(subject)

    def review_live_game(self) -> None:
        self.review().show_replay(self._game.record.replay())

    def edit_live_position(self) -> None:
        self.position().show_position(position_of(self._game.model), self._game.model.rules)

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
            view.shut_down()

    def _tab_changed(self, index: int) -> None:
        view = self.go_to(index)
        if index != PLAY:
            self.play_left.emit()
        if index == REVIEW and self._game.model.pieces and not view.replay:
            self.review_live_game()

    def _build(self, index: int) -> QWidget:
        if index == REVIEW:
            from tetris_ui.screens.review.view import ReviewView

            return ReviewView(self._context)
        if index == POSITION:
            from tetris_ui.screens.position.view import PositionView

            return PositionView(self._context)
        if index == SEARCH:
            from tetris_ui.screens.search.view import SearchView

            return SearchView(self._context, self._game)
        from tetris_ui.screens.lab.view import LabView

        return LabView(self._context)
