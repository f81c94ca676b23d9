"""The quick check of a stretch of moves agrees with the model, whenever it answers."""

import random
from collections import Counter

import pytest
from helpers import SPIN_BOARDS, mash, play

from tetris_core.errors import IllegalMoveError, TetrisError
from tetris_core.game.placements import legal_steps
from tetris_core.rules import MODES, make_rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.scoring import Spin
from tetris_lab.replay import Recorder, parse_replay, replay_text
from tetris_lab.replay.fast_forward import fast_forward
from tetris_lab.replay.limits import ANY_REPLAY
from tetris_lab.replay.plain_rows import plain_moves
from tetris_lab.replay.record import apply_move
from tetris_lab.replay.table import split_table
from tetris_model import BoardData


def random_game(rng):
    rules = make_rules(
        rng.choice(["research", "classic", "modern", "modern"]),
        height=rng.choice([12, 20]),
        previews=rng.choice([0, 1, 5]),
        half_turns=rng.random() < 0.5,
        mode=rng.choice([*MODES, *["marathon"] * 20]),
    )
    model = BoardData.from_text(rng.choice(SPIN_BOARDS), "TT", rules, rng.randrange(1000))
    recorder = Recorder(model)
    while not model.ending and model.pieces < 30:
        if rng.random() < 0.1:
            mash(model, rng)
        else:
            steps = sorted(
                legal_steps(model.snapshot()), key=lambda step: (-step.placement.spin, step.placement.y)
            )
            model.place(*rng.choice(steps[: rng.choice([2, 100])]), verify=False)
    return recorder.replay()


def with_a_slip(move, rng):
    at = move.placement
    return rng.choice(
        [
            move._replace(placement=at._replace(x=abs(at.x + rng.choice([-1, 1])))),
            move._replace(placement=at._replace(y=abs(at.y + rng.choice([-2, -1, 1])))),
            move._replace(placement=at._replace(rotation=rng.randrange(4))),
            move._replace(placement=at._replace(spin=rng.choice(list(Spin)))),
            move._replace(placement=at._replace(piece=rng.choice(list(Piece)))),
            move._replace(hold=not move.hold),
            move._replace(lines=rng.randrange(3)),
        ]
    )


def by_the_model(start, moves):
    model = BoardData.from_state(start)
    try:
        locks = [apply_move(model, move, verify=True) for move in moves]
    except IllegalMoveError:
        return None
    claims = [(move.lines, ()) for move in moves]
    return model.state if [(len(lock.rows), lock.garbage) for lock in locks] == claims else None


def test_whatever_it_accepts_the_model_accepts_with_the_same_result():
    rng = random.Random(1)
    seen = Counter()
    for _ in range(25):
        replay = random_game(rng)
        for index, (model, _) in enumerate(replay.walk()):
            moves = replay.moves[index : index + rng.choice([1, 2, 6])]
            for tried in (moves, [*moves[:-1], with_a_slip(moves[-1], rng)]):
                state = fast_forward(model.state, tried)
                seen["refused" if state is None else "spin" if tried[0].placement.spin else "accepted"] += 1
                if state:
                    assert BoardData.from_state(state).state == by_the_model(model.state, tried)
    assert min(seen["accepted"], seen["refused"]) > 200
    assert seen["spin"] > 5


@pytest.fixture(scope="module")
def long_game():
    model = BoardData("modern", seed=1)
    recorder = Recorder(model)
    play(model, 200, "attacker")
    return recorder.replay()


def test_a_whole_game_as_we_write_it_takes_the_quick_way(long_game):
    _, columns, rows = split_table(replay_text(long_game), "", ANY_REPLAY)
    assert plain_moves(rows, columns) == long_game.moves
    state = fast_forward(long_game.game_at(0).state, long_game.moves)
    assert BoardData.from_state(state).state == long_game.game_at(200).state


def test_a_slip_in_any_column_has_the_error_that_the_slow_way_gives(long_game):
    def read(text):
        try:
            return parse_replay(text)
        except TetrisError as error:
            return type(error), str(error)

    lines = replay_text(long_game).splitlines()[:50]
    refused = 0
    for column in range(11):
        for wrong in ("1", "9"):
            cells = lines[-3].split(",")
            cells[column] = wrong
            text = "\n".join([*lines[:-3], ",".join(cells), *lines[-2:]])
            assert read(text) == read(text.replace(",", ", "))  # the same line is named, too
            refused += isinstance(read(text), tuple)
    assert refused > 10
