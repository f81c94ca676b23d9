import random

import pytest
from helpers import SAMPLES, SAVED_WAYS, mash, seeking_quickly

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.game.events import Attack
from tetris_lab.coach.judging import review_game
from tetris_lab.replay import Recorder, load_replay, parse_replay, replay_text
from tetris_lab.replay.record import match_replay
from tetris_model import BoardData
from tetris_play.contestants import LEVELS
from tetris_play.controllers.human import Handling, HumanController
from tetris_play.session import Seat
from tetris_play.versus_round import VERSUS_RULES, Round


def new_round(seed):
    return Round(*(Seat(BoardData(VERSUS_RULES, seed), HumanController(Handling())) for _ in range(2)))


def play_turn(versus, steps):
    for board, step in zip(versus.boards, steps, strict=True):
        board.place(*step) if step else board.resign()
    versus.refresh()


class Duel:
    """Two attackers that now and then play at random, with every lock and every state kept."""

    def __init__(self, seed, real_time):
        self.versus = new_round(seed)
        self.boards = self.versus.boards
        self.recorders = [Recorder(board) for board in self.boards]
        self.locks, self.states = ([], []), ([], [])
        for board, locks, states in zip(self.boards, self.locks, self.states, strict=True):
            board.on_lock.append(locks.append)
            board.on_lock.append(lambda _, board=board, states=states: states.append(essentials(board)))
        self._rng, self._ai = random.Random(seed), TetrisAI(self.boards[0], "attacker", 2)
        self._real_time = real_time

    def step(self):
        if not self._real_time:
            play_turn(self.versus, [self._move(board) for board in self.boards])
            return
        board = self._rng.choice(self.boards)
        for each in self.boards:
            each.advance(self._rng.uniform(0, 300))
        if self._rng.random() < 0.03:
            mash(board, self._rng)
        elif step := self._move(board):
            board.place(*step)
        self.versus.refresh()

    def play(self, steps=400):
        for _ in range(steps):
            if not self.versus.over:
                self.step()
        return match_replay(self.recorders, ["left", "right"])

    def _move(self, board):
        steps = self._ai.choose(board.snapshot()).steps
        return self._rng.choice(steps[: 20 if self._rng.random() < 0.05 else 1]) if steps else None


def essentials(board):
    return board.state.copy(active=None, time_ms=round(board.time_ms))


@pytest.mark.parametrize("real_time", [False, True])
def test_cells_and_attack_are_conserved_on_both_boards(real_time):
    risen = cancelled = 0
    for seed in range(6):
        game = Duel(seed, real_time)
        while not game.versus.over and game.boards[0].pieces < 250:
            game.step()
            for board, own, theirs in zip(game.boards, game.locks, game.locks[::-1], strict=True):
                rows = sum(len(lock.garbage) for lock in own)
                if not board.ending:
                    assert sum(map(bool, board.cells)) == 4 * board.pieces + 9 * rows - 10 * board.lines
                    accounted = rows + board.incoming + sum(lock.cancelled for lock in own)
                    assert accounted == sum(lock.sent for lock in theirs)
                    assert board.attack == sum(lock.sent + lock.cancelled for lock in own)
        risen += sum(len(lock.garbage) for locks in game.locks for lock in locks)
        cancelled += sum(lock.cancelled for locks in game.locks for lock in locks)
    assert risen > 50
    assert cancelled > 0


@pytest.mark.parametrize("real_time", [False, True])
def test_a_recorded_round_plays_back_exactly(real_time, monkeypatch):
    for seed in range(4):
        game = Duel(seed, real_time)
        text = replay_text(game.play())
        replay = parse_replay(text)
        assert replay_text(replay) == text
        for seat, states in zip((replay, replay.from_the_other_seat()), game.states, strict=True):
            assert essentials(seat.game_at(len(seat.moves))) == states[-1]
            with monkeypatch.context() as patch:
                quick = seeking_quickly(seat, patch)
                assert [essentials(quick.game_at(played + 1)) for played in range(len(seat.moves))] == states
        shown = [replay.opponent_moves_by(played) for played in range(len(replay.moves) + 1)]
        assert shown == sorted(shown)
        assert shown[-1] == len(replay.opponent.moves)


def test_both_seats_get_the_same_pieces_and_both_dying_is_a_draw():
    versus = new_round(1)
    while not versus.over:
        boards = versus.boards
        assert boards[0].previews == boards[1].previews
        play_turn(versus, [TetrisAI(board, {"landing_height": 1}, 1).decide().best.step for board in boards])
    assert versus.winner is None
    assert all(board.ending for board in versus.boards)


def test_a_seat_that_resigns_loses():
    versus = new_round(1)
    play_turn(versus, [None, TetrisAI(versus.boards[1]).decide().best.step])
    assert versus.winner == 1
    assert versus.boards[0].ending == "resigned"


def test_a_seat_is_shown_neither_the_holes_to_come_nor_hidden_pieces():
    seen = []
    for hole, hidden in ((0, "IIII"), (7, "SZSZ")):
        board = BoardData.from_text("##.#######", "TSOJLZ" + hidden, "modern", seed=hole, mode="versus")
        board.receive_garbage(4, hole)
        seen.append(board.snapshot())
    assert (seen[0], seen[0].incoming) == (seen[1], 4)


def test_a_resumed_game_records_the_attack_that_was_waiting():
    board = BoardData("modern", 1, mode="versus")
    first = Recorder(board)
    board.drop_down()
    board.receive_garbage(2, 5)
    board = BoardData.from_state(board.state)
    second = Recorder(board, earlier=first.replay())
    board.drop_down()
    assert second.replay().moves[1].received == (Attack((5, 5)),)
    assert parse_replay(replay_text(second.replay())).game_at(2).cells == board.cells


@pytest.mark.parametrize("way", SAVED_WAYS)
def test_the_sample_round_opens_however_it_was_saved(way, tmp_path):
    (tmp_path / "round").write_bytes(SAVED_WAYS[way]((SAMPLES / "format-2" / "round.replay").read_text()))
    replay = load_replay(tmp_path / "round")
    ends = [seat.game_at(len(seat.moves)) for seat in (replay, replay.opponent)]
    assert [(end.pieces, end.lines, end.attack) for end in ends] == [(39, 10, 11), (35, 13, 23)]


def test_a_round_is_reviewed_with_the_garbage_that_was_pending():
    verdicts = review_game(load_replay(SAMPLES / "format-2" / "round.replay")).verdicts
    assert any(verdict.played.position.incoming for verdict in verdicts)


def test_a_fault_in_the_second_game_names_its_line():
    lines = (SAMPLES / "format-2" / "round.replay").read_text().splitlines()
    lines[-1] = lines[-1].replace(",none,", ",5@,", 1)
    with pytest.raises(InputError, match=f"line {len(lines)}: '5@' is no attack"):
        parse_replay("\n".join(lines))


def test_the_first_level_slips_by_one_column_and_soon_tops_out():
    first, lengths = LEVELS[0], []
    for seed in range(5):
        board = BoardData("modern", seed)
        ai = TetrisAI(board, first.strategy, first.depth, straight_only=first.straight_only)
        while not board.ending and (move := first.choose(decision := ai.decide())):
            assert move.rotation == decision.best.rotation
            assert abs(move.x - decision.best.x) <= 1
            board.place(move)
        lengths.append(board.pieces)
    assert 30 < sum(lengths) / len(lengths) < 100
