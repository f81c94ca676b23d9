"""The three tuning methods against each other, each with its defaults: python benchmarks/tuning.py CHART"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import report

from tetris_lab.learn.tuning.config import METHOD_TITLES
from tetris_lab.measure.charts import Chart, Series, chart_picture
from tetris_lab.measure.wording import with_interval


def lab(arguments, folder):
    command = [
        sys.executable,
        "-m",
        "tetris_lab",
        *arguments.split(),
        "--height",
        "10",
        "--depth",
        "1",
        "--json",
    ]
    return json.loads(subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL))


if __name__ == "__main__":
    chart = Path(sys.argv[1])
    curves = []
    for method, title in METHOD_TITLES.items():
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            history = lab(f"tune --method {method}", folder)["history"]
            took = time.perf_counter() - started
            fresh = lab("bench --strategy tuned.toml --games 1000 --seed 1", folder)
        report(f"{title}, {took:.0f} s", f"{with_interval(fresh['mean_lines'], fresh['ci95'])} lines")
        curves.append(
            Series(title, [each["pieces"] / 1e6 for each in history], [each["mean"] for each in history])
        )
    picture = chart_picture(
        Chart("Millions of pieces played", "Mean lines of a generation", curves), chart.suffix
    )
    chart.write_bytes(picture)
