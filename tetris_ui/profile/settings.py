"""The user's settings. A window writes only those that it has changed, so two never undo each other's."""

import hashlib
import math
import tomllib
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Annotated, Any, Literal, Self, get_type_hints

import msgspec
import tomli_w
from msgspec import Meta

from tetris_core.errors import InputError, unknown
from tetris_core.explain.names import listed
from tetris_core.rules import FRAME_OPTIONS, Rules, make_rules
from tetris_core.strategy.limits import DEFAULT_DEPTH
from tetris_core.strategy.reading import load_strategy, parse_strategy
from tetris_core.strategy.value import Strategy, feature_names
from tetris_core.system.files import write_atomically
from tetris_core.translation import tr
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.titles import EDITED
from tetris_play.commentary import LINGER, Pace
from tetris_play.controllers.human import Handling
from tetris_ui.common.theme import THEMES
from tetris_ui.input.bindings import DEFAULT_BINDINGS, Bindings, check_bindings
from tetris_ui.input.buttons import DEFAULT_BUTTONS, check_buttons
from tetris_ui.profile.disk import Disk, Report
from tetris_ui.profile.store import FrozenStored, Store, changes, config_folder
from tetris_ui.sound.speaker import FULL_VOLUME

_TABLES = ("handling", "keys", "buttons")  # whose entries are settings of their own
FORMAT = 2
_NAMED_SPEEDS = {"step": 0.0, "turbo": math.inf}  # JSON has no infinity
_FORMAT_1_SPEEDS = ("step", 0.5, 1, 2, 3, 5, 8, 15, 30, 60, "turbo")

ClearMark = Literal["never", "unranked", "always"]  # when Play marks a perfect clear
Language = Literal["", "en", "zh_CN"]  # "" is the system's


class KeptStrategy(FrozenStored, frozen=True):
    """Weights that may exist nowhere else, kept while another AI is chosen."""

    name: str
    toml: str

    @classmethod
    def of(cls, strategy: Strategy) -> Self:
        return cls(strategy.name, strategy.to_toml())


class _StoredPlayer(msgspec.Struct):
    depth: int
    straight_only: bool
    beam: int
    budget_ms: int
    strategy: str  # as TOML


class _Format1Speed(msgspec.Struct):
    """Format 1 stored the place of the speed slider."""

    speed: Annotated[int, Meta(ge=0, lt=len(_FORMAT_1_SPEEDS))] = _FORMAT_1_SPEEDS.index(3)


@dataclass
class Settings:
    keys: Bindings = field(default_factory=lambda: dict(DEFAULT_BINDINGS))
    buttons: Bindings = field(default_factory=lambda: dict(DEFAULT_BUTTONS))  # of a gamepad
    handling: Handling = field(default_factory=Handling)
    theme: str = "dark"
    colour_blind: bool = False
    reduce_motion: bool = False
    rules: Rules = field(default_factory=lambda: make_rules("modern"))
    frame_rules: Rules = field(default_factory=lambda: make_rules("nes"))  # the last with frames
    versus_rules: str = "modern"  # the name of a rule set
    drill_rules: str = "modern"
    half_turns: bool = False  # the choice for rule sets that lack them, kept while Play's has them anyway
    player: AgentConfig = field(default_factory=lambda: AgentConfig(load_strategy(), DEFAULT_DEPTH))
    speed: Pace = LINGER  # or the AI's pieces a second: 0 for a step at a time, and infinity for turbo
    hint: bool = False
    position_hint: bool = True  # whether the Position view shows the best move
    show_all: bool = False
    geometry: Annotated[str, Meta(pattern=r"^([0-9a-fA-F]{2})*$")] = ""  # Qt's own bytes, in hex
    details_open: bool = False
    hints_follow_mode: bool = True  # until the user chooses an AI
    clear_mark: ClearMark = "unranked"
    follow_clears: bool = False  # whether the hint and the AI play a perfect clear that is in view
    language: Language = ""  # from the next start
    volume: Annotated[int, Meta(ge=0, le=FULL_VOLUME)] = 50  # per cent
    muted: bool = False
    kept_strategies: tuple[KeptStrategy, ...] = ()
    set_aside: AgentConfig | None = None  # the last AI that had weights, while a player's code is chosen

    @property
    def stored_player(self) -> AgentConfig:
        """The AI of the next start. A player's code is never stored, since it runs only when it is named."""
        return self.set_aside or self.player

    @property
    def allows_half_turns(self) -> bool:
        """The choice for Play's rule set; or for the others, while Play's has frames and so refuses them."""
        return self.half_turns if self.rules.rule_set.frames else self.rules.half_turns

    def rules_named(self, name: str, **options: Any) -> Rules:
        """A rule set with its own defaults, but with half turns as the user has chosen for its kind.

        One with frames has no half turns, and keeps the options that only it has.
        """
        usual = make_rules(name)
        if usual.rule_set.frames:
            kept = {option: getattr(self.frame_rules, option) for option in FRAME_OPTIONS}
            return make_rules(usual, **(kept | options))
        by_default = usual.half_turns
        is_like_plays = by_default == self.rules.rule_set.half_turns
        half_turns = self.allows_half_turns if is_like_plays else by_default or self.half_turns
        return make_rules(make_rules(name, half_turns=half_turns), **options)

    def changed(self, **changes: Any) -> Self:
        """A changed copy. A newly chosen AI gives the hints, and the edited weights it replaces are kept."""
        old = self.player.strategy
        player = changes.get("player", self.player)
        if _identity(player) != _identity(self.player):
            changes = {"hints_follow_mode": False} | changes
        if "rules" in changes and not self.rules.rule_set.half_turns:
            changes["half_turns"] = self.allows_half_turns
        if "rules" in changes and changes["rules"].rule_set.frames:
            changes["frame_rules"] = changes["rules"]
        if "player" in changes:
            kept = self.kept_strategies
            if EDITED in old.name and not old.code and _tuning(player.strategy) != _tuning(old):
                kept = _with(kept, KeptStrategy.of(old))
            in_use = None if player.strategy.code else KeptStrategy.of(player.strategy)
            changes["set_aside"] = self.stored_player if player.strategy.code else None
            kept = changes.get("kept_strategies", kept)
            changes["kept_strategies"] = tuple(each for each in kept if each != in_use)
        return replace(self, **changes)

    def to_json(self) -> dict[str, Any]:
        search = {name: getattr(self.stored_player, name) for name in _StoredPlayer.__struct_fields__}
        speed_names: dict[Pace, str] = {speed: name for name, speed in _NAMED_SPEEDS.items()}
        return {name: getattr(self, name) for name in _STORED_TYPES} | {
            "handling": asdict(self.handling),
            "rules": asdict(self.rules),
            "frame_rules": asdict(self.frame_rules),
            "player": search | {"strategy": self.stored_player.strategy.to_toml()},
            "speed": speed_names.get(self.speed, self.speed),
            "kept_strategies": msgspec.to_builtins(self.kept_strategies),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], version: int, report: Report = lambda text: None) -> Self:
        """Read stored settings. A missing key keeps its default, and an unknown one is reported."""
        if version == 1:
            data = data | {"speed": _FORMAT_1_SPEEDS[msgspec.convert(data, _Format1Speed).speed]}
        defaults = cls().to_json()
        file: Any = msgspec.convert(defaults | data, _SettingsFile)
        keys = {action: file.keys.get(action, usual) for action, usual in DEFAULT_BINDINGS.items()}
        buttons = {action: file.buttons.get(action, usual) for action, usual in DEFAULT_BUTTONS.items()}
        check_bindings(keys)
        check_buttons(buttons)
        if file.theme not in THEMES:
            raise InputError(unknown(tr("theme"), file.theme, THEMES))
        for name in (file.versus_rules, file.drill_rules):
            make_rules(name)  # refuses an unknown one
        player, incomplete = _player_from(file.player, report)
        values: dict[str, Any] = msgspec.structs.asdict(file) | {
            "keys": keys,
            "buttons": buttons,
            "player": player,
            "kept_strategies": _with(file.kept_strategies, *incomplete),
            "speed": _NAMED_SPEEDS.get(file.speed, file.speed),
        }
        if "hints_follow_mode" not in data:  # an older file, in which only the player can show a choice
            values["hints_follow_mode"] = _identity(values["player"]) == _identity(cls().player)
        if names := _unknown_keys(data, defaults):
            report(
                tr("settings.json has unknown keys, which stay but do nothing: {keys}", keys=listed(names))
            )
        return cls(**values)


# The settings that are stored in another form than they are used in.
_STORED_AS: dict[str, Any] = {
    "keys": dict[str, tuple[str, ...]],
    "buttons": dict[str, tuple[str, ...]],
    "player": _StoredPlayer,
    "speed": Annotated[float, Meta(ge=0.01, le=1000)] | Literal["linger", "wait", "step", "turbo"],
}
_STORED_TYPES = get_type_hints(Settings, include_extras=True) | _STORED_AS
del _STORED_TYPES["set_aside"]
_SettingsFile = msgspec.defstruct("_SettingsFile", _STORED_TYPES.items())


def _unknown_keys(data: dict[str, Any], known: dict[str, Any]) -> list[str]:
    names = [name for name in data if name not in known]
    for name, table in known.items():
        if isinstance(table, dict):
            names += [f"{name}.{key}" for key in data.get(name, ()) if key not in table]
    return names


def _with(kept: tuple[KeptStrategy, ...], *more: KeptStrategy) -> tuple[KeptStrategy, ...]:
    return tuple(dict.fromkeys((*kept, *more)))


def _tuning(strategy: Strategy) -> object:
    return strategy.weights, strategy.escape, strategy.drift, strategy.network


def _identity(player: AgentConfig) -> object:
    """What makes one AI another, as opposed to how it is run."""
    return player.strategy.name, _tuning(player.strategy), player.depth, player.beam, player.bot


def _strategy_from(table: dict[str, Any], report: Report) -> Strategy:
    """A network that the strategy cannot use is reported and left out, so that the other settings load."""
    try:
        return parse_strategy(tomli_w.dumps(table))
    except InputError as error:
        if table.pop("network", None) is None:
            raise
        report(tr("The stored AI plays without its own network: {error}", error=error))
        return parse_strategy(tomli_w.dumps(table))


def _player_from(stored: _StoredPlayer, report: Report) -> tuple[AgentConfig, list[KeptStrategy]]:
    """The stored player, and its whole strategy if that weighs a feature which is not loaded.

    A plug-in runs only when its file is named again. Until then the other weights play, under another name.
    """
    table = tomllib.loads(stored.strategy)
    weights = msgspec.convert(table.get("weights", {}), dict[str, Any])
    missing = [name for name in weights if name.lower() not in feature_names()]
    incomplete = []
    if missing:
        name = str(table.get("name", ""))
        incomplete.append(KeptStrategy(name, stored.strategy))
        table |= {
            "name": f"{name.replace(EDITED, '')} without {', '.join(missing)}",
            "description": "",
            "weights": {feature: weight for feature, weight in weights.items() if feature not in missing},
        }
        strategy = _strategy_from(table, report) if table["weights"] else load_strategy()
        report(
            tr(
                "{strategy} needs {features}, so another AI plays. "
                "To have it back, load its plug-in from the AI menu.",
                strategy=name,
                features=listed(missing),
            )
        )
    else:
        strategy = _strategy_from(table, report)
    player = AgentConfig(strategy, stored.depth, stored.straight_only, stored.beam, stored.budget_ms)
    return player, incomplete


class SettingsFile:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._store = Store(config_folder() / "settings.json", FORMAT, disk.report)
        self._known = Settings()  # as this window last read or wrote them

    def load(self) -> Settings:
        self._known = self._store.read(partial(Settings.from_json, report=self._disk.report)) or Settings()
        return self._known

    def save(self, settings: Settings) -> None:
        stored = replace(settings, player=settings.stored_player, set_aside=None)
        self._disk.write(self, partial(self._write, stored))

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
    for name in ("keys", "buttons"):
        try:
            check_bindings(entry_by_entry[name])
        except InputError:  # the two windows have given one key to different actions
            del entry_by_entry[name]
    kept = "kept_strategies"
    others = [each for each in theirs[kept] if each not in (*before[kept], *ours[kept])]
    return theirs | changes(before, ours) | entry_by_entry | {kept: [*others, *ours[kept]]}
