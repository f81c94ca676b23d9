"""Where a piece can get to, and by which presses. Legal moves, routes and finesse all come from this search.

A place is a rotation, an x and a y. A set of places is one int, with a block for each rotation that is laid
out like a stack. So one shift of the int presses a key in every place at once. The search is breadth first:
layer n holds the places that n presses reach and fewer do not. tests/oracle.py has the slow, obvious version.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain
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
_SHIFT_DISTANCES = {key: STRIDE * dx + dy for key, (dx, dy) in SHIFTS.items()}

# How a piece enters a place, which decides whether it has spun there.
_SLID, _TURNED, _FULL_KICK = range(3)
_ENTRY_OF = {Spin.NONE: _SLID, Spin.MINI: _TURNED, Spin.FULL: _FULL_KICK}  # for a piece that is in play
Ends = tuple[int, int, int]  # for each of those entries, the places where a route may end
# One press that moves many places equally far: the press, the new places, how far a bit moved, and the entry.
Edge = tuple[Press, int, int, int]
_Kicks = tuple[int, int, list[int]]  # a rotation, the mask of its block, and how far each test moves a bit


def moved(places: int, distance: int) -> int:
    return places << distance if distance >= 0 else places >> -distance


@cache
def _kick_distances(rule_set: RuleSet, piece: Piece, block: int) -> dict[int, list[_Kicks]]:
    """For each turn, the kicks from each rotation."""
    found: dict[int, list[_Kicks]] = {turns: [] for turns in TURNS.values()}
    for (owner, old, turns), (new, kicks) in rule_set.turns.items():
        if owner == piece:
            distances = [block * (new - old) + STRIDE * dx + dy for dx, dy in kicks]
            found[turns].append((old, ((1 << block) - 1) << (block * old), distances))
    return found


def can_reach(stack: int, start: Placement, target: Placement, rules: Rules, instant_gravity: bool) -> bool:
    """Whether the piece can lock as `target`. A straight drop under open sky needs no search."""
    if not movement.is_inside(target, rules.width):
        return False
    bits = target.bits
    rule_set = rules.rule_set
    system = rule_set.rotation
    sky = start.y - system.turning_room if rule_set.steered else start.y
    is_open = sky >= 0 and (stack & bitboard.rows_below(sky)) == stack and not instant_gravity
    is_straight = not (target.spin or bits & bitboard.covered_cells(stack))
    rests = target.y == 0 or stack & (bits >> 1)
    if is_open and is_straight and rests and target.rotation in system.rotations[target.piece]:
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
        self._searches: dict[Presses, tuple[list[int], list[list[Edge]]]] = {}  # layers, and their edges

    # The questions

    def resting_places(self) -> list[Placement]:
        """Every place to lock. Each set of cells comes once, in its lowest rotation, with its best spin."""
        turns: list[list[Edge]] = []
        *_, reached = self._flood(turns)
        entered = [0, 0, 0]  # for each entry, the places that a turn has led to
        if self._rules.rule_set.spins.can_spin(self._start.piece):
            entered[_ENTRY_OF[self._start.spin]] = self._bit(self._start)
            for _, arrivals, _, entry in chain(*turns):
                entered[entry] |= arrivals
        may_spin = entered[_TURNED] | entered[_FULL_KICK]
        found: dict[int, Placement] = {}
        for at in self._placements(reached & ~(self._free << 1)):
            if may_spin and may_spin & (bit := self._bit(at)):
                at = movement.with_spin(self._stack, at, self._rules, bool(entered[_FULL_KICK] & bit))
            found.setdefault(at.bits, at)
        return list(found.values())

    def can_lock(self, target: Placement) -> bool:
        """Whether some keys lock the target's cells with its spin."""
        ends = self._ends(target)
        if not any(ends) or landing(self._stack, self._start).locks_like(target):
            return any(ends)
        if len(set(ends)) == 1:  # the entry makes no difference
            return any(reached & ends[_SLID] for reached in self._flood([]))
        return any(
            arrivals & ends[entry]
            for reached in self._flood([])
            if any(reached & each for each in ends)
            for _, arrivals, _, entry in self._edges(reached, (*_STRAIGHT_KEYS, Key.DOWN))
        )

    def route(self, target: Placement) -> Route | None:
        """The fewest keys to the target. A soft drop can save a key, but is used only where it is needed."""
        return cast(Route | None, self.shortest(target, (_STRAIGHT_KEYS, _ALL_KEYS)))

    def shortest(self, target: Placement, tiers: Iterable[Presses]) -> Presses | None:
        """The fewest presses of the first tier that can lock the target, the hard drop included.

        Of two routes that are as short, the one whose first press comes earlier in the tier is taken.
        """
        ends = self._ends(target)
        any_end = ends[_SLID] | ends[_TURNED] | ends[_FULL_KICK]
        if not any_end:
            return None
        if self._bit(self._start) & any_end and landing(self._stack, self._start).locks_like(target):
            return (Key.HARD_DROP,)
        for presses in tiers:
            layers, edges = self._searches.setdefault(presses, ([self._bit(self._start)], []))
            for depth, reached in enumerate(self._search(layers, partial(self._expand, presses, edges))):
                # A place that was reached before can still be new in how it is entered, which decides a spin.
                if depth and reached & any_end and (route := self._trace(edges[:depth], ends)):
                    return route
        return None

    def has_way_out(self) -> bool:
        """Whether presses taken backwards, with any of their kicks, lead from the start to open sky."""
        in_the_open = Reach(bitboard.covered_cells(self._stack), self._start, self._rules)._free

        def expand(places: int) -> int:
            before = (places << 1) | (places << STRIDE) | (places >> STRIDE)
            for _, block, distances in chain(*self._kicks.values()):
                for distance in distances:
                    before |= moved(places, -distance) & block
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

    def _expand(self, presses: Presses, log: list[list[Edge]], places: int) -> int:
        """All that one of the presses reaches from the places. The edges are added to the log."""
        log.append(self._edges(places, presses))
        reached = 0
        for _, arrivals, _, _ in log[-1]:
            reached |= arrivals
        return reached

    def _flood(self, log: list[list[Edge]]) -> Iterator[int]:
        """The search that counts no presses: a layer is one turn, then any number of shifts and falls."""
        start = self._bit(self._start)
        if not self._rules.rule_set.steered:
            return map(self._sunk, self._search([start], partial(self._expand, _STRAIGHT_KEYS, log)))
        turn = partial(self._expand, tuple(TURNS), log)
        return self._search([self._spread(self._sky() or start)], lambda places: self._spread(turn(places)))

    def _sky(self) -> int:
        """A row that the piece reaches in every rotation, too high for a kick from above to matter."""
        row = self._start.y - self._rules.rule_set.rotation.turning_room
        if self._instant or row < bitboard.stack_height(self._stack) + BOX:
            return 0
        row_of_a_block = bitboard.rows_below(1, self._rules.width) << row
        return sum(row_of_a_block << (self._block * each) for each in self._rotations) & self._free

    # Presses, in all places at once

    def _edges(self, places: int, presses: Presses) -> list[Edge]:
        """Where each press takes the places, in the order of the presses."""
        edges: list[Edge] = []
        for press in presses:
            if not movement.is_allowed(press, self._rules):
                continue
            if distance := _SHIFT_DISTANCES.get(press):
                edges += self._settled((press, moved(places, distance) & self._free, distance, _SLID))
            elif press in TURNS:
                edges += self._kicked(places, press)
            elif isinstance(press, Das):
                edges += self._held(places, press)
            else:
                edges += self._fallen((press, places & (self._free << 1), 0, _SLID))
        return edges

    def _kicked(self, places: int, press: Press) -> Iterator[Edge]:
        """Where a turn takes the places, each by the first kick that fits."""
        turns = TURNS[press]
        for rotation, block, distances in self._kicks[turns]:
            untested = places & block
            for test, distance in enumerate(distances if untested else ()):
                if kicked := moved(untested, distance) & self._free:
                    is_full = movement.is_full_kick(self._rules, rotation, turns, test)
                    yield from self._settled((press, kicked, distance, _FULL_KICK if is_full else _TURNED))
                    untested ^= moved(kicked, -distance)
                    if not untested:
                        break

    def _held(self, places: int, press: Das) -> Iterator[Edge]:
        """Where the places stop if a key is held."""
        step = _SHIFT_DISTANCES[HELD_KEYS[press]]
        can_shift = moved(self._free, -step)
        moving: list[Edge] = [(press, places & can_shift, 0, _SLID)]
        for _, places, distance, _ in moving:
            if stopped := places & ~can_shift:
                yield press, stopped, distance, _SLID
            if places != stopped:
                moving += self._settled((press, moved(places ^ stopped, step), distance + step, _SLID))

    def _settled(self, edge: Edge) -> Iterable[Edge]:
        """The edge once any instant gravity has acted."""
        return self._fallen(edge) if self._instant else (edge,)

    def _fallen(self, edge: Edge) -> Iterator[Edge]:
        """The edge, parted by how far its places then fall. A fall cancels a spin."""
        press, places, distance, entry = edge
        resting = ~(self._free << 1)
        while places:
            if landed := places & resting:
                yield press, landed, distance, entry
            places = (places ^ landed) >> 1
            distance -= 1
            entry = _SLID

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

    def _ends(self, target: Placement) -> Ends:
        """The places from which a hard drop locks the target. There are none unless it fits and rests."""
        stack = self._stack
        rules = self._rules
        if not (movement.is_inside(target, rules.width) and movement.is_resting(stack, target)):
            return 0, 0, 0
        twins = self._twins(target)
        slid = 0 if target.spin else self._shafts(twins)
        ends = [slid, slid, slid]
        for at in self._placements(twins if rules.rule_set.spins.can_spin(target.piece) else 0):
            for entry in (_TURNED, _FULL_KICK):
                ends[entry] &= ~self._bit(at)
                if movement.with_spin(stack, at, rules, entry == _FULL_KICK).spin == target.spin:
                    ends[entry] |= self._bit(at)
        return slid, ends[_TURNED], ends[_FULL_KICK]

    def _twins(self, at: Placement) -> int:
        """The place in each rotation that has the same cells."""
        shapes = ORIENTATIONS[at.piece]
        rotations = (each for each in range(4) if shapes[each].twin == shapes[at.rotation].twin)
        return sum(1 << (self._block * each + STRIDE * at.x + at.y) for each in rotations) & self._free

    def _shafts(self, places: int) -> int:
        """The places, and the unbroken run of free places above each. A carry runs up through just those."""
        return self._free & ~(self._free + places)

    def _trace(self, layers: list[list[Edge]], ends: Ends) -> Presses | None:
        """Go backwards to keep the edges that lead to an end, and then forwards by the first that applies."""
        useful = []
        for edges in reversed(layers):
            leading_on = []
            origins = 0
            for press, arrivals, distance, entry in edges:
                if wanted := arrivals & ends[entry]:
                    leading_on.append((press, moved(wanted, -distance), distance))
                    origins |= leading_on[-1][1]
            if not origins:
                return None
            useful.append(leading_on)
            ends = origins, origins, origins
        at = self._bit(self._start)
        presses = []
        for leading_on in reversed(useful):
            press, _, distance = next(edge for edge in leading_on if edge[1] & at)
            presses.append(press)
            at = moved(at, distance)
        return (*presses, Key.HARD_DROP)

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
