"""The model of NES hands, the slow and obvious way: try every script of presses, one frame at a time.

It has its own pieces and gravity, and shares no code with the game.
"""

from itertools import count, islice, product
from typing import NamedTuple

from tetris_core.game.movement import Key

_STATES = {
    "T": "-1,0 0,0 1,0 0,-1 | 0,1 0,0 0,-1 -1,0 | -1,0 0,0 1,0 0,1 | 0,1 0,0 0,-1 1,0",
    "J": "-1,0 0,0 1,0 1,-1 | 0,1 0,0 0,-1 -1,-1 | -1,0 0,0 1,0 -1,1 | 0,1 0,0 0,-1 1,1",
    "L": "-1,0 0,0 1,0 -1,-1 | 0,1 0,0 0,-1 -1,1 | -1,0 0,0 1,0 1,1 | 0,1 0,0 0,-1 1,-1",
    "Z": "-1,0 0,0 0,-1 1,-1 | 1,1 1,0 0,0 0,-1",
    "S": "0,0 1,0 -1,-1 0,-1 | 0,1 0,0 1,0 1,-1",
    "I": "-2,0 -1,0 0,0 1,0 | 0,2 0,1 0,0 0,-1",
    "O": "-1,0 0,0 -1,-1 0,-1",
}
OFFSETS = {  # from the pivot, in each state
    name: [[tuple(map(int, cell.split(","))) for cell in state.split()] for state in states.split("|")]
    for name, states in _STATES.items()
}
TIMELINES = {10: "X.....", 12: "X....", 15: "X...", 20: "X..", 24: "X..X.", 30: "X."}
FRAMES_PER_ROW = {0: 48, 8: 8, 9: 6, 12: 5, 13: 4, 18: 3, 19: 2, 28: 2, 29: 1, 38: 1, 39: 1}
SHIFTS = {Key.LEFT: -1, Key.RIGHT: 1}
TURNS = {Key.CW: 1, Key.CCW: -1}
FINISHES = [[{key}] for key in (*SHIFTS, *TURNS)]  # the keys of each frame
for _shift, _turn in product(SHIFTS, TURNS):
    FINISHES += [[{_shift, _turn}], [{_shift}, {_turn}], [{_turn}, {_shift}]]


class Falling(NamedTuple):
    """A piece as a frame begins."""

    state: int = 0
    x: int = 5
    y: int = 19
    frame: int = 0
    locked: bool = False


class Oracle:
    def __init__(self, board, piece, level, tap_hz, fall_timer=0):
        self.board = board  # a set of (x, y)
        self.offsets = OFFSETS[piece]
        self.frames_per_row = FRAMES_PER_ROW[level]
        self.rows = 2 if level >= 39 else 1
        self.fall_timer = fall_timer
        self._fits = {}
        timeline = TIMELINES[tap_hz]
        self.taps = list(islice((frame for frame in count() if timeline[frame % len(timeline)] == "X"), 11))

    def cells(self, at):
        return frozenset((at.x + dx, at.y + dy) for dx, dy in self.offsets[at.state])

    def fits(self, at):
        if (place := at[:3]) not in self._fits:
            self._fits[place] = all(
                0 <= x < 10 and y >= 0 and (x, y) not in self.board for x, y in self.cells(at)
            )
        return self._fits[place]

    def step(self, at, keys=()):
        """One frame: shift, turn, fall. None if a press collides, or comes after the lock."""
        if at is None or (at.locked and keys):
            return None
        for key in sorted(keys, key=TURNS.__contains__):
            state = (at.state + TURNS.get(key, 0)) % len(self.offsets)
            at = at._replace(x=at.x + SHIFTS.get(key, 0), state=state)
            if not self.fits(at):
                return None
        falls = (self.fall_timer + at.frame + 1) % self.frames_per_row == 0
        for _ in range(self.rows if falls else 0):
            lower = at._replace(y=at.y - 1)
            at = lower if self.fits(lower) else at._replace(locked=True)
        return at._replace(frame=at.frame + 1)

    def run(self, at, script, until=0):
        """Press the keys that the script has for each frame, and then wait for the frame `until`."""
        while at and at.frame < max([until, *(frame + 1 for frame in script)]):
            at = self.step(at, script.get(at.frame, ()))
        return at

    def dropped(self, at):
        while not at.locked and self.fits(lower := at._replace(y=at.y - 1)):
            at = lower
        return self.cells(at)

    def openings(self, start):
        """Each opening's (shifts, turns), and the piece on the frame from which the hands may press again."""
        turnings = [[], [Key.CW], [Key.CW, Key.CW], [Key.CCW]][: len(self.offsets)]
        for shifts, (quarters, turns) in product(range(-9, 10), enumerate(turnings)):
            slides = [Key.RIGHT if shifts > 0 else Key.LEFT] * abs(shifts)
            taps = max(len(slides), len(turns))
            script = {start.frame + self.taps[n]: slides[n : n + 1] + turns[n : n + 1] for n in range(taps)}
            if ready := self.run(start, script, start.frame + self.taps[taps]):
                yield (shifts, quarters), ready

    def finishes(self, opened, before=10_000):
        """The locks of every finish that starts before that frame."""
        ends = set()
        for at in opened:
            while not at.locked and at.frame < before:
                for first, *rest in FINISHES:
                    done = self.step(at, first)
                    for keys in rest:
                        done = self.step(done, keys)
                    ends.add(done and done._replace(frame=0))
                at = self.step(at)
        return {self.dropped(at) for at in ends if at}

    def locks(self, start, straight=False):
        opened = [ready for _, ready in self.openings(start)]
        drops = set(map(self.dropped, opened))
        return set(filter(self.is_open_above, drops)) if straight else drops | self.finishes(opened)

    def is_open_above(self, cells):
        return not any((x, above) in self.board for x, y in cells for above in range(y, 20))

    def options(self, start, reaction):
        """For each opening, the piece on the frame from which it may adjust."""
        if not reaction:
            return {(0, 0): start}
        waited = {opening: self.run(ready, {}, reaction) for opening, ready in self.openings(start)}
        return {opening: at for opening, at in waited.items() if not at.locked}

    def blind_locks(self, start, reaction):
        opened = [ready for _, ready in self.openings(start)] if reaction else []
        early = {self.dropped(at) for at in opened if self.run(at, {}, reaction).locked}
        finished = self.finishes(opened, reaction)
        return early | (finished - set(map(self.dropped, opened)))
