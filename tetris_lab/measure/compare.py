"""Several strategies on the same seeds, and whether they really differ; or one weight over a range."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from tetris_core.errors import InputError
from tetris_core.strategy.value import check_weight
from tetris_core.translation import in_english, tr
from tetris_lab.measure import statistics
from tetris_lab.measure.bench import Summary
from tetris_lab.measure.game_log import Column
from tetris_lab.measure.spec import BenchSpec, check_objective, usual_objective
from tetris_lab.measure.wording import verdict_text

MAX_SWEEP_POINTS = 1000
SIGNIFICANCE = 0.05


def check_comparison(specs: Sequence[BenchSpec], games: int, objective: str) -> None:
    if len(specs) < 2:
        raise InputError(tr("compare needs two strategies or more, such as: compare dt10 bcts"))
    if games < 2:
        raise InputError(tr("compare needs 2 games or more, not {games}", games=games))
    check_objective(objective, specs[0])


def comparison(results: Sequence[Summary], objective: str) -> Summary:
    """Test each pair of results, which must be of the same seeds."""
    pairs = list(combinations([result for result in results if not result["interrupted"]], 2))
    differences = [_difference(*pair, objective, len(pairs)) for pair in pairs]
    means = [statistics.mean(_per_game(result, objective)) for result in results]
    best = means.index(max(means))  # the place in `results` of the highest mean, real or not
    return {"objective": objective, "results": results, "differences": differences, "best": best}


def _per_game(summary: Summary, objective: str) -> Column:
    values: Column = summary["lines"] if objective == "lines" else summary["per_game"][objective]
    return values


def _difference(first: Summary, second: Summary, objective: str, comparisons: int) -> dict[str, Any]:
    gap = statistics.paired_difference(_per_game(first, objective), _per_game(second, objective), comparisons)
    # Among games that all reach the cap, lines only tell how many cells were left on the board.
    undecided = objective == "lines" and not first["deaths"] and not second["deaths"]
    real = gap.p_value < SIGNIFICANCE and not undecided
    if real:
        finding = "first_better" if gap.mean > 0 else "second_better"
    else:
        finding = "neither_died" if undecided else "no_difference_shown"
    lead = (-gap.mean, -gap.high, -gap.low) if finding == "second_better" else (gap.mean, gap.low, gap.high)
    with in_english():  # it goes into the JSON
        verdict = verdict_text(finding, first["strategy"], second["strategy"])
    return {
        "first": first["strategy"],
        "second": second["strategy"],
        "difference": gap.mean,
        "ci95": [gap.low, gap.high],
        "lead": lead[0],  # of the player that the verdict names first
        "lead_ci95": list(lead[1:]),
        "p_value": gap.p_value,
        "real": real,
        "finding": finding,
        "verdict": verdict,
    }


def sweep_values(feature: str, start: float, stop: float, step: float) -> list[float]:
    """Return the weights from `start` to `stop`, both included. A positive step goes either way."""
    for weight in (start, stop):
        check_weight(feature, weight)
    if not math.isfinite(step) or step == 0 or start == stop or (step < 0 and stop > start):
        raise InputError(
            tr(
                "the range from {start:g} to {stop:g} in steps of {step:g} is empty",
                start=start,
                stop=stop,
                step=step,
            )
        )
    steps = abs((stop - start) / step) + 1e-9
    if not 1 <= steps < MAX_SWEEP_POINTS:
        raise InputError(
            tr(
                "a sweep needs 2 to {limit:,} values; change the step of {step:g}",
                limit=MAX_SWEEP_POINTS,
                step=step,
            )
        )
    return [round(start + math.copysign(step, stop - start) * index, 12) for index in range(int(steps) + 1)]


def sweep_report(spec: BenchSpec, feature: str, points: Sequence[Summary]) -> Summary:
    objective = usual_objective(spec.rules)
    best = max(points, key=lambda point: statistics.mean(_per_game(point, objective)))
    return {"strategy": spec.name, "feature": feature, "best_weight": best["weight"], "points": points}
