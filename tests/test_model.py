import random

import numpy as np
import pytest
from helpers import TSD, mash, play

from tetris_ai import TetrisAI
from tetris_core.errors import IllegalMoveError, InputError
from tetris_core.game.events import Ending
from tetris_core.game.gravity import Fall
from tetris_core.game.movement import Key, Placement
from tetris_core.game.state import GameState
from tetris_core.game.well import Well
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.modes import MODES
from tetris_core.rules.pieces import Piece, queue_text
from tetris_core.rules.scoring import GUIDELINE_POINTS, JSTRIS_ATTACK, Clear
from tetris_core.rules.spins import Spin
from tetris_core.rules.timing import GUIDELINE_TIMING
from tetris_model import BoardData, Shape

TETRIS_READY = "\n".join(["#########."] * 4)


def dealt(count, **settings):
    model = BoardData(**settings)
    pieces = []
    for _ in range(count):
        pieces.append(model.active.piece)
        model.drop_down()
        model.board[:] = 0
    return queue_text(pieces)


def press(model, keys):
    return [model.press(Key(key)) for key in keys.split()]


def test_shapes_have_their_numbers_and_cells():
    assert (Shape.shapeNone, Shape.shapeI, Shape.shapeO) == (0, 1, 2)
    assert Shape.get_coords(Shape.shapeI, 1) == ((0, 0), (0, 1), (0, 2), (0, 3))
    assert Shape.get_coords(Shape.shapeNone, 0) == ()


def test_a_seed_gives_the_same_pieces_in_every_release():
    assert dealt(14, rules="classic", seed=42) == "JOOTILOJTZOSSS"
    assert dealt(14, rules="modern", seed=42) == "JITSOLZJTZISLO"


def test_bags_hold_each_piece_once_and_none_carries_into_the_next_game():
    pieces = dealt(70, rules="modern", seed=1)
    assert all(sorted(pieces[at : at + 7]) == sorted("IOTSZJL") for at in range(0, 70, 7))
    model = BoardData("modern", previews=6)
    for _ in range(5):
        press(model, "hold hard_drop hard_drop hard_drop")
        model.reset()
        assert (len({model.active.piece, *model.previews}), model.hold) == (7, None)


def test_the_stress_test_alternates_s_and_z():
    assert dealt(6, mode="sz") == "SZSZSZ"


@pytest.mark.parametrize(("piece", "columns"), [("I", [3, 4, 5, 6]), ("O", [4, 5]), ("T", [3, 4, 5])])
def test_a_piece_spawns_centred_and_falls_one_row(piece, columns):
    active = BoardData.from_text("", piece).active
    assert (sorted({x for x, _ in active.cells}), active.y) == (columns, 19)


def test_the_board_has_row_0_on_top():
    model = BoardData.from_text("", "O", height=6)
    model.move_current(0)
    model.drop_down()
    assert (model.board.shape, model.board.dtype) == ((6, 10), np.int8)
    assert model.board[4:, :2].tolist() == [[2, 2], [2, 2]]


def test_moves_go_as_far_as_they_can_and_say_if_they_arrived():
    model = BoardData.from_text("", "T")
    assert not model.move_current(9)
    assert model.active.x == 7
    assert model.rotate_current(3)
    assert model.move_current(8)


@pytest.mark.parametrize(
    "settings", [{"height": 3}, {"height": 25}, {"previews": 7}, {"rules": "x"}, {"seed": -1}]
)
def test_nonsense_is_refused_by_name(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        BoardData(**settings)


@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
@pytest.mark.parametrize("piece", "IOTSZJL")
def test_rotating_a_fresh_piece_never_ends_the_game(rules, piece):
    model = BoardData.from_text("\n".join(["#########."] * 2), piece, rules, height=4)
    assert all(press(model, "cw cw cw cw ccw ccw ccw ccw"))
    assert not model.check_game_over()


def test_rotate_and_drop_in_one_tick_leave_nothing_floating():
    model = BoardData.from_text("", "I")
    press(model, "cw soft_drop cw hard_drop")
    assert model.board[-1].sum() == model.board.sum() == 4


def test_gravity_follows_the_level_and_stops_rising_at_20():
    model = BoardData(seed=1)
    model.advance(2999)
    assert model.active.y == 17
    assert GUIDELINE_TIMING.ms_per_row(lines=10) == pytest.approx(793)
    assert GUIDELINE_TIMING.ms_per_row(lines=179) > 0
    assert GUIDELINE_TIMING.ms_per_row(lines=180) == 0
    assert GUIDELINE_TIMING.ms_per_row(lines=50_000) == 0


def test_the_game_goes_on_past_level_115():
    model = BoardData("modern", seed=1)
    model.lines = 1200
    model.advance(16)
    assert model.active == model.ghost
    play(model, 300, "dellacherie", 2)
    assert (model.ending, model.pieces) == ("", 300)


def test_a_piece_locks_after_500_ms_and_a_move_restarts_that():
    model = BoardData(seed=1)
    press(model, "soft_drop")
    model.advance(499)
    press(model, "left")
    model.advance(499)
    assert model.pieces == 0
    model.advance(1)
    assert model.pieces == 1


@pytest.mark.parametrize("piece", "IOTSZJL")
def test_kicks_cannot_stall_a_piece_for_ever(piece):
    model = BoardData.from_text("", piece, "modern")
    press(model, "soft_drop")
    while not model.pieces:
        press(model, "cw")
        model.advance(100)
        assert model.time_ms < 8000


def test_research_judges_sticking_out_before_lines_clear():
    model = BoardData.from_text("#########.\n" + "########.#\n" * 3, "I", "research", height=4)
    assert model.check_game_over()


def test_block_out_and_lock_out():
    blocked = BoardData.from_text("", "OOOO", height=5)
    press(blocked, "hard_drop hard_drop hard_drop")
    locked = BoardData.from_text("##........\n" * 4, "O", height=4)
    locked.active = Placement(Piece.O, 0, 0, 4)
    locked.drop_down()
    assert (blocked.ending, locked.ending) == ("block out", "lock out")


def test_hold_works_once_a_piece_and_only_under_modern_rules():
    model = BoardData.from_text("", "TIO", "modern")
    assert press(model, "hold hold hard_drop hold") == [True, False, True, True]
    assert (model.active.piece, model.hold) == (Piece.T, Piece.O)
    assert not BoardData().press(Key.HOLD)


def test_half_turns_are_an_option():
    assert not BoardData("modern").press(Key.HALF_TURN)
    model = BoardData(make_rules("modern", half_turns=True))
    assert model.press(Key.HALF_TURN)
    assert model.active.rotation == 2


@pytest.mark.parametrize(
    ("board", "keys", "clear"),
    [
        (TSD, "cw left left soft_drop cw", Clear(2, Spin.FULL)),
        (".#########", "left left left soft_drop cw", Clear(1, Spin.MINI)),
        # The fifth kick makes a full spin of what the corners alone would call a mini.
        (
            "##........\n#.........\n#.########\n#..#######\n#..#######",
            "soft_drop left left cw",
            Clear(2, Spin.FULL),
        ),
        (TSD, "cw left left soft_drop", Clear(1)),
    ],
)
def test_spins(board, keys, clear):
    model, locks = BoardData.from_text(board, "T", "modern"), []
    model.on_lock.append(locks.append)
    press(model, keys + " hard_drop")
    assert locks[0].clear == clear


@pytest.mark.parametrize(
    ("clear", "points", "attack"),
    [
        (Clear(1), 100, 0),
        (Clear(4), 800, 4),
        (Clear(4, back_to_back=True), 1200, 5),
        (Clear(0, Spin.FULL), 400, 0),
        (Clear(2, Spin.MINI), 400, 1),
        (Clear(3, Spin.FULL, back_to_back=True), 2400, 7),
        (Clear(2, combo=5), 550, 3),
        (Clear(2, perfect=True), 1500, 10),
        (Clear(1, combo=2, perfect=True), 1000, 11),
        (Clear(4, back_to_back=True, perfect=True), 4400, 10),
    ],
)
def test_points_and_attack(clear, points, attack):
    assert clear.points(GUIDELINE_POINTS, level=3) == 3 * points
    assert clear.attack(JSTRIS_ATTACK) == attack


def test_back_to_back_combo_and_perfect_clear_in_play():
    model = BoardData.from_text(f"{TETRIS_READY}\n{TETRIS_READY}", "II", "modern")
    for _ in range(2):
        model.place(Placement(Piece.I, 1, 9, 0))
    assert (model.attack, model.score) == (4 + 10, 800 + 1200 + 3200 + 50 + 2 * 2 * 19)


@pytest.mark.parametrize("rules", ["research", "modern"])
def test_the_repr_of_a_game_rebuilds_it(rules):
    names = {
        each.__name__: each
        for each in (BoardData, GameState, Rules, Well, Placement, Piece, Spin, Fall, Ending)
    }
    model, rng = BoardData(rules, 3, mode="survival", height=8), random.Random(3)
    while True:
        twin = eval(repr(model), names)
        assert (twin.state, twin.state.fall) == (model.state, model.state.fall)
        if model.ending:
            break
        mash(model, rng)


def test_a_snapshot_imagines_the_move_that_the_model_plays():
    model, rng = BoardData("modern", 1), random.Random(1)
    ai = TetrisAI(model, "attacker", 2)
    for _ in range(150):
        step = rng.choice(ai.decide().candidates[:2]).step
        imagined = model.snapshot().play(step).after
        model.place(*step)
        for piece in model.snapshot().queue[len(imagined.queue) :]:
            imagined = imagined.dealt(piece)
        assert imagined == model.snapshot()._replace(lines=imagined.lines, hole_streak=0)
    assert model.attack


def test_listeners_hear_of_keys_locks_and_then_the_end():
    model, heard = BoardData.from_text("", "OOOO", height=5), []
    model.on_key.append(heard.append)
    model.on_lock.append(lambda lock: heard.append(lock.placement.y))
    model.on_end.append(heard.append)
    for key in "hold left right hard_drop hard_drop hard_drop left".split():
        model.press(Key(key))
    assert heard == [Key.LEFT, Key.RIGHT, 0, 2, 4, Ending.BLOCK_OUT]


def test_an_unreachable_move_is_refused_and_changes_nothing():
    model = BoardData.from_text("#########.\n##..######\n##..######", "O", "modern")
    before = model.state.copy()
    with pytest.raises(IllegalMoveError, match="cannot lock"):
        model.place(Placement(Piece.O, 0, 2, 0))
    assert model.state.copy() == before


def test_each_mode_ends_at_its_goal():
    sprint, dig = (play(BoardData("modern", 1, mode=mode), 200, depth=2) for mode in ("sprint", "dig"))
    ultra, practice = BoardData(mode="ultra"), BoardData(mode="practice")
    for model in (ultra, practice):
        model.advance(120_000)
    assert (sprint.ending, dig.ending, ultra.ending) == ("finished",) * 3
    assert 40 <= sprint.lines <= 43
    assert dig.state.garbage_rows == 0
    assert practice.active.y == 19


@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
@pytest.mark.parametrize("mode", MODES)
def test_no_cell_is_ever_made_or_lost(rules, mode):
    rng = random.Random(mode)
    for seed in range(4):
        model = BoardData(make_rules(rules, mode=mode, half_turns=True), seed)
        garbage = [model.state.garbage_rows]

        def check(lock, model=model, garbage=garbage):
            garbage.append(len(lock.garbage))
            assert 4 * model.pieces + 9 * sum(garbage) == 10 * model.lines + sum(map(bool, model.cells))

        model.on_lock.append(check)
        play(model, 15)
        while not model.ending:
            mash(model, rng)
        assert len(garbage) == 1 + model.pieces
