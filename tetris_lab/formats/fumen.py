"""Fumen: the notation in which players share boards and sequences of moves.

Numbers are little-endian runs of base-64 digits. A page is the change from the board that the last page
left, run-length coded from the top left; then its piece and flags; then its comment, if that changed.
"""

import re
import string
import struct
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from tetris_core.errors import InputError, warn
from tetris_core.game.movement import Placement
from tetris_core.game.step import swap_hold
from tetris_core.game.well import EMPTY, width_of
from tetris_core.rules import make_rules, require_standard_width
from tetris_core.rules.pieces import GARBAGE, ORIENTATIONS, STANDARD_WIDTH, Piece, parse_queue, queue_text
from tetris_core.system.decoding import at_page
from tetris_core.text.stackrabbit import NesSetup
from tetris_core.translation import tr, tr_count
from tetris_lab.formats.fumen_text import first_fumen

HEIGHT = 23
_HEIGHTS = {"115": HEIGHT, "110": 21}  # by version; they differ in nothing else
MAX_PAGES = 20_000
_FIELD = (HEIGHT + 1) * STANDARD_WIDTH  # with a row under the floor, which a flag pushes in
_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_VALUES = (0, Piece.I, Piece.L, Piece.O, Piece.Z, Piece.T, Piece.J, Piece.S, GARBAGE)  # by fumen's number
_TO_VALUES = bytes(_VALUES).ljust(256)  # for bytes.translate
_FROM_VALUES = bytes.maketrans(bytes(_VALUES), bytes(range(len(_VALUES))))
_TO_FILLED = b"\0".ljust(256, b"\1")
_FULL_ROW = b"\1" * STANDARD_WIDTH
_EMPTY_ABOVE = EMPTY[HEIGHT * STANDARD_WIDTH :]
_DIGIT_VALUES = bytes.maketrans(_DIGITS.encode(), bytes(range(len(_DIGITS))))
_ROTATIONS = (2, 1, 0, 3)  # by fumen's number
_RISE = 1
_MIRROR = 2
_COLOURS = 4
_COMMENT = 8
_UNLOCKED = 16
_UNCHANGED = 8
_ALL_UNCHANGED = int.from_bytes(bytes([_UNCHANGED]) * _FIELD)
_RUN = re.compile(b"|".join(rb"\x%02x\x%02x*" % (change, change) for change in range(2 * _UNCHANGED + 1)))
_ROWS = struct.Struct(f"{STANDARD_WIDTH}s" * HEIGHT)
_MAX_COMMENT = 4095
_COMMENT_BASE = 96
_QUIZ = re.compile(r"#Q=\s*\[([IOTSZJL]?)\]\s*\(([IOTSZJL]?)\)([IOTSZJL\s]*)(.*)", re.DOTALL)
_IN_REACH = 3  # a move uses two pieces of a quiz at most, and the third is then the current one
# JavaScript's escape(): %XX, or %uXXXX for each half of a UTF-16 pair.
_ESCAPE = re.compile(r"%u([0-9A-Fa-f]{4})|%([0-9A-Fa-f]{2})")
# From the cell that fumen names to the centre of SRS rotation.
_TO_CENTRE = {
    **dict.fromkeys(((Piece.O, 0), (Piece.I, 3), (Piece.S, 0), (Piece.Z, 0)), (0, -1)),
    **dict.fromkeys(((Piece.O, 2), (Piece.I, 2), (Piece.Z, 3)), (1, 0)),
    (Piece.O, 3): (1, -1),
    (Piece.S, 1): (-1, 0),
}


class Quiz(NamedTuple):
    """Fumen's way to give a queue: a comment `#Q=[hold](current)rest`, which each page's move uses up."""

    queue: tuple[Piece, ...]  # the current piece first
    hold: Piece | None = None
    remark: str = ""  # whatever follows the pieces

    @property
    def comment(self) -> str:
        """The quiz as a comment. Once its pieces are used up, that is the words after its semicolon."""
        if not (self.queue or self.hold):
            return self.remark.removeprefix(";")
        letters = queue_text(self.queue)
        return f"#Q=[{self.hold.name if self.hold else ''}]({letters[:1]}){letters[1:]}{self.remark}"

    def after(self, piece: Piece) -> "Quiz":
        """Return the quiz once the piece is played. One that no hold can bring leaves it as it is."""
        for queue, hold in ((self.queue, self.hold), swap_hold(self.queue, self.hold)):
            if queue == (piece,) and hold:  # the held piece is the last to play
                return Quiz((hold,), None, self.remark)
            if queue[:1] == (piece,):
                return Quiz(queue[1:], hold, self.remark)
        return self


def read_quiz(comment: str, most: int | None = None) -> Quiz | None:
    """Return the comment's quiz, if it has one. Pieces past the first `most` stay letters, in its remark."""
    found = _QUIZ.match(comment)
    if not found:
        return None
    letters = found[2] + "".join(found[3].split())
    queue = parse_queue(letters[:most])
    return Quiz(queue, Piece[found[1]] if found[1] else None, letters[len(queue) :] + found[4])


@lru_cache(maxsize=16)  # thousands of pages can inherit one long comment
def next_comment(comment: str, played: Piece | None) -> str:
    """Return what the next page says, unless it has a comment of its own."""
    quiz = read_quiz(comment, _IN_REACH)
    return quiz.after(played).comment if quiz and played else comment


class Page(NamedTuple):
    cells: bytes  # floor row first, without the piece
    placement: Placement | None = None
    comment: str = ""
    locks: bool = True  # if not, its piece is only shown, as on the way to its place
    nes: NesSetup | None = None  # for a position in StackRabbit's format. A fumen has no room for it

    @property
    def move(self) -> Placement | None:
        return self.placement if self.locks else None

    @property
    def next_comment(self) -> str:
        return next_comment(self.comment, self.move.piece) if self.move else self.comment


def lowered(at: Placement, cells: bytes) -> Placement:
    """Return where a page's piece is once the full rows of its cells have cleared."""
    width = width_of(cells)
    full = sum([0 not in cells[start : start + width] for start in range(0, at.y * width, width)])
    return at._replace(y=at.y - full) if full else at


def _corner_offset(piece: Piece, rotation: int) -> tuple[int, int]:
    (dx, dy), (x, y) = _TO_CENTRE.get((piece, rotation), (0, 0)), ORIENTATIONS[piece][rotation].centre
    return dx - x, dy - y


def _index(x: int, y: int) -> int:
    return (HEIGHT - 1 - y) * STANDARD_WIDTH + x


@cache
def _indices(at: Placement) -> list[int]:
    return [_index(x, y) for x, y in at.cells]


def _rows(field: bytes) -> tuple[bytes, ...]:
    """Return the rows above the floor, in the order that they have in the field."""
    return _ROWS.unpack_from(field)


def _after(field: bytes, at: Placement | None, flags: int) -> bytes:
    """Return the board that a page leaves for the next."""
    if flags & _UNLOCKED:
        return field
    if at:
        drawn = bytearray(field)
        for index in _indices(at):
            drawn[index] = _FROM_VALUES[at.piece]
        field = bytes(drawn)
    if not flags & (_RISE | _MIRROR) and _FULL_ROW not in field.translate(_TO_FILLED):
        return field
    rows = [row for row in _rows(field) if 0 in row]
    under = field[-STANDARD_WIDTH:]
    if flags & _RISE:
        rows.append(under)
        under = bytes(STANDARD_WIDTH)
    if flags & _MIRROR:
        rows = [row[::-1] for row in rows]
    return (b"".join(rows[-HEIGHT:]) + under).rjust(_FIELD, b"\0")


@cache
def _read_placement(kind: int, index: int, height: int) -> Placement:
    """`kind` holds the piece and its rotation."""
    piece = Piece(_VALUES[kind & 7])
    rotation = _ROTATIONS[kind >> 3]
    dx, dy = _corner_offset(piece, rotation)
    depth, column = divmod(index, STANDARD_WIDTH)
    at = Placement(piece, rotation, column + dx, height - 1 - depth + dy)
    if not all(0 <= x < STANDARD_WIDTH and 0 <= y < HEIGHT for x, y in at.cells):
        raise InputError(tr("its {piece} lies outside the board", piece=piece.name))
    return at


class _Reader:
    def __init__(self, data: str, height: int) -> None:
        self.data = data.encode().translate(_DIGIT_VALUES)
        self.height = height
        self.size = (height + 1) * STANDARD_WIDTH
        self.at = 0

    def number(self, digits: int) -> int:
        text = self.data[self.at : self.at + digits]
        self.at += digits
        if len(text) < digits:
            raise InputError(tr("it is cut off"))
        value = 0
        for digit in reversed(text):
            value = (value << 6) | digit
        return value

    def changed(self, field: bytes) -> tuple[bytes, int]:
        """Return the new field, and how many later pages share it."""
        new = bytes(_FIELD - self.size)
        while len(new) < _FIELD:
            change, run = divmod(self.number(2), self.size)
            if change == _UNCHANGED and run + 1 == self.size and len(new) + self.size == _FIELD:
                return field, self.number(1)
            cells = field[len(new) : len(new) + run + 1]
            shift = change - _UNCHANGED
            if len(cells) <= run or (shift and not -min(cells) <= shift < len(_VALUES) - max(cells)):
                raise InputError(tr("its board is damaged"))
            new += bytes([cell + shift for cell in cells]) if shift else cells
        return new, 0

    def action(self) -> tuple[Placement | None, int]:
        value = self.number(3)
        flags, index = divmod(value >> 5, self.size)
        return _read_placement(value & 31, index, self.height) if value & 7 else None, flags

    def comment(self) -> str:
        length = self.number(2)
        groups = [self.number(5) for _ in range(0, length, 4)]
        escaped = "".join(
            chr(32 + group // _COMMENT_BASE**place % _COMMENT_BASE) for group in groups for place in range(4)
        )
        units = _ESCAPE.sub(lambda found: chr(int(found[1] or found[2], 16)), escaped[:length])
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def decode_fumen(text: str, origin: str = "", most_pages: int = MAX_PAGES) -> list[Page]:
    """Return the pages of the first fumen in the text. Warns if there are more."""
    origin = origin or tr("the fumen")
    fumen = first_fumen(text)
    if not fumen:
        raise InputError(tr("{origin} holds no fumen, which starts with v115@", origin=origin))
    if fumen.version not in _HEIGHTS:
        raise InputError(
            tr(
                "{origin} is a fumen of version {version}; open it in a fumen editor and copy it again",
                origin=origin,
                version=fumen.version,
            )
        )
    if fumen.others:
        warn(
            tr_count(
                "{origin} holds {count} more fumen; the first is read",
                "{origin} holds {count:,} more fumens; the first is read",
                fumen.others,
                origin=origin,
            )
        )
    errors = []
    for data in fumen.readings:
        try:
            return _pages(_Reader(data, _HEIGHTS[fumen.version]), origin, most_pages)
        except InputError as error:
            errors.append(error)
    if fumen.stranger:
        raise InputError(
            tr("{error}; {stranger!r} cannot be part of a fumen", error=errors[0], stranger=fumen.stranger)
        )
    raise errors[0]


def _pages(reader: _Reader, origin: str, most_pages: int) -> list[Page]:
    field = bytes(_FIELD)
    repeats = 0
    comment = ""
    pages: list[Page] = []
    while reader.at < len(reader.data) or not pages:
        if len(pages) == most_pages:
            raise InputError(
                tr("{origin} has more than the limit of {limit:,} pages", origin=origin, limit=most_pages)
            )
        try:
            field, repeats = (field, repeats - 1) if repeats else reader.changed(field)
            at, flags = reader.action()
            comment = reader.comment() if flags & _COMMENT else comment
        except InputError:
            with at_page(origin, len(pages) + 1):  # only here, as it is slow to enter
                raise
        cells = b"".join(reversed(_rows(field))).translate(_TO_VALUES)
        pages.append(Page(cells.ljust(len(EMPTY), b"\0"), at, comment, locks=not flags & _UNLOCKED))
        comment = pages[-1].next_comment
        field = _after(field, at, flags)
    return pages


@lru_cache(maxsize=4096)
def _number(value: int, digits: int) -> str:
    return "".join([_DIGITS[(value >> (6 * place)) & 63] for place in range(digits)])


@cache
def _run_digits(run: bytes) -> str:
    return _number(run[0] * _FIELD + len(run) - 1, 2)


def _change_digits(old: bytes, new: bytes) -> str:
    """Subtract all the cells at once, as the bytes of one number. None goes under 0, so none borrows."""
    changes = (int.from_bytes(new) + _ALL_UNCHANGED - int.from_bytes(old)).to_bytes(_FIELD)
    return "".join(map(_run_digits, _RUN.findall(changes)))


@lru_cache(maxsize=256)
def _comment_digits(comment: str) -> str:
    def escape(found: re.Match[str]) -> str:
        data = found[0].encode("utf-16-be", "surrogatepass")
        units = (int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2))
        return "".join(f"%{unit:02X}" if unit < 256 else f"%u{unit:04X}" for unit in units)

    escaped = re.sub(r"[^A-Za-z0-9@*_+./-]", escape, comment)[:_MAX_COMMENT]
    digits = _number(len(escaped), 2)
    for start in range(0, len(escaped), 4):
        letters = enumerate(escaped[start : start + 4])
        digits += _number(sum((ord(letter) - 32) * _COMMENT_BASE**place for place, letter in letters), 5)
    return digits


def _action(at: Placement | None, flags: int) -> int:
    if at is None:
        return (flags * _FIELD) << 5
    dx, dy = _corner_offset(at.piece, at.rotation)
    place = flags * _FIELD + _index(at.x - dx, at.y - dy)
    return (place << 5) | (_ROTATIONS.index(at.rotation) << 3) | _VALUES.index(at.piece)


def encode_fumen(pages: Iterable[Page]) -> str:
    digits: list[str] = []
    field = bytes(_FIELD)
    comment = ""
    counter = 0  # where the count of unchanged pages stands
    for number, page in enumerate(pages):
        if number == MAX_PAGES:
            raise InputError(tr("a fumen can have at most {limit:,} pages", limit=MAX_PAGES))
        if len(page.cells) != len(EMPTY):
            require_standard_width(make_rules(width=width_of(page.cells)), tr("a fumen"))
        if not page.cells.endswith(_EMPTY_ABOVE) or (page.placement and page.placement.top > HEIGHT):
            raise InputError(
                tr(
                    "page {number} reaches above the {height} rows that a fumen has",
                    number=number + 1,
                    height=HEIGHT,
                )
            )
        new = b"".join(reversed(_rows(page.cells))).translate(_FROM_VALUES) + bytes(STANDARD_WIDTH)
        if new == field and counter and digits[counter] != _DIGITS[-1]:
            digits[counter] = _DIGITS[_DIGITS.index(digits[counter]) + 1]
        else:
            digits.append(_change_digits(field, new))
            counter = 0
            if new == field:
                counter = len(digits)
                digits.append(_DIGITS[0])
        flags = _COLOURS if number == 0 else 0
        flags |= _COMMENT if page.comment != comment else 0
        flags |= 0 if page.locks else _UNLOCKED
        digits.append(_number(_action(page.placement, flags), 3))
        digits.append(_comment_digits(page.comment) if flags & _COMMENT else "")
        field = _after(new, page.placement, flags)
        comment = page.next_comment
    return "v115@" + "".join(digits)
