"""Finds the code of each row of the feature table, by its name."""

from collections.abc import Callable
from typing import Any

from tetris_kernels.evaluate import (
    attack_features,
    attack_network,
    board_features,
    dig_network,
    move_features,
    risk_network,
    t_slots,
)
from tetris_kernels.feature_table import BY_SLOT, CompiledFeature
from tetris_kernels.jit.decorators import switch
from tetris_kernels.jit.simd import Narrow, Reals

_MODULES = (
    move_features,
    board_features,
    attack_features,
    t_slots,
    risk_network,
    attack_network,
    dig_network,
)


def find_code(feature: CompiledFeature) -> Callable[..., Any]:
    functions = (getattr(module, feature.name, None) for module in _MODULES)
    found = {function for function in functions if callable(function)}
    if len(found) != 1:
        raise ImportError(
            f"feature_table.py lists {feature.name}, so evaluate/ must have one function of that name, "
            f"not {len(found)}"
        )
    return found.pop()


def _switch_over(common: bool, returns: Any) -> Callable[[int, tuple[Any, ...]], Any]:
    cases = {slot: find_code(feature) for slot, feature in enumerate(BY_SLOT) if feature.common == common}
    return switch(cases, returns)


common_feature = _switch_over(common=True, returns=Narrow)
rare_feature = _switch_over(common=False, returns=Reals)
