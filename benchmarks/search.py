"""What depth, pruning, the cache and threads buy: python benchmarks/search.py [NAME ...]"""

import statistics
import threading
import time
from contextlib import suppress
from functools import partial

from boards import BOARDS, model_on
from timing import report, run, seconds

from tetris_ai import TetrisAI
from tetris_core.errors import SearchCancelledError
from tetris_core.game.movement import Key
from tetris_core.rules import make_rules
from tetris_lab.measure.bench import play_specs
from tetris_lab.measure.listener import ProgressListener
from tetris_lab.measure.spec import BenchSpec
from tetris_lab.measure.wording import with_interval
from tetris_lab.measure.workers import open_workers
from tetris_model import BoardData
from tetris_play.agents.config import make_player


def depths():
    """A well 4 high, where even a deep search dies in good time."""
    with open_workers() as workers:
        for previews, depth, beam in (
            (3, 1, 1),
            (3, 2, 1),
            (3, 3, 1),
            (3, 4, 5),
            (3, 4, 20),
            (3, 4, 200),
            (1, 3, 1),
        ):
            spec = BenchSpec(
                make_rules("research", height=4, previews=previews), make_player("dt10", depth, beam), 0, 0
            )
            (result,) = play_specs([spec], 400, workers, ProgressListener())
            name = f"{previews} previews, depth {depth}" + (f", beam {beam}" if depth > 3 else "")
            lines = with_interval(result["mean_lines"], result["ci95"])
            report(name, f"{lines} lines, {1e6 * workers.jobs / result['pieces_per_second']:.1f} µs a move")


def in_mid_game(model):
    """With a piece in hold, if the rules have one. That is what lets two orders of moves meet."""
    if model.rules.rule_set.has_hold:
        model.press(Key.HOLD)
        return model.snapshot()._replace(hold_spent=False)
    return model.snapshot()


def decide_each(ai, positions):
    for seen in positions:
        ai.decide(seen)


def cache_and_threads():
    """The mean over the named boards. The three take turns, so that they meet the same noise."""
    for strategy, rules, previews, depth, beam in (
        ("dt10", "research", 2, 3, 1),
        ("dt10", "modern", 5, 3, 1),
        ("dt10", "modern", 0, 3, 1),
        ("dt10", "research", 1, 5, 200),
        ("dt10", "modern", 5, 6, 2000),
        ("attacker", "modern", 5, 7, 800),
        ("striker", "modern", 5, 6, 2000),
    ):
        models = [model_on(name, make_rules(rules, previews=previews)) for name in BOARDS]
        positions = [in_mid_game(model) for model in models]
        players = [
            TetrisAI(models[0], strategy, depth, beam=beam, **options)
            for options in ({"cache": False}, {}, {"threads": 2})
        ]
        rounds = [[seconds(partial(decide_each, ai, positions), 1) for ai in players] for _ in range(5)]
        uncached, cached, shared = (
            1000 * statistics.median(times) / len(positions) for times in zip(*rounds, strict=True)
        )
        name = f"{strategy}, {rules}, {previews} previews, depth {depth}"
        figures = f"{uncached:.2f} ms; cached {cached:.2f}; and on two threads {shared:.2f}"
        report(f"{name}, beam {beam}" if depth > 3 else name, f"{figures}: {cached / shared:.2f} times")


def cancelling():
    delays = []
    for number in range(40):
        model = BoardData("modern", seed=number, previews=number % 4)
        ai = TetrisAI(model, "neural", 7, beam=10_000, threads=1 + number % 2)

        def think(ai=ai):
            with suppress(SearchCancelledError):
                ai.decide()

        thread = threading.Thread(target=think)
        thread.start()
        time.sleep(0.2)
        delays.append(seconds(lambda ai=ai, thread=thread: (ai.cancel(), thread.join()), 1))
    report("cancel a search of depth 7, worst of 40", f"{1000 * max(delays):.1f} ms")


if __name__ == "__main__":
    run(depths, cache_and_threads, cancelling)
