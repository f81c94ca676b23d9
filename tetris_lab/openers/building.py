"""How far a variant is built, and the legal moves that take it further."""

from functools import lru_cache
from typing import NamedTuple

from tetris_core.game import bitboard, movement
from tetris_core.game.movement import Placement
from tetris_core.game.placements import resting_places
from tetris_core.rules import Rules, require_standard_width
from tetris_core.rules.pieces import ROWS, STANDARD_WIDTH, Cells, Piece
from tetris_core.rules.spins import Spin
from tetris_core.translation import tr
from tetris_lab.openers.opener import Target, Variant


class Build(NamedTuple):
    """A variant, part built."""

    variant: Variant
    rules: Rules
    stack: int  # the real board
    left: frozenset[Target]
    cleared: tuple[int, ...] = ()  # rows of the drawing, from the lowest

    @classmethod
    def begun(cls, variant: Variant, rules: Rules) -> "Build":
        require_standard_width(rules, tr("an opener"))
        full = bitboard.full_rows(variant.start_stack, STANDARD_WIDTH)
        stack = bitboard.without_rows(variant.start_stack, full)
        return cls(variant, rules, stack, frozenset(variant.targets), full)

    @property
    def stage(self) -> int:
        """The first stage that is unfinished."""
        return min((target.stage for target in self.left), default=self.variant.targets[-1].stage + 1)

    @property
    def only_spins_left(self) -> bool:
        return bool(self.left) and all(target.t_spin for target in self.left)

    def is_spare(self, piece: Piece) -> bool:
        """Whether the piece may go anywhere, because the player only waits for a T."""
        return piece != Piece.T and self.only_spins_left

    def cells_of(self, target: Target) -> Cells:
        return tuple(bitboard.to_cells(self.bits_of(target)))

    def bits_of(self, target: Target) -> int:
        """The target's cells on the real board."""
        return _bits_without(target.cells, self.cleared)

    def target_under(self, at: Placement) -> Target | None:
        same_piece = (target for target in self.left if target.piece == at.piece)
        return next((target for target in same_piece if self.bits_of(target) == at.bits), None)

    def after(self, at: Placement, target: Target | None) -> "Build":
        """The build once this piece has locked. Without a target, the piece is a spare one."""
        stack = self.stack | at.bits
        full = bitboard.full_rows(stack, STANDARD_WIDTH)
        cleared = self.cleared
        if full:
            standing = [y for y in range(2 * ROWS) if y not in cleared]
            cleared = tuple(sorted((*cleared, *(standing[y] for y in full))))
        left = self.left - self.variant.overlapping[target] if target else self.left
        return self._replace(stack=bitboard.without_rows(stack, full), left=left, cleared=cleared)


class Advance(NamedTuple):
    """A target that can be played now."""

    target: Target
    placement: Placement
    after: Build


@lru_cache(maxsize=1024)
def placements_by_bits(piece: Piece, stack: int, rules: Rules) -> dict[int, Placement]:
    """Where a new piece can lock, by its bits, each with its best spin."""
    start = movement.spawn(stack, piece, rules)
    found = resting_places(stack, start, rules) if start else []
    return {at.bits: at for at in found if not movement.tops_out(at, rules)}


def spun_lines(stack: int, at: Placement) -> int:
    """Return the lines that the piece clears by a full spin, or else 0."""
    return len(bitboard.full_rows(stack | at.bits, STANDARD_WIDTH)) if at.spin == Spin.FULL else 0


def keeps_promise(target: Target, at: Placement, stack: int) -> bool:
    return not target.t_spin or spun_lines(stack, at) == target.t_spin


@lru_cache(maxsize=8192)
def advances(build: Build, piece: Piece) -> tuple[Advance, ...]:
    """The targets that this piece can be played to now, earlier stages first."""
    targets = (each for each in build.variant.targets if each.piece == piece and each in build.left)
    return tuple(filter(None, (advance_to(build, target) for target in targets)))


def advance_to(build: Build, target: Target) -> Advance | None:
    """The move that plays this target now, if there is one."""
    bits = build.bits_of(target)
    if not is_supported(bits, build.stack):  # a cheap test that spares most searches for a way there
        return None
    at = placements_by_bits(target.piece, build.stack, build.rules).get(bits)
    if at and keeps_promise(target, at, build.stack):
        return Advance(target, at, build.after(at, target))
    return None


def is_supported(bits: int, stack: int) -> bool:
    return bool(bits & ((stack << 1) | bitboard.FLOOR_ROW))


@lru_cache(maxsize=8192)
def _bits_without(cells: Cells, rows: tuple[int, ...]) -> int:
    return bitboard.without_rows(bitboard.from_cells(cells), rows)
