"""The base of the dialogs. None blocks the event loop."""

from collections.abc import Sequence
from typing import Any

from PyQt5.QtWidgets import QDialog, QWidget

from tetris_core.errors import TetrisError
from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.shortcuts import run_missed_shortcut

_LEAST_WIDTH = 348


class Dialog(QDialog):
    """A dialog that stays open, and says why, if `apply` refuses what was entered."""

    def __init__(self, context: AppContext, title: str) -> None:
        super().__init__(context.window)
        self.context = context
        self.problem = widgets.label(style="warning", wrap=True)
        self.setWindowTitle(title)
        self.finished.connect(self.deleteLater)
        self.problem.hide()

    def lay_out(self, *parts: widgets.Part, accept: str = "", beside: Sequence[QWidget] = ()) -> None:
        """`beside` are more buttons, at the left of the last row."""
        self.ok = widgets.button(accept or tr("Close"), self.accept, style="primary")
        self.ok.setDefault(True)
        self.cancel = widgets.button(tr("Cancel"), self.reject)
        buttons = [self.cancel] if accept else []
        layout = widgets.down(
            *parts, self.problem, widgets.across(*beside, None, *buttons, self.ok), margin=16, spacing=10
        )
        layout.addStrut(_LEAST_WIDTH)  # a minimum width of the dialog's own would overrule the layout's
        self.setLayout(layout)

    def apply(self) -> None:
        """Act on what was entered."""

    def keyPressEvent(self, event: Any) -> None:
        if not run_missed_shortcut(self, event):
            super().keyPressEvent(event)

    def accept(self) -> None:
        try:
            self.apply()
        except TetrisError as error:
            widgets.tell(self.problem, str(error))
        else:
            super().accept()
