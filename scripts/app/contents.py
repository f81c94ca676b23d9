"""What goes into the app, where PyInstaller's own choice would be too little or too much."""

import pkgutil
import py_compile
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator
from importlib import metadata
from importlib.util import cache_from_source, find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import copy_metadata
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QImage, QPainter
from PyQt5.QtSvg import QSvgRenderer

Entry = tuple[str, str, str]  # as PyInstaller lists a file: its place in the app, its source and its kind

ROOT = Path(__file__).resolve().parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = SETTINGS["project"]
WHEEL = SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]
OUR_MODULES = [name.removesuffix(".py") for name in WHEEL["only-include"]]
EXTRAS = ("charts", "gamepad", "gym")

# Users' files may import any part of these, and numba and Gymnasium import parts of their own by name.
_WHOLE_LIBRARIES = ("numpy", "numba", "gymnasium")
_UNWANTED_MODULES = """
    tkinter _tkinter turtle turtledemo idlelib test ensurepip venv lib2to3 distutils pydoc_data antigravity
    numpy.f2py numpy.distutils numba.cuda numba.pycc numba.testing PIL._avif PIL._imagingtk
    numba.np.ufunc.omppool numba.np.ufunc.tbbpool
""".split()
_TEST_MODULES = ("tests", "conftest", "_pyinstaller", "__main__")
_UNWANTED_FILES = re.compile(
    r"""
    ^tetris_                                  # `our_files` has these, with their source
    | ^(api-ms-win-|ucrtbase)                 # part of Windows 10 and later
    | (libeay32|ssleay32|-1_1-x64)\.dll       # for Qt's networking
    | /Qt5/translations/(?!qt(base)?_zh_CN)
    | /Qt5/bin/(opengl32sw|d3dcompiler|libEGL|libGLES)
    | /Qt5/plugins/(?!platforms/(lib)?q(xcb|windows|cocoa|offscreen)\.|platforminputcontexts/|audio/
                     |iconengines/|imageformats/(lib)?q(svg|jpeg|gif|webp)\.|platformthemes/libqxdg)
    | (^|/)(lib)?Qt5?(Quick|Qml|WebSockets|Wayland|EglFS|OpenGL|MultimediaWidgets|MultimediaGst)
    | /mpl-data/(sample_data|images)/
    """,
    re.VERBOSE,
)
# Qt needs these on Linux, and some desktops lack them. Its other libraries must match the desktop's own.
_RARE_SYSTEM_LIBRARIES = ("libxcb-", "libxkbcommon")
# One would load Qt into the lab. The other would have matplotlib list all fonts at every start.
_UNWANTED_HOOKS = ("pyi_rth_pyqt5", "pyi_rth_mplconfig")
_ICON_PIXELS = 512


def modules() -> list[str]:
    """The modules that PyInstaller starts from. It adds all that they import."""
    names = [*OUR_MODULES, *_WHOLE_LIBRARIES, *sorted(sys.stdlib_module_names)]
    found = ["sdl2", "PyQt5.QtTest"]  # QtTest is for the journeys, which run inside the app
    for name in names:
        if name in OUR_MODULES:
            found += _walk(name, [str(ROOT / name)])
        elif spec := find_spec(name):
            found += _walk(name, spec.submodule_search_locations or [])
    return [*found, "tetris_lab.__main__"]


def _walk(module: str, folders: Iterable[str]) -> Iterator[str]:
    """Yield a module and all below it, without importing any."""
    if module not in _UNWANTED_MODULES and module.rpartition(".")[2] not in _TEST_MODULES:
        yield module
        for folder in folders:
            for child in pkgutil.iter_modules([folder]):
                yield from _walk(f"{module}.{child.name}", [str(Path(folder, child.name))])


def unwanted_modules() -> list[str]:
    """Among them is whatever is installed but not required, so that tools such as pytest stay out."""
    extras = (PROJECT["optional-dependencies"][extra] for extra in EXTRAS)
    required = _required([*PROJECT["dependencies"], *(line for extra in extras for line in extra)])
    strangers = [
        module
        for module, owners in metadata.packages_distributions().items()
        if required.isdisjoint(map(canonicalize_name, owners)) and module not in OUR_MODULES
    ]
    return [*_UNWANTED_MODULES, *strangers]


def _required(requirements: Iterable[str]) -> set[str]:
    names: set[str] = set()
    for wanted in map(Requirement, requirements):
        if not wanted.marker or wanted.marker.evaluate({"extra": ""}):
            names |= {canonicalize_name(wanted.name), *_required(metadata.requires(wanted.name) or [])}
    return names


def sdl_library() -> list[tuple[str, str]]:
    """SDL itself, for gamepads, without its libraries for pictures and music."""
    folder = Path(str(metadata.distribution("pysdl2-dll").locate_file("sdl2dll")))
    patterns = ("dll/libSDL2-*.so", "dll/SDL2.dll", "dll/SDL2.framework/Versions/A/SDL2")
    (library,) = (path for pattern in patterns for path in folder.glob(pattern))
    return [(str(library), str(library.parent.relative_to(folder.parent)))]


def library_versions() -> list[tuple[str, str]]:
    """The files in which Help → About and the kernels' cache read versions."""
    files = copy_metadata("numpy")
    if find_spec("numba"):
        files += copy_metadata("numba")
        for name in ("numba", "llvmlite"):
            files.append((str(metadata.distribution(name).locate_file(f"{name}/_version.py")), name))
    return files


def needed(entries: list[Entry]) -> list[Entry]:
    """The entries, without unused parts of the libraries, and without what a Linux desktop has itself."""
    kept = [entry for entry in entries if not _UNWANTED_FILES.search(Path(entry[0]).as_posix())]
    if sys.platform == "linux":
        standard = [source for _, source, _ in kept if "lib-dynload" in source]
        for_python = {name for source in standard for name, _ in get_imports(source)}
        kept = [
            (place, source, kind)
            for place, source, kind in kept
            if not re.match(r"(/usr)?/lib(64)?/(?!.*python)", source)
            or place in for_python
            or place.startswith(_RARE_SYSTEM_LIBRARIES)
        ]
    files = [entry for entry in kept if entry[2] != "SYMLINK"]
    present = {str(path) for place, _, _ in files for path in (Path(place), *Path(place).parents)}
    links = [entry for entry in kept if entry[2] == "SYMLINK"]
    # A link at the top is an alias of a library. Those further down are the layout of a macOS framework.
    return files + [link for link in links if "/" in link[0] or link[1] in present]


def start_up_scripts(scripts: list[Entry]) -> list[Entry]:
    return [script for script in scripts if script[0] not in _UNWANTED_HOOKS]


def our_files(work: Path) -> list[Entry]:
    """What a wheel holds, and its bytecode. The kernels' cache and the search for edits read the source."""
    sources = {}
    for name, place in ({name: name for name in WHEEL["only-include"]} | WHEEL["force-include"]).items():
        for path in (ROOT / name, *(ROOT / name).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                sources[str(place / path.relative_to(ROOT / name))] = path
    for place in [place for place in sources if place.endswith(".py")]:
        compiled = work / cache_from_source(place)
        # By the source's hash, since unpacking changes its time.
        checked = py_compile.PycInvalidationMode.CHECKED_HASH
        py_compile.compile(str(sources[place]), str(compiled), place, doraise=True, invalidation_mode=checked)
        sources[cache_from_source(place)] = compiled
    about = work / "METADATA"
    about.write_text(f"Metadata-Version: 2.1\nName: {PROJECT['name']}\nVersion: {PROJECT['version']}\n")
    sources[f"tetris_ai-{PROJECT['version']}.dist-info/METADATA"] = about
    return [(place, str(path), "DATA") for place, path in sources.items()]


def draw_icon(path: Path) -> Path:
    """Draw the window's icon as a PNG, which PyInstaller turns into the system's format."""
    image = QImage(_ICON_PIXELS, _ICON_PIXELS, QImage.Format_ARGB32)
    image.fill(Qt.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icons" / "tetris-ai.svg")).render(painter)
    image.save(str(path))
    return path
