"""Makes a Click command of a function whose parameters are annotated with an `Option` or an `Argument`."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter, signature
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

import click

INTERRUPTED = 130  # the exit status after Ctrl-C


@dataclass(frozen=True)
class Option:
    names: str = ""  # such as "--strategy --start"; by default, that of the parameter
    help: str = ""
    metavar: str | None = None
    min: int | None = None
    max: int | None = None
    hidden: bool = False


@dataclass(frozen=True)
class Argument:
    help: str
    metavar: str | None = None


class _Command(click.Command):
    argument_help: list[tuple[str, str]]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.argument_help:
            with formatter.section("Arguments"):
                formatter.write_dl(self.argument_help)
        super().format_options(ctx, formatter)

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
