"""Matches without a window: time is an argument, and an agent answers when the test lets it."""

import pytest
from helpers import InlineClient

from tetris_core.errors import InputError
from tetris_core.game.events import Attack
from tetris_core.game.movement import Key
from tetris_core.rules import make_rules
from tetris_lab.replay import Recorder, parse_replay, replay_text
from tetris_lab.replay.record import match_replay
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.contestants import YOU, Contestant, ContestantKind, at_level, level
from tetris_play.controllers.human import Handling
from tetris_play.match import COUNTDOWN_MS, Match, MatchSetup
from tetris_play.versus_round import VERSUS_RULES

TICK_MS = 16


def strategy(name="dellacherie", pace=10):
    return Contestant(ContestantKind.STRATEGY, strategy=name, chosen_pace=pace)


def started(*contestants, first_to=2, seed=1, counted_down=True):
    clients = [InlineClient(), InlineClient()]
    match = Match(clients, Handling(), make_player("dellacherie"))
    match.start(MatchSetup(contestants, first_to, seed))
    if counted_down:
        match.advance(COUNTDOWN_MS)
    return match, clients


def run(match, ms):
    for _ in range(round(ms / TICK_MS)):
        match.advance(TICK_MS)


def top_out(match, seat):
    while not match.over:
        match.press(match.seats[seat], Key.HARD_DROP)
        match.release(match.seats[seat], Key.HARD_DROP)


def ready_for_a_tetris():
    board = BoardData.from_text("\n".join(["########.."] + ["#########."] * 4), "I", VERSUS_RULES, 1)
    board.rotate_current(1)
    board.move_current(9)
    board.press(Key.SOFT_DROP)
    return board


def test_nothing_moves_in_the_countdown_but_a_held_key_charges_das():
    match, _ = started(YOU, strategy(), counted_down=False)
    you = match.seats[0]
    spawned = you.model.active
    for key in (Key.HARD_DROP, Key.RIGHT, Key.LEFT):
        match.press(you, key)
    match.release(you, Key.RIGHT)
    match.advance(COUNTDOWN_MS - 1)
    assert [(board.active, board.time_ms) for board in match.boards] == [(spawned, 0)] * 2
    match.advance(1)
    match.advance(100)  # less than DAS, and enough for three repeats
    assert (you.model.active.x, you.model.pieces) == (0, 0)


def test_rounds_are_scored_until_a_seat_has_enough():
    match, _ = started(strategy(), YOU)
    assert match.boards[0].seed == match.boards[1].seed == 1
    top_out(match, 1)
    assert match.score == (1, 0)
    assert not match.decided
    assert match.round_number == 1
    match.next_round()
    assert match.boards[0].seed == match.boards[1].seed != 1
    match.advance(COUNTDOWN_MS)
    top_out(match, 1)
    match.next_round()
    assert match.score == (2, 0)
    assert match.decided
    assert match.over


def test_both_dying_in_one_tick_is_a_draw():
    match, _ = started(strategy(), strategy(), first_to=1)
    for board in match.boards:
        board.receive_attack(Attack(holes=(0, 9) * 100))
    run(match, 5000)
    assert match.winners == [None]
    assert not match.decided


def test_attacks_of_one_tick_cross_and_neither_cancels_the_other():
    match, _ = started(strategy(), strategy())
    match.restore(match.setup, [], (ready_for_a_tetris(), ready_for_a_tetris()), (0, 0))
    match.set_paused(False)
    match.advance(COUNTDOWN_MS)
    while not match.boards[0].pieces:
        match.advance(TICK_MS)
    first, second = match.boards
    assert (first.incoming, second.incoming) == (4, 4)
    assert first.state.pending == second.state.pending
    assert first.state.pending[0].due_ms == first.time_ms + 500


@pytest.mark.parametrize("pace", [0.6, 3, 8, 15])
def test_an_ai_keeps_its_pace_and_its_budget_fits_it(pace):
    match, _ = started(strategy(pace=pace), strategy(pace=pace))
    run(match, 30_000 / pace)
    assert match.figures(0).pieces_a_second == pytest.approx(pace, rel=0.04)
    assert max(match.ais[0].config.budget_ms, match.ais[0].config.think_ms) <= 600 / pace


def test_a_level_plays_its_slips():
    match, _ = started(at_level(1), at_level(1))
    ai = match.ais[0]
    moves = []
    match.boards[0].on_lock.append(lambda lock: moves.append((lock.placement, ai.decision)))
    while len(moves) < 15 and not match.over:
        match.advance(100)
    assert all(at.locks_like(level(1).choose(decision).placement) for at, decision in moves)
    assert not all(at.locks_like(decision.best.placement) for at, decision in moves)


def test_an_ai_thinks_again_about_new_garbage_and_never_waits_for_that():
    match, (client, _) = started(strategy(pace=1), strategy(pace=1))
    board = match.boards[0]
    ai = match.ais[0]
    asked = client.asked
    board.receive_garbage(1)
    match.advance(TICK_MS)
    assert client.asked == asked
    board.receive_garbage(3)
    match.advance(TICK_MS)
    assert (client.asked, ai.decision.snapshot.incoming) == (asked + 1, 4)
    client.stalled = True
    board.receive_garbage(3)
    run(match, 1000)
    assert (client.asked, board.pieces) == (asked + 3, 1)


def test_second_thoughts_are_played_in_the_time_that_is_left():
    match, _ = started(strategy(pace=1), strategy(pace=1))
    board = match.boards[0]
    ai = match.ais[0]
    locks = []
    board.on_lock.append(locks.append)
    run(match, 320)
    ai.choose = lambda decision: next(each for each in decision.candidates[5:] if not each.hold)
    first_thought = ai.move
    board.receive_garbage(4)
    match.advance(TICK_MS)
    second_thought = ai.move
    run(match, 700)
    assert second_thought.step != first_thought.step
    assert [lock.placement.locks_like(second_thought.placement) for lock in locks] == [True]


def test_cells_are_conserved_and_the_round_plays_back_exactly():
    match, _ = started(Contestant(ContestantKind.OWN_AI, chosen_pace=15), at_level(2), counted_down=False)
    match.ais[0].set_config(make_player("attacker", 2))
    recorders = [Recorder(board) for board in match.boards]
    risen = dict.fromkeys(match.seats, 0)
    match.on_lock.append(lambda seat, lock: risen.update({seat: risen[seat] + len(lock.garbage)}))
    while not match.over:
        for seat in match.seats:
            board = seat.model
            assert sum(map(bool, board.cells)) == 4 * board.pieces + 9 * risen[seat] - 10 * board.lines
        match.advance(40)
    assert match.winners == [0]
    assert risen[match.seats[1]] > 5
    replay = parse_replay(replay_text(match_replay(recorders, ("a", "b"))))
    for game, board in zip((replay, replay.opponent), match.boards, strict=True):
        assert game.game_at(len(game.moves)).cells == board.cells


def test_a_match_that_is_taken_up_asks_no_ai_until_it_is_unpaused():
    match, (_, client) = started(YOU, strategy())
    asked = client.asked
    match.restore(match.setup, [1], match.setup.boards(1), (0, 0))
    match.set_seat_ai(make_player("lee"), 3, hinting=True)
    assert client.asked == asked
    assert match.paused
    assert match.score == (0, 1)
    match.set_paused(False)
    assert client.asked == asked + 1


def test_a_match_that_cannot_be_played_is_refused():
    with pytest.raises(InputError, match="only one of the two seats"):
        MatchSetup((YOU, YOU))
    with pytest.raises(InputError, match="choose modern"):
        MatchSetup((YOU, at_level(1)), rules=make_rules("classic", mode="versus"))
