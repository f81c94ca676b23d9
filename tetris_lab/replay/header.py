"""A game's state as named lines of text: the header of a replay, and the body of a saved game."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from tetris_core.errors import InputError
from tetris_core.game import bitboard, prng
from tetris_core.game.state import GameState
from tetris_core.game.well import Well, board_rows, without_full_rows
from tetris_core.rules import OPTIONS, Rules, make_rules
from tetris_core.rules.garbage import Refill
from tetris_core.rules.options import MAX_CHEESE_ROWS
from tetris_core.rules.pieces import STANDARD_WIDTH, parse_queue, queue_text
from tetris_core.rules.randomizers import ALL_PIECES
from tetris_core.system.decoding import at_line, parse_flag, parse_whole
from tetris_core.text.board import board_from_rows, tallest_stack
from tetris_core.text.seeds import decimal_seed
from tetris_core.translation import tr
from tetris_lab.replay.notation import HUGE, attacks_text, holes_text, parse_attacks, parse_count, parse_holes
from tetris_model import BoardData

FORMAT = 3
_LAST_WITH_OLD_RULES = 2
_COUNTERS = {  # and the highest value of each
    "piece_rng": prng.MASK_64,
    "garbage_rng": prng.MASK_64,
    "bag": ALL_PIECES,
    "garbage_to_come": MAX_CHEESE_ROWS,
    **dict.fromkeys(("pieces", "lines", "score", "attack", "combo", "back_to_back", "hole_streak"), HUGE),
    **dict.fromkeys(("garbage_rows", "attacks_received", "drop_points", "time_ms", "sent"), HUGE),
    **dict.fromkeys(("tetris_lines", "lines_since_tetris", "pieces_since_i"), HUGE),
}
_FIELDS = ("seed", "queue", "hold", "pending", "given_holes", "given_refill", "hold_spent", *_COUNTERS)
_DEFAULTS = {field.name: field.default for field in fields(GameState)}
STATE_KEYS = ("replay_format", "rules", *OPTIONS, "board", *_FIELDS)


class HeaderLine(NamedTuple):
    line: int
    key: str
    value: str


def state_entries(state: GameState, seeded: bool = True) -> list[tuple[str, str]]:
    """Return the keys and values of the state, its format first."""
    rules = state.rules
    entries: list[tuple[str, Any]] = [("replay_format", FORMAT), ("rules", rules.name)]
    for key, option in OPTIONS.items():
        value = getattr(rules, key)
        if value != option.default or (option.has_flag and rules.has_option(key)):
            entries.append((key, int(value) if isinstance(value, bool) else value))
    entries += [("board", row) for row in board_rows(state.cells)]
    if seeded:
        entries += [("seed", decimal_seed(state.seed, rules.source)), ("queue", queue_text(state.queue))]
        entries += [("hold", state.hold.name)] if state.hold else []
        entries += [("pending", attacks_text(state.pending))] if state.pending else []
        for key in ("hold_spent", *_COUNTERS):
            if getattr(state, key) != _DEFAULTS[key]:
                entries.append((key, round(getattr(state, key))))
    elif rules.game_mode.refill:
        entries += [("garbage_rows", state.garbage_rows), ("garbage_to_come", state.garbage_to_come)]
    if not seeded:  # a captured game can start in the middle
        entries += [(key, getattr(state, key)) for key in ("lines", "score") if getattr(state, key)]
    if state.given_holes:
        entries.append(("given_holes", holes_text(state.given_holes)))
    if state.given_refill:
        entries.append(("given_refill", f"{state.given_refill.rows} {state.given_refill.after_clear}"))
    return [(key, str(value)) for key, value in entries]


def stored_state(entries: Iterable[tuple[str, str]], origin: str) -> GameState:
    """Return the state in a saved game, match or mistake. One that names no format is older than format 3."""
    lines = [HeaderLine(line, key, value) for line, (key, value) in enumerate(entries, 1)]
    if not any(line.key == "replay_format" for line in lines):
        lines.append(HeaderLine(0, "replay_format", str(_LAST_WITH_OLD_RULES)))
    return state_from(lines, origin, {})


def state_from(entries: Sequence[HeaderLine], origin: str, defaults: Mapping[str, Any]) -> GameState:
    """Return the state that a header gives. `defaults` are settings of the rules that it may leave out."""
    given: dict[str, HeaderLine] = {}
    for entry in entries:
        if entry.key != "board" and given.setdefault(entry.key, entry) is not entry:
            with at_line(origin, entry.line):
                raise InputError(tr("{key} is given twice; remove one", key=entry.key))
    rules = _rules_from(given, origin, defaults)
    if "replay_format" in given and format_in(given["replay_format"], origin) <= _LAST_WITH_OLD_RULES:
        rules = _with_old_rules(rules, given)
    rows = [(entry.line, "".join(entry.value.upper().split())) for entry in entries if entry.key == "board"]
    cells = without_full_rows(board_from_rows(rows, tallest_stack(rules), origin, rules.width))
    state = GameState.new(rules, 0, Well(cells))
    for key in _FIELDS:
        if key in given:
            with at_line(origin, given[key].line):
                state = replace(state, **{key: _parse_field(key, given[key].value, rules)})
            if key == "seed":  # it comes first, so the generators' own lines can still follow
                state = GameState.new(rules, state.seed, state.well)
    if rules.game_mode.garbage_to_dig and "garbage_rows" not in given:
        return _with_garbage(state, given)
    return state


def format_in(entry: HeaderLine, origin: str) -> int:
    """Return the number in a `replay_format` line, unless it is too new."""
    with at_line(origin, entry.line):
        if (number := parse_whole(entry.key, entry.value)) > FORMAT:
            raise InputError(
                tr(
                    "format {value} is newer than this program reads ({format}); upgrade Tetris AI",
                    value=entry.value,
                    format=FORMAT,
                )
            )
    return number


def _with_old_rules(rules: Rules, given: Mapping[str, HeaderLine]) -> Rules:
    """Migrate formats 1 and 2: name what they were played by, where it can matter."""
    old = {
        "width": STANDARD_WIDTH,
        "attack_table": "flat-perfect-clear" if rules.rule_set.attack else None,
        "rotation_system": "srs-up-right-left" if rules.half_turns and rules.rule_set.steered else None,
    }
    return make_rules(rules, **{key: value for key, value in old.items() if key not in given})


def _with_garbage(state: GameState, given: Mapping[str, HeaderLine]) -> GameState:
    """Fill in the garbage of a typed header, which leaves out how many rows are garbage."""
    rules = state.rules
    if not state.well.stack and "garbage_rng" not in given:
        dug = BoardData(rules, state.seed).state
        state = replace(state, well=dug.well, garbage_rng=dug.garbage_rng)
    rows = bitboard.stack_height(state.well.stack)
    if rules.game_mode.refill and "garbage_to_come" not in given:
        state = replace(state, garbage_to_come=max(0, rules.cheese_rows - rows))
    return replace(state, garbage_rows=rows)


def _rules_from(given: Mapping[str, HeaderLine], origin: str, defaults: Mapping[str, Any]) -> Rules:
    settings = {"rules": "research"} | {key: value for key, value in defaults.items() if value is not None}
    rules = make_rules(**settings)
    for key in ("rules", *OPTIONS):
        if key in given:
            line, _, text = given[key]
            kind = type(OPTIONS[key].default) if key in OPTIONS else str
            parse = parse_flag if kind is bool else parse_whole
            with at_line(origin, line):
                settings[key] = text.lower() if kind is str else parse(key, text)
                rules = make_rules(**settings)  # after each line, so that an error names the right one
    return rules


def _parse_field(key: str, text: str, rules: Rules) -> Any:
    if key in ("given_holes", "given_refill", "garbage_to_come") and not rules.game_mode.refill:
        raise InputError(tr("{key} belongs to a cheese race only", key=key))
    match key:
        case "seed":
            return prng.check_seed(parse_whole(key, text))
        case "queue":
            return parse_queue(text)
        case "pending":
            return parse_attacks(text, rules.width)
        case "hold_spent":
            return parse_flag(key, text)
        case "hold":
            pieces = parse_queue(text)
            if len(pieces) > rules.rule_set.has_hold:
                raise InputError(tr("hold takes one piece, and exists only under modern rules"))
            return pieces[0] if pieces else None
        case "given_holes":
            if not 0 < len(text) <= MAX_CHEESE_ROWS:
                raise InputError(
                    tr("given_holes takes a digit for each row, and {most} at most", most=MAX_CHEESE_ROWS)
                )
            return parse_holes(text, rules.width)
        case "given_refill":
            if len(text.split()) != len(Refill._fields):
                raise InputError(tr("given_refill takes two numbers of rows, such as 9 4"))
            return Refill(*(parse_count(key, word, 1, rules.height - 2) for word in text.split()))
    return parse_count(key, text, int(key == "bag"), _COUNTERS[key])
