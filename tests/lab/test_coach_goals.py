"""Judging by the game's goal. benchmarks/coach.py has the rates over many games."""

import pickle
from functools import cache

import pytest
from helpers import TSD
from opener_games import played_out

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.game.events import Ending
from tetris_core.game.movement import Key
from tetris_core.game.placements import legal_steps
from tetris_core.rules import make_rules
from tetris_lab.coach.cost import Cost
from tetris_lab.coach.exemptions import Excuse
from tetris_lab.coach.export import leanings_in_words
from tetris_lab.coach.goals import GOALS, Unit, checker_for, goal_for, goal_of, goals_offered, hint_player
from tetris_lab.coach.judging import DecisionRequest, RegradeRequest, review_game
from tetris_lab.coach.plans import best_plan
from tetris_lab.coach.review import Verdict, grade_for
from tetris_lab.openers.reading import bundled_openers
from tetris_lab.replay import Recorder, parse_replay, save_replay
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.factory import make_local_agent

TALL_WELL = "####......\n" + "#########.\n" * 7  # too tall for a perfect clear


def position(board, queue, mode="marathon", lines=0, rules="modern"):
    model = BoardData.from_text(board, queue, make_rules(rules, mode=mode), seed=1)
    model.lines = lines
    return model


def step_at(model, x, rotation=0):
    """The straight drop of the current piece."""
    steps = legal_steps(model.snapshot(), straight=True)
    return next(step for step in steps if (step.placement.x, step.placement.rotation) == (x, rotation))


def played(model, *drops):
    recorder = Recorder(model)
    for drop in drops:
        model.place(*step_at(model, *drop))
    return recorder.replay()


def game_by(player, rules, pieces):
    model = BoardData(rules, seed=3)
    recorder = Recorder(model)
    for _ in make_local_agent(player).play_on(model, pieces):
        pass
    return recorder.replay()


@cache
def buried_well():
    """A Sprint in which an O covers the well, with an I in view."""
    return review_game(played(position(TALL_WELL, "OIJLTS", "sprint"), (8,)))


@pytest.mark.parametrize(
    ("rules", "mode", "goal"),
    [
        ("modern", "sprint", "sprint"),
        ("modern", "ultra", "points"),
        ("classic", "ultra", "tetrises"),
        ("modern", "dig", "dig"),
        ("modern", "cheese", "dig"),
        ("modern", "versus", "win"),
        ("modern", "survival", "survive"),
        ("research", "sprint", "textbook"),
    ],
)
def test_the_mode_sets_the_goal_and_its_hints_are_never_faulted(rules, mode, goal):
    rules = make_rules(rules, mode=mode)
    assert goal_for(rules) is goals_offered(rules)[0] is GOALS[goal]
    review = review_game(game_by(hint_player(rules), rules, 4))
    assert review.goal.name == goal
    assert review.counts["best"] == 4


@pytest.mark.parametrize(
    ("rules", "strategy", "goal"),
    [("modern", "striker", "attack"), ("modern", "dt20", "survive"), ("classic", "stacker", "tetrises")],
)
def test_a_marathon_is_judged_for_what_its_player_played_for(rules, strategy, goal):
    assert hint_player(make_rules(rules)) is None
    replay = game_by(make_player(strategy), rules, 60)
    choice = goal_of(replay)
    assert choice.goal.name == goal
    assert f"of the {sum(move.lines for move in replay.moves)} lines" in choice.why


def test_a_named_judge_judges_alone_and_research_keeps_its_own():
    sprint = buried_well().replay
    assert review_game(sprint, "lee", 1).judge == "lee at depth 1"
    assert review_game(sprint, "lee").goal is None
    assert review_game(sprint, depth=1).judge == "dellacherie at depth 1"
    assert review_game(sprint, depth=2, goal="sprint").judge == "sprinter at depth 2"
    assert review_game(sprint, goal="survive").why == "You chose this goal."
    with pytest.raises(InputError, match="give one"):
        review_game(sprint, "lee", goal="dig")
    research = parse_replay("1,O,4,0,0\n2,S,1,0,0\n3,I,3,0,0")
    losses = [[v.loss for v in review_game(research, name).verdicts] for name in (None, "dellacherie")]
    assert losses[0] == losses[1] != [0, 0, 0]


def test_a_sprint_may_keep_a_clean_well_for_an_i():
    review = review_game(played(position(TALL_WELL, "OOLIJT", "sprint"), (4,)))
    assert not review.verdicts[0].flagged
    assert not any(x == 9 for x, _ in review.verdicts[0].best.cells)


def test_a_fault_is_confirmed_and_shown_with_both_lines_and_its_cost():
    (verdict,) = buried_well().verdicts
    assert verdict.grade == "blunder"
    assert verdict.confirmed
    assert verdict.judge == checker_for(
        GOALS["sprint"].checks[-1], buried_well().replay.start.rules.previews + 1
    )
    assert verdict.reason == "covers a hole in column 10"
    assert verdict.remark.endswith(f"This move costs about as much as {round(verdict.loss)} holes.")
    assert min(len(verdict.played_line), len(verdict.best_line)) >= 5
    assert pickle.loads(pickle.dumps(buried_well())).to_json() == buried_well().to_json()


def test_the_decision_behind_a_verdict_holds_its_two_moves_once():
    (verdict,) = buried_well().verdicts
    (decision,) = make_local_agent(verdict.judge).think(DecisionRequest(verdict))
    assert decision.best == verdict.best
    assert verdict.played in decision.candidates
    assert len(decision.candidates) == len(legal_steps(decision.snapshot))


def test_a_second_try_is_judged_as_the_first_was():
    review = buried_well()
    agent = make_local_agent(review.goal.judge(review.replay.start.rules))
    steps = (review.verdicts[0].played.step, review.verdicts[0].best.step)
    requests = (RegradeRequest(review.replay, 0, step, review.hole_cost, review.goal) for step in steps)
    again, better = (next(agent.think(request)) for request in requests)
    assert again.loss == review.verdicts[0].loss
    assert not better.flagged


def test_the_players_own_line_counts_where_the_beam_drops_it():
    replay = game_by(make_player("striker"), "modern", 12)
    narrow = make_player("striker", 6, beam=1)
    agent = make_local_agent(narrow)
    gains = []
    for index in range(1, 7):
        seen = replay.game_at(index).snapshot()
        steps = [move.step for move in replay.moves[index:]]
        plan = best_plan(agent, narrow, seen, steps)
        gains.append(plan.score - agent.ai.judge(steps[0], seen).score)
        assert plan.score == pytest.approx(sum(plan.contributions.values()))
        assert plan.step == steps[0]
    assert min(gains) >= 0 < max(gains)


@pytest.mark.parametrize("judge", [{}, {"goal": "attack"}, {"strategy": "attacker", "depth": 3}])
def test_the_move_that_finishes_is_never_faulted(judge):
    replay = played(position("#..#######\n" + "#.####.###\n" * 2, "OTTTTT", "sprint", lines=39), (1,))
    assert replay.ending == Ending.FINISHED
    (verdict,) = review_game(replay, **judge).verdicts
    assert verdict.grade == "best"
    assert verdict.remark == "It finishes the race."


def test_near_the_finish_only_pieces_count():
    (hole, _) = review_game(played(position(TALL_WELL, "SIOOOO", "sprint", lines=36), (0,), (9, 1))).verdicts
    assert (hole.reason, hole.cost) == ("puts off the finish", Cost(Unit.PIECES, 1, 1))  # by a hold
    review = review_game(played(position(TALL_WELL, "SIOOOO", "sprint", 36, "classic"), (0,), (9, 1)))
    assert [verdict.excuse for verdict in review.verdicts] == [Excuse.QUICKEST, Excuse.FINISH]


def test_a_race_has_missed_only_a_perfect_clear_that_ends_it_sooner():
    def review(lines):
        return review_game(played(position("######....\n" * 2, "OOSZSZ", "sprint", lines), (0,)))

    assert [len(review(lines).missed_clears) for lines in (10, 38, 39)] == [0, 1, 0]
    (verdict,) = review(38).verdicts
    assert verdict.reason == "puts off the finish"
    assert len(verdict.best_line) == 2


def test_a_gap_that_a_piece_can_slide_into_is_an_overhang():
    seen = position("", "SJLOTI", "sprint")
    ai = TetrisAI(seen, "sprinter", 2)
    overhang = ai.judge(step_at(seen, 0))
    clean = ai.judge(step_at(position("", "JLOTI"), 0)._replace(hold=True))
    verdict = Verdict(seen.stack, overhang, clean, 1.0, 2, goal=GOALS["sprint"])
    assert verdict.reason.endswith("leaves an overhang in column 3")


def test_attack_has_a_lower_line_for_an_inaccuracy_alone():
    assert [grade_for(0.15, GOALS[name]) for name in ("points", "sprint")] == ["inaccuracy", "good"]
    assert grade_for(0.59, GOALS["points"]) == "inaccuracy"


def test_when_time_runs_out_only_points_count():
    def last_move(queue, x):
        replay = played(position(TALL_WELL, queue, "ultra"), (x,))
        replay.ending = Ending.FINISHED
        return review_game(replay).verdicts[0]

    assert last_move("OOSZIT", 8).excuse == Excuse.OUT_OF_TIME
    assert last_move("OISZOT", 8).remark == "This move costs 800 points before time runs out."


@pytest.mark.parametrize(("mode", "unit"), [("ultra", Unit.POINTS), ("versus", Unit.ATTACK)])
def test_a_ruined_t_spin_costs_in_the_goals_unit(mode, unit):
    (verdict,) = review_game(played(position(TSD, "OTSZSZ", mode), (2,))).verdicts
    assert verdict.cost.unit == unit
    assert "gives up a T-spin double" in verdict.reason


def test_pending_garbage_makes_a_slow_move_cost_the_game():
    model = position("#########.\n" * 12, "OIOSZS", "versus")
    recorder = Recorder(model)
    model.receive_garbage(7)
    model.place(*step_at(model, 8))
    (verdict,) = review_game(recorder.replay()).verdicts
    assert verdict.grade == "blunder"
    assert verdict.best.lines == 4


def test_a_buried_garbage_hole_costs_pieces():
    model = BoardData(make_rules("modern", mode="dig"), seed=2)
    recorder = Recorder(model)
    model.place(TetrisAI(model, "digger", 2).decide().candidates[-1])
    (verdict,) = review_game(recorder.replay()).verdicts
    assert verdict.flagged
    assert verdict.cost.unit == Unit.PIECES


@pytest.mark.parametrize("name", ["tki", "dt-cannon", "perfect-clear"])
def test_a_standard_opener_is_never_faulted(name):
    opener = bundled_openers()[name]
    for variant, goal in ((opener.variants[0], None), (opener.variants[0].mirror, "survive")):
        review = review_game(played_out(variant, make_rules("modern")), goal=goal)
        assert review.counts["best"] == len(review.verdicts) >= 7
        assert review.goal.name == (goal or "attack")


def test_a_perfect_clear_is_never_faulted_and_a_missed_one_is_pointed_out(lab, tmp_path):
    board = "######....\n" * 2
    made = review_game(played(position(board, "OOSZSZ"), (6,), (8,)), goal="survive")
    assert [v.excuse for v in made.verdicts] == [Excuse.PERFECT_CLEAR] * 2
    assert made.missed_clears == []

    save_replay(played(position(board, "OOSZSZ"), (6,), (0,), (2,)), tmp_path / "missed.replay")
    report = lab.json("review", "missed.replay")
    assert report["moves"][0]["excuse"] == "clear_in_view"
    (missed,) = report["missed_perfect_clears"]
    assert missed["frame"] == 2
    assert [move["piece"] for move in missed["line"]] == ["O"]
    assert "Piece 2 could have made a perfect clear.\nO at 9–10" in lab.text("review", "missed.replay")


def test_finesse_is_reported_where_the_replay_has_keys(lab, tmp_path):
    assert buried_well().finesse is None
    replay = played(position("", "OOSZSZ"), (0,), (4,))
    replay.moves[0] = replay.moves[0]._replace(presses=(Key.LEFT,) * 4 + (Key.HARD_DROP,))
    replay.moves[1] = replay.moves[1]._replace(presses=(Key.HARD_DROP,))
    save_replay(replay, tmp_path / "keys.replay")
    finesse = lab.json("review", "keys.replay")["finesse"]
    assert finesse["faults"] == 3
    assert finesse["keys_per_piece"] == 3
    assert [fault["fewest"] for fault in finesse["faulty_pieces"]] == [["das_left", "hard_drop"]]
    assert "3 extra keys (finesse faults), and 3.00 keys a piece." in lab.text("review", "keys.replay")


def test_analyze_mentions_a_perfect_clear_in_view(lab):
    board = "v115@9gilEeR4glRpDeR4wwg0RpCeBtxwi0DeBtwwJeAgH"
    text = lab.text("analyze", board, "--queue", "IJOZIL", "--rules", "modern")
    assert "A perfect clear is in view, in 4 pieces" in text


def test_leanings_hold_though_different_searches_judged_the_moves():
    review = review_game(game_by(make_player("lee", 1), "modern", 20), goal="survive")
    assert len({verdict.depth for verdict in review.verdicts if verdict.diverges}) == 2
    assert all(pairs.names == tuple(review.leanings()) for pairs in review.features if pairs)
    assert leanings_in_words(review).startswith("Where the played move differs")


def test_a_hole_is_named_even_where_the_better_move_makes_one_too():
    ai = TetrisAI(position("###...####", "Z"), "dellacherie", 1)
    sealing, other = (ai.judge(step_at(ai.model, x)) for x in (3, 7))
    good = Verdict(sealing.position.stack, sealing, other, 0.01, 1, goal=GOALS["win"])
    assert "column 4" in good.reason
    assert good.hole_remark == "That costs little: the judge's own move leaves as many holes."
    best = good._replace(best=sealing, loss=0.0)
    assert best.hole_remark.startswith("It covers a hole in column 4. That costs little")


def test_a_game_does_not_turn_at_the_piece_that_ends_it():
    model = BoardData.from_text("", "O" * 9, make_rules("classic", height=6))
    recorder = Recorder(model)
    while not model.ending:
        model.place(*step_at(model, 4))
    review = review_game(recorder.replay(), goal="textbook")
    assert review.post_mortem.turned_at < len(review.verdicts) - 1
