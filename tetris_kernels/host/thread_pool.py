"""Threads that do the shares of one step together.

A beam hands out work about once a millisecond. Futures would add a tenth to that, so these use bare queues.
"""

import threading
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import TypeAlias

Work: TypeAlias = Callable[[int], None]  # it is given the number of its share


def _serve(number: int, orders: SimpleQueue[Work | None], reports: SimpleQueue[BaseException | None]) -> None:
    while work := orders.get():
        failure = None
        try:
            work(number)
        except BaseException as error:
            failure = error
        del work  # it refers to the crew, which must be free to go
        reports.put(failure)


class ThreadPool:
    """The caller is one member. The others start when they are first needed, and end with the crew."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._orders: list[SimpleQueue[Work | None]] = []
        self._reports: SimpleQueue[BaseException | None] = SimpleQueue()

    def run(self, work: Work) -> None:
        while len(self._orders) < self._size - 1:
            self._hire()
        for orders in self._orders:
            orders.put(work)
        try:
            work(0)
        finally:  # wait even after an error, since the next search will use the others' memory
            failures = [self._reports.get() for _ in self._orders]
        for failure in failures:
            if failure:
                raise failure

    def _hire(self) -> None:
        orders: SimpleQueue[Work | None] = SimpleQueue()
        number = len(self._orders) + 1
        threading.Thread(target=_serve, args=(number, orders, self._reports), daemon=True).start()
        weakref.finalize(self, orders.put, None)
        self._orders.append(orders)
