"""Colours, and the style sheet made from them."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

from PyQt5.QtGui import QColor, QPalette
from PyQt5.QtWidgets import QWidget

from tetris_core.resources import resource
from tetris_core.translation import translatable

THEMES = {"dark": translatable("dark"), "light": translatable("light")}

# By a cell's value: I O T S Z J L, then garbage.
_PIECES = ("", "#35c3dd", "#f0c93e", "#ae74e6", "#58c971", "#ec6b83", "#4f7fee", "#f0993f", "#6c7486")
# Each a clear step in lightness from the next, so that they differ in greyscale too.
_SAFE_PIECES = ("", "#b5e3ff", "#fff8bd", "#8d4fa3", "#3fd0a0", "#d96f10", "#2452a8", "#f7b53c", "#33363d")


@dataclass(frozen=True, eq=False)  # `make_theme` makes each once, and caches then look it up by identity
class Theme:
    window: str
    panel: str
    raised: str
    well: str
    grid: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    best: str
    runner_up: str
    good: str
    warning: str
    blunder: str  # worse than a warning, and not the red of the best move
    flash: float  # how white a row turns as it clears
    pieces: tuple[str, ...] = _PIECES
    lettered: bool = False  # whether each cell carries its piece's letter


_DARK = Theme(
    window="#10131a",
    panel="#191d27",
    raised="#252b39",
    well="#090b10",
    grid="#161a23",
    border="#323a4d",
    text="#e8ebf2",
    muted="#98a1b5",
    faint="#636c80",
    accent="#43d0a8",
    on_accent="#07231b",
    best="#ff4545",
    runner_up="#5ea6ff",
    good="#58c971",
    warning="#f0b53e",
    blunder="#d98bff",
    flash=0.75,
)
_LIGHT = Theme(
    window="#eceff4",
    panel="#ffffff",
    raised="#e6eaf1",
    well="#fbfcfe",
    grid="#e9ecf2",
    border="#c2c9d6",
    text="#1a2030",
    muted="#586176",
    faint="#949cad",
    accent="#0b8363",
    on_accent="#ffffff",
    best="#de1f1f",
    runner_up="#1c6ad8",
    good="#1e8a3c",
    warning="#a96700",
    blunder="#8a2bc2",
    flash=0.4,
)


def make_theme(name: str = "dark", colour_blind: bool = False) -> Theme:
    theme = _LIGHT if name == "light" else _DARK
    return _for_colour_blindness(theme) if colour_blind else theme


@cache
def _for_colour_blindness(theme: Theme) -> Theme:
    return replace(theme, pieces=_SAFE_PIECES, lettered=True)


@lru_cache(maxsize=256)
def colour(name: str, alpha: float = 1.0) -> QColor:
    result = QColor(name)
    result.setAlphaF(max(0.0, min(1.0, alpha)))
    return result


@lru_cache(maxsize=128)
def mixed(name: str, other: str, share: float) -> QColor:
    """The first colour, with this share of the other."""
    ours, theirs = QColor(name), QColor(other)
    channels = (QColor.redF, QColor.greenF, QColor.blueF)
    return QColor.fromRgbF(*((1 - share) * part(ours) + share * part(theirs) for part in channels))


def _palette(theme: Theme) -> QPalette:
    result = QPalette(QColor(theme.raised), QColor(theme.window))
    for roles, name in (
        ((QPalette.WindowText, QPalette.Text, QPalette.ButtonText, QPalette.ToolTipText), theme.text),
        ((QPalette.Base, QPalette.ToolTipBase, QPalette.AlternateBase), theme.panel),
        ((QPalette.Highlight, QPalette.Link), theme.accent),
        ((QPalette.HighlightedText,), theme.on_accent),
        ((QPalette.PlaceholderText,), theme.muted),
    ):
        for role in roles:
            result.setColor(role, QColor(name))
    return result


def _style_sheet(theme: Theme) -> str:
    sheet = resource("style.qss").read_text(encoding="utf-8")
    shade = "light" if QColor(theme.window).lightness() > 128 else "dark"
    names = vars(theme) | {"icons": resource("icons").as_posix(), "shade": shade}
    for name in sorted(names, key=len, reverse=True):
        sheet = sheet.replace(f"@{name}", str(names[name]))
    return sheet


def apply_theme(window: QWidget, theme: Theme) -> None:
    if window.styleSheet():
        window.ensurePolished()  # or widgets that have yet to be shown keep the rules of the old sheet
    window.setPalette(_palette(theme))
    window.setStyleSheet(_style_sheet(theme))
