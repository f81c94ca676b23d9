import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PyQt5.QtGui import QImage

from tetris_ai import TetrisAI
from tetris_core.explain.names import move_in_brief
from tetris_lab.formats.gif import clip_of
from tetris_lab.replay.record import Recorder, match_replay
from tetris_model import BoardData
from tetris_ui.app.gif_frames import explained, way_to
from tetris_ui.board.scene import Look, scene_of
from tetris_ui.common.gif_writer import GifWriter
from tetris_ui.common.theme import make_theme
from tetris_ui.screens.review.replay_viewer import opponent_scene_at, scene_at


def frames_of(file):
    with Image.open(file) as gif:
        return [
            (np.array(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(gif)
        ]


def has_colour(pixels, name):
    return bool((pixels == tuple(bytes.fromhex(name[1:]))).all(axis=2).any())


def test_a_stretch_has_its_overlay_and_lasts_as_long_as_its_speed_says(lab, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    lab.text("play", "--rules", "modern", "--max-pieces", 12)
    result = lab.json("convert", "game.replay", "--to", "gif", "--first", 5, "--last", 10, "--speed", 3)
    assert result == {"first": 5, "last": 10, "out": "game.gif"}
    frames = frames_of("game.gif")
    assert sum(ms for _, ms in frames) == 2000 + 1500  # the last board stays on show
    assert min(ms for _, ms in frames) >= 20
    assert has_colour(frames[0][0], make_theme().best)

    lab.text("convert", "game.replay", "--to", "gif", "--last", 2, "--no-overlay", "--theme", "light")
    light = make_theme("light")
    plain, _ = frames_of("game.gif")[0]
    assert has_colour(plain, light.window)
    assert not has_colour(plain, light.best)
    assert len(frames_of("game-1.gif")) == len(frames)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--to gif", "too long for one GIF"),
        ("--to gif --last 501", "at most 500 pieces, not 501"),
        ("--to gif --first 9 --last 3", "is after the last"),
        ("--to gif --first 600", "no piece 600"),
        ("--to gif --last 3 --speed nan", "speed must be"),
        ("--to gif --last 3 --seat 2", "one board"),
        ("--to gif --last 3 --theme pink", "pink"),
        ("--to gif --last 3 --out game.replay", "is an input"),
        ("--to fumen --last 3", "need --to gif"),
    ],
)
def test_a_bad_request_is_refused_by_its_cause(lab, flags, cause):
    lab.text("play", "--depth", 1, "--max-pieces", 510)
    assert cause in lab.error("convert", "game.replay", *flags.split())
    assert not list(Path().glob("*.gif"))


def test_a_played_move_that_is_not_the_best_is_the_rival_and_the_reason_is_about_it():
    decision = TetrisAI(BoardData("modern", 1), "dellacherie").decide()
    played = decision.candidates[6]
    overlay, caption = explained(decision, played.step)
    assert {mark.look: mark.cells for mark in overlay.marks} == {
        Look.BEST: decision.best.cells,
        Look.RUNNER_UP: played.cells,
    }
    assert caption.played == f"Played: {move_in_brief(played)}"
    assert caption.reason == decision.reason(played).plain
    assert caption.best == f"Better: {decision.best.summary}"
    assert not explained(decision, decision.best.step)[1].played


def test_every_piece_goes_to_its_place_as_the_game_would_move_it():
    model = BoardData("modern", 1)
    for move in TetrisAI(model, "dellacherie", 1).decide().candidates:
        game = model.copy()
        way = way_to(move.step, scene_of(model), model.snapshot())
        for key, scene in zip(move.keys[:-1], way, strict=True):
            game.press(key)
            assert (scene.active, scene.hold) == (game.active, game.hold)
        assert game.ghost.locks_like(move.placement)


@pytest.mark.parametrize("paces_ms", [(0, 0), (300, 470)])
def test_a_clip_shows_both_boards_as_the_whole_round_does(paces_ms):
    boards = [BoardData("modern", seed, mode="versus") for seed in (1, 2)]
    recorders = [Recorder(board) for board in boards]
    for board, ms in zip(boards, paces_ms, strict=True):
        ai = TetrisAI(board, "dellacherie", 1)
        for number in range(14):
            board.time_ms += ms
            if number % 4 == 3:
                board.receive_garbage(1)
            board.place(ai.decide().best)
    replay = match_replay(recorders, ("one", "two"))
    for first, last in ((5, 9), (11, 14)):
        clip = clip_of(replay, first, last, 1, "dark")
        for index in range(clip.pieces + 1):
            assert scene_at(clip.replay, index) == scene_at(replay, first - 1 + index)
            assert opponent_scene_at(clip.replay, index) == opponent_scene_at(replay, first - 1 + index)


def test_frames_of_few_colours_come_back_exactly():
    random = np.random.default_rng(0)
    colours = random.integers(0, 256, (40, 3), np.uint8)
    first = colours[random.integers(0, 40, (20, 32))]
    second = first.copy()
    second[5:9, 7:20] = 0
    pictures = [first, second, second, first]
    writer = GifWriter()
    for picture in pictures:
        writer.add(QImage(picture.tobytes(), 32, 20, QImage.Format_RGB888).copy(), 50)
    decoded = [pixels for pixels, _ in frames_of(io.BytesIO(writer.finish()))]
    assert np.array_equal(decoded, pictures)
