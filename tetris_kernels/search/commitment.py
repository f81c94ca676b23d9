"""What hands commit to before they may use the next piece. It is the twin of the core's commitment.py."""

from tetris_core.rules.randomizers import ALL_PIECES
from tetris_core.strategy.limits import COMMITMENT_DEPTH
from tetris_kernels.jit.decorators import inline, kernel
from tetris_kernels.jit.simd import reals, store
from tetris_kernels.movegen.constants import HAS_FRAMES
from tetris_kernels.movegen.encoding import QUEUE_BITS, front_of
from tetris_kernels.movegen.moves import spawn
from tetris_kernels.movegen.position import MoveList
from tetris_kernels.movegen.taps import trace_move
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.choices import (
    BLIND,
    Choices,
    choose_option,
    mean_worth,
    trace_options,
    weigh_next_pieces,
)
from tetris_kernels.search.choose import choose_move
from tetris_kernels.search.forecast import deepen_node, open_node, set_situation


@inline
def _rate_by_weights(search: Search, lines: int, hole_streak: int) -> None:
    """Find each lock's worth after each next piece, by one ordinary search for each."""
    position = search.plies[0].position
    choices = search.forecasts.nodes[0].choices
    randomizer = search.evaluator.randomizer
    piece, bag = position.queue, position.bag
    depth, explaining = search.depth, search.root.explaining
    search.depth = min(depth, COMMITMENT_DEPTH)
    search.root.explaining = True  # so that every lock is scored
    weigh_next_pieces(choices, randomizer, bag)
    if depth == 1:
        choose_move(search, lines, hole_streak)
        for lock in range(search.root.count):
            store(choices.worths, lock, reals(search.root.plan_scores[lock]))
    else:
        for nth in range(randomizer.piece_counts[bag]):
            guess = randomizer.pieces[bag, nth]
            position.queue = piece | (guess << QUEUE_BITS)
            position.bag = randomizer.next_bags[bag, guess]
            choose_move(search, lines, hole_streak)
            for lock in range(search.root.count):
                choices.worths[lock, guess - 1] = search.root.plan_scores[lock]
    position.queue, position.bag = piece, bag
    search.depth, search.root.explaining = depth, explaining


@inline
def _first_plan(choices: Choices, locks: MoveList) -> int:
    """Of the chosen option's locks, the one that is best on average."""
    plan = 0
    best = 0.0
    for lock in range(locks.count):
        if (choices.reached_by[lock] >> choices.option) & 1:
            move = int(locks.moves[lock])
            worth = mean_worth(choices, lock)
            if not plan or worth > best or (worth == best and move < plan):
                plan = move
                best = worth
    return plan


@kernel
def commit(search: Search, lines: int, hole_streak: int) -> int:
    """Choose an option for the root, which must not show the next piece. Returns the first plan.

    The root's piece is then where the option leaves it. If it is best to lock blind, it stays, and this is 0.
    """
    if not HAS_FRAMES:
        return 0
    ply = search.plies[0]
    position = ply.position
    pace = search.movegen.pace
    taps = search.movegen.taps
    choices = search.forecasts.nodes[0].choices
    start = position.start or spawn(search.movegen, position, position.queue)
    if not start:
        return 0
    trace_move(taps, pace, position, start, position.frame, position.reaction)
    if not taps.options.count:
        return 0
    if search.forecasts.in_use:
        set_situation(search, pace, position)
        open_node(search, pace, 0, 0, False)
    else:
        _rate_by_weights(search, lines, hole_streak)
    trace_options(choices, taps, pace, position, ply.legal, (1 << taps.options.count) - 1)
    if search.forecasts.in_use and search.depth > 1:
        deepen_node(search, pace, 0, COMMITMENT_DEPTH)
    choose_option(choices, ply.legal)
    if choices.option == BLIND:
        return 0
    position.start = choices.places[choices.option]
    position.frame = choices.frames[choices.option]
    position.reaction = 0
    return _first_plan(choices, ply.legal)


@inline
def commit_before_looking(search: Search, lines: int, hole_streak: int) -> None:
    """Hide the root's next piece while the hands commit, and show it again only if they can still adjust."""
    position = search.plies[0].position
    queue, bag = position.queue, position.bag
    if position.reaction and queue >> QUEUE_BITS:
        position.queue = front_of(queue)
        position.bag = search.evaluator.randomizer.next_bags[ALL_PIECES, position.queue]
        if commit(search, lines, hole_streak):
            position.queue, position.bag = queue, bag
