"""Counts the ways to lock a queue of pieces, which pins the move generator to other programs'."""

from typing import Any

from tetris_kernels.jit.decorators import kernel
from tetris_kernels.jit.simd import load, popcount, word_sum, words
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.encoding import QUEUE_BITS, front_of
from tetris_kernels.movegen.flood import append_reachable, flood_fill
from tetris_kernels.movegen.moves import MoveGen, at_spawn
from tetris_kernels.movegen.position import MoveList, Position, overlaps, play

START_Y = 19


LONGEST_QUEUE = 8


class Perft(Record):
    movegen: MoveGen
    positions: Any = array(Position, LONGEST_QUEUE)  # by level
    lists: Any = array(MoveList, LONGEST_QUEUE)
    stopped: bool


@kernel
def count_ways(perft: Perft, level: int) -> int:
    flood = perft.movegen.flood
    position = perft.positions[level]
    start = at_spawn(front_of(position.queue), START_Y)
    if overlaps(position, start) or perft.stopped:
        return 0
    if not position.queue >> QUEUE_BITS:  # the last piece's places need counting, not listing
        flood_fill(flood, position, start)
        places = words(0)
        for rotation in range(4):
            places += popcount(load(flood.landed, rotation))
        return word_sum(places)
    listed = perft.lists[level]
    listed.count = 0
    append_reachable(flood, position, listed, start, 0)
    ways = 0
    for index in range(listed.count):
        play(position, listed.moves[index], perft.positions[level + 1])
        ways += count_ways(perft, level + 1)
    return ways
