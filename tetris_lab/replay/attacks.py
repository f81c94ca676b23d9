"""Attacks as text: `555@1200+22@1850` is three rows with holes at x = 5, due at 1,200 ms, then two more."""

import re

from tetris_core.errors import InputError
from tetris_core.game.events import Attack
from tetris_core.translation import tr
from tetris_model import MAX_ATTACK

NO_GARBAGE = "none"
_ATTACK = re.compile(rf"([0-9]{{1,{MAX_ATTACK}}})@([0-9]{{1,18}})")


def attacks_text(attacks: tuple[Attack, ...]) -> str:
    return "+".join(f"{''.join(map(str, holes))}@{due_ms}" for holes, due_ms in attacks) or NO_GARBAGE


def parse_attacks(text: str) -> tuple[Attack, ...]:
    if text.lower() == NO_GARBAGE:
        return ()
    attacks = []
    for part in text.split("+"):
        if not (found := _ATTACK.fullmatch(part.strip())):
            raise InputError(
                tr("{text!r} is no attack: write its holes and its time, such as 555@1200", text=part[:30])
            )
        attacks.append(Attack(tuple(map(int, found[1])), int(found[2])))
    return tuple(attacks)
