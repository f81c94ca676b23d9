"""Boards, replays and conversions at widths other than 10."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLES

from tetris_core.errors import InputError
from tetris_core.game.well import board_rows
from tetris_core.rules import make_rules
from tetris_lab.formats.detect import read_pages
from tetris_lab.openers.building import Build
from tetris_lab.openers.reading import bundled_openers
from tetris_lab.replay import Recorder, parse_replay, replay_text
from tetris_model import BoardData

WIDE_ROUND = SAMPLES / "format-3" / "wide-round.replay"
FUMEN = "v115@vhAAgH"


@pytest.mark.parametrize("width", [4, 6, 12, 16])
@pytest.mark.parametrize("mode", ["survival", "cheese", "versus"])
def test_a_game_comes_back_from_its_replay(width, mode):
    model = BoardData(make_rules("modern", mode=mode, width=width, garbage_every=1), 1)
    recorder = Recorder(model)
    model.receive_garbage(2, width - 1)
    while not model.ending:
        model.drop_down()
    replay = parse_replay(replay_text(recorder.replay()))
    assert replay == recorder.replay()
    assert replay.game_at(model.pieces).state == model.state


def test_a_hole_must_be_in_the_well():
    with pytest.raises(InputError, match=r"line \d+: a hole is a digit from 0 to b, not 'cc'"):
        parse_replay(WIDE_ROUND.read_text().replace("bb@", "cc@"))


def test_a_chain_of_back_to_backs_is_counted_in_the_header():
    model = BoardData("modern", 1)
    model.state.back_to_back = 3
    assert parse_replay(replay_text(Recorder(model).replay())).start.back_to_back == 3


@pytest.mark.parametrize("width", [4, 6, 12, 16])
@pytest.mark.parametrize(
    "draw",
    [
        lambda rows: "\n".join(rows),
        lambda rows: "\n".join(f"|{row.replace('.', ' ')}|" for row in rows),
        lambda rows: "\n".join([" ".join(map(str, range(len(rows[0])))), *map(" ".join, rows)]),
        lambda rows: json.dumps(rows),
        lambda rows: repr(np.array([[int(cell == "#") for cell in row] for row in rows])),
    ],
)
def test_board_text(width, draw):
    rows = ["#".ljust(width, "."), ".#".rjust(width, "#")]
    assert BoardData.from_text(draw(rows), width=width).to_text().split() == rows
    assert board_rows(read_pages(draw(rows), "it", width)[0].cells) == rows


def test_a_row_of_another_width_is_refused():
    with pytest.raises(InputError, match="10 cells wide; make it 6"):
        BoardData.from_text("####..####", width=6)


def test_typed_moves_take_the_width_of_the_flag(lab):
    Path("typed").write_text("1,I,0,0,0\n2,O,4,0,1\n")
    assert lab.text("convert", "typed", "--width", 6, "--to", "board") == "....OO\n"


def test_pages_in_json_keep_their_width(lab):
    lab.text("convert", SAMPLES / "format-3" / "wide-round.replay", "--out", "pages.json")
    Path("first.json").write_text(json.dumps(json.loads(Path("pages.json").read_text())[:1]))
    replay = parse_replay(lab.text("convert", "first.json", "--to", "replay"))
    assert replay.start.rules.width == 12
    assert len(replay.moves) == 1


def test_a_fumen_needs_ten_columns(lab):
    assert "a fumen needs a well of 10 columns, not 12" in lab.error("convert", WIDE_ROUND, "--to", "fumen")
    assert "a fumen needs a well of 10 columns, not 6" in lab.error("convert", FUMEN, "--width", 6)


def test_a_jstris_replay_needs_ten_columns(lab):
    assert "Jstris replay needs a well of 10 columns" in lab.error("convert", "N4Ig" + "A" * 40, "--width", 6)


def test_an_opener_needs_ten_columns():
    with pytest.raises(InputError, match="an opener needs a well of 10 columns"):
        Build.begun(bundled_openers()["hachispin"].variants[0], make_rules("modern", width=6))
