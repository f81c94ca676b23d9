"""The openers on offer, the user's own among them, and what was last chosen. It is kept between runs."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any, Literal

import msgspec

from tetris_lab.openers.reading import bundled_openers
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.store import Stored, changes
from tetris_ui.profile.table import Table

_FIRST_OPENER = "tki"
_OWN = "own:"  # starts the key of one of the user's, so that no bundled one can have it


class Choices(msgspec.Struct):
    opener: str = _FIRST_OPENER
    side: Literal["either", "drawn", "mirror"] = "either"
    outline: bool = True
    numbers: bool = False
    skip_bags: bool = True


class _ShelfFile(Stored):
    choices: dict[str, Any]  # loosely, so that an unknown choice costs no opener
    own: dict[str, str]  # the text of each, by its name


def _free_name(name: str, text: str, own: Mapping[str, str]) -> str:
    """The name, or if another opener has that, one such as "tki (2).toml"."""
    suffix = PurePath(name).suffix
    free = name
    number = 1
    while own.get(free, text) != text:
        number += 1
        free = f"{name.removesuffix(suffix)} ({number}){suffix}"
    return free


class OpenerShelf:
    def __init__(self, disk: Disk) -> None:
        self._table = Table(disk, "openers.json", _ShelfFile, lambda: _ShelfFile({}, {}))
        stored = self._table.read()
        self.choices = Choices()
        with suppress(msgspec.ValidationError):
            self.choices = msgspec.convert(stored.choices, Choices)
        self._known_choices = msgspec.structs.asdict(self.choices)
        self._texts = dict(stored.own)

    @property
    def titles(self) -> Mapping[str, str]:
        """The openers' titles by key. The user's own are read only when chosen."""
        bundled = {key: opener.title for key, opener in bundled_openers().items()}
        return bundled | {_OWN + name: name for name in self._texts}

    def is_own(self, key: str) -> bool:
        return key.startswith(_OWN)

    def text_of(self, key: str) -> str:
        return self._texts[key.removeprefix(_OWN)]

    def add(self, text: str, name: str) -> str:
        """Store an opener beside any other of that name, and return its key."""
        self._texts |= self._table.read().own
        name = _free_name(name, text, self._texts)
        self._texts[name] = text
        self._save(lambda own: own | {_free_name(name, text, own): text})
        return _OWN + name

    def remove(self, key: str) -> None:
        removed = key.removeprefix(_OWN)
        del self._texts[removed]
        self._save(lambda own: {name: text for name, text in own.items() if name != removed})

    def save_choices(self) -> None:
        self._save(lambda own: own)

    def _save(self, edit: Callable[[dict[str, str]], dict[str, str]]) -> None:
        """Store the choices and an edit of the openers. What another window has changed stays so."""
        choices = msgspec.structs.asdict(self.choices)
        changed = changes(self._known_choices, choices)
        self._known_choices = choices
        self._table.change(lambda file: _ShelfFile(choices | file.choices | changed, edit(file.own)))
