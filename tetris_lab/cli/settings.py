"""Turns a command's flags into a BenchSpec, and refuses nonsense before any work starts."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from tetris_core.errors import InputError
from tetris_core.rules import Rules, make_rules
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import StrategyLike, load_strategy
from tetris_core.translation import tr
from tetris_lab.cli.options import Flags
from tetris_lab.measure.spec import BenchSpec, check_games, usual_objective
from tetris_play.agents.config import AgentConfig, make_player, split_command, think_ms_for

_STOCK = "stock:"  # before a strategy: play it by the kernels, whatever has been edited


def rule_settings(flags: Flags) -> dict[str, Any]:
    """Those that were given."""
    names = ("rules", "height", "previews", "mode", "source", "garbage_every", "cheese_rows", "sprint_lines")
    given = {name: flags[name] for name in names if flags.get(name) is not None}
    return given | ({"half_turns": True} if flags.get("half_turns") else {})


def rules_from(flags: Flags, usual: str = "research") -> Rules:
    return make_rules(**{"rules": usual} | rule_settings(flags))


def split_depth(text: str) -> tuple[str, int | None]:
    """A strategy, and the depth that NAME@DEPTH gives it."""
    own_depth = re.fullmatch(r"(.+)@(\d{1,3})", text)
    return (own_depth[1], int(own_depth[2])) if own_depth else (text, None)


def player_from(flags: Flags, strategy: StrategyLike | None = None, depth: int | None = None) -> AgentConfig:
    options = {name: flags[name] for name in ("escape", "drift") if flags.get(name) is not None}
    named = DEFAULT_STRATEGY if flags.get("strategy") is None else flags["strategy"]
    named = named if strategy is None else strategy
    stock = isinstance(named, str) and named.startswith(_STOCK)
    return make_player(
        replace(load_strategy(str(named).removeprefix(_STOCK) if stock else named), **options),
        flags.get("depth") if depth is None else depth,
        flags.get("beam"),
        straight_only=flags.get("straight_only", False),
        node_budget=flags.get("node_budget"),
        bot=() if flags.get("bot") is None else split_command(flags["bot"]),
        think_ms=think_ms_for(flags.get("bot"), flags.get("think_ms")),
        stock=stock,
    )


def spec_from(flags: Flags, strategy: StrategyLike | None = None, depth: int | None = None) -> BenchSpec:
    player = player_from(flags, strategy, depth)
    if flags.get("games") is not None:
        check_games(flags["games"])
    rules = rules_from(flags, "modern" if player.bot else "research")
    return BenchSpec(rules, player, flags["seed"], flags["max_pieces"])


def objective_from(flags: Flags, spec: BenchSpec) -> str:
    return usual_objective(spec.rules.game_mode) if flags["objective"] is None else str(flags["objective"])


def checkpoint_from(flags: Flags, out: Path) -> Path:
    path: Path = flags["checkpoint"] or Path(f"{out}.checkpoint")
    if flags["resume"] and not path.exists():
        raise InputError(tr("there is no checkpoint {path} to resume from", path=path))
    return path
