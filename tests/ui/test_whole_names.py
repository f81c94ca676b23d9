"""No view cuts a name short, in either language, in the first window or on a screen of 1280 x 720."""

import runpy
from pathlib import Path

import pytest
from PyQt5.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QListWidget,
    QTabBar,
    QToolButton,
    QTreeWidget,
    QWidget,
)

from tetris_model import BoardData
from tetris_ui.app.dialogs import BotDialog, NewGameDialog, ScoresDialog
from tetris_ui.app.settings_dialog import SettingsDialog
from tetris_ui.common import drawing

tour = runpy.run_path(str(Path(__file__).parents[2] / "docs/scripts/draw_views.py"))["tour"]


def settle():
    for _ in range(3):  # a change of size climbs through the layouts
        QApplication.processEvents()


def is_clipped(widget):
    """Whether it reaches past the side of a widget that it is in."""
    left = widget.mapToGlobal(widget.rect().topLeft()).x()
    parent = widget
    while not parent.isWindow():
        parent = parent.parentWidget()
        start = left - parent.mapToGlobal(parent.rect().topLeft()).x()
        if start < 0 or start + widget.width() > parent.width():
            return True
    return False


def cut_in(widget):
    if isinstance(widget, QLabel) and widget.wordWrap():
        if widget.heightForWidth(widget.width()) > widget.height():
            yield widget.text()
    elif isinstance(widget, (QLabel, QAbstractButton)) and not isinstance(widget, QToolButton):
        if (widget.sizeHint().width() > widget.width() and len(widget.text()) > 1) or is_clipped(widget):
            yield widget.text()
    elif isinstance(widget, QTabBar):
        if widget.sizeHint().width() > widget.width():
            yield from map(widget.tabText, range(widget.count()))
    elif isinstance(widget, QComboBox):
        for text in map(widget.itemText, range(widget.count())):
            if widget.fitted(text)[0] != text:
                yield text
    elif isinstance(widget, QListWidget) and not widget.wordWrap():
        if widget.sizeHintForColumn(0) > widget.viewport().width():
            yield widget.accessibleName()
    elif isinstance(widget, QTreeWidget):
        for column in range(widget.columnCount()):
            if widget.sizeHintForColumn(column) > widget.columnWidth(column) and not widget.isColumnHidden(
                column
            ):
                yield f"{widget.accessibleName()}: {widget.headerItem().text(column)}"


@pytest.fixture
def cut_lines(monkeypatch):
    """The painted lines that did not fit their boxes."""
    cut = []
    fitted = drawing.fitted

    def recording(text, *arguments):
        line = fitted(text, *arguments)
        if line[0] != text:
            cut.append(text)
        return line

    monkeypatch.setattr(drawing, "fitted", recording)
    return cut


def test_no_view_cuts_a_name(language, user, cut_lines):
    window = user.open("modern", 1)
    cut = set()
    for view in tour(window):
        for size in ((1024, 630), (1272, 630)):
            window.resize(*size)
            settle()
            cut_lines.clear()
            window.grab()
            shown = [each for each in window.findChildren(QWidget) if each.isVisible()]
            cut |= {(view, size[0], text) for each in shown for text in (*cut_in(each), *cut_lines)}
    assert not cut, "\n".join(map(str, sorted(cut)))


def test_the_long_names_of_spins_and_tucks_are_whole_in_the_tree_and_the_ranking(language, user, cut_lines):
    window = user.open("modern", 1)
    window.resize(1024, 700)
    slot = "##........\n#...######\n##.#######"
    window.context.game_offered.emit(BoardData.from_text(slot, "LTTJSZ", "modern", 1))
    window.play.card.presets["attack"].click()
    window.play.card.hint.setChecked(True)
    user.wait(lambda: window.play.card.why.decision and window.play.card.why.decision.final)
    window.grab()
    search = window.views.search()
    user.wait(lambda: search.explorer.root)
    for row in range(len(search.tree.rows)):
        search.tree.scrollTo(search.tree.model().index(row))
        search.tree.grab()
    assert set(cut_lines) == set()


def test_no_dialog_cuts_a_name(language, user):
    window = user.open("modern", 1)
    context = window.context
    for dialog in (
        NewGameDialog(context, context.play_rules, print),
        SettingsDialog(context),
        ScoresDialog(context),
        BotDialog(context),
    ):
        dialog.open()
        bar = dialog.findChild(QTabBar) or QTabBar()
        for page in range(max(1, bar.count())):
            bar.setCurrentIndex(page)
            settle()
            shown = [each for each in dialog.findChildren(QWidget) if each.isVisible()]
            assert [text for each in shown for text in cut_in(each)] == []
        dialog.reject()
