"""The attack features and the network, against their slow, obvious versions."""

import pytest
from helpers import TSD
from twins import MIXABLE_FEATURES

from tetris_ai import TetrisAI
from tetris_core.rules.pieces import Piece
from tetris_model import BoardData

TST = "##........\n#.........\n#.########\n#..#######\n#.########"


def mirrored(text):
    return "\n".join(row[::-1] for row in text.split())


@pytest.mark.parametrize("flip", [str, mirrored])
@pytest.mark.parametrize(
    ("board", "expected"),
    [
        (TSD, {"double_slots": 1, "double_rows": 2, "t_notches": 0}),
        ("##........\n#...####.#\n##.#######", {"double_slots": 1, "double_rows": 1}),
        ("#...######\n##.#######", {"t_notches": 1, "double_slots": 0, "tetris_rows": 1}),
        (TST, {"triple_slots": 1, "triple_rows": 3, "triple_bases": 0}),
        ("#.########\n#..#######\n#.########", {"triple_bases": 1, "triple_slots": 0}),
        ("#########.\n" * 12, {"tetris_rows": 4, "danger": 16}),
    ],
)
def test_set_ups_are_found_either_way_round(board, expected, flip):
    model = BoardData.from_text(flip(board), "O", "research")
    out_of_the_way = 6 if flip is str else 2
    (candidate,) = [
        c for c in TetrisAI(model, dict.fromkeys(expected, 1), 1).decide().candidates if c.x == out_of_the_way
    ]
    assert candidate.features == expected


def test_the_move_features_agree_with_what_the_model_then_does():
    model, seen = BoardData("modern", seed=1), set()
    player, describer = (
        TetrisAI(model, "attacker", beam=10),
        TetrisAI(model, dict.fromkeys(MIXABLE_FEATURES, 0), 1),
    )
    for _ in range(70):
        for candidate in describer.decide().candidates:
            game, locks = model.copy(), []
            game.on_lock.append(locks.append)
            game.place(candidate, verify=False)
            clear = locks[0].clear
            expected = {
                "attack": clear.attack(game.rules.rule_set.attack),
                "burned_lines": clear.lines * (not clear.difficult),
                "wasted_t": candidate.piece == Piece.T and not (clear.spin == 2 and clear.lines >= 2),
                "back_to_back": game.state.back_to_back > 0,
                "t_in_hold": game.hold == Piece.T,
            }
            assert {name: candidate.features[name] for name in expected} == expected
            seen |= {name for name, value in expected.items() if value}
        model.place(player.decide().best)
    assert len(seen) == 5
