"""The New game and Settings dialogs, the themes, and what makes the window accessible."""

import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor
from PyQt5.QtWidgets import QAbstractButton, QAbstractItemView, QAbstractSlider, QLabel

from tetris_game import TetrisGame
from tetris_model import BoardData
from tetris_ui.app.dialogs import NewGameDialog
from tetris_ui.app.settings_dialog import SettingsDialog
from tetris_ui.common.theme import make_theme


def test_the_new_game_dialog_refuses_nonsense_and_starts_the_rest(user):
    window = user.open()
    user.press("N", Qt.ControlModifier)
    dialog = window.findChild(NewGameDialog)
    dialog.mode.setCurrentText("Dig")
    dialog.seed.setText("soon")
    user.click(dialog.ok)
    assert "seed must be a whole number" in dialog.problem.text()
    dialog.seed.setText("5")
    user.click(dialog.ok)
    assert window.model.cells == BoardData("modern", 5, mode="dig").cells


def test_a_key_is_rebound_and_a_clash_reported(user, qtbot):
    window = user.open(seed=1)
    dialog = SettingsDialog(window.context)
    dialog.open()
    for key, problem in ((Qt.Key_Z, True), (Qt.Key_W, False)):
        user.click(dialog.controls.keys["hard_drop"][0])
        qtbot.keyClick(dialog.controls.keys["hard_drop"][0], key)
        user.click(dialog.ok)
        assert ("Z is set for both" in dialog.problem.text()) == problem
        assert dialog.isVisible() == problem
    for key in (Qt.Key_Space, Qt.Key_W):
        qtbot.keyClick(window, key)
    assert window.model.pieces == 1


def test_colour_blind_pieces_differ_in_greyscale():
    greys = sorted(
        0.299 * c.red() + 0.587 * c.green() + 0.114 * c.blue()
        for c in map(QColor, make_theme("dark", True).pieces[1:])
    )
    assert min(map(float.__sub__, greys[1:], greys)) > 20


def test_every_control_has_a_name_and_takes_the_tab_key_and_text_is_plain(user):
    window = user.open()
    for view in (window.views.review, window.views.position, window.views.lab):
        view()
    for control in window.findChildren((QAbstractButton, QAbstractSlider, QAbstractItemView)):
        if control.metaObject().className() not in (
            "QScrollBar",
            "QHeaderView",
            "QListView",
            "QToolButton",
            "QTableCornerButton",
            "QComboBoxListView",
        ):  # Qt's own parts
            assert control.accessibleName()
            assert control.focusPolicy() & Qt.TabFocus
    assert all(label.textFormat() == Qt.PlainText or label.buddy() for label in window.findChildren(QLabel))


@pytest.mark.parametrize("shown_first", [False, True])
def test_a_new_theme_reaches_every_widget(shown_first, qtbot):
    qtbot.addWidget(window := TetrisGame())
    window.setVisible(shown_first)
    window.context.change_settings(theme="light")
    window.show()
    window.play.card.tabs.setCurrentIndex(1)
    for control in (window.play.card.presets["attack"], window.play.card.details.strategy):
        assert (
            control.grab().toImage().pixelColor(5, control.height() // 2).name() == make_theme("light").raised
        )
