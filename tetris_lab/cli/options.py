"""The flags that several commands share, each declared once."""

import functools
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, get_args

from tetris_core.plugins import load_plugin
from tetris_core.rules import OPTIONS, make_rules
from tetris_core.rules.modes import MODES
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.system.files import noting_reads
from tetris_core.translation import in_english
from tetris_lab.cli.parser import Option, Section


@dataclass
class CommandFiles:
    """What a command has done with files so far."""

    read: list[Path] = field(default_factory=list)
    misplaced: bool = False  # whether an output is not where it was asked for


@dataclass(frozen=True)
class Flags:
    """The shared flags of one command. Those that it does not take keep their defaults."""

    files: CommandFiles = field(default_factory=CommandFiles)
    rule_settings: dict[str, Any] = field(default_factory=dict)  # the rule flags given, for `make_rules`
    strategy: Annotated[
        str | None,
        Option(
            help="A strategy, NAME@DEPTH, FILE.py, random or bot:COMMAND. "
            "[default: dellacherie; for nes rules, nes]"
        ),
    ] = None
    depth: Annotated[
        int | None,
        Option(help="Placements to look ahead, 1 to 7; for nes, 1 to 3. [default: the strategy's own, or 2]"),
    ] = None
    beam: Annotated[
        int | None, Option(help="Plans kept at each level, from depth 4. [default: the strategy's, or 200]")
    ] = None
    straight_only: Annotated[bool, Option("--straight-only", help="No hold, tucks or spins.")] = False
    plugin: Annotated[
        list[str] | None,
        Option(help="A Python file of your own features or rules. It is run.", metavar="FILE"),
    ] = None
    escape: Annotated[bool | None, Option(help="Override the strategy's escape option.")] = None
    drift: Annotated[bool | None, Option(help="Override the strategy's drift option.")] = None
    node_budget: Annotated[
        int | None, Option(help="For each move, search as deep as this many placements allow.")
    ] = None
    bot: Annotated[
        str | None, Option(help="Let this Tetris Bot Protocol bot play instead.", metavar="COMMAND")
    ] = None
    think_ms: Annotated[int | None, Option(help="CPU time that the bot has for a move. [default: 100]")] = (
        None
    )
    seed: Annotated[
        str,
        Option(
            metavar="INTEGER",
            help="Game i depends on this and on i alone. "
            "Under nes rules, six digits are a TetrisGYM seed, such as 9E3779.",
        ),
    ] = "0"
    max_pieces: Annotated[
        int | None, Option(help="Cap on a game; 0 for none. [default: cap only endless games]")
    ] = None
    games: Annotated[int, Option(help="Games to play.")] = 100
    objective: Annotated[
        str | None,
        Option(
            help="What counts: lines, score, attack or pace. [default: lines; pace in a race; score for nes]"
        ),
    ] = None
    jobs: Annotated[int | None, Option(help="Games to play at once. [default: every core]")] = None
    scheduler: Annotated[
        str | None, Option(help="Run on this Dask scheduler's workers.", metavar="ADDRESS")
    ] = None
    checkpoint: Annotated[
        Path | None, Option(help="Where progress is kept. [default: beside --out, until the run ends]")
    ] = None
    resume: Annotated[
        bool, Option("--resume", help="Insist on a checkpoint. One that exists is resumed anyway.")
    ] = False
    json: Annotated[bool, Option("--json", help="Write the result as JSON, and nothing else, to stdout.")] = (
        False
    )
    csv: Annotated[Path | None, Option(help="Also write a CSV file; - for stdout in place of the table.")] = (
        None
    )
    plot: Annotated[Path | None, Option(help="Also draw a chart into this .png, .svg or .pdf file.")] = None
    events: Annotated[
        bool, Option("--events", help="Progress as JSON lines, for the window.", hidden=True)
    ] = False


def _rule_flag(name: str) -> Any:
    """Return the annotation that declares an option of the rules as a flag."""
    option = OPTIONS[name]
    owners = [rules for rules, rule_set in RULE_SETS.items() if option.belongs_to(rule_set)]
    is_common = len(owners) == len(RULE_SETS)
    text = option.help.capitalize() if is_common else f"For {' or '.join(owners)} rules: {option.help}"
    if isinstance(option.values, range):
        text += f", {option.values[0]} to {option.values[-1]}"
    elif not isinstance(option.default, bool):
        text += f": {', '.join(map(str, option.values))}"
    defaults = {getattr(rules, name) for rules in _USUAL_RULES}
    default = defaults.pop() if len(defaults) == 1 else "that of the rules"
    text += "." if default is False else f". [default: {default}]"
    section = Section.RULES if is_common else Section.SPECIAL_RULES
    return Annotated[type(option.default) | None, Option(help=text, section=section)]


_USUAL_RULES = [make_rules(name) for name in RULE_SETS]
_RULE_FLAGS = {
    "rules": Annotated[
        str | None,
        Option(
            help=f"One of: {', '.join(RULE_SETS)}. [default: research; modern for a bot, the arena or pc]",
            section=Section.RULES,
        ),
    ],
    **{name: _rule_flag(name) for name, option in OPTIONS.items() if option.has_flag},
}
_SHARED = dict(signature(Flags).parameters) | {
    name: Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
    for name, annotation in _RULE_FLAGS.items()
}
SEARCH = ("depth", "beam", "straight_only", "plugin")
STRATEGY_OPTIONS = ("escape", "drift")
RULES = tuple(_RULE_FLAGS)
# The rules of one position: nothing about the mode, or about how the pieces are dealt.
WELL = tuple(
    name
    for name in RULES
    if name not in ("mode", "source", "previews")
    and (name == "rules" or all(map(OPTIONS[name].matters_in, MODES.values())))
)
GAME = (*RULES, "seed", "max_pieces")
RUN = ("jobs", "scheduler", "json", "csv", "plot", "events")
_SECTIONS = {
    **dict.fromkeys((*SEARCH, *STRATEGY_OPTIONS, "node_budget", "bot", "think_ms"), Section.SEARCH),
    **dict.fromkeys((*RUN, "checkpoint", "resume"), Section.OUTPUT),
}


def _shared_flag(name: str) -> Parameter:
    kind, option = get_args(_SHARED[name].annotation)
    option = replace(option, section=_SECTIONS.get(name, option.section))
    return _SHARED[name].replace(kind=Parameter.KEYWORD_ONLY, annotation=Annotated[kind, option])


def takes(*shared: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags after its own. Its first parameter receives them, as `Flags`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            given = {name: value for name in shared if (value := values.pop(name)) is not None}
            rule_settings = {name: given.pop(name) for name in RULES if name in given}
            with noting_reads() as read:
                flags = Flags(CommandFiles(read), rule_settings, **given)
                # Notes and warnings go into the JSON too. The window, which asks for events, shows them.
                with in_english() if flags.json and not flags.events else nullcontext():
                    for path in flags.plugin or ():
                        load_plugin(path)
                    command(flags, **values)
            if flags.files.misplaced:  # so that no script takes an older file for this run's
                sys.exit(2)

        # `make_command` finds a command's flags in its signature.
        _, *own = signature(command).parameters.values()
        parameters = [*own, *map(_shared_flag, shared)]
        vars(run)["__signature__"] = Signature(parameters)
        return run

    return decorate
