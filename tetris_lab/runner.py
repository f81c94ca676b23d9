"""Lets the AI play a game on in the kernels, from any moment of it."""

from typing import NamedTuple

import numpy as np

from tetris_core import bitboard
from tetris_core.decision import Step
from tetris_core.errors import InputError
from tetris_core.kernels.tables import decode
from tetris_core.kernels.workspace import Workspace, write_position
from tetris_core.rules import SPRINT_LINES
from tetris_core.strategy import Strategy
from tetris_lab.kernels.game import DEAD, MAX_TYPED, PLAYING, Game, play_on
from tetris_model import BoardData

_NO_MOVES = np.zeros(0, np.uint32)


class Outcome(NamedTuple):
    lines: int
    pieces: int
    score: int
    attack: int
    clears: tuple[int, ...]  # singles, doubles, triples and tetrises
    spin_clears: int
    died: bool
    ended: bool  # by death or at the mode's goal


def _signed(word: int) -> int:
    return word - (word >> 63 << 64)


class Runner:
    """One game at a time: each thread needs its own."""

    def __init__(self) -> None:
        self.workspace = Workspace()
        self.game = Game()

    def start(self, model: BoardData, strategy: Strategy, depth: int, straight_only: bool = False) -> None:
        """Take up the model's game where it stands. The model is left as it is."""
        game, rules, seen = self.game, model.rules, model.snapshot()
        self.workspace.configure(rules, strategy, depth, straight_only, seen.instant_gravity)
        queue = model.state().queue
        visible, typed = queue[: 1 + rules.previews], queue[1 + rules.previews :]
        if len(typed) > MAX_TYPED:
            raise InputError(f"the queue has {len(queue):,} pieces; the limit is {MAX_TYPED:,}")
        game.data[:] = bytes(len(game.data))
        write_position(game.data, seen, visible)
        game.typed[: len(typed)], game.typed_count = typed, len(typed)
        game.bag, game.piece_rng = model.bag, _signed(model.piece_rng)
        game.garbage_rng, game.garbage_rows = _signed(model.garbage_rng), model.garbage_rows
        game.previews, game.clocked = rules.previews, model.clocked and rules.gravity
        game.line_goal = SPRINT_LINES if rules.mode == "sprint" else 0
        game.digging = rules.mode == "dig"
        game.garbage_every = rules.garbage_every if rules.mode == "survival" else 0
        game.status = DEAD if model.ending else PLAYING
        game.pieces, game.lines, game.score, game.attack = (
            model.pieces,
            model.lines,
            model.score,
            model.attack,
        )
        game.holes, game.hole_streak = bitboard.count_holes(seen.stack), model.hole_streak

    def play(self, pieces: int) -> int:
        """Place up to `pieces` more, and return how many were placed."""
        return play_on(self.workspace.search, self.game, pieces, _NO_MOVES)

    def play_steps(self, pieces: int) -> list[Step]:
        moves = np.zeros(pieces, np.uint32)
        played = play_on(self.workspace.search, self.game, pieces, moves)
        return [decode(move) for move in moves[:played].tolist()]

    @property
    def outcome(self) -> Outcome:
        game = self.game
        totals = game.lines, game.pieces, game.score, game.attack, tuple(game.clears[1:].tolist())
        return Outcome(*totals, game.spin_clears, game.status == DEAD, game.status != PLAYING)
