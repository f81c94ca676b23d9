"""What the benchmarks share. Machines are noisy, so a time is the median of several."""

import os
import statistics
import subprocess
import sys
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# For a child process, so that a benchmark of starting up finds numba unloaded.
_NAME_THE_CPU = """
from llvmlite.binding import get_host_cpu_name
from tetris_kernels.jit.target import instruction_set
print(f"CPU: {get_host_cpu_name()}. The kernels are compiled for {instruction_set()}.")
"""


def seconds(work, repeats=5):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def cpu_seconds(work, prepare, repeats=7):
    """The least CPU time of `work(prepare())`, less that of `prepare`. Noise can only add to a time."""
    times = []
    for _ in range(repeats):
        prepared = prepare()
        started = time.process_time()
        work(prepared)
        times.append(time.process_time() - started)
    return min(times)


def report(name, figure):
    print(f"{name:<58}{figure}", flush=True)


def run(*benchmarks):
    """Those named on the command line, or all."""
    by_name = {benchmark.__name__: benchmark for benchmark in benchmarks}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"no benchmark {unknown.pop()}; choose from: {', '.join(by_name)}")
    subprocess.run([sys.executable, "-c", _NAME_THE_CPU], check=True)
    for name in sys.argv[1:] or by_name:
        by_name[name]()
