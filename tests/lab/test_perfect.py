import sys
from itertools import islice
from pathlib import Path

import pytest

from tetris_core.game.well import board_rows
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import parse_queue
from tetris_lab.formats.convert import as_position, as_replay
from tetris_lab.formats.fumen import decode_fumen, encode_fumen
from tetris_lab.perfect.report import solution_fumen
from tetris_play.agents import perfect_clears

OPENER = "v115@9gilEeR4glRpDeR4wwg0RpCeBtxwi0DeBtwwJeAgH"
EMPTY = ".........."
FOUR_WIDE = "######.... ######...."
STEPS = "v115@9gE8EeF8DeF8DeG8MeAgH"


def test_one_queue_as_json_text_and_fumen(lab):
    result = lab.json("pc", OPENER, "--queue", "IJOZIL")
    assert result["solved"] == 1
    assert result["queues"] == 1
    assert result["lines"] == [4]
    assert result["complete"]
    (steps,) = result["solutions"]
    assert [(step["piece"], step["hold"]) for step in steps] == list(
        zip("IOJI", (False, True, True, False), strict=True)
    )
    assert steps[0]["cells"] == [[3, 0], [3, 1], [3, 2], [3, 3]]
    assert "###IIIII##\n###IJJJ###\n###IOO####\n###IOOJ###\nIOJI" in lab.text(
        "pc", OPENER, "--queue", "IJOZIL"
    )
    assert lab.text("pc", OPENER, "--queue", "IJOZIL", "--fumen", "--plain").strip() == result["fumen"]
    (page,) = decode_fumen(result["fumen"])
    assert board_rows(page.cells)[0] == "LLLIIIIISS"
    assert page.comment == "IOJI"


def test_without_hold_the_same_queue_fails(lab):
    result = lab.json("pc", OPENER, "--queue", "IJOZIL", "--no-hold")
    assert (result["solved"], result["solutions"], result["fumen"]) == (0, [], None)


def test_a_limit_says_that_it_cut_the_list_short(lab):
    assert len(lab.json("pc", FOUR_WIDE, "--queue", "OJ", "--hold", "J")["solutions"]) == 1
    result = lab.json("pc", EMPTY, "--queue", "TIOLJSZTOLJ", "--lines", 4, "--limit", 3)
    assert len(result["solutions"]) == 3
    assert not result["complete"]
    assert "Stopped at 3" in lab.text("pc", EMPTY, "--queue", "TIOLJSZTOLJ", "--limit", 3)


def test_ctrl_c_keeps_the_solutions_found_so_far(lab, monkeypatch):
    search = perfect_clears.search_perfect_clears

    def interrupted(*arguments, **settings):
        yield from islice(search(*arguments, **settings), 2)
        raise KeyboardInterrupt

    monkeypatch.setattr("tetris_lab.cli.perfect.search_perfect_clears", interrupted)
    status, out, _ = lab.run("pc", EMPTY, "--queue", "TIOLJSZTOLJ", "--lines", 4)
    assert status == 130
    assert "Stopped at 2 perfect clears" in out


def test_a_pattern_lists_the_queues_that_fail(lab):
    result = lab.json("pc", FOUR_WIDE, "--pattern", "[OJ],[OJ]")
    assert result == {"solved": 2, "queues": 4, "lines": [2], "failing": ["OJ", "JO"]}
    text = lab.text("pc", OPENER, "--pattern", "I,*p4", "--top", 2)
    assert "711 of 840 (84.64%)" in text
    assert "IIOST IIOSZ\n\n127 not shown" in text


def test_tetrios_kicks_solve_more_queues(lab):
    assert lab.json("pc", OPENER, "--pattern", "I,*p4", "--rules", "tetrio")["solved"] == 717


@pytest.mark.parametrize(
    ("pattern", "solved", "queues"),
    [  # solution-finder's counts, and then other ways to write the third
        ("T,L,[SZ],[IO],J\nO,J,[SZ],[IT],L\n", 5, 8),
        ("J,*p4;O,*p4", 921, 1680),
        ("# the L is still in hold; so it is first\nL,*p4", 585, 840),
        ("'L,*p4' # quoted", 585, 840),
        ('```text\n"L","*p4",,\n```', 585, 840),
        ("L,*p4;L,[SZ]p2,[IO]p2", 585, 840),
    ],
)
def test_patterns_on_lines_or_in_a_file_are_a_set_of_queues(lab, pattern, solved, queues):
    Path("patterns.txt").write_text(pattern)
    result = lab.json("pc", STEPS, "--pattern", pattern)
    assert result["solved"] == solved
    assert result["queues"] == queues
    assert len(result["failing"]) == queues - solved
    assert lab.json("pc", STEPS, "--pattern", "patterns.txt") == result


def test_a_quiz_among_patterns_is_a_queue_and_no_comment(lab):
    assert lab.json("pc", FOUR_WIDE, "--pattern", "OO\n#Q=[O](J)")["failing"] == ["OJ"]


def commented(fumen, comment):
    return encode_fumen([decode_fumen(fumen)[0]._replace(comment=comment)])


@pytest.mark.parametrize("comment", ["4 -p L,*p4", "-c 4 -p L,*p4", "--patterns=L,*p4 --hold use"])
def test_the_pattern_may_stand_in_the_fumen_s_comment(lab, comment):
    assert lab.json("pc", commented(STEPS, comment))["solved"] == 585
    assert "warning" not in lab.stderr


def test_flags_go_before_the_comment_and_its_other_options_are_reported(lab):
    fumen = commented(STEPS, "-c 6 -p *p7 -H avoid -d harddrop")
    result = lab.json("pc", fumen, "--pattern", "L,*p4", "--lines", 4)
    assert "“-d harddrop” in the fumen's comment is ignored" in lab.stderr
    assert result == lab.json("pc", STEPS, "--pattern", "L,*p4", "--no-hold")


def test_a_page_s_piece_locks_before_a_pattern_but_starts_the_page_s_own_queue(lab):
    assert lab.json("pc", "v115@9gwhIewhIewhRpBeR4CewhRpAeR4NesKJ", "--pattern", "*p7")["solved"] == 4736
    setup = as_position(decode_fumen(OPENER))._replace(queue=parse_queue("IJOZIL"))
    (solution,) = perfect_clears.find_perfect_clears(setup.game(make_rules("modern")).snapshot())
    assert lab.json("pc", solution_fumen(setup.cells, solution))["solved"] == 1


@pytest.mark.parametrize("top", ["2", "# a comment\n2  # lines", "3\nXXXXXXXXXX"])
def test_a_field_file_states_its_height(lab, top):
    Path("field.txt").write_text(f"{top}\nXXX____XXX\nXXX____XXX\n")
    result = lab.json("pc", "field.txt", "--pattern", "*p7")
    assert result["lines"] == [2]
    assert result["solved"] == 0


def test_it_works_without_numba(lab, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    assert lab.json("pc", FOUR_WIDE, "--pattern", "[OJ],[OJ]")["solved"] == 2
    assert "numba is not installed" in lab.stderr


def test_a_solution_as_a_fumen_is_a_game_that_ends_on_an_empty_board():
    setup = as_position(decode_fumen(OPENER))._replace(queue=parse_queue("IJOZIL"))
    (solution,) = perfect_clears.find_perfect_clears(setup.game(make_rules("modern")).snapshot())
    replay = as_replay(decode_fumen(solution_fumen(setup.cells, solution)), "")
    assert replay.game_at(len(solution)).stack == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((EMPTY,), "say which pieces"),
        ((EMPTY, "--queue", "TIOL"), "takes 5 pieces"),
        ((EMPTY, "--pattern", "*p7", "--lines", 4), "takes 10 pieces"),
        ((EMPTY, "--pattern", "*p7", "--lines", 3), "30 empty cells"),
        ((EMPTY, "--pattern", "*p7", "--lines", 7), "from 1 to 6"),
        ((EMPTY, "--pattern", "*!,*!,*!"), "128,024,064,000 queues"),
        ((EMPTY, "--pattern", "*p7", "--queue", "T"), "cannot go with --pattern"),
        ((STEPS, "--pattern", "*p5\n\n*p6"), "line 3: the patterns are 5 and 6 pieces long"),
        ((STEPS, "--pattern", "# nothing"), "part 1 of the pattern"),
        (("#.........", "--queue", "TIOL"), "an odd number"),
        ((OPENER, "--queue", "TIOL", "--lines", 2), "4 rows tall"),
        ((OPENER, "--queue", "TIOL", "--hold", "TI"), "one piece"),
        ((OPENER, "--queue", "SSSS", "--fumen"), "no perfect clear"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(lab, arguments, words):
    assert words in lab.error("pc", *arguments)


def test_half_turns_kick_as_jstris_does_so_the_rate_is_that_of_solution_finder(lab):
    """The count is from solution-finder's `percent -K jstris180.properties -d 180`."""
    board = "#........# ##.....#.# ##.....### ####.#####"
    result = lab.json("pc", board, "--pattern", "*p6", "--lines", 4, "--half-turns")
    assert result["queues"] == 5040
    assert result["solved"] == 3142
