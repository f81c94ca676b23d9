"""Every place where a piece can come to rest.

A flood fill moves all places of one rotation at once, as the bits of one int laid out like a stack.
tests/oracle.py has the slow, obvious version, which tries each key in each place.
"""

from collections.abc import Iterator

from tetris_core.game import bitboard, movement
from tetris_core.game.bitboard import STRIDE, shifted
from tetris_core.game.movement import Key, Placement, Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_core.rules.pieces import FIFTH_KICK, HIGHEST_Y, KICKS, ORIENTATIONS, WIDTH, Piece
from tetris_core.rules.scoring import Spin

# The keys that `rotate_current` presses for no turn, one, two or three.
TURN_KEYS: tuple[tuple[Key, ...], ...] = ((), (Key.CW,), (Key.CW, Key.CW), (Key.CCW,))
_ALLOWED_ROWS = bitboard.rows_below(HIGHEST_Y + 1)


def legal_steps(seen: Snapshot, straight: bool = False) -> list[Step]:
    """Each way to lock the current piece or the one that a hold brings, in the order that breaks ties."""
    if seen.active is None:
        return []
    rules = seen.rules
    if not rules.rule_set.steered:
        steps = [Step(at) for at in movement.straight_drops(seen.stack, seen.active.piece, rules)]
    else:
        find = turn_slide_drops if straight else resting_places
        steps = [Step(at) for at in find(seen.stack, seen.active, rules, seen.instant_gravity)]
        may_hold = rules.rule_set.has_hold and not seen.hold_spent and not straight
        swapped_in = seen.start(hold=True) if may_hold else None
        if swapped_in and not (seen.hold and swapped_in == seen.active):  # that hold would change nothing
            steps += [Step(at, hold=True) for at in find(seen.stack, swapped_in, rules, seen.instant_gravity)]
    return sorted(steps, key=tie_order)


def tie_order(step: Step) -> tuple[int, ...]:
    """Of two moves that score alike, the one that sorts first is played."""
    at = step.placement
    return step.hold, at.x, at.rotation, at.y, at.spin


def turn_slide_drops(stack: int, start: Placement, rules: Rules, instant_gravity: bool) -> list[Placement]:
    """The straight drops of a steered piece: turn it, slide it one way, and drop it."""
    drops = [movement.landing(stack, at) for _, at in turns_and_slides(stack, start, rules, instant_gravity)]
    lowest_rotation_last = sorted(drops, key=lambda at: -at.rotation)
    return list({at.bits: at for at in lowest_rotation_last}.values())


def turns_and_slides(
    stack: int, start: Placement, rules: Rules, instant_gravity: bool
) -> Iterator[tuple[tuple[Key, ...], Placement]]:
    """Each place that turning and then sliding one way reaches, with its keys."""
    for turns in TURN_KEYS:
        turned: Placement | None = start
        for key in turns:
            turned = turned and movement.steer(stack, turned, key, rules, instant_gravity)
        if turned is None:
            continue
        yield turns, turned
        for direction in (Key.LEFT, Key.RIGHT):
            keys = turns
            at = turned
            while moved := movement.steer(stack, at, direction, rules, instant_gravity):
                keys = (*keys, direction)
                at = moved
                yield keys, at


def resting_places(
    stack: int, start: Placement, rules: Rules, instant_gravity: bool = False
) -> list[Placement]:
    """All that shifts, falls and kicks reach. Each set of cells comes once, with its best spin."""
    piece = start.piece
    free = [free_places(stack, piece, rotation) for rotation in range(4)]
    reached = [0] * 4
    reached[start.rotation] = place_bit(start)
    # By rotation, then by kick test: the places that a turn arrives at, which decides a spin.
    last_kicks: list[dict[int, int]] = [{} for _ in range(4)]
    if start.spin:
        last_kicks[start.rotation][FIFTH_KICK if start.spin == Spin.FULL else 0] = place_bit(start)

    pending = {start.rotation}
    while pending:
        rotation = pending.pop()
        reached[rotation] = _spread(reached[rotation], free[rotation], instant_gravity)
        for turned, test, kicked in kicks(reached[rotation], piece, rotation, free, rules):
            last_kicks[turned][test] = last_kicks[turned].get(test, 0) | kicked
            arrived = landed(kicked, free[turned]) if instant_gravity else kicked
            if arrived & ~reached[turned]:
                reached[turned] |= arrived
                pending.add(turned)

    found: dict[int, Placement] = {}
    for rotation in range(4):
        for x, y in bitboard.to_cells(landed(reached[rotation], free[rotation])):
            at = Placement(piece, rotation, x, y)
            if piece == Piece.T and rules.rule_set.has_spins:
                tests = [test for test, places in last_kicks[rotation].items() if places & place_bit(at)]
                at = at._replace(spin=movement.t_spin(stack, at, max(tests))) if tests else at
            found.setdefault(at.bits, at)
    return list(found.values())


def place_bit(at: Placement) -> int:
    return 1 << (STRIDE * at.x + at.y)


def free_places(stack: int, piece: Piece, rotation: int) -> int:
    """The places at which no cell of the piece meets the stack or a wall."""
    orientation = ORIENTATIONS[piece][rotation]
    free = _ALLOWED_ROWS & ((1 << STRIDE * (WIDTH + 1 - orientation.width)) - 1)
    for dx, dy in orientation.cells:
        free &= ~shifted(stack, -dx, -dy)
    return free


def landed(places: int, free: int) -> int:
    """Where the places come to rest."""
    return _sink(places, free) & ~(free << 1)


def kicks(
    places: int, piece: Piece, rotation: int, free: list[int], rules: Rules
) -> Iterator[tuple[int, int, int]]:
    """Where each turn takes the places: the new rotation, the kick test that fitted, and the new places."""
    for turns in (1, 2, 3) if rules.half_turns else (1, 3):
        turned = (rotation + turns) % 4
        untested = places
        for test, (dx, dy) in enumerate(KICKS[piece, rotation, turns]):
            if kicked := shifted(untested, dx, dy) & free[turned]:
                yield turned, test, kicked
                untested ^= shifted(kicked, -dx, -dy)


def _sink(places: int, free: int) -> int:
    """The places and all that they fall through. Each round doubles the distance."""
    for distance in (1, 2, 4, 8, 16):
        places |= free & (places >> distance)
        free &= free >> distance
    return places


def _spread(places: int, free: int, instant_gravity: bool) -> int:
    """All that shifts and falls reach from the places."""
    fall = landed if instant_gravity else _sink
    places = fall(places, free)
    while new := fall(((places << STRIDE) | (places >> STRIDE)) & free, free) & ~places:
        places |= new
    return places
