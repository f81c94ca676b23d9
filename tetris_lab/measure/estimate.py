"""Mean lines of games that are too long to play out, from independent weighted ensembles.

An ensemble is a few hundred games that stand for all the ways in which one game can go.
Every few pieces, the games are sorted into bins by their risk, and each bin is resampled to the same number
of games, which share its weight. So a game that drifts toward death is copied, each copy counts for less,
and a death that is one in a billion is met within seconds. Resampling leaves every expected weight as it is,
so a poor measure of risk widens the interval, but does not shift it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_core.errors import InputError, whole_number
from tetris_core.game.prng import game_seed
from tetris_core.rules import require_standard_width
from tetris_core.strategy.network import bundled_network
from tetris_core.translation import tr
from tetris_kernels.host.edits import edits_for, uncompiled_features
from tetris_kernels.specialization import kernels_for
from tetris_lab.measure import statistics
from tetris_lab.measure.listener import ProgressListener
from tetris_lab.measure.spec import BenchSpec
from tetris_lab.measure.task_player import TaskPlayer
from tetris_lab.measure.workers import Workers
from tetris_play.agents.titles import EDITED_CODE

FEWEST_ENSEMBLES = 8  # fewer cannot show how they spread
MOST_ENSEMBLES = 100_000
_ROUGH = 4  # the ratio of an interval's ends, where one or two ensembles carry the result
STRETCH = 3  # pieces between two resamplings
BIN_WIDTH = 1.0  # in the log of the risk
WALKERS_A_BIN = 12
WARM_UP_PIECES_A_ROW = 20  # by then, the weight that reaches the top each piece no longer changes
MEASURED_PIECES_A_ROW = 60


class Flows(NamedTuple):
    """Sums over the walkers, each by its weight. The weights start with a sum of 1."""

    early_lines: float  # during the warm-up
    survivors: float  # at its end
    lines: float  # from then on
    deaths: float
    pieces: int  # really placed


def resample(
    bins: NDArray[np.int64], weights: NDArray[np.float64], rng: "np.random.Generator"
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The walkers that go on, and their weights. `bins` ascend. It is systematic resampling in each bin."""
    _, bin_of = np.unique(bins, return_inverse=True)
    totals = np.bincount(bin_of, weights)
    ends = np.cumsum(weights / totals[bin_of])  # bin k's walkers share out the stretch from k to k + 1
    shares = (np.arange(WALKERS_A_BIN) + rng.random((len(totals), 1))) / WALKERS_A_BIN
    points = np.arange(len(totals))[:, None] + shares
    chosen = np.minimum(np.searchsorted(ends, points.ravel(), side="right"), len(weights) - 1)
    return chosen, np.repeat(totals / WALKERS_A_BIN, WALKERS_A_BIN)


class Ensemble(NamedTuple):
    """The unit of work for a thread or a cluster."""

    spec: BenchSpec
    number: int

    def run(self, player: TaskPlayer) -> Flows | None:
        """Play the ensemble, and return its sums; None if it was cancelled."""
        from tetris_kernels.jit.structs import aligned_zeros

        rules = self.spec.rules
        kernels = kernels_for(rules, "games.walkers")
        no_moves = np.zeros(0, np.uint32)
        rng = np.random.default_rng(game_seed(self.spec.seed, self.number))
        judge = kernels.Judge()
        kernels_for(rules, "host.networks").write_network(judge.network, bundled_network(rules=rules))
        judge.batch.height = rules.height
        judge.batch.rising = rules.game_mode.garbage_rises
        kernel_game = player.kernel_game_for(rules)
        kernel_game.prepare(rules, self.spec.player.search_settings)
        pieces_before = kernel_game.pieces

        def take(walkers: Any, chosen: NDArray[np.intp]) -> Any:
            """Copy those walkers, as bytes, which is many times quicker than field by field."""
            copies = aligned_zeros(kernels.Walker.dtype, len(chosen))
            copies.view(as_bytes)[:] = walkers.view(as_bytes)[chosen]
            return copies

        as_bytes = np.dtype((np.void, kernels.Walker.dtype.itemsize))
        walkers = aligned_zeros(kernels.Walker.dtype, WALKERS_A_BIN)
        weights = np.full(WALKERS_A_BIN, 1 / WALKERS_A_BIN)
        warm_up = WARM_UP_PIECES_A_ROW * rules.height // STRETCH
        lines, deaths = np.zeros((2, warm_up + MEASURED_PIECES_A_ROW * rules.height // STRETCH))
        for stretch in range(len(lines)):
            seeds = rng.integers(1 << 63, size=(len(walkers), 2))
            kernel_game.workspace.run(kernels.walk, kernel_game.game, walkers, seeds, STRETCH, no_moves)
            if player.cancelled:
                return None
            lines[stretch] = weights @ walkers["lines"]
            deaths[stretch] = weights @ walkers["died"]
            living = np.flatnonzero(~walkers["died"] & (weights > 0))
            if not len(living):
                break
            kernels.judge_risks(judge, walkers)
            living = living[np.argsort(walkers["risk"][living], kind="stable")]
            bins = np.floor(walkers["risk"][living] / BIN_WIDTH).astype(np.int64)
            chosen, weights = resample(bins, weights[living], rng)
            walkers = take(walkers, living[chosen])
        return Flows(
            float(lines[:warm_up].sum()),
            max(0.0, 1 - float(deaths[:warm_up].sum())),
            float(lines[warm_up:].sum()),
            float(deaths[warm_up:].sum()),
            kernel_game.pieces - pieces_before,
        )


def check_estimable(spec: BenchSpec, ensembles: int) -> None:
    whole_number("ensembles", ensembles, FEWEST_ENSEMBLES, MOST_ENSEMBLES)
    require_standard_width(spec.rules, "--estimate")  # a network sorts the games by their risk
    if spec.rules.game_mode.is_race or spec.rules.game_mode.time_limit_ms:
        raise InputError(tr("--estimate is for games that go on until the player dies, and this mode ends"))
    if spec.rules.rule_set.frames:
        raise InputError(
            tr(
                "--estimate is for games whose risk stays the same, and {rules} games get faster",
                rules=spec.rules.name,
            )
        )
    if spec.strategy.code:
        raise InputError(
            tr("--estimate plays in the kernels, which lack {name}", name=spec.strategy.code.path)
        )
    if spec.player.bot or spec.player.node_budget or spec.strategy.drift:
        raise InputError(
            tr("--estimate needs a strategy that always plays alike: no bot, node budget or drift")
        )
    if uncompiled := uncompiled_features(spec.strategy):
        raise InputError(tr("--estimate plays in the kernels, which lack {name}", name=uncompiled[0]))
    if spec.player.code_mark == EDITED_CODE:
        edited = next(iter(edits_for(spec.strategy)))
        raise InputError(tr("--estimate plays in the kernels, which lack your edit of {name}", name=edited))


def mean_lines(flows: NDArray[np.float64]) -> float:
    """The lines of the warm-up, and for those who survive it, the lines that are cleared for each death."""
    early_lines, survivors, lines, deaths, _ = flows
    return float(early_lines + (survivors * lines / deaths if deaths else 0.0))


def summarise(ensembles: Sequence[Flows]) -> dict[str, Any]:
    flows = np.array(ensembles, float).reshape(-1, len(Flows._fields))
    met_deaths = sum(each.deaths > 0 or each.lines == 0 for each in ensembles)
    known = met_deaths >= max(FEWEST_ENSEMBLES, len(ensembles) / 2)
    return {
        "estimated_lines": mean_lines(flows.mean(axis=0)) if known else None,
        "estimated_ci95": list(statistics.jackknife_interval(flows, mean_lines)) if known else None,
        "ensembles": len(ensembles),
        "ensemble_pieces": sum(each.pieces for each in ensembles),
    }


def estimate_lines(
    spec: BenchSpec, ensembles: int, workers: Workers, listener: ProgressListener
) -> dict[str, Any]:
    """Estimate from the ensembles that end before any Ctrl-C. The estimate is None if too few met a death."""
    ended: list[Flows | None] = []

    def report() -> None:
        title = tr("Estimating: {done:,} of {total:,} ensembles", done=len(ended), total=ensembles)
        listener.stage(title, len(ended), ensembles)

    work = [] if workers.interrupted else [Ensemble(spec, number) for number in range(ensembles)]
    results = workers.gather(work, ended.append, report)
    summary = summarise([flows for flows in results if flows])
    interval = summary["estimated_ci95"]
    if interval and interval[1] > _ROUGH * interval[0]:
        listener.note(tr("The ensembles disagree, so rare deaths may be missing and the estimate too high."))
    return summary | {"interrupted": workers.interrupted}
