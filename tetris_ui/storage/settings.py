"""What the user has chosen, kept between runs."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from tetris_core.errors import InputError, unknown, whole_number
from tetris_core.rules import Rules, make_rules
from tetris_core.strategy.limits import DEFAULT_DEPTH
from tetris_core.strategy.reading import load_strategy, parse_strategy
from tetris_play.agents.config import AgentConfig
from tetris_play.controllers.key_repeat import Handling
from tetris_ui.ai.controller import DEFAULT_SPEED, SPEEDS
from tetris_ui.common.theme import THEMES
from tetris_ui.input.bindings import DEFAULT_BINDINGS, Bindings, check_bindings

_PLAYER_FIELDS = ("depth", "straight_only", "beam", "budget_ms")


@dataclass
class Settings:
    keys: Bindings = field(default_factory=lambda: dict(DEFAULT_BINDINGS))
    handling: Handling = field(default_factory=Handling)
    theme: str = "dark"
    colour_blind: bool = False
    rules: Rules = field(default_factory=lambda: make_rules("modern"))
    player: AgentConfig = field(default_factory=lambda: AgentConfig(load_strategy(), DEFAULT_DEPTH))
    speed: int = DEFAULT_SPEED
    hint: bool = False
    show_all: bool = False
    geometry: str = ""  # Qt's own bytes, in hex
    details_open: bool = False

    def to_json(self) -> dict[str, Any]:
        data = {each.name: getattr(self, each.name) for each in fields(self)}
        player = {name: getattr(self.player, name) for name in _PLAYER_FIELDS}
        # Users' own features are left out: their code runs only when its file is named again.
        strategy = self.player.strategy
        built_in = {
            name: weight for name, weight in strategy.weights.items() if name not in strategy.own_features
        }
        player["strategy"] = (replace(strategy, weights=built_in) if built_in else load_strategy()).to_toml()
        return data | {"handling": asdict(self.handling), "rules": asdict(self.rules), "player": player}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """What the file leaves out keeps its default."""
        settings = cls()
        data = settings.to_json() | data
        player = {name: data["player"][name] for name in _PLAYER_FIELDS}
        data |= {
            "keys": {**DEFAULT_BINDINGS, **data["keys"]},
            "handling": Handling(**data["handling"]),
            "rules": Rules(**data["rules"]),
            "player": AgentConfig(parse_strategy(data["player"]["strategy"]), **player),
        }
        for name, value in data.items():
            if name not in vars(settings):
                raise InputError(unknown("setting", name, vars(settings)))
            if type(value) is not type(getattr(settings, name)):
                raise InputError(f"{name} cannot be {value!r}")
            setattr(settings, name, value)
        check_bindings(settings.keys)
        settings.keys = {action: tuple(keys) for action, keys in settings.keys.items()}
        whole_number("speed", settings.speed, 0, len(SPEEDS) - 1)
        bytes.fromhex(settings.geometry)
        if settings.theme not in THEMES:
            raise InputError(unknown("theme", settings.theme, THEMES))
        return settings
