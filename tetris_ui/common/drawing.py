"""Text and simple shapes, for any QPainter. An `ink` is the name of a colour."""

import re
from collections.abc import Iterable
from functools import lru_cache

from PyQt5.QtCore import QBuffer, QPointF, QRectF, Qt
from PyQt5.QtGui import QFont, QFontMetricsF, QImage, QPaintDevice, QPainter, QPolygonF

from tetris_ui.common.theme import colour

CENTRE, LEFT, RIGHT = (
    int(Qt.AlignmentFlag.AlignVCenter) | int(side)
    for side in (Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
SMALLEST_PIXELS = 10  # to which a line of text shrinks before it is cut
_SMALLEST_WRAPPED_PIXELS = 9
WRAPPED = int(Qt.TextFlag.TextWordWrap)
_COMMA = re.compile("[,，]")

Point = tuple[float, float]


def smooth_painter(device: QPaintDevice) -> QPainter:
    painter = QPainter(device)
    painter.setRenderHint(QPainter.Antialiasing)
    return painter


def fill(painter: QPainter, shape: QRectF | QPolygonF, ink: str, alpha: float = 1, radius: float = 0) -> None:
    """Fill a shape, with no outline. `radius` rounds a rectangle's corners."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(ink, alpha))
    if isinstance(shape, QPolygonF):
        painter.drawPolygon(shape)
    else:
        painter.drawRoundedRect(shape, radius, radius)


def polygon(corners: Iterable[Point]) -> QPolygonF:
    return QPolygonF([QPointF(*corner) for corner in corners])


@lru_cache(maxsize=128)
def sized_font(pixels: int, bold: bool = False) -> QFont:
    font = QFont()
    font.setPixelSize(max(1, pixels))
    font.setBold(bold)
    return font


@lru_cache(maxsize=2048)
def text_width(text: str, pixels: int, bold: bool = False) -> float:
    return QFontMetricsF(sized_font(pixels, bold)).horizontalAdvance(text)


def write(
    painter: QPainter, box: QRectF, text: str, pixels: int, ink: str, align: int = LEFT, bold: bool = False
) -> float:
    """Draw one line of text, fitted to the box, and return its width."""
    text, pixels, width = fitted(text, pixels, box.width(), bold)
    painter.setFont(sized_font(pixels, bold))
    painter.setPen(colour(ink))
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, text)
    return width


@lru_cache(maxsize=2048)
def fitted(text: str, pixels: int, room: float, bold: bool = False) -> tuple[str, int, float]:
    """The text, size and width of a line that is set smaller to fit, and cut short if it still would not."""
    for size in range(pixels, min(pixels, SMALLEST_PIXELS) - 1, -1):
        if (width := text_width(text, size, bold)) <= room:
            return text, size, width
    metrics = QFontMetricsF(sized_font(size, bold))
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, room), size, room


def in_two_lines(text: str, pixels: int, room: float) -> tuple[str, str]:
    """Break the text after the last comma that fits. The second line is empty if none is needed."""
    ends = [*(comma.end() for comma in _COMMA.finditer(text)), len(text)]
    end = max((end for end in ends if text_width(text[:end], pixels) <= room), default=len(text))
    return text[:end], text[end:].strip()


def wrapped_font(font: QFont, text: str, pixels: int, box: QRectF) -> QFont:
    """The font at the largest size, up to `pixels`, at which the wrapped text fits the box."""
    font = QFont(font)
    for size in range(pixels, _SMALLEST_WRAPPED_PIXELS - 1, -1):
        font.setPixelSize(size)
        if QFontMetricsF(font).boundingRect(box, WRAPPED, text).height() <= box.height():
            break
    return font


def png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")
    return buffer.data().data()
