"""The pieces that Jstris deals for a seed: bags of seven, drawn by Johannes Baagøe's Alea generator."""

from collections.abc import Iterator
from itertools import islice

from tetris_core.rules.pieces import Piece, parse_queue

_BAG = parse_queue("IOTLJSZ")
_OVERHANGING = (Piece.S, Piece.Z)
_WORD = 2.0**32


def _hashes(texts: list[str]) -> Iterator[float]:
    """A number below 1 for each text. The arithmetic is JavaScript's, and every rounding matters."""
    state = float(0xEFC8249D)
    for text in texts:
        for letter in text:
            whole, fraction = divmod(0.02519603282416938 * (state + ord(letter)), 1)
            whole, fraction = divmod(fraction * whole, 1)
            state = whole + fraction * _WORD
        yield int(state) % _WORD / _WORD


def alea(seed: str) -> Iterator[float]:
    hashes = list(_hashes([" "] * 3 + [seed] * 3))
    lagged = [(blank - seeded) % 1 for blank, seeded in zip(hashes[:3], hashes[3:], strict=True)]
    carry = 1.0
    while True:
        carry, value = divmod(2091639 * lagged.pop(0) + carry / _WORD, 1)
        lagged.append(value)
        yield value


def _bags(seed: str) -> Iterator[Piece]:
    numbers = alea(seed)
    while True:
        bag = list(_BAG)
        while bag:
            yield bag.pop(int(next(numbers) * len(bag)))


def deal(seed: str, count: int, sprint: bool, version: float) -> tuple[Piece, ...]:
    """A Sprint never starts with S or Z. Before version 3.3, no other game started with both."""
    pieces = list(islice(_bags(seed), max(count, len(_BAG))))
    first_flat = next(index for index, piece in enumerate(pieces) if piece not in _OVERHANGING)
    if sprint or (version < 3.3 and first_flat == 2):
        pieces[0], pieces[first_flat] = pieces[first_flat], pieces[0]
    return tuple(pieces)
