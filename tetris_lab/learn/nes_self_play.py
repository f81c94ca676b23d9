"""The games of the NES network: which hands play them, and the rates that they measure."""

from typing import Any

import numpy as np

from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES
from tetris_core.strategy.network_kinds import NES
from tetris_core.strategy.stakes import (
    LAST_STAGE,
    LEARNED_RULES,
    RATES_SHAPE,
    REACTIONS,
    SPEEDS,
    TAP_SPEEDS,
    points_to_come,
    rows_a_tap,
)
from tetris_core.translation import translatable
from tetris_kernels.learning.learner import Learner
from tetris_kernels.specialization import kernels_for
from tetris_lab.learn.training_config import TrainingConfig

# Shares of the games. The two tap speeds that players compare by get the most.
_TAP_SHARES = {10: 5, 12: 24, 15: 6, 20: 6, 24: 7, 30: 52}
_REACTION_SHARES = (1, 3)  # hands that need no time to react, and those that do
_FIRST_RATES = (150.0, 2.0)
_PRIOR_LINES = 100  # that the rates so far count for, beside the tally
_MEMORY = 0.1  # the tally fades over this share of the steps so far,
_SHORTEST_MEMORY = 300_000  # or over these
_MOST_DEATHS = 900.0  # in 100 lines


def _share_of_speed(tap_hz: int, speed: int) -> float:
    """Little where the hands cannot last, and less at level 18, where little is lost."""
    rows = rows_a_tap(tap_hz, *SPEEDS[speed])
    return 0.02 if rows > 6 else 0.3 if rows > 4 else 0.5 if rows < 1.1 else 1.0


def _plans(groups: int) -> Any:
    """A tap speed, a kind of reaction and a speed for each group of games. Each comes at least once."""
    kinds = list(np.ndindex(RATES_SHAPE[:-1]))
    shares = np.zeros(RATES_SHAPE[:-1])
    for taps, reacts, speed in kinds:
        shares[taps, reacts, speed] = _share_of_speed(TAP_SPEEDS[taps], speed)
    shares /= shares.sum(axis=-1, keepdims=True)
    shares *= np.outer([_TAP_SHARES[tap_hz] for tap_hz in TAP_SPEEDS], _REACTION_SHARES)[..., None]
    counts = np.ones(len(kinds), int)
    while counts.sum() < groups:
        counts[np.argmax(shares.ravel() / counts)] += 1
    return np.repeat(kinds, counts, axis=0)


class NesSelfPlay:
    """Its targets come from every lock of every piece, as the hands of the game can choose among them."""

    figure = "mean_score"
    progress_text = translatable("{steps:,} steps, {figure:,.0f} points a game")
    rules = LEARNED_RULES

    def __init__(self, config: TrainingConfig, learner: Learner) -> None:
        self._kernels = kernels = kernels_for(self.rules, "learning.nes_games")
        host = kernels_for(self.rules, "host.workspace")
        workspace = host.Workspace()
        blank = config.strategy({name: np.zeros(shape) for name, shape in NES.shapes.items()}, NES)
        workspace.configure(host.SearchSetup(self.rules, blank, config.depth))
        self._search = workspace.search
        self._games = games = kernels.NesGames()
        games.depth = config.depth
        games.plans[:] = np.repeat(_plans(kernels.GAMES // kernels.STYLES), kernels.STYLES, axis=0)
        pace_for = kernels_for(self.rules, "host.loading").pace_for
        for taps, reaction in np.ndindex(games.paces.shape):
            rules = make_rules(self.rules, tap_hz=TAP_SPEEDS[taps], reaction_frames=REACTIONS[reaction])
            games.paces[taps, reaction] = np.frombuffer(pace_for(rules).data, games.paces.dtype)[0]
        self.network = self._search.evaluator.networks.nes
        self.network.rates[:] = _FIRST_RATES
        learner.updates = 3
        learner.largest_error = 1.0

    def train(self, learner: Learner, steps: int) -> None:
        """Learn by the rates so far, and then bring those up to date."""
        kernels, tally, rates = self._kernels, self._games.tally, self.network.rates
        self.network.to_come[:] = points_to_come(rates)
        kernels.train_nes(learner, self._games, self._search, steps)
        lines = tally[..., kernels.LINES] + _PRIOR_LINES
        points = (tally[..., kernels.POINTS] + _PRIOR_LINES * rates[..., 0]) / lines
        deaths = (100 * tally[..., kernels.DEATHS] + _PRIOR_LINES * rates[..., 1]) / lines
        rates[:] = np.stack((points, np.minimum(deaths, _MOST_DEATHS)), axis=-1)
        tally *= 1 - steps / max(_SHORTEST_MEMORY, _MEMORY * learner.steps)

    def test(self) -> dict[str, Any]:
        """Return the scores that the rates of its honest games come to, without a search."""
        scores = points_to_come(self.network.rates)[..., 0]
        fast, slow = TAP_SPEEDS.index(30), TAP_SPEEDS.index(12)
        return {self.figure: scores[fast, 1], "no_delay": scores[fast, 0], "at_12_hz": scores[slow, 1]}

    def arrays(self) -> dict[str, Any]:
        games = self._games
        state = {name: games.positions[name] for name in ("columns", "queue", "bag", "lines")}
        return state | {"reactions": games.reactions, "tally": games.tally, "piece_targets": games.targets}

    def is_in_range(self) -> bool:
        arrays = self.arrays()
        limits = {
            "queue": len(Piece),
            "bag": ALL_PIECES,
            "lines": LAST_STAGE - 1,
            "reactions": len(REACTIONS) - 1,
        }
        return all(0 <= arrays[name].min() <= arrays[name].max() <= most for name, most in limits.items())
