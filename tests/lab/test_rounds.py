from contextlib import closing

from tetris_core.rules import make_rules
from tetris_lab.measure.bench import play_specs
from tetris_lab.measure.compare import comparison
from tetris_lab.measure.listener import ProgressListener
from tetris_lab.measure.rounds import play_in_rounds
from tetris_lab.measure.spec import BenchSpec
from tetris_lab.measure.workers import Workers
from tetris_play.agents.config import make_player

SPECS = [
    BenchSpec(make_rules("research", height=5), make_player(name, 1), 0, 500) for name in ("dt10", "lee")
]


class Watcher(ProgressListener):
    """Presses Ctrl-C once a player has passed so many games."""

    def __init__(self, patience=100):
        self.patience = patience
        self.seconds_left = []
        self.notes = []

    def games(self, progress):
        self.seconds_left.append(progress.seconds_left)
        if progress.games > self.patience:
            raise KeyboardInterrupt

    def note(self, text):
        self.notes.append(text)


def compared(play, games, watcher):
    with closing(Workers(1)) as workers:
        return comparison(play(SPECS, games, workers, watcher), "lines")["differences"]


def test_rounds_change_no_result_and_count_down_to_the_end():
    watchers = Watcher(), Watcher()
    assert compared(play_in_rounds, 30, watchers[0]) == compared(play_specs, 30, watchers[1])
    for watcher in watchers:
        assert max(watcher.seconds_left) > 0
        assert watcher.seconds_left[-1] == 0


def test_a_comparison_that_is_stopped_is_that_of_its_whole_rounds():
    watcher = Watcher(patience=9)
    assert compared(play_in_rounds, 30, watcher) == compared(play_specs, 8, Watcher())
    assert watcher.notes == ["Stopped early. This compares the first 8 games of every player."]
