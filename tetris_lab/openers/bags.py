"""The share of first bags that build an opener, counted exactly."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from math import factorial

from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_lab.openers.building import Build, advances
from tetris_lab.openers.opener import Variant

BAG_ORDERS = factorial(len(Piece))


def fits_one_bag(variant: Variant) -> bool:
    pieces = [target.piece for target in variant.first_stage.targets]
    return len(pieces) == len(set(pieces))


def bags_that_build(variants: Sequence[Variant], rules: Rules) -> int:
    """Count the orders of the first bag that, with hold, build the first stage of any of the variants."""
    building = 0
    for variant in variants:
        building |= _orders_that_build(variant.first_stage, rules)
    return building.bit_count()


@lru_cache(maxsize=256)
def _orders_that_build(variant: Variant, rules: Rules) -> int:
    """A bit for each order, in the sequence of `itertools.permutations`.

    The orders that begin with one piece are a run of bits, so an answer is its successors' side by side.
    """

    @cache
    def orders(build: Build, hold: Piece | None, to_come: tuple[Piece, ...]) -> int:
        if _is_built(build, hold):
            return (1 << factorial(len(to_come))) - 1
        found = 0
        for place, piece in enumerate(to_come):
            rest = to_come[:place] + to_come[place + 1 :]
            for after, held in _options(build, hold, piece):
                found |= orders(after, held, rest) << (place * factorial(len(rest)))
        return found

    return orders(Build.begun(variant, rules), None, tuple(Piece))


def _is_built(build: Build, hold: Piece | None) -> bool:
    """Whether at most the held piece is left. It can be played last, since another will take its place."""
    if hold and len(build.left) == 1:
        return bool(advances(build, hold))
    return not build.left


def _options(build: Build, hold: Piece | None, piece: Piece) -> Iterator[tuple[Build, Piece | None]]:
    """The build and the hold after each thing that can be done with the next piece."""
    yield from ((advance.after, hold) for advance in advances(build, piece))
    if hold:
        yield from ((advance.after, piece) for advance in advances(build, hold))
    else:
        yield build, piece
    if build.is_spare(piece):
        yield build, hold
