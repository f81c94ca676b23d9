"""Installs the project, with the versions in constraints.txt, unless this Python has them already.

`run` and `run.bat` call it with the Python of .venv, and with the extras to install, such as "[test]".
"""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELATIVE_SHEBANG = b"""#!/bin/sh
'''exec' "$(dirname "$0")/python" "$0" "$@"
' '''"""


def package_name(text: str) -> str:
    return re.sub(r"[-_.]+", "_", text).lower()


def installation_state() -> bytes:
    """This folder, its requirements and the pinned packages' versions. If any changes, pip must run."""
    constraints = (ROOT / "constraints.txt").read_text(encoding="utf-8")
    pinned = {package_name(name) for name in re.findall(r"^(\S+)==", constraints, re.MULTILINE)}
    installed = sorted(
        path.name
        for path in Path(sysconfig.get_path("purelib")).glob("*.dist-info")
        if package_name(path.name.partition("-")[0]) in pinned
    )
    project = (ROOT / "pyproject.toml").read_bytes()
    return repr((os.fsencode(ROOT), project, constraints, installed)).encode()


def mend_paths() -> None:
    """Let the installed commands start in any locale. pip stores paths as UTF-8, but Linux's are bytes."""
    line = f"import os, sys; sys.path.append(os.fsdecode({os.fsencode(ROOT)!r}))\n"
    Path(sysconfig.get_path("purelib"), "tetris_ai_source.pth").write_text(line, encoding="ascii")
    if sys.executable.encode() != os.fsencode(sys.executable):
        for command in Path(sysconfig.get_path("scripts")).glob("tetris-*"):
            wrong_shebang = f"#!{sys.executable}".encode()
            command.write_bytes(command.read_bytes().replace(wrong_shebang, RELATIVE_SHEBANG))


def install(extras: str) -> None:
    stamp = Path(sys.prefix, f"installed{extras}")
    if stamp.exists() and stamp.read_bytes() == installation_state():
        return
    print("Installing Python packages into .venv", file=sys.stderr, flush=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    wanted = ["--constraint", "constraints.txt", "--editable", f".{extras}"]
    if status := subprocess.call([*pip, *wanted], cwd=ROOT, stdout=sys.stderr):
        sys.exit(status)
    mend_paths()
    for path in (stamp, stamp.with_name("installed")):
        path.write_bytes(installation_state())


if __name__ == "__main__":
    install(sys.argv[1])
