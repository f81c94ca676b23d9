"""A game in the window with what is known about it: its recording, and who had a hand in it."""

import secrets
from dataclasses import replace
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta

from tetris_core.errors import InputError, unknown
from tetris_core.game import movement
from tetris_core.game.movement import Placement
from tetris_core.game.pieces import HIGHEST_Y, WIDTH
from tetris_core.game.scoring import Spin
from tetris_core.translation import tr
from tetris_lab.replay import Recorder, Replay, parse_replay, replay_text
from tetris_lab.replay.header import HeaderLine, state_entries, state_from
from tetris_model import BoardData
from tetris_ui.storage.store import Stored

FORMAT = 1
CATEGORIES = ("played", "hinted", "ai")  # a game moves on through these, and never back
RECORDED_MOVES = 5000

FileTag = Annotated[str, Meta(pattern=r"^[0-9A-Za-z]+\Z")]  # it becomes part of a file's name


class StoredPiece(Stored, array_like=True):
    rotation: Annotated[int, Meta(ge=0, le=3)]
    x: Annotated[int, Meta(ge=0, lt=WIDTH)]
    y: Annotated[int, Meta(ge=0, le=HIGHEST_Y)]
    spin: Spin

    @classmethod
    def of(cls, model: BoardData) -> Self:
        active = model.active
        assert active is not None
        return cls(active.rotation, active.x, active.y, active.spin)


class _SavedGameFile(Stored):
    name: FileTag
    ranked: bool
    category: str
    ai_name: str
    state: list[tuple[str, str]]  # as in a replay's header
    active: StoredPiece
    replay: str


class GameRecord:
    def __init__(self, model: BoardData, ranked: bool = True, earlier: Replay | None = None) -> None:
        self.model = model
        self.ranked = ranked and model.rules.goal.ranked  # whether it may enter the high scores
        self.category = "played"
        self.ai_name = ""
        self.name = secrets.token_hex(4)
        self.filed = False  # whether its score and its replay are stored
        self.first_piece = earlier.start.pieces if earlier else model.pieces  # where the recording starts
        self.recorder = Recorder(model, RECORDED_MOVES, earlier)

    def helped(self, category: str, ai_name: str) -> None:
        self.category = max(self.category, category, key=CATEGORIES.index)
        if category == self.category:
            self.ai_name = ai_name

    def replay(self) -> Replay:
        return self.recorder.replay(player_text(self.category, self.ai_name))

    def to_json(self) -> dict[str, Any]:
        file = _SavedGameFile(
            name=self.name,
            ranked=self.ranked,
            category=self.category,
            ai_name=self.ai_name,
            state=state_entries(self.model.state),
            active=StoredPiece.of(self.model),
            replay=replay_text(self.replay()),
        )
        data: dict[str, Any] = msgspec.to_builtins(file)
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any], version: int) -> Self:
        file = msgspec.convert(data, _SavedGameFile)
        if file.category not in CATEGORIES:
            raise InputError(unknown(tr("category"), file.category, CATEGORIES))
        replay = parse_replay(file.replay, tr("its replay"), verify=False)
        record = cls(saved_model(file.state, file.active), file.ranked, replay)
        record.name = file.name
        record.category = file.category
        record.ai_name = file.ai_name
        return record


def player_text(category: str, ai_name: str) -> str:
    """As a replay stores it."""
    who = {"played": "human", "hinted": f"human, with hints from {ai_name}", "ai": f"AI: {ai_name}"}
    return who[category]


def saved_model(header: list[tuple[str, str]], piece: StoredPiece) -> BoardData:
    entries = [HeaderLine(line, key, value) for line, (key, value) in enumerate(header, 1)]
    state = state_from(entries, tr("its state"), {})
    if len(state.queue) <= state.rules.previews:
        raise InputError(tr("its queue is too short"))
    active = Placement(state.queue[0], piece.rotation, piece.x, piece.y, piece.spin)
    model = BoardData.from_state(replace(state, active=active))
    if not movement.fits(model.stack, active):
        raise InputError(tr("its piece does not fit its board"))
    return model
