"""The slow, obvious version of everything that the kernels do with bits. A board is a set of cells."""

import random
from collections import deque
from fractions import Fraction

from tetris_core.game import bitboard, movement
from tetris_core.game.movement import Key, Placement
from tetris_core.rules.pieces import SPAWN_X, Piece
from tetris_core.strategy.features import FEATURES

STEERING = [key for key in Key if key not in (Key.HOLD, Key.HARD_DROP)]


def cells_of(stack):
    return {(x, y) for x in range(10) for y in range(31) if bitboard.is_solid(stack, x, y)}


def random_board(rng: random.Random, rows: int) -> str:
    """Ragged columns with holes and overhangs, and often rows that are nearly full."""
    density, base = rng.choice([0.6, 0.8, 0.9, 1.0]), rng.randint(0, rows)
    tops = [min(rows, max(0, base + rng.randint(-3, 2))) if rng.random() < 0.9 else 0 for _ in range(10)]
    lines = []
    for y in range(max(tops)):
        row = ["#" if y < top and rng.random() < density else "." for top in tops]
        if "." not in row:
            row[rng.randrange(10)] = "."
        lines.append("".join(row))
    return "\n".join(reversed(lines))


def lock(board, cells):
    """The board after the cells lock, and the rows that cleared."""
    board = board | set(cells)
    full = [y for y in {y for _, y in cells} if all((x, y) in board for x in range(10))]
    return {(x, y - sum(row < y for row in full)) for x, y in board if y not in full}, full


def move_features(cells, full):
    ys = [y for _, y in cells]
    return {
        "lines": len(full),
        "landing_height": Fraction(min(ys) + max(ys), 2),
        "eroded_cells": len(full) * sum(y in full for y in ys),
    }


def board_features(board, height):
    def solid(x, y):
        return x < 0 or x > 9 or y < 0 or (x, y) in board

    def run_below(x, y):
        return 0 if solid(x, y - 1) else 1 + run_below(x, y - 1)

    tops = [max((y + 1 for cx, y in board if cx == x), default=0) for x in range(10)]
    steps = [tops[x + 1] - tops[x] for x in range(9)]
    holes = {(x, y) for x in range(10) for y in range(tops[x]) if (x, y) not in board}
    area = [(x, y) for x in range(10) for y in range(max(tops) + 1)]
    return {
        "row_transitions": sum(solid(x, y) != solid(x + 1, y) for y in range(height) for x in range(-1, 10)),
        "column_transitions": sum(solid(x, y) != solid(x, y - 1) for x, y in area),
        "holes": len(holes),
        "wells": sum(
            1 + run_below(x, y) for x, y in area if not solid(x, y) and solid(x - 1, y) and solid(x + 1, y)
        ),
        "hole_depth": sum(any((x, below) in holes for below in range(y)) for x, y in board),
        "rows_with_holes": len({y for _, y in holes}),
        "diversity": len({step for step in steps if abs(step) <= 2}),
        "height_range": max(tops) - min(tops),
        "inner_row_transitions": sum(solid(x, y) != solid(x + 1, y) for y in range(height) for x in range(9)),
        "inner_column_transitions": sum(
            solid(x, y) != solid(x, y + 1) for x in range(10) for y in range(height - 1)
        ),
        "height_penalty": Fraction(max(tops) ** 1.5),
        "aggregate_height": sum(tops),
        "bumpiness": sum(map(abs, steps)),
    }


def reachable(stack, start, rules, instant_gravity=False, keys=STEERING):
    """Every way to lock, as {(cells, spin): the fewest keys}, by trying each key in each state."""
    keys_to, queue, found = {start: 0}, deque([start]), {}
    while queue:
        at = queue.popleft()
        landed = movement.landing(stack, at)
        found.setdefault((frozenset(landed.cells), landed.spin), keys_to[at] + 1)
        for key in keys:
            moved = movement.steer(stack, at, key, rules, instant_gravity)
            if moved and moved not in keys_to:
                keys_to[moved] = keys_to[at] + 1
                queue.append(moved)
    return found


def t_slots(board, rules):
    stack, start = bitboard.from_cells(tuple(board)), Placement(Piece.T, 0, SPAWN_X[Piece.T], rules.height)
    ways = reachable(stack, start, rules) if movement.fits(stack, start) else {}
    return len({cells for cells, spin in ways if spin and len(lock(board, cells)[1]) == 2})


def plan_value(board, pieces, weights, rules, depth):
    """(placements survived, score) of the best plan of straight drops under research rules."""
    plans = ranked_plans(board, pieces, weights, rules, depth) if depth else []
    if plans:
        return plans[0][0]
    return 0, weigh(board_features(board, rules.height), weights)


def ranked_plans(board, pieces, weights, rules, depth):
    plans = []
    for drop in movement.straight_drops(bitboard.from_cells(tuple(board)), pieces[0], rules):
        after, full = lock(board, drop.cells)
        survived, rest = plan_value(after, pieces[1:], weights, rules, depth - 1)
        plans.append(((survived + 1, weigh(move_features(drop.cells, full), weights) + rest), drop))
    return sorted(plans, key=lambda plan: (-plan[0][0], -plan[0][1], plan[1].x, plan[1].rotation))


def weigh(values, weights):
    assert set(weights) <= set(FEATURES)
    return sum(Fraction(str(weight)) * values.get(name, 0) for name, weight in weights.items())
