"""Benchmarks a strategy: many seeded games, summed up honestly."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tetris_core.game.outcomes import COLUMN
from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_lab.measure import statistics
from tetris_lab.measure.game_log import Column, GameLog
from tetris_lab.measure.listener import GamesPlayed, ProgressListener
from tetris_lab.measure.spec import PACE, BenchSpec, Task
from tetris_lab.measure.workers import Workers
from tetris_play.agents.config import AgentConfig, uses_kernels
from tetris_play.agents.stand_in import note_on_edits

Summary = dict[str, Any]

_PILOT_GAMES = 2
_PILOT_NODES = 100_000_000  # about two seconds of play
_PILOT_NODES_OF_PLUGINS = 2_000_000
_SLOW_CAP = 1000  # for bots, Python and searches on a budget, which no pilot could outlast
_MILESTONES = (19, 29, 39)  # the levels at which the NES's last three speeds begin


def note_edits(players: Sequence[AgentConfig], listener: ProgressListener) -> None:
    """Say, once, whether edited code plays."""
    for note in dict.fromkeys(filter(None, map(note_on_edits, players))):
        listener.note(note)


def with_caps(specs: Sequence[BenchSpec], workers: Workers, listener: ProgressListener) -> list[BenchSpec]:
    """Give specs that would run for ever a cap, the same for all, and say so.

    The test is a pilot of fixed work, not of fixed time, so that every machine decides alike.
    """
    if specs[0].max_pieces is not None or specs[0].has_line_cap:
        return list(specs)
    players = [spec.player for spec in specs]
    if any(not each.has_depth or each.node_budget or not uses_kernels(each) for each in players):
        listener.note(
            tr("Games are capped at {cap:,} pieces: set --max-pieces (0 for no cap).", cap=_SLOW_CAP)
        )
        return [replace(each, max_pieces=_SLOW_CAP) for each in specs]
    listener.stage(tr("Checking that games end"))
    for spec in specs:
        nodes = _PILOT_NODES_OF_PLUGINS if spec.strategy.own_features else _PILOT_NODES
        tasks = [Task(spec, game, 1, nodes) for game in range(_PILOT_GAMES)]
        pilot = np.concatenate(workers.run(tasks))
        if workers.interrupted:
            raise KeyboardInterrupt
        if not pilot[:, [COLUMN.died, COLUMN.finished]].any():
            pieces = int(pilot[:, COLUMN.pieces].min())
            cap = max(100, 10 ** math.floor(math.log10(max(1, pieces // 4))))
            listener.note(
                tr(
                    "{name} was still alive after {pieces:,} pieces, so this could run for ever. Games "
                    "are capped at {cap:,} pieces: set --max-pieces (0 for no cap), or lower --height.",
                    name=spec.name,
                    pieces=pieces,
                    cap=cap,
                )
            )
            return [replace(each, max_pieces=cap) for each in specs]
    return list(specs)


def ready_to_play(
    specs: Sequence[BenchSpec], workers: Workers, listener: ProgressListener
) -> list[BenchSpec]:
    """Return the specs with their caps. A file that cannot be loaded ends the run before anyone plays."""
    note_edits([spec.player for spec in specs], listener)
    specs = with_caps(specs, workers, listener)
    for spec in specs[1:]:
        if spec.strategy.code:
            workers.warm_up(spec, 1)
    return specs


def seconds_left(seconds: float, done: float, total: float) -> float:
    """How long the rest will take at the pace so far; 0 while that is not known."""
    return seconds * (total - done) / done if done else 0


def play_specs(
    specs: Sequence[BenchSpec],
    games: int,
    workers: Workers,
    listener: ProgressListener,
    tags: Sequence[Summary] = (),
) -> list[Summary]:
    """Play every spec on the same seeds, and summarise those begun before any Ctrl-C, each with its tag."""
    specs = ready_to_play(specs, workers, listener)
    summaries: list[Summary] = []

    def report(now: GamesPlayed) -> None:
        seconds = sum(each["seconds"] for each in summaries) + time.perf_counter() - started
        left = seconds_left(seconds, len(summaries) * games + now.games, len(specs) * games)
        listener.games(now._replace(seconds_left=left))

    for number, spec in enumerate(specs):
        listener.stage(spec.name, number, len(specs))
        workers.warm_up(spec, games)
        started = time.perf_counter()
        if log := workers.play_logged(spec, games, report):
            summary = summarise(spec, log, time.perf_counter() - started, workers.interrupted)
            summaries.append((tags[number] if tags else {}) | summary)
            listener.result(summaries[-1])
        if workers.interrupted:
            break
    if not summaries:
        raise KeyboardInterrupt
    return summaries


def summarise(spec: BenchSpec, log: GameLog, seconds: float, interrupted: bool = False) -> Summary:
    """Its `lines` and `per_game` hold `Column`s, which become lists in JSON."""
    total = log.total
    games = len(log)
    columns = log.columns
    lines = columns["lines"]
    capped = games - total.died - total.finished
    rate = statistics.per_death(total.lines, total.died)

    def interval_of(values: Column) -> list[float]:
        # A game that gets ever faster ends at about the same point each time, and not at random.
        if spec.rules.rule_set.frames and games > 1:
            low, high = statistics.t_interval(values)
            return [max(0.0, low), high]
        return list(statistics.mean_interval(values, geometric=total.died == games))

    summary: Summary = spec.settings() | {
        "games": games,
        "mean_lines": total.lines / games,
        "ci95": interval_of(lines),
        "median_lines": statistics.median(lines),
        "mean_score": total.score / games,
        "score_ci95": interval_of(columns["score"]),
        "pieces": total.pieces,
        "deaths": total.died,
        "finished": total.finished,
        "capped": capped,
        "lines_per_death": rate.value,
        "lines_per_death_ci95": [rate.low, rate.high],
        "clears": {name: getattr(total, name) for name in ("singles", "doubles", "triples", "tetrises")},
        "seconds": seconds,
        "pieces_per_second": total.pieces / seconds,
        "interrupted": interrupted,
        "lines": lines,
        "per_game": {name: columns[name] for name in ("pieces", "score", "attack", "died")},
    }
    if spec.rules.rule_set.attack:
        interval = statistics.ratio_interval(columns["attack"], columns["pieces"])
        summary["attack_per_piece"] = total.attack / max(1, total.pieces)
        summary["attack_per_piece_ci95"] = interval and [max(0.0, interval[0]), interval[1]]
        summary["clears"]["spins"] = total.spin_clears
    if spec.rules.is_for_score:
        summary |= _score_figures(log, spec.rules)
    if spec.rules.game_mode.is_race:
        summary["per_game"][PACE] = columns[PACE]
    if spec.rules.game_mode.counts_pieces:
        summary |= _pieces_per_100_lines(log, spec.rules.garbage_goal)
    return summary


def _score_figures(log: GameLog, rules: Rules) -> Summary:
    """The share of lines that tetrises cleared, and of games that reached each speed and the cap."""
    interval = statistics.ratio_interval(log.columns["tetrises"], log.columns["lines"])
    games_by_lines = Counter(log.columns["lines"])

    def share(has_reached: Callable[[int], bool]) -> float:
        return sum(games for lines, games in games_by_lines.items() if has_reached(lines)) / len(log)

    def share_at(level: int) -> float:
        return share(lambda lines: rules.level(lines) >= level)

    return {
        "tetris_rate": 4 * log.total.tetrises / max(1, log.total.lines),
        "tetris_rate_ci95": interval and [max(0.0, 4 * interval[0]), min(1.0, 4 * interval[1])],
        "reached_levels": {str(level): share_at(level) for level in _MILESTONES if level > rules.first_level},
        "reached_cap": share(lambda lines: lines >= rules.line_goal) if rules.line_goal else None,
    }


def _pieces_per_100_lines(log: GameLog, rows: int) -> Summary:
    """Measure a race. One that is not finished adds its pieces and no rows, so giving up cannot pay."""
    total = log.total
    scale = 100 / rows
    interval = statistics.ratio_interval(log.columns["pieces"], log.columns["finished"])
    return {
        "pieces_per_100_lines": 100 * total.pieces / (rows * total.finished) if total.finished else None,
        "pieces_per_100_lines_ci95": interval and [max(0.0, scale * interval[0]), scale * interval[1]],
    }
