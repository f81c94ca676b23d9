"""The games that a risk network learns from. docs/learning.md explains the method."""

from typing import Any

import numpy as np

from tetris_core.rules.options import MAX_HEIGHT
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.strategy.network_kinds import USUAL_HEIGHT
from tetris_kernels.evaluate.batch import Batch, fits_narrow, lock_batch, lock_boards, spread_stack
from tetris_kernels.evaluate.network import NetworkBuffers
from tetris_kernels.evaluate.risk_network import begin_lazy, list_risk_inputs, predict_risks
from tetris_kernels.evaluate.score import Ply
from tetris_kernels.jit.decorators import kernel, routine
from tetris_kernels.jit.exponents import exp, log
from tetris_kernels.jit.simd import LANES, load, store
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.learning.learner import (
    Learner,
    below,
    finish_step,
    load_with_mirror,
    noisy_move,
    remember_inputs,
    remember_target,
    uniform,
)
from tetris_kernels.movegen.moves import list_drops
from tetris_kernels.movegen.position import (
    Position,
    batch_of,
    batches,
    copy_position,
    play,
    push_row,
    reset_position,
    stack_height,
)

GAMES = 512  # played in turn, so that samples in a row have nothing in common
_GARBAGE_EVERY = 8
_RISING_DISCOUNT = 0.96  # death is always near there, so a nearer horizon tells more
_TILT = 0.7  # 0 deals pieces fairly, and 1 as they come in a game that is about to end
_EXPLORING = 0.3  # the share of moves
_PIECES = len(Piece)
_SAFEST = -60.0  # the least risk that a target counts
_RELATIVE = 0.06  # the share of the empty board's risk that each target loses
_MOST_RELATIVE = 2.0  # times that share of its own risk, for a board that is safer than the empty one
_REFRESH_EVERY = 64  # steps, on average, between two looks at the empty board
_MEAN_GAME = 1000  # pieces, unless it dies


class RiskGames(Record):
    network: NetworkBuffers
    batch: Batch
    drops: Any = array(Ply, _PIECES + 1)  # of each piece on the board in hand, with their risks as scores
    boards: Any = array(Position, GAMES)
    heights: Any = array(np.int64, GAMES)  # 0: the game has yet to start
    best_risks: Any = array(np.float64, _PIECES + 1)
    empty: Position
    empty_risks: Any = array(np.float64, MAX_HEIGHT + 1)  # by the height of the well; 0 until it is known
    rising: int  # the first so many games have garbage rising in a tall well
    taller: int  # and the next so many have other heights
    height: int
    discount: float


@routine
def _restart(learner: Learner, games: RiskGames, game: int) -> None:
    """Start a game. Some have another height, and half of those start on garbage, which teaches digging."""
    reset_position(games.boards[game])
    height = games.height
    if game < games.rising:
        height = MAX_HEIGHT - below(learner, 5) - below(learner, 6)
    elif game < games.rising + games.taller:
        lowest = min(games.height, USUAL_HEIGHT)
        choices = MAX_HEIGHT + 1 - lowest
        # The lower of two draws, since the lowest wells serve in every taller one.
        height = lowest + min(below(learner, choices), below(learner, choices))
        for _ in range(below(learner, 2) * below(learner, height - 2)):
            push_row(games.boards[game], below(learner, STANDARD_WIDTH))
    games.heights[game] = height


@routine
def _target_of(games: RiskGames, position: Position) -> float:
    """Evaluate every placement of every piece. Returns the target: the log of the discounted mean risk."""
    total = 0.0
    topped_out = stack_height(position) > games.batch.height
    games.batch.narrow.height = games.batch.height
    spread_stack(games.batch.narrow, position)
    for piece in range(1, _PIECES + 1):
        ply = games.drops[piece]
        best = 0.0
        copy_position(position, ply.position)
        list_drops(position, ply.legal, piece, 0 if topped_out else games.batch.height)
        begin_lazy(games.network)
        for index in range(batches(ply.legal)):
            moves = batch_of(ply.legal, index)
            games.batch.is_narrow = fits_narrow(stack_height(position), moves)
            if games.batch.is_narrow:  # the network then reads the narrow boards alone
                lock_boards(games.batch.narrow, moves)
            else:
                lock_batch(games.batch, position, moves)
            games.batch.live = min(LANES, ply.legal.count - index * LANES)
            predict_risks(games.network, games.batch)
            store(ply.scores, index, load(games.network.results, 0))
        for index in range(ply.legal.count):
            best = min(best, ply.scores[index])
        games.best_risks[piece] = max(best, _SAFEST)
        total += exp(games.best_risks[piece])
    return log((_RISING_DISCOUNT if games.batch.rising else games.discount) * total / _PIECES)


@routine
def _relative(learner: Learner, games: RiskGames, target: float) -> float:
    """Return the target less a share of the empty board's risk, as in relative value iteration.

    Every board bears the risk of starting afresh, which would drown the differences between safe ones.
    """
    batch = games.batch
    if not games.empty_risks[batch.height] or below(learner, _REFRESH_EVERY) == 0:
        load_with_mirror(batch, games.empty)
        batch.live = 1
        begin_lazy(games.network)
        predict_risks(games.network, batch)
        games.empty_risks[batch.height] = games.network.results[0, 0]
    return target - _RELATIVE * min(exp(min(games.empty_risks[batch.height] - target, 1.0)), _MOST_RELATIVE)


@routine
def _play_toward_danger(learner: Learner, games: RiskGames, game: int) -> None:
    """Play one piece. A risky one is dealt more often, since the boards on the way to a death matter most."""
    total = 0.0
    piece = 0
    for each in range(1, _PIECES + 1):
        chance = exp(_TILT * games.best_risks[each])
        total += chance
        if uniform(learner) * total <= chance:
            piece = each
    ply = games.drops[piece]
    if not ply.legal.count or below(learner, _MEAN_GAME) == 0:
        _restart(learner, games, game)
        return
    noise = 0.0
    if uniform(learner) < _EXPLORING:  # mostly a near rival of the best move; now and then any
        noise = 1.0 if below(learner, 16) else 20.0
    play(ply.position, noisy_move(learner, ply, -1, noise), games.boards[game])


@kernel
def train_risk(learner: Learner, games: RiskGames, steps: int) -> None:
    reset_position(games.empty)
    for height in range(MAX_HEIGHT + 1):  # so that a run goes on from a checkpoint just as it would have
        games.empty_risks[height] = 0.0
    for _ in range(steps):
        game = learner.steps % GAMES
        if not games.heights[game]:
            _restart(learner, games, game)
        games.batch.height = games.heights[game]
        position = games.boards[game]
        games.batch.rising = game < games.rising
        load_with_mirror(games.batch, position)
        list_risk_inputs(games.network, games.batch)
        remember_inputs(learner, games.network)
        if games.batch.rising and below(learner, _GARBAGE_EVERY) == 0:
            push_row(position, below(learner, STANDARD_WIDTH))
        target = _target_of(games, position)
        remember_target(learner, 0, target if games.batch.rising else _relative(learner, games, target))
        _play_toward_danger(learner, games, game)
        finish_step(learner, games.network)
