"""The options of the drop-down lists that several screens have, in the user's language."""

from tetris_core.rules import RULE_SETS, SOLO_MODES
from tetris_core.strategy.reading import bundled_strategies
from tetris_core.translation import tr
from tetris_play.agents.titles import PRESETS, strategy_title


def rule_set_titles() -> dict[str, str]:
    return {name: tr(rule_set.title) for name, rule_set in RULE_SETS.items()}


def strategy_titles() -> dict[str, str]:
    """Those that have a button come first."""
    names = [*(preset.strategy for preset in PRESETS.values()), *bundled_strategies()]
    return {name: strategy_title(name) for name in names}


def mode_titles() -> dict[str, str]:
    return {mode: tr(goal.title) for mode, goal in SOLO_MODES.items()}


def category_titles() -> dict[str, str]:
    return {"played": tr("Played by you"), "hinted": tr("With hints"), "ai": tr("With the AI")}
