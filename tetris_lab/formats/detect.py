"""Tells board text, a fumen and the kinds of replay apart, and reads whichever it is."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from tetris_core.errors import InputError
from tetris_core.game.pieces import ROWS
from tetris_core.text.board import Note, has_board, is_mostly_board, read_board, unnoted
from tetris_core.text.decoding import decode, plain
from tetris_core.text.files import MEGABYTE, is_file, read_text
from tetris_core.translation import tr, tr_count
from tetris_lab.formats.fumen import Page, decode_fumen
from tetris_lab.formats.fumen_text import count_fumens, is_fumen
from tetris_lab.formats.json_pages import pages_from_json, unwrapped
from tetris_lab.formats.jstris.decoding import is_jstris
from tetris_lab.formats.jstris.playing import read_jstris_in_steps
from tetris_lab.replay import Replay
from tetris_lab.replay.reading import MAX_BYTES, read_in_steps

_REPLAY_SIGNS = re.compile(
    r"""(?im)replay_format|\bpiece\b.{1,60}\brot|\brot.{1,60}\bpiece\b|^\d\.\d+e\+\d\d(?:\W{1,3}\d\.\d+e\+\d\d){4}\W{0,9}$|^\W{0,9}\d+(?:[.,]0+)?\W{1,20}(?:[IOTSZJL]\W{1,20}\d|[1-7](?:\W{1,20}\d+){3}\W{0,9}$)"""
)
_TETRIO_KEYS = re.compile(r'"(?:gametype|gamemode|ismulti|endcontext|subframe|replays)"\s*:')


def read_input(argument: str) -> tuple[str, str]:
    """The text and the name of a command's input: a file, - for stdin, or a fumen or board itself."""
    if argument == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(
                tr("the input is larger than the limit of {limit} MB", limit=MAX_BYTES // MEGABYTE)
            )
        return decode(data), tr("the input")
    if is_fumen(argument) and not is_file(argument):
        return argument, tr("the fumen")
    if is_jstris(argument) and not is_file(argument):
        return argument, tr("the code")
    if has_board(argument) and not is_file(argument) and not re.fullmatch(r"[\w.-]*[a-z][\w.-]*", argument):
        return argument, tr("the board")
    return read_text(argument, MAX_BYTES), argument


def is_replay(text: str) -> bool:
    """Ours, or another game's."""
    if text.startswith("# replay_format:") or is_jstris(text) or _is_tetrio(text):
        return True
    head = text[:20_000]
    return bool(_REPLAY_SIGNS.search(plain(head))) and not is_mostly_board(head)


def _is_tetrio(text: str) -> bool:
    return text.lstrip().startswith("{") and '"events"' in text and bool(_TETRIO_KEYS.search(text))


def read_replay_in_steps(text: str, origin: str, **defaults: Any) -> Iterator[float | Replay]:
    """The share read so far, again and again, and at last the replay."""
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


def parse_input(text: str, origin: str, note: Note = unnoted, **defaults: Any) -> Replay | list[Page]:
    """`defaults` are `rules` and its settings, for a text that does not give them; and a `limit`."""
    if is_replay(text) or origin.lower().endswith(".replay"):
        *_, replay = read_replay_in_steps(text, origin, **defaults)
        assert isinstance(replay, Replay)
        return replay
    if len(text) > MEGABYTE:
        raise InputError(
            tr("{origin} is larger than the limit of 1 MB for a board or a fumen", origin=origin)
        )
    height = defaults.get("height") or ROWS
    if pages := pages_from_json(text, height, origin):
        return pages
    if is_fumen(text) and not _has_board_beside_fumens(text):
        pages = decode_fumen(text, origin)
        note_unread_fumens(text, origin, note)
        return pages
    return [Page(read_board(text, height, origin, note))]


def note_unread_fumens(text: str, origin: str, note: Note) -> None:
    if (others := count_fumens(text) - 1) > 0:
        note(
            tr_count(
                "{origin} holds {count} more fumen; the first is read",
                "{origin} holds {count:,} more fumens; the first is read",
                others,
                origin=origin,
            )
        )


def _has_board_beside_fumens(text: str) -> bool:
    """Then a fumen is only a remark on it. The scrap of a fumen that is broken over lines is no board."""
    lines = (line for line in text.split("\n") if not is_fumen(line))
    return has_board("\n".join(line for line in lines if not re.fullmatch(r"[A-Za-z0-9+/?]*[a-z]\S*", line)))
