"""A player's file, `random` and a bot in the lab's commands."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, wait_until

from tetris_ai import TetrisAI
from tetris_core.game.prng import game_seed
from tetris_core.rules import make_rules
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.system.processes import child_command, child_environment
from tetris_model import BoardData

GREEDY = ROOT / "examples" / "players" / "greedy.py"
BOT = f'bot:"{sys.executable}" -m tetris_lab tbp --strategy random'


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def pieces_of_random(rules, seed):
    model = BoardData(rules, seed)
    ai = TetrisAI(model, "random")
    while not model.ending and (step := ai.choose().best):
        model.place(*step)
    return model.pieces


@pytest.mark.parametrize(("rules", "jobs"), [("research", 1), ("modern", 2)])
def test_the_games_are_those_of_a_plain_loop_for_any_number_of_jobs(lab, rules, jobs):
    result = lab.json("bench", "--strategy", "random", "--rules", rules, "--games", 6, "--jobs", jobs)
    assert result["per_game"]["pieces"] == [pieces_of_random(rules, game_seed(0, game)) for game in range(6)]
    assert result["score_ci95"][0] < result["mean_score"] < result["score_ci95"][1]


def test_a_rule_set_of_ones_own_reaches_the_players_process(lab, monkeypatch):
    monkeypatch.setitem(RULE_SETS, "mine", RULE_SETS["modern"])
    result = lab.json("bench", "--strategy", "random", "--rules", "mine", "--games", 1, "--width", 6)
    assert result["pieces"] == pieces_of_random(make_rules("mine", width=6), 0)


def test_a_comparison_names_its_players_and_gives_a_depth_only_to_a_search(lab):
    flags = ("--height", 6, "--games", 30, "--depth", 1, "--max-pieces", 200, "--jobs", 1)
    result = lab.json("compare", "random", GREEDY, "lee", "lee@2", "lee@2", *flags)
    assert [(each["strategy"], each["depth"]) for each in result["results"]] == [
        *(("random", None), ("greedy", None), ("lee@1", 1), ("lee@2 #4", 2), ("lee@2 #5", 2))
    ]
    assert "greedy searches in its own way, so --depth does not apply" in lab.stderr
    gap = result["differences"][0]
    assert gap["verdict"].startswith("greedy is better than random")
    assert gap["lead"] == -gap["difference"] > 0
    assert 0 < gap["lead_ci95"][0] < gap["lead"]


def test_a_bot_is_compared_under_modern_rules_and_a_player_can_be_one(lab, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    flags = ("--games", 2, "--max-pieces", 8, "--think-ms", 0, "--jobs", 1)
    bot, lee = lab.json("compare", BOT, "lee@1", *flags)["results"]
    assert (bot["pieces"], bot["depth"], bot["think_ms"]) == (16, None, 0)
    assert (lee["rules"], lee["think_ms"]) == ("modern", None)


def test_two_players_of_one_name_each_import_the_file_beside_them(lab):
    player = """from beside import SIDE
def choose(position):
    print(SIDE, end="")
    return position.moves()[0]
"""
    for folder in "ab":
        write(f"{folder}/beside.py", f"SIDE = {folder!r}")
        write(f"{folder}/我的.py", player)
    result = lab.json("arena", "a/我的.py", "b/我的.py", "--games", 1, "--max-pieces", 3, "--jobs", 1)
    assert [player["depth"] for player in result["players"]] == [None, None]
    assert "我的 #1: aaa\n" in lab.stderr
    assert "我的 #2: bbb\n" in lab.stderr


def test_an_error_names_the_line_the_piece_and_a_seed_that_repeats_it(lab):
    text = "def choose(position):\n    assert position.board.sum() != 8 or position.piece.name != 'T'\n"
    write("picky.py", text + "    return position.moves()[0]")
    error = lab.error("bench", "--strategy", "picky.py", "--jobs", 1).splitlines()[-1]
    assert "(line 2 of " in error
    assert "at piece 3 of the game with --seed" in error
    assert lab.error("play", "--strategy", "picky.py", "--seed", error.split()[-1]).splitlines()[-1] == error


def test_a_file_that_cannot_be_loaded_ends_a_comparison_before_any_game(lab):
    write("empty.py", "")
    endless = ("--max-pieces", 0, "--jobs", 1)
    assert "lacks def choose" in lab.error("compare", "dt10", "empty.py", *endless)


def test_a_player_that_ends_its_process_is_reported(lab):
    write("quitter.py", "import os\ndef choose(position):\n    os._exit(7)")
    assert "quitter crashed: its process ended with status 7" in lab.error(
        "bench", "--strategy", "quitter.py"
    )


def test_cancel_ends_a_player_that_hangs_and_keeps_the_finished_games(lab):
    write(
        "stuck.py",
        """from pathlib import Path
calls = []
def choose(position):
    print('{"note": "no event"}')
    calls.append(1)
    while len(calls) > 10:
        Path("hanging").touch()
    return position.moves()[0]
""",
    )
    flags = "bench --strategy stuck.py --games 1000 --max-pieces 3 --jobs 1 --json --events".split()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*child_command("tetris_lab"), *flags], env=child_environment(), **pipes) as run:
        try:
            wait_until(Path("hanging").exists)
            out, err = run.communicate(b"\n", timeout=30)
        finally:
            run.kill()
    assert run.returncode == 130
    assert json.loads(out)["per_game"]["pieces"] == [3, 3, 3]
    assert err.count(b'stuck: {"note": "no event"}') == 11
    assert b"stuck: stopped at line " in err


def test_analyze_ranks_by_the_players_scores(lab):
    write("board.txt", "#########.\n" * 4)
    result = lab.json("analyze", "board.txt", "--queue", "I", "--strategy", GREEDY)
    assert result["strategy"] == "greedy"
    assert result["candidates"][0]["lines"] == 4
    assert "player_score" in lab.text("analyze", "board.txt", "--queue", "I", "--strategy", GREEDY)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sweep holes --from -2 --to 0 --strategy random", "random has none"),
        ("tune --start random", "random has none"),
        ("tune --start bot:cold-clear", "cold-clear has none"),
        ("bench --strategy random --estimate", "--estimate plays in the kernels"),
        ("compare random@2 lee", "leave out @2"),
        ("compare random lee --think-ms 5", "a bot's thinking time"),
        ("tune --mutation 0.1", "--method ga"),
        ("tune --method ga --mutation nan", "from 0 to 1"),
    ],
)
def test_what_cannot_apply_is_refused(lab, command, message):
    assert message in lab.error(*command.split())


def test_without_mutation_a_genetic_run_differs_and_each_generation_has_its_weights(lab):
    flags = "tune --method ga --population 6 --generations 4 --games 2 --final-games 2 --height 6 --depth 1"
    still, wild = (lab.json(*flags.split(), "--mutation", rate)["history"] for rate in (0, 1))
    assert still[0]["best_weights"] == wild[0]["best_weights"]
    assert [each["mean"] for each in still] != [each["mean"] for each in wild]
    assert "holes" in still[-1]["weights"]
