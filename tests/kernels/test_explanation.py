"""A score is the sum of its terms, each of which is measured and none of which is a remainder."""

import itertools
import random

import oracle
import pytest

from tetris_ai import TetrisAI
from tetris_core.errors import PluginError
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.reading import load_strategy
from tetris_kernels.evaluate.score import DEATH_PENALTY
from tetris_kernels.feature_table import SLOTS
from tetris_kernels.host.candidates import UnexplainedScoreError, read_candidates
from tetris_kernels.host.parallel import ParallelSearch
from tetris_kernels.host.workspace import SearchSetup, Workspace
from tetris_kernels.search.choose import choose_move
from tetris_model import BoardData


def terms_of(candidate):
    return {term.name: term for term in candidate.terms}


@pytest.mark.parametrize("strategy", ["dt20", "attacker", "neural", "versus"])
@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
def test_every_score_is_explained_at_the_edge_of_death(rules, strategy):
    rng = random.Random(1)
    deaths = 0
    ai = TetrisAI(BoardData(), strategy, 1, beam=4)  # one, since a network is slow to load
    for seed in range(24):
        ai.depth = depth = 1 + seed % 4
        previews = rng.choice([1, 2, 5] if depth > 2 else [0, 1])
        board = oracle.random_board(rng, 4)
        model = BoardData.from_text(board, "", rules, seed, height=4, previews=previews)
        for candidate in ai.decide(model.snapshot()).candidates:
            assert sum(term.share for term in candidate.terms) == pytest.approx(candidate.score, abs=1e-4)
            for term in candidate.terms:
                assert term.share == pytest.approx(term.value * term.weight)
            if death := terms_of(candidate).get("death"):
                assert 0 < death.value <= depth + 1
                deaths += 1
    assert deaths


@pytest.mark.parametrize(("queue", "previews", "lost"), [("OT", 1, 2), ("OI", 1, 0), ("OI", 0, 2 * 6 / 7)])
def test_death_is_the_expected_number_of_placements_that_a_plan_falls_short_by(queue, previews, lost):
    """Only an upright I fits after the O. Any other piece loses its placement, and one more for the end."""
    board = "..#######.\n" * 2 + "#########.\n" * 2
    model = BoardData.from_text(board, queue, "research", height=4, previews=previews)
    (candidate,) = TetrisAI(model, {"holes": -1}, 2).decide().candidates
    deaths = [(term.value, term.weight) for term in candidate.terms if term.name == "death"]
    assert deaths == ([(pytest.approx(lost), -1e6)] if lost else [])


def test_terms_are_in_the_catalogues_order_and_move_features_are_summed():
    weights = dict.fromkeys(sorted(SLOTS), 0) | {"aggregate_height": -1}
    best = TetrisAI(BoardData.from_text("", "OO", "research"), weights, 2).decide().best
    assert [term.name for term in best.terms] == [name for name in FEATURES if name in weights]
    plan = [best.placement, best.follow_up[0].placement]
    assert terms_of(best)["landing_height"].value == sum(at.y + 0.5 for at in plan)
    assert terms_of(best)["aggregate_height"][1:] == (8, -1, -8)


def test_a_pruned_move_that_would_have_won_shows_what_it_lost():
    found = 0
    for seed in range(5):
        decision = TetrisAI(BoardData("modern", seed=seed), "dt10", 4, beam=1).decide()
        for candidate in decision.candidates:
            if "pruned" in terms_of(candidate):
                assert candidate.pruned
                assert candidate.score == decision.best.score
                assert terms_of(candidate)["pruned"].share < 0
                found += 1
    assert found


@pytest.mark.parametrize("error", [1e5, -DEATH_PENALTY])
def test_a_planted_remainder_is_an_error(error):
    seen = BoardData("classic", seed=1).snapshot()
    workspace = Workspace()
    workspace.configure(SearchSetup(seen.rules, load_strategy("dt10"), 2))
    workspace.load(seen, 0, True)
    workspace.run(choose_move, 0, 0)
    count = workspace.search.root.count
    ParallelSearch([workspace]).explain()
    assert len(read_candidates(workspace, seen, count)) == count
    workspace.search.root.plan_scores[3] += error
    with pytest.raises(UnexplainedScoreError):
        read_candidates(workspace, seen, count)


def test_a_plugin_that_changes_its_mind_is_named():
    calls = itertools.count()

    def fickle(board):
        return next(calls)

    with pytest.raises(PluginError, match="fickle always gives"):
        TetrisAI(BoardData(seed=1), {fickle: 1}, 1).decide()
