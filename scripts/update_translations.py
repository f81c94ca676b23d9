"""Brings each language's .po file up to date with the source, compiles it, and lists what is left to do.

Run it from the project's root: python -m scripts.update_translations
"""

import ast
import string
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import polib

from tetris_core.resources import SOURCE_ROOT, resource
from tetris_core.strategy.features import FEATURES, OTHER_TERMS, describe
from tetris_core.strategy.reading import bundled_strategies, load_strategy
from tetris_core.system.decoding import print_in_utf8
from tetris_core.translation import DOMAIN, in_english
from tetris_lab.openers.reading import bundled_openers

CATALOGUES = sorted(resource("locale").glob(f"*/LC_MESSAGES/{DOMAIN}.po"))
# The functions that mark a message, and what their first arguments are.
MARKERS = {
    "tr": ("text",),
    "translatable": ("text",),
    "tr_count": ("text", "plural"),
    "in_context": ("context", "text"),
}


class Message(NamedTuple):
    text: str
    plural: str = ""
    context: str = ""


@cache
def parsed_sources() -> dict[Path, ast.Module]:
    paths = sorted([*SOURCE_ROOT.glob("tetris_*.py"), *SOURCE_ROOT.glob("tetris_*/**/*.py")])
    return {path: ast.parse(path.read_bytes()) for path in paths}


def marked_in(source: ast.Module) -> Iterator[Message]:
    for node in ast.walk(source):
        if isinstance(node, ast.Call) and (fields := MARKERS.get(getattr(node.func, "id", ""))):
            literals = [each.value for each in node.args[: len(fields)] if isinstance(each, ast.Constant)]
            if len(literals) == len(fields):
                yield Message(**dict(zip(fields, map(str, literals), strict=True)))


def texts_in_data() -> Iterator[str]:
    """What is shown from docstrings and bundled files, where no call marks it."""
    for feature in map(describe, (*FEATURES, *OTHER_TERMS)):
        yield from (feature.name_in_words, feature.definition)
    for name in bundled_strategies():
        yield load_strategy(name).description
    for opener in bundled_openers().values():
        yield from (opener.title, opener.description, *opener.variant_names)
        for variant in opener.variants:
            yield from variant.stages


@cache
def all_messages() -> frozenset[Message]:
    with in_english():
        messages = set(map(Message, texts_in_data()))
    for source in parsed_sources().values():
        messages.update(marked_in(source))
    # gettext keeps a message under its singular, so one entry serves both `tr` and `tr_count`.
    counted = {Message(message.text) for message in messages if message.plural}
    return frozenset(message for message in messages - counted if message.text)


def message_of(entry: polib.POEntry) -> Message:
    return Message(entry.msgid, entry.msgid_plural, entry.msgctxt or "")


def translations_of(entry: polib.POEntry) -> list[str]:
    return list(entry.msgstr_plural.values()) or [entry.msgstr]


def _blanks(text: str) -> set[tuple[str, str | None, str | None]] | None:
    """With their format specs. None if a brace is left open."""
    try:
        parts = list(string.Formatter().parse(text))
    except ValueError:
        return None
    return {(name, spec, conversion) for _, name, spec, conversion in parts if name is not None}


def faults_of(catalogue: polib.POFile, messages: frozenset[Message]) -> Iterator[str]:
    for message in sorted(messages - set(map(message_of, catalogue))):
        yield f"not in the catalogue: {message.text!r}"
    for entry in catalogue:
        translations = translations_of(entry)
        allowed = [_blanks(text) for text in (entry.msgid, entry.msgid_plural) if text]
        if entry.obsolete or message_of(entry) not in messages:
            yield f"no longer used: {entry.msgid!r}"
        elif not all(translations):
            yield f"not translated: {entry.msgid!r}"
        elif entry.fuzzy:
            yield f"fuzzy: {entry.msgid!r}"
        elif any(_blanks(text) not in allowed for text in translations):
            yield f"its blanks differ: {entry.msgid!r}"


def _new_entry(message: Message, plural_forms: int) -> polib.POEntry:
    return polib.POEntry(
        msgctxt=message.context or None,
        msgid=message.text,
        msgid_plural=message.plural,
        msgstr_plural=dict.fromkeys(range(plural_forms), "") if message.plural else {},
    )


def update(path: Path, messages: frozenset[Message]) -> polib.POFile:
    """Entries are sorted and name no file or line, so the catalogue changes only when a message does."""
    catalogue = polib.pofile(str(path), wrapwidth=0)
    plural_forms = int(catalogue.metadata["Plural-Forms"].split(";")[0].removeprefix("nplurals="))
    known = {message_of(entry): entry for entry in catalogue if not entry.obsolete}
    for message in sorted(known.keys() - messages):
        print(f"dropped: {message.text!r}, which was {translations_of(known[message])[0]!r}")
    catalogue[:] = [known.get(message) or _new_entry(message, plural_forms) for message in sorted(messages)]
    catalogue.save(newline="\n")
    catalogue.save_as_mofile(str(path.with_suffix(".mo")))
    return catalogue


def main() -> None:
    print_in_utf8()
    messages = all_messages()
    faults = [
        f"{path.parents[1].name}, {fault}"
        for path in CATALOGUES
        for fault in faults_of(update(path, messages), messages)
    ]
    print("\n".join(faults) or f"All {len(messages):,} messages are translated.")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
