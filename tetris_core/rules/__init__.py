"""The rules of a game, as values. Code asks for a value, never for the name of a rule set or a mode."""

from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import Any

from tetris_core.errors import InputError, unknown
from tetris_core.rules import options
from tetris_core.rules.frames import TIMELINES, Speed, first_level_up
from tetris_core.rules.house_rules import with_house_rules
from tetris_core.rules.modes import MODES, Mode
from tetris_core.rules.options import Option, between, option
from tetris_core.rules.pieces import MAX_WIDTH, STANDARD_WIDTH
from tetris_core.rules.randomizers import RANDOMIZERS, Randomizer
from tetris_core.rules.rotation import ROTATION_SYSTEMS
from tetris_core.rules.rule_sets import RULE_SETS, RuleSet
from tetris_core.rules.scoring import ATTACK_TABLES
from tetris_core.translation import tr, translatable


def _has_frames(rule_set: RuleSet) -> bool:
    return rule_set.frames is not None


def _frame_option(default: Any, help: str, *values: Any, **more: Any) -> Any:
    """An option that only a rule set with frames has."""
    return option(default, help, *values, belongs_to=_has_frames, **more)


@dataclass(frozen=True)
class Rules:
    """A rule set, a mode and their options. Build one with `make_rules`, which knows the defaults."""

    name: str
    height: int = option(
        20, translatable("rows in the well"), between(options.MIN_HEIGHT, options.MAX_HEIGHT)
    )
    previews: int = option(1, translatable("next pieces in view"), between(0, options.MAX_PREVIEWS))
    source: str = option("uniform", translatable("the randomiser"), RANDOMIZERS, translatable("piece source"))
    mode: str = option("marathon", translatable("what to play for"), MODES, translatable("mode"))
    half_turns: bool = option(False, translatable("allow turns of 180 degrees"))
    garbage_every: int = option(
        8,
        translatable("pieces between garbage rows in survival"),
        between(1, 1000),
        matters_in=lambda mode: mode.garbage_rises,
    )
    cheese_rows: int = option(
        100,
        translatable("rows of garbage in the cheese race"),
        between(1, options.MAX_CHEESE_ROWS),
        matters_in=lambda mode: mode.refill is not None,
    )
    sprint_lines: int = option(
        40,
        translatable("lines to clear in a sprint"),
        between(1, options.MAX_SPRINT_LINES),
        matters_in=lambda mode: mode.lines > 0,
    )
    width: int = option(
        STANDARD_WIDTH, translatable("columns in the well"), between(options.MIN_WIDTH, MAX_WIDTH)
    )
    # These replace values of the rule set, so that a stored game keeps the rules of its day, or of its room.
    rotation_system: str = option("", "", ROTATION_SYSTEMS, translatable("rotation system"), has_flag=False)
    attack_table: str = option("", "", ATTACK_TABLES, translatable("attack table"), has_flag=False)
    house_rules: str = option("", "", (), has_flag=False)
    start_level: int = _frame_option(
        18, translatable("the level to start at"), between(0, options.MAX_START_LEVEL)
    )
    tap_hz: int = _frame_option(30, translatable("the most taps a second"), tuple(TIMELINES))
    reaction_frames: int = _frame_option(
        18,
        translatable("frames before the next piece can change the move"),
        between(0, options.MAX_REACTION_FRAMES),
    )
    double_speed: bool = _frame_option(True, translatable("fall two rows a frame from level 39"))
    line_cap: int = _frame_option(
        430,
        translatable("lines that end the game; 0 for no end"),
        between(0, options.MAX_LINE_CAP),
        matters_in=lambda mode: not mode.is_race,
    )

    def __post_init__(self) -> None:
        rule_set = _rule_set_named(self.name)
        for name, declared in OPTIONS.items():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))
            if getattr(self, name) != declared.default and not declared.belongs_to(rule_set):
                raise InputError(
                    tr("{option} is an option of the nes rules, not of {rules}", option=name, rules=self.name)
                )
        if rule_set.frames:
            self._check_frame_rules()
        if self.house_rules:
            with_house_rules(rule_set, self.house_rules)  # refuses any that is unknown
        if self.height < self.game_mode.garbage_to_dig + 2:
            raise InputError(
                tr(
                    "{mode} starts with {rows} rows, so the height must be {height} or more",
                    mode=self.mode,
                    rows=self.game_mode.garbage_to_dig,
                    height=self.game_mode.garbage_to_dig + 2,
                )
            )

    def _check_frame_rules(self) -> None:
        if (self.width, self.height) != (STANDARD_WIDTH, OPTIONS["height"].default):
            raise InputError(tr("the {rules} rules need a well of 10 columns and 20 rows", rules=self.name))
        if self.previews > 1 or self.half_turns or self.rotation_system:
            raise InputError(
                tr("the {rules} rules have one preview at most, and no half turns or kicks", rules=self.name)
            )

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the fields alone. Another process looks the values up by their names."""
        return {name: getattr(self, name) for name in ("name", *OPTIONS)}

    @cached_property
    def rule_set(self) -> RuleSet:
        rule_set = _rule_set_named(self.name)
        return _with_overrides(rule_set, self.rotation_system, self.attack_table, self.house_rules)

    @cached_property
    def game_mode(self) -> Mode:
        mode = MODES[self.mode]
        if mode.lines in (0, self.sprint_lines):
            return mode
        description = translatable("Clear the lines as fast as you can.")
        return replace(mode, lines=self.sprint_lines, description=description)

    @cached_property
    def randomizer(self) -> Randomizer:
        return RANDOMIZERS[self.source]

    @cached_property
    def shuffles_bags(self) -> bool:
        return self.rule_set.shuffles_bags and self.source == self.rule_set.source

    @cached_property
    def has_margin_time(self) -> bool:
        """Whether attacks grow with time. They do only against an opponent."""
        return bool(self.rule_set.timing.attack_margin.gain) and self.game_mode.has_opponent

    @property
    def garbage_goal(self) -> int:
        """The rows of garbage to clear in all; 0 if that is not the goal."""
        return self.cheese_rows if self.game_mode.refill else self.game_mode.garbage_to_dig

    @cached_property
    def line_goal(self) -> int:
        """The lines that end the game: the mode's goal, or else any cap. 0 if there is neither."""
        return self.line_cap if self.has_option("line_cap") else self.game_mode.lines

    @property
    def is_for_score(self) -> bool:
        """Whether a game is judged by its score, as NES games are unless they are races."""
        return self.rule_set.frames is not None and not self.game_mode.is_race

    @property
    def gravity(self) -> bool:
        return self.rule_set.steered and self.game_mode.has_gravity

    def own_options(self) -> dict[str, Any]:
        """The options that matter in this mode, and differ from the defaults of the rule set and the mode."""
        usual = make_rules(self.name, mode=self.mode)
        return {
            name: getattr(self, name)
            for name in OPTIONS
            if self.has_option(name) and getattr(self, name) != getattr(usual, name)
        }

    def has_option(self, name: str) -> bool:
        """Whether the option matters under this rule set, in this mode."""
        return OPTIONS[name].belongs_to(self.rule_set) and OPTIONS[name].matters_in(self.game_mode)

    @cached_property
    def first_level(self) -> int:
        return self.start_level if self.rule_set.frames else 1

    @cached_property
    def first_level_up(self) -> int:
        """The lines at which the level first rises."""
        rule_set = self.rule_set
        return first_level_up(self.start_level) if rule_set.frames else rule_set.timing.lines_per_level

    def level(self, lines: int) -> int:
        rises = (lines - self.first_level_up) // self.rule_set.timing.lines_per_level + 1
        return self.first_level + max(0, rises)

    def points_factor(self, lines: int, cleared: int) -> int:
        """What a clear's points are multiplied by. The NES counts levels from 0, and after the clear."""
        return self.level(lines + cleared) + 1 if self.rule_set.frames else self.level(lines)

    def speed(self, lines: int) -> Speed:
        """The gravity after this many lines, under a rule set with frames."""
        assert self.rule_set.frames
        return self.rule_set.frames.speed(self.level(lines), self.double_speed)

    def ms_per_row(self, lines: int, time_ms: float) -> float:
        """The gravity at this point of a game. In a race, time does not raise it."""
        if frames := self.rule_set.frames:
            speed = self.speed(lines)
            return frames.frame_ms * speed.frames / speed.rows
        return self.rule_set.timing.ms_per_row(lines, 0 if self.game_mode.is_race else time_ms)

    def has_instant_gravity(self, lines: int) -> bool:
        """Whether a piece lands at once after this many lines, in a game with a clock."""
        return self.gravity and not (self.rule_set.frames or self.rule_set.timing.ms_per_row(lines))


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Rules) if each.metadata}
FRAME_OPTIONS = tuple(name for name, each in OPTIONS.items() if each.belongs_to is _has_frames)
HANDS_OPTIONS = ("tap_hz", "reaction_frames")  # they bind the AI, and change nothing in a person's game
FIXED_BY_FRAMES = ("height", "width", "half_turns")  # a game of frames refuses any but their defaults


def _rule_set_named(name: str) -> RuleSet:
    if name not in tuple(RULE_SETS):
        raise InputError(unknown(tr("rules"), name, tuple(RULE_SETS)))
    return RULE_SETS[name]


@cache
def _with_overrides(rule_set: RuleSet, rotation_system: str, attack_table: str, house_rules: str) -> RuleSet:
    if rotation_system and rule_set.steered:
        rule_set = replace(rule_set, rotation=ROTATION_SYSTEMS[rotation_system])
    if attack_table and rule_set.attack:
        rule_set = replace(rule_set, attack=ATTACK_TABLES[attack_table])
    return with_house_rules(rule_set, house_rules)


def require_standard_width(rules: Rules, what: str) -> None:
    """Raise an InputError that names `what`, unless the well is 10 wide."""
    if rules.width != STANDARD_WIDTH:
        raise InputError(tr("{what} needs a well of 10 columns, not {width}", what=what, width=rules.width))


def make_rules(rules: str | Rules = "classic", **settings: Any) -> Rules:
    """A named rule set, or a copy of `rules`, with every setting that is not None applied."""
    changes = {name: value for name, value in settings.items() if value is not None}
    if not isinstance(rules, Rules):
        rule_set = _rule_set_named(rules)
        rules = Rules(
            rules, previews=rule_set.previews, source=rule_set.source, half_turns=rule_set.half_turns
        )
    if not changes:
        return rules
    changed = replace(rules, **changes)
    sources = changed.game_mode.sources
    if sources and "mode" in changes and "source" not in changes and changed.source not in sources:
        return replace(changed, source=sources[0])
    return changed
