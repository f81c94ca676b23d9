"""Every kind of player under the NES rules: what it commits to, what it may see, and its whole games."""

import random
from contextlib import closing

import pytest
from helpers import ROOT
from nes_games import cells_of, random_nes_game
from twins import PLAIN_FEATURES, assert_kernels_play_as_the_model, assert_twins_agree

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.game import bitboard, prng
from tetris_core.game.outcomes import COLUMN
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.taps import Hands
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import bag_of
from tetris_kernels.specialization import kernels_for
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.factory import make_agent, make_local_agent
from tetris_play.agents.requests import MoveRequest

GREEDY = ROOT / "examples" / "players" / "greedy.py"


def nosy(position):
    """A player whose scores depend on all that it is shown."""
    rng = random.Random(f"{position.snapshot} {position.chances} {position.random.random()}")
    return [rng.random() for _ in position.moves()]


def positions(count, seed):
    """Games in which the hands need time to react, on stacks low enough for the next piece to matter."""
    rng = random.Random(seed)
    levels = [18, 29, 19, 39, 19, 29] * count
    return [
        random_nes_game(rng, 8, start_level=level, reaction_frames=rng.choice([12, 18, 21]))
        for level in levels[:count]
    ]


def with_next(model, piece):
    """The same game, but for the next piece and the generator of those after it."""
    queue = (model.state.queue[0], piece)
    return BoardData.from_state(
        model.state.copy(queue=queue, bag=bag_of(piece), piece_rng=prng.register_state(int(piece)))
    )


def before_reacting(decision):
    """All that the hands do before they may use the next piece."""
    opening = decision.snapshot.hands.opening
    if opening is None:
        return decision.best.step, decision.best.taps
    early = [tap for tap in decision.best.taps.taps if tap.frame < decision.snapshot.hands.reaction]
    return opening, decision.first_plan, tuple(early)


def decisions_by_next_piece(model, ai, pieces=tuple(Piece)):
    return [ai.decide(with_next(model, piece).snapshot()) for piece in pieces]


PLAYERS = {
    "network": ("nes", None, True),
    "weights": ("dellacherie", 2, True),
    "beam": ("dt10", 4, True),
    "own": (nosy, None, True),
    "own in plain Python": (nosy, None, False),
}


@pytest.mark.parametrize("player", PLAYERS)
def test_the_next_piece_changes_nothing_before_the_reaction(player):
    strategy, depth, compiled = PLAYERS[player]
    blind = adjusted = 0
    ai = TetrisAI(BoardData("nes"), strategy, depth, beam=5, compiled=compiled)
    for model in positions(18, seed=1):
        decisions = decisions_by_next_piece(model, ai)
        assert len(set(map(before_reacting, decisions))) == 1
        blind += decisions[0].first_plan is None
        adjusted += len({each.best.step for each in decisions}) > 1
        assert ai.choose(with_next(model, Piece.I).snapshot()).best == decisions[0].best.step
    assert blind
    assert adjusted  # so the next piece is used, once it may be


def test_nor_does_it_for_the_plain_search():
    for model in positions(2, seed=2):
        decisions = decisions_by_next_piece(model, TetrisAI(model, "lee", compiled=False), (Piece.I, Piece.S))
        assert len(set(map(before_reacting, decisions))) == 1


@pytest.mark.parametrize("player", ["network", "own"])
@pytest.mark.parametrize("kept", ["queue", "bag"])
def test_that_check_catches_a_search_that_is_shown_the_next_piece_or_its_trace(player, kept, monkeypatch):
    blind = Snapshot.blind
    monkeypatch.setattr(Snapshot, "blind", lambda seen: blind(seen)._replace(**{kept: getattr(seen, kept)}))
    strategy, depth, _ = PLAYERS[player]
    assert any(
        len(set(map(before_reacting, decisions_by_next_piece(model, TetrisAI(model, strategy, depth))))) > 1
        for model in positions(18, seed=1)
    )


def kernel_moves_by_next_piece(model, game, settings):
    for piece in Piece:
        game.begin(with_next(model, piece), settings)
        (step,) = game.play_more(1)
        yield step.placement


def needs_the_next_piece_early(model, locks):
    """Whether these locks, one for each next piece, are neither one lock nor those of one option."""
    reach = model.snapshot().tap_reach()
    return len(set(locks)) > 1 and not any(set(locks) <= set(reach.locks_of(each)) for each in reach.options)


@pytest.mark.parametrize("strategy", ["nes", "dellacherie"])
def test_a_game_in_the_kernels_cannot_see_the_next_piece_early(strategy):
    game = kernels_for(make_rules("nes"), "host.kernel_game").KernelGame()
    settings = make_player(strategy).search_settings
    caught = 0
    for model in positions(12, seed=3):
        assert not needs_the_next_piece_early(model, list(kernel_moves_by_next_piece(model, game, settings)))
        instant = BoardData.from_state(model.state.copy(rules=make_rules(model.rules, reaction_frames=0)))
        caught += needs_the_next_piece_early(model, list(kernel_moves_by_next_piece(instant, game, settings)))
    assert caught  # hands that do see it at once fail the same check


@pytest.mark.parametrize(("strategy", "depth", "compiled"), [("nes", None, True), ("lee", 2, False)])
def test_the_first_plan_is_in_reach_of_the_option(strategy, depth, compiled):
    planned = 0
    for queue in ("IZ", "TZ"):
        model = BoardData.from_text("", queue, "nes", start_level=29, tap_hz=12)
        decision = TetrisAI(model, strategy, depth, compiled=compiled).decide()
        if decision.first_plan:
            planned += 1
            assert decision.first_plan in [each.step for each in decision.candidates]
    assert planned


def test_the_twins_commit_alike_in_mid_air_too():
    rng = random.Random(4)
    committed = 0
    for number in range(40):
        model = random_nes_game(rng, reaction_frames=rng.choice([5, 18]))
        seen = model.snapshot()
        seen = seen._replace(hands=Hands(rng.randrange(seen.rules.speed(0).frames), seen.hands.reaction))
        depth = 2 if number < 3 else 1
        plain, compiled = (TetrisAI(model, "dt10", depth, compiled=way).decide(seen) for way in (False, True))
        assert plain.snapshot == compiled.snapshot
        assert plain.first_plan == compiled.first_plan
        assert plain.best.step == compiled.best.step
        committed += plain.first_plan is not None
    assert 0 < committed < 40


def test_the_twins_measure_alike_at_the_very_top():
    rng = random.Random(5)
    above = top_clears = 0
    for _ in range(40):
        rows = [rng.choice(["###....###", "####...###", "###......#"]), *["###....###"] * rng.randrange(2)]
        rows += [f"{'#' * hole}.{'#' * (9 - hole)}" for hole in rng.choices(range(10), k=20 - len(rows))]
        model = BoardData.from_text("\n".join(rows), rng.choice("IIJLTSZO") + "I", "nes", start_level=9)
        for each in assert_twins_agree(model, PLAIN_FEATURES, rng.choice([1, 2])).candidates:
            above += max(y for _, y in each.cells) >= 20
            top_clears += 19 in each.moves[0].cleared_rows
    assert above > 10
    assert top_clears >= 3


@pytest.mark.parametrize(
    ("strategy", "depth", "settings"),
    [
        ("nes", 3, {"start_level": 19, "line_cap": 30}),
        ("nes", 2, {"start_level": 0, "tap_hz": 12, "reaction_frames": 0, "line_cap": 30}),
        ("nes", 3, {"start_level": 39, "tap_hz": 12}),
        ("nes", 3, {"previews": 0, "line_cap": 10}),
        ("dellacherie", 2, {"line_cap": 240}),
        ("dt10", 1, {"start_level": 29, "tap_hz": 10}),
        ("dt10", 3, {"start_level": 19, "tap_hz": 15, "line_cap": 10}),
        ("lee", 2, {"mode": "survival", "garbage_every": 2}),
        ("lee", 2, {"mode": "cheese", "cheese_rows": 12}),
    ],
)
def test_a_whole_game_in_the_kernels_is_the_models_move_by_move(strategy, depth, settings):
    model = BoardData("nes", 7, **settings)
    game = kernels_for(model.rules, "host.kernel_game").KernelGame()
    game.begin(model, make_player(strategy, depth).search_settings)
    ai = TetrisAI(model, strategy, depth)
    for step in game.play_more(2000):
        assert ai.choose().best == step
        model.place(*step)
    assert model.ending
    assert model.cells == assert_kernels_play_as_the_model(model.rules, strategy, depth, 2000, 7).cells


@pytest.mark.parametrize("strategy", ["nes", "dellacherie"])
def test_turbo_goes_on_from_the_middle_of_a_game_as_single_moves_do(strategy):
    model = BoardData("nes", 8)
    model.lines = 229
    slow = model.copy()
    agent = make_local_agent(make_player(strategy))
    for _ in range(2):
        list(agent.play_on(model, 20))
    while slow.pieces < 40 and agent.play_one(slow):
        pass
    assert model.level >= 29
    assert (model.cells, model.score, model.previews) == (slow.cells, slow.score, slow.previews)


@pytest.mark.parametrize(
    ("strategy", "depth"), [("nes", 1), ("nes", 3), ("dt10", 3), ("neural", 2), ("attacker", 5), ("lee", 7)]
)
def test_any_search_gives_only_moves_that_the_hands_reach(strategy, depth):
    rng = random.Random(depth)
    alone, shared = (TetrisAI(BoardData("nes"), strategy, depth, beam=6, threads=n) for n in (1, 2))
    for _ in range(8):
        seen = random_nes_game(rng).snapshot()
        decision = alone.decide(seen)
        locks = decision.snapshot.tap_reach().locks()
        assert cells_of(each.placement for each in decision.candidates) == cells_of(locks)
        assert all(
            each.score == pytest.approx(sum(each.contributions.values())) for each in decision.candidates
        )
        assert shared.decide(seen).best == decision.best
        assert alone.choose(seen, nodes=50).best.placement in locks
        assert list(alone.deepen(seen, nodes=3000))[-1].best.placement in locks


def test_a_reply_has_the_score_of_its_whole_plan():
    for model in positions(6, seed=6):
        for strategy in ("nes", "dellacherie"):
            ai = TetrisAI(model, strategy, 2)
            seen = model.snapshot()._replace(rules=make_rules(model.rules, reaction_frames=0, previews=0))
            for candidate in ai.decide(seen._replace(hands=Hands())).candidates[:3]:
                best = ai.replies(candidate)[0]
                assert best.score == pytest.approx(candidate.score, rel=1e-6)
                assert best.score == pytest.approx(sum(best.contributions.values()))


@pytest.mark.parametrize("compiled", [True, False])
def test_next_move_is_a_drop_from_above_though_the_hands_could_slide_under(compiled):
    model = BoardData.from_text(".......###\n" + "#.........\n" * 12, "OO", "nes", reaction_frames=30)
    ai = TetrisAI(model, {"bumpiness": -1, "aggregate_height": -1}, 1, compiled=compiled)
    assert ai.decide().best.placement.bits & bitboard.covered_cells(model.stack)
    rotation, x = ai.next_move()
    assert (rotation, x) == (0, 1)


@pytest.mark.parametrize("player", [make_player(GREEDY), make_player("lee", 1, compiled=False)])
def test_a_sandbox_commits_as_this_process_does(player):
    request = MoveRequest(BoardData("nes", 9).snapshot())
    with closing(make_agent(player)) as sandbox:
        *_, theirs = sandbox.think(request)
    *_, ours = make_local_agent(player).think(request)
    assert theirs.first_plan
    assert (theirs.snapshot, theirs.first_plan) == (ours.snapshot, ours.first_plan)
    assert theirs.best.taps == ours.best.taps


def test_a_player_is_asked_blind_and_then_offered_the_adjustments():
    asked = []

    def leftmost(position):
        asked.append(position)
        return position.moves()[0]

    decision = TetrisAI(BoardData.from_text("", "OI", "nes", start_level=19, tap_hz=10), leftmost).decide()
    blind, informed = asked
    assert (blind.previews, informed.previews) == ((), (Piece.I,))
    assert blind.moves()[0].after.moves() == []
    assert len(informed.moves()) < len(blind.moves())
    assert len(informed.moves()[0].after.moves()) > 9
    assert decision.best.step == decision.first_plan == blind.moves()[0].step


def test_the_network_is_refused_under_other_rules_and_at_a_depth_that_it_lacks():
    with pytest.raises(InputError, match="only under the nes rules"):
        TetrisAI(BoardData("classic"), "nes").decide()
    with pytest.raises(InputError, match="from 1 to 3"):
        TetrisAI(BoardData("nes"), "nes", 4)
    with pytest.raises(InputError, match="from 1 to 3"):
        make_local_agent(make_player("nes")).ai_at(5).decide(BoardData("nes").snapshot())
    with pytest.raises(InputError, match="cannot run the network"):
        TetrisAI(BoardData("nes"), "nes", compiled=False)


@pytest.mark.parametrize("cap", [100, 230, 430])
def test_a_ready_tetris_ends_the_game_at_any_cap(cap):
    model = BoardData.from_text("#########.\n" * 4, "IO", "nes", seed=1, line_cap=cap, reaction_frames=0)
    model.lines = cap - 1
    assert TetrisAI(model, "nes").decide().best.lines == 4


def test_games_with_an_early_cap_mostly_end_on_a_tetris():
    rules = make_rules("nes", line_cap=20)
    game = kernels_for(rules, "host.kernel_game").KernelGame()
    outcomes = game.play_series(rules, make_player("nes").search_settings, range(1, 13), 1000)
    assert outcomes[:, COLUMN.finished].all()
    assert outcomes[:, COLUMN.tetrises].mean() > 4.5
    assert outcomes[:, COLUMN.pieces].mean() < 75
