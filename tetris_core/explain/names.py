"""Moves and numbers in words. Columns and rows count from 1, as in the window."""

from collections.abc import Sequence

from tetris_core.candidate import Candidate
from tetris_core.explain.points import chance_texts, whole_text
from tetris_core.game import movement, surface
from tetris_core.game.movement import Placement, Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules.pieces import ORIENTATIONS, Piece
from tetris_core.rules.spins import Spin
from tetris_core.strategy.network_kinds import POINTS_OVER_PAR, TOP_OUT_CHANCE
from tetris_core.summary.stacking import needs_spin
from tetris_core.translation import in_context, join_items, join_phrases, tr, translatable

_MOST_DECIMALS = 10

# By rotation. The columns that a piece covers tell the rest of its orientation.
_UP, _DOWN = translatable("hook up"), translatable("hook down")
_ORIENTATION_WORDS = {
    Piece.T: (
        translatable("nose up"),
        translatable("nose right"),
        translatable("nose down"),
        translatable("nose left"),
    ),
    Piece.J: (_UP, _UP, _DOWN, _DOWN),
    Piece.L: (_UP, _DOWN, _DOWN, _UP),
}
_A_PIECE = {
    Piece.I: translatable("an I"),
    Piece.O: translatable("an O"),
    Piece.T: translatable("a T"),
    Piece.S: translatable("an S"),
    Piece.Z: translatable("a Z"),
    Piece.J: translatable("a J"),
    Piece.L: translatable("an L"),
}


def a_piece(piece: Piece) -> str:
    return tr(_A_PIECE[piece])


def listed(words: Sequence[str]) -> str:
    *first, last = words
    return tr("{first} and {last}", first=join_items(first), last=last) if first else last


def listed_clauses(clauses: Sequence[str]) -> str:
    """As `listed`, for what has a verb. Other languages join those in another way than names."""
    *first, last = clauses
    if not first:
        return last
    return tr(in_context("clauses", "{first} and {last}"), first=join_phrases(first), last=last)


def number_text(value: float) -> str:
    """Write a number to about four digits, with a true minus sign."""
    text = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return text.replace("-", "−") if value else "0"


def pair_texts(name: str, first: float, second: float) -> tuple[str, str]:
    """Two values of one term, with the same decimals: as few as tell them apart."""
    if name == TOP_OUT_CHANCE:
        return chance_texts(first, second)
    if name == POINTS_OVER_PAR:
        return whole_text(first), whole_text(second)
    if name == "death_chance":
        return _told_apart(100 * first, 100 * second, "%")
    return _told_apart(first, second, "")


def _told_apart(first: float, second: float, unit: str) -> tuple[str, str]:
    are_whole = all(round(value, _MOST_DECIMALS) == round(value, 0) for value in (first, second))
    decimals = 0 if are_whole else 1
    while first != second and round(first, decimals) == round(second, decimals) and decimals < _MOST_DECIMALS:
        decimals += 1
    one, other = (f"{value:z,.{decimals}f}{unit}".replace("-", "−") for value in (first, second))
    return one, other


def columns_of(at: Placement) -> str:
    width = ORIENTATIONS[at.piece][at.rotation].width
    return str(at.x + 1) if width == 1 else f"{at.x + 1}–{at.x + width}"


def step_in_brief(seen: Snapshot, step: Step, *, orientation: bool = True) -> str:
    """Name a move, as in "hold, T at 4–6, nose down, T-spin double". No two of a position read alike."""
    at = step.placement
    move = seen.play(step)
    parts = [tr("hold")] if step.hold else []
    parts.append(tr("{piece} at {columns}", piece=at.piece.name, columns=columns_of(at)))
    if orientation and at.piece in _ORIENTATION_WORDS:
        parts.append(tr(_ORIENTATION_WORDS[at.piece][at.rotation]))
    is_tucked = surface.is_tucked(seen.stack, at, seen.rules)
    is_named_by_its_spin = at.spin != Spin.NONE and bool(move.clear.name) and bool(move.after.stack)
    if is_tucked and (not is_named_by_its_spin or _may_spin_in_another_row(seen, at)):
        row = at.y + 1
        is_spun = needs_spin(seen.stack, at, seen.rules.width)
        parts.append(tr("spun into row {row}", row=row) if is_spun else tr("tucked in row {row}", row=row))
    if not (move.after.stack or seen.rules.rule_set.frames):
        parts.append(tr("perfect clear"))
    elif move.clear.name:
        parts.append(move.clear.name)
    return join_phrases(parts)


def _may_spin_in_another_row(seen: Snapshot, at: Placement) -> bool:
    others = (at._replace(y=y, spin=Spin.NONE) for y in range(seen.rules.height) if y != at.y)
    return any(
        movement.with_spin(seen.stack, other, seen.rules, by_full_kick=False).spin
        for other in others
        if not other.bits & seen.stack and movement.is_resting(seen.stack, other)
    )


def move_in_brief(move: Candidate) -> str:
    return step_in_brief(move.position, move.step)
