"""What the user has chosen, kept between runs."""

import math
import tomllib
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any, Literal, Self, get_type_hints

import msgspec
import tomli_w
from msgspec import Meta

from tetris_core.errors import InputError, unknown
from tetris_core.explain.names import listed
from tetris_core.rules import Rules, make_rules
from tetris_core.strategy.limits import DEFAULT_DEPTH
from tetris_core.strategy.reading import load_strategy, parse_strategy
from tetris_core.strategy.value import Strategy, feature_names
from tetris_core.translation import tr, tr_count
from tetris_play.agents.config import AgentConfig
from tetris_play.handling import Handling
from tetris_ui.common.theme import THEMES
from tetris_ui.input.bindings import DEFAULT_BINDINGS, Bindings, check_bindings
from tetris_ui.sound.sounds import FULL_VOLUME
from tetris_ui.storage.disk import Report
from tetris_ui.storage.store import Stored

FORMAT = 2
_NAMED_SPEEDS = {"step": 0.0, "turbo": math.inf}  # JSON has no infinity
_FORMAT_1_SPEEDS = ("step", 0.5, 1, 2, 3, 5, 8, 15, 30, 60, "turbo")

ClearMark = Literal["never", "unranked", "always"]  # when Play marks a perfect clear
Language = Literal["", "en", "zh_CN"]  # "" is the system's


class _StoredHandling(Stored):
    das_ms: int = Handling().das_ms
    arr_ms: int = Handling().arr_ms
    soft_drop: int = Handling().soft_drop


class _StoredRules(Stored):
    name: str
    height: int
    previews: int
    source: str
    mode: str = Rules.mode
    half_turns: bool = Rules.half_turns
    garbage_every: int = Rules.garbage_every
    cheese_rows: int = Rules.cheese_rows
    sprint_lines: int = Rules.sprint_lines


class _StoredPlayer(Stored):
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
    handling: Handling = field(default_factory=Handling)
    theme: str = "dark"
    colour_blind: bool = False
    rules: Rules = field(default_factory=lambda: make_rules("modern"))
    player: AgentConfig = field(default_factory=lambda: AgentConfig(load_strategy(), DEFAULT_DEPTH))
    speed: float = 3.0  # the AI's pieces a second: 0 for a step at a time, and infinity for turbo
    hint: bool = False
    show_all: bool = False
    geometry: Annotated[str, Meta(pattern=r"^([0-9a-fA-F]{2})*$")] = ""  # Qt's own bytes, in hex
    details_open: bool = False
    hints_follow_mode: bool = True  # until the user chooses an AI
    clear_mark: ClearMark = "unranked"
    follow_clears: bool = False  # whether the hint and the AI play a perfect clear that is in view
    language: Language = ""  # from the next start
    volume: Annotated[int, Meta(ge=0, le=FULL_VOLUME)] = 50  # per cent
    muted: bool = False

    def changed(self, **changes: Any) -> Self:
        """A user who changes who plays has chosen an AI, which then gives the hints too."""
        if "player" in changes and _identity(changes["player"]) != _identity(self.player):
            changes = {"hints_follow_mode": False} | changes
        return replace(self, **changes)

    def to_json(self) -> dict[str, Any]:
        speed_names = {speed: name for name, speed in _NAMED_SPEEDS.items()}
        return vars(self) | {
            "handling": asdict(self.handling),
            "rules": asdict(self.rules),
            "player": msgspec.to_builtins(_stored_player(self.player)),
            "speed": speed_names.get(self.speed, self.speed),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], version: int, report: Report = lambda text: None) -> Self:
        """What the file leaves out keeps its default."""
        if version == 1:
            data = data | {"speed": _FORMAT_1_SPEEDS[msgspec.convert(data, _Format1Speed).speed]}
        file: Any = msgspec.convert(cls().to_json() | data, _SettingsFile)
        keys = {**DEFAULT_BINDINGS, **file.keys}
        check_bindings(keys)
        if file.theme not in THEMES:
            raise InputError(unknown(tr("theme"), file.theme, THEMES))
        values: dict[str, Any] = msgspec.structs.asdict(file) | {
            "keys": keys,
            "handling": Handling(**msgspec.structs.asdict(file.handling)),
            "rules": Rules(**msgspec.structs.asdict(file.rules)),
            "player": _player_from(file.player, report),
            "speed": _NAMED_SPEEDS[file.speed] if isinstance(file.speed, str) else file.speed,
        }
        if "hints_follow_mode" not in data:  # an older file, in which only the player can show a choice
            values["hints_follow_mode"] = _identity(values["player"]) == _identity(cls().player)
        return cls(**values)


# The settings that are stored in another form than they are used in.
_STORED_AS: dict[str, Any] = {
    "keys": dict[str, tuple[str, ...]],
    "handling": _StoredHandling,
    "rules": _StoredRules,
    "player": _StoredPlayer,
    "speed": Annotated[float, Meta(ge=0.01, le=1000)] | Literal["step", "turbo"],
}
_SettingsFile = msgspec.defstruct(
    "_SettingsFile", (get_type_hints(Settings, include_extras=True) | _STORED_AS).items(), bases=(Stored,)
)


def _identity(player: AgentConfig) -> object:
    """What makes one AI another, as opposed to how it is run."""
    strategy = player.strategy
    return (
        strategy.name,
        strategy.weights,
        strategy.escape,
        strategy.drift,
        player.depth,
        player.beam,
        player.bot,
    )


def _stored_player(player: AgentConfig) -> _StoredPlayer:
    # Users' own features are left out: their code runs only when its file is named again.
    strategy = player.strategy
    built_in = {
        name: weight for name, weight in strategy.weights.items() if name not in strategy.own_features
    }
    kept = replace(strategy, weights=built_in) if built_in else load_strategy()
    return _StoredPlayer(player.depth, player.straight_only, player.beam, player.budget_ms, kept.to_toml())


def _strategy_from(text: str, report: Report) -> Strategy:
    """A feature that a student added to features.py may have been taken out again since."""
    table = tomllib.loads(text)
    weights = msgspec.convert(table.get("weights", {}), dict[str, Any])
    gone = [name for name in weights if name.lower() not in feature_names()]
    if not gone:
        return parse_strategy(text)
    kept = {name: weight for name, weight in weights.items() if name not in gone}
    strategy = parse_strategy(tomli_w.dumps(table | {"weights": kept})) if kept else load_strategy()
    report(
        tr_count(
            "The feature {names} no longer exists, so its weight was dropped.",
            "The features {names} no longer exist, so their weights were dropped.",
            len(gone),
            names=listed(gone),
        )
    )
    return strategy


def _player_from(stored: _StoredPlayer, report: Report) -> AgentConfig:
    return AgentConfig(
        _strategy_from(stored.strategy, report),
        stored.depth,
        straight_only=stored.straight_only,
        beam=stored.beam,
        budget_ms=stored.budget_ms,
    )
