"""Board text: a row a line, top row first."""

import re
from collections.abc import Iterable

from tetris_core.errors import InputError
from tetris_core.game.pieces import ROWS, WIDTH
from tetris_core.game.well import EMPTY, LETTERS
from tetris_core.text.decoding import numbered_lines
from tetris_core.translation import tr

_SEPARATORS = re.compile(r"""[\s,;|"']""")


def parse_board(text: str, height: int = ROWS, source: str = "") -> bytes:
    """Read board text into cells. A title or column numbers above the rows are skipped."""
    rows = [(n, row) for n, line in numbered_lines(text) if (row := _SEPARATORS.sub("", line).upper())]
    first_row = next((i for i, (_, row) in enumerate(rows) if _looks_like_a_row(row)), 0)
    return board_from_rows(rows[first_row:], height, source or tr("the board"))


def _looks_like_a_row(line: str) -> bool:
    """True of a row with a slip in it too, which must be refused rather than skipped as a title."""
    strangers = sum(letter not in LETTERS for letter in line)
    if len(line) == WIDTH and strangers == 0:
        return True
    return 2 * sum(letter in ".#" for letter in line) >= len(line) or ("." in line and strangers <= 1)


def board_from_rows(rows: Iterable[tuple[int, str]], height: int, source: str) -> bytes:
    """Cells from (line number, row) pairs, top row first."""
    kept: list[tuple[int, bytes]] = []
    for number, row in rows:
        place = tr("{source}, line {line}", source=source, line=number)
        for column, letter in enumerate(row, 1):
            if letter not in LETTERS:
                raise InputError(
                    tr(
                        "{place}: cell {column} is {letter!r}; "
                        "write '.' for empty, '#' or a piece letter for filled",
                        place=place,
                        column=column,
                        letter=letter,
                    )
                )
        if len(row) != WIDTH:
            raise InputError(
                tr(
                    "{place}: the row is {width} cells wide; make it {wanted}",
                    place=place,
                    width=len(row),
                    wanted=WIDTH,
                )
            )
        if "." not in row:
            raise InputError(
                tr("{place}: the row is full and would have cleared; empty a cell or remove it", place=place)
            )
        if kept or row.strip("."):
            kept.append((number, bytes(LETTERS.index(letter) for letter in row)))
    if len(kept) > height:
        raise InputError(
            tr(
                "{source}, line {line}: the stack is {rows} rows tall and the well only {height}; "
                "remove rows or raise the height",
                source=source,
                line=kept[0][0],
                rows=len(kept),
                height=height,
            )
        )
    return b"".join(row for _, row in reversed(kept)).ljust(len(EMPTY), b"\0")
