"""From the text of a Jstris replay to its settings and its actions.

The text is JSON, or that JSON compressed. Its `d` is a stream of bits: for each action 12 of time and 4 of
kind, and for a few kinds some more.
"""

import base64
import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import msgspec

from tetris_core.errors import InputError
from tetris_core.system.files import MEGABYTE
from tetris_core.translation import tr
from tetris_lab.formats.jstris.lz_string import decompress

# Every code starts with these letters, since its JSON starts with {"c
_CODE = re.compile(r"(?<![\w+/@?])N4Ig[A-Za-z0-9+ \n-]{40,}")
_JSON = re.compile(r"""\{\s*"[cd]"\s*:""")
_TIME_WRAPS_AT = 4094
_TERMINATOR = 4095
_AWAY = 0  # the one kind of AUXILIARY that an ordinary game has


class JstrisAction(IntEnum):
    LEFT = 0
    RIGHT = 1
    DAS_LEFT = 2
    DAS_RIGHT = 3
    CCW = 4
    CW = 5
    HALF_TURN = 6
    LOCK = 7
    SOFT_DROP = 8  # begins or ends
    FALL = 9
    HOLD = 10
    GARBAGE = 11
    SOLID_GARBAGE = 12
    RED_BAR = 13
    REPEAT = 14  # one step of a held key
    AUXILIARY = 15


_ARGUMENT_BITS = {JstrisAction.GARBAGE: (5, 4), JstrisAction.RED_BAR: (5,), JstrisAction.REPEAT: (1,)}


class Event(NamedTuple):
    time_ms: int
    action: JstrisAction
    arguments: tuple[int, ...]  # rows and hole of GARBAGE; 0 for left and 1 for right of REPEAT


class JstrisSettings(msgspec.Struct):
    seed: str | int
    version: float = msgspec.field(name="v")
    mode: int = msgspec.field(name="m")  # the mode from bit 16 up, and its length below
    soft_drop: int = msgspec.field(name="softDropId", default=2)
    rule_set: int = msgspec.field(name="r", default=0)
    block_set: int = msgspec.field(name="bbs", default=0)
    randomizer: int = msgspec.field(name="rnd", default=0)


class _File(msgspec.Struct):
    settings: JstrisSettings = msgspec.field(name="c")
    actions: str = msgspec.field(name="d", default="")


def is_jstris(text: str) -> bool:
    start = text[:2000]
    return bool(_CODE.search(start) or (_JSON.search(start) and '"gameStart"' in text))


def decode(text: str) -> tuple[JstrisSettings, list[Event]]:
    if len(text) > MEGABYTE:
        raise InputError(tr("it is larger than the limit of 1 MB"))
    if found := _JSON.search(text):
        json = text[found.start() : text.rfind("}") + 1]
    elif found := _CODE.search(text):
        json = decompress(found[0].replace("\n", "").replace(" ", "+"))  # a URL turns + into a space
    else:
        raise InputError(tr("it is no Jstris replay"))
    try:
        file = msgspec.json.decode(json, type=_File, strict=False)
        data = base64.b64decode(file.actions)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(tr("it is damaged: {error}", error=error)) from None
    if not 3 <= file.settings.version < 4:
        raise InputError(
            tr("it is of version {version:g}, and only version 3 can be read", version=file.settings.version)
        )
    return file.settings, list(_events("".join(f"{byte:08b}" for byte in data)))


def _events(bits: str) -> Iterator[Event]:
    position = 0

    def read(width: int) -> int:
        nonlocal position
        position += width
        if position > len(bits):
            raise InputError(tr("it is cut off; copy the whole code"))
        return int(bits[position - width : position], 2)

    now = 0
    while len(bits) - position >= 12 and (stamp := read(12)) != _TERMINATOR:
        now += (stamp - now) % _TIME_WRAPS_AT
        action = JstrisAction(read(4))
        if action != JstrisAction.AUXILIARY:
            yield Event(now, action, tuple(map(read, _ARGUMENT_BITS.get(action, ()))))
        elif read(4) == _AWAY:
            now += read(16)
        else:
            raise InputError(tr("it changes the pieces or the board in mid-game, as only custom games do"))
