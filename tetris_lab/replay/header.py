"""A game's state as named lines of text: the header of a replay, and the body of a saved game."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from tetris_core.errors import InputError, whole_number
from tetris_core.game import bitboard, prng
from tetris_core.game.state import GameState
from tetris_core.game.well import EMPTY, Well, board_rows, stack_of, without_full_rows
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.garbage import Refill
from tetris_core.rules.options import MAX_CHEESE_ROWS
from tetris_core.rules.pieces import parse_queue, queue_text
from tetris_core.rules.randomizers import ALL_PIECES
from tetris_core.system.decoding import parse_flag, parse_whole
from tetris_core.text.board import board_from_rows, tallest_stack
from tetris_core.translation import tr
from tetris_lab.error_location import at_line
from tetris_lab.replay.attacks import attacks_text, parse_attacks
from tetris_model import BoardData

_LENGTHS = ("cheese_rows", "sprint_lines")
_RULE_NUMBERS = ("height", "previews", "garbage_every", *_LENGTHS)
_RULE_WORDS = ("mode", "source")
_FLAGS = ("hold_spent", "back_to_back")
_HUGE = 1 << 62
_COUNTERS = {
    "piece_rng": prng.MASK_64,
    "garbage_rng": prng.MASK_64,
    "bag": ALL_PIECES,
    "garbage_rows": _HUGE,
    "garbage_to_come": MAX_CHEESE_ROWS,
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
    "given_holes",
    "given_refill",
    *_FLAGS,
    *_COUNTERS,
)


class HeaderLine(NamedTuple):
    line: int
    key: str
    value: str


def length_entries(rules: Rules) -> list[tuple[str, int]]:
    """The length of a race that format 1 does not know."""
    if rules.game_mode.refill:
        return [("cheese_rows", rules.cheese_rows)]
    if rules.game_mode.lines and rules.sprint_lines != Rules.sprint_lines:
        return [("sprint_lines", rules.sprint_lines)]
    return []


def state_entries(state: GameState, seeded: bool = True) -> list[tuple[str, str]]:
    rules = state.rules
    entries: list[tuple[str, Any]] = [("rules", rules.name)]
    entries += [(key, getattr(rules, key)) for key in (*_RULE_WORDS, *_RULE_NUMBERS) if key not in _LENGTHS]
    entries += length_entries(rules)
    entries.append(("half_turns", int(rules.half_turns)))
    entries += [("board", row) for row in board_rows(state.cells)]
    if seeded:
        entries += [("seed", state.seed), ("queue", queue_text(state.queue))]
        entries += [("hold", state.hold.name)] if state.hold else []
        entries += [("pending", attacks_text(state.pending))] if state.pending else []
        for key in (*_FLAGS, *_COUNTERS):
            if getattr(state, key) != _DEFAULTS[key]:
                entries.append((key, round(getattr(state, key))))
    elif rules.game_mode.refill:
        entries += [("garbage_rows", state.garbage_rows), ("garbage_to_come", state.garbage_to_come)]
    if state.given_holes:
        entries.append(("given_holes", "".join(map(str, state.given_holes))))
    if state.given_refill:
        entries.append(("given_refill", f"{state.given_refill.rows} {state.given_refill.after_clear}"))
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
    cells = without_full_rows(board_from_rows(rows, tallest_stack(rules), origin))
    state = GameState.new(rules, 0, Well(cells))
    for key in ("seed", "queue", "hold", "pending", "given_holes", "given_refill", *_FLAGS, *_COUNTERS):
        if key in given:
            with at_line(origin, given[key].line):
                state = replace(state, **_parse_field(key, given[key].value, rules))
    if rules.game_mode.garbage_to_dig and "garbage_rows" not in given:
        return _with_garbage(state, given)
    return state


def _with_garbage(state: GameState, given: Mapping[str, HeaderLine]) -> GameState:
    """For a typed header, which leaves out how many rows are garbage."""
    rules = state.rules
    if state.cells == EMPTY and "garbage_rng" not in given:
        dug = BoardData(rules, state.seed).state
        state = replace(state, well=dug.well, garbage_rng=dug.garbage_rng)
    rows = bitboard.stack_height(stack_of(state.cells))
    if rules.game_mode.refill and "garbage_to_come" not in given:
        state = replace(state, garbage_to_come=max(0, rules.cheese_rows - rows))
    return replace(state, garbage_rows=rows)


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
        seed = prng.check_seed(parse_whole(key, text))
        return {key: seed, "piece_rng": seed, "garbage_rng": prng.garbage_seed(seed)}
    if key == "queue":
        return {key: parse_queue(text)}
    if key == "pending":
        return {key: parse_attacks(text)}
    if key in ("given_holes", "given_refill", "garbage_to_come") and not rules.game_mode.refill:
        raise InputError(tr("{key} belongs to a cheese race only", key=key))
    if key == "given_holes":
        if not re.fullmatch(rf"[0-9]{{1,{MAX_CHEESE_ROWS}}}", text):
            raise InputError(
                tr("given_holes takes a digit for each row, and {most} at most", most=MAX_CHEESE_ROWS)
            )
        return {key: tuple(map(int, text))}
    if key == "given_refill":
        return {key: _parse_refill(text, rules)}
    if key == "hold":
        pieces = parse_queue(text)
        if len(pieces) > rules.rule_set.has_hold:
            raise InputError(tr("hold takes one piece, and exists only under modern rules"))
        return {key: pieces[0] if pieces else None}
    if key in _FLAGS:
        return {key: parse_flag(key, text)}
    return {key: whole_number(key, parse_whole(key, text), int(key == "bag"), _COUNTERS[key])}


def _parse_refill(text: str, rules: Rules) -> Refill:
    words = text.split()
    if len(words) != len(Refill._fields):
        raise InputError(tr("given_refill takes two numbers of rows, such as 9 4"))
    rows = (
        whole_number("given_refill", parse_whole("given_refill", word), 1, rules.height - 2) for word in words
    )
    return Refill(*rows)
