"""What the position editor shows, kept between runs."""

from typing import Annotated, Any

import msgspec

from tetris_core.game.pieces import MAX_QUEUE, ROWS
from tetris_core.rules import MAX_HEIGHT, MIN_HEIGHT, make_rules
from tetris_ui.storage.store import Store, Stored

FORMAT = 1
KEPT = 100  # of the positions that others have replaced

_Row = Annotated[str, msgspec.Meta(pattern=r"^[.#IOTSZJL]{10}\Z")]


class EditedPosition(Stored):
    board: Annotated[list[_Row], msgspec.Meta(max_length=ROWS)]  # top row first, full rows too
    queue: Annotated[str, msgspec.Meta(max_length=MAX_QUEUE)]  # as it was typed, even if it is no queue
    hold: Annotated[str, msgspec.Meta(pattern=r"^[IOTSZJL]?\Z")]
    rules: str
    height: Annotated[int, msgspec.Meta(ge=MIN_HEIGHT, le=MAX_HEIGHT)]


class _PositionFile(EditedPosition, omit_defaults=True):
    earlier: list[EditedPosition] = msgspec.field(default_factory=list)


def _parse(data: dict[str, Any], version: int) -> list[EditedPosition]:
    *fields, earlier = msgspec.structs.astuple(msgspec.convert(data, _PositionFile))
    positions = [*earlier, EditedPosition(*fields)]
    for position in positions:
        make_rules(position.rules)  # refuses an unknown name
    return positions


class PositionFile:
    def __init__(self, store: Store) -> None:
        self._store = store

    def load(self) -> list[EditedPosition]:
        """The positions that were replaced, oldest first, and then the latest."""
        return self._store.read(_parse) or []

    def save(self, position: EditedPosition, is_new: bool) -> None:
        """Store an edit of the latest position, or a new one, which keeps the latest among the earlier."""
        with self._store.locked():
            stored = self.load()
            earlier = [each for each in (stored if is_new else stored[:-1]) if each != position]
            file = _PositionFile(**msgspec.structs.asdict(position), earlier=earlier[-KEPT:])
            self._store.write(msgspec.to_builtins(file))
