"""Where human hands can put a piece, in a game of frames. tetris_core/game/taps.py explains the model.

All openings of as many taps are in the same row at the same frame, so they move together, as one set.
"""

from typing import Any

import numpy as np

from tetris_core.rules.options import MAX_LINE_CAP
from tetris_kernels.jit.bits import fill_down
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.grids import TALL_ROWS, WORD_BITS, tall_grid
from tetris_kernels.jit.simd import any_lane, lane_numbers, load, where
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import HAS_FRAMES, WIDTH
from tetris_kernels.movegen.encoding import piece_of, rotation_of, x_of, y_of
from tetris_kernels.movegen.flood import CENTRES, LANDED, Landings, Places, append_landed, keep
from tetris_kernels.movegen.places import (
    alone_in,
    free_places,
    in_any_rotation,
    landings,
    outside,
    overlap,
    quarter_turns,
    sink,
    step_down,
    step_left,
    step_right,
    union,
)
from tetris_kernels.movegen.position import MoveList, Position
from tetris_kernels.movegen.tables import TURNED_ANTICLOCKWISE

PACE_LINES = MAX_LINE_CAP + 32  # with room for all that a plan can clear
MOST_OPTIONS = 4 * WIDTH  # so a set of them fits a word
_SO_FAR = LANDED + 1  # a spare kind of stored grids, since nothing spins


class Pace(Record):
    """How fast the hands are, and how fast pieces fall. host/loading.py fills it from the rules."""

    tap_frames: Any = array(np.int64, WIDTH + 2)
    reaction: int
    line_goal: int  # 0 if there is none
    frames_per_fall: Any = array(np.int8, PACE_LINES)  # this and the rest are by the lines cleared so far
    rows_per_fall: Any = array(np.int8, PACE_LINES)
    situations: Any = array(np.int16, PACE_LINES, 3)  # as the NES network is shown them


class Taps(Record):
    landings: Landings  # the locks of the last move that was traced
    options: MoveList  # where each leaves the piece
    option_frames: Any = array(np.int64, MOST_OPTIONS)  # and when
    straight: bool  # only the locks of a drop from above


@inline
def _origin(start: int, free: Places) -> Places:
    rotation = rotation_of(start)
    x = x_of(start) + CENTRES[piece_of(start), rotation, 0]
    y = y_of(start) + CENTRES[piece_of(start), rotation, 1]
    return overlap(alone_in(rotation, tall_grid(where(lane_numbers() == x, 1 << y, 0))), free)


@inline
def _lower(places: Places, free: Places, rows: int) -> Places:
    """Those of the places that fall so many rows without locking."""
    for _ in range(min(rows, TALL_ROWS)):
        places = step_down(places, free)
    return places


@inline
def _rows_fallen(pace: Pace, position: Position, begin: int, end: int) -> int:
    frames = np.uint32(pace.frames_per_fall[position.lines])  # an unsigned division is the quickest
    falls = np.uint32(end) // frames - np.uint32(begin) // frames
    return int(np.int64(falls)) * int(pace.rows_per_fall[position.lines])


@inline
def _shifted(places: Places, free: Places) -> Places:
    return union(step_left(places, free), step_right(places, free))


@inline
def _turned_again(places: Places, free: Places, start: int) -> Places:
    """The second clockwise turn of those places that have had a first."""
    piece = piece_of(start)
    rotation = rotation_of(start)
    turned_once = outside(rotation, outside(TURNED_ANTICLOCKWISE[piece, rotation], places))
    return outside(rotation, quarter_turns(piece, turned_once, free))


@inline
def _passed(ready: Places, free: Places, rows: int) -> Places:
    """The places that some frame finds the piece in. At two rows a frame, that is every other one."""
    if rows == 1:
        return sink(ready, free)
    passed = ready
    while any_lane(in_any_rotation(ready)):
        ready = _lower(ready, free, rows)
        passed = union(passed, ready)
    return passed


@inline
def _finished(passed: Places, staying: Places, free: Places, piece: int, rows: int) -> Places:
    """Where every finish leads. In the places that are `staying`, a frame can pass without a fall."""
    shifted = _shifted(passed, free)
    turned = quarter_turns(piece, passed, free)
    turned_last = quarter_turns(piece, union(shifted, _lower(shifted, free, rows)), free)
    shifted_last = _shifted(union(quarter_turns(piece, staying, free), _lower(turned, free, rows)), free)
    return union(union(shifted, turned), union(turned_last, shifted_last))


@inline
def _add_options(taps: Taps, places: Places, piece: int, frame: int) -> None:
    if any_lane(in_any_rotation(places)):
        first = taps.options.count
        keep(places, taps.landings, LANDED)
        append_landed(taps.landings, TALL_ROWS, taps.options, piece, 0)
        for option in range(first, taps.options.count):
            taps.option_frames[option] = frame


@routine
def trace_move(taps: Taps, pace: Pace, position: Position, start: int, begin: int, reaction: int) -> None:
    """Store the locks of one move from this place and frame. With a `reaction`, list the options too."""
    if not HAS_FRAMES:
        return
    piece = piece_of(start)
    frames = pace.frames_per_fall[position.lines]
    rows = pace.rows_per_fall[position.lines]
    free = free_places(piece, tall_grid(load(position.columns, 0)))
    # The openings of so many taps: those that can shift on to the left, to the right, and all of them.
    left = right = opened = reached = _origin(start, free)
    ready = staying = outside(rotation_of(start), opened)  # none yet
    frame = begin
    if reaction:
        taps.options.count = 0
    for tap in range(WIDTH):
        next_frame = begin + pace.tap_frames[tap]
        fallen = _rows_fallen(pace, position, frame, next_frame)
        opened = _lower(opened, free, fallen)
        if not any_lane(in_any_rotation(opened)):
            break
        frame = next_frame
        ready = union(ready, opened)
        if frames > 1:
            staying = union(staying, _lower(opened, free, _rows_fallen(pace, position, frame, frame + 1)))
        if reaction:
            adjusts = max(frame, begin + reaction)
            _add_options(
                taps, _lower(opened, free, _rows_fallen(pace, position, frame, adjusts)), piece, adjusts
            )

        left = step_left(_lower(left, free, fallen), free)
        right = step_right(_lower(right, free, fallen), free)
        if tap == 0:
            left = union(left, quarter_turns(piece, left, free))
            right = union(right, quarter_turns(piece, right, free))
            opened = union(union(left, right), quarter_turns(piece, opened, free))
        elif tap == 1:
            left = union(left, _turned_again(left, free, start))
            right = union(right, _turned_again(right, free, start))
            opened = union(union(left, right), _turned_again(opened, free, start))
        else:
            opened = union(left, right)
        reached = union(reached, opened)
    if taps.straight:  # an opening can slide a falling piece under an overhang
        reached = overlap(reached, free_places(piece, tall_grid(fill_down(load(position.columns, 0)))))
    else:
        finished = _finished(_passed(ready, free, rows), sink(staying, free), free, piece, rows)
        reached = union(reached, finished)
    keep(landings(piece, sink(reached, free), free), taps.landings, LANDED)


@inline
def trace_option(taps: Taps, pace: Pace, position: Position, option: int) -> None:
    trace_move(taps, pace, position, taps.options.moves[option], taps.option_frames[option], 0)


@inline
def was_reached(taps: Taps, move: int) -> int:
    """1 if the move that was traced last can end in this lock, and else 0."""
    rotation = rotation_of(move)
    x = x_of(move) + CENTRES[piece_of(move), rotation, 0]
    bit = x * TALL_ROWS + y_of(move) + CENTRES[piece_of(move), rotation, 1]
    return int((taps.landings.words[LANDED, rotation, bit // WORD_BITS] >> (bit & (WORD_BITS - 1))) & 1)


@inline
def _merge_locks(stored: Landings, keeps_earlier: int) -> None:
    """Let both the last locks and those so far be all of them. `keeps_earlier` is a mask."""
    for rotation in range(4):
        for word in range(WIDTH * TALL_ROWS // WORD_BITS):
            merged = stored.words[LANDED, rotation, word] | (
                stored.words[_SO_FAR, rotation, word] & keeps_earlier
            )
            stored.words[LANDED, rotation, word] = stored.words[_SO_FAR, rotation, word] = merged


@routine
def list_tapped(taps: Taps, pace: Pace, position: Position, listed: MoveList, start: int) -> None:
    """List every lock. If the hands have yet to react, those of all their options are among them."""
    if not HAS_FRAMES:
        return
    trace_move(taps, pace, position, start, position.frame, position.reaction)
    if position.reaction:
        _merge_locks(taps.landings, 0)
        for option in range(taps.options.count):
            trace_option(taps, pace, position, option)
            _merge_locks(taps.landings, -1)
    listed.count = 0
    append_landed(taps.landings, TALL_ROWS, listed, piece_of(start), 0)
