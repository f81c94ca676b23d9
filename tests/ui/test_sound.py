import sys
import wave
from types import SimpleNamespace

import numpy as np
import pytest
from PyQt5.QtCore import Qt

from scripts.make_sounds import FULL_SCALE, RECIPES, SAMPLE_RATE, synthesise
from tetris_core.game.movement import Key
from tetris_model import BoardData
from tetris_play.controllers.ai import TURBO
from tetris_play.controllers.human import Handling, HumanController
from tetris_play.session import Seat, Session
from tetris_ui.sound.session_sounds import SessionSounds
from tetris_ui.sound.speaker import Sound, Speaker

RARE = (Sound.PERFECT_CLEAR, Sound.GAME_OVER, Sound.FINISH, Sound.NEW_BEST)


@pytest.mark.parametrize("sound", Sound)
def test_each_file_is_its_recipe_short_quiet_and_without_clicks(sound):
    with wave.open(str(sound.path)) as file:
        stored = np.frombuffer(file.readframes(file.getnframes()), "<i2") / FULL_SCALE
    assert stored == pytest.approx(synthesise(RECIPES[sound]) / FULL_SCALE, abs=1e-4)
    assert 0.02 < len(stored) / SAMPLE_RATE < (0.8 if sound in RARE else 0.4)
    assert 0.1 < np.abs(stored).max() < 0.5
    assert np.abs(np.concatenate((stored[:3], stored[-3:]))).max() < 0.002
    assert np.abs(np.diff(stored)).max() < 0.1  # the steepest that the highest note gets


def listen_to(model):
    session = Session(Seat(model, HumanController(Handling())))
    heard = []
    time = SimpleNamespace(now=0.0)
    SessionSounds(session, heard.append, lambda seat: True, lambda: time.now)
    return heard, time


def test_a_held_key_is_not_heard_at_every_shift_and_clears_differ():
    model = BoardData.from_text("#.........\n###....###", "II", "modern")
    heard, time = listen_to(model)
    for key in (Key.LEFT, Key.LEFT, Key.RIGHT):
        model.press(key)
    time.now += 0.1
    for key in (Key.RIGHT, Key.DOWN, Key.HARD_DROP, Key.CW, Key.HOLD):
        model.press(key)
    assert heard == [Sound.SHIFT, Sound.SHIFT, Sound.CLEAR, Sound.TURN, Sound.HOLD]
    model = BoardData.from_text("###....###", "II", "modern")
    heard, _ = listen_to(model)
    model.drop_down()
    assert heard == [Sound.PERFECT_CLEAR]


def test_a_combo_rises_and_the_end_is_heard():
    model = BoardData.from_text("###....###\n" * 6, "IIIII", "modern")
    heard, _ = listen_to(model)
    for _ in range(5):
        model.drop_down()
    model.resign()
    assert heard == [Sound.CLEAR, Sound.COMBO_1, Sound.COMBO_2, Sound.COMBO_3, Sound.COMBO_3, Sound.GAME_OVER]


def test_danger_is_heard_once():
    model = BoardData.from_text("....##....\n" * 11, "OOOO", "modern")
    heard, _ = listen_to(model)
    for _ in range(3):
        model.drop_down()
    assert heard == [Sound.LOCK, Sound.DANGER, Sound.LOCK]


def test_who_is_heard_in_each_view(user):
    window = user.open("modern", 1, mode="practice")
    heard = []

    def since_last():
        sounds = heard.copy()
        heard.clear()
        return sounds

    window.context.speaker.sounded.connect(heard.append)
    user.press("Left Space")
    assert since_last() == [Sound.SHIFT, Sound.LOCK]
    user.press("M", Qt.ControlModifier)
    user.press("Left Space")
    assert since_last() == []
    assert window.context.settings.muted
    user.press("M", Qt.ControlModifier)

    for speed, expected in ((3, [Sound.LOCK]), (30, []), (TURBO, [])):
        window.game.restart()
        window.context.change_settings(speed=speed)
        window.game.let_ai_play(True)
        window.model.press(Key.LEFT)
        window.model.drop_down()
        window.game.let_ai_play(False)
        assert since_last() == expected

    window.views.train()
    window.model.drop_down()  # out of sight
    user.press("Left")
    assert since_last() == [Sound.SHIFT]
    versus = window.views.versus()
    versus.start()
    for board in versus.match.boards:
        board.drop_down()
    assert since_last() == [Sound.LOCK]
    versus.match.boards[1].resign()
    versus.match.refresh()
    assert since_last() == [Sound.FINISH]


def test_a_missing_library_is_no_error(qapp, monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "PyQt5.QtMultimedia", None)
    speaker = Speaker(None)
    speaker.set_volume(50)
    speaker.switch_on()
    speaker.play(Sound.LOCK)
    assert speaker.effects == {}
    assert capfd.readouterr().err == ""
