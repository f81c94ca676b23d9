"""What a screen hands to the Search view."""

from typing import NamedTuple

from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_play.agents.config import AgentConfig


class SearchSubject(NamedTuple):
    snapshot: Snapshot
    title: str
    judge: AgentConfig | None = None  # None: the player of the settings
    played: Step | None = None  # in a reviewed game
