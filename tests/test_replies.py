import random
import statistics

import oracle
import pytest

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_model import BoardData


def position(rules, previews, seed=1):
    board = oracle.random_board(random.Random(seed), 4)
    return BoardData.from_text(board, "", make_rules(rules, previews=previews, height=8), seed)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("rules", "previews"), [("research", 1), ("classic", 0), ("modern", 1), ("modern", 5)]
)
def test_a_candidates_score_is_its_best_replys_or_their_mean(rules, previews, compiled):
    ai = TetrisAI(position(rules, previews), "dt10", compiled=compiled)
    for candidate in ai.decide().candidates[:6]:
        replies = ai.replies(candidate)
        assert [each.score for each in replies] == sorted((each.score for each in replies), reverse=True)
        for reply in replies:
            assert sum(term.value * term.weight for term in reply.terms) == pytest.approx(reply.score)
            assert ai.replies(reply) == []
        if candidate.averaged_pieces:
            bests = [ai.replies(candidate, piece)[0].score for piece in candidate.averaged_pieces]
            assert candidate.score == pytest.approx(statistics.mean(bests))
        else:
            assert (replies[0].step, replies[0].score) == (
                candidate.follow_up[0],
                pytest.approx(candidate.score),
            )
            assert replies[0].contributions == pytest.approx(candidate.contributions)


def test_a_deeper_plan_opens_level_by_level():
    ai = TetrisAI(position("modern", 5), "dt10", 3)
    best = ai.decide().best
    second = ai.replies(best)[0]
    third = ai.replies(second)[0]
    assert ((second.step, third.step), third.score) == (best.follow_up, pytest.approx(best.score))


def test_a_piece_in_view_cannot_be_guessed_at_and_depth_1_has_no_replies():
    ai = TetrisAI(position("research", 1), depth=1)
    assert ai.replies(ai.decide().best) == []
    with pytest.raises(InputError, match="not in view"):
        ai.replies(ai.decide().best, Piece.T)
