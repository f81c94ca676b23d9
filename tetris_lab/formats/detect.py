"""Tells board text, a fumen and the kinds of replay apart, and reads whichever it is."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from tetris_core.errors import InputError
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import ROWS
from tetris_core.system.decoding import decode, plain
from tetris_core.system.files import MEGABYTE, is_file, read_text
from tetris_core.text.board import clear_height, has_board, is_mostly_board, read_board, tallest_stack
from tetris_core.translation import tr
from tetris_lab.formats.fumen import Page, decode_fumen
from tetris_lab.formats.fumen_text import is_fumen
from tetris_lab.formats.json_pages import pages_from_json, unwrapped
from tetris_lab.formats.jstris.decoding import is_jstris
from tetris_lab.formats.jstris.playing import read_jstris_in_steps
from tetris_lab.replay import Replay
from tetris_lab.replay.reading import MAX_BYTES, read_in_steps

_SNIFFED = 20_000  # characters at the start of a text, which tell its kind
_FRAME = r"^\W{0,9}\d+(?:[.,]0+)?\W{1,20}"  # a row's first cell, which a spreadsheet may write as 1.0
_NUMPY_FLOAT = r"\d\.\d+e\+\d\d"
_REPLAY_SIGNS = (
    r"replay_format",
    r"\bpiece\b.{1,60}\brot",  # the names of the columns
    r"\brot.{1,60}\bpiece\b",
    _FRAME + r"[IOTSZJL]\W{1,20}\d",  # a move with its piece as a letter
    _FRAME + r"[1-7](?:\W{1,20}\d+){3}\W{0,9}$",  # or as a number, and then x, rot and lines_cleared
    rf"^{_NUMPY_FLOAT}(?:\W{{1,3}}{_NUMPY_FLOAT}){{4}}\W{{0,9}}$",  # five columns from numpy.savetxt
)
_ANY_REPLAY_SIGN = re.compile("|".join(_REPLAY_SIGNS), re.IGNORECASE | re.MULTILINE)
_JSTRIS_LINK = re.compile(r"\s*(?:https?://)?jstris\.jezevec10\.com/\S*\s*")
_TETRIO_KEYS = re.compile(r'"(?:gametype|gamemode|ismulti|endcontext|subframe|replays)"\s*:')


def read_input(argument: str) -> tuple[str, str]:
    """Return the text and the name of a command's input: a file, - for stdin, or a fumen or board itself."""
    if argument == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(
                tr("the input is larger than the limit of {limit} MB", limit=MAX_BYTES // MEGABYTE)
            )
        return decode(data, tr("the input")), tr("the input")
    if is_fumen(argument) and not is_file(argument):
        return argument, tr("the fumen")
    if _JSTRIS_LINK.fullmatch(argument):
        return argument, tr("the input")
    if is_jstris(argument) and not is_file(argument):
        return argument, tr("the code")
    if has_board(argument) and not is_file(argument) and not re.fullmatch(r"[\w.-]*[a-z][\w.-]*", argument):
        return argument, tr("the board")
    return read_text(argument, MAX_BYTES), argument


def is_replay(text: str) -> bool:
    """Return whether the text is meant as a replay, be it ours or another game's."""
    if (
        text.startswith("# replay_format:")
        or is_jstris(text)
        or _is_tetrio(text)
        or _JSTRIS_LINK.fullmatch(text)
    ):
        return True
    head = text[:_SNIFFED]
    return bool(_ANY_REPLAY_SIGN.search(plain(head))) and not is_mostly_board(head)


def _is_tetrio(text: str) -> bool:
    return text.lstrip().startswith("{") and '"events"' in text and bool(_TETRIO_KEYS.search(text))


def read_replay_in_steps(text: str, origin: str, **defaults: Any) -> Iterator[float | Replay]:
    """Yield the share read so far, again and again, and at last the replay."""
    if _JSTRIS_LINK.fullmatch(text):
        raise InputError(
            tr(
                "{origin} is a link to Jstris, and a link holds no game; open it and copy the replay code",
                origin=origin,
            )
        )
    if _is_tetrio(text):
        raise InputError(
            tr(
                "{origin} is a TETR.IO replay, which cannot be read. "
                "Jstris replays, fumens and this program's own can be.",
                origin=origin,
            )
        )
    if is_jstris(text):
        return read_jstris_in_steps(text, origin)
    return read_in_steps(unwrapped(text), origin, **defaults)


def parse_input(text: str, origin: str, **defaults: Any) -> Replay | list[Page]:
    """Read a replay or pages. `defaults` are a `limit`, and `rules` and settings that the text lacks."""
    if is_replay(text) or origin.lower().endswith(".replay"):
        *_, replay = read_replay_in_steps(text, origin, **defaults)
        assert isinstance(replay, Replay)
        return replay
    if len(text) > MEGABYTE:
        raise InputError(
            tr("{origin} is larger than the limit of 1 MB for a board or a fumen", origin=origin)
        )
    height = ROWS
    if defaults.get("height"):
        height = tallest_stack(make_rules(defaults.get("rules") or "research", height=defaults["height"]))
    if pages := pages_from_json(text, height, origin):
        return pages
    if is_fumen(text) and not _has_board_beside_fumens(text):
        return decode_fumen(text, origin)
    lines = clear_height(text)
    # In the comment, it reads as solution-finder's option, here and in any fumen that is made of the page.
    return [Page(read_board(text, height, origin), comment=f"-c {lines}" if lines else "")]


def _has_board_beside_fumens(text: str) -> bool:
    """Return whether the fumens are only remarks on a board. A scrap of a broken fumen is no board."""
    lines = (line for line in text.split("\n") if not is_fumen(line))
    return has_board("\n".join(line for line in lines if not re.fullmatch(r"[A-Za-z0-9+/?]*[a-z]\S*", line)))
