import random

import pytest
from helpers import PATIENCE_MS
from PyQt5.QtCore import QEvent, Qt
from PyQt5.QtGui import QMouseEvent
from PyQt5.QtWidgets import QApplication

from tetris_ai import TetrisAI
from tetris_core.game import bitboard
from tetris_core.game.movement import Das, Key
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_model import BoardData
from tetris_ui.board.scene import Look, scene_of
from tetris_ui.board.strip import ROW, TOP, strip_height, strip_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common.theme import colour
from tetris_ui.input.bindings import DEFAULT_BINDINGS
from tetris_ui.panels.key_row import caps_for
from tetris_ui.panels.overlay import overlay_of
from tetris_ui.panels.plans import ShownPlan

OVERHANGS = "##......##\n#...##...#\n#..####..#"


def decisions(model, count, strategy="dellacherie"):
    ai = TetrisAI(model, strategy, 2)
    for _ in range(count):
        decision = ai.decide()
        yield decision
        model.place(decision.best)


def move_mouse(widget, point):
    event = QMouseEvent(QEvent.MouseMove, point, Qt.NoButton, Qt.NoButton, Qt.NoModifier)
    QApplication.sendEvent(widget, event)


@pytest.mark.parametrize("rules", ["modern", "classic", "research"])
def test_every_candidate_has_a_cell_of_its_own_in_the_strip(rules):
    model = BoardData.from_text(OVERHANGS, "TSIO", rules, 1)
    for decision in decisions(model, 12):
        strip = strip_of(decision, 1)
        found = [
            strip.rank_at(slot.x + slot.width / 2, TOP - ROW * (number + 0.5))
            for number, row in enumerate(strip.rows)
            for slot in row.slots
        ]
        assert sorted(found) == list(range(len(decision.candidates)))
        assert ROW * len(strip.rows) <= strip_height(model.rules)


@pytest.mark.parametrize("view_name", ["play", "position"])
def test_pointing_at_the_strip_shows_that_move_and_paints_nothing(view_name, user):
    window = user.open("modern", 1, mode="practice")
    window.context.change_settings(hint=True, show_all=True)
    view = window.play if view_name == "play" else window.views.position()
    why = window.play.card.why if view_name == "play" else view.why
    user.wait(lambda: why.decision)
    slot = max(view.board.scene.strip.rows[0].slots, key=lambda slot: slot.rank)
    move_mouse(view.board, view.board.centre_of(slot.x, TOP - ROW / 2 - 0.5))
    rival = why.decision.candidates[slot.rank]
    assert view.board.scene.marks[1][:2] == (rival.cells, Look.RUNNER_UP)
    assert why.reason.text() == why.decision.reason(rival).plain
    move_mouse(view.board, view.board.centre_of(4, 4))
    assert why.picked == 0
    assert not any(view.board.scene.cells)


@pytest.mark.parametrize("strategy", ["dellacherie", "attacker", "neural"])
def test_the_bars_are_the_sentences_terms_and_all_of_it_fits(strategy, user):
    window = user.open("modern", 1, mode="practice")
    why = window.views.position().why
    user.click(why.numbers)
    for decision in decisions(BoardData("modern", 2), 6, strategy):
        why.show_decision(decision)
        for rank in range(1, len(decision.candidates), 5):
            why.point_at(rank)
            reason = decision.reason(decision.candidates[rank])
            assert tuple(line.name for line in why.terms.bars.terms) == reason.terms
            assert bool(why.terms.bars.note) == bool(reason.loss.tie_break) == (not why.terms.bars.terms)
            assert why.reason.fitting_font().pixelSize() >= 10
            assert why.terms.words.text() == reason.text
            assert why.terms.words.fitting_font().pixelSize() >= 10
            if why.terms.bars.terms:
                assert why.terms.bars.terms[0].lead > 0
                assert (
                    sum(line.lead for line in why.terms.bars.terms) >= 0
                    or "not shown" in why.terms.bars.caption
                )
                assert why.terms.bars.terms[0].label in why.terms.bars.tip_at(20)


def test_keys_are_finesse_in_the_players_own_bindings():
    presses = (Key.HOLD, Das.LEFT, Key.CW, Key.DOWN, Key.DOWN, Key.SOFT_DROP, Key.HARD_DROP)
    caps = caps_for(presses, {**DEFAULT_BINDINGS, "left": ("J",)})
    assert caps == ["C hold", "J all the way", "↑ ↻", "↓ ×2", "↓ to floor", "Space"]


@pytest.mark.parametrize(("width", "show_all"), [(10, False), (10, True), (6, True), (13, True)])
def test_repainting_only_the_differences_leaves_the_same_picture(width, show_all, qtbot):
    qtbot.addWidget(board := BoardWidget("board"))
    board.resize(610, 590)
    with qtbot.waitExposed(board, timeout=PATIENCE_MS):
        board.show()
    model = BoardData("modern", 4, width=width)
    for decision in decisions(model, 25):
        for picked in (0, 3):
            model.press(Key.LEFT if picked else Key.DOWN)
            board.show_scene(overlay_of(decision, show_all, picked).over(scene_of(model)))
            QApplication.processEvents()
        on_screen = board.screen().grabWindow(board.winId()).toImage()
        whole = board.grab().toImage()
        assert on_screen.convertToFormat(whole.format()) == whole
    assert model.lines


@pytest.mark.parametrize("lines", [0, 120, 200])
def test_gravity_is_foreseen_as_the_model_applies_it(lines):
    rng = random.Random(lines)
    model = BoardData("modern", 1)
    model.lines = lines
    while model.pieces < 6:
        model.press(rng.choice([Key.LEFT, Key.RIGHT, Key.CW, Key.DOWN]))
        pieces = model.pieces
        ms = rng.uniform(0, 400)
        foreseen = model.place_after(ms)
        model.advance(ms)
        assert foreseen == (model.active if model.pieces == pieces else None)


def test_a_search_that_stopped_short_says_so(user):
    why = user.open("modern", 1, mode="practice").views.position().why
    why.depth_asked = 6
    why.show_decision(TetrisAI(BoardData("modern", 2), "dellacherie", 2).decide())
    assert why.effort.text().startswith("Out of time at 2 of 6 pieces")


def test_a_plan_at_a_glance_keeps_every_cell_and_its_full_rows():
    model = BoardData("modern", 3)
    ai = TetrisAI(model, "dellacherie", 3)
    for _ in range(20):
        decision = ai.decide()
        plan = ShownPlan(decision.snapshot, decision.best)
        frame = plan.at_a_glance()
        cells = [*bitboard.to_cells(frame.stack), *(cell for each in frame.placed for cell in each.cells)]
        rows = [y for _, y in set(cells)]
        assert len(rows) == model.stack.bit_count() + 12
        assert set(frame.full_rows) == {y for y in rows if rows.count(y) == STANDARD_WIDTH}
        model.place(decision.best)
    assert model.lines


@pytest.mark.parametrize("width", [4, 10, 16])
def test_a_cell_at_the_right_wall_is_drawn_where_a_click_finds_it(width, qtbot):
    qtbot.addWidget(board := BoardWidget("board"))
    board.resize(610, 590)
    model = BoardData("modern", 1, width=width)
    cells = bytearray(model.cells)
    cells[2 * width - 1] = Piece.T
    board.show_scene(scene_of(model)._replace(cells=bytes(cells)))
    point = board.centre_of(width - 1, 1)
    assert board.grab().toImage().pixelColor(point) == colour(board.theme.pieces[Piece.T])
    assert board.cell_at(point) == (width - 1, 1)
    assert board.cell_at(board.centre_of(width, 1)) is None
