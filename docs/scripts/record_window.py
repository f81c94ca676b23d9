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

FRAMES, FRAME_MS = 90, 125


def frame_of(window):
    image = window.grab().toImage().convertToFormat(QImage.Format_RGBX8888)
    return Image.frombytes(
        "RGBX", (image.width(), image.height()), image.bits().asstring(image.byteCount())
    ).convert("RGB")


with tempfile.TemporaryDirectory() as os.environ["TETRIS_AI_HOME"]:
    qt, window = application.make_application(), TetrisGame("modern", 1)
    window.resize(920, 680)
    window.show()
    window.context.change_settings(player=make_player("attacker"))
    window.context.change_settings(speed=2)
    window.ai_toggle.setChecked(True)
    while window.model.pieces < 12:
        QTest.qWait(20)
    frames = [QTest.qWait(FRAME_MS) or frame_of(window) for _ in range(FRAMES)]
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
