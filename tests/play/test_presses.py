from pathlib import Path

import pytest

from tetris_core.errors import InputError
from tetris_core.game.finesse import check_finesse
from tetris_core.game.movement import Key
from tetris_core.game.placements import legal_steps
from tetris_core.rules import make_rules
from tetris_lab.replay import Recorder, load_replay, parse_replay, replay_text
from tetris_model import BoardData
from tetris_play.controllers.human import Handling, HumanController
from tetris_play.session import Seat, Session

SAMPLE = Path(__file__).parents[1] / "samples" / "format-2" / "presses.replay"
T_SLOT = "####......\n###...####\n####.#####"


def played(script, queue="TTTT", board="", **rules):
    """`+key` goes down, `-key` comes up, a bare key is tapped, and a number is milliseconds."""
    model = BoardData.from_text(board, queue, make_rules("modern", **rules), seed=1)
    seat = Seat(model, HumanController(Handling(soft_drop=0)))
    session = Session(seat)
    recorder = Recorder(model)
    recorder.presses = seat.human.presses
    for word in script.split():
        if word.isdigit():
            for _ in range(int(word) // 20):
                session.advance(20)
            continue
        if word[0] != "-":
            session.press(seat, Key(word.lstrip("+")))
        if word[0] != "+":
            session.release(seat, Key(word.lstrip("-")))
    return recorder.replay()


@pytest.mark.parametrize(
    ("script", "presses", "faults"),
    [
        ("+left 400 -left hard_drop", ["das_left hard_drop"], 0),
        ("left left left hard_drop", ["left left left hard_drop"], 2),
        ("+left 400 cw 100 -left hard_drop", ["das_left cw hard_drop"], 0),
        ("+left 400 hard_drop 200 -left hard_drop", ["das_left hard_drop"] * 2, 0),
        ("+left 400 -left +left 300 hard_drop 200 hard_drop", ["das_left hard_drop"] * 2, 0),
        ("+left 400 -left left hard_drop", ["das_left left hard_drop"], 1),
        ("+left 400 hard_drop -left hard_drop", ["das_left hard_drop", "hard_drop"], 0),
        ("left cw hold right hard_drop", ["left cw hold right hard_drop"], 0),
        ("+left 400 hold 200 hard_drop", ["das_left hold das_left hard_drop"], 0),
        ("hold left hold right hard_drop", ["hold left right hard_drop"], 2),
        ("cw cw cw hard_drop", ["cw cw cw hard_drop"], 2),
        ("left soft_drop 600", ["left soft_drop"], 0),
        ("soft_drop 520 hard_drop 200 hard_drop", ["soft_drop", "hard_drop"], 0),
    ],
)
def test_presses_are_counted_as_a_person_makes_them(script, presses, faults):
    replay = played(script)
    assert [" ".join(move.presses) for move in replay.moves] == presses
    assert replay.finesse() == (len(presses), len(" ".join(presses).split()), faults)
    assert parse_replay(replay_text(replay)) == replay


def test_a_spin_and_a_tuck_are_not_judged():
    spin = played("left right cw soft_drop cw hard_drop", board=T_SLOT)
    assert spin.moves[0].lines == 2
    tuck = played("right left right soft_drop left left hard_drop", "O", "####......\n###.......\n###.......")
    assert tuck.moves[0].placement[2:4] == (3, 0)
    assert spin.finesse().faults == tuck.finesse().faults == 0


def test_the_standard_keys_are_enough_where_there_is_a_short_cut():
    assert played("cw cw hard_drop", half_turns=True).finesse().faults == 0
    against_a_tower = played("left left hard_drop", board="#.........\n" * 20)
    seen = against_a_tower.game_at(0).snapshot()
    move = against_a_tower.moves[0]
    assert check_finesse(seen, move.step, move.presses) == (0, ("das_left", "hard_drop"))


def test_the_right_keys_have_no_fault_and_two_more_have_two():
    seen = BoardData.from_text("##..#...##", "JI", "modern").snapshot()
    for step in legal_steps(seen):
        best = check_finesse(seen, step, ()).best
        assert check_finesse(seen, step, best).faults == 0
        wasteful = (*best[:-1], Key.CW, Key.CCW, Key.HARD_DROP)
        assert check_finesse(seen, step, wasteful).faults == (0 if Key.SOFT_DROP in best else 2)


def test_only_a_game_with_presses_has_their_column():
    replay = load_replay(SAMPLE)
    assert replay.finesse() == (3, 10, 3)
    assert replay_text(replay).endswith(SAMPLE.read_text().partition("# moves")[2])
    replay.moves = [move._replace(presses=None) for move in replay.moves]
    assert "presses" not in replay_text(replay)
    with pytest.raises(InputError, match=r"line \d+.*'jump'"):
        parse_replay(SAMPLE.read_text().replace("das_left", "jump"))
