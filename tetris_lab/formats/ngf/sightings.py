"""Finds the boards that a capture shows: each is what stays put while one piece falls above it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from tetris_core.game import bitboard
from tetris_core.game.bitboard import SHAPES, STRIDE
from tetris_core.game.movement import Placement
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import ORIENTATIONS, STANDARD_WIDTH
from tetris_lab.formats.ngf.decoding import HEIGHT, Frame

_ABOVE_THE_FLOOR = bitboard.rows_below(HEIGHT) & ~bitboard.FLOOR_ROW
# Each shape, with the offsets of its lowest cells in each column, and of its others.
_SHAPES = [
    (
        piece,
        rotation,
        [STRIDE * x + y for x, y in cells if (x, y - 1) not in cells],
        [STRIDE * x + y for x, y in cells if (x, y - 1) in cells],
    )
    for piece in SHAPES
    for rotation in make_rules("nes").rule_set.rotation.distinct_rotations(piece)
    for cells in [ORIENTATIONS[piece][rotation].cells]
]


@dataclass
class Sighting:
    """A board, and the frames that show a piece in the air above it."""

    stack: int
    first: int  # the index of the first of those frames
    frames: list[Frame] = field(default_factory=list)
    places: list[Placement] = field(default_factory=list)  # of the piece, in each frame

    @property
    def is_sure(self) -> bool:
        """Whether the piece was seen to fall. A misread or the animation of a clear can fake one frame."""
        first, last = self.places[0], self.places[-1]
        return first.piece == last.piece and first.y > last.y

    @cached_property
    def usual(self) -> Frame:
        """The numbers that most of its frames show. They can lag behind the field, or be misread."""
        voted = {name: self._most_often(name) for name in ("lines", "level", "score", "preview")}
        return self.frames[0]._replace(**voted)

    def _most_often(self, name: str) -> Any:
        values = [getattr(frame, name) for frame in reversed(self.frames)]  # so the later wins a tie
        votes = Counter(value for value in values if value is not None)
        return max(votes, key=votes.__getitem__, default=None)

    def falls(self) -> Iterator[tuple[int, int]]:
        """Yield the rows and the milliseconds between frames in which the piece did not turn."""
        for (before, start), (after, end) in pairwise(zip(self.places, self.frames, strict=True)):
            if before.rotation == after.rotation:
                yield before.y - after.y, end.ms - start.ms


@lru_cache(maxsize=1)
def piece_in_the_air(cells: int) -> Placement | None:
    """Return the highest four cells that make a piece with nothing just under it."""
    hanging = cells & ~(cells << 1) & _ABOVE_THE_FLOOR
    found = []
    for piece, rotation, lowest, others in _SHAPES if hanging else ():
        corners = -1
        for offset in lowest:
            corners &= hanging >> offset
        for offset in others if corners else ():
            corners &= cells >> offset
        if corners:
            found += [Placement(piece, rotation, x, y) for x, y in bitboard.to_cells(corners)]
    return max(found, key=lambda at: at.top, default=None)


class Footage:
    """Frames that follow each other, and the boards in them."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self.sightings: list[Sighting] = []
        self._recent: dict[int, Sighting] = {}  # the last sure board, and those since

    def add(self, frame: Frame) -> None:
        self.frames.append(frame)
        at = piece_in_the_air(frame.field)
        if at is None or bitboard.full_rows(stack := frame.field ^ at.bits, STANDARD_WIDTH):
            return
        if stack not in self._recent:
            self._recent[stack] = Sighting(stack, len(self.frames) - 1)
            self.sightings.append(self._recent[stack])
        sighting = self._recent[stack]
        sighting.frames.append(frame)
        sighting.places.append(at)
        if sighting.is_sure:
            self._recent = {stack: sighting}
