"""The attack features and the network, against their slow, obvious versions."""

import random

import numpy as np
import oracle
import pytest
from helpers import TSD

from tetris_ai import TetrisAI
from tetris_core.game.pieces import Piece
from tetris_core.resources import resource
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.network import bundled_network
from tetris_core.strategy.network_kinds import RISK
from tetris_kernels.host.kernel_game import KernelGame
from tetris_model import BoardData
from tetris_play.agents.config import make_player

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
    player, describer = TetrisAI(model, "attacker", beam=10), TetrisAI(model, dict.fromkeys(FEATURES, 0), 1)
    for _ in range(70):
        for candidate in describer.decide().candidates:
            game, locks = model.copy(), []
            game.on_lock.append(locks.append)
            game.place(candidate, verify=False)
            clear = locks[0].clear
            expected = {
                "attack": clear.attack(game.rules.traits.attack),
                "burned_lines": clear.lines * (not clear.difficult),
                "wasted_t": candidate.piece == Piece.T and not (clear.spin == 2 and clear.lines >= 2),
                "back_to_back": game.state.back_to_back,
                "t_in_hold": game.hold == Piece.T,
            }
            assert {name: candidate.features[name] for name in expected} == expected
            seen |= {name for name, value in expected.items() if value}
        model.place(player.decide().best)
    assert len(seen) == 5


def network_inputs(board, height, rising):
    tops = [max((y + 1 for cx, y in board if cx == x), default=0) for x in range(10)]
    holes = [[y for y in range(tops[x]) if (x, y) not in board] for x in range(10)]
    peak, features = max(tops), oracle.board_features(board, height)
    steps = [max(-4, min(4, tops[x + 1] - tops[x])) + 4 for x in range(9)]
    covers = {y for x, y in board if holes[x] and y > holes[x][0]}
    holed, room = {y for column in holes for y in column}, [max(0, max(height, 10) - top) for top in tops]
    inputs = [
        9 * room[x] + (min(4, tops[x] - 1 - holes[x][-1]) + 4 * (len(holes[x]) > 1) if holes[x] else 0)
        for x in range(10)
    ]
    inputs += [81 * steps[x] + 9 * steps[x + 1] + steps[x + 2] for x in range(7)]
    for y in range(peak - 1, peak - 9, -1):
        kind = (
            8 * sum(top <= y for top in tops)
            + 2 * min(3, sum(y in column for column in holes))
            + (y in covers)
        )
        inputs.append(kind if y >= 0 else 80)
    return [
        *inputs,
        sum(1 << step - 2 for step in set(steps) if 2 <= step <= 6),
        sum(1 << y - peak + 8 for y in holed if y >= peak - 8),
        features["row_transitions"] // 2 - height,
        features["column_transitions"] // 2 - 5,
        *(features["holes"], features["hole_depth"], features["wells"], len(board)),
        25 * min(15, len(holed)) + min(room),
        256 * rising + 16 * min(15, len(holed)) + min(15, len(covers)),
        241 * rising + sum(room),
    ]


def test_the_kernel_computes_the_network():
    rng, weights = (
        random.Random(1),
        {name: array.astype(float) for name, array in bundled_network().arrays().items()},
    )
    for number in range(30):
        height, mode = rng.choice([4, 10, 20, 24]), ["marathon", "survival"][number % 2]
        model = BoardData.from_text(
            oracle.random_board(rng, height), "", "research", number, height=height, mode=mode
        )
        for candidate in TetrisAI(model, "neural", 1).decide().candidates:
            after, _ = oracle.lock(oracle.cells_of(model.stack), candidate.cells)
            inputs = np.minimum(network_inputs(after, height, number % 2), np.array(RISK.input_sizes) - 1)
            first = weights["first"][inputs + np.cumsum((0, *RISK.input_sizes[:-1]))].sum(axis=0)
            first = np.maximum(first, first / 8)
            second = np.append(first, 1) @ weights["second"]
            risk = np.concatenate((first, np.maximum(second, second / 8), np.ones(16))) @ weights["output"]
            assert candidate.features["risk"] == pytest.approx(risk, abs=1e-3)


def test_the_shipped_network_is_small():
    assert resource("strategies", "neural.npz").stat().st_size < 2_000_000


def test_a_long_neural_game_keeps_the_rules_and_reads_no_unseen_piece():
    """The plain model checks each move, and an AI that is shown no preview at all must choose it too."""
    ai, runner, lengths = TetrisAI(BoardData(), "neural", 1), KernelGame(), []
    for seed in range(3):
        model = BoardData("research", seed, height=10)
        runner.begin(model, make_player("neural", 1).search_settings)
        for step in runner.play_more(8000):
            assert ai.decide(model.snapshot().with_previews(())).best.step == step
            model.place(*step)
        assert (model.lines, model.check_game_over()) == (runner.game.lines, model.pieces < 8000)
        lengths.append(model.pieces)
    assert max(lengths) == 8000


@pytest.mark.parametrize("height", [5, 6, 8])
def test_the_network_beats_dt20_in_wells_lower_than_its_own(height, lab):
    result = lab.json(
        "compare", "neural", "dt20", "--height", height, "--depth", 1, "--games", 1600 // height**2 * 4
    )
    assert result["differences"][0]["verdict"].startswith("neural is better")
