"""Reads the seed of a new game, from the dialog or a flag."""

import re

from tetris_core.errors import InputError
from tetris_core.game.prng import GYM_SEEDS, check_seed
from tetris_core.rules import Rules
from tetris_core.system.decoding import normalized, parse_whole
from tetris_core.translation import tr


def parse_seed(text: str, rules: Rules) -> int:
    """Read a typed seed. For the NES randomiser six digits are hexadecimal, as TetrisGYM shows them."""
    digits = re.fullmatch("(?i)(?:0x)?([0-9a-f]{6})", normalized(text).strip())
    if rules.randomizer.has_register and not (digits or normalized(text).strip().isdecimal()):
        raise InputError(
            tr("a seed is six hex digits (0–9 and A–F) or a whole number, not {text!r}", text=text[:30])
        )
    if not (digits and rules.randomizer.has_register):
        return check_seed(parse_whole(tr("seed"), text))
    if (seed := int(digits[1], 16)) not in GYM_SEEDS:
        raise InputError(tr("a TetrisGYM seed is from 000200 to FFFFFF, not {text}", text=digits[1]))
    return seed
