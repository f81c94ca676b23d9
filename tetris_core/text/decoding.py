"""Text as people really save and type it."""

import codecs
import re
from collections.abc import Iterator
from fractions import Fraction

from tetris_core.errors import InputError
from tetris_core.translation import tr

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What word processors and web pages put in the place of plain characters.
_LOOKALIKES = str.maketrans(
    {"\u00a0": " ", "\u2212": "-", "\u2013": "-", "\u2026": "...", "\ufeff": "", "\u200b": "", "\x1a": ""}
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u2018\u2019", "'")
)
_LINE_END = re.compile(r"\r*\n|\r")


def decode(data: bytes) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with plain line ends."""
    encoding = next((name for bom, name in _BOMS if data.startswith(bom)), None)
    if encoding is None and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding or "utf-8-sig", "replace" if encoding else "strict")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    return _LINE_END.sub("\n", text)


def plain(text: str) -> str:
    return text if text.isascii() and "\x1a" not in text else text.translate(_LOOKALIKES)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers from 1."""
    for number, line in enumerate(_LINE_END.split(plain(text)), 1):
        if stripped := line.strip():
            yield number, stripped


def parse_whole(name: str, text: str) -> int:
    """A whole number, also as a spreadsheet or numpy.savetxt writes one: 3.0, or 3.000e+00."""
    if len(text) <= 20 and text.isascii() and text.isdigit():
        return int(text)
    if re.fullmatch(r"[-+]?[0-9]{1,20}([.,][0-9]{0,30})?([eE][-+]?[0-9]{1,2})?", text):
        number = Fraction(text.replace(",", "."))
        if number.denominator == 1:
            return number.numerator
    raise InputError(tr("{name} must be a whole number, not {text!r}", name=name, text=text[:30]))


def parse_flag(name: str, text: str) -> bool:
    if flag := re.fullmatch(r"(?i)(1(?:[.,]0*)?(?:e\+?0+)?|true|yes)|0(?:[.,]0*)?(?:e\+?0+)?|false|no", text):
        return bool(flag[1])
    raise InputError(tr("{name} must be 0 or 1, not {text!r}", name=name, text=text[:30]))


def printable(text: str) -> str:
    """Without line breaks, or the control characters that would steer a terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)
