"""Random numbers from a seed: by SplitMix64, as TETR.IO draws, and as the NES does. They never change."""

from functools import lru_cache

from tetris_core.errors import whole_number
from tetris_core.rules.pieces import Piece, parse_queue
from tetris_core.rules.randomizers import NES_IDS, NES_ORDER

MASK_64 = (1 << 64) - 1
GOLDEN_GAMMA, MIX_1, MIX_2 = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
_GARBAGE_STREAM = 0x6761726261676521
LEHMER_MODULUS = (1 << 31) - 1
LEHMER_FACTOR = 16807
UNSHUFFLED_BAG = parse_queue("ZLOSIJT")
GYM_SEEDS = range(0x000200, 0x1000000)  # TetrisGYM's. A lower one would leave the register stuck at 0


def _mix(value: int) -> int:
    """SplitMix64's output function."""
    value = ((value ^ (value >> 30)) * MIX_1) & MASK_64
    value = ((value ^ (value >> 27)) * MIX_2) & MASK_64
    return value ^ (value >> 31)


def random_below(state: int, bound: int) -> tuple[int, int]:
    """One SplitMix64 step: the new state, and a number from 0 to `bound - 1`."""
    state = (state + GOLDEN_GAMMA) & MASK_64
    return state, ((_mix(state) >> 32) * bound) >> 32


def check_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, MASK_64)


def game_seed(seed: int, game: int) -> int:
    """The seed of one game of a run. Game 0 is the seed's own game, as the window plays it."""
    return _mix((_mix(seed) + game * GOLDEN_GAMMA) & MASK_64) if game else seed


def garbage_seed(seed: int) -> int:
    """Garbage has its own stream, so that a mode does not change the pieces."""
    return _mix(seed ^ _GARBAGE_STREAM)


def lehmer(state: int) -> tuple[int, float]:
    """One step of TETR.IO's generator from a state or any seed: the new state, and a number in [0, 1)."""
    state = (state % LEHMER_MODULUS or LEHMER_MODULUS - 1) * LEHMER_FACTOR % LEHMER_MODULUS
    return state, (state - 1) / (LEHMER_MODULUS - 1)


@lru_cache(maxsize=16)
def shuffled_bag(state: int) -> tuple[int, tuple[Piece, ...]]:
    """A Fisher-Yates shuffle by that generator: the new state, and the seven pieces in order."""
    order = list(UNSHUFFLED_BAG)
    for last in range(len(order) - 1, 0, -1):
        state, share = lehmer(state)
        other = int(share * (last + 1))
        order[last], order[other] = order[other], order[last]
    return state, tuple(order)


def register_state(seed: int) -> int:
    """The NES generator's first state for a seed of TetrisGYM v5. Any other seed is hashed to one of those.

    Its lowest byte is the count of pieces, and the next two are the register. Above them is the number of
    steps before each draw, which the seed's fifth hexadecimal digit gives.
    """
    if seed not in GYM_SEEDS:
        seed = GYM_SEEDS[random_below(seed, len(GYM_SEEDS))[1]]
    return (((seed >> 4) & 15 or 16) + 3) << 24 | seed


def _shift_register(register: int) -> int:
    return (((register >> 1) ^ (register >> 9)) & 1) << 15 | register >> 1


def register_draw(state: int, previous: Piece | None) -> tuple[int, Piece]:
    """One draw of the NES generator: the new state, and the piece."""
    steps = state >> 24
    register = (state >> 8) & 0xFFFF
    count = (state + 1) & 0xFF
    for _ in range(steps & 31):
        register = _shift_register(register)
    index = ((register >> 8) + count) & 7
    if index == len(NES_ORDER) or NES_ORDER[index] == previous:
        register = _shift_register(register)
        previous_id = NES_IDS[NES_ORDER.index(previous)] if previous else 0
        index = (((register >> 8) & 7) + previous_id) % len(NES_ORDER)
    return steps << 24 | register << 8 | count, NES_ORDER[index]
