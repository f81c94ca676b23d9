"""When the plain search plays in the place of the kernels, and how near it comes to what was asked."""

from dataclasses import replace
from functools import cache

from tetris_core.search import PLAIN_DEPTH, plain_search_lacks
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import load_strategy
from tetris_core.strategy.value import Strategy
from tetris_kernels.availability import kernels_installed
from tetris_kernels.feature_table import compiled_features
from tetris_play.agents.config import AgentConfig


def uncompiled_features(strategy: Strategy) -> list[str]:
    """Those that were added to the catalogue in plain Python, and have no twin in the kernels."""
    known = compiled_features()
    return [name for name in strategy.weights if name not in known and name not in strategy.own_features]


def compiled_only(name: str) -> bool:
    """Whether it is a feature that the plain search cannot measure."""
    return name in FEATURES and not FEATURES[name].is_plain


def uses_kernels(config: AgentConfig) -> bool:
    return config.compiled and kernels_installed() and not uncompiled_features(config.strategy)


def stand_in_for(config: AgentConfig) -> AgentConfig:
    """The nearest that the plain search can play."""
    # A bot needs our search only for a rare move, which is then made in the bot's host: keep it short.
    deepest = 1 if config.bot else PLAIN_DEPTH
    plain = replace(config, compiled=False, depth=min(config.depth, deepest))
    if plain_search_lacks(plain.search_settings):
        return replace(plain, strategy=_default_strategy())
    return plain


@cache
def _default_strategy() -> Strategy:
    return load_strategy(DEFAULT_STRATEGY)
