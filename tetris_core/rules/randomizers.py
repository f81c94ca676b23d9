"""Randomisers: the chance of each next piece, and how a draw changes those chances.

All that a randomiser remembers is one number from 1 to 127, called the bag. It is a mask with bit
`piece - 1` for each piece that can come next; for the NES, it has the bit of the last piece alone.
"""

from collections.abc import Callable, Mapping
from functools import cache

from tetris_core.errors import InputError
from tetris_core.rules.pieces import Piece, parse_queue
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
        has_register: bool = False,
    ) -> None:
        """`has_register`: the NES's shift register deals the pieces, and the weights only describe it."""
        self.has_register = has_register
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


NES_ORDER = parse_queue("TJZOSLI")  # as the NES numbers its pieces
NES_IDS = (2, 7, 8, 10, 11, 14, 18)  # in that order: what its second draw adds for the previous piece
_NES_DRAWS = 8


def _nes_weights(bag: int) -> dict[Piece, int]:
    """The chances in 32nds. The NES draws one of eight, and again if it is a repeat or the eighth."""
    if len(bag_pieces(bag)) > 1:
        return _equal_weights(bag)
    (previous,) = bag_pieces(bag)
    weights = {piece: 0 if piece == previous else 4 for piece in NES_ORDER}
    for draw in range(_NES_DRAWS):
        weights[NES_ORDER[(draw + NES_IDS[NES_ORDER.index(previous)]) % len(Piece)]] += 1
    return weights


_S_AND_Z = bag_of(Piece.S, Piece.Z)
RANDOMIZERS = {
    "uniform": Randomizer(ALL_PIECES, lambda bag, drawn: ALL_PIECES),
    "bag": Randomizer(ALL_PIECES, lambda bag, drawn: _without(bag, drawn) or ALL_PIECES),
    "sz": Randomizer(bag_of(Piece.S), lambda bag, drawn: _without(_S_AND_Z, drawn)),
    "sz-random": Randomizer(_S_AND_Z, lambda bag, drawn: _S_AND_Z),
    "nes": Randomizer(ALL_PIECES, lambda bag, drawn: bag_of(drawn), _nes_weights, has_register=True),
}
