"""The game's step, written once: the model, snapshots, puzzles and replays all move on by it."""

from typing import Protocol

from tetris_core.game import bitboard
from tetris_core.game.movement import Placement
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.scoring import Clear

NO_CLEAR = Clear(0)


class Counters(Protocol):
    """What a lock needs to know of the game so far. A Snapshot and a GameState both have these."""

    @property
    def rules(self) -> Rules: ...
    @property
    def combo(self) -> int: ...
    @property
    def back_to_back(self) -> int: ...
    @property
    def garbage_rows(self) -> int: ...
    @property
    def multiplier(self) -> float: ...


def lock_piece(
    game: Counters, stack: int, at: Placement
) -> tuple[int, tuple[int, ...], Clear, int, int, int, int]:
    """Lock a piece and clear the full rows.

    Returns the new stack, the rows cleared, the `Clear`, the new combo and back-to-back counts, the attack,
    and how many of the rows were garbage. It is a bare tuple because a named one would slow every move.
    """
    rules = game.rules
    rule_set = rules.rule_set
    stack, rows = _lock_and_clear(stack, at, rules)
    if not rows:
        clear = Clear(0, at.spin, spun_piece=at.piece) if at.spin else NO_CLEAR
        return stack, rows, clear, 0, game.back_to_back, 0, 0
    clear = Clear(len(rows), at.spin, spun_piece=at.piece) if at.spin else Clear(len(rows))
    dug = sum(y < game.garbage_rows for y in rows) if game.garbage_rows else 0
    combo = back_to_back = 0
    if rule_set.has_bonuses:
        combo = game.combo + 1
        clear, back_to_back = with_bonuses(game, clear, perfect=not stack, digs=dug > 0)
    return stack, rows, clear, combo, back_to_back, clear.attack(rule_set.attack), dug


def _lock_and_clear(stack: int, at: Placement, rules: Rules) -> tuple[int, tuple[int, ...]]:
    """The new stack, and the rows cleared.

    The NES loses the cells above its well, and its bottom row too when it clears the top one.
    """
    stack |= at.bits
    if rules.rule_set.frames:
        stack &= bitboard.rows_below(rules.height)
    rows = bitboard.full_rows(stack, rules.width)
    if rows:
        stack = bitboard.without_rows(stack, rows)
        if rules.rule_set.frames and rules.height - 1 in rows:
            stack = bitboard.without_rows(stack, (0,))
    return stack, rows


def with_bonuses(game: Counters, clear: Clear, perfect: bool, digs: bool) -> tuple[Clear, int]:
    """The clear with all that the game so far adds to it, and the new back-to-back count."""
    table = game.rules.rule_set.attack
    difficult = clear.difficult
    chains = difficult or (perfect and table is not None and table.perfect_clear_chains)
    chain = game.back_to_back
    clear = Clear(
        clear.lines,
        clear.spin,
        game.combo,
        chain if chains else 0,
        perfect,
        clear.spun_piece,
        table.surge(chain) if table and not chains else 0,
        table.garbage_bonus if table and difficult and digs else 0,
        game.multiplier,
    )
    return clear, chain + 1 if chains else 0


def stack_after(stack: int, at: Placement, rules: Rules) -> int:
    """The cells alone, after a piece has locked and the full rows have cleared."""
    return _lock_and_clear(stack, at, rules)[0]


def swap_hold(queue: tuple[Piece, ...], hold: Piece | None) -> tuple[tuple[Piece, ...], Piece | None]:
    """The queue and the held piece after a hold. If the queue is empty, an unseen piece is held."""
    return ((hold,) if hold else ()) + queue[1:], queue[0] if queue else None
