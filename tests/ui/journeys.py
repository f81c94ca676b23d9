"""`python journeys.py JOURNEY GAME [FLAGS]` runs the file GAME as a program, and uses its window.

A journey is a generator, which the event loop resumes until it ends, so a menu that blocks cannot stop it.
It finds what to open in the window itself, and prints each thing that it has seen as a line of JSON.
"""

import json
import os
import runpy
import sys
import time
import traceback
from functools import partial
from pathlib import Path

from PyQt5 import sip
from PyQt5.QtCore import QEvent, Qt, QTimer
from PyQt5.QtGui import QFontDatabase, QHelpEvent, QImageReader
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import (
    QAbstractButton,
    QAction,
    QApplication,
    QComboBox,
    QDialog,
    QMainWindow,
    QMenu,
    QMessageBox,
    QTabBar,
    QToolTip,
    QWidget,
)

PATIENCE_SECONDS = 120  # as in helpers.py, which would load the game before Python runs its file


def saw(kind, name):
    print(json.dumps([kind, name]) + "\n", end="", flush=True)  # in one write, since two threads may print


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        yield


def do(action):
    """Run the action from the event loop, and wait until it has ended or has started a loop of its own."""
    started = []
    QTimer.singleShot(0, lambda: (started.append(True), action()))
    yield from until(lambda: started)


def shown(kind):
    return [each for each in QApplication.topLevelWidgets() if isinstance(each, kind) and each.isVisible()]


class Tour:
    """Opens each thing once. What is folded away is opened too."""

    def __init__(self):
        self.visited = set()

    def new(self, parent, kind):
        for widget in parent.findChildren(kind):
            if not sip.isdeleted(widget) and (kind, widget) not in self.visited:
                self.visited.add((kind, widget))
                yield widget

    def page(self, window):
        for widget in self.new(window, QWidget):
            yield from self.tooltip(widget)
        for combo in self.new(window, QComboBox):
            if combo.count():
                yield from self.popup(combo.showPopup, "list", combo.accessibleName())
        for menu in self.new(window, QMenu):
            if menu.actions():
                yield from self.popup(partial(menu.popup, window.pos()), "menu", menu.title())
        for bar in self.new(window, QTabBar):
            for index in range(bar.count()):
                yield from do(partial(bar.setCurrentIndex, index))
                saw("tab", bar.tabText(index))
                yield from self.page(window)
        if not isinstance(window, QDialog):
            for button in self.new(window, QAbstractButton):
                if button.text().endswith("…"):
                    yield from self.dialogs(button.click)

    def tooltip(self, widget):
        middle = widget.rect().center()
        QApplication.sendEvent(widget, QHelpEvent(QEvent.ToolTip, middle, widget.mapToGlobal(middle)))
        if QToolTip.isVisible():
            yield
            saw("tooltip", QToolTip.text())
            for tip in shown(QWidget):
                if tip.windowType() == Qt.ToolTip:
                    tip.hide()

    def popup(self, show, kind, name):
        yield from do(show)
        if popup := QApplication.activePopupWidget():
            saw(kind, name)
            popup.close()

    def dialogs(self, action):
        yield from do(action)
        for dialog in shown(QDialog):
            saw("dialog", dialog.windowTitle())
            yield from self.page(dialog)
            yield from do(dialog.reject)


def open_everything(window):
    tour = Tour()
    yield from tour.page(window)
    for menu in window.findChildren(QMenu):
        for action in menu.actions():
            if not sip.isdeleted(action) and action.isEnabled() and action.menuRole() != QAction.QuitRole:
                yield from tour.dialogs(action.trigger)
    yield from tour.page(window)  # what those actions have added
    window.close()


def play(window):
    window.activateWindow()
    yield from until(window.isActiveWindow)
    for key in (*[Qt.Key_Left] * 4, Qt.Key_Space):
        QTest.keyClick(window.windowHandle(), key)
        QTest.qSleep(5)  # a release and a press with one timestamp are a held key's repeat
    button = window.ai_toggle
    QTest.mouseClick(window.windowHandle(), Qt.LeftButton, pos=button.mapTo(window, button.rect().center()))
    yield from until(lambda: window.model.pieces >= 3)
    saw("reads SVG", b"svg" in QImageReader.supportedImageFormats())
    saw("has an icon", not window.windowIcon().pixmap(16).isNull())
    saw("has a Chinese font", bool(QFontDatabase().families(QFontDatabase.SimplifiedChinese)))
    box = QMessageBox(QMessageBox.NoIcon, "", "", QMessageBox.Cancel)
    saw("Qt's Cancel", box.button(QMessageBox.Cancel).text())
    window.close()


def watch(window):
    """For the flag --ai: it waits for the kernels, if they are to play, and then for more pieces."""
    loader, player = window.context.kernel_loader, window.context.settings.player
    yield from until(lambda: loader.plays(player) or not loader.will_play(player))
    saw("compiled", loader.plays(player))
    pieces = window.model.pieces
    yield from until(lambda: window.model.pieces >= pieces + 3)
    saw("player", window.game.ai.config.name)
    effects = window.context.speaker.effects.values()
    yield from until(lambda: all(effect.isLoaded() for effect in effects))
    saw("sounds", len(effects))
    window.close()


def run_a_lab_job(window):
    view = window.views.lab()
    view.form.jobs["bench"].click()
    view.form.fields["games"].setValue(4)
    view.run.click()
    yield from until(lambda: not view.job.running)
    saw("has a result", view.use.isEnabled())
    window.close()


def point_at_the_ai_button(window):
    middle = window.ai_toggle.mapTo(window, window.ai_toggle.rect().center())
    print(middle.x(), middle.y(), flush=True)
    yield


def fail(window):
    yield from do(lambda: 1 / 0)
    saw("notice", window.context.notice.message.text())
    window.close()


def crash(window):
    yield from do(os.abort)


def exec_with(journey, event_loop=QApplication.exec_):
    (window,) = shown(QMainWindow)
    QTest.qWaitForWindowExposed(window)
    steps = journey(window)
    timer = QTimer()

    def step():
        try:
            next(steps)
        except StopIteration:
            timer.stop()
        except Exception:
            traceback.print_exc()
            os._exit(1)

    timer.timeout.connect(step)
    timer.start(1)
    return event_loop()


def run(journey, command):
    sys.argv = command
    sys.path[0] = str(Path(sys.argv[0]).parent)
    QApplication.setAttribute(Qt.AA_DontUseNativeDialogs)  # the system's own cannot be driven from here
    QApplication.exec_ = lambda _: exec_with(journey)
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    run(globals()[sys.argv[1]], sys.argv[2:])
