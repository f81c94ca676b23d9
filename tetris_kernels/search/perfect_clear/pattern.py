"""Judges all the queues of a pattern together.

First the ways to build every tiling are merged into one graph: a node is a board on the way to a perfect
clear, and an edge is a piece. Then the queues are walked as a tree, so that those that begin alike share
their work. The walk carries all the states that the pieces so far can reach: a node and the held piece.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np

from tetris_kernels.jit.bits import clear_lowest, isolate_lowest
from tetris_kernels.jit.decorators import inline, kernel, routine
from tetris_kernels.jit.simd import count_bits, lowest_bit, mix
from tetris_kernels.jit.structs import Record, array, array_type
from tetris_kernels.search.perfect_clear.reach import (
    UNPLAYABLE,
    full_rows,
    playable_rotation,
    row_now,
    without_rows,
)
from tetris_kernels.search.perfect_clear.tables import (
    DRAW_SLOTS,
    FIELD_CELLS,
    MOST_PIECES,
    SLOTS,
    TILES,
    Draw,
)
from tetris_kernels.search.perfect_clear.tilings import FINISHED, FOUND, Tiler, is_first_visit, next_tiling

Verdicts: TypeAlias = Annotated[Any, array_type(np.uint8)]

TOO_LARGE = FINISHED + 1
NO_NODE = 0
CLEARED = 1  # the node of the empty board at the end

_NODES = 1 << 19
_EDGES = 1 << 22
_BUCKETS = 1 << 17
# These leave room for all that one more tiling can add.
_MOST_NODES = _NODES - (1 << MOST_PIECES)
_MOST_EDGES = _EDGES - (MOST_PIECES << MOST_PIECES)


class FieldNode(Record):
    key: int  # the field, and above it how many pieces are left to play
    next_in_bucket: int
    first_edge: Any = array(np.int32, SLOTS)  # by piece; 0 for none


class Bucket(Record):
    round: int  # the tiler's; from an earlier one, the bucket is empty
    first: int


class Graph(Record):
    may_hold: bool
    root: int
    node_count: int
    edge_count: int
    draw_count: int
    first_queue: int  # a walk judges these, by their numbers in the pattern
    end_queue: int
    stamp: int
    draws: Any = array(Draw, DRAW_SLOTS)
    node_of: Any = array(np.int32, 1 << MOST_PIECES)  # by a set of the tiling's tiles
    buckets: Any = array(Bucket, _BUCKETS)
    nodes: Any = array(FieldNode, _NODES)
    edge_target: Any = array(np.int32, _EDGES)
    next_edge: Any = array(np.int32, _EDGES)
    stamps: Any = array(np.int32, _NODES * SLOTS)  # by state, the last list that it was put in
    states: Any = array(np.int32, _NODES * SLOTS)  # the list of each depth, one after another


@routine
def _find_node(graph: Graph, key: int, round: int) -> int:
    """Return the node with this key, which is made if it is new."""
    bucket = graph.buckets[mix(key) & (_BUCKETS - 1)]
    if bucket.round != round:
        bucket.round = round
        bucket.first = NO_NODE
    node: int = bucket.first
    while node and graph.nodes[node].key != key:
        node = graph.nodes[node].next_in_bucket
    if node:
        return node
    node = graph.node_count
    graph.node_count += 1
    graph.nodes[node].key = key
    graph.nodes[node].next_in_bucket = bucket.first
    bucket.first = node
    for piece in range(SLOTS):
        graph.nodes[node].first_edge[piece] = 0
        graph.stamps[node * SLOTS + piece] = 0
    return node


@inline
def _add_edge(graph: Graph, node: int, piece: int, target: int) -> None:
    edge = graph.nodes[node].first_edge[piece]
    while edge and graph.edge_target[edge] != target:
        edge = graph.next_edge[edge]
    if not edge:
        graph.edge_count += 1
        graph.edge_target[graph.edge_count] = target
        graph.next_edge[graph.edge_count] = graph.nodes[node].first_edge[piece]
        graph.nodes[node].first_edge[piece] = graph.edge_count


@routine
def _link(tiler: Tiler, graph: Graph, played: int, filled: int) -> int:
    """Add every way to play the rest of the tiles. Returns this board's node; NO_NODE if there is none."""
    left = ((1 << tiler.pieces) - 1) ^ played
    if not left:
        return CLEARED
    if not is_first_visit(tiler, played):
        known: int = graph.node_of[played]
        return known
    cleared = full_rows(filled)
    field = without_rows(filled, cleared)
    key = field | (count_bits(left) << FIELD_CELLS)
    node = NO_NODE
    while left:
        choice = isolate_lowest(left)
        left ^= choice
        tile = tiler.levels[lowest_bit(choice)].tile
        if playable_rotation(tiler.reach, tile, filled, field, row_now(tile, cleared)) == UNPLAYABLE:
            continue
        target = _link(tiler, graph, played | choice, filled | TILES[tile]["cells"])
        if target:
            node = node if node else _find_node(graph, key, tiler.round)
            _add_edge(graph, node, TILES[tile]["piece"], target)
    graph.node_of[played] = node
    return node


@kernel
def grow_graph(tiler: Tiler, graph: Graph) -> int:
    """Add more tilings to the graph. Return PAUSED, FINISHED or TOO_LARGE."""
    status = next_tiling(tiler)
    while status == FOUND:
        if graph.node_count > _MOST_NODES or graph.edge_count > _MOST_EDGES:
            return TOO_LARGE
        graph.root = max(graph.root, _link(tiler, graph, 0, tiler.filled))
        status = next_tiling(tiler)
    return status


@inline
def _play(graph: Graph, node: int, piece: int, held: int, end: int) -> int:
    """Add the states that the piece leads to. Returns the new end of the list."""
    edge = graph.nodes[node].first_edge[piece]
    while edge:
        state = graph.edge_target[edge] * SLOTS + held
        if graph.stamps[state] != graph.stamp:
            graph.stamps[state] = graph.stamp
            graph.states[end] = state
            end += 1
        edge = graph.next_edge[edge]
    return end


@inline
def _deal(graph: Graph, piece: int, start: int, end: int) -> int:
    """List, after the states from `start` to `end`, those that follow when this piece comes."""
    graph.stamp += 1
    then_end = end
    for index in range(start, end):
        node = graph.states[index] // SLOTS
        held = graph.states[index] % SLOTS
        then_end = _play(graph, node, piece, held, then_end)
        then_end = _play(graph, node, held, piece, then_end)
    return then_end


@inline
def _finishing_pieces(graph: Graph, start: int, end: int) -> int:
    """A bit for each piece that, coming last, lets one of the states clear the board."""
    pieces = 0
    for index in range(start, end):
        node = graph.nodes[graph.states[index] // SLOTS]
        if node.first_edge[graph.states[index] % SLOTS]:
            return (1 << SLOTS) - 1
        for piece in range(SLOTS):
            if node.first_edge[piece]:
                pieces |= 1 << piece
    return pieces


@routine
def _walk(graph: Graph, verdicts: Verdicts, depth: int, drawn: int, queue: int, start: int, end: int) -> None:
    """Judge the queues, numbered from `queue`, whose pieces so far reach the states from `start` to `end`."""
    draw = graph.draws[depth]
    if not draw.continues:
        drawn = 0
    is_last = depth + 1 == graph.draw_count
    finishing = _finishing_pieces(graph, start, end) if is_last else 0
    choices = draw.pieces & ~drawn
    while choices:
        piece = lowest_bit(choices)
        choices = clear_lowest(choices)
        first = max(queue, graph.first_queue)
        last = min(queue + draw.queues, graph.end_queue)
        if finishing & (1 << piece):
            for solved in range(first, last):
                verdicts[solved] = 1
        elif first < last and not is_last:
            if graph.may_hold and depth == 0:
                # Holding the first piece loses nothing: either it or the second is played first.
                graph.states[end] = graph.root * SLOTS + piece
                then_end = end + 1
            else:
                then_end = _deal(graph, piece, start, end)
            if then_end > end:
                _walk(graph, verdicts, depth + 1, drawn | (1 << piece), queue, end, then_end)
        queue += draw.queues


@kernel
def judge_queues(graph: Graph, verdicts: Verdicts, first: int, end: int) -> None:
    """Set the verdict of each solved queue in this range to 1."""
    graph.first_queue = first
    graph.end_queue = end
    graph.states[0] = graph.root * SLOTS
    _walk(graph, verdicts, 0, 0, 0, 0, 1)
