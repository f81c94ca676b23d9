"""The settings on disk. A window writes only those that it has changed, so two never undo each other's."""

import hashlib
from dataclasses import replace
from functools import partial
from typing import Any

from tetris_core.errors import InputError
from tetris_core.system.files import write_atomically
from tetris_ui.input.bindings import check_bindings
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.settings import FORMAT, Settings
from tetris_ui.profile.store import Store, changes, config_folder

_TABLES = ("handling", "keys")  # whose entries are settings of their own


class SettingsFile:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._store = Store(config_folder() / "settings.json", FORMAT, disk.report)
        self._known = Settings()  # as this window last read or wrote them

    def load(self) -> Settings:
        self._known = self._store.read(partial(Settings.from_json, report=self._disk.report)) or Settings()
        return self._known

    def save(self, settings: Settings) -> None:
        self._disk.write(self, partial(self._write, settings))

    def _write(self, settings: Settings) -> None:
        with self._store.locked():
            found = self._store.read(lambda data, version: (data, Settings.from_json(data, version)))
            data, stored = found or ({}, self._known)
            before = self._known.to_json()
            ours = settings.to_json()
            content = _merged(stored.to_json(), before, ours)
            new_network = settings.player.strategy.network != self._known.player.strategy.network
            if not found or new_network or ours["player"] != before["player"]:
                content["player"] = self._with_network_kept(settings).to_json()["player"]
            for name, table in data.items():  # keys that this version does not know stay in the file
                if name not in content:
                    content[name] = table
                elif isinstance(table, dict):
                    content[name] = table | content[name]
            self._store.write(content)
        self._known = settings

    def _with_network_kept(self, settings: Settings) -> Settings:
        """The settings with a copy of the player's network, so that they outlive the user's file."""
        strategy = settings.player.strategy
        if not strategy.network:
            return settings
        # Named by its content, since a kept strategy may name an older copy.
        digest = hashlib.sha256(strategy.network.data).hexdigest()[:12]
        copy = self._store.path.with_name(f"settings-network-{digest}.npz")
        write_atomically(copy, strategy.network.data)
        strategy = replace(strategy, network=replace(strategy.network, path=str(copy)))
        return replace(settings, player=replace(settings.player, strategy=strategy))


def _merged(theirs: dict[str, Any], before: dict[str, Any], ours: dict[str, Any]) -> dict[str, Any]:
    """The stored settings, with this window's changes since `before` laid over them."""
    entry_by_entry = {name: theirs[name] | changes(before[name], ours[name]) for name in _TABLES}
    try:
        check_bindings(entry_by_entry["keys"])
    except InputError:  # the two windows have given one key to different actions
        del entry_by_entry["keys"]
    kept = "kept_strategies"
    others = [each for each in theirs[kept] if each not in (*before[kept], *ours[kept])]
    return theirs | changes(before, ours) | entry_by_entry | {kept: [*others, *ours[kept]]}
