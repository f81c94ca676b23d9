"""Results as tables, JSON or CSV. Names that users chose stay text in all three."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tetris_core.textfiles import csv_text, printable, write_atomically


def print_json(result: Any) -> None:
    print(json.dumps(result, allow_nan=False))


def print_table(header: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> None:
    table = Table(
        box=box.SIMPLE_HEAD if header else None, show_header=bool(header), show_edge=False, pad_edge=False
    )
    for title in header or ():
        table.add_column(Text(title), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def write_csv(path: Path | None, header: Sequence[str], rows: Iterable[Sequence[object]]) -> bool:
    """Write the file if one was asked for. Returns whether stdout is now taken."""
    if str(path) == "-":
        sys.stdout.write(csv_text(header, rows))
        return True
    if path:
        write_atomically(path, csv_text(header, rows))
    return False


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.1f}"


def with_interval(value: float, interval: Sequence[float]) -> str:
    return f"{number(value)} ({number(interval[0])} to {number(interval[1])})"
