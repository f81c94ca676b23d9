from dataclasses import replace

import pytest
from PyQt5.QtCore import QPoint, QPointF, Qt
from PyQt5.QtGui import QWheelEvent
from PyQt5.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QSlider

from tetris_core.strategy import own_features
from tetris_core.strategy.reading import load_strategy
from tetris_core.strategy.value import Strategy
from tetris_ui.panels.weights import WeightsPanel
from tetris_ui.profile.settings import Settings
from tetris_ui.profile.store import Store, config_folder
from tetris_ui.profile.user_data import UserData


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
    assert strategy_of(window).name == "mine (edited)"
    assert other.rows["holes"].value.text() == "-12.5"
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
    assert window.model == model
    assert model.pieces == 0
    assert model.hold is None
    assert not window.game.ai.wanted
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


def test_each_edit_that_another_ai_replaces_can_be_chosen_again_in_a_later_run(window, user, qtbot):
    edits = []
    for weight in ("-12", "-13"):
        type_weight(window, qtbot, "holes", "-1")
        type_weight(window, qtbot, "holes", weight)
        edits.append(strategy_of(window))
        user.click(window.play.card.presets["textbook"])
    assert "Your edited weights are kept" in user.notice
    window.close()
    window = user.open()
    choice = window.play.card.details.strategy
    for edit in edits:
        choice.setCurrentText("1. Textbook (dellacherie), edited")
        choice.activated.emit(choice.currentIndex())
        assert strategy_of(window) == edit
    assert len(window.context.settings.kept_strategies) == 1


def test_a_plugins_weight_comes_back_with_the_plugin_and_until_then_the_ai_has_another_name(
    window, user, qtbot, tmp_path
):
    plugin = tmp_path / "mine.py"
    plugin.write_text("def buried(board):\n    return 1\n")
    window.plugins.load(plugin)
    user.wait(lambda: "buried" in strategy_of(window).weights)
    type_weight(window, qtbot, "buried", "-7")
    whole = strategy_of(window)
    for _ in range(2):
        window.close()
        own_features.loaded.clear()
        window = user.open()
        assert strategy_of(window).name == "dellacherie + mine without buried"
    window.plugins.load(plugin)
    user.wait(lambda: "buried" in strategy_of(window).weights)
    assert strategy_of(window) == whole
    assert window.context.settings.kept_strategies == ()


def test_a_strategy_whose_feature_is_gone_is_kept_whole_and_the_rest_plays_under_another_name():
    said = []
    stored = Settings(theme="light").to_json()
    stored["player"]["strategy"] += "level_pairs = 1.0\n"
    Store(config_folder() / "settings.json", 2, said.append).write(stored)
    settings = UserData(said.append).settings.load()
    assert settings.theme == "light"
    assert settings.player.strategy.name == "dellacherie without level_pairs"
    assert settings.player.strategy.weights == Settings().player.strategy.weights
    assert [kept.toml for kept in settings.kept_strategies] == [stored["player"]["strategy"]]
    assert said[0].startswith("dellacherie needs level_pairs")
