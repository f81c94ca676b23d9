"""Who is to play or advise: a plain value that the window can make without loading the kernels."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tetris_core.errors import InputError, whole_number
from tetris_core.rules import Rules
from tetris_core.search import SearchSettings
from tetris_core.strategy.limits import DEFAULT_BEAM, DEFAULT_STRATEGY, MAX_BEAM, MAX_DEPTH
from tetris_core.strategy.reading import StrategyLike, load_strategy
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr
from tetris_kernels.cache import Names
from tetris_kernels.host.edits import edits_for, twin_plays
from tetris_kernels.idle_units import idle_units
from tetris_play.agents.titles import EDITED_CODE, PRESETS, STOCK_CODE, strategy_title

MAX_BUDGET_MS = 60_000
DEFAULT_THINK_MS = 100
BOT_PREFIX = "bot:"
STOCK_PREFIX = "stock:"  # before a strategy: play it by the kernels, whatever has been edited


@dataclass(frozen=True)
class AgentConfig:
    strategy: Strategy
    depth: int
    straight_only: bool = False
    beam: int = DEFAULT_BEAM
    budget_ms: int = 200  # for one move in the window; depths 1 and 2 always finish
    node_budget: int | None = None  # for one move in the lab
    bot: tuple[str, ...] = ()  # the command of a Tetris Bot Protocol bot, which then plays instead
    compiled: bool = True  # False: the plain search of tetris_ai.py, and never the kernels
    think_ms: int = DEFAULT_THINK_MS  # the CPU time that a bot has for a move, before it is asked
    budget_is_cpu: bool = False  # for unexplained moves: `budget_ms` is then their mean CPU time
    stock: bool = False  # the kernels play even if the code that they mirror has been edited

    def __post_init__(self) -> None:
        for name, highest in (("depth", MAX_DEPTH), ("beam", MAX_BEAM), ("budget_ms", MAX_BUDGET_MS)):
            whole_number(name, getattr(self, name), 1, highest)
        whole_number("think-ms", self.think_ms, 0, MAX_BUDGET_MS)
        if self.node_budget is not None:
            whole_number("node-budget", self.node_budget, 1, 1 << 60)

    @property
    def search_settings(self) -> SearchSettings:
        return SearchSettings(self.strategy, self.depth, self.straight_only, self.beam)

    @property
    def code_mark(self) -> str:
        """What follows its name to say which code plays. It is empty unless that code has been edited."""
        if self.bot or not edits_for(self.strategy):
            return ""
        return STOCK_CODE if uses_kernels(self) else EDITED_CODE

    @property
    def strategy_name(self) -> str:
        return self.strategy.name + self.code_mark

    @property
    def has_depth(self) -> bool:
        """Whether `depth` and `beam` matter. A bot and a user's own player search as they please."""
        return not (self.bot or self.strategy.code)

    @property
    def bare_name(self) -> str:
        """Its name without a depth."""
        return shlex.join(self.bot) or self.strategy_name

    @property
    def name(self) -> str:
        """The English name that files and reports store. `shown_name` is for the screen."""
        return f"{self.bare_name} at depth {self.depth}" if self.has_depth else self.bare_name

    @property
    def shown_name(self) -> str:
        if not self.has_depth:
            return self.bare_name
        return tr(
            "{strategy}, {depth}-piece plans", strategy=strategy_title(self.strategy_name), depth=self.depth
        )


def uses_kernels(config: AgentConfig) -> bool:
    return config.compiled and twin_plays(config.search_settings, config.stock)


def idle_units_of(players: Sequence[AgentConfig], rules: Rules) -> Names:
    """Return the compiled units that none of the players calls. A Python player may ask for any feature."""
    if not players or any(player.strategy.code for player in players):
        return frozenset()
    return frozenset.intersection(
        *(idle_units(rules, player.strategy, player.depth, player.straight_only) for player in players)
    )


def make_player(
    strategy: StrategyLike, depth: int | None = None, beam: int | None = None, **settings: Any
) -> AgentConfig:
    """Any player by the name that a user gives it: a strategy, FILE.py, random, bot:COMMAND or stock:NAME.

    It has the strategy's own depth and beam, unless they are given.
    """
    if isinstance(strategy, str) and strategy.startswith(BOT_PREFIX):
        settings["bot"] = split_command(strategy.removeprefix(BOT_PREFIX))
        strategy = DEFAULT_STRATEGY  # for the rare move that the bot cannot make
    elif isinstance(strategy, str) and strategy.startswith(STOCK_PREFIX):
        settings["stock"] = True
        strategy = strategy.removeprefix(STOCK_PREFIX)
    if (
        isinstance(strategy, str)
        and (preset := PRESETS.get(strategy.lower()))
        and not Path(strategy).is_file()
    ):
        strategy = preset.strategy  # by the word on its button in the window
    loaded = load_strategy(strategy)
    return AgentConfig(loaded, loaded.search_depth(depth), beam=loaded.beam_width(beam), **settings)


def think_ms_for(bot: str | None, think_ms: int | None) -> int:
    """A bot's thinking time, from the flags --bot and --think-ms. Either may be missing."""
    if think_ms is None:
        return DEFAULT_THINK_MS
    if bot is None:
        raise InputError(tr("--think-ms is a bot's thinking time; add --bot"))
    return think_ms


def split_command(text: str) -> tuple[str, ...]:
    """Split a command into words as a shell does. No shell runs, so nothing is expanded."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    words.escape = ""  # a backslash is part of a Windows path
    try:
        command = tuple(words)
    except ValueError as error:
        raise InputError(
            tr("cannot read the command {command}: {reason}", command=repr(text), reason=error)
        ) from None
    if not command:
        raise InputError(tr("the bot's command is empty"))
    return command
