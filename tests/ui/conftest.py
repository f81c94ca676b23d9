import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QApplication, QFileDialog, QLineEdit

from tetris_game import TetrisGame


class User:
    """Real key presses and clicks on real windows."""

    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, None

    def open(self, *arguments, **settings):
        self.window = window = TetrisGame(*arguments, **settings)
        self.qtbot.addWidget(window)
        window.show()
        window.activateWindow()
        self.wait(lambda: QApplication.activeWindow() is window and window.context.kernel_loader.ready)
        return window

    def wait(self, condition, seconds=30):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=seconds * 1000)

    def press(self, keys, modifier=Qt.NoModifier):
        for key in keys.split():
            self.qtbot.keyClick(
                QApplication.focusWidget() or self.window, getattr(Qt, f"Key_{key}"), modifier
            )

    def click(self, widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        point = widget.rect().center()
        point.setX(min(point.x(), 8))
        self.qtbot.mouseClick(widget, Qt.LeftButton, pos=point)

    def choose_file(self, path):
        (dialog,) = [each for each in self.window.findChildren(QFileDialog) if each.isVisible()]
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    @property
    def notice(self):
        return self.window.context.notice.message.text()


@pytest.fixture
def user(qtbot):
    return User(qtbot)
