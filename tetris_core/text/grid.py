"""Finds the rows of a board in text, however another program draws them.

A line is stripped of its walls and brackets, and what is left is cut into cells: at its separators if that
gives a row's worth, and otherwise character by character.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.system.decoding import numbered_lines, plain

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
_BRACKETED = re.compile(
    rf"\[([^\[\],;'\"]{{{STANDARD_WIDTH}}})\]"
)  # walls, where a list would have separators
# A row with nothing in it passes for a border, which is no loss: it cannot lie under a filled one.
_BORDER = re.compile(r"```\w*|</?\w+>|\{\{PF(START|END).*|(?!.*\[\])[-_+=~:| ─-╿<>!\\/\[\](),]*")
_PADDING = re.compile(r"""[\s,;"]*""")  # a spreadsheet's blank row
_BETWEEN_LISTS = re.compile(r"(?<=[^\[])\],? ?\[(?!\])")
_DATA_FRAME_HEAD = re.compile(
    r"(?m)^[,;\t ]+0" + "".join(rf"[,;\t ]+{x}" for x in range(1, STANDARD_WIDTH)) + r"\s*$"
)
_INDEXED_ROW = re.compile(r"(?m)^[0-9]+(?:[,;\t]|[ ]++)(?=(?:[^,;\s]*(?:[,;\t]|[ ]++)){9}[^,;\s]*\r?$)")
_COLUMN_NAMES = ("0123456789", "1234567890", "12345678910", "ABCDEFGHIJ")


class TextLine(NamedTuple):
    number: int
    text: str  # as it was written
    cells: list[str]  # board letters, with whatever is no cell left as it is; none for a border
    numeric: bool = False


def grid_lines(text: str) -> list[TextLine]:
    """Return the lines that are not blank, up to one past the limit. Each row in a line counts as one."""
    lines = (
        TextLine(number, line, *_cells(symbols))
        for number, line in numbered_lines(_without_index(_unpacked(text)))
        if not _PADDING.fullmatch(line)
        for symbols in _rows_in(plain(line).upper().strip())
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


def _without_index(text: str) -> str:
    """Remove pandas's row numbers, and make a table's tabs commas, which keep blank cells at its edges."""
    if _DATA_FRAME_HEAD.search(text):
        text = _INDEXED_ROW.sub("", _DATA_FRAME_HEAD.sub("", text))
    return "\n".join(
        line.replace("\t", ",") if line.count("\t") == STANDARD_WIDTH - 1 else line
        for line in text.split("\n")
    )


def _rows_in(line: str) -> Iterator[list[str]]:
    if line.startswith("{{PFROW"):
        line = line.removesuffix("}}") + "|"
    if not line.startswith("```"):
        line = _WRAPPING.sub("", line)
    if _BORDER.fullmatch(line):
        yield []
    elif walled := (_WALLED.fullmatch(line) or _BRACKETED.fullmatch(line)):
        yield _between_walls(walled[1])
    else:
        for part in _BETWEEN_LISTS.split(line):
            bare = part.strip("[]() ,") if part.startswith(("[", "(")) or "]" in part else part
            symbols = _split(bare)
            joined_rows = (
                [_split(row.strip()) for row in bare.split(";") if row.strip()] if ";" in bare else []
            )
            if sum(len(row) == STANDARD_WIDTH for row in joined_rows) > 1:  # as MATLAB writes a matrix
                yield from joined_rows
            elif (
                len(symbols) > STANDARD_WIDTH
                and len(symbols) % STANDARD_WIDTH == 0
                and _is_list_of_rows(part)
            ):
                yield from (
                    symbols[start : start + STANDARD_WIDTH]
                    for start in range(0, len(symbols), STANDARD_WIDTH)
                )
            else:
                yield symbols


def _is_list_of_rows(line: str) -> bool:
    return all(len(word) == STANDARD_WIDTH for word in re.findall(r"""[^\s,;"'\[\]()]+""", line))


def _between_walls(inside: str) -> list[str]:
    """Return the cells. A space can be an empty one, and a cell can be two characters wide."""
    if "|" in inside:
        cells = [cell.strip() for cell in inside.split("|")]
        return cells[:STANDARD_WIDTH] if cells[STANDARD_WIDTH:] == [""] else cells
    if len(inside) == 2 * STANDARD_WIDTH + 1 and not inside[::2].strip():
        inside = inside[1:]
    if len(inside) in (2 * STANDARD_WIDTH - 1, 2 * STANDARD_WIDTH):
        pairs = (inside[start : start + 2].strip() for start in range(0, len(inside), 2))
        return [pair[:1] if len(set(pair)) == 1 else pair for pair in pairs]
    return [symbol.strip() for symbol in inside]


def _split(line: str) -> list[str]:
    for separator in (r"\t", ";", ",", r"\|", r"\s+"):
        cells = [cell.strip(" \"'") for cell in re.split(separator, line)]
        if (
            len(cells) >= STANDARD_WIDTH
            and not any(cells[STANDARD_WIDTH:])
            and len(cells[0]) != STANDARD_WIDTH
        ):
            return cells[:STANDARD_WIDTH]
    words = re.findall(r"""[^\s,;|"']+""", line)
    if (
        len(words) > 1
        and all(len(word) < STANDARD_WIDTH and _NUMBER.fullmatch(word) for word in words)
        and "." in line
    ):
        return words  # so that a row of 0. and 1. with one too few is not taken for a longer one
    return list("".join(words))


def _cells(symbols: list[str]) -> tuple[list[str], bool]:
    """Return the letters, and whether they were written as numbers."""
    if "".join(symbols) in _COLUMN_NAMES:
        return [], False
    written = [symbol for symbol in symbols if symbol not in _BLANK]
    if written and all(map(_NUMBER.fullmatch, written)):
        return ["#" if symbol not in _BLANK and float(symbol) else "." for symbol in symbols], True
    return ["." if symbol in _EMPTY else "#" if symbol in _FILLED else symbol for symbol in symbols], False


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
