"""The keys that play a move, drawn as key caps."""

from itertools import groupby
from typing import Any

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QFontMetricsF, QPainter
from PyQt5.QtWidgets import QWidget

from tetris_core.game.movement import HELD_KEYS, Das, Key, Press, Presses
from tetris_core.translation import tr
from tetris_ui.board.painting import CENTRE, LEFT, sized_font
from tetris_ui.common import widgets
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import Bindings, key_cap

_HEIGHT = 20
_PADDING = 10
_GAP = 4
_TURN_SIGNS: dict[Press, str] = {Key.CW: "↻", Key.CCW: "↺", Key.HALF_TURN: "180°"}


def caps_for(presses: Presses, bindings: Bindings) -> list[str]:
    caps = []
    for press, run in groupby(presses):
        count = len(list(run))
        if press == Key.DOWN and count > 1:
            caps.append(f"{key_cap(bindings, Key.SOFT_DROP)} ×{count}")
        else:
            caps += [_cap(press, bindings)] * count
    return caps


def _cap(press: Press, bindings: Bindings) -> str:
    if isinstance(press, Das):
        return tr("DAS {key}", key=key_cap(bindings, HELD_KEYS[press]))
    if press == Key.SOFT_DROP:
        return tr("{key} to floor", key=key_cap(bindings, press))
    if press == Key.HOLD:
        return tr("{key} hold", key=key_cap(bindings, press))
    if press in _TURN_SIGNS:
        return f"{key_cap(bindings, press)} {_TURN_SIGNS[press]}"
    return key_cap(bindings, Key.SOFT_DROP if press == Key.DOWN else press)


class KeyRow(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.caps: list[str] = []
        self.setFixedHeight(_HEIGHT)
        meaning = tr(
            "The fewest presses that play the best move, in order. DAS: keep the key down until the piece"
            " stops at the wall or the stack. To floor: keep it down until the piece lands."
            " ↻ and ↺ say which way a key rotates."
        )
        widgets.named(self, tr("Keys"), widgets.definition(tr("Finesse"), meaning))

    def show_presses(self, presses: Presses) -> None:
        caps = caps_for(presses, self._context.settings.keys)
        if caps != self.caps:
            self.caps = caps
            self.setAccessibleDescription(", ".join(caps))
            self.update()

    def paintEvent(self, event: Any) -> None:
        if not self.caps:
            return
        theme = self._context.theme
        width_of = QFontMetricsF(sized_font(12)).horizontalAdvance
        widths = [width_of(cap) + _PADDING for cap in self.caps]
        x = width_of(tr("Keys")) + 2 * _GAP
        squeeze = min(1.0, self.width() / (x + sum(widths) + _GAP * len(widths)))
        with QPainter(self) as painter:
            painter.scale(squeeze, 1)
            painter.setFont(sized_font(12))
            painter.setPen(colour(theme.muted))
            painter.drawText(QRectF(0, 0, x, _HEIGHT), LEFT, tr("Keys"))
            painter.setPen(colour(theme.text))
            for cap, width in zip(self.caps, widths, strict=True):
                box = QRectF(x, 0, width, _HEIGHT)
                painter.fillRect(box, colour(theme.raised))
                painter.fillRect(box.adjusted(0, _HEIGHT - 2, 0, 0), colour(theme.border))
                painter.drawText(box.adjusted(0, 0, 0, -2), CENTRE, cap)
                x += width + _GAP
