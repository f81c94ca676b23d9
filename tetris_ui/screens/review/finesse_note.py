"""The keys that were pressed for one piece, beside the fewest that would have done."""

from PyQt5.QtWidgets import QWidget

from tetris_core.game.movement import Presses
from tetris_core.translation import tr
from tetris_lab.coach.finesse import FinesseFault
from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.key_row import KeyRow

_LABEL_WIDTH = 70


class FinesseNote(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.count = TextBlock(20, 12, "muted", centred=True)
        self.advice = TextBlock(20, 12, "warning", centred=True)
        self.pressed = KeyRow(context)
        self.fewest = KeyRow(context)
        widgets.named(self.pressed, tr("The keys that were pressed"))
        rows = []
        for label, keys in ((self.count, self.pressed), (self.advice, self.fewest)):
            label.setFixedWidth(_LABEL_WIDTH)
            row = widgets.across(keys, label)
            row.setStretch(0, 1)
            rows.append(row)
        self.setLayout(widgets.down(*rows, spacing=3))

    def show_piece(self, presses: Presses | None, fault: FinesseFault | None) -> None:
        count = tr("{count} pressed", count=len(presses or ()))
        self.count.setText("" if presses is None else count)
        self.pressed.show_presses(presses or ())
        self.advice.setText(tr("{count} would do", count=len(fault.fewest)) if fault else "")
        self.fewest.show_presses(fault.fewest if fault else ())
