"""Records docs/images/ai.gif from the real window."""

import os
import tempfile
from pathlib import Path

from PIL import Image
from PyQt5.QtGui import QImage
from PyQt5.QtTest import QTest

from tetris_game import TetrisGame
from tetris_play.agents.config import make_player
from tetris_ui.app import application

FRAMES = 90
FRAME_MS = 125
OPENING_PIECES = 12


def frame_of(window):
    image = window.grab().toImage().convertToFormat(QImage.Format_RGBX8888)
    return Image.frombytes(
        "RGBX", (image.width(), image.height()), image.bits().asstring(image.byteCount())
    ).convert("RGB")


def advance(window, ms):
    """The game's clock waits for the search, so that a slow computer records the same pace."""
    ai = window.game.ai
    while not (ai.decision and ai.decision.final):
        QTest.qWait(10)
    window.game.session.advance(ms)


with tempfile.TemporaryDirectory() as os.environ["TETRIS_AI_HOME"]:
    qt = application.make_application()
    window = TetrisGame("modern", 1)
    window.game.clock.close()
    window.resize(920, 680)
    window.show()
    window.context.change_settings(player=make_player("striker", budget_ms=5000), speed=1)
    while not window.context.kernel_loader.ready:
        QTest.qWait(50)
    window.ai_toggle.setChecked(True)
    while window.model.pieces < OPENING_PIECES:
        advance(window, FRAME_MS)
    frames = []
    for _ in range(FRAMES):
        advance(window, FRAME_MS)
        advance(window, 0)  # a new piece's decision
        QTest.qWait(FRAME_MS)
        frames.append(frame_of(window))
    window.close()

samples = Image.new("RGB", (frames[0].width, 9 * frames[0].height))
for number, frame in enumerate(frames[:: FRAMES // 9]):
    samples.paste(frame, (0, number * frame.height))
palette = samples.quantize(200, Image.Quantize.FASTOCTREE)
first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
first.save(
    Path(__file__).parents[1] / "images" / "ai.gif",
    save_all=True,
    append_images=rest,
    duration=FRAME_MS,
    loop=0,
)
