"""What a run shows and saves: its sentences, charts and tables, all made from the command's result."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from tetris_core.rules import make_rules
from tetris_core.strategy.features import describe
from tetris_core.strategy.value import feature_names
from tetris_core.translation import join_phrases, tr, translatable
from tetris_lab.arena import wording
from tetris_lab.learn.tuning.config import METHOD_TITLES
from tetris_lab.measure import charts
from tetris_lab.measure.charts import OBJECTIVE_TITLES, Chart, Series
from tetris_lab.measure.wording import (
    hands_text,
    is_for_score,
    leader_first,
    number,
    reached_text,
    verdict_text,
    with_interval,
)
from tetris_play.agents.titles import strategy_title
from tetris_play.versus_round import VERSUS_RULES
from tetris_ui.panels.choices import mode_titles, rule_set_titles

Result = dict[str, Any]
Table = list[list[Any]]  # the first row is the header

_DEPTH = re.compile(r"@(\d+)(?= |$)")
_PER_GAME = OBJECTIVE_TITLES | {"pieces": translatable("Pieces"), "died": translatable("Died")}

_MEAN_LINES = translatable(
    "{strategy}: a mean of {mean} lines over {games:,} games (95% interval: {low} to {high})"
)
_MEAN_SCORE = translatable(
    "{strategy}: a mean of {mean} points over {games:,} games (95% interval: {low} to {high})"
)


class Report(NamedTuple):
    title: str = ""
    conditions: str = ""
    headline: str = ""
    sentences: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    table: Sequence[Sequence[Any]] = ()
    details: Sequence[Sequence[Any]] = ()  # a row for each game, or for each generation


def report_of(job: str, result: Result) -> Report:
    """Return the report of a result, which may be the part of one that `result_so_far` gives."""
    return {"bench": _bench, "compare": _compare, "sweep": _sweep, "tune": _tune, "arena": _arena}[job](
        result
    )


def result_so_far(job: str, values: dict[str, Any], stages: list[Result]) -> Result:
    """Return a result made of the stages that a command has reported, for a run that has not ended well."""
    if job == "tune":
        return {"method": values["method"], "objective": values["objective"], "history": stages}
    if job == "sweep":
        return {"strategy": "", "feature": values["feature"], "points": stages}
    if job == "arena":
        return stages[-1] | {"history": [stage["pairs"][0] for stage in stages]}
    return {"results": stages, "differences": []} if job == "compare" else stages[-1]


def player_title(name: str, depth: int | None = None) -> str:
    """Return a player's name for the screen, with its depth if it has one."""
    if written := _DEPTH.search(name):
        depth = int(written[1])
    title = strategy_title(_DEPTH.sub("", name))
    return tr("{strategy} at depth {depth}", strategy=title, depth=depth) if depth else title


def _bench(result: Result) -> Report:
    report = _games([result], {result["strategy"]: player_title(result["strategy"], result["depth"])})
    reached = reached_text(result) if is_for_score(result) else ""
    sentences = [tr("Games that reached {shares}", shares=reached)] if reached else []
    return report._replace(
        headline=_mean_in_words(report.title, result), sentences=[*sentences, *report.sentences]
    )


def _compare(result: Result) -> Report:
    results = result["results"]
    names = {each["strategy"]: player_title(each["strategy"], each["depth"]) for each in results}
    report = _games(results, names)
    gaps = result["differences"]
    if not gaps:
        return report._replace(headline=tr("Stopped early"))
    best = results[result["best"]]["strategy"]
    wins = sum(gap["real"] and best in (gap["first"], gap["second"]) for gap in gaps)
    if results[-1]["interrupted"]:
        headline = tr("Stopped early")
    elif wins == len(results) - 1:
        headline = tr("{name} is the best of these players", name=names[best])
    else:
        headline = tr("These games do not show which is stronger")
    sentences = [_difference_in_words(leader_first(gap), names, result["objective"]) for gap in gaps]
    return report._replace(headline=headline, sentences=[*sentences, *report.sentences])


def _difference_in_words(gap: Result, names: dict[str, str], objective: str) -> str:
    verdict = verdict_text(gap["finding"], names[gap["first"]], names[gap["second"]])
    if not gap["real"]:  # it then begins with a word, and not with a player's name
        verdict = verdict[:1].upper() + verdict[1:]
    if gap["finding"] == "neither_died":
        return verdict
    return tr(
        "{verdict}. Lead in {objective}: {lead}, {p}",
        verdict=verdict,
        objective=tr(OBJECTIVE_TITLES[objective]).lower(),
        lead=with_interval(gap["lead"], gap["lead_ci95"]),
        p="p < 0.001" if gap["p_value"] < 0.001 else f"p = {gap['p_value']:.3f}",
    )


def _games(summaries: Sequence[Result], names: dict[str, str]) -> Report:
    """Return what bench, compare and sweep have in common. `names` has a title for each summary's name."""
    named: list[Result] = [each | {"strategy": names[each["strategy"]]} for each in summaries]
    rows = [_summary_row(each) for each in named]
    measures = ["lines", *named[0]["per_game"]]
    details: Table = [[tr("Player"), tr("Game number"), *(tr(_PER_GAME[name]) for name in measures)]]
    for each in named:
        games = zip(each["lines"], *each["per_game"].values(), strict=True)
        details += [[each["strategy"], game, *values] for game, values in enumerate(games)]
    return Report(
        " vs ".join(names.values()),
        _conditions(named[0]),
        sentences=_caveats(named),
        charts=[charts.survival_chart(named)],
        table=[list(rows[0]), *(list(row.values()) for row in rows)],
        details=details,
    )


def _summary_row(summary: Result) -> dict[str, Any]:
    lines = {tr("Mean lines"): summary["mean_lines"]}
    score = {tr("Mean score"): summary["mean_score"]}
    if is_for_score(summary):
        main, interval = score, summary["score_ci95"]
        others = {tr("Tetris rate (%)"): 100 * summary["tetris_rate"]} | lines
    else:
        main, interval = lines, summary["ci95"]
        others = {tr("Median"): summary["median_lines"]} | score
    row = {
        tr("Player"): summary["strategy"],
        tr("Games"): summary["games"],
        **main,
        tr("95% low"): interval[0],
        tr("95% high"): interval[1],
        **others,
        tr("Capped"): summary["capped"],
    }
    extras = {"attack_per_piece": tr("Attack a piece"), "pieces_per_100_lines": tr("Pieces per 100 rows")}
    return row | {title: summary[key] for key, title in extras.items() if key in summary}


def _conditions(summary: Result) -> str:
    text = tr(
        "{rules}, {mode}, {width} × {height}, {games:,} games, seed {seed}",
        **summary
        | {
            "rules": rule_set_titles().get(summary["rules"], summary["rules"]),
            "mode": mode_titles().get(summary["mode"], summary["mode"]),
        },
    )
    if "tap_hz" in summary:
        text = join_phrases([text, hands_text(summary)])
    cap = summary["max_pieces"]
    return tr("{conditions}, at most {cap:,} pieces a game", conditions=text, cap=cap) if cap else text


def _caveats(summaries: Sequence[Result]) -> list[str]:
    if summaries[-1]["interrupted"]:
        return [tr("The run was stopped. The games that had ended tend to be the short ones.")]
    if any(each["capped"] for each in summaries):
        if "tap_hz" in summaries[0]:  # its well has one height
            return [tr("Capped games make a mean too low. To let more of them end, raise Piece limit.")]
        return [
            tr(
                "Capped games make a mean too low. "
                "To let more of them end, raise Piece limit or lower Height."
            )
        ]
    return []


def _mean_in_words(name: str, summary: Result) -> str:
    if is_for_score(summary):
        message, mean, (low, high) = _MEAN_SCORE, summary["mean_score"], summary["score_ci95"]
    else:
        message, mean, (low, high) = _MEAN_LINES, summary["mean_lines"], summary["ci95"]
    return tr(
        message,
        strategy=name,
        mean=number(mean),
        games=summary["games"],
        low=number(low),
        high=number(high),
    )


def _feature_title(name: str) -> str:
    return tr(describe(name).label) if name in feature_names() else name


def _sweep(result: Result) -> Report:
    points = result["points"]
    feature = _feature_title(result["feature"])
    report = _games(points, {point["strategy"]: f"{feature} = {point['weight']:g}" for point in points})
    chart = charts.sweep_chart(feature, points)
    headline = tr("Stopped early")
    if "best_weight" in result:
        headline = tr("Best of these: {strategy}", strategy=f"{feature} = {result['best_weight']:g}")
    title = join_phrases(filter(None, (player_title(result["strategy"], points[0]["depth"]), chart.x_label)))
    return report._replace(title=title, headline=headline, charts=[chart])


def _tune(result: Result) -> Report:
    history = result["history"]
    features = {name: _feature_title(name) for name in history[0]["weights"]}
    generations = [each["generation"] for each in history]
    # Scaling all weights changes no move, so their scale drifts, and would hide how they change.
    largest = [max(map(abs, each["weights"].values())) or 1 for each in history]
    curves = [
        Series(
            title,
            generations,
            [each["weights"][name] / top for each, top in zip(history, largest, strict=True)],
        )
        for name, title in features.items()
    ]
    header = [tr("Generation"), tr("Best candidate"), tr("Mean of the generation"), *features.values()]
    rows = [[each["generation"], each["best"], each["mean"], *each["weights"].values()] for each in history]
    weights = result.get("weights", history[-1]["weights"])
    fresh = result.get("fresh")
    report = Report(
        tr("Weights tuned by {method}", method=tr(METHOD_TITLES[result["method"]])),
        headline=tr("Stopped early"),
        charts=[
            charts.tuning_chart(result["objective"], history),
            Chart(header[0], tr("Weight, relative to the largest"), curves),
        ],
        table=[
            [tr("Feature"), tr("The winner's weight") if fresh else tr("Latest weight")],
            *([_feature_title(name), weight] for name, weight in weights.items()),
        ],
        details=[header, *rows],
    )
    if not fresh:
        return report
    return report._replace(
        conditions=tr("The winner: {conditions}", conditions=_conditions(fresh)),
        headline=_mean_in_words(tr("The winner, on fresh seeds"), fresh),
        sentences=[tr("Saved as {out}", out=result["out"]), *_caveats([fresh])],
    )


def _arena(result: Result) -> Report:
    (pair,) = result["pairs"]
    score = tr(
        "{first} won {wins:,}, lost {losses:,} and drew {draws:,}: a score of {score}",
        **pair | {"score": wording.score_text(pair)},
    )
    titles = (tr("Player"), tr("Won"), tr("Lost"), tr("Drawn"), "Elo", tr("95% low"), tr("95% high"))
    for_score = result.get("for_score")  # a stored run may be older than that key
    earned, title = (
        ("mean_score", tr("Mean score")) if for_score else ("attack_per_piece", tr("Attack a piece"))
    )
    table: Table = [[*titles, title, tr("CPU ms a move")]]
    for player in result["players"]:
        tally = [player[key] for key in ("name", "wins", "losses", "draws", "elo")]
        table.append([*tally, *player["ci95"], player[earned], player["cpu_ms_per_move"]])
    games = result.get("per_game", [])
    ended = "interrupted" in result  # standings on the way lack it, and the settings
    name: str = result.get("rules", VERSUS_RULES.name)  # a stored run may be older than that choice
    rules = rule_set_titles().get(name, name)
    if for_score and ended:  # the report names only the options that were changed
        rules = join_phrases([rules, hands_text(vars(make_rules(name)) | result)])
    return Report(
        f"{pair['first']} vs {pair['second']}",
        join_phrases([rules, tr("{games:,} games, seed {seed}", **result)]) if ended else "",
        wording.verdict(pair) if ended else tr("Stopped early"),
        [score, *(wording.caveats(result) if ended else ())],
        [charts.match_chart([*result["history"], pair])],
        table,
        [list(games[0]), *(list(game.values()) for game in games)] if games else (),
    )
