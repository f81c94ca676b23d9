"""The CPU time that a puzzle takes to make, and how many of an easy one's first moves can still win."""

import argparse
import statistics
import time

from tetris_drills.puzzles import KINDS, LEVELS, LineSearch, Puzzle, make_puzzle

NO_LIMIT = 10**9


def winning_share(puzzle: Puzzle) -> float:
    """Of the first moves that do not lose at a glance."""
    search = LineSearch(puzzle.objective, puzzle.state.rules, NO_LIMIT)
    positions = [after for _, after in search.moves(puzzle.start)]
    return statistics.fmean(search.solve(position) is not None for position in positions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = range(parser.parse_args().seeds)
    for kind in KINDS:
        for level in LEVELS:
            puzzles = []
            seconds = []
            for seed in seeds:
                started = time.process_time()
                puzzles.append(make_puzzle(kind, level, seed))
                seconds.append(time.process_time() - started)
            line = f"{kind:14} {level:7} mean {statistics.fmean(seconds):.2f} s, longest {max(seconds):.2f} s"
            if level == "easy":
                line += f"; {statistics.fmean(map(winning_share, puzzles)):.0%} of first moves win"
            print(line, flush=True)


if __name__ == "__main__":
    main()
