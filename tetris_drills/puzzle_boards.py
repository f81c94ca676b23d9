"""Boards that come of play: a tidy, slightly erratic player stacks real bags, and each moment is offered."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from tetris_core.game import bitboard, garbage, movement
from tetris_core.game.movement import Key, Step
from tetris_core.game.state import GameState
from tetris_core.plain.perfect_clears import walls_allow
from tetris_core.rules import Rules
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_drills.line_drill import Line
from tetris_drills.puzzle_objectives import CELLS_PER_PIECE, CLEAR_PIECES, CLEAR_ROWS, PuzzlePosition
from tetris_lab.replay.record import grey_well
from tetris_model import BoardData

Cost = Callable[[PuzzlePosition, Step], float]

_HOLE = 12  # what the player minds a hole, in steps of the surface
_NOISE = 2.5  # the most that chance adds to a move's cost
_DEALS = 4  # tried on one board
_SPIN_MOMENTS = range(4, 15)  # pieces placed
_MOST_DIGGING_PIECES = 14
_RESIDUE = 3  # cells on the floor of a combo's well
_TALLEST_WALL = 13


class PuzzleDraft(NamedTuple):
    """A position that may make a puzzle."""

    state: GameState
    line: Line = ()  # that it was made for, if any. It has yet to be proven


def bumpiness(heights: list[int]) -> int:
    return sum(abs(left - right) for left, right in pairwise(heights))


def untidiness(position: PuzzlePosition) -> float:
    """What a player minds at a glance: holes, garbage, cells on top of its holes, and a rough surface."""
    heights = bitboard.heights(position.stack, STANDARD_WIDTH)
    garbage_mask = (1 << position.garbage_rows) - 1
    covering = sum(
        (column >> position.garbage_rows).bit_count()
        for column in bitboard.columns(position.stack, STANDARD_WIDTH)
        if ~column & garbage_mask
    )
    holes = bitboard.count_holes(position.stack) + position.garbage_rows
    return _HOLE * holes + 2 * covering + bumpiness(heights) + max(heights)


def before_a_perfect_clear(rng: random.Random, rules: Rules, pieces: int) -> Iterator[PuzzleDraft]:
    """Four rows that are stacked from one side, and a deal of so many pieces that might fill them."""
    cost = partial(_cost_from_one_side, wall=rng.choice((0, STANDARD_WIDTH - 1)), lean=rng.uniform(0.1, 0.9))
    model = _new_game(rng, rules)
    for _ in range(CLEAR_PIECES - pieces):
        _play(model, rng, cost)
    if model.lines or bitboard.count_holes(model.stack) or model.stack & ~bitboard.rows_below(CLEAR_ROWS):
        return
    for _ in range(_DEALS):
        bag = rng.sample(list(Piece), len(Piece))
        filling = _pieces_that_fill(bitboard.rows_below(CLEAR_ROWS, STANDARD_WIDTH) & ~model.stack, bag)
        if filling is None:
            return
        filling.append(next(piece for piece in reversed(bag) if piece not in filling))
        yield _dealt(model.state, filling, rng)


def _pieces_that_fill(space: int, bag: list[Piece]) -> list[Piece] | None:
    """Return pieces of the bag that tile the space. Whether they can be played is for the search to say."""
    if not space:
        return []
    first_cell = space & -space
    for piece in bag:
        for shape in dict.fromkeys(bitboard.SHAPES[piece]):
            placed = (shape * first_cell) // (shape & -shape)  # moved so that its first cell is that one
            if (placed & space).bit_count() == CELLS_PER_PIECE:
                rest = _pieces_that_fill(space & ~placed, [other for other in bag if other != piece])
                if rest is not None:
                    return [piece, *rest]
    return None


def _cost_from_one_side(position: PuzzlePosition, step: Step, wall: int, lean: float) -> float:
    after = position.after(step)
    cleared = after.stack.bit_count() < position.stack.bit_count()
    if cleared or step.placement.top > CLEAR_ROWS or not walls_allow(after.stack, CLEAR_ROWS):
        return 100 * _HOLE
    roughness = bumpiness(bitboard.heights(after.stack, STANDARD_WIDTH))
    return _HOLE * bitboard.count_holes(after.stack) + roughness / 2 + lean * abs(step.placement.x - wall)


def beside_a_well(rng: random.Random, rules: Rules, pieces: int) -> Iterator[PuzzleDraft]:
    """A clean stack with one column kept open, at times on garbage."""
    well = rng.randrange(1, STANDARD_WIDTH - 1)
    model = _new_game(rng, rules)
    for _ in range(rng.choice((0, 0, 1, 2, 3))):
        garbage.push_row(model.state, well)
    while model.pieces < _SPIN_MOMENTS.stop:
        _play(model, rng, partial(_cost_beside_a_well, well=well))
        if bitboard.count_holes(model.stack):
            return
        if model.pieces in _SPIN_MOMENTS and PuzzlePosition.of(model.state, pieces).supply(Piece.T) == 1:
            yield PuzzleDraft(model.state)


def _cost_beside_a_well(position: PuzzlePosition, step: Step, well: int) -> float:
    stack = position.stack | step.placement.bits
    heights = bitboard.heights(stack, STANDARD_WIDTH)
    in_the_well = heights.pop(well)
    return _HOLE * (bitboard.count_holes(stack) + in_the_well) + bumpiness(heights) + step.placement.y


def down_the_cheese(rng: random.Random, rules: Rules, pieces: int, rows: int) -> Iterator[PuzzleDraft]:
    """The end of a cheese race, with so many rows left under what digging has left behind."""
    model = _new_game(rng, rules)
    hole = rng.randrange(STANDARD_WIDTH)
    for _ in range(rows + rng.randint(1, 3)):
        hole = (hole + rng.randrange(1, STANDARD_WIDTH)) % STANDARD_WIDTH
        garbage.push_row(model.state, hole)
    while model.pieces < _MOST_DIGGING_PIECES and model.state.garbage_rows >= rows:
        _play(model, rng, lambda position, step: untidiness(position.after(step)))
        if model.state.garbage_rows == rows and model.pieces >= 3:
            yield PuzzleDraft(model.state)
            for _ in range(_DEALS):
                yield _dealt(model.state, list(Piece), rng)


def in_a_wide_well(rng: random.Random, rules: Rules, pieces: int) -> Iterator[PuzzleDraft]:
    """Walls round a well of two to four columns, with a few cells left on its floor, and a deal."""
    width = rng.choice((2, 3, 3, 4, 4, 4))
    left = rng.choice((0, STANDARD_WIDTH - width, rng.randrange(1, STANDARD_WIDTH - width)))
    rows = pieces * CELLS_PER_PIECE // width  # about as many as the pieces can clear
    heights = rough_heights(rng, min(rows, _TALLEST_WALL), min(rows, _TALLEST_WALL) + 2)
    floor = [0] * width
    for _ in range(_RESIDUE):
        floor[rng.randrange(width)] += 1
    heights[left : left + width] = floor
    if not min(floor) and bumpiness(floor) <= _RESIDUE:
        state = grey_game(rng, rules, columns_of_heights(heights))
        for _ in range(_DEALS):
            yield _dealt(state, list(Piece), rng)


def rough_heights(rng: random.Random, lowest: int, highest: int) -> list[int]:
    """A surface whose neighbouring columns differ by one row at most."""
    heights = [rng.randint(lowest, highest)]
    while len(heights) < STANDARD_WIDTH:
        heights.append(max(lowest, min(highest, heights[-1] + rng.choice((-1, 0, 0, 1)))))
    return heights


def columns_of_heights(heights: list[int]) -> int:
    return bitboard.from_columns([(1 << height) - 1 for height in heights])


def grey_game(rng: random.Random, rules: Rules, stack: int) -> GameState:
    return BoardData(rules, rng.getrandbits(32)).state.copy(well=grey_well(stack, rules.width), active=None)


def _dealt(state: GameState, pieces: list[Piece], rng: random.Random) -> PuzzleDraft:
    hold, *queue = rng.sample(pieces, len(pieces))
    return PuzzleDraft(state.copy(hold=hold, queue=tuple(queue)))


def _new_game(rng: random.Random, rules: Rules) -> BoardData:
    model = BoardData(rules, rng.getrandbits(32))
    model.press(Key.HOLD)
    model.hold_spent = False
    return model


def _play(model: BoardData, rng: random.Random, cost: Cost) -> None:
    position = PuzzlePosition.of(model.state, 1)
    steps = [
        Step(placement, hold)
        for piece, hold in ((position.queue[0], False), (position.hold, True))
        for placement in movement.straight_drops(position.stack, piece, model.rules)
    ]
    best = min(steps, key=lambda step: cost(position, step) + _NOISE * rng.random())
    model.place(*best, verify=False)
