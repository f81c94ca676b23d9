"""Turns a command's flags into a BenchSpec, and refuses nonsense before any work starts."""

import re
from dataclasses import replace

from tetris_core.rules import Rules, make_rules
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import StrategyLike, load_strategy
from tetris_lab.cli.options import STRATEGY_OPTIONS, Flags
from tetris_lab.measure.spec import BenchSpec, check_games, usual_objective
from tetris_play.agents.config import AgentConfig, make_player, split_command, think_ms_for

_STOCK = "stock:"  # before a strategy: play it by the kernels, whatever has been edited


def rules_from(flags: Flags, usual: str = "research") -> Rules:
    return make_rules(**{"rules": usual} | flags.rule_settings)


def split_depth(text: str) -> tuple[str, int | None]:
    """A strategy, and the depth that NAME@DEPTH gives it."""
    own_depth = re.fullmatch(r"(.+)@(\d{1,3})", text)
    return (own_depth[1], int(own_depth[2])) if own_depth else (text, None)


def player_from(flags: Flags, strategy: StrategyLike | None = None, depth: int | None = None) -> AgentConfig:
    options = {name: value for name in STRATEGY_OPTIONS if (value := getattr(flags, name)) is not None}
    named = next(each for each in (strategy, flags.strategy, DEFAULT_STRATEGY) if each is not None)
    stock = isinstance(named, str) and named.startswith(_STOCK)
    return make_player(
        replace(load_strategy(str(named).removeprefix(_STOCK) if stock else named), **options),
        flags.depth if depth is None else depth,
        flags.beam,
        straight_only=flags.straight_only,
        node_budget=flags.node_budget,
        bot=() if flags.bot is None else split_command(flags.bot),
        think_ms=think_ms_for(flags.bot, flags.think_ms),
        stock=stock,
    )


def spec_from(flags: Flags, strategy: StrategyLike | None = None, depth: int | None = None) -> BenchSpec:
    player = player_from(flags, strategy, depth)
    check_games(flags.games)
    rules = rules_from(flags, "modern" if player.bot else "research")
    return BenchSpec(rules, player, flags.seed, flags.max_pieces)


def objective_from(flags: Flags, spec: BenchSpec) -> str:
    return usual_objective(spec.rules.game_mode) if flags.objective is None else flags.objective
