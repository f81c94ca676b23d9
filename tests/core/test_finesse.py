import random

import oracle
import pytest

from tetris_ai import TetrisAI
from tetris_core.game.movement import Key
from tetris_core.rules import make_rules
from tetris_model import BoardData

DROPS = {Key.SOFT_DROP, Key.DOWN}


def by_place(board, piece, rules="modern"):
    model = BoardData.from_text(board, piece, rules, previews=0)
    return {(each.rotation, each.x): each for each in TetrisAI(model, depth=1).decide().candidates}


def locked_by(model, presses):
    game, locks = model.copy(), []
    game.on_lock.append(locks.append)
    for press in presses:
        held = press.startswith("das_")
        assert game.press(Key(press.removeprefix("das_")))
        while held and game.press(Key(press.removeprefix("das_"))):
            pass
    (lock,) = locks
    return lock.placement


def test_a_plain_tetris_is_a_turn_a_slide_and_a_drop():
    tetris = by_place("#########.\n" * 4 + "########.#", "I")[1, 9]
    assert " ".join(tetris.keys) == "cw right right right right hard_drop"
    assert " ".join(tetris.finesse) == "cw das_right hard_drop"


@pytest.mark.parametrize(
    ("piece", "place", "presses"),
    [
        ("T", (0, 3), ""),
        ("T", (0, 0), "das_left"),
        ("T", (0, 6), "das_right left"),
        ("T", (1, 1), "das_left cw"),
        ("T", (1, 0), "cw das_left"),
        ("O", (0, 1), "das_left right"),
        ("I", (1, 1), "das_left ccw"),
    ],
)
def test_standard_finesse(piece, place, presses):
    assert by_place("", piece)[place].finesse == (*presses.split(), "hard_drop")


def test_on_an_empty_board_no_piece_needs_more_than_two_sideways_presses():
    for piece in "IOTSZJL":
        for candidate in by_place("", piece).values():
            assert sum(press.endswith(("left", "right")) for press in candidate.finesse) <= 2


@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
def test_finesse_plays_the_move_and_nothing_soft_drops_that_a_straight_drop_reaches(rules):
    rng, tucks = random.Random(1), 0
    for seed in range(25):
        settings = make_rules(rules, height=rng.choice([8, 20]), half_turns=seed % 4 == 0)
        model = BoardData.from_text(oracle.random_board(rng, 7), "", settings, seed)
        model.lines = rng.choice([0, 0, 200])
        model.advance(1)
        straight = {
            each.placement.bits: each.spin
            for each in TetrisAI(model, depth=1, straight_only=True).decide().candidates
        }
        for candidate in TetrisAI(model, depth=1).decide().candidates:
            assert locked_by(model, candidate.finesse).locks_like(candidate.placement)
            if straight.get(candidate.placement.bits) == candidate.spin and not candidate.hold:
                assert not DROPS & {*candidate.keys, *candidate.finesse}
                assert len(candidate.finesse) <= len(candidate.keys)
            tucks += bool(DROPS & set(candidate.finesse))
    assert (tucks > 0) == (rules != "research")
