import pytest

from tetris_core.errors import InputError
from tetris_core.rules import make_rules
from tetris_core.rules.garbage import Refill
from tetris_lab.replay import Recorder, parse_replay, replay_text
from tetris_model import BoardData

HEADER = "# rules: modern\n# mode: cheese\n# seed: 3\n# moves: 0\n"


def test_another_programs_garbage_is_kept():
    start = BoardData(make_rules("modern", mode="cheese", cheese_rows=18), 1).state
    model = BoardData.from_state(start.copy(given_holes=(0, 0, 7), given_refill=Refill(11, 3)))
    recorder = Recorder(model)
    model.drop_down()
    replay = parse_replay(replay_text(recorder.replay()))
    assert replay == recorder.replay()
    assert replay.moves[0].garbage == (0, 0)
    assert replay.game_at(1).state == model.state


def test_a_typed_header_needs_no_counts():
    assert parse_replay(HEADER).game_at(0).state == BoardData("modern", 3, mode="cheese").state
    state = parse_replay(HEADER + "# cheese_rows: 5\n# board: ###.######").start
    assert (state.garbage_rows, state.garbage_to_come) == (1, 4)


@pytest.mark.parametrize(
    ("header", "problem"),
    [
        (HEADER + "# given_holes: 12x", "a digit from 0 to 9"),
        (HEADER + "# given_refill: 9", "two numbers"),
        (HEADER + "# given_refill: 19 4", "18"),
        (HEADER.replace("cheese", "dig") + "# given_holes: 1", "cheese race only"),
    ],
)
def test_bad_garbage_is_refused(header, problem):
    with pytest.raises(InputError, match=f"line 5.*{problem}"):
        parse_replay(header)


@pytest.mark.parametrize("lines", [40, 100])
def test_a_sprints_length_is_kept(lines):
    text = replay_text(Recorder(BoardData(make_rules("modern", mode="sprint", sprint_lines=lines))).replay())
    assert parse_replay(text).start.rules.game_mode.lines == lines
