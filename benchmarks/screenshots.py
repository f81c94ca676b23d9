"""How well screenshots are read: python benchmarks/screenshots.py [--unseen | --real FOLDER] [--misses]

A folder of real pictures has a labels.json: a list of objects with the `file`, its `game`, the well's `box`
and `rows`, the `board` as rows of text, and whether its `colours` name the pieces.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
from skins import ROWS, SKINS, UNSEEN_SKINS, Shot, dragged, draw_shots

from tetris_core.game.well import Well
from tetris_lab.screenshot.picture import Box, decode_picture
from tetris_lab.screenshot.reading import read_box, read_wells

CELLS = (11, 17.3, 24, 50)  # pixels
QUALITIES = (0, 85, 60, 30)  # 0 is lossless


def rendered(skins, seed):
    for number, (name, cell, quality, _) in enumerate(product(skins, CELLS, QUALITIES, range(2))):
        (shot,) = draw_shots(1000 * seed + number, skins[name], cell, quality)
        yield (
            f"{name} {1000 * seed + number} {cell} {quality}",
            (name, f"{cell} px", f"JPEG {quality}"),
            shot,
            ROWS,
        )


def real(folder):
    for label in json.loads((folder / "labels.json").read_text()):
        picture = decode_picture((folder / label["file"]).read_bytes(), label["file"])
        board = np.reshape(Well.from_rows(*label["board"]).cells, (-1, 10))
        shot = Shot(picture, Box(*label["box"]), board, label["colours"])
        yield label["file"], (label["game"],), shot, label["rows"]


def compare(reading, shot, rows):
    truth = shot.board[:rows]
    read = np.frombuffer(reading.cells, np.uint8).reshape(-1, 10)[:rows]
    wrong = (read > 0) != (truth > 0)
    both = (read > 0) & (truth > 0) & bool(shot.colours)
    return Counter(
        boards=1,
        whole=int(not wrong.any()),
        cells=truth.size,
        right=int((~wrong).sum()),
        filled=int(((read > 0) | (truth > 0)).sum()),  # in either, so that a block too many counts too
        filled_right=int(((read > 0) & (truth > 0)).sum()),
        coloured=int(both.sum()),
        colour_right=int((both & (read == truth)).sum()),
        doubted=int(bool(reading.unsure)),
        wrong_doubted=int(wrong.any() and bool(reading.unsure)),
    )


def measure(shot, rows, random):
    """The counts for a dragged box, for one around the lower rows, and for no box."""
    lower = max(2, min(rows, int(shot.board.any(axis=1).sum()) + random.randint(-3, 2)))
    counts = {}
    for way, boxed in (("box", rows), ("lower rows", lower)):
        start = time.process_time()
        reading = read_box(shot.picture, dragged(random, shot.box, ROWS * boxed / rows))
        counts[way] = compare(reading, shot, boxed) + Counter(seconds=time.process_time() - start)
    start = time.process_time()
    readings = read_wells(shot.picture)
    seconds = time.process_time() - start
    off = np.abs(np.subtract(readings[0].grid.box, shot.box))[[0, 2, 3]].max() if readings else np.inf
    counts["no box"] = compare(readings[0], shot, rows) if off < shot.box.width / 25 else Counter(lost=1)
    counts["no box"]["seconds"] = seconds
    return counts


def line(name, count):
    def share(part, whole):
        return f"{count[part] / count[whole]:7.2%}" if count[whole] else "      -"

    pictures = count["boards"] + count["lost"]
    return (
        f"{name:28} found {count['boards']:3}/{pictures:<3} cells {share('right', 'cells')} "
        f"filled {share('filled_right', 'filled')} colours {share('colour_right', 'coloured')} "
        f"whole {count['whole']:3} doubted {count['doubted']:3} ({count['wrong_doubted']} wrong) "
        f"{1000 * count['seconds'] / pictures:4.0f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=Path)
    parser.add_argument("--unseen", action="store_true")
    parser.add_argument("--misses", action="store_true", help="name each picture that is misread")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random = Random(options.seed)
    totals = defaultdict(Counter)
    skins = UNSEEN_SKINS if options.unseen else SKINS
    for name, kinds, shot, rows in real(options.real) if options.real else rendered(skins, options.seed):
        for way, count in measure(shot, rows, random).items():
            for kind in (*kinds, "all") if way == "box" else ("all",):
                totals[way, kind].update(count)
            miscoloured = count["coloured"] - count["colour_right"]
            if options.misses and (miscoloured or not count["whole"]):
                print(name, way, "lost" if count["lost"] else count["cells"] - count["right"], miscoloured)
    for (way, kind), count in sorted(totals.items()):
        print(line(f"{way}: {kind}", count))


if __name__ == "__main__":
    main()
