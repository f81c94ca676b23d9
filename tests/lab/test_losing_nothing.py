"""No command destroys an input, an earlier result or its own."""

import csv
import io
import json
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import MY_HOLES, SAMPLES

from tetris_core.strategy.network import bundled_network
from tetris_core.strategy.network_kinds import ATTACK
from tetris_core.strategy.reading import bundled_strategies, load_strategy
from tetris_core.strategy.value import Strategy
from tetris_lab.cli import main, progress, saving
from tetris_lab.cli.options import Flags
from tetris_lab.replay import parse_replay

QUICK = "--height 5 --depth 1 --max-pieces 20"
BENCH = f"bench {QUICK} --games 3"
TUNE = f"tune {QUICK} --generations 1 --population 4 --games 1 --final-games 2"
ARENA = "arena lee@1 tutorial@1 --max-pieces 5"
REVIEW = "review my.replay --strategy lee --depth 1"
needs_full_disk = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")


@pytest.fixture
def files(lab, tmp_path, monkeypatch):
    """Makes an input of each kind, and gives a way to see what the folder holds."""
    shutil.copy(SAMPLES / "format-1" / "game.replay", "my.replay")
    Strategy("net", {"risk": -1}, network=bundled_network()).save("net.toml")
    Path("tuned.toml").write_text("holes = -1")
    Path("plug.py").write_text(MY_HOLES)
    Path("board.txt").write_text("##........\n")
    os.link("my.replay", "link.csv")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return lambda: {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("review my.replay --csv my.replay", "is an input"),
        ("review my.replay --csv link.csv", "is an input"),
        ("review my.replay --strategy net.toml --csv net.toml", "is an input"),
        ("convert board.txt --out ../{here}/board.txt", "is an input"),
        ("bench --strategy net.toml --csv net.npz", "is an input"),
        ("bench --plugin plug.py --csv plug.py", "is an input"),
        ("compare lee tuned.toml@1 --csv tuned.toml", "is an input"),
        ("sweep holes --from -1 --to 0 --strategy tuned.toml --csv tuned.toml", "is an input"),
        ("arena lee tuned.toml --csv tuned.toml", "is an input"),
        ("play --strategy net.toml --out net.toml", "is an input"),
        ("tune --start tuned.toml", "is an input"),
        ("tune --start net.toml --out net", "net.npz is an input"),
        ("tune --start net.toml --out other.toml --checkpoint net.toml", "is an input"),
        ("train --start net.npz --out net.toml", "net.npz is an input"),
        ("bench --csv a.png --plot A.PNG", "two outputs"),
        ("tune --csv tuned.toml.checkpoint", "two outputs"),
        ("train --csv trained.npz", "two outputs"),
        ("tune --out -", "cannot go to stdout"),
        ("train --checkpoint -", "cannot go to stdout"),
        ("review my.replay --export -", "cannot go to stdout"),
        ("arena lee dt10 --replays -", "cannot go to stdout"),
        ("play --out - --json", "both want stdout"),
        (f"analyze board.txt --queue {'T' * 4097}", "limit is 4,096"),
        (f"pc board.txt --queue {'T' * 4097}", "limit is 4,096"),
    ],
    ids=lambda text: text[:60],
)
def test_it_is_refused_before_the_work(command, cause, lab, files, tmp_path):
    before = files()
    assert cause in lab.error(*command.format(here=tmp_path.name).split())
    assert files() == before


def test_a_bots_program_and_a_bundled_strategy_are_inputs_too(lab, files):
    assert "is an input" in lab.error("bench", "--bot", "python plug.py", "--csv", "plug.py")
    with pytest.raises(ValueError, match="is an input"):  # not by a command, which could write over it
        saving.check_outputs(Flags(strategy="lee"), bundled_strategies()["lee"])


@pytest.mark.parametrize(
    ("command", "moves", "cause"),
    [("review long.replay", 100_001, "100,000"), ("convert long.replay --to fumen", 20_001, "20,000 pages")],
)
def test_a_replay_that_is_too_long_is_refused_before_a_move_is_checked(command, moves, cause, lab):
    Path("long.replay").write_text("frame,piece,x,rot,lines_cleared\n" + "1,I,99,0,0\n" * moves)
    assert cause in lab.error(*command.split())


def test_a_default_output_keeps_the_earlier_ones_and_a_named_one_does_not(lab, files):
    games = []
    for seed in range(3):
        lab.text("play", *QUICK.split(), "--seed", seed)
        games.append(files()["game.replay"])
    assert "game-2.replay" in lab.stderr
    assert [files()[name] for name in ("game-1.replay", "game-2.replay", "game.replay")] == games
    lab.text("play", *QUICK.split(), "--out", "game.replay")
    assert "game-3.replay" not in files()


def test_a_resumed_tuning_finds_its_checkpoint_and_keeps_the_earlier_strategy(lab, files):
    lab.text(*TUNE.split(), "--out", "first.toml", "--checkpoint", "tuned.toml.checkpoint")
    lab.text(*TUNE.split(), "--resume")
    assert "Going on" in lab.stderr
    assert "tuned-1.toml" in lab.stderr
    assert files()["tuned-1.toml"] == b"holes = -1"
    assert load_strategy("tuned.toml").weights == load_strategy("first.toml").weights


def test_an_earlier_strategy_keeps_its_own_network(lab, files):
    earlier = load_strategy("net.toml")
    later = replace(load_strategy("versus"), network=bundled_network(ATTACK.role))
    saving.save_strategy(Flags(), Path("net.toml"), later, keep_earlier=True)
    assert load_strategy("net-1.toml").network.data == earlier.network.data != later.network.data
    assert load_strategy("net.toml").network.data == later.network.data


def test_a_folder_holds_one_runs_files_and_the_earlier_ones_are_kept(lab, files):
    lab.text(*ARENA.split(), "--games", 3, "--replays", "out")
    Path("out/divergence_999.npz").write_text("earlier")
    Path("out/notes.txt").write_text("mine")
    lab.text(*ARENA.split(), "--games", 1, "--replays", "out")
    assert "earlier-1" in lab.stderr
    lab.text(*REVIEW.split(), "--export", "out")
    assert "earlier-2" in lab.stderr
    assert [len(list(Path(folder).glob("*.replay"))) for folder in ("out", "out/earlier-1")] == [1, 3]
    assert json.loads(files()["out/summary.json"])["divergences"] == len(list(Path("out").glob("*.npz")))
    assert files()["out/earlier-2/divergence_999.npz"] == b"earlier"
    assert files()["out/notes.txt"] == b"mine"


def test_a_dash_is_stdout(lab, files):
    before = files()
    assert parse_replay(lab.text("play", *QUICK.split(), "--out", "-")).moves
    assert lab.text("convert", "board.txt", "--to", "board", "--out", "-") == "##........\n"
    assert files() == before


def test_a_csv_on_a_stdout_like_that_of_windows_has_no_blank_rows(monkeypatch):
    printed = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed, newline="\r\n"))
    with pytest.raises(SystemExit):
        main([*BENCH.split(), "--csv", "-"])
    assert b"\r\r" not in printed.getvalue()
    assert len(list(csv.reader(printed.getvalue().decode().splitlines()))) == 4


def test_a_file_that_is_locked_during_the_run_is_saved_under_another_name(lab, files, monkeypatch):
    locks = []

    def lock(*arguments, **options):
        if sys.platform == "win32":
            locks.append(Path("games.csv").open("w"))  # noqa: SIM115
        else:  # where an open file can still be replaced
            Path("games.csv").mkdir()

    monkeypatch.setattr(progress, "ensure_kernels", lock)
    status, out, err = lab.run(*BENCH.split(), "--csv", "games.csv", "--json")
    for file in locks:
        file.close()
    assert status == 2
    assert json.loads(out)["games"] == 3
    assert "games-1.csv" in err
    assert files()["games-1.csv"].count(b"\r\n") == 4


@needs_full_disk
def test_with_a_full_disk_it_is_saved_elsewhere_or_printed(lab, files, monkeypatch):
    status, _, err = lab.run("convert", "board.txt", "--to", "board", "--out", "/dev/full")
    (saved,) = Path().glob("tetris-lab-*/full")
    assert (status, str(saved) in err, saved.read_text()) == (2, True, "##........\n")
    monkeypatch.setattr(tempfile, "tempdir", "missing")
    assert "##........" in lab.error("convert", "board.txt", "--to", "board", "--out", "/dev/full")


@needs_full_disk
@pytest.mark.parametrize("command", [f"{BENCH} --csv games.csv", "convert board.txt", "--help"])
@pytest.mark.parametrize("cause", ["No space left on device", "Broken pipe"])
def test_a_stdout_that_fails_gives_one_line(command, cause, lab, files, monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe, open("/dev/full", "w") as disk, monkeypatch.context() as patch:  # noqa: PTH123
        patch.setattr(sys, "stdout", pipe if "pipe" in cause else disk)
        err = lab.error(*command.split())
    assert err.endswith(f"error: cannot write to stdout: {cause}\n")
    assert ("games.csv" in files()) == ("--csv" in command)


@pytest.mark.parametrize("search", [[], ["--plain"]])
def test_straight_drops_need_no_soft_drop(search, lab):
    flags = "analyze .......... --queue TI --rules modern --straight-only".split()
    keys = {
        tuple(map(tuple, each["cells"])): each["keys"] for each in lab.json(*flags, *search)["candidates"]
    }
    assert not {"soft_drop", "down"} & {key for each in keys.values() for key in each}
    assert keys[(0, 0), (0, 1), (0, 2), (1, 1)] == ["cw", "left", "left", "left", "left", "hard_drop"]
