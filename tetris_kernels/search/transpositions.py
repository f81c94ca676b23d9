"""The values of positions that the search has met before, by another order of moves.

Threads share one table without a lock. An entry holds its key XORed with its contents, so one that two
threads wrote at once matches no key (Hyatt and Mann's lockless hashing).
"""

from typing import Any

import numpy as np

from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.pointers import finder
from tetris_kernels.jit.simd import mix
from tetris_kernels.jit.structs import Record, array
from tetris_kernels.movegen.constants import HAS_FRAMES, LONGEST_COMBO, WIDTH
from tetris_kernels.movegen.position import Position

CHOICE_ENTRIES = 1 << 16
CACHE_ENTRIES = 1 << 15


class CacheEntry(Record):
    """A position whose value is known."""

    seal: int
    value: float
    nodes: int  # what finding the value took


class BestMoveEntry(Record):
    """The move that was chosen in a position, so that explaining need not look for it again."""

    seal: int
    move: int


class TranspositionTable(Record):
    choices: Any = array(BestMoveEntry, CHOICE_ENTRIES)
    entries: Any = array(CacheEntry, CACHE_ENTRIES)
    enabled: bool
    salt: int  # a new one empties the table
    borrowed: int  # the address of another thread's table, if that is used instead


_table_at = finder(TranspositionTable)


@inline
def _in_use(table: TranspositionTable) -> TranspositionTable:
    return _table_at(table.borrowed) if table.borrowed else table


@inline
def _seal(key: int, value: float, nodes: int) -> int:
    return key ^ int(np.float64(value).view(np.int64)) ^ mix(nodes)


@inline
def recall_value(table: TranspositionTable, key: int) -> tuple[bool, float, int]:
    """Whether the position is known; and if so its value, and the nodes that it took."""
    entry = _in_use(table).entries[key & (CACHE_ENTRIES - 1)]
    value = entry.value
    nodes = entry.nodes
    return table.enabled and entry.seal == _seal(key, value, nodes), value, nodes


@inline
def remember_value(table: TranspositionTable, key: int, value: float, nodes: int) -> None:
    if table.enabled:
        entry = _in_use(table).entries[key & (CACHE_ENTRIES - 1)]
        entry.seal = _seal(key, value, nodes)
        entry.value = value
        entry.nodes = nodes


@inline
def recall_choice(table: TranspositionTable, key: int) -> int:
    """0 if the position is not known."""
    choice = _in_use(table).choices[key & (CHOICE_ENTRIES - 1)]
    move: int = choice.move
    return move if choice.seal == key ^ move else 0


@inline
def remember_choice(table: TranspositionTable, key: int, move: int) -> None:
    choice = _in_use(table).choices[key & (CHOICE_ENTRIES - 1)]
    choice.seal = key ^ move
    choice.move = move


@inline
def position_key(position: Position, salt: int) -> int:
    key = (
        (position.incoming << 52)
        | (position.risen << 44)
        | (position.queue << 21)
        | (position.hold << 18)
        | (position.bag << 11)
        | (position.garbage_rows << 5)
    )
    chains = (min(position.combo, LONGEST_COMBO) << 54) ^ (position.back_to_back << 42)
    if HAS_FRAMES:
        chains ^= position.lines << 30
    key = mix(mix(salt ^ chains) ^ key)
    for x in range(0, WIDTH, 2):
        key = mix(key ^ ((position.columns[x] << 32) | position.columns[x + 1]))
    return key
