"""Finds fumens in text: bare, in URLs, broken over lines, among words, or several of them."""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple
from urllib.parse import unquote

_START = re.compile(r"[vmdVMD](1\d\d)(?:@|%40)")
_DATA_AND_WORDS = re.compile(r"[A-Za-z0-9+/?\s]*")
_CHUNK = re.compile(r"(\s*)(\S+)")
# What reads as a word and not as digits: "Then", "TSD2?", "3rd" or a lone sign.
_WORD = re.compile(r"(?:[A-Za-z][a-z]{0,20}|[A-Z]{2,6})[0-9]{0,2}\??|[0-9]{1,4}[a-z]{0,3}|[+/?]")
_COMMENT_LINE = re.compile(r"\s*(?:#|//)")
_MOST_STRAY_WORDS = 3


class Fumen(NamedTuple):
    version: str
    readings: list[str]  # where its digits may end, the likeliest first: words are made of such digits too
    stranger: str  # the character that follows its digits at once, if it may be a slip
    others: int  # how many more fumens the text holds


def is_fumen(text: str) -> bool:
    return bool(_START.search(text))


def _without_comments(text: str) -> str:
    live = "\n".join("#" if _COMMENT_LINE.match(line) else line for line in text.split("\n"))
    return live if is_fumen(live) else text  # comments count only if every fumen is in one


def split_fumens(text: str) -> list[str]:
    """Return each fumen, with whatever stands between it and the next."""
    text = _without_comments(text)
    starts = [found.start() for found in _START.finditer(text)]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def first_fumen(text: str) -> Fumen | None:
    text = _without_comments(text)
    start = _START.search(text)
    if not start:
        return None
    following = _START.search(text, start.end())
    rest = unquote(text[start.end() : following.start() if following else len(text)])
    run = _DATA_AND_WORDS.match(rest)
    assert run
    chunks = _CHUNK.findall(run[0])
    stranger = rest[run.end() : run.end() + 1] if run[0][-1:].strip() else ""
    if stranger and len(chunks) > 1 and chunks[-1][1] in ("http", "https"):
        chunks.pop()

    count = 1 + len(list(takewhile(lambda chunk: not _WORD.fullmatch(chunk[1]), chunks[1:])))
    counts = [count, count + 1]  # the last scrap of a broken fumen can look like a word
    while count > 1 and "\n" not in chunks[count - 1][0] and len(counts) < 2 + _MOST_STRAY_WORDS:
        count -= 1
        counts.append(count)
    readings = ["".join(digits for _, digits in chunks[:count]).replace("?", "") for count in counts]
    return Fumen(start[1], list(dict.fromkeys(readings)), stranger, len(_START.findall(text)) - 1)
