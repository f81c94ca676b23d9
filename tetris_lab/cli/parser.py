"""Makes a Click command of a function whose parameters are annotated with an `Option` or an `Argument`."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from inspect import Parameter, signature
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

import click

INTERRUPTED = 130  # the exit status after Ctrl-C


class Section(Enum):
    """The headings of a command's --help, in order."""

    MAIN = "Options"
    RULES = "Rules"
    SEARCH = "The player's search"
    OUTPUT = "Running and output"
    SPECIAL_RULES = "Only for some rules"
    ESTIMATES = "Games too long to play out"


@dataclass(frozen=True)
class Option:
    names: str = ""  # such as "--strategy --start"; by default, that of the parameter
    help: str = ""
    metavar: str | None = None
    min: int | None = None
    max: int | None = None
    hidden: bool = False
    section: Section = Section.MAIN


@dataclass(frozen=True)
class Argument:
    help: str
    metavar: str | None = None


class _Command(click.Command):
    argument_help: list[tuple[str, str]]
    sections: dict[str | None, Section]  # by the option's name
    allow_extra_args = True  # `parse_args` refuses them, with a hint

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if extra := super().parse_args(ctx, args):
            hint = f" For a player, write --strategy {extra[0]}." if "strategy" in self.sections else ""
            ctx.fail(f"Unexpected argument: {' '.join(extra)}.{hint}")
        return []

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.argument_help:
            with formatter.section("Arguments"):
                formatter.write_dl(self.argument_help)
        for section in Section:
            options = [each for each in self.get_params(ctx) if self.sections.get(each.name) == section]
            if rows := list(filter(None, (option.get_help_record(ctx) for option in options))):
                with formatter.section(section.value):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> None:
        values = {name: list(each) if isinstance(each, tuple) else each for name, each in ctx.params.items()}
        assert self.callback
        try:
            self.callback(**values)
        except KeyboardInterrupt:  # which Click would call an abort, with status 1
            sys.exit(INTERRUPTED)


def make_command(name: str, summary: str, function: Callable[..., None]) -> click.Command:
    command = _Command(name, callback=function, help=summary, short_help=summary)
    command.argument_help = []
    command.sections = {"help": Section.MAIN}
    for parameter in signature(function).parameters.values():
        annotated_type, declared = get_args(parameter.annotation)
        kind, is_list = _value_type(annotated_type)
        if isinstance(declared, Argument):
            metavar = (declared.metavar or parameter.name.upper()) + ("..." if is_list else "")
            count = -1 if is_list else 1
            command.params.append(click.Argument([parameter.name], True, nargs=count, metavar=metavar))
            command.argument_help.append((metavar, declared.help))
        else:
            command.params.append(_option(parameter, declared, kind, is_list))
            command.sections[parameter.name] = declared.section
    return command


def _value_type(annotated_type: Any) -> tuple[type, bool]:
    """Return the type of one value, and whether there can be several: (str, True) for `list[str] | None`."""
    if isinstance(annotated_type, UnionType):
        (annotated_type,) = set(get_args(annotated_type)) - {NoneType}
    if get_origin(annotated_type) is list:
        return get_args(annotated_type)[0], True
    return annotated_type, False


def _option(parameter: Parameter, declared: Option, kind: type, is_list: bool) -> click.Option:
    flag = parameter.name.replace("_", "-")
    names = declared.names or (f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}")
    convert: Any = kind
    if kind is Path:
        convert = click.Path(path_type=Path)
    elif declared.min is not None or declared.max is not None:
        convert = click.IntRange(declared.min, declared.max)
    settings: dict[str, Any] = {"is_flag": True} if kind is bool else {"type": convert, "multiple": is_list}
    if parameter.default is Parameter.empty:
        settings["required"] = True
    else:
        settings |= {"default": parameter.default, "show_default": parameter.default not in (None, "")}
    return click.Option(
        [parameter.name, *names.split()],
        help=declared.help,
        metavar=declared.metavar,
        hidden=declared.hidden,
        **settings,
    )
