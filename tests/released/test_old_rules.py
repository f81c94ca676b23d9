"""Files in formats 1 and 2 play by the rules of their day. A release made those in samples/old-rules."""

import shutil

import numpy as np
import pytest
from helpers import SAMPLES

from tetris_core.errors import IllegalMoveError, InputError
from tetris_lab.replay import load_replay, parse_replay, replay_text
from tetris_ui.profile.user_data import UserData

OLD = SAMPLES / "old-rules"
FORMAT_3 = SAMPLES / "format-3"


def end_of(replay):
    return replay.game_at(len(replay.moves))


def as_format_3(name):
    text = (OLD / name).read_text()
    return text.replace("replay_format: 1", "replay_format: 3").replace(
        "replay_format: 2", "replay_format: 3"
    )


@pytest.fixture
def user_data(user_folder):
    shutil.copytree(OLD, user_folder)
    return UserData(pytest.fail)


def test_a_perfect_clear_in_a_combo_sends_what_it_did():
    assert end_of(load_replay(OLD / "combo.replay")).attack == 10
    assert end_of(load_replay(FORMAT_3 / "combo.replay")).attack == 11


def test_a_table_without_a_format_has_the_rules_of_today():
    _, typed = (OLD / "combo.replay").read_text().split("\n", 1)
    assert end_of(parse_replay(typed)).attack == 11


def test_a_half_turn_kicks_as_it_did():
    assert end_of(load_replay(OLD / "half-turn.replay")).pieces == 1
    with pytest.raises(IllegalMoveError, match="cannot lock"):
        parse_replay(as_format_3("half-turn.replay"))


def test_a_round_cancels_the_garbage_that_it_did():
    assert load_replay(OLD / "round.replay").moves[-1].garbage == (2,)
    with pytest.raises(InputError, match="garbage is '2'"):
        parse_replay(as_format_3("round.replay"))


def test_only_a_rule_that_can_matter_is_named():
    assert load_replay(OLD / "round.replay").start.rules.own_options() == {
        "attack_table": "flat-perfect-clear"
    }
    assert parse_replay("# replay_format: 1\n# rules: classic\n# moves: 0").start.rules.own_options() == {}


def test_an_old_file_is_ten_wide_whatever_the_flags_say():
    assert load_replay(OLD / "combo.replay", width=6).start.rules.width == 10


@pytest.mark.parametrize("name", ["combo.replay", "half-turn.replay", "round.replay"])
def test_a_replay_that_is_saved_again_keeps_its_rules(name):
    replay = load_replay(OLD / name)
    text = replay_text(replay)
    assert text.startswith("# replay_format: 3\n")
    assert parse_replay(text) == replay


@pytest.mark.parametrize("name", ["combo.replay", "migrated.replay", "wide-round.replay"])
def test_format_3_is_written_as_it_was(name):
    assert replay_text(load_replay(FORMAT_3 / name)) == (FORMAT_3 / name).read_text()


def test_a_review_finds_the_divergence_that_it_did(lab):
    lab.text("review", OLD / "missed.replay", "--strategy", "attacker", "--depth", 1, "--export", "found")
    with np.load(OLD / "divergence_3.npz") as old, np.load("found/divergence_3.npz") as new:
        assert dict(zip(new["feature_names"], new["ai_features"], strict=True))["attack"] == 10
        for name in old:
            assert np.array_equal(old[name], new[name]), name


def test_a_saved_game_keeps_its_rules_through_undo_and_another_save(user_data):
    for _ in range(2):
        game = user_data.load_game()
        assert game.recorder.undo()
        assert game.recorder.redo()
        assert game.model.attack == 10
        assert game.model.rules.rotation_system == "srs-up-right-left"
        user_data.save_game(game)


def test_a_saved_match_keeps_its_rules(user_data):
    match = user_data.load_match()
    assert [board.rules.attack_table for board in match.boards] == ["flat-perfect-clear"] * 2
    assert end_of(match.record.recorders[0].replay()).cells == match.boards[0].cells


def test_a_mistake_can_still_be_put_right_by_an_old_kick(user_data):
    (entry,) = user_data.mistakes.all()
    user_data.mistakes.put_off(entry.mistake, 0)  # which writes it again
    assert [each.mistake for each in user_data.mistakes.all()] == [entry.mistake]
    assert entry.mistake.best.placement == load_replay(OLD / "half-turn.replay").moves[0].placement
