"""What the position editor shows, kept between runs."""

from typing import Annotated, Any

import msgspec

from tetris_core.game.pieces import MAX_QUEUE, ROWS
from tetris_core.rules import MAX_HEIGHT, MIN_HEIGHT, make_rules
from tetris_ui.storage.store import Store, Stored

FORMAT = 1

_Row = Annotated[str, msgspec.Meta(pattern=r"^[.#IOTSZJL]{10}\Z")]


class EditedPosition(Stored):
    board: Annotated[list[_Row], msgspec.Meta(max_length=ROWS)]  # top row first, full rows too
    queue: Annotated[str, msgspec.Meta(max_length=MAX_QUEUE)]  # as it was typed, even if it is no queue
    hold: Annotated[str, msgspec.Meta(pattern=r"^[IOTSZJL]?\Z")]
    rules: str
    height: Annotated[int, msgspec.Meta(ge=MIN_HEIGHT, le=MAX_HEIGHT)]


def _parse(data: dict[str, Any], version: int) -> EditedPosition:
    position = msgspec.convert(data, EditedPosition)
    make_rules(position.rules)  # refuses an unknown name
    return position


class PositionFile:
    def __init__(self, store: Store) -> None:
        self._store = store

    def load(self) -> EditedPosition | None:
        return self._store.read(_parse)

    def save(self, position: EditedPosition) -> bool:
        """Says whether it could."""
        return self._store.write(msgspec.to_builtins(position))
