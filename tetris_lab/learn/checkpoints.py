"""What the checkpoints of tuning and of training have in common."""

from pathlib import Path
from typing import Any

from tetris_core.errors import InputError

FORMAT = 1


def header(command: str, run: dict[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, "command": command, "run": run}


def check_header(found: Any, command: str, run: dict[str, Any], path: Path) -> None:
    """Refuse a file that is not this very run's."""
    if (
        not isinstance(found, dict)
        or found.get("command") != command
        or not isinstance(found.get("run"), dict)
    ):
        raise InputError(f"{path} is not a checkpoint of {command}; name another with --checkpoint")
    if found.get("format") != FORMAT:
        raise InputError(
            f"{path} has format {found.get('format')}, and this program reads {FORMAT}; upgrade Tetris AI"
        )
    for name, value in run.items():
        if found["run"].get(name) != value:
            raise InputError(
                f"{path} is the checkpoint of another run: {name} is {found['run'].get(name)}, not {value}. "
                "Repeat that run's flags, or name another --checkpoint"
            )
