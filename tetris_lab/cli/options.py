"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tetris_core.rules import MODES, RULE_NAMES, SOURCES

Strategy = Annotated[str, Option(help="A bundled strategy's name, or the path of a strategy file.")]
Depth = Annotated[int | None, Option(help="Placements to look ahead. [default: the strategy's own, or 2]")]
Rules = Annotated[str, Option(help=f"One of: {', '.join(RULE_NAMES)}.")]
Mode = Annotated[str | None, Option(help=f"One of: {', '.join(MODES)}.")]
Source = Annotated[str | None, Option(help=f"Where pieces come from: {', '.join(SOURCES)}.")]
Height = Annotated[int | None, Option(help="Rows in the well, 4 to 24. [default: 20]")]
Previews = Annotated[int | None, Option(help="Pieces visible after the current one, 0 to 6.")]
HalfTurns = Annotated[bool, Option("--half-turns", help="Allow half turns.")]
GarbageEvery = Annotated[int | None, Option(help="Pieces between garbage rows in survival. [default: 8]")]
StraightOnly = Annotated[bool, Option("--straight-only", help="No hold, tucks or spins.")]
Escape = Annotated[bool | None, Option("--escape/--no-escape", help="Override the strategy's escape option.")]
Drift = Annotated[bool | None, Option("--drift/--no-drift", help="Override the strategy's drift option.")]
Games = Annotated[int, Option(help="Games to play.")]
Seed = Annotated[int, Option(help="Game i depends on this and on i alone.")]
MaxPieces = Annotated[int | None, Option(help="Cap on a game; 0 for none. [default: cap only endless games]")]
Jobs = Annotated[int | None, Option(help="Threads. [default: every core]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Objective = Annotated[str, Option(help="What counts: lines, score or attack.")]
Json = Annotated[bool, Option("--json", help="Write the result as JSON, and nothing else, to stdout.")]
Csv = Annotated[
    Path | None, Option("--csv", help="Also write a CSV file; - for stdout in place of the table.")
]
Plot = Annotated[Path | None, Option(help="Also draw a chart into this .png, .svg or .pdf file.")]
Events = Annotated[bool, Option("--events", hidden=True, help="Progress as JSON lines, for the window.")]
