"""Many games in one call, so that threads which play short games do not queue for the GIL."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from tetris_core.game.outcomes import COLUMN
from tetris_kernels.evaluate.budget import is_spent
from tetris_kernels.games.game import (
    DEAD,
    GOAL_MET,
    PLAYING,
    Game,
    Moves,
    draw_hole,
    fill_queue,
    play_on,
    push_garbage,
    refill,
    seed_pieces,
)
from tetris_kernels.jit.decorators import inline, kernel
from tetris_kernels.jit.structs import array_type
from tetris_kernels.movegen.constants import WIDTH
from tetris_kernels.movegen.position import reset_position
from tetris_kernels.search.buffers import Search

Table: TypeAlias = Annotated[Any, array_type(np.int64, 2)]


@inline
def new_game(search: Search, game: Game, piece_seed: int, garbage_seed: int) -> None:
    reset_position(game.position)
    game.position.reaction = search.movegen.pace.reaction
    seed_pieces(game, piece_seed)
    game.garbage_rng = garbage_seed
    game.bag = game.first_bag
    game.status = PLAYING
    game.pieces = game.lines = game.score = game.attack = game.spin_clears = 0
    game.fixed_count = game.holes = game.hole_streak = 0
    for lines in range(5):
        game.clears[lines] = 0
    game.position.garbage_to_come = game.cheese_rows
    game.given_count = 0
    if game.cheese_rows:
        refill(search, game, game.refill_rows)
    else:
        for _ in range(game.garbage_to_dig):
            push_garbage(search, game, draw_hole(game, WIDTH))
    fill_queue(search, game)


@kernel
def play_series(
    search: Search, game: Game, seeds: Table, max_pieces: int, moves: Moves, results: Table
) -> int:
    """Play a game for each pair of seeds, until the node limit is passed. Returns how many were begun."""
    for index in range(len(seeds)):
        new_game(search, game, seeds[index, 0], seeds[index, 1])
        play_on(search, game, max_pieces, moves)
        results[index, COLUMN.lines] = game.lines
        results[index, COLUMN.pieces] = game.pieces
        results[index, COLUMN.score] = game.score
        results[index, COLUMN.attack] = game.attack
        for lines in range(1, 5):
            results[index, COLUMN.singles + lines - 1] = game.clears[lines]
        results[index, COLUMN.spin_clears] = game.spin_clears
        results[index, COLUMN.died] = game.status == DEAD
        results[index, COLUMN.finished] = game.status == GOAL_MET
        game.earlier_pieces += game.pieces
        game.pieces = 0
        if is_spent(search.evaluator.budget):
            return index + 1
    return len(seeds)
