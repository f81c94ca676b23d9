"""Tables in plain text. Rich's own would add a tenth to the time of a short command."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import accumulate, zip_longest

from rich.cells import cell_len, set_cell_size

from tetris_core.system.decoding import printable

_WIDTH_OF_A_FILE = 200
_NARROWEST = 4
_NEVER_WRAPPED = 30  # a name, or a figure with its interval
_FILLER = "\0"  # stands for the second column of a wide character, since textwrap counts characters


def print_table(header: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. Long cells are wrapped, and columns that still do not fit follow below."""
    texts = [[printable(str(cell)) for cell in row] for row in ([header, *rows] if header else rows)]
    gap = " " * (3 if header else 2)
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    screen = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH_OF_A_FILE
    edges = accumulate(min(width, _NEVER_WRAPPED) + len(gap) for width in widths)
    fitting = max(2, sum(edge - len(gap) <= screen for edge in edges))
    if header and fitting < len(widths):
        print_table(texts[0][:fitting], [row[:fitting] for row in texts[1:]])
        print()
        titles, *rest = ([row[0], *row[fitting:]] for row in texts)
        print_table(titles, rest)
        return
    gaps = len(gap) * (len(widths) - 1)
    room = screen - gaps
    limits = range(room, _NARROWEST, -1)
    limit = next((each for each in limits if sum(min(each, width) for width in widths) <= room), _NARROWEST)
    widths = [min(limit, width) for width in widths]
    for number, row in enumerate(texts):
        for line in zip_longest(*map(_wrapped, row, widths), fillvalue=""):
            print(gap.join(map(set_cell_size, line, widths)).rstrip())
        if header and number == 0:
            print("─" * (sum(widths) + gaps))


def _wrapped(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    filled = "".join(_FILLER * (cell_len(character) - 1) + character for character in text)
    # A line may start with a wide character whose filler ended the last one.
    lines = textwrap.wrap(filled, width - (_FILLER in filled), break_on_hyphens=False)
    return [line.replace(_FILLER, "") for line in lines]
