"""When the plain search plays in the place of the kernels, and how near it comes to what was asked."""

from dataclasses import replace
from functools import cache

from tetris_core.explain.names import listed
from tetris_core.search import PLAIN_DEPTH, plain_search_lacks
from tetris_core.strategy.features import FEATURES
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import load_strategy
from tetris_core.strategy.value import Strategy
from tetris_core.translation import tr
from tetris_kernels.host.edits import edits_for
from tetris_play.agents.config import AgentConfig, uses_kernels


def compiled_only(name: str) -> bool:
    """Whether it is a feature that the plain search cannot measure."""
    return name in FEATURES and not FEATURES[name].is_plain


def note_on_edits(config: AgentConfig) -> str:
    """Says that edited code plays, or why it cannot. Empty if nothing that the player runs is edited."""
    if not config.code_mark:
        return ""
    parts = listed(list(edits_for(config.strategy)))
    if not uses_kernels(config):
        return tr("Your edited code is playing ({parts}). It is plain Python, and far slower.", parts=parts)
    if config.stock and not plain_search_lacks(config.search_settings):
        return ""
    return tr(
        "The stock code plays {strategy} at depth {depth}: your edited code ({parts}) can play only "
        "weighted strategies, at depth 1 or 2.",
        strategy=config.strategy.name,
        depth=config.depth,
        parts=parts,
    )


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
