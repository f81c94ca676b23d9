"""Unpacks an .ngf file into its frames."""

import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from tetris_core.errors import InputError
from tetris_core.game.bitboard import STRIDE
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.system.files import MEGABYTE, check_size
from tetris_core.translation import tr

MAX_BYTES = 32 * MEGABYTE  # unpacked, which is about four hours of play
HEIGHT = 20
_GZIP = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_CHUNK = 4096  # packed bytes, which unpack to 4 MB at most
_FIELD_BYTES = 50
_NUMBERS_BYTES = 14  # the start of a frame, which has all the numbers that are read
_PIECES = (Piece.T, Piece.J, Piece.Z, Piece.O, Piece.S, Piece.L, Piece.I, None)
_SNIFFED_FRAMES = 3


class _Layout(NamedTuple):
    size: int
    field: int  # the byte at which the cells start
    numbers: dict[str, int]  # the bits of each, in their order


_FIRST_NUMBERS = {"version": 3, "game_type": 2, "player": 3, "game": 16, "ms": 28}
_LATER_NUMBERS = _FIRST_NUMBERS | {"lines": 12, "level": 8, "score": 24, "das": 5, "preview": 3}
LAYOUTS = {
    # Only this version has a spare byte after its cells, so they are not the last 50 of a frame.
    1: _Layout(71, 20, _FIRST_NUMBERS | {"score": 21, "lines": 9, "level": 6, "das": 5, "preview": 3}),
    2: _Layout(72, 22, _LATER_NUMBERS),
    3: _Layout(73, 23, _LATER_NUMBERS),
}
# The bit of each cell of a field. The top row comes first.
_CELL_BITS = [1 << (STRIDE * x + y) for y in reversed(range(HEIGHT)) for x in range(STANDARD_WIDTH)]


@cache
def _byte_bits() -> list[list[int]]:
    """For each byte of a field and each of its values, the stack of its four cells."""
    return [
        [
            sum(_CELL_BITS[4 * byte + cell] for cell in range(4) if (value << 2 * cell) & 0xC0)
            for value in range(256)
        ]
        for byte in range(_FIELD_BYTES)
    ]


class Frame(NamedTuple):
    """What the screen showed. A number that the capture could not read is None."""

    game: tuple[int, int]  # the player's number and the game's
    ms: int
    lines: int | None
    level: int | None
    score: int | None
    preview: Piece | None
    field: int  # a stack, with the falling piece in it


def is_ngf(data: bytes, origin: str) -> bool:
    """Return whether the bytes, from a file of this name, are meant as a recording."""
    return origin.lower().endswith(".ngf") or data.startswith(_GZIP) or _starts_with_frames(data)


def _starts_with_frames(data: bytes) -> bool:
    """Frames start alike, and have more zeros in a row than text in any encoding."""
    layout = LAYOUTS.get(data[0] >> 5) if data else None
    if layout is None:
        return False
    head = data[: _SNIFFED_FRAMES * layout.size]
    return len(head) >= layout.size and len(set(head[:: layout.size])) == 1 and bytes(4) in head


def unpack(data: bytes, origin: str) -> tuple[bytes, bool]:
    """Return the frames' bytes, and whether the file is whole."""
    check_size(data, MAX_BYTES, origin)
    frames, is_whole = _gunzip(data, origin) if data.startswith(_GZIP) else (data, True)
    if not _starts_with_frames(frames):
        if not is_whole and len(frames) < LAYOUTS[3].size:
            raise InputError(tr("{origin} is cut off before its first frame", origin=origin))
        raise InputError(tr("{origin} is no NestrisChamps recording of version 1, 2 or 3", origin=origin))
    return frames, is_whole


def _gunzip(data: bytes, origin: str) -> tuple[bytes, bool]:
    """Unpack a little at a time, so that a bomb is refused early. Files that were joined are read as one."""
    unpacked = bytearray()
    inflater = zlib.decompressobj(_GZIP_WINDOW)
    try:
        for start in range(0, len(data), _CHUNK):
            chunk = data[start : start + _CHUNK]
            while chunk:
                if inflater.eof:
                    inflater = zlib.decompressobj(_GZIP_WINDOW)
                unpacked += inflater.decompress(chunk)
                check_size(unpacked, MAX_BYTES, origin)
                chunk = inflater.unused_data
    except zlib.error:
        raise InputError(tr("{origin} is damaged, and cannot be unpacked", origin=origin)) from None
    return bytes(unpacked), inflater.eof


def frames_in(data: bytes) -> Iterator[tuple[Frame, int]]:
    """Yield each frame with the offset of its end, up to the first bytes that are no whole frame."""
    start = 0
    while start < len(data) and (layout := LAYOUTS.get(data[start] >> 5)):
        end = start + layout.size
        if end > len(data):
            return
        yield _frame(data[start:end], layout), end
        start = end


def _frame(data: bytes, layout: _Layout) -> Frame:
    bits = int.from_bytes(data[:_NUMBERS_BYTES])
    left = 8 * _NUMBERS_BYTES
    numbers = {}
    for name, size in layout.numbers.items():
        left -= size
        numbers[name] = (bits >> left) & ((1 << size) - 1)

    def known(name: str) -> int | None:
        return None if numbers[name].bit_count() == layout.numbers[name] else numbers[name]

    return Frame(
        (numbers["player"], numbers["game"]),
        numbers["ms"],
        known("lines"),
        known("level"),
        known("score"),
        _PIECES[numbers["preview"]],
        _stack(data[layout.field : layout.field + _FIELD_BYTES]),
    )


@lru_cache(maxsize=1)  # a slow level shows the same field many times
def _stack(field: bytes) -> int:
    return sum(map(list.__getitem__, _byte_bits(), field))
