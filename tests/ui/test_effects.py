import math
import random
from types import SimpleNamespace

import pytest
from helpers import PATIENCE_MS
from PyQt5.QtWidgets import QApplication

from tetris_ai import TetrisAI
from tetris_core.game.movement import Key
from tetris_model import BoardData
from tetris_ui.board import effects
from tetris_ui.board.scene import Scene, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common.theme import colour
from tetris_ui.panels.overlay import overlay_of

SINGLE = "ZZ........\n###....###"


@pytest.fixture
def stage(qtbot):
    """A board whose time passes only when it is told to."""
    qtbot.addWidget(board := BoardWidget("board"))
    board.resize(610, 590)
    stage = SimpleNamespace(board=board, ms=0)
    board.timeline.clock = lambda: stage.ms

    def wait(ms):
        stage.ms += ms
        board.timeline.advance()

    def watch(model):
        board.show_scene(scene_of(model))
        model.on_lock += [board.celebrate, lambda lock: board.show_scene(scene_of(model))]
        return model

    stage.wait = wait
    stage.watch = watch
    stage.playing = lambda: {type(effect) for effect, _ in board.timeline}
    stage.pixel = lambda x, y: board.grab().toImage().pixelColor(board.centre_of(x, y))
    return stage


def test_rows_clear_and_only_then_the_stack_falls(stage):
    model = stage.watch(BoardData.from_text(SINGLE, "IO", "modern", 1))
    model.drop_down()
    z = colour(stage.board.theme.pieces[model.cells[0]])
    assert stage.playing() == {effects.Trail, effects.Collapse, effects.Callouts}
    stage.wait(100)
    assert stage.pixel(0, 1) == z
    assert stage.pixel(0, 0) != z
    stage.wait(100)
    assert stage.pixel(0, 1) != z
    assert stage.pixel(0, 0) == z
    assert stage.board.timeline.rest_ms > 500  # the call-out stands
    stage.wait(2000)
    assert stage.board.timeline.rest_ms == math.inf


@pytest.mark.parametrize(("width", "mode"), [(6, "marathon"), (10, "cheese"), (10, "survival")])
def test_the_piece_and_its_ghost_never_overlap_a_falling_stack_and_the_ghost_rests_on_it(width, mode, stage):
    rng = random.Random(width)
    model = stage.watch(BoardData("modern", 3, width=width, mode=mode))
    ai = TetrisAI(model, "dellacherie", 1)
    lifted = 0
    while model.pieces < 120 and not model.ending:
        model.place(ai.decide().best)
        start = model.state.copy()
        for _ in range(8):
            scene = stage.board.scene
            bands = stage.board.bands
            if scene.active and bands[-1].lift:
                lifted += 1
                stack = [
                    (x, y + lift)
                    for rows, lift in bands
                    for y in rows
                    for x in range(width)
                    if scene.row(y)[x]
                ]
                stack += [(x, -1) for x in range(width)]
                ghost = effects.ghost_on(bands, scene)
                assert gap(ghost, stack) == pytest.approx(0)
                assert gap(scene.active.cells, stack + ghost) >= 0
            model.press(rng.choice([Key.LEFT, Key.RIGHT, Key.CW] * 4 + [Key.SOFT_DROP]))
            stage.board.show_scene(scene_of(model))
            stage.wait(25)
        model.restore(start)
    assert lifted > 30


def gap(above, below):
    return min(y - other_y - 1 for x, y in above for other_x, other_y in below if x == other_x)


def test_a_piece_that_comes_near_ends_the_fall(stage):
    model = stage.watch(BoardData.from_text(SINGLE, "IO", "modern", 1))
    model.drop_down()
    model.press(Key.SOFT_DROP)
    stage.board.show_scene(scene_of(model))
    assert stage.playing() == {effects.Seams, effects.Callouts}


@pytest.mark.parametrize(("gap_ms", "moves"), [(500, True), (150, True), (50, False)])
def test_effects_end_within_a_piece_and_stop_at_a_fast_pace(gap_ms, moves, stage):
    model = stage.watch(BoardData("modern", 1))
    model.drop_down()
    stage.wait(gap_ms)
    model.drop_down()
    assert (effects.Flash in stage.playing()) == moves
    stage.wait(gap_ms)
    assert not stage.playing()


@pytest.mark.parametrize("width", [6, 10])
def test_repainting_only_what_moves_leaves_the_same_picture(width, stage, qtbot):
    board = stage.board
    with qtbot.waitExposed(board, timeout=PATIENCE_MS):
        board.show()
    text = ("#" * (width - 1) + ".\n") * 4
    model = stage.watch(BoardData.from_text(text, "I", "modern", 2, width=width))
    ai = TetrisAI(model, "dellacherie", 2)
    seen = set()
    decision = ai.decide()
    for piece in range(14):
        model.place(decision.best)
        decision = ai.decide()
        if piece == 13:
            board.celebrate_end(lost=True, is_best=True)
        for frame in range(14 if piece == 13 else 5):
            board.show_scene(
                overlay_of(decision if frame else None, False)
                .over(scene_of(model))
                ._replace(lost=piece == 13)
            )
            board.light(decision.best.cells if frame == 2 else (), [1] * (frame == 3))
            QApplication.processEvents()
            stage.wait(48)
            QApplication.processEvents()
            seen |= stage.playing()
            whole = board.grab().toImage()
            assert board.screen().grabWindow(board.winId()).toImage().convertToFormat(whole.format()) == whole
    assert seen >= {effects.Collapse, effects.Walls, effects.Sweep, effects.Headline, effects.Greying}


def test_reduced_motion_leaves_only_the_words(user):
    window = user.open("modern", 1, mode="practice")
    window.context.change_settings(reduce_motion=True)
    window.model.board[-1] = 8
    user.press("Space")
    window.model.resign()
    assert [type(effect) for effect, _ in window.play.board.timeline] == [effects.Callouts]


def test_only_a_game_that_beats_an_earlier_one_is_a_new_best(user):
    window = user.open("modern", 1)
    titles = []
    for pieces in (2, 4, 3):
        window.game.restart()
        user.press(" ".join(["Space"] * pieces))
        window.model.resign()
        window.game.session.refresh()
        has_confetti = window.play.board.timeline.find(effects.Confetti)[0] is not None
        titles.append((window.play.ending.verdict.text(), has_confetti))
    assert titles == [("Game over", False), ("New best!", True), ("Game over", False)]


def test_the_banner_stays_between_the_walls_of_the_narrowest_well(stage):
    board = stage.board
    model = BoardData("modern", 1, width=4)
    board.show_scene(Scene(model.rules, model.cells))
    plain = board.grab().toImage()
    board.show_scene(board.scene._replace(banner="Paused · P to go on"))
    paused = board.grab().toImage()
    left, right = (board.centre_of(x, 0).x() for x in (-0.5, 3.5))
    assert paused != plain
    for start in (0, right):
        assert paused.copy(start, 0, left, 590) == plain.copy(start, 0, left, 590)


def test_the_plans_next_piece_is_drawn_even_across_the_rival_or_a_clear():
    model = BoardData("modern", 5)
    ai = TetrisAI(model, "dellacherie", 2)
    crossings = clears = 0
    for _ in range(60):
        decision = ai.decide()
        _, rival, planned = overlay_of(decision, False).marks
        assert planned.piece == decision.best.follow_up[0].placement.piece
        assert not any(model.cells[y * model.width + x] for x, y in planned.cells)
        crossings += bool(set(planned.cells) & set(rival.cells))
        clears += bool(model.place(decision.best))
    assert crossings
    assert clears
