import math
import pickle
import random
from collections import Counter

import oracle
import pytest

from tetris_ai import TetrisAI
from tetris_core.explain.look_ahead import first_rival
from tetris_core.explain.outlook import Prospect, Trouble, find_misfit, lead
from tetris_core.game.bitboard import count_holes
from tetris_core.game.placements import legal_steps
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.requests import MoveRequest, ReasonRequest
from tetris_play.agents.search import SearchAgent


def with_piece(end, piece):
    return end._replace(queue=(piece,), active=end.spawned(piece), hold_spent=True)


def can_keep_clean(end, piece):
    seen = with_piece(end, piece)
    return any(count_holes(seen.play(s).after.stack) <= count_holes(end.stack) for s in legal_steps(seen))


@pytest.mark.parametrize(
    ("strategy", "rules"),
    [("neural", "classic"), ("neural", "modern"), ("striker", "modern"), ("digger", "modern")],
)
def test_the_pieces_named_make_up_the_gap_and_their_trouble_is_on_the_boards(strategy, rules):
    rng = random.Random(strategy)
    ai = TetrisAI(BoardData(rules), strategy, 2)
    troubles = Counter()
    for number in range(80):
        if number % 8 == 0 or ai.model.ending:
            ai.model = BoardData.from_text(oracle.random_board(rng, 6), "", rules, number)
            if strategy == "digger":
                ai.model = BoardData(make_rules(rules, mode="cheese"), number)
        decision = ai.decide()
        for other in decision.candidates[1:12:5]:
            reason = decision.reason(other)
            assert not reason.lacks_outlooks
            if not reason.misfit:
                assert "After" not in reason.plain
                continue
            trouble, pairs = reason.misfit
            troubles[trouble] += 1
            assert sum(each.chance for each in reason.outlooks[1]) == pytest.approx(1)
            assert sum(lead(*pair) for pair in pairs) >= 0.25 * reason.loss.network_gap > 0
            for ours, theirs in pairs:
                assert theirs.score < ours.score
                assert f" {ours.piece.name}" in reason.plain
                if trouble == Trouble.MUST_COVER:
                    assert can_keep_clean(reason.ends[0], ours.piece)
                    assert not can_keep_clean(reason.ends[1], ours.piece)
                if trouble == Trouble.NO_CLEAR:
                    assert with_piece(reason.ends[0], ours.piece).play(ours.move.step).cleared_rows
                    assert not with_piece(reason.ends[1], ours.piece).play(theirs.move.step).cleared_rows
            assert set(pairs[0][0].move.placement.cells) <= reason.lit[0]
        if decision.best:
            ai.model.place(decision.best)
    assert troubles.total() > 20
    assert troubles[Trouble.MUST_COVER] + troubles[Trouble.NO_CLEAR] > 0


def outlook(**scores):
    seen = BoardData(seed=1).snapshot()
    move = seen.play(legal_steps(seen)[0])
    found = [Prospect(Piece[name], 1 / 7, scores.get(name, 0.0), move) for name in "IOTSZJL"]
    return tuple(each._replace(move=None) if each.score == -math.inf else each for each in found)


def test_the_pieces_that_lose_most_are_named():
    misfit = find_misfit(outlook(), outlook(S=-3, Z=-4, T=-0.1), gap=1)
    assert [ours.piece for ours, _ in misfit.pairs] == [Piece.Z, Piece.S]


def test_a_piece_that_tops_out_is_named_for_it():
    assert find_misfit(outlook(), outlook(O=-math.inf, S=-3), gap=1).trouble == Trouble.TOPS_OUT


@pytest.mark.parametrize("scores", [{"S": -1}, {"S": -7, "Z": 7}, dict.fromkeys("IOTSZJL", -1)])
def test_no_piece_is_named_unless_a_few_bear_the_gap_out(scores):
    assert find_misfit(outlook(), outlook(**scores), gap=1) is None


def test_a_decision_travels_with_its_rivals_reason_and_others_come_on_request():
    agent = SearchAgent(make_player("neural"))
    seen = BoardData.from_text("##..#.####\n###.######", "TS", "classic").snapshot()
    *_, answer = agent.think(MoveRequest(seen))
    assert answer.rank_moves is None
    decision = pickle.loads(pickle.dumps(answer))
    assert decision.reason(decision.candidates[first_rival(decision.candidates)]).outlooks
    assert decision.look_ahead

    worst = decision.reason(decision.candidates[-1])
    assert worst.lacks_outlooks
    (whole,) = agent.think(ReasonRequest(worst))
    direct = agent.ai.decide(seen)
    assert whole.outlooks == direct.reason(direct.candidates[-1]).outlooks
    assert pickle.loads(pickle.dumps(direct)).best == direct.best
