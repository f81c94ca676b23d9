"""How a replay writes the values in its cells: counts, pieces, spins, holes, attacks, presses and gaps."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.game import bitboard
from tetris_core.game.events import Attack
from tetris_core.game.movement import Das, Key, Press, Presses
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.system.decoding import parse_whole
from tetris_core.translation import tr
from tetris_lab.replay.record import Gap
from tetris_model import MAX_ATTACK

NOTHING = "none"  # no garbage, no attack or no press
NOT_KNOWN = "unknown"  # the presses of a piece that an AI placed, for one
HUGE = 1 << 62
_MOST_DIGITS = 20  # of a 64-bit number
SPINS = ("none", "mini", "full")
PIECES = {piece.name: piece for piece in Piece} | {str(piece.value): piece for piece in Piece}
_PRESSES: dict[str, Press] = {key.value: key for key in Key} | {das.value: das for das in Das}
_HOLE_DIGITS = "0123456789abcdef"  # one for each column of the widest well
_ATTACK = re.compile(rf"(?P<holes>\w{{1,{MAX_ATTACK}}})@(?P<due_ms>[0-9]{{1,18}})")
_GAP = re.compile(r"([iotszjl]|unknown)\+(\d+)\+(\d+)\+(\d+)@([0-9a-f]{1,8}(?:\+[0-9a-f]{1,8})*)")


def parse_count(name: str, text: str, lowest: int = 0, highest: int = HUGE) -> int:
    number = int(text) if len(text) <= _MOST_DIGITS and text.isdecimal() else parse_whole(name, text)
    return number if lowest <= number <= highest else whole_number(name, number, lowest, highest)


def parse_piece(text: str) -> Piece:
    name = str(parse_whole("piece", text)) if text[:1].isdigit() else text.upper()
    if name not in PIECES:
        raise InputError(tr("{text!r} is no piece: use I O T S Z J L", text=text[:20]))
    return PIECES[name]


def holes_text(holes: Iterable[int]) -> str:
    """Return a hexadecimal digit for the hole of each row of garbage."""
    return "".join([_HOLE_DIGITS[hole] for hole in holes]) or NOTHING


def parse_holes(text: str, width: int) -> tuple[int, ...]:
    holes = tuple(map(_HOLE_DIGITS[:width].find, text.lower()))
    if -1 in holes:
        last = _HOLE_DIGITS[width - 1]
        raise InputError(tr("a hole is a digit from 0 to {last}, not {text!r}", last=last, text=text[:30]))
    return holes


def attacks_text(attacks: tuple[Attack, ...]) -> str:
    """Return text such as `555@1200+22@1850`: three rows with holes at x = 5, due at 1,200 ms, then two."""
    return "+".join(f"{holes_text(holes)}@{due_ms}" for holes, due_ms in attacks) or NOTHING


def parse_attacks(text: str, width: int) -> tuple[Attack, ...]:
    if text.lower() == NOTHING:
        return ()
    attacks = []
    for part in text.split("+"):
        if not (found := _ATTACK.fullmatch(part.strip())):
            raise InputError(
                tr("{text!r} is no attack: write its holes and its time, such as 555@1200", text=part[:30])
            )
        attacks.append(Attack(parse_holes(found["holes"], width), int(found["due_ms"])))
    return tuple(attacks)


def gap_text(gap: Gap | None, width: int) -> str:
    """Return the preview, pieces, lines and score, and after an @ each column's cells in hexadecimal."""
    if gap is None:
        return NOTHING
    preview = gap.preview.name if gap.preview else NOT_KNOWN
    columns = "+".join(f"{column:x}" for column in bitboard.columns(gap.stack, width))
    return f"{preview}+{gap.pieces}+{gap.lines}+{gap.score}@{columns}"


def parse_gap(text: str, rules: Rules) -> Gap | None:
    if text.lower() == NOTHING:
        return None
    found = _GAP.fullmatch(text.lower())
    columns = [int(column, 16) for column in found[5].split("+")] if found else []
    if not found or len(columns) != rules.width or max(columns) >> rules.height:
        raise InputError(tr("{text!r} is no gap in a well of this size", text=text[:30]))
    stack = bitboard.from_columns(columns)
    if bitboard.full_rows(stack, rules.width):
        raise InputError(tr("the board after a gap cannot have a full row"))
    preview = None if found[1] == NOT_KNOWN else parse_piece(found[1])
    pieces, lines, score = (parse_count("gap", number) for number in found.group(2, 3, 4))
    return Gap(preview, pieces, lines, score, stack)


def presses_text(presses: Presses | None) -> str:
    """Return text such as `das_left+cw+hard_drop`."""
    return NOT_KNOWN if presses is None else "+".join(presses) or NOTHING


@lru_cache(maxsize=1024)  # a game repeats the same few
def parse_presses(text: str) -> Presses | None:
    text = text.lower()
    if text == NOT_KNOWN:
        return None
    names = [] if text == NOTHING else [name.strip() for name in text.split("+")]
    for name in names:
        if name not in _PRESSES:
            raise InputError(unknown(tr("key"), name, tuple(_PRESSES)))
    return tuple(_PRESSES[name] for name in names)
