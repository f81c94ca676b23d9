"""Keys drawn as key caps: those that play a move, and the legend under the game."""

from itertools import chain, groupby
from typing import Any

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QPainter

from tetris_core.candidate import Candidate
from tetris_core.explain.hands import tap_texts
from tetris_core.game.movement import HELD_KEYS, Das, Key, Press, Presses
from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.common.drawing import CENTRE, fill, text_width, write
from tetris_ui.common.theme import Theme
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import Bindings, key_cap, key_text, undo_cap
from tetris_ui.panels.canvas import Canvas

_LINE = 23
_LEGEND_GAP = 12
_HEIGHT = 20
_PADDING = 10
_GAP = 4
_LEAST_SHARE = 0.85  # of their width, to which caps narrow before they take a second line
_TURN_SIGNS: dict[Press, str] = {Key.CW: "↻", Key.CCW: "↺", Key.HALF_TURN: "180°"}


class Legend(Canvas):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The keys"), 2 * _LINE)
        self._lines: list[list[tuple[str, str]]] = []
        self._shown_for: object = None

    def show_for(
        self, rules: Rules, commands: list[tuple[str, str]] | None = None, shown: bool = True
    ) -> None:
        """`commands` are the keys' caps and their meanings, for a second line other than the game's.

        Keys that are not `shown` keep their room, so that the board keeps its size.
        """
        bindings = self._context.settings.keys
        if (rules, bindings, commands, shown) == self._shown_for:
            return
        self._shown_for = (rules, bindings, commands, shown)

        def keys(*actions: str) -> str:
            return " ".join(key_cap(bindings, action) for action in actions)

        turns = " ".join(key_text(key) for action in ("ccw", "cw") for key in bindings[action][:2])
        steering = [(keys("left", "right"), tr("move")), (turns or tr("none"), tr("rotate"))]
        if rules.half_turns:
            steering.append((keys("half_turn"), tr("half turn")))
        if rules.rule_set.steered:
            steering.append((keys("soft_drop"), tr("soft drop")))
        if not rules.rule_set.frames:
            steering.append((keys("hard_drop"), tr("drop")))
        if rules.rule_set.has_hold:
            steering.append((keys("hold"), tr("hold")))
        usual = [
            (keys("pause"), tr("pause")),
            (keys("restart"), tr("rematch") if rules.game_mode.has_opponent else tr("restart")),
            (keys("ai"), tr("AI")),
            (keys("hint"), tr("hint")),
        ]
        if rules.game_mode.has_undo and undo_cap(bindings):
            usual.append((undo_cap(bindings), tr("undo")))
        commands = usual if commands is None else commands
        self._lines = [steering, commands] if shown else []
        self.setAccessibleDescription(", ".join(f"{cap}: {text}" for cap, text in chain(*self._lines)))
        self.update()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        for row, line in enumerate(self._fitted_lines()):
            x = (self.width() - _line_width(line)) / 2
            for cap, text in line:
                box = QRectF(x, row * _LINE + 2, text_width(cap, 11) + 12, _LINE - 4)
                fill(painter, box, theme.border, 0.6, radius=4)
                write(painter, box, cap, 11, theme.text, CENTRE)
                meaning = QRectF(box.right() + 5, box.top(), 200, box.height())
                x = meaning.left() + write(painter, meaning, text, 11, theme.muted) + _LEGEND_GAP

    def _fitted_lines(self) -> list[list[tuple[str, str]]]:
        """The lines, with the keys that the first has no room for at the start of the second."""
        if not self._lines:
            return []
        first, second = map(list, self._lines)
        while _line_width(first) > max(self.width(), _line_width(first[-1:] + second)):
            second.insert(0, first.pop())
        return [first, second]


def _line_width(line: list[tuple[str, str]]) -> float:
    return sum(text_width(cap + text, 11) + 17 + _LEGEND_GAP for cap, text in line) - _LEGEND_GAP


def caps_for(presses: Presses, bindings: Bindings) -> list[str]:
    caps = []
    for press, run in groupby(presses):
        count = len(list(run))
        if press == Key.DOWN and count > 1:
            caps.append(f"{key_cap(bindings, Key.SOFT_DROP)} ×{count}")
        else:
            caps += [_cap(press, bindings)] * count
    return caps


def _caps_in_frames(presses: Presses, bindings: Bindings) -> list[str]:
    """A game of frames has no hard drop, and a soft drop to the floor would lock the piece."""
    caps = []
    steering = (press for press in presses if press != Key.HARD_DROP)
    for falls, run in groupby(steering, lambda press: press in (Key.DOWN, Key.SOFT_DROP)):
        caps += [tr("let it fall")] if falls else caps_for(tuple(run), bindings)
    return caps or ([tr("let it fall")] if presses else [])


def _cap(press: Press, bindings: Bindings) -> str:
    if isinstance(press, Das):
        return tr("{key} all the way", key=key_cap(bindings, HELD_KEYS[press]))
    if press == Key.SOFT_DROP:
        return tr("{key} to floor", key=key_cap(bindings, press))
    if press == Key.HOLD:
        return tr("{key} hold", key=key_cap(bindings, press))
    if press in _TURN_SIGNS:
        return f"{key_cap(bindings, press)} {_TURN_SIGNS[press]}"
    return key_cap(bindings, Key.SOFT_DROP if press == Key.DOWN else press)


class KeyRow(Canvas):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("Keys"), _HEIGHT)
        self.caps: list[str] = []
        meaning = tr(
            "The fewest presses that play the best move, in order. All the way (DAS): keep the key down until"
            " the piece stops at the wall or the stack. To floor: keep it down until the piece lands."
            " ↻ and ↺ say which way a key rotates."
        )
        self._finesse_tip = widgets.definition(tr("Finesse"), meaning)
        meaning = tr(
            "The taps that play the best move, as fast as the hands go. One that must wait has its frame,"
            " counted from the spawn. In brackets are the frames on which a tuck or a spin can start."
        )
        self._taps_tip = widgets.definition(tr("Taps"), meaning)

    def show_move(self, move: Candidate | None) -> None:
        """Show a move's finesse, or in a game of frames its taps."""
        if move and move.position.rules.rule_set.frames:
            bindings = self._context.settings.keys
            self._show(tap_texts(move, lambda key: _cap(key, bindings)), self._taps_tip)
        else:
            self.show_presses(move.finesse if move else ())

    def show_presses(self, presses: Presses, rules: Rules | None = None) -> None:
        make_caps = _caps_in_frames if rules and rules.rule_set.frames else caps_for
        self._show(make_caps(presses, self._context.settings.keys), self._finesse_tip)

    def _show(self, caps: list[str], tip: str) -> None:
        self.setToolTip(tip)
        if caps != self.caps:
            self.caps = caps
            self.setAccessibleDescription(", ".join(caps))
            self._fit_height()
            self.update()

    def resizeEvent(self, event: Any) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        self.setFixedHeight(_HEIGHT + round(max((face.top() for face in self.faces()), default=0)))

    def faces(self) -> list[QRectF]:
        """Where each cap is drawn. Those that a line has no room for go on in the next."""
        x = indent = round(text_width(tr("Keys"), 12)) + 2 * _GAP
        y = 0
        faces = []
        room = self.width() - indent
        widths = [round(text_width(cap, 12)) + _PADDING for cap in self.caps]
        share = (room - _GAP * len(widths)) / max(1, sum(widths))
        share = share if _LEAST_SHARE <= share < 1 else 1
        for width in (min(int(each * share), room) for each in widths):
            if x > indent and x + width > self.width():
                x = indent
                y += _HEIGHT + _GAP
            faces.append(QRectF(x, y, width, _HEIGHT - 2))
            x += width + _GAP
        return faces

    def paint(self, painter: QPainter, theme: Theme) -> None:
        if self.caps:
            write(painter, QRectF(0, 0, self.width(), _HEIGHT), tr("Keys"), 12, theme.muted)
        for cap, face in zip(self.caps, self.faces(), strict=True):
            fill(painter, face.translated(0, 2), theme.border)
            fill(painter, face, theme.raised)
            write(painter, face, cap, 12, theme.text, CENTRE)
