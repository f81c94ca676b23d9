"""Makes docs/images/ai.gif with two commands of the lab."""

import subprocess
import sys
from pathlib import Path

LAB = [sys.executable, "-m", "tetris_lab"]
PLAY = "play --strategy striker --rules modern --seed 1 --max-pieces 28 --out -"
CONVERT = "convert - --to gif --strategy striker --first 13 --speed 0.7 --out"
OUT = Path(__file__).parents[1] / "images" / "ai.gif"

replay = subprocess.check_output([*LAB, *PLAY.split()])
subprocess.run([*LAB, *CONVERT.split(), OUT], input=replay, check=True)
