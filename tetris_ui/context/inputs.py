"""Reads what the user opens, drops or pastes. Long input is read in a child process, so this needs no Qt."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tetris_core.plugins import register
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.strategy.own_features import Plugin
from tetris_core.strategy.reading import load_strategy
from tetris_core.strategy.value import Strategy
from tetris_core.system.files import read_text
from tetris_lab.formats.convert import game_in
from tetris_lab.formats.detect import (
    Content,
    is_picture,
    is_replay,
    read_file,
    read_game_in_steps,
    read_pages,
)
from tetris_lab.formats.fumen import Page
from tetris_lab.openers.opener import Opener
from tetris_lab.openers.reading import read_opener
from tetris_lab.replay.record import Replay

if TYPE_CHECKING:
    from tetris_lab.screenshot.reading import Screenshot

_SHORT = 500  # characters: a fumen can have a move in every three
_OPENER_STAGE = re.compile(r"^[ \t]*(\[\[ *stage *\]\]|stage *=)", re.MULTILINE)  # which no strategy has


class Source(NamedTuple):
    """A text or a picture, or without one the file at `origin`."""

    origin: str
    text: Content | None = None

    @property
    def name(self) -> str:
        return Path(self.origin).name

    @property
    def is_short(self) -> bool:
        """Whether it can be read at once. No file can: its disk may be slow, and it may name a network."""
        return isinstance(self.text, str) and len(self.text) <= _SHORT

    def read(self) -> Content:
        return read_file(self.origin) if self.text is None else self.text


class OwnOpener(NamedTuple):
    name: str
    text: str
    opener: Opener


class Pages(NamedTuple):
    pages: list[Page]
    is_game: bool


def read_game(source: Source, round_number: int | None = None) -> Iterator[float | Replay]:
    return read_game_in_steps(source.read(), source.origin, round_number)


def read_position(source: Source, width: int) -> Pages:
    text = source.read()
    pages = read_pages(text, source.origin, width)
    return Pages(pages, is_replay(text) or game_in(pages, source.origin) is not None)


def read_picture(source: Source, width: int = STANDARD_WIDTH) -> "Screenshot":
    from tetris_lab.screenshot.reading import read_screenshot  # Pillow would slow the window's start

    data = source.read()
    return read_screenshot(data if isinstance(data, bytes) else data.encode(), source.origin, width)


def read_game_or_position(source: Source) -> Iterator["float | Replay | list[Page] | Screenshot"]:
    text = source.read()
    if is_picture(text):
        yield read_picture(Source(source.origin, text))
    elif is_replay(text, source.origin):
        yield from read_game_in_steps(text, source.origin)
    else:
        pages = read_pages(text, source.origin)
        yield game_in(pages, source.origin) or pages


def read_own_opener(source: Source) -> OwnOpener:
    text = source.text if isinstance(source.text, str) else read_text(source.origin)
    return OwnOpener(source.name, text, read_opener(text, source.name))


def read_strategy(source: Source, plugins: list[Plugin]) -> Strategy:
    """`plugins` are those that the window has loaded, of which a child process knows nothing."""
    register(plugins)
    return load_strategy(Path(source.origin))


def read_strategy_or_opener(source: Source, plugins: list[Plugin]) -> Strategy | OwnOpener:
    is_opener = _OPENER_STAGE.search(read_text(source.origin))
    return read_own_opener(source) if is_opener else read_strategy(source, plugins)
