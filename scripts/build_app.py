"""Builds the app: a folder that runs without Python, and its archive, in dist/ or in the folder given.

Run it as `./run build` or `run.bat build`. It builds for the system that it runs on, by scripts/app/app.spec.
"""

import platform
import shutil
import sys
import tempfile
from pathlib import Path

import PyInstaller.__main__

ROOT = Path(__file__).resolve().parents[1]
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
# On Windows it is always x64, and `machine` would name the computer's CPU.
NAME = f"tetris-ai-{SYSTEM}-{'x86_64' if SYSTEM == 'windows' else platform.machine()}"


def build(dist: Path) -> Path:
    """Replace the folder and its archive in `dist`, and return the archive."""
    folder = dist / NAME
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        work, built = Path(scratch, "work"), Path(scratch, "built")
        paths = ["--workpath", str(work), "--distpath", str(built)]
        PyInstaller.__main__.run([*paths, "--log-level", "WARN", str(ROOT / "scripts" / "app" / "app.spec")])
        if folder.exists():
            shutil.rmtree(folder)
        if SYSTEM == "macos":
            _copy_bundle(built / "Tetris AI.app", folder)
        else:
            shutil.copytree(built / "tetris-ai", folder, symlinks=True)
        shutil.copytree(built / "licenses", folder / "licenses")
    leftovers = shutil.ignore_patterns("__pycache__", "*.npz", "scripts")
    for name in ("examples", "docs"):
        shutil.copytree(ROOT / name, folder / name, ignore=leftovers)
    shutil.copy(ROOT / "scripts" / "app" / "README.txt", folder)
    # Only tar keeps links, and the right to run a file.
    return Path(shutil.make_archive(str(folder), "zip" if SYSTEM == "windows" else "gztar", dist, NAME))


def _copy_bundle(bundle: Path, folder: Path) -> None:
    """Copy the .app, and link to the two commands inside it."""
    shutil.copytree(bundle, folder / bundle.name, symlinks=True)
    for command in ("tetris-lab", "tetris-ai-bot"):
        (folder / command).symlink_to(Path(bundle.name, "Contents", "MacOS", command))


if __name__ == "__main__":
    print(build(Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "dist").resolve()))
