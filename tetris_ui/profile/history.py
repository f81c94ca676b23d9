"""The results of the user's games, oldest first, for the Progress page and a race's splits."""

from collections.abc import Iterable
from typing import Self

import msgspec

from tetris_core.game.events import Ending
from tetris_core.game.finesse import FinesseTally
from tetris_core.rules import Rules
from tetris_core.rules.modes import MODES, Mode
from tetris_model import BoardData
from tetris_play.splits import race_cost, split_marks
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.game_record import Record
from tetris_ui.profile.scores import HighScores, Score, best_first, rules_code
from tetris_ui.profile.store import Count, Stored
from tetris_ui.profile.table import Table

KEPT = 500  # of each table, and its best besides
LEAST_PIECES = 30  # of a game that was given up


class GameResult(Score, omit_defaults=True):
    finished: bool  # whether it reached the mode's goal; in versus, whether it was won
    attack: Count = 0
    finesse: tuple[Count, Count, Count] = (0, 0, 0)  # as in a FinesseTally
    splits: dict[int, Count] = msgspec.field(default_factory=dict)

    @classmethod
    def of_game(cls, model: BoardData, record: Record, finesse: FinesseTally) -> Self:
        return cls(
            **msgspec.structs.asdict(Score.of(model, record)),
            finished=model.ending == Ending.FINISHED,
            attack=model.attack,
            finesse=(finesse.pieces, finesse.presses, finesse.faults),
        )

    @property
    def game_mode(self) -> Mode:
        return MODES[self.mode]

    @property
    def counts(self) -> bool:
        """Whether its time, pieces or points can be set beside those of other games."""
        return self.finished or not (self.game_mode.is_race or self.game_mode.time_limit_ms)


class _HistoryFile(Stored):
    games: list[GameResult]


def _from_score(score: Score) -> GameResult:
    """The result that a high score implies. Only a finished race has one."""
    mode = MODES[score.mode]
    finished = mode.is_race or 0 < mode.time_limit_ms <= score.time_ms
    return GameResult(**msgspec.structs.asdict(score), finished=finished)


def _best_of(games: Iterable[GameResult]) -> GameResult | None:
    return next(iter(best_first(game for game in games if game.counts)), None)


class History:
    def __init__(self, disk: Disk, scores: HighScores) -> None:
        self._table = Table(disk, "history.json", _HistoryFile, self._from_scores)
        self._scores = scores

    def all(self) -> list[GameResult]:
        return self._table.read().games

    def best_splits(self, rules: Rules) -> dict[int, int]:
        """The splits of the user's best race without help, by mark. One from the scores has only its last."""
        table = (rules.mode, rules_code(rules), "played")
        races = self.all() if rules.game_mode.is_race else []
        best = _best_of(game for game in races if game.table == table)
        if best is None:
            return {}
        return best.splits | {split_marks(rules)[-1]: race_cost(rules, best.pieces, best.time_ms)}

    def add(self, result: GameResult) -> None:
        def edit(file: _HistoryFile) -> _HistoryFile:
            # A result that waited for the disk may be there already, from its high score.
            games = [game for game in file.games if game.game != result.game or game.score != result.score]
            games.append(result)
            table = [game for game in games if game.table == result.table]
            forgotten = {game.game for game in table[:-KEPT]}
            if best := _best_of(table):
                forgotten.discard(best.game)
            return _HistoryFile([game for game in games if game.game not in forgotten])

        self._table.change(edit)

    def _from_scores(self) -> _HistoryFile:
        """The high scores as a history. They stand for the games of the past until a game is added."""
        # Of one day's games, it is likeliest that the best came last.
        games = map(_from_score, reversed(self._scores.all()))
        return _HistoryFile(sorted(games, key=lambda game: game.date))
