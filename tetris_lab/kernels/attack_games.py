"""The games that an attack network learns from. docs/learning.md explains the method."""

from typing import Any

import numpy as np

from tetris_core.game.pieces import WIDTH, Piece
from tetris_core.game.randomizer import ALL_PIECES, bag_of, bag_pieces
from tetris_core.strategy.network_kinds import DEATH_COST
from tetris_kernels.evaluate.attack_features import find_setups
from tetris_kernels.evaluate.attack_inputs import list_attack_inputs
from tetris_kernels.evaluate.attack_network import VALUE_UNIT, bag_before, forward_attack
from tetris_kernels.evaluate.batch import measure_columns
from tetris_kernels.evaluate.garbage import advance, play_for_attack
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import ONES, count_bits, lane_numbers, load, store, where, words
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.encoding import QUEUE_BITS
from tetris_kernels.movegen.position import Position, copy_position, stack_height
from tetris_kernels.movegen.tables import NEXT_BAG, NTH_PIECE
from tetris_kernels.search.beam import extend_beam, narrow_beam, open_beam
from tetris_kernels.search.buffers import WORST, Search
from tetris_kernels.search.root import open_root
from tetris_lab.kernels.learning import Learner, below, finish_step, remember_inputs, remember_target, uniform

GAMES = 256  # played in turn, so that samples in a row have nothing in common
_MEAN_GAME = 300  # pieces, unless it dies
_PIECES, _ATTACK, _DEATHS = range(3)

# The opponent: the sizes of its attacks, and the chance of one at each piece. That is 0.65 rows a piece.
_ATTACK_SIZES = np.array((1, 1, 1, 1, 2, 2, 3, 4, 4, 5, 5, 5, 5, 5, 6, 7))
_ATTACK_CHANCE = 0.65 / float(_ATTACK_SIZES.mean())

_MIRRORED = {Piece.S: Piece.Z, Piece.Z: Piece.S, Piece.J: Piece.L, Piece.L: Piece.J}
_MIRROR_PIECE = np.array([0, *(_MIRRORED.get(piece, piece) for piece in Piece)])
_MIRROR_BAG = np.array([bag_of(*_MIRROR_PIECE[list(bag_pieces(bag))]) for bag in range(ALL_PIECES + 1)])


class AttackGames(Record):
    positions: Any = array(Position, GAMES)  # with no piece in view; one with an empty hold has yet to start
    spare: Position
    tally: Any = array(np.int64, 3)  # pieces, attack and deaths
    attacked: int  # the games up to this one have an opponent
    scale: float  # the search's units in one row of attack


@inline
def _deal(learner: Learner, search: Search, position: Position) -> int:
    piece = NTH_PIECE[position.bag, below(learner, count_bits(position.bag))]
    position.bag = NEXT_BAG[search.source, position.bag, piece]
    return piece


@inline
def _restart(learner: Learner, search: Search, position: Position) -> None:
    store(position.columns, 0, where(lane_numbers() < WIDTH, 0, ONES))
    position.bag = ALL_PIECES
    position.hold = _deal(learner, search, position)
    position.combo = position.back_to_back = 0
    position.incoming = position.risen = 0


@routine
def _list_inputs(search: Search, position: Position) -> None:
    """The position in the first lane, and its mirror image in the second."""
    batch = search.evaluator.batch
    first = lane_numbers() == 0
    for x in range(WIDTH):
        store(batch.columns, x + 1, where(first, position.columns[x], position.columns[WIDTH - 1 - x]))
    measure_columns(batch)
    find_setups(batch)
    list_attack_inputs(
        search.evaluator.networks.attack,
        batch,
        where(first, position.hold, _MIRROR_PIECE[position.hold]),
        where(first, position.bag, _MIRROR_BAG[position.bag]),
        words(position.back_to_back),
        words(position.combo),
        words(position.risen + position.incoming),
    )


@routine
def _push_garbage(learner: Learner, search: Search, position: Position, rows: int) -> None:
    """Rows with one hole. Those that come after the stack has passed the ceiling change nothing."""
    filled = where(lane_numbers() == below(learner, WIDTH), 0, 1)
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


@inline
def _search_plans(learner: Learner, search: Search, position: Position) -> bool:
    """Deal some pieces, and leave the best plans for them in the beam. False if none lives."""
    root = search.plies[0].position
    copy_position(position, root)
    for place in range(search.depth - 1):
        root.queue |= _deal(learner, search, root) << (QUEUE_BITS * place)
    if not open_root(search, 0, 0):
        return False
    open_beam(search)
    for level in range(search.depth - 1):
        extend_beam(search, search, level, 0, 1)
        narrow_beam(search, level)
    return search.beam.count > 0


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


@routine
def _play_on(learner: Learner, games: AttackGames, search: Search, position: Position) -> None:
    """Mostly by the best plan. But a search must also know the boards that it should turn down."""
    pieces = search.depth - 1
    choice = below(learner, 6)
    if choice:
        rank = below(learner, search.beam.count) if choice == 1 else 0
        copy_position(search.beam.plans[pieces & 1, rank].position, position)
        return
    root = search.plies[0]
    noise = games.scale * (3.0 if below(learner, 8) else 10.0)
    move = 0
    best = WORST
    for index in range(root.legal.count):
        score = root.scores[index] + noise * uniform(learner)
        if score > best:
            move = root.legal.moves[index]
            best = score
    advance(search.evaluator.bonuses, root.position, move, position)
    position.bag = bag_before(position.queue, position.bag)
    position.queue = 0


@kernel
def train_attack(learner: Learner, games: AttackGames, search: Search, steps: int) -> None:
    network = search.evaluator.networks.attack
    for _ in range(steps):
        game = learner.steps % GAMES
        position = games.positions[game]
        if not position.hold or below(learner, _MEAN_GAME) < search.depth - 1:
            _restart(learner, search, position)
        _list_inputs(search, position)
        remember_inputs(learner, network)

        _push_garbage(learner, search, position, position.risen)
        position.risen = 0
        if game < games.attacked:
            _take_attacks(learner, search, position)
        if _search_plans(learner, search, position):
            _learn_from_best_plan(learner, games, search)
            _play_on(learner, games, search, position)
        else:
            remember_target(learner, 0, -DEATH_COST / VALUE_UNIT)
            remember_target(learner, 1, 1.0)
            games.tally[_DEATHS] += 1
            position.hold = 0
        finish_step(learner, network)
