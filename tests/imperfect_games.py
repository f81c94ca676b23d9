"""Seeded games of a player who now and then takes a worse move, or stops to think."""

import random

from tetris_ai import TetrisAI
from tetris_core.rules import make_rules
from tetris_lab.replay import Recorder
from tetris_model import BoardData

SETTINGS = [
    ("modern", "sprint", "dt20"),
    ("modern", "ultra", "attacker"),
    ("modern", "cheese", "bcts"),
    ("modern", "versus", "attacker"),
    ("tetrio", "versus", "attacker"),
    ("classic", "survival", "stacker"),
    ("research", "marathon", "lee"),
    ("nes", "marathon", "stacker"),
]


def imperfect_game(rules, mode, strategy, seed, pieces):
    rng = random.Random(seed)
    model = BoardData(make_rules(rules, mode=mode), seed)
    recorder = Recorder(model)
    ai = TetrisAI(model, strategy, 2)
    while not model.ending and model.pieces < pieces and (steps := ai.choose().steps):
        if mode == "versus" and rng.random() < 0.1:
            model.receive_garbage(rng.randint(1, 4))
        model.time_ms += rng.randint(250, 400) + 2000 * (rng.random() < 0.03)
        model.place(*(rng.choice(steps[:12]) if rng.random() < 0.2 else steps[0]), verify=False)
    return recorder.replay("human")
