import random

import pytest

from tetris_core.errors import InputError, SearchCancelledError
from tetris_core.game.placements import legal_steps
from tetris_core.game.well import EMPTY, Well, stack_of
from tetris_core.plain.builds import Builder
from tetris_core.plain.perfect_clears import tiles_of
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece, parse_queue
from tetris_lab.formats.fumen import Page, decode_fumen, encode_fumen
from tetris_lab.perfect.coverage import find_cover, find_paths, find_setups
from tetris_lab.perfect.drawings import drawings_in, read_drawings, read_shape
from tetris_lab.perfect.report import solution_fumen
from tetris_play.agents.perfect_clears import find_perfect_clears, solve_pattern, start_on

MODERN = make_rules("modern")
OPENER = "###.....## ###....### ###...#### ###....###"
TWO_LINES = "##.......# ##.....###"


def cells(board):
    return bytes(Well.from_rows(*board.split()).cells)


def last(search):
    *_, coverage = search
    return coverage


def fumen(*boards):
    return encode_fumen(Page(cells(board)) for board in boards)


def test_every_reference_row_matches(lab, reference):
    for row in reference("perfect-clear-paths"):
        board = "\n".join(row["board"])
        result = lab.json("pc", board, "--pattern", row["pattern"], "--lines", row["lines"], "--paths")
        paths = result["paths"]
        assert (result["solved"], result["queues"]) == (row["solved"], row["queues"])
        assert len(paths) == row["solutions"]
        assert len(paths[0]["covers"]) == row["best_covers"]
        assert len(result["minimal"]) == row["minimal"]
        assert result["minimal_proven"]
        assert (
            len({queue for place in result["minimal"] for queue in paths[place]["covers"]}) == row["solved"]
        )
        assert result["saves"] == row["saves"]


def test_the_opener_has_solution_finders_figures(lab):
    asking = ("pc", fumen(OPENER), "--pattern", "I,*p4")
    text = lab.text(*asking, "--paths", "--top", 1)
    assert "63 solutions cover 84.64%: 711 of 840 queues." in text
    assert "A smallest set (*) has 24." in text
    assert "Can be saved: I 29.64%, O 28.10%" in text
    assert "###IJJJ###\n11.43% *" in text
    assert len(decode_fumen(lab.text(*asking, "--paths", "--fumen"))) == 63
    smallest = lab.text(*asking, "--minimal", "--fumen").strip()
    again = lab.json("pc", smallest, "--pattern", "I,*p4", "--cover")
    assert len(again["paths"]) == 24
    assert again["failing"] == lab.json(*asking)["failing"]


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("hold", [True, False])
@pytest.mark.parametrize("pattern", ["O,*p2", "[OI],[^ZTI]p2,[JL],[SZ]", "[OI],J,*p2;O,[JL],*,[IT]"])
def test_the_paths_of_a_pattern_are_the_solutions_of_its_queues(pattern, hold, compiled):
    coverage = last(find_paths(cells(TWO_LINES), pattern, MODERN, 2, hold=hold, compiled=compiled))
    queues = coverage.queues
    start = start_on(stack_of(cells(TWO_LINES)), MODERN)
    expected = {}
    saves = dict.fromkeys(Piece, 0)
    for text in queues.texts(queues.all):
        queue = parse_queue(text)
        left_over = set()
        for solution in find_perfect_clears(
            start._replace(queue=queue, active=start.spawned(queue[0])), 2, hold=hold
        ):
            expected.setdefault(tuple(sorted(tiles_of(start.stack, solution))), []).append(text)
            played = [step.placement.piece for step in solution]
            left_over |= {piece for piece in Piece if queue[: 3 + hold].count(piece) > played.count(piece)}
        for piece in left_over:
            saves[piece] += 1
    assert expected
    assert {path.tiles: queues.texts(path.cover) for path in coverage.paths} == expected
    assert coverage.saves() == saves
    assert queues.size == last(solve_pattern(start.stack, pattern, MODERN, 2)).queues


def test_each_path_can_be_played_from_a_queue_that_it_covers():
    coverage = last(find_paths(cells(OPENER), "I,*p4", MODERN))
    start = start_on(stack_of(cells(OPENER)), MODERN)
    for path in coverage.paths:
        builder = Builder(start, path.tiles, True, lambda: False)
        steps = builder.steps(coverage.queues.first(path.cover))
        assert tuple(sorted(tiles_of(start.stack, steps))) == path.tiles
        assert not builder.steps(coverage.queues.first(coverage.queues.all ^ path.cover))
        (drawing,) = drawings_in(solution_fumen(path.cells, steps), "the fumen")
        assert drawing.cuts == (path.tiles,)


def random_moves(rng, rules, count, board):
    pages = []
    well = Well(cells(board))
    for piece in rng.choices(list(Piece), k=count):
        steps = legal_steps(start_on(well.stack, rules)._replace(queue=()).dealt(piece))
        lowest = sorted((step.placement for step in steps), key=lambda at: at.top)[:6]
        pages.append(Page(bytes(well.cells), rng.choice(lowest)))
        well.lock(pages[-1].placement)
    return pages


@pytest.mark.parametrize("under", ["", " .#########" * 9], ids=["low", "tall"])
@pytest.mark.parametrize("name", ["modern", "research", "tetrio"])
def test_the_compiled_cover_is_the_plain_one(name, under):
    rules = make_rules(name)
    rng = random.Random(3)
    built = 0
    for _ in range(20):
        drawings = read_drawings(random_moves(rng, rules, 4, "###....### ####..####" + under), "the fumen")
        covers = last(find_cover(drawings, "*p2,*,*p2", rules)).covers
        assert covers == last(find_cover(drawings, "*p2,*,*p2", rules, compiled=False)).covers
        built += any(covers)
    assert built >= 15


@pytest.mark.parametrize("plain", [(), ("--plain",)])
@pytest.mark.parametrize(
    ("shape", "pattern", "ways"),
    [  # solution-finder's counts
        ("OOOO...... OOOO...... OOOO...... IIII......", "*p7", 38),
        ("v115@9gQpBewhVpwhCe3hAe2hZpJeAgH", "[^T]!", 12),
    ],
)
def test_a_shape_is_filled_in_every_way(lab, shape, pattern, ways, plain):
    board = shape if "@" in shape else fumen(shape)
    assert (
        len(lab.json("pc", board, "--setup", "--margin", "O", "--pattern", pattern, *plain)["paths"]) == ways
    )


def test_the_colours_that_are_not_named_are_the_board():
    board, shape = read_shape(cells("TTII...... ########## SSII......"), fill=[Piece.I])
    assert board == cells("TT........ SS........")
    assert shape == (stack_of(cells("..##...... ..##......")), 0)


def test_a_tall_shape_is_filled_and_covered():
    board, shape = read_shape(cells("TT........ " * 8))
    coverage = last(find_setups(board, shape, "O,O,O,*p2", MODERN))
    assert [coverage.queues.count(cover) for cover in coverage.covers] == [12]
    tower = drawings_in(fumen("OO........ " * 8), "the fumen")
    assert last(find_cover(tower, "O,O,O,*p2", MODERN)).covers == coverage.covers


def test_cover_takes_several_fumens_and_ranges_of_pages(lab, tmp_path):
    stacked = fumen("OO........ OO........ IIII......")
    apart = fumen("TTT....... .T........", "OO........ OO..IIII..")
    path = tmp_path / "builds.txt"
    path.write_text(f"# two builds\nhttps://fumen.zui.jp/?{stacked}\nhttps://fumen.zui.jp/?{apart}#2\n")
    for boards in ((stacked, f"{apart}#2:2"), (path,)):
        result = lab.json("pc", *boards, "--cover", "--pattern", "[IOT]p2", "--no-hold")
        assert [each["covers"] for each in result["paths"]] == [["IO"], ["IO", "OI"]]
        assert (result["solved"], result["common"], result["minimal"]) == (2, 1, [1])


def test_pieces_of_one_colour_count_however_they_are_cut():
    (drawing,) = drawings_in(fumen("IIII...... " * 4), "the fumen")
    assert len(drawing.cuts) == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((OPENER, "--paths"), "say which queues"),
        ((OPENER, "--paths", "--setup", "--pattern", "*p7"), "choose one"),
        ((OPENER, "--paths", "--queue", "IOTSZ"), "for one queue"),
        ((OPENER, "--margin", "O", "--pattern", "*p7"), "go with --setup"),
        ((OPENER, "--setup", "--pattern", "*p7"), "no shape to fill"),
        ((OPENER, "--cover", "--pattern", "*p7"), "no pieces to build"),
        (("TTT.......", "--setup", "--pattern", "*p7"), "3 cells"),
        (("TTTT......", "--cover", "--pattern", "*p7"), "not whole T pieces"),
        (("LLLL###### " * 15, "--cover", "--pattern", "*p7"), "give each move a page"),
        (("IIIIIIII..", "--cover", "--pattern", "*"), "2 pieces, and the queue has 1"),
        (("IIIIIIII.. " * 8, "--setup", "--pattern", "*"), "the limit is 15"),
        (("IIII......", "--setup", "--fill", "I", "--margin", "I", "--pattern", "*"), "both"),
        (("IIII......", "--setup", "--fumen", "--pattern", "T"), "no solution"),
        (("..........", "--paths", "--lines", 4, "--pattern", "*p7,*p4"), "more than 507 solutions"),
    ],
)
def test_bad_input_is_refused_with_its_cause(lab, arguments, words):
    status, _, error = lab.run("pc", fumen(arguments[0]), *arguments[1:])
    assert status
    assert words in error


def test_a_piece_that_overlaps_the_board_is_refused():
    at = legal_steps(start_on(0, MODERN))[0].placement
    with pytest.raises(InputError, match="page 1: its T overlaps"):
        read_drawings([Page(cells("###......."), at)], "the fumen")


def test_a_long_search_reports_progress_and_stops_when_told():
    heard = []
    with pytest.raises(SearchCancelledError):
        for share in find_paths(EMPTY, "TILJ,*p7", MODERN, 4, cancelled=lambda: len(heard) == 5):
            heard.append(share)
    assert 0 <= heard[0] <= heard[-1] < 1
