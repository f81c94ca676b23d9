"""Turns anything that a QPainter can draw into a PNG or an SVG file."""

import html
import re
from collections.abc import Callable
from pathlib import Path

from PyQt5.QtCore import QBuffer, QRect
from PyQt5.QtGui import QImage, QPainter
from PyQt5.QtSvg import QSvgGenerator

from tetris_core.system.files import write_atomically
from tetris_ui.common.drawing import png_of, smooth_painter

_FONT_FAMILY = re.compile(rb'(font-family="[^"]*)"')
_DOTS_PER_METRE = 3937  # 100 to the inch

Paint = Callable[[QPainter], None]


def save_picture(path: Path, page: QRect, paint: Paint, title: str, scale: int = 1) -> None:
    """Write SVG if the name ends in .svg, and otherwise PNG, with `scale` pixels to a unit of the page."""
    is_svg = path.suffix.lower() == ".svg"
    write_atomically(path, _svg(page, paint, title) if is_svg else _png(page, paint, scale))


def _png(page: QRect, paint: Paint, scale: int) -> bytes:
    image = QImage(page.size() * scale, QImage.Format_RGB32)
    with smooth_painter(image) as painter:
        painter.scale(scale, scale)
        paint(painter)
    image.setDotsPerMeterX(_DOTS_PER_METRE * scale)
    image.setDotsPerMeterY(_DOTS_PER_METRE * scale)
    return png_of(image)


def _svg(page: QRect, paint: Paint, title: str) -> bytes:
    buffer = QBuffer()
    drawing = QSvgGenerator()
    drawing.setOutputDevice(buffer)
    drawing.setSize(page.size())
    drawing.setViewBox(page)
    drawing.setTitle(html.escape(title))  # Qt escapes what is drawn, but not this
    drawing.setDescription("Tetris AI")
    with smooth_painter(drawing) as painter:
        paint(painter)
    # Qt names one font, and a viewer that lacks it would fall back on a serif.
    return _FONT_FAMILY.sub(rb'\1, sans-serif"', buffer.data().data())
