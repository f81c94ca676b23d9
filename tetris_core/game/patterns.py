"""Patterns: many queues in a few letters, in solution-finder's notation, such as `T,[^T]p2,*p4`."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, permutations, product
from typing import NamedTuple

from tetris_core.errors import InputError
from tetris_core.rules.pieces import Piece, parse_queue
from tetris_core.translation import tr

MAX_QUEUES = 5_000_000
MAX_PIECES = 64
MAX_PATTERNS = 10_000

# One piece; or * or a [set] or a [^set], and then perhaps pN to draw N of it, or ! to draw all.
_PART = re.compile(
    r"(?P<piece>[IOTSZJL])|(?:\*|\[(?P<negated>\^?)(?P<set>[IOTSZJL]*)\])(?:P(?P<count>[0-9]{1,9})|(?P<all>!))?"
)
_PARTS = re.compile(f"(?:{_PART.pattern})+")
_WRAPPING = re.compile(r"""```\w*|['"\x1a]""")  # Markdown's fence, quotes, and Windows's end-of-file mark
_QUIZ = re.compile(r"^\s*#Q=\s*\[(\w?)\]\s*\((\w?)\)")  # fumen's queue, whose # starts no comment


class Part(NamedTuple):
    """Every ordering of `count` different pieces out of `pieces`."""

    pieces: tuple[Piece, ...]  # sorted
    count_drawn: int


class Draw(NamedTuple):
    """One place in the queues."""

    pieces: tuple[Piece, ...]
    continues: bool  # whether it leaves out those that its part has drawn already
    queues: int  # how many share all their pieces up to and with this one


class Pattern(NamedTuple):
    parts: tuple[Part, ...]

    @property
    def length(self) -> int:
        """The number of pieces in each queue."""
        return sum(part.count_drawn for part in self.parts)

    @property
    def size(self) -> int:
        """How many queues it makes."""
        return math.prod(math.perm(len(part.pieces), part.count_drawn) for part in self.parts)

    @property
    def draws(self) -> list[Draw]:
        draws = []
        queues = self.size
        for pieces, count in self.parts:
            for drawn in range(count):
                queues //= len(pieces) - drawn
                draws.append(Draw(pieces, drawn > 0, queues))
        return draws

    @property
    def supply(self) -> list[Piece]:
        """Every piece, as often as a queue can hold it."""
        return [piece for part in self.parts for piece in part.pieces]

    def head(self, length: int) -> "Pattern":
        """Return the pattern of the first pieces of its queues."""
        parts = []
        for pieces, count in self.parts:
            if length > 0:
                parts.append(Part(pieces, min(count, length)))
            length -= count
        return Pattern(tuple(parts))

    def queue_at(self, number: int) -> tuple[Piece, ...]:
        """Return one of its queues, by its place in their order."""
        queue = []
        left: list[Piece] = []
        for pieces, continues, queues in self.draws:
            left = left if continues else list(pieces)
            place, number = divmod(number, queues)
            queue.append(left.pop(place))
        return tuple(queue)

    def queues(self) -> Iterator[tuple[Piece, ...]]:
        """Yield its queues in sorted order."""
        for drawn in product(*(permutations(*part) for part in self.parts)):
            yield tuple(chain.from_iterable(drawn))


def parse_patterns(text: str) -> tuple[Pattern, ...]:
    """Read patterns of one length, on lines of their own or joined by semicolons. `#` starts a comment."""
    lines = unicodedata.normalize("NFKC", text).splitlines()
    written = [
        (number, bare)
        for number, line in enumerate(lines, 1)
        for each in _QUIZ.sub(r"\1\2", line).partition("#")[0].split(";")
        if (bare := _WRAPPING.sub("", each).strip(" \t,"))  # a spreadsheet pads a row with commas
    ]
    if len(written) > MAX_PATTERNS:
        raise InputError(
            tr("there are {count:,} patterns; the limit is {limit:,}", count=len(written), limit=MAX_PATTERNS)
        )
    patterns: list[Pattern] = []
    for number, each in written or [(1, "")]:
        try:
            patterns.append(parse_pattern(each))
            _check_same_length(patterns[0], patterns[-1])
        except InputError as error:
            if len(lines) <= 1:
                raise
            raise InputError(tr("line {line}: {error}", line=number, error=error)) from None
    if (size := sum(pattern.size for pattern in patterns)) > MAX_QUEUES:
        raise InputError(
            tr(
                "the pattern makes {size:,} queues, and the limit is {limit:,}; fix some of its pieces",
                size=size,
                limit=MAX_QUEUES,
            )
        )
    return tuple(patterns)


def parse_pattern(text: str) -> Pattern:
    """Read one pattern, in either case."""
    parts: list[Part] = []
    for number, written in enumerate("".join(text.split()).split(","), 1):
        parts += _read_parts(written, number)
    pattern = Pattern(tuple(parts))
    if pattern.length > MAX_PIECES:
        raise InputError(
            tr(
                "the pattern is {length:,} pieces long, and the limit is {limit}",
                length=pattern.length,
                limit=MAX_PIECES,
            )
        )
    return pattern


def _check_same_length(first: Pattern, other: Pattern) -> None:
    if other.length != first.length:
        raise InputError(
            tr(
                "the patterns are {first} and {other} pieces long; make them all one length",
                first=first.length,
                other=other.length,
            )
        )


def _read_parts(written: str, number: int) -> list[Part]:
    """Read what stands between two commas."""
    if not _PARTS.fullmatch(written.upper()):
        raise InputError(
            tr(
                "part {number} of the pattern is {part!r}; write a piece (T), any piece (*), "
                "a set ([SZ] or [^T]), or orderings of a set (*p4, [IJL]p2 or *!)",
                number=number,
                part=written[:40],
            )
        )
    return [_read_part(part[0], number) for part in _PART.finditer(written.upper())]


@lru_cache(maxsize=256)  # a file of patterns repeats a few parts thousands of times
def _read_part(written: str, number: int) -> Part:
    found = _PART.fullmatch(written)
    assert found
    named = parse_queue(found["piece"] or found["set"] or "")
    if len(set(named)) < len(named):
        raise InputError(tr("part {number} of the pattern names a piece twice in one set", number=number))
    negated = bool(found["negated"]) or found[0].startswith("*")
    pieces = tuple(piece for piece in Piece if (piece in named) != negated)
    if not pieces:
        raise InputError(tr("part {number} of the pattern has a set with no piece in it", number=number))
    count = len(pieces) if found["all"] else int(found["count"] or 1)
    if not 1 <= count <= len(pieces):
        raise InputError(
            tr(
                "part {number} of the pattern draws {count} from a set of {size}; draw from 1 to {size}",
                number=number,
                count=count,
                size=len(pieces),
            )
        )
    return Part(pieces, count)
