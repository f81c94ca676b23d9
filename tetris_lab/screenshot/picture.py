"""Decodes a picture within limits, and names a rectangle of it."""

import io
import warnings
from typing import NamedTuple

from PIL import Image, ImageOps

from tetris_core.errors import InputError
from tetris_core.translation import tr

MAX_PIXELS = 40_000_000  # an 8K screen has 33 million
MAX_SIDE = 16_384
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")


class Box(NamedTuple):
    """A rectangle, in pixels from the picture's top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def scaled(self, factor: float) -> "Box":
        return Box(*(side * factor for side in self))

    def overlaps(self, other: "Box") -> bool:
        across = max(self.left, other.left) < min(self.right, other.right)
        return across and max(self.top, other.top) < min(self.bottom, other.bottom)


def check_picture_size(width: int, height: int, origin: str) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise _too_large(origin)


def _too_large(origin: str) -> InputError:
    return InputError(
        tr(
            "{origin} is too large a picture: the limit is {pixels} megapixels, and {side:,} pixels a side",
            origin=origin,
            pixels=MAX_PIXELS // 1_000_000,
            side=MAX_SIDE,
        )
    )


def decode_picture(data: bytes, origin: str) -> Image.Image:
    """Return the picture upright and in RGB. Its size is checked before any pixel is decoded."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(io.BytesIO(data), formats=_FORMATS)
        check_picture_size(*opened.size, origin)
        picture = ImageOps.exif_transpose(opened) or opened
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise _too_large(origin) from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(tr("{origin} is a damaged picture, and cannot be read", origin=origin)) from error
    if picture.mode == "I;16":  # Pillow would clip it to white
        picture = picture.point(lambda level: level / 256)
    if picture.has_transparency_data:  # a fumen's picture often leaves its empty cells clear
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "black"), picture.convert("RGBA"))
    return picture.convert("RGB")
