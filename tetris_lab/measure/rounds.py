"""The players of a comparison take turns, so that a run that is stopped still compares them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from tetris_core.game.outcomes import COLUMN, Outcomes, blank_outcomes
from tetris_core.translation import tr
from tetris_lab.measure.bench import Summary, play_specs, ready_to_play, seconds_left, summarise
from tetris_lab.measure.game_log import GameLog
from tetris_lab.measure.listener import GamesPlayed, ProgressListener
from tetris_lab.measure.spec import BenchSpec
from tetris_lab.measure.workers import Workers

_MOST_GAMES = 30_000  # for each player, since rounds hold their games unpacked
_GAMES_A_JOB = 4  # at least, in a round: jobs stand idle while its last games end


@dataclass
class _Entrant:
    spec: BenchSpec
    outcomes: Outcomes = field(default_factory=lambda: blank_outcomes(0))
    seconds: float = 0

    def summary(self, interrupted: bool) -> Summary:
        return summarise(self.spec, GameLog(self.spec.rules, self.outcomes), self.seconds, interrupted)


def play_in_rounds(
    specs: Sequence[BenchSpec], games: int, workers: Workers, listener: ProgressListener
) -> list[Summary]:
    """Like `play_specs`, but after Ctrl-C the summaries are of the last whole round, if there was one."""
    if games > _MOST_GAMES:
        return play_specs(specs, games, workers, listener)
    entrants = [_Entrant(spec) for spec in ready_to_play(specs, workers, listener)]

    def report(playing: _Entrant, started: float, now: GamesPlayed) -> None:
        done = len(playing.outcomes) + now.games
        pieces = int(playing.outcomes[:, COLUMN.pieces].sum()) + now.pieces
        left = seconds_left(playing.seconds + time.perf_counter() - started, done, games)
        left += sum(
            seconds_left(each.seconds, len(each.outcomes), games) for each in entrants if each is not playing
        )
        listener.games(GamesPlayed(done, games, pieces, [playing.outcomes, *now.outcomes], left))

    def play_round(first: int, size: int) -> Iterator[Summary]:
        for entrant in entrants:
            of_the_others = sum(len(each.outcomes) for each in entrants) - first
            listener.stage(entrant.spec.name, of_the_others / games, len(entrants))
            workers.warm_up(entrant.spec, games)
            started = time.perf_counter()
            (played,) = workers.play([entrant.spec], size, partial(report, entrant, started), first)
            entrant.seconds += time.perf_counter() - started
            entrant.outcomes = np.concatenate([entrant.outcomes, played])
            if len(played):
                yield entrant.summary(workers.interrupted)
            if workers.interrupted:
                return

    whole_round: list[Summary] = []
    summaries: list[Summary] = []
    try:
        while (first := len(entrants[0].outcomes)) < games and not workers.interrupted:
            summaries = []
            for summary in play_round(
                first, min(games - first, max(_GAMES_A_JOB * workers.jobs, first // 2))
            ):
                summaries.append(summary)
                listener.result(summary)
            if not workers.interrupted:
                whole_round = summaries
    except KeyboardInterrupt:
        workers.interrupted = True
    if workers.interrupted and whole_round:
        listener.note(
            tr("Stopped early. This compares the first {games:,} games of every player.", **whole_round[0])
        )
    if not (whole_round or summaries):
        raise KeyboardInterrupt
    return whole_round or summaries
