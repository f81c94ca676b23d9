"""Draws docs/images/train.png from the real window."""

import os
import tempfile
from pathlib import Path

from PyQt5.QtTest import QTest

from tetris_core.rules.pieces import parse_queue
from tetris_game import TetrisGame
from tetris_ui.app import application

with tempfile.TemporaryDirectory() as os.environ["TETRIS_AI_HOME"]:
    qt = application.make_application()
    window = TetrisGame()
    window.show()
    view = window.views.train()
    openers = view.page.opener_choice
    openers.setCurrentIndex(openers.findData("dt-cannon"))
    while view.drill is None:  # an opener is read in the background
        QTest.qWait(50)
    drill = view.drill
    drill.begin_with(parse_queue("LJOSIZT OZJILST TIOSZJL"), drill.variants)
    view.refresh()
    for _ in range(8):
        drill.model.place(drill.next_move.placement, drill.next_move.hold)
    QTest.qWait(5000)  # for the count of the bags that build it
    window.grab().save(str(Path(__file__).parents[1] / "images" / "train.png"))
    window.close()
