"""A move's claims in a game of frames: the general ones in an NES player's terms, and what only they see."""

from collections.abc import Iterator, Sequence

from tetris_core.game import bitboard, surface
from tetris_core.game.board import Board
from tetris_core.game.movement import TURNS
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.game.taps import TapRoute
from tetris_core.summary import stacking
from tetris_core.summary.claims import ASIDES, HOLES, Claim, Kind, claims_of, plain_fit, uncovered

TIGHT_FRAMES = 2  # a tuck or a spin with no more leeway than this is easily missed

# The most telling first. Any other kind comes after these, in the order of the general claims.
_ORDER = (
    Kind.CLEARS,
    Kind.BURNS,
    Kind.TUCKS,
    Kind.NEXT_TUCKS,
    Kind.SETS_UP,
    Kind.OPENS_WELL,
    Kind.UNCOVERS,
    Kind.TETRIS_READY,
    Kind.LATE_TAP,
    Kind.REGAINS_REACH,
    Kind.ENDS_DEPENDENCY,
    Kind.NEXT_UNCOVERS,
    Kind.NEXT_CLEARS,
    Kind.NEXT_BURNS,
    Kind.KEEPS_REACH,
    Kind.MAKES_PLACE,
    Kind.FILLS_WELL,
    Kind.FILLS_DIP,
    Kind.LEVELS,
    Kind.FILLS_LOWEST,
    Kind.FITS,
    Kind.STAYS_READY,
)
# A claim of the first kind says all that one of the others would.
_IMPLIED = {
    Kind.SETS_UP: (Kind.TETRIS_READY, Kind.STAYS_READY, Kind.KEEPS_WELL),
    Kind.NEXT_CLEARS: (Kind.STAYS_READY, Kind.KEEPS_WELL),
    Kind.OPENS_WELL: (Kind.UNCOVERS,),
    Kind.TETRIS_READY: (Kind.KEEPS_WELL,),
    Kind.STAYS_READY: (Kind.KEEPS_WELL,),
    Kind.ENDS_DEPENDENCY: (Kind.FILLS_WELL, Kind.FILLS_DIP),
}
_PASSIVE = (
    Kind.STAYS_READY,
    Kind.KEEPS_WELL,
    Kind.NEXT_CLEARS,
)  # alone, these would not say what the piece does
_RESTATED = (*HOLES, Kind.TUCKS, Kind.TETRIS_READY)  # general claims that are worked out afresh here


def is_spin(route: TapRoute | None) -> bool:
    """Whether the route ends by turning the piece into its place, on one frame or two."""
    if not (route and route.taps):
        return False
    last = route.taps[-1]
    turns = [key in TURNS for tap in route.taps if last.frame - tap.frame <= 1 for key in tap.keys]
    return any(turns) if route.leeway else all(turns)


def nes_claims_of(seen: Snapshot, plan: Sequence[Move], route: TapRoute | None) -> tuple[Claim, ...]:
    """As `claims_of`. `route` has the taps of the plan's first move."""
    # What is said of "every move" must hold for those that the hands have passed up, too.
    general = claims_of(seen._replace(hands=seen.hands._replace(opening=None)), plan)
    if general[0].kind == Kind.TOPS_OUT:
        return general
    move = plan[0]
    before = Board(seen._replace(lines=move.after.lines))  # a new level's speed is not the move's doing
    after = Board(move.after)
    hole = next((claim for claim in general if claim.kind in HOLES), None)
    fault = _in_the_well(hole, before) if hole else next(_faults(plan, before, after), None)

    found = [*_finish(seen, move, route), *_gains(move, before, after)]
    found += (_in_nes_terms(claim, plan) for claim in general if claim.kind not in _RESTATED)
    if not hole and all(claim.kind in _PASSIVE for claim in found):
        found.append(plain_fit(move, before, after))
    implied = {kind for claim in found for kind in _IMPLIED.get(claim.kind, ())}
    found = [claim for claim in found if claim.kind not in implied]
    found.sort(key=lambda claim: _ORDER.index(claim.kind) if claim.kind in _ORDER else len(_ORDER))
    if fault and not found:
        return (fault,)
    first, *others = found
    # The next piece's tuck explains this one's overhang, so it is never left out.
    next_tuck = next((claim for claim in others if claim.kind == Kind.NEXT_TUCKS), None)
    second = next((claim for claim in others if not {first.kind, claim.kind} <= ASIDES), None)
    second = fault if hole else next_tuck or fault or second
    return (first, second) if second else (first,)


def _in_nes_terms(claim: Claim, plan: Sequence[Move]) -> Claim:
    """Any clear but a tetris is a burn, and a perfect clear earns nothing."""
    if claim.clear:
        claim = claim._replace(clear=claim.clear._replace(perfect=False))
    if claim.kind == Kind.NEXT_TUCKS:
        return claim._replace(is_spin=is_spin(plan[0].after.tap_reach().taps_to(plan[1].placement)))
    if claim.clear and claim.clear.lines < stacking.TETRIS:
        return claim._replace(kind=Kind.BURNS if claim.kind == Kind.CLEARS else Kind.NEXT_BURNS)
    return claim


def _finish(seen: Snapshot, move: Move, route: TapRoute | None) -> Iterator[Claim]:
    """The move's tuck or spin, or any other last tap that is tight."""
    leeway = route.leeway if route and route.leeway and route.leeway <= TIGHT_FRAMES else 0
    if bitboard.hole_cells(seen.stack) & move.placement.bits:
        yield Claim(Kind.TUCKS, move.placement.cells, leeway=leeway, is_spin=is_spin(route))
    elif leeway:
        yield Claim(Kind.LATE_TAP, move.placement.cells, leeway=leeway)


def _gains(move: Move, before: Board, after: Board) -> Iterator[Claim]:
    well = stacking.well_of(after)
    if well is not None and any(
        x == well for x, _ in bitboard.to_cells(uncovered(before.position.stack, move))
    ):
        yield Claim(Kind.OPENS_WELL, stacking.column_cells(after, well, 1), 1)
    if slot := stacking.tetris_slot(after):
        was_ready = bool(stacking.tetris_slot(before))
        yield Claim(Kind.STAYS_READY if was_ready else Kind.TETRIS_READY, slot, 1)
    depths = surface.well_depths(after.heights)
    for x, gap in stacking.dependencies(before).items():
        if gap[0] in move.placement.cells and depths[x] < stacking.DEPENDENCY_DEPTH:
            yield Claim(Kind.ENDS_DEPENDENCY, gap)
    for x in stacking.walls(after):
        wall = stacking.column_cells(after, x, 1)
        if stacking.is_cut_off(before, x):
            if x in stacking.reached_columns(move.after):
                yield Claim(Kind.REGAINS_REACH, wall, 1)
                return
        elif stacking.wall_depth(after, x) <= stacking.wall_depth(before, x) and stacking.is_barely_reached(
            after, x
        ):
            yield Claim(Kind.KEEPS_REACH, wall, 1)
            return


def _in_the_well(hole: Claim, before: Board) -> Claim:
    """A hole that is only in the well is called by that name."""
    if hole.kind == Kind.HOLE and hole.columns == [stacking.well_of(before)]:
        return hole._replace(kind=Kind.COVERS_WELL)
    return hole


def _faults(plan: Sequence[Move], before: Board, after: Board) -> Iterator[Claim]:
    """The troubles that the move brings, and that the rest of the plan does not end."""
    end = Board(plan[-1].after)
    for x in stacking.walls(after):
        is_lost = stacking.is_cut_off(after, x) and stacking.is_cut_off(end, x)
        if is_lost and x in stacking.reached_columns(before.position):
            yield Claim(Kind.LOSES_REACH, stacking.column_cells(after, x, 1), 1)
    depths = surface.well_depths(before.heights)
    for x, gap in stacking.dependencies(after).items():
        if depths[x] < stacking.DEPENDENCY_DEPTH and x in stacking.dependencies(end):
            yield Claim(Kind.MAKES_DEPENDENCY, gap, 1)
