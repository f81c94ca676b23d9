"""Deals bags that build an opener, and counts exactly the first bags that do."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from math import factorial
from random import Random

from tetris_core.game.state import GameState
from tetris_core.game.well import Well, without_full_rows
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_lab.openers.building import Build, advances
from tetris_lab.openers.opener import Variant
from tetris_lab.openers.ordering import any_order
from tetris_lab.openers.planning import Queue, plan_for
from tetris_model import BoardData

BAG_ORDERS = factorial(len(Piece))
_TRIES = 200  # shuffles, after which a variant counts as one that bags hardly ever build
_TRIES_IN_PLAY = 40  # fewer, since the player is waiting


def shuffled_bags(random: Random, bags: int) -> Queue:
    return tuple(piece for _ in range(bags) for piece in random.sample(list(Piece), len(Piece)))


def first_to_build(variants: Sequence[Variant], queue: Queue, rules: Rules) -> Variant | None:
    return next((each for each in variants if plan_for(Build.begun(each, rules), queue) is not None), None)


def deal(variants: Sequence[Variant], rules: Rules, random: Random, first_bag: Queue = ()) -> Queue | None:
    """Whole bags that build one of the variants to its end. They follow `first_bag`, if it is given."""
    bags = max(len(variant.targets) for variant in variants) // len(Piece) + 3
    for _ in range(_TRIES):
        queue = first_bag + shuffled_bags(random, bags)
        if first_to_build(variants, queue, rules):
            return queue
    return None


def redeal(
    builds: Sequence[Build], queue: Queue, seen: int, hold: Piece | None, random: Random
) -> Queue | None:
    """The queue, with all but its first `seen` pieces shuffled within their bags, to finish a build."""
    unseen = queue[seen:]
    bags, rest = divmod(len(unseen), len(Piece))
    for _ in range(_TRIES_IN_PLAY):
        other = (*queue[:seen], *random.sample(unseen[:rest], rest), *shuffled_bags(random, bags))
        if any(plan_for(build, other, hold) is not None for build in builds):
            return other
    return None


def pieces_in_order(variant: Variant, rules: Rules, random: Random) -> Queue:
    """For a variant that bags do not build: its own pieces, in an order that does. Bags follow."""
    order = any_order(Build.begun(variant, rules)) or []
    return (*(advance.target.piece for advance in order), *shuffled_bags(random, 2))


def game_for(variant: Variant, queue: Queue, rules: Rules) -> BoardData:
    well = Well(without_full_rows(variant.start))
    return BoardData.from_state(GameState.new(rules, 0, well, queue))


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
