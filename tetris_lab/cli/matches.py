"""Turns a command's flags into a Match, and refuses nonsense before any work starts."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tetris_core.errors import InputError
from tetris_core.rules import Rules, make_rules
from tetris_core.strategy import StrategyLike, load_strategy
from tetris_core.textfiles import check_writable
from tetris_lab.match import Match, check_games

Flags = Mapping[str, Any]
CHART_FORMATS = (".png", ".svg", ".pdf")


def rules_from(flags: Flags) -> Rules:
    settings = {name: flags.get(name) for name in ("height", "previews", "mode", "source", "garbage_every")}
    return make_rules(flags["rules"], half_turns=flags.get("half_turns") or None, **settings)


def match_from(flags: Flags, strategy: StrategyLike, depth: int | None = None) -> Match:
    options = {name: flags[name] for name in ("escape", "drift") if flags.get(name) is not None}
    player = replace(load_strategy(strategy), **options)
    depth = player.search_depth(flags.get("depth") if depth is None else depth)
    check_games(flags.get("games", 1))
    straight_only = flags.get("straight_only", False)
    return Match(
        rules_from(flags), player, depth, flags.get("seed", 0), flags.get("max_pieces"), straight_only
    )


def check_outputs(flags: Flags) -> None:
    plot = flags.get("plot")
    if plot and Path(plot).suffix.lower() not in CHART_FORMATS:
        raise InputError(f"cannot draw into {plot}: end its name with {' or '.join(CHART_FORMATS)}")
    if str(flags.get("csv")) == "-" and flags.get("json"):
        raise InputError("--json and --csv - both want stdout; give --csv a file")
    paths = [
        Path(flags[name])
        for name in ("plot", "csv", "out", "checkpoint")
        if str(flags.get(name) or "-") != "-"
    ]
    for path in paths:
        check_writable(path)
        if [other.resolve() for other in paths].count(path.resolve()) > 1:
            raise InputError(f"two outputs would be written to {path}; give each its own file")
