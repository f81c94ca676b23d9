"""The weights of the strategy in use. Any number of these panels can be open: each mirrors the settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PyQt5.QtCore import QObject, QSignalBlocker, Qt, pyqtSignal
from PyQt5.QtGui import QFontMetrics
from PyQt5.QtWidgets import QWidget

from tetris_core.errors import InputError
from tetris_core.strategy.features import describe
from tetris_core.strategy.limits import MAX_WEIGHT
from tetris_core.strategy.network_kinds import NES
from tetris_core.strategy.reading import bundled_strategies, load_strategy
from tetris_core.strategy.value import Strategy, feature_names
from tetris_core.translation import tr
from tetris_play.agents.stand_in import compiled_only
from tetris_play.agents.titles import EDITED
from tetris_ui.common import widgets
from tetris_ui.common.drawing import sized_font
from tetris_ui.context.app_context import AppContext

_TICKS = 200  # either side of zero
_NAME_WIDTH = 104
_LEAST_TEXT = "-0.000"
_BOX_PADDING = 22


class StrategyEditor(QObject):
    """Edits the strategy in use, and remembers what it was before. A window has one."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._context = context
        self.original = self.strategy
        self._follow()
        context.player_changed.connect(self._follow)

    @classmethod
    def of(cls, context: AppContext) -> "StrategyEditor":
        return context.findChild(cls) or cls(context)

    @property
    def strategy(self) -> Strategy:
        return self._context.settings.player.strategy

    def edit(self, **changes: Any) -> None:
        """Change the strategy. An edit that undoes the last difference gives it its own name back."""
        original = self.original
        name = self.strategy.name.removesuffix(EDITED) + EDITED
        edited = replace(self.strategy, name=name, description="", **changes)
        if replace(edited, name=original.name, description=original.description) == original:
            edited = original
        settings = self._context.settings
        self._context.change_settings(
            player=replace(settings.player, bot=(), strategy=edited),
            kept_strategies=settings.kept_strategies,  # an edit is no choice of another AI
        )

    def set_weight(self, feature: str, weight: float) -> None:
        self.edit(weights={**self.strategy.weights, feature: weight})

    def _follow(self) -> None:
        name = self.strategy.name.removesuffix(EDITED)
        if name == self.strategy.name:
            self.original = self.strategy
        elif name != self.original.name and name in bundled_strategies():  # it was edited in an earlier run
            self.original = load_strategy(name)
        elif self.original.name not in (name, self.strategy.name):
            self.original = self.strategy


class WeightRow(QWidget):
    chosen = pyqtSignal(float)
    typed = pyqtSignal(str)

    def __init__(self, name: str) -> None:
        super().__init__()
        feature = describe(name)
        self._own_weight = 0.0
        self._reach = 1.0  # the weight at the slider's end
        title = tr("Weight of {feature}", feature=feature.label)
        self.title = widgets.label(feature.label, "muted", wrap=True, align=Qt.AlignmentFlag.AlignVCenter)
        self.title.setFixedWidth(_NAME_WIDTH)
        self.title.setToolTip(widgets.definition(feature.label, feature.meaning))
        self.slider = widgets.slider(title, -_TICKS, _TICKS, 0, self.title.toolTip())
        self.slider.setMinimumWidth(40)
        self.value = widgets.text_box(title, longest=24)
        self.value.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.reset = widgets.button(
            "↺",
            lambda: self.chosen.emit(self._own_weight),
            name=tr("Reset the weight of {feature}", feature=feature.label),
        )
        self.reset.setStyleSheet("padding: 0")
        self.reset.setFixedSize(24, 24)
        self.setLayout(widgets.across(self.title, self.slider, self.value, self.reset, spacing=4))
        self.slider.valueChanged.connect(self._dragged)
        self.value.editingFinished.connect(self._finished_typing)

    def show_weight(self, weight: float, own_weight: float, reach: float) -> None:
        self._own_weight = own_weight
        self._reach = reach
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(max(-1.0, min(1.0, weight / reach)) * _TICKS))
        self.value.setText(f"{weight:g}")
        self.value.setCursorPosition(0)
        self.reset.setEnabled(weight != own_weight)
        self.reset.setToolTip(tr("Back to the strategy's own weight, {weight:g}", weight=own_weight))

    def _dragged(self, ticks: int) -> None:
        self.chosen.emit(float(f"{ticks * self._reach / _TICKS:.3g}"))

    def _finished_typing(self) -> None:
        if self.value.isModified():  # merely leaving the box must not round the weight to what it shows
            self.value.setModified(False)
            self.typed.emit(self.value.text())


class WeightsPanel(QWidget):
    """It is as tall as its rows, so put it in `widgets.scrolling`."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._editor = StrategyEditor.of(context)
        self.rows: dict[str, WeightRow] = {}
        self._offered: list[str] | None = None
        self.adder = widgets.choice(tr("Add a feature"), ())
        self.reset_all = widgets.button(
            tr("Reset all"),
            lambda: self._editor.edit(weights=self._editor.original.weights),
            tr("Back to the strategy's own weights"),
        )
        self._column = widgets.down(spacing=2)
        self._foot = widgets.holder(widgets.across(self.adder, self.reset_all, stretch=(1,)))
        self.setLayout(widgets.down(self._column, self._foot, None, spacing=6))
        self.adder.activated.connect(self._add)
        context.player_changed.connect(self._show)
        self._show()

    def _add(self) -> None:
        if feature := self.adder.currentData():
            self._set(feature, 0.0)

    def _set(self, feature: str, weight: float) -> None:
        with self._context.reporting():
            self._editor.set_weight(feature, weight)

    def _set_typed(self, feature: str, text: str) -> None:
        with self._context.reporting():
            self._editor.set_weight(feature, _parse_weight(text))
        self._show()  # after a refusal, the weight that still holds

    def _show(self) -> None:
        weights = self._editor.strategy.weights
        self._foot.setVisible(bool(weights))  # a player's code has none, and can be given none
        own_weights = self._editor.original.weights
        if list(self.rows) != list(weights):
            self._make_rows(weights)
        self._offer_features(weights)
        reach = min(MAX_WEIGHT, 2 * max(map(abs, own_weights.values()), default=0) or 10.0)
        texts = (_LEAST_TEXT, *(f"{weight:g}" for weight in (*weights.values(), *own_weights.values())))
        width = max(map(QFontMetrics(sized_font(13)).horizontalAdvance, texts)) + _BOX_PADDING
        for name, row in self.rows.items():
            row.value.setFixedWidth(width)
            row.show_weight(weights[name], own_weights.get(name, 0.0), reach)
        self.reset_all.setEnabled(weights != own_weights)

    def _make_rows(self, weights: Mapping[str, float]) -> None:
        for row in self.rows.values():
            row.value.setModified(False)  # hiding it ends the typing, which was for the old strategy
            row.hide()
            row.deleteLater()
        self.rows = {name: WeightRow(name) for name in weights}
        for name, row in self.rows.items():
            row.chosen.connect(lambda weight, name=name: self._set(name, weight))
            row.typed.connect(lambda text, name=name: self._set_typed(name, text))
            self._column.addWidget(row)

    def _offer_features(self, weights: Mapping[str, float]) -> None:
        """List the features that can be added: those that the search in use can measure."""
        compiled = self._context.kernel_loader.will_play(self._context.settings.player)
        offered = [
            name for name in feature_names() if name not in weights and (compiled or not compiled_only(name))
        ]
        offered = [name for name in offered if name not in NES.role.features]  # they go with no other
        self.adder.setEnabled(not self._editor.strategy.forecasts)
        if offered == self._offered:
            return
        self._offered = offered
        self.adder.clear()
        self.adder.addItem(tr("Add a feature…"))
        for name in offered:
            feature = describe(name)
            self.adder.addItem(feature.label, name)
            tip = widgets.definition(feature.label, feature.meaning)
            self.adder.setItemData(self.adder.count() - 1, tip, Qt.ItemDataRole.ToolTipRole)


def _parse_weight(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise InputError(
            tr("a weight must be a number, such as -4 or 0.5, not {text}", text=repr(text))
        ) from None
