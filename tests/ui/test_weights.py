from dataclasses import replace

import pytest
from PyQt5.QtCore import QPoint, QPointF, Qt
from PyQt5.QtGui import QWheelEvent
from PyQt5.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QSlider

from tetris_core.strategy.reading import load_strategy
from tetris_core.strategy.value import Strategy
from tetris_ui.panels.weights import WeightsPanel


@pytest.fixture
def window(user):
    window = user.open("modern", 1, mode="practice")
    window.context.change_settings(details_open=True)
    return window


def strategy_of(window):
    return window.context.settings.player.strategy


def type_weight(window, qtbot, feature, text):
    box = window.play.card.details.weights.rows[feature].value
    box.setFocus()
    box.selectAll()
    qtbot.keyClicks(box, text)
    qtbot.keyClick(box, Qt.Key_Return)


def test_a_typed_weight_shows_in_a_panel_opened_later_which_can_reset_it(window, qtbot):
    mine = Strategy("mine", {"holes": -3.0, "wells": -1.0})
    window.context.change_settings(player=replace(window.context.settings.player, strategy=mine))
    type_weight(window, qtbot, "holes", "-12.5")
    qtbot.addWidget(other := WeightsPanel(window.context))
    assert (strategy_of(window).name, other.rows["holes"].value.text()) == ("mine (edited)", "-12.5")
    other.rows["holes"].reset.click()
    assert strategy_of(window) == mine
    assert window.play.card.details.weights.rows["holes"].value.text() == "-3"


def test_reset_all_drops_added_features_even_in_a_later_run(window, user):
    panel = window.play.card.details.weights
    panel.adder.setCurrentIndex(panel.adder.findData("bumpiness"))
    panel.adder.activated.emit(panel.adder.currentIndex())
    panel.rows["bumpiness"].slider.setValue(-50)
    assert strategy_of(window).weights["bumpiness"] == -2
    window.close()
    window = user.open()
    window.play.card.details.weights.reset_all.click()
    assert strategy_of(window) == load_strategy()


@pytest.mark.parametrize("text", ["rich pin", "nan", "1e999"])
def test_nonsense_is_refused_and_its_letters_are_not_game_keys(text, window, user, qtbot):
    model = window.model
    type_weight(window, qtbot, "holes", text)
    assert "weight" in user.notice
    assert strategy_of(window) == load_strategy()
    assert (window.model, model.pieces, model.hold, window.game.ai.wanted) == (model, 0, None, False)
    user.press("Space")
    assert model.pieces == 1


def test_the_wheel_changes_no_control(window):
    settings = window.context.settings
    controls = window.play.card.findChildren((QSlider, QComboBox, QAbstractSpinBox))
    assert len(controls) > 10
    for control in controls:
        turn = QPoint(0, -120)
        wheel = QWheelEvent(QPointF(), QPointF(), turn, turn, Qt.NoButton, Qt.NoModifier, 0, False)
        QApplication.sendEvent(control, wheel)
    assert window.context.settings is settings
