"""Many games that are each played a few pieces on, for the weighted ensemble in measure/ensemble.py."""

from typing import Annotated, Any, TypeAlias

from tetris_kernels.evaluate.batch import Batch, measure_columns
from tetris_kernels.evaluate.network import NetworkBuffers
from tetris_kernels.evaluate.risk_network import predict_risks
from tetris_kernels.games.game import DEAD, PLAYING, Game, Moves, play_on, seed_pieces
from tetris_kernels.games.series import Table, new_game
from tetris_kernels.jit.decorators import inline, kernel
from tetris_kernels.jit.simd import LANES
from tetris_kernels.jit.structs import Record, array_type
from tetris_kernels.movegen.constants import WIDTH
from tetris_kernels.movegen.position import Position, copy_position
from tetris_kernels.search.buffers import Search


class Walker(Record):
    """All that the future of an endless game depends on, but for the pieces that have yet to be drawn."""

    position: Position
    bag: int
    pieces: int
    holes: int
    hole_streak: int

    lines: int  # in the last stretch
    died: bool
    risk: float  # the log of its chance to top out soon, by the network


class Judge(Record):
    network: NetworkBuffers
    batch: Batch


Walkers: TypeAlias = Annotated[Any, array_type(Walker)]


@inline
def _restore(game: Game, walker: Walker, piece_seed: int, garbage_seed: int) -> None:
    copy_position(walker.position, game.position)
    game.bag = walker.bag
    game.pieces = walker.pieces
    game.holes = walker.holes
    game.hole_streak = walker.hole_streak
    seed_pieces(game, piece_seed)
    game.garbage_rng = garbage_seed
    game.lines = 0
    game.status = PLAYING


@inline
def _save(game: Game, walker: Walker) -> None:
    copy_position(game.position, walker.position)
    walker.bag = game.bag
    walker.pieces = game.pieces
    walker.holes = game.holes
    walker.hole_streak = game.hole_streak
    walker.lines = game.lines
    walker.died = game.status == DEAD


@kernel
def walk(search: Search, game: Game, walkers: Walkers, seeds: Table, pieces: int, moves: Moves) -> None:
    """Play each walker some pieces on. Each draws from new seeds, so the copies of one part at once."""
    for index in range(len(walkers)):
        if walkers[index].pieces:
            _restore(game, walkers[index], seeds[index, 0], seeds[index, 1])
        else:
            new_game(search, game, seeds[index, 0], seeds[index, 1])
        game.earlier_pieces += play_on(search, game, pieces, moves)
        _save(game, walkers[index])
        game.pieces = 0


@kernel
def judge_risks(judge: Judge, walkers: Walkers) -> None:
    batch = judge.batch
    for first in range(0, len(walkers), LANES):
        batch.live = min(LANES, len(walkers) - first)
        for lane in range(batch.live):
            for x in range(WIDTH):
                batch.columns[x + 1, lane] = walkers[first + lane].position.columns[x]
        measure_columns(batch)
        predict_risks(judge.network, batch)
        for lane in range(batch.live):
            walkers[first + lane].risk = judge.network.results[0, lane]
