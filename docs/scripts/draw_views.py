"""Takes a picture of every view, in both themes, from a real window of 1280 x 720.

`python draw_views.py FOLDER [LANGUAGE]` writes FOLDER/VIEW-THEME-LANGUAGE.png.
With no language, it takes each.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PyQt5.QtTest import QTest

from tetris_ai import TetrisAI
from tetris_core.translation import use_language
from tetris_game import TetrisGame
from tetris_play.contestants import at_level
from tetris_ui.app import application
from tetris_ui.app.language import LANGUAGES, prepare_language
from tetris_ui.common.theme import THEMES
from tetris_ui.screens.train.view import PAGES

PIECES = 14
SETTLING_MS = 500
PATIENCE_SECONDS = 120  # a first start compiles the search


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "the view never got ready"
        QTest.qWait(20)


def tour(window):
    """Bring each view to the front with something in it, and yield its name."""
    views = window.views
    card = window.play.card
    wait_until(lambda: window.context.kernel_loader.ready)
    yield "first"
    ai = TetrisAI(window.model, "lee", 1, compiled=False)  # a weak player, so that Review has faults to show
    for _ in range(PIECES):
        window.model.place(ai.decide().best)
    window.game.step()
    wait_until(lambda: window.model.pieces > PIECES and card.why.decision)
    yield "play"
    card.presets["textbook"].click()
    card.tabs.setCurrentWidget(card.details)
    yield "weights"
    search = views.search()
    wait_until(lambda: search.explorer.root)
    yield "search"
    search.weigh.click()
    yield "search-weights"
    review = views.review()
    wait_until(lambda: review.review)
    yield "review"
    review.panel.next_fault.click()
    yield "review-move"
    review.panel.reveal.click()
    review.more.click()
    yield "review-more"
    views.edit_live_position()
    wait_until(lambda: views.position().why.decision)
    yield "position"
    for page in PAGES:
        views.train().show_page(page)
        yield f"train-{page}"
    views.lab()
    yield "lab"
    versus = views.versus()
    yield "lobby"
    versus.lobby.choose((at_level(6), at_level(7)))
    versus.start()
    wait_until(lambda: versus.match.boards[0].pieces > 3)
    yield "match"


def draw(folder, language):
    qt = application.make_application()
    use_language(language)
    prepare_language(qt)
    window = TetrisGame("modern", 1)
    window.resize(1280, 720)
    window.show()
    for name in tour(window):
        for theme in THEMES:
            window.context.change_settings(theme=theme)
            QTest.qWait(SETTLING_MS)
            window.grab().save(str(folder / f"{name}-{theme}-{language}.png"))
    window.close()


if __name__ == "__main__":
    if len(sys.argv) == 2:  # a program speaks one language from its start
        for each in LANGUAGES:
            subprocess.run([sys.executable, *sys.argv, each], check=True)
    else:
        Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as os.environ["TETRIS_AI_HOME"]:
            draw(Path(sys.argv[1]), sys.argv[2])
