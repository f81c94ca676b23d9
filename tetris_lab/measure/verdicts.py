"""What a comparison of two strategies shows, as a code and in words."""

from enum import StrEnum

from tetris_core.translation import tr, translatable


class Finding(StrEnum):
    FIRST_BETTER = "first_better"
    SECOND_BETTER = "second_better"
    NEITHER_DIED = "neither_died"
    NO_DIFFERENCE_SHOWN = "no_difference_shown"


_TEXTS: dict[str, str] = {
    Finding.FIRST_BETTER: translatable("{first} is better than {second}: the difference is real"),
    Finding.SECOND_BETTER: translatable("{second} is better than {first}: the difference is real"),
    Finding.NEITHER_DIED: translatable("neither {first} nor {second} died, so lines cannot tell them apart"),
    Finding.NO_DIFFERENCE_SHOWN: translatable("no real difference shown between {first} and {second}"),
}


def verdict_text(finding: str, first: str, second: str) -> str:
    return tr(_TEXTS[finding], first=first, second=second)
