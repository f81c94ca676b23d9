"""What happens in a game, as values for its listeners."""

from enum import StrEnum
from typing import NamedTuple

from tetris_core.game.movement import Placement
from tetris_core.rules.scoring import Clear
from tetris_core.translation import tr, translatable


class Ending(StrEnum):
    """Why a game is over. Files and JSON hold these values, and `ending_text` words them."""

    NONE = ""
    FINISHED = "finished"  # at the mode's goal: the one ending that is not a death
    BLOCK_OUT = "block out"
    LOCK_OUT = "lock out"
    NO_ROOM = "no room"
    TOP_OUT = "top out"  # pushed out by garbage
    RESIGNED = "resigned"

    def __repr__(self) -> str:
        return f"Ending.{self.name}"


_ENDING_TEXTS: dict[str, str] = {
    Ending.FINISHED: translatable("finished"),
    Ending.BLOCK_OUT: translatable("block out"),
    Ending.LOCK_OUT: translatable("lock out"),
    Ending.NO_ROOM: translatable("no room"),
    Ending.TOP_OUT: translatable("top out"),
    Ending.RESIGNED: translatable("resigned"),
}


def ending_text(ending: str) -> str:
    """A typed replay may name an ending of its own, which stays as it is."""
    return tr(_ENDING_TEXTS[ending]) if ending in _ENDING_TEXTS else ending


class Attack(NamedTuple):
    """Garbage that has been received, and is yet to rise."""

    holes: tuple[int, ...]  # of each row, in the order that they rise
    due_ms: int = 0  # it waits at least until the game's clock shows this


class Lock(NamedTuple):
    """One piece locking, and all that followed from it."""

    placement: Placement
    held: bool
    rows: tuple[int, ...]  # the rows it cleared
    clear: Clear
    drop_points: int
    garbage: tuple[int, ...]  # the hole of each row pushed in afterwards
    time_ms: float
    cancelled: int = 0  # rows of pending garbage that its attack took away
    sent: int = 0  # the rest of its attack
    dug: int = 0  # rows of garbage among those that it cleared
