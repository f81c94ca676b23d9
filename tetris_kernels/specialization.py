"""Kernels that are specialised on the rules. This module does not load numba.

A kernel is quick because its width, kicks and spin rule are constants, which it takes from
movegen/constants.py. So for other values, every module that depends on that one is imported again, much as a
C++ template is instantiated. Such a copy has the values' hash in its name, and so in its key in the cache.
The other rules are tables, which host/loading.py writes before a search. They need no compiling.
"""

import base64
import builtins
import hashlib
import pickle
import sys
import threading
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import SimpleNamespace
from typing import Any, NamedTuple

from tetris_core.rules import Rules
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.rules.rotation import SRS, RotationSystem
from tetris_core.rules.spins import T_SPINS, SpinRule
from tetris_kernels.sources import Sources

_CONSTANTS = "tetris_kernels.movegen.constants"
_ENDLESS = 1 << 20  # where every further clear of a combo or a chain counts
_sources = Sources()
_importing = threading.RLock()


class Specialization(NamedTuple):
    """The rules that are compiled into the kernels."""

    width: int = STANDARD_WIDTH
    rotation: RotationSystem = SRS
    spins: SpinRule = T_SPINS
    longest_combo: int = 15  # a longer one sends no more
    longest_back_to_back: int = 1
    perfect_clear_chains: bool = False
    has_lock_out: bool = True
    has_frames: bool = False
    may_have_register: bool = False  # asking at each piece would slow the quickest games by a tenth

    def name_of(self, module: str) -> str:
        """The name of this specialisation's copy of a module; the module's own, if it needs no copy."""
        if self == STANDARD or _CONSTANTS not in _sources.closure([module]):
            return module
        return f"{module}@{hashlib.sha256(repr(self).encode()).hexdigest()[:12]}"


STANDARD = Specialization()


@cache
def specialization_for(rules: Rules) -> Specialization:
    rule_set = rules.rule_set
    attack = rule_set.attack
    chosen = Specialization(
        rules.width,
        rule_set.rotation,
        rule_set.spins if rule_set.has_spins else STANDARD.spins,  # a flag turns those off
        has_lock_out=rule_set.has_lock_out,
        has_frames=rule_set.frames is not None,
        may_have_register=rules.randomizer.has_register or rule_set.frames is not None,
    )
    if not attack:
        return chosen
    is_endless = attack.combo_multiplier or attack.surge_from
    combo = _ENDLESS if is_endless else len(attack.combos) - 1
    chain = _ENDLESS if is_endless else len(attack.back_to_back) - 1
    return chosen._replace(
        longest_combo=max(chosen.longest_combo, combo),
        longest_back_to_back=max(chosen.longest_back_to_back, chain),
        perfect_clear_chains=attack.perfect_clear_chains,
    )


def to_argument(specialization: Specialization) -> str:
    """As text for the command line of a child process of ours."""
    return "" if specialization == STANDARD else base64.b64encode(pickle.dumps(specialization)).decode()


def from_argument(text: str) -> Specialization:
    return pickle.loads(base64.b64decode(text)) if text else STANDARD


def kernels_for(rules: Rules, module: str) -> Any:
    """A module of this package, such as "host.kernel_game", specialised on the rules."""
    return import_specialized(specialization_for(rules), f"tetris_kernels.{module}")


@cache
def import_specialized(specialization: Specialization, module: str) -> Any:
    name = specialization.name_of(module)
    if name == module:
        return import_module(module)
    with _importing:
        if name not in sys.modules:
            spec: Any = find_spec(module)
            copy = module_from_spec(spec)
            vars(copy).update(__name__=name, __builtins__=_builtins(specialization), CHOSEN=specialization)
            sys.modules[name] = copy
            try:
                exec(spec.loader.get_code(module), vars(copy))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


def _builtins(specialization: Specialization) -> dict[str, Any]:
    """Python's own, but with an import statement that finds the specialised copies."""

    def import_from(module: str, namespace: Any, local: Any, names: Sequence[str], level: int) -> Any:
        if not module.startswith("tetris_kernels"):
            return __import__(module, namespace, local, names, level)
        imported = import_specialized(specialization, module)
        if not hasattr(imported, "__path__"):
            return imported
        return SimpleNamespace(
            **{name: import_specialized(specialization, f"{module}.{name}") for name in names}
        )

    return vars(builtins) | {"__import__": import_from}
