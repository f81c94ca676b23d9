"""Where human hands can put a piece, in a game that is exact to the frame. This is BetaTetris's model.

A move is an opening, and then at most one finish. The opening turns the piece and shifts it one way, no
faster than the hands can tap. The finish is a tuck or a spin, on any later frame. A move is void if a press
collides, or if the piece locks before the last press.

Hands that need time to react must make an opening before they may use the next piece. If the piece is still
in play by then, that opening is an option: a whole new move, the adjustment, starts from where it has led.
A lock that cannot wait so long is blind.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from tetris_core.errors import IllegalMoveError
from tetris_core.game.bitboard import STRIDE, covered_cells
from tetris_core.game.movement import TURNS, Key, Placement
from tetris_core.game.reach import Reach, moved
from tetris_core.rules import Rules
from tetris_core.rules.frames import tap_frame
from tetris_core.translation import tr

Keys = tuple[Key, ...]  # those of one frame: a shift acts before a turn

_NEVER = 1 << 30  # a frame
_SHIFT_KEYS = (Key.LEFT, Key.RIGHT)
_TURN_KEYS = (Key.CW, Key.CCW)
_TURNINGS: tuple[Keys, ...] = ((), (Key.CW,), (Key.CW, Key.CW), (Key.CCW,))  # by clockwise quarter turns
# The keys of a finish's first frame, and of the frame after it. The simplest come first.
_FINISHES: tuple[tuple[Keys, Keys], ...] = (
    *(((key,), ()) for key in (*_SHIFT_KEYS, *_TURN_KEYS)),
    *(((shift, turn), ()) for shift, turn in product(_SHIFT_KEYS, _TURN_KEYS)),
    *(((shift,), (turn,)) for shift, turn in product(_SHIFT_KEYS, _TURN_KEYS)),
    *(((turn,), (shift,)) for shift, turn in product(_SHIFT_KEYS, _TURN_KEYS)),
)


class Opening(NamedTuple):
    shifts: int  # to the right; negative to the left
    turns: int  # clockwise quarter turns. Three are one tap anticlockwise

    @property
    def keys(self) -> list[Keys]:
        """Those of each tap. One tap may both shift and turn."""
        shifts = (Key.RIGHT if self.shifts > 0 else Key.LEFT,) * abs(self.shifts)
        turns = _TURNINGS[self.turns]
        return [shifts[tap : tap + 1] + turns[tap : tap + 1] for tap in range(max(len(shifts), len(turns)))]


_WAITING = Opening(0, 0)


class Hands(NamedTuple):
    """How far the hands are with the piece in play. Frames count from now."""

    fall_timer: int = 0  # the frames that gravity has already counted toward the next row
    reaction: int = 0  # the frames until they may use the next piece
    opening: Opening | None = None  # the option that they have committed to


class Tap(NamedTuple):
    frame: int  # from now
    keys: Keys


class TapRoute(NamedTuple):
    taps: tuple[Tap, ...]
    leeway: int | None = None  # how many frames its tuck or spin may start on; None if it needs neither


class Option(NamedTuple):
    """Where an opening has left the piece by the time that the hands may adjust."""

    at: Placement
    frame: int


class _Opened(NamedTuple):
    """A piece whose opening is done."""

    place: int
    frame: int  # of its last tap
    ready: int  # the frame from which the hands may press again


@cache
def _last_taps(states: int, width: int) -> list[tuple[Opening, Opening, Keys, int]]:
    """Each opening of one tap or more, the shorter one that it goes on from, its last keys, and its taps."""
    keys_of = {
        Opening(direction * shifts, turns): Opening(direction * shifts, turns).keys
        for turns, direction, shifts in product(range(states), (-1, 1), range(width))
    }
    by_keys = {tuple(keys): opening for opening, keys in keys_of.items()}
    return [(opening, by_keys[keys[:-1]], keys[-1], len(keys)) for keys, opening in by_keys.items() if keys]


@cache
def _tap_frames(tap_hz: int, taps: int) -> list[int]:
    return [tap_frame(tap_hz, tap) for tap in range(taps)]


class TapReach(Reach):
    """The locks that hands reach with one piece, and the taps that lead to them."""

    def __init__(self, stack: int, start: Placement, rules: Rules, lines: int, hands: Hands) -> None:
        super().__init__(stack, start, rules)
        self._speed = rules.speed(lines)
        self._hands = hands
        self._origin = self._bit(start) & self._free
        self._tap_frames = _tap_frames(rules.tap_hz, rules.width + 1)

    # The questions

    def locks(self, straight: bool = False) -> list[Placement]:
        """Before a commitment, the blind locks and those of every option. `straight` keeps to drops."""
        hands = self._hands
        if hands.opening:
            return self.locks_of(hands.opening, straight)
        found = self._whole_move(self._origin, 0, straight)
        for at, frame in self.options.values() if hands.reaction else ():
            found |= self._whole_move(self._bit(at), frame, straight)
        return self._locks_at(found, straight)

    @cached_property
    def options(self) -> dict[Opening, Option]:
        """Hands that need no time to react have one option: to wait where the piece is."""
        found = ((opening, self._waited(opened)) for opening, opened in self._openings(self._origin, 0))
        return {opening: option for opening, option in found if option}

    def option(self, opening: Opening) -> Option:
        """Look up one of the options, without the cost of finding the others."""
        place, frame = self._origin, 0
        taps = self._timed(opening, 0)
        for tap in taps:
            place, frame = self._press(self._fall(place, frame, tap.frame), tap.keys), tap.frame
        option = self._waited(_Opened(place, frame, self._tap_frames[len(taps)]))
        if option is None:
            raise IllegalMoveError(tr("the piece cannot wait for an adjustment after that opening"))
        return option

    def opening_to(self, at: Placement) -> Opening:
        """The opening that leaves the piece in that rotation and column."""
        start = self._start
        turns = (at.rotation - start.rotation) % len(self._rotations)
        # A turn moves the leftmost cell, so the shifts count from where the turns alone would leave it.
        rotation, x = start.rotation, start.x
        for _ in range(turns):
            rotation, ((dx, _),) = self._rules.rule_set.turns[start.piece, rotation, TURNS[Key.CW]]
            x += dx
        return Opening(at.x - x, turns)

    def locks_of(self, option: Opening, straight: bool = False) -> list[Placement]:
        at, frame = self.option(option)
        return self._locks_at(self._whole_move(self._bit(at), frame, straight), straight)

    def _locks_at(self, places: int, straight: bool) -> list[Placement]:
        """An opening can slide a falling piece under an overhang, where no straight drop lands."""
        covered = covered_cells(self._stack) if straight else 0
        return [at for at in self._placements(places) if not at.bits & covered]

    def blind_locks(self) -> list[Placement]:
        """Those that must be chosen without the next piece."""
        drops = early_drops = finished = 0
        for opening, opened in self._openings(self._origin, 0) if self._hands.reaction else ():
            drops |= self._landed(opened.place)
            early_drops |= 0 if opening in self.options else self._landed(opened.place)
            finished |= self._finished([opened], self._hands.reaction)
        return list(self._placements(early_drops | (self._landed(finished) & ~drops)))

    def taps_to(self, target: Placement) -> TapRoute | None:
        """The easiest taps that lock the target. Hands that are not committed adjust only if they must."""
        goal = self._twins(target)
        committed = self._hands.opening
        routes = [] if committed else [self._route(self._origin, 0, goal)]
        if committed or (self._hands.reaction and not routes[0]):
            for opening in [committed] if committed else self.options:
                at, frame = self.option(opening)
                if adjustment := self._route(self._bit(at), frame, goal):
                    routes.append(adjustment._replace(taps=self._timed(opening, 0) + adjustment.taps))
        return min(filter(None, routes), key=_effort, default=None)

    # Openings

    def _openings(self, origin: int, begin: int) -> Iterator[tuple[Opening, _Opened]]:
        """Each opening that works from this place and frame."""
        frames = [begin + frame for frame in self._tap_frames]
        falls = [0, *map(self._fallen_between, frames, frames[1:])]  # just before each tap
        places = {_WAITING: origin}
        if origin:
            yield _WAITING, _Opened(origin, begin, begin)
        for opening, shorter, keys, taps in _last_taps(len(self._rotations), self._rules.width):
            if shorter in places and (
                place := self._press(self._lower(places[shorter], falls[taps - 1]), keys)
            ):
                places[opening] = place
                yield opening, _Opened(place, frames[taps - 1], frames[taps])

    def _waited(self, opened: _Opened) -> Option | None:
        """Where the piece is when the hands may adjust. None if it has locked by then."""
        reaction = self._hands.reaction
        adjusts = max(reaction, opened.ready)
        place = self._fall(opened.place, opened.frame, adjusts) if reaction or not opened.ready else 0
        return Option(next(self._placements(place)), adjusts) if place else None

    def _timed(self, opening: Opening, begin: int) -> tuple[Tap, ...]:
        return tuple(Tap(begin + self._tap_frames[tap], keys) for tap, keys in enumerate(opening.keys))

    def _whole_move(self, origin: int, begin: int, straight: bool) -> int:
        """The locks of an opening and any finish. Openings of as many taps fall together, as one set."""
        by_time: dict[tuple[int, int], int] = defaultdict(int)
        for _, (place, frame, ready) in self._openings(origin, begin):
            by_time[frame, ready] |= place
        opened = [_Opened(places, *time) for time, places in by_time.items()]
        reached = 0 if straight else self._finished(opened, _NEVER)
        for places in by_time.values():
            reached |= places
        return self._landed(reached)

    # Finishes

    def _finished(self, opened: list[_Opened], end: int) -> int:
        """Where every finish leads that starts before the frame `end`."""
        staying = falling = 0  # the places in which a frame ends without a fall, and with one
        for each in opened:
            for places, frames in self._rows_passed(each, end):
                ends_in_fall = self._fallen_between(frames[-1], frames.stop) > 0
                falling |= places if ends_in_fall else 0
                staying |= places if len(frames) > 1 or not ends_in_fall else 0
        reached = 0
        for first, second in _FINISHES:
            stayed, fell = self._press(staying, first), self._press(falling, first)
            reached |= (
                self._press(stayed | self._lower(fell, self._speed.rows), second) if second else stayed | fell
            )
        return reached

    def _rows_passed(self, opened: _Opened, end: int) -> Iterator[tuple[int, range]]:
        """Row by row, where the pieces are once the hands are ready, and the frames that they spend there."""
        frame = opened.ready
        places = self._fall(opened.place, opened.frame, frame)
        while places and frame < end:
            leaves = frame + self._speed.frames - (self._hands.fall_timer + frame) % self._speed.frames
            yield places, range(frame, min(leaves, end))
            places, frame = self._fall(places, frame, leaves), leaves

    def _route(self, origin: int, begin: int, goal: int) -> TapRoute | None:
        """The easiest single move to the goal."""
        openings = dict(self._openings(origin, begin))
        routes = [
            TapRoute(self._timed(opening, begin))
            for opening, opened in openings.items()
            if self._landed(opened.place) & goal
        ]
        for opening, opened in () if routes else openings.items():
            if self._landed(self._finished([opened], _NEVER)) & goal:
                routes += self._finish_routes(self._timed(opening, begin), opened, goal)
        return min(routes, key=_effort, default=None)

    def _finish_routes(self, taps: tuple[Tap, ...], opened: _Opened, goal: int) -> Iterator[TapRoute]:
        """For each finish that leads to the goal, the route that starts it on the first frame that works."""
        rows = list(self._rows_passed(opened, _NEVER))
        for first, second in _FINISHES:
            working: list[int] = []
            for place, frames in rows:
                pressed = self._press(place, first)
                fallen = self._lower(pressed, self._speed.rows) if second else pressed
                if self._landed(self._press(pressed, second)) & goal:
                    working += frames[:-1]
                if self._landed(self._press(fallen, second)) & goal:
                    working.append(frames[-1])
            if working:
                finish = [Tap(working[0] + later, keys) for later, keys in enumerate((first, second)) if keys]
                yield TapRoute((*taps, *finish), len(working))

    # One frame's parts, in all places at once. A place that collides or locks drops out of the set.

    def _press(self, places: int, keys: Keys) -> int:
        for key in keys:
            if key in TURNS:
                turned = 0
                for _, block, distances in self._kicks[TURNS[key]]:
                    turned |= moved(places & block, distances[0]) if distances else 0
                places = turned & self._free
            else:
                places = moved(places, STRIDE if key == Key.RIGHT else -STRIDE) & self._free
        return places

    def _fallen_between(self, begin: int, end: int) -> int:
        timer = self._hands.fall_timer
        return self._speed.fallen(timer + end) - self._speed.fallen(timer + begin)

    def _fall(self, places: int, begin: int, end: int) -> int:
        return self._lower(places, self._fallen_between(begin, end))

    def _lower(self, places: int, rows: int) -> int:
        for _ in range(rows):
            places = (places >> 1) & self._free
        return places


def _effort(route: TapRoute) -> tuple[int, int, int]:
    """Routes sort by this: the most leeway first, then the fewest taps, then the fewest keys."""
    return -(route.leeway or _NEVER), len(route.taps), sum(len(tap.keys) for tap in route.taps)
