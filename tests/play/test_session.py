"""Sessions without a window: time is an argument, and the agent answers when the test lets it."""

import subprocess
import sys

import pytest
from helpers import ROOT, InlineClient

from tetris_core.game.events import Ending
from tetris_core.game.movement import Key
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.controllers.ai import STEP, TURBO, AIController
from tetris_play.controllers.human import Handling, HumanController
from tetris_play.session import Seat, Session


def make_seat(model, speed=10, client=None):
    ai = AIController(client or InlineClient(), make_player("dellacherie"), speed)
    return Seat(model, HumanController(Handling()), ai)


def solo(speed=10, client=None, **settings):
    seat = make_seat(BoardData("modern", 1, **settings), speed, client)
    return Session(seat), seat


def tap(session, seat, *keys):
    for key in keys:
        session.press(seat, key)
        session.release(seat, key)


def run(session, ms):
    for _ in range(ms // 20):
        session.advance(20)


def test_a_session_needs_no_qt():
    code = "import sys, tetris_play.session; sys.exit('PyQt5' in sys.modules or 'llvmlite' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_a_pause_stops_the_clock_and_the_keys_and_lets_go_of_held_ones():
    session, seat = solo()
    session.press(seat, Key.LEFT)
    column = seat.model.active.x
    session.set_paused(True)
    tap(session, seat, Key.HARD_DROP)
    run(session, 1000)
    assert (seat.model.time_ms, seat.model.pieces) == (0, 0)
    session.set_paused(False)
    run(session, 400)
    assert (seat.model.time_ms, seat.model.active.x) == (400, column)


def test_events_name_their_seat_and_stay_with_the_session_through_a_new_game():
    session, seat = solo()
    heard = []
    session.on_key.append(lambda who, key: heard.append((who, key)))
    session.on_lock.append(lambda who, lock: heard.append((who, lock.held)))
    earlier = seat.model
    session.begin(BoardData("modern", 2))
    earlier.drop_down()
    tap(session, seat, Key.HOLD, Key.LEFT, Key.HARD_DROP)
    assert heard == [(seat, Key.HOLD), (seat, Key.LEFT), (seat, True)]


def test_a_hint_follows_the_piece_without_moving_it_or_searching_again():
    client = InlineClient()
    session, seat = solo(client=client, mode="practice")
    seat.ai.set_hinting(True)
    run(session, 1000)
    best = seat.ai.decision.best
    assert (seat.model.pieces, seat.ai.route) == (0, best.keys)
    tap(session, seat, Key.RIGHT)
    assert client.asked == 1
    locks = []
    session.on_lock.append(lambda _, lock: locks.append(lock))
    for key in seat.ai.route:
        seat.model.press(key)
    assert locks[0].placement.locks_like(best.placement)


@pytest.mark.parametrize("after_ms", range(0, 200, 20))
def test_a_seat_changes_hands_at_any_moment(after_ms):
    session, seat = solo()
    as_planned = []

    def check(_, lock):
        if seat.ai_playing:
            as_planned.append(lock.placement.locks_like(seat.ai.decision.best.placement))

    session.on_lock.append(check)
    for _ in range(3):
        tap(session, seat, Key.CW, Key.LEFT)
        session.hand_over(seat, seat.ai)
        pieces = seat.model.pieces
        tap(session, seat, Key.HARD_DROP)
        assert seat.model.pieces == pieces
        run(session, 200 + after_ms)
        session.hand_over(seat, seat.human)
        pieces = seat.model.pieces
        run(session, 300)
        assert (seat.model.pieces, seat.ai.decision) == (pieces, None)
    assert len(as_planned) >= 3
    assert all(as_planned)


def test_the_ai_keeps_its_speed():
    session, seat = solo(speed=2)
    session.hand_over(seat, seat.ai)
    run(session, 10_000)
    assert 18 <= seat.model.pieces <= 20


def test_a_step_places_one_piece_and_then_the_clock_stands():
    session, seat = solo(speed=STEP)
    session.hand_over(seat, seat.ai)
    seat.ai.step()
    run(session, 2000)
    assert seat.model.pieces == 1
    assert seat.model.time_ms < 400


def test_no_piece_locks_while_the_ai_has_not_answered():
    client = InlineClient()
    client.stalled = True
    session, seat = solo(client=client)
    session.hand_over(seat, seat.ai)
    run(session, 30_000)
    assert (seat.model.pieces, seat.model.time_ms) == (0, 30_000)


def test_the_move_of_a_slow_search_is_shown_before_it_is_played():
    client = InlineClient()
    client.stalled = True
    session, seat = solo(speed=1, client=client)
    session.hand_over(seat, seat.ai)
    run(session, 2000)
    client.answer()
    run(session, 100)
    assert seat.model.pieces == 0
    assert bool(seat.ai.route)
    run(session, 400)
    assert seat.model.pieces == 1


def test_turbo_plays_a_sprint_to_its_end_by_legal_moves():
    session, seat = solo(speed=TURBO, mode="sprint")
    twin = seat.model.copy()
    session.on_lock.append(lambda _, lock: twin.place(lock.placement, lock.held))
    session.hand_over(seat, seat.ai)
    run(session, 20_000)
    assert (seat.model.ending, twin.cells) == (Ending.FINISHED, seat.model.cells)


def test_two_seats_share_the_clock_and_the_first_ending_ends_the_session():
    human = Seat(BoardData("modern", 1), HumanController(Handling()))
    rival = Seat(BoardData("modern", 1), AIController(InlineClient(), make_player("attacker", 2), 10))
    session = Session(human, rival)
    endings = []
    session.on_end.append(lambda seat, ending: endings.append((seat, ending)))
    run(session, 1000)
    assert (human.model.time_ms, rival.model.time_ms) == (1000, 1000)
    assert human.model.pieces == 0 < rival.model.pieces
    for _ in range(30):
        tap(session, human, Key.HARD_DROP)
    run(session, 1000)
    assert endings == [(human, human.model.ending)]
    assert session.over
    assert rival.model.time_ms == 1000
    session.begin(BoardData("modern", 2), BoardData("modern", 2))
    run(session, 1000)
    assert session.running
    assert rival.model.pieces > 0
