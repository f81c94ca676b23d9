"""Runs users' files of features, one after another, and adds the features to the strategy."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PyQt5.QtCore import QObject

from tetris_core.errors import InputError
from tetris_core.plugins import register
from tetris_core.strategy.reading import load_strategy, parse_strategy
from tetris_core.strategy.value import Strategy
from tetris_core.translation import join_items, join_sentences, tr
from tetris_play.agents.requests import LoadedPlugins, LoadPluginRequest
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import PROGRAMS
from tetris_ui.jobs.worker import JobClient


class PluginLoader(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._context = context
        self._due: list[Path] = []  # the first is being loaded
        self._client = JobClient(self, context.kernel_loader)
        self._client.failed.connect(self._failed)

    def ask(self) -> None:
        self._context.files.ask_to_open(tr("Run a file of features"), PROGRAMS, self.load)

    def load(self, path: Path) -> None:
        self._due.append(path.resolve())
        self._context.notice.inform(tr("Loading {file}…", file=path.name))
        if len(self._due) == 1:
            self._load_first()

    def _load_first(self) -> None:
        request = LoadPluginRequest(str(self._due[0]))
        self._client.ask(self._context.settings.stored_player, request, self._loaded)

    def _loaded(self, answer: LoadedPlugins) -> None:
        with self._context.reporting():
            features = register(answer.plugins)
            self._add_to_strategy(features, self._due[0].stem)
            loaded = tr("Loaded {features}: set the weight under Details.", features=join_items(features))
            self._context.notice.inform(join_sentences([loaded, *answer.notes]))
        self._load_next()

    def _add_to_strategy(self, features: list[str], file_name: str) -> None:
        player = self._context.settings.stored_player
        old = self._whole(player.strategy)
        weights = dict.fromkeys(features, 0.0) | dict(old.weights)
        name = old.name if weights.keys() == old.weights.keys() else f"{old.name} + {file_name}"
        strategy = replace(old, name=name, weights=weights, own_features={})
        self._context.change_settings(
            player=replace(player, strategy=strategy),
            details_open=True,
            kept_strategies=self._context.settings.kept_strategies,  # no weight is lost
        )

    def _whole(self, strategy: Strategy) -> Strategy:
        """The kept strategy that this one stands in for, if its plug-ins are now loaded, or else itself."""
        for kept in reversed(self._context.settings.kept_strategies):
            with suppress(InputError):
                whole = parse_strategy(kept.toml)
                rest = {
                    name: weight for name, weight in whole.weights.items() if name not in whole.own_features
                }
                if whole.own_features and strategy.weights == (rest or load_strategy().weights):
                    return whole
        return strategy

    def _failed(self, message: str) -> None:
        self._context.notice.warn(message)
        self._load_next()

    def _load_next(self) -> None:
        del self._due[0]
        if self._due:
            self._load_first()
