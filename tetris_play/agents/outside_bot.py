"""Someone else's bot as an agent."""

from collections.abc import Iterator

from tetris_core.decision import Choice, Decision
from tetris_core.game.snapshot import Snapshot
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.search import SearchAgent
from tetris_play.tbp.host import HostedBot
from tetris_play.tbp.rules import require_bot_rules


class BotAgent(SearchAgent):
    """Asks a bot. Our search moves only if the piece has fallen out of reach of all that the bot suggests."""

    def __init__(self, config: AgentConfig, threads: int = 1) -> None:
        super().__init__(config, threads)
        self._bot: HostedBot | None = None

    def configure(self, config: AgentConfig) -> None:
        if self._bot and config.bot != self.config.bot:
            self._bot.close()
        super().configure(config)

    def close(self) -> None:
        super().close()
        if self._bot:
            self._bot.close()

    @property
    def plays_in_kernels(self) -> bool:
        return False

    def cpu_seconds(self) -> float:
        return self._bot.cpu_seconds if self._bot and not self._bot.closed else 0.0

    def choose(self, seen: Snapshot, timed: bool) -> Choice:
        *_, decision = self.decisions(seen, timed)
        return Choice([candidate.step for candidate in decision.candidates], decision.depth, decision.nodes)

    def decisions(self, seen: Snapshot, timed: bool) -> Iterator[Decision]:
        require_bot_rules(seen.rules)
        if self._bot is None or self._bot.closed:
            self._bot = HostedBot(self.config.bot)
        if decision := self._bot.decide(seen, self.config.think_ms / 1000, lambda: self.cancelled):
            yield decision
        else:
            yield from super().decisions(seen, timed)
