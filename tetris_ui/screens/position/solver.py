"""What the two perfect-clear panels have in common."""

from typing import NamedTuple

from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_play.agents.config import AgentConfig, make_player
from tetris_ui.context.app_context import AppContext


class ClearOptions(NamedTuple):
    lines: int | None = None  # None: any number
    hold: bool = True


def solver_config(context: AppContext) -> AgentConfig:
    """The solver has no use for the adviser's strategy, which may be a bot or need a process of its own."""
    return make_player(DEFAULT_STRATEGY, compiled=context.settings.player.compiled, stock=True)
