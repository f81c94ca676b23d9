import psutil
from PIL import Image

from tetris_ai import TetrisAI
from tetris_ui.app.gif_export import GifDialog
from tetris_ui.common.notice import ProgressBar


def open_game(user, pieces):
    window = user.open("modern", 1)
    window.game.pause_human()
    ai = TetrisAI(window.model, "dellacherie", 1)
    for _ in range(pieces):
        window.model.place(ai.decide().best)
    return window


def painters():
    children = psutil.Process().children(recursive=True)
    return [
        each
        for each in children
        if each.status() != psutil.STATUS_ZOMBIE and "tetris_ui.app.gif_frames" in each.cmdline()
    ]


def test_play_saves_its_last_pieces(user, tmp_path):
    window = open_game(user, 25)
    window.context.gif_asked.emit()
    dialog = window.findChild(GifDialog)
    assert (dialog.first.value(), dialog.last.value()) == (6, 25)
    dialog.first.setValue(24)
    dialog.last.setValue(23)
    user.click(dialog.ok)
    assert "is after the last" in dialog.problem.text()
    dialog.last.setValue(25)
    user.click(dialog.ok)
    user.choose_file(tmp_path / "clip.gif")
    (tmp_path / "clip.gif").write_text("made meanwhile")
    user.wait(lambda: user.notice)
    assert user.notice == f"Saved as {tmp_path / 'clip-1.gif'}"
    assert (tmp_path / "clip.gif").read_text() == "made meanwhile"
    with Image.open(tmp_path / "clip-1.gif") as gif:
        assert gif.n_frames > 4


def test_review_starts_at_its_cursor_and_a_cancel_leaves_nothing(user, tmp_path):
    window = open_game(user, 40)
    review = window.views.review()
    review.viewer.timeline.setValue(7)
    next(action for action in review.exports.actions() if "GIF" in action.text()).trigger()
    dialog = window.findChild(GifDialog)
    assert (dialog.first.value(), dialog.last.value()) == (8, 27)
    user.click(dialog.ok)
    user.choose_file(tmp_path / "clip.gif")
    (bar,) = [each for each in window.findChildren(ProgressBar) if "GIF" in each.title.text()]
    user.wait(lambda: bar.isVisible() and bar.share.value() > 0)
    assert painters()
    user.click(bar.cancel_button)
    user.wait(lambda: not painters())
    assert not list(tmp_path.glob("*clip*"))
