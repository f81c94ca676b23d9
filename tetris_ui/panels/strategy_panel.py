"""The details of the AI: its strategy, its search, and its weights."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PyQt5.QtCore import QSignalBlocker, Qt
from PyQt5.QtWidgets import QFormLayout, QWidget

from tetris_core.strategy import own_features
from tetris_core.strategy.limits import DEFAULT_DEPTH, EXHAUSTIVE_DEPTH, MAX_BEAM, MAX_DEPTH
from tetris_core.strategy.reading import StrategyLike, bundled_strategies, parse_strategy
from tetris_core.translation import tr
from tetris_play.agents.config import MAX_BUDGET_MS, AgentConfig, make_player
from tetris_play.agents.titles import strategy_title
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import STRATEGIES
from tetris_ui.context.inputs import Source, read_strategy
from tetris_ui.panels.choices import player_groups
from tetris_ui.panels.printout import Printout
from tetris_ui.panels.weights import StrategyEditor, WeightsPanel
from tetris_ui.profile.settings import KeptStrategy

_LONGEST_DESCRIPTION = 300


def choose_strategy(
    context: AppContext, strategy: StrategyLike, depth: int | None = None, beam: int | None = None
) -> None:
    """Make a strategy the user's AI. What they have chosen apart from it stays as it is."""
    old = context.settings.player
    unchanged = {name: getattr(old, name) for name in ("straight_only", "budget_ms", "compiled", "think_ms")}
    player = make_player(strategy, depth, beam, **unchanged)
    kept = context.settings.kept_strategies
    context.change_settings(player=player, hints_follow_mode=False)
    if not set(context.settings.kept_strategies) <= set(kept):
        context.notice.inform(tr("Your edited weights are kept, at the end of the list under Details."))


class StrategyPanel(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._editor = StrategyEditor.of(context)
        self.strategy = widgets.choice(tr("Strategy"), ())
        self.about = widgets.label(style="muted", wrap=True)
        self.numbers = {
            "depth": widgets.whole_box(tr("Look ahead (depth)"), 1, MAX_DEPTH, 1, tr(" pieces")),
            "beam": widgets.whole_box(tr("Keep the best (beam)"), 1, MAX_BEAM, 1, tr(" plans")),
            "budget_ms": widgets.whole_box(tr("Time limit"), 1, MAX_BUDGET_MS, 1, tr(" ms")),
        }
        self.straight = widgets.check_box(
            tr("Straight drops only"), tip=tr("No hold, tucks or spins: advice that is easy to follow")
        )
        self.plain = widgets.check_box(
            tr("Plain Python search"),
            tip=tr("The search of tetris_ai.py, which you can read and change. It is slower"),
        )
        self.options = {"escape": widgets.check_box(tr("Escape")), "drift": widgets.check_box(tr("Drift"))}
        meanings = {
            "escape": tr("On a high stack that keeps gaining holes, add the fewest holes."),
            "drift": tr("Holes cost more as lines are cleared."),
        }
        options = QFormLayout()
        for name, option in self.options.items():
            option.setAccessibleDescription(meanings[name])
            options.addRow(
                option, widgets.label(meanings[name], "muted", True, Qt.AlignmentFlag.AlignVCenter)
            )
        self.weights = WeightsPanel(context)
        self._idle_note = widgets.label(
            tr("This is your own AI. Change it, and it takes the place of the mode's."), "warning", wrap=True
        )
        self._idle_note.hide()
        self.printout = Printout()
        self._search = widgets.holder(
            widgets.down(
                self.weights,
                widgets.label(tr("SEARCH"), "heading"),
                widgets.form(*self.numbers.values()),
                self.plain,
                options,
                spacing=6,
            )
        )
        content = widgets.down(
            self._idle_note,
            self.strategy,
            self.about,
            self._search,
            self.straight,
            self.printout,
            None,
            spacing=6,
        )
        content.setStretchFactor(self.printout, 100)
        content.setContentsMargins(0, 0, 4, 0)
        self._save = widgets.button(tr("Save strategy…"), self.save)
        files = widgets.across(widgets.button(tr("Load strategy…"), self.load), self._save)
        self.setLayout(widgets.down(widgets.scrolling(content), files))

        self.strategy.activated.connect(self._chosen)
        self.straight.toggled.connect(lambda on: self._change(straight_only=on))
        self.plain.toggled.connect(lambda on: self._change(compiled=not on))
        for name, box in self.numbers.items():
            box.valueChanged.connect(lambda value, name=name: self._change(**{name: value}))
        for name, option in self.options.items():
            option.toggled.connect(lambda on, name=name: self._editor.edit(**{name: on}))
        context.player_changed.connect(self._show)
        context.players.changed.connect(self._show)
        context.play_rules_changed.connect(self._show)
        self._show()

    @property
    def _player(self) -> AgentConfig:
        return self._context.settings.player

    def set_in_use(self, in_use: bool) -> None:
        self._idle_note.setHidden(in_use)

    def load(self) -> None:
        def read(path: Path) -> None:
            reader = partial(read_strategy, plugins=list(own_features.loaded.values()))
            self._context.read(Source(str(path)), reader, partial(choose_strategy, self._context))

        self._context.files.ask_to_open(tr("Load a strategy"), STRATEGIES, read)

    def save(self) -> None:
        if code := self._player.strategy.code:
            self._context.notice.inform(
                tr("{name} is a player's own code, which has no weights", name=code.name)
            )
            return
        self._context.files.ask_to_save(tr("Save the strategy"), STRATEGIES, "my-strategy.toml", self.save_as)

    def save_as(self, path: Path) -> None:
        player = self._player
        beam = player.beam if player.depth > EXHAUSTIVE_DEPTH else None
        strategy = replace(player.strategy, name=path.stem, depth=player.depth, beam=beam)
        strategy.save(path)
        self._change(strategy=strategy)

    def _chosen(self) -> None:
        choice = self.strategy.currentData()
        with self._context.reporting():  # its plug-in may not be loaded, or its file may have gone
            if isinstance(choice, KeptStrategy):
                choose_strategy(self._context, parse_strategy(choice.toml))
            elif choice:
                choose_strategy(self._context, choice)
        self._show()

    def _change(self, **changes: Any) -> None:
        self._context.change_settings(player=replace(self._player, bot=(), **changes))

    def _show(self) -> None:
        player = self._player
        strategy = self._player.strategy
        with QSignalBlocker(self.numbers["depth"]):
            self.numbers["depth"].setMaximum(EXHAUSTIVE_DEPTH if strategy.forecasts else MAX_DEPTH)
        for name, box in self.numbers.items():
            with QSignalBlocker(box):
                box.setValue(getattr(player, name))
        for name, option in self.options.items():
            widgets.set_checked(option, getattr(strategy, name))
            option.setEnabled(not strategy.forecasts)
        widgets.set_checked(self.straight, player.straight_only)
        widgets.set_checked(self.plain, not player.compiled)
        self.numbers["beam"].setEnabled(player.depth > EXHAUSTIVE_DEPTH)
        self.numbers["budget_ms"].setEnabled(player.depth > DEFAULT_DEPTH)
        self.strategy.clear()
        widgets.add_groups(self.strategy, player_groups(self._context, self._context.play_rules))
        for number, kept in enumerate(self._context.settings.kept_strategies, 1):
            self.strategy.addItem(f"{number}. {strategy_title(kept.name)}", kept)
        key = self._context.players.key_of(player)
        if key or (strategy.name in bundled_strategies() and self.strategy.findData(strategy.name) >= 0):
            self.strategy.setCurrentIndex(self.strategy.findData(key or strategy.name))
        else:
            self.strategy.addItem(strategy_title(strategy.name))
            self.strategy.setCurrentIndex(self.strategy.count() - 1)
        about = tr(strategy.description)[:_LONGEST_DESCRIPTION]
        if strategy.code:
            about = tr("Its own code chooses each move, so no weights, depth or beam apply.")
        widgets.tell(self.about, about)
        self._search.setVisible(not strategy.code)
        self._save.setEnabled(not strategy.code)
        self.printout.setVisible(bool(strategy.code))
