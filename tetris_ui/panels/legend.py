"""The keys, drawn under the game."""

from typing import Any

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QFontMetricsF, QPainter
from PyQt5.QtWidgets import QWidget

from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_ui.board.painting import CENTRE, LEFT, sized_font
from tetris_ui.common.theme import colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap, undo_cap

_LINE = 23
_GAP = 12


class Legend(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._lines: list[list[tuple[str, str]]] = []
        self._shown_for: object = None
        self.setFixedHeight(2 * _LINE)
        self.setAccessibleName(tr("The keys"))

    def show_for(self, rules: Rules, commands: list[tuple[str, str]] | None = None) -> None:
        """`commands` are the keys' caps and their meanings, for a second line other than the game's."""
        bindings = self._context.settings.keys
        if (rules, bindings, commands) == self._shown_for:
            return
        self._shown_for = (rules, bindings, commands)

        def keys(*actions: str) -> str:
            return " ".join(key_cap(bindings, action) for action in actions)

        steering = [(keys("left", "right"), tr("move")), (keys("ccw", "cw"), tr("rotate"))]
        if rules.half_turns:
            steering.append((keys("half_turn"), tr("half turn")))
        if rules.rule_set.steered:
            steering.append((keys("soft_drop"), tr("soft drop")))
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
        self._lines = [steering, commands]
        self.setAccessibleDescription(", ".join(f"{cap}: {text}" for cap, text in steering + commands))
        self.update()

    def paintEvent(self, event: Any) -> None:
        theme = self._context.theme
        width_of = QFontMetricsF(sized_font(11)).horizontalAdvance
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setFont(sized_font(11))
            for row, line in enumerate(self._lines):
                x = (self.width() + _GAP - sum(width_of(cap + text) + 17 + _GAP for cap, text in line)) / 2
                for cap, text in line:
                    box = QRectF(x, row * _LINE + 2, width_of(cap) + 12, _LINE - 4)
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(colour(theme.border, 0.6))
                    painter.drawRoundedRect(box, 4, 4)
                    painter.setPen(colour(theme.text))
                    painter.drawText(box, CENTRE, cap)
                    painter.setPen(colour(theme.muted))
                    painter.drawText(QRectF(box.right() + 5, box.top(), 200, box.height()), LEFT, text)
                    x = box.right() + 5 + width_of(text) + _GAP
