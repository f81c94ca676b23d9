"""A game's state as named lines of text: the header of a replay, and the body of a saved game."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from tetris_core.errors import InputError, whole_number
from tetris_core.game import bitboard, randomizer
from tetris_core.game.pieces import ROWS, parse_queue, queue_text
from tetris_core.game.state import GameState
from tetris_core.game.well import EMPTY, Well, board_rows, stack_of
from tetris_core.rules import Rules, make_rules
from tetris_core.text.board import board_from_rows
from tetris_core.text.decoding import parse_flag, parse_whole
from tetris_core.translation import tr
from tetris_lab.places import at_line
from tetris_lab.replay.attacks import attacks_text, parse_attacks
from tetris_model import BoardData

_RULE_NUMBERS = ("height", "previews", "garbage_every")
_RULE_WORDS = ("mode", "source")
_FLAGS = ("hold_spent", "back_to_back")
_HUGE = 1 << 62
_COUNTERS = {
    "piece_rng": randomizer.MASK_64,
    "garbage_rng": randomizer.MASK_64,
    "bag": randomizer.ALL_PIECES,
    "garbage_rows": _HUGE,
    **dict.fromkeys(("pieces", "lines", "score", "attack", "combo", "hole_streak"), _HUGE),
    "attacks_received": _HUGE,
    **dict.fromkeys(("drop_points", "time_ms"), _HUGE),
}
_DEFAULTS = {field.name: field.default for field in fields(GameState)}
STATE_KEYS = (
    "rules",
    *_RULE_WORDS,
    *_RULE_NUMBERS,
    "half_turns",
    "seed",
    "board",
    "queue",
    "hold",
    "pending",
    *_FLAGS,
    *_COUNTERS,
)


class HeaderLine(NamedTuple):
    line: int
    key: str
    value: str


def state_entries(state: GameState, seeded: bool = True) -> list[tuple[str, str]]:
    rules = state.rules
    entries: list[tuple[str, Any]] = [("rules", rules.name)]
    entries += [(key, getattr(rules, key)) for key in (*_RULE_WORDS, *_RULE_NUMBERS)]
    entries.append(("half_turns", int(rules.half_turns)))
    entries += [("board", row) for row in board_rows(state.cells)]
    if seeded:
        entries += [("seed", state.seed), ("queue", queue_text(state.queue))]
        entries += [("hold", state.hold.name)] if state.hold else []
        entries += [("pending", attacks_text(state.pending))] if state.pending else []
        for key in (*_FLAGS, *_COUNTERS):
            if getattr(state, key) != _DEFAULTS[key]:
                entries.append((key, round(getattr(state, key))))
    return [(key, str(value)) for key, value in entries]


def state_from(entries: Sequence[HeaderLine], origin: str, defaults: Mapping[str, Any]) -> GameState:
    """`defaults` are settings of the rules, for a header that leaves them out."""
    given: dict[str, HeaderLine] = {}
    for entry in entries:
        if entry.key != "board" and given.setdefault(entry.key, entry) is not entry:
            with at_line(origin, entry.line):
                raise InputError(tr("{key} is given twice; remove one", key=entry.key))
    rules = _rules_from(given, origin, defaults)
    rows = [(entry.line, "".join(entry.value.upper().split())) for entry in entries if entry.key == "board"]
    cells = board_from_rows(rows, ROWS if rules.traits.steered else rules.height, origin)
    state = GameState.new(rules, 0, Well(cells))
    for key in ("seed", "queue", "hold", "pending", *_FLAGS, *_COUNTERS):
        if key in given:
            with at_line(origin, given[key].line):
                state = replace(state, **_parse_field(key, given[key].value, rules))
    if rules.goal.garbage_to_dig and "garbage_rows" not in given:
        if cells == EMPTY and "garbage_rng" not in given:
            dug = BoardData(rules, state.seed).state
            return replace(state, well=dug.well, garbage_rng=dug.garbage_rng, garbage_rows=dug.garbage_rows)
        return replace(state, garbage_rows=max(bitboard.heights(stack_of(cells))))
    return state


def _rules_from(given: Mapping[str, HeaderLine], origin: str, defaults: Mapping[str, Any]) -> Rules:
    settings = {"rules": "research"} | {key: value for key, value in defaults.items() if value is not None}
    rules = make_rules(**settings)
    for key in ("rules", *_RULE_NUMBERS, *_RULE_WORDS, "half_turns"):
        if key in given:
            line, _, text = given[key]
            with at_line(origin, line):
                parse: Any = parse_whole if key in _RULE_NUMBERS else parse_flag
                settings[key] = text.lower() if key in ("rules", *_RULE_WORDS) else parse(key, text)
                rules = make_rules(**settings)
    return rules


def _parse_field(key: str, text: str, rules: Rules) -> dict[str, Any]:
    if key == "seed":
        seed = randomizer.check_seed(parse_whole(key, text))
        return {key: seed, "piece_rng": seed, "garbage_rng": randomizer.garbage_seed(seed)}
    if key == "queue":
        return {key: parse_queue(text)}
    if key == "pending":
        return {key: parse_attacks(text)}
    if key == "hold":
        pieces = parse_queue(text)
        if len(pieces) > rules.traits.has_hold:
            raise InputError(tr("hold takes one piece, and exists only under modern rules"))
        return {key: pieces[0] if pieces else None}
    if key in _FLAGS:
        return {key: parse_flag(key, text)}
    return {key: whole_number(key, parse_whole(key, text), int(key == "bag"), _COUNTERS[key])}
