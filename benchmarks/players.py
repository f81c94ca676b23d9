"""The speed of players that are written in plain Python: python benchmarks/players.py [NAME ...]

Each is timed in CPU time, over whole games that it plays through `TetrisAI` and `BoardData`.
"""

import time

from timing import report, run

from tetris_ai import TetrisAI
from tetris_model import BoardData


def lee(move):
    """Yiyuan Lee's four features."""
    features = move.features
    shape = 0.51 * features["aggregate_height"] + 0.36 * features["holes"] + 0.18 * features["bumpiness"]
    return 0.76 * move.lines - shape


def greedy(position):
    return {move: lee(move) for move in position.moves()}


def with_the_next_piece(position):
    return {
        move: 0.76 * move.lines + max(map(lee, move.after.moves()), default=-1e9) for move in position.moves()
    }


def moves_a_second(choose, pieces, rules="research"):
    model = BoardData(rules, seed=1)
    ai = TetrisAI(model, choose)
    ai.choose()  # this loads the kernels
    started = time.process_time()
    for _ in range(pieces):
        if model.ending:
            model.reset()
        model.place(*ai.choose().best, verify=False)
    return pieces / (time.process_time() - started)


def one_piece():
    for rules in ("research", "modern"):
        report(f"one piece, {rules}", f"{moves_a_second(greedy, 10_000, rules):,.0f} moves a second")


def two_pieces():
    for rules in ("research", "modern"):
        report(
            f"two pieces, {rules}", f"{moves_a_second(with_the_next_piece, 500, rules):,.0f} moves a second"
        )


if __name__ == "__main__":
    run(one_piece, two_pieces)
