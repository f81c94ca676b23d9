import pytest
from rich.cells import cell_len

from tetris_lab.cli.table import print_table


def test_columns_line_up_under_wide_characters(capsys):
    print_table(("玩家", "Won"), [("[b]dt10", 3), ("王", 12)])
    assert capsys.readouterr().out.splitlines() == ["玩家      Won", "─" * 13, "[b]dt10   3", "王        12"]


@pytest.mark.parametrize("text", ["a few words " * 50, "x" * 600, "消a行四" * 150])
def test_a_long_cell_is_wrapped_and_loses_nothing(text, capsys):
    print_table(None, [("Why", text), ("Judge", "lee")])
    *lines, last = capsys.readouterr().out.splitlines()
    assert max(map(cell_len, lines)) <= 200
    assert "".join(line[7:] for line in lines).replace(" ", "") == text.replace(" ", "")
    assert last == "Judge  lee"


def test_columns_that_do_not_fit_follow_below_with_their_names(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "45")
    print_table(
        ("Player", "Lines", "Score"), [("dellacherie@2", "246.8 (192.9 to 327.0)", "484,334 (1 to 2)")]
    )
    lines = capsys.readouterr().out.splitlines()
    assert lines[2::4] == ["dellacherie@2   246.8 (192.9 to 327.0)", "dellacherie@2   484,334 (1 to 2)"]
