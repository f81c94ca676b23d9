"""Writes the core's values into the kernels' records."""

from tetris_core.errors import TetrisError
from tetris_core.game.pieces import ROWS, WIDTH
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import SOURCES, AttackTable, Rules, RuleSet, TopOut
from tetris_core.translation import tr
from tetris_kernels.evaluate.bonuses import LONGEST_COMBO, Bonuses
from tetris_kernels.jit.simd import LANES
from tetris_kernels.jit.structs import writer
from tetris_kernels.movegen.encoding import encode, pack_queue
from tetris_kernels.movegen.position import Position
from tetris_kernels.search.buffers import Search

_WALLS = b"\xff" * 4 * (LANES - WIDTH)
_NO_ATTACK = AttackTable(clears=((0,),), combos=(0,), back_to_back=0, perfect_clear=0)
_write_position = writer(Position)


def write_position(position: Position, seen: Snapshot, queue: tuple[int, ...], incoming: int = 0) -> None:
    _write_position(
        position,
        columns=seen.stack.to_bytes(4 * WIDTH, "little") + _WALLS,
        queue=pack_queue(queue),
        hold=seen.hold or 0,
        hold_spent=seen.hold_spent,
        bag=seen.bag,
        combo=seen.combo,
        back_to_back=seen.back_to_back,
        start=encode(seen.active) if seen.active else 0,
        incoming=incoming,
        risen=0,
        garbage_rows=min(seen.garbage_rows, ROWS),
        garbage_to_come=seen.garbage_to_come,
    )


def write_rules(search: Search, rules: Rules, straight: bool, instant_gravity: bool) -> None:
    traits = rules.traits
    _check_playable(traits)
    search.source = SOURCES.index(rules.source)

    movegen = search.movegen
    movegen.height = rules.height
    movegen.steered = traits.steered
    movegen.may_hold = traits.has_hold and not straight
    movegen.flood.straight = straight
    movegen.flood.instant_gravity = instant_gravity
    movegen.flood.spins = traits.has_spins
    movegen.flood.half_turns = rules.half_turns

    evaluator = search.evaluator
    evaluator.batch.height = rules.height
    evaluator.batch.rising = rules.goal.garbage_rises
    evaluator.can_lock_out = traits.top_out is TopOut.LOCK_OUT
    evaluator.networks.can_spin = traits.has_spins and not straight
    evaluator.probe.flood.spins = True
    evaluator.probe.flood.half_turns = rules.half_turns
    _write_bonuses(evaluator.bonuses, traits)
    evaluator.bonuses.most_rising = rules.goal.garbage.most_rows
    evaluator.bonuses.rises_in_combos = rules.goal.garbage.rises_in_combos
    evaluator.bonuses.ends_when_dug = rules.garbage_goal > 0
    evaluator.bonuses.refill_rows, evaluator.bonuses.refill_after_clear = rules.goal.refill or (0, 0)


def _check_playable(traits: RuleSet) -> None:
    """There are two move generators: drops that stay inside the well, and steering with kicks and hold."""
    if traits.steered:
        known = traits.has_kicks and traits.top_out is TopOut.LOCK_OUT
    else:
        known = traits.top_out is TopOut.STICK_OUT and not traits.has_hold
    if not known or len((traits.attack or _NO_ATTACK).combos) > LONGEST_COMBO + 1:
        raise TetrisError(tr("the compiled search cannot play by the rules {name}", name=tr(traits.title)))


def _write_bonuses(bonuses: Bonuses, traits: RuleSet) -> None:
    table = traits.attack or _NO_ATTACK
    bonuses.counted = traits.has_bonuses
    bonuses.clears[:] = table.clears
    bonuses.combos[:] = table.combos[-1]
    bonuses.combos[: len(table.combos)] = table.combos
    bonuses.back_to_back = table.back_to_back
    bonuses.perfect_clear = table.perfect_clear
