"""The NES's pieces, levels, scores and well, in the model and in the kernels."""

import pytest
from twins import PLAIN_FEATURES, assert_twins_agree

from tetris_ai import TetrisAI
from tetris_core.errors import InputError
from tetris_core.game import bitboard
from tetris_core.game.events import Ending
from tetris_core.game.step import stack_after
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece, parse_queue, queue_text
from tetris_core.rules.randomizers import bag_of
from tetris_kernels.specialization import kernels_for
from tetris_model import BoardData
from tetris_play.agents.config import make_player

ORDER = parse_queue("TJZOSLI")
IN_32NDS = {
    "T": (1, 5, 6, 5, 5, 5, 5),
    "J": (6, 1, 5, 5, 5, 5, 5),
    "Z": (5, 6, 1, 5, 5, 5, 5),
    "O": (5, 5, 5, 2, 5, 5, 5),
    "S": (5, 5, 5, 5, 2, 5, 5),
    "L": (6, 5, 5, 5, 5, 1, 5),
    "I": (5, 5, 5, 5, 6, 5, 1),
}
WELL = "#########.\n"


def kernel_game(model, strategy="dellacherie"):
    game = kernels_for(model.rules, "host.kernel_game").KernelGame()
    game.begin(model, make_player(strategy, 1).search_settings)
    return game


@pytest.mark.parametrize(("seed", "pieces"), [(0x9E3779, "ZSZLTZITILOSJS"), (0x123405, "IJSIOIJIJSZJIZ")])
def test_a_seed_deals_the_pieces_of_tetrisgym(seed, pieces):
    model = BoardData("nes", seed)
    in_kernels = [step.placement.piece for step in kernel_game(model).play_more(len(pieces))]
    assert queue_text(in_kernels) == pieces
    ai = TetrisAI(model, depth=1)
    for name in pieces:
        assert model.active.piece.name == name
        model.place(*ai.choose().best)


@pytest.mark.parametrize("seed", [0, 0x1FF, 0x200, 0xFFFFFF, 0x1000000, 2**63, 2**64 - 1])
def test_a_fresh_game_in_the_kernels_takes_any_seed_as_the_model_does(seed):
    model = BoardData("nes", seed)
    game = kernel_game(model)
    for step in game.play_more(60):
        model.place(*step)
    game.play_series(model.rules, make_player("dellacherie", 1).search_settings, [seed], 60)
    assert (game.game.piece_rng, game.game.score) == (model.state.piece_rng, model.score)


@pytest.mark.parametrize("previous", IN_32NDS)
def test_the_chances_of_the_next_piece_are_the_markov_table(previous):
    weights = make_rules("nes").randomizer.weights(bag_of(Piece[previous]))
    assert tuple(weights[piece] for piece in ORDER) == IN_32NDS[previous]


def test_the_first_level_up_of_each_start():
    expected = {level: 10 * level + 10 for level in range(10)}
    expected |= dict.fromkeys(range(10, 16), 100)
    expected |= {level: 10 * level - 50 for level in range(16, 20)} | {29: 200}
    for level, lines in expected.items():
        rules = make_rules("nes", start_level=level)
        levels = [rules.level(each) for each in (0, lines - 1, lines, lines + 9, lines + 10)]
        assert levels == [level, level, level + 1, level + 1, level + 2]


def test_the_speeds_from_level_18():
    rules = make_rules("nes")
    speeds = {lines: (rules.level(lines), *rules.speed(lines)) for lines in (129, 130, 229, 230, 329, 330)}
    assert speeds == {
        129: (18, 3, 1),
        130: (19, 2, 1),
        229: (28, 2, 1),
        230: (29, 1, 1),
        329: (38, 1, 1),
        330: (39, 1, 2),
    }
    assert make_rules("nes", double_speed=False).speed(330) == (1, 1)


@pytest.mark.parametrize(
    ("rows", "lines", "points"),
    [(1, 0, 40 * 19), (2, 0, 100 * 19), (3, 126, 300 * 19), (4, 125, 1200 * 19), (4, 126, 1200 * 20)],
)
def test_a_clear_scores_by_the_level_after_it(rows, lines, points):
    model = BoardData.from_text(WELL * rows, "II", "nes")
    model.lines = lines
    game = kernel_game(model, {"lines": 1})
    (step,) = game.play_more(1)
    assert model.place(*step) == rows
    assert model.score == points
    assert game.game.score == points


@pytest.mark.parametrize(
    ("settings", "ends"), [({}, True), ({"line_cap": 0}, False), ({"line_cap": 432}, False)]
)
def test_the_line_cap_ends_the_game(settings, ends):
    model = BoardData.from_text(WELL * 2, "II", "nes", double_speed=False, **settings)
    model.lines = 429
    steps = kernel_game(model, {"lines": 1}).play_more(2)
    model.place(*steps[0])
    assert len(steps) == (1 if ends else 2)
    assert (model.ending == Ending.FINISHED) == ends


def test_the_line_cap_never_counts_as_the_finish_of_a_race():
    assert make_rules("nes", mode="cheese", line_cap=5).line_goal == 0
    assert make_rules("nes", mode="sprint", line_cap=5).line_goal == 40


def locked(board, piece, cells):
    """Lock a piece by every door, and return the rows that all of them leave."""
    model = BoardData.from_text(board, piece + "O", "nes", start_level=0)
    seen = model.snapshot()
    (at,) = [each for each in seen.tap_reach().locks() if set(each.cells) == cells]
    assert_twins_agree(model, PLAIN_FEATURES, 1)
    shown = []
    TetrisAI(model, lambda position: shown.extend(position.moves()) or position.moves()[0]).decide(
        seen.blind()
    )
    model.place(at)
    move = next(each for each in shown if each.step.placement == at)
    assert stack_after(seen.stack, at, model.rules) == model.stack
    assert move.after.snapshot.stack == model.stack
    assert (move.board == (model.board > 0)).all()
    assert bitboard.stack_height(model.stack) <= 20
    return ["".join(".#"[cell] for cell in row) for row in move.board.tolist()]


def test_cells_that_lock_above_the_well_are_lost():
    rows = locked("#.........\n" * 18, "I", {(0, 18), (0, 19), (0, 20), (0, 21)})
    assert rows == ["#........."] * 20


def test_clearing_the_top_row_discards_the_floor_too():
    board = "###....###\n" + "##.#######\n" * 18 + ".#########"
    rows = locked(board, "I", {(3, 19), (4, 19), (5, 19), (6, 19)})
    assert rows == [".........."] * 2 + ["##.#######"] * 18


@pytest.mark.parametrize(
    ("rules", "settings", "message"),
    [
        ("nes", {"tap_hz": 25}, "one of 10, 12, 15, 20, 24, 30"),
        ("nes", {"start_level": 40}, "from 0 to 39"),
        ("nes", {"height": 10}, "10 columns and 20 rows"),
        ("nes", {"previews": 2}, "one preview at most"),
        ("modern", {"tap_hz": 12}, "an option of the nes rules"),
    ],
)
def test_options_that_do_not_fit_are_refused(rules, settings, message):
    with pytest.raises(InputError, match=message):
        make_rules(rules, **settings)
