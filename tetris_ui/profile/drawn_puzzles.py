"""The puzzles that the user has drawn, kept between runs."""

from itertools import count
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from tetris_core.errors import InputError, unknown
from tetris_core.game.movement import Placement
from tetris_core.rules.pieces import Piece
from tetris_core.translation import tr
from tetris_drills.drawn_puzzles import GOALS, MOST_PIECES, DrawnPuzzle
from tetris_lab.replay.header import state_entries, stored_state
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.game_record import StoredPiece
from tetris_ui.profile.store import Stored
from tetris_ui.profile.table import Table

LONGEST_NAME = 40


class _StoredPuzzle(Stored, omit_defaults=True):
    name: Annotated[str, Meta(min_length=1)]
    state: list[tuple[str, str]]  # as in a replay's header
    goal: str
    amount: Annotated[int, Meta(ge=1)]
    pieces: Annotated[int, Meta(ge=1, le=MOST_PIECES)]
    solution: Annotated[list[tuple[Piece, StoredPiece]], Meta(max_length=MOST_PIECES)]
    is_tried: bool = False  # it has had its first try

    def __post_init__(self) -> None:
        if self.goal not in GOALS:
            raise InputError(unknown(tr("goal"), self.goal, GOALS))
        if not self.puzzle().state.queue:
            raise InputError(tr("its queue is too short"))

    def puzzle(self) -> DrawnPuzzle:
        solution = tuple(Placement(piece, at.rotation, at.x, at.y, at.spin) for piece, at in self.solution)
        state = stored_state(self.state, tr("its state"))
        return DrawnPuzzle(self.name, state, self.goal, self.amount, self.pieces, solution)


class _PuzzlesFile(Stored):
    puzzles: list[_StoredPuzzle]


class DrawnPuzzles:
    def __init__(self, disk: Disk) -> None:
        self._table = Table(disk, "drawn-puzzles.json", _PuzzlesFile, lambda: _PuzzlesFile([]))

    def names(self) -> list[str]:
        return [each.name for each in self._table.read().puzzles]

    def named(self, name: str) -> DrawnPuzzle | None:
        return next((each.puzzle() for each in self._table.read().puzzles if each.name == name), None)

    def add(self, puzzle: DrawnPuzzle) -> DrawnPuzzle:
        """Store a puzzle and return it. If another has its name, it gets one such as "Cave (2)"."""
        taken = set(self.names())
        names = (puzzle.name if number == 1 else f"{puzzle.name} ({number})" for number in count(1))
        name = next(each for each in names if each not in taken)
        solution = [(at.piece, StoredPiece(at.rotation, at.x, at.y, at.spin)) for at in puzzle.solution]
        entries = state_entries(puzzle.state)
        stored = _StoredPuzzle(name, entries, puzzle.goal, puzzle.amount, puzzle.pieces, solution)
        self._table.change(lambda file: _PuzzlesFile([*file.puzzles, stored]))
        return puzzle._replace(name=name)

    def is_tried(self, name: str) -> bool:
        return any(each.is_tried for each in self._table.read().puzzles if each.name == name)

    def note_try(self, name: str) -> None:
        def tried(stored: _StoredPuzzle) -> _StoredPuzzle:
            return replace(stored, is_tried=True) if stored.name == name else stored

        self._table.change(lambda file: _PuzzlesFile(list(map(tried, file.puzzles))))

    def remove(self, name: str) -> None:
        self._table.change(lambda file: _PuzzlesFile([each for each in file.puzzles if each.name != name]))
