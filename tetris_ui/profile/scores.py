"""High scores: a table for each mode, set of rules and kind of help."""

import datetime
import re
from collections.abc import Iterable
from typing import Self, TypeVar

from tetris_core.errors import InputError, unknown
from tetris_core.game.events import Ending
from tetris_core.rules import HANDS_OPTIONS, OPTIONS, Rules
from tetris_core.rules.modes import MODES
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.translation import join_phrases, tr, translatable
from tetris_model import BoardData
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.game_record import Category, GameRecord, Record, new_game_rules
from tetris_ui.profile.store import Count, Stored
from tetris_ui.profile.table import Table

KEPT = 10
_OFF = translatable("off")
SHORT_LABELS = {  # in the order of the New game dialog. Any other option follows, labelled by its help
    "height": translatable("Height"),
    "width": translatable("Width"),
    "previews": translatable("Previews"),
    "source": translatable("Randomiser"),
    "half_turns": translatable("Half turns"),
    "garbage_every": translatable("Garbage interval"),
    "cheese_rows": translatable("Garbage rows"),
    "sprint_lines": translatable("Lines"),
    "start_level": translatable("Start level"),
    "double_speed": translatable("Double speed at level 39"),
    "line_cap": translatable("Line cap"),
    "tap_hz": translatable("Taps a second"),
    "reaction_frames": translatable("Reaction frames"),
}


class _TetrisLines(Stored, kw_only=True, omit_defaults=True):
    tetris_lines: Count | None = None  # only in a game of frames


class Score(_TetrisLines):
    """One high score. Its first three fields name its table, by codes that are the same in every language."""

    mode: str
    rules: str  # see `rules_code`
    category: Category
    game: str  # its name, which ends that of its replay's file
    score: Count
    lines: Count
    pieces: Count
    time_ms: Count
    date: str

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise InputError(unknown(tr("mode"), self.mode, tuple(MODES)))

    @classmethod
    def of(cls, model: BoardData, record: Record) -> Self:
        return cls(
            mode=model.rules.mode,
            rules=rules_code(model.rules, record.category),
            category=record.category,
            game=record.name,
            score=model.score,
            lines=model.lines,
            pieces=model.pieces,
            time_ms=round(model.time_ms),
            date=datetime.date.today().isoformat(),
            tetris_lines=model.state.tetris_lines if model.rules.rule_set.frames else None,
        )

    @property
    def table(self) -> tuple[str, str, str]:
        return self.mode, self.rules, self.category


Result = TypeVar("Result", bound=Score)


class _ScoresFile(Stored):
    scores: list[Score]


def rules_code(rules: Rules, category: Category = "played") -> str:
    """The rule set's name and whatever differs from its defaults, such as "modern, height 10".

    The AI's hands count only in a game that the AI has played in.
    """
    own = new_game_rules(rules).own_options()
    if category != "ai":
        own = {name: value for name, value in own.items() if name not in HANDS_OPTIONS}
    if rules.garbage_every != Rules.garbage_every:  # stored scores have it in their key, in every mode
        own["garbage_every"] = rules.garbage_every
    parts = [rules.name]
    for name in filter(own.__contains__, OPTIONS):
        setting = name.replace("_", " ")
        value = _OFF if own[name] is False else own[name]
        parts.append(setting if value is True else f"{setting} {value}")
    return ", ".join(parts)


def rules_text(code: str) -> str:
    """A `rules_code` in the user's language."""
    name, *parts = code.split(", ")
    if name in RULE_SETS and RULE_SETS[name].frames and "start level" not in code:  # players always name it
        parts.insert(0, f"start level {Rules.start_level}")
    for option in OPTIONS:
        label = option_label(option).lower()
        parts = [re.sub(rf"^{option.replace('_', ' ')}\b", label, part) for part in parts]
    parts = [re.sub(rf"\b{_OFF}$", tr(_OFF), part) for part in parts]
    return join_phrases([tr(RULE_SETS[name].title) if name in RULE_SETS else name, *parts])


def option_label(name: str) -> str:
    return tr(SHORT_LABELS[name]) if name in SHORT_LABELS else tr(OPTIONS[name].help)


def best_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=_rank)


def _rank(result: Score) -> tuple[int, ...]:
    mode = MODES[result.mode]
    if not mode.is_race:
        return (-result.score,)
    return (result.pieces, result.time_ms) if mode.counts_pieces else (result.time_ms,)


class HighScores:
    def __init__(self, disk: Disk) -> None:
        self._table = Table(disk, "scores.json", _ScoresFile, lambda: _ScoresFile([]))

    def all(self) -> list[Score]:
        return best_first(self._table.read().scores)

    def add(self, game: GameRecord) -> int | None:
        """Enter the game in its table, and return its place, if it earns one."""
        model = game.model
        unfinished_race = model.rules.game_mode.is_race and model.ending != Ending.FINISHED
        if not game.ranked or not model.score or unfinished_race:
            return None
        score = Score.of(model, game)

        def table_in(file: _ScoresFile) -> list[Score]:
            return best_first([*(each for each in file.scores if each.table == score.table), score])[:KEPT]

        def edit(file: _ScoresFile) -> _ScoresFile:
            return _ScoresFile([each for each in file.scores if each.table != score.table] + table_in(file))

        table = table_in(self._table.read())
        if score not in table:
            return None
        self._table.change(edit)
        return table.index(score) + 1
