"""The question that stands between a click on Remove and the loss of what the user has made."""

from collections.abc import Callable

from tetris_core.translation import tr
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.dialog import Dialog


def ask_to_remove(context: AppContext, name: str, remove: Callable[[], None]) -> None:
    RemoveDialog(context, tr("Remove “{name}” for good? This cannot be undone.", name=name), remove).open()


class RemoveDialog(Dialog):
    def __init__(self, context: AppContext, question: str, remove: Callable[[], None]) -> None:
        super().__init__(context, tr("Remove"))
        self._remove = remove
        self.lay_out(widgets.label(question, wrap=True), accept=tr("Remove"))
        self.ok.setDefault(False)
        self.cancel.setDefault(True)  # Enter and Space are the game's keys, so they must only cancel
        self.cancel.setFocus()

    def apply(self) -> None:
        self._remove()
