"""Collects the licence of every file in the app. A file with no known owner stops the build."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from contents import ROOT, Entry

_LICENCE_FILE = re.compile(r"licen[sc]e|copying|notice", re.IGNORECASE)
_GPL = ROOT / "LICENSE"
_INDEX = """Tetris AI is free software, under the GNU GPL 3, in LICENSE.txt. The app holds its source.
It also holds the following. Each has a folder here with its licence, and its source is at the address given.

"""


class Owner(NamedTuple):
    name: str  # with the version
    address: str
    licences: tuple[Path, ...]


def collect(entries: list[Entry], folder: Path) -> None:
    """Fill the folder with an index, and a folder of licences for each owner of one of the entries."""
    owners_by_file = dict([*_conda_files(), *_wheel_files()])
    owners = {_python(), _wheel(metadata.distribution("pyinstaller"))}  # its part is the three programs
    for place, source, kind in entries:
        if kind == "SYMLINK" or place == "base_library.zip":
            continue
        if "localpycs" in source:  # PyInstaller compiled it, from a module of a wheel or of Python's own
            source = str(Path(sysconfig.get_path("purelib"), place).with_suffix(".py"))
            owners.add(owners_by_file.get(_key(source)) or _python())
        else:
            owners.add(owners_by_file.get(_key(source)) or _system_owner(Path(source)))
    for owner in owners:
        if not owner.licences:
            sys.exit(f"cannot find the licence of {owner.name}")
        common = os.path.commonpath([path.parent for path in owner.licences])
        for path in owner.licences:
            copy = folder / owner.name / path.relative_to(common)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    shutil.copyfile(_GPL, folder / "LICENSE.txt")
    lines = sorted({f"{owner.name:40} {owner.address}\n" for owner in owners}, key=str.lower)
    (folder / "README.txt").write_text(_INDEX + "".join(lines), encoding="utf-8")


def _key(path: object) -> str:
    return os.path.normcase(os.path.normpath(str(path)))


def _wheel_files() -> Iterator[tuple[str, Owner]]:
    for package in metadata.distributions():
        owner = _wheel(package)
        yield from ((_key(file.locate()), owner) for file in package.files or [])


def _wheel(package: metadata.Distribution) -> Owner:
    licences = tuple(
        Path(file.locate())
        for file in package.files or []
        if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search(str(file))
    )
    address = f"https://pypi.org/project/{package.name}/{package.version}/"
    if package.name == "PyQt5":  # its wheel names the GPL 3, and has no copy of it
        licences = (_GPL,)
    if package.name.replace("_", "-") == "PyQt5-Qt5":
        address = "https://download.qt.io/archive/qt/5.15/"
    return Owner(f"{package.name}-{package.version}", address, licences)


def _conda_files() -> Iterator[tuple[str, Owner]]:
    """A conda Python has its libraries, such as OpenSSL, as packages of their own."""
    for record in Path(sys.base_prefix).glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if package["name"] != "python":
            info = Path(package["extracted_package_dir"], "info")
            texts = tuple(path for path in (info / "licenses").rglob("*") if path.is_file())
            licences = texts or (info / "about.json",)  # SQLite is in the public domain, and has no text
            owner = Owner(f"{package['name']}-{package['version']}", "https://conda-forge.org/", licences)
            yield from ((_key(Path(sys.base_prefix, file)), owner) for file in package["files"])


def _python() -> Owner:
    folders = (sys.base_prefix, sysconfig.get_path("stdlib"))
    licences = [path for folder in folders for path in Path(folder).glob("LICENSE*.txt")]
    return Owner(f"Python-{sys.version.split()[0]}", "https://www.python.org/", tuple(licences[:1]))


def _system_owner(path: Path) -> Owner:
    """The owner of a file that is in no wheel: a Debian package, or Python."""
    if shutil.which("dpkg-query"):
        pattern = f"*{str(path.resolve()).removeprefix('/usr')}"  # Debian lists some under /lib
        found = subprocess.run(["dpkg-query", "--search", pattern], capture_output=True, text=True)
        if name := found.stdout.partition(":")[0]:
            address = f"apt-get source {name}"
            return Owner(name, address, (Path("/usr/share/doc", name, "copyright"),))
    # Python's licence on Windows has the terms of Microsoft's runtime, which may come from the system.
    is_runtime = path.name.lower().startswith(("msvcp140", "vcruntime140"))
    if is_runtime or path.resolve().is_relative_to(Path(sys.base_prefix).resolve()):
        return _python()
    sys.exit(f"cannot find the licence of {path}; build with python.org's Python, or on Debian or Ubuntu")
