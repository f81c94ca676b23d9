"""Games of other widths, and stored games that keep the rules of their day."""

from dataclasses import replace

import pytest

from tetris_core.rules import make_rules
from tetris_core.rules.scoring import ATTACK_TABLES
from tetris_play.agents.config import make_player
from tetris_ui.app.dialogs import NewGameDialog
from tetris_ui.profile.scores import rules_code


def test_the_dialog_starts_a_wide_game_that_is_resumed_and_has_its_own_score_table(user):
    window = user.open()
    dialog = NewGameDialog(window.context, window.game.next_rules, window.game.new_game)
    dialog.options["width"].setValue(13)
    dialog.accept()
    user.press("Right " * 8 + "Space " + "Right " * 8)
    seen = window.model.snapshot()
    window.close()
    window = user.open()
    assert window.model.snapshot() == seen
    assert window.context.settings.rules.width == 13
    user.press("R")
    assert [score.rules for score in window.context.user_data.scores.all()] == ["modern, width 13"]


def test_the_kernels_of_another_width_are_loaded_while_the_standard_ones_play_on(user):
    window = user.open()
    loader = window.context.kernel_loader
    player = window.context.settings.player
    narrow = make_rules("modern", width=6)
    window.game.new_game(narrow, 1)
    window.game.let_ai_play(True)
    assert loader.plays(player)
    assert not loader.plays(player, narrow)
    user.wait(lambda: loader.plays(player, narrow))
    pieces = window.model.pieces
    user.wait(lambda: window.model.pieces > pieces + 1)
    assert window.game.client.worker.agent.config.compiled


def test_a_weighted_strategy_plays_in_the_place_of_a_network_and_says_so(user):
    window = user.open("modern", 1, width=6)
    window.context.change_settings(player=make_player("neural"))
    user.click(window.ai_toggle)
    user.wait(lambda: window.model.pieces)
    assert "need 10 columns. So Textbook (dellacherie)" in window.play.card.search_note.text()
    assert window.game.record.replay().player.startswith("AI: dellacherie")
    assert window.context.settings.player.strategy.name == "neural"


@pytest.mark.parametrize("mode", ["sprint", "ultra", "dig", "survival", "practice"])
def test_hints_work_in_a_narrow_well(mode, user):
    window = user.open("modern", 1, mode=mode, width=6)
    user.press("H")
    user.wait(lambda: window.game.ai.decision or user.notice)
    assert user.notice == ""


def test_a_stored_games_overrides_reach_neither_its_score_table_nor_the_next_game(user):
    rules = make_rules("modern")
    stored = replace(rules, attack_table=next(iter(ATTACK_TABLES)))
    assert rules_code(stored) == "modern"
    window = user.open(stored)
    user.press("Space R")
    assert window.model.rules == rules
    assert window.context.settings.rules == rules


def test_widths_that_were_only_stepped_through_are_not_compiled(user):
    window = user.open()
    loader = window.context.kernel_loader
    player = window.context.settings.player
    steps = [make_rules("modern", width=width) for width in (6, 7, 8, 13)]
    for rules in steps:
        loader.prepare(player, rules)
    user.wait(lambda: loader.ready)
    assert [loader.plays(player, rules) for rules in steps] == [True, False, False, True]
