"""The model, the plain search and the kernels agree on examples/my_rules.py, in the widest well."""

import itertools
import random
import runpy
from collections import Counter

import pytest
from helpers import ROOT
from twins import (
    PLAIN_FEATURES,
    assert_kernels_play_as_the_model,
    assert_reach_is_the_oracles,
    assert_twins_agree,
    game_on,
    random_game,
)

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.game.movement import Placement
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import RANDOMIZERS
from tetris_core.rules.rotation import SRS_STATES, RotationSystem, Spawn
from tetris_core.rules.rule_sets import RULE_SETS, RuleSet
from tetris_kernels.specialization import STANDARD, specialization_for
from tetris_model import BoardData
from tetris_play.agents.perfect_clears import find_perfect_clears
from tetris_play.tbp.rules import require_bot_rules

WIDTH = 16


@pytest.fixture(scope="module", autouse=True)
def example():
    yield runpy.run_path(str(ROOT / "examples" / "my_rules.py"))
    del RULE_SETS["arcade"], RANDOMIZERS["reroll"]


class Tables:
    """The example's states and kicks, for the oracle."""

    def __init__(self, example):
        self.example = example

    def states(self, name):
        return self.example["STATES"][Piece[name]]

    def state_of(self, at):
        return (at.rotation - 2) % 4 if at.piece.name in "TJL" else at.rotation

    def tests(self, name, old, new):
        return [(0, 0), *([] if name == "I" else self.example["OFFSETS"])]


def test_it_spawns_and_scores_by_its_own_values():
    model = game_on("####...###\n#####.####", make_rules("arcade"), 1)
    model.restore(model.state.copy(queue=(Piece.T, Piece.O), active=None))
    assert model.active == Placement(Piece.T, rotation=2, x=4, y=18)
    assert model.drop_down() == 2
    assert model.score == 100
    assert model.attack == 8
    assert not model.press("cw")


def test_the_plain_search_reaches_what_the_oracle_does(example):
    rng = random.Random(1)
    spins = Counter()
    for _ in range(40):
        model = random_game(rng, "arcade", rng.choice([6, 8]), width=rng.choice([4, 7, WIDTH]))
        if model.active:
            spins.update(at.piece for at in assert_reach_is_the_oracles(model, Tables(example)) if at.spin)
    assert len(spins) >= 3


def test_the_kernels_find_and_judge_the_same_moves():
    rng = random.Random(2)
    for number in range(40):
        model = random_game(rng, "arcade", rng.choice([4, 8, 20]), width=WIDTH)
        assert_twins_agree(model, PLAIN_FEATURES, 1, straight_only=number % 3 == 0)


def test_both_searches_weigh_an_unseen_piece_by_its_chance():
    model = game_on("#" * 12 + "....", make_rules("arcade", width=WIDTH, height=5, previews=0), 3)
    best = assert_twins_agree(model, "dt10", 2, straight_only=True).best
    ai = TetrisAI(model, "dt10", 2, straight_only=True)
    scores = {piece: ai.replies(best, piece)[0].score for piece in Piece}
    assert best.score == pytest.approx((5 * sum(scores.values()) - 4 * scores[best.piece]) / 31)
    assert best.score != pytest.approx(sum(scores.values()) / 7)


@pytest.mark.parametrize("mode", ["marathon", "survival", "cheese"])
def test_a_game_in_the_kernels_is_the_models(mode):
    rules = make_rules("arcade", width=WIDTH, mode=mode, previews=3)
    assert assert_kernels_play_as_the_model(rules, "attacker", 2, 600, seed=1).attack > 0


def test_a_repeated_piece_is_rare():
    state = BoardData("arcade", seed=1).state
    repeats = 0
    for _ in range(3100):
        state.queue = state.queue[1:]
        state.fill_queue()
        repeats += state.queue[0] == state.queue[1]
    assert 70 < repeats < 130


def test_its_kernels_have_a_key_of_their_own():
    module = "tetris_kernels.movegen.flood"
    others = [
        make_rules("arcade"),
        make_rules("arcade", width=9),
        make_rules("modern", width=9),
        make_rules(),
    ]
    assert len({specialization_for(rules).name_of(module) for rules in others}) == len(others)
    assert {specialization_for(make_rules(name)) for name in ("modern", "classic", "research")} == {STANDARD}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: RotationSystem(SRS_STATES | {Piece.T: SRS_STATES[Piece.S]}, {}), "states of the T"),
        (lambda: RotationSystem(SRS_STATES | {Piece.T: SRS_STATES[Piece.T][::-1]}, {}), "clockwise"),
        (lambda: RotationSystem({}, {}), "states of the I"),
        (lambda: RotationSystem(SRS_STATES, {"L": {(0, 1): ((0, 9),)}}), "a kick moves the L"),
        (lambda: RotationSystem(SRS_STATES, {}, Spawn(row=5)), "must spawn"),
        (lambda: RuleSet("bad", 1, "bag", steered=False, has_hold=True), "no hold"),
    ],
)
def test_what_cannot_be_played_is_refused_where_it_is_made(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_the_solver_plays_its_kicks_and_spins():
    model = game_on("##.......#\n##.....###", make_rules("arcade", previews=4), 1)
    solved = 0
    for queue in itertools.permutations(Piece, 3):
        start = model.state.copy(queue=queue, active=None)
        for solution in find_perfect_clears(BoardData.from_state(start).snapshot(), lines=2, hold=False):
            game = BoardData.from_state(start)
            for step in solution:
                game.place(*step)
            assert game.stack == 0
            solved += 1
    assert solved > 0


def test_a_bot_is_not_given_kicks_that_it_cannot_know():
    with pytest.raises(InputError, match="kicks of SRS"):
        require_bot_rules(make_rules("arcade"))
