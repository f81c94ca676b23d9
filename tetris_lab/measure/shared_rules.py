"""Carries a user's own rule set and randomizer to another process, which has not run the user's file."""

import pickle
from typing import Any

from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.randomizers import ALL_PIECES, RANDOMIZERS, Randomizer
from tetris_core.rules.rule_sets import RULE_SETS


def _tables_of(randomizer: Randomizer) -> tuple[int, dict[Any, int], dict[int, Any]]:
    """Return the first bag, the next bags and the weights. Unlike its functions, these can be pickled."""
    bags = range(1, ALL_PIECES + 1)
    next_bags = {(bag, piece): randomizer.next_bag(bag, piece) for bag in bags for piece in Piece}
    return randomizer.first_bag, next_bags, {bag: randomizer.weights(bag) for bag in bags}


def pack_rules(rules: Rules) -> bytes:
    return pickle.dumps((rules.name, RULE_SETS[rules.name], rules.source, _tables_of(rules.randomizer)))


def adopt_rules(packed: bytes) -> str:
    """Define the packed rules, if they are new here. Return what differs from those of that name, or ""."""
    name, rule_set, source, tables = pickle.loads(packed)
    first_bag, next_bags, weights = tables
    randomizer = Randomizer(first_bag, lambda bag, piece: next_bags[bag, piece], weights.get)
    # A name never gets new values, since caches are keyed by it.
    if repr(RULE_SETS.setdefault(name, rule_set)) != repr(rule_set):
        return f"RULE_SETS[{name!r}]"
    return (
        "" if _tables_of(RANDOMIZERS.setdefault(source, randomizer)) == tables else f"RANDOMIZERS[{source!r}]"
    )
