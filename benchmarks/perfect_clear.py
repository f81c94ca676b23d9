"""The perfect-clear solver, in CPU time on one thread. Nothing is kept from one search to the next."""

import json
import random
import statistics
import time
from pathlib import Path

from timing import report, run

from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import Well
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_lab.perfect.coverage import find_cover, find_paths, find_setups
from tetris_lab.perfect.coverage_report import paths_fumen
from tetris_lab.perfect.drawings import drawings_in, read_shape
from tetris_lab.perfect.minimal import smallest_cover
from tetris_play.agents.perfect_clears import find_perfect_clears, solve_pattern

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference" / "perfect-clears.jsonl"
RULES = make_rules("modern")
OPENER = ["###.....##", "###....###", "###...####", "###....###"]


def cpu_ms(work, *arguments):
    started = time.thread_time()
    work(*arguments)
    return 1000 * (time.thread_time() - started)


def positions(count, pieces, rows=()):
    """With queues from shuffled bags."""
    rng = random.Random(0)
    for _ in range(count):
        bags = rng.sample(list(Piece), 7) + rng.sample(list(Piece), 7)
        seen = Snapshot(RULES, Well.from_rows(*rows).stack, None, tuple(bags[:pieces]))
        yield seen._replace(active=seen.spawned(bags[0]))


def judge(board, pattern, lines, hold=True):
    *_, result = solve_pattern(Well.from_rows(*board).stack, pattern, RULES, lines, hold=hold)
    return result


def reference():
    """Patterns whose results solution-finder gave. Each is checked, which also warms up."""
    if not REFERENCE.exists():
        report("reference patterns", "skipped: no reference data")
        return
    rows = [json.loads(line) for line in REFERENCE.read_text().splitlines()]
    total = 0
    for row in rows:
        question = (row["board"], row["pattern"], row["lines"], row["hold"])
        result = judge(*question)
        assert (result.solved, result.queues) == (row["solved"], row["queues"]), row
        total += statistics.median(cpu_ms(judge, *question) for _ in range(5))
    report(
        f"{len(rows)} reference patterns, {sum(row['queues'] for row in rows):,} queues", f"{total:.1f} ms"
    )


def empty_board():
    for name, count, limit in (("one solution", 1000, 1), ("every solution", 20, None)):
        times = [cpu_ms(find_perfect_clears, seen, 4, limit) for seen in positions(count, 11)]
        figure = f"mean {statistics.mean(times):.2f} ms, worst {max(times):.1f} ms"
        report(f"4 lines from empty, 11 pieces, {name}, {count} queues", figure)


def in_play():
    """What the window asks at each piece."""
    boards = {"a hopeless board": ["#########."] * 8, "6 pieces from a clear": ["####......"] * 4}
    for name, rows in boards.items():
        times = [cpu_ms(find_perfect_clears, seen, None, 1) for seen in positions(500, 7, rows)]
        report(f"7 pieces in view, {name}", f"mean {1000 * statistics.mean(times):.0f} µs")


def open_patterns():
    for width, pattern in ((3, "*p7,*"), (2, "*p7,*p2")):
        board = [("#" * width).ljust(10, ".")] * 4
        report(f"{pattern} on {10 - width} empty columns", f"{cpu_ms(judge, board, pattern, 4):.0f} ms")


def every_height():
    """A million queues. Those that fail in four lines are tried in six."""
    report("*p7,*p3 on the opener, 4 and 6 lines", f"{cpu_ms(judge, OPENER, '*p7,*p3', None) / 1000:.2f} s")


def cells_of(board):
    return bytes(Well.from_rows(*board).cells)


def listed(find, *arguments):
    """All that solution-finder gives too: the solutions, their shares and their fumen."""
    *_, coverage = find(*arguments)
    coverage.saves()
    return coverage, paths_fumen(coverage, range(len(coverage.paths)))


def report_listing(name, find, *arguments):
    coverage, fumen = listed(find, *arguments)
    listing = statistics.median(cpu_ms(listed, find, *arguments) for _ in range(5))
    started = time.process_time()
    minimal = smallest_cover(coverage.covers)
    choosing = 1000 * (time.process_time() - started)
    size = f"{len(minimal.places)}{'' if minimal.proven else ', not proven'}"
    report(
        f"{name}, {len(coverage.paths):,} solutions",
        f"{listing:.1f} ms; smallest set ({size}) {choosing:.1f} ms",
    )
    return fumen


def paths():
    report_listing("paths of I,*p4 on the opener", find_paths, cells_of(OPENER), "I,*p4", RULES, 4)
    for width, pattern in ((4, "*p7"), (3, "*p7,*")):
        board = cells_of([("#" * width).ljust(10, ".")] * 4)
        report_listing(
            f"paths of {pattern} on {10 - width} empty columns", find_paths, board, pattern, RULES, 4
        )


def setup_and_cover():
    board, shape = read_shape(cells_of(["OOOOOOO..."] * 2 + ["IIIIIII..."] * 2), margin=[Piece.O])
    fumen = report_listing("setup of 14 cells with a margin", find_setups, board, shape, "*p7", RULES)
    report_listing("cover of their fumen", lambda: find_cover(drawings_in(fumen, "it"), "*p7", RULES))


if __name__ == "__main__":
    find_perfect_clears(next(positions(1, 11)), limit=1)  # loads the kernels
    run(reference, empty_board, in_play, open_patterns, every_height, paths, setup_and_cover)
