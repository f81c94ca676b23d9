"""Every place that a piece can come to rest by shifts, falls and turns.

A flood fill over all places at once. Here a lane is a column and a bit is a row, so a shift rolls the
lanes, a fall shifts the bits, and a kick does both. This one serves any stack, start and rules;
low_flood.py is a faster one for the usual case.
"""

from typing import Any

import numpy as np

from tetris_core.game.pieces import FIFTH_KICK, HIGHEST_Y
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import (
    LANES,
    ONES,
    Lanes,
    lane_mask,
    lane_numbers,
    load,
    lowest_bit,
    roll_bits,
    roll_lanes,
    store,
    where,
    words,
)
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.encoding import (
    FULL,
    MINI,
    SPIN_SHIFT,
    T_PIECE,
    X_SHIFT,
    Y_SHIFT,
    piece_of,
    rotation_of,
    spin_of,
    x_of,
    y_of,
)
from tetris_kernels.movegen.low_flood import OPEN_SKY, LowFlood, append_low, is_low
from tetris_kernels.movegen.position import MoveList, Position, stack_height
from tetris_kernels.movegen.tables import AT_ORIGIN, CELLS, CORNERS, KICK, KICK_COUNT, TWIN

# No place is free above this, so a kick that wraps round the word lands on nothing.
_ALLOWED_ROWS = (1 << (HIGHEST_Y + 1)) - 1


class Flood(Record):
    """The move generator's work: by rotation, a lane for each x and a bit for each y."""

    free: Any = array(np.uint32, 4, LANES)
    reached: Any = array(np.uint32, 4, LANES)
    spun: Any = array(np.uint32, 4, LANES)  # entered by a turn
    fifth: Any = array(np.uint32, 4, LANES)  # entered by the fifth kick
    landed: Any = array(np.uint32, 4, LANES)
    low: LowFlood
    straight: bool  # turn, slide and drop, in that order
    instant_gravity: bool
    half_turns: bool
    spins: bool


@inline
def _sink(places: Lanes, free: Lanes) -> Lanes:
    """The places and all that they fall through. Each round doubles the distance."""
    for distance in (1, 2, 4, 8, 16):
        places |= free & (places >> distance)
        free &= free >> distance
    return places


@inline
def _slide(flood: Flood, places: Lanes, free: Lanes, direction: int) -> Lanes:
    """All that shifting one way reaches. At instant gravity, the way back can end somewhere else."""
    moving = places
    while lane_mask(moving):
        moving = roll_lanes(moving, direction) & free
        if flood.instant_gravity:
            moving = _sink(moving, free) & ~(free << 1)
        places |= moving
    return places


@inline
def _spread(flood: Flood, places: Lanes, free: Lanes) -> Lanes:
    """All that shifts and falls reach from the places."""
    if flood.straight:
        return _slide(flood, places, free, -1) | _slide(flood, places, free, 1)
    while True:
        places = _sink(places, free)
        shifting = places & ~(free << 1) if flood.instant_gravity else places
        wider = places | ((roll_lanes(shifting, 1) | roll_lanes(shifting, -1)) & free)
        if not lane_mask(wider ^ places):
            return shifting
        places = wider


@inline
def _turn(flood: Flood, places: Lanes, piece: int, rotation: int, turns: int) -> Lanes:
    """Where a turn takes the places: each by the first kick that fits."""
    turned = (rotation + turns) & 3
    free = load(flood.free, turned)
    arrived = words(0)
    for test in range(KICK_COUNT[piece, turns]):
        dx = KICK[piece, rotation, turns, test, 0]
        dy = KICK[piece, rotation, turns, test, 1]
        kicked = roll_bits(roll_lanes(places, dx), dy) & free
        places &= ~roll_bits(roll_lanes(free, -dx), -dy)
        arrived |= kicked
        if test == FIFTH_KICK:
            store(flood.fifth, turned, load(flood.fifth, turned) | kicked)
    store(flood.spun, turned, load(flood.spun, turned) | arrived)
    return _sink(arrived, free) & ~(free << 1) if flood.instant_gravity else arrived


@routine
def flood_fill(flood: Flood, position: Position, start: int) -> None:
    """Fill `flood.landed` with the resting places of the piece at `start`, each set of cells once."""
    piece = piece_of(start)
    first = rotation_of(start)
    y = y_of(start)
    spin = spin_of(start)
    origin = where(lane_numbers() == x_of(start), 1 << y, 0)
    columns = load(position.columns, 0)
    top = stack_height(position)
    # Well above the stack the piece can be anywhere, so the fill may start just above it.
    open_sky = y >= top + OPEN_SKY and not flood.instant_gravity and not flood.straight
    for rotation in range(4):
        blocked = words(0)
        for cell in range(4):
            blocked |= (
                roll_lanes(columns, -CELLS[piece, rotation, cell, 0]) >> CELLS[piece, rotation, cell, 1]
            )
        free = ~blocked & _ALLOWED_ROWS
        here = origin & free if rotation == first else words(0)
        store(flood.free, rotation, free)
        store(flood.reached, rotation, free & (7 << top) if open_sky else here)
        store(flood.spun, rotation, here if spin else words(0))
        store(flood.fifth, rotation, here if spin == FULL else words(0))

    pending = 15 if open_sky else 1 << first
    while pending:
        rotation = lowest_bit(pending)
        pending &= pending - 1
        before = load(flood.reached, rotation)
        places = _spread(flood, before, load(flood.free, rotation))
        store(flood.reached, rotation, places)
        for turns in range(1, 4):
            if flood.straight:  # once either way, or twice clockwise, and before any shift
                allowed = (rotation == first and turns != 2) or (rotation == ((first + 1) & 3) and turns == 1)
            else:
                allowed = turns != 2 or flood.half_turns
            if allowed:
                turned = (rotation + turns) & 3
                known = load(flood.reached, turned)
                new = _turn(flood, before if flood.straight else places, piece, rotation, turns) & ~known
                store(flood.reached, turned, known | new)
                pending |= (lane_mask(new) != 0) << turned

    for rotation in range(4):
        free = load(flood.free, rotation)
        landed = _sink(load(flood.reached, rotation), free) & ~(free << 1)
        for lower in range(rotation):
            if TWIN[piece, lower] == TWIN[piece, rotation]:
                landed &= ~load(flood.landed, lower)
        store(flood.landed, rotation, landed)


@inline
def _corner(position: Position, rotation: int, corner: int) -> Lanes:
    """The places of a T at which this corner is filled, or is wall or floor."""
    dx = CORNERS[rotation, corner, 0]
    dy = CORNERS[rotation, corner, 1]
    columns = roll_lanes(load(position.columns, 0), -dx)
    return (columns << 1) | 1 if dy < 0 else columns >> dy


@routine
def append_flooded(flood: Flood, position: Position, listed: MoveList, start: int, flag: int) -> None:
    flood_fill(flood, position, start)
    piece = piece_of(start)
    count = listed.count
    for rotation in range(4):
        if piece == T_PIECE and flood.spins:
            front_left = _corner(position, rotation, 0)
            front_right = _corner(position, rotation, 1)
            back_right = _corner(position, rotation, 2)
            back_left = _corner(position, rotation, 3)
            front = front_left & front_right
            back = back_left & back_right
            three = (front & (back_left | back_right)) | (back & (front_left | front_right))
            spun = load(flood.spun, rotation) & three
            store(flood.fifth, rotation, spun & (front | load(flood.fifth, rotation)))
            store(flood.spun, rotation, spun)
        else:
            store(flood.fifth, rotation, words(0))
            store(flood.spun, rotation, words(0))
        columns = lane_mask(load(flood.landed, rotation))
        while columns:
            x = lowest_bit(columns)
            columns &= columns - 1
            rows = flood.landed[rotation, x] & ONES
            while rows:
                y = lowest_bit(rows)
                rows &= rows - 1
                spin = (
                    FULL
                    if (flood.fifth[rotation, x] >> y) & 1
                    else MINI * ((flood.spun[rotation, x] >> y) & 1)
                )
                listed.moves[count] = (
                    AT_ORIGIN[piece, rotation] | (x << X_SHIFT) | (y << Y_SHIFT) | (spin << SPIN_SHIFT) | flag
                )
                count += 1
    listed.count = count


@inline
def append_reachable(flood: Flood, position: Position, listed: MoveList, start: int, flag: int) -> None:
    """Add every resting place to the list, each with the best spin that it can have."""
    usual = not (flood.straight or flood.instant_gravity or flood.half_turns)
    if usual and is_low(load(position.columns, 0), start):
        append_low(flood.low, position, listed, piece_of(start), flag, flood.spins)
    else:
        append_flooded(flood, position, listed, start, flag)
