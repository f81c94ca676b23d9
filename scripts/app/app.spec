"""PyInstaller's recipe for the app. scripts/build_app.py runs it."""

import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF

sys.path.insert(0, CONF["specpath"])

import contents
import licenses

work = Path(CONF["workpath"])
icon = str(contents.draw_icon(work / "icon.png"))
analysis = Analysis(
    ["launcher.py"],
    pathex=[str(contents.ROOT)],
    hiddenimports=contents.modules(),
    excludes=contents.unwanted_modules(),
    binaries=contents.sdl_library(),
    datas=contents.library_versions(),
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    noarchive=True,  # or each of the three programs would hold a copy of every module
)
libraries = contents.needed(analysis.binaries + analysis.datas)
licenses.collect(libraries, Path(CONF["distpath"], "licenses"))

start_up = PYZ(analysis.pure)
programs = [
    EXE(
        start_up,
        contents.start_up_scripts(analysis.scripts),
        [("X utf8", None, "OPTION")],  # the app ignores PYTHONIOENCODING, by which our children print UTF-8
        name=name,
        console=name not in contents.PROJECT["gui-scripts"],
        icon=None if sys.platform == "linux" else icon,
        exclude_binaries=True,
    )
    for name in (*contents.PROJECT["scripts"], *contents.PROJECT["gui-scripts"])
]
folder = COLLECT(*programs, libraries, contents.our_files(work), name="tetris-ai")
BUNDLE(  # on macOS only
    folder,
    name="Tetris AI.app",
    icon=icon,
    version=contents.PROJECT["version"],
    bundle_identifier="tetris-ai",
    info_plist={
        "CFBundleExecutable": "tetris-ai",
        "LSBackgroundOnly": False,
        "NSHighResolutionCapable": True,
    },
)
