"""A player's scores in BetaTetris's format: python benchmarks/nes.py [--games N] [--seed S] [--every-speed]

The games are those of `tetris-lab bench --rules nes` with the same flags. They run on one core.
"""

import argparse
import time

from timing import report

from tetris_core.rules import make_rules
from tetris_core.rules.frames import TIMELINES
from tetris_kernels.host.warm_up import compile_kernels
from tetris_kernels.specialization import specialization_for
from tetris_lab.measure.bench import summarise
from tetris_lab.measure.game_log import GameLog
from tetris_lab.measure.spec import BenchSpec, Task
from tetris_lab.measure.task_player import TaskPlayer
from tetris_lab.measure.wording import with_interval
from tetris_play.agents.config import make_player

PUBLISHED_HANDS = ((30, 0), (30, 18), (12, 21))  # taps a second, and frames to react


def measure(spec, games):
    player = TaskPlayer(in_own_process=True)
    player.play_task(Task(BenchSpec(spec.rules, spec.player, max_pieces=1), 0, 1))  # this loads the kernels
    started = time.process_time()
    outcomes = player.play_task(Task(spec, 0, games))
    summary = summarise(spec, GameLog(spec.rules, outcomes), time.process_time() - started)
    score = with_interval(summary["mean_score"], summary["score_ci95"])
    cpu_ms = 1000 / summary["pieces_per_second"]
    return f"{score}, {summary['tetris_rate']:.1%} tetrises, {cpu_ms:.2f} ms of CPU a move"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=lambda text: int(text, 0), default=0, help="that of the first game")
    parser.add_argument("--strategy", default="nes")
    parser.add_argument("--every-speed", action="store_true", help="add each tap speed, at 0 and 18 frames")
    given = parser.parse_args()
    every_speed = [(tap_hz, reaction) for tap_hz in TIMELINES for reaction in (0, 18) if given.every_speed]
    compile_kernels(specialization=specialization_for(make_rules("nes")))
    for tap_hz, reaction in dict.fromkeys([*PUBLISHED_HANDS, *every_speed]):
        rules = make_rules("nes", tap_hz=tap_hz, reaction_frames=reaction)
        spec = BenchSpec(rules, make_player(given.strategy), given.seed)
        report(f"{tap_hz} Hz, {reaction} frames", measure(spec, given.games))


if __name__ == "__main__":
    main()
