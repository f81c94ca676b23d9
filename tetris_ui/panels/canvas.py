"""The base of the widgets that paint themselves."""

from typing import Any

from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QSizePolicy, QWidget

from tetris_ui.common.drawing import smooth_painter
from tetris_ui.common.theme import Theme
from tetris_ui.context.app_context import AppContext


class Canvas(QWidget):
    """It has the given height, or else takes all the room that it can."""

    def __init__(self, context: AppContext, name: str, height: int = 0) -> None:
        super().__init__()
        self._context = context
        self.setAccessibleName(name)
        if height:
            self.setFixedHeight(height)
        else:
            self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        raise NotImplementedError

    def paintEvent(self, event: Any) -> None:
        with smooth_painter(self) as painter:
            self.paint(painter, self._context.theme)
