"""Text as people really save and type it, and the encoding of what a command prints."""

import io
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction

from tetris_core.errors import InputError, TetrisError, warn
from tetris_core.translation import tr, translatable

# What word processors, web pages and Chinese keyboards put for ASCII characters, and NFKC leaves.
_LOOKALIKES = str.maketrans(
    {"\u3002": ".", "\u3001": ",", "\u3010": "[", "\u3011": "]"}
    | dict.fromkeys("\u2212\u2013\u2014", "-")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\ufeff\u200b\ufe0f\x1a", "")
)
_QUOTED_LINES = 3
_QUOTED_CHARACTERS = 40
_LINE_END = re.compile(r"\r{0,2}\n|\r")  # Windows doubles the \r of a text that it writes twice
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def decode(data: bytes, source: str) -> str:
    """Return the bytes as text with Unix line ends. Warns if their encoding had to be guessed."""
    import chardet  # 40 ms, which a start without files need not pay

    detected = chardet.detect(
        data.removesuffix(b"\x1a"),  # the mark that `copy` on Windows leaves at the end would look binary
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
    )
    encoding = detected["encoding"]
    if encoding is None or "\0" in (text := data.decode(encoding, errors="replace")):
        raise InputError(
            tr("{path} is not a text file; if it is meant as one, save it as UTF-8", path=source)
        )
    if not encoding.lower().startswith(("ascii", "utf")):
        warn(
            tr(
                "{source} is not Unicode, and is read as {encoding}; if it looks wrong, save it as UTF-8",
                source=source,
                encoding=encoding,
            )
        )
    if (damaged := text.find("\ufffd")) >= 0:
        line = text.count("\n", 0, damaged) + 1
        warn(tr("{source}, line {line}: a character is damaged or cut off", source=source, line=line))
    return _LINE_END.sub("\n", text) if "\r" in text else text


def at_line(origin: str, line: int) -> AbstractContextManager[None]:
    """Return a context that puts the file and the line before the message of an error in it."""
    return _placed(translatable("{origin}, line {number}: {error}"), origin, line)


def at_page(origin: str, page: int) -> AbstractContextManager[None]:
    return _placed(translatable("{origin}, page {number}: {error}"), origin, page)


def at_stage(origin: str, stage: int) -> AbstractContextManager[None]:
    return _placed(translatable("{origin}, stage {number}: {error}"), origin, stage)


@contextmanager
def _placed(message: str, origin: str, number: int) -> Iterator[None]:
    try:
        yield
    except TetrisError as error:
        raise type(error)(tr(message, origin=origin, number=number, error=error)) from None


def passed_over(source: str, lines: Sequence[tuple[int, str]]) -> Iterator[str]:
    """Yield warnings about numbered lines that are not read as data. The first few are quoted."""
    for number, text in lines[:_QUOTED_LINES]:
        yield tr(
            "{source}, line {line}: “{text}” is taken as a remark, not as data",
            source=source,
            line=number,
            text=printable(text[:_QUOTED_CHARACTERS]),
        )
    if others := lines[_QUOTED_LINES:]:
        yield tr(
            "{source}: further lines taken as remarks: {count:,}, up to line {line}",
            source=source,
            count=len(others),
            line=others[-1][0],
        )


def normalized(text: str) -> str:
    """Return the text with ASCII digits and signs for their lookalikes. It would spoil a name."""
    return unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)


def check_unambiguous(number: str) -> None:
    if _THOUSANDS.fullmatch(number):
        raise InputError(
            tr(
                "{number} is ambiguous; write {whole} or {fraction}",
                number=number,
                whole=number.replace(",", ""),
                fraction=number.replace(",", "."),
            )
        )


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, stripped, with their numbers from 1."""
    for number, line in enumerate(_LINE_END.split(text), 1):
        if stripped := (line if line.isascii() else line.strip("\ufeff\u200b")).strip().strip("\x1a"):
            yield number, stripped


def parse_whole(name: str, text: str) -> int:
    """Read a whole number, also as a spreadsheet or numpy.savetxt writes one: 3.0, or 3.000e+00."""
    if len(text) <= 20 and text.isascii() and text.isdigit():
        return int(text)
    check_unambiguous(text)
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
    """Return the text without line breaks, or the control characters that would steer a terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def print_in_utf8() -> None:
    """Use UTF-8 for pipes and files, where Windows would use a code page. A terminal keeps its own."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
