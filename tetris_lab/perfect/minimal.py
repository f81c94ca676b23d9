"""A smallest set of solutions that covers every solved queue: the set cover problem, by branch and bound.

The table of the search has a row for each queue that matters and a column for each solution. The problem is
NP-hard, so the search has a fixed amount of work, after which it gives the best set that it has found.
All its numbers are whole, though kept as floats for speed, so every CPU gives the same set.
Its many small products want OPENBLAS_NUM_THREADS=1, as the programs set: on a busy machine, threads stall.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from tetris_core.plain.perfect_clears import Cancelled, check_cancelled

WORK = 10_000_000_000  # about a cell of the table looked at; a few seconds in all
_CALL_WORK = 60_000  # what a round of NumPy calls costs, however small the table
_FIRST_CELLS = 2_000_000  # of the table
_MOST_ROUNDS = 20  # of adding to it
_MOST_COMPARED = 2000  # rows or columns, each with every other
_UNIT = 1 << 12  # the price of one solution
_FIRST_STEPS = 200  # of raising the bound
_LATER_STEPS = 25
_SWAPS = 3000


class Minimal(NamedTuple):
    places: tuple[int, ...]  # of the chosen solutions, in rising order
    at_least: int  # no set has fewer

    @property
    def proven(self) -> bool:
        return len(self.places) == self.at_least


def smallest_cover(covers: Sequence[int], cancelled: Cancelled = lambda: False, work: int = WORK) -> Minimal:
    """Choose as few of the sets as together have every bit that any has.

    A table too large for all the queues takes the hardest, and then in rounds those that its answer misses.
    """
    solved = missed = reduce(or_, covers, 0)
    hardest = _HardestQueues(covers, cancelled)
    cells = _FIRST_CELLS
    round_work = work // _MOST_ROUNDS
    rows: list[Any] = []
    best: list[int] = []
    at_least = 0
    while missed and (not best or (work > 0 and len(best) > at_least)):
        rows += islice(hardest.among(missed), max(1, cells // len(covers)))
        search = _Search((np.array(rows) > 0).astype(np.float32), cancelled, work)
        at_least = max(at_least, search.run())
        missed = solved & ~reduce(or_, (covers[place] for place in search.best))
        chosen = _completed(covers, search.best, missed, cancelled)
        best = min(best or (_completed(covers, (), solved, cancelled) if missed else chosen), chosen, key=len)
        work = search.work - round_work
        cells = _FIRST_CELLS // _MOST_ROUNDS
    return Minimal(tuple(sorted(best)), at_least)


class _HardestQueues:
    def __init__(self, covers: Sequence[int], cancelled: Cancelled) -> None:
        self._covers = covers
        self._cancelled = cancelled
        self._size = max(covers, default=0).bit_length() // 8 + 1
        self._packed = np.frombuffer(
            b"".join(each.to_bytes(self._size, "little") for each in covers), np.uint8
        )
        self._digits = _counts_in_binary(covers)

    def among(self, left: int) -> Iterator[Any]:
        """Yield a row for each of these queues, those with the fewest solutions first.

        A queue is left out if it has all the solutions of another, since to cover that one is to cover both.
        """
        rarest = 0
        while left:
            check_cancelled(self._cancelled)
            if not (rarest := rarest & left):
                rarest = left
                for digit in reversed(self._digits):
                    rarest = rarest & ~digit or rarest
            queue = rarest.bit_length() - 1
            row = self._packed[queue // 8 :: self._size] & (1 << (queue % 8))
            easier = left
            for place in row.nonzero()[0].tolist():
                easier &= self._covers[place]
            left ^= easier
            yield row


def _counts_in_binary(covers: Sequence[int]) -> list[int]:
    """Count every queue's solutions at once. Bit q of number d is binary digit d of queue q's count."""
    digits = [0] * len(covers).bit_length()
    for carry in covers:
        place = 0
        while carry:
            digits[place], carry = digits[place] ^ carry, digits[place] & carry
            place += 1
    return digits


def _completed(covers: Sequence[int], chosen: Sequence[int], missing: int, cancelled: Cancelled) -> list[int]:
    """Add the set with the most new bits until none is missing, and then drop any that has become idle."""
    chosen = list(chosen)
    gains = sorted((-cover.bit_count(), place) for place, cover in enumerate(covers)) if missing else []
    while missing:
        check_cancelled(cancelled)
        promised, place = heapq.heappop(gains)
        gain = (covers[place] & missing).bit_count()
        if gain == -promised:  # gains only fall, so no other can beat it
            chosen.append(place)
            missing &= ~covers[place]
        elif gain:
            heapq.heappush(gains, (-gain, place))
    before = [0]
    for place in chosen:
        before.append(before[-1] | covers[place])
    kept = []
    after = 0
    for place, earlier in zip(reversed(chosen), reversed(before[:-1]), strict=True):
        if covers[place] & ~(earlier | after):
            kept.append(place)
            after |= covers[place]
    return kept


class _Node(NamedTuple):
    """What is left of the problem, once some solutions are chosen and some ruled out."""

    table: Any
    solutions: Any  # the place of each column's
    prices: Any  # of the rows, as in `_bound`
    chosen: tuple[int, ...] = ()

    def keeping(self, columns: Any) -> "_Node":
        return self._replace(table=self.table[:, columns], solutions=self.solutions[columns])

    def needing(self, rows: Any) -> "_Node":
        return self._replace(table=self.table[rows], prices=self.prices[rows])

    def choosing(self, columns: Any) -> "_Node":
        node = self.needing(~self.table[:, columns].any(axis=1))
        return node._replace(chosen=(*self.chosen, *self.solutions[columns].tolist()))


def _contains(sets: Any) -> Any:
    """Return whether row i has all that row j has, at [i, j]. Of equal rows, only the earlier does."""
    shared = sets @ sets.T
    contains = shared == shared.diagonal()
    return contains & ~(contains.T & np.tri(len(sets), dtype=bool))


class _Search:
    def __init__(self, table: Any, cancelled: Cancelled, work: int) -> None:
        self._root = _Node(table, np.arange(table.shape[1]), np.zeros(len(table), np.float32))
        self._cancelled = cancelled
        self.work = work
        self.best: Sequence[int] = ()

    def run(self) -> int:
        """Leave the best set in `best`, and return a size that no set is under."""
        root = self._reduced(self._root)
        assert root
        self.best = root.chosen
        if not len(root.table):
            return len(self.best)
        greedy = self._greedy(root.table)
        self.best = (*root.chosen, *root.solutions[greedy].tolist())
        root, bound, _ = self._bound(root, _FIRST_STEPS)
        at_least = len(root.chosen) + math.ceil(bound / _UNIT)
        waiting: list[Any] = [(root, root.solutions >= 0, [])]
        swap_at = self.work - self.work // 100  # most proofs are over by then
        while waiting and len(self.best) > at_least and self.work > 0:
            if self.work < swap_at:
                swap_at = 0
                self._improve(root, greedy, at_least)
            node, allowed, chosen = waiting.pop()
            waiting += self._branches(node.choosing(chosen).keeping(allowed))
        return at_least if waiting else len(self.best)

    def _spend(self, cells: int) -> None:
        check_cancelled(self._cancelled)
        self.work -= _CALL_WORK + cells

    def _branches(self, given: _Node) -> list[Any]:
        """Return a branch for each solution of the hardest queue, the likeliest last, or none if hopeless."""
        node = self._reduced(given)
        if node is None or len(node.chosen) >= len(self.best):
            return []
        if not len(node.table):
            self.best = node.chosen
            return []
        node, bound, costs = self._bound(node, _LATER_STEPS)
        slack = _UNIT * (len(self.best) - 1 - len(node.chosen)) - bound
        allowed = np.maximum(costs, 0) <= slack  # any other alone lifts the bound too far
        hardest = node.table[np.argmin(node.table @ allowed)]
        branches = []
        for column in sorted(np.flatnonzero(hardest * allowed), key=costs.__getitem__):
            branches.append((node, allowed.copy(), [column]))
            allowed[column] = False
        return branches[::-1]

    def _reduced(self, node: _Node) -> _Node | None:
        """Choose each solution that is a queue's only one, and drop what others make needless."""
        while len(node.table):
            shape = node.table.shape
            self._spend(2 * _CALL_WORK + 4 * node.table.size)
            counts = node.table.sum(axis=1)
            if not counts.all():
                return None
            if (only := node.table[counts == 1].any(axis=0)).any():
                node = node.choosing(only)
                continue
            node = node.keeping(node.table.any(axis=0))
            if max(node.table.shape) <= _MOST_COMPARED:
                self._spend(node.table.size * sum(node.table.shape) // 16 + 4 * max(node.table.shape) ** 2)
                node = node.keeping(~_contains(node.table.T).any(axis=0))
                node = node.needing(~_contains(node.table).any(axis=1))
            if node.table.shape == shape:
                break
        return node

    def _bound(self, node: _Node, steps: int) -> tuple[_Node, float, Any]:
        """Return the node with better prices, the Lagrangian lower bound, and each solution's reduced cost.

        Give each queue any price. A cover then costs at least their sum, less what each solution would gain
        by selling its queues. Subgradient steps raise the prices of the queues that no gainer covers.
        """
        table = node.table
        prices = node.prices
        target = _UNIT * (len(self.best) - len(node.chosen))
        best: tuple[_Node, float, Any] = (node, -math.inf, None)
        pace = 1.0
        direction = np.zeros(len(table))
        for number in range(steps):
            self._spend(table.size // 2)
            costs = _UNIT - prices @ table
            bound = prices.sum(dtype=float) + np.minimum(costs, 0).sum(dtype=float)
            if bound > best[1]:
                best = (node._replace(prices=prices), bound, costs)
            elif number % (steps // 12) == 0:
                pace *= 0.7
            if bound > target - _UNIT:
                break
            direction = np.trunc(direction * 0.7) + 16 * (1 - table @ (costs < 0))
            direction[(prices == 0) & (direction < 0)] = 0
            step = 16 * pace * (target - bound) / max(1, direction @ direction)
            prices = np.rint(prices + step * direction).clip(0, _UNIT).astype(np.float32)
        return best

    def _greedy(self, table: Any) -> list[int]:
        columns = []
        gains = table.sum(axis=0)
        missing = np.ones(len(table), bool)
        while missing.any():
            columns.append(int(np.argmax(gains)))
            covered = missing & (table[:, columns[-1]] > 0)
            gains -= table[covered].sum(axis=0)
            missing ^= covered
        return columns

    def _improve(self, node: _Node, columns: list[int], at_least: int) -> None:
        """Local search: swap one solution for another, and let a queue weigh more the longer it is missed."""
        table = node.table
        by_solution = np.ascontiguousarray(table.T)
        weights = np.ones(len(table))
        chosen = list(columns)  # the oldest first
        counts = by_solution[chosen].sum(axis=0)
        for swap in range(_SWAPS):
            self._spend(_CALL_WORK + len(chosen) * len(table))
            if counts.all() and len(node.chosen) + len(chosen) < len(self.best):
                self.best = (*node.chosen, *node.solutions[chosen].tolist())
            if len(self.best) == at_least or len(chosen) < 2 or self.work <= 0:
                return
            was_cover = counts.all()
            losses = by_solution[chosen[:-1]] @ (weights * (counts == 1))  # the newest stays
            dropped = chosen.pop(int(np.argmin(losses)))
            counts -= by_solution[dropped]
            if not was_cover:
                missed = np.flatnonzero(counts == 0)
                gains = (weights[missed] @ table[missed]) * table[missed[swap % len(missed)]]
                gains[dropped] = 0
                chosen.append(int(np.argmax(gains)))
                counts += by_solution[chosen[-1]]
                weights += counts == 0
