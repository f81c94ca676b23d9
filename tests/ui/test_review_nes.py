"""A NestrisChamps recording in the Review view."""

import gzip

from ngf_captures import encode, film, own_game
from PyQt5.QtCore import QMimeData, QUrl

from tetris_ui.app.views import REVIEW


def test_a_dropped_recording_is_judged_by_the_hands_that_are_chosen(user, tmp_path):
    first = [shot for shot in film(own_game()) if not 20 < shot.piece < 30]
    second = [shot._replace(game=2) for shot in film(own_game(20, seed=2))]
    (tmp_path / "games.ngf").write_bytes(gzip.compress(encode(first + second)))
    window = user.open()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path / "games.ngf"))])
    window.file_opener.open_dropped(data)
    user.wait_for_reading()
    assert window.views.currentIndex() == REVIEW
    view = window.views.review()
    user.wait(lambda: view.review)
    for words in ("Tetris rate", "passed over", "tap at 10 Hz"):
        assert words in view.story.summary.text()
    assert view.opening.rounds.count() == 2

    user.click(view.more)
    assert view.hands.tap_hz.currentText() == "10 Hz (auto)"
    view.hands.tap_hz.setFocus()
    user.press("Down Down")
    user.wait(lambda: view.review and view.review.hands.tap_hz == 12)
    assert "tap at 12 Hz" in view.story.summary.text()
