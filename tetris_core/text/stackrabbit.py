"""StackRabbit's way to write an NES position: 200 digits, top row first, alone or in a request."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from tetris_core.errors import InputError, warn, whole_number
from tetris_core.game.well import board_rows
from tetris_core.rules.frames import TIMELINES
from tetris_core.rules.options import MAX_REACTION_FRAMES
from tetris_core.rules.pieces import MAX_WIDTH, STANDARD_WIDTH, Piece
from tetris_core.system.decoding import normalized, numbered_lines, passed_over, printable
from tetris_core.translation import tr

HEIGHT = 20
DIGITS = HEIGHT * STANDARD_WIDTH
MAX_LEVEL = 99
MAX_LINES = 999
_LONG = 2 * MAX_WIDTH  # so many digits are no single row of any board
_QUOTED = 20  # characters of a value
_FRAMES_A_SECOND = 60
_PIECES = "IOLJTSZ"  # its engine numbers them in this order
_NO_PIECE = ("", "-1", "NULL", "NONE", "UNDEFINED")

_BETWEEN_DIGITS = r"""[\s"'`,+\\]"""
_LINE_OF_DIGITS = re.compile(rf"{_BETWEEN_DIGITS}*+(?:[0-9]++{_BETWEEN_DIGITS}*+)++")
_LONG_NUMBER = re.compile(rf"[0-9]{{{_LONG},}}")
_NUMBER = re.compile("[0-9]+")
# The fields of a request, in the order in which its engine takes them after the board, between bars.
_ENGINE_FIELDS = ("level", "lines", "currentPiece", "nextPiece", "inputFrameTimeline")
_UNUSED_FIELDS = (
    "secondBoard",
    "existingXOffset",
    "existingYOffset",
    "existingRotation",
    "existingFramesElapsed",
)
_NAMES = {name.lower(): name for name in (*_ENGINE_FIELDS, "reactionTime", *_UNUSED_FIELDS)}
_IS = r"""["']?[ \t]*+[=:][ \t]*+["']?"""  # in a query, in JSON, or as people write it
_FIELD = re.compile(rf"""\b({"|".join(_NAMES)}){_IS}([^&\s"'`,;<>)\]}}]*)""", re.IGNORECASE)
_BOARD_FIELD = re.compile(rf"""\bboard{_IS}([0-9][0-9\s+]*+)(,[a-z])?""", re.IGNORECASE)
_BREAK_IN_A_QUERY = re.compile(
    r"(?<=\S)[ \t]*+\r?\n[ \t]*+(?=[^\s=&]*+[=&]|[-0-9IOTSZJLX.]++[ \t\r]*+$)", re.MULTILINE
)


class NesSetup(NamedTuple):
    """What a request says of the game. None is what it leaves open."""

    level: int | None = None
    lines: int | None = None
    tap_hz: int | None = None
    reaction_frames: int | None = None


class Request(NamedTuple):
    rows: list[str]  # of board text, top row first
    queue: tuple[Piece, ...] = ()
    setup: NesSetup = NesSetup()


class _Found(NamedTuple):
    digits: str
    fields: list[tuple[str, str]]
    remarks: list[tuple[int, str]]
    is_compressed: bool = False


def to_digits(cells: bytes) -> str:
    rows = board_rows(cells)
    if len(rows) > HEIGHT or any(len(row) != STANDARD_WIDTH for row in rows):
        raise InputError(tr("200 digits hold a board of 10 columns and at most 20 rows"))
    return "".join("0" if cell == "." else "1" for row in rows for cell in row).rjust(DIGITS, "0")


def is_request(text: str) -> bool:
    """Return whether the text is meant as StackRabbit's, be it faulty."""
    return _find(text) is not None


def read_request(text: str, source: str) -> Request | None:
    """Return what the text says, or None if it is not meant as StackRabbit's."""
    found = _find(text)
    if found is None:
        return None
    try:
        request = Request(_rows(found), *_read_fields(found.fields, source))
    except InputError as error:
        raise InputError(tr("{source}: {error}", source=source, error=error)) from None
    for warning in passed_over(source, found.remarks):
        warn(warning)
    return request


def _find(text: str) -> _Found | None:
    text = unquote(normalized(text)).replace("&amp;", "&")
    if "&" in text and (start := re.search("://|[?=]", text)):  # a long URL is often broken over lines
        text = text[: start.start()] + _BREAK_IN_A_QUERY.sub("", text[start.start() :])
    groups: list[list[str]] = []  # the numbers of each line that has a part of the board
    fields: list[tuple[str, str]] = []
    remarks = []
    is_compressed = False
    for number, line in numbered_lines(text):
        in_line = [(_NAMES[name.lower()], value) for name, value in _FIELD.findall(line)]
        fields += in_line
        if _LINE_OF_DIGITS.fullmatch(line.strip("[]();")):
            groups.append(_NUMBER.findall(line))
        elif boards := _BOARD_FIELD.findall(line):
            groups += (_NUMBER.findall(digits) for digits, _ in boards)
            is_compressed = any(letters for _, letters in boards)
        elif not in_line and (digits := _LONG_NUMBER.search(line)):
            groups.append(_LONG_NUMBER.findall(line))
            rest = line[digits.end() :]
            if rest.startswith("|"):
                fields += zip(_ENGINE_FIELDS, filter(None, rest.strip("\"';, ").split("|")), strict=False)
            elif words := _LONG_NUMBER.sub("…", line).strip("…\"'`,;. "):
                remarks.append((number, words))
        elif not in_line and any(map(str.isalnum, line)):
            remarks.append((number, line))
    names_a_piece = any(name == "currentPiece" for name, _ in fields)
    if groups and (names_a_piece or _are_its_digits(groups)):
        return _Found("".join(map("".join, groups)), fields, remarks, is_compressed)
    return None


def _are_its_digits(groups: list[list[str]]) -> bool:
    """Return whether these lines of numbers are not rather a table of cells, or a few rows of board text."""
    numbers = [number for line in groups for number in line]
    digits = "".join(numbers)
    if len(digits) == len(numbers) and max(map(len, groups)) <= MAX_WIDTH:
        return False
    is_board_text = [list(map(len, line)) for line in groups] == [[STANDARD_WIDTH]] * HEIGHT
    if len(digits) == DIGITS and set(digits) <= set("0123") and not is_board_text:
        return True
    are_rows = len(set(map(len, numbers))) == 1 and 1 < len(numbers[0]) <= MAX_WIDTH
    return not are_rows and any(sum(map(len, line)) >= _LONG for line in groups)


def _rows(found: _Found) -> list[str]:
    """Any digit but 0 is a filled cell: trainers write its colour."""
    if found.is_compressed:
        raise InputError(tr("its board is compressed; give it as 200 digits"))
    if len(found.digits) != DIGITS:
        raise InputError(
            tr(
                "it has {count:,} digits; a board needs 200, which are 20 rows of 10, top row first",
                count=len(found.digits),
            )
        )
    cells = "".join("." if digit == "0" else "#" for digit in found.digits)
    return [cells[start : start + STANDARD_WIDTH] for start in range(0, DIGITS, STANDARD_WIDTH)]


def _read_fields(pairs: list[tuple[str, str]], source: str) -> tuple[tuple[Piece, ...], NesSetup]:
    fields: dict[str, str] = {}
    for name, value in pairs:
        if fields.setdefault(name, value) != value:
            raise InputError(tr("{name} is given twice, with different values", name=name))
    for name in _UNUSED_FIELDS:
        if fields.get(name, "0") not in ("", "0"):
            warn(tr("{source}: {name} is not used; the piece starts at its spawn", source=source, name=name))
    current, following = (_piece(name, fields.get(name, "")) for name in ("currentPiece", "nextPiece"))
    if following and not current:
        raise InputError(tr("it has a nextPiece, but no currentPiece"))
    timeline = fields.get("inputFrameTimeline")
    setup = NesSetup(
        _number(fields, "level", MAX_LEVEL),
        _number(fields, "lines", MAX_LINES),
        _tap_speed(timeline, source) if timeline else None,
        _number(fields, "reactionTime", MAX_REACTION_FRAMES),
    )
    return tuple(piece for piece in (current, following) if piece), setup


def _piece(name: str, value: str) -> Piece | None:
    letter = {str(number): letter for number, letter in enumerate(_PIECES)}.get(value, value.upper())
    if letter in _NO_PIECE:
        return None
    if letter not in tuple(_PIECES):
        shown = printable(value[:_QUOTED])
        raise InputError(
            tr("{name} is {value!r}; write one of I, O, T, S, Z, J and L", name=name, value=shown)
        )
    return Piece[letter]


def _number(fields: dict[str, str], name: str, highest: int) -> int | None:
    value = fields.get(name, "")[:_QUOTED].removesuffix(".")  # a sentence may end with it
    if not value:
        return None
    return whole_number(name, int(value) if re.fullmatch("-?[0-9]+", value) else value, 0, highest)


def _tap_speed(timeline: str, source: str) -> int:
    """Return the nearest of our tap speeds, with a warning if it is not the timeline's own."""
    marks = timeline.upper()
    if "X" not in marks or marks.strip("X.-"):
        shown = printable(timeline[:_QUOTED])
        raise InputError(
            tr("inputFrameTimeline is {value!r}; write X for a tap and . for a wait", value=shown)
        )
    hz = _FRAMES_A_SECOND * marks.count("X") / len(marks)
    nearest = min(TIMELINES, key=lambda each: abs(each - hz))
    if nearest != hz:
        warn(
            tr(
                "{source}: its timeline taps at {hz:.3g} Hz, and is taken as {nearest} Hz",
                source=source,
                hz=hz,
                nearest=nearest,
            )
        )
    return nearest
