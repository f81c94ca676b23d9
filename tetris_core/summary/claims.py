"""What a move and its plan do, as codes with arguments. wording.py makes a sentence of them."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import chain, islice
from typing import NamedTuple

from tetris_core.game import bitboard, surface
from tetris_core.game.board import Board
from tetris_core.game.movement import Placement
from tetris_core.game.placements import legal_steps
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.rules.pieces import T_CORNERS, Cells, Piece
from tetris_core.rules.scoring import Clear
from tetris_core.rules.spins import Spin
from tetris_core.strategy.features import tetris_rows
from tetris_core.strategy.spin_setups import SpinSetup, double_setups, t_spin_doubles, triple_setups
from tetris_core.summary.stacking import column_cells, needs_spin

_WELL_DEPTH = 3  # from this depth on, only an I fills a gap of one column
_HIGH_STACK = 0.7  # of the well's height
_LEVEL_COLUMNS = 4  # the fewest that are worth calling level


class Kind(Enum):
    """Beside each kind are the cells that its claim holds."""

    TOPS_OUT = auto()  # the piece
    CLEARS = auto()  # the rows
    DIGS = auto()  # the rows of garbage that it clears
    CANCELS = auto()  # the rows whose attack meets pending garbage
    RELEASES = auto()  # the rows whose clear breaks a charged chain
    CHARGES = auto()  # the rows whose clear adds to the surge
    COMBO = auto()  # the rows
    LOWERS = auto()  # the rows, cleared from a high stack
    TUCKS = auto()  # the piece, which fills a hole
    UNCOVERS = auto()  # the holes that are now open
    HOLE = auto()  # the new holes that outlast the plan
    FORCED_HOLE = auto()  # the same, where every legal move makes one
    COVERS_FOR_NOW = auto()  # the new holes, which the plan fills or uncovers
    SETS_UP = auto()  # the later piece, whose big clear comes next or spins under this one
    BUILDS_TOWARD = auto()  # the later piece, whose big clear uses this one further on
    NEXT_TUCKS = auto()  # the next piece, under this one
    NEXT_CLEARS = auto()  # the next piece
    NEXT_UNCOVERS = auto()  # the holes that the next piece's clear opens
    NEXT_FITS = auto()  # the next piece, on top of this one
    MAKES_T_SLOT = auto()  # the slot; `clear` is set if a T can be spun in for a double now
    KEEPS_T_SLOT = auto()  # the slot
    TETRIS_READY = auto()  # where the I would go
    KEEPS_WELL = auto()  # the well; `piece` is the I, if one is in view or in hold
    KEEPS_GARBAGE_OPEN = auto()  # the gap in the highest row of garbage
    FILLS_WELL = auto()  # the well
    HOLD_SAVES = auto()  # where the plan plays the held piece
    HOLD_AVOIDS = auto()  # none: the held piece would have made a hole anywhere
    ONLY_PLACE = auto()  # the piece, which would make a hole anywhere else
    MAKES_PLACE = auto()  # the next piece, in a flush drop; before, it had none
    FILLS_DIP = auto()  # the dip: a well that is not deep
    LEVELS = auto()  # the tops of the level columns
    FILLS_LOWEST = auto()  # the piece
    FITS = auto()  # the piece
    # Only in a game of frames; see nes_claims.py.
    BURNS = auto()  # the rows, which are fewer than four
    NEXT_BURNS = auto()  # the next piece
    COVERS_WELL = auto()  # the new holes that outlast the plan, all in the well
    OPENS_WELL = auto()  # the well's floor
    STAYS_READY = auto()  # where the I would go
    MAKES_DEPENDENCY = auto()  # the gap that only an I fills, which outlasts the plan
    ENDS_DEPENDENCY = auto()  # the same gap, as it was
    KEEPS_REACH = auto()  # the top of the wall's column, which an upright I still reaches, but only just
    REGAINS_REACH = auto()  # the same
    LOSES_REACH = auto()  # the same
    LATE_TAP = auto()  # the piece, whose last tap is tight though it is no tuck


HOLES = (Kind.HOLE, Kind.FORCED_HOLE, Kind.COVERS_FOR_NOW)
FAULTS = (*HOLES, Kind.COVERS_WELL, Kind.MAKES_DEPENDENCY, Kind.LOSES_REACH)

# These say nothing of what the piece itself does, so a summary has at most one.
ASIDES = {
    Kind.BUILDS_TOWARD,
    Kind.NEXT_TUCKS,
    Kind.NEXT_CLEARS,
    Kind.NEXT_BURNS,
    Kind.NEXT_UNCOVERS,
    Kind.NEXT_FITS,
    Kind.HOLD_SAVES,
    Kind.HOLD_AVOIDS,
    Kind.ONLY_PLACE,
}


class Claim(NamedTuple):
    kind: Kind
    cells: Cells
    board: int = 0  # the cells are on the board that this many of the plan's moves leave
    piece: Piece | None = None  # another piece that it speaks of
    clear: Clear | None = None
    rows: int = 0  # of garbage
    leeway: int = 0  # the frames on which a tuck or spin may start, if they are few
    is_spin: bool = False  # whether the piece is turned into its gap, whatever the rules give for that

    @property
    def columns(self) -> list[int]:
        return sorted({x for x, _ in self.cells})


def claims_of(seen: Snapshot, plan: Sequence[Move]) -> tuple[Claim, ...]:
    """The one or two most telling claims about the plan's first move. A hole that stays is always one."""
    move = plan[0]
    if move.tops_out or (move.after.queue and move.after.active is None):
        return (Claim(Kind.TOPS_OUT, move.placement.cells),)
    before, after = Board(seen), Board(move.after)
    holes = surface.new_holes(seen.stack, move.placement, before.width)
    emptied_at = next((index for index, each in enumerate(plan) if not each.after.stack), 0)
    if emptied_at > 1:  # every piece until then serves the perfect clear, which is the point of the plan
        deed = next(_deeds(seen, move, before, after), None) or _fault(seen, plan, holes, None)
        return (deed or plain_fit(move, before, after), _about_later(Kind.BUILDS_TOWARD, plan, emptied_at))
    prospect = _payoff(plan, holes)
    slot = None
    if prospect is None or prospect.kind == Kind.BUILDS_TOWARD:
        slot = _t_slot(before, after, move)
    if slot and slot.kind == Kind.MAKES_T_SLOT:
        prospect, slot = slot, None
    fault = _fault(seen, plan, holes, prospect)
    if prospect and holes and not fault:  # the prospect is what explains the overhang
        return (*islice(_deeds(seen, move, before, after), 1), prospect)

    # These are generators, in the order of interest, so the dearer ones seldom run.
    telling = chain(
        _deeds(seen, move, before, after),
        [prospect] if prospect else _saving(plan),
        _shaping(move, before, after),
        [] if prospect else _next_clear(plan),
        [] if holes or _is_big(move) else _fitting(seen, plan, before, after),
        _keeping(move, before, after, slot),
    )
    first = next(telling, None)
    if fault:
        return (first, fault) if first else (fault,)
    if first is None:
        fit = plain_fit(move, before, after)
        return (fit, _about_later(Kind.NEXT_FITS, plan, 1)) if _next_rests_on_it(plan) else (fit,)
    if first.kind in (Kind.SETS_UP, Kind.TETRIS_READY):  # more would only say the same again
        return (first,)
    second = next((each for each in telling if not {first.kind, each.kind} <= ASIDES), None)
    if second is None and first.kind in ASIDES - {Kind.ONLY_PLACE}:
        second = plain_fit(move, before, after)
    return (first, second) if second else (first,)


def _cells(bits: int) -> Cells:
    return tuple(bitboard.to_cells(bits))


def _rows(rows: Sequence[int], width: int) -> Cells:
    return tuple((x, y) for y in rows for x in range(width))


def _carried(bits: int, move: Move) -> int:
    """Where these cells are once the move's rows have cleared."""
    return bitboard.without_rows(bits, move.cleared_rows)


def _clear_of(move: Move) -> Clear | None:
    """An empty board is a perfect clear, even under rules that give nothing for it."""
    return move.clear._replace(perfect=not move.after.stack) if move.cleared_rows else None


def _is_big(move: Move) -> bool:
    """Whether it is a tetris, a spin that clears, or a perfect clear."""
    return move.clear.difficult or not move.after.stack


def _about_later(kind: Kind, plan: Sequence[Move], index: int) -> Claim:
    at = plan[index].placement
    return Claim(kind, at.cells, index, at.piece, _clear_of(plan[index]))


def uncovered(stack: int, move: Move) -> int:
    """The holes of the stack that the move opens, on the board that it leaves."""
    unfilled = bitboard.hole_cells(stack) & ~move.placement.bits
    return _carried(unfilled, move) & ~bitboard.hole_cells(move.after.stack)


def _deeds(seen: Snapshot, move: Move, before: Board, after: Board) -> Iterator[Claim]:
    """What the move clears, fills and opens at once."""
    rows = _rows(move.cleared_rows, before.width)
    dug = seen.garbage_rows - move.after.garbage_rows
    if dug and not _is_big(move):
        yield Claim(Kind.DIGS, _rows(move.cleared_rows[:dug], before.width), rows=dug)
    elif rows:
        yield Claim(Kind.CLEARS, rows, clear=_clear_of(move))
    if move.clear.surge:
        yield Claim(Kind.RELEASES, rows, rows=seen.surge)
    if cancelled := seen.incoming - move.after.incoming:
        yield Claim(Kind.CANCELS, rows, rows=cancelled)
    if not move.after.stack:
        return
    if move.after.surge > seen.surge:
        yield Claim(Kind.CHARGES, rows, rows=move.after.surge)
    filled = bitboard.hole_cells(seen.stack) & move.placement.bits
    if filled and not (move.clear.spin and rows):  # a spin's name says so already
        yield Claim(
            Kind.TUCKS, move.placement.cells, is_spin=needs_spin(seen.stack, move.placement, before.width)
        )
    if opened := uncovered(seen.stack, move):
        yield Claim(Kind.UNCOVERS, _cells(opened), 1)
    if max(before.heights) >= _HIGH_STACK * before.height and max(after.heights) < max(before.heights):
        yield Claim(Kind.LOWERS, rows)
    if move.clear.combo >= 2:
        yield Claim(Kind.COMBO, rows)


def _payoff(plan: Sequence[Move], holes: int) -> Claim | None:
    """The next piece's tuck under this one, or the first big clear of the plan that builds on this one."""
    if len(plan) > 1 and (holes & plan[1].placement.bits):
        seen = plan[0].after
        is_spin = needs_spin(seen.stack, plan[1].placement, seen.rules.width)
        return _about_later(Kind.NEXT_TUCKS, plan, 1)._replace(is_spin=is_spin)
    piece = _carried(plan[0].placement.bits, plan[0])
    for index, move in enumerate(plan[1:], 1):
        if _is_big(move):
            at = move.placement
            is_in_rows = any(y in move.cleared_rows for _, y in bitboard.to_cells(piece))
            corners = T_CORNERS[at.rotation] if at.spin and at.piece == Piece.T else ()
            is_corner = any((x - at.x, y - at.y) in corners for x, y in bitboard.to_cells(piece))
            if is_in_rows or is_corner:
                is_direct = index == 1 or bool(holes & at.bits)
                return _about_later(Kind.SETS_UP if is_direct else Kind.BUILDS_TOWARD, plan, index)
        piece, holes = _carried(piece, move), _lasting(holes, [move])
    return None


def _t_slots(board: Board) -> list[SpinSetup]:
    return [setup for setup in (*double_setups(board), *triple_setups(board)) if setup.roofed]


def _t_slot(before: Board, after: Board, move: Move) -> Claim | None:
    """A T-slot that the move leaves. It is made if it is new, or if this move completes two of its rows."""
    if not after.position.rules.rule_set.spins.t_corners or not (slots := _t_slots(after)):
        return None
    slot = max(slots, key=lambda each: len(each.ready_rows(after)))
    bits = bitboard.from_cells(slot.cells)
    ready = len(slot.ready_rows(after))
    for old in _t_slots(before):
        is_the_same = _carried(bitboard.from_cells(old.cells), move) == bits
        if is_the_same and (ready < 2 or len(old.ready_rows(before)) == ready):
            return Claim(Kind.KEEPS_T_SLOT, slot.cells, 1)
    is_double = ready == 2 and any(at.bits == bits for at in t_spin_doubles(after))
    return Claim(Kind.MAKES_T_SLOT, slot.cells, 1, clear=Clear(2, Spin.FULL) if is_double else None)


def _fault(seen: Snapshot, plan: Sequence[Move], holes: int, prospect: Claim | None) -> Claim | None:
    """The new holes, less those that are the room for the prospect's tuck or spin."""
    if prospect and prospect.kind == Kind.MAKES_T_SLOT:  # its roof covers all that lies below
        holes = bitboard.from_cells(tuple(cell for cell in _cells(holes) if cell[0] not in prospect.columns))
    elif prospect and prospect.kind != Kind.BUILDS_TOWARD:
        holes = holes if _lasting(holes, plan[1 : prospect.board + 1]) else 0
    if not holes:
        return None
    if not _lasting(holes, plan[1:]):
        return Claim(Kind.COVERS_FOR_NOW, _cells(holes), 1)
    starts = [seen.active]
    if seen.rules.rule_set.has_hold and not seen.hold_spent:
        starts.append(seen.start(hold=True))
    is_forced = all(_has_few_clean_places(seen, start, 0) for start in starts if start)
    lasting = tuple(cell for cell in _cells(holes) if _lasting(bitboard.from_cells((cell,)), plan[1:]))
    return Claim(Kind.FORCED_HOLE if is_forced else Kind.HOLE, lasting, 1)


def _lasting(holes: int, moves: Sequence[Move]) -> int:
    """Those of the holes that these moves neither fill nor open."""
    for move in moves:
        holes = _carried(holes, move) & bitboard.hole_cells(move.after.stack)
    return holes


def _has_few_clean_places(seen: Snapshot, start: Placement, most: int) -> bool:
    """Whether at most this many legal places make no hole. A look at the surface usually rules it out."""
    width = seen.rules.width
    flush = surface.flush_drops(bitboard.heights(seen.stack, width), start.piece)
    if next(islice(flush, most, None), None):
        return False
    steps = legal_steps(seen._replace(active=start, hold_spent=True))
    return sum(not surface.new_holes(seen.stack, step.placement, width) for step in steps) <= most


def _saving(plan: Sequence[Move]) -> Iterator[Claim]:
    """The tetris, spin or perfect clear that the plan makes with the piece that this move holds."""
    index = next((index for index in range(1, len(plan)) if plan[index].step.hold), None)
    if plan[0].step.hold and index and _is_big(plan[index]):
        yield _about_later(Kind.HOLD_SAVES, plan, index)


def _filled_gap(move: Move, before: Board) -> Cells:
    """The deepest gap of one column that the piece fills to the brim."""
    depths = surface.well_depths(before.heights)
    cells = set(move.placement.cells)
    gaps = (column_cells(before, x, depths[x]) for x in sorted({x for x, _ in cells}))
    return max((gap for gap in gaps if cells.issuperset(gap)), key=len, default=())


def _shaping(move: Move, before: Board, after: Board) -> Iterator[Claim]:
    gap = _filled_gap(move, before)
    if len(gap) >= _WELL_DEPTH and not _is_big(move):
        yield Claim(Kind.FILLS_WELL, gap)
    if tetris_rows(before) < tetris_rows(after) == 4:
        yield Claim(Kind.TETRIS_READY, column_cells(after, after.heights.index(min(after.heights)), 4), 1)


def _next_clear(plan: Sequence[Move]) -> Iterator[Claim]:
    if len(plan) > 1 and plan[1].cleared_rows:
        opened = uncovered(plan[0].after.stack, plan[1])
        if opened and not _is_big(plan[1]):
            yield Claim(Kind.NEXT_UNCOVERS, _cells(opened), 2, plan[1].placement.piece)
        else:
            yield _about_later(Kind.NEXT_CLEARS, plan, 1)


def _fitting(seen: Snapshot, plan: Sequence[Move], before: Board, after: Board) -> Iterator[Claim]:
    """How a move that makes no hole deals with pieces that are hard to place."""
    move = plan[0]
    if len(plan) > 1:
        at = plan[1].placement
        had_a_place = any(surface.flush_drops(before.heights, at.piece))
        if not had_a_place and at.bits in (
            each.bits for each in surface.flush_drops(after.heights, at.piece)
        ):
            yield _about_later(Kind.MAKES_PLACE, plan, 1)
    if move.cleared_rows:
        return
    if move.step.hold and seen.active and _has_few_clean_places(seen, seen.active, 0):
        yield Claim(Kind.HOLD_AVOIDS, (), piece=seen.active.piece)
    start = seen.start(move.step.hold)
    if start and _has_few_clean_places(seen, start, 1):
        yield Claim(Kind.ONLY_PLACE, move.placement.cells)


def _keeping(move: Move, before: Board, after: Board, slot: Claim | None) -> Iterator[Claim]:
    """What was worth having before the move, and is still there."""
    seen = move.after
    touched = {x for x, _ in move.placement.cells}
    x = after.heights.index(min(after.heights))
    depth = surface.well_depths(after.heights)[x]
    was_a_well = x not in touched and surface.well_depths(before.heights)[x] >= _WELL_DEPTH
    if slot:
        yield slot
    elif was_a_well and depth >= _WELL_DEPTH and tetris_rows(after) >= 2:
        has_an_i = Piece.I in (*seen.queue, seen.hold)
        yield Claim(Kind.KEEPS_WELL, column_cells(after, x, depth), 1, Piece.I if has_an_i else None)
    elif after.heights[x] < seen.garbage_rows and not move.cleared_rows:
        yield Claim(Kind.KEEPS_GARBAGE_OPEN, ((x, seen.garbage_rows - 1),), 1)


def keeps(seen: Snapshot, move: Move, claim: Claim) -> bool:
    """Whether this move too keeps the well, the gap or the T-slot that another one is said to keep."""
    if claim.kind == Kind.KEEPS_T_SLOT:
        return _t_slot(Board(seen), Board(move.after), move) is not None
    is_about_a_column = claim.kind in (Kind.KEEPS_WELL, Kind.KEEPS_GARBAGE_OPEN)
    return is_about_a_column and all(x not in claim.columns for x, _ in move.placement.cells)


def plain_fit(move: Move, before: Board, after: Board) -> Claim:
    """The most that can be said of a move that clears nothing and makes no hole."""
    at = move.placement
    tops = after.heights
    left = right = at.x
    while left > 0 and tops[left - 1] == tops[at.x]:
        left -= 1
    while right + 1 < after.width and tops[right + 1] == tops[at.x]:
        right += 1
    level = range(left, right + 1)
    if len(level) >= _LEVEL_COLUMNS and set(level) > {x for x, _ in at.cells}:
        return Claim(Kind.LEVELS, tuple((x, tops[x] - 1) for x in level), 1)
    if dip := _filled_gap(move, before):
        return Claim(Kind.FILLS_DIP, dip)
    is_lowest = at.y == min(before.heights) and 2 * before.heights.count(at.y) <= before.width
    return Claim(Kind.FILLS_LOWEST if is_lowest else Kind.FITS, at.cells)


def _next_rests_on_it(plan: Sequence[Move]) -> bool:
    if len(plan) < 2:
        return False
    seen, at = plan[0].after, plan[1].placement
    is_on_top = bool((plan[0].placement.bits << 1) & at.bits)
    return is_on_top and not surface.new_holes(seen.stack, at, seen.rules.width)
