"""The text under a drawn plan."""

from PyQt5.QtGui import QFontMetricsF

from tetris_ui.common.drawing import fitted, in_two_lines, sized_font


def test_a_name_is_broken_or_set_smaller_before_it_is_cut(qapp):
    name = "hold, T at 4–6, nose down, T-spin double"
    room = QFontMetricsF(sized_font(11)).horizontalAdvance(name)
    assert fitted(name, 13, room) == (name, 11, room)
    assert fitted(name, 13, room / 2)[0].endswith("double")
    assert in_two_lines(name, 11, room) == (name, "")
    assert in_two_lines(name, 11, room - 1) == ("hold, T at 4–6, nose down,", "T-spin double")
