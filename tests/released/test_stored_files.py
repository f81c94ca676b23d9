"""What users stored with a release opens whole, through public names alone."""

import json
import lzma
import shutil

import numpy as np
from helpers import SAMPLES
from PyQt5.QtCore import Qt

from tetris_ai import TetrisAI
from tetris_game import TetrisGame
from tetris_lab.replay import load_replay
from tetris_model import BoardData

FORMAT_1 = SAMPLES / "format-1"


def holds(new, old):
    """Whether every value of a JSON file is still there. A later version may add others."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items() if key not in ("format", "geometry"))
    return new == old


def test_a_replay():
    replay = load_replay(FORMAT_1 / "game.replay")
    end = replay.game_at(len(replay.moves))
    assert (end.pieces, end.lines, end.attack) == (40, 18, 31)


def test_a_strategy():
    decision = TetrisAI(BoardData("modern", seed=1), FORMAT_1 / "strategy.toml").decide()
    assert (decision.depth, decision.beam, set(decision.best.features)) == (4, 30, {"holes", "lines"})


def test_a_network_plays_as_it_did(lab):
    flags = ("--height", 6, "--depth", 1, "--games", 3, "--max-pieces", 0)
    assert lab.json("bench", "--strategy", FORMAT_1 / "network.toml", *flags)["lines"] == [174, 308, 520]


def test_a_tuning_checkpoint(lab):
    shutil.copy(FORMAT_1 / "tune.checkpoint", "kept")
    flags = ("--height", 6, "--depth", 1, "--population", 4, "--games", 2, "--generations", 3)
    result = lab.json("tune", *flags, "--checkpoint", "kept")
    assert "from generation 2" in lab.stderr
    assert len(result["history"]) == 3


def test_a_training_checkpoint_yields_its_network(lab, tmp_path):
    (tmp_path / "kept").write_bytes(lzma.decompress((FORMAT_1 / "train.checkpoint.xz").read_bytes()))
    result = lab.json("train", "--steps", 2000, "--height", 6, "--checkpoint", "kept")
    with np.load(tmp_path / "kept") as kept, np.load(tmp_path / "trained.npz") as network:
        assert result["curve"] == json.loads(str(kept["header"]))["curve"]
        for layer in ("first", "second", "output"):
            assert np.array_equal(network[layer], kept[layer].astype(np.float16))
    # The new file of a trained network of that form plays as its old file does.
    with np.load(FORMAT_1 / "network.npz") as old, np.load(tmp_path / "trained.npz") as new:
        arrays = dict(new) | {layer: old[layer] for layer in ("first", "second", "output", "height")}
    np.savez(tmp_path / "trained.npz", **arrays)
    flags = ("--height", 6, "--depth", 1, "--games", 3, "--max-pieces", 0)
    assert lab.json("bench", "--strategy", "trained.toml", *flags)["lines"] == [174, 308, 520]


def test_a_divergence_is_written_as_it_was(lab):
    lab.text("review", FORMAT_1 / "game.replay", "--strategy", "dellacherie", "--export", "found")
    with np.load(FORMAT_1 / "divergence_1.npz") as old, np.load("found/divergence_1.npz") as new:
        for name in set(old) - {"format"}:
            assert np.array_equal(old[name], new[name]), name


def test_settings_scores_and_the_saved_game(qtbot, user_folder):
    shutil.copytree(FORMAT_1, user_folder)
    window = TetrisGame()
    qtbot.addWidget(window)
    window.show()
    assert (window.model.pieces, window.model.lines, window.model.score) == (12, 5, 1046)
    qtbot.keyClick(window, Qt.Key_R)
    qtbot.keyClick(window, Qt.Key_V)  # these settings hold with V
    assert window.model.hold
    window.close()
    assert not list(user_folder.glob("*unreadable*"))
    old, new = (json.loads((folder / "settings.json").read_text()) for folder in (FORMAT_1, user_folder))
    del old["speed"]  # its unit is the format's own
    assert holds(new, old)
    old, new = (json.loads((folder / "scores.json").read_text()) for folder in (FORMAT_1, user_folder))
    assert any(holds(score, old["scores"][0]) for score in new["scores"])


def test_an_nes_replay():
    replay = load_replay(SAMPLES / "format-3" / "nes.replay")
    end = replay.game_at(len(replay.moves))
    assert (end.rules.tap_hz, end.rules.reaction_frames) == (12, 21)
    assert (end.pieces, end.lines, end.score) == (40, 12, 68_400)
