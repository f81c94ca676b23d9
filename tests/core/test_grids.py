"""One board, as other programs and people draw it."""

import io
import json

import numpy as np
import pytest

from tetris_core.errors import InputError, InputWarning, warnings_to
from tetris_core.game.well import board_rows, stack_of
from tetris_core.text.board import parse_board, read_board
from tetris_model import BoardData

pytestmark = pytest.mark.filterwarnings("ignore::tetris_core.errors.InputWarning")

ROWS = ["..........", "#.......##", "##..#.####", "####.#####"]
CELLS = np.array([[cell == "#" for cell in row] for row in ROWS])


def drawn(filled, empty, between="", left="", right=""):
    return "\n".join(left + between.join(filled if cell else empty for cell in row) + right for row in CELLS)


def with_index(text, separator):
    return "\n".join(f"{number}{separator}{row}" for number, row in enumerate(text.split("\n"), 8))


def saved_by_numpy():
    file = io.StringIO()
    np.savetxt(file, CELLS)
    return file.getvalue()


WAYS = {
    "solution-finder": "4\n" + drawn("X", "_"),
    "digits": drawn("1", "0"),
    "digits under a title": "Game 12 of 30\n" + drawn("8", "0", " "),
    "csv": "0,1,2,3,4,5,6,7,8,9\n" + drawn("1", "0", ",") + "\n,,,,,,,,,",
    "csv under a title": "My board,,,,,,,,,\n" + drawn("1", "0", ","),
    "csv with blank cells": drawn("x", "", ";"),
    "excel with blank cells": drawn("1", "", "\t"),
    "nan for empty": drawn("1.0", "NaN", ","),
    "pandas csv": ",0,1,2,3,4,5,6,7,8,9\n" + with_index(drawn("1", "0", ","), ","),
    "pandas print": "    0  1  2  3  4  5  6  7  8  9\n" + with_index(drawn("1", "0", "  "), "  "),
    "a quotation": drawn("#", ".", "", "> "),
    "quoted csv": drawn('"#"', '"."', ","),
    "print of integers": str(CELLS.astype(int)),
    "print of floats": str(CELLS.astype(float)),
    "print of booleans": str(CELLS),
    "repr": repr(CELLS.astype(np.int8)),
    "savetxt": saved_by_numpy(),
    "python lists": str(CELLS.tolist()),
    "python strings": str(ROWS),
    "json": json.dumps(CELLS.astype(int).tolist()),
    "indented json": json.dumps({"board": CELLS.astype(int).tolist()}, indent=2),
    "json text": json.dumps({"board": "\n".join(ROWS)}),
    "one line": " ".join(ROWS),
    "playfield": "<playfield>\n" + drawn("G", ".") + "\n</playfield>",
    "pfrow": "{{pfstart}}\n" + drawn("G", " ", "|", "{{pfrow|", "}}") + "\n{{pfend}}",
    "walls": drawn("#", " ", "", "|", "|") + "\n+----------+",
    "numbered walls": drawn("#", ".", " ", "12 | ", " |") + "\n    0 1 2 3 4 5 6 7 8 9",
    "bracketed walls": drawn("#", " ", "", "[", "]") + "\n[==========]",
    "rows joined by semicolons": drawn("2", "0", ",").replace("\n", ";"),
    "matlab": "[" + drawn("1", "0", " ").replace("\n", "; ") + "]",
    "wide cells": drawn("[]", " .", "", "<!", "!>") + "\n<!====================!>",
    "wide cells on blanks": drawn("[]", "  ", "", "|", "|") + "\n______________________",
    "box": "┌────────────────────┐\n" + drawn("██", "  ", "", "│", "│") + "\n└────────────────────┘",
    "squares": drawn("🟪", "⬛\ufe0f"),
    "squares on white": drawn("🟧", "⬜"),
    "white on black": drawn("⬜", "⬛"),
    "black on white": drawn("⬛", "⬜"),
    "dashes": drawn("*", "-"),
    "dated": "2026-03-04\n" + drawn("■", "□") + "\nfrom my notebook",
}


@pytest.mark.parametrize("way", WAYS)
def test_it_is_the_same_board(way):
    assert stack_of(parse_board(WAYS[way])) == stack_of(parse_board("\n".join(ROWS))) != 0


@pytest.mark.parametrize(
    "first",
    [
        "%%%%%%%%%.",
        "XXXX.XXXXX 这一行有个洞，请问我应该怎么办",
        "HHHHHHHHH ",
        "XXXXXXXX.",
        "##?#.####",
        "IIIILLLQJJ",
        "TTTT.",
        "|###  ##|",
    ],
)
@pytest.mark.parametrize("place", ["{}\n####.#####", "\n####.#####\n{}"])
def test_a_faulty_first_or_last_row_is_refused_and_not_dropped(first, place):
    with pytest.raises(InputError, match=r"line [13]: "):
        parse_board(place.format(first))


@pytest.mark.parametrize("first", ["11l1101111", "111101111", "1. 1. 0. 1. 1. 1. 1. 1. 1."])
def test_so_is_one_of_digits(first):
    with pytest.raises(InputError, match="line 1: "):
        parse_board(f"{first}\n1111011111")


def test_a_remark_is_passed_over_with_a_note():
    notes = []
    with warnings_to(notes.append):
        assert board_rows(read_board("TSD\n####.#####\n# then a T", 20, "b")) == ["####.#####"]
    assert [note[:16] for note in notes] == ["b, line 1: “TSD”", "b, line 3: “# th"]


@pytest.mark.parametrize("first", ["SS   ZZ", "TTT", "1101"])
def test_python_is_warned_of_a_line_that_is_passed_over(first):
    with pytest.warns(InputWarning, match=f"line 1: “{first}”"):
        BoardData.from_text(f"{first}\n####..####")


def test_many_remarks_are_counted():
    notes = []
    with warnings_to(notes.append):
        parse_board("word\n" * 500 + "####..####", source="b")
    assert notes[3:] == ["b: further lines taken as remarks: 497, up to line 500"]


def test_rows_past_the_limit_of_lines_are_not_dropped():
    with pytest.raises(InputError, match="2,000 lines"):
        parse_board("word\n" * 2001 + "####..####")


def test_a_blank_line_in_a_board_gets_a_note_unless_every_row_has_one():
    notes = []
    with warnings_to(notes.append):
        read_board("\n\n".join(ROWS), 20, "b")
        read_board("\n".join([*ROWS, "", *ROWS]), 20, "b")
    assert notes == ["b, line 5: the rows on both sides of this blank line are read as one board"]


@pytest.mark.parametrize("text", ["1],[", " 0 1 2 3 4 5 6 7 8 9\n0" + (" " * 12 + "1") * 12])
def test_a_list_that_is_cut_off_and_a_table_that_is_too_wide_are_refused(text):
    with pytest.raises(InputError, match="the row is"):
        parse_board(text)


def test_two_boards_are_not_stacked_into_one():
    with pytest.raises(InputError, match="line 6: the board ends here"):
        parse_board(WAYS["playfield"] + "\n" + WAYS["playfield"])


def test_full_rows_are_kept_as_drawn_and_clear_before_play():
    text = "##........\n##########\n#.########"
    assert board_rows(read_board(text, 20, "b")) == text.split()
    assert board_rows(parse_board(text)) == ["##........", "#.########"]
