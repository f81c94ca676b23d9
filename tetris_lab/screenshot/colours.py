"""Names the piece that each block's colour stands for."""

from colorsys import rgb_to_hsv

import numpy as np
from numpy.typing import NDArray

from tetris_core.rules.pieces import GARBAGE, ORIENTATIONS, Cell, Piece, from_corner
from tetris_lab.screenshot.blocks import Mask, cells_of, groups
from tetris_lab.screenshot.edges import Floats

Values = NDArray[np.uint8]  # of cells, as in a well

# The hues of I, O, T, S, Z, J and L, in degrees. One game's O can be another's L, so a set is chosen whole.
_PALETTES = np.array(
    [
        (198, 42, 317, 90, 348, 228, 24),  # Jstris and tetris.com
        (158, 47, 303, 82, 357, 250, 23),  # TETR.IO
        (180, 60, 300, 120, 0, 240, 38),  # fumen
        (190, 52, 275, 118, 8, 220, 28),  # four-tris
        (192, 47, 285, 100, 354, 222, 26),  # the consoles
        (189, 47, 271, 133, 349, 222, 31),  # this program
        (203, 54, 284, 160, 28, 219, 39),  # and its colours for colour blindness
    ]
)
_HUE_RANGE = 28  # degrees from a piece's hue, beyond which a colour is unknown
_LEVEL_HUE_RANGE = 20
_LEAST_SATURATION = 0.24
_WHITE = 185  # the least level of each channel
_PIECE_OF_SHAPE = {each.cells: piece for piece in Piece for each in ORIENTATIONS[piece]}


def piece_shaped_as(cells: set[Cell]) -> Piece | None:
    return _PIECE_OF_SHAPE.get(from_corner(tuple(cells)))


def _hues(colours: Floats, filled: Mask) -> tuple[Floats, Mask]:
    """Each cell's hue in degrees, and which blocks have colour enough for it to mean something."""
    hsv = np.reshape([rgb_to_hsv(*each) for each in colours.reshape(-1, 3).tolist()], colours.shape)
    return 360 * hsv[..., 0], filled & (hsv[..., 1] > _LEAST_SATURATION)


def name_pieces(colours: Floats, filled: Mask) -> Values:
    """Return each cell's value. Garbage is grey, and so is all of a game whose colours name no pieces."""
    hue, coloured = _hues(colours, filled)
    grey: Values = (filled * GARBAGE).astype(np.uint8)
    fits = []
    for palette in _PALETTES:
        errors = np.abs((hue[..., None] - palette + 180) % 360 - 180)
        error = errors.min(axis=-1)
        values = np.where(coloured & (error < _HUE_RANGE), errors.argmin(axis=-1) + 1, grey).astype(np.uint8)
        fits.append((error[coloured].sum() - 24 * _agreement(values), values))
    _, values = min(fits, key=lambda fit: fit[0])
    return grey if _agreement(values) < -1 or is_coloured_by_level(colours, filled) else values


def _agreement(values: Values) -> int:
    """How many more groups of four have the shape of their colour's piece than of another."""
    return sum(
        1 if piece_shaped_as(group) == piece else -1
        for piece in Piece
        for group in groups(cells_of(values == piece))
        if len(group) == 4
    )


def is_coloured_by_level(colours: Floats, filled: Mask) -> bool:
    """Whether these are the NES's colours: two hues, and white pieces, which share rows with the others."""
    hue, coloured = _hues(colours, filled)
    white = filled & ~coloured & (colours.min(axis=-1) > _WHITE)
    others = hue[coloured]
    for _ in range(2):
        is_near = np.abs((others[:, None] - others + 180) % 360 - 180) < _LEVEL_HUE_RANGE
        others = others[~is_near[is_near.sum(axis=1).argmax()]] if others.size else others
    is_garbage = white.sum(axis=1) >= filled.shape[1] - 1
    return bool(len(others) <= 0.05 * coloured.sum() and white[~is_garbage].sum() >= 3)
