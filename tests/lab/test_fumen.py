import json
import random
from functools import partial
from pathlib import Path
from urllib.parse import quote

import oracle
import pytest
from helpers import SAMPLES, TSD

from tetris_core.errors import InputError, InputWarning
from tetris_core.game.movement import Placement
from tetris_core.game.well import EMPTY, Well, board_rows
from tetris_core.rules.pieces import Piece, parse_queue, queue_text
from tetris_core.text.board import parse_board, read_board
from tetris_lab.formats.convert import BoardSetup, as_position, as_replay, game_in
from tetris_lab.formats.detect import parse_input, read_game_in_steps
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
        ("v105@7eEfAg", "version 105"),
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
    assert result["rules"] == "modern"
    assert len(result["candidates"]) > 17


OTHER = encode_fumen([Page(parse_board(TSD))])


@pytest.mark.parametrize(
    "text",
    [
        f"{FOUR_ROWS} keep the T",
        f"Try this ({FOUR_ROWS}), with PCO.",
        f"{FOUR_ROWS} - TKI3 setup\nThanks",
        f"{FOUR_ROWS} aB3+x",
        f"{FOUR_ROWS[:-1]}\nH",
        f"# {OTHER}\n// {OTHER}\n{FOUR_ROWS}",
        f"# {FOUR_ROWS}",
        f"# from {OTHER}\n" + "######....\n" * 4,
        "v110@JeF3jbF3jbF3jbF3tbA4G",
    ],
)
def test_among_words_and_comments(text):
    (page,) = parse_input(text, "it")
    assert board_rows(page.cells) == ["######...."] * 4


@pytest.mark.parametrize("between", ["\n", " ", ",", "\nhttps://example.org/?"])
def test_of_several_the_first_is_read_with_a_note(between):
    with pytest.warns(InputWarning, match="it holds 1 more fumen; the first is read"):
        assert parse_input(FOUR_ROWS + between + OTHER, "it") == decode_fumen(FOUR_ROWS)


def test_a_long_game_is_read_in_steps_and_uses_up_its_quiz():
    drops = [Placement(Piece.O, 0, 2 * (number % 5), 0) for number in range(100)]
    pages = game_pages("", *drops, comment="#Q=[](O)" + "O" * 99 + "TIL SZ;the end")
    *shares, replay = read_game_in_steps(encode_fumen(pages), "it")
    assert shares == [0.32, 0.64, 0.96]
    assert len(replay.moves) == 100
    assert decode_fumen(encode_fumen(pages))[-1].comment == "#Q=[](O)TILSZ;the end"


def test_one_page_with_its_piece_is_a_position_and_two_are_a_game():
    pages = decode_fumen("v115@vhBxOJTtB")
    assert game_in(pages[:1], "it") is None
    assert len(game_in(pages, "it").moves) == 2


def test_a_board_of_full_rows_is_read_back(lab):
    Path("full.txt").write_text(lab.text("convert", "v115@RhF8zhF8zhJeAgH", "--to", "board"))
    assert lab.text("convert", "full.txt", "--to", "board").split() == ["######IIII"] * 2


def test_a_stack_may_reach_above_the_well_where_pieces_are_steered(lab):
    tall = BoardSetup(parse_board("##........\n" * 4 + "#########.\n" * 17), parse_queue("I")).to_fumen()
    Path("tall.txt").write_text(lab.text("convert", tall, "--to", "board"))
    for source in (tall, "tall.txt"):
        result = lab.json("analyze", source, "--queue", "I", "--rules", "modern", "--plain")
        assert max(candidate["lines"] for candidate in result["candidates"]) == 4
        assert "21 rows tall" in lab.error("analyze", source, "--queue", "I", "--rules", "research")


def test_a_jstris_link_is_refused_with_what_to_copy(lab):
    link = "https://jstris.jezevec10.com/replay/12345678"
    Path("link.txt").write_text(f"{link}\n")
    for source in (link, "link.txt"):
        assert "a link holds no game; open it and copy the replay code" in lab.error("review", source)


def game_pages(board, *placements, comment=""):
    pages = [Page(read_board(board, 20, ""), placements[0], comment)]
    for at in placements[1:]:
        well = Well(pages[-1].cells)
        well.lock(pages[-1].placement)
        pages.append(Page(bytes(well.cells), at, pages[-1].next_comment))
    return pages


def test_each_page_of_a_quiz_has_what_its_moves_have_left():
    moves = [Placement(Piece[name], 0, 0, 2 * number) for number, name in enumerate("IOTLZ")]
    pages = decode_fumen(encode_fumen(game_pages("", *moves, comment="#Q=[](T)IOZL")))
    left = [
        (position.hold, queue_text(position.queue)) for position in map(partial(as_position, pages), range(5))
    ]
    assert left == [(None, "TIOZL"), (Piece.T, "OZL"), (Piece.T, "ZL"), (Piece.Z, "L"), (None, "Z")]


def test_a_piece_that_does_not_lock_is_no_move(lab):
    at = Placement(Piece.O, 0, 0, 0)
    pages = [Page(EMPTY, at._replace(y=9), locks=False), Page(EMPTY, at)]
    assert decode_fumen(encode_fumen(pages)) == pages
    assert [move.placement for move in as_replay(pages, "it").moves] == [at]
    assert "has no moves" in lab.error("review", encode_fumen(pages[:1]))


def test_a_game_may_start_over_full_rows_and_need_half_turns():
    over_a_full_row = game_pages(
        "##########\n#########.", Placement(Piece.O, 0, 0, 2), Placement(Piece.O, 0, 2, 1)
    )
    replay = as_replay(over_a_full_row, "it")
    assert replay.game_at(2).to_text().split() == ["OOOO......", "OOOO......", "#########."]
    assert not replay.start.rules.half_turns
    turned = game_pages("...#.##..#\n..####.#..\n##.###.###", Placement(Piece.L, 1, 8, 1))
    assert as_replay(turned, "it").start.rules.half_turns


@pytest.mark.parametrize("to", ["json", "board", "fumen", "replay"])
@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_whatever_convert_writes_it_reads_back(to, as_json, lab):
    fumen = encode_fumen(game_pages("####.#####", Placement(Piece.O, 0, 8, 1)))
    lab.text("convert", fumen, "--to", to, "--out", "out", *as_json)
    assert lab.text("convert", "out", "--to", to) == lab.text("convert", fumen, "--to", to)


def test_a_spreadsheets_board_is_no_replay_and_a_full_width_replay_is_one():
    (page,) = parse_input("1\t1\t\t\t1\t1\t\t\t\t1\n1\t1\t1\t1\t\t1\t1\t1\t1\t1\n", "")
    assert sum(map(bool, page.cells)) == 14
    assert len(parse_input("１，Ｉ，０，０，０\n", "").moves) == 1  # noqa: RUF001


def test_a_perfect_clear_at_the_end_of_a_combo_sends_the_combo_too(lab):
    flat = Placement(Piece.I, 0, 6, 0)
    fumen = encode_fumen(Page(parse_board("######....\n" * rows), flat) for rows in (3, 2, 1))
    result = lab.json("review", fumen, "--strategy", "lee", "--depth", 1)
    assert result["pieces"] == 3
    assert result["lines"] == 3
    assert result["attack"] == 11
