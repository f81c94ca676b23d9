"""Finds the bundled files, in a checkout, in an installed wheel and in the app."""

import sys
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parent.parent
IN_APP = getattr(sys, "frozen", False)  # the folder that scripts/build_app.py builds, with its own Python


def resource(*parts: str) -> Path:
    installed = SOURCE_ROOT / "tetris_resources"
    return (installed if installed.is_dir() else SOURCE_ROOT / "resources").joinpath(*parts)
