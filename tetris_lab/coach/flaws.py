"""What a player can see to be wrong with a move, beside the better one.

A claim must hold twice. In the played move's best plan it shows that this move is to blame, and not a later
one. In the game that was played it shows that the harm was done, and that is where its numbers come from.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.explain.names import listed
from tetris_core.explain.reasons import columns_with_more_holes, facts_of
from tetris_core.game import bitboard, movement, surface
from tetris_core.game.events import Ending
from tetris_core.game.placements import resting_places
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules.pieces import Piece
from tetris_core.rules.scoring import Clear
from tetris_core.rules.spins import Spin
from tetris_core.strategy.features import DEATH
from tetris_core.strategy.network_kinds import TOP_OUT_CHANCE
from tetris_core.translation import tr, tr_count
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.goals import CoachGoal, Unit
from tetris_lab.coach.sequel import Line, Sequel, Turn, line_of, pieces_to_mend, until_garbage, when_scored
from tetris_play.agents.finishes import pieces_to_finish

_MOST_FAULTS = 2
_DEEP_WELL = 3  # only an I fills it
_NOTICEABLE_ROWS = 2
_NOTICEABLE_BUMPS = 3
_NOTICEABLE_RISK = 0.002
_TETRIS = 4


class Flaw(NamedTuple):
    topic: str  # what was compared, which the plan and the game must agree on
    kind: FaultKind
    text: str  # to follow "it"


def visible_flaws(
    played: Candidate, best: Candidate, goal: CoachGoal | None, game: Sequel, for_safety: bool
) -> list[Flaw]:
    """List at most two things that are wrong with a move, the lasting one first. Empty if none shows.

    A move that is faulted `for_safety` is not told what it fails to send.
    """
    plan, better = line_of(played), line_of(best)

    def in_both(compare: Callable[[Line, Line], Iterator[Flaw]]) -> list[Flaw]:
        foreseen = {flaw.topic for flaw in compare(plan, better)}
        return [flaw for flaw in compare(game.turns, better) if flaw.topic in foreseen]

    if _puts_off_the_finish(played, best, game):
        return [Flaw("finish", FaultKind.SLOW_FINISH, tr("puts off the finish"))]
    flaws: list[Flaw] = []
    for_attack = seeks_big_clears(played, goal) and not for_safety
    if for_attack:
        flaws += _missed_clear(plan, better, game)
    if played.position.rules.rule_set.frames:
        risk = played.features.get(TOP_OUT_CHANCE, 0) - best.features.get(TOP_OUT_CHANCE, 0)
        flaws = flaws or in_both(_readiness)
        flaws += in_both(_next_place) + in_both(_passed_burn if risk > _NOTICEABLE_RISK else _burn)
    elif for_attack:
        flaws = (flaws or in_both(_attack)) + in_both(_back_to_back)
    elif for_safety or (goal and goal.unit == Unit.PIECES):
        flaws += in_both(_digging)[:1]
    covered = holes_made(played, game)
    covering = [Flaw("covering", FaultKind.HOLE, covered)] if covered else []
    if covering and _holes_after(played) > _holes_after(best) and not (flaws and _is_mended(played, game)):
        return (covering + flaws)[:_MOST_FAULTS]
    flaws = flaws or (in_both(_holes) + in_both(_shape))[:1]
    if covering:  # it is named even if the better move covers as much, but then it is not the reason
        return [flaws[0] if flaws else vague_flaw(), *covering]
    return flaws[:_MOST_FAULTS]


def vague_flaw() -> Flaw:
    return Flaw("stack", FaultKind.PLACEMENT, tr("leaves a stack that is harder to go on from"))


def seeks_big_clears(played: Candidate, goal: CoachGoal | None) -> bool:
    """Whether the judge values tetrises and spins above other clears."""
    if goal is None:
        return "attack" in played.contributions or "expected_attack" in played.contributions
    return goal.unit not in (Unit.HOLES, Unit.PIECES)


def clear_passed_up(plan: Line, better: Line, game: Sequel) -> int | None:
    """Return the move of the better plan with the best tetris, spin or perfect clear that the other lacks."""
    table = plan[0].before.rules.rule_set.points
    in_time = better[: len(game.turns)] if game.ending else better  # the later pieces never came
    big = [at for at, turn in enumerate(in_time) if turn.move.clear.difficult or turn.move.clear.perfect]
    # A mini spin that takes moves to build is a detail of the plan, and not its point.
    big = [
        at
        for at in big
        if at <= 1 or better[at].move.clear.spin != Spin.MINI or better[at].move.clear.lines > 1
    ]
    lacking = [at for at in big if when_scored(plan, better, at) is None]
    return max(lacking, key=lambda at: better[at].move.clear.points(table), default=None)


def clear_name(clear: Clear) -> str:
    return tr("perfect clear") if clear.perfect else clear.name


def holes_made(played: Candidate, game: Sequel) -> str:
    """Name the cells that the move covers, in words to follow "it". Empty for none, or if it may die."""
    columns = _covered_columns(played)
    if not columns or DEATH in played.contributions:
        return ""
    count = len(columns)
    names = listed([str(x + 1) for x in columns])
    if played.position.rules.rule_set.frames and count == 1 and _is_the_well(played.position, columns[0]):
        return tr("covers the well in column {column}", column=names)
    pieces = pieces_to_mend(game.turns, _covered_cells(played))
    if pieces == 1 or set(columns) <= _columns_open_to_a_tuck(played.moves[0].after):
        return tr_count(
            "leaves an overhang in column {columns}",
            "leaves overhangs in columns {columns}",
            count,
            columns=names,
        )
    if pieces:
        return tr_count(
            "keeps column {columns} covered for {pieces} pieces",
            "keeps columns {columns} covered for {pieces} pieces",
            count,
            columns=names,
            pieces=pieces,
        )
    return tr_count(
        "covers a hole in column {columns}", "covers holes in columns {columns}", count, columns=names
    )


def why_holes_cost_little(played: Candidate, best: Candidate) -> str:
    """Say why a move that covers a cell is not faulted."""
    if pieces := pieces_to_mend(line_of(played), _covered_cells(played)):
        return tr_count(
            "That costs little: the next piece can mend it.",
            "That costs little: the next {count} pieces can mend it.",
            pieces,
        )
    if set(_covered_columns(played)) <= _columns_open_to_a_tuck(played.moves[0].after):
        return tr("That costs little: a piece can still be tucked in.")
    if played.placement.bits != best.placement.bits and _holes_after(best) >= _holes_after(played):
        return tr("That costs little: the judge's own move leaves as many holes.")
    return tr("That costs little: the judge found no plan that is much better.")


def _puts_off_the_finish(played: Candidate, best: Candidate, game: Sequel) -> bool:
    fewest = pieces_to_finish(best.position, best.moves)
    planned = pieces_to_finish(played.position, played.moves)
    if not fewest or (planned and planned <= fewest):
        return False
    return game.ending != Ending.FINISHED or len(game.turns) > fewest


def _holes_after(plan: Candidate) -> int:
    return bitboard.count_holes(plan.moves[0].after.stack)


def _covered_columns(plan: Candidate) -> list[int]:
    return columns_with_more_holes(plan.moves[0].after.stack, plan.position.stack)


def _covered_cells(plan: Candidate) -> int:
    columns = sum(bitboard.COLUMN << (bitboard.STRIDE * x) for x in _covered_columns(plan))
    return Turn(plan.position, plan.moves[0]).new_holes & columns


def _is_mended(played: Candidate, game: Sequel) -> bool:
    """Whether the cells that the move covers are open again within the length of its plan."""
    return bool(pieces_to_mend(game.turns[: len(played.moves)], _covered_cells(played)))


def _columns_open_to_a_tuck(seen: Snapshot) -> set[int]:
    """Return the columns whose highest hole some piece can still be slid or turned into."""
    reached = 0
    for start in filter(None, map(seen.spawned, Piece)):
        for at in resting_places(seen.stack, start, seen.rules):
            reached |= at.bits
    holes = bitboard.columns(bitboard.hole_cells(seen.stack), seen.rules.width)
    highest = {(x, column.bit_length() - 1) for x, column in enumerate(holes)}
    return {x for x, _ in highest.intersection(bitboard.to_cells(reached))}


def _is_the_well(seen: Snapshot, column: int) -> bool:
    """Whether the column's lowest open cell is all that its row lacks."""
    cell = (column, bitboard.heights(seen.stack, seen.rules.width)[column])
    return bool(bitboard.full_rows(seen.stack | bitboard.from_cells((cell,)), seen.rules.width))


def _missed_clear(plan: Line, better: Line, game: Sequel) -> Iterator[Flaw]:
    index = clear_passed_up(plan, better, game)
    if index is None:
        return
    clear = better[index].move.clear
    scored = when_scored(game.turns, better, index)
    if scored is None:
        yield Flaw("clear", kind_of_missing(clear), tr("gives up a {clear}", clear=clear_name(clear)))
    elif scored > index:
        text = tr_count(
            "puts off a {clear} by {count} piece",
            "puts off a {clear} by {count} pieces",
            scored - index,
            clear=clear_name(clear),
        )
        yield Flaw("clear", FaultKind.LATE_CLEAR, text)


def kind_of_missing(clear: Clear) -> FaultKind:
    """Return the kind of fault that it is to miss a tetris, a spin or a perfect clear."""
    if clear.perfect:
        return FaultKind.MISSED_PERFECT_CLEAR
    return FaultKind.MISSED_SPIN if clear.spin else FaultKind.MISSED_TETRIS


# Each of the following compares a line of play with the better plan, over as many pieces as both have.


def _totals(own: Line, better: Line, measure: Callable[[Turn], int]) -> tuple[int, int, int]:
    """Return the number of pieces, and each line's sum over them."""
    pieces = min(len(own), len(better))
    return pieces, sum(map(measure, own[:pieces])), sum(map(measure, better[:pieces]))


def _digging(own: Line, better: Line) -> Iterator[Flaw]:
    pieces, first, second = _totals(
        own, better, lambda turn: turn.before.garbage_rows - turn.move.after.garbage_rows
    )
    if first < second:
        text = tr_count(
            "digs fewer rows ({first}, against the better plan's {second})",
            "digs fewer rows over {count} pieces ({first}, against the better plan's {second})",
            pieces,
            first=first,
            second=second,
        )
        yield Flaw("dug", FaultKind.DOWNSTACK, text)
    pieces, first, second = _totals(own, better, lambda turn: turn.move.clear.lines)
    if first < second:
        text = tr_count(
            "clears fewer lines ({first}, against the better plan's {second})",
            "clears fewer lines over {count} pieces ({first}, against the better plan's {second})",
            pieces,
            first=first,
            second=second,
        )
        yield Flaw("lines", FaultKind.DOWNSTACK, text)


def _attack(own: Line, better: Line) -> Iterator[Flaw]:
    table = own[0].before.rules.rule_set.attack
    pieces, first, second = _totals(own, better, lambda turn: turn.move.clear.attack(table))
    # A surge that is still charged has not been lost, so releasing it is no gain by itself.
    own_surge, others_surge = (line[pieces - 1].move.after.surge for line in (own, better))
    if first < second and first + own_surge < second + others_surge:
        text = tr_count(
            "attacks less ({first}, against the better plan's {second})",
            "attacks less over {count} pieces ({first}, against the better plan's {second})",
            pieces,
            first=first,
            second=second,
        )
        yield Flaw("attack", FaultKind.WEAK_ATTACK, text)


def _back_to_back(own: Line, better: Line) -> Iterator[Flaw]:
    if not (own[0].before.back_to_back and all(turn.move.after.back_to_back for turn in better)):
        return
    if not own[0].move.after.back_to_back:
        yield Flaw("chain", FaultKind.BACK_TO_BACK, tr("breaks back to back"))
    elif not all(turn.move.after.back_to_back for turn in own[: len(better)]):
        yield Flaw("chain", FaultKind.BACK_TO_BACK, tr("leads to a clear that breaks back to back"))


def _readiness(own: Line, better: Line) -> Iterator[Flaw]:
    pieces = min(len(own), len(better))
    is_ready, others_is_ready = (
        _is_ready(line[pieces - 1].move.after)
        or any(turn.move.clear.lines == _TETRIS for turn in line[:pieces])
        for line in (own, better)
    )
    if others_is_ready and not is_ready:
        is_spoilt = _is_ready(own[0].before)
        text = (
            tr("spoils a stack that was ready for a tetris")
            if is_spoilt
            else tr("does not get the stack ready for a tetris")
        )
        yield Flaw("ready", FaultKind.PLACEMENT, text)


def _is_ready(seen: Snapshot) -> bool:
    """Whether an I that is dropped into some column would clear four lines."""
    drops = movement.straight_drops(seen.stack, Piece.I, seen.rules)
    return any(len(bitboard.full_rows(seen.stack | at.bits, seen.rules.width)) == _TETRIS for at in drops)


def _next_place(own: Line, better: Line) -> Iterator[Flaw]:
    if min(len(own), len(better)) < 2 or better[1].new_holes or not own[1].new_holes:
        return
    seen, piece = own[1].before, own[1].move.placement.piece
    drops = movement.straight_drops(seen.stack, piece, seen.rules)
    if all(surface.new_holes(seen.stack, at, seen.rules.width) for at in drops):
        yield Flaw(
            "place", FaultKind.PLACEMENT, tr("leaves no clean place for the {piece}", piece=piece.name)
        )


def _burned(turn: Turn) -> int:
    return turn.move.clear.lines % _TETRIS


def _burn(own: Line, better: Line) -> Iterator[Flaw]:
    _, first, second = _totals(own, better, _burned)
    if first > second:
        text = tr_count("burns {count} more line", "burns {count} more lines", first - second)
        yield Flaw("burn", FaultKind.BURN, text)


def _passed_burn(own: Line, better: Line) -> Iterator[Flaw]:
    _, first, second = _totals(own, better, lambda turn: turn.move.clear.lines)
    if first < second and any(map(_burned, better)):
        yield Flaw("burn", FaultKind.DANGER, tr("passes up a burn that would lower the stack"))


def _holes(own: Line, better: Line) -> Iterator[Flaw]:
    """Tell the holes that were there before the move from those that later pieces make."""
    pieces = min(len(until_garbage(own)), len(better))
    own_old, others_old = (_old_holes(line[:pieces]) for line in (own, better))
    if own_old[-1] > others_old[-1]:
        text = tr_count(
            "passes up a way to get rid of {count} hole that was already there",
            "passes up a way to get rid of {count} holes that were already there",
            own_old[-1] - others_old[-1],
        )
        yield Flaw("old holes", FaultKind.DOWNSTACK, text)
    elif sum(own_old) > sum(others_old):
        yield Flaw(
            "old holes", FaultKind.DOWNSTACK, tr("is slower to get rid of the holes that were already there")
        )
    own_new, others_new = (
        bitboard.count_holes(line[pieces - 1].move.after.stack) - old[-1]
        for line, old in ((own, own_old), (better, others_old))
    )
    if own_new > others_new and not own[0].new_holes:
        text = tr(
            "leads to new holes within {pieces} pieces ({first} against {second})",
            pieces=pieces,
            first=own_new,
            second=others_new,
        )
        yield Flaw("new holes", FaultKind.PLACEMENT, text)


def _old_holes(line: Line) -> list[int]:
    """Count, after each move, the holes of the first position that have been neither filled nor opened."""
    holes = bitboard.hole_cells(line[0].before.stack)
    counts = []
    for turn in line:
        holes = bitboard.without_rows(holes, turn.move.cleared_rows) & bitboard.hole_cells(
            turn.move.after.stack
        )
        counts.append(holes.bit_count())
    return counts


def _shape(own: Line, better: Line) -> Iterator[Flaw]:
    pieces = min(len(until_garbage(own)), len(better))
    ends = [line[pieces - 1].move.after for line in (own, better)]
    facts, others = (facts_of(seen.stack, seen.rules.width) for seen in ends)
    if facts.height >= others.height + _NOTICEABLE_ROWS:
        text = tr(
            "leads to a higher stack ({first} against {second})", first=facts.height, second=others.height
        )
        yield Flaw("height", FaultKind.PLACEMENT, text)
    (depth, column), (others_depth, _) = map(_unwanted_well, ends)
    if depth >= _DEEP_WELL > others_depth:
        text = tr("leads to a gap in column {column} that only an I fills", column=column + 1)
        yield Flaw("gap", FaultKind.PLACEMENT, text)
    if facts.bumpiness >= others.bumpiness + _NOTICEABLE_BUMPS:
        text = tr(
            "leads to a bumpier stack ({first} against {second})",
            first=facts.bumpiness,
            second=others.bumpiness,
        )
        yield Flaw("bumps", FaultKind.PLACEMENT, text)


def _unwanted_well(seen: Snapshot) -> tuple[int, int]:
    """Return the depth and column of the deepest gap. NES players keep the lowest one open."""
    heights = bitboard.heights(seen.stack, seen.rules.width)
    depths = list(surface.well_depths(heights))
    if seen.rules.rule_set.frames:
        depths[heights.index(min(heights))] = 0
    return max(depths), depths.index(max(depths))
