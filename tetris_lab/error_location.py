"""Says where in its file an error arose."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tetris_core.errors import TetrisError
from tetris_core.translation import tr, translatable


def at_line(origin: str, line: int) -> AbstractContextManager[None]:
    return _placed(translatable("{origin}, line {number}: {error}"), origin, line)


def at_page(origin: str, page: int) -> AbstractContextManager[None]:
    return _placed(translatable("{origin}, page {number}: {error}"), origin, page)


def at_stage(origin: str, stage: int) -> AbstractContextManager[None]:
    return _placed(translatable("{origin}, stage {number}: {error}"), origin, stage)


@contextmanager
def _placed(message: str, origin: str, number: int) -> Iterator[None]:
    try:
        yield
    except TetrisError as error:
        raise type(error)(tr(message, origin=origin, number=number, error=error)) from None
