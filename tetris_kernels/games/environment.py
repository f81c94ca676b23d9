"""One step of many games at once, for the Gymnasium environments."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from tetris_kernels.evaluate.score import score_batch
from tetris_kernels.games.game import DEAD, PLAYING, Game, lock
from tetris_kernels.games.series import Table, new_game
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import LANES, load, mix, store_bytes
from tetris_kernels.jit.structs import array_type
from tetris_kernels.movegen.constants import WIDTH
from tetris_kernels.movegen.encoding import HOLD_SHIFT, QUEUE_BITS, rotation_of, x_of
from tetris_kernels.movegen.moves import list_moves
from tetris_kernels.movegen.position import batches, copy_position
from tetris_kernels.search.buffers import Search

Games: TypeAlias = Annotated[Any, array_type(Game)]
Numbers: TypeAlias = Annotated[Any, array_type(np.int64)]
Bytes: TypeAlias = Annotated[Any, array_type(np.int8, 2)]
Words: TypeAlias = Annotated[Any, array_type(np.uint32, 2)]
Features: TypeAlias = Annotated[Any, array_type(np.float32, 3)]

ACTIONS_PER_LAYER = 4 * WIDTH
# The columns of a step's report.
LINES, SCORE, ATTACK, ENDED, TRUNCATED, ILLEGAL, TOTAL_LINES, PIECES = range(8)
REPORT_COLUMNS = PIECES + 1


@kernel
def start_games(search: Search, games: Games, seeds: Table) -> None:
    for index in range(len(games)):
        new_game(search, games[index], seeds[index, 0], seeds[index, 1])


@inline
def _step_game(search: Search, game: Game, move: int, max_pieces: int, line: Numbers) -> None:
    """A game that has ended starts again in place of its move, with seeds drawn from its last ones."""
    if game.status != PLAYING or game.pieces >= max_pieces:
        new_game(search, game, mix(game.piece_rng), mix(game.garbage_rng))
    elif move:
        lines = game.lines
        score = game.score
        attack = game.attack
        lock(search, game, move)
        line[LINES] = game.lines - lines
        line[SCORE] = game.score - score
        line[ATTACK] = game.attack - attack
    else:
        game.status = DEAD
        line[ILLEGAL] = 1


@inline
def _free_action(search: Search, moves: Words, index: int, move: int) -> int:
    """Hold, rotation and x name an action. A further placement that shares them goes a layer on."""
    layer = ACTIONS_PER_LAYER * (2 if search.movegen.may_hold else 1)
    action = (move >> HOLD_SHIFT) * ACTIONS_PER_LAYER + rotation_of(move) * WIDTH + x_of(move)
    while action < moves.shape[1] and moves[index, action]:
        action += layer
    return action


@routine
def _list_actions(
    search: Search, shown: Numbers, game: Game, index: int, moves: Words, mask: Bytes, features: Features
) -> None:
    ply = search.plies[0]
    for action in range(moves.shape[1]):
        moves[index, action] = mask[index, action] = 0
        for order in range(len(shown)):
            features[index, action, order] = 0.0
    copy_position(game.position, ply.position)
    if game.status != PLAYING:
        return
    if not list_moves(search.movegen, ply.position, ply.legal):
        game.status = DEAD
    # Backwards, since the moves of one column are listed from the floor up.
    for batch in range(batches(ply.legal) - 1, -1, -1):
        if len(shown):
            score_batch(search.evaluator, ply, batch, 1)
        for lane in range(min(LANES, ply.legal.count - batch * LANES) - 1, -1, -1):
            move = ply.legal.moves[batch * LANES + lane]
            action = _free_action(search, moves, index, move)
            if action < moves.shape[1]:
                moves[index, action] = move
                mask[index, action] = 1
                for order in range(len(shown)):
                    features[index, action, order] = search.evaluator.batch.values[shown[order], lane]


@kernel
def step_games(
    search: Search,
    shown: Numbers,
    games: Games,
    actions: Numbers,
    moves: Words,
    mask: Bytes,
    features: Features,
    boards: Bytes,
    pieces: Bytes,
    max_pieces: int,
    report: Table,
) -> None:
    """Play the actions, if there are any, and fill the other arrays with what is then to be seen.

    `shown` has the slot of each column of `features`.
    A row of `boards` has 16 spare bytes, and one of `pieces` ends with the hold.
    """
    for index in range(len(games)):
        game = games[index]
        line = report[index]
        line[LINES] = line[SCORE] = line[ATTACK] = line[ILLEGAL] = 0
        if len(actions):
            move = moves[index, actions[index]] if 0 <= actions[index] < moves.shape[1] else 0
            _step_game(search, game, move, max_pieces, line)
        _list_actions(search, shown, game, index, moves, mask, features)
        for down in range(search.movegen.height):
            store_bytes(
                boards[index],
                down * WIDTH,
                (load(game.position.columns, 0) >> (search.movegen.height - 1 - down)) & 1,
            )
        for place in range(game.previews + 1):
            pieces[index, place] = (game.position.queue >> (QUEUE_BITS * place)) & 7
        pieces[index, game.previews + 1] = game.position.hold
        line[ENDED] = game.status != PLAYING
        line[TRUNCATED] = game.status == PLAYING and game.pieces >= max_pieces
        line[TOTAL_LINES] = game.lines
        line[PIECES] = game.pieces
