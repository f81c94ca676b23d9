"""The Help menu, the log, and what the window says of the files that it opens."""

import logging
import platform
import sys
import threading

import pytest
from PyQt5.QtCore import QMimeData, qVersion
from PyQt5.QtWidgets import QAction, QApplication

from tetris_core.resources import resource
from tetris_lab.formats.convert import as_pages
from tetris_lab.formats.fumen import encode_fumen
from tetris_ui.app.log_file import MAX_LOG_BYTES, log_path, start_logging
from tetris_ui.app.views import TRAIN
from tetris_ui.context.inputs import Source
from tetris_ui.input.bindings import DEFAULT_BINDINGS
from tetris_ui.input.shortcuts import shortcut_text

FUMEN = "v115@9gilEeR4glRpDeR4wwg0RpCeBtxwi0DeBtwwJeAgH"


@pytest.fixture
def logging_restored(monkeypatch):
    root = logging.getLogger()
    before = root.handlers.copy()
    for owner, name in ((sys, "excepthook"), (threading, "excepthook"), (logging, "raiseExceptions")):
        monkeypatch.setattr(owner, name, getattr(owner, name))
    yield
    logging.getLogger("tetris_ui").setLevel(logging.NOTSET)
    for handler in root.handlers.copy():
        if handler not in before and type(handler).__module__.startswith("logging"):
            root.removeHandler(handler)
            handler.close()


def test_the_log_keeps_uncaught_errors_and_stays_small_without_stderr(logging_restored, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    start_logging()
    for _ in range(30):
        logging.getLogger("tetris_ui").warning("x" * (MAX_LOG_BYTES // 10))
    sys.excepthook(ValueError, ValueError("在启动时"), None)
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()
    text = log_path().read_text(encoding="utf-8")
    assert "ValueError: 在启动时" in text
    assert "ZeroDivisionError" in text
    assert sum(path.stat().st_size for path in log_path().parent.iterdir()) <= 2 * MAX_LOG_BYTES


def test_a_home_that_cannot_be_written_is_no_error(logging_restored, user_folder, capsys):
    user_folder.write_text("a file in the folder's place")
    start_logging()
    logging.getLogger("tetris_ui").warning("still shown")
    assert capsys.readouterr().err == "tetris_ui: still shown\n"


def test_the_help_menu(user, logging_restored):
    start_logging()
    window = user.open()
    window.context.change_settings(keys=DEFAULT_BINDINGS | {"hold": ("<", "V")})
    window.context.notice.warn("some trouble")

    def copied_from(title):
        next(action for action in window.findChildren(QAction) if action.iconText() == title).trigger()
        dialog = QApplication.activeModalWidget()
        dialog.copy.click()
        dialog.accept()
        return QApplication.clipboard().text()

    keys = copied_from("The keys")
    for row in ("< / V\nHold", f"{shortcut_text('Ctrl+N')}\nNew game", "N\nNext fault"):
        assert row in keys
    assert "every placement" in copied_from("How the AI works")
    about = copied_from("About Tetris AI")
    for part in (f"Python {platform.python_version()}", f"Qt {qVersion()}", "numba", "CPU"):
        assert part in about
    assert "some trouble" in copied_from("The log file")


def test_an_opener_goes_to_train_and_every_reader_tells_of_fumens_left_unread(user):
    window = user.open()
    views = window.views
    window.file_opener.open(resource("openers", "tki.toml"))
    user.wait_for_reading()
    assert views.currentIndex() == TRAIN
    assert views.train().page.title() == "tki.toml"
    assert window.context.settings.player.strategy.name == "dellacherie"

    dropped = QMimeData()
    dropped.setText(f"{FUMEN} {FUMEN}")
    QApplication.clipboard().setText(dropped.text())
    for read in (
        views.train().page.paste,
        lambda: window.file_opener.open_dropped(dropped),
        views.position().paste,
    ):
        window.context.notice.dismiss()
        read()
        assert "holds 1 more fumen" in user.notice
    window.model.drop_down()
    game = encode_fumen(as_pages(window.game.record.replay()))
    window.context.notice.dismiss()
    views.review().opening.read(Source("a game", f"{game} {game}"))
    user.wait(lambda: user.notice)
    assert "a game holds 1 more fumen" in user.notice
