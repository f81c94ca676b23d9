"""TETR.IO's rules in Play, Versus, Train, Position and the Lab view."""

import shlex
import shutil
import sys

import pytest
from helpers import SAMPLES
from PyQt5.QtCore import QRect
from PyQt5.QtGui import QColor

from tetris_core.game.events import Ending
from tetris_core.game.well import Well
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import parse_queue
from tetris_core.strategy.reading import load_strategy
from tetris_game import TetrisGame
from tetris_lab.formats.convert import BoardSetup
from tetris_model import BoardData
from tetris_play.contestants import YOU, Contestant, ContestantKind, at_level, level
from tetris_play.match import COUNTDOWN_MS
from tetris_ui.app.dialogs import NewGameDialog
from tetris_ui.board.scene import Chain, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.context.subjects import GamePosition
from tetris_ui.panels.strategy_panel import StrategyPanel
from tetris_ui.profile.scores import rules_code, rules_text
from tetris_ui.profile.store import data_folder

TETRIO = make_rules("tetrio")


def choose(box, name):
    box.setCurrentIndex(box.findData(name))


def new_game(window, name):
    dialog = NewGameDialog(window.context, window.game.next_rules, window.game.new_game)
    choose(dialog.rules, name)
    dialog.accept()
    return window.model.rules


def colour_at(board, x, y):
    return board.grab().toImage().pixelColor(board.centre_of(x, y))


def under_a_tower(rows):
    """A game whose piece has made a clutch spawn on top of a stack of so many rows."""
    model = BoardData.from_text("\n".join(["...####..."] * rows), "T", TETRIO)
    return BoardData.from_state(model.state.copy(ending=Ending.NONE, combo=1))


@pytest.mark.parametrize("half_turns", [False, True])
def test_a_rule_set_brings_its_own_defaults_and_leaves_them_behind(half_turns, user):
    window = user.open()
    modern = make_rules("modern", half_turns=half_turns)
    window.game.new_game(modern)
    assert new_game(window, "tetrio") == TETRIO
    assert "A: half turn" in window.play.legend.accessibleDescription()
    user.press("A Space")
    seen = window.model.snapshot()
    window.close()
    window = user.open()
    assert window.model.snapshot() == seen
    assert window.views.train().page.rules.half_turns == half_turns
    assert window.views.versus().versus.rules_named("modern").half_turns == half_turns
    assert new_game(window, "modern") == modern
    assert [score.rules for score in window.context.user_data.scores.all()] == ["tetrio"]


def test_a_game_without_half_turns_has_a_score_table_of_its_own():
    assert rules_text(rules_code(make_rules(TETRIO, half_turns=False))) == "TETR.IO, half turns off"


@pytest.mark.parametrize("rows", [0, 22, 26])
def test_a_new_piece_and_the_stack_are_in_view_however_high_they_are(rows, qtbot):
    model = under_a_tower(rows)
    board = BoardWidget("")
    qtbot.addWidget(board)
    board.resize(600, 400)
    board.show_scene(scene_of(model))
    assert model.active.y == max(21, rows)
    for x, y in (*model.active.cells, *((3, y) for y in range(rows))):
        assert QRect(0, 5, 600, 395).contains(board.centre_of(x, y))
        assert colour_at(board, x, y) not in (QColor(board.theme.window), QColor(board.theme.well))


def test_a_surge_is_set_in_the_editor_shown_at_the_meter_and_called_out(user):
    window = user.open("tetrio", 1)
    view = window.views.position()
    view.show_position(BoardSetup(bytes(Well.from_rows("###...####").cells), parse_queue("TI")), TETRIO)
    view.form.chain.setValue(6)
    user.wait(lambda: view.why.decision and view.why.decision.snapshot.surge == 6)
    window.close()
    window = user.open("tetrio", 1)
    board = window.views.position().board
    assert board.scene.chain == Chain(6, 6)
    lit = [y for y in range(20) if colour_at(board, 9.86, y) == QColor(board.theme.accent)]
    assert lit == list(range(14, 20))
    user.press("Space")
    assert board.called_out == ("single", "Surge 6")
    assert board.scene.chain == Chain()
    window.views.undo()
    assert board.scene.chain == Chain(6, 6)


def test_the_editor_keeps_the_well_and_the_clutch_of_a_stack_that_stands_above_it(user):
    window = user.open("tetrio", 1)
    model = under_a_tower(23)
    view = window.views.position()
    view.show_from_game(GamePosition(model.state, model.snapshot(), window.context.settings.player))
    assert view.board.scene.rules.height == 20
    assert view.board.scene.active == model.active


def test_attack_is_played_by_the_strategy_that_was_made_for_the_rules(user):
    window = user.open("tetrio", 1)
    user.click(window.play.card.presets["attack"])
    assert window.context.settings.player.strategy == load_strategy("league")
    window.close()
    window = user.open("tetrio", 1)
    for name, strategy in (("modern", "striker"), ("tetrio", "league")):
        new_game(window, name)
        assert window.game.ai.config.strategy.name == strategy
        assert window.play.card.presets["attack"].isChecked()
        assert window.findChild(StrategyPanel).strategy.currentData() == strategy
    assert window.context.player_under(make_rules("tetrio-s1")).strategy.name == "striker"
    window.context.change_settings(speed=float("inf"))
    user.press("I")
    user.wait(lambda: window.model.attack >= 10)


def test_the_hint_of_a_resumed_game_comes_from_the_chosen_ai_once_the_kernels_are_loaded(user, qtbot):
    window = user.open("tetrio", 1)
    user.click(window.play.card.presets["attack"])
    user.press("H Space")
    window.close()
    window = TetrisGame()
    qtbot.addWidget(window)
    window.show()
    assert window.game.session.paused
    user.wait(lambda: window.game.ai.decision and "expected_attack" in window.game.ai.decision.best.features)


def test_the_lobbys_rules_are_played_remembered_and_resumed(user):
    view = user.open().views.versus()
    view.lobby.choose((YOU, at_level(5)))
    choose(view.lobby.rules, "tetrio")
    assert f"{level(5).attack_a_minute('tetrio'):.0f} attack a minute" in view.lobby.seats[1].about.text()
    user.click(view.lobby.start)
    view.match.advance(COUNTDOWN_MS)
    user.press("Space")
    user.window.close()
    view = user.open(mode="versus").views.versus()
    assert view.match.setup.rules == make_rules("tetrio", mode="versus")
    assert view.match.boards[0].pieces == 1
    assert [ai.config.strategy.name for ai in view.match.ais] == ["league", "league"]
    user.window.close()
    view = user.open("modern", mode="versus").views.versus()
    user.press("Return")
    assert view.match.setup.rules == make_rules("modern", mode="versus")
    assert view.match.ais[0].config.strategy.name == "versus"


def test_a_round_shows_margin_time_and_vs_and_enters_the_record_of_its_rules(user):
    data_folder().mkdir(parents=True, exist_ok=True)
    shutil.copy(SAMPLES / "format-1" / "versus.json", data_folder())
    view = user.open("tetrio", 1, mode="versus").views.versus()
    record = user.window.context.user_data.versus
    stored = record.standing("modern")
    assert stored.tallies
    assert view.lobby.contestants() == (YOU, at_level(1))
    user.press("Return")
    view.match.advance(COUNTDOWN_MS)
    assert "Margin time" not in dict(view.panels[0].board.scene.figures)
    yours, theirs = view.match.boards
    yours.time_ms = 200_000
    yours.state.attack = 90
    view.match.dug[0] = 30
    view.match.refresh()
    assert dict(view.panels[0].board.scene.figures)["Margin time"] == "×1.16"
    theirs.resign()
    view.match.refresh()
    assert "60.0" in [label.text() for label in view.result.columns[0]]
    assert record.standing("tetrio").tally(1, "played").won == 1
    assert record.standing("modern") == stored


def test_an_outside_bot_plays_a_match(user):
    view = user.open("tetrio", 1, mode="versus").views.versus()
    command = shlex.split("-m tetris_lab tbp --strategy dellacherie --depth 1")
    view.lobby.choose((YOU, Contestant(ContestantKind.BOT, bot=(sys.executable, *command), chosen_pace=15)))
    user.press("Return")
    view.match.advance(COUNTDOWN_MS)
    user.wait(lambda: view.match.boards[1].pieces >= 5 or view.versus.fault)
    assert view.versus.fault == ""


def test_every_drill_follows_the_choice_of_rules(user):
    window = user.open()
    train = window.views.train()
    for name in ("modern", "tetrio"):
        choose(train.rules, name)
        for page in ("openers", "finesse", "puzzles"):
            train.show_page(page)
            user.wait(lambda: train.drill)
            assert train.drill.model.rules == make_rules(name, mode="practice")
    user.click(train.show_page("races").buttons["sprint"])
    assert window.model.rules == make_rules("tetrio", mode="sprint")
    window.close()
    assert user.open().views.train().rules.currentData() == "tetrio"


def test_the_lab_views_arena_plays_under_the_chosen_rules(user):
    view = user.open("tetrio").views.lab()
    fields = view.form.fields
    user.click(view.form.jobs["arena"])
    fields["player"].choose("level:4")
    fields["opponent"].choose("level:1")
    fields["matches"].setValue(2)
    choose(fields["match-rules"], "tetrio")
    user.click(view.run)
    user.wait(lambda: not view.job.running)
    assert "level:4 won" in view.outcome.text()
    assert "TETR.IO, 2 games" in view.outcome.text()
