"""The legal moves of a position."""

from tetris_core.game import movement
from tetris_core.game.movement import Key, Placement, Step
from tetris_core.game.reach import Reach
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules

# The keys that `rotate_current` presses for no turn, one, two or three.
_TURN_KEYS: tuple[tuple[Key, ...], ...] = ((), (Key.CW,), (Key.CW, Key.CW), (Key.CCW,))


def legal_steps(seen: Snapshot, straight: bool = False) -> list[Step]:
    """Each way to lock the current piece or the one that a hold brings, in the order that breaks ties."""
    if seen.active is None:
        return []
    rules = seen.rules
    if rules.rule_set.frames:
        steps = [Step(at) for at in seen.tap_reach().locks(straight)]
    elif not rules.rule_set.steered:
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
    drops = []
    for turns in _TURN_KEYS:
        turned: Placement | None = start
        for key in turns:
            turned = turned and movement.steer(stack, turned, key, rules, instant_gravity)
        if turned is None or (turns and turned.rotation == start.rotation):
            continue
        drops.append(movement.landing(stack, turned))
        for direction in (Key.LEFT, Key.RIGHT):
            at: Placement | None = turned
            while at := at and movement.steer(stack, at, direction, rules, instant_gravity):
                drops.append(movement.landing(stack, at))
    lowest_rotation_last = sorted(drops, key=lambda at: -at.rotation)
    return list({at.bits: at for at in lowest_rotation_last}.values())


def resting_places(
    stack: int, start: Placement, rules: Rules, instant_gravity: bool = False
) -> list[Placement]:
    """All that shifts, falls and kicks reach. Each set of cells comes once, with its best spin."""
    return Reach(stack, start, rules, instant_gravity).resting_places()
