"""A notice moves nothing, and ends with its view."""

from PyQt5.QtWidgets import QAbstractButton, QApplication


def settle():
    for _ in range(3):  # a change of size climbs through the layouts
        QApplication.processEvents()


def test_a_notice_moves_no_button_and_covers_no_tab(user):
    window = user.open("modern", 1)
    view = window.views.position()
    notice = window.context.notice

    def places():
        settle()
        return [each.mapToGlobal(each.rect().center()) for each in view.findChildren(QAbstractButton)]

    user.wait(lambda: view.why.decision)
    before = places()
    notice.warn("A long story.\n" * 50)
    assert places() == before
    assert window.rect().contains(window.context.tray.geometry())
    assert notice.height() > 4 * notice.message.fontMetrics().height()
    assert notice.height() < 5 * notice.message.fontMetrics().height()
    assert window.context.tray.x() >= window.views.tabBar().sizeHint().width()


def test_a_notice_ends_with_its_view_but_a_players_error_stays(user):
    window = user.open("modern", 1)
    context = window.context
    context.players.report("mine.py, line 2")
    context.notice.warn("No such board.")
    context.notice.inform("Copied.")
    settle()
    window.views.train()
    assert user.notice == "mine.py, line 2"


def test_a_warning_on_the_way_to_a_view_is_seen_there(user):
    window = user.open("modern", 1)
    window.context.notice.warn("Page 2 was passed over.")
    window.views.position()
    assert user.notice == "Page 2 was passed over."


def test_the_latest_trouble_is_read_first(user):
    context = user.open("modern", 1).context
    context.notice.warn("No such folder.")
    context.players.report("mine.py, line 2")
    assert user.notice == "mine.py, line 2\nNo such folder."
