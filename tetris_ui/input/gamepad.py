"""Reads gamepads through SDL, which the extra `gamepad` installs. All that are plugged in act as one.

It compares what is down with what was, and reads no events, so a pad that is pulled out leaves nothing down.
"""

import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from threading import Thread
from typing import Any

from PyQt5.QtCore import QObject, Qt, QTimer, pyqtSignal
from PyQt5.QtWidgets import QApplication

from tetris_core.translation import tr
from tetris_ui.input.buttons import BUTTONS

_READ_MS = 4
_SEARCH_MS = 500  # while there is no pad, or another program is active
_FULL_TILT = 32767
# A stick or a trigger goes down later than it comes up, so that it cannot flutter between the two.
_PRESSED_TILT = 0.55
_RELEASED_TILT = 0.4
_LOAD_ERRORS = (ImportError, OSError, RuntimeError)


class Gamepad(QObject):
    moved = pyqtSignal(str, bool)  # a name in BUTTONS, and whether that is now down
    plugged = pyqtSignal(bool)  # in or out

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pads: dict[int, Any] = {}  # by SDL's instance id
        self._down: list[str] = []
        self._failure = ""
        self._importer = Thread(target=_import_ahead, name="gamepad", daemon=True)
        self.timer = QTimer(self)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._tick)
        self.timer.start(_SEARCH_MS)  # so SDL is loaded only after the window has opened

    @property
    def installed(self) -> bool:
        return find_spec("sdl2") is not None

    @property
    def status(self) -> str:
        """What is plugged in, or why nothing can be."""
        if not self.installed:
            return tr(
                "A gamepad needs one more library. To get it, start with\n"
                "“./run gamepad”, or on Windows with “run.bat gamepad”."
            )
        if self._failure:
            return tr("No gamepad can be read: {reason}", reason=self._failure)
        if not self._pads:
            return tr("No gamepad is plugged in.")
        names = (_sdl().SDL_GameControllerName(pad) or b"?" for pad in self._pads.values())
        return tr("Gamepad: {name}", name=b", ".join(names).decode(errors="replace"))

    def poll(self) -> None:
        try:
            sdl = _sdl()
        except _LOAD_ERRORS as error:
            self._failure = str(error)
            self.timer.stop()
            return
        sdl.SDL_GameControllerUpdate()
        self._follow_plugs(sdl)
        is_listening = bool(self._pads and QApplication.activeWindow())
        self._report(self._read(sdl) if is_listening else [])
        interval = _READ_MS if is_listening else _SEARCH_MS
        if interval != self.timer.interval():
            self.timer.setInterval(interval)

    def close(self) -> None:
        self.timer.stop()
        while self._pads:
            _sdl().SDL_GameControllerClose(self._pads.popitem()[1])

    def _tick(self) -> None:
        if self._importer.ident is None:
            self._importer.start()
        elif not self._importer.is_alive():
            self.poll()

    def _follow_plugs(self, sdl: Any) -> None:
        present = {sdl.SDL_JoystickGetDeviceInstanceID(at): at for at in range(sdl.SDL_NumJoysticks())}
        for gone in self._pads.keys() - present.keys():
            sdl.SDL_GameControllerClose(self._pads.pop(gone))
            self.plugged.emit(False)
        for new in present.keys() - self._pads.keys():
            if sdl.SDL_IsGameController(present[new]) and (pad := sdl.SDL_GameControllerOpen(present[new])):
                self._pads[new] = pad
                self.plugged.emit(True)

    def _read(self, sdl: Any) -> list[str]:
        down = []
        for name, (_, number, sign) in BUTTONS.items():
            least = _FULL_TILT * (_RELEASED_TILT if name in self._down else _PRESSED_TILT)
            for pad in self._pads.values():
                if sign:
                    is_down = sign * sdl.SDL_GameControllerGetAxis(pad, number) > least
                else:
                    is_down = sdl.SDL_GameControllerGetButton(pad, number)
                if is_down:
                    down.append(name)
                    break
        return down

    def _report(self, down: list[str]) -> None:
        before = self._down
        self._down = down
        for name in before:
            if name not in down:
                self.moved.emit(name, False)
        for name in down:
            if name not in before:
                self.moved.emit(name, True)


def _import_sdl() -> Any:
    warnings.filterwarnings("ignore", "Using SDL2 binaries")
    return import_module("sdl2")


def _import_ahead() -> None:
    """Import PySDL2, which would hold the GUI thread for several frames."""
    with suppress(*_LOAD_ERRORS):  # `poll` meets the same error, and reports it
        _import_sdl()


@cache
def _sdl() -> Any:
    """Return PySDL2, ready to read gamepads. SDL must be started in the thread that reads it."""
    sdl2 = _import_sdl()
    sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")  # or SDL would swallow Ctrl+C and a request to end
    sdl2.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")  # the active window is Qt's, not SDL's
    sdl2.SDL_SetHint(b"SDL_JOYSTICK_THREAD", b"1")  # Windows tells of new pads through a message loop
    if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER):
        raise RuntimeError(sdl2.SDL_GetError().decode(errors="replace"))
    sdl2.SDL_JoystickEventState(sdl2.SDL_IGNORE)
    sdl2.SDL_GameControllerEventState(sdl2.SDL_IGNORE)
    return sdl2
