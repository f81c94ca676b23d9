"""Draws docs/images/versus.png from the real window."""

import os
import tempfile
from pathlib import Path

from PyQt5.QtTest import QTest

from tetris_game import TetrisGame
from tetris_play.contestants import at_level
from tetris_ui.app import application


def is_telling(view):
    """Both overlays are up, and garbage has risen and more is coming."""
    scenes = [panel.board.scene for panel in view.panels]
    has_garbage = any(board.state.garbage_rows > 1 and board.incoming > 2 for board in view.match.boards)
    return has_garbage and all(scene.marks for scene in scenes)


with tempfile.TemporaryDirectory() as os.environ["TETRIS_AI_HOME"]:
    qt = application.make_application()
    window = TetrisGame(mode="versus", seed=1)
    window.show()
    while not window.context.kernel_loader.ready:
        QTest.qWait(100)
    view = window.views.versus()
    view.lobby.choose((at_level(6), at_level(7)))
    view.start()
    while not is_telling(view):
        QTest.qWait(20)
        view.versus.proceed()
    view.versus.clock.close()
    QTest.qWait(400)  # for cleared rows to stop flashing
    window.grab().save(str(Path(__file__).parents[1] / "images" / "versus.png"))
    window.close()
