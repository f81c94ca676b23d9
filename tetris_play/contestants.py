"""Who can take a seat in versus: the user, a level, a strategy, the user's own AI or an outside bot."""

from dataclasses import dataclass, replace
from enum import StrEnum

from tetris_core.translation import tr
from tetris_play.agents.config import AgentConfig, make_player
from tetris_play.agents.titles import strategy_title
from tetris_play.levels import Level, level

# In pieces a second.
SLOWEST_PACE = 0.2
USUAL_PACE = 2.0
FASTEST_PACE = 15.0

_THINKING_SHARE = 0.5  # of a piece's time; the keys need the rest


class ContestantKind(StrEnum):
    YOU = "you"
    LEVEL = "level"
    STRATEGY = "strategy"  # a bundled one
    OWN_AI = "own_ai"  # whatever the user has set up for solo play
    BOT = "bot"


@dataclass(frozen=True)
class Contestant:
    kind: ContestantKind
    level_number: int = 1
    strategy: str = ""
    bot: tuple[str, ...] = ()
    chosen_pace: float = USUAL_PACE  # a level has its own

    @property
    def level(self) -> Level | None:
        return level(self.level_number) if self.kind == ContestantKind.LEVEL else None

    @property
    def pace(self) -> float:
        return self.level.pace if self.level else self.chosen_pace

    def config(self, own: AgentConfig) -> AgentConfig:
        """The AI that plays for this contestant. `own` is the user's own."""
        if self.level:
            return replace(self.level.config, compiled=own.compiled)
        if self.kind == ContestantKind.STRATEGY:
            return make_player(self.strategy, compiled=own.compiled)
        if self.kind == ContestantKind.BOT:
            return replace(own, bot=self.bot)
        return own

    def shown_name(self, own: AgentConfig) -> str:
        if self.kind == ContestantKind.YOU:
            return tr("You")
        if self.level:
            title = strategy_title(tr(self.level.title) + self.config(own).code_mark)
            return tr("Level {number} · {title}", number=self.level_number, title=title)
        config = self.config(own)
        name = (
            strategy_title(config.strategy_name)
            if self.kind == ContestantKind.STRATEGY
            else config.shown_name
        )
        return tr("{player} · {pace:g} / s", player=name, pace=self.pace)


YOU = Contestant(ContestantKind.YOU)


def at_level(number: int) -> Contestant:
    return Contestant(ContestantKind.LEVEL, level(number).number)


def fitted_to_pace(config: AgentConfig, pace: float) -> AgentConfig:
    """The same player, with no more time to think than the pace leaves."""
    most_ms = round(_THINKING_SHARE * 1000 / pace)
    return replace(config, budget_ms=min(config.budget_ms, most_ms), think_ms=min(config.think_ms, most_ms))
