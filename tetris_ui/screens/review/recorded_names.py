"""Replays and their file names record who played what in English. These word that for the screen."""

import re

from tetris_core.rules.modes import MODES
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.translation import join_clauses, join_phrases, tr, tr_count, translatable
from tetris_play.agents.titles import strategy_title
from tetris_ui.board.scene import clock_text
from tetris_ui.panels.choices import category_titles
from tetris_ui.profile.history import GameResult
from tetris_ui.profile.scores import rules_text

# The first that matches counts. A group called `player` is worded in its turn.
_WORDINGS = {
    r"(?P<player>.+), (?P<count>\d+) of (?P<total>\d+) pieces": translatable(
        "{player}, {count} of {total} pieces"
    ),
    r"human": translatable("human"),
    r"human, with hints from (?P<player>.+)": translatable("human, with hints from {player}"),
    r"AI: (?P<player>.+)": translatable("AI: {player}"),
    r"(?P<strategy>.+) at depth (?P<depth>\d+)": translatable("{strategy}, {depth}-piece plans"),
    r"versus (?P<player>.+)": translatable("versus {player}"),
    r"level (?P<number>\d+)": translatable("level {number}"),
    r"level (?P<number>\d+) \(edited code\)": translatable("level {number} (edited code)"),
    r"level (?P<number>\d+) \(stock code\)": translatable("level {number} (stock code)"),
    r"round (?P<number>\d+)": translatable("round {number}"),
    r"drawn": translatable("drawn"),
    r"unfinished": translatable("unfinished"),
    r"imported": translatable("imported"),
    r"(?P<value>\d+) lines": translatable("{value} lines"),
}
_OWN_WORDINGS = _WORDINGS | {
    r"human": translatable("You"),
    r"human, with hints from (?P<player>.+)": translatable("You, with hints from {player}"),
}
_LONGEST_PART = 200  # anything longer is a user's own text


def _worded(part: str, own: bool = False) -> str:
    for pattern, message in (_OWN_WORDINGS if own else _WORDINGS).items():
        if len(part) <= _LONGEST_PART and (found := re.fullmatch(pattern, part)):
            blanks = found.groupdict()
            if "player" in blanks:
                blanks["player"] = _worded(blanks["player"], own)
            if "strategy" in blanks:
                blanks["strategy"] = strategy_title(blanks["strategy"])
            return tr(message, **blanks)
    return part


def shown_player(player: str, own: bool = False) -> str:
    """Translate a recorded player, if the window named it. In the user's `own` game, the human is "You"."""
    return join_clauses(_worded(part, own) for part in player.split("; ")) or tr("unknown")


def shown_comment(comment: str) -> str:
    """Translate a replay's comment, if an import wrote it."""
    if found := re.fullmatch(r"TETR\.IO, round (?P<number>\d+) of (?P<count>\d+)", comment):
        return tr("TETR.IO, round {number} of {count}", **found.groupdict())
    return comment


def shown_title(title: str, result: GameResult | None = None) -> str:
    """Word a stored replay's title, such as "2026-12-25 17.40.00 sprint, 40 lines, played"."""
    day, time, about = title.split(" ", 2)
    has_outcome = result and result.counts and not about.endswith(("drawn", "unfinished"))
    game = shown_game(about, _outcome(result) if result and has_outcome else "")
    return f"{game} · {day} {time[:5].replace('.', ':')}"


def shown_game(about: str, outcome: str = "") -> str:
    """Word what a title says of its game, such as "nes, start level 18, marathon, 8 lines"."""
    rules = re.match(r"([^,]+(?:, start level \d+)?), ", about)
    named = []
    if rules and about.partition(",")[0] in RULE_SETS:
        named = [rules_text(rules[1])]
        about = about[rules.end() :]
    titles = {name: tr(mode.title) for name, mode in MODES.items()} | category_titles()
    parts = [titles.get(part) or _worded(part) for part in about.split(", ")]
    if outcome:
        parts.insert(2, outcome)
    return join_phrases([*named, *parts])


def _outcome(result: GameResult) -> str:
    if result.game_mode.has_opponent:
        return tr("you won") if result.finished else tr("you lost")
    if result.game_mode.counts_pieces:
        return tr_count("{count:,} piece", "{count:,} pieces", result.pieces)
    if result.game_mode.is_race:
        return clock_text(result.time_ms, 1)
    return tr_count("{count:,} point", "{count:,} points", result.score)
