"""The coach on games under TETR.IO's rules."""

from tetris_core.explain.reasons import surely_dies
from tetris_core.game.movement import Placement
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.goals import hint_player
from tetris_lab.coach.judging import review_game
from tetris_lab.replay import Recorder
from tetris_model import BoardData
from tetris_play.agents.factory import make_local_agent

LEAGUE = make_rules("tetrio", mode="versus")


def reviewed(board, queue, incoming, at):
    model = BoardData.from_text(board, queue, LEAGUE, seed=1)
    model.pieces = 20  # past the opener phase
    model.receive_garbage(incoming, hole=0)
    recorder = Recorder(model)
    model.place(at)
    return review_game(recorder.replay())


def test_league_judges_where_any_piece_can_spin():
    assert hint_player(LEAGUE).strategy.name == "league"
    assert hint_player(make_rules("tetrio-s1", mode="versus")).strategy.name == "versus"


def test_a_death_by_a_spike_is_called_one():
    review = reviewed("#########.\n" * 15, "IOTSZJ", 8, Placement(Piece.I, 0, 0, 15))
    (verdict,) = review.verdicts
    assert verdict.grade == "blunder"
    assert verdict.reason == "tops out as the pending garbage rises"
    assert verdict.best.lines == 4


def test_no_move_is_faulted_where_the_pending_garbage_kills_them_all():
    board = ".#.#######\n#.#.######\n" * 9
    review = reviewed(board, "OOOOOO", 20, Placement(Piece.O, 0, 4, 18))
    assert surely_dies(review.verdicts[0].best)
    assert not review.verdicts[0].flagged
    verdict = review.verdicts[0]
    choice = make_local_agent(verdict.judge).ai.choose(verdict.played.position).best
    (best,) = reviewed(board, "OOOOOO", 20, choice.placement).verdicts
    assert best.remark == "Every move tops out here."


def test_the_post_mortem_names_a_spike():
    model = BoardData(LEAGUE, seed=1)
    recorder = Recorder(model)
    model.receive_garbage(30)
    while not model.ending:
        model.drop_down()
    assert review_game(recorder.replay()).post_mortem.cause == "spike"


def test_near_the_top_a_fault_is_told_by_its_risk_and_not_by_its_attack():
    board = "######....\n" + "######.###\n#######.##\n" * 7
    (verdict,) = reviewed(board, "IOTSZJ", 0, Placement(Piece.I, 0, 0, 15)).verdicts
    assert verdict.fault_kind == FaultKind.DANGER
    assert "attack" not in verdict.reason
    assert verdict.remark == "This near the top, the cost is the risk of topping out."
