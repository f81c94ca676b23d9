"""Writes a network into the kernels' buffers, in the form that its kind plays by."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from tetris_core.rules import Rules
from tetris_core.strategy.network import Contents, Network, bundled_network
from tetris_core.strategy.network_kinds import (
    FORMAT_1_RISK,
    GRID,
    SECOND_GRID,
    NetworkKind,
    Role,
)
from tetris_kernels.evaluate.network import LARGEST_STEPS, NetworkBuffers


def layers_of(buffers: NetworkBuffers, kind: NetworkKind) -> dict[str, Any]:
    """The parts of the buffers that hold the exact weights of this kind of network."""
    return {
        name: getattr(buffers, name).reshape(-1)[: math.prod(shape)].reshape(shape)
        for name, shape in kind.shapes.items()
    }


def _in_steps(weights: Any, grid: int) -> Any:
    steps = np.round(weights.astype(np.float32) * grid)
    return steps.clip(-LARGEST_STEPS, LARGEST_STEPS).astype(np.int16)


def _for_play(kind: NetworkKind, weights: dict[str, Any]) -> dict[str, Any]:
    """What a search reads, by the name of its buffer."""
    arrays = {name: layer for name, layer in weights.items() if name != "first"}
    if kind.rounded_layers == 0:
        arrays["first"] = weights["first"].reshape(-1)
    else:
        arrays["rounded"] = _in_steps(weights["first"], GRID).reshape(-1)
    if kind.rounded_layers == 2:
        steps = _in_steps(weights["second"][:-1], SECOND_GRID)
        arrays["paired"] = np.stack((steps[0::2], steps[1::2]), axis=-1).view(np.uint32)[..., 0]
    return arrays


def _write(buffers: NetworkBuffers, kind: NetworkKind, arrays: dict[str, Any]) -> None:
    buffers.is_format_1 = kind is FORMAT_1_RISK
    for name, array in arrays.items():
        getattr(buffers, name)[: len(array)] = array


def round_for_play(buffers: NetworkBuffers, kind: NetworkKind) -> None:
    """For a trainer, once it has written the exact weights."""
    _write(buffers, kind, _for_play(kind, layers_of(buffers, kind)))


def copy_for_play(learning: NetworkBuffers, playing: NetworkBuffers, height: int) -> None:
    """Far quicker than going through a file."""
    for name in ("first" if learning.is_format_1 else "rounded", "second", "paired", "output", "bound"):
        getattr(playing, name)[:] = getattr(learning, name)
    playing.is_format_1 = learning.is_format_1
    playing.height = height


@lru_cache(maxsize=8)
def _unpack(network: Network) -> Contents:
    contents = network.contents()
    return contents._replace(weights=_for_play(contents.kind, contents.weights))


def network_for(role: Role, own: Network | None, rules: Rules) -> Network:
    return own if own and own.role == role else bundled_network(role, rules)


def write_network(buffers: NetworkBuffers, network: Network) -> None:
    contents = _unpack(network)
    _write(buffers, contents.kind, contents.weights)
    buffers.height = contents.height
    growth = 1.0
    for pieces in range(len(buffers.interest)):
        buffers.interest[pieces] = growth - 1
        growth /= contents.discount  # a power could round otherwise on another machine
