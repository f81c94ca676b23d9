"""One round of versus: two games with the same pieces, each of which receives the other's attacks."""

from collections.abc import Sequence

from tetris_core.game.events import Lock
from tetris_core.game.movement import Step
from tetris_core.rules import Rules, make_rules
from tetris_model import BoardData

VERSUS_RULES = make_rules("modern", mode="versus")

Boards = tuple[BoardData, BoardData]


def new_round(seed: int, rules: Rules = VERSUS_RULES) -> Boards:
    return BoardData(rules, seed), BoardData(rules, seed)


def solo_rules(rules: Rules) -> Rules:
    """For playing on alone from a position of any game."""
    return make_rules(rules, mode=Rules.mode) if rules.game_mode.has_opponent else rules


def connect(boards: Boards) -> None:
    """For real time: an attack reaches the opponent as it is sent."""
    first, second = boards
    first.on_lock.append(lambda lock: second.receive_garbage(lock.sent))
    second.on_lock.append(lambda lock: first.receive_garbage(lock.sent))


def play_turn(boards: Boards, steps: Sequence[Step | None]) -> None:
    """Without a clock: both place a piece, and then their attacks arrive. No move is a resignation."""
    sent = [place(board, step) for board, step in zip(boards, steps, strict=True)]
    for board, rows in zip(boards, reversed(sent), strict=True):
        board.receive_garbage(rows)


def is_over(boards: Boards) -> bool:
    return any(board.ending for board in boards)


def winner(boards: Boards) -> int | None:
    """The seat of the last one alive. None while both live, and if both have died."""
    alive = [seat for seat, board in enumerate(boards) if not board.ending]
    return alive[0] if len(alive) == 1 else None


def place(board: BoardData, step: Step | None) -> int:
    """Returns the rows sent."""
    if step is None:
        board.resign()
        return 0
    locks: list[Lock] = []
    board.on_lock.append(locks.append)
    try:
        board.place(*step, verify=False)
    finally:
        board.on_lock.remove(locks.append)
    return sum(lock.sent for lock in locks)
