"""The compiled units that a search will never call, which therefore need no compiling ahead of it.

A wrong answer costs only time: a unit that is called after all is compiled then.
"""

from tetris_core.rules import Rules
from tetris_core.strategy.limits import EXHAUSTIVE_DEPTH
from tetris_core.strategy.network_kinds import ATTACK, DIG, FORMAT_1_RISK, LEAGUE
from tetris_core.strategy.value import Strategy
from tetris_kernels.cache import Names
from tetris_kernels.feature_table import TABLE

_NEED_SETUPS = {feature.name for feature in TABLE if feature.needs_setups}
_COMMON = {feature.name for feature in TABLE if feature.common}


def idle_units(rules: Rules, strategy: Strategy, depth: int, straight: bool = False) -> Names:
    rule_set = rules.rule_set
    features = set(strategy.weights)
    own_kind = strategy.network and strategy.network.kind
    attacks = not features.isdisjoint(ATTACK.role.features)
    weighs = not strategy.forecasts
    risks = "risk" in features or (attacks and (straight or not rule_set.has_spins))
    is_used = {
        "flood": (rule_set.steered and not rule_set.frames) or "t_slots" in features,
        "score": weighs,
        "_fill_rare_features": not features <= _COMMON,
        "t_slots": "t_slots" in features,
        "setups": not features.isdisjoint(_NEED_SETUPS),
        "risk_network": risks or strategy.forecasts,
        "format_1_network": own_kind is FORMAT_1_RISK,
        "attack_network": attacks,
        "league_inputs": own_kind is LEAGUE,
        "dig_network": not features.isdisjoint(DIG.role.features),
        "expectimax": weighs,
        **dict.fromkeys(("_search_two_pieces", "_credit_pool"), weighs and depth >= 2),
        **dict.fromkeys(("beam", "top_moves", "visible_clear"), weighs and depth > EXHAUSTIVE_DEPTH),
        **dict.fromkeys(("taps", "choices", "commitment"), bool(rule_set.frames)),
        **dict.fromkeys(("forecast", "nes_network"), strategy.forecasts),
        "call_plugin": bool(strategy.own_features),
        "move_table": False,  # only a Python player lists its moves
        "perfect_clear": False,  # the solver, which a search never asks
    }
    return frozenset(name for name, used in is_used.items() if not used)
