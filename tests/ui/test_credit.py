"""Who is named as the player of a game, and as its winner."""

import json

import msgspec
from helpers import SAMPLES

from tetris_core.game.finesse import FinesseTally
from tetris_core.rules import make_rules
from tetris_core.strategy.reading import bundled_strategies
from tetris_lab.formats.gif import clip_of
from tetris_model import BoardData
from tetris_ui.panels.choices import strategy_groups
from tetris_ui.profile.game_record import HUMAN, GameRecord, Record, played_by_human
from tetris_ui.profile.history import GameResult
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.review.recorded_names import shown_player, shown_title
from tetris_ui.screens.train.progress_measures import HABITS, ProgressSeries


def test_a_gif_of_a_mixed_game_credits_each_piece_to_whoever_placed_it():
    record = GameRecord(BoardData("modern", 1))
    record.model.on_lock.append(lambda lock: record.note_player(name))
    for name in ("first", "first", "first", HUMAN, "last", "last"):  # noqa: B007
        record.model.drop_down()
    clip = clip_of(record.replay(), 4, 6, 1, "dark")
    assert [clip.replay.player_of(index) for index in range(3)] == ["human", "AI: last", "AI: last"]


def test_a_mixed_game_credits_each_player_with_its_pieces():
    record = GameRecord(BoardData("modern", 1))
    record.model.on_lock.append(lambda lock: record.note_player(name))
    for name in ("first", "first", "first", HUMAN, "last", "last"):  # noqa: B007
        record.model.drop_down()
    mix = "AI: first, 3 of 6 pieces; AI: last, 2 of 6 pieces; human, 1 of 6 pieces"
    user_data = UserData(print)
    user_data.save_game(record)
    assert user_data.load_game().replay().player == mix
    assert not played_by_human(record.replay())
    for _ in range(3):
        record.recorder.undo()
    assert record.replay().player == "AI: first"


def test_a_person_is_credited_however_many_ais_placed_more():
    record = GameRecord(BoardData("modern", 1))
    record.model.on_lock.append(lambda lock: record.note_player(name))
    for name in (HUMAN, *"aabbccdd"):  # noqa: B007
        record.model.drop_down()
    assert record.replay().player.endswith("; human, 1 of 9 pieces")


def test_saved_games_of_both_formats_open_with_their_player():
    for version in (1, 2):
        data = json.loads((SAMPLES / f"format-{version}" / "saved-game.json").read_text())
        assert data.pop("format") == version
        assert f"player: {GameRecord.from_json(data, version).replay().player}\n" in data["replay"]


LOST_ROUND = GameResult.of_game(BoardData(make_rules("modern", mode="versus")), Record(), FinesseTally())


def test_a_round_is_listed_with_who_won_it():
    title = "12-25 20.58.34 versus level 1, round 3, 1-2"
    assert shown_title(title, LOST_ROUND) == "versus level 1, round 3, you lost, 1-2 · 12-25 20:58"
    assert "you won" in shown_title(title, msgspec.structs.replace(LOST_ROUND, finished=True))
    assert "you lost" not in shown_title(f"{title}, drawn", LOST_ROUND)


def test_names_and_empty_charts_explain_themselves():
    assert shown_player("human", own=True) == "You"
    assert shown_player("human") == "human"
    assert strategy_groups()["To survive"]["dt10"] == "Nine features (dt10)"
    assert "30 pieces" in ProgressSeries.of(HABITS[0], [LOST_ROUND]).empty_text


def test_each_bundled_strategy_is_in_one_group():
    listed = [name for group in strategy_groups(with_nes=True).values() for name in group]
    assert sorted(listed) == sorted(bundled_strategies())
