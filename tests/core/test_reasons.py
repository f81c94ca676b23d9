import random
from dataclasses import replace

import oracle
import pytest
from helpers import TSD, play
from twins import COMPILED_RULES

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.explain.names import move_in_brief
from tetris_core.rules import make_rules
from tetris_core.strategy.features import describe
from tetris_core.strategy.reading import bundled_strategies
from tetris_core.strategy.value import Strategy
from tetris_model import BoardData

PLAIN_WORDS = {"death": ("tops out",), "death_chance": ("danger if attacked", "safer"), "tempo": (" later",)}
TETRIS_READY = "#########.\n" * 4


def leads(best, other):
    ours, theirs = best.contributions, other.contributions
    return {name: ours.get(name, 0) - theirs.get(name, 0) for name in ours | theirs}


def candidate(decision, brief):
    (found,) = [each for each in decision.candidates if move_in_brief(each) == brief]
    return found


@pytest.mark.parametrize("strategy", sorted(set(bundled_strategies()) - {"neural", "nes"}))
def test_the_first_term_cited_contributed_most_to_the_gap(strategy):
    """300 positions for each strategy, half from its own play and half from random boards."""
    rng, cited = random.Random(strategy), 0
    ai = TetrisAI(BoardData(), strategy, 1)  # one, since a network is slow to load
    for rules in list(COMPILED_RULES) * 5:
        model = BoardData(
            make_rules(rules, previews=rng.choice([2, 5] if rules == "modern" else [0, 1, 1]), height=12),
            rng.randrange(999),
        )
        ai.model = model
        ai.depth = rng.choice([1, 2, 2])
        for number in range(20):
            if number >= 10 or model.ending:
                ai.model = model = BoardData.from_text(oracle.random_board(rng, 9), "", model.rules, number)
            decision = ai.decide()
            for other in {
                each.step: each for each in (*decision.candidates[1:2], *decision.candidates[1:][-1:])
            }.values():
                reason, lead = decision.reason(other), leads(decision.best, other)
                if decision.best.score - other.score < 1e-9:
                    assert reason.terms == ()
                    assert "ties" in reason.text
                    continue
                assert lead[reason.terms[0]] == max(lead.values())
                assert [lead[name] for name in reason.terms] == sorted(
                    (lead[name] for name in reason.terms), reverse=True
                )
                for name in reason.terms:
                    words = (*PLAIN_WORDS.get(name, ()), describe(name).name_in_words)
                    assert any(each in reason.text for each in words)
                if min(lead.values()) < -1e-9 and reason.terms[0] != "death":
                    assert lead[reason.terms[-1]] == min(lead.values())
                    assert ("next piece" in reason.text) == (decision.depth == 2)
                cited += 1
            if decision.best:
                model.place(decision.best)
    assert cited > 300


def test_equal_holes_are_not_blamed_when_row_transitions_decided():
    decision = TetrisAI(play(BoardData("classic", seed=3), 12, "dellacherie", 2)).decide()
    reason = decision.reason(decision.candidates[1])
    assert reason.terms == ("row_transitions", "wells")
    assert reason.text == (
        "After the next piece, move 2 has more row transitions (44 against 42). "
        "It scores better on wells (0 against 1)."
    )


def test_a_clear_that_comes_a_piece_later_is_not_called_missed():
    model = BoardData.from_text(TETRIS_READY + "########.#", "IIO", "classic", previews=1)
    decision = TetrisAI(model, {"lines": 5, "landing_height": -1, "holes": -1}).decide()
    for other in decision.candidates[1:]:
        takes_it = any(move.clear.lines == 4 for move in other.moves)
        assert ("no tetris" in decision.reason(other).text) == (not takes_it)
    assert any(each.moves[1].clear.lines == 4 for each in decision.candidates[1:])


def test_a_missed_spin_is_named():
    decision = TetrisAI(BoardData.from_text(TSD, "TOO", "modern"), {"attack": 1}, 1).decide()
    assert (
        decision.reason(decision.candidates[1]).text
        == "Move 2 has no T-spin double in its plan (attack: 2 against 4)."
    )


@pytest.mark.parametrize(
    ("rules", "queue", "other", "broken_by"),
    [
        ("research", "O", "O at 2–3", "further left"),
        ("research", "T", "T at 1–3, nose down", "fewer clockwise turns"),
        ("modern", "OI", "hold, I at 1", "without a hold"),
    ],
)
def test_a_tie_is_called_one_with_what_broke_it(rules, queue, other, broken_by):
    decision = TetrisAI(BoardData.from_text("", queue, rules), {"lines": 1}, 1).decide()
    reason = decision.reason(candidate(decision, other))
    assert "ties with move 1" in reason.text
    assert broken_by in reason.text
    assert reason.terms == ()


def test_a_tie_by_another_order_says_that_the_board_is_the_same():
    decision = TetrisAI(BoardData.from_text("", "OIT", "modern")).decide()
    same = [
        each
        for each in decision.candidates[1:]
        if each.moves[1].after.stack == decision.best.moves[1].after.stack
    ]
    assert "ties with move 1: their plans reach the same board" in decision.reason(same[0]).text


def test_a_reward_for_what_is_usually_penalised_is_said_and_replies_are_called_so():
    ai = TetrisAI(BoardData.from_text("", "O", "research"), {"bumpiness": 1}, 1)
    decision = ai.decide()
    reason = replace(decision.reason(decision.candidates[-1]), replies=True)
    assert reason.text == "Reply 9 has less bumpiness (2 against 4; this strategy rewards more)."


def test_a_death_is_the_whole_reason():
    decision = TetrisAI(BoardData.from_text("#.#.#.#...\n" * 3, "OO", "classic", height=4)).decide()
    reason = decision.reason(decision.candidates[-1])
    assert reason.terms == ("death",)
    assert "tops out" in reason.text


def test_escape_is_named_where_it_overrules_the_score():
    model = BoardData.from_text("\n".join(["#.#####.#."] + ["######.##."] * 14), "S", "research")
    model.state.hole_streak = 3
    decision = TetrisAI(model, Strategy("careless", {"holes": 1.0}, escape=True), 1).decide()
    assert decision.candidates[-1].score > decision.best.score
    assert "escape puts first" in decision.reason(decision.candidates[-1]).text


def test_the_best_has_no_reason():
    decision = TetrisAI(BoardData(seed=1)).decide()
    with pytest.raises(InputError, match="other than the best"):
        decision.reason(decision.best)


def test_no_two_moves_of_a_position_read_alike():
    rng = random.Random(1)
    for seed in range(100):
        model = BoardData.from_text(oracle.random_board(rng, 10), "", "modern", seed)
        briefs = [move_in_brief(each) for each in TetrisAI(model, depth=1).decide().candidates]
        assert len(set(briefs)) == len(briefs)


@pytest.mark.parametrize("rules", COMPILED_RULES)
def test_a_perfect_clear_is_called_one(rules):
    best = TetrisAI(BoardData.from_text(TETRIS_READY, "I", rules), depth=1).decide().best
    assert move_in_brief(best) == "I at 10, perfect clear"
