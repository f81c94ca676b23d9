"""What the rest of a game shows about one of its moves. It can speak for a move, and never against it."""

from itertools import pairwise
from typing import NamedTuple

from tetris_core.game.events import Ending
from tetris_core.game.movement import Step
from tetris_core.strategy.limits import MAX_DEPTH
from tetris_lab.replay.record import Replay


class Hindsight(NamedTuple):
    steps: tuple[Step, ...] = ()  # the player's next moves, until garbage moved the stack
    pieces_to_finish: int | None = None  # in a race that was won: this piece and those after it
    pieces_in_time: int | None = None  # in a game that ran out of time: the same


def hindsight_at(replay: Replay, index: int) -> Hindsight:
    moves = replay.moves[index : index + MAX_DEPTH]
    steps = []
    for before, move in pairwise(moves):
        if before.garbage:
            break
        steps.append(move.step)
    mode = replay.start.rules.game_mode
    finished = replay.ending == Ending.FINISHED
    used_up = not replay.ending and replay.start.pieces + len(replay.moves) == mode.piece_limit
    pieces_left = len(replay.moves) - index
    return Hindsight(
        tuple(steps),
        pieces_left if finished and mode.is_race else None,
        pieces_left if mode.time_limit_ms and (finished or used_up) else None,
    )
