import json
import textwrap
from urllib.parse import quote

import pytest

from tetris_core.errors import InputError, warnings_to
from tetris_core.game.well import board_rows
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_core.text.board import parse_board
from tetris_core.text.stackrabbit import NesSetup, read_request, to_digits
from tetris_lab.formats.detect import read_pages
from tetris_lab.formats.nes_position import at_level, set_up

ROWS = ["#.........", "##..#..##.", "#########."]
DIGITS = "0" * 170 + "1000000000" + "1100100110" + "1111111110"
TENS = textwrap.wrap(DIGITS, 10)
QUERY = (
    f"board={DIGITS}&currentPiece=T&nextPiece=I&level=19&lines=135&reactionTime=21&inputFrameTimeline=X...."
)
URL = f"https://stackrabbit.example/engine-movelist-cpp?{QUERY}&playoutCount=49"
FIELDS = dict(pair.split("=") for pair in QUERY.split("&"))


def read(text):
    warnings = []
    with warnings_to(warnings.append):
        (page,) = read_pages(text, "it")
    assert board_rows(page.cells) == ROWS
    return page, warnings


@pytest.mark.parametrize(
    "text",
    [
        DIGITS,
        f' "{DIGITS}"\r\n',
        f"“{DIGITS}”",
        f"```\n{DIGITS}\n```",
        " ".join(TENS),
        " ".join(DIGITS),
        ",".join(DIGITS),
        '" +\n"'.join(textwrap.wrap(DIGITS, 50)).join('""'),
        "\n".join(textwrap.wrap(DIGITS, 72)),
        DIGITS.replace("11", "23"),
        f"board={DIGITS}",
        json.dumps({"board": DIGITS}),
    ],
    ids=range(12),
)
def test_digits_are_read_as_people_paste_them(text):
    page, warnings = read(text)
    assert (page.nes, warnings) == (NesSetup(), [])
    assert to_digits(parse_board(text)) == DIGITS


@pytest.mark.parametrize(
    "text",
    [
        URL,
        QUERY,
        f"curl '{URL}'",
        f"[this one](<{URL}>)",
        URL.replace("&", "&amp;"),
        quote(URL),
        QUERY.replace("X....", "X----"),
        json.dumps(FIELDS, indent=2),
        *("\n".join(textwrap.wrap(URL, width, break_on_hyphens=False)) for width in range(40, 100, 7)),
    ],
    ids=range(17),
)
def test_a_request_brings_its_pieces_level_and_hands(text):
    page, _ = read(text)
    assert page.nes == NesSetup(level=19, lines=135, tap_hz=12, reaction_frames=21)
    assert read_request(text, "it").queue == (Piece.T, Piece.I)


def test_the_engines_own_form_numbers_its_pieces():
    request = read_request(f"{DIGITS}|18|85|5|-1|X..X.|", "it")
    assert request[1:] == ((Piece.S,), NesSetup(18, 85, 24))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DIGITS[1:], "has 199 digits"),
        (" ".join(DIGITS + "0"), "has 201 digits"),
        (" ".join(TENS)[:-1], "has 199 digits"),
        (URL.replace(DIGITS, DIGITS[:150]), "has 150 digits"),
        (f"{DIGITS}\n{DIGITS}", "has 400 digits"),
        (URL.replace(DIGITS, "17,qazg,1"), "compressed"),
        (URL.replace("Piece=T", "Piece=Q"), "currentPiece is 'Q'"),
        (URL.replace("currentPiece=T&", ""), "no currentPiece"),
        (URL.replace("Time=21", "Time=300"), "reactionTime must be"),
        (URL.replace("level=19", "level=high"), "level must be"),
        (URL.replace("X....", "12"), "inputFrameTimeline is '12'"),
        (URL + "&level=18", "given twice"),
    ],
    ids=range(12),
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_pages(text, "it")


def test_what_is_not_taken_as_it_stands_is_reported():
    page, warnings = read(f"My game\n{URL.replace('X....', 'X....X...')}&secondBoard={DIGITS}")
    assert page.nes.tap_hz == 12
    assert [word in " ".join(warnings) for word in ("My game", "13.3 Hz", "secondBoard")] == [True] * 3
    with warnings_to(warnings.append):
        rules, lines = set_up(make_rules("nes"), NesSetup(level=18, lines=200))
    assert rules.level(lines) == 18
    assert f"taken as {lines}" in warnings[-1]


@pytest.mark.parametrize(
    "text", ["\n".join(TENS), "\n".join(TENS[1:]), " ".join(TENS[-4:]), "\n".join(map(",".join, TENS))]
)
def test_rows_of_ten_or_a_table_of_cells_stay_board_text(text):
    assert read(text)[0].nes is None


def test_every_level_has_a_game_and_a_real_one_keeps_its_lines():
    rules = make_rules("nes")
    for level in range(100):
        found, lines = at_level(rules, level, 0)
        assert found.level(lines) == level
    for start in (0, 9, 15, 18, 19, 29):
        for lines in range(0, 430, 7):
            level = make_rules(rules, start_level=start).level(lines)
            found, kept = at_level(rules, level, lines)
            assert (found.level(kept), kept) == (level, lines)
