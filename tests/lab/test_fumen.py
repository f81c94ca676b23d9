import json
import random
from urllib.parse import quote

import oracle
import pytest
from helpers import SAMPLES, TSD

from tetris_core.errors import InputError
from tetris_core.game.movement import Placement
from tetris_core.game.pieces import Piece, parse_queue
from tetris_core.game.well import board_rows
from tetris_core.text.board import parse_board
from tetris_lab.formats.convert import BoardSetup, as_position
from tetris_lab.formats.fumen import Page, decode_fumen, encode_fumen
from tetris_lab.replay import load_replay, parse_replay

FOUR_ROWS = "v115@9gF8DeF8DeF8DeF8NeAgH"


def test_the_reference_decodes_and_what_we_write_decodes_the_same(reference, lab):
    for case in reference("fumen"):
        assert json.loads(lab.text("convert", case["fumen"], "--to", "json")) == case["pages"]
        assert decode_fumen(lab.text("convert", case["fumen"], "--to", "fumen")) == decode_fumen(
            case["fumen"]
        )


@pytest.mark.parametrize(
    "text",
    [
        FOUR_ROWS,
        f"https://example.org/?{FOUR_ROWS}&lng=en#top",
        "v115@9gF8De?F8DeF8\nDeF8NeAgH?\n",
        f"x?d={quote(FOUR_ROWS)}",
        f'"{FOUR_ROWS}",',
    ],
)
def test_bare_in_a_url_or_with_breaks(text):
    (page,) = decode_fumen(text)
    assert (board_rows(page.cells), encode_fumen([page])) == (["######...."] * 4, FOUR_ROWS)


def test_every_orientation_and_any_comment_survive():
    rng = random.Random(1)
    pages = [
        Page(
            parse_board(oracle.random_board(rng, 8)),
            Placement(piece, rotation, 3, 12),
            rng.choice(["", "100% <b>", "é→😀"]),
        )
        for piece in Piece
        for rotation in range(4)
    ] + [Page(parse_board(TSD))] * 70
    assert decode_fumen(encode_fumen(pages)) == pages


def test_a_rising_row_and_a_mirror_reach_the_next_page():
    # Nine grey cells under the floor, then a page with both flags, then an unchanged page.
    assert board_rows(decode_fumen("v115@lhI8AeAINvhAAAA")[1].cells) == [".#########"]


def test_a_position_keeps_its_queue_and_hold():
    position = BoardSetup(parse_board(TSD), parse_queue("TIO"), Piece.S)
    assert as_position(decode_fumen(position.to_fumen())) == position


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FOUR_ROWS[:-4], "page 1: it is cut off"),
        ("v110@7eEfAg", "version 110"),
        ("v115@v*", "cannot be part"),
    ],
)
def test_a_broken_fumen_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        decode_fumen(text)


def test_a_game_goes_to_fumen_and_back(lab):
    lab.text("play", "--rules", "modern", "--strategy", "attacker", "--beam", 10, "--max-pieces", 40)
    back = parse_replay(
        lab.text("convert", lab.text("convert", "game.replay", "--to", "fumen"), "--to", "replay")
    )
    original = load_replay("game.replay")
    assert [move.placement for move in back.moves] == [move.placement for move in original.moves]
    assert back.game_at(40).attack == original.game_at(40).attack > 0


def test_analyze_takes_text_fumen_and_replays(lab):
    fumen = lab.text("convert", TSD, "--to", "fumen")
    assert lab.json("analyze", fumen, "--queue", "TI") == lab.json("analyze", TSD, "--queue", "TI")
    result = lab.json("analyze", SAMPLES / "format-1" / "game.replay", "--page", 5)
    assert (result["rules"], len(result["candidates"]) > 17) == ("modern", True)
