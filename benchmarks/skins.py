"""Draws screenshots of random games in many skins, to measure and test the screenshot reader."""

import io
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from tetris_core.rules.pieces import GARBAGE, ORIENTATIONS, Piece
from tetris_lab.screenshot.picture import Box

ROWS = 20
# I, O, T, S, Z, J, L and garbage
VIVID = "#0f9bd7 #e39f02 #af298a #59b101 #d70f37 #2141c6 #e35b02 #999999"
MUTED = "#32b383 #b39933 #a43e9a #83b332 #b3343b #4f3ea4 #b36332 #434343"
PURE = "#009999 #999900 #990099 #009900 #990000 #000099 #996600 #999999"
BRIGHT = "#00d0ff #ffe020 #a040f0 #40d040 #ff4020 #4080ff #ff8020 #cccccc"
PASTEL = "#7fdbea #f5e07a #c49be8 #8fdc8c #f28b96 #86a5f0 #f5b377 #9aa0a8"
DEEP = "#1b9aaa #c9a800 #8e24aa #43a047 #c62828 #283fb0 #e06c00 #70757a"
LEVEL = "#fcfcfc #fcfcfc #fcfcfc #0058f8 #f83800 #0058f8 #f83800 #fcfcfc"


class Skin(NamedTuple):
    palette: str
    block: str  # flat, bevel, inset, gap, connected, gloss, speckled or sparkle
    well: str = "#000000"
    grid: str = ""
    ghost: str = "faint"  # or outline, grey or none
    opacity: float = 1.0  # of the well, over the wallpaper
    aspect: float = 1.0  # a cell's width over its height


SKINS = {
    "flat": Skin(VIVID, "flat", grid="#1c1c1c"),
    "bevel": Skin(BRIGHT, "bevel", grid="#202020", ghost="outline"),
    "translucent": Skin(MUTED, "inset", grid="#262626", ghost="grey", opacity=0.85),
    "diagram": Skin(PURE, "gap", grid="#333333", ghost="none"),
    "connected": Skin(BRIGHT, "connected", "#101018"),
    "light": Skin(DEEP, "gap", "#fafafa", "#e4e4e4"),
    "console": Skin(LEVEL, "sparkle", ghost="none", aspect=1.2),
}
# Skins that the reader was not designed on, to show how it fares with new ones.
UNSEEN_SKINS = {
    "gloss": Skin(DEEP, "gloss", "#2a2438", "#3a3448", "outline", 0.8),
    "speckled": Skin(VIVID, "speckled", "#1e2a1e", ghost="grey"),
    "paper": Skin(PASTEL, "connected", "#f3ecd9", "#ddd5bf", "outline"),
    "glass": Skin(PASTEL, "bevel", "#001030", "#203050", opacity=0.65),
}


class Shot(NamedTuple):
    picture: Image.Image
    box: Box
    board: np.ndarray  # each cell's value, floor row first
    colours: bool = True  # whether the skin's colours name the pieces


def _landing(board, shape, x):
    y = ROWS - 4
    while y > 0 and not any(board[y - 1 + dy, x + dx] for dx, dy in shape.cells):
        y -= 1
    return [(x + dx, y + dy) for dx, dy in shape.cells]


def _drop(random, board, piece):
    """The cells of a fair place for the piece."""
    places = [
        _landing(board, shape, x)
        for shape in ORIENTATIONS[piece]
        for x in range(board.shape[1] - shape.width + 1)
    ]
    return min(places, key=lambda cells: sum(y for _, y in cells) + random.uniform(0, 5))


def random_board(random, width=10):
    board = np.zeros((ROWS, width), np.uint8)
    for y in range(random.choice([0, 0, 1, 3, 6])):
        board[y] = GARBAGE
        board[y, random.randrange(width)] = 0
    for _ in range(random.randint(4, 30)):
        if not board[11].any():
            piece = random.choice(list(Piece))
            for x, y in _drop(random, board, piece):
                board[y, x] = piece
            kept = board[~board.all(axis=1)]
            board = np.pad(kept, ((0, ROWS - len(kept)), (0, 0)))
    return board


def _mixed(colour, other, share):
    return tuple(round(a + share * (b - a)) for a, b in zip(colour, other, strict=True))


def _draw_block(draw, random, style, box, colour, joined=()):
    """`joined` lists the sides, of 0 to 3 from the left, on which the same piece goes on."""
    left, top, right, bottom = box
    unit = (right - left + 1) / 8
    light = _mixed(colour, (255, 255, 255), 0.45)
    dark = _mixed(colour, (0, 0, 0), 0.35)

    def shrunk(units):
        return left + units * unit, top + units * unit, right - units * unit, bottom - units * unit

    if style == "gap":
        draw.rounded_rectangle(shrunk(0.4), unit, colour)
    elif style == "sparkle":
        rim = (0, 88, 248) if min(colour) > 200 else colour
        draw.rectangle((left, top, right - unit, bottom - unit), colour, rim, round(unit))
        draw.rectangle((left + unit, top + unit, left + 2.6 * unit, top + 2.6 * unit), "white")
    else:
        draw.rectangle(box, colour)
    if style == "bevel":
        draw.polygon([(left, top), (right, top), (left, bottom)], light)
        draw.polygon([(right, bottom), (right, top), (left, bottom)], dark)
        draw.rectangle(shrunk(1.2), colour)
    elif style == "inset":
        draw.rectangle(box, outline=dark)
        draw.rectangle(shrunk(1.7), outline=_mixed(colour, (0, 0, 0), 0.2), width=round(unit / 2))
    elif style == "gloss":
        draw.ellipse((left + unit, top + unit / 2, right - unit, top + 3.5 * unit), light)
        draw.rectangle(box, outline=dark, width=round(unit / 2))
    elif style == "speckled":
        for _ in range(14):
            x, y = left + random.uniform(0, 7) * unit, top + random.uniform(0, 7) * unit
            draw.rectangle((x, y, x + unit - 1, y + unit - 1), random.choice([light, dark]))
    elif style == "connected":
        for side in set(range(4)) - set(joined):
            strip = list(box)
            strip[(side + 2) % 4] = box[side] + (unit if side < 2 else -unit) * 0.7
            draw.rectangle(strip, dark)


def _draw_well(picture, random, skin, board, box, cell):
    width = board.shape[1]
    well = ImageColor.getrgb(skin.well)
    colours = [well, *map(ImageColor.getrgb, skin.palette.split())]
    behind = picture.crop(box)
    picture.paste(Image.blend(behind, Image.new("RGB", behind.size, well), skin.opacity), box)
    draw = ImageDraw.Draw(picture)

    def square(x, y):
        left, top = box.left + x * cell, box.bottom - (y + 1) * cell
        return left, top, left + cell - 1, top + cell - 1

    draw.rectangle(np.add(box, (-4, -4, 3, 3)).tolist(), outline="#b0b0b0", width=3)
    for (y, x), value in np.ndenumerate(board):
        if skin.grid:
            draw.rectangle(square(x, y), outline=skin.grid)
        if value:
            around = ((x - 1, y), (x, y + 1), (x + 1, y), (x, y - 1))
            joined = [
                n for n, (u, v) in enumerate(around) if 0 <= u < width and v >= 0 and board[v, u] == value
            ]
            _draw_block(draw, random, skin.block, square(x, y), colours[value], joined)
    piece = random.choice(list(Piece))
    shape = random.choice(ORIENTATIONS[piece])
    ghost = _landing(board, shape, random.randint(0, width - shape.width))
    room = ROWS - 1 - max(y for _, y in ghost)
    lift = random.randint(min(shape.height + 1, room), room)
    for x, y in ghost:
        if skin.ghost == "outline":
            draw.rectangle(square(x, y), outline=colours[piece], width=cell // 12)
        elif skin.ghost != "none":
            tint = colours[piece] if skin.ghost == "faint" else (160, 160, 160)
            draw.rectangle(square(x, y), _mixed(well, tint, 0.4))
    for x, y in ghost:
        _draw_block(draw, random, skin.block, square(x, y + lift), colours[piece])
    for preview in range(5):
        piece = random.choice(list(Piece))
        for x, y in ORIENTATIONS[piece][0].cells:
            place = square(width + 0.7 + x, ROWS - 3 - 3 * preview + y)
            _draw_block(draw, random, skin.block, place, colours[piece])
    draw.text((box.left - 3.5 * cell, box.top + 8 * cell), "LINES\n17\nTIME\n0:42.1", "#888", font_size=cell)


def draw_shots(seed, skin, cell=24.0, quality=0, wells=1, width=10):
    """A picture of some wells, as a Shot for each. `cell` is in pixels, and a `quality` makes it a JPEG."""
    random = Random(seed)
    drawn = 32  # a cell's size before the picture is scaled
    size = drawn * ((width + 10) * wells + random.randint(0, 8)), drawn * (ROWS + 4)
    wallpaper = Image.frombytes("RGB", (7, 5), random.randbytes(105))
    picture = wallpaper.resize(size, Image.Resampling.BICUBIC)
    placed = []
    for well in range(wells):
        left = drawn * ((width + 10) * well + 4) + random.randrange(drawn)
        top = drawn + random.randrange(2 * drawn)
        placed.append((Box(left, top, left + width * drawn, top + ROWS * drawn), random_board(random, width)))
        _draw_well(picture, random, skin, placed[-1][1], placed[-1][0], drawn)
    scaled = round(size[0] * skin.aspect * cell / drawn), round(size[1] * cell / drawn)
    picture = picture.resize(scaled, Image.Resampling.LANCZOS)
    if quality:
        picture.save(file := io.BytesIO(), "JPEG", quality=quality)
        picture = Image.open(file).convert("RGB")
    factors = 2 * (scaled[0] / size[0], scaled[1] / size[1])
    return [
        Shot(picture, Box(*np.multiply(box, factors)), board, skin.palette != LEVEL) for box, board in placed
    ]


def dragged(random, box, rows=ROWS, width=10):
    """The box around a well's lowest rows, with each side off by up to a third of a cell."""
    cell = box.width / width
    box = box._replace(top=box.bottom - rows * box.height / ROWS)
    return Box(*(side + random.uniform(-cell, cell) / 3 for side in box))
