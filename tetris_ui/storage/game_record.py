"""A game in the window with what is known about it: its recording, and who had a hand in it."""

import secrets
from dataclasses import replace
from typing import Any, Self

from tetris_core.errors import InputError, unknown
from tetris_core.game import movement
from tetris_core.game.movement import Placement
from tetris_core.game.scoring import Spin
from tetris_lab.replay import Recorder, Replay, parse_replay, replay_text
from tetris_lab.replay.header import Entry, state_entries, state_from
from tetris_model import BoardData

CATEGORIES = ("played", "hinted", "ai")  # a game moves on through these, and never back
RECORDED_MOVES = 5000


class GameRecord:
    def __init__(self, model: BoardData, ranked: bool = True, earlier: Replay | None = None) -> None:
        self.model = model
        self.ranked = ranked and model.rules.goal.ranked  # whether it may enter the high scores
        self.category, self.ai_name = "played", ""
        self.name = secrets.token_hex(4)
        self.filed = False  # whether its score and its replay are stored
        self.recorder = Recorder(model, RECORDED_MOVES, earlier)

    def helped(self, category: str, ai_name: str) -> None:
        self.category = max(self.category, category, key=CATEGORIES.index)
        if category == self.category:
            self.ai_name = ai_name

    def replay(self) -> Replay:
        who = {
            "played": "human",
            "hinted": f"human, with hints from {self.ai_name}",
            "ai": f"AI: {self.ai_name}",
        }
        return self.recorder.replay(who[self.category])

    def to_json(self) -> dict[str, Any]:
        assert self.model.active is not None
        return {
            **{name: getattr(self, name) for name in ("name", "ranked", "category", "ai_name")},
            "state": state_entries(self.model.state),
            "active": self.model.active[1:],
            "replay": replay_text(self.replay()),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        entries = [Entry(line, key, value) for line, (key, value) in enumerate(data["state"], 1)]
        state = state_from(entries, "its state", {})
        rotation, x, y, spin = data["active"]
        active = Placement(state.queue[0], range(4).index(rotation), x, y, Spin(spin))
        model = BoardData.from_state(replace(state, active=active))
        if not movement.fits(model.stack, active) or len(state.queue) <= state.rules.previews:
            raise InputError("its pieces do not fit its board")
        if data["category"] not in CATEGORIES or not data["name"].isalnum():
            raise InputError(unknown("category", data["category"], CATEGORIES))
        replay = parse_replay(data["replay"], "its replay", verify=False)
        record = cls(model, bool(data["ranked"]), replay)
        record.name, record.category, record.ai_name = data["name"], data["category"], str(data["ai_name"])
        return record
