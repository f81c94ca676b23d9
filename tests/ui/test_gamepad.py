"""A virtual gamepad of SDL's plays the games, and is bound in the settings."""

import sys
from importlib.util import find_spec

import pytest
from PyQt5.QtWidgets import QApplication, QWidget

from tetris_core.errors import InputError
from tetris_core.game.movement import Key
from tetris_model import BoardData
from tetris_play.match import COUNTDOWN_MS
from tetris_ui.app.settings_dialog import SettingsDialog
from tetris_ui.input import gamepad
from tetris_ui.input.buttons import BUTTONS
from tetris_ui.profile.settings import FORMAT, Settings


class VirtualPad:
    def __init__(self, user):
        self.sdl = gamepad._sdl()
        self.user = user
        self.stick = None

    def plug_in(self):
        self.index = self.sdl.SDL_JoystickAttachVirtual(self.sdl.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0)
        self.stick = self.sdl.SDL_JoystickOpen(self.index)
        self.poll()

    def pull_out(self):
        if self.stick:
            self.sdl.SDL_JoystickClose(self.stick)
            self.sdl.SDL_JoystickDetachVirtual(self.index)
            self.stick = None

    def poll(self):
        self.user.window.context.gamepad.poll()

    def set(self, name, tilt):
        _, number, sign = BUTTONS[name]
        if sign:
            self.sdl.SDL_JoystickSetVirtualAxis(self.stick, number, round(32767 * sign * tilt))
        else:
            self.sdl.SDL_JoystickSetVirtualButton(self.stick, number, tilt)

    def push(self, name, tilt=1):
        self.set(name, tilt)
        self.poll()

    def tap(self, names):
        for name in names.split():
            self.push(name)
            self.push(name, 0)


@pytest.fixture
def pad(user):
    if not find_spec("sdl2"):
        pytest.skip("needs the extra gamepad")
    user.open("modern", 1, mode="practice")
    pad = VirtualPad(user)
    pad.plug_in()
    yield pad
    pad.pull_out()


def test_the_buttons_have_sdls_numbers(pad):
    names = {"stick_left": "leftx", "stick_right": "leftx", "stick_up": "lefty", "stick_down": "lefty"}
    for name, (_, number, sign) in BUTTONS.items():
        text = (
            pad.sdl.SDL_GameControllerGetStringForAxis
            if sign
            else pad.sdl.SDL_GameControllerGetStringForButton
        )
        assert text(number).decode() == names.get(name, name.replace("dpad", "dp").replace("_", ""))


def test_a_pad_plays_as_the_keys_do(pad, user):
    twin = BoardData("modern", 1, mode="practice")
    assert user.notice.startswith("Gamepad: Virtual")
    pad.tap("dpad_left stick_left b dpad_up left_shoulder a stick_right stick_down x")
    for key in "left left cw hard_drop hold ccw right down hard_drop".split():
        twin.press(Key(key))
    assert user.window.model.cells == twin.cells
    assert user.window.model.score == twin.score
    assert user.window.model.hold == twin.hold


def test_a_held_stick_repeats_by_the_windows_own_timers(pad, user):
    pad.set("stick_left", 1)
    user.wait(lambda: user.window.model.active.x == 0)


def test_a_stick_that_trembles_at_the_threshold_is_one_press(pad, user):
    x = user.window.model.active.x
    for tilt in (0.5, 0.6, 0.5, 0.6, 0.5, 0.6):
        pad.push("stick_left", tilt)
    assert user.window.model.active.x == x - 1


def test_start_begins_pauses_and_restarts(pad, user):
    session = user.window.game.session
    pad.tap("start")
    assert not session.awaits_key
    assert session.running
    pad.tap("start")
    assert session.paused
    pad.tap("start" + " x" * 20)
    assert session.over
    pad.tap("start")
    assert user.window.model.pieces == 0


def test_pulling_the_pad_out_pauses_and_leaves_nothing_down(pad, user):
    window = user.window
    pad.push("dpad_left")
    x = window.model.active.x
    pad.pull_out()
    pad.poll()
    assert window.game.session.paused
    assert user.notice == "No gamepad is plugged in."
    pad.plug_in()
    pad.tap("start")
    window.game.session.advance(1000)
    assert window.model.active.x == x
    pad.tap("dpad_left")
    assert window.model.active.x == x - 1


def test_a_pad_does_nothing_while_another_window_is_active(pad, user, qtbot):
    qtbot.addWidget(other := QWidget())
    other.show()
    other.activateWindow()
    user.wait(lambda: QApplication.activeWindow() is other)
    pad.tap("start x")
    assert user.window.game.session.awaits_key


def test_a_pad_starts_and_plays_a_match(pad, user):
    view = user.window.views.versus()
    pad.tap("start")
    view.match.advance(COUNTDOWN_MS)
    pad.tap("x start")
    assert view.match.boards[0].pieces == 1
    assert view.match.paused
    view.match.boards[0].resign()
    view.match.refresh()
    pad.tap("start")
    assert view.match.round_number == 2


def test_a_pad_plays_a_drill(pad, user):
    train = user.window.views.train()
    user.wait(lambda: train.drill and not train.drill.waiting)
    pad.tap("x")
    assert train.drill.model.pieces == 1
    assert user.window.model.pieces == 0


def test_a_button_is_rebound_tried_and_stored(pad, user):
    window = user.window
    dialog = SettingsDialog(window.context)
    dialog.open()
    dialog.activateWindow()
    user.wait(lambda: QApplication.activeWindow() is dialog)
    slot = dialog.controls.buttons["hard_drop"][1]
    user.click(slot)
    pad.tap("a")
    assert "A is set for both" in dialog.problem.text()
    user.click(slot)
    pad.tap("right_stick right_stick")
    assert dialog.controls.well.seat.model.pieces == 1
    assert window.model.pieces == 0
    user.click(dialog.ok)
    window.activateWindow()
    user.wait(lambda: QApplication.activeWindow() is window)
    pad.tap("x right_stick")
    assert window.model.pieces == 1
    stored = Settings.from_json(window.context.settings.to_json(), FORMAT)
    assert stored.buttons["hard_drop"] == ("dpad_up", "right_stick")


def test_an_unknown_stored_button_is_named():
    with pytest.raises(InputError, match="turbo"):
        Settings.from_json({"buttons": {"hold": ["turbo"]}}, FORMAT)


def test_without_the_library_nothing_polls_and_the_settings_say_how_to_get_it(user, monkeypatch):
    monkeypatch.setitem(sys.modules, "sdl2", None)
    gamepad._sdl.cache_clear()
    context = user.open().context
    user.wait(lambda: not context.gamepad.timer.isActive())
    dialog = SettingsDialog(context)
    dialog.open()
    assert "./run gamepad" in dialog.controls.pad_status.text()
    assert not dialog.controls.buttons["hold"][0].isVisible()
    assert user.notice == ""
