"""Parts a replay's text into its header, its column names and its rows, however it was typed or saved."""

import csv
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import count
from typing import NamedTuple

from tetris_core.errors import InputError
from tetris_core.game.pieces import Piece
from tetris_core.rules import SOURCES
from tetris_core.text.decoding import numbered_lines, parse_whole, plain
from tetris_core.translation import tr
from tetris_lab.places import at_line
from tetris_lab.replay.header import STATE_KEYS, HeaderLine
from tetris_lab.replay.limits import ANY_REPLAY, MoveLimit
from tetris_lab.replay.writing import COLUMNS, FORMAT, tidy

BARE_COLUMNS = COLUMNS[:5]
OWN_KEYS = ("replay_format", "player", "comment", "ending", "moves")
_ENTRY = re.compile(r"[#＃]?\s*(\w+)\s*[:=：＝]\s*(.*)")
_HEADER_LENGTH = 20_000  # characters; no real one is longer
_PLAIN_MOVE = re.compile(r"\n\d{1,20},[IOTSZJL],")
_PLAIN_ROWS = re.compile(r"(?:\n[0-9][0-9A-Za-z_,+@]*+)++\s*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])\s*[,;\t]")
_ALIASES = {"rotation": "rot", "lines": "lines_cleared", "shape": "piece", "column": "x"}
PIECES = {piece.name: piece for piece in Piece} | {str(piece.value): piece for piece in Piece}


class Row(NamedTuple):
    line: int
    text: str

    @property
    def cells(self) -> list[str]:
        return _cells(self.text)


def own_number(own: dict[str, HeaderLine], key: str, origin: str) -> int:
    if key not in own:
        return 0
    with at_line(origin, own[key].line):
        return parse_whole(key, own[key].value)


def _cells(line: str) -> list[str]:
    delimiter = next((each for each in "\t;,|" if each in line), None)
    cells = [cell.strip(" \t\"'()[]") for cell in line.split(delimiter)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _unquoted(line: str) -> str:
    """A header line as it was before a spreadsheet saved it."""
    if line.startswith('"') and len(line) < csv.field_size_limit():
        delimiter = next((each for each in "\t;" if f'"{each}' in line), ",")
        line = delimiter.join(next(csv.reader([line], delimiter=delimiter)))
    return tidy(line)


def split_table(
    text: str, origin: str, limit: MoveLimit
) -> tuple[list[HeaderLine], Sequence[str], list[Row]]:
    lines = text.count("\n")
    if lines > limit.moves:  # rows as we write them can be counted without being read
        limit.check(sum(1 for _ in _PLAIN_MOVE.finditer(text)), origin)
    ANY_REPLAY.check(lines // 2, origin)  # a spreadsheet may have put a blank line after each
    entries: list[HeaderLine] = []
    columns: Sequence[str] = ()
    rows: list[Row] = []
    head, plain_rows = _part_plain_rows(text)
    for number, written in numbered_lines(head):
        line = plain(written).strip()
        if line.startswith("```"):
            continue
        is_comment = line.lstrip('"').startswith("#")
        if is_comment and _SPREADSHEET_ERROR.match(line):
            with at_line(origin, number):
                raise InputError(tr("a spreadsheet's error stands where a number should"))
        row = Row(number, line.partition("#")[0])
        cells = [] if is_comment else row.cells
        if cells and (rows or _is_meant_as_a_move(cells, bool(columns))):
            rows.append(row)
            limit.check(len(rows), origin)
            continue
        names = [re.sub(r"\W+", "_", cell.lower()) for cell in _cells(line.lstrip('"# '))]
        names = [_ALIASES.get(name, name) for name in names]
        if not rows and (entry := _header_line(number, written)):
            entries.append(entry)
            if entry.key == "replay_format":
                _check_format(entry, origin)
        elif {"piece", "x", "rot"} <= set(names) and not rows:
            columns = names
        elif cells and columns:
            rows.append(row)
        elif comment := _unquoted(written).lstrip("#＃ "):  # a title is kept too, so that no line is lost
            entries.append(HeaderLine(number, "comment", comment))
    limit.check(len(rows) + len(plain_rows), origin)
    rows += map(Row, count(head.count("\n") + 2), plain_rows)
    return (
        entries,
        columns or (COLUMNS if rows and len(rows[0].cells) == len(COLUMNS) else BARE_COLUMNS),
        rows,
    )


def _part_plain_rows(text: str) -> tuple[str, list[str]]:
    """The text to the end of its first row, and the other rows, if nothing in any of them needs mending."""
    first = _PLAIN_MOVE.search(text)
    if first is None or "\r" in text or not _PLAIN_ROWS.fullmatch(text, first.start()):
        return text, []
    first_row, *others = text[first.start() :].split()
    return f"{text[: first.start()]}\n{first_row}", others


def _header_line(number: int, written: str) -> HeaderLine | None:
    entry = _ENTRY.fullmatch(_unquoted(written))
    key = entry[1].lower() if entry else ""
    if not entry or key not in (*OWN_KEYS, *STATE_KEYS):
        return None
    if key in ("player", "comment"):
        return HeaderLine(number, key, entry[2])
    # "Source: my notebook" names no piece source, but "source: bga" is meant to.
    if key == "source" and not get_close_matches(entry[2][:50].lower(), SOURCES, 1, 0.6):
        return None
    return HeaderLine(number, key, plain(entry[2]))


def _is_meant_as_a_move(cells: list[str], below_column_names: bool) -> bool:
    """True of a row with a slip in it too, which must be refused and not taken for a title."""
    numbers = sum(bool(re.fullmatch(r"\d+(\.[\de+]*)?", cell)) for cell in cells)
    has_a_piece = len(cells) > 1 and cells[1].upper() in PIECES
    if cells[0][:1].isdigit():
        return below_column_names or has_a_piece or numbers >= 3
    return len(cells) >= len(BARE_COLUMNS) - 1 and numbers >= max(3, len(cells) // 2 + 1) - has_a_piece


def misspelt_keys(text: str, origin: str) -> Iterator[str]:
    """A warning for each header line that a slip in its key has made a comment."""
    keys = (*OWN_KEYS, *STATE_KEYS)
    for number, line in numbered_lines(text[:_HEADER_LENGTH]):
        entry = _ENTRY.fullmatch(line)
        if entry and entry[1].lower() not in keys:
            for meant in get_close_matches(entry[1][:50].lower(), keys, 1, 0.8):
                yield tr(
                    "{origin}, line {line}: {key!r} is taken as a comment. Did you mean {meant!r}?",
                    origin=origin,
                    line=number,
                    key=entry[1],
                    meant=meant,
                )


def _check_format(entry: HeaderLine, origin: str) -> None:
    if own_number({entry.key: entry}, entry.key, origin) > FORMAT:
        with at_line(origin, entry.line):
            raise InputError(
                tr(
                    "format {value} is newer than this program reads ({format}); upgrade Tetris AI",
                    value=entry.value,
                    format=FORMAT,
                )
            )


def named_cells(row: Row, columns: Sequence[str]) -> dict[str, str]:
    cells = row.cells
    needed = len(columns)
    if len(cells) != needed:
        raise InputError(
            tr(
                "the row has {count} columns; it needs {needed}: {names}",
                count=len(cells),
                needed=needed,
                names=", ".join(columns),
            )
        )
    return dict(zip(columns, cells, strict=True))
