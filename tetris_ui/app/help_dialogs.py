"""The dialogs of the Help menu. None needs the docs or a network."""

from PyQt5.QtCore import QSize, QUrl
from PyQt5.QtGui import QDesktopServices, QTextCursor
from PyQt5.QtWidgets import QAction, QTextBrowser

from tetris_core.errors import InputError
from tetris_core.system.files import read_text
from tetris_core.translation import tr
from tetris_ui.app.dialogs import Dialog
from tetris_ui.app.help_pages import how_it_works_page, keys_page
from tetris_ui.app.log_file import log_path
from tetris_ui.app.versions import versions_text
from tetris_ui.app.window_geometry import fitted
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext


class _PageDialog(Dialog):
    """Text that scrolls, and that can be selected."""

    def __init__(self, context: AppContext, title: str, size: QSize) -> None:
        super().__init__(context, title)
        self.page = widgets.named(QTextBrowser(), title)
        self.copy = widgets.button(tr("Copy"), self._copy)
        self.copy.setAutoDefault(False)
        self.resize(fitted(size, context.window))

    def _copy(self) -> None:
        self.context.clipboard.setText(self.page.toPlainText())
        self.copy.setText(tr("Copied"))


class KeysDialog(_PageDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The keys"), QSize(780, 620))
        self.page.setHtml(keys_page(context.settings.keys, context.window.findChildren(QAction)))
        self.lay_out(self.page, widgets.label(tr("Game → Settings changes the keys of a game."), "muted"))


class HowItWorksDialog(_PageDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("How the AI works"), QSize(660, 580))
        self.page.setHtml(how_it_works_page())
        self.lay_out(self.page)


class AboutDialog(_PageDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("About Tetris AI"), QSize(460, 320))
        self.page.setPlainText(versions_text())
        about = tr("A Tetris game whose AI shows why it chose. It is free software, under the GNU GPL 3.")
        self.lay_out(widgets.label(about, wrap=True), self.page, beside=[self.copy])


class LogDialog(_PageDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The log file"), QSize(760, 480))
        path = log_path()
        self.path = widgets.text_box(tr("The log file"))
        self.path.setText(str(path))
        self.path.setReadOnly(True)
        folder = widgets.button(tr("Open its folder"), self._open_folder)
        folder.setAutoDefault(False)
        self.lay_out(self.path, self.page, beside=[self.copy, folder])
        try:
            self.page.setPlainText(read_text(path))
        except InputError as error:
            widgets.tell(self.problem, str(error))
        self.page.moveCursor(QTextCursor.MoveOperation.End)

    def _open_folder(self) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(log_path().parent))):
            widgets.tell(self.problem, tr("No program here opens folders."))
