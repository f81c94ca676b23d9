"""Finds the rows of a board in text, however another program draws them.

A line is stripped of its walls and brackets, and what is left is cut into cells: at its separators if that
gives a row's worth, and otherwise character by character.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from statistics import fmean
from string import ascii_uppercase
from typing import NamedTuple

from tetris_core.rules.pieces import Piece
from tetris_core.system.decoding import normalized, numbered_lines

MAX_LINES = 2000  # with its remarks; indented JSON takes 12 for a row

_EMPTY = frozenset(["", "FALSE", "NONE", "NULL", "NAN", *"._-·□░▫○"])
_FILLED = frozenset(["TRUE", "[]", *"#XG@*■█▓▒▪●🟥🟧🟨🟩🟦🟪🟫"])
_BLANK = ("", "NAN")  # among numbers
_BLACK = "⬛"
_WHITE = "⬜"
_NUMBER = re.compile(r"[0-9]+(\.[0-9]*)?(E[-+][0-9]+)?")

# NumPy's `array(`, the wikis' `{{pfrow` and Markdown's quotes and code marks.
_WRAPPING = re.compile(r"^> |^(ARRAY|TENSOR)\(|,? ?(SHAPE=\(|DTYPE=).*|^\{\{PFROW|^`|`$")
_WALLED = re.compile(r"[0-9: ]*(?:<!|[|│║┃])(.*)(?:!>|[|│║┃])[0-9 ]*")
_BRACKETED = re.compile(r"\[([^\[\],;'\"]+)\]")  # walls, where a list would have separators
# A row with nothing in it passes for a border, which is no loss: it cannot lie under a filled one.
_BORDER = re.compile(r"```\w*|</?\w+>|\{\{PF(START|END).*|(?!.*\[\])[-_+=~:| ─-╿<>!\\/\[\](),]*")
_PADDING = re.compile(r"""[\s,;"]*""")  # a spreadsheet's blank row
_BETWEEN_LISTS = re.compile(r"(?<=[^\[])\],? ?\[(?!\])")
_WORD = re.compile(r"""[^\s,;|"']+""")
_LIST_ITEM = re.compile(r"""[^\s,;"'\[\]()]+""")
_GAP = r"(?:[,;\t]|[ ]++)"  # between two cells of a table
_TABLE_CELL = r"[^,;\s]*"


class TextLine(NamedTuple):
    number: int
    text: str  # as it was written
    cells: list[str]  # board letters, with whatever is no cell left as it is; none for a border
    numeric: bool = False


def grid_lines(text: str, width: int) -> list[TextLine]:
    """Return the lines that are not blank, up to one past the limit. Each row in a line counts as one."""
    lines = (
        TextLine(number, line, *_cells(symbols, width))
        for number, line in numbered_lines(_without_index(_unpacked(text), width))
        if not _PADDING.fullmatch(line)
        for symbols in _rows_in(normalized(line).upper().strip(), width)
    )
    return _with_squares_named(list(islice(lines, MAX_LINES + 1)))


def _unpacked(text: str) -> str:
    """Return a board in JSON as a row a line, and any other text as it is."""
    if text.lstrip()[:1] in ("[", "{"):
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
            value = value.get("board", value) if isinstance(value, dict) else value
            if isinstance(value, list):
                return "\n".join(row if isinstance(row, str) else json.dumps(row) for row in value)
            return value if isinstance(value, str) else text
    return text


def _without_index(text: str, width: int) -> str:
    """Remove pandas's row numbers, and make a table's tabs commas, which keep blank cells at its edges."""
    column_numbers = "".join(rf"[,;\t ]+{x}" for x in range(width))
    text, is_data_frame = re.subn(rf"(?m)^{column_numbers}\s*$", "", text)
    if is_data_frame:
        row = rf"(?:{_TABLE_CELL}{_GAP}){{{width - 1}}}{_TABLE_CELL}"
        text = re.sub(rf"(?m)^[0-9]+{_GAP}(?={row}\r?$)", "", text)
    lines = text.split("\n")
    return "\n".join(line.replace("\t", ",") if line.count("\t") == width - 1 else line for line in lines)


def _rows_in(line: str, width: int) -> Iterator[list[str]]:
    if line.startswith("{{PFROW"):
        line = line.removesuffix("}}") + "|"
    if not line.startswith("```"):
        line = _WRAPPING.sub("", line)
    if _BORDER.fullmatch(line):
        yield []
    elif walled := _WALLED.fullmatch(line) or (len(line) == width + 2 and _BRACKETED.fullmatch(line)):
        yield _between_walls(walled[1], width)
    else:
        for part in _BETWEEN_LISTS.split(line):
            bare = part.strip("[]() ,") if part.startswith(("[", "(")) or "]" in part else part
            joined = [_split(row.strip(), width) for row in bare.split(";") if ";" in bare and row.strip()]
            symbols = _split(bare, width)
            if sum(len(row) == width for row in joined) > 1:  # as MATLAB writes a matrix
                yield from joined
            elif len(symbols) > width and _is_list_of_rows(part, width) and not len(symbols) % width:
                yield from (symbols[start : start + width] for start in range(0, len(symbols), width))
            else:
                yield symbols


def _is_list_of_rows(line: str, width: int) -> bool:
    return all(len(word) == width for word in _LIST_ITEM.findall(line))


def _between_walls(inside: str, width: int) -> list[str]:
    """Return the cells. A space can be an empty one, and a cell can be two characters wide."""
    if "|" in inside:
        cells = [cell.strip() for cell in inside.split("|")]
        return cells[:width] if cells[width:] == [""] else cells
    if len(inside) == 2 * width + 1 and not inside[::2].strip():
        inside = inside[1:]
    if len(inside) in (2 * width - 1, 2 * width):
        pairs = (inside[start : start + 2].strip() for start in range(0, len(inside), 2))
        return [pair[:1] if len(set(pair)) == 1 else pair for pair in pairs]
    return [symbol.strip() for symbol in inside]


def _split(line: str, width: int) -> list[str]:
    for separator in (r"\t", ";", ",", r"\|", r"\s+"):
        cells = [cell.strip(" \"'") for cell in re.split(separator, line)]
        if len(cells) >= width and not any(cells[width:]) and len(cells[0]) != width:
            return cells[:width]
    words = _WORD.findall(line)
    if (
        len(words) > 1
        and "." in line
        and all(len(word) < width and _NUMBER.fullmatch(word) for word in words)
    ):
        return words  # so that a row of 0. and 1. with one too few is not taken for a longer one
    return list("".join(words))


def _cells(symbols: list[str], width: int) -> tuple[list[str], bool]:
    """Return the letters, and whether they were written as numbers."""
    if "".join(symbols) in _column_names(width):
        return [], False
    written = [symbol for symbol in symbols if symbol not in _BLANK]
    if written and all(map(_NUMBER.fullmatch, written)):
        return ["#" if symbol not in _BLANK and float(symbol) else "." for symbol in symbols], True
    return ["." if symbol in _EMPTY else "#" if symbol in _FILLED else symbol for symbol in symbols], False


@cache
def _column_names(width: int) -> set[str]:
    """Return the ways to head the columns: by letters, or by numbers from 0 or 1, whole or as one digit."""
    runs = (range(width), range(1, width + 1))
    numbers = {"".join(str(x % wrap) for x in run) for run in runs for wrap in (10, 100)}
    return {*numbers, ascii_uppercase[:width]}


def _with_squares_named(lines: list[TextLine]) -> list[TextLine]:
    """Turn black and white squares into letters. Where a board has both, the empty one lies higher."""
    depths = {
        square: [depth for depth, line in enumerate(lines) for cell in line.cells if cell == square]
        for square in (_BLACK, _WHITE)
    }
    drawn = [square for square in depths if depths[square]]
    if not drawn:
        return lines
    names = dict.fromkeys(drawn, "#") | {min(drawn, key=lambda square: fmean(depths[square])): "."}
    return [line._replace(cells=[names.get(cell, cell) for cell in line.cells]) for line in lines]


def is_cell(symbol: str) -> bool:
    return symbol in (".", "#") or symbol in Piece.__members__
