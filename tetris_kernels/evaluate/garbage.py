"""What becomes of pending garbage, and of the rows of a cheese race, in the course of a plan."""

from tetris_kernels.evaluate.bonuses import Bonuses, attack_sent
from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.simd import count_bits
from tetris_kernels.movegen.encoding import spin_of
from tetris_kernels.movegen.position import Position, is_empty, play


@inline
def _attack_of(bonuses: Bonuses, move: int, cleared: int, chain: int, after: Position) -> int:
    if not cleared:
        return 0
    chain = chain if after.back_to_back else 0
    return attack_sent(bonuses, count_bits(cleared), spin_of(move), after.combo - 1, chain, is_empty(after))


@inline
def advance(bonuses: Bonuses, before: Position, move: int, after: Position) -> int:
    """Play a move. Its attack cancels pending garbage, which rises if it clears nothing."""
    chain = before.back_to_back
    cleared = play(before, move, after)
    if after.incoming:
        after.incoming = max(0, after.incoming - _attack_of(bonuses, move, cleared, chain, after))
        held_back = cleared != 0 and not bonuses.rises_in_combos
        rising = 0 if held_back else min(after.incoming, bonuses.most_rising)
        after.incoming -= rising
        after.risen += rising
    if after.garbage_to_come:
        wanted = bonuses.refill_after_clear if cleared else bonuses.refill_rows
        after.risen = max(after.risen, min(wanted - after.garbage_rows, after.garbage_to_come))
    return cleared


@inline
def play_for_attack(bonuses: Bonuses, position: Position, move: int) -> int:
    """Play a move in place, and return its attack."""
    chain = position.back_to_back
    cleared = advance(bonuses, position, move, position)
    return _attack_of(bonuses, move, cleared, chain, position)
