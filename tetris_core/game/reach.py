"""Where a piece can get to, and by which presses. Legal moves, routes and finesse all come from this search.

A place is a rotation, an x and a y. A set of places is one int, with a block for each rotation that is laid
out like a stack. So one shift of the int presses a key in every place at once. The search is breadth first:
layer n holds the places that n presses reach and fewer do not. tests/oracle.py has the slow, obvious version.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import cast

from tetris_core.game import bitboard, movement
from tetris_core.game.bitboard import STRIDE
from tetris_core.game.movement import HELD_KEYS, SHIFTS, TURNS, Das, Key, Placement, Press, Presses, landing
from tetris_core.rules import Rules
from tetris_core.rules.pieces import HIGHEST_Y, ORIENTATIONS, Piece
from tetris_core.rules.rotation import BOX
from tetris_core.rules.rule_sets import RuleSet
from tetris_core.rules.spins import Spin

Route = tuple[Key, ...]

_STRAIGHT_KEYS = (Key.CW, Key.CCW, Key.HALF_TURN, Key.LEFT, Key.RIGHT)
_ALL_KEYS = (*_STRAIGHT_KEYS, Key.SOFT_DROP, Key.DOWN)


def _moved(places: int, distance: int) -> int:
    return places << distance if distance >= 0 else places >> -distance


@cache
def _kick_distances(rule_set: RuleSet, piece: Piece, block: int) -> dict[int, list[tuple[int, list[int]]]]:
    """For each turn and rotation: the mask of that rotation's block, and how far each test moves a bit."""
    found: dict[int, list[tuple[int, list[int]]]] = {turns: [] for turns in TURNS.values()}
    for (owner, old, turns), (new, kicks) in rule_set.turns.items():
        if owner == piece:
            distances = [block * (new - old) + STRIDE * dx + dy for dx, dy in kicks]
            found[turns].append((((1 << block) - 1) << (block * old), distances))
    return found


def can_reach(stack: int, start: Placement, target: Placement, rules: Rules, instant_gravity: bool) -> bool:
    """Whether the piece can lock as `target`. A straight drop under open sky needs no search."""
    if not (movement.is_inside(target, rules.width) and movement.is_resting(stack, target)):
        return False
    rule_set = rules.rule_set
    system = rule_set.rotation
    sky = start.y - system.turning_room if rule_set.steered else start.y
    is_open = sky >= 0 and (stack & bitboard.rows_below(sky)) == stack and not instant_gravity
    is_straight = not (target.spin or target.bits & bitboard.covered_cells(stack))
    if is_open and is_straight and target.rotation in system.rotations[target.piece]:
        return True
    return Reach(stack, start, rules, instant_gravity).can_lock(target)


class Reach:
    """The places of one piece on one stack. Its searches go only as far as the questions so far need."""

    def __init__(self, stack: int, start: Placement, rules: Rules, instant_gravity: bool = False) -> None:
        self._stack = stack
        self._start = start
        self._rules = rules
        self._instant = instant_gravity
        self._rotations = rules.rule_set.rotation.rotations[start.piece]
        self._block = STRIDE * (rules.width + BOX)  # with spare columns, so that no kick jumps to the next
        self._free = sum(self._free_places(each) << (self._block * each) for each in self._rotations)
        self._kicks = _kick_distances(rules.rule_set, start.piece, self._block)
        self._layers: dict[Presses, list[int]] = {}
        # For a spin, it matters which places a turn has led to, and which of those the full kick has.
        self._turned = self._bit(start) if start.spin else 0
        self._by_full_kick = self._turned if start.spin == Spin.FULL else 0

    # The questions

    def resting_places(self) -> list[Placement]:
        """Every place to lock. Each set of cells comes once, in its lowest rotation, with its best spin."""
        *_, reached = self._flood()
        resting = reached & ~(self._free << 1)
        may_spin = self._turned if self._rules.rule_set.spins.can_spin(self._start.piece) else 0
        found: dict[int, Placement] = {}
        for at in self._placements(resting):
            if may_spin and may_spin & (bit := self._bit(at)):
                at = movement.with_spin(self._stack, at, self._rules, bool(self._by_full_kick & bit))
            found.setdefault(at.bits, at)
        return list(found.values())

    def can_lock(self, target: Placement) -> bool:
        """Whether some keys lock the target's cells with its spin."""
        ends = self._places_that_drop_to(target)
        if not self._rules.rule_set.spins.can_spin(target.piece):
            return not target.spin and any(reached & ends for reached in self._flood())
        if ends and landing(self._stack, self._start).locks_like(target):
            return True
        return any(
            any(self._last_steps(target, reached & ends, reached, _ALL_KEYS)) for reached in self._flood()
        )

    def route(self, target: Placement) -> Route | None:
        """The fewest keys to the target. A soft drop can save a key, but is used only where it is needed."""
        return cast(Route | None, self.shortest(target, (_STRAIGHT_KEYS, _ALL_KEYS)))

    def shortest(self, target: Placement, tiers: Iterable[Presses]) -> Presses | None:
        """The fewest presses of the first tier that can lock the target, the hard drop included.

        Of two routes that are as short, the one whose first press comes earlier in the tier is taken.
        """
        ends = self._places_that_drop_to(target)
        if not ends:
            return None
        if landing(self._stack, self._start).locks_like(target):
            return (Key.HARD_DROP,)
        for presses in tiers:
            layers = self._layers.setdefault(presses, [self._bit(self._start)])
            for depth, reached in enumerate(self._search(layers, self._pressing(presses))):
                # A place that was reached before can still be new in how it is entered, which decides a spin.
                steps = (
                    list(self._last_steps(target, reached & ends, layers[depth - 1], presses))
                    if depth
                    else []
                )
                if steps:
                    return (*self._trace(steps, layers[: depth - 1], presses), Key.HARD_DROP)
        return None

    def has_way_out(self) -> bool:
        """Whether presses taken backwards, with any of their kicks, lead from the start to open sky."""
        in_the_open = Reach(bitboard.covered_cells(self._stack), self._start, self._rules)._free

        def expand(places: int) -> int:
            before = (places << 1) | (places << STRIDE) | (places >> STRIDE)
            for turns in TURNS.values():
                before |= self._unkicked(places, turns)
            return before & self._free

        return any(reached & in_the_open for reached in self._search([self._twins(self._start)], expand))

    # The search

    def _search(self, layers: list[int], expand: Callable[[int], int]) -> Iterator[int]:
        """All that is reached by each depth, until a layer is empty. New layers are added to the list."""
        reached = 0
        for depth, layer in enumerate(layers):
            reached |= layer
            yield reached
            if layer and depth + 1 == len(layers):
                layers.append(expand(layer) & ~reached)

    def _pressing(self, presses: Presses) -> Callable[[int], int]:
        """An expansion of the search by one of these presses."""

        def expand(places: int) -> int:
            reached = 0
            for press in presses:
                reached |= self._pressed(places, press)
            return reached

        return expand

    def _flood(self) -> Iterator[int]:
        """The search that counts no presses: a layer is one turn, then any number of shifts and falls."""
        if not self._rules.rule_set.steered:
            return map(self._sunk, self._search([self._bit(self._start)], self._pressing(_STRAIGHT_KEYS)))
        turn = self._pressing(tuple(TURNS))
        return self._search(
            [self._spread(self._sky() or self._bit(self._start))], lambda at: self._spread(turn(at))
        )

    def _sky(self) -> int:
        """A row that the piece reaches in every rotation, too high for a kick from above to matter."""
        row = self._start.y - self._rules.rule_set.rotation.turning_room
        if self._instant or row < bitboard.stack_height(self._stack) + BOX:
            return 0
        row_of_a_block = bitboard.rows_below(1, self._rules.width) << row
        return sum(row_of_a_block << (self._block * each) for each in self._rotations) & self._free

    # Presses, in all places at once

    def _pressed(self, places: int, press: Press) -> int:
        if not movement.is_allowed(press, self._rules):
            return 0
        if press == Key.SOFT_DROP:
            return self._landed(places)
        if isinstance(press, Das):
            return self._slid(places, HELD_KEYS[press])
        if press in TURNS:
            moved = self._kicked(places, TURNS[press])
        else:
            moved = bitboard.shifted(places, *SHIFTS[press]) & self._free
        return self._landed(moved) if self._instant else moved

    def _slid(self, places: int, key: Key) -> int:
        """Where the places stop if the key is held."""
        stopped = 0
        dx, _ = SHIFTS[key]
        while places:
            stopped |= places & ~bitboard.shifted(self._free, -dx, 0)
            places = self._pressed(places, key)
        return stopped

    def _kicked(self, places: int, turns: int) -> int:
        """Where a turn takes the places, each by the first kick that fits."""
        turned = 0
        for block, distances in self._kicks[turns]:
            untested = places & block
            for test, distance in enumerate(distances if untested else ()):
                kicked = _moved(untested, distance) & self._free
                turned |= kicked
                if movement.is_full_kick(self._rules, turns, test):
                    self._by_full_kick |= kicked
                untested ^= _moved(kicked, -distance)
                if not untested:
                    break
        self._turned |= turned
        return turned

    def _sunk(self, places: int) -> int:
        """The places and all that they fall through. Each round doubles the distance."""
        free = self._free
        for distance in (1, 2, 4, 8, 16):
            places |= free & (places >> distance)
            free &= free >> distance
        return places

    def _landed(self, places: int) -> int:
        return self._sunk(places) & ~(self._free << 1)

    def _spread(self, places: int) -> int:
        """All that shifts and falls reach from the places."""
        fall = self._landed if self._instant else self._sunk
        places = new = fall(places)
        while beside := ((new << STRIDE) | (new >> STRIDE)) & self._free & ~places:
            new = fall(beside) & ~places
            places |= new
        return places

    # Reading a route backwards

    def _places_that_drop_to(self, target: Placement) -> int:
        """There are none if the target does not fit or does not rest. A fall would cancel a spin."""
        if not (
            movement.fits(self._stack, target, self._rules.width) and movement.is_resting(self._stack, target)
        ):
            return 0
        ends = self._twins(target)
        return ends if target.spin else self._shafts(ends)

    def _twins(self, at: Placement) -> int:
        """The place in each rotation that has the same cells."""
        shapes = ORIENTATIONS[at.piece]
        rotations = (each for each in range(4) if shapes[each].twin == shapes[at.rotation].twin)
        return sum(1 << (self._block * each + STRIDE * at.x + at.y) for each in rotations) & self._free

    def _shafts(self, places: int) -> int:
        """The places, and the unbroken run of free places above each. A carry runs up through just those."""
        return self._free & ~(self._free + places)

    def _last_steps(
        self, target: Placement, ends: int, origins: int, presses: Presses
    ) -> Iterator[tuple[Press, Placement]]:
        """Each press, and the origin to make it in, after which a hard drop locks the target."""
        for end in self._placements(ends):
            for press, origin, arrival in self._steps_into(end, origins, presses):
                if landing(self._stack, arrival).locks_like(target):
                    yield press, origin

    def _steps_into(
        self, at: Placement, origins: int, presses: Presses
    ) -> Iterator[tuple[Press, Placement, Placement]]:
        """The (press, origin, arrival) of every step that leads from one of the origins to this place."""
        for press in presses:
            for origin in self._placements(self._maybe_before(at, press) & origins):
                arrival = movement.after_press(self._stack, origin, press, self._rules, self._instant)
                if arrival is not origin and arrival[:4] == at[:4]:
                    yield press, origin, arrival

    def _maybe_before(self, at: Placement, press: Press) -> int:
        """Every place from which the press might lead to this one."""
        if isinstance(press, Das):
            return ((1 << self._block) - 1) << (self._block * at.rotation)
        arrivals = self._shafts(self._bit(at)) if self._instant or press == Key.SOFT_DROP else self._bit(at)
        if press not in TURNS:
            dx, dy = SHIFTS.get(press, (0, 0))
            return bitboard.shifted(arrivals, -dx, -dy)
        return self._unkicked(arrivals, TURNS[press])

    def _unkicked(self, places: int, turns: int) -> int:
        """Every place from which some kick of the turn leads to one of these."""
        before = 0
        for block, distances in self._kicks[turns]:
            for distance in distances:
                before |= _moved(places, -distance) & block
        return before

    def _trace(
        self, last_steps: list[tuple[Press, Placement]], layers: list[int], presses: Presses
    ) -> Presses:
        """Go back through the layers to the start, keeping the preferred way on from each place."""
        rests: list[tuple[tuple[int, ...], Placement]]  # presses by their rank, and where they start
        rests = [((presses.index(press),), origin) for press, origin in last_steps]
        for layer in reversed(layers):
            preferred = {at: rest for rest, at in sorted(rests, reverse=True)}
            rests = [
                ((presses.index(press), *rest), origin)
                for at, rest in preferred.items()
                for press, origin, _ in self._steps_into(at, layer, presses)
            ]
        return tuple(presses[index] for index in min(rests)[0])

    # Places as bits

    def _bit(self, at: Placement) -> int:
        return 1 << (self._block * at.rotation + STRIDE * at.x + at.y)

    def _placements(self, places: int) -> Iterator[Placement]:
        """By rotation, then x, then y."""
        piece = self._start.piece
        for column, y in bitboard.to_cells(places):
            rotation, x = divmod(column, self._rules.width + BOX)
            yield Placement(piece, rotation, x, y)

    def _free_places(self, rotation: int) -> int:
        """Those of one rotation at which no cell of the piece meets the stack or a wall."""
        shape = ORIENTATIONS[self._start.piece][rotation]
        blocked = 0
        for dx, dy in shape.cells:
            blocked |= self._stack >> (STRIDE * dx + dy)
        return bitboard.rows_below(HIGHEST_Y + 1, self._rules.width + 1 - shape.width) & ~blocked
