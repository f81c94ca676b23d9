"""Everything fits a screen of 1280 x 720, less a title bar and a task bar."""

from PyQt5.QtCore import QRect, Qt
from PyQt5.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from tetris_ui.app.dialogs import BotDialog, NewGameDialog, ScoresDialog
from tetris_ui.app.help_dialogs import AboutDialog, HowItWorksDialog, KeysDialog, LogDialog
from tetris_ui.app.settings_dialog import SettingsDialog
from tetris_ui.app.views import PLAY, TITLES
from tetris_ui.app.window_geometry import moved_into
from tetris_ui.screens.train.view import PAGES

ROOM = QRect(0, 0, 1272, 630)
DIALOGS = (SettingsDialog, ScoresDialog, BotDialog, KeysDialog, HowItWorksDialog, AboutDialog, LogDialog)


def check(window, name):
    """It fits, and an input method gets the keys of nothing but a text box."""
    for _ in range(3):  # a change of size climbs through the layouts
        QApplication.sendPostedEvents()
    least = window.minimumSizeHint()
    assert least.width() <= min(ROOM.width(), window.width()), name
    assert least.height() <= ROOM.height(), name
    for control in window.findChildren(QWidget):
        if control.isVisible() and control.isEnabled() and control.focusPolicy() != Qt.NoFocus:
            control.setFocus()
            focused = QApplication.focusWidget()
            if focused and not isinstance(focused, (QLineEdit, QAbstractSpinBox)):
                assert not focused.inputMethodQuery(Qt.ImEnabled), focused


def test_every_view_and_dialog_fits_with_its_notes_on_show(language, user):
    window = user.open("modern", 1, mode="practice")
    views = window.views
    context = window.context
    user.press("Space Space")
    context.notice.warn("A long story.\n" * 50)
    card = window.play.card
    card.search_note.setText("Compiling.\n" * 3)
    for part in (card.search_note, card.why.meter, card.advisor.parent()):
        part.show()
    check(window, TITLES[PLAY])
    for index, title in enumerate(TITLES):
        views.go_to(index)
        check(window, title)
    for page in PAGES:
        views.train().show_page(page)
        check(window, page)
    versus = views.versus()
    versus.start()
    check(window, "a match")
    versus.match.boards[0].resign()
    versus.match.advance(16)
    assert versus.result.isVisible()
    check(window, "a result")
    for dialog in (NewGameDialog(context, context.play_rules, print), *(kind(context) for kind in DIALOGS)):
        dialog.open()
        check(dialog, dialog.windowTitle())
        dialog.reject()


def test_the_first_size_and_a_restored_one_are_kept_on_the_screen(user):
    first = user.open()
    screen = first.screen().availableGeometry()
    assert screen.contains(first.frameGeometry())
    first.setGeometry(300, 200, 1900, 1000)
    first.close()
    assert screen.contains(user.open().frameGeometry())
    assert moved_into(QRect(1200, -50, 800, 900), ROOM) == QRect(472, 0, 800, 630)
