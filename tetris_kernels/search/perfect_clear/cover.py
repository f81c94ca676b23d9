"""The cover of a tiling: the queues of a pattern that can build it, as a set with a bit for each queue.

Queues that begin alike are neighbours in the pattern. So the ways to finish from a state (the tiles played,
the held piece, and what the pattern has drawn) are a run of bits: the runs of each piece that can come next,
end to end. Each state's run is worked out once, and copied 64 queues at a time.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np

from tetris_kernels.jit.bits import clear_lowest, isolate_lowest
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import lowest_bit, mix
from tetris_kernels.jit.structs import Record, array, array_type
from tetris_kernels.search.perfect_clear.drawn import Drawn, is_playable
from tetris_kernels.search.perfect_clear.reach import (
    UNPLAYABLE,
    full_rows,
    playable_rotation,
    row_now,
    without_rows,
)
from tetris_kernels.search.perfect_clear.tables import DRAW_SLOTS, MOST_PIECES, TILES, Draw
from tetris_kernels.search.perfect_clear.tilings import FOUND, Tiler, is_first_visit, new_tiling, next_tiling

WORD_BITS = 64

_NO_RUN = 0  # a run is named by its first word in `words`; this one has no queue in it
_WORDS = 1 << 23
_MEMO_SLOTS = 1 << 15


class QueueSpan(Record):
    """One pattern, and where its queues lie in a set."""

    first_queue: int
    queues: int
    draws: Any = array(Draw, DRAW_SLOTS)


Spans: TypeAlias = Annotated[Any, array_type(QueueSpan)]
Words: TypeAlias = Annotated[Any, array_type(np.int64)]
Rows: TypeAlias = Annotated[Any, array_type(np.int64, 2)]


class Memo(Record):
    state: int  # and above it the stamp
    run: int


class Coverer(Record):
    may_hold: bool
    stamp: int  # counts the patterns tried, so that nothing has to be wiped between them
    words_used: int
    found: int  # the rows that `next_covers` has written
    drawn: Drawn
    onward: Any = array(np.int32, 1 << MOST_PIECES)  # by a set of tiles played: those worth playing next
    memos: Any = array(Memo, _MEMO_SLOTS)
    words: Any = array(np.int64, _WORDS)


@routine
def _can_finish(tiler: Tiler, coverer: Coverer, played: int, filled: int, is_drawn: bool) -> bool:
    """Whether the rest of the tiles can be played in some order. It fills in `onward` on its way.

    A drawing has a board and tiles of its own, so there `filled` counts for nothing.
    """
    left = ((1 << tiler.pieces) - 1) ^ played
    if not left:
        return True
    if is_first_visit(tiler, played):
        cleared = full_rows(filled)
        field = without_rows(filled, cleared)
        onward = 0
        while left:
            choice = isolate_lowest(left)
            left ^= choice
            tile = tiler.levels[lowest_bit(choice)].tile
            if is_drawn:
                if not is_playable(coverer.drawn, played, lowest_bit(choice)):
                    continue
            elif playable_rotation(tiler.reach, tile, filled, field, row_now(tile, cleared)) == UNPLAYABLE:
                continue
            if _can_finish(tiler, coverer, played | choice, filled | TILES[tile]["cells"], is_drawn):
                onward |= choice
        coverer.onward[played] = onward
    return bool(coverer.onward[played])


@inline
def _new_run(coverer: Coverer, queues: int, word: int) -> int:
    """Make a run with this word all through it, and no bit past its end."""
    run = coverer.words_used
    last = run + queues // WORD_BITS
    coverer.words_used = last + 2  # `_copy_run` may spill an empty word
    if coverer.words_used > _WORDS:
        raise MemoryError
    for index in range(run, last):
        coverer.words[index] = word
    coverer.words[last] = word & ((1 << (queues % WORD_BITS)) - 1)
    return run


@inline
def _spilled(word: int, shift: int) -> int:
    """The bits that a shift to the left pushes out. Two steps, as a shift by all 64 is undefined."""
    return ((word >> 1) >> (WORD_BITS - 1 - shift)) & ((1 << shift) - 1)


@routine
def _copy_run(coverer: Coverer, run: int, queues: int, target: int) -> None:
    """OR the run into `words`, from the bit `target` on."""
    first = target // WORD_BITS
    shift = target % WORD_BITS
    count = queues // WORD_BITS + 1
    before = 0
    for index in range(count):
        word = coverer.words[run + index]
        coverer.words[first + index] |= (word << shift) | _spilled(before, shift)
        before = word
    coverer.words[first + count] |= _spilled(before, shift)


@routine
def _run_from(
    tiler: Tiler, coverer: Coverer, span: QueueSpan, played: int, held: int, depth: int, drawn: int
) -> int:
    """Return the run of the ways for a queue to go on from its place `depth`, and play the other tiles."""
    draw = span.draws[depth]
    if not draw.continues:
        drawn = 0
    state = (coverer.stamp << 32) | (played << 16) | (drawn << 8) | (depth << 3) | held
    memo = coverer.memos[mix(state) & (_MEMO_SLOTS - 1)]
    if memo.state == state:
        known: int = memo.run
        return known
    queues = span.draws[depth - 1].queues if depth else span.queues
    choices = draw.pieces & ~drawn
    run = _NO_RUN
    if played + 1 == 1 << tiler.pieces:
        run = _new_run(coverer, queues, -1)
        choices = 0
    # Holding the first piece loses nothing: either it or the second is played first.
    only_holds = coverer.may_hold and depth == 0
    offset = 0
    while choices:
        piece = lowest_bit(choices)
        choices = clear_lowest(choices)
        tiles = 1 if only_holds else coverer.onward[played] & (tiler.tiles_of[piece] | tiler.tiles_of[held])
        while tiles:
            tile = 0 if only_holds else isolate_lowest(tiles)
            tiles = clear_lowest(tiles)
            then_held = held if tile & tiler.tiles_of[piece] else piece
            rest = _run_from(tiler, coverer, span, played | tile, then_held, depth + 1, drawn | (1 << piece))
            if rest:
                run = run if run else _new_run(coverer, queues, 0)
                _copy_run(coverer, rest, draw.queues, run * WORD_BITS + offset)
        offset += draw.queues
    memo.state = state
    memo.run = run
    return run


@routine
def _add_queues(tiler: Tiler, coverer: Coverer, spans: Spans, cover: Words) -> bool:
    """Add to `cover` the queues that can follow `onward` to the end. Return whether there is any."""
    whole = _NO_RUN
    for index in range(len(spans)):
        span = spans[index]
        coverer.stamp += 1
        coverer.words_used = 1 + len(cover) + 2  # the whole set lies first
        run = _run_from(tiler, coverer, span, 0, 0, 0, 0)
        tiler.fuel -= 1 + (coverer.words_used - len(cover)) // 16
        if run:
            if not whole:
                coverer.words_used = 1
                whole = _new_run(coverer, len(cover) * WORD_BITS, 0)
            _copy_run(coverer, run, span.queues, whole * WORD_BITS + span.first_queue)
    if whole:
        for index in range(len(cover)):
            cover[index] |= coverer.words[whole + index]
    return whole != _NO_RUN


@kernel
def add_cover(tiler: Tiler, coverer: Coverer, spans: Spans, cover: Words) -> bool:
    """Add to `cover` the queues that build the tiling in hand. Return whether there is any."""
    tiler.tilings += 1  # a search for one queue may have visited it
    return _can_finish(tiler, coverer, 0, tiler.filled, False) and _add_queues(tiler, coverer, spans, cover)


@kernel
def add_drawn_cover(tiler: Tiler, coverer: Coverer, tiles: int, spans: Spans, cover: Words) -> bool:
    """As `add_cover`, for the first so many tiles of `coverer.drawn`."""
    new_tiling(tiler, tiles)
    for tile in range(tiles):
        tiler.tiles_of[coverer.drawn.pieces[tile]] |= 1 << tile
    return _can_finish(tiler, coverer, 0, 0, True) and _add_queues(tiler, coverer, spans, cover)


@kernel
def next_covers(tiler: Tiler, coverer: Coverer, spans: Spans, tilings: Rows, covers: Rows) -> int:
    """Write a row of each table for each tiling that a queue builds: FOUND when full, PAUSED or FINISHED."""
    coverer.found = 0
    status = FOUND
    while status == FOUND and coverer.found < len(covers):
        status = next_tiling(tiler)
        if status == FOUND and add_cover(tiler, coverer, spans, covers[coverer.found]):
            for level in range(tiler.pieces):
                tilings[coverer.found, level] = tiler.levels[level].tile + 1
            coverer.found += 1
    return status
