"""How an option of the rules is declared. Flags, settings, replays and scores all follow the declaration."""

from collections.abc import Callable, Collection
from dataclasses import field
from typing import TYPE_CHECKING, Any, NamedTuple

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.rules.modes import Mode
from tetris_core.translation import tr

if TYPE_CHECKING:
    from tetris_core.rules.rule_sets import RuleSet

MIN_WIDTH = 4
MIN_HEIGHT, MAX_HEIGHT = 4, 24
MAX_PREVIEWS = 6
MAX_CHEESE_ROWS = 1000
MAX_SPRINT_LINES = 1000
MAX_START_LEVEL = 39
MAX_REACTION_FRAMES = 60
MAX_LINE_CAP = 1000


class Option(NamedTuple):
    default: Any  # its type is the option's: int, bool or str
    help: str
    values: Collection[Any] = (False, True)  # a range, for a number; empty for any text
    noun: str = ""  # what an error calls a choice
    matters_in: Callable[[Mode], bool] = lambda mode: True
    has_flag: bool = True  # without one, only files and Python set it
    belongs_to: Callable[["RuleSet"], bool] = lambda rule_set: True  # any other refuses it

    def checked(self, name: str, value: Any) -> Any:
        """The value, or an InputError that says what is allowed."""
        if isinstance(self.values, range):
            return whole_number(name, value, self.values[0], self.values[-1])
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise InputError(tr("{name} must be true or false, not {value!r}", name=name, value=value))
        elif isinstance(self.default, int):
            value = whole_number(name, value, min(self.values), max(self.values))
            if value not in self.values:
                allowed = ", ".join(map(str, self.values))
                raise InputError(
                    tr(
                        "{name} must be one of {allowed}, not {value}",
                        name=name,
                        allowed=allowed,
                        value=value,
                    )
                )
        elif self.values and value not in (self.default, *self.values):
            raise InputError(unknown(tr(self.noun), value, tuple(self.values)))
        return value


def option(*declaration: Any, **keywords: Any) -> Any:
    """A field of `Rules`, from the arguments of `Option`."""
    declared = Option(*declaration, **keywords)
    return field(default=declared.default, metadata={"option": declared})


def between(lowest: int, highest: int) -> range:
    return range(lowest, highest + 1)
