"""What the Position view shows, kept between runs."""

from collections.abc import Sequence
from typing import Annotated

import msgspec

from tetris_core.errors import InputError, unknown
from tetris_core.rules import FRAME_OPTIONS, make_rules
from tetris_core.rules.options import MAX_HEIGHT, MIN_HEIGHT, MIN_WIDTH
from tetris_core.rules.pieces import MAX_QUEUE, MAX_WIDTH, ROWS, STANDARD_WIDTH
from tetris_core.text.stackrabbit import MAX_LINES
from tetris_core.translation import tr
from tetris_lab.replay.header import stored_state
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.store import Stored
from tetris_ui.profile.table import Table

KEPT = 100  # of the positions that others have replaced
LONGEST_CHAIN = 1000

_Row = Annotated[str, msgspec.Meta(pattern=r"^[.#IOTSZJL]+\Z")]


class EditedPosition(Stored, omit_defaults=True):
    board: Annotated[list[_Row], msgspec.Meta(max_length=ROWS)]  # top row first, full rows too
    queue: Annotated[str, msgspec.Meta(max_length=MAX_QUEUE)]  # an older file may have typos in it
    hold: Annotated[str, msgspec.Meta(pattern=r"^[IOTSZJL]?\Z")]
    rules: str
    height: Annotated[int, msgspec.Meta(ge=MIN_HEIGHT, le=MAX_HEIGHT)]
    width: Annotated[int, msgspec.Meta(ge=MIN_WIDTH, le=MAX_WIDTH)] = STANDARD_WIDTH
    back_to_back: Annotated[int, msgspec.Meta(ge=0, le=LONGEST_CHAIN)] = 0  # difficult clears in a row
    # Only a game of frames has these.
    options: dict[str, int | bool] = msgspec.field(default_factory=dict)  # that differ from the defaults
    lines: Annotated[int, msgspec.Meta(ge=0, le=MAX_LINES)] = 0
    # Only a position that has been played, or whose pieces are dealt, has these.
    state: list[tuple[str, str]] = msgspec.field(default_factory=list)  # as in a replay's header
    is_dealt: bool = False

    def __post_init__(self) -> None:
        if strangers := sorted(self.options.keys() - set(FRAME_OPTIONS)):
            raise InputError(unknown(tr("option"), strangers[0], FRAME_OPTIONS))
        make_rules(self.rules, **self.options)  # refuses an unknown name, and a wrong value
        if any(len(row) != self.width for row in self.board):
            raise ValueError(tr("each row of the board must have {width} cells", width=self.width))
        if self.state:
            state = stored_state(self.state, tr("its state"))
            if not state.queue or state.rules.width != self.width or state.rules.game_mode.has_gravity:
                raise InputError(tr("its state is that of another position"))


class StoredMoves(Stored, omit_defaults=True):
    """What has been played since the last edit."""

    drawn: EditedPosition  # that edit
    replay: str
    ends_with_hold: bool = False


class _PositionFile(EditedPosition):
    earlier: list[EditedPosition] = msgspec.field(default_factory=list)
    moves: StoredMoves | None = None  # that led to the latest
    undone: list[EditedPosition] = msgspec.field(default_factory=list)  # the next to be redone comes last


def _positions(file: _PositionFile | None) -> list[EditedPosition]:
    if file is None:
        return []
    latest = EditedPosition(*(getattr(file, name) for name in EditedPosition.__struct_fields__))
    return [*file.earlier, *([file.moves.drawn] if file.moves else []), latest]


class PositionFile:
    def __init__(self, disk: Disk) -> None:
        self._table = Table[_PositionFile | None](disk, "position.json", _PositionFile, lambda: None)

    def load(self) -> list[EditedPosition]:
        """Those that were replaced, oldest first, then the drawing under any moves, and the latest."""
        return _positions(self._table.read())

    def moves(self) -> StoredMoves | None:
        file = self._table.read()
        return file.moves if file else None

    def undone(self) -> list[EditedPosition]:
        file = self._table.read()
        return file.undone if file else []

    def save(
        self,
        position: EditedPosition,
        is_new: bool,
        moves: StoredMoves | None = None,
        undone: Sequence[EditedPosition] = (),
        taken_back: EditedPosition | None = None,
    ) -> None:
        """Store an edit of the latest position, or a new one, which keeps the latest among the earlier.

        If Undo has led here, the position that it has `taken_back` is not an earlier one.
        """
        left_out = (position, moves and moves.drawn, taken_back, *undone)

        def edit(file: _PositionFile | None) -> _PositionFile:
            stored = _positions(file) if is_new or not file else file.earlier
            earlier = [each for each in stored if each not in left_out]
            fields = msgspec.structs.asdict(position)
            return _PositionFile(**fields, earlier=earlier[-KEPT:], moves=moves, undone=list(undone[-KEPT:]))

        self._table.change(edit)
