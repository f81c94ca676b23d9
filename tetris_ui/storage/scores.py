"""High scores: a table for each mode, set of rules and kind of help."""

import datetime
from typing import Any, NamedTuple

from tetris_core.errors import InputError
from tetris_core.game.events import Ending
from tetris_core.rules import MODES, Rules, make_rules
from tetris_ui.storage.game_record import GameRecord
from tetris_ui.storage.store import Store

KEPT = 10


class Score(NamedTuple):
    mode: str
    rules: str
    category: str
    game: str
    score: int
    lines: int
    pieces: int
    time_ms: int
    date: str

    @property
    def is_race(self) -> bool:
        return self.mode in MODES and MODES[self.mode].is_race

    @property
    def table(self) -> tuple[str, str, str]:
        return self.mode, self.rules, self.category


def rules_label(rules: Rules) -> str:
    """The rule set's name, with whatever differs from its defaults."""
    usual = vars(make_rules(rules.name, mode=rules.mode))
    changes = [
        f"{name.replace('_', ' ')} {value}" for name, value in vars(rules).items() if value != usual[name]
    ]
    return ", ".join((rules.name, *changes)).replace(" True", "")


def _parse(data: dict[str, Any]) -> list[Score]:
    scores = [Score(**row) for row in data["scores"]]
    for score in scores:
        if [type(value) for value in score] != list(Score.__annotations__.values()):
            raise InputError(f"a score is malformed: {score}")
    return scores


def _best_first(scores: list[Score]) -> list[Score]:
    return sorted(scores, key=lambda each: each.time_ms if each.is_race else -each.score)


class HighScores:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[Score]:
        return _best_first(self._store.read(_parse) or [])

    def add(self, game: GameRecord) -> int | None:
        """The game's place in its table, if it earned one."""
        model, mode = game.model, game.model.rules.mode
        if (
            not game.ranked
            or not model.score
            or (model.rules.goal.is_race and model.ending != Ending.FINISHED)
        ):
            return None
        result = (
            model.score,
            model.lines,
            model.pieces,
            round(model.time_ms),
            datetime.date.today().isoformat(),
        )
        score = Score(mode, rules_label(model.rules), game.category, game.name, *result)
        with self._store.locked():
            scores = self.all()
            table = _best_first([*(each for each in scores if each.table == score.table), score])[:KEPT]
            if score not in table:
                return None
            others = [each for each in scores if each.table != score.table]
            self._store.write({"scores": [each._asdict() for each in others + table]})
        return table.index(score) + 1
