"""Holds the plain search and the kernels to each other."""

import oracle
import pytest
from nes_games import random_nes_game

from tetris_ai import TetrisAI
from tetris_core.game import bitboard
from tetris_core.game.reach import Reach, can_reach
from tetris_core.game.state import GameState
from tetris_core.game.well import Well
from tetris_core.rules import make_rules
from tetris_core.rules.spins import Spin
from tetris_core.search import SearchSettings
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.network_kinds import NES
from tetris_core.strategy.reading import load_strategy
from tetris_kernels.specialization import kernels_for
from tetris_model import BoardData

# Each further rotation system, spin rule or width would cost the tests most of a minute of compiling.
STANDARD_RULES = ("modern", "classic", "research")
COMPILED_RULES = (*STANDARD_RULES, "tetrio")
TWIN_RULES = (*COMPILED_RULES, "nes")  # which has one size of well
# All that one strategy can weigh. The NES network's two go with no other.
MIXABLE_FEATURES = [name for name in FEATURES if name not in NES.role.features]
PLAIN_FEATURES = {name: 1.0 for name, feature in FEATURES.items() if feature.is_plain}


def game_on(text, rules, seed):
    return BoardData.from_state(GameState.new(rules, seed, Well.from_rows(*text.split(), width=rules.width)))


def random_game(rng, rules, height, board=None, **settings):
    """In mid-game: the piece may have moved, a piece may be in hold, and gravity may be instant."""
    if make_rules(rules).rule_set.frames:  # its well has one height
        return random_nes_game(rng, **settings)
    rules = make_rules(rules, height=height, half_turns=rng.random() < 0.2, **settings)
    text = board or oracle.random_board(rng, height - rng.choice([0, 0, 2]), rules.width)
    model = game_on(text, rules, rng.randrange(1000))
    model.lines = rng.choice([0, 0, 50, 300])
    model.advance(1)
    for key in rng.choices([*oracle.STEERING, "hold"], k=rng.choice([0, 0, 3])):
        model.press(key)
    if rules.rule_set.has_bonuses:
        model.state.combo = rng.randrange(4)
        model.state.back_to_back = rng.choice([0, 0, 1, 5])
    if rules.rule_set.attack and rules.rule_set.attack.garbage_bonus:
        model.state.garbage_rows = rng.randrange(bitboard.stack_height(model.stack) + 1)
    return model


def assert_twins_agree(model, strategy, depth, **options):
    plain, compiled = (
        TetrisAI(model, strategy, depth, compiled=way, **options).decide() for way in (False, True)
    )
    assert (plain.snapshot, plain.first_plan) == (compiled.snapshot, compiled.first_plan)
    assert (plain.nodes, plain.escaping) == (compiled.nodes, compiled.escaping)
    twins = {candidate.step: candidate for candidate in compiled.candidates}
    assert len(plain.candidates) == len(twins)
    for ours, in_its_place in zip(plain.candidates, compiled.candidates, strict=True):
        twin = twins[ours.step]
        assert (ours.lines, ours.follow_up) == (twin.lines, twin.follow_up)
        assert ours.features == pytest.approx(twin.features)
        assert ours.contributions == pytest.approx(twin.contributions, abs=1e-6)
        assert ours.score == pytest.approx(in_its_place.score, abs=1e-6)
        # Only a mean over unseen pieces is inexact in the kernels, and so may break a tie by its last bit.
        assert twin is in_its_place or (depth == 2 and not ours.follow_up)
    return plain


def assert_kernels_play_as_the_model(rules, strategy, depth, pieces, seed):
    """Returns the model, after it has checked and played each move of a game in the kernels."""
    model = BoardData(rules, seed)
    compiled = kernels_for(rules, "host.kernel_game").KernelGame()
    compiled.begin(model, SearchSettings(load_strategy(strategy), depth))
    for step in compiled.play_more(pieces):
        model.place(*step)
    for counter in ("pieces", "lines", "score", "attack"):
        assert getattr(compiled.game, counter) == getattr(model, counter), counter
    assert bitboard.from_columns(compiled.game.position.columns[: rules.width].tolist()) == model.stack
    return model


def assert_reach_is_the_oracles(model, system=oracle.SRS):
    """The same places and spins, by routes that are as short and that the model can follow."""
    seen = model.snapshot()
    ways = oracle.reachable(seen.stack, seen.active, seen.rules, seen.instant_gravity, system=system)
    reach = Reach(seen.stack, seen.active, seen.rules, seen.instant_gravity)
    places = reach.resting_places()
    assert {frozenset(at.cells) for at in places} == {cells for cells, _ in ways}
    for at in places:
        for spin in Spin:
            fewest = ways.get((frozenset(at.cells), spin))
            target = at._replace(spin=spin)
            route = reach.shortest(target, [tuple(oracle.STEERING)])
            assert (route and len(route)) == fewest
            assert can_reach(seen.stack, seen.active, target, seen.rules, seen.instant_gravity) == bool(
                fewest
            )
        assert at.spin == max(spin for cells, spin in ways if cells == frozenset(at.cells))
    return places
