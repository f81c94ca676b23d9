"""Reading text as people really save it, and writing files so that none is ever half there."""

import codecs
import csv
import io
import os
import re
import secrets
import stat
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from tetris_core.errors import InputError

MEGABYTE = 1 << 20
StrPath = str | os.PathLike[str]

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
    raise InputError(f"{name} must be a whole number, not {text[:30]!r}")


def parse_flag(name: str, text: str) -> bool:
    if flag := re.fullmatch(r"(?i)(1(?:[.,]0*)?(?:e\+?0+)?|true|yes)|0(?:[.,]0*)?(?:e\+?0+)?|false|no", text):
        return bool(flag[1])
    raise InputError(f"{name} must be 0 or 1, not {text[:30]!r}")


def printable(text: str) -> str:
    """Without line breaks, or the control characters that would steer a terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""

    def cell(value: object) -> object:
        formula = isinstance(value, str) and (
            value.lstrip()[:1] in tuple("=+-@") or value[:1] in ("\t", "\r")
        )
        return f"'{value}" if formula else value

    text = io.StringIO()
    csv.writer(text).writerows([cell(value) for value in row] for row in (header, *rows))
    return text.getvalue()


def read_bytes(path: StrPath, limit: int = MEGABYTE) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // MEGABYTE} MB for a file of its kind")
    return data


def read_text(path: StrPath, limit: int = MEGABYTE) -> str:
    text = decode(read_bytes(path, limit))
    if "\0" in text:
        raise InputError(f"{path} is not a text file")
    return text


def is_file(path: StrPath) -> bool:
    """False too for text that cannot be a path at all."""
    return os.path.isfile(path)  # noqa: PTH113


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error
    return folder


def _scratch_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.tmp")


def check_writable(path: StrPath) -> None:
    """Refuse an output path now, rather than after the work that was to fill it."""
    target = Path(path)
    try:
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if target.is_file() or not target.exists():
            scratch = _scratch_beside(target.resolve())
            scratch.touch()
            scratch.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves the earlier one whole."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # a pipe or a device must be written to, never replaced
        else:
            _replace(target.resolve(), data)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _replace(target: Path, data: bytes) -> None:
    scratch = _scratch_beside(target)
    try:
        with scratch.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            scratch.chmod(stat.S_IMODE(target.stat().st_mode))
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
