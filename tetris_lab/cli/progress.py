"""Progress on stderr: a live bar on a terminal, a line now and then in a log, or JSON for the window."""

import json
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

from tetris_core.rules import Rules
from tetris_core.search import plain_search_lacks
from tetris_core.system.processes import exit_with_parent, interrupt_on_input, yield_mildly
from tetris_core.translation import tr
from tetris_kernels.availability import require_kernels
from tetris_kernels.host.warm_up import PLAYING_MODULES, compile_kernels
from tetris_kernels.specialization import specialization_for
from tetris_lab.cli.options import Flags
from tetris_lab.measure.bench import note_edits
from tetris_lab.measure.charts import survival_of
from tetris_lab.measure.listener import GamesPlayed, ProgressListener
from tetris_lab.measure.workers import Workers, check_jobs, open_workers
from tetris_play.agents.config import AgentConfig, idle_units_of, uses_kernels

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_THE_BAR = 0.3
_SHORTEST_WAIT = 30  # in seconds, that is worth a warning


class _Display(ProgressListener):
    interval = 2.0  # seconds between two updates

    def __init__(self) -> None:
        self._shown = time.monotonic()
        self._title = ""
        self._done = 0.0
        self._total = 1

    def stage(self, title: str, done: float = 0, total: int = 1) -> None:
        self._title = title
        self._done = done
        self._total = total
        self._update(title, done / total, None)

    def games(self, progress: GamesPlayed) -> None:
        counts = progress._asdict()
        text = tr("{title}: {games:,} of {of_games:,} games, {pieces:,} pieces", title=self._title, **counts)
        if (seconds := progress.seconds_left) > _SHORTEST_WAIT:
            text = tr(
                "{progress}, about {minutes:,} min left", progress=text, minutes=max(1, round(seconds / 60))
            )
        self._update(text, (self._done + progress.games / progress.of_games) / self._total, progress)

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def _update(self, text: str, fraction: float, progress: GamesPlayed | None) -> None:
        if time.monotonic() - self._shown >= self.interval:
            self._shown = time.monotonic()
            self._show(text, fraction, progress)

    def _show(self, text: str, fraction: float, progress: GamesPlayed | None) -> None:
        self.note(text)


class _Bar(_Display):
    """It appears only once the job has taken a moment, so a short one never loads Rich."""

    interval = 0.0

    def __init__(self) -> None:
        super().__init__()
        self._latest: dict[str, Any] = {"description": tr("Preparing the AI")}
        self._bar: Progress | None = None
        self._timer = threading.Timer(_SECONDS_BEFORE_THE_BAR, self._appear)
        self._timer.start()

    def close(self) -> None:
        self._timer.cancel()
        self._timer.join()
        if self._bar:
            self._bar.stop()

    def _appear(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
        bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        bar.add_task(total=1, **self._latest)
        bar.start()
        self._bar = bar

    def _show(self, text: str, fraction: float, progress: GamesPlayed | None) -> None:
        self._latest = {"description": text, "completed": fraction}
        if self._bar:
            self._bar.update(self._bar.task_ids[0], **self._latest)


class _Events(_Display):
    interval = 0.25

    def note(self, text: str) -> None:
        self._send(note=text)

    def result(self, result: dict[str, Any]) -> None:
        is_standings = "pairs" in result  # which come many times in a run, each with all the games so far
        self._send(result=result | {"per_game": []} if is_standings else result)

    def _show(self, text: str, fraction: float, progress: GamesPlayed | None) -> None:
        curve = survival_of(progress.outcomes) if progress and progress.outcomes and progress.games else None
        self._send(title=self._title, text=text, fraction=fraction, survival=curve)

    def _send(self, **event: Any) -> None:
        line = json.dumps(event, default=list) + "\n"  # written whole, as other threads write too
        print(line, end="", file=sys.stderr, flush=True)


@contextmanager
def watching(events: bool = False) -> Iterator[ProgressListener]:
    with redirect_stdout(sys.stderr):  # a user's feature may print
        if events or not sys.stderr.isatty():
            yield _Events() if events else _Display()
        else:
            with closing(_Bar()) as bar:
                yield bar


def ensure_kernels(
    listener: ProgressListener,
    rules: Rules,
    modules: Sequence[str] = PLAYING_MODULES,
    players: Sequence[AgentConfig] = (),
) -> None:
    """Compile what the cache lacks for these modules and these players; without numba, refuse."""

    def report(done: int, total: int) -> None:
        if done == 0:
            listener.note(tr("Compiling the kernels. They are kept, so later runs start at once."))
        listener.stage(tr("Compiling the kernels: {done} of {total}", done=done, total=total), done, total)

    compile_kernels(report, modules, specialization_for(rules), idle=idle_units_of(players, rules))


def ensure_search(player: AgentConfig, rules: Rules) -> None:
    """Compile the kernels, unless the plain search is to play and can. Say whether edited code plays."""
    with watching() as listener:
        note_edits([player], listener)
        if uses_kernels(player) or plain_search_lacks(player.search_settings):
            ensure_kernels(listener, rules, players=[player])


@contextmanager
def working(
    flags: Flags, rules: Rules, players: Sequence[AgentConfig]
) -> Iterator[tuple[Workers, ProgressListener]]:
    jobs = check_jobs(flags.jobs)
    if flags.events:
        exit_with_parent()
        interrupt_on_input()
    with watching(flags.events) as listener:
        if flags.scheduler:  # its workers compile for themselves
            require_kernels()
        else:
            ensure_kernels(listener, rules, players=players)
        with open_workers(jobs, flags.scheduler, rules, players) as workers:
            if flags.events:  # only now, so that the window soon has something to show
                yield_mildly()
            yield workers, listener
