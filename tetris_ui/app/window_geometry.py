"""Keeps windows on the part of the screen that the task bar leaves."""

from typing import Any

from PyQt5.QtCore import QByteArray, QMargins, QRect, QSize
from PyQt5.QtWidgets import QWidget

_FIRST_SIZE = QSize(1024, 700)
_FRAME = QMargins(4, 36, 4, 4)  # a title bar and borders, whose true size is unknown until they are shown


def fitted(size: QSize, window: QWidget) -> QSize:
    """The size, cut down to fit the screen that the window is on."""
    return size.boundedTo(_room(window).size())


def place_window(window: QWidget, saved_geometry: str) -> None:
    """Put the window where it last was, as far as today's screen allows."""
    window.resize(fitted(_FIRST_SIZE, window))
    restored = window.restoreGeometry(QByteArray(bytes.fromhex(saved_geometry)))
    if restored and not (window.isMaximized() or window.isFullScreen()):
        window.setGeometry(moved_into(window.geometry(), _room(window)))


def moved_into(wanted: QRect, room: QRect) -> QRect:
    size = wanted.size().boundedTo(room.size())
    left = min(max(wanted.x(), room.x()), room.x() + room.width() - size.width())
    top = min(max(wanted.y(), room.y()), room.y() + room.height() - size.height())
    return QRect(left, top, size.width(), size.height())


def _room(window: QWidget) -> QRect:
    screen: Any = window.screen()
    room: QRect = screen.availableGeometry().marginsRemoved(_FRAME)
    return room
