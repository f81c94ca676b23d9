"""The keys, drawn under the game."""

from PyQt5.QtCore import QRectF
from PyQt5.QtGui import QPainter

from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_ui.common.drawing import CENTRE, fill, text_width, write
from tetris_ui.common.theme import Theme
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap, undo_cap
from tetris_ui.panels.canvas import Canvas

_LINE = 23
_GAP = 12


class Legend(Canvas):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The keys"), 2 * _LINE)
        self._lines: list[list[tuple[str, str]]] = []
        self._shown_for: object = None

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

    def paint(self, painter: QPainter, theme: Theme) -> None:
        for row, line in enumerate(self._lines):
            x = (self.width() + _GAP - sum(text_width(cap + text, 11) + 17 + _GAP for cap, text in line)) / 2
            for cap, text in line:
                box = QRectF(x, row * _LINE + 2, text_width(cap, 11) + 12, _LINE - 4)
                fill(painter, box, theme.border, 0.6, radius=4)
                write(painter, box, cap, 11, theme.text, CENTRE)
                meaning = QRectF(box.right() + 5, box.top(), 200, box.height())
                x = meaning.left() + write(painter, meaning, text, 11, theme.muted) + _GAP
