"""An opener as a value.

All the stages of a variant lie in one tall drawing, in which no row ever clears. So a piece has one place
in it whatever the order of play, though rows that clear before it is played may split it there.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from tetris_core.game import bitboard
from tetris_core.game.well import stack_of
from tetris_core.rules.pieces import STANDARD_WIDTH, Cells, Piece

_MIRROR_PIECES = {Piece.S: Piece.Z, Piece.Z: Piece.S, Piece.J: Piece.L, Piece.L: Piece.J}


def mirror_piece(piece: Piece) -> Piece:
    return _MIRROR_PIECES.get(piece, piece)


class Target(NamedTuple):
    """One piece of the drawing."""

    piece: Piece
    cells: Cells
    stage: int = 0
    t_spin: int = 0  # the lines that it must clear by a T-spin, if any

    def mirrored(self) -> "Target":
        return self._replace(
            piece=mirror_piece(self.piece),
            cells=tuple(sorted((STANDARD_WIDTH - 1 - x, y) for x, y in self.cells)),
        )


@dataclass(frozen=True, eq=False)  # caches look it up by identity
class Variant:
    """One way to build an opener, to its end. Those that players do not tell apart share a name."""

    name: str
    start: bytes  # the cells that are there before the first piece
    targets: tuple[Target, ...] = ()
    stages: tuple[str, ...] = ()  # their names
    perfect_clear: int = 0  # the lines of one that follows the last target, as a stage of its own
    is_mirror: bool = False

    @cached_property
    def start_stack(self) -> int:
        return stack_of(self.start)

    @cached_property
    def stack(self) -> int:
        """The whole drawing."""
        cells = {cell for target in self.targets for cell in target.cells}
        return self.start_stack | bitboard.from_cells(tuple(cells))

    @cached_property
    def overlapping(self) -> dict[Target, set[Target]]:
        """The targets that playing each one uses up: itself, and other cuts while a picture is being read."""
        at_cell = defaultdict(set)
        for target in self.targets:
            for cell in target.cells:
                at_cell[cell].add(target)
        return {each: {other for cell in each.cells for other in at_cell[cell]} for each in self.targets}

    @cached_property
    def mirror(self) -> "Variant":
        rows = (
            self.start[at : at + STANDARD_WIDTH][::-1] for at in range(0, len(self.start), STANDARD_WIDTH)
        )
        targets = tuple(target.mirrored() for target in self.targets)
        return replace(self, start=b"".join(rows), targets=targets, is_mirror=not self.is_mirror)

    @cached_property
    def first_stage(self) -> "Variant":
        targets = tuple(target for target in self.targets if target.stage == 0)
        return replace(self, targets=targets, stages=self.stages[:1], perfect_clear=0)


@dataclass(frozen=True, eq=False)
class Opener:
    title: str
    description: str
    variants: tuple[Variant, ...]  # as drawn

    @property
    def with_mirrors(self) -> tuple[Variant, ...]:
        return (*self.variants, *(variant.mirror for variant in self.variants))

    @property
    def variant_names(self) -> list[str]:
        return list(dict.fromkeys(variant.name for variant in self.variants))
