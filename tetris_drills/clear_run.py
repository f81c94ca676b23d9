"""A run of perfect clears from real bags. The pieces and the hold that one leaves begin the next.

A move is wrong only if no order of the pieces that were out of view allows a clear after it. If the order
that was dealt allows none but another does, those pieces are dealt again.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations, product
from typing import NamedTuple

from tetris_core.game import bitboard
from tetris_core.game.events import Lock
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.state import GameState
from tetris_core.plain.perfect_clears import Cancelled, clear_heights, pieces_needed
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_drills.drill import DrillVerdict, Status
from tetris_drills.line_drill import Line, LineDrill
from tetris_drills.puzzle_objectives import CLEAR_PIECES, CLEAR_ROWS
from tetris_model import BoardData
from tetris_play.agents.agent import Request
from tetris_play.agents.perfect_clears import find_perfect_clears
from tetris_play.agents.search import SearchAgent

Queue = tuple[Piece, ...]

BAG = len(Piece)
CYCLE = 7  # clears, after which a bag and a clear begin together again
_DEALT_AHEAD = 20  # a clear's pieces, one for the hold, and the previews after those
_MOST_UNJUDGED = 2  # moves that the player may be ahead of the solver


def cycle_number(leftover: Queue) -> int:
    """Which clear of the cycle begins with these pieces of earlier bags. The 8th is a 1st with two alike."""
    if len(leftover) == BAG and len(set(leftover)) < BAG:
        return CYCLE + 1
    return next(n for n in range(1, CYCLE + 1) if (CLEAR_PIECES * (n - 1) + len(leftover)) % BAG == 0)


class ClearOutlook(NamedTuple):
    queue: Queue  # as it was dealt, or as it has to be
    line: Line | None  # None: no order of the hidden pieces allows a clear


@dataclass(frozen=True)
class ClearRequest(Request[ClearOutlook]):
    """Is there a clear, with this queue or with another that the player could not have told from it?"""

    needs_kernels = True

    seen: Snapshot  # with all of the queue, which ends where a bag does
    rows: int  # that are left of the clear's four
    known: int  # the first pieces of the queue, which the player saw before the move
    seed: int

    @property
    def game_rules(self) -> Rules:
        return self.seen.rules

    def answer(self, searcher: SearchAgent) -> Iterator[ClearOutlook]:
        yield self.outlook(lambda: searcher.cancelled)

    def outlook(self, cancelled: Cancelled = lambda: False) -> ClearOutlook:
        seen = self.seen
        heights = clear_heights(seen.stack, CLEAR_PIECES, self.rows)
        if heights:
            usable = pieces_needed(seen.stack, heights[-1]) + (seen.hold is None)
            for queue in _possible_queues(seen.queue, self.known, usable, random.Random(self.seed)):
                for lines in reversed(heights):  # four rows first, since a clear of two leaves the cycle
                    if found := find_perfect_clears(
                        seen._replace(queue=queue), lines, 1, cancelled=cancelled
                    ):
                        return ClearOutlook(queue, found[0])
        return ClearOutlook(seen.queue, None)


def _possible_queues(queue: Queue, known: int, usable: int, rng: random.Random) -> Iterator[Queue]:
    """The queue, and then each other way in which its bags could deal the usable pieces that are hidden.

    Those that keep the first hidden piece come first, since that one has come into view by now.
    """
    yield queue
    first_end = known + (len(queue) - known) % BAG
    starts = [known, *range(first_end, len(queue), BAG)]
    bags = [(start, queue[start:end]) for start, end in zip(starts, [*starts[1:], len(queue)], strict=True)]
    orders = [
        [
            (*front, *(piece for piece in bag if piece not in front))
            for front in permutations(bag, max(0, min(len(bag), usable - start)))
        ]
        for start, bag in bags
    ]
    others = [sum(dealt, queue[:known]) for dealt in product(*orders)]
    others.remove(queue)
    rng.shuffle(others)
    yield from sorted(others, key=lambda other: other[known] != queue[known])


class ClearRunDrill(LineDrill):
    """Each clear is an exercise. Whoever shows it has `question` answered, and passes that to `learn`."""

    def __init__(self, rules: Rules, first: int, seed: int) -> None:
        """`first` is the clear of the cycle that a run starts at."""
        super().__init__()
        self.first = first
        self._rng = random.Random(seed)
        self._lines: list[Line] = []  # from the start, and from after each lock that has been judged
        self._stale = 0  # how many of those are out of date
        self.model = BoardData(rules)
        self.next_exercise()

    @property
    def leftover(self) -> Queue:
        """The pieces that this clear has from before the next whole bag, the held one first."""
        start = self._states[0]
        return ((start.hold,) if start.hold else ()) + start.queue[: len(start.queue) % BAG]

    @property
    def line(self) -> Line | None:
        return self._lines[-1] if len(self._lines) > len(self.locks) else None

    @property
    def rows_left(self) -> int:
        return self._rows_after(len(self.locks))

    @property
    def question(self) -> ClearRequest | None:
        """What the solver has to say about the first position that is not judged yet."""
        at = len(self._lines)
        if at > len(self.locks) or self.verdict.status != Status.GOING:
            return None
        state = self._states[at]
        known = state.rules.previews + (at == 0 and not self.run)  # a lock brings one more into view
        seen = state.snapshot()._replace(queue=state.queue)
        return ClearRequest(seen, self._rows_after(at), known, self._seed + at)

    def next_exercise(self) -> None:
        """Begin a new run."""
        self.run = 0  # clears so far
        self.unaided = 0  # those of them that had no hint and no solution
        leftover = self._rng.sample(list(Piece), -CLEAR_PIECES * (self.first - 1) % BAG)
        self._begin_clear(BoardData(self.model.rules, 0).state.copy(queue=tuple(leftover), active=None))

    def rewound(self) -> None:
        super().rewound()
        pieces = len(self.locks)
        del self._lines[pieces + 1 :]
        if pieces < self._stale:  # their lines were found for pieces that have been dealt again since
            self._lines = [()] * pieces
            self._stale = pieces

    def judge(self, lock: Lock) -> DrillVerdict:
        super().judge(lock)
        if not self.model.stack and self.rows_left >= 0:
            self.count_outcome(True)
            reason = "cleared" if self.first_try else "cleared_later"
            self.run += 1
            self.unaided += not self.was_helped
            self._begin_clear(self.model.state)
            return DrillVerdict(reason=reason)
        self._follow_line()
        return DrillVerdict()

    def learn(self, question: ClearRequest, outlook: ClearOutlook) -> None:
        if question != self.question:  # its move has been taken back
            return
        at = len(self._lines)
        if outlook.line is None and not at:
            self.next_exercise()
            self.verdict = DrillVerdict(reason="no_solution")
        elif outlook.line is None:
            self._take_back_to(at)
            self.give_verdict(self._fault())
        else:
            self._lines.append(outlook.line)
            if outlook.queue != question.seen.queue:
                self._redeal(at, outlook.queue, question.known)
            self._follow_line()

    def _begin_clear(self, state: GameState) -> None:
        """Go on in the same model, so that a held key stays held."""
        queue = state.queue
        while len(queue) < _DEALT_AHEAD:
            queue += tuple(self._rng.sample(list(Piece), BAG))
        self._seed = self._rng.getrandbits(32)
        self._lines = []
        self._stale = 0
        self.model.restore(state.copy(queue=queue))
        self.begin(self.model)

    def _rows_after(self, locks: int) -> int:
        return CLEAR_ROWS - sum(len(lock.rows) for lock in self.locks[:locks])

    def _follow_line(self) -> None:
        """Accept the moves that the known line has, which need no search."""
        for lock in self.locks[len(self._lines) - 1 :] if self._lines else ():
            line = self._lines[-1]
            if line[:1] != (Step(lock.placement, lock.held),):
                break
            self._lines.append(line[1:])
        self.waiting = len(self.locks) - len(self._lines) >= _MOST_UNJUDGED

    def _redeal(self, at: int, queue: Queue, known: int) -> None:
        """Change the hidden pieces for the whole exercise. A move that saw the old ones is taken back."""
        hidden = queue[known:]
        in_view = self.model.rules.previews + 1
        for later, state in enumerate(self._states[at : len(self.locks)], at):
            if state.queue[:in_view] != queue[-len(state.queue) :][:in_view]:
                self._take_back_to(later)
                break
        for state in (*self._states, self.model.state):
            state.queue = state.queue[: -len(hidden)] + hidden
        self._stale = at
        self.verdict = DrillVerdict(reason="redealt" if at else self.verdict.reason)

    def _take_back_to(self, locks: int) -> None:
        if len(self.locks) > locks:
            self._go_back_to(locks)

    def _fault(self) -> DrillVerdict:
        last = self.locks[-1]
        too_high = bitboard.stack_height(self.model.stack) > self.rows_left
        cells = () if last.rows else last.placement.cells
        return DrillVerdict(Status.WRONG, "too_high" if too_high else "no_clear", cells=cells)
