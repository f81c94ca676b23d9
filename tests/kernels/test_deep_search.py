import _thread
import math
import random
import statistics
import threading

import oracle
import pytest
from helpers import play, wait_until

from tetris_ai import TetrisAI
from tetris_core.errors import IllegalMoveError, SearchCancelledError
from tetris_core.rules import make_rules
from tetris_core.strategy.limits import MAX_BEAM
from tetris_core.strategy.reading import load_strategy
from tetris_kernels.host.kernel_game import KernelGame
from tetris_model import BoardData
from tetris_play.agents.config import make_player


def position(rules, seed, height=10, **settings):
    rng = random.Random(seed)
    return BoardData.from_text(
        oracle.random_board(rng, height - 2), "", make_rules(rules, height=height, **settings), seed
    )


def outline(decision):
    return decision.nodes, [(c.step, c.score, c.follow_up) for c in decision.candidates]


def test_depth_3_matches_brute_force():
    model = BoardData.from_text("#..##.##.#\n#.#####.##", "OOS", "research", height=4, previews=2)
    weights = load_strategy("dt10").weights
    expected = oracle.ranked_plans(oracle.cells_of(model.stack), model.state.queue, weights, model.rules, 3)
    assert [c.placement for c in TetrisAI(model, "dt10", 3).decide().candidates] == [
        drop for _, drop in expected
    ]


def test_a_beam_that_holds_everything_finds_the_exhaustive_plan():
    model = BoardData.from_text("#..##.##.#\n#.#####.##", "OSOT", "research", previews=3)
    deep = TetrisAI(model, "dt10", 4, beam=MAX_BEAM).decide()
    totals = []
    for first in TetrisAI(model, "dt10", 1).decide().candidates:
        game = model.copy()
        game.place(first)
        reward = first.contributions["landing_height"] + first.contributions["eroded_cells"]
        totals.append(reward + TetrisAI(game, "dt10", 3).decide().best.score)
    assert deep.beam == MAX_BEAM
    assert deep.best.score == pytest.approx(max(totals))


@pytest.mark.parametrize("depth", range(3, 8))
@pytest.mark.parametrize(("rules", "previews"), [("research", 2), ("modern", 5), ("modern", 3)])
def test_threads_and_the_cache_change_nothing(depth, rules, previews):
    for seed in range(2):
        model = position(rules, seed, height=6, previews=previews)
        plain, cached, shared = (
            TetrisAI(model, "dt10", depth, beam=20, **options).decide()
            for options in ({"cache": False}, {}, {"threads": 3})
        )
        assert outline(plain) == outline(cached) == outline(shared)
        scores = [candidate.score for candidate in plain.candidates]
        assert scores == sorted(scores, reverse=True)
        assert len(scores) == len(TetrisAI(model, depth=1).decide().candidates)
        for candidate in plain.candidates:
            assert sum(candidate.contributions.values()) == pytest.approx(candidate.score, rel=1e-9)


@pytest.mark.parametrize(
    ("strategy", "depth"), [("attacker", 6), ("attacker", 7), ("dt20", 4), ("neural", 3)]
)
def test_the_planned_line_can_be_played_and_the_kernels_game_makes_the_same_moves(strategy, depth):
    model, runner = BoardData("modern", seed=4), KernelGame()
    runner.begin(model, make_player(strategy, depth, beam=8).search_settings)
    ai = TetrisAI(model, strategy, depth, beam=8)
    for step in runner.play_more(25):
        best, game = ai.decide().best, model.copy()
        assert best.step == step
        assert len(best.follow_up) >= min(depth - 1, 4)
        for planned in (step, *best.follow_up):
            game.place(*planned)
        model.place(*step)
    assert model.pieces == 25


def test_unseen_pieces_are_averaged_by_what_is_left_in_the_bag():
    model = play(BoardData(make_rules("classic", source="bag", previews=0), seed=3), 5)
    seen = model.snapshot()
    game = play(model.copy(), 1)
    known = seen.with_previews((game.active.piece,))
    assert seen.bag.bit_count() == 1
    assert TetrisAI(model).decide(seen).best.score == pytest.approx(TetrisAI(model).decide(known).best.score)


def test_the_network_averages_chances_not_their_logs():
    def scores(queue, previews):
        model = BoardData.from_text("##..###.#.\n" * 4, queue, "research", height=10, previews=previews)
        return {c.placement: c.score for c in TetrisAI(model, "neural").decide().candidates}

    seen = [scores("T" + piece, 1) for piece in "IOTSZJL"]
    expected = {at: -math.log(sum(math.exp(min(0, -each[at])) for each in seen) / 7) for at in seen[0]}
    assert scores("TI", 0) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("strategy", "depth"), [("neural", 3), ("attacker", 6)])
def test_no_unseen_piece_is_read(strategy, depth):
    games = (
        BoardData.from_text("##.####.#.", "TSO" + hidden, "modern", previews=2)
        for hidden in ("IIIII", "ZSZSL")
    )
    first, second = (outline(TetrisAI(game, strategy, depth, beam=10).decide()) for game in games)
    assert first == second


@pytest.mark.parametrize("strategy", ["attacker", "versus"])
def test_a_node_budget_narrows_the_beam_and_repeats_exactly_with_any_threads(strategy):
    model = BoardData("modern", seed=2)
    players = [TetrisAI(model, strategy, threads=threads) for threads in (1, 2)]
    runs = [list(ai.deepen(nodes=20_000)) for ai in players]
    assert [outline(each) for each in runs[0]] == [outline(each) for each in runs[1]]
    assert [(each.depth, each.final) for each in runs[0]] == [(2, False), (players[0].depth, True)]
    assert 2 < runs[0][-1].beam < players[0].beam
    assert 12_000 < sum(each.nodes for each in runs[0]) < 21_000
    choices = [ai.choose(nodes=20_000) for ai in players]
    assert choices[0] == choices[1]
    assert 12_000 < choices[0].nodes < 21_000


@pytest.mark.parametrize(("strategy", "depth"), [("dt20", 1), ("dt20", 3), ("attacker", 7), ("versus", 6)])
def test_an_ample_budget_chooses_what_a_decision_does(strategy, depth):
    ai = TetrisAI(BoardData("modern", seed=3), strategy, depth, beam=8)
    for _ in range(10):
        decision = ai.decide()
        for choice in (ai.choose(), ai.choose(nodes=10**9)):
            assert choice.best == decision.best.step
            assert choice.depth == depth
            assert sorted(choice.steps) == sorted(each.step for each in decision.candidates)
        ai.model.place(*choice.best)


@pytest.mark.parametrize("previews", [0, 2, 5])
def test_no_budget_is_too_small_for_a_move(previews):
    ai = TetrisAI(BoardData("modern", seed=2, previews=previews), "attacker")
    for budget in ({"nodes": 1}, {"seconds": 0}):
        choice = ai.choose(**budget)
        assert choice.best
        assert choice.nodes < 100_000


def test_a_time_budget_leaves_the_best_so_far_and_the_ai_usable():
    ai = TetrisAI(BoardData("modern", seed=2, previews=0), "neural", 7)
    *_, last = ai.deepen(seconds=0)
    assert last.depth < 5
    assert last.final
    ai.depth = 2
    assert ai.decide().best


def in_mid_search(ai, interrupt):
    """Call `interrupt` from another thread, once the next search has counted some nodes."""
    budget = ai._backend._search._workspaces[0].budget
    budget.nodes = 0

    def watch():
        wait_until(lambda: budget.nodes > 1000)
        interrupt()

    threading.Thread(target=watch, daemon=True).start()


def assert_usable(ai):
    """As deep as takes threads, and with an unseen piece to average over."""
    seen = BoardData("modern", seed=2, previews=1).snapshot()
    ai.depth = 3
    assert outline(ai.decide(seen)) == outline(TetrisAI(ai.model, "neural", 3).decide(seen))


@pytest.mark.parametrize("threads", [1, 2])
def test_another_thread_can_cancel_a_search(threads):
    ai = TetrisAI(BoardData("modern", seed=2, previews=0), "neural", 7, beam=MAX_BEAM, threads=threads)
    in_mid_search(ai, ai.cancel)
    with pytest.raises(SearchCancelledError):
        ai.decide()
    ai.resume()
    assert_usable(ai)


def test_one_move_can_be_judged_alone():
    ai = TetrisAI(position("modern", 1))
    last = ai.decide().candidates[-1]
    assert ai.judge(last.step) == last
    with pytest.raises(IllegalMoveError):
        ai.judge(last.step._replace(placement=last.placement._replace(y=last.y + 1)))


def test_ctrl_c_stops_a_long_search_and_leaves_the_ai_usable():
    ai = TetrisAI(BoardData("modern", seed=2, previews=0), "neural", 7, beam=MAX_BEAM)
    in_mid_search(ai, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        ai.decide()
    assert_usable(ai)


@pytest.mark.parametrize("strategy", ["dt10", "neural"])
def test_a_pruned_move_is_estimated_near_its_exact_worth(strategy):
    ai = TetrisAI(BoardData.from_text("##..###.#.\n" * 2, "TS", "research", height=10), strategy, 5, beam=2)
    decision = ai.decide()
    pruned = [each for each in decision.candidates if each.pruned and "pruned" not in each.contributions]
    exact = [ai.judge(each.step).score for each in pruned]
    assert len(pruned) > 20
    assert statistics.correlation([each.score for each in pruned], exact) > 0.8
