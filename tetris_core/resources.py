"""Finds the bundled files, in a checkout and in an installed wheel."""

from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parent.parent


def resource(*parts: str) -> Path:
    installed = SOURCE_ROOT / "tetris_resources"
    return (installed if installed.is_dir() else SOURCE_ROOT / "resources").joinpath(*parts)
