"""The errors and warnings that a user can cause, and so must be able to read."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches

from tetris_core.translation import join_items, tr

_show_warning: ContextVar[Callable[[str], None]] = ContextVar("show_warning")


class TetrisError(ValueError):
    """Base of every error whose message is meant for the user."""


class InputError(TetrisError):
    """A file, a piece of text or a setting is malformed."""


class IllegalMoveError(TetrisError):
    """A well-formed move that the rules do not allow here."""


class PluginError(TetrisError):
    """A user's own feature failed. The message names it."""


class PluginHangError(PluginError):
    """Its thread may still be running, and only the end of the process is sure to stop it."""


class SearchCancelledError(TetrisError):
    """The search was stopped before it had an answer."""


class InputWarning(UserWarning):
    """A reader passed over part of its input, or had to assume something about it."""


def warn(message: str) -> None:
    """Tell the user what a reader passed over: through `warnings_to`, or else as an `InputWarning`."""
    if show := _show_warning.get(None):
        show(message)
    else:
        warnings.warn(message, InputWarning, stacklevel=2)


@contextmanager
def warnings_to(show: Callable[[str], None]) -> Iterator[None]:
    """Send this thread's warnings to `show`. The standard `catch_warnings` would take every thread's."""
    token = _show_warning.set(show)
    try:
        yield
    finally:
        _show_warning.reset(token)


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    """Say that `name` is no `kind`, and what might have been meant. `kind` is already translated."""
    names = list(choices)
    given = str(name)[:80]
    if close := get_close_matches(given, names, n=1):
        return tr(
            "unknown {kind} {name!r}. Did you mean {guess!r}? Choose from: {choices}",
            guess=close[0],
            kind=kind,
            name=given,
            choices=join_items(names),
        )
    return tr(
        "unknown {kind} {name!r}. Choose from: {choices}", kind=kind, name=given, choices=join_items(names)
    )


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, or refuse it by name. NumPy's integers count; booleans do not."""
    index = getattr(value, "__index__", None)
    if isinstance(value, bool) or index is None or not low <= index() <= high:
        raise InputError(
            tr(
                "{name} must be a whole number from {low:,} to {high:,}, not {value!r}",
                name=name,
                low=low,
                high=high,
                value=value,
            )
        )
    return int(index())
