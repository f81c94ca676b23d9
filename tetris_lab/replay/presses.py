"""A move's presses as text, such as `das_left+cw+hard_drop`."""

from tetris_core.errors import InputError, unknown
from tetris_core.game.movement import Das, Key, Press, Presses
from tetris_core.translation import tr

NOT_KNOWN = "unknown"  # as for a piece that an AI placed
_NO_PRESS = "none"
_PRESSES: dict[str, Press] = {key.value: key for key in Key} | {das.value: das for das in Das}


def presses_text(presses: Presses | None) -> str:
    if presses is None:
        return NOT_KNOWN
    return "+".join(presses) or _NO_PRESS


def parse_presses(text: str) -> Presses | None:
    text = text.lower()
    if text == NOT_KNOWN:
        return None
    if text == _NO_PRESS:
        return ()
    names = [name.strip() for name in text.split("+")]
    for name in names:
        if name not in _PRESSES:
            raise InputError(unknown(tr("key"), name, tuple(_PRESSES)))
    return tuple(_PRESSES[name] for name in names)
