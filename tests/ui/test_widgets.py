"""The common widgets, and how their text is fitted."""

from PyQt5.QtCore import QPoint, QPointF, Qt
from PyQt5.QtGui import QFontMetricsF, QWheelEvent
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.game.movement import Key
from tetris_ui.common import widgets
from tetris_ui.common.drawing import fitted, in_two_lines, sized_font
from tetris_ui.common.text_block import TextBlock
from tetris_ui.panels.key_row import KeyRow


def test_a_wide_list_opens_inside_the_window(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    box = widgets.choice("Games", ["a game"])
    box.view().setMinimumWidth(300)
    window.setLayout(widgets.across(None, box))
    window.resize(400, 200)
    window.show()
    box.showPopup()
    assert box.view().window().geometry().right() <= window.geometry().right()
    box.hidePopup()


def test_a_spins_name_is_not_broken_at_its_hyphen(qtbot):
    block = TextBlock(40, 13)
    qtbot.addWidget(block)
    heights = []
    for text in ("T-spin", "Tspin"):
        block.setText(text)
        heights.append(block.full_height(width=10))
    assert heights[0] == heights[1]


def test_a_name_is_broken_or_set_smaller_before_it_is_cut(qapp):
    name = "hold, T at 4–6, nose down, T-spin double"
    room = QFontMetricsF(sized_font(11)).horizontalAdvance(name)
    assert fitted(name, 13, room) == (name, 11, room)
    assert fitted(name, 13, room / 2)[0].startswith("hold, T at 4–6, ")
    assert in_two_lines(name, 11, room) == (name, "")
    assert in_two_lines(name, 11, room - 1) == ("hold, T at 4–6, nose down,", "T-spin double")


def test_the_wheel_changes_no_control(qtbot):
    for control in (widgets.whole_box("", 0, 9, 5), widgets.real_box("", 5), widgets.slider("", 0, 9, 5)):
        qtbot.addWidget(control)
        turn = QPoint(0, 120)
        event = QWheelEvent(
            QPointF(), QPointF(), turn, turn, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
        )
        QApplication.sendEvent(control, event)
        assert control.value() == 5


def test_keys_that_do_not_fit_go_on_in_a_second_line(user):
    row = KeyRow(user.open().context)
    row.resize(240, row.height())
    row.show_presses((Key.HOLD, Key.SOFT_DROP, Key.CCW, Key.CCW, Key.SOFT_DROP, Key.HARD_DROP))
    assert len({face.top() for face in row.faces()}) > 1
    assert all(row.rect().contains(face.toRect()) for face in row.faces())
