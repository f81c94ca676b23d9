"""Counts the ways to lock a queue of pieces, which pins the move generator to other programs'."""

from typing import Any

from tetris_kernels.jit.decorators import kernel, routine
from tetris_kernels.jit.grids import count_set, low_grid
from tetris_kernels.jit.simd import common_bits, lane_numbers, load, words
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.encoding import QUEUE_BITS, front_of
from tetris_kernels.movegen.flood import append_reachable, fill_from_sky, is_low
from tetris_kernels.movegen.moves import MoveGen, at_spawn
from tetris_kernels.movegen.places import free_places, landings
from tetris_kernels.movegen.position import MoveList, Position, overlaps, piece_column, play

START_Y = 19


LONGEST_QUEUE = 8


class Perft(Record):
    movegen: MoveGen
    positions: Any = array(Position, LONGEST_QUEUE)  # by level
    lists: Any = array(MoveList, LONGEST_QUEUE)
    stopped: bool


@routine
def _count_last_two(perft: Perft, level: int) -> int:
    """Count the ways for the last two pieces. The last one's moves are counted without being listed."""
    position = perft.positions[level]
    after = perft.positions[level + 1]
    listed = perft.lists[level]
    piece = front_of(position.queue >> QUEUE_BITS)
    start = at_spawn(piece, START_Y)
    ways = 0
    for index in range(listed.count):
        move = listed.moves[index]
        columns = load(position.columns, 0) | piece_column(words(move), lane_numbers())
        if common_bits(columns):
            play(position, move, after)
            columns = load(after.columns, 0)
        if is_low(columns, start):
            free = free_places(piece, low_grid(columns))
            ways += count_set(landings(piece, fill_from_sky(free, piece, False, False), free))
        else:
            play(position, move, after)
            ways += count_ways(perft, level + 1)
    return ways


@kernel
def count_ways(perft: Perft, level: int) -> int:
    position = perft.positions[level]
    start = at_spawn(front_of(position.queue), START_Y)
    if overlaps(position, start) or perft.stopped:
        return 0
    listed = perft.lists[level]
    listed.count = 0
    append_reachable(perft.movegen.flood, position, listed, start, 0)
    if not position.queue >> QUEUE_BITS:
        return listed.count
    if not position.queue >> (2 * QUEUE_BITS):
        return _count_last_two(perft, level)
    ways = 0
    for index in range(listed.count):
        play(position, listed.moves[index], perft.positions[level + 1])
        ways += count_ways(perft, level + 1)
    return ways
