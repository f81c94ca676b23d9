"""Writes the core's values into the kernels' records."""

from tetris_core.errors import TetrisError
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import SOURCES, AttackTable, Rules, RuleSet, TopOut
from tetris_core.rules.pieces import ROWS, WIDTH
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
    rule_set = rules.rule_set
    _check_playable(rule_set)
    search.source = SOURCES.index(rules.source)

    movegen = search.movegen
    movegen.height = rules.height
    movegen.steered = rule_set.steered
    movegen.may_hold = rule_set.has_hold and not straight
    movegen.flood.straight = straight
    movegen.flood.instant_gravity = instant_gravity
    movegen.flood.spins = rule_set.has_spins
    movegen.flood.half_turns = rules.half_turns

    evaluator = search.evaluator
    evaluator.batch.height = rules.height
    evaluator.batch.rising = rules.game_mode.garbage_rises
    evaluator.can_lock_out = rule_set.top_out is TopOut.LOCK_OUT
    evaluator.networks.can_spin = rule_set.has_spins and not straight
    evaluator.probe.flood.spins = True
    evaluator.probe.flood.half_turns = rules.half_turns
    _write_bonuses(evaluator.bonuses, rule_set)
    evaluator.bonuses.most_rising = rules.game_mode.garbage.most_rows
    evaluator.bonuses.rises_in_combos = rules.game_mode.garbage.rises_in_combos
    evaluator.bonuses.ends_when_dug = rules.garbage_goal > 0
    evaluator.bonuses.refill_rows, evaluator.bonuses.refill_after_clear = rules.game_mode.refill or (0, 0)


def _check_playable(rule_set: RuleSet) -> None:
    """There are two move generators: drops that stay inside the well, and steering with kicks and hold."""
    if rule_set.steered:
        known = rule_set.has_kicks and rule_set.top_out is TopOut.LOCK_OUT
    else:
        known = rule_set.top_out is TopOut.STICK_OUT and not rule_set.has_hold
    if not known or len((rule_set.attack or _NO_ATTACK).combos) > LONGEST_COMBO + 1:
        raise TetrisError(tr("the compiled search cannot play by the rules {name}", name=tr(rule_set.title)))


def _write_bonuses(bonuses: Bonuses, rule_set: RuleSet) -> None:
    table = rule_set.attack or _NO_ATTACK
    bonuses.counted = rule_set.has_bonuses
    bonuses.clears[:] = table.clears
    bonuses.combos[:] = table.combos[-1]
    bonuses.combos[: len(table.combos)] = table.combos
    bonuses.back_to_back = table.back_to_back
    bonuses.perfect_clear = table.perfect_clear
