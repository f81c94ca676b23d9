"""Results as tables, JSON or CSV. Names that users chose stay text in all three."""

import csv
import io
import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from tetris_core.translation import join_phrases, tr, tr_count
from tetris_lab.cli.options import Flags
from tetris_lab.cli.saving import STDOUT, save
from tetris_lab.measure.charts import Chart, chart_picture

_BATCH = 200  # items of a long list that are encoded at once


def print_json(result: Any) -> None:
    """Print it on one line. Any iterable that is no list is written as one, without being held whole."""
    marker = os.urandom(16).hex()
    streams = []

    def set_aside(items: Iterable[Any]) -> str:
        streams.append(iter(items))
        return marker

    text, *between = json.dumps(result, allow_nan=False, default=set_aside).split(f'"{marker}"')
    sys.stdout.write(text)
    for items, text in zip(streams, between, strict=True):
        sys.stdout.write("[")
        separator = ""
        while batch := list(islice(items, _BATCH)):
            sys.stdout.write(separator + json.dumps(batch, allow_nan=False)[1:-1])
            separator = ", "
        sys.stdout.write("]" + text)
    sys.stdout.write("\n")


def deliver(
    flags: Flags,
    result: Any,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    chart: Chart | None = None,
) -> bool:
    """Write the JSON, CSV and chart that the flags ask for. Returns whether stdout is free for a table."""
    csv_to_stdout = flags.csv == STDOUT
    if flags.csv and not csv_to_stdout:  # the files first, in case stdout fails
        save(flags, flags.csv, csv_text(columns, rows))
    if chart and flags.plot:
        save(flags, flags.plot, chart_picture(chart, flags.plot.suffix))
    if flags.json:
        print_json(result)
    if csv_to_stdout:
        sys.stdout.write(csv_text(columns, rows))
    return not flags.json and not csv_to_stdout


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""

    def cell(value: object) -> object:
        formula = isinstance(value, str) and (
            value.lstrip()[:1] in tuple("=+-@") or value[:1] in ("\t", "\r")
        )
        return f"'{value}" if formula else value

    text = io.StringIO()
    csv.writer(text).writerows([cell(value) for value in row] for row in chain([header], rows))
    return text.getvalue()


def totals_text(game: Mapping[str, Any]) -> str:
    """A game's pieces, lines and score."""
    return join_phrases(
        (
            tr_count("{count:,} piece", "{count:,} pieces", game["pieces"]),
            tr_count("{count:,} line", "{count:,} lines", game["lines"]),
            tr("score {score:,}", score=game["score"]),
        )
    )
