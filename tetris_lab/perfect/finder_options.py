"""What solution-finder reads beside a board: the options in a fumen's comment, and a file of patterns."""

import re
from typing import NamedTuple

from tetris_core.errors import warn
from tetris_core.game import bitboard
from tetris_core.game.well import stack_of, width_of
from tetris_core.system.decoding import parse_whole, printable
from tetris_core.system.files import is_file, read_text
from tetris_core.translation import tr
from tetris_lab.formats.fumen import Page
from tetris_lab.perfect.report import with_pieces

_LEADING_HEIGHT = re.compile(r"\A\s*(?=[0-9]+\s*(?:\Z|\s-))")  # "4 -p *p7" is short for "-c 4 -p *p7"
_OPTION = re.compile(r"(?<!\S)(--?[A-Za-z][A-Za-z-]*)(?![^\s=])")  # a whole word, such as -p or --hold
_LONG_NAMES = {"--patterns": "-p", "--clear-line": "-c", "--hold": "-H"}


class FinderOptions(NamedTuple):
    pattern: str | None = None
    height: int | None = None  # the lines to clear, with those that are already full
    hold: bool = True

    def lines_on(self, cells: bytes) -> int | None:
        """Return the lines that are left to clear once the board's full rows have gone."""
        return self.height and self.height - len(bitboard.full_rows(stack_of(cells), width_of(cells)))


def read_options(comment: str) -> FinderOptions:
    """Read -p, -c and -H from a page's comment. Warns of any other option."""
    options = FinderOptions()
    _, *words = _OPTION.split(_LEADING_HEIGHT.sub("-c ", comment))
    for name, written in zip(words[::2], words[1::2], strict=True):
        value = written.removeprefix("=").strip()
        match _LONG_NAMES.get(name, name):
            case "-p":
                options = options._replace(pattern=value)
            case "-c" if value.isdecimal():
                options = options._replace(height=parse_whole(name, value))
            case "-H" if value.lower() in ("use", "avoid"):
                options = options._replace(hold=value.lower() == "use")
            case _:
                option = printable(f"{name} {value}".strip())
                warn(tr("“{option}” in the fumen's comment is ignored", option=option))
    return options


def with_piece_locked(page: Page) -> bytes:
    """Return the page's cells with its move drawn in. Full rows stay."""
    return with_pieces(page.cells, [(page.move.piece, page.move.bits)] if page.move else [])


def pattern_in(argument: str) -> str:
    """Return the text of the file that the argument names, or else the argument. A queue names no file."""
    is_queue = re.fullmatch("[IOTSZJL]+", argument.upper())
    return read_text(argument) if is_file(argument) and not is_queue else argument
