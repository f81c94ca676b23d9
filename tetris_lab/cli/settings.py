"""Turns a command's flags into a BenchSpec, and refuses nonsense before any work starts."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tetris_core.errors import InputError, warn
from tetris_core.rules import Rules, make_rules
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import NES_STRATEGY, StrategyLike
from tetris_core.text.seeds import parse_seed
from tetris_core.translation import tr
from tetris_lab.cli.options import STRATEGY_OPTIONS, Flags
from tetris_lab.measure.spec import BenchSpec, check_games, usual_objective
from tetris_play.agents.config import BOT_PREFIX, AgentConfig, make_player, split_command, think_ms_for


def rules_from(flags: Flags, usual: str = "research") -> Rules:
    return make_rules(**{"rules": usual} | flags.rule_settings)


def split_depth(text: str) -> tuple[str, int | None]:
    """A player, and the depth that NAME@DEPTH gives it. A bot's command is left whole."""
    own_depth = None if text.startswith(BOT_PREFIX) else re.fullmatch(r"(.+)@(\d{1,3})", text)
    return (own_depth[1], int(own_depth[2])) if own_depth else (text, None)


def player_from(flags: Flags, strategy: StrategyLike | None = None, depth: int | None = None) -> AgentConfig:
    """The player of --strategy or --bot, unless one is given. It warns of a flag that cannot apply."""
    named = next(each for each in (strategy, flags.strategy, DEFAULT_STRATEGY) if each is not None)
    if isinstance(named, str) and depth is None:
        named, depth = split_depth(named)
    player = make_player(
        named,
        flags.depth if depth is None else depth,
        flags.beam,
        straight_only=flags.straight_only,
        bot=() if flags.bot is None else split_command(flags.bot),
    )
    if player.has_depth:
        options = {name: value for name in STRATEGY_OPTIONS if (value := getattr(flags, name)) is not None}
        return replace(player, strategy=replace(player.strategy, **options), node_budget=flags.node_budget)
    name = player.bare_name
    if depth is not None:
        raise InputError(tr("{name} searches in its own way; leave out @{depth}", name=name, depth=depth))
    for option in ("depth", "beam", "node_budget", *STRATEGY_OPTIONS):
        if getattr(flags, option) is not None:
            flag = "--" + option.replace("_", "-")
            warn(tr("{name} searches in its own way, so {flag} does not apply to it", name=name, flag=flag))
    return player


def named_apart(names: Sequence[str]) -> list[str]:
    """Number the names that are the same, by their places in the list."""
    return [f"{name} #{place}" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def specs_from(flags: Flags, players: Sequence[AgentConfig]) -> list[BenchSpec]:
    """The same games for each of the players, who get names that tell them apart."""
    check_games(flags.games)
    has_bot = any(player.bot for player in players)
    think_ms = think_ms_for(BOT_PREFIX if has_bot else None, flags.think_ms)
    rules = rules_from(flags, "modern" if has_bot else "research")
    seed = parse_seed(flags.seed, rules)

    def name_of(player: AgentConfig) -> str:
        depths = {each.depth for each in players if each.has_depth and each.bare_name == player.bare_name}
        return player.bare_name + (f"@{player.depth}" if player.has_depth and len(depths) > 1 else "")

    return [
        BenchSpec(rules, replace(player, think_ms=think_ms), seed, flags.max_pieces, name)
        for player, name in zip(players, named_apart(list(map(name_of, players))), strict=True)
    ]


def usual_strategy(rules: Rules) -> str:
    """Who plays if nobody is named."""
    return NES_STRATEGY if rules.is_for_score else DEFAULT_STRATEGY


def spec_from(flags: Flags, strategy: StrategyLike | None = None) -> BenchSpec:
    if strategy is None and flags.strategy is None and flags.bot is None:
        strategy = usual_strategy(rules_from(flags))
    (spec,) = specs_from(flags, [player_from(flags, strategy)])
    return replace(spec, label="")  # so that its name follows its strategy's


def require_weights(spec: BenchSpec, command: str) -> None:
    if not spec.player.has_depth:
        raise InputError(
            tr(
                "{command} changes a strategy's weights, and {name} has none; name a strategy, such as dt10",
                command=command,
                name=spec.name,
            )
        )


def objective_from(flags: Flags, spec: BenchSpec) -> str:
    return usual_objective(spec.rules) if flags.objective is None else flags.objective
