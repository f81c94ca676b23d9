"""Whether a queue, with hold, finishes a build."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tetris_core.game.movement import Placement
from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.perfect_clears import Solution, pieces_needed
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_lab.openers.building import Build, advances
from tetris_lab.openers.dead_ends import unplayable_targets
from tetris_lab.openers.opener import Target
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
    """Moves that finish the build, and its perfect clear if it has one. The current piece heads `queue`."""
    dead_ends: set[tuple[Build, int, Piece | None]] = set()

    def search(here: Build, coming: Queue, held: Piece | None) -> Plan | None:
        check_time()
        if not here.left:
            return _finish(here, coming, held)
        if (here, len(coming), held) in dead_ends or unplayable_targets(here):
            return None
        for option in sorted(_options(here, coming, held), key=_earliest_stage):
            rest = search(option.after, option.queue, option.hold)
            if rest is not None:
                return (option.move, *rest)
        dead_ends.add((here, len(coming), held))
        return None

    return search(build, queue, hold)


class _Option(NamedTuple):
    move: PlannedMove
    after: Build
    queue: Queue
    hold: Piece | None


def _earliest_stage(option: _Option) -> tuple[bool, int]:
    target = option.move.target
    return target is None, target.stage if target else 0


def _options(build: Build, queue: Queue, hold: Piece | None) -> Iterator[_Option]:
    if not queue:
        return
    choices = [(queue[0], False, queue[1:], hold)]
    if hold:
        choices.append((hold, True, queue[1:], queue[0]))
    elif len(queue) > 1:
        choices.append((queue[1], True, queue[2:], queue[0]))
    for piece, by_hold, rest, held in choices:
        for advance in advances(build, piece):
            move = PlannedMove(piece, by_hold, advance.placement, advance.target)
            yield _Option(move, advance.after, rest, held)
        if build.only_spins_left and piece != Piece.T:
            yield _Option(PlannedMove(piece, by_hold, None), build, rest, held)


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
    """By the plain solver, which needs no compiling: an opener leaves few pieces to place."""
    seen = Snapshot(rules, stack, None, queue, hold)
    seen = seen._replace(active=seen.spawned(queue[0]))
    return next(iter(find_perfect_clears(seen, lines, limit=1, compiled=False)), None)
