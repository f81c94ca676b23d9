import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT, SAMPLES, SAVED_WAYS

from tetris_core.errors import InputError, InputWarning, warnings_to
from tetris_core.game.well import board_rows
from tetris_core.plugins import find_plugins
from tetris_core.strategy.network import bundled_network, load_network
from tetris_core.strategy.reading import bundled_strategies, load_strategy, parse_strategy
from tetris_core.strategy.value import Strategy
from tetris_core.system.decoding import decode
from tetris_core.system.files import read_text
from tetris_core.text.board import parse_board
from tetris_lab.cli.output import csv_text

pytestmark = pytest.mark.filterwarnings("ignore::tetris_core.errors.InputWarning")

BOARD = "..T.......\n#TTT..####\n"
STRATEGY = "[weights]\nholes = -4.5\nlines = 2\n"


@pytest.mark.parametrize("way", SAVED_WAYS)
def test_files_as_people_save_them(way, tmp_path):
    for name, text in (("board.txt", BOARD), ("mine.toml", STRATEGY)):
        (tmp_path / name).write_bytes(SAVED_WAYS[way](text))
    assert board_rows(parse_board(read_text(tmp_path / "board.txt"))) == BOARD.split()
    assert load_strategy(tmp_path / "mine.toml").weights == {"holes": -4.5, "lines": 2}


@pytest.mark.parametrize("separator", ["\t", ";", " ", ","])
def test_separators(separator, tmp_path):
    assert parse_board(
        "\n".join(separator.join(row) for row in ["0123456789", *BOARD.split()])
    ) == parse_board(BOARD)
    (tmp_path / "s.toml").write_text(
        f"feature{separator}weight\nHoles{separator}\u22124.5\nlines{separator}2", encoding="utf-8"
    )
    assert load_strategy(tmp_path / "s.toml").weights == {"holes": -4.5, "lines": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("..........\n###..####", "b.txt, line 2: the row is 9 cells wide; make it 10"),
        ("ooxxxoooxx\nxxxxxxxxxo", "b.txt: every cell is filled"),
        ("#.##?#####", "line 1: cell 5 is '\\?'"),
        ("#.########\n" * 5, "5 rows tall and the well only 4"),
    ],
)
def test_a_broken_board_names_the_file_the_place_and_the_fix(text, message):
    with pytest.raises(InputError, match=message):
        parse_board(text, 4, "b.txt")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[weights]\nlines = 1\nholez = -1", "s.toml, line 3: unknown feature 'holez'. Did you mean 'holes'"),
        ("[weights]\nholes = nan", "line 2: the weight of holes is nan; make it a finite number"),
        ('[weights]\nholes = "many"', "line 2: .* finite number"),
        ("depth = 9\n[weights]\nholes = 1", "line 1: depth must be"),
        ("format = 2\n[weights]\nholes = 1", "newer than this program"),
        ('network = "gone.npz"\n[weights]\nrisk = -1', "cannot read .*gone.npz"),
        ("", "has no weights"),
    ],
)
def test_a_broken_strategy_does_too(text, message, tmp_path):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_strategy(tmp_path / "s.toml")


@pytest.mark.parametrize("name", bundled_strategies())
def test_a_strategy_survives_saving(name, tmp_path):
    load_strategy(name).save(tmp_path / "s.toml")
    assert load_strategy(tmp_path / "s.toml") == load_strategy(name)


def test_a_network_is_saved_beside_its_strategy_and_moves_with_it(tmp_path):
    (tmp_path / "a").mkdir()
    Strategy("mine", {"risk": -1}, network=bundled_network()).save(tmp_path / "a" / "mine.toml")
    assert load_strategy((tmp_path / "a").rename(tmp_path / "b") / "mine.toml").network == bundled_network()


def test_a_network_that_is_cut_off_misshapen_or_pickled_is_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(bundled_network().data[:5000])
    np.savez(tmp_path / "small.npz", format=1, first=np.zeros(3))
    np.savez(tmp_path / "pickled.npz", format=1, first=np.array([{}]))
    for name in ("cut", "small", "pickled"):
        with pytest.raises(InputError, match=f"{name}.npz"):
            load_network(tmp_path / f"{name}.npz")


def test_a_strategy_of_format_1_opens():
    assert load_strategy(SAMPLES / "format-1" / "strategy.toml") == Strategy(
        "mine", {"holes": -4.5, "lines": 2}, "Kept", 4, True, True, 30
    )


def test_text_stays_text_in_a_csv():
    assert csv_text(["a"], [["=1+1"], [-1], ["x,y"]]).split() == ["a", "'=1+1", "-1", '"x,y"']


@pytest.mark.skipif(sys.platform == "win32", reason="needs a file-size limit")
@pytest.mark.parametrize(("on_limit", "survives"), [("SIG_IGN", True), ("SIG_DFL", False)])
def test_a_write_that_fails_or_is_killed_halfway_leaves_the_earlier_file(on_limit, survives, tmp_path):
    (tmp_path / "kept").write_text("earlier")
    code = (
        "import resource, signal, sys; from tetris_core.system.files import write_atomically;"
        f"signal.signal(signal.SIGXFSZ, signal.{on_limit}); resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); write_atomically(sys.argv[1], 'x' * 5000)"
    )
    result = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "kept"], cwd=ROOT, capture_output=True, text=True
    )
    assert ("File too large" in result.stderr, result.returncode < 0) == (survives, not survives)
    assert (tmp_path / "kept").read_text() == "earlier"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("小明", "gbk"),
        ("稳健，不冒险", "gbk"),
        ("Renée Müller", "cp1252"),
        ("Иван ★ 小明", "utf-8"),
        ("①，②", "utf-16"),
    ],
)
@pytest.mark.parametrize("weight", ["holes = -4", "holes: -4"])
def test_a_name_comes_through_as_it_was_typed(name, encoding, weight, tmp_path):
    (tmp_path / "s.toml").write_bytes(f'name = "{name}"\n{weight}\n'.encode(encoding))
    assert load_strategy(tmp_path / "s.toml").name == name


@pytest.mark.parametrize(
    "first",
    ["landing height: -1", "Landing-Height -1", "landing_height；-1,0", "sep=,\nlanding_height,-1E+00"],
)
def test_a_first_weight_is_read_however_it_is_typed(first):
    assert parse_strategy(f"{first}\nholes: -4").weights == {"landing_height": -1, "holes": -4}


def test_an_encoding_that_is_not_unicode_is_named():
    with pytest.warns(InputWarning, match="r.csv is not Unicode, and is read as Windows-1252"):
        assert "Größe" in decode("# player: Größe\n1,O,0,0,0\n".encode("cp1252"), "r.csv")


@pytest.mark.parametrize(
    "text", ["", "é", "~{ab~}", "a+AGE-b", "# coding: gbk\n小", "x" * 300_000 + "小"], ids=len
)
def test_utf_8_is_read_without_a_word(text):
    notes = []
    with warnings_to(notes.append):
        assert decode(text.encode(), "it") == text
    assert notes == []


def test_utf_8_that_is_cut_off_inside_a_character_is_still_utf_8():
    with pytest.warns(InputWarning, match="line 2: a character is damaged"):
        assert decode("小明\n小明".encode()[:-1], "it") == "小明\n小\ufffd"


def test_a_plugin_is_decoded_as_python_decodes_it(tmp_path):
    code = "def 高度(board):\n    return 1\n"
    (tmp_path / "declared.py").write_bytes(f"# coding: gbk\n{code}".encode("gbk"))
    (tmp_path / "undeclared.py").write_bytes(code.encode("gbk"))
    assert [plugin.name for plugin in find_plugins(str(tmp_path / "declared.py"))] == ["高度"]
    with pytest.raises(InputError, match="save it as UTF-8"):
        find_plugins(str(tmp_path / "undeclared.py"))


def test_a_strategy_s_title_is_reported():
    with pytest.warns(InputWarning, match="line 1: “My best one”"):
        assert parse_strategy("My best one\nholes -4").weights == {"holes": -4}


def test_an_unknown_name_of_two_words_is_found_in_its_line():
    with pytest.raises(InputError, match="line 2: unknown feature"):
        parse_strategy("holes -4\nComplete lines 1")


@pytest.mark.parametrize(
    "first",
    [
        "hoels: 4",
        "bumpines 2",
        "landing height: minus one",
        "my term, 3",
        "Complete lines 1",
        "cleared 2",
        "<b>holes</b>,-4.5",
    ],
)
def test_a_faulty_first_weight_is_refused_and_not_taken_for_a_title(first):
    with pytest.raises(InputError, match="line 1"):
        parse_strategy(f"{first}\nholes: -4")


def test_a_comma_before_three_digits_is_refused_as_ambiguous():
    with pytest.raises(InputError, match=r"line 2: -1,000 is ambiguous; write -1000 or -1\.000"):
        parse_strategy("[weights]\nholes = -1,000")
    assert parse_strategy("holes = -0,125\nlines = 1,25").weights == {"holes": -0.125, "lines": 1.25}
