"""Films our own games of NES Tetris as NestrisChamps would, from the description of its format."""

import random
from functools import cache
from typing import NamedTuple

from helpers import play

from tetris_core.game import bitboard
from tetris_core.rules import make_rules
from tetris_lab.replay import Recorder
from tetris_model import BoardData

FRAME_MS = 1000 / 60.0988
PIECES = "TJZOSLI"


class Shot(NamedTuple):
    piece: int  # the index of the move
    ms: int
    lines: int | None
    level: int | None
    score: int | None
    preview: str
    cells: frozenset
    game: int = 1


@cache
def own_game(pieces=60, seed=1, strategy="dt10", depth=1, **options):
    model = BoardData(make_rules("nes", **options), seed)
    recorder = Recorder(model)
    play(model, pieces, strategy, depth)
    return recorder.replay()


def film(replay, drop_points=0):
    """Return a shot of every second frame: a piece falls and rests, and full rows are wiped."""
    shots = []
    frame = 0
    drops = 0
    for index, (model, move) in enumerate(replay.walk()):
        at = move.placement
        stack = frozenset(bitboard.to_cells(model.stack))
        speed = model.rules.speed(model.lines)
        views = []
        for y in range(18, at.y, -speed.rows):
            falling = set(at._replace(y=y).cells)
            views += [stack | falling] * speed.frames if stack.isdisjoint(falling) else []
        locked = stack | set(at.cells)
        views += [locked] * 12
        full = bitboard.full_rows(model.stack | at.bits, 10)
        for step in range(5) if full else ():
            views += [{(x, y) for x, y in locked if y not in full or abs(x - 4.5) > step + 1}] * 4
        score = model.score - model.state.drop_points + drops
        shown = (model.lines, model.level, score % 1_600_000, model.previews[0].name)
        for view in views:
            frame += 1
            if frame % 2:
                shots.append(Shot(index, 5000 + round(frame * FRAME_MS), *shown, frozenset(view)))
        drops += drop_points
    return shots


def spoiled(shots, seed, dropped=0.0, speckled=0.0):
    """Drop a share of the shots, and misread a cell and the numbers in another share."""
    rng = random.Random(seed)
    kept = []
    for shot in shots:
        if rng.random() < speckled:
            wrong = {(rng.randrange(10), rng.randrange(20))}
            shot = shot._replace(cells=shot.cells ^ wrong, lines=rng.choice([None, 88]), score=None)
        if rng.random() >= dropped:
            kept.append(shot)
    return kept


def encode(shots, version=3):
    return b"".join(_frame(shot, version) for shot in shots)


def _frame(shot, version):
    numbers = [(version, 3), (1, 2), (0, 3), (shot.game, 16), (shot.ms, 28)]
    if version == 1:
        numbers += [(shot.score, 21), (shot.lines, 9), (shot.level, 6)]
    else:
        numbers += [(shot.lines, 12), (shot.level, 8), (shot.score, 24)]
    numbers += [(None, 5), (PIECES.index(shot.preview), 3), (None, 5), (None, 3), *[(None, 7 + version)] * 7]
    bits = "".join("1" * size if value is None else f"{value:0{size}b}" for value, size in numbers)
    bits += "0" * (-len(bits) % 8)
    cells = sum((1 + x % 3) << 2 * (10 * y + 9 - x) for x, y in shot.cells if y < 20)
    return (int(bits, 2).to_bytes(len(bits) // 8) + cells.to_bytes(50)).ljust(70 + version, b"\0")
