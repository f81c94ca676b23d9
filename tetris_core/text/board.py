"""Board text: a row a line, top row first."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from tetris_core.errors import InputError, warn
from tetris_core.game.well import LETTERS, empty_cells, without_full_rows
from tetris_core.rules import Rules
from tetris_core.rules.pieces import ROWS, STANDARD_WIDTH
from tetris_core.system.decoding import at_line, passed_over
from tetris_core.text.grid import MAX_LINES, TextLine, grid_lines, is_cell
from tetris_core.text.stackrabbit import Request, is_request, read_request
from tetris_core.translation import tr

_QUOTED = 40  # characters of a cell
_CLEAR_HEIGHT = re.compile(r"([0-9]{1,2})[\s,;]*(?:#\s*\w.*)?")  # above solution-finder's rows

# How near to a row a line must be, to be refused as a faulty row and not passed over as a remark.
_MOST_SLIPS = 2  # characters that are no cell
_MOST_CELLS_OFF = 1  # too many or too few
_MOST_SYMBOLS = 3  # different characters in a drawing; words have more
_FEWEST_NUMBERS = 3  # fewer are a size or a count


def tallest_stack(rules: Rules) -> int:
    """Return how many rows a starting board may have. Steered pieces can lock above the well."""
    return ROWS if rules.rule_set.steered else rules.height


def parse_board(text: str, height: int = ROWS, source: str = "", width: int = STANDARD_WIDTH) -> bytes:
    """Return the cells of a board to play on, with its full rows cleared."""
    return without_full_rows(read_board(text, height, source or tr("the board"), width))


def has_board(text: str, width: int = STANDARD_WIDTH) -> bool:
    return any(_is_row(line, width) for line in grid_lines(text, width)) or is_request(text)


def is_mostly_board(text: str, width: int = STANDARD_WIDTH) -> bool:
    lines = [line for line in grid_lines(text, width) if line.cells]
    return 2 * sum(_is_row(line, width) for line in lines) > len(lines)


def is_meant_as_a_board(text: str, width: int) -> bool:
    """Return whether the text has rows, even if each has a slip in it."""
    return bool(_row_indexes(grid_lines(text, width), width)) or is_request(text)


def _is_row(line: TextLine, width: int) -> bool:
    return len(line.cells) == width and all(map(is_cell, line.cells))


def clear_height(text: str, width: int) -> int | None:
    """Return the number of lines to clear that a solution-finder field states above its rows."""
    line = _height_line(grid_lines(text, width), width)
    return line and int(re.split(r"\D", line.text)[0])


def _height_line(lines: list[TextLine], width: int) -> TextLine | None:
    first_row = next(iter(_row_indexes(lines, width)), len(lines))
    return next((line for line in reversed(lines[:first_row]) if _CLEAR_HEIGHT.fullmatch(line.text)), None)


def read_board(text: str, height: int, source: str, width: int = STANDARD_WIDTH) -> bytes:
    """Return the cells as they are drawn. Words above or below the rows are passed over, with a warning."""
    if request := read_request(text, source):
        return request_cells(request, height, source, width)
    lines = grid_lines(text, width)
    if len(lines) > MAX_LINES:
        raise InputError(
            tr(
                "{source} has more than the limit of {limit:,} lines for a board",
                source=source,
                limit=MAX_LINES,
            )
        )
    if stated_height := _height_line(lines, width):
        lines.remove(stated_height)
    indexes = _row_indexes(lines, width) or [index for index, line in enumerate(lines) if line.cells][:1]
    if not indexes:
        return empty_cells(width)
    rows = lines[indexes[0] : indexes[-1] + 1]
    if border := next((line for line in rows if not line.cells), None):
        with at_line(source, border.number):
            raise InputError(tr("the board ends here, but more rows follow; give one board at a time"))
    cells = board_from_rows([(line.number, line.cells) for line in rows], height, source, width)
    if _hides_its_empty_cells(rows):
        raise InputError(tr("{source}: every cell is filled; write '.' for the empty ones", source=source))
    steps = [below.number - above.number for above, below in pairwise(rows)]
    if steps and max(steps) > min(steps) > 0:  # a step of 0 is between rows that share a line
        warn(
            tr(
                "{source}, line {line}: the rows on both sides of this blank line are read as one board",
                source=source,
                line=rows[steps.index(max(steps))].number + 1,
            )
        )
    remarks = lines[: indexes[0]] + lines[indexes[-1] + 1 :]
    for warning in passed_over(source, [(line.number, line.text) for line in remarks if line.cells]):
        warn(warning)
    return cells


def request_cells(request: Request, height: int, source: str, width: int = STANDARD_WIDTH) -> bytes:
    return board_from_rows(enumerate(request.rows, 1), height, source, width)


def _hides_its_empty_cells(rows: list[TextLine]) -> bool:
    """Return whether the board is full only because its empty cells are drawn as `o`, or as a number."""
    in_our_letters = all(line.text == "".join(line.cells) for line in rows)
    return not in_our_letters and {cell for line in rows for cell in line.cells} <= {"#", "O"}


def _row_indexes(lines: list[TextLine], width: int) -> list[int]:
    # The last line may be a floor or the numbers of the columns, so the one above it counts too.
    numeric = any(line.numeric and len(line.cells) == width for line in lines[-2:])
    return [index for index, line in enumerate(lines) if _is_meant_as_a_row(line, numeric, width)]


def _is_meant_as_a_row(line: TextLine, numeric: bool, width: int) -> bool:
    """Return whether the line is a row, be it a faulty one. `numeric` is true of a board of numbers."""
    cells = line.cells
    if line.numeric:
        return len(cells) == width or (numeric and len(cells) >= _FEWEST_NUMBERS)
    if numeric and sum(cell.isdigit() for cell in cells) >= width - _MOST_SLIPS:
        return len(cells) <= width + _MOST_SLIPS
    if cells and len(cells[0]) > 1 and set(cells[1:]) == {"."}:  # a title in a spreadsheet's first column
        return False
    runs = (list(run) for are_cells, run in groupby(cells, is_cell) if are_cells)
    has_a_row_among_words = any(
        len(run) >= width - _MOST_CELLS_OFF and "." in run and len(set(run)) > 1 for run in runs
    )
    slips = sum(not is_cell(cell) for cell in cells)
    signs = sum(cell in (".", "#") for cell in cells)
    is_mostly_signs = signs > 0 and 2 * signs >= len(cells)
    is_part_of_a_row = "." in cells and slips < _MOST_SLIPS
    is_as_wide = abs(len(cells) - width) <= _MOST_CELLS_OFF
    is_drawn = slips <= _MOST_SLIPS or len(set(cells)) <= _MOST_SYMBOLS
    return has_a_row_among_words or is_mostly_signs or is_part_of_a_row or (is_as_wide and is_drawn)


def board_from_rows(
    rows: Iterable[tuple[int, Sequence[str]]], height: int, source: str, width: int = STANDARD_WIDTH
) -> bytes:
    """Return the cells of (line number, row) pairs, top row first."""
    kept: list[tuple[int, bytes]] = []
    for number, row in rows:
        with at_line(source, number):
            _check_row(row, width)
        if kept or set(row) != {"."}:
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
    return b"".join(row for _, row in reversed(kept)).ljust(ROWS * width, b"\0")


def _check_row(row: Sequence[str], width: int) -> None:
    strangers = [(column, symbol) for column, symbol in enumerate(row, 1) if not is_cell(symbol)]
    if strangers:
        # Among digits, it is the other character that is out of place.
        column, symbol = min(strangers, key=lambda stranger: stranger[1].isdigit())
        raise InputError(
            tr(
                "cell {column} is {letter!r}; write '.' for empty, '#' or a piece letter for filled",
                column=column,
                letter=symbol[:_QUOTED],
            )
        )
    if len(row) != width:
        raise InputError(tr("the row is {width} cells wide; make it {wanted}", width=len(row), wanted=width))
