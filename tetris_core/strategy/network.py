"""The shape of the learned evaluator, and its file: plain arrays in an .npz, never a pickle."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tetris_core.errors import InputError
from tetris_core.resources import resource
from tetris_core.rules import MAX_HEIGHT
from tetris_core.text.files import MEGABYTE, StrPath, read_bytes
from tetris_core.translation import tr

FORMAT = 1
MAX_BYTES = 16 * MEGABYTE

HEADROOMS = MAX_HEIGHT + 1
COLUMN_KINDS = 9  # no hole; or the top hole 1, 2, 3 or more cells down, alone or with others
SPACES = 10 * MAX_HEIGHT + 1  # empty cells above the stack
STEPS = 9  # -4 to 4
TOP_ROWS = 8
ROW_KINDS = 81  # open cells, holes and whether it covers one; or under the floor
# How many values each input has. A board turns on one value of every input.
INPUT_SIZES = (
    *[HEADROOMS * COLUMN_KINDS] * 10,
    *[STEPS**3] * 7,
    *[ROW_KINDS] * TOP_ROWS,
    *(32, 1 << TOP_ROWS, 64, 64, 48, 64, 64, 224, 16 * HEADROOMS, 2 * 16 * 16, 2 * SPACES),
)
INPUTS, INPUT_VALUES = len(INPUT_SIZES), sum(INPUT_SIZES)
FIRST_UNITS, SECOND_UNITS = 64, 32
SHAPES = {
    "first": (INPUT_VALUES, FIRST_UNITS),
    "second": (FIRST_UNITS + 1, SECOND_UNITS),  # its last row is the bias
    "output": (FIRST_UNITS + SECOND_UNITS + 16,),  # a weight for every unit; the last 16 sum to the bias
}


@dataclass(frozen=True)
class Network:
    data: bytes = field(repr=False)  # the file's own
    path: str = field(default="", compare=False)

    def arrays(self) -> dict[str, Any]:
        return _read_arrays(self.data, self.path or tr("the network"))


def pack_network(arrays: Mapping[str, Any], height: int) -> Network:
    """`height` is the well that it was trained in. Half precision halves the file."""
    file = io.BytesIO()
    halves: dict[str, Any] = {name: arrays[name].astype(np.float16) for name in SHAPES}
    np.savez_compressed(file, format=FORMAT, height=height, **halves)
    return Network(file.getvalue())


def load_network(path: StrPath) -> Network:
    network = Network(read_bytes(path, MAX_BYTES), str(Path(path).resolve()))
    network.arrays()
    return network


@cache
def bundled_network() -> Network:
    return Network(read_bytes(resource("strategies", "neural.npz"), MAX_BYTES))


def read_npz(data: bytes, source: str, limit: int) -> dict[str, Any]:
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > limit:
            raise ValueError(tr("it unpacks to more than the limit"))
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            return {name: np.asarray(file[name]) for name in file}
    except (
        ValueError,
        OSError,
        EOFError,
        RuntimeError,
        MemoryError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            tr("{source} is not a whole .npz file of plain arrays: {error}", source=source, error=error)
        ) from None


def _read_arrays(data: bytes, source: str) -> dict[str, Any]:
    arrays = read_npz(data, source, MAX_BYTES)
    if not np.array_equal(arrays.get("format", ()), FORMAT):
        raise InputError(
            tr(
                "{source} is not a network of format {known}; train one, or upgrade Tetris AI",
                source=source,
                known=FORMAT,
            )
        )
    for name, shape in SHAPES.items():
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
    if not any(np.array_equal(arrays.get("height", ()), height) for height in range(MAX_HEIGHT + 1)):
        raise InputError(
            tr("{source}: 'height' must be the height of the well that it was trained in", source=source)
        )
    return {name: arrays[name] for name in (*SHAPES, "height")}
