"""Two arrows with a caption between them, to go through pages or pieces."""

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.explain.names import step_in_brief
from tetris_core.translation import tr, tr_count
from tetris_ui.common import widgets
from tetris_ui.common.drawing import CENTRE
from tetris_ui.common.text_block import TextBlock
from tetris_ui.panels.plans import Frame, Playout

PLAN_KEYS = {Qt.Key.Key_Comma: -1, Qt.Key.Key_Period: 1}  # the same in every view
_BUTTON_WIDTH = 34


class Stepper(QWidget):
    stepped = pyqtSignal()

    def __init__(self, back_tip: str, forward_tip: str) -> None:
        super().__init__()
        self.index = 0
        self.count = 0
        self.caption = TextBlock(36, 13, align=CENTRE)
        self.back = widgets.button("←", lambda: self.step(-1), back_tip, name=back_tip)
        self.forward = widgets.button("→", lambda: self.step(1), forward_tip, name=forward_tip)
        for button in (self.back, self.forward):
            button.setFixedWidth(_BUTTON_WIDTH)
        self.setLayout(widgets.across(self.back, self.caption, self.forward))
        self.reset(0)

    def reset(self, count: int) -> None:
        """Go to the first of this many, with no signal."""
        self.count = count
        self.go_to(0)

    def step(self, by: int) -> None:
        index = max(0, min(self.index + by, self.count - 1))
        if index != self.index:
            self.go_to(index)
            self.stepped.emit()

    def go_to(self, index: int) -> None:
        self.index = index
        self.back.setEnabled(index > 0)
        self.forward.setEnabled(index < self.count - 1)


class PlayoutStepper(Stepper):
    """Steps through a playout. Its index is the piece that has just locked, or 0 for all on one board."""

    def __init__(self) -> None:
        super().__init__(tr("One piece back (comma)"), tr("One piece on (full stop)"))
        self.playout: Playout | None = None
        self.stepped.connect(self._write_caption)

    @property
    def frame(self) -> Frame:
        assert self.playout is not None
        if self.index:
            return self.playout.frames[self.playout.locks[self.index - 1]]
        return self.playout.at_a_glance()._replace(full_rows=())  # their tint would hide the pieces' colours

    def show_playout(self, playout: Playout | None) -> None:
        self.playout = playout
        self.reset(len(playout.moves) + 1 if playout else 0)
        self._write_caption()

    def _write_caption(self) -> None:
        playout = self.playout
        if not playout:
            self.caption.setText("")
        elif self.index:
            before = playout.position_before(self.index - 1)
            move = step_in_brief(before, playout.moves[self.index - 1].step)
            self.caption.setText(
                tr("{number} of {count}: {move}", number=self.index, count=len(playout.moves), move=move)
            )
        else:
            self.caption.setText(_in_brief(playout))


def _in_brief(playout: Playout) -> str:
    pieces = tr_count("{count:,} piece", "{count:,} pieces", len(playout.moves))
    cleared = sum(len(move.cleared_rows) for move in playout.moves)
    lines = tr_count("{count:,} line", "{count:,} lines", cleared)
    return f"{pieces} · {lines}"
