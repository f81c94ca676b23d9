"""Lets a caller stop a search that takes too long, so that it can run it elsewhere."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline = ContextVar("deadline", default=math.inf)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """In this block, `check_time` raises TimeoutError once the time is up."""
    token = _deadline.set(time.perf_counter() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_time() -> None:
    if time.perf_counter() > _deadline.get():
        raise TimeoutError
