"""Takes docs/images/search.png from the real window."""

import os
import tempfile
from pathlib import Path

from PyQt5.QtCore import Qt
from PyQt5.QtTest import QTest

from tetris_ai import TetrisAI
from tetris_game import TetrisGame
from tetris_play.agents.config import make_player
from tetris_ui.app import application

PIECES = 12


def wait_until(condition):
    while not condition():
        QTest.qWait(20)


with tempfile.TemporaryDirectory() as os.environ["TETRIS_AI_HOME"]:
    qt = application.make_application()
    window = TetrisGame("classic", 3)
    window.show()
    window.game.pause_human()
    window.context.change_settings(player=make_player("dellacherie"))
    ai = TetrisAI(window.model, "dellacherie", compiled=False)
    for _ in range(PIECES):
        window.model.place(ai.decide().best)

    view = window.views.search()
    wait_until(lambda: view.explorer.root)
    QTest.keyClick(view.tree, Qt.Key_Down)
    QTest.keyClick(view.tree, Qt.Key_Right)
    wait_until(lambda: view.explorer.selected.children)
    table = view.evaluation.table
    table.setCurrentItem(table.findItems("Row transitions", Qt.MatchExactly)[0])
    wait_until(lambda: window.context.kernel_loader.ready)
    QTest.qWait(500)
    window.grab().save(str(Path(__file__).parents[1] / "images" / "search.png"))
    window.close()
