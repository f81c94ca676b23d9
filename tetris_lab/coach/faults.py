"""What a player can see to be wrong with a move, beside the better one."""

import math
from collections.abc import Iterator
from itertools import islice

from tetris_core.candidate import Candidate
from tetris_core.explain.names import listed, listed_clauses
from tetris_core.explain.reasons import columns_with_more_holes, facts_of, missed_clear
from tetris_core.game import bitboard, movement
from tetris_core.game.placements import resting_places
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.surface import well_depths
from tetris_core.rules.pieces import Piece
from tetris_core.strategy.features import DEATH
from tetris_core.strategy.network_kinds import TOP_OUT_CHANCE
from tetris_core.translation import tr, tr_count
from tetris_lab.coach.goals import CoachGoal, Unit
from tetris_play.agents.finishes import pieces_to_finish

_MOST_FAULTS = 2
_DEEP_WELL = 3  # only an I fills it
_NOTICEABLE_ROWS = 2
_NOTICEABLE_BUMPS = 3
_NOTICEABLE_RISK = 0.002
_TETRIS = 4


def visible_faults(played: Candidate, best: Candidate, goal: CoachGoal) -> str:
    """Say what is wrong, in words to follow "it". Empty if the move may die, which says it all."""
    if DEATH in played.contributions:
        return ""
    if _pieces_to_finish(played) > _pieces_to_finish(best):
        return tr("puts off the finish")
    faults = _faults(played, best, goal)
    return listed_clauses(faults) if faults else tr("leaves a stack that is harder to go on from")


def holes_made(played: Candidate) -> str:
    """Name the cells that the move covers, in words to follow "it". Empty for none, or if it may die."""
    columns = _covered_columns(played)
    return _covering(played, columns) if columns and DEATH not in played.contributions else ""


def why_holes_cost_little(played: Candidate, best: Candidate) -> str:
    """Say why a move that covers a cell is not faulted."""
    columns = _covered_columns(played)
    slowest = max(_pieces_to_mend(played, x) for x in columns)
    if slowest < math.inf:
        return tr_count(
            "That costs little: the next piece can mend it.",
            "That costs little: the next {count} pieces can mend it.",
            max(1, int(slowest)),
        )
    if set(columns) <= _columns_open_to_a_tuck(played.moves[0].after):
        return tr("That costs little: a piece can still be tucked in.")
    if played.placement.bits != best.placement.bits and _holes_after(best) >= _holes_after(played):
        return tr("That costs little: the judge's own move leaves as many holes.")
    return tr("That costs little: the judge found no plan that is much better.")


def _pieces_to_finish(plan: Candidate) -> float:
    return pieces_to_finish(plan.position, plan.moves) or math.inf


def _faults(played: Candidate, best: Candidate, goal: CoachGoal) -> list[str]:
    """List the faults, with those that last to the end of the two plans first."""
    columns = _covered_columns(played)
    is_avoided = _holes_after(played) > _holes_after(best)
    faults: list[str] = []
    if played.position.rules.rule_set.frames:
        faults += _scoring_faults(played, best)
    elif goal.unit == Unit.PIECES:
        faults += _digging_faults(played, best)
    elif goal.unit != Unit.HOLES:
        faults += _attacking_faults(played, best)
    if is_avoided and any(_pieces_to_mend(played, x) == math.inf for x in columns):
        return [_covering(played, columns), *faults][:_MOST_FAULTS]
    if not faults:
        faults += islice(_later_faults(played, best), 1)
    if columns and not (faults or is_avoided):  # the better move covers as much, so that is not the reason
        faults.append(tr("leaves a stack that is harder to go on from"))
    if columns:  # it is named even if the better move covers a cell too
        return [*faults[: _MOST_FAULTS - 1], _covering(played, columns)]
    if not faults and _holes_on_the_way(played, best) > _holes_on_the_way(best, played):
        faults.append(tr("leaves holes covered for longer"))
    return faults[:_MOST_FAULTS]


def _holes_after(plan: Candidate) -> int:
    return bitboard.count_holes(plan.moves[0].after.stack)


def _covered_columns(plan: Candidate) -> list[int]:
    before = plan.position.stack
    return columns_with_more_holes(plan.moves[0].after.stack, before)


def _pieces_to_mend(plan: Candidate, column: int) -> float:
    """Count the plan's later moves until the column has no more holes than at the start."""
    for pieces, move in enumerate(plan.moves):
        if column not in columns_with_more_holes(move.after.stack, plan.position.stack):
            return pieces
    return math.inf


def _covering(plan: Candidate, columns: list[int]) -> str:
    count = len(columns)
    names = listed([str(x + 1) for x in columns])
    if plan.position.rules.rule_set.frames and count == 1 and _is_the_well(plan.position, columns[0]):
        return tr("covers the well in column {column}", column=names)
    slowest = max(_pieces_to_mend(plan, x) for x in columns)
    if slowest == 1 or set(columns) <= _columns_open_to_a_tuck(plan.moves[0].after):
        return tr_count(
            "leaves an overhang in column {columns}",
            "leaves overhangs in columns {columns}",
            count,
            columns=names,
        )
    if slowest < math.inf:
        return tr_count(
            "keeps column {columns} covered for {pieces} pieces",
            "keeps columns {columns} covered for {pieces} pieces",
            count,
            columns=names,
            pieces=slowest,
        )
    return tr_count(
        "covers a hole in column {columns}", "covers holes in columns {columns}", count, columns=names
    )


def _columns_open_to_a_tuck(seen: Snapshot) -> set[int]:
    """Return the columns whose highest hole some piece can still be slid or turned into."""
    reached = 0
    for start in filter(None, map(seen.spawned, Piece)):
        for at in resting_places(seen.stack, start, seen.rules):
            reached |= at.bits
    holes = bitboard.columns(bitboard.hole_cells(seen.stack), seen.rules.width)
    highest = {(x, column.bit_length() - 1) for x, column in enumerate(holes)}
    return {x for x, _ in highest.intersection(bitboard.to_cells(reached))}


def _digging_faults(played: Candidate, best: Candidate) -> Iterator[str]:
    pieces = min(len(played.moves), len(best.moves))
    before = played.position.garbage_rows
    own = before - played.moves[pieces - 1].after.garbage_rows
    other = before - best.moves[pieces - 1].after.garbage_rows
    if own < other:
        yield tr(
            "digs fewer rows with the pieces in view ({first} against {second})", first=own, second=other
        )
        return
    own = sum(move.clear.lines for move in played.moves[:pieces])
    other = sum(move.clear.lines for move in best.moves[:pieces])
    if own < other:
        yield tr(
            "clears fewer lines with the pieces in view ({first} against {second})", first=own, second=other
        )


def _attacking_faults(played: Candidate, best: Candidate) -> Iterator[str]:
    table = played.position.rules.rule_set.attack
    own = sum(move.clear.attack(table) for move in played.moves)
    other = sum(move.clear.attack(table) for move in best.moves)
    # A surge that is still charged has not been lost, so releasing it is no gain by itself.
    if own < other and own + played.moves[-1].after.surge < other + best.moves[-1].after.surge:
        clear = missed_clear(best, played)
        if clear is None:
            yield tr("sends less with the pieces in view ({first} against {second})", first=own, second=other)
        else:
            yield tr("gives up a {clear}", clear=tr("perfect clear") if clear.perfect else clear.name)
    if played.position.back_to_back and all(move.after.back_to_back for move in best.moves):
        if not played.moves[0].after.back_to_back:
            yield tr("breaks back to back")
        elif not all(move.after.back_to_back for move in played.moves):
            yield tr("leads to a clear that breaks back to back")


def _scoring_faults(played: Candidate, best: Candidate) -> Iterator[str]:
    """Yield what is wrong in NES Tetris, where all is built for tetrises."""
    own, other = ([move.clear.lines for move in plan.moves] for plan in (played, best))
    burned = [sum(lines for lines in plan if lines < _TETRIS) for plan in (own, other)]
    ready = [
        _is_ready(plan.moves[-1].after) or _TETRIS in lines for plan, lines in ((played, own), (best, other))
    ]
    if _TETRIS in other and _TETRIS not in own:
        yield tr("gives up a {clear}", clear=best.moves[other.index(_TETRIS)].clear.name)
    elif ready[1] and not ready[0]:
        was_ready = _is_ready(played.position)
        yield (
            tr("spoils a stack that was ready for a tetris")
            if was_ready
            else tr("does not get the stack ready for a tetris")
        )
    if _next_piece_covers(played) and not _next_piece_covers(best):
        yield tr("leaves no clean place for the {piece}", piece=played.moves[1].placement.piece.name)
    risks_more = (
        played.features.get(TOP_OUT_CHANCE, 0) > best.features.get(TOP_OUT_CHANCE, 0) + _NOTICEABLE_RISK
    )
    if burned[0] > burned[1] and not risks_more:
        yield tr_count("burns {count} more line", "burns {count} more lines", burned[0] - burned[1])
    elif burned[0] < burned[1] and risks_more:
        yield tr("passes up a burn that would lower the stack")


def _next_piece_covers(plan: Candidate) -> bool:
    holes = [bitboard.count_holes(move.after.stack) for move in plan.moves[:2]]
    return holes[-1] > holes[0]


def _is_the_well(seen: Snapshot, column: int) -> bool:
    """Whether the column's lowest open cell is all that its row lacks."""
    cell = (column, bitboard.heights(seen.stack, seen.rules.width)[column])
    return bool(bitboard.full_rows(seen.stack | bitboard.from_cells((cell,)), seen.rules.width))


def _is_ready(seen: Snapshot) -> bool:
    """Whether an I that is dropped into some column would clear four lines."""
    drops = movement.straight_drops(seen.stack, Piece.I, seen.rules)
    return any(len(bitboard.full_rows(seen.stack | at.bits, seen.rules.width)) == _TETRIS for at in drops)


def _later_faults(played: Candidate, best: Candidate) -> Iterator[str]:
    """Yield what is worse on the board where the played plan ends."""
    pieces = min(len(played.moves), len(best.moves))
    own = facts_of(played.moves[pieces - 1].after.stack, played.position.rules.width)
    other = facts_of(best.moves[pieces - 1].after.stack, best.position.rules.width)
    if own.holes > other.holes:
        yield tr_count("leads to {count} more hole", "leads to {count} more holes", own.holes - other.holes)
    if own.height >= other.height + _NOTICEABLE_ROWS:
        yield tr("leads to a higher stack ({first} against {second})", first=own.height, second=other.height)
    (depth, column), (others_depth, _) = (
        _unwanted_well(plan.moves[pieces - 1].after) for plan in (played, best)
    )
    if depth >= _DEEP_WELL > others_depth:
        yield tr("leads to a gap in column {column} that only an I fills", column=column + 1)
    if own.bumpiness >= other.bumpiness + _NOTICEABLE_BUMPS:
        yield tr(
            "leads to a bumpier stack ({first} against {second})", first=own.bumpiness, second=other.bumpiness
        )


def _unwanted_well(seen: Snapshot) -> tuple[int, int]:
    """Return the depth and column of the deepest gap. NES players keep the lowest one open."""
    heights = bitboard.heights(seen.stack, seen.rules.width)
    depths = list(well_depths(heights))
    if seen.rules.rule_set.frames:
        depths[heights.index(min(heights))] = 0
    return max(depths), depths.index(max(depths))


def _holes_on_the_way(plan: Candidate, rival: Candidate) -> int:
    return sum(bitboard.count_holes(move.after.stack) for move in plan.moves[: len(rival.moves)])
