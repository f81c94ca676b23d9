"""Encodes a GIF frame by frame. Pillow's own `save` would keep every frame in memory until the end."""

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image
from PyQt5.QtGui import QImage

_UNCHANGED = 0  # the transparent colour, through which the frame before shows
_COLOURS = 127  # for what changes in one frame
_KEEP_FRAME = 1  # the format's "disposal method"
_TICK_MS = 10  # in which a GIF counts time
_TRAILER = b";"


class GifWriter:
    """Each frame holds only the pixels that changed, in a palette of their own, so nothing is dithered."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._shown: NDArray[np.uint32] | None = None
        self._clock_ms = 0.0

    def add(self, image: QImage, ms: float) -> None:
        """Show a picture for this long. All have the same size."""
        image = image.convertToFormat(QImage.Format_RGBX8888)
        bits = image.constBits()
        assert bits is not None
        pixels = np.frombuffer(bits.asstring(image.byteCount()), np.uint32).reshape(image.height(), -1)
        if self._shown is None:
            self._parts += GifImagePlugin.getheader(Image.new("1", pixels.shape[::-1]), info={"loop": 0})[0]
            changed = np.ones(pixels.shape, bool)
        else:
            changed = pixels != self._shown
            changed[0, 0] |= not changed.any()  # a frame cannot be empty
        rows = np.flatnonzero(changed.any(axis=1))
        columns = np.flatnonzero(changed.any(axis=0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        self._parts += GifImagePlugin.getdata(
            _in_palette(pixels[box], changed[box]),
            (int(columns[0]), int(rows[0])),
            duration=self._in_whole_ticks(ms),
            transparency=_UNCHANGED,
            disposal=_KEEP_FRAME,
            include_color_table=True,
        )
        self._shown = pixels

    def finish(self) -> bytes:
        return b"".join([*self._parts, _TRAILER])

    def _in_whole_ticks(self, ms: float) -> int:
        """Round a frame's end and not its length, so that the errors do not add up."""
        start = round(self._clock_ms / _TICK_MS)
        self._clock_ms += ms
        return _TICK_MS * (round(self._clock_ms / _TICK_MS) - start)


def _in_palette(pixels: NDArray[np.uint32], changed: NDArray[np.bool_]) -> Image.Image:
    """The commonest colours stay exact. The rest, which are on smoothed edges, take the nearest of them."""
    values, places, counts = np.unique(pixels[changed], return_inverse=True, return_counts=True)
    colours = values.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.int32)
    palette = colours[np.argsort(-counts, kind="stable")[:_COLOURS]]
    nearest = ((colours[:, None] - palette) ** 2).sum(axis=2).argmin(axis=1)
    indices = np.full(pixels.shape, _UNCHANGED, np.uint8)
    indices[changed] = 1 + nearest[places]
    frame = Image.fromarray(indices)
    frame.putpalette(bytes(3) + palette.astype(np.uint8).tobytes())
    return frame
