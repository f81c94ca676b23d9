"""A person and the AI in a session of NES Tetris."""

import random
from itertools import pairwise

import pytest
from helpers import InlineClient

from tetris_ai import TetrisAI
from tetris_core.game.events import Ending
from tetris_core.game.movement import Key
from tetris_core.rules.frames import NES_FRAMES
from tetris_core.rules.modes import SOLO_MODES
from tetris_lab.replay.reading import parse_replay
from tetris_lab.replay.record import Recorder
from tetris_lab.replay.writing import replay_text
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.controllers.ai import REAL_TIME, STEP, TURBO, AIController
from tetris_play.controllers.human import Handling, HumanController
from tetris_play.session import Seat, Session


def seated(model, strategy="nes", speed=REAL_TIME, handling=None, **settings):
    client = InlineClient()
    ai = AIController(client, make_player(strategy, **settings), speed)
    seat = Seat(model, HumanController(handling or Handling()), ai)
    return Session(seat), seat, client


def run_until(session, condition, tick_ms=16):
    for _ in range(20_000):
        if condition():
            return
        session.advance(tick_ms)
    raise AssertionError("it never happened")


def timed_keys(seed, length_ms):
    """Presses and releases, from taps far shorter than a frame to long holds."""
    rng = random.Random(seed)
    events = []
    for key in (Key.LEFT, Key.RIGHT, Key.CW, Key.CCW, Key.SOFT_DROP, Key.HARD_DROP, Key.HOLD):
        ms = 0.0
        while ms < length_ms:
            down = ms + rng.choice([5, 40, 2500]) * rng.random()
            ms = down + rng.choice([5, 60, 900]) * rng.random()
            events += [(down, key, True), (ms, key, False)]
    return sorted(events)


def played_by_keys(events, tick_ms, length_ms, handling=None, **options):
    session, seat, _ = seated(BoardData("nes", 7, **options), handling=handling)
    recorder = Recorder(seat.model)
    waiting = events[::-1]
    for start in range(0, length_ms, tick_ms):
        while waiting and waiting[-1][0] < start + tick_ms:
            ms, key, is_down = waiting.pop()
            session.ms_since_tick = lambda late=ms - start: late
            (session.press if is_down else session.release)(seat, key)
        session.advance(tick_ms)
    return seat.model, replay_text(recorder.replay())


@pytest.mark.parametrize("level", [0, 18])
def test_the_same_timed_keys_give_the_same_game_at_any_tick_and_any_handling(level):
    events = timed_keys(level, 14_000)
    model, text = played_by_keys(events, 16, 14_000, start_level=level)
    assert model.pieces >= 2
    for tick_ms in (7, 20, 100):
        handling = Handling(das_ms=tick_ms, arr_ms=0, soft_drop=0, initial_rotation="always")
        other, other_text = played_by_keys(events, tick_ms, 14_000, handling, start_level=level)
        assert other.state == model.state
        assert other_text == text


def test_two_taps_in_one_slow_tick_both_count():
    taps = [(ms, Key.LEFT, is_down) for ms, is_down in ((1, True), (2, False), (3, True), (4, False))]
    model, _ = played_by_keys(taps, 100, 100)
    assert model.active.x == BoardData("nes", 7).active.x - 2


def test_a_keys_repeat_does_not_restart_das():
    session, seat, _ = seated(BoardData("nes", 7))
    session.press(seat, Key.LEFT)
    session.advance(100)
    session.release(seat, Key.LEFT)
    seat.human.undo_release()
    session.advance(100)
    assert seat.model.timers.das == 11


@pytest.mark.parametrize("mode", SOLO_MODES)
def test_every_mode_plays_by_keys_and_replays(mode):
    events = [
        (ms + 700 * lifted, Key.SOFT_DROP, not lifted) for ms in range(0, 6000, 1000) for lifted in (0, 1)
    ]
    model, text = played_by_keys(events, 50, 6000, mode=mode, start_level=5, garbage_every=2)
    end = parse_replay(text).game_at(model.pieces)
    assert model.score > 0
    assert (end.cells, end.score) == (model.cells, model.score)


def moves_without_a_clock(strategy, pieces, **options):
    model = BoardData("nes", 3, **options)
    ai = TetrisAI(model, strategy)
    while model.pieces < pieces and not model.ending:
        model.place(ai.decide().best)
    return model


@pytest.mark.parametrize(
    ("tap_hz", "level", "reaction"), [(30, 18, 18), (12, 19, 21), (24, 29, 18), (10, 18, 0), (30, 39, 6)]
)
def test_the_ai_plays_its_own_moves_by_taps_that_are_no_faster_than_its_hands(tap_hz, level, reaction):
    options = {"tap_hz": tap_hz, "start_level": level, "reaction_frames": reaction}
    session, seat, _ = seated(BoardData("nes", 3, **options), budget_ms=60_000)
    model = seat.model
    session.hand_over(seat, seat.ai)
    shifts = []
    model.on_key.append(lambda key: key in (Key.LEFT, Key.RIGHT) and shifts.append(model.timers.frame))
    run_until(session, lambda: model.pieces == 10 or model.ending, tick_ms=50)
    expected = moves_without_a_clock("nes", 10, **options)
    assert (model.cells, model.score) == (expected.cells, expected.score)
    assert min(later - earlier for earlier, later in pairwise(shifts)) >= 60 // tap_hz


@pytest.mark.parametrize("mode", SOLO_MODES)
def test_the_ai_plays_every_mode(mode):
    session, seat, _ = seated(BoardData("nes", 3, mode=mode), speed=10 * REAL_TIME, budget_ms=60_000)
    session.hand_over(seat, seat.ai)
    run_until(session, lambda: seat.model.pieces == 3)
    assert seat.model.cells == moves_without_a_clock("nes", 3, mode=mode).cells


def test_the_game_waits_for_a_late_decision_after_the_entry_delay():
    session, seat, client = seated(BoardData("nes", 3), "dellacherie", compiled=False, depth=1)
    model = seat.model
    session.hand_over(seat, seat.ai)
    client.stalled = True
    run_until(session, lambda: model.pieces == 1)
    assert (client.asked, model.timers.idle > 0) == (2, True)
    run_until(session, lambda: not model.timers.idle)
    waiting = model.state.copy()
    session.advance(5000)
    assert model.state == waiting
    client.answer()
    move = seat.ai.move
    run_until(session, lambda: model.pieces == 2)
    assert model.stack & move.placement.bits == move.placement.bits


def test_the_ai_takes_over_in_mid_fall_and_keeps_its_move_when_the_pace_changes():
    session, seat, client = seated(BoardData("nes", 3))
    model = seat.model
    model.timers.first_wait = 0
    session.press(seat, Key.LEFT)
    session.advance(7.5 * NES_FRAMES.frame_ms)
    session.hand_over(seat, seat.ai)
    move = seat.ai.move
    assert move.position.hands[:2] == (1, 11)
    session.advance(50)
    seat.ai.set_speed(2 * REAL_TIME)
    session.advance(16)
    assert client.asked == 1
    run_until(session, lambda: model.pieces)
    assert model.stack == move.placement.bits


def test_a_hint_changes_once_the_hands_have_no_time_left_for_it():
    session, seat, _ = seated(
        BoardData.from_text("#########.\n" * 4, "I", "nes", 3, start_level=19, tap_hz=10)
    )
    model = seat.model
    seat.ai.set_hinting(True)
    session.refresh()
    run_until(session, lambda: model.active.y <= 8)
    assert seat.ai.move.placement in model.snapshot().tap_reach().locks()
    assert seat.ai.decision.snapshot.active.y < 18


def test_a_step_places_one_piece_and_shows_the_next():
    session, seat, _ = seated(BoardData("nes", 3, start_level=0), speed=STEP)
    session.hand_over(seat, seat.ai)
    seat.ai.step()
    for _ in range(100):
        session.advance(16)
    assert (seat.model.pieces, seat.model.timers.idle, seat.model.timers.age) == (1, 0, 0)


def test_turbo_plays_the_same_moves():
    session, seat, _ = seated(BoardData("nes", 3, line_cap=8), speed=TURBO)
    session.hand_over(seat, seat.ai)
    run_until(session, lambda: session.over)
    assert seat.model.cells == moves_without_a_clock("nes", 100, line_cap=8).cells


def test_a_blocked_spawn_ends_the_ais_game():
    session, seat, _ = seated(BoardData.from_text("\n".join(["...#......"] * 20), "I", "nes"))
    seat.model.allow_escape()
    session.hand_over(seat, seat.ai)
    session.advance(16)
    assert seat.model.ending == Ending.BLOCK_OUT
