"""The games that an attack network learns from. docs/learning.md explains the method."""

from typing import Any

import numpy as np

from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.strategy.network_kinds import DEATH_COST
from tetris_kernels.evaluate.attack_inputs import list_attack_inputs
from tetris_kernels.evaluate.attack_network import VALUE_UNIT, forward_attack
from tetris_kernels.evaluate.garbage import play_for_attack
from tetris_kernels.evaluate.setups import find_setups
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import lane_numbers, load, store, where, words
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.learning.learner import (
    Learner,
    below,
    finish_step,
    remember_inputs,
    remember_target,
    uniform,
)
from tetris_kernels.learning.planning import GAMES, follow_a_plan, load_with_mirror, restart, search_plans
from tetris_kernels.movegen.position import Position, copy_position, stack_height
from tetris_kernels.search.buffers import Search

_MEAN_GAME = 300  # pieces, unless it dies
_PIECES, _ATTACK, _DEATHS = range(3)

# The opponent: the sizes of its attacks, and the chance of one at each piece. That is 0.65 rows a piece.
_ATTACK_SIZES = np.array((1, 1, 1, 1, 2, 2, 3, 4, 4, 5, 5, 5, 5, 5, 6, 7))
_ATTACK_CHANCE = 0.65 / float(_ATTACK_SIZES.mean())


class AttackGames(Record):
    positions: Any = array(Position, GAMES)  # with no piece in view; one with an empty hold has yet to start
    spare: Position
    tally: Any = array(np.int64, 3)  # pieces, attack and deaths
    attacked: int  # the games up to this one have an opponent
    scale: float  # the search's units in one row of attack


@routine
def _list_inputs(search: Search, position: Position) -> None:
    """The position in the first lane, and its mirror image in the second."""
    batch = search.evaluator.batch
    hold, bag = load_with_mirror(batch, position)
    find_setups(batch)
    list_attack_inputs(
        search.evaluator.networks.attack,
        batch,
        hold,
        bag,
        words(min(position.back_to_back, 1)),
        words(position.combo),
        words(position.risen + position.incoming),
    )


@routine
def _push_garbage(learner: Learner, search: Search, position: Position, rows: int) -> None:
    """Rows with one hole. Those that come after the stack has passed the ceiling change nothing."""
    filled = where(lane_numbers() == below(learner, STANDARD_WIDTH), 0, 1)
    for _ in range(min(rows, search.movegen.height + 4 - stack_height(position))):
        store(position.columns, 0, (load(position.columns, 0) << 1) | filled)


@inline
def _take_attacks(learner: Learner, search: Search, position: Position) -> None:
    """Half of them give no warning, since a bot in a match may be told of none."""
    for _ in range(search.depth - 1):
        if uniform(learner) < _ATTACK_CHANCE:
            rows = _ATTACK_SIZES[below(learner, len(_ATTACK_SIZES))]
            if position.combo or below(learner, 2):
                position.incoming += rows
            else:
                _push_garbage(learner, search, position, rows)


@routine
def _learn_from_best_plan(learner: Learner, games: AttackGames, search: Search) -> None:
    pieces = search.depth - 1
    network = search.evaluator.networks.attack
    plan = search.beam.plans[pieces & 1, 0]
    discount = 1 / (1 + network.interest[pieces])
    # The rewards have their tempo up to one piece after the plan.
    value = (plan.reward / (1 + network.interest[1]) + plan.board_score) / games.scale
    remember_target(learner, 0, discount * value / VALUE_UNIT)
    _list_inputs(search, plan.position)
    forward_attack(network, 1)
    remember_target(learner, 1, discount * min(max(network.results[1, 0], 0.0), 1.0))

    copy_position(search.plies[0].position, games.spare)
    games.tally[_PIECES] += pieces
    for level in range(pieces):
        games.tally[_ATTACK] += play_for_attack(search.evaluator.bonuses, games.spare, plan.moves[level])


@kernel
def train_attack(learner: Learner, games: AttackGames, search: Search, steps: int) -> None:
    network = search.evaluator.networks.attack
    for _ in range(steps):
        game = learner.steps % GAMES
        position = games.positions[game]
        if not position.hold or below(learner, _MEAN_GAME) < search.depth - 1:
            restart(learner, search, position)
        _list_inputs(search, position)
        remember_inputs(learner, network)

        _push_garbage(learner, search, position, position.risen)
        position.risen = 0
        if game < games.attacked:
            _take_attacks(learner, search, position)
        if search_plans(learner, search, position):
            _learn_from_best_plan(learner, games, search)
            follow_a_plan(learner, search, position, games.scale)
        else:
            remember_target(learner, 0, -DEATH_COST / VALUE_UNIT)
            remember_target(learner, 1, 1.0)
            games.tally[_DEATHS] += 1
            position.hold = 0
        finish_step(learner, network)
