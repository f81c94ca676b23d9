"""Each claim of a summary is checked against the boards, as sets of cells."""

import random
from collections import Counter

import oracle
import pytest
from helpers import TSD
from summary_oracle import NES_KINDS, Plan, check

from tetris_ai import TetrisAI
from tetris_core.rules import make_rules
from tetris_core.strategy.reading import bundled_strategies
from tetris_core.summary.claims import Kind
from tetris_model import BoardData

LONGEST = 80  # characters
FAULTS = (Kind.HOLE, Kind.FORCED_HOLE, Kind.COVERS_FOR_NOW)


def checked_kinds(candidate):
    plan, claims = Plan(candidate), candidate.claims
    kinds = [claim.kind for claim in claims]
    for claim in claims:
        check(plan, claim)
    assert len(set(kinds)) == len(kinds) in (1, 2)
    assert candidate.summary.startswith(candidate.piece.name + " ")
    assert len(candidate.summary) <= LONGEST, candidate.summary
    if not plan.is_mended(plan.made):
        assert set(kinds) & {*FAULTS, Kind.MAKES_T_SLOT, Kind.TOPS_OUT}, "a hole that stays goes unsaid"
    if plan.rows[0]:
        assert kinds[0] in (Kind.CLEARS, Kind.DIGS, Kind.TOPS_OUT)
    return kinds


def decisions(strategy, rules, rng, moves, depth):
    """The strategy's own play, with garbage now and then, and afterwards its play on random boards."""
    model = BoardData(rules, rng.randrange(999))
    ai = TetrisAI(model, strategy, depth, beam=8 if depth > 2 else None)
    for number in range(moves):
        if model.check_game_over() or (number > 0.7 * moves and number % 3 == 0):
            text = oracle.random_board(rng, rules.height - 2, rules.width)
            ai.model = model = BoardData.from_text(text, "", rules, number)
        if rules.rule_set.attack and rng.random() < 0.05:
            model.receive_garbage(2)
        decision = ai.decide()
        if decision.best:
            yield decision
            model.place(decision.best)


def test_every_claim_is_true_of_the_boards_and_every_kind_occurs():
    rng, kinds, positions = random.Random(0), Counter(), 0
    games = [
        (strategy, rules, 35, 2)
        for strategy in bundled_strategies()
        if strategy != "nes"
        for rules in (make_rules("classic", height=12), make_rules("modern"))
    ]
    games += [(strategy, make_rules("modern"), 150, 4) for strategy in ("striker", "stacker", "attacker")]
    games += [
        ("league", make_rules("tetrio"), 200, 4),
        ("digger", make_rules("modern", mode="cheese"), 150, 3),
        ("dt10", make_rules("research", width=6, height=10), 150, 2),
        ("dt10", make_rules("classic", previews=0), 100, 1),
        ("stacker", make_rules("modern", width=13), 100, 2),
        ("random", make_rules("modern", height=10), 100, 1),
    ]
    for strategy, rules, moves, depth in games:
        for decision in decisions(strategy, rules, rng, moves, depth):
            positions += 1
            for candidate in (decision.best, rng.choice(decision.candidates)):
                kinds.update(checked_kinds(candidate))
    assert positions > 2000
    assert set(kinds) == set(Kind) - NES_KINDS


@pytest.mark.parametrize(
    ("board", "queue", "summary"),
    [
        (TSD, "T", "T scores a T-spin double."),
        ("####..####\n" * 2, "O", "O scores a perfect clear."),
        ("##.#######\n" + "##.####.##\n", "I", "I clears a single and opens the hole in column 8."),
    ],
)
def test_sentences(board, queue, summary):
    model = BoardData.from_text(board, queue, "modern", seed=0, previews=0)
    assert TetrisAI(model, "dt10", 1).decide().best.summary == summary


def test_a_perfect_clear_further_on_is_named_though_the_first_piece_has_gone_by_then():
    model = BoardData.from_text("########..\n" * 6, "OOO", "modern", seed=0, previews=2)
    best = TetrisAI(model, "dt10", 3).decide().best
    assert best.summary == "O clears a double, toward a perfect clear in 2 moves."


def test_what_is_cancelled_is_what_the_game_cancels():
    model = BoardData.from_text(TSD, "T", "modern", seed=0)
    model.receive_garbage(6)
    best = TetrisAI(model, "dt10", 1).decide().best
    model.place(best)
    assert model.incoming == 2
    assert best.summary == "T scores a T-spin double and cancels 4 incoming rows."


def test_a_reply_is_summed_up_from_its_own_position():
    ai = TetrisAI(BoardData("classic", seed=3), "dt10", 2)
    replies = ai.replies(ai.decide().best)
    assert replies
    for reply in replies:
        checked_kinds(reply)
