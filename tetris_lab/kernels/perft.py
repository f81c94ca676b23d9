"""Counts the ways to lock a queue of pieces, which pins the move generator to other programs'."""

from tetris_kernels.jit.decorators import kernel
from tetris_kernels.jit.simd import load, popcount, word_sum, words
from tetris_kernels.movegen.flood import append_reachable, flood_fill
from tetris_kernels.movegen.moves import at_spawn, overlaps, play
from tetris_kernels.movegen.tables import QUEUE_BITS
from tetris_kernels.search.buffers import Search

START_Y = 19


@kernel
def count_ways(search: Search, level: int) -> int:
    ply = search.plies[level]
    start = at_spawn(ply.position.queue & 7, START_Y)
    if overlaps(ply.position, start) or search.node_limit < 0:
        return 0
    if not ply.position.queue >> QUEUE_BITS:  # the last piece's places need counting, not listing
        flood_fill(search.flood, ply.position, start)
        places = words(0)
        for rotation in range(4):
            places += popcount(load(search.flood.landed, rotation))
        return word_sum(places)
    ply.count = 0
    ways = 0
    append_reachable(search.flood, ply, start, 0)
    for index in range(ply.count):
        play(ply.position, ply.moves[index], search.plies[level + 1].position)
        ways += count_ways(search, level + 1)
    return ways
