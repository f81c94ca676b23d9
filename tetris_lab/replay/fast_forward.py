"""Checks and plays a stretch of ordinary moves many times faster than the model, which announces each.

It only ever says yes. At a wrong move, garbage or an ending it gives up, and the model plays the stretch
instead, so every error is the model's. A property test holds the two together.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from tetris_core.game import bitboard, movement, prng, routes
from tetris_core.game.bitboard import STRIDE
from tetris_core.game.movement import SHIFTS, TURNS, Key, Placement
from tetris_core.game.state import GameState
from tetris_core.rules import Rules, RuleSet, TopOut, level_for
from tetris_core.rules.pieces import KICKS, ORIENTATIONS, ROWS, WIDTH, Piece
from tetris_core.rules.scoring import Chain, Spin
from tetris_lab.replay.record import RecordedMove

_EMPTY_ROW = bytes(WIDTH)
_ROOM_TO_TURN = 3  # free rows at the top of the well, in which a piece can take any column and rotation
_ROWS_AROUND = [
    (bitboard.rows_below(y), bitboard.rows_below(ROWS) ^ bitboard.rows_below(y + 1)) for y in range(ROWS)
]


class _Footprint(NamedTuple):
    bits: int
    shaft: int  # its cells, and all above them
    support: int  # the cells under it; on the floor, every cell
    cells: tuple[int, ...]  # as indexes of `Well.cells`


class _Reward(NamedTuple):
    points: int  # at level 1
    attack: int
    chain: Chain


def fast_forward(start: GameState, moves: Sequence[RecordedMove]) -> GameState | None:
    """The state after the moves, whose next piece has yet to spawn. None if the model must play them."""
    if not _is_ordinary(start):
        return None
    state = start.copy(active=None, fall=None)
    stacks = _stacks_after(state, moves) if _take_pieces(state, moves) else None
    if stacks is None:
        return None
    _count_clears(state, moves, stacks)
    state.hole_streak = _hole_streak([start.well.stack, *stacks], start.hole_streak)
    state.pieces += len(moves)
    state.time_ms = moves[-1].time_ms
    return state


def _is_ordinary(state: GameState) -> bool:
    goal = state.rules.game_mode
    has_garbage = goal.garbage_rises or state.pending or state.garbage_left
    is_in_mid_move = state.hold_spent or state.drop_points
    return not (goal.is_race or has_garbage or is_in_mid_move or state.ending)


def _take_pieces(state: GameState, moves: Sequence[RecordedMove]) -> bool:
    """Move the queue and the hold on. Says whether each move is of the piece that was due."""
    holds = any(move.hold for move in moves)
    if holds and not state.rules.rule_set.has_hold:
        return False
    used = len(moves) + 1 if holds and state.hold is None else len(moves)
    queue = _dealt(state, used + 1 + state.rules.previews)
    coming = iter(queue)
    held = state.hold
    for move in moves:
        piece = next(coming)
        if move.hold:
            piece, held = held or next(coming), piece
        if piece is not move.placement.piece:
            return False
    state.queue = tuple(coming)
    state.hold = held
    return True


def _dealt(state: GameState, length: int) -> list[Piece]:
    """The queue, filled up to this length."""
    queue = list(state.queue)
    source = state.rules.source
    for _ in range(length - len(queue)):
        choices = prng.bag_pieces(state.bag)
        state.piece_rng, choice = prng.random_below(state.piece_rng, len(choices))
        state.bag = prng.next_bag(source, state.bag, choices[choice])
        queue.append(choices[choice])
    return queue


def _stacks_after(state: GameState, moves: Sequence[RecordedMove]) -> list[int] | None:
    """Lock each piece in the well. None unless each can get there, and clears the lines that it claims."""
    rules = state.rules
    top_rows = bitboard.rows_below(ROWS) ^ bitboard.rows_below(rules.height - _ROOM_TO_TURN)
    stack = state.well.stack
    cells = state.well.cells
    stacks = []
    for move in moves:
        at = move.placement
        footprint = _footprint(at)
        if footprint is None:
            return None
        bits, shaft, support, indexes = footprint
        is_dropped = not (stack & shaft or at.spin) and (stack | bits) & support
        if stack & top_rows or bits & top_rows:
            if not _is_safe_near_the_top(stack, at, rules):
                return None
        elif not (is_dropped or _is_tucked(stack, at, rules) or _can_reach(stack, at, rules)):
            return None
        stack |= bits
        piece = at.piece
        for index in indexes:
            cells[index] = piece
        full = _full_row_bits(stack)
        if full.bit_count() != move.lines:
            return None
        while full:
            y = full.bit_length() - 1
            full ^= 1 << y
            below, above = _ROWS_AROUND[y]
            stack = (stack & below) | ((stack & above) >> 1)
            del cells[y * WIDTH : (y + 1) * WIDTH]
            cells += _EMPTY_ROW
        stacks.append(stack)
    return stacks


def _full_row_bits(stack: int) -> int:
    """Folds the ten columns onto the first, so that a bit is left only where all have one."""
    five = stack & (stack >> 5 * STRIDE)
    three = five & (five >> 2 * STRIDE)
    return three & (three >> STRIDE) & (three >> 2 * STRIDE)


@cache
def _footprint(at: Placement) -> _Footprint | None:
    if not movement.fits(0, at):
        return None
    shaft = bitboard.from_cells(tuple({(x, above) for x, y in at.cells for above in range(y, ROWS)}))
    support = (at.bits >> 1) & ~at.bits if at.y else -1
    return _Footprint(at.bits, shaft, support, tuple(y * WIDTH + x for x, y in at.cells))


def _is_tucked(stack: int, at: Placement, rules: Rules) -> bool:
    """Whether one shift or turn brings the piece to rest here, from a place that it can fall to."""
    if not rules.rule_set.steered or movement.landing(stack, at) != at:
        return False
    for key, origin, shaft in _steps_into(at):
        if not stack & shaft and origin.y < rules.height:
            moved = movement.steer(stack, origin, key, rules)
            if moved and moved.locks_like(at):
                return True
    return False


@cache
def _steps_into(at: Placement) -> list[tuple[Key, Placement, int]]:
    """Each key that might lead to these cells, from where, and the shaft of that place."""
    steps = [
        (key, Placement(at.piece, at.rotation, at.x - SHIFTS[key][0], at.y)) for key in (Key.LEFT, Key.RIGHT)
    ]
    orientations = ORIENTATIONS[at.piece]
    twins = [each for each in range(4) if orientations[each].twin == orientations[at.rotation].twin]
    for twin in twins:
        for key, turns in TURNS.items():
            rotation = (twin - turns) % 4
            kicks = KICKS[at.piece, rotation, turns]
            steps += [(key, Placement(at.piece, rotation, at.x - dx, at.y - dy)) for dx, dy in kicks]
    return [(key, origin, footprint.shaft) for key, origin in steps if (footprint := _footprint(origin))]


def _can_reach(stack: int, at: Placement, rules: Rules) -> bool:
    start = movement.spawn(stack, at.piece, rules)
    return start is not None and routes.can_reach(stack, start, at, rules, instant_gravity=False)


def _is_safe_near_the_top(stack: int, at: Placement, rules: Rules) -> bool:
    """Whether the move can be made, and the game can end neither just before it nor by it."""
    if rules.rule_set.top_out == TopOut.LOCK_OUT and stack & ~bitboard.rows_below(rules.height):
        return False  # a piece that a hold puts away might have had no room to spawn
    return not movement.tops_out(at, rules) and _can_reach(stack, at, rules)


def _count_clears(state: GameState, moves: Sequence[RecordedMove], stacks: Sequence[int]) -> None:
    reward_for = _rewards(state.rules.rule_set)
    chain = Chain(state.combo, state.back_to_back)
    for move, stack in zip(moves, stacks, strict=True):
        points, attack, chain = reward_for(chain, move.lines, move.placement.spin, not stack)
        state.score += move.drop_points
        state.attack += attack
        if points:
            state.score += points * level_for(state.lines)
        state.lines += move.lines
    state.combo, state.back_to_back = chain


@cache
def _rewards(rule_set: RuleSet) -> Callable[[Chain, int, Spin, bool], _Reward]:
    return cache(partial(_reward, rule_set))


def _reward(rule_set: RuleSet, chain: Chain, lines: int, spin: Spin, emptied: bool) -> _Reward:
    clear, chain = chain.extended(rule_set, lines, spin, emptied)
    return _Reward(clear.points(level=1), clear.attack(rule_set.attack), chain)


def _hole_streak(stacks: Sequence[int], streak_at_first: int) -> int:
    """How many of the last moves in a row added holes. Only those boards need counting."""
    streak = 0
    for after, before in pairwise(map(bitboard.count_holes, reversed(stacks))):
        if after <= before:
            return streak
        streak += 1
    return streak + streak_at_first
