"""Board text: a row a line, top row first."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, pairwise

from tetris_core.errors import InputError
from tetris_core.game.pieces import ROWS, WIDTH
from tetris_core.game.well import EMPTY, LETTERS, without_full_rows
from tetris_core.text.decoding import printable
from tetris_core.text.grid import Line, grid_lines, is_cell
from tetris_core.translation import tr

Note = Callable[[str], None]  # tells the user of something in the input that was passed over

_QUOTED = 40  # characters of a line


def unnoted(message: str) -> None:
    """For a caller that has no user to tell."""


def parse_board(text: str, height: int = ROWS, source: str = "") -> bytes:
    """The cells of a board to play on: its full rows have cleared."""
    return without_full_rows(read_board(text, height, source or tr("the board")))


def has_board(text: str) -> bool:
    return any(map(_is_row, grid_lines(text)))


def is_mostly_board(text: str) -> bool:
    lines = [line for line in grid_lines(text) if line.cells]
    return 2 * sum(map(_is_row, lines)) > len(lines)


def is_meant_as_a_board(text: str) -> bool:
    """Even if every row has a slip in it."""
    return bool(_places_of_rows(grid_lines(text)))


def _is_row(line: Line) -> bool:
    return len(line.cells) == WIDTH and all(map(is_cell, line.cells))


def read_board(text: str, height: int, source: str, note: Note = unnoted) -> bytes:
    """The cells as they are drawn. Words above or below the rows are passed over, with a note."""
    lines = grid_lines(text)
    places = _places_of_rows(lines) or [index for index, line in enumerate(lines) if line.cells][:1]
    if not places:
        return EMPTY
    rows = lines[places[0] : places[-1] + 1]
    if border := next((line for line in rows if not line.cells), None):
        raise InputError(
            tr(
                "{source}, line {line}: the board ends here, but more rows follow; give one board at a time",
                source=source,
                line=border.number,
            )
        )
    cells = board_from_rows([(line.number, line.cells) for line in rows], height, source)
    steps = [below.number - above.number for above, below in pairwise(rows)]
    if steps and max(steps) > min(steps) > 0:
        note(
            tr(
                "{source}, line {line}: the rows on both sides of this blank line are read as one board",
                source=source,
                line=rows[steps.index(max(steps))].number + 1,
            )
        )
    for line in lines[: places[0]] + lines[places[-1] + 1 :]:
        if line.cells and not line.text.isdigit():  # solution-finder puts the height above its rows
            note(
                tr(
                    "{source}, line {line}: “{text}” is taken as a remark, not as a row",
                    source=source,
                    line=line.number,
                    text=printable(line.text[:_QUOTED]),
                )
            )
    return cells


def _places_of_rows(lines: list[Line]) -> list[int]:
    numeric = any(line.numeric and len(line.cells) == WIDTH for line in lines[-2:])
    return [index for index, line in enumerate(lines) if _is_meant_as_a_row(line, numeric)]


def _is_meant_as_a_row(line: Line, numeric: bool) -> bool:
    """True of a row with slips in it too, which must be refused and not passed over as a title."""
    cells = line.cells
    if line.numeric:
        return len(cells) == WIDTH or (numeric and len(cells) > 2)
    if numeric and sum(cell.isdigit() for cell in cells) >= WIDTH - 2:
        return len(cells) <= WIDTH + 2
    runs = (list(run) for are_cells, run in groupby(cells, is_cell) if are_cells)
    if any(len(run) >= WIDTH - 1 and "." in run and len(set(run)) > 1 for run in runs):
        return True  # a row with words on its line
    strangers = sum(not is_cell(cell) for cell in cells)
    plain = sum(cell in (".", "#") for cell in cells)
    if plain and 2 * plain >= len(cells):
        return True
    if "." in cells and strangers <= 1:
        return True
    return abs(len(cells) - WIDTH) <= 1 and (strangers <= 2 or len(set(cells)) <= 3)


def board_from_rows(rows: Iterable[tuple[int, Sequence[str]]], height: int, source: str) -> bytes:
    """Cells from (line number, row) pairs, top row first."""
    kept: list[tuple[int, bytes]] = []
    for number, row in rows:
        _check_row(row, tr("{source}, line {line}", source=source, line=number))
        if kept or set(row) != {"."}:
            kept.append((number, bytes(LETTERS.index(letter) for letter in row)))
    if kept and all(0 not in row for _, row in kept):
        raise InputError(tr("{source}: every cell is filled; write '.' for the empty ones", source=source))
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


def _check_row(row: Sequence[str], place: str) -> None:
    strangers = [(column, symbol) for column, symbol in enumerate(row, 1) if not is_cell(symbol)]
    if strangers:
        # Among digits, it is the other character that is out of place.
        column, symbol = min(strangers, key=lambda stranger: stranger[1].isdigit())
        raise InputError(
            tr(
                "{place}: cell {column} is {letter!r}; write '.' for empty, '#' or a piece letter for filled",
                place=place,
                column=column,
                letter=symbol[:_QUOTED],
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
