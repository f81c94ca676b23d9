"""The network behind `neural`, and the one of format 1, against the slow, obvious version of each."""

import random
from dataclasses import replace

import numpy as np
import oracle
import pytest
from helpers import SAMPLES

from tetris_ai import TetrisAI
from tetris_core.resources import resource
from tetris_core.strategy.network import bundled_network, load_network, pack_network
from tetris_core.strategy.network_kinds import FORMAT_1_RISK, RISK
from tetris_core.strategy.value import Strategy
from tetris_kernels.host.kernel_game import KernelGame
from tetris_model import BoardData
from tetris_play.agents.config import make_player


def clip(value, least, most):
    return max(least, min(most, value)) - least


def number_of(*digits):
    """Each digit comes with its base."""
    number = 0
    for digit, base in digits:
        number = number * base + digit
    return number


def tops_of(board):
    return [max((y + 1 for cx, y in board if cx == x), default=0) for x in range(10)]


def seen_ceiling(contents, board, height, rising):
    own = max(height, contents.height)
    if rising or contents.kind is FORMAT_1_RISK or own <= contents.tallest:
        return own
    return min(own, max(contents.height + max(0, len(board) // 10 - 3), max(tops_of(board)) + 2))


def risk_inputs(board, height, ceiling, rising):
    tops = tops_of(board)
    steps = [tops[x + 1] - tops[x] for x in range(9)]
    holes = [[y for y in range(tops[x]) if (x, y) not in board] for x in range(10)]
    holed = {y for column in holes for y in column}
    lids = {y for x, y in board if holes[x] and y > holes[x][0]}
    features = oracle.board_features(board, height)

    def gaps(*rows):
        return sum((x, y) not in board for x in range(10) for y in rows)

    def top(x):
        left, right = (clip(tops[at] - tops[x], -2, 3) if 0 <= at < 10 else 6 for at in (x - 1, x + 1))
        first, second = (
            4 if y in holed else {1: 3, 2: 2, 3: 1, 4: 1}.get(gaps(y), 0) for y in (tops[x], tops[x] + 1)
        )
        roof = {1: 3, 2: 2}.get(tops[x] - 1 - holes[x][-1], 1) if holes[x] else 0
        return number_of((left, 7), (right, 7), (first, 5), (second, 5), (tops[x] in lids, 2), (roof, 4))

    pairs = [steps[x : x + 2] for x in range(8)]
    beds = (steps.count(0), steps.count(-1) + pairs.count([0, 1]), steps.count(1) + pairs.count([-1, 0]))
    sound = [y for y in range(40) if y not in holed][:3]
    top_holed = max(holed, default=-1)
    shafts = [x for x in range(10) if top_holed in holes[x]]
    first_lids = {y for x, y in board if x in shafts and y > top_holed}
    return [
        241 * rising + max(0, 10 * ceiling - sum(tops)),
        len(board),
        25 * min(15, len(holed)) + max(0, ceiling - max(tops)),
        number_of((rising, 2), (min(15, len(holed)), 16), (min(15, len(lids)), 16)),
        *(number_of(*((clip(step, -4, 4), 9) for step in steps[x : x + 3])) for x in range(7)),
        *map(top, range(10)),
        number_of(*((min(4, count), 5) for count in beds), (2 in steps, 2), (-2 in steps, 2)),
        *(number_of(*(((x, y) in board, 2) for x in range(10)), (y in lids, 2)) for y in sound[:2]),
        number_of(*((2 * clip(gaps(y), 1, 6) + (y in lids), 12) for y in sound)),
        11 * min(31, gaps(*first_lids)) + max(shafts, default=-1) + 1,
        8 * min(63, gaps(*lids)) + min(7, len(holed)),
        features["row_transitions"] // 2 - height,
        features["column_transitions"] // 2 - 5,
        features["wells"],
    ]


def format_1_inputs(board, height, ceiling, rising):
    tops = tops_of(board)
    holes = [[y for y in range(tops[x]) if (x, y) not in board] for x in range(10)]
    peak, features = max(tops), oracle.board_features(board, height)
    steps = [max(-4, min(4, tops[x + 1] - tops[x])) + 4 for x in range(9)]
    covers = {y for x, y in board if holes[x] and y > holes[x][0]}
    holed, room = {y for column in holes for y in column}, [max(0, ceiling - top) for top in tops]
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


def risk_of(contents, inputs):
    kind, weights = contents.kind, contents.weights
    rows = np.minimum(inputs, np.array(kind.input_sizes) - 1) + kind.first_rows
    first = weights["first"][rows].astype(float).sum(axis=0)
    first = np.maximum(first, first / 8)
    second = np.append(first, 1) @ weights["second"]
    output = np.concatenate((first, np.maximum(second, second / 8), np.ones(16))) @ weights["output"]
    return max(output, weights["bound"][rows].astype(float).sum()) if kind.bounded else output


def playing_by(network):
    return Strategy("mine", {"risk": -1}, network=network)


@pytest.mark.parametrize(
    ("path", "kind", "inputs_of", "rounding"),
    [
        (resource("strategies", "neural.npz"), RISK, risk_inputs, 0.06),  # its risks run twice as deep
        (resource("strategies", "neural-record.npz"), RISK, risk_inputs, 0.02),
        (SAMPLES / "format-1" / "network.npz", FORMAT_1_RISK, format_1_inputs, 0.001),
    ],
    ids=["tall", "record", "format 1"],
)
def test_the_kernel_computes_the_network(path, kind, inputs_of, rounding):
    rng = random.Random(1)
    network = load_network(path)
    contents = network.contents()
    assert contents.kind is kind
    ai = TetrisAI(BoardData(), playing_by(network), 1)
    for number in range(40):
        height = rng.choice([4, 10, 15, 20, 24])
        rising = number % 2
        board = oracle.random_board(rng, height)
        mode = "survival" if rising else "marathon"
        model = BoardData.from_text(board, "", "research", number, height=height, mode=mode)
        for candidate in ai.decide(model.snapshot()).candidates[::3]:
            after, _ = oracle.lock(oracle.cells_of(model.stack), candidate.cells)
            ceiling = seen_ceiling(contents, after, height, rising)
            risk = risk_of(contents, inputs_of(after, height, ceiling, rising)) - 1.5 * max(
                0, height - ceiling
            )
            assert candidate.features["risk"] == pytest.approx(risk, abs=rounding)


@pytest.mark.parametrize("raised_by", [0, 0.5], ids=["as trained", "with a bound that often decides"])
def test_lazy_evaluation_finds_what_the_full_one_does(raised_by):
    """A second feature, too light to change a score, makes the search evaluate every board in full."""
    contents = bundled_network().contents()
    bound = contents.weights["bound"].astype(np.float32)
    bound[: RISK.input_sizes[0]] += raised_by
    lazy = playing_by(pack_network(contents._replace(weights=contents.weights | {"bound": bound})))
    full = replace(lazy, weights={"risk": -1, "holes": 1e-12})
    for rules, mode, height, depth, pieces in (
        ("research", "marathon", 8, 1, 3000),
        ("research", "survival", 20, 1, 1000),
        ("research", "marathon", 5, 2, 150),
        ("classic", "survival", 10, 1, 300),
        ("modern", "marathon", 4, 3, 12),
    ):
        games = []
        for strategy in (lazy, full):
            game = KernelGame()
            model = BoardData(rules, 1, height=height, mode=mode)
            game.begin(model, make_player(strategy, depth).search_settings)
            games.append(game.play_more(pieces))
        assert games[0] == games[1]
        assert len(games[0]) >= 10


@pytest.mark.parametrize(
    ("mode", "height", "name"),
    [
        ("marathon", 11, "neural.npz"),
        ("marathon", 10, "neural-record.npz"),
        ("survival", 20, "neural-rising.npz"),
    ],
)
def test_the_rules_choose_the_shipped_network_even_for_an_ai_that_has_played_others(mode, height, name):
    path = resource("strategies", name)
    seen = BoardData.from_text("##..#.###.", "T", "research", 1, height=height, mode=mode).snapshot()
    ai = TetrisAI(BoardData(seed=1, height=6), "neural", 1)
    ai.decide()
    named = TetrisAI(BoardData(), playing_by(load_network(path)), 1)
    assert ai.decide(seen).best.score == named.decide(seen).best.score
    assert path.stat().st_size < 4_000_000


def test_the_network_digs_its_way_through_survival(lab):
    result = lab.json("compare", "neural", "dt20", "--mode", "survival", "--depth", 1, "--games", 60)
    assert result["differences"][0]["verdict"].startswith("neural is better")


def test_a_long_neural_game_keeps_the_rules_and_reads_no_unseen_piece():
    """The plain model checks each move, and an AI that is shown no preview at all must choose it too."""
    ai, runner, lengths = TetrisAI(BoardData(), "neural", 1), KernelGame(), []
    for seed in range(3):
        model = BoardData("research", seed, height=10)
        runner.begin(model, make_player("neural", 1).search_settings)
        for step in runner.play_more(8000):
            assert ai.choose(model.snapshot().with_previews(())).best == step
            model.place(*step)
        assert model.lines == runner.game.lines
        assert model.check_game_over() == (model.pieces < 8000)
        lengths.append(model.pieces)
    assert max(lengths) == 8000


@pytest.mark.parametrize("height", [5, 6, 8])
def test_the_network_beats_dt20_in_wells_lower_than_its_own(height, lab):
    """The cap can only hide some of its lead."""
    flags = ("--height", height, "--depth", 1, "--games", 1600 // height**2 * 4, "--max-pieces", 5000)
    result = lab.json("compare", "neural", "dt20", *flags)
    assert result["differences"][0]["verdict"].startswith("neural is better")
