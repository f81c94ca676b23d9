"""The fallback for a strategy file that is not strict TOML."""

import re

from tetris_core.strategy.value import feature_names
from tetris_core.text.decoding import plain

_TYPED_WEIGHT = re.compile(
    r"""["']?(\w+)["']?\s*[=:;,\s]\s*["']?([-+]?)\s*(\d*)(?:[.,](\d*))?["']?[\s;,]*(#.*)?"""
)


def mend_typing(text: str) -> str:
    """Make TOML of what a person types or a spreadsheet saves, keeping the line numbers."""
    lines = []
    in_title = True
    for raw in plain(text).split("\n"):
        line = raw.strip()
        weight = _TYPED_WEIGHT.fullmatch(line) if len(line) < 500 else None
        names_a_feature = re.split(r"\W", line.lower(), maxsplit=1)[0] in feature_names()
        is_title = in_title and not names_a_feature and "=" not in line and not line.startswith("[")
        if weight and (weight[3] or weight[4]) and not (is_title and not (weight[2] or weight[4])):
            fraction = f".{weight[4]}" if weight[4] else ""
            line = f"{weight[1]} = {weight[2]}{int(weight[3] or 0)}{fraction}"
            in_title = False
        elif is_title or line.startswith("```"):
            line = ""
        else:
            line = re.sub(r"(?i)=\s*(true|false)$", lambda m: m[0].lower(), line.rstrip(";,"))
            in_title = False
        lines.append(line)
    return "\n".join(lines)
