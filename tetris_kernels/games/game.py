"""A whole game in a kernel. It repeats BoardData's rules for speed, and a test holds the two together."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from tetris_core.game.prng import GOLDEN_GAMMA, GYM_SEEDS, LEHMER_FACTOR, LEHMER_MODULUS, UNSHUFFLED_BAG
from tetris_core.rules.options import MAX_CHEESE_ROWS, MAX_LINE_CAP
from tetris_core.rules.pieces import MAX_QUEUE, ROWS
from tetris_core.rules.randomizers import ALL_PIECES, NES_IDS, NES_ORDER
from tetris_kernels.evaluate.bonuses import Bonuses
from tetris_kernels.evaluate.budget import is_spent
from tetris_kernels.evaluate.garbage import play_for_attack
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import count_bits, lane_mask, load, lowest_bit, mix
from tetris_kernels.jit.structs import Record, array, array_type
from tetris_kernels.movegen.constants import HAS_FRAMES, MAY_HAVE_REGISTER, WIDTH
from tetris_kernels.movegen.encoding import HOLD_FLAG, QUEUE_BITS, piece_of, spin_of, y_of
from tetris_kernels.movegen.moves import locks_out, spawn
from tetris_kernels.movegen.position import (
    Position,
    copy_position,
    count_holes,
    is_empty,
    push_row,
    stack_height,
)
from tetris_kernels.search.buffers import Search
from tetris_kernels.search.choose import choose_move
from tetris_kernels.search.commitment import commit_before_looking

PLAYING, DEAD, GOAL_MET = range(3)
LEVEL_BITS = 63

_GAMMA = GOLDEN_GAMMA - (1 << 64)  # the same bits, as a signed word
_UNSHUFFLED_BAG = np.array(UNSHUFFLED_BAG)
_NES_ORDER = np.array([*NES_ORDER, 0])  # the eighth draw is no piece
_NES_IDS = np.zeros(len(_NES_ORDER), np.int64)  # by piece
_NES_IDS[list(NES_ORDER)] = NES_IDS
_FIRST_GYM_SEED, _GYM_SEEDS = GYM_SEEDS.start, len(GYM_SEEDS)

Moves: TypeAlias = Annotated[Any, array_type(np.uint32)]


class Game(Record):
    position: Position  # what the player sees
    fixed: Any = array(np.int8, MAX_QUEUE)  # pieces that come before the generator's
    fixed_next: int
    fixed_count: int
    bag: int
    piece_rng: int
    garbage_rng: int
    given_holes: Any = array(np.int8, MAX_CHEESE_ROWS)  # they come before the generator's, last first
    given_count: int

    previews: int
    first_bag: int
    shuffles_bags: bool
    has_register: bool
    bag_order: Any = array(np.int8, len(UNSHUFFLED_BAG))
    line_goal: int  # 0 if there is none
    garbage_to_dig: int
    cheese_rows: int  # 0 if it is no cheese race
    refill_rows: int
    refill_after_clear: int
    garbage_every: int  # 0 if none rises
    lines_per_level: int
    first_level: int
    first_level_up: int
    instant_levels: int  # bit n: gravity is instant at level n + 1. The highest bit goes for all later levels

    status: int
    pieces: int
    earlier_pieces: int  # of the series' games before this one
    lines: int
    score: int
    attack: int
    clears: Any = array(np.int64, 5)  # locks, by the lines that they cleared
    spin_clears: int
    holes: int
    hole_streak: int


@inline
def random_below(state: int, bound: int) -> int:
    return (((mix(state) >> 32) & 0xFFFFFFFF) * bound) >> 32


@inline
def next_state(state: int) -> int:
    return state + _GAMMA


@routine
def _next_of_shuffled_bag(game: Game) -> int:
    """Shuffle the bag as prng.shuffled_bag does, and take the first piece that is still in it."""
    order = game.bag_order
    state = int(np.int64(np.uint64(game.piece_rng) % np.uint64(LEHMER_MODULUS))) or LEHMER_MODULUS - 1
    for place in range(len(order)):
        order[place] = _UNSHUFFLED_BAG[place]
    for last in range(len(order) - 1, 0, -1):
        state = state * LEHMER_FACTOR % LEHMER_MODULUS
        other = int((state - 1) / (LEHMER_MODULUS - 1) * (last + 1))
        order[last], order[other] = order[other], order[last]
    if count_bits(game.bag) == 1:
        game.piece_rng = state
    place = 0
    while not (game.bag >> (order[place] - 1)) & 1:
        place += 1
    return int(order[place])


@inline
def seed_pieces(game: Game, seed: int) -> None:
    """Start the generator of pieces. The NES's starts as prng.register_state has it."""
    if MAY_HAVE_REGISTER and game.has_register:
        if not 0 <= seed - _FIRST_GYM_SEED < _GYM_SEEDS:
            seed = _FIRST_GYM_SEED + random_below(next_state(seed), _GYM_SEEDS)
        seed |= (((seed >> 4) & 15 or 16) + 3) << 24
    game.piece_rng = seed


@inline
def _shift_register(register: int) -> int:
    return (((register >> 1) ^ (register >> 9)) & 1) << 15 | register >> 1


@inline
def _register_draw(game: Game) -> int:
    """Draw as prng.register_draw does."""
    steps = game.piece_rng >> 24
    register = (game.piece_rng >> 8) & 0xFFFF
    count = (game.piece_rng + 1) & 0xFF
    previous = 0 if game.bag == ALL_PIECES else lowest_bit(game.bag) + 1
    for _ in range(steps & 31):
        register = _shift_register(register)
    piece = _NES_ORDER[((register >> 8) + count) & 7]
    if not piece or piece == previous:
        register = _shift_register(register)
        piece = _NES_ORDER[(((register >> 8) & 7) + _NES_IDS[previous]) % 7]
    game.piece_rng = steps << 24 | register << 8 | count
    return int(piece)


@inline
def _draw_piece(search: Search, game: Game) -> int:
    randomizer = search.evaluator.randomizer
    if MAY_HAVE_REGISTER and game.has_register:
        return _register_draw(game)
    if game.shuffles_bags:
        return _next_of_shuffled_bag(game)
    game.piece_rng = next_state(game.piece_rng)
    return int(randomizer.tickets[game.bag, random_below(game.piece_rng, randomizer.ticket_counts[game.bag])])


@inline
def fill_queue(search: Search, game: Game) -> None:
    position = game.position
    randomizer = search.evaluator.randomizer
    for place in range(game.previews + 1):
        if not position.queue >> (QUEUE_BITS * place):
            if game.fixed_next < game.fixed_count:
                piece = game.fixed[game.fixed_next]
                game.fixed_next += 1
            else:
                piece = _draw_piece(search, game)
                game.bag = randomizer.next_bags[game.bag, piece]
            position.queue |= piece << (QUEUE_BITS * place)
    position.bag = ALL_PIECES if game.fixed_next < game.fixed_count else game.bag


@inline
def draw_hole(game: Game, columns: int) -> int:
    game.garbage_rng = next_state(game.garbage_rng)
    return random_below(game.garbage_rng, columns)


@inline
def push_garbage(search: Search, game: Game, hole: int) -> None:
    has_sky = search.evaluator.can_lock_out and not HAS_FRAMES
    if stack_height(game.position) >= (ROWS if has_sky else search.movegen.height):
        game.status = DEAD
    push_row(game.position, hole)
    game.holes = count_holes(game.position)


@inline
def _take_cheese_hole(game: Game) -> int:
    game.position.garbage_to_come -= 1
    if game.given_count:
        game.given_count -= 1
        return int(game.given_holes[game.given_count])
    floor_gaps = lane_mask(~load(game.position.columns, 0) & 1)
    if not game.position.garbage_rows or not floor_gaps:
        return draw_hole(game, WIDTH)
    hole = draw_hole(game, WIDTH - 1)
    return hole + 1 if hole >= lowest_bit(floor_gaps) else hole


@routine
def refill(search: Search, game: Game, wanted: int) -> None:
    """Bring the garbage of a cheese race back to this many rows, if so many are to come."""
    for _ in range(min(wanted - game.position.garbage_rows, game.position.garbage_to_come)):
        push_garbage(search, game, _take_cheese_hole(game))


@inline
def _level(game: Game, lines: int) -> int:
    return game.first_level + max(0, (lines - game.first_level_up) // game.lines_per_level + 1)


@inline
def _count_clear(bonuses: Bonuses, game: Game, lines: int, spin: int, combo: int, chain: int) -> None:
    points = bonuses.points[0, spin, 0, 0]
    if lines:
        perfect = is_empty(game.position)
        game.spin_clears += spin != 0
        points = bonuses.points[int(perfect), spin, lines, min(chain, 1)] + bonuses.combo_points * combo
    if points:
        game.score += points * (
            _level(game, game.lines + lines) + 1 if HAS_FRAMES else _level(game, game.lines)
        )
    game.lines += lines
    game.clears[lines] += 1


@routine
def lock(search: Search, game: Game, move: int) -> None:
    """Play a legal move, and all that follows from it."""
    position = game.position
    start = position.start
    if not start or move & HOLD_FLAG:
        start = spawn(search.movegen, position, piece_of(move))
    game.score += search.evaluator.bonuses.hard_drop_points * max(0, y_of(start) - y_of(move))
    combo = position.combo
    chain = position.back_to_back
    cleared, attack = play_for_attack(search.evaluator.bonuses, position, move, position)
    game.attack += attack
    chain = chain if position.back_to_back else 0
    _count_clear(search.evaluator.bonuses, game, count_bits(cleared), spin_of(move), combo, chain)
    game.pieces += 1
    if HAS_FRAMES:
        position.lines = min(game.lines, MAX_LINE_CAP)
        position.reaction = search.movegen.pace.reaction
    if search.options.escape:
        holes = count_holes(position)
        game.hole_streak = game.hole_streak + 1 if holes > game.holes else 0
        game.holes = holes
    garbage_left = position.garbage_rows + position.garbage_to_come
    if locks_out(move, search.movegen.height):
        game.status = DEAD
    elif 0 < game.line_goal <= game.lines or (game.garbage_to_dig and not garbage_left):
        game.status = GOAL_MET
    elif game.garbage_every and game.pieces % game.garbage_every == 0:
        push_garbage(search, game, draw_hole(game, WIDTH))
    elif position.garbage_to_come:
        refill(search, game, game.refill_after_clear if cleared else game.refill_rows)
    fill_queue(search, game)


@kernel
def play_on(search: Search, game: Game, pieces: int, moves: Moves) -> int:
    """Play until the game ends or `pieces` more are placed. `moves` keeps as many as it has room for."""
    played = 0
    while played < pieces and game.status == PLAYING:
        if game.instant_levels:
            level = min(game.lines // game.lines_per_level, LEVEL_BITS - 1)
            search.movegen.flood.instant_gravity = ((game.instant_levels >> level) & 1) != 0
        copy_position(game.position, search.plies[0].position)
        if HAS_FRAMES:
            commit_before_looking(search, game.lines, game.hole_streak)
        move = choose_move(search, game.lines, game.hole_streak)
        if is_spent(search.evaluator.budget):
            break
        if not move:
            game.status = DEAD
            break
        if played < len(moves):
            moves[played] = move
        lock(search, game, move)
        played += 1
    return played
