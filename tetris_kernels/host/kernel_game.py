"""Lets the AI play in the kernels: a series of fresh games, or on from any moment of one."""

from collections.abc import Iterable, Sequence
from ctypes import c_int64
from typing import Any

import numpy as np

from tetris_core.errors import InputError
from tetris_core.game import bitboard, prng
from tetris_core.game.movement import Step
from tetris_core.game.outcomes import COLUMN, Outcomes, blank_outcomes
from tetris_core.rules import Rules
from tetris_core.rules.garbage import Refill
from tetris_core.rules.options import MAX_CHEESE_ROWS
from tetris_core.rules.pieces import MAX_QUEUE
from tetris_core.search import SearchSettings
from tetris_core.translation import tr
from tetris_kernels.evaluate.budget import NO_LIMIT
from tetris_kernels.games.game import DEAD, LEVEL_BITS, PLAYING, Game, play_on
from tetris_kernels.games.series import play_series
from tetris_kernels.host.loading import write_position
from tetris_kernels.host.workspace import SearchSetup, Workspace
from tetris_kernels.movegen.encoding import decode
from tetris_model import BoardData

NO_MOVES = np.zeros(0, np.uint32)
_NO_REFILL = Refill(0, 0)


def seed_pairs(seeds: Iterable[int]) -> Any:
    """Each game's seeds for pieces and for garbage, as the kernels take them."""
    return np.array([(seed, prng.garbage_seed(seed)) for seed in seeds], np.uint64).view(np.int64)


def set_rules(game: Game, rules: Rules, clocked: bool = False) -> None:
    game.previews = rules.previews
    game.first_bag = rules.randomizer.first_bag
    game.shuffles_bags = rules.shuffles_bags
    game.has_register = rules.randomizer.has_register
    game.first_level = rules.first_level
    game.first_level_up = rules.first_level_up
    game.lines_per_level = lines = rules.rule_set.timing.lines_per_level
    levels = range(LEVEL_BITS if clocked else 0)
    game.instant_levels = sum(rules.has_instant_gravity(level * lines) << level for level in levels)
    game.line_goal = rules.line_goal
    game.garbage_to_dig = rules.game_mode.garbage_to_dig
    game.garbage_every = rules.garbage_every if rules.game_mode.garbage_rises else 0
    game.cheese_rows = rules.cheese_rows if rules.game_mode.refill else 0
    game.refill_rows, game.refill_after_clear = rules.game_mode.refill or _NO_REFILL


class KernelGame:
    """Plays one game at a time, so each thread needs its own. Others may read `pieces` and call `stop`."""

    def __init__(self) -> None:
        self.workspace = Workspace()
        self.game = Game()

    @property
    def pieces(self) -> int:
        """Placed in every series so far."""
        return self.game.earlier_pieces + self.game.pieces

    @property
    def stopped(self) -> bool:
        return self.workspace.budget.cancelled

    def stop(self) -> None:
        """Nothing more is played, from now until `resume`."""
        self.workspace.budget.cancelled = True

    def resume(self) -> None:
        self.workspace.budget.cancelled = False

    def play_series(
        self,
        rules: Rules,
        settings: SearchSettings,
        seeds: Sequence[int],
        max_pieces: int,
        nodes: int = NO_LIMIT,
    ) -> Outcomes:
        """A game for each seed. If they are cut short, the last row is the game that was in progress."""
        self.prepare(rules, settings)
        self.workspace.budget.node_limit = nodes
        if self.stopped:
            return blank_outcomes(0)
        results = blank_outcomes(len(seeds))
        begun = self.workspace.run(play_series, self.game, seed_pairs(seeds), max_pieces, NO_MOVES, results)
        results = results[:begun]
        if rules.game_mode.piece_limit:
            lasted = results[:, COLUMN.pieces] == rules.game_mode.piece_limit
            results[:, COLUMN.finished] = lasted & (results[:, COLUMN.died] == 0)
        return results

    def prepare(self, rules: Rules, settings: SearchSettings, clocked: bool = False) -> None:
        """Set up the search and the game's rules, with no limit on nodes."""
        setup = SearchSetup(rules, settings.strategy, settings.depth, settings.straight, settings.beam)
        self.workspace.configure(setup)
        self.workspace.search.movegen.flood.instant_gravity = False  # a clocked game turns it on as it goes
        self.workspace.set_multiplier(1.0)
        set_rules(self.game, rules, clocked)
        self.workspace.budget.nodes = 0
        self.workspace.budget.node_limit = NO_LIMIT

    def begin(self, model: BoardData, settings: SearchSettings) -> None:
        """Load the model's game, to play on from there. The model is left as it is."""
        game = self.game
        rules = model.rules
        seen = model.snapshot()
        self.prepare(rules, settings, model.clocked)
        queue = model.state.queue
        visible = queue[: 1 + rules.previews]
        fixed = queue[1 + rules.previews :]
        if len(fixed) > MAX_QUEUE:
            raise InputError(
                tr(
                    "the queue has {count:,} pieces; the limit is {limit:,}",
                    count=len(queue),
                    limit=MAX_QUEUE,
                )
            )
        write_position(game.position, seen, visible)
        self.workspace.set_multiplier(seen.multiplier)
        game.fixed[: len(fixed)] = fixed
        game.fixed_next = 0
        game.fixed_count = len(fixed)
        game.bag = model.state.bag
        game.piece_rng = c_int64(model.state.piece_rng).value  # the same bits, as a signed word
        game.garbage_rng = c_int64(model.state.garbage_rng).value
        game.refill_rows, game.refill_after_clear = model.state.refill or _NO_REFILL
        given_holes = model.state.given_holes[:MAX_CHEESE_ROWS]
        game.given_holes[: len(given_holes)] = given_holes[::-1]
        game.given_count = len(given_holes)
        game.status = DEAD if model.ending else PLAYING
        game.pieces = model.pieces
        game.lines = model.lines
        game.score = model.score
        game.attack = model.attack
        game.holes = bitboard.count_holes(seen.stack)
        game.hole_streak = model.state.hole_streak

    def play_more(self, pieces: int) -> list[Step]:
        """The next moves of the game that was begun: fewer if it ends, or is stopped."""
        moves = np.zeros(pieces, np.uint32)
        played = 0 if self.stopped else self.workspace.run(play_on, self.game, pieces, moves)
        return [decode(move) for move in moves[:played].tolist()]
