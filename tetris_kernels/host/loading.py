"""Writes the core's values into the kernels' records."""

from functools import cache, lru_cache

import numpy as np

from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_core.rules.frames import tap_frame
from tetris_core.rules.options import MAX_LINE_CAP
from tetris_core.rules.pieces import ROWS
from tetris_core.rules.randomizers import Randomizer
from tetris_core.rules.rule_sets import RuleSet
from tetris_core.rules.scoring import LONGEST_BONUS, AttackTable, Clear
from tetris_core.rules.spins import Spin
from tetris_core.strategy.spin_setups import rules_for_t_slots
from tetris_core.strategy.stakes import situations
from tetris_kernels.evaluate.bonuses import BAGS, Bonuses, RandomizerTables
from tetris_kernels.jit.simd import LANES
from tetris_kernels.jit.structs import writer
from tetris_kernels.movegen.constants import CHOSEN, LONGEST_BACK_TO_BACK, WIDTH
from tetris_kernels.movegen.encoding import encode, pack_queue
from tetris_kernels.movegen.position import Position
from tetris_kernels.movegen.taps import PACE_LINES, Pace
from tetris_kernels.search.buffers import Search
from tetris_kernels.specialization import specialization_for

_WALLS = b"\xff" * 4 * (LANES - WIDTH)
_write_position = writer(Position)


def write_position(position: Position, seen: Snapshot, queue: tuple[int, ...], incoming: int = 0) -> None:
    start = seen.active
    frame, reaction, opening = seen.hands
    if opening:
        start, adjusts = seen.tap_reach().option(opening)
        frame, reaction = frame + adjusts, 0
    _write_position(
        position,
        columns=seen.stack.to_bytes(4 * WIDTH, "little") + _WALLS,
        queue=pack_queue(queue),
        hold=seen.hold or 0,
        hold_spent=seen.hold_spent,
        bag=seen.bag,
        combo=seen.combo,
        back_to_back=min(seen.back_to_back, LONGEST_BACK_TO_BACK),
        start=encode(start) if start else 0,
        incoming=incoming,
        risen=0,
        garbage_rows=min(seen.garbage_rows, ROWS),
        garbage_to_come=seen.garbage_to_come,
        lines=min(seen.lines, MAX_LINE_CAP),
        frame=frame,
        reaction=reaction,
    )


def write_rules(search: Search, rules: Rules, straight: bool, instant_gravity: bool) -> None:
    rule_set = rules.rule_set
    wanted = specialization_for(rules)  # a plug-in that runs again makes equal kicks in a new object
    assert wanted == CHOSEN or repr(wanted) == repr(CHOSEN), "these kernels are specialised on other rules"

    movegen = search.movegen
    movegen.height = rules.height
    movegen.steered = rule_set.steered
    movegen.may_hold = rule_set.has_hold and not straight
    movegen.flood.straight = straight
    movegen.flood.instant_gravity = instant_gravity
    movegen.flood.spins = rule_set.has_spins
    movegen.flood.half_turns = rules.half_turns
    if rule_set.frames:
        movegen.taps.straight = straight
        movegen.pace.data[:] = pace_for(rules).data
        search.forecasts.has_preview = rules.previews > 0

    evaluator = search.evaluator
    evaluator.batch.height = rules.height
    evaluator.batch.rising = rules.game_mode.garbage_rises
    evaluator.can_lock_out = rule_set.steered
    evaluator.networks.can_spin = rule_set.has_spins and not straight
    evaluator.probe.flood.spins = rules_for_t_slots(rules).rule_set.has_spins
    evaluator.probe.flood.half_turns = rules.half_turns
    evaluator.randomizer.data[:] = _randomizer_tables(rules.randomizer).data
    evaluator.bonuses.data[:] = _bonuses(rule_set).data
    evaluator.bonuses.ends_when_dug = rules.garbage_goal > 0
    evaluator.bonuses.refill_rows, evaluator.bonuses.refill_after_clear = rules.game_mode.refill or (0, 0)


@lru_cache(maxsize=64)
def pace_for(rules: Rules) -> Pace:
    pace = Pace()
    pace.tap_frames[:] = [tap_frame(rules.tap_hz, tap) for tap in range(len(pace.tap_frames))]
    pace.reaction = rules.reaction_frames
    pace.line_goal = rules.line_goal
    pace.frames_per_fall[:], pace.rows_per_fall[:] = zip(*map(rules.speed, range(PACE_LINES)), strict=True)
    pace.situations[: MAX_LINE_CAP + 1] = situations(rules)
    return pace


@cache
def _randomizer_tables(randomizer: Randomizer) -> RandomizerTables:
    tables = RandomizerTables()
    for bag in range(1, BAGS):
        weights = randomizer.weights(bag)
        tickets = randomizer.tickets(bag)
        tables.piece_counts[bag] = len(weights)
        tables.pieces[bag, : len(weights)] = list(weights)
        tables.weights[bag, : len(weights)] = list(weights.values())
        tables.ticket_counts[bag] = len(tickets)
        tables.tickets[bag, : len(tickets)] = tickets
        for piece in weights:
            tables.next_bags[bag, piece] = randomizer.next_bag(bag, piece)
    return tables


@cache
def _bonuses(rule_set: RuleSet) -> Bonuses:
    """The rule set's attack table, and the plain rules' points for every kind of clear."""

    def clear(perfect: int, spin: int, lines: int, back_to_back: int) -> Clear:
        if not rule_set.has_bonuses:
            return Clear(lines, Spin(spin))
        return Clear(lines, Spin(spin), 0, back_to_back, bool(perfect))

    bonuses = Bonuses()
    bonuses.multiplier = 1.0
    if rule_set.attack:
        _write_attack_table(bonuses, rule_set.attack)
    for index in np.ndindex(bonuses.points.shape):
        bonuses.points[index] = clear(*index).points(rule_set.points)
    bonuses.counted = rule_set.has_bonuses
    bonuses.combo_points = rule_set.points.combo if rule_set.has_bonuses else 0
    bonuses.hard_drop_points = rule_set.points.hard_drop
    bonuses.most_rising = rule_set.garbage.most_rows
    bonuses.rises_in_combos = rule_set.garbage.rises_in_combos
    return bonuses


def _write_attack_table(bonuses: Bonuses, table: AttackTable) -> None:
    bonuses.clear_rows[:] = table.clears
    for rows, entries in ((bonuses.combo_rows, table.combos), (bonuses.chain_rows, table.back_to_back)):
        rows[:] = entries[-1]
        rows[: len(entries)] = entries
    if table.combo_multiplier:
        bonuses.least_for_combo[:] = [table.least_for_combo(combo) for combo in range(LONGEST_BONUS)]
    for name in set(table._fields) & set(Bonuses.dtype.names or ()):
        setattr(bonuses, name, getattr(table, name))
