"""Searches for an order of legal moves that finishes a build, if the pieces could come in any order."""

from collections.abc import Sequence
from contextlib import suppress
from random import Random

from tetris_core.errors import InputError
from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_lab.openers.building import Advance, Build, advance_to
from tetris_lab.openers.dead_ends import unplayable_targets
from tetris_lab.openers.opener import Target, Variant
from tetris_lab.openers.time_limit import check_time

_MOST_POSITIONS = 20_000  # a drawing can be made to have billions
_POSITIONS_PER_RESTART = 100
_PROMOTED_TARGETS = 4
_PROMOTION_PLACES = 8
_SHUFFLE_PLACES = 2


class SearchGaveUpError(InputError):
    """A search used up its budget, so nothing is proven either way."""


class _RestartError(Exception):
    """This descent has used its share of the positions."""


def any_order(build: Build, most_positions: int = _MOST_POSITIONS) -> list[Advance] | None:
    """An order that plays every target that is left, or None if it is proven that there is none.

    One early mistake can keep a depth-first search busy for ever, so this one restarts often. It keeps its
    dead ends, and tries sooner the targets at which it got stuck ("squeaky wheel" optimisation).
    """
    dead_ends: set[Build] = set()
    priority = list(build.variant.targets)
    furthest = build
    random = Random(0)
    positions = 0

    def search(here: Build) -> list[Advance] | None:
        nonlocal positions, furthest
        if not here.left:
            return []
        if here in dead_ends:
            return None
        check_time()
        positions += 1
        if positions % _POSITIONS_PER_RESTART == 0:
            raise _RestartError
        if not unplayable_targets(here):
            furthest = min(furthest, here, key=lambda each: len(each.left))
            for target in filter(here.left.__contains__, priority):
                advance = advance_to(here, target)
                if advance and (rest := search(advance.after)) is not None:
                    return [advance, *rest]
        dead_ends.add(here)
        return None

    while positions < most_positions:
        with suppress(_RestartError):
            return search(build)
        priority = _promoted(priority, furthest, random)
        furthest = build
    raise SearchGaveUpError(
        tr(
            "the search gave up before it found an order for the pieces, though there may be one. "
            "Draw it over more pages, with fewer new pieces on each"
        )
    )


def _promoted(priority: list[Target], furthest: Build, random: Random) -> list[Target]:
    """The priority, slightly shuffled, with the first targets that `furthest` could not play moved up."""
    stuck = [target for target in priority if target in furthest.left][:_PROMOTED_TARGETS]
    places = {target: place + random.uniform(0, _SHUFFLE_PLACES) for place, target in enumerate(priority)}
    for target in stuck:
        places[target] -= random.uniform(0, _PROMOTION_PLACES)
    return sorted(priority, key=places.__getitem__)


def may_finish(build: Build) -> bool:
    """False only if it is proven that no order finishes the build."""
    try:
        return any_order(build) is not None
    except SearchGaveUpError:
        return True


def buildable_variants(variants: Sequence[Variant], rules: Rules) -> tuple[Variant, ...]:
    """Those that an order is found for. A mirror can fail, since the I's kicks are not symmetric."""
    found = []
    refusal = InputError(
        tr("These rules cannot build that. Try the other side, or half turns, from Game → New game.")
    )
    for variant in variants:
        try:
            if any_order(Build.begun(variant, rules)) is not None:
                found.append(variant)
        except SearchGaveUpError as error:
            refusal = error
    if not found:
        raise refusal
    return tuple(found)


def stuck_target(build: Build) -> Target:
    """A target that stands in the way of a build that no order finishes."""
    while not (stuck := unplayable_targets(build)):
        left = [target for target in build.variant.targets if target in build.left]
        advance = next(filter(None, (advance_to(build, target) for target in left)), None)
        if advance is None:
            return left[0]
        build = advance.after
    return stuck[0]
