"""The dig network against a slow, obvious version that works cell by cell, and the player made of it."""

import random

import numpy as np
import oracle
import pytest
from network_oracle import COLUMNS, cells, gaps, number, outputs_of

from tetris_ai import TetrisAI
from tetris_core.game.board import Board
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import bag_of
from tetris_core.strategy.network import bundled_network
from tetris_core.strategy.network_kinds import DIG, DigInputs
from tetris_kernels.host.kernel_game import KernelGame
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.tbp.messages import as_told, for_search


def race(rows=100, seed=1, **settings):
    return BoardData(make_rules("modern", mode="cheese", cheese_rows=rows, **settings), seed)


def lowest_cells(board, x, base, rows):
    return cells(board, x, base, rows) + (board.heights[x] > base + rows) * 2**rows


def rows_on(board, x, y):
    return {up for up in range(y + 1, board.heights[x]) if board.filled(x, up)}


def rows_in_the_way(board, base, places):
    """For each of the top six holes, the rows of the stack to clear before it can be filled."""
    rows = set()
    for place in places:
        if place in COLUMNS:
            rows = rows | rows_on(board, place, base - 1)
        empty = [(x, y) for y in rows for x in COLUMNS if not board.filled(x, y)]
        rows = rows.union(*(rows_on(board, x, y) for x, y in empty))
        yield rows


def inputs_of(seen, bag):
    board = Board(seen)
    heights = board.heights
    base = next(y for y in range(99) if y == seen.garbage_rows or board.gaps(y) != 1)
    places = [board.rows[y].index(".") if y >= 0 else 10 for y in range(base - 1, base - 7, -1)]
    in_the_way = list(rows_in_the_way(board, base, places))
    holed = {y for column in board.columns for y, cell in enumerate(column) if cell == "." and y >= base}
    stacked = sum(column[base:].count("#") for column in board.columns)
    more = min(seen.garbage_to_come, 1)
    lift = min(max(9 - seen.garbage_rows, 0), seen.garbage_to_come)

    def over_base(x):
        return heights[x] - base if x in COLUMNS else 9

    def near(place):
        return [(over_base(place + side), 4) for side in (-1, 0, 1)]

    def fit(place, below):
        offset = below - place if below in COLUMNS and abs(below - place) <= 2 else 0
        return number(*near(place), (over_base(place - 2), 3), (over_base(place + 2), 3), (offset + 2, 5))

    return DigInputs(
        column=[number((lowest_cells(board, x, base, 4), 32), ([*places, x].index(x), 7)) for x in COLUMNS],
        surface=[
            gaps(board, y, 2) * 256 + cells(board, x - 1, y, 4) * 16 + cells(board, x + 1, y, 4)
            for x, y in enumerate(heights)
        ],
        window=[number(*((step + 4, 9) for step in np.diff(heights[x : x + 4]))) for x in range(7)],
        whole_row=[number(*((board.filled(x, base + up), 2) for x in COLUMNS)) for up in range(3)],
        stack_row=[
            number((board.gaps(y), 11), (sum(y in rows for rows in in_the_way), 7), (y in holed, 2))
            for y in range(base, base + 6)
        ],
        cover=[x * 64 + (lowest_cells(board, x, base, 5) if x in COLUMNS else more) for x in places],
        work=[
            number((len(rows), 7), (sum(map(board.gaps, rows)), 32)) if x in COLUMNS else 7 * 32 + more
            for x, rows in zip(places, in_the_way, strict=True)
        ],
        fit=[fit(*places[:2]), fit(*places[1:3])],
        held_fit=[number(*near(place), (seen.hold, 8)) for place in places[:2]],
        path=number(*((place, 11) for place in places[:3])),
        cells=number((seen.garbage_left // 2, 7), (stacked // 2, 48)),
        holed_rows=number((len(holed), 8), (max(heights) - base, 16)),
        garbage=number((seen.garbage_rows, 11 - more), (seen.garbage_to_come, 13)),
        level=number((max(max(heights) + lift + 20 - board.height, 12), 24)),
        pieces=number((seen.hold, 8), (bag, 128)),
    )


def test_the_kernel_computes_the_network():
    rng = random.Random(1)
    weights = bundled_network(DIG.role).contents().weights
    ai = TetrisAI(BoardData(), "digger", 1)
    for _ in range(14):
        garbage = ["".join(rng.sample("#########.", 10)) for _ in range(rng.randint(1, 11))]
        stack = oracle.random_board(rng, rng.randint(2, 7)).split() if rng.random() < 0.7 else []
        pieces = rng.sample(list(Piece), 7)
        model = BoardData.from_text("\n".join(stack + garbage), "T", "modern", height=rng.randint(18, 24))
        seen = model.snapshot()._replace(
            rules=make_rules(model.rules, mode="cheese"),
            queue=tuple(pieces[:3]),
            active=model.snapshot().spawned(pieces[0]),
            bag=bag_of(*pieces[3:]),
            hold=rng.choice(pieces),
            garbage_rows=len(garbage) + rng.choice([0, 0, 1]),
            garbage_to_come=rng.choice([0, 3, 50]),
        )
        for candidate in ai.decide(seen).candidates:
            after = candidate.moves[0].after
            left = after.garbage_left
            (output,) = outputs_of(DIG, weights, inputs_of(after, bag_of(*pieces[1:])))
            extra = max(10 * output, 1 - 2 * left) if left else 0
            expected = {"pieces_used": 1, "garbage_left": left, "extra_pieces": extra}
            assert candidate.features == pytest.approx(expected, abs=1e-3)


def test_a_plan_that_finishes_scores_its_pieces_and_ends_there():
    state = BoardData.from_text("####..####\n####..####\n.#########", "OIZSZS", "modern").state
    model = BoardData.from_state(state.copy(rules=make_rules("modern", mode="dig"), garbage_rows=1))
    best = TetrisAI(model, "digger").decide().best
    assert best.score == -2
    assert [move.after.garbage_left for move in best.moves] == [1, 0]


def test_it_cannot_see_the_holes_to_come():
    model = race()
    ai = TetrisAI(model, "digger", beam=10)
    settings = make_player("digger", beam=10).search_settings
    while model.state.garbage_rows > 4:
        model.place(ai.decide().best)
    chosen = set()
    for hole in (0, 5, 9):
        runner = KernelGame()
        runner.begin(BoardData.from_state(model.state.copy(given_holes=(hole,) * 9)), settings)
        chosen.update(runner.play_more(1))
    assert chosen == {ai.decide().best.step}


@pytest.mark.parametrize(
    ("depth", "threads", "settings"),
    [(2, 1, {}), (3, 2, {"rows": 3}), (6, 2, {"height": 12}), (5, 1, {"previews": 2})],
)
def test_every_move_of_a_race_is_explained_and_is_the_kernels_own(depth, threads, settings):
    model = race(**{"rows": 12} | settings)
    runner = KernelGame()
    runner.begin(model, make_player("digger", depth, beam=6).search_settings)
    ai = TetrisAI(model, "digger", depth, beam=6, threads=threads)
    for step in runner.play_more(60):
        decision = ai.decide()
        assert decision.best.step == step
        assert decision.reason(decision.candidates[-1]).text
        model.place(decision.best)
    assert model.ending == "finished"


def test_as_a_bot_it_finds_the_garbage_by_its_shape():
    model = race()
    ai = TetrisAI(model, "digger", beam=10)
    while model.pieces < 60:
        told = for_search(as_told(model.snapshot()))
        model.place(*ai.choose(told).steps[0])
    assert model.state.garbage_left <= 75


def test_it_digs_a_deeper_pile_than_it_learned_on():
    pile = "\n".join("#" * hole + "." + "#" * (9 - hole) for hole in (2, 7, 0, 4, 9, 5, 1, 8, 3, 6, 0, 7))
    model = BoardData.from_text(pile, "", "modern", seed=1)
    ai = TetrisAI(model, "digger", beam=10)
    while model.pieces < 30:
        model.place(*ai.choose(model.snapshot()).steps[0])
    assert model.to_text().count("#") <= 2 * 9


def test_without_garbage_it_keeps_the_board_low(lab):
    flags = ("--rules", "modern", "--beam", 5, "--height", 12, "--games", 2, "--max-pieces", 200)
    result = lab.json("bench", "--strategy", "digger", *flags)
    assert result["deaths"] == 0
    assert result["mean_lines"] >= 77
