"""Every string that a user is shown goes through gettext, as a whole sentence with named blanks."""

import gettext

from tetris_core.resources import resource

DOMAIN = "tetris-ai"

_catalogue = gettext.translation(DOMAIN, resource("locale"), fallback=True)


def use_catalogue(catalogue: gettext.NullTranslations) -> None:
    global _catalogue
    _catalogue = catalogue


def tr(message: str, /, **blanks: object) -> str:
    """The message in the user's language, with its {blanks} filled as by `str.format`."""
    text = _catalogue.gettext(message) if message else ""
    return text.format(**blanks) if blanks else text


def tr_count(singular: str, plural: str, count: int, /, **blanks: object) -> str:
    """The form that suits `count`, which also fills the blank {count}."""
    return _catalogue.ngettext(singular, plural, count).format(count=count, **blanks)


def translatable(message: str) -> str:
    """Mark a message in a table. It stays English until `tr` is called where it is shown."""
    return message
