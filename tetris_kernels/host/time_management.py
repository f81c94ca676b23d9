"""How a search with a budget shares it among the levels of its beam."""

import math
import time
from collections.abc import Callable, Iterator

_FEWEST_PLANS = 2  # at each level, whatever the budget
# A last level only ranks its plans, so it needs fewer, unless it must try each piece that can come.
_LAST_LEVEL = 0.5
_UNSEEN_LEVEL = 2.0


class TimeManager:
    """What one move may spend, from now on. None is no limit."""

    def __init__(self, seconds: float | None, nodes: int | None) -> None:
        self.seconds = math.inf if seconds is None else seconds
        self.nodes = math.inf if nodes is None else nodes
        self.nodes_spent = 0  # by the searches that have ended
        self._started = time.perf_counter()

    @property
    def seconds_spent(self) -> float:
        return time.perf_counter() - self._started

    def share_of(self, seconds: float, nodes: int) -> float:
        """Return the share of the budget that this work takes, by the limit that it comes nearer to."""
        if self.seconds <= 0 or self.nodes <= 0:
            return math.inf
        return max(seconds / self.seconds, nodes / self.nodes)

    def share_spent(self, more_nodes: int = 0) -> float:
        return self.share_of(self.seconds_spent, self.nodes_spent + more_nodes)


class BeamFit:
    """Narrows a beam to a budget: each level follows as many of the best plans as its share pays for."""

    def __init__(self, budget: TimeManager, depth: int, visible: int, beam: int) -> None:
        self.widest = 0  # the most plans that a level followed
        self.narrowed = False  # whether any plan was given up for the budget's sake
        self._budget = budget
        self._beam = beam
        self._plan_cost = 0.0  # as a share of the budget
        self._weights = [1.0] * min(depth - 1, visible)
        self._weights.append(_LAST_LEVEL if depth <= visible else _UNSEEN_LEVEL)

    def width(self) -> int:
        """How many plans to keep for the next level. Keeping far more than it can follow would cost time."""
        if not self._plan_cost:
            return self._beam
        return max(_FEWEST_PLANS, int(min(self._beam, 0.5 / self._plan_cost)))

    def runs(self, level: int, plans: int, count_nodes: Callable[[], int]) -> Iterator[range]:
        """The plans to follow. Each run must be followed before the next is asked for."""
        weights = self._weights[level:] or [1.0]
        before = self._budget.share_spent(count_nodes())
        allowed = (1 - before) * weights[0] / sum(weights)
        done = 0
        more = min(plans, _FEWEST_PLANS)
        while more > 0:
            yield range(done, done + more)
            done += more
            spent = self._budget.share_spent(count_nodes()) - before
            plan_cost = spent / done
            affordable = (allowed - spent) / plan_cost if plan_cost > 0 else math.inf
            more = int(min(plans - done, 4 * done, (affordable + 1) / 2)) if before < 1 else 0
            if level and before < 1:
                self._plan_cost = plan_cost
        self.widest = max(self.widest, done)
        self.narrowed |= done < plans or self.width() < self._beam
