"""The queues of some patterns, and sets of them as whole numbers with a bit for each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, reduce
from itertools import chain, compress, islice, permutations, product
from operator import or_
from typing import Any

import numpy as np

from tetris_core.game.patterns import Pattern
from tetris_core.plain.perfect_clears import Cancelled, check_cancelled
from tetris_core.rules.pieces import Piece, queue_text


def queue_texts(patterns: Iterable[Pattern]) -> Iterator[str]:
    """Yield all the queues in order, as letters."""
    return chain.from_iterable(map("".join, product(*_part_texts(pattern))) for pattern in patterns)


def _part_texts(pattern: Pattern) -> list[Iterator[str]]:
    return [map("".join, permutations(queue_text(pieces), count)) for pieces, count in pattern.parts]


def repeats(patterns: Sequence[Pattern], cancelled: Cancelled) -> Iterator[int]:
    """Yield the number of each queue that an earlier pattern has made. solution-finder counts it once."""
    made: set[str] = set()
    for number, queue in enumerate(queue_texts(patterns) if len(patterns) > 1 else ()):
        check_cancelled(cancelled)
        if queue in made:
            yield number
        made.add(queue)


def _as_sets(flags: Any) -> list[int]:
    """Return a set for each row."""
    return [int.from_bytes(row, "little") for row in np.packbits(flags, axis=1, bitorder="little")]


@cache
def _part_tally(pieces: tuple[Piece, ...], count: int, first: int) -> Any:
    """Return 1 at [piece, ordering] if that ordering of `count` of the pieces has it among its `first`."""
    orderings = np.array(list(permutations(pieces, count)))[:, :first]
    return np.array([(orderings == piece).any(axis=1) for piece in range(len(Piece) + 1)], np.uint8)


class Queues:
    """Only the first `used` pieces matter. So in a lone pattern, queues that share those share a bit."""

    def __init__(self, patterns: Sequence[Pattern], used: int, cancelled: Cancelled = lambda: False) -> None:
        self._patterns = patterns
        self.heads = patterns if len(patterns) > 1 else [patterns[0].head(used)]
        self.bits = sum(head.size for head in self.heads)
        self._per_bit = patterns[0].size // self.heads[0].size
        self.all = (1 << self.bits) - 1
        if repeated := list(repeats(patterns, cancelled)):
            is_first = np.ones((1, self.bits), bool)
            is_first[0, repeated] = False
            (self.all,) = _as_sets(is_first)
        self.size = self.count(self.all)
        self._with_more: dict[int, list[list[int]]] = {}

    def count(self, queues: int) -> int:
        return queues.bit_count() * self._per_bit

    def share(self, queues: int) -> float:
        return self.count(queues) / self.size

    def texts(self, queues: int, limit: int | None = None) -> list[str]:
        """Return the queues of a set in order, as letters."""
        packed = np.frombuffer(queues.to_bytes(self.bits // 8 + 1, "little"), np.uint8)
        flags = np.unpackbits(packed, count=self.bits, bitorder="little")
        if limit is not None:
            return list(
                islice(compress(queue_texts(self._patterns), flags.repeat(self._per_bit).data), limit)
            )
        texts: list[str] = self._texts[flags.view(bool)].ravel().tolist()
        return texts

    def first(self, queues: int) -> tuple[Piece, ...]:
        """Return the first queue of a set that is not empty."""
        number = ((queues & -queues).bit_length() - 1) * self._per_bit
        for pattern in self._patterns:
            if number < pattern.size:
                break
            number -= pattern.size
        return pattern.queue_at(number)

    def joined(self, sets: Iterable[int]) -> int:
        """Return one set, from one for each of `heads`."""
        whole = 0
        offset = 0
        for head, queues in zip(self.heads, sets, strict=True):
            whole |= queues << offset
            offset += head.size
        return whole

    def supply(self, among: int) -> list[Piece]:
        """Every piece, as often as it can be among the first so many of a queue."""
        return list(reduce(or_, (Counter(head.head(among).supply) for head in self.heads)).elements())

    def with_more(self, among: int) -> list[list[int]]:
        """Return at [n][piece] the set of the queues that have it over n times in their first so many."""
        if among not in self._with_more:
            tally = np.concatenate([_tally(head, among) for head in self.heads], axis=1)
            sets = [_as_sets(tally > times) for times in range(tally.max())]
            self._with_more[among] = sets + [[0] * len(tally)] * (among - len(sets))
        return self._with_more[among]

    @cached_property
    def _texts(self) -> Any:
        return np.array(list(queue_texts(self._patterns)), object).reshape(self.bits, self._per_bit)


def _tally(pattern: Pattern, among: int) -> Any:
    """Return how often each piece is among the first so many of each queue, at [piece, queue]."""
    tally = np.zeros((len(Piece) + 1, 1), np.uint8)
    for pieces, count in pattern.parts:
        own = _part_tally(pieces, count, min(max(0, among), count))
        tally = (tally[:, :, None] + own[:, None, :]).reshape(len(tally), -1)
        among -= count
    return tally
