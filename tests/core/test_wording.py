"""Reasons and names as a player reads them. No test here depends on a network's weights."""

import pytest
from helpers import TSD

from tetris_core.explain.names import pair_texts, step_in_brief
from tetris_core.explain.reasons import Cause, Gap, Loss
from tetris_core.explain.wording import Reason
from tetris_core.game.placements import legal_steps
from tetris_core.rules.scoring import Clear
from tetris_core.rules.spins import Spin
from tetris_model import BoardData


@pytest.mark.parametrize(
    ("name", "values", "texts"),
    [
        ("death_chance", (0.06625, 0.06324), ("6.6%", "6.3%")),
        ("expected_attack", (24.71, 24.7), ("24.71", "24.70")),
        ("tempo", (0.8853, 1.065), ("0.9", "1.1")),
        ("holes", (1200.0, -2.0), ("1,200", "−2")),
    ],
)
def test_two_values_have_the_fewest_decimals_that_tell_them_apart(name, values, texts):
    assert pair_texts(name, *values) == texts


def test_an_attackers_reason_is_a_players():
    against = (Gap("tempo", 1.065, 0.8853, 0.18), Gap("death_chance", 0.06324, 0.06625, 0.06))
    loss = Loss(Cause.TERMS, against, later_clear=Clear(2, Spin.FULL))
    assert Reason(loss).text == (
        "Move 2 takes the T-spin double later and is in more danger if attacked (6.6% against 6.3%)."
    )


def test_a_spin_is_named_without_its_row():
    def doubles(board):
        seen = BoardData.from_text(board, "TOO", "modern").snapshot()
        return [step_in_brief(seen, step) for step in legal_steps(seen) if seen.play(step).clear.lines == 2]

    (name,) = doubles(TSD)
    assert name.endswith("nose down, T-spin double")
