"""How a function in features.py becomes a feature that strategies, tables and the window know by name."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from tetris_core.game.board import Board
from tetris_core.translation import tr


def _compiled_only(board: Board) -> float:
    raise NotImplementedError("only the kernels can measure this")


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    definition: str  # in English
    measure: Callable[[Any], float] = _compiled_only
    of_move: bool = False  # summed over a plan's moves; otherwise measured on its last board

    @property
    def is_plain(self) -> bool:
        """Whether the plain search can measure it."""
        return self.measure is not _compiled_only

    @property
    def label(self) -> str:
        """Its one name, as it heads a row: "Row transitions"."""
        return self.name_in_words[:1].upper() + self.name_in_words[1:]

    @property
    def name_in_words(self) -> str:
        return tr(re.sub(r"\bt\b", "T", self.name.replace("_", " ")))

    @property
    def meaning(self) -> str:
        return tr(self.definition)


FEATURES: dict[str, Feature] = {}  # features.py fills it; import it from there


def _add(measure: Callable[[Any], float], of_move: bool) -> Callable[[Any], float]:
    """Add the function to the catalogue, with its docstring as the definition."""
    definition = " ".join((inspect.getdoc(measure) or "").split())
    FEATURES[measure.__name__] = Feature(measure.__name__, definition, measure, of_move)
    return measure


move_feature = partial(_add, of_move=True)
board_feature = partial(_add, of_move=False)
