"""The choice among a piece's options and blind locks, from what each lock is worth after each next piece.

A lane stands for a next piece: lane 0 for piece 1, and so on.
"""

from typing import Any

import numpy as np

from tetris_kernels.evaluate.bonuses import RandomizerTables
from tetris_kernels.jit.bits import clear_lowest
from tetris_kernels.jit.decorators import inline, routine
from tetris_kernels.jit.simd import LANES, load, lowest_bit, real_sum, reals, store, where, words
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import HAS_FRAMES
from tetris_kernels.movegen.encoding import rotation_of, x_of
from tetris_kernels.movegen.position import MoveList, Position
from tetris_kernels.movegen.taps import MOST_OPTIONS, Pace, Taps, trace_option, was_reached

MOST_LOCKS = 384  # four rotations in ten columns, and a resting place in every second row of 20
BLIND = -1  # in the place of an option
_WORST = -1e300


class Choices(Record):
    worths: Any = array(np.float64, MOST_LOCKS, LANES)  # of each lock, if that piece comes next
    weights: Any = array(np.float64, LANES)  # in proportion to each piece's chance
    reached_by: Any = array(np.int64, MOST_LOCKS)  # for each lock, a bit for each option
    places: Any = array(np.int64, MOST_OPTIONS)  # where each option leaves the piece
    frames: Any = array(np.int64, MOST_OPTIONS)  # and when
    options: int  # a bit for each that is worth trying

    option: int  # the best, or BLIND
    first_plan: int  # the lock that is best on average
    picks: Any = array(np.uint32, LANES)  # the lock that is played, if that piece comes next


@inline
def weigh_next_pieces(choices: Choices, randomizer: RandomizerTables, bag: int) -> None:
    store(choices.weights, 0, reals(0.0))
    for nth in range(randomizer.piece_counts[bag]):
        choices.weights[randomizer.pieces[bag, nth] - 1] = randomizer.weights[bag, nth]


@inline
def see_next_piece(choices: Choices, locks: MoveList) -> None:
    """Have one option, which reaches every lock, as hands do that need no time to react."""
    choices.options = 1
    choices.places[0] = locks.moves[0]
    for lock in range(locks.count):
        choices.reached_by[lock] = 1


@routine
def trace_options(
    choices: Choices, taps: Taps, pace: Pace, position: Position, locks: MoveList, options: int
) -> None:
    """Find which of the locks each of these options reaches. They have a bit each."""
    if not HAS_FRAMES:
        return
    choices.options = options
    for lock in range(locks.count):
        choices.reached_by[lock] = 0
    while options:
        option = lowest_bit(options)
        options = clear_lowest(options)
        choices.places[option] = taps.options.moves[option]
        choices.frames[option] = taps.option_frames[option]
        trace_option(taps, pace, position, option)
        for lock in range(locks.count):
            choices.reached_by[lock] |= was_reached(taps, locks.moves[lock]) << option


@inline
def mean_worth(choices: Choices, lock: int) -> float:
    """Times the sum of the weights."""
    return real_sum(load(choices.worths, lock) * load(choices.weights, 0))


@inline
def _rank(place: int, plan: int) -> int:
    """Of options that are worth as much, the one nearest to the first plan wins."""
    distance = abs(x_of(place) - x_of(plan)) + (rotation_of(place) != rotation_of(plan))
    return (distance << 8) | (x_of(place) << 2) | rotation_of(place)


@routine
def choose_option(choices: Choices, locks: MoveList) -> None:
    if not HAS_FRAMES:
        return
    best = _WORST
    first_plan = 0
    for lock in range(locks.count):
        worth = mean_worth(choices, lock)
        if worth > best or (worth == best and locks.moves[lock] < locks.moves[first_plan]):
            best = worth
            first_plan = lock
    choices.first_plan = first_plan
    choices.option = BLIND
    store(choices.picks, 0, words(first_plan))

    best_rank = 1 << 30  # so an option wins a tie with a blind lock
    options = choices.options
    while options:
        option = lowest_bit(options)
        options = clear_lowest(options)
        highest = reals(_WORST)
        picks = words(0)
        for lock in range(locks.count):
            if (choices.reached_by[lock] >> option) & 1:
                is_better = load(choices.worths, lock) > highest
                highest = where(is_better, load(choices.worths, lock), highest)
                picks = where(is_better, lock, picks)
        worth = real_sum(highest * load(choices.weights, 0))
        rank = _rank(choices.places[option], locks.moves[first_plan])
        if worth > best or (worth == best and rank < best_rank):
            best = worth
            best_rank = rank
            choices.option = option
            store(choices.picks, 0, picks)
