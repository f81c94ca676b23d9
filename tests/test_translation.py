"""Whatever a user is shown can be translated."""

import ast
import gettext
import re
import string

import pytest
from helpers import PATIENCE_MS, ROOT
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QMenu,
    QMenuBar,
    QSpinBox,
    QTabWidget,
    QTreeWidget,
    QWidget,
)

from scripts.update_translations import all_messages, parsed_sources
from tetris_core import translation
from tetris_core.strategy.reading import bundled_strategies
from tetris_game import TetrisGame
from tetris_play.contestants import YOU, at_level
from tetris_play.match import COUNTDOWN_MS
from tetris_ui.board.widget import BoardWidget
from tetris_ui.input.bindings import DEFAULT_BINDINGS

# A feature's label and meaning come from its function's name and docstring, so FEATURES is their table.
FEATURE_CATALOGUE = ROOT / "tetris_core" / "strategy" / "catalogue.py"
MESSAGES_OF = {"tr": 1, "tr_count": 2, "translatable": 1}


def blanks_of(message):
    return {
        re.split(r"[.\[]", name)[0] for _, name, _, _ in string.Formatter().parse(message) if name is not None
    }


def is_lookup(node):
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", None) == "in_context"
    if isinstance(node, ast.IfExp):
        return is_lookup(node.body) and is_lookup(node.orelse)
    return isinstance(node, ast.Name | ast.Attribute | ast.Subscript)


def call_faults(call, at_import):
    function = call.func.id
    given = {keyword.arg for keyword in call.keywords}
    if at_import and function != "translatable":
        yield "it translates at import time"
    used = set()
    for message in call.args[: MESSAGES_OF[function]]:
        if is_lookup(message) and function != "translatable":
            return  # from a table, whose entries are checked where they are marked
        if not isinstance(message, ast.Constant):
            yield "its message is computed"
            return
        used |= blanks_of(message.value)
    if function == "tr_count":
        used.discard("count")
    if any(not blank.isidentifier() for blank in used):
        yield "a blank has no name"
    elif function != "translatable" and None not in given and used != given:
        yield f"its blanks are {sorted(used)}, but its arguments are {sorted(given)}"


def faults_in(node, at_import=True):
    if isinstance(node, ast.Call) and getattr(node.func, "id", None) in MESSAGES_OF:
        yield from (f"line {node.lineno}: {fault}" for fault in call_faults(node, at_import))
    is_function = isinstance(node, ast.FunctionDef | ast.Lambda)
    for child in ast.iter_child_nodes(node):
        runs_later = (
            is_function
            and not isinstance(child, ast.arguments)
            and child not in getattr(node, "decorator_list", ())
        )
        yield from faults_in(child, at_import and not runs_later)


def test_every_message_is_literal_and_its_blanks_match_its_arguments():
    faults = [
        f"{path.relative_to(ROOT)}, {fault}"
        for path, source in parsed_sources().items()
        if path != FEATURE_CATALOGUE
        for fault in faults_in(source)
    ]
    assert faults == []


@pytest.mark.parametrize(
    "code",
    [
        "TITLE = tr('Play')",
        "def f(title=tr('Play')): pass",
        "def f(): tr(f'{x} lines')",
        "def f(): tr('Saved as ' + path)",
        "def f(): tr('Saved as {path}')",
        "def f(): tr('Saved', path=1)",
        "def f(): tr_count('{count} line', '{cuont} lines', 2)",
        "translatable('{} lines')",
        "translatable(name)",
    ],
)
def test_the_check_finds_each_kind_of_fault(code):
    assert len(list(faults_in(ast.parse(code)))) == 1


class Marking(gettext.NullTranslations):
    """A pseudo-language, which puts brackets round each message that the source has marked."""

    def __init__(self):
        super().__init__()
        self._messages = {text for message in all_messages() for text in (message.text, message.plural)}
        self._messages -= {"", "{sentence} {next_sentence}"}  # brackets round a join would hide its parts

    def gettext(self, message):
        return f"⟦{message}⟧" if message in self._messages else message

    def pgettext(self, context, message):
        return self.gettext(message)

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)


@pytest.fixture
def pseudo_language():
    translation.use_catalogue(Marking())
    yield
    translation.use_catalogue(gettext.NullTranslations())


def texts_of(widget):
    yield from (re.sub("</?p>", "", widget.toolTip()), widget.accessibleName(), widget.windowTitle())
    if isinstance(widget, QLabel | QAbstractButton):
        yield widget.text()
    elif isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QTabWidget):
        yield from map(widget.tabText, range(widget.count()))
    elif isinstance(widget, QListWidget):
        yield from (widget.item(row).text() for row in range(widget.count()))
    elif isinstance(widget, QTreeWidget):
        yield from map(widget.headerItem().text, range(widget.columnCount()))
    elif isinstance(widget, QSpinBox):
        yield from (widget.suffix(), widget.specialValueText())
    elif isinstance(widget, QLineEdit):
        yield widget.placeholderText()
    elif isinstance(widget, BoardWidget):
        yield from (widget.scene.banner, widget.scene.shout)
        yield from (label for label, _ in widget.scene.figures)
        yield from (mark.label for mark in widget.scene.marks)


def shown_texts(window):
    """With those of every tab, whether it is in front or not. Qt translates its own file dialog."""
    widgets = {window, *window.findChildren(QWidget)}
    for dialog in window.findChildren(QFileDialog):
        widgets -= {dialog, *dialog.findChildren(QWidget)}
    texts = set()
    for widget in widgets:
        if isinstance(widget, QMenu | QMenuBar):
            texts.update(action.text().partition("\t")[0] for action in widget.actions())  # less its key
        if not widget.objectName().startswith("Scroll"):
            texts.update(texts_of(widget))
    return texts


def is_translated(text):
    """Whether no word stands outside the brackets. A button's accessible name may lose the closing one."""
    while (shorter := re.sub("⟦[^⟦⟧]*(⟧|$)", "", text)) != text:
        text = shorter
    return not re.search("[A-Za-z]{2}", text)


def test_no_view_menu_or_dialog_shows_untranslated_text(pseudo_language, qtbot):
    window = TetrisGame("modern", 1)
    qtbot.addWidget(window)
    window.show()
    texts = set()

    def look_when(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
        texts.update(shown_texts(window))

    look_when(lambda: window.play.card.why.lead.text())
    window.play.card.hint.setChecked(True)
    look_when(lambda: window.play.card.why.decision and window.context.kernel_loader.ready)
    window.play.card.details.plain.setChecked(True)
    window.game.toggle_pause()
    look_when(lambda: window.play.board.scene.banner)
    window.play.card.details.plain.setChecked(False)
    window.game.session.set_paused(False)
    while not window.model.ending:
        qtbot.keyClick(window, Qt.Key_Space)
    look_when(window.play.ending.isVisible)

    review = window.views.review()
    look_when(lambda: review.review)
    for button in (review.panel.next_fault, review.panel.reveal, review.viewer.beside, review.panel.retry):
        button.click()
        texts.update(shown_texts(window))
    versus = window.views.versus()
    for index in range(versus.lobby.seats[1].player.count()):
        if versus.lobby.seats[1].player.itemData(index):  # a heading has none
            versus.lobby.seats[1].player.setCurrentIndex(index)
        texts.update(texts_of(versus.lobby.seats[1].about))
    versus.lobby.choose((YOU, at_level(1)))
    versus.lobby.first_to.setValue(1)
    versus.start()
    versus.hint.setChecked(True)
    look_when(lambda: versus.panels[0].reason.text())
    versus.match.advance(COUNTDOWN_MS)
    texts.update(versus.scoreboard.names)
    while not versus.match.over:
        qtbot.keyClick(window, Qt.Key_Space)
    look_when(versus.result.isVisible)
    versus.result.review.click()
    look_when(lambda: review.review)
    position = window.views.position()
    look_when(lambda: position.why.decision)
    for job in window.views.lab().form.jobs.values():
        job.click()
        texts.update(shown_texts(window))

    dialogs = 0
    for menu in window.menuBar().actions():
        for action in menu.menu().actions():
            if action.shortcut() != "Ctrl+Q":
                action.trigger()
                texts.update(shown_texts(window))
            for dialog in filter(QDialog.isVisible, window.findChildren(QDialog)):
                dialogs += 1
                texts.add(dialog.windowTitle())
                dialog.reject()
    assert dialogs >= 10

    names = {key for keys in DEFAULT_BINDINGS.values() for key in keys}
    names |= set(bundled_strategies())
    names |= {
        "tetris-lab tbp --strategy neural",  # a command
        "English",  # each language is listed by its own name
    }
    names |= set(
        map(review.opening.recent.itemText, range(1, review.opening.recent.count()))
    )  # the names of files
    assert len(texts) > 250
    untranslated = sorted(text for text in texts - names if not is_translated(text))
    assert not untranslated, "\n".join(untranslated)
