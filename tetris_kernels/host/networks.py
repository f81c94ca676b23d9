"""Writes a network into the kernels' buffers, in the form that its kind plays by."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from tetris_core.strategy.network import Contents, Network
from tetris_core.strategy.network_kinds import FORMAT_1_RISK, GRID, LEAGUE, SECOND_GRID, NetworkKind
from tetris_core.strategy.stakes import points_to_come
from tetris_kernels.evaluate.network import LARGEST_STEPS, NetworkBuffers

_EVERY_HALF = np.arange(1 << 16, dtype=np.uint16).view(np.float16)


def layers_of(buffers: NetworkBuffers, kind: NetworkKind) -> dict[str, Any]:
    """The parts of the buffers that hold the exact weights of this kind of network."""
    return {
        name: getattr(buffers, name).reshape(-1)[: math.prod(shape)].reshape(shape)
        for name, shape in kind.shapes.items()
    }


def _in_steps(weights: Any, grid: int) -> Any:
    if weights.dtype == np.float16 and weights.size > _EVERY_HALF.size:  # rounding each value once is quicker
        with np.errstate(invalid="ignore"):  # no network has the NaNs among them
            return _in_steps(_EVERY_HALF, grid)[weights.view(np.uint16)]
    steps = np.round(weights.astype(np.float32) * grid)
    return steps.clip(-LARGEST_STEPS, LARGEST_STEPS).astype(np.int16)


def _paired(rows: Any) -> Any:
    """The rows rounded, two to a word."""
    steps = _in_steps(rows, SECOND_GRID)
    return np.stack((steps[0::2], steps[1::2]), axis=-1).view(np.uint32)[..., 0]


def rounded_for_play(kind: NetworkKind, weights: dict[str, Any]) -> dict[str, Any]:
    """What a search reads, by the name of its buffer."""
    arrays = {name: layer for name, layer in weights.items() if name != "first"}
    if kind.rounded_layers == 0:
        arrays["first"] = weights["first"].reshape(-1)
    else:
        arrays["rounded"] = _in_steps(weights["first"], GRID).reshape(-1)
    if kind.rounded_layers == 2:
        arrays["paired"] = _paired(weights["second"][:-1])
    if kind.by_piece:
        arrays["paired_output"] = _paired(weights["output"].reshape(-1, kind.outputs)[: kind.units])
        arrays["to_come"] = points_to_come(weights["rates"])
    return arrays


@lru_cache(maxsize=8)
def _unpack(network: Network) -> Contents:
    contents = network.contents()
    return contents._replace(weights=rounded_for_play(contents.kind, contents.weights))


def write_layers(buffers: NetworkBuffers, layers: dict[str, Any]) -> None:
    for name, layer in layers.items():
        getattr(buffers, name)[: len(layer)] = layer


def write_network(buffers: NetworkBuffers, network: Network) -> None:
    contents = _unpack(network)
    write_layers(buffers, contents.weights)
    buffers.is_format_1 = contents.kind is FORMAT_1_RISK
    buffers.is_league = contents.kind is LEAGUE
    buffers.height = 0 if contents.kind.by_piece else contents.height  # with none, it sees the well as it is
    buffers.tallest = contents.tallest
    buffers.discount = contents.discount
    growth = 1.0
    for pieces in range(len(buffers.interest)):
        buffers.interest[pieces] = growth - 1
        growth /= contents.discount  # a power could round otherwise on another machine
