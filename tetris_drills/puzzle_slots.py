"""Boards that are made backwards: a finished slot for a spin, with its last pieces lifted off again."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from tetris_core.game import bitboard, movement
from tetris_core.game.movement import Placement, Step
from tetris_core.rules import Rules
from tetris_core.rules.pieces import ORIENTATIONS, ROWS, STANDARD_WIDTH, Piece
from tetris_drills.puzzle_boards import PuzzleDraft, bumpiness, columns_of_heights, grey_game, rough_heights
from tetris_lab.openers.building import placements_by_bits

_SURFACES = 6  # tried over one slot
_MOST_SLOTS = 200  # tried for one piece, since some rules let it spin into none
_NOISE = 4  # the most that chance adds to the roughness that a lifted piece leaves


class Slot(NamedTuple):
    spin: Placement
    stack: int  # the cells that it needs: its rows, all below, and any overhang with its pillar
    open_columns: range  # through which the piece comes in


def before_a_spin(
    rng: random.Random, rules: Rules, pieces: int, spinners: tuple[Piece, ...], least_lines: int
) -> Iterator[PuzzleDraft]:
    """A stack that lacks all but one of so many pieces to be a slot for the last, which is a spinner."""
    spinner = rng.choice(spinners)
    slots = (_draw_slot(rng, spinner, least_lines) for _ in range(_MOST_SLOTS))
    slot = next((slot for slot in slots if _spins_into(slot, rules)), None)
    for _ in range(_SURFACES if slot else 0):
        assert slot
        stack = slot.stack | _surface(rng, slot)
        others: list[Piece] = [piece for piece in Piece if piece not in (spinner, Piece.T)]
        line = [slot.spin]
        while len(line) < pieces and (lifted := _lift(rng, stack, slot, others)):
            stack &= ~lifted.bits
            others.remove(lifted.piece)
            line.insert(0, lifted)
        if len(line) == pieces:
            yield _dealt_for(rng, rules, stack, line, spare=rng.choice(others))


def _draw_slot(rng: random.Random, piece: Piece, least_lines: int) -> Slot:
    """Rows that the piece would fill, at times under an overhang. Whether it can get there is not known."""
    rotation = rng.choice([n for n, shape in enumerate(ORIENTATIONS[piece]) if shape.height >= least_lines])
    width = ORIENTATIONS[piece][rotation].width
    at = Placement(piece, rotation, rng.randrange(STANDARD_WIDTH + 1 - width), rng.choice((0, 0, 1, 2, 3)))
    well = rng.choice([x for x, y in at.cells if y == at.y])
    below = bitboard.from_cells(tuple((well, y) for y in range(at.y)))
    stack = bitboard.rows_below(at.top, STANDARD_WIDTH) & ~at.bits & ~below
    left, right = at.x, at.x + width - 1
    roof_y = at.top + rng.randrange(2)
    roofs = [(left, left - 1, range(left, right + 2)), (right, right + 1, range(left - 1, right + 1)), None]
    if (roof := rng.choice(roofs)) and 0 <= roof[1] < STANDARD_WIDTH:
        overhang, pillar, open_columns = roof
        cells = ((overhang, roof_y), *((pillar, y) for y in range(at.top, roof_y + 1)))
        return Slot(at, stack | bitboard.from_cells(cells), open_columns)
    return Slot(at, stack, range(left, right + 1))


def _spins_into(slot: Slot, rules: Rules) -> bool:
    found = placements_by_bits(slot.spin.piece, slot.stack, rules).get(slot.spin.bits)
    return bool(found and found.spin)


def _surface(rng: random.Random, slot: Slot) -> int:
    """Cells on top of the slot's rows, as a player would have beside it."""
    heights = rough_heights(rng, slot.spin.top, slot.spin.top + 2)
    for x in slot.open_columns:
        if 0 <= x < STANDARD_WIDTH:
            heights[x] = 0
    return columns_of_heights(heights) & ~bitboard.rows_below(slot.spin.top)


def _lift(rng: random.Random, stack: int, slot: Slot, pieces: list[Piece]) -> Placement | None:
    """Choose a piece that could have been dropped last, and that the slot cannot do without."""
    heights = bitboard.heights(stack, STANDARD_WIDTH)
    on_top = [
        at
        for piece in pieces
        for rotation, shape in enumerate(ORIENTATIONS[piece])
        for x in range(STANDARD_WIDTH + 1 - shape.width)
        if (y := max(heights[x : x + shape.width]) - shape.height) >= slot.spin.y
        and (at := Placement(piece, rotation, x, y)).bits & slot.stack
        and at.bits & stack == at.bits
        and movement.landing(stack & ~at.bits, at._replace(y=ROWS // 2)) == at
        and _stands(stack & ~at.bits)
    ]

    def roughness(at: Placement) -> float:
        return bumpiness(bitboard.heights(stack & ~at.bits, STANDARD_WIDTH)) + _NOISE * rng.random()

    return min(on_top, key=roughness, default=None)


def _stands(stack: int) -> bool:
    """Whether every cell is joined to the floor, so that none hangs in the air."""
    joined = 0
    grown = stack & bitboard.FLOOR_ROW
    while grown != joined:
        joined = grown
        grown |= stack & (joined << 1 | bitboard.shifted(joined, 1, 0) | bitboard.shifted(joined, -1, 0))
    return joined == stack


def _dealt_for(
    rng: random.Random, rules: Rules, stack: int, line: list[Placement], spare: Piece
) -> PuzzleDraft:
    """Deal a queue and a held piece that allow the line, by playing it backwards with holds at random."""
    held = spare
    queue: list[Piece] = []
    steps: list[Step] = []
    for at in reversed(line):
        steps.insert(0, Step(at, hold=rng.random() < 1 / 2))
        queue.insert(0, held if steps[0].hold else at.piece)
        held = at.piece if steps[0].hold else held
    return PuzzleDraft(grey_game(rng, rules, stack).copy(hold=held, queue=tuple(queue)), tuple(steps))
