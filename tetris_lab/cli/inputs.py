"""The board, fumen or replay that a command is given."""

from pathlib import Path
from typing import Annotated

from tetris_core.errors import whole_number
from tetris_lab.cli.options import Flags
from tetris_lab.cli.parser import Argument, Option
from tetris_lab.cli.saving import check_outputs
from tetris_lab.formats import detect
from tetris_lab.formats.fumen import Page
from tetris_lab.replay.record import MoveLimit, Replay

Input = Annotated[
    str,
    Argument(
        metavar="SOURCE",
        help="A replay (ours, TETR.IO's, Jstris's or NestrisChamps's), board or fumen file; a screenshot; "
        "a fumen itself; or - for stdin.",
    ),
]
RoundNumber = Annotated[
    int | None,
    Option(
        "--round",
        min=1,
        help="The round of a match, or the game of an .ngf file. [default: the first that opens]",
    ),
]
Seat = Annotated[int, Option(min=1, max=2, help="The board of a round to follow.")]


def read_content(
    flags: Flags,
    argument: str,
    limit: MoveLimit | None = None,
    out: Path | None = None,
    round_number: int | None = None,
    seat: int = 1,
) -> tuple[Replay | list[Page], str]:
    text, name = detect.read_input(argument, flags.rule_settings.get("width"))
    check_outputs(flags, out)  # before a long replay's moves are checked
    return detect.parse_input(text, name, round_number, seat, limit=limit, **flags.rule_settings), name


def page_index(content: Replay | list[Page], page: int) -> int:
    """Return the index of --page, which counts a fumen's pages or a replay's positions from 1."""
    pages = len(content) if isinstance(content, list) else len(content.moves) + 1
    return whole_number("page", page, 1, pages) - 1
