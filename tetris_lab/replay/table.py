"""Splits a replay's text into its header, its column names and its rows, however it was typed or saved."""

import csv
import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import count, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from tetris_core.errors import InputError, unknown
from tetris_core.rules.randomizers import RANDOMIZERS
from tetris_core.system.decoding import at_line, normalized, numbered_lines, passed_over
from tetris_core.translation import tr, translatable
from tetris_lab.replay.header import STATE_KEYS, HeaderLine, format_in
from tetris_lab.replay.notation import PIECES
from tetris_lab.replay.record import MoveLimit
from tetris_lab.replay.writing import COLUMNS, tidy

BARE_COLUMNS = COLUMNS[:5]
_ENTRY = re.compile(r"[#＃]?\s*(\w+)\s*[:=：＝]\s*(.*)")
_KEYS = ("player", "comment", "ending", "moves", *STATE_KEYS)
_TOTALS = ("pieces", "lines", "score", "attack", "combo", "time_ms")  # keys that a typed summary has too
_KNOWN_COLUMNS = (*COLUMNS, "received", "presses", "gap")
_NEEDED_COLUMNS = ("piece", "x", "rot")
_FEWEST_NUMBERS = 3  # in a move with one slip: it has four, beside its piece
_ALIKE = 0.8  # difflib's ratio, from which a word is a misspelt key or column
_ALIKE_SOURCE = 0.6  # lower, since names such as "bag" are short
_LONGEST_NAME = 50  # characters that are compared
_MOST_HEADER_LINES = 1000  # that are searched for misspelt keys
# Rows as we write them, which need no tidying: the start of one, and any number of whole ones.
_CLEAN_MOVE = re.compile(r"\n\d{1,20},[IOTSZJL],")
_CLEAN_ROWS = re.compile(r"(?:\n[0-9][0-9A-Za-z_,+@]*+)++\s*")
_NUMBER = re.compile(r"\d+(\.[\de+]*)?")  # also as numpy.savetxt writes one
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])\s*[,;\t]")
_ALIASES = {"rotation": "rot", "lines": "lines_cleared", "shape": "piece", "column": "x"}


class TableRow(NamedTuple):
    line: int
    text: str
    is_clean: bool = False  # as we write it: commas, and nothing to strip

    @property
    def cells(self) -> list[str]:
        return self.text.rstrip(",").split(",") if self.is_clean else _cells(self.text)


def _cells(line: str) -> list[str]:
    delimiter = next((each for each in "\t;,|" if each in line), None)
    cells = [cell.strip(" \t\"'()[]") for cell in line.split(delimiter)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _unquoted(line: str) -> str:
    """Return a header line as it was before a spreadsheet saved it."""
    if line.startswith('"') and len(line) < csv.field_size_limit():
        delimiter = next((each for each in "\t;" if f'"{each}' in line), ",")
        line = delimiter.join(next(csv.reader([line], delimiter=delimiter)))
    return tidy(line)


def split_table(
    text: str, origin: str, limit: MoveLimit
) -> tuple[list[HeaderLine], Sequence[str], list[TableRow], list[str]]:
    """Return the header's lines, the names of the columns, the rows, and warnings."""
    lines = text.count("\n")
    if lines > limit.moves:  # rows as we write them can be counted without being read
        limit.check(sum(1 for _ in _CLEAN_MOVE.finditer(text)), origin)
    MoveLimit().check(lines // 2, origin)  # a spreadsheet may have put a blank line after each
    entries: list[HeaderLine] = []
    columns: Sequence[str] = ()
    rows: list[TableRow] = []
    warnings: list[str] = []
    remarks: list[tuple[int, str]] = []
    head, clean_rows = _split_off_clean_rows(text)
    for number, written in numbered_lines(head):
        line = normalized(written).strip()
        if line.startswith("```"):
            continue
        is_comment = line.lstrip('"').startswith("#")
        if is_comment and _SPREADSHEET_ERROR.match(line):
            with at_line(origin, number):
                raise InputError(tr("a spreadsheet's error stands where a number should"))
        row = TableRow(number, line.partition("#")[0])
        cells = [] if is_comment else row.cells
        if cells and (rows or _is_meant_as_a_move(cells, bool(columns))):
            rows.append(row)
            limit.check(len(rows), origin)
            continue
        names = [re.sub(r"\W+", "_", cell.lower()) for cell in _cells(line.lstrip('"# '))]
        names = [_ALIASES.get(name, name) for name in names]
        entry = _header_line(number, written)
        if entry and not rows and (is_comment or entry.key not in _TOTALS):
            entries.append(entry)
            if entry.key == "replay_format":
                format_in(entry, origin)  # a newer format is refused before its columns are
        elif not rows and _is_heading(names):
            columns = names
            warnings += _check_columns(names, origin, number)
        elif cells and columns and not entry:
            rows.append(row)
        elif comment := _unquoted(written).lstrip("#＃ "):  # a title is kept too, so that no line is lost
            entries.append(HeaderLine(number, "comment", comment))
            if number <= _MOST_HEADER_LINES and (misspelt := _misspelt_key(comment, origin, number)):
                warnings.append(misspelt)
            elif entry or not is_comment:
                remarks.append((number, comment))
    limit.check(len(rows) + len(clean_rows), origin)
    rows += map(TableRow, count(head.count("\n") + 2), clean_rows, repeat(True))
    columns = columns or (COLUMNS if rows and len(rows[0].cells) == len(COLUMNS) else BARE_COLUMNS)
    if not _may_start_mid_game(entries, columns, rows):
        for index, (number, key, value) in enumerate(entries):
            if key in _TOTALS:
                entries[index] = HeaderLine(number, "comment", f"{key}: {value}")
                remarks.append((number, entries[index].value))
    return entries, columns, rows, [*warnings, *passed_over(origin, sorted(remarks))]


def _may_start_mid_game(
    entries: Sequence[HeaderLine], columns: Sequence[str], rows: Sequence[TableRow]
) -> bool:
    """Return whether totals in the header are those at the start. If not, they sum up the game."""
    keys = [entry.key for entry in entries if entry.key in ("replay_format", *_TOTALS)]
    if keys[:1] == ["replay_format"]:  # a recording, with no summary typed above it
        return True
    first_row = dict(zip(columns, rows[0].cells if rows else (), strict=False))
    frame = first_row.get("frame", "")
    return frame.isdigit() and frame not in ("0", "1")  # a whole game is numbered from either


def _is_heading(names: Sequence[str]) -> bool:
    """Return whether the words name the columns, even if one of them is misspelt."""
    known = set(names) & set(_KNOWN_COLUMNS)
    all_but_one = len(known) >= len(names) - 1 and len(known) >= len(_NEEDED_COLUMNS)
    return all_but_one or known.issuperset(_NEEDED_COLUMNS)


def _check_columns(names: Sequence[str], origin: str, line: int) -> list[str]:
    """Refuse a column that is misspelt, missing or given twice. Returns a warning if others are ignored."""
    absent = [name for name in _KNOWN_COLUMNS if name not in names]
    others = [name[:_LONGEST_NAME] for name in names if name and name not in _KNOWN_COLUMNS]
    with at_line(origin, line):
        for name in others:
            if get_close_matches(name, absent, 1, _ALIKE):
                raise InputError(unknown(tr("column"), name, absent))
        for name in _KNOWN_COLUMNS:
            if names.count(name) > 1:
                raise InputError(tr("{key} is given twice; remove one", key=name))
            if name in _NEEDED_COLUMNS and name in absent:
                raise InputError(tr("there is no column named {name}", name=name))
    warning = translatable("{origin}, line {line}: these columns are unknown, and are ignored: {names}")
    return [tr(warning, origin=origin, line=line, names=", ".join(others))] if others else []


def _split_off_clean_rows(text: str) -> tuple[str, list[str]]:
    """Return the text up to its second row, and the other rows, if all are written as we write them."""
    first = _CLEAN_MOVE.search(text)
    if first is None or "\r" in text or not _CLEAN_ROWS.fullmatch(text, first.start()):
        return text, []
    first_row, *others = text[first.start() :].split()
    return f"{text[: first.start()]}\n{first_row}", others


def _header_line(number: int, written: str) -> HeaderLine | None:
    entry = _ENTRY.fullmatch(_unquoted(written))
    key = entry[1].lower() if entry else ""
    if not entry or key not in _KEYS:
        return None
    if key in ("player", "comment"):
        return HeaderLine(number, key, entry[2])
    # "Source: my notebook" names no piece source, but "source: bga" is meant to.
    if key == "source" and not get_close_matches(
        entry[2][:_LONGEST_NAME].lower(), RANDOMIZERS, 1, _ALIKE_SOURCE
    ):
        return None
    return HeaderLine(number, key, normalized(entry[2]))


def _is_meant_as_a_move(cells: list[str], below_column_names: bool) -> bool:
    """Return whether the cells are a move, be it a faulty one, which must not be taken for a title."""
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    has_a_piece = len(cells) > 1 and cells[1].upper() in PIECES
    if cells[0][:1].isdigit():
        return below_column_names or has_a_piece or numbers >= _FEWEST_NUMBERS
    lacks_a_cell_at_most = len(cells) >= len(BARE_COLUMNS) - 1
    sound_cells = numbers + has_a_piece
    is_mostly_sound = 2 * sound_cells > len(cells)
    return lacks_a_cell_at_most and sound_cells >= _FEWEST_NUMBERS and is_mostly_sound


def _misspelt_key(comment: str, origin: str, line: int) -> str:
    """Return a warning if a slip in its key has made a comment of a header line, or else ""."""
    entry = _ENTRY.fullmatch(comment)
    if not entry or entry[1].lower() in _KEYS:
        return ""
    for meant in get_close_matches(entry[1][:_LONGEST_NAME].lower(), _KEYS, 1, _ALIKE):
        return tr(
            "{origin}, line {line}: {key!r} is taken as a comment. Did you mean {meant!r}?",
            origin=origin,
            line=line,
            key=entry[1],
            meant=meant,
        )
    return ""


def cell_reader(columns: Sequence[str]) -> Callable[[TableRow], tuple[Any, ...]]:
    """Return a function from a row to its cells in the order of `_KNOWN_COLUMNS`; None where absent."""
    indexes = [columns.index(name) if name in columns else -1 for name in _KNOWN_COLUMNS]
    pick: Callable[[list[Any]], tuple[Any, ...]] = itemgetter(*indexes)

    def read(row: TableRow) -> tuple[Any, ...]:
        cells = row.cells
        if len(cells) != len(columns):
            raise InputError(
                tr(
                    "the row has {count} columns; it needs {needed}: {names}",
                    count=len(cells),
                    needed=len(columns),
                    names=", ".join(columns),
                )
            )
        return pick([*cells, None])

    return read
