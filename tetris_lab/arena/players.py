"""Who plays in the arena, and on what budget."""

from dataclasses import dataclass
from typing import Any

from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.search import SearchAgent
from tetris_play.levels import Level


@dataclass(frozen=True)
class Player:
    name: str
    config: AgentConfig
    timed: bool = False  # whether the configuration's `budget_ms` limits a strategy's search
    level: Level | None = None

    @property
    def repeatable(self) -> bool:
        """Whether it always makes the same move in the same position."""
        return not (self.timed or self.config.bot)

    @property
    def pace(self) -> float | None:
        return self.level.pace if self.level else None

    @property
    def think_ms(self) -> int | None:
        if self.config.bot:
            return self.config.think_ms
        return self.config.budget_ms if self.timed else None

    def choose(self, agent: SearchAgent, seen: Snapshot) -> Step | None:
        if self.level and self.level.slip_percent:
            *_, decision = agent.decisions(seen, timed=False)
            move = self.level.choose(decision)
            return move.step if move else None
        return agent.choose(seen, self.timed).best

    def settings(self) -> dict[str, Any]:
        """What a report needs to say for its run to be repeated."""
        config = self.config
        return {
            "name": self.name,
            "depth": None if config.bot else config.depth,
            "think_ms": self.think_ms,
            "node_budget": config.node_budget,
            "pace": self.pace,
        }
