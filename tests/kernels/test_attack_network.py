"""The attack network, against a slow, obvious version that works cell by cell."""

import random

import numpy as np
import oracle
import pytest
from helpers import TSD
from network_oracle import COLUMNS, cells, gaps, number, outputs_of

from tetris_ai import TetrisAI
from tetris_core.game.board import Board
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import bag_of, bag_pieces
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.network import bundled_network
from tetris_core.strategy.network_kinds import ATTACK, DEATH_COST, AttackInputs
from tetris_model import BoardData


def column_kind(column):
    return (
        number((len(column) - 1 - column.rfind("."), 5)) + 4 * (column.count(".") > 1) if "." in column else 0
    )


def overhangs(board):
    found = []
    for x, column in enumerate(board.columns):
        if column_kind(column) % 4:
            y = column.rfind(".")
            key = gaps(board, y, 1)
            for side in (x - 1, x, x + 1):
                shut = side not in COLUMNS or board.heights[side] > y
                key = key * 64 + cells(board, side, y - 3, 5) * 2 + shut
            found.insert(0, (key * 0x9E3779B1) % 2**32 // 2**19)
    return [*found, *range(8192, 8197)][:5]


def shaft_under(board, y):
    holed = [x for x in COLUMNS if not board.filled(x, y - 1)]
    if not holed:
        return 0, 0, 0
    x = max(holed, key=lambda x: (cells(board, x, y, 24), x))
    return x, board.columns[x][y:].count("#"), y - len(board.columns[x][:y].rstrip("."))


def inputs_of(seen, bag, garbage):
    board = Board(seen)
    count = {name: feature.measure(board) for name, feature in FEATURES.items() if name in COUNTED}
    heights = board.heights
    floor, peak = min(heights), max(heights)
    lift = garbage + 20 - board.height
    filled = sum(column.count("#") for column in board.columns)
    holed = {y for column in board.columns for y, cell in enumerate(column) if cell == "."}
    ready = next(up for up in range(30) if board.gaps(floor + up) != 1)
    place, cover, depth = shaft_under(board, floor)
    _, later_cover, later_depth = shaft_under(board, floor - depth)
    shape = 1 + min(count["double_rows"], 2) if count["double_slots"] else 0
    shape = 4 + min(count["triple_rows"], 3) if count["triple_slots"] else shape
    nearly_clear = peak < 8 and filled < 64 and not garbage
    return AttackInputs(
        column=[number((heights[x] - floor, 12), (column_kind(board.columns[x]), 9)) for x in COLUMNS],
        window=[number(*((step + 4, 9) for step in np.diff(heights[x : x + 4]))) for x in range(7)],
        surface=[
            gaps(board, y, 2) * 256 + cells(board, x - 1, y, 4) * 16 + cells(board, x + 1, y, 4)
            for x, y in enumerate(heights)
        ],
        overhang=overhangs(board),
        low_row=[number(*((board.filled(x, floor + up), 2) for x in COLUMNS)) for up in range(5)],
        low_gaps=gaps(board, floor, 5),
        spin_shapes=number(*((count[name], size) for name, size in SPIN_SHAPES.items())),
        well=number((ready, 9), (9 - heights[::-1].index(floor), 10)),
        levels=number((peak + lift, 24), (floor + lift, 24)),
        centre=number(((garbage + 2) // 4, 4), (max(heights[3:7]) + lift, 24)),
        roughness=number(
            (count["row_transitions"] // 2 - board.height, 24), (count["holes"] - len(holed), 12)
        ),
        holed_rows=number((len(holed) + garbage, 21), (peak + lift, 24)),
        upper_holes=number((sum(y >= floor for y in holed), 8), (peak - floor, 16)),
        hole_depth=number((count["hole_depth"] // 2, 64)),
        cells=101 + peak * 32 + filled // 2 if nearly_clear else number(((filled + 9 * garbage) // 2, 101)),
        messiness=number(
            (sum(board.rows[y - 1] != board.rows[y] for y in range(1, floor)), 16), (floor + lift, 24)
        ),
        next_shaft=number((cover, 12), (depth, 9)),
        next_shaft_place=number((place, 10), (cover, 8)),
        later_shaft=number((later_cover - depth, 16), (later_depth, 6)),
        pieces=number((seen.hold, 8), (bag, 128)),
        chain=number((seen.back_to_back, 2), (seen.combo, 13)),
        prospects=number(
            (shape, 8),
            (ready >= 4, 2),
            ({Piece.T: 1, Piece.I: 2}.get(seen.hold, 0), 3),
            (Piece.T in bag_pieces(bag), 2),
            (len(bag_pieces(bag)), 8),
            (seen.back_to_back, 2),
        ),
        garbage=number((garbage, 16)),
    )


SPIN_SHAPES = {
    "t_notches": 3,
    "double_slots": 3,
    "double_rows": 4,
    "triple_bases": 2,
    "triple_slots": 3,
    "triple_rows": 4,
}
COUNTED = {*SPIN_SHAPES, "row_transitions", "holes", "hole_depth"}


def predict(weights, inputs):
    value, chance = outputs_of(ATTACK, weights, inputs)
    chance = min(max(chance, 0), 1)
    return {"expected_attack": 10 * value + DEATH_COST * chance, "death_chance": chance}


def test_the_kernel_computes_the_network():
    rng = random.Random(1)
    weights = bundled_network(ATTACK.role).contents().weights
    spin_boards = [TSD, "##........\n#.........\n#.########\n#..#######\n#.########"]
    for text in ["", *spin_boards, *(oracle.random_board(rng, rng.randint(2, 10)) for _ in range(12))]:
        garbage = ("".join(rng.sample("#########.", 10)) for _ in range(rng.choice([0, 3])))
        text = "\n".join([*text.split(), *(row for row in garbage for _ in range(rng.randint(1, 2)))])
        pieces = rng.sample(list(Piece), 7)
        dealt = rng.randint(1, 4)
        seen = BoardData.from_text(text, "T", "modern", height=rng.randint(20, 24)).snapshot()
        seen = seen._replace(
            queue=tuple(pieces[dealt - 1 : dealt + 2]),
            active=seen.spawned(pieces[dealt - 1]),
            bag=bag_of(*pieces[dealt + 2 :]),
            hold=rng.choice(pieces),
            combo=rng.choice([0, 3]),
            back_to_back=rng.random() < 0.5,
            incoming=rng.choice([0, 0, 3, 9]),
        )
        for candidate in TetrisAI(BoardData(), "versus", 1).decide(seen).candidates:
            after = candidate.moves[0].after
            expected = predict(weights, inputs_of(after, bag_of(*pieces[dealt:]), after.incoming))
            assert {name: candidate.features[name] for name in expected} == pytest.approx(expected, abs=1e-3)
