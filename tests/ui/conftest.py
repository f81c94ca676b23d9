import pytest
from helpers import PATIENCE_MS
from PyQt5.QtCore import QSignalBlocker, Qt, QTranslator
from PyQt5.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from tetris_core.translation import ENGLISH, use_language
from tetris_game import TetrisGame
from tetris_ui.app.language import LANGUAGES, prepare_language


class User:
    """Real key presses and clicks on real windows."""

    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, None

    def open(self, *arguments, **settings):
        self.window = window = TetrisGame(*arguments, **settings)
        self.qtbot.addWidget(window)
        window.show()
        window.activateWindow()
        window.context.kernel_loader.prepare(window.context.settings.player, window.model.rules)  # at once
        with QSignalBlocker(window.game.clock.timer):  # the piece must not fall meanwhile
            self.wait(lambda: QApplication.activeWindow() is window and window.context.kernel_loader.ready)
        return window

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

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

    def choose(self, box, value):
        """Pick a row of a drop-down list by its value."""
        assert box.isVisible()
        assert box.findData(value) >= 0
        box.setCurrentIndex(box.findData(value))
        box.activated.emit(box.currentIndex())

    def dialog(self):
        (dialog,) = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return dialog

    def choose_file(self, path):
        (dialog,) = [each for each in self.window.findChildren(QFileDialog) if each.isVisible()]
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.wait_for_reading()

    def wait_for_reading(self):
        self.wait(lambda: not self.window.context.reader.busy)

    @property
    def notice(self):
        return self.window.context.notice.message.text()


@pytest.fixture(params=LANGUAGES)
def language(request, qapp):
    font = qapp.font()
    use_language(request.param)
    no_font = prepare_language(qapp)
    if no_font:
        pytest.skip(no_font)
    yield
    use_language(ENGLISH)
    qapp.setFont(font)
    for translator in qapp.findChildren(QTranslator):
        qapp.removeTranslator(translator)


@pytest.fixture
def user(qtbot):
    return User(qtbot)
