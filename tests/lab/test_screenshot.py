import io
import struct
import zlib
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.skins import SKINS, dragged, draw_shots
from tetris_core.errors import InputError, InputWarning
from tetris_core.game.well import board_rows
from tetris_core.rules.pieces import GARBAGE
from tetris_lab.formats.detect import load_game, parse_input, read_file
from tetris_lab.screenshot.picture import Box, decode_picture
from tetris_lab.screenshot.reading import _off_the_frame, read_box, read_screenshot, read_wells

INKS = dict(zip("IOTSZJL#", SKINS["flat"].palette.split(), strict=True)) | {"t": "#461037"}


def board_of(reading, rows=20):
    return np.frombuffer(reading.cells, np.uint8).reshape(-1, reading.grid.columns)[:rows].tolist()


def file_of(picture, kind="PNG", **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def drawn(*rows, height=20):
    """A well that fills its picture. A small t is a ghost's cell."""
    picture = Image.new("RGB", (200, 20 * height))
    draw = ImageDraw.Draw(picture)
    for y, row in enumerate(["." * 10] * (height - len(rows)) + list(rows)):
        for x, letter in enumerate(row):
            draw.rectangle((20 * x, 20 * y, 20 * x + 19, 20 * y + 19), INKS.get(letter), "#202020")
    return picture


def read_whole(picture):
    return read_box(picture, Box(0, 0, *picture.size))


@pytest.mark.parametrize("skin", SKINS)
@pytest.mark.parametrize(("cell", "quality"), [(15.5, 0), (28, 50)])
def test_each_skin_is_read_from_a_rough_box_and_without_one(skin, cell, quality):
    (shot,) = draw_shots(quality, SKINS[skin], cell, quality)
    expected = (shot.board if shot.colours else (shot.board > 0) * GARBAGE).tolist()
    assert board_of(read_box(shot.picture, dragged(Random(0), shot.box))) == expected
    assert board_of(read_wells(shot.picture)[0]) == expected


def test_a_box_around_the_lower_rows_reads_those_and_says_that_the_stack_goes_on():
    (shot,) = draw_shots(0, SKINS["bevel"])
    reading = read_box(shot.picture, dragged(Random(0), shot.box, rows=3))
    assert board_of(reading, 3) == shot.board[:3].tolist()
    assert len(board_rows(reading.cells)) == 3
    assert "goes on above the box" in reading.remarks


def test_both_wells_of_a_match_are_found():
    shots = draw_shots(0, SKINS["flat"], wells=2)
    readings = sorted(read_wells(shots[0].picture), key=lambda reading: reading.grid.box.left)
    assert [board_of(reading) for reading in readings] == [shot.board.tolist() for shot in shots]


def test_a_well_of_another_width_on_a_dense_screen():
    (shot,) = draw_shots(0, SKINS["bevel"], cell=110, width=6)
    (reading,) = read_screenshot(file_of(shot.picture, "BMP"), "shot", 6).wells
    assert board_of(reading) == shot.board.tolist()


@pytest.mark.parametrize("gap", [0, 1, 6])
def test_the_falling_piece_and_its_ghost_are_left_out_however_near_they_are(gap):
    stack = ["IIII...OO.", "#########."]
    above = [".T........", "TTT.......", *["." * 10] * gap, ".t........", "ttt......."]
    reading = read_whole(drawn(*above, *stack))
    assert board_rows(reading.cells) == stack
    assert len(reading.left_out) == 8


def test_a_piece_in_the_air_beside_the_stack_is_left_out_but_in_doubt():
    reading = read_whole(drawn("IOO.......", "IOO.......", "I.........", "I........."))
    assert board_rows(reading.cells) == ["I........."] * 4
    assert reading.unsure == {(1, 2), (2, 2), (1, 3), (2, 3)}


def test_a_diagram_keeps_its_full_rows():
    rows = ["LLL....SS.", "LOOIIIISSJ", "JOOZZTTTJJ"]
    (reading,) = read_wells(drawn(*rows, height=5))
    assert board_rows(reading.cells) == rows


@pytest.mark.parametrize(("right", "down"), [(0, 1), (1, 2), (-1, 0)])
def test_a_grid_that_took_in_the_frame_loses_to_its_neighbour(right, down):
    rows = ["LLL....SS.", "LOOIIIISS.", ".OOZZTTTJJ"]
    picture = Image.new("RGB", (320, 520), "#909090")
    ImageDraw.Draw(picture).rectangle((40, 40, 279, 479), "black", "#b0f0f0", width=11)  # as on the NES
    picture.paste(drawn(*rows), (60, 60))
    misplaced = read_box(picture, Box(60 + 20 * right, 60 + 20 * down, 260 + 20 * right, 460 + 20 * down))
    assert board_rows(misplaced.cells) != rows
    assert board_rows(_off_the_frame(picture, misplaced).cells) == rows


def test_a_drawing_in_the_air_is_kept():
    rows = ["..OOOOO...", "..OO.OO...", "..IIIII...", "." * 10, "." * 10]
    assert board_rows(read_whole(drawn(*rows)).cells) == rows


def test_colours_that_contradict_the_shapes_become_grey():
    reading = read_whole(drawn("SS.I...O..", "SSIII.OOO."))
    assert board_rows(reading.cells) == ["##.#...#..", "#####.###."]


def test_the_trail_of_a_hard_drop_is_no_block():
    picture = drawn("....OO....", "IIIIOO....")
    for y in range(360):
        ImageDraw.Draw(picture).line((80, y, 119, y), (y // 3,) * 3)
    assert board_rows(read_whole(picture).cells) == ["....OO....", "IIIIOO...."]


def test_noise_has_no_well_and_a_box_on_it_is_doubted():
    noise = Image.frombytes("RGB", (30, 50), Random(0).randbytes(4500)).resize((300, 500))
    assert read_wells(noise) == []
    assert "does not look like a well" in read_whole(noise).remarks


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000), (70, 14), (400, 400)])
def test_a_blank_picture_of_any_shape_has_no_well(size):
    assert read_screenshot(file_of(Image.new("RGB", size, "white")), "blank").wells == []


@pytest.mark.parametrize("box", [Box(5, 5, 30, 300), Box(0, 0, 200, 4), Box(300, 0, 600, 400)])
def test_a_box_with_no_room_for_a_row_is_refused(box):
    with pytest.raises(InputError, match="too small"):
        read_box(drawn(), box)


@pytest.mark.parametrize("side", [7000, 12_000, 60_000])
def test_a_huge_picture_is_refused_by_its_header(side):
    small = file_of(drawn())
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    with pytest.raises(InputError, match="40 megapixels"):
        decode_picture(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:], "huge.png")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "BMP"])
def test_the_file_reader_takes_each_format_and_names_a_damaged_file(kind, tmp_path):
    data = file_of(drawn("T.........", "TT.....OO.", "TIIII..OO."), kind)
    (path := tmp_path / "shot").write_bytes(data)
    (page,) = parse_input(read_file(path), "shot")
    assert board_rows(page.cells) == ["T.........", "TT.....OO.", "TIIII..OO."]
    with pytest.raises(InputError, match="shot is a damaged picture"):
        parse_input(data[: len(data) // 2], "shot")
    with pytest.raises(InputError, match="no game"):
        load_game(path)


def test_a_command_is_warned_of_a_second_well_and_of_what_was_left_out():
    shot, _ = draw_shots(0, SKINS["flat"], wells=2)
    with pytest.warns(InputWarning) as warnings:
        parse_input(file_of(shot.picture), "match.png")
    assert "shows 2 wells" in str(warnings[0].message)
    assert "8 cells were left out" in str(warnings[1].message)
