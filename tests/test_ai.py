import logging
import random

import oracle
import pytest
from twins import MIXABLE_FEATURES

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.game.movement import Key
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import parse_queue
from tetris_core.rules.spins import Spin
from tetris_core.strategy.reading import bundled_strategies, load_strategy
from tetris_core.strategy.value import Strategy
from tetris_model import BoardData

EVERY_FEATURE = dict.fromkeys(MIXABLE_FEATURES, 0.0)
TSD = "##........\n#...######\n##.#######"


def random_model(rng, rules, height, pieces=3):
    queue = "".join(rng.choices("IOTSZJL", k=pieces))
    return BoardData.from_text(oracle.random_board(rng, height), queue, rules, seed=1, height=height)


def test_features_match_the_reference(reference):
    for case in reference("features"):
        model = BoardData.from_text(
            "\n".join(case["board"]), case["piece"], "research", height=case["height"]
        )
        cells = {tuple(cell) for cell in case["cells"]}
        (candidate,) = [c for c in TetrisAI(model, "dt10", 1).decide().candidates if set(c.cells) == cells]
        assert (candidate.features, candidate.lines) == (case["features"], case["lines"])
        model.place(candidate)
        assert [row.translate(str.maketrans("IOTSZJL", "#" * 7)) for row in model.to_text().split()] == case[
            "after"
        ]


@pytest.mark.parametrize("rules", ["research", "classic"])
def test_features_match_their_definitions(rules):
    rng = random.Random(1)
    ai = TetrisAI(BoardData(), EVERY_FEATURE, 1)  # one, since it loads every network
    for _ in range(60):
        model = random_model(rng, rules, rng.choice([4, 10, 20, 24]))
        for candidate in ai.decide(model.snapshot()).candidates:
            after, full = oracle.lock(oracle.cells_of(model.stack), candidate.cells)
            expected = oracle.move_features(candidate.cells, full) | oracle.board_features(
                after, model.height
            )
            assert {name: candidate.features[name] for name in expected} == pytest.approx(expected)


def test_a_well_as_deep_as_the_board_counts_in_full():
    model = BoardData.from_text("\n".join(["..#######."] * 24), "O", "research", height=24)
    assert TetrisAI(model, {"wells": -1}, 1).decide().best.features == {"wells": 24 * 25 / 2}


def test_t_slots_are_the_spins_that_clear_two_lines():
    rng, slots = random.Random(2), 0
    boards = [TSD, "###.......\n#...######\n##.#######", *(oracle.random_board(rng, 4) for _ in range(12))]
    for text in boards:
        model = BoardData.from_text(text, rng.choice("SZJL"), "research", height=7)
        for candidate in TetrisAI(model, {"t_slots": 1}, 1).decide().candidates[:8]:
            after, _ = oracle.lock(oracle.cells_of(model.stack), candidate.cells)
            assert candidate.features["t_slots"] == oracle.t_slots(after, make_rules("modern", height=7))
            slots += candidate.features["t_slots"]
    assert slots >= 8


@pytest.mark.parametrize(("depth", "boards"), [(1, 80), (2, 14)])
def test_ranking_matches_brute_force_ties_included(depth, boards):
    rng, ties, deaths = random.Random(depth), 0, 0
    for _ in range(boards):
        model = random_model(rng, "research", rng.choice([5, 6, 10]))
        strategy = load_strategy(rng.choice(["dellacherie", "dt10", "steady", "tutorial-wells", "lee"]))
        pieces = model.state.queue
        expected = oracle.ranked_plans(
            oracle.cells_of(model.stack), pieces, strategy.weights, model.rules, depth
        )
        ai = TetrisAI(model, strategy, depth)
        candidates = ai.decide().candidates
        assert [c.placement for c in candidates] == [drop for _, drop in expected]
        assert ai.next_move() == ((candidates[0].rotation, candidates[0].x) if expected else None)
        for candidate, ((survived, score), _) in zip(candidates, expected, strict=True):
            assert ("death" in candidate.contributions) == (survived < depth)
            assert candidate.score - candidate.contributions.get("death", 0) == pytest.approx(score, abs=1e-6)
            deaths += survived < depth
        ties += len(candidates) - len({c.score for c in candidates})
    assert ties > 10
    assert depth == 1 or deaths


@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
@pytest.mark.parametrize("previews", [0, 1, 3])
def test_contributions_sum_to_the_score(rules, previews):
    rng = random.Random(previews)
    for _ in range(15):
        model = random_model(rng, make_rules(rules, previews=previews), 6, pieces=1)
        for candidate in TetrisAI(model, "dt10").decide().candidates:
            penalty = candidate.contributions.get("death", 0)
            assert sum(candidate.contributions.values()) == pytest.approx(candidate.score, abs=1e-6)
            assert penalty == 0 or penalty < -10_000


def test_an_unseen_piece_is_averaged_over():
    def scores(queue, previews):
        model = BoardData.from_text("##..###.#.", queue, "research", previews=previews)
        return {c.placement: c.score for c in TetrisAI(model, "bcts").decide().candidates}

    seen = [scores("T" + piece, 1) for piece in "IOTSZJL"]
    assert scores("TI", 0) == pytest.approx({at: sum(each[at] for each in seen) / 7 for at in seen[0]})


def test_the_follow_up_is_planned_on_the_cleared_board():
    model = BoardData.from_text("####..####\n####..####", "OI", "research")
    best = TetrisAI(model, "dt10").decide().best
    assert (best.x, best.lines) == (4, 2)
    assert [(step.placement.piece, step.placement.y) for step in best.follow_up] == [(*parse_queue("I"), 0)]


@pytest.mark.parametrize("half_turns", [False, True])
@pytest.mark.parametrize("level", [1, 25])
def test_the_search_reaches_all_that_a_player_can_by_the_fewest_keys(half_turns, level):
    rng, spins = random.Random(level + half_turns), 0
    for _ in range(40):
        model = random_model(rng, make_rules("modern", half_turns=half_turns), rng.choice([6, 12, 24]))
        model.lines = 10 * (level - 1)
        model.advance(1)
        for key in rng.choices(oracle.STEERING, k=rng.choice([0, 0, 4])):
            model.press(key)
        seen, candidates = model.snapshot(), TetrisAI(model, depth=1).decide().candidates
        for hold in (False, True) if seen.active else ():
            start = seen.start(hold)
            ways = oracle.reachable(seen.stack, start, seen.rules, seen.instant_gravity) if start else {}
            if start:  # keys that need no soft drop are preferred, even if they are more
                undropped = [key for key in oracle.STEERING if key not in (Key.DOWN, Key.SOFT_DROP)]
                ways |= oracle.reachable(seen.stack, start, seen.rules, seen.instant_gravity, undropped)
            best_spins = dict(sorted(ways, key=lambda way: way[1]))
            offered = [c for c in candidates if c.hold == hold]
            assert {frozenset(c.cells): c.spin for c in offered} == best_spins
            assert len(offered) == len(best_spins)
            for candidate in offered:
                assert len(candidate.keys) == hold + ways[frozenset(candidate.cells), candidate.spin]
        for candidate in candidates:
            game, locks = model.copy(), []
            game.on_lock.append(locks.append)
            assert all(game.press(key) for key in candidate.keys)
            assert [(set(lock.placement.cells), lock.placement.spin) for lock in locks] == [
                (set(candidate.cells), candidate.spin)
            ]
            spins += candidate.spin != Spin.NONE
    assert spins


def test_two_piece_scores_with_hold_agree_with_two_one_piece_searches():
    rng = random.Random(5)
    for _ in range(6):
        model = random_model(rng, "modern", 20, pieces=6)
        for candidate in TetrisAI(model, "dt10", 2).decide().candidates:
            game = model.copy()
            game.place(candidate)
            if game.check_game_over():
                assert "death" in candidate.contributions
            else:
                reward = (
                    -2.18 * candidate.features["landing_height"] + 2.42 * candidate.features["eroded_cells"]
                )
                assert candidate.score == pytest.approx(
                    reward + TetrisAI(game, "dt10", 1).decide().best.score
                )


@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
def test_next_move_can_always_be_played_as_turn_slide_drop(rules):
    rng = random.Random(3)
    for _ in range(150):
        model = random_model(rng, rules, 6)
        ai = TetrisAI(model, straight_only=True)
        candidates = ai.decide().candidates
        assert ai.next_move() == ((candidates[0].rotation, candidates[0].x) if candidates else None)
        for candidate in candidates:
            game = model.copy()
            assert game.rotate_current(candidate.rotation)
            assert game.move_current(candidate.x)
            assert (game.ghost.cells, candidate.hold) == (candidate.cells, False)


def test_at_instant_gravity_next_move_locks_as_planned():
    rng = random.Random(4)
    games = [BoardData.from_text("....SS....\n...SS.....", "J")]
    games += [random_model(rng, rng.choice(["classic", "modern"]), 10) for _ in range(300)]
    for model in games:
        model.lines = 200
        model.advance(1)
        ai = TetrisAI(model, depth=1, straight_only=True)
        candidates = ai.decide().candidates
        assert ai.next_move() == ((candidates[0].rotation, candidates[0].x) if candidates else None)
        for candidate in candidates:
            game = model.copy()
            assert (game.rotate_current(candidate.rotation), game.move_current(candidate.x)) == (True, True)
            assert game.ghost.cells == candidate.cells


def test_a_spin_is_found_and_ends_with_a_turn():
    best = TetrisAI(BoardData.from_text(TSD, "TI", "modern"), {"lines": 1}, 1).decide().best
    assert (best.spin, best.lines, best.keys[-1]) == (Spin.FULL, 2, Key.HARD_DROP)
    assert best.keys[-2] in (Key.CW, Key.CCW)


def test_deciding_leaves_the_model_alone_and_logs_one_line(caplog):
    model = BoardData("modern", seed=3)
    before = model.state.copy()
    with caplog.at_level(logging.DEBUG, "tetris_ai"):
        decision = TetrisAI(model).decide()
        TetrisAI(model).next_move()
    assert model.state.copy() == before
    assert len(caplog.messages) == 2
    assert f"candidates={len(decision.candidates)}" in caplog.messages[0]


def test_a_finished_game_has_no_move():
    model = BoardData.from_text("\n".join(["#.#.#.#.#."] * 4), "O", "research", height=4)
    assert model.check_game_over()
    assert (TetrisAI(model).next_move(), TetrisAI(model).decide().best) == (None, None)


@pytest.mark.parametrize("name", bundled_strategies())
def test_every_bundled_strategy_plays(name):
    model = BoardData("nes" if load_strategy(name).forecasts else "classic", seed=42)
    ai = TetrisAI(model, name)
    while not model.check_game_over() and model.pieces < 50:
        rotation, x = ai.next_move()
        model.rotate_current(rotation)
        model.move_current(x)
        model.drop_down()
    assert model.pieces == 50
    assert model.lines >= 8


def test_drift_grows_the_hole_penalty_up_to_its_limit():
    model = BoardData.from_text("#.#.#.#.#.", "O", "research")
    ai = TetrisAI(model, Strategy("drifting", {"holes": -8.5}, drift=True), 1)
    penalties = []
    for model.lines in (0, 9, 10, 250, 10_000):
        penalties.append(ai.decide().best.score)
    assert penalties == pytest.approx([-8.5, -8.5, -8.6, -11.0, -15.0])


def test_escape_takes_the_fewest_holes_only_when_all_three_signs_show():
    def decide(rows, streak):
        model = BoardData.from_text("\n".join(["#.#####.#."] + ["######.##."] * rows), "S", "research")
        model.state.hole_streak = streak
        return TetrisAI(model, Strategy("careless", {"holes": 1.0}, escape=True), 1).decide()

    escaping = decide(14, 3)
    assert escaping.escaping
    assert escaping.best.features["holes"] == min(c.features["holes"] for c in escaping.candidates)
    assert not decide(13, 3).escaping
    assert not decide(14, 2).escaping


def test_a_wrong_argument_is_answered_with_what_to_write():
    model = BoardData("research", 1)
    ai = TetrisAI(model, depth=1)
    decision = ai.decide()
    for call, given, advice in (
        (model.press, "space", "unknown key 'space'.*hard_drop"),
        (model.place, decision, r"not this Decision.*place\(decision.best\)"),
        (decision.reason, 1, r"not this int.*candidates\[1\]"),
        (ai.replies, decision, r"replies\(decision.best\)"),
    ):
        with pytest.raises(InputError, match=advice):
            call(given)
