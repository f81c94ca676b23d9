"""The flags that several commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from tetris_core.rules.modes import SOLO_MODES
from tetris_core.rules.randomizers import RANDOMIZERS
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.system.files import noting_reads
from tetris_core.translation import in_english

Flags = Mapping[str, Any]


@dataclass
class CommandFiles:
    """What a command has done with files so far. Its flags hold it, as "files"."""

    read: list[Path]
    misplaced: bool = False  # whether an output is not where it was asked for


def _flag(kind: Any, default: Any, text: str, *names: str, **settings: Any) -> tuple[Any, Any]:
    return Annotated[kind, Option(*names, help=text, **settings)], default


_SHARED = {
    "strategy": _flag(
        str | None, None, "A bundled strategy's name, or a strategy file. [default: dellacherie]"
    ),
    "depth": _flag(int | None, None, "Placements to look ahead, 1 to 7. [default: the strategy's own, or 2]"),
    "beam": _flag(
        int | None, None, "Plans kept at each level, from depth 4. [default: the strategy's, or 200]"
    ),
    "straight_only": _flag(bool, False, "No hold, tucks or spins.", "--straight-only"),
    "plugin": _flag(list[str] | None, None, "A Python file of your own features. It is run.", metavar="FILE"),
    "escape": _flag(bool | None, None, "Override the strategy's escape option.", "--escape/--no-escape"),
    "drift": _flag(bool | None, None, "Override the strategy's drift option.", "--drift/--no-drift"),
    "node_budget": _flag(int | None, None, "For each move, search as deep as this many placements allow."),
    "bot": _flag(str | None, None, "Let this Tetris Bot Protocol bot play instead.", metavar="COMMAND"),
    "think_ms": _flag(int | None, None, "CPU time that the bot has for a move. [default: 100]"),
    "rules": _flag(str | None, None, f"One of: {', '.join(RULE_SETS)}. [default: research]"),
    "height": _flag(int | None, None, "Rows in the well, 4 to 24. [default: 20]"),
    "half_turns": _flag(bool, False, "Allow half turns.", "--half-turns"),
    "mode": _flag(str | None, None, f"One of: {', '.join(SOLO_MODES)}."),
    "source": _flag(str | None, None, f"Where pieces come from: {', '.join(RANDOMIZERS)}."),
    "previews": _flag(int | None, None, "Pieces visible after the current one, 0 to 6."),
    "garbage_every": _flag(int | None, None, "Pieces between garbage rows in survival. [default: 8]"),
    "cheese_rows": _flag(int | None, None, "Rows of garbage in a cheese race. [default: 100]"),
    "sprint_lines": _flag(int | None, None, "Lines to clear in a sprint. [default: 40]"),
    "seed": _flag(int, 0, "Game i depends on this and on i alone."),
    "max_pieces": _flag(int | None, None, "Cap on a game; 0 for none. [default: cap only endless games]"),
    "games": _flag(int, 100, "Games to play."),
    "objective": _flag(
        str | None, None, "What counts: lines, score, attack or pace. [default: lines; pace in a race]"
    ),
    "jobs": _flag(int | None, None, "Threads. [default: every core]"),
    "scheduler": _flag(str | None, None, "Run on this Dask scheduler's workers.", metavar="ADDRESS"),
    "checkpoint": _flag(
        Path | None, None, "Where progress is kept. [default: beside --out, until the run ends]"
    ),
    "resume": _flag(bool, False, "Insist on a checkpoint. One that exists is taken up anyway.", "--resume"),
    "json": _flag(bool, False, "Write the result as JSON, and nothing else, to stdout.", "--json"),
    "csv": _flag(Path | None, None, "Also write a CSV file; - for stdout in place of the table.", "--csv"),
    "plot": _flag(Path | None, None, "Also draw a chart into this .png, .svg or .pdf file."),
    "events": _flag(bool, False, "Progress as JSON lines, for the window.", "--events", hidden=True),
}
SEARCH = ("depth", "beam", "straight_only", "plugin")
OPTIONS = ("escape", "drift")
WELL = ("rules", "height", "half_turns")
GAME = (
    *WELL,
    "mode",
    "source",
    "previews",
    "garbage_every",
    "cheese_rows",
    "sprint_lines",
    "seed",
    "max_pieces",
)
RUN = ("jobs", "scheduler", "json", "csv", "plot", "events")


def takes(*shared: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags after its own. Its first parameter receives them all, as a mapping."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        _, *own = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, annotation=_SHARED[name][0], default=_SHARED[name][1]
            )
            for name in shared
        ]

        @functools.wraps(command)
        def run(**flags: Any) -> None:
            # Notes and warnings go into the JSON too. The window, which asks for events, shows them.
            is_for_a_script = flags.get("json") and not flags.get("events")
            with noting_reads() as read, in_english() if is_for_a_script else nullcontext():
                files = CommandFiles(read)
                for path in flags.get("plugin") or ():
                    from tetris_core.plugins import load_plugin

                    load_plugin(path)
                command(flags | {"files": files}, **{each.name: flags[each.name] for each in own})
            if files.misplaced:  # so that no script takes an older file for this run's
                raise Exit(2)

        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return run

    return decorate
