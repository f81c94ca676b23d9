"""Whether a queue, with hold, finishes a build."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tetris_core.game.movement import Placement
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.step import swap_hold
from tetris_core.plain.perfect_clears import Solution, pieces_needed
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_lab.openers.building import Build, advances
from tetris_lab.openers.opener import Target
from tetris_lab.openers.ordering import unplayable_targets
from tetris_lab.openers.time_limit import check_time
from tetris_play.agents.perfect_clears import find_perfect_clears

Queue = tuple[Piece, ...]


class PlannedMove(NamedTuple):
    piece: Piece
    hold: bool
    placement: Placement | None  # None for a spare piece, which may go anywhere
    target: Target | None = None  # None for a spare piece, and in a perfect clear


Plan = tuple[PlannedMove, ...]


def plan_for(build: Build, queue: Queue, hold: Piece | None = None) -> Plan | None:
    """Return moves that finish the build, and any perfect clear of it. The current piece heads `queue`."""
    dead_ends: set[tuple[Build, int, Piece | None]] = set()

    def search(here: Build, coming: Queue, held: Piece | None) -> Plan | None:
        check_time()
        if not here.left:
            return _finish(here, coming, held)
        if (here, len(coming), held) in dead_ends or unplayable_targets(here):
            return None
        for move, after, to_come, in_hold in sorted(
            _options(here, coming, held), key=lambda option: _stage_of(option[0])
        ):
            if (rest := search(after, to_come, in_hold)) is not None:
                return (move, *rest)
        dead_ends.add((here, len(coming), held))
        return None

    return search(build, queue, hold)


def _stage_of(move: PlannedMove) -> float:
    return move.target.stage if move.target else math.inf


def _options(
    build: Build, queue: Queue, hold: Piece | None
) -> Iterator[tuple[PlannedMove, Build, Queue, Piece | None]]:
    """Yield each move, with the build, the queue and the hold that it leaves."""
    for by_hold in (False, True) if queue else ():
        coming, held = swap_hold(queue, hold) if by_hold else (queue, hold)
        for piece in coming[:1]:
            for target, at, after in advances(build, piece):
                yield PlannedMove(piece, by_hold, at, target), after, coming[1:], held
            if build.is_spare(piece):
                yield PlannedMove(piece, by_hold, None), build, coming[1:], held


def _finish(build: Build, queue: Queue, hold: Piece | None) -> Plan | None:
    if not (build.variant.perfect_clear and build.stack):
        return ()
    lines = build.variant.perfect_clear - len(build.cleared)
    pieces = pieces_needed(build.stack, lines)
    if pieces <= 0 or not queue:
        return None
    usable = queue[: pieces if hold else pieces + 1]
    solution = _perfect_clear(build.rules, build.stack, lines, usable, hold)
    if solution is None:
        return None
    return tuple(PlannedMove(at.piece, by_hold, at) for at, by_hold in solution)


@lru_cache(maxsize=256)
def _perfect_clear(rules: Rules, stack: int, lines: int, queue: Queue, hold: Piece | None) -> Solution | None:
    """Return a solution by the plain solver, which needs no compiling: few pieces are left."""
    seen = Snapshot(rules, stack, None, queue, hold)
    seen = seen._replace(active=seen.spawned(queue[0]))
    return next(iter(find_perfect_clears(seen, lines, limit=1, compiled=False)), None)
