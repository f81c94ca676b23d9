import json
import shutil

import pytest
from helpers import SAMPLES

from tetris_model import BoardData
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.game_record import GameRecord
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.train.opener_shelf import OpenerShelf

SQUARE = "v115@RhRpHeRpReAgH"
BAR = "v115@bhzhPeAgH"
IN_MID_AIR = {"piece": "T", "rotation": 0, "x": 4, "y": 15, "spin": 0, "hold": False}


def change_every_table(data):
    game = GameRecord(BoardData("modern", 1))
    while not game.model.ending:
        game.model.drop_down()
    data.archive(game)
    data.versus.add(2, "played", "won")
    data.mistakes.put_off(data.mistakes.all()[0].mistake, now=0)


@pytest.mark.parametrize(
    ("name", "records", "change", "cause"),
    [
        ("history.json", "games", {"mode": "jog"}, "jog"),
        ("history.json", "games", {"category": "me"}, "me"),
        ("history.json", "games", {"time_ms": -1}, "time_ms"),
        ("scores.json", "scores", {"mood": "good"}, "mood"),
        ("versus.json", "tallies", {"level": 99}, "level"),
        ("mistakes.json", "mistakes", {"goal": "glory"}, "glory"),
        ("mistakes.json", "mistakes", {"best": IN_MID_AIR}, "T"),
    ],
)
def test_an_unknown_record_is_reported_once_and_kept_and_the_rest_are_used(
    name, records, change, cause, user_folder
):
    shutil.copytree(SAMPLES / "format-1", user_folder)
    path = user_folder / name
    file = json.loads(path.read_text())
    unknown = file[records][0] | change
    file[records].append(unknown)
    path.write_text(json.dumps(file))
    reports = []
    change_every_table(UserData(reports.append))
    (report,) = reports
    assert cause in report.partition("kept as it is")[2]
    assert json.loads(path.read_text())[records].count(unknown) == 1
    data = UserData(reports.append)
    assert len(data.history.all()) == 2
    assert len(data.scores.all()) == 2
    assert len(data.versus.standing().tallies) == 2
    assert len(data.mistakes.all()) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_stored_file_is_utf_8_and_an_unknown_choice_costs_no_opener(encoding, user_folder):
    user_folder.mkdir()
    file = {"format": 1, "choices": {"side": "up"}, "own": {"Größe": SQUARE}}
    (user_folder / "openers.json").write_text(json.dumps(file, ensure_ascii=False), encoding)
    assert "Größe" in OpenerShelf(Disk(pytest.fail)).titles.values()


def test_a_second_opener_of_the_same_name_stands_beside_the_first(user_folder):
    first = OpenerShelf(Disk(pytest.fail))
    second = OpenerShelf(Disk(pytest.fail))
    square = first.add(SQUARE, "mine.txt")
    bar = second.add(BAR, "mine.txt")
    assert first.add(SQUARE, "mine.txt") == square
    shelf = OpenerShelf(Disk(pytest.fail))
    assert [title for key, title in shelf.titles.items() if shelf.is_own(key)] == ["mine.txt", "mine (2).txt"]
    assert bar == "own:mine (2).txt"
    assert json.loads((user_folder / "openers.json").read_text())["own"] == {
        "mine.txt": SQUARE,
        "mine (2).txt": BAR,
    }
