"""What the words beside a game are about, and where the AI stops. Time is an argument."""

from itertools import pairwise

import pytest
from helpers import InlineClient

from tetris_core.explain.look_ahead import Interest
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.commentary import KEPT, LINGER, WAIT, Commentary, reading_ms
from tetris_play.controllers.ai import STEP, AIController
from tetris_play.session import Seat, Session

TICK_MS = 20


class Watcher:
    def __init__(self, pace, player="dellacherie", **search):
        self.model = BoardData("modern", 1)
        self.ai = AIController(InlineClient(), make_player(player, **search))
        self.session = Session(Seat(self.model, self.ai))
        self.commentary = Commentary(self.session, self.ai)
        self.commentary.set_pace(pace)
        self.session.on_change.append(self.commentary.follow)
        self.changes = []  # the time, the moment, and whether it was in hand

    def run(self, ms):
        for _ in range(ms // TICK_MS):
            self.session.advance(TICK_MS)
            told = self.commentary.told
            if told and not (self.changes and told is self.changes[-1][1]):
                self.changes.append((self.ai.elapsed_ms, told, not self.commentary.is_earlier))
        return self


def test_a_chinese_character_takes_longer_to_read_than_a_letter():
    assert reading_ms("空洞") == reading_ms("a hole")


@pytest.mark.parametrize("pace", [LINGER, 0.5, 3, 15])
def test_each_text_stays_for_as_long_as_its_length_needs(pace):
    changes = Watcher(pace).run(30_000).changes
    assert len(changes) >= 3
    for (start, moment, _), (end, _, _) in pairwise(changes):
        assert end - start >= reading_ms(moment.text) - TICK_MS


def test_a_quick_pace_tells_of_the_interesting_moves_and_a_pause_of_the_move_in_hand():
    watcher = Watcher(15).run(20_000)
    assert all(moment.interest for _, moment, _ in watcher.changes[1:])
    assert watcher.commentary.is_earlier
    watcher.session.set_paused(True)
    assert watcher.commentary.told.decision is watcher.ai.decision
    assert not watcher.commentary.is_earlier


@pytest.mark.parametrize("pace", [0.1, STEP])
def test_at_a_slow_pace_every_move_is_told_of_in_its_turn(pace):
    watcher = Watcher(pace)
    for _ in range(4):
        watcher.ai.step()
        watcher.run(10_000)
    assert [moment.number for _, moment, _ in watcher.changes][:4] == [1, 2, 3, 4]
    assert all(in_hand for _, _, in_hand in watcher.changes)


@pytest.mark.parametrize("depth", [1, 2])
def test_lingering_brings_new_words_only_for_the_move_in_hand_and_plays_the_same_game(depth):
    watcher = Watcher(LINGER, depth=depth).run(40_000)
    assert len(watcher.changes) >= 3
    assert all(in_hand for _, _, in_hand in watcher.changes)
    assert watcher.model.time_ms < 37_000
    steady = Watcher(50, depth=depth)
    while steady.model.pieces < watcher.model.pieces:
        steady.run(TICK_MS)
    assert steady.model.cells == watcher.model.cells


def test_the_ai_waits_at_each_interesting_move_with_its_clock_stopped():
    watcher = Watcher(WAIT)
    for _ in range(4):
        while not watcher.commentary.awaits_watcher:
            watcher.run(TICK_MS)
        stop = (watcher.model.pieces, watcher.model.active, watcher.model.time_ms)
        watcher.run(10_000)
        assert (watcher.model.pieces, watcher.model.active, watcher.model.time_ms) == stop
        assert watcher.commentary.told.interest
        assert watcher.commentary.told.decision is watcher.ai.decision
        watcher.commentary.go_on()
        watcher.run(400)
        assert watcher.model.pieces > stop[0]


def test_the_words_keep_up_with_a_simple_player_that_has_nothing_to_wait_at():
    watcher = Watcher(WAIT, depth=1)
    for _ in range(30):
        watcher.run(1000).commentary.go_on()
    assert watcher.model.pieces - watcher.commentary.told.number < 40
    assert not all(moment.interest for _, moment, _ in watcher.changes[1:])


def test_a_player_that_does_not_search_stops_once_for_a_high_stack():
    watcher = Watcher(WAIT, "random")
    stops = []
    while not watcher.session.over:
        watcher.run(TICK_MS)
        if watcher.commentary.awaits_watcher:
            stops.append(watcher.commentary.told.interest)
            watcher.commentary.go_on()
    assert Interest.DANGER in stops
    assert (Interest.DANGER, Interest.DANGER) not in pairwise(stops)
    assert not watcher.commentary.overruled


def test_the_latest_overruled_moves_are_kept_until_another_game_begins():
    watcher = Watcher(15)
    overruled = []
    watcher.model.on_lock.append(
        lambda lock: watcher.ai.decision.look_ahead.overruled and overruled.append(watcher.model.pieces)
    )
    watcher.run(5000)
    assert len(overruled) > KEPT
    assert [moment.number for moment in watcher.commentary.overruled] == overruled[-KEPT:]
    watcher.session.begin(BoardData("modern", 2))
    assert not watcher.commentary.overruled
