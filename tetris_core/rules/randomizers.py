"""Randomisers: the chance of each next piece, and how a draw changes those chances.

All that a randomiser remembers is one number from 1 to 127, called the bag. For those here it is a mask of
the pieces that can come next, with bit `piece - 1` for each.
"""

from collections.abc import Callable, Mapping
from functools import cache

from tetris_core.errors import InputError
from tetris_core.rules.pieces import Piece
from tetris_core.translation import tr

ALL_PIECES = 0b1111111  # also the bag that is assumed after a typed queue, so every randomiser must take it
MAX_TICKETS = 64


def bag_of(*pieces: Piece) -> int:
    return sum({1 << (piece - 1) for piece in pieces})


@cache
def bag_pieces(bag: int) -> tuple[Piece, ...]:
    return tuple(piece for piece in Piece if bag & bag_of(piece))


def _equal_weights(bag: int) -> dict[Piece, int]:
    return dict.fromkeys(bag_pieces(bag), 1)


class Randomizer:
    """A Markov chain of pieces. `weights(bag)` gives whole numbers in proportion to the pieces' chances."""

    def __init__(
        self,
        first_bag: int,
        next_bag: Callable[[int, Piece], int],
        weights: Callable[[int], Mapping[Piece, int]] = _equal_weights,
    ) -> None:
        self.first_bag = first_bag
        self.next_bag = next_bag
        self.weights = cache(lambda bag: {piece: n for piece, n in sorted(weights(bag).items()) if n > 0})
        self.tickets = cache(self._tickets)

    def _tickets(self, bag: int) -> tuple[Piece, ...]:
        """Each piece as often as its weight. A draw takes one of these at random."""
        tickets = tuple(piece for piece, weight in self.weights(bag).items() for _ in range(weight))
        if len(tickets) > MAX_TICKETS:
            raise InputError(tr("a randomiser's weights may add up to {most} at most", most=MAX_TICKETS))
        return tickets


def _without(bag: int, drawn: Piece) -> int:
    return bag & ~(1 << (drawn - 1))


_S_AND_Z = bag_of(Piece.S, Piece.Z)
RANDOMIZERS = {
    "uniform": Randomizer(ALL_PIECES, lambda bag, drawn: ALL_PIECES),
    "bag": Randomizer(ALL_PIECES, lambda bag, drawn: _without(bag, drawn) or ALL_PIECES),
    "sz": Randomizer(bag_of(Piece.S), lambda bag, drawn: _without(_S_AND_Z, drawn)),
    "sz-random": Randomizer(_S_AND_Z, lambda bag, drawn: _S_AND_Z),
}
