"""The window's one kind of chart."""

import pytest
from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QImage
from PyQt5.QtSvg import QSvgGenerator

from tetris_ui.common.drawing import smooth_painter
from tetris_ui.common.plot import Axis, Plot, Shape, Trace, round_ticks
from tetris_ui.common.theme import colour, make_theme

AREA = QRectF(0, 0, 600, 400)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([1, 2, 3], "1 2 3"),
        ([1, 2, 3.5], "1.0 1.5 2.0 2.5 3.0 3.5"),
        ([0.0, 0.3], "0.00 0.05 0.10 0.15 0.20 0.25 0.30"),
        ([-1200, 2500], "−1,000 −500 0 500 1,000 1,500 2,000 2,500"),
        ([7, 7], "7"),
    ],
)
def test_ticks_are_round_and_counts_get_no_halves(values, labels):
    assert list(round_ticks(values, 750).values()) == labels.split()


@pytest.mark.parametrize("points", [[(3, 5)], [(0, 5), (1, 5)], [(-2, 1e9), (0.5, 0), (4, 7)]])
def test_each_point_is_drawn_where_the_scale_says(points, qapp):
    image = QImage(AREA.size().toSize(), QImage.Format_RGB32)
    image.fill(0)
    with smooth_painter(image) as painter:
        scale = Plot([Trace(Shape.DOTS, points, "red", 8)]).paint(painter, AREA, make_theme())
    for point in points:
        assert image.pixelColor(scale.at(*point).toPoint()) == colour("red")


def test_a_plot_paints_into_an_svg_with_its_names_as_text(qapp, tmp_path):
    drawing = QSvgGenerator()
    drawing.setFileName(str(tmp_path / "chart.svg"))
    plot = Plot([Trace(Shape.LINE, [(0, 1), (9, 0)], "red", name="<b>mine")], Axis("Lines"), Axis("Alive"))
    with smooth_painter(drawing) as painter:
        plot.paint(painter, AREA, make_theme())
    svg = (tmp_path / "chart.svg").read_text(encoding="utf-8")
    for text in ("&lt;b&gt;mine", "Lines", "Alive"):
        assert text in svg
