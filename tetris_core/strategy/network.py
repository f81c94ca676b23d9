"""The file of a learned evaluator: arrays of numbers in an .npz, never a pickle."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from tetris_core.errors import InputError
from tetris_core.resources import resource
from tetris_core.rules import Rules
from tetris_core.rules.options import MAX_HEIGHT
from tetris_core.strategy.network_kinds import (
    FORMAT_1_RISK,
    GRID,
    KINDS,
    RISK,
    USUAL_HEIGHT,
    NetworkKind,
    Role,
)
from tetris_core.system.files import MEGABYTE, StrPath, read_bytes
from tetris_core.translation import tr

Choice = TypeVar("Choice")

FORMAT = 2  # format 1 has no kind and no discount: it is a FORMAT_1_RISK network
MAX_BYTES = 16 * MEGABYTE
_DAMAGE = (ValueError, OSError, EOFError, RuntimeError, MemoryError, zipfile.BadZipFile, zlib.error)


class Contents(NamedTuple):
    kind: NetworkKind
    height: int  # of the lowest well that it was trained in
    discount: float  # what its future counts for, a piece later
    weights: dict[str, Any]  # by layer
    tallest: int = 0  # of the wells whose real ceiling it may be shown


@dataclass(frozen=True)
class Network:
    data: bytes = field(repr=False)  # the file's own
    path: str = field(default="", compare=False)

    def contents(self) -> Contents:
        return _read_contents(self.data, self.path or tr("the network"))

    @cached_property
    def kind(self) -> NetworkKind:
        return self.contents().kind

    @property
    def role(self) -> Role:
        return self.kind.role


def pack_network(contents: Contents) -> Network:
    """Return the network's file. It holds the weights in half precision, which halves its size."""
    kind, height, discount, weights, tallest = contents
    if kind.rounded_layers:
        weights = weights | {
            "first": np.round(weights["first"] * GRID) / GRID + 0.0
        }  # the sum turns -0.0 into 0.0
    halves: dict[str, Any] = {name: layer.astype(np.float16) for name, layer in weights.items()}
    file = io.BytesIO()
    np.savez_compressed(
        file, format=FORMAT, height=height, tallest=tallest, kind=kind.name, discount=discount, **halves
    )
    return Network(file.getvalue())


def load_network(path: StrPath) -> Network:
    network = Network(read_bytes(path, MAX_BYTES), str(Path(path).resolve()))
    network.contents()
    return network


@cache
def _bundled_file(name: str) -> Network:
    return Network(read_bytes(resource("strategies", name), MAX_BYTES))


def bundled_network(role: Role = RISK.role, rules: Rules | None = None) -> Network:
    """Return the network that we ship for this role. For risk, the rules choose one of three specialists."""
    if role == RISK.role and rules:
        if rules.game_mode.garbage_rises:
            return _bundled_file("neural-rising.npz")
        if rules.height <= USUAL_HEIGHT:
            return _bundled_file("neural-record.npz")
    return _bundled_file(role.bundled)


def read_npz(data: bytes, source: str, limit: int) -> dict[str, Any]:
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > limit:
            raise ValueError(tr("it unpacks to more than the limit"))
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            return {name: np.asarray(file[name]) for name in file}
    except _DAMAGE as error:
        raise InputError(
            tr("{source} is not a whole .npz file of plain arrays: {error}", source=source, error=error)
        ) from None


def _one_of(arrays: Mapping[str, Any], name: str, choices: Iterable[Choice]) -> Choice | None:
    return next((each for each in choices if np.array_equal(arrays.get(name, ()), cast(Any, each))), None)


def _read_contents(data: bytes, source: str) -> Contents:
    arrays = read_npz(data, source, MAX_BYTES)
    version = _one_of(arrays, "format", range(1, FORMAT + 1))
    if version == 1:
        arrays |= {"kind": np.array(FORMAT_1_RISK.name), "discount": np.array(0.99)}
    kind = KINDS.get(_one_of(arrays, "kind", KINDS) or "")
    if version is None or kind is None:
        raise InputError(
            tr(
                "{source} is no network that this program knows; train one, or upgrade Tetris AI",
                source=source,
            )
        )
    for name, shape in kind.shapes.items():
        array = arrays.get(name)
        if array is None or array.shape != shape or array.dtype.kind != "f" or not (abs(array) < 1e3).all():
            raise InputError(
                tr(
                    "{source}: {name!r} must hold {shape} numbers between -1000 and 1000",
                    source=source,
                    name=name,
                    shape=shape,
                )
            )
    height = _one_of(arrays, "height", range(MAX_HEIGHT + 1))
    tallest = _one_of({"tallest": np.array(0)} | arrays, "tallest", range(MAX_HEIGHT + 1))
    if height is None or tallest is None:
        raise InputError(
            tr("{source}: 'height' must be the height of the well that it was trained in", source=source)
        )
    discount = arrays.get("discount", np.array(0.0))
    if discount.shape or discount.dtype.kind != "f" or not 0.5 <= discount < 1:
        raise InputError(tr("{source}: 'discount' must be at least 0.5 and below 1", source=source))
    return Contents(kind, height, float(discount), {name: arrays[name] for name in kind.shapes}, tallest)
