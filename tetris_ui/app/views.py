"""The four views, and the way from a file to the right one. All but Play are built when first shown."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PyQt5.QtWidgets import QTabWidget, QWidget

from tetris_core.errors import InputError
from tetris_core.plugins import register
from tetris_core.strategy.own_features import Plugin
from tetris_core.text.files import read_text
from tetris_lab.formats.convert import parse_position
from tetris_lab.formats.detect import is_replay
from tetris_lab.replay.reading import MAX_BYTES
from tetris_play.agents.requests import LoadPluginRequest
from tetris_ui.ai.worker import AIClient
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.strategy_panel import choose_strategy
from tetris_ui.screens.play.view import PlayView

if TYPE_CHECKING:
    from tetris_ui.screens.lab.view import LabView
    from tetris_ui.screens.position.view import PositionView
    from tetris_ui.screens.review.view import ReviewView

TITLES = ("Play", "Review", "Position", "Lab")
PLAY, REVIEW, POSITION, LAB = range(len(TITLES))


class Views(QTabWidget):
    def __init__(self, context: AppContext, play: PlayView) -> None:
        super().__init__()
        self._context, self._play, self._loader = context, play, AIClient(self, context.kernel_loader)
        self._built: dict[int, Any] = {}
        self._plugins_due: list[Path] = []
        widgets.tabs("Views", self)
        self.addTab(play, TITLES[PLAY])
        for title in TITLES[1:]:
            self.addTab(widgets.holder(widgets.down()), title)
        self.currentChanged.connect(self.go_to)
        self._loader.failed.connect(self._plugin_failed)

    def review(self) -> "ReviewView":
        return self.go_to(REVIEW)  # type: ignore[no-any-return]

    def position(self) -> "PositionView":
        return self.go_to(POSITION)  # type: ignore[no-any-return]

    def lab(self) -> "LabView":
        return self.go_to(LAB)  # type: ignore[no-any-return]

    def go_to(self, index: int) -> Any:
        if index != PLAY and index not in self._built:
            self._built[index] = self._build(index)
            page: Any = self.widget(index)
            page.layout().addWidget(self._built[index])
            self._built[index].show()
        self.setCurrentIndex(index)
        self._built.get(index, self._play.stage).setFocus()
        return self._built.get(index, self._play)

    def open(self, path: Path) -> None:
        """A strategy, a replay or a position. Code is never run this way."""
        with self._context.reporting():
            if path.suffix.lower() == ".py":
                raise InputError(
                    f"{path} is a program. To run it for its features, choose AI → Load a plug-in."
                )
            if path.suffix.lower() == ".toml":
                choose_strategy(self._context, path)
                self._context.notice.inform(f"The AI now plays {self._context.settings.player.name}.")
            elif is_replay(text := read_text(path, MAX_BYTES)) or path.suffix.lower() == ".replay":
                self.review().read(text, str(path))
            else:
                self.open_text(text, str(path))

    def open_text(self, text: str, source: str) -> None:
        with self._context.reporting():
            position = parse_position(text, source)
            self.position().show_position(position)

    def load_plugin(self, path: Path) -> None:
        self._plugins_due.append(path.resolve())
        self._context.notice.inform(f"Loading {path.name}…")
        self._load_next_plugin()

    def shut_down(self) -> None:
        self._loader.close()
        for view in self._built.values():
            view.shut_down()

    def _build(self, index: int) -> QWidget:
        from tetris_ui.screens.position.view import PositionView
        from tetris_ui.screens.review.view import ReviewView

        if index != LAB:
            return (ReviewView if index == REVIEW else PositionView)(self._context)
        from tetris_ui.screens.lab.view import LabView

        return LabView(self._context)

    def _load_next_plugin(self) -> None:
        if self._plugins_due:
            path = str(self._plugins_due[0])
            self._loader.ask(self._context.settings.player, LoadPluginRequest(path), self._plugin_loaded)

    def _plugin_loaded(self, answer: tuple[list[Plugin], list[str]]) -> None:
        found, notes = answer
        names, player = register(found), self._context.settings.player
        with self._context.reporting():
            weights = dict.fromkeys(names, 0.0) | dict(player.strategy.weights)
            name = (
                f"{player.strategy.name} + {self._plugins_due[0].stem}"
                if weights.keys() != player.strategy.weights.keys()
                else player.strategy.name
            )
            self._context.set_player(
                replace(
                    player, strategy=replace(player.strategy, name=name, weights=weights, own_features={})
                )
            )
            self._context.notice.inform(
                " ".join([f"Loaded {', '.join(names)}: set the weight under Details.", *notes])
            )
            self._play.tabs.setCurrentWidget(self._play.details)
        self._plugin_done()

    def _plugin_failed(self, message: str) -> None:
        self._context.notice.warn(message)
        self._plugin_done()

    def _plugin_done(self) -> None:
        del self._plugins_due[0]
        self._load_next_plugin()
