"""The Lab view's settings, and the command that they stand for."""

import re
import zlib
from functools import partial
from pathlib import Path
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from tetris_core.rules import Rules, make_rules
from tetris_core.rules.frames import TIMELINES
from tetris_core.rules.options import MAX_HEIGHT, MAX_REACTION_FRAMES, MAX_START_LEVEL, MIN_HEIGHT, MIN_WIDTH
from tetris_core.rules.pieces import MAX_WIDTH, STANDARD_WIDTH
from tetris_core.strategy.features import describe
from tetris_core.strategy.limits import MAX_DEPTH
from tetris_core.strategy.own_features import loaded
from tetris_core.strategy.reading import NES_STRATEGY, RANDOM, bundled_strategies, load_strategy
from tetris_core.strategy.stakes import LEARNED_RULES
from tetris_core.strategy.value import Strategy, feature_names
from tetris_core.system.files import make_folder
from tetris_core.translation import in_context, tr, translatable
from tetris_lab.learn.tuning.config import METHOD_TITLES
from tetris_lab.measure.charts import OBJECTIVE_TITLES
from tetris_lab.measure.spec import PACE, usual_objective
from tetris_play.agents.config import BOT_PREFIX, MAX_BUDGET_MS, make_player
from tetris_play.agents.titles import PRESETS
from tetris_play.contestants import LEVELS
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import STRATEGIES
from tetris_ui.panels.choices import match_rule_titles, mode_titles, rule_set_titles, strategy_groups
from tetris_ui.profile.store import data_folder

CURRENT = "*current*"  # stands for the strategy that the AI plays; no bundled one has this name
A_FILE = "*file*"
_PLAYER_FILES = translatable("Players and strategies (*.py *.toml)")
_LEVEL = "level:"
JOBS = {  # by command: a title, and what it is for
    "bench": (translatable("Bench"), translatable("How good is a player?")),
    "compare": (translatable("Compare"), translatable("Is one player really better than another?")),
    "sweep": (translatable("Sweep"), translatable("What does one weight do?")),
    "tune": (translatable("Tune"), translatable("Search for better weights.")),
    "arena": (translatable("Arena"), translatable("Who wins a match?")),
}
_FIELD_HEIGHT = 26
_LOW_WELL = 5
_JOBS_IN_A_ROW = 3
_MOST_GAMES = 10_000  # they give a mean to ±2%, and the window reads and keeps every one
_HANDS = ("start-level", "tap-hz", "reaction-frames")  # for rules with frames, which fix the well instead
_WELL = ("height", "tuning-height", "width")
_GAME = ("rules", "mode", "height", "width", *_HANDS, "seed", "max-pieces")
_TUNING_GAME = ("rules", "mode", "tuning-height", "width", *_HANDS, "seed", "tuning-cap")
_SIDES = ("player-1", "player-2", "player-3", "player-4")
_FIELDS = {
    "bench": ("strategy", "bot", "games", *_GAME),
    "compare": (*_SIDES, "bot", "objective", "games", *_GAME),
    "sweep": ("swept", "feature", "from", "to", "step", "games", *_GAME),
    "tune": ("start", "method", "objective", "generations", "population", "mutation", *_TUNING_GAME),
    "arena": (
        "player",
        "opponent",
        "bot",
        "matches",
        "think-ms",
        "match-rules",
        "width",
        *_HANDS,
        "seed",
        "max-pieces",
    ),
}
# The flags of the fields that are not named for theirs.
_FLAGS = {
    "swept": "strategy",
    "matches": "games",
    "match-rules": "rules",
    "tuning-height": "height",
    "tuning-cap": "max-pieces",
}
_FLAG = re.compile(r"--([a-z-]+)(?: ([a-z]+))?")


class PlayerField(QWidget):
    """A player and its depth. Depth 0 stands for the player's own."""

    def __init__(
        self,
        context: AppContext,
        name: str,
        player: str,
        depth: int = 1,
        more: dict[str, str] | None = None,
        needs_weights: bool = False,
    ) -> None:
        """`more` has the choices that only this field offers."""
        super().__init__()
        self._context = context
        self._more = more or {}
        self._needs_weights = needs_weights
        self.player = player
        self.setAccessibleName(name)
        self.choice = widgets.choice(name, ())
        self.depth_box = widgets.whole_box(
            tr("Depth"), 0, MAX_DEPTH, depth, tr("-piece plans (depth)"), tr("its own look-ahead (depth)")
        )
        self.setLayout(widgets.down(self.choice, self.depth_box, spacing=4))
        self._list_players()
        self.choice.currentIndexChanged.connect(self._chosen)
        context.players.changed.connect(self._list_players)
        context.player_changed.connect(self._chosen)

    def _list_players(self) -> None:
        named = {} if self._needs_weights else self._context.players.titles()
        others = named | self._more | ({} if self._needs_weights else {BOT_PREFIX: tr("a bot")})
        self.choice.blockSignals(True)
        self.choice.clear()
        self.choice.addItem(tr("the AI's own"), CURRENT)
        widgets.add_groups(
            self.choice,
            strategy_groups(with_nes=True) | {tr("Other players"): others | {A_FILE: tr("A file…")}},
        )
        self.choice.setCurrentIndex(self.choice.findData(self.player))
        self.choice.blockSignals(False)
        self._chosen()

    def choose(self, player: str) -> None:
        self.choice.setCurrentIndex(self.choice.findData(player))

    def _chosen(self) -> None:
        if self.choice.currentData() == A_FILE:
            self.choose(self.player)  # in case the dialog is cancelled
            kind = STRATEGIES if self._needs_weights else _PLAYER_FILES
            self._context.files.ask_to_open(tr("Choose a player"), kind, self._take_file)
            return
        self.player = self.choice.currentData()
        self.choice.setToolTip(self.choice.currentText())
        own = self._context.players.key_of(self._context.settings.player)
        has_depth = self._has_depth(own if self.player == CURRENT else self.player)
        self.depth_box.setVisible(has_depth and bool(self.player or self._needs_weights))

    def _take_file(self, path: Path) -> None:
        player = make_player(path)
        self._context.players.add(player)
        self.player = self._context.players.key_of(player) or str(path)
        if player.has_depth or self._needs_weights:  # no list of the window has it
            self._more = self._more | {self.player: player.bare_name}
        self._list_players()

    def _has_depth(self, player: str) -> bool:
        return not (player in self._context.players.configs or player.startswith((BOT_PREFIX, _LEVEL)))

    def value(self, bot: str) -> tuple[str, int]:
        """Return the text that names the player to the lab, and its depth or 0. `bot` is a bot's command."""
        player = BOT_PREFIX + bot if self.player == BOT_PREFIX else self.player
        depth = self.depth_box.value()
        if player == CURRENT:
            own = self._context.settings.player
            player = self._context.players.key_of(own) or _lasting_name(own.strategy)
            depth = depth or own.depth
        return player, (depth if self._has_depth(player) else 0)


def _lasting_name(strategy: Strategy) -> str:
    """Return a bundled strategy's name, or save any other in a file that a command can name for good."""
    if strategy.name in bundled_strategies() and strategy == load_strategy(strategy.name):
        return strategy.name
    content = strategy.to_toml().encode() + (strategy.network.data if strategy.network else b"")
    stem = re.sub(r"\W+", "-", strategy.name)[:40].strip("-")
    path = make_folder(data_folder() / "strategies") / f"{stem}-{zlib.crc32(content):08x}.toml"
    strategy.save(path)
    return str(path)


class LabForm(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.job = "bench"
        levels = {f"{_LEVEL}{each.number}": tr("level {number}", number=each.number) for each in LEVELS}
        nobody = {"": tr("nobody")}
        textbook = PRESETS["textbook"].strategy
        player = partial(PlayerField, context)
        method_s_own = partial(widgets.whole_box, value=0, at_lowest=tr("the method's own"))
        for_score = {
            name: title for name, title in rule_set_titles().items() if make_rules(name).is_for_score
        }
        self.jobs = {
            job: widgets.toggle(tr(title), tr(about), action=partial(self.choose, job))
            for job, (title, about) in JOBS.items()
        }
        self.fields: dict[str, Any] = {
            "strategy": player(tr("Player"), textbook),
            "player-1": player(tr("Player {number}", number=1), textbook),
            "player-2": player(tr("Player {number}", number=2), textbook, 2),
            "player-3": player(tr("Player {number}", number=3), RANDOM, more=nobody),
            "player-4": player(tr("Player {number}", number=4), "", more=nobody),
            "swept": player(tr("Strategy"), textbook, needs_weights=True),
            "player": player(tr("Player"), PRESETS["attack"].strategy, 0, levels),
            "opponent": player(tr("Against"), "dt10", 0, levels),
            "bot": widgets.text_box(tr("Bot"), tr("its command")),
            "matches": widgets.whole_box(tr("Games"), 1, _MOST_GAMES, 20),
            "think-ms": widgets.whole_box(tr("Thinking time"), 1, MAX_BUDGET_MS, 20, tr(" ms")),
            "start": player(tr("Start from"), "", more={"": tr("zero weights")}, needs_weights=True),
            "method": widgets.choice(
                tr("Method"), {method: tr(title) for method, title in METHOD_TITLES.items()}
            ),
            "objective": widgets.choice(
                tr("Objective"), {name: tr(title) for name, title in OBJECTIVE_TITLES.items()}
            ),
            "feature": widgets.choice(
                tr("Feature"), {name: tr(describe(name).label) for name in feature_names()}, "holes"
            ),
            "from": widgets.real_box(tr("From"), -10),
            "to": widgets.real_box(tr("To"), 0),
            "step": widgets.real_box(tr(in_context("between the values of a sweep", "Step")), 1),
            "generations": method_s_own(tr("Generations"), 0, 100_000),
            "population": method_s_own(tr("Population"), 0, 10_000),
            "mutation": widgets.whole_box(tr("Mutation rate"), 0, 100, 20, "%"),
            "games": widgets.whole_box(tr("Games"), 1, _MOST_GAMES, 50),
            "rules": widgets.choice(tr("Rules"), rule_set_titles(), "research"),
            "match-rules": widgets.choice(tr("Rules"), match_rule_titles() | for_score),
            "mode": widgets.choice(tr("Mode"), mode_titles()),
            # In a low well even a strong player dies soon, and the cap stops one that does not.
            "height": widgets.whole_box(tr("Height"), MIN_HEIGHT, MAX_HEIGHT, _LOW_WELL),
            "width": widgets.whole_box(tr("Width"), MIN_WIDTH, MAX_WIDTH, STANDARD_WIDTH),
            "start-level": widgets.whole_box(tr("Start level"), 0, MAX_START_LEVEL, Rules.start_level),
            "tap-hz": widgets.choice(
                tr("Tap speed"), {hz: tr("{hz} Hz", hz=hz) for hz in TIMELINES}, Rules.tap_hz
            ),
            "reaction-frames": widgets.whole_box(
                tr("Reaction"), 0, MAX_REACTION_FRAMES, Rules.reaction_frames, tr(" frames")
            ),
            "seed": widgets.whole_box(tr("Seed"), 0, 2**31 - 1, 0),
            "max-pieces": widgets.whole_box(
                tr("Piece limit"), 0, 2**31 - 1, 2000, tr(" pieces"), tr("no limit")
            ),
            # The weights are meant for real games, so they are tuned in a taller well.
            "tuning-height": widgets.whole_box(tr("Height"), MIN_HEIGHT, MAX_HEIGHT, 10),
            "tuning-cap": widgets.whole_box(
                tr("Piece limit"), 0, 2**31 - 1, 0, tr(" pieces"), tr("automatic")
            ),
        }
        self.fields["seed"].setToolTip(tr("the same seed gives the same pieces"))
        self._about = widgets.label(style="muted")
        self._labels = {name: widgets.label(field.accessibleName()) for name, field in self.fields.items()}
        form = QGridLayout()  # unlike a QFormLayout, it closes up around hidden rows
        form.setColumnStretch(1, 1)
        for row, (name, field) in enumerate(self.fields.items()):
            self._labels[name].setMinimumHeight(_FIELD_HEIGHT)
            form.addWidget(self._labels[name], row, 0, Qt.AlignmentFlag.AlignTop)
            form.addWidget(field, row, 1)
        buttons = list(self.jobs.values())
        self.setLayout(
            widgets.down(
                widgets.across(*buttons[:_JOBS_IN_A_ROW], spacing=4),
                widgets.across(*buttons[_JOBS_IN_A_ROW:], spacing=4),
                self._about,
                widgets.scrolling(widgets.down(form, None)),
            )
        )
        self._players = {name: each for name, each in self.fields.items() if isinstance(each, PlayerField)}
        for choice in (self.fields["method"], *(each.choice for each in self._players.values())):
            choice.currentIndexChanged.connect(self._suit_the_players)
        for name in ("rules", "match-rules"):
            self.fields[name].currentIndexChanged.connect(lambda: self.choose(self.job))
        self._usual_objective = "lines"
        for name in ("rules", "mode"):
            self.fields[name].currentIndexChanged.connect(self._suit_the_objective)
        self.fields["rules"].activated.connect(self._suit_the_height)
        self.choose(self.job)

    def _suit_the_height(self) -> None:
        """Rules that people play get their usual well, and research a low one. Another height stays."""
        rules = make_rules(self.fields["rules"].currentData())
        height = self.fields["height"]
        if height.value() in (_LOW_WELL, rules.height):
            height.setValue(rules.height if rules.rule_set.steered else _LOW_WELL)

    def _suit_the_objective(self) -> None:
        """Follow the game's usual objective, unless the user has chosen score or attack."""
        objective = self.fields["objective"]
        rules = make_rules(self.fields["rules"].currentData(), mode=self.fields["mode"].currentData())
        follows = objective.currentData() in ("lines", PACE, self._usual_objective)
        self._usual_objective = usual_objective(rules)
        if follows:
            objective.setCurrentIndex(objective.findData(self._usual_objective))

    def _suit_the_players(self) -> None:
        """Show the fields that now matter, and turn to rules that a bot or the NES network plays under."""
        self.choose(self.job)
        is_bot = (each.startswith(BOT_PREFIX) for each in self._chosen_players())
        if self.job != "arena" and any(is_bot) and self.fields["rules"].currentData() == "research":
            self.fields["rules"].setCurrentIndex(self.fields["rules"].findData("modern"))
        if NES_STRATEGY in self._chosen_players():
            self._rules_field.setCurrentIndex(self._rules_field.findData(LEARNED_RULES.name))

    @property
    def _rules_field(self) -> QComboBox:
        field: QComboBox = self.fields["match-rules" if self.job == "arena" else "rules"]
        return field

    def _chosen_players(self) -> list[str]:
        return [self._players[name].player for name in _FIELDS[self.job] if name in self._players]

    def _shown(self) -> list[str]:
        """Return the job's fields, without those that its other settings make pointless."""
        is_genetic = self.fields["method"].currentData() == "ga"
        matters = {"bot": BOT_PREFIX in self._chosen_players(), "mutation": is_genetic}
        has_frames = make_rules(self._rules_field.currentData()).rule_set.frames is not None
        matters |= dict.fromkeys(_HANDS, has_frames) | dict.fromkeys(_WELL, not has_frames)
        return [name for name in _FIELDS[self.job] if matters.get(name, True)]

    def choose(self, job: str) -> None:
        self.job = job
        _, about = JOBS[job]
        self._about.setText(tr(about))
        for name, control in self.jobs.items():
            control.setChecked(name == job)
        shown = self._shown()
        for name, field in self.fields.items():
            field.setVisible(name in shown)
            self._labels[name].setVisible(name in shown)

    def showEvent(self, event: Any) -> None:
        for name in loaded:
            if self.fields["feature"].findData(name) < 0:
                self.fields["feature"].addItem(name, name)

    def values(self) -> dict[str, Any]:
        """Return the job's settings, other than its players."""
        return {name: _value_of(self.fields[name]) for name in self._shown() if name not in self._players}

    def command(self) -> tuple[list[str], list[str]]:
        """Return the arguments of `tetris-lab` for these settings, and the players that they name."""
        values = self.values()
        bot = values.pop("bot", "")
        sides = {name: self._players[name].value(bot) for name in self._shown() if name in self._players}
        arguments = [self.job]
        if self.job in ("compare", "arena"):
            arguments += [f"{text}@{depth}" if depth else text for text, depth in sides.values() if text]
        else:
            ((name, (text, depth)),) = sides.items()
            values = {name: text, "depth": depth} | values
        if self.job == "sweep":
            arguments.append(values.pop("feature"))
        if "mutation" in values:
            values["mutation"] /= 100
        for name, value in values.items():
            if value or name not in ("start", "depth", "generations", "population", "tuning-cap"):
                arguments.append(f"--{_FLAGS.get(name, name)}={value}")
        arguments += [f"--plugin={path}" for path in dict.fromkeys(each.path for each in loaded.values())]
        return arguments, [text for text, _ in sides.values() if text]

    def in_own_words(self, message: str) -> str:
        """Return a message of the command with the names of these fields in the place of its flags."""

        def name_field(flag: re.Match[str]) -> str:
            if flag[1] not in self.fields:
                return flag[0]
            field = self.fields[flag[1]]
            label = field.accessibleName()
            if isinstance(field, QComboBox) and (index := field.findData(flag[2])) >= 0:
                return "“" + tr("{name}: {meaning}", name=label, meaning=field.itemText(index)) + "”"
            return flag[0].replace(f"--{flag[1]}", f"“{label}”")

        return _FLAG.sub(name_field, message)


def _value_of(field: Any) -> Any:
    if isinstance(field, QComboBox):
        return field.currentData()
    return field.text() if isinstance(field, QLineEdit) else field.value()
