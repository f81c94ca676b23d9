import sys

import pytest

LOWEST = """
def choose(position):
    return {move: -1e9 * (move.y + move.x / 100 + move.rotation / 1000) for move in position.moves()[%s]}
"""


def review(lab, tmp_path, code, *flags):
    (tmp_path / "我的.py").write_text(code, encoding="utf-8")
    lab.json("play", "--rules", "classic", "--max-pieces", 12, *flags)
    return lab.json("review", "game.replay", "--strategy", "我的.py")


@pytest.mark.parametrize("width", [10, 6])
def test_a_player_agrees_with_its_own_game(lab, tmp_path, width):
    report = review(lab, tmp_path, LOWEST % ":", "--strategy", "我的.py", "--width", width)
    assert report["grades"] == {"agrees": report["pieces"], "differs": 0, "unjudged": 0}
    assert report["ai_on_the_same_pieces"]["score"] == report["score"]


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        (LOWEST % ":", "It scores that move"),
        (LOWEST % "-1:", "It gave the played move no finite score."),
        ("def choose(position):\n    return position.moves()[-1]", "我的 would play"),
    ],
)
def test_a_difference_has_no_invented_cost(lab, tmp_path, code, ending):
    report = review(lab, tmp_path, code)
    differing = [move for move in report["moves"] if move["grade"] == "differs"]
    assert ending in differing[0]["reason"]
    assert {(move["loss"], move["cost"]) for move in report["moves"]} == {(None, None)}
    assert report["hole_cost"] is None
    assert "我的 would play" in lab.text("review", "game.replay", "--strategy", "我的.py")


def test_an_error_shows_its_line_and_the_other_moves_are_judged(lab, tmp_path):
    code = "def choose(position):\n    assert position.board.sum() != 8\n    return position.moves()[0]"
    report = review(lab, tmp_path, code)
    assert [move["frame"] for move in report["moves"] if move["grade"] == "unjudged"] == [3]
    assert report["moves"][2]["best"] is None
    assert ["line 2" in warning for warning in report["warnings"]] == [True, True]


def test_a_player_that_never_answers_is_an_error(lab, tmp_path):
    lab.json("play", "--max-pieces", 3)
    (tmp_path / "broken.py").write_text("def choose(position):\n    return 1 / 0")
    assert "line 2" in lab.error("review", "game.replay", "--strategy", "broken.py")


def test_a_bot_judges_by_its_own_moves(lab):
    lab.json("play", "--rules", "modern", "--max-pieces", 4, "--strategy", "random")
    bot = f'bot:"{sys.executable}" -m tetris_lab tbp --strategy dellacherie'
    report = lab.json("review", "game.replay", "--strategy", bot)
    assert report["grades"] == {"agrees": 0, "differs": 4, "unjudged": 0}
