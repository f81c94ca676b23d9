"""Mean lines of games that are too long to play out, from independent weighted ensembles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_core.errors import InputError, whole_number
from tetris_core.rules import require_standard_width
from tetris_core.translation import tr
from tetris_kernels.host.edits import edits_for, uncompiled_features
from tetris_lab.measure import statistics
from tetris_lab.measure.ensemble import Ensemble, Flows
from tetris_lab.measure.listener import ProgressListener
from tetris_lab.measure.spec import BenchSpec
from tetris_lab.measure.workers import Workers
from tetris_play.agents.titles import EDITED_CODE

FEWEST_ENSEMBLES = 8  # fewer cannot show how they spread
MOST_ENSEMBLES = 100_000
_ROUGH = 4  # the ratio of an interval's ends, where one or two ensembles carry the result


def check_estimable(spec: BenchSpec, ensembles: int) -> None:
    whole_number("ensembles", ensembles, FEWEST_ENSEMBLES, MOST_ENSEMBLES)
    require_standard_width(spec.rules, "--estimate")  # a network sorts the games by their risk
    if spec.rules.game_mode.is_race or spec.rules.game_mode.time_limit_ms:
        raise InputError(tr("--estimate is for games that go on until the player dies, and this mode ends"))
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
