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
            stored = self._store.read(Settings.from_json)
            content = self._merged(stored, settings) if stored else settings.to_json()
            if stored is None or self._has_new_player(settings):
                content["player"] = self._with_network_kept(settings).to_json()["player"]
            self._store.write(content)
        self._known = settings

    def _has_new_player(self, settings: Settings) -> bool:
        new_network = settings.player.strategy.network != self._known.player.strategy.network
        return new_network or settings.to_json()["player"] != self._known.to_json()["player"]

    def _merged(self, stored: Settings, settings: Settings) -> dict[str, Any]:
        theirs = stored.to_json()
        before = self._known.to_json()
        ours = settings.to_json()
        merged = theirs | changes(before, ours)
        entry_by_entry = {name: theirs[name] | changes(before[name], ours[name]) for name in _TABLES}
        try:
            check_bindings(entry_by_entry["keys"])
        except InputError:  # the two windows have given one key to different actions
            del entry_by_entry["keys"]
        kept = "kept_strategies"
        others = [each for each in theirs[kept] if each not in (*before[kept], *ours[kept])]
        return merged | entry_by_entry | {kept: [*others, *ours[kept]]}

    def _with_network_kept(self, settings: Settings) -> Settings:
        """The settings with a copy of the player's network, so that they outlive the user's file."""
        strategy = settings.player.strategy
        if not strategy.network:
            return settings
        digest = hashlib.sha256(strategy.network.data).hexdigest()[
            :12
        ]  # a kept strategy may name an older copy
        copy = self._store.path.with_name(f"settings-network-{digest}.npz")
        write_atomically(copy, strategy.network.data)
        strategy = replace(strategy, network=replace(strategy.network, path=str(copy)))
        return replace(settings, player=replace(settings.player, strategy=strategy))
