"""Keys as each platform and layout sends them."""

# ruff: noqa: RUF001

import ast

import pytest
from helpers import ROOT
from PyQt5.QtCore import QEvent, Qt
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QApplication

from tetris_core.game.movement import Key
from tetris_ui.app.controls_page import KeyButton
from tetris_ui.app.views import POSITION, REVIEW
from tetris_ui.input import shortcuts
from tetris_ui.input.bindings import DEFAULT_BINDINGS, action_of, key_text

PRESS = QEvent.KeyPress
RELEASE = QEvent.KeyRelease
MAC_LEFT = 123


@pytest.fixture(autouse=True)
def x11_scan_codes(monkeypatch):
    monkeypatch.setattr(shortcuts, "_SCAN_CODE_OFFSET", 8)


def event(key, scan_code, virtual_code=0, modifiers=Qt.NoModifier, kind=PRESS):
    code = ord(key) if isinstance(key, str) else key
    return QKeyEvent(kind, code, modifiers, scan_code, virtual_code, 0)


def send(*arguments, **options):
    QApplication.sendEvent(QApplication.focusWidget(), event(*arguments, **options))


def tap(*arguments, **options):
    for kind in (PRESS, RELEASE):
        send(*arguments, kind=kind, **options)


@pytest.mark.parametrize(
    ("typed", "meant", "windows", "mac"),
    [
        ("Я", "Z", 44, 6),  # Russian
        ("Ч", "X", 45, 7),
        ("С", "C", 46, 8),
        ("З", "P", 25, 35),
        ("Ф", "A", 30, 0),
        ("Б", ",", 51, 43),
        ("Ю", ".", 52, 47),
        ("Ψ", "C", 46, 8),  # Greek
        ("ז", "Z", 44, 6),  # Hebrew
        ("\u0e49", "H", 35, 4),  # a tone mark of Thai
        ("，", ",", 51, 43),  # Pinyin
        ("W", "W", 44, 6),  # AZERTY
        ("Ç", "Ç", 52, 47),  # Turkish
        ("Ž", "Ž", 43, 42),  # Croatian
    ],
)
def test_only_a_key_of_another_script_goes_by_its_place(typed, meant, windows, mac, monkeypatch):
    assert shortcuts.key_of(event(typed, windows + 8)) == ord(meant)
    assert shortcuts.key_of(event(typed, 1, mac)) == ord(meant)
    monkeypatch.setattr(shortcuts, "_SCAN_CODE_OFFSET", 0)
    assert shortcuts.key_of(event(typed, windows)) == ord(meant)


def test_rebinding_stores_the_latin_key_and_a_stored_russian_one_still_works(qtbot):
    button = KeyButton("hold")
    button.setChecked(True)
    button.event(event("Я", 52))
    assert button.key == "Z"
    assert action_of(DEFAULT_BINDINGS | {"hold": ("Я",)}, event("Я", 52)) == "hold"


def test_held_keys_on_macos_and_every_view_under_a_russian_layout(user):
    window = user.open("modern", 1, mode="practice", half_turns=True)
    model = window.model
    pressed = []
    window.game.session.on_key.append(lambda seat, key: pressed.append(key))
    send(Qt.Key_Left, 1, MAC_LEFT, Qt.KeypadModifier)
    send("A", 1, 0)
    tap("X", 1, 7)
    send(Qt.Key_Left, 1, MAC_LEFT, Qt.KeypadModifier, RELEASE)
    send("A", 1, 0, kind=RELEASE)
    window.game.session.advance(1000)
    tap("A", 1, 0)
    assert pressed == [Key.LEFT, Key.HALF_TURN, Key.CW, Key.HALF_TURN]

    tap("Я", 52)
    assert pressed[-1] == Key.CCW
    user.press("Space Space")
    tap("Я", 52, modifiers=Qt.ControlModifier)
    assert model.pieces == 1
    tap("(", 14, modifiers=Qt.ControlModifier)  # the 5 of AZERTY
    assert window.views.currentIndex() == REVIEW
    review = window.views.review()
    user.wait(lambda: review.panel.edit.isEnabled())
    tap("У", 26)
    assert window.views.currentIndex() == POSITION
    position = window.views.position()
    QApplication.clipboard().setText("####..####")
    tap("М", 55, modifiers=Qt.ControlModifier)
    assert sum(map(bool, position.board.cells)) == 8


def test_ctrl_as_a_key_of_the_game_makes_no_shortcut_during_play(user):
    window = user.open("modern", 1, mode="practice")
    window.context.change_settings(keys=DEFAULT_BINDINGS | {"hold": ("Control",), "hint": ("F1",)})
    pressed = []
    window.game.session.on_key.append(lambda seat, key: pressed.append(key))
    user.press("Space")
    user.press("Z Q 3", Qt.ControlModifier)
    tap("Й", 24, modifiers=Qt.ControlModifier)
    assert pressed == [Key.HOLD, Key.CCW]
    assert window.model.pieces == 1
    assert window.play.isVisible()
    assert "undo" not in window.play.legend.accessibleDescription()
    user.press("F1 P")
    assert window.context.settings.hint
    user.press("Z", Qt.ControlModifier)
    assert window.model.state.hold is None

    train = window.views.train()
    user.click(train.show_page("finesse").free_button)
    user.press("Space")
    user.press("Z", Qt.ControlModifier)
    assert train.drill.model.pieces == 1


def test_alt_opens_a_menu_under_a_layout_without_its_letter(user):
    bar = user.open().menuBar()
    tap("П", 42, modifiers=Qt.AltModifier)
    assert bar.activeAction().text() == "&Game"
    bar.activeAction().menu().close()


def test_no_shown_text_spells_out_a_shortcut():
    """It would say Ctrl on macOS too."""
    for path in (ROOT / "tetris_ui").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(source)) if "Ctrl+" in source else ():
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("tr", "tr_count", "translatable"):
                assert "Ctrl+" not in ast.unparse(node), path
    assert key_text("Control") in ("Ctrl", "⌘")
