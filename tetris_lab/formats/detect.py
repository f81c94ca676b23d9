"""Tells board text, a fumen and a replay apart, and reads whichever it is."""

import re
import sys
from typing import Any

from tetris_core.errors import InputError
from tetris_core.game.pieces import ROWS
from tetris_core.text.board import parse_board
from tetris_core.text.decoding import decode
from tetris_core.text.files import MEGABYTE, is_file, read_text
from tetris_core.translation import tr
from tetris_lab.formats.fumen import Page, decode_fumen, is_fumen
from tetris_lab.replay import Replay, parse_replay
from tetris_lab.replay.reading import MAX_BYTES

_REPLAY_SIGNS = re.compile(
    r"""(?im)replay_format|\bpiece\b.{1,60}\brot|\brot.{1,60}\bpiece\b|^\d\.\d+e\+\d\d\W|^\W{0,9}\d+(?:[.,]0+)?\W{1,20}(?:[IOTSZJL]\W{1,20}\d|[1-7](?:\W{1,20}\d+){3}\W{0,9}$)"""
)


def read_input(argument: str) -> tuple[str, str]:
    """The text and the name of a command's input: a file, - for stdin, or a fumen or board itself."""
    if argument == "-":
        return decode(sys.stdin.buffer.read(MAX_BYTES)), tr("the input")
    if is_fumen(argument) and not is_file(argument):
        return argument, tr("the fumen")
    if re.fullmatch(r"(?:[.#IOTSZJL]{10}\s*)+", argument) and not is_file(argument):
        return "\n".join(argument.split()), tr("the board")
    return read_text(argument, MAX_BYTES), argument


def is_replay(text: str) -> bool:
    return bool(_REPLAY_SIGNS.search(text[:20_000]))


def parse_input(text: str, origin: str, **defaults: Any) -> Replay | list[Page]:
    """`defaults` are `rules` and its settings, for a text that does not give them."""
    if is_replay(text) or origin.lower().endswith(".replay"):
        return parse_replay(text, origin, **defaults)
    if len(text) > MEGABYTE:
        raise InputError(
            tr("{origin} is larger than the limit of 1 MB for a board or a fumen", origin=origin)
        )
    if is_fumen(text):
        return decode_fumen(text, origin)
    return [Page(parse_board(text, defaults.get("height") or ROWS, origin))]
