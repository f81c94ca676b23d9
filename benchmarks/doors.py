"""Every way into the program, timed in a process of its own: python benchmarks/doors.py [WORD ...]

Each door is given the least input that it takes, a small one, and one ten times larger. The least shows the
cost of starting. What the other two cost beyond that should differ tenfold, and a row is flagged if time or
memory grows faster. Bytecode and kernels are cached first, unless --cold.
It needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SCALE = 10
TOO_STEEP = 1.5 * SCALE
NOISE_SECONDS = 0.05
NOISE_MEGABYTES = 5
LONGEST_HOLD = 0.1  # seconds for which the window may go without a tick
_MAXRSS_UNITS_A_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024


class Door(NamedTuple):
    name: str
    unit: str  # what its size counts
    least: int
    small: int
    command: str = ""  # for `tetris-lab`. Without one, the door is a function of inside_doors.py


QUICK = "--strategy dt10 --depth 1"
DOORS = (
    Door("help", "", 1, 0, "--help"),
    Door("analyze", "plans", 1, 200, "analyze ####..#### --rules modern --queue TIOLJS --depth 6 --beam {n}"),
    Door("pc", "solutions", 1, 100, "pc .......... --queue IOTSZJLIOTS --lines 4 --limit {n} --json"),
    Door("bench", "games", 1, 100_000, f"bench {QUICK} --height 4 --jobs 1 --games {{n}}"),
    Door("bench-json", "games", 1, 100_000, f"bench {QUICK} --height 4 --jobs 1 --games {{n}} --json"),
    Door("bench-long", "pieces", 1, 300_000, f"bench {QUICK} --games 1 --max-pieces {{n}}"),
    Door("compare", "games", 2, 20_000, "compare dt10 lee --depth 1 --height 4 --jobs 1 --games {n}"),
    Door("sweep", "weights", 2, 50, f"sweep holes {QUICK} --height 4 --jobs 1 --from -1 --to -{{n}}"),
    Door("arena", "games", 2, 10, "arena dt10 lee --depth 1 --max-pieces 50 --jobs 1 --games {n}"),
    Door("tune", "generations", 1, 5, "tune --depth 1 --height 4 --max-pieces 9 --jobs 1 --generations {n}"),
    Door("train", "steps", 1000, 10_000, "train --steps {n} --height 6"),
    Door("play", "pieces", 1, 3000, f"play {QUICK} --max-pieces {{n}} --out -"),
    Door("review", "moves", 1, 500, "review {replay} --strategy dellacherie"),
    Door("review-json", "moves", 1, 200, "review {replay} --strategy dellacherie --json"),
    Door("review-goal", "moves", 1, 20, "review {replay}"),
    Door("convert", "moves", 1, 1000, "convert {replay} --to fumen"),
    Door("convert-gif", "moves", 1, 2, "convert {replay} --to gif"),
    Door("tbp", "moves", 1, 500, "tbp --strategy dt10 --depth 2"),
    Door("perft", "", 1, 0, "perft TIO"),
    Door("python-import", "", 1, 0),
    Door("python-decide", "moves", 1, 500),
    Door("gym-step", "steps", 1, 20_000),
    Door("gym-frame", "frames", 1, 2000),
    Door("window", "past games", 1, 1000),
    Door("window-ai", "", 1, 0),
    Door("window-kernels", "", 1, 0),
    Door("view-play", "past games", 1, 1000),
    Door("view-search", "plans", 1, 200),
    Door("view-versus", "past games", 1, 1000),
    Door("view-train", "past games", 1, 1000),
    Door("view-review", "moves", 1, 20),
    Door("view-position", "pages", 1, 500),
    Door("view-lab", "runs", 1, 1000),
)


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    hold: float = 0.0  # the most CPU time between two ticks of the GUI thread


class Checkout:
    """A version of the program, and a folder for its inputs."""

    def __init__(self, root: Path, folder: str) -> None:
        self.root = root
        self._folder = Path(folder)
        defaults = {"QT_QPA_PLATFORM": "offscreen", "PYTHONPYCACHEPREFIX": folder}
        path = os.pathsep.join(filter(None, (str(root), os.environ.get("PYTHONPATH"))))
        self._environment = defaults | dict(os.environ) | {"PYTHONPATH": path}
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def cost(self, door: Door, size: int, cold: bool = False) -> Cost:
        needs_replay = "{replay}" in door.command or door.name in ("view-review", "view-position")
        replay = self._replay(size) if needs_replay else ""
        if not door.command:
            script = Path(__file__).with_name("inside_doors.py")
            cost, output = self._run([script, door.name.replace("-", "_"), str(size), replay], cold)
            return cost._replace(**json.loads(output.read_bytes() or "{}"))
        words = [word.format(n=size, replay=replay) for word in door.command.split()]
        typed = _bot_messages(size) if door.name == "tbp" else ()
        return self._run(["-m", "tetris_lab", *words], cold, typed)[0]

    def _replay(self, moves: int) -> Path:
        path = self._folder / f"{moves}.replay"
        if not path.exists():
            flags = f"{QUICK} --rules modern --mode practice --max-pieces {moves} --out"
            self._run(["-m", "tetris_lab", "play", *flags.split(), path])
        return path

    def _run(self, arguments: list, cold: bool = False, typed: Iterable[str] = ()) -> tuple[Cost, Path]:
        """Return a process's cost, and the file that has its output. Each starts in an empty home."""
        given, output, errors = (self._folder / name for name in ("stdin", "stdout", "stderr"))
        with given.open("w") as file:  # line by line, since a child's peak memory starts from this process's
            file.writelines(typed)
        with (
            tempfile.TemporaryDirectory() as home,
            given.open() as stdin,
            output.open("w") as stdout,
            errors.open("w") as stderr,
        ):
            streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
            environment = self._environment | {"TETRIS_AI_HOME": home}
            if cold:
                environment["TETRIS_AI_CACHE"] = home
            started = time.perf_counter()
            child = subprocess.Popen([sys.executable, *arguments], cwd=home, env=environment, **streams)
            _, child.returncode, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - started
        if child.returncode:
            raise ChildProcessError(errors.read_text().strip().rpartition("\n")[2])
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(wall, cpu, usage.ru_maxrss / _MAXRSS_UNITS_A_MEGABYTE), output


def _bot_messages(moves: int) -> Iterable[str]:
    board = [[None] * 10] * 40
    start = {"type": "start", "board": board, "queue": list("TIOLJS"), "hold": None}
    start |= {"combo": 0, "back_to_back": False}
    messages = [{"type": "rules"}, *[start, {"type": "suggest"}] * moves, {"type": "quit"}]
    return (json.dumps(message) + "\n" for message in messages)


def faults(least: Cost, small: Cost, large: Cost) -> list[str]:
    found = []
    for field, noise in (("cpu", NOISE_SECONDS), ("megabytes", NOISE_MEGABYTES)):
        start, once, tenfold = (getattr(cost, field) for cost in (least, small, large))
        if (growth := (tenfold - start) / max(once - start, noise)) > TOO_STEEP:
            found.append(f"{field} ×{growth:.0f}")
    if large.hold > LONGEST_HOLD:
        found.append("stalls")
    return found


def row(checkout: Checkout, door: Door, flags: argparse.Namespace) -> str:
    """Noise can only add to a time, so the start is the quickest of several, after one that fills caches."""
    checkout.cost(door, door.least)
    starts = [checkout.cost(door, door.least, flags.cold) for _ in range(1 if flags.cold else flags.repeats)]
    costs = [Cost(*map(min, zip(*starts, strict=True)))]
    size = ""
    if door.small and not flags.start:
        costs += [checkout.cost(door, door.small), checkout.cost(door, SCALE * door.small)]
        size = f"{door.small:,} {door.unit}"
    text = f"{size:<18}" + "".join(f"{wall:8.3f}{cpu:7.3f}{memory:5.0f}" for wall, cpu, memory, _ in costs)
    if costs[-1].hold:
        text += f"  held {1000 * costs[-1].hold:.0f} ms"
    if size and (found := faults(*costs)):
        text += f"  <- {', '.join(found)}"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", help="only the doors with this in their names")
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout, to time as well")
    parser.add_argument("--start", action="store_true", help="only the least input")
    parser.add_argument("--repeats", type=int, default=3, help="of the least input")
    parser.add_argument("--cold", action="store_true", help="only the least input, with no kernel compiled")
    flags = parser.parse_args()
    flags.start |= flags.cold
    doors = [door for door in DOORS if any(word in door.name for word in flags.words or [""])]
    if not doors:
        parser.error(f"no such door; choose from: {', '.join(door.name for door in DOORS)}")
    if flags.against and not (flags.against / "tetris_lab").is_dir():
        parser.error(f"{flags.against} is no checkout of Tetris AI")
    titles = ("least",) if flags.start else ("least", "small", "ten times that")
    print(" " * 34 + "".join(f"{title:>20}" for title in titles))
    print(f"{'door':<16}{'small input':<18}" + "  wall s  CPU s   MB" * len(titles))
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        checkouts = [Checkout(ROOT, ours)]
        if flags.against:
            checkouts.append(Checkout(flags.against.resolve(), theirs))
        for door in doors:
            for name, checkout in zip((door.name, "  the other"), checkouts, strict=False):
                try:
                    text = row(checkout, door, flags)
                except ChildProcessError as error:
                    text = f"FAILS: {error}"
                print(f"{name:<16}{text}", flush=True)


if __name__ == "__main__":
    main()
