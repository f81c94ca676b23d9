"""Turns a strategy as a person types it, or a spreadsheet saves it, into TOML."""

import re
from difflib import get_close_matches

from tetris_core.errors import InputError, warn
from tetris_core.strategy.value import OPTIONS, feature_names
from tetris_core.system.decoding import check_unambiguous, normalized, passed_over
from tetris_core.translation import tr

_TYPED_WEIGHT = re.compile(
    r"""["']?(?P<name>\w+(?:[ -][^\W\d]\w*){0,3})["']?(?P<separator>\s*[=:;,\s]\s*)["']?"""
    r"""(?P<sign>[-+]?)\s*(?P<whole>\d*)(?:(?P<point>[.,])(?P<fraction>\d*))?"""
    r"""(?P<exponent>[eE][-+]?\d+)?["']?[\s;,]*(#.*)?"""
)
_OWN_WORDS = re.compile(r"""(?i)\s*(name|description|network)\s*[=＝:：]\s*["“”](.*)["“”][\s;,]*""")
_LAST_CELL_IS_A_NUMBER = re.compile(r"[;,\t] ?[-+]?[0-9][0-9.]{0,30}$")
_BOOLEAN = re.compile(r"(?i)=\s*(true|false)$")
_END_OF_NAME = re.compile(r"[-+:;,\t\d]")
_LONGEST_WEIGHT = 500  # characters in its line
_ALIKE = 0.8  # difflib's ratio, from which a word is a misspelt name


def at_line(source: str, line: int, error: InputError) -> InputError:
    return InputError(tr("{source}, line {line}: {error}", source=source, line=line, error=error))


def to_toml(text: str, source: str) -> str:
    """Return the text as TOML, with the same line numbers. A title is passed over, with a warning."""
    lines: list[str] = []
    titles: list[tuple[int, str]] = []
    in_title = True
    for number, raw in enumerate(text.split("\n"), 1):
        line = normalized(raw).strip()
        weight = _TYPED_WEIGHT.fullmatch(line) if len(line) < _LONGEST_WEIGHT else None
        if weight and not (weight["whole"] or weight["fraction"]):
            weight = None
        if not line.strip(",;") or line.startswith(("#", "```", "sep=")):
            lines.append("")
        elif in_title := (in_title and not weight and _is_title(line)):
            lines.append("")
            titles.append((number, raw.strip()))
        elif words := _OWN_WORDS.fullmatch(raw):  # they keep their punctuation
            lines.append(f'{words[1]} = "{words[2]}"')
        elif weight:
            try:
                lines.append(_weight_line(weight))
            except InputError as error:
                raise at_line(source, number, error) from None
        else:
            lines.append(_BOOLEAN.sub(lambda found: found[0].lower(), line.rstrip(";,")))
    for warning in passed_over(source, titles):
        warn(warning)
    return "\n".join(lines)


def _is_title(line: str) -> bool:
    """Return whether a line without a weight is a title. One that names a feature must be refused."""
    if "=" in line or line.startswith("[") or _LAST_CELL_IS_A_NUMBER.search(line):
        return False
    name = _END_OF_NAME.split(line.lower(), maxsplit=1)[0].strip("\"' ").replace(" ", "_")
    names = [*feature_names(), *OPTIONS]
    return not (name.partition("_")[0] in feature_names() or get_close_matches(name[:50], names, 1, _ALIKE))


def _weight_line(weight: re.Match[str]) -> str:
    sign, whole, point, fraction = weight.group("sign", "whole", "point", "fraction")
    check_unambiguous(f"{sign}{whole}{point or ''}{fraction or ''}")
    name = re.sub("[ -]", "_", weight["name"])
    decimals = f".{fraction}" if fraction else ""
    return f"{name} = {sign}{int(whole or 0)}{decimals}{weight['exponent'] or ''}"
