"""Who is to play or advise: a plain value that the window can make without loading the kernels."""

from dataclasses import dataclass

from tetris_core.errors import whole_number
from tetris_core.strategy import DEFAULT_BEAM, MAX_BEAM, MAX_DEPTH, Strategy

# The bundled strategies that the window offers first, by what they do.
GOALS = {"survive": "neural", "attack": "attacker", "textbook": "dellacherie"}
MAX_BUDGET_MS = 60_000


@dataclass(frozen=True)
class Player:
    strategy: Strategy
    depth: int
    straight_only: bool = False
    beam: int = DEFAULT_BEAM
    budget_ms: int = 200  # for one move; depths 1 and 2 always finish
    bot: tuple[str, ...] = ()  # the command of a Tetris Bot Protocol bot, which then plays instead

    def __post_init__(self) -> None:
        for name, highest in (("depth", MAX_DEPTH), ("beam", MAX_BEAM), ("budget_ms", MAX_BUDGET_MS)):
            whole_number(name, getattr(self, name), 1, highest)

    @property
    def name(self) -> str:
        return " ".join(self.bot) or f"{self.strategy.name} at depth {self.depth}"
