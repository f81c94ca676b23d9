"""Seeds as people type them. One spelling is one game, in the window and in the lab."""

import re

from tetris_core.errors import InputError
from tetris_core.game.prng import GYM_SEEDS, check_seed
from tetris_core.rules import Rules
from tetris_core.rules.randomizers import RANDOMIZERS
from tetris_core.system.decoding import normalized, parse_whole
from tetris_core.translation import tr

_GYM_DIGITS = 6


def parse_seed(text: str, rules: Rules) -> int:
    """Read a typed seed. For the NES randomiser six digits are hexadecimal, as TetrisGYM shows them."""
    typed = normalized(text).strip()
    if not rules.randomizer.has_register:
        return check_seed(parse_whole(tr("seed"), typed))
    if digits := re.fullmatch("(?i)(?:0x)?([0-9a-f]{6})", typed):
        if (seed := int(digits[1], 16)) not in GYM_SEEDS:
            raise InputError(tr("a TetrisGYM seed is from 000200 to FFFFFF, not {text}", text=digits[1]))
        return seed
    if not typed.isdecimal():
        raise InputError(
            tr("a seed is six hex digits (0–9 and A–F) or a whole number, not {text!r}", text=text[:30])
        )
    return check_seed(parse_whole(tr("seed"), typed))


def decimal_seed(seed: int, source: str) -> str:
    """Write a seed in decimal, with a 0 before it where `parse_seed` would take it for hexadecimal."""
    text = str(seed)
    return f"0{text}" if len(text) == _GYM_DIGITS and RANDOMIZERS[source].has_register else text
