"""Which language the window speaks, and what Qt needs to show it."""

import json
import os
from collections.abc import Iterable
from typing import Any

from PyQt5.QtCore import QLibraryInfo, QLocale, QTranslator
from PyQt5.QtGui import QFontDatabase
from PyQt5.QtWidgets import QApplication

from tetris_core.text.fonts import CHINESE, CHINESE_FONTS, NO_CHINESE_FONT
from tetris_core.translation import ENGLISH, LANGUAGE_VARIABLE, language, use_language
from tetris_ui.app.application import QT_FOLDER
from tetris_ui.profile.store import config_folder

LANGUAGES = (ENGLISH, CHINESE)
_QT4_CONTEXTS = {"QPlatformTheme": "QDialogButtonBox", "QWidgetTextControl": "QTextControl"}


class _Qt4Translator(QTranslator):
    """Reads Qt 4's catalogue, the only one in Simplified Chinese that Qt 5.15.2 on Windows has."""

    def translate(self, context: Any, *message: Any) -> Any:
        old_context = _QT4_CONTEXTS.get(context, context)
        return super().translate(old_context, *message) or None  # Qt would show an empty string


def choose_language(flag: str | None) -> None:
    """Set the language by the flag, variable, setting or system, in that order, before any text is made."""
    choices = (flag, os.environ.get(LANGUAGE_VARIABLE), _stored_language())
    chosen = next((choice for choice in choices if choice in LANGUAGES), None)
    use_language(chosen or best_language(QLocale.system().uiLanguages()))


def best_language(preferred: Iterable[str]) -> str:
    """Return the first language that we have, of tags such as "zh-Hans-SG"."""
    for locale in map(QLocale, preferred):
        if locale.script() == QLocale.Script.SimplifiedHanScript:
            return CHINESE
        if locale.language() == QLocale.Language.English:
            break
    return ENGLISH


def _stored_language() -> object:
    """Return the setting. A fault in the file is reported later, when all of it is read."""
    try:
        return json.loads((config_folder() / "settings.json").read_bytes())["language"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def prepare_language(application: QApplication) -> str:
    """Give Qt a font, and its own texts. With no font it turns to English, and returns a warning."""
    if language() != CHINESE:
        return ""
    installed = QFontDatabase().families(QFontDatabase.WritingSystem.SimplifiedChinese)
    if not installed:
        use_language(ENGLISH)
        return NO_CHINESE_FONT
    # Left to itself, Qt may take the characters from a Japanese font, which shapes some of them otherwise.
    font = application.font()
    font.setFamilies([font.family(), *CHINESE_FONTS, *installed])
    application.setFont(font)
    system_folder = QLibraryInfo.location(QLibraryInfo.LibraryLocation.TranslationsPath)
    folder = str(QT_FOLDER / "translations") if QT_FOLDER.is_dir() else system_folder
    translator = QTranslator(application)
    if not translator.load(f"qtbase_{CHINESE}", folder):
        translator = _Qt4Translator(application)
        translator.load(f"qt_{CHINESE}", folder)
    application.installTranslator(translator)
    return ""
