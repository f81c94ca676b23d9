"""The kernels as the source of a user's player's moves and features."""

from typing import Any

import numpy as np

from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.player.position import FEATURE_NAMES, MoveLister
from tetris_core.strategy.value import Strategy
from tetris_kernels.feature_table import SLOTS
from tetris_kernels.host.edits import edits
from tetris_kernels.host.workspace import SearchSetup, Workspace
from tetris_kernels.movegen.encoding import decode
from tetris_kernels.movegen.position import MAX_MOVES
from tetris_kernels.search.move_table import fill_move_table


class CompiledLister:
    """It serves one thread. A feature that was edited or added in plain Python is left to that code."""

    def __init__(self) -> None:
        rows = {name: SLOTS[name] for name in FEATURE_NAMES if name in SLOTS and name not in edits()}
        self._every_feature = Strategy("every feature", dict.fromkeys(rows, 0.0))
        self._workspace = Workspace()
        self._moves = self._workspace.search.plies[0]["legal"]["moves"]
        self._table = np.zeros((max(rows.values()) + 1, MAX_MOVES))
        self._lister = MoveLister(self._list_moves, rows)

    def lister_for(self, root: Snapshot, straight: bool) -> MoveLister:
        setup = SearchSetup(
            root.rules, self._every_feature, 1, straight, instant_gravity=root.instant_gravity
        )
        self._workspace.configure(setup)
        return self._lister

    def _list_moves(self, seen: Snapshot) -> tuple[list[Step], Any]:
        self._workspace.load(seen, 0, False)
        count = fill_move_table(self._workspace.search, self._table)
        return list(map(decode, self._moves[:count].tolist())), self._table[:, :count].copy()
