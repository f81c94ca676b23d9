"""What ends a search early. Scoring spends the budget; host/budget.py sets it."""

from typing import Any

from tetris_kernels.jit.decorators import inline
from tetris_kernels.jit.structs import Record

NO_LIMIT = 1 << 62


class Budget(Record):
    """A search's nodes, and a flag for each reason to stop, so that no thread overwrites another's."""

    nodes: int  # placements scored, counting those that the cache saved
    node_limit: int
    cancelled: bool
    out_of_time: bool
    plugin_failed: bool
    abandoned: bool  # nobody waits for this search any more

    def __init__(self, memory: Any = None) -> None:
        super().__init__(memory)
        self.node_limit = NO_LIMIT


@inline
def is_stopped(budget: Budget) -> bool:
    return budget.cancelled | budget.out_of_time | budget.plugin_failed | budget.abandoned


@inline
def is_spent(budget: Budget) -> bool:
    return budget.nodes > budget.node_limit or is_stopped(budget)
