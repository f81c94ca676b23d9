"""Text in any notation, read as a game or as pages."""

from collections.abc import Iterator
from typing import Any

from tetris_core.errors import InputError, TetrisError
from tetris_core.rules.options import MAX_HEIGHT
from tetris_core.system.files import MEGABYTE
from tetris_core.text.board import has_board, is_meant_as_a_board
from tetris_core.translation import tr
from tetris_lab.formats.convert import as_pages, as_replay, replay_in_steps
from tetris_lab.formats.detect import is_replay, parse_input, read_replay_in_steps
from tetris_lab.formats.fumen import Page
from tetris_lab.formats.fumen_text import is_fumen
from tetris_lab.replay import Replay


def game_in(pages: list[Page], origin: str) -> Replay | None:
    """Return the game that the pages are, or None if they do not follow from each other by moves."""
    if len(pages) == 1:  # a position with its piece, such as solution-finder is given
        return None
    try:
        return as_game(pages, origin)
    except TetrisError:
        return None


def as_game(content: Replay | list[Page], origin: str, **settings: Any) -> Replay:
    """As `as_replay`, but a position is refused."""
    if isinstance(content, list) and not any(page.move for page in content):
        raise InputError(
            tr(
                "{origin} has no moves, so it is a position and no game. "
                "Open it in Position, or with `tetris-lab analyze`.",
                origin=origin,
            )
        )
    return as_replay(content, origin, **settings)


def read_game_in_steps(text: str, origin: str) -> Iterator[float | Replay]:
    """Yield the share read so far, again and again, and at last the replay."""
    if not is_replay(text) and (is_fumen(text) or has_board(text) or text.startswith("[{")):
        content = parse_input(text, origin)
        if isinstance(content, list) and any(page.move for page in content):
            yield from replay_in_steps(content, origin)
        else:
            yield as_game(content, origin)
        return
    try:
        yield from read_replay_in_steps(text, origin)
    except InputError:
        if is_replay(text) or origin.lower().endswith(".replay"):
            raise
        raise InputError(
            tr(
                "{origin} holds no game. Review reads this program's replays, Jstris replays, "
                "and fumens of a game (v115@…).",
                origin=origin,
            )
        ) from None


def read_pages(text: str, origin: str) -> list[Page]:
    """Return the pages of any text, with their full rows as drawn."""
    try:
        return as_pages(parse_input(text, origin, height=MAX_HEIGHT))
    except InputError:
        if len(text) > MEGABYTE or _is_meant_as_pages(text):
            raise
        raise InputError(
            tr(
                "{origin} holds no position or game. What can be read is a fumen (v115@…), "
                "board text in rows such as ###....###, a Jstris replay, or this program's own.",
                origin=origin,
            )
        ) from None


def _is_meant_as_pages(text: str) -> bool:
    """Then the place of its slip helps more than a list of formats."""
    return is_replay(text) or is_fumen(text) or text.startswith("[{") or is_meant_as_a_board(text)
