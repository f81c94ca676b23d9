"""The shortest key sequence to a placement, with no soft drop wherever none is needed.

A breadth-first search that moves all positions of one rotation at once, as the bits of one int.
Layer n holds the positions that n keys reach and fewer do not; a route is read backwards from it.
"""

from collections.abc import Iterator

from tetris_core.game import bitboard
from tetris_core.game.bitboard import STRIDE
from tetris_core.game.movement import SHIFTS, TURNS, Key, Placement, fits, landing, steer
from tetris_core.game.placements import free_places, kicks, landed
from tetris_core.rules import Rules
from tetris_core.rules.pieces import KICKS, ORIENTATIONS
from tetris_core.rules.scoring import Spin

Route = tuple[Key, ...]

# The order in which equal routes are preferred, read from the last key backwards.
_KEYS = (Key.SOFT_DROP, Key.LEFT, Key.RIGHT, Key.CW, Key.CCW, Key.HALF_TURN, Key.DOWN)


class Router:
    """Routes from one start. A soft drop and a kick can save a key, but nobody drops a piece that way."""

    def __init__(self, stack: int, start: Placement, rules: Rules, instant_gravity: bool = False) -> None:
        self._searches = [_Layers(stack, start, rules, instant_gravity, drops) for drops in (False, True)]

    def route(self, target: Placement) -> Route | None:
        """The keys that lock the target's cells with its spin, the hard drop included."""
        without_drops, with_drops = self._searches
        return without_drops.route(target) or with_drops.route(target)


class _Layers:
    """A search from one start, taken only as far as the targets so far have needed."""

    def __init__(
        self, stack: int, start: Placement, rules: Rules, instant_gravity: bool, drops: bool
    ) -> None:
        self._drops = drops
        self._stack = stack
        self._start = start
        self._rules = rules
        self._instant = instant_gravity
        self._free = [free_places(stack, start.piece, rotation) for rotation in range(4)]
        self._keys = [key for key in _KEYS if drops or key not in (Key.SOFT_DROP, Key.DOWN)]
        self._seen = [(r == start.rotation) << STRIDE * start.x + start.y for r in range(4)]
        self._layers = [self._seen]

    def route(self, target: Placement) -> Route | None:
        """The fewest keys that lock the target's cells with its spin, the hard drop included."""
        if not fits(self._stack, target) or landing(self._stack, target) != target:
            return None
        if landing(self._stack, self._start).locks_like(target):
            return (Key.HARD_DROP,)
        if not self._rules.rule_set.steered:
            return self._route_above_the_well(target)
        ends = list(self._places_that_drop_to(target))
        goals = [0] * 4
        for end in ends:
            goals[end.rotation] |= 1 << STRIDE * end.x + end.y
        depth = 0
        while any(self._layer(depth)):
            # A place that was seen before can still be new in how it is entered, which decides a spin.
            if any(self._seen_by(depth + 1, rotation) & goals[rotation] for rotation in range(4)):
                for end in ends:
                    for key, origin, arrival in self._steps_into(end, depth):
                        if landing(self._stack, arrival).locks_like(target):
                            return (*self._trace(origin, depth), key, Key.HARD_DROP)
            depth += 1
        return None

    def _route_above_the_well(self, target: Placement) -> Route | None:
        routes = []
        for turns in ((), (Key.CW,), (Key.CCW,), (Key.CW, Key.CW)):
            at = self._start
            for key in turns:
                at = steer(self._stack, at, key, self._rules) or at
            if landing(self._stack, at._replace(x=target.x)).locks_like(target):
                slide = (Key.LEFT if target.x < at.x else Key.RIGHT,) * abs(target.x - at.x)
                routes.append((*turns, *slide, Key.HARD_DROP))
        return min(routes, key=len, default=None)

    def _places_that_drop_to(self, target: Placement) -> Iterator[Placement]:
        turns = ORIENTATIONS[target.piece]
        for rotation in range(4):
            if turns[rotation].twin == turns[target.rotation].twin:
                place = Placement(target.piece, rotation, target.x, target.y)
                yield from self._shaft(place) if target.spin == Spin.NONE else (place,)

    def _shaft(self, at: Placement) -> Iterator[Placement]:
        """The place, and the unbroken run of free places above it."""
        free = self._free[at.rotation] >> STRIDE * at.x
        y = at.y
        while free >> y & 1:
            yield Placement(at.piece, at.rotation, at.x, y)
            y += 1

    def _seen_by(self, depth: int, rotation: int) -> int:
        self._layer(depth)
        return sum(layer[rotation] for layer in self._layers[: depth + 1])

    def _layer(self, depth: int) -> list[int]:
        while len(self._layers) <= depth:
            reached = self._expand(self._layers[-1])
            self._layers.append([new & ~seen for new, seen in zip(reached, self._seen, strict=True)])
            self._seen = [new | seen for new, seen in zip(reached, self._seen, strict=True)]
        return self._layers[depth]

    def _expand(self, layer: list[int]) -> list[int]:
        reached = [0] * 4
        for rotation, here in enumerate(layer):
            if not here:
                continue
            free = self._free[rotation]
            reached[rotation] |= ((here >> STRIDE) | (here << STRIDE)) & free
            if self._drops:
                reached[rotation] |= ((here >> 1) & free) | landed(here, free)
            for turned, _, kicked in kicks(here, self._start.piece, rotation, self._free, self._rules):
                reached[turned] |= kicked
        if self._instant:
            return [landed(here, free) for here, free in zip(reached, self._free, strict=True)]
        return reached

    def _origins(self, at: Placement, key: Key) -> Iterator[tuple[int, int, int]]:
        """Every (rotation, x, y) from which the key might lead to `at`."""
        falls = self._instant or key == Key.SOFT_DROP
        for y in [place.y for place in self._shaft(at)] if falls else (at.y,):
            if key in TURNS:
                rotation = (at.rotation - TURNS[key]) % 4
                yield from ((rotation, at.x - dx, y - dy) for dx, dy in KICKS[at.piece, rotation, TURNS[key]])
            else:
                dx, dy = SHIFTS.get(key, (0, 0))
                yield at.rotation, at.x - dx, y - dy

    def _steps_into(self, at: Placement, depth: int) -> Iterator[tuple[Key, Placement, Placement]]:
        """The (key, origin, arrival) of every step from the layer at `depth` to `at`."""
        layer = self._layers[depth]
        if not self._seen[at.rotation] >> STRIDE * at.x + at.y & 1:
            return
        for key in self._keys:
            for rotation, x, y in self._origins(at, key):
                if x >= 0 and y >= 0 and layer[rotation] >> STRIDE * x + y & 1:
                    origin = Placement(at.piece, rotation, x, y)
                    arrival = steer(self._stack, origin, key, self._rules, self._instant)
                    if arrival and arrival[:4] == at[:4]:
                        yield key, origin, arrival

    def _trace(self, at: Placement, depth: int) -> list[Key]:
        keys = []
        for earlier in reversed(range(depth)):
            key, at, _ = next(self._steps_into(at, earlier))
            keys.append(key)
        return keys[::-1]


def can_reach(stack: int, start: Placement, target: Placement, rules: Rules, instant_gravity: bool) -> bool:
    """Whether the piece can lock as `target`. A plain drop under open sky needs no search."""
    open_sky = start.y >= 2 and not stack & ~bitboard.rows_below(start.y - 2)
    if (open_sky or not rules.rule_set.steered) and not instant_gravity and target.spin == Spin.NONE:
        above = Placement(target.piece, target.rotation, target.x, start.y)
        if fits(stack, above) and landing(stack, above) == target:
            return True
    return _Layers(stack, start, rules, instant_gravity, drops=True).route(target) is not None
