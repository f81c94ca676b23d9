"""The coach under NES rules. The positions are ones that any competent judge sees alike."""

import re
from dataclasses import replace

import pytest
from ngf_captures import encode, film, own_game

from tetris_ai import TetrisAI
from tetris_core.candidate import Navigator
from tetris_core.errors import InputError
from tetris_core.explain.names import move_in_brief
from tetris_core.game import movement
from tetris_core.game.movement import Placement
from tetris_core.game.taps import Hands, Opening
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_drills.drill import Status
from tetris_drills.mistake_drill import MistakeDrill
from tetris_drills.mistakes import mistakes_in
from tetris_lab.coach.fault_kinds import FaultKind, is_one_key_from, tight_leeway
from tetris_lab.coach.hands import GivenHands, hands_of
from tetris_lab.coach.judging import review_game
from tetris_lab.coach.overview import tetris_figures
from tetris_lab.replay import Recorder, save_replay
from tetris_model import BoardData
from tetris_play.agents.factory import make_local_agent

RIGHT_WELL = "#########.\n" * 4
LEFT_WELL = ".#########\n" * 11


def one_move(board, queue, rotation, x, **options):
    model = BoardData.from_text(board, queue, make_rules("nes", **options), seed=1)
    recorder = Recorder(model)
    model.place(movement.landing(model.stack, Placement(Piece[queue[0]], rotation, x, 16)))
    return recorder.replay("human")


def verdict_on(replay, tap_hz=30, reaction_frames=18):
    return review_game(replay, tap_hz=tap_hz, reaction_frames=reaction_frames).verdicts[0]


def test_the_judges_own_game_has_no_faults():
    game = own_game(60, strategy="nes", depth=3, tap_hz=12, reaction_frames=24)
    review = review_game(replace(game, player="AI: nes at depth 3"))
    assert review.goal.name == "score"
    assert review.hands == (12, 24, "recorded", "recorded")
    assert review.counts["best"] == 60
    assert review.finesse is None


def test_an_i_beside_the_well_is_a_misdrop():
    verdict = verdict_on(one_move(LEFT_WELL, "IO", 1, 1, start_level=19))
    assert verdict.kind == FaultKind.MISDROP
    assert verdict.best.lines == 4
    assert "gives up a tetris" in verdict.reason


def test_holes_far_from_any_good_move_are_a_bad_placement_with_a_cost_in_points():
    verdict = verdict_on(one_move("......#...\n" * 3 + RIGHT_WELL, "IO", 0, 6))
    assert verdict.kind == FaultKind.PLACEMENT
    assert verdict.cost.amount == pytest.approx(verdict.best.score - verdict.played.score, abs=50)
    assert f"{verdict.cost.amount:,.0f} points" in verdict.remark


def test_a_loss_is_counted_in_the_points_of_its_level():
    slow, quick = (verdict_on(one_move(RIGHT_WELL, "IO", 1, 4, start_level=level)) for level in (0, 9))
    for verdict, tetris in ((slow, 1200), (quick, 12_000)):
        assert verdict.loss == pytest.approx(2 * (verdict.best.score - verdict.played.score) / tetris)
    assert 0.5 < slow.loss / quick.loss < 2


@pytest.mark.parametrize("level", [0, 9, 18, 29])
def test_holes_in_two_columns_are_a_blunder_at_any_level(level):
    replay = one_move(".#........\n####......\n###.......\n", "ZT", 0, 0, start_level=level)
    assert verdict_on(replay, tap_hz=20, reaction_frames=21).grade == "blunder"


def test_holes_are_faults_even_for_hands_that_have_little_left_to_score():
    verdict = verdict_on(one_move("....##....\n" * 2, "IO", 0, 3, start_level=29), tap_hz=10)
    assert verdict.grade in ("mistake", "blunder")


def test_a_costly_lock_one_tap_short_of_the_wall_is_a_misdrop():
    verdict = verdict_on(one_move("...######.\n" + "#########.\n" * 5, "OS", 0, 1, start_level=29), tap_hz=15)
    assert verdict.best.x == 0
    assert verdict.kind == FaultKind.MISDROP


def test_advice_that_has_only_a_drawback_says_why_it_is_better():
    review = review_game(own_game(120, strategy="lee", start_level=29), tap_hz=12)
    with_drawback = [each for each in review.verdicts if "drawback" in each.advice]
    assert with_drawback
    for verdict in with_drawback:
        assert verdict.advice.startswith(f"{move_in_brief(verdict.best)}, which ")
        assert verdict.advice.endswith(verdict.best.summary)


def test_a_printed_verdict_has_one_figure_and_its_unit(lab, tmp_path):
    save_replay(one_move(RIGHT_WELL, "IO", 0, 6), tmp_path / "nes.replay")
    text = lab.text("review", "nes.replay")
    assert len(set(re.findall(r"[\d,]+ points", text))) == 1
    assert "loss" not in text
    assert "1 piece, 0 lines" in text


def test_a_move_that_risks_the_game_says_so():
    verdict = verdict_on(one_move("#########.\n" * 13, "IO", 1, 5, start_level=19), tap_hz=12)
    before, after = verdict.cost.top_out_chances
    assert after > before
    assert "chance of topping out" in verdict.remark


def blind_game(**options):
    """The judge's game if it never looks at the next piece."""
    model = BoardData(make_rules("nes", **options), seed=3)
    recorder = Recorder(model)
    ai = TetrisAI(model, "nes")
    while model.pieces < 120 and not model.ending:
        model.place(ai.decide(model.snapshot().blind()).best)
    return recorder.replay()


def test_ignoring_the_next_piece_is_a_fault_only_for_hands_that_could_use_it():
    game = blind_game(start_level=19, reaction_frames=60)
    assert not any(review_game(game, tap_hz=30, reaction_frames=60).kinds.values())
    quick = review_game(game, tap_hz=30, reaction_frames=12)
    faults = [verdict for verdict in quick.verdicts if verdict.kind == FaultKind.ADJUSTMENT]
    assert len(faults) > quick.kinds[FaultKind.PLACEMENT]
    for verdict in faults:
        assert verdict.best.position.hands.opening
        assert verdict.best.taps
        assert f"the next piece, {verdict.best.position.previews[0].name}" in verdict.remark


def test_a_tight_finish_is_advised_only_if_it_gains_much():
    game = own_game(150, strategy="dellacherie", start_level=29)
    review = review_game(game, tap_hz=30, reaction_frames=0)
    ai = TetrisAI(BoardData(review.replay.start.rules), "nes")
    passed_over = 0
    for verdict in review.verdicts:
        if verdict.diverges and tight_leeway(verdict.best):
            assert verdict.loss > 0.3
        top = ai.decide(verdict.best.position).best
        passed_over += bool(tight_leeway(top)) and top.step != verdict.best.step
    assert passed_over


@pytest.mark.parametrize(("height", "tap_hz"), [(4, 10), (13, 20), (15, 24)])
def test_the_tap_speed_is_the_slowest_that_reaches_the_locks(height, tap_hz):
    replay = one_move(".#########\n" * (height - 2), "IO", 1, 0, start_level=19)
    assert hands_of(replay).tap_hz == tap_hz
    assert hands_of(replay, GivenHands(12, 30)) == (12, 30, "given", "given")


def test_a_lock_that_the_hands_cannot_reach_is_still_judged():
    verdict = verdict_on(one_move(".#########\n" * 10, "IO", 1, 0, start_level=29), tap_hz=10)
    assert verdict.played.taps is None
    assert verdict.grade == "best"


def test_the_figures_count_tetrises_burn_and_droughts():
    game = own_game()
    move = game.moves[0]

    def moves(piece, *lines):
        return [move._replace(placement=move.placement._replace(piece=piece), lines=each) for each in lines]

    played = moves(Piece.S, *[0] * 12, 1) + moves(Piece.I, 4, 0) + moves(Piece.L, 3, 0) + moves(Piece.I, 4)
    assert tetris_figures(replace(game, moves=played)) == (pytest.approx(8 / 12), 4, 1, 13)


def test_a_mistake_is_a_puzzle_that_is_graded_by_the_same_hands():
    review = review_game(one_move(RIGHT_WELL * 3, "IO", 0, 6), tap_hz=12)
    (mistake,) = mistakes_in(review, lambda move: True)
    assert mistake.state.rules.tap_hz == 12
    (again,) = mistake.regrade_request(mistake.played).answer(make_local_agent(review.verdicts[0].judge))
    assert again.loss == review.verdicts[0].loss
    drill = MistakeDrill(mistake)
    drill.model.on_lock.append(drill.note_lock)
    drill.model.place(mistake.best.placement)
    assert drill.verdict.status == Status.DONE


def test_the_command_reviews_a_recording_with_a_gap(lab, tmp_path):
    shots = [shot for shot in film(own_game()) if not 20 < shot.piece < 30]
    (tmp_path / "game.ngf").write_bytes(encode(shots))
    report = lab.json("review", "game.ngf", "--tap-hz", 15)
    assert len(report["moves"]) == 50
    assert report["hands"]["tap_hz"] == 15
    assert report["gaps"] == [{"after": 20, "pieces": 10}]
    assert "passed over" in report["warnings"][0]
    lab.text("convert", "game.ngf", "--to", "replay", "--out", "game.replay")
    text = lab.text("review", "game.replay", "--reaction-frames", 30)
    for words in ("react in 30 frames", "Tetris rate", "passed over", "misdrop"):
        assert words in text


def test_hands_and_goals_that_do_not_fit_are_refused(lab, tmp_path):
    save_replay(own_game(), tmp_path / "nes.replay")
    assert "must be one of" in lab.error("review", "nes.replay", "--tap-hz", 11)
    assert "judged for score" in lab.error("review", "nes.replay", "--goal", "attack")
    with pytest.raises(InputError, match="only for games under the nes rules"):
        review_game(Recorder(BoardData("modern")).replay(), tap_hz=12)


def test_a_piece_that_was_freed_from_a_blocked_spawn_is_not_judged():
    board = "......#...\n" + "..........\n" * 19
    model = BoardData.from_text(board, "TO", "nes", seed=1)
    model.allow_escape()
    recorder = Recorder(model)
    model.place(Placement(Piece.T, 2, 0, 0))
    review = review_game(recorder.replay("human"))
    assert review.verdicts[0].excuse == "blocked"
    assert review.to_json()["moves"][0]["grade"] == "best"


@pytest.mark.parametrize("judge", ["dellacherie", "random"])
def test_another_judge_can_review_the_game(judge):
    review = review_game(own_game(20), judge, tap_hz=12)
    assert len(review.verdicts) == 20
    assert any(verdict.diverges for verdict in review.verdicts)


def test_an_answer_that_needs_no_adjustment_is_tapped_at_once():
    board = "....##....\n...##.....\n##..##....\n.##..##...\n"
    verdict = verdict_on(one_move(board, "LT", 0, 4, start_level=18), tap_hz=10, reaction_frames=21)
    waited = verdict.best.position._replace(hands=Hands(0, 21, Opening(0, 0)))
    verdict = verdict._replace(best=replace(verdict.best, _navigator=Navigator(waited)))
    assert verdict.best_keys == ["right+cw ×2", "right"]
    assert verdict._replace(kind=FaultKind.ADJUSTMENT).best_keys == ["frame 21: right+cw ×2", "right"]


def test_a_drop_onto_a_roof_is_not_one_key_from_the_tuck_far_below():
    seen = BoardData.from_text("....######\n" + ".......###\n" * 3, "OI", make_rules("nes")).snapshot()
    tuck = Placement(Piece.O, 0, 3, 0)
    assert is_one_key_from(seen, tuck, tuck._replace(x=2))
    assert not is_one_key_from(seen, tuck, tuck._replace(x=4, y=4))
