"""Reads an opener from its TOML file, or from any fumen."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Annotated, Literal

import msgspec

from tetris_core.errors import InputError
from tetris_core.plain.perfect_clears import clear_heights
from tetris_core.resources import resource
from tetris_core.rules.pieces import ROWS, Piece
from tetris_core.system.decoding import at_page, at_stage
from tetris_core.text.board import board_from_rows
from tetris_core.translation import tr, translatable
from tetris_lab.formats.fumen import decode_fumen
from tetris_lab.openers.drawing import Drawing
from tetris_lab.openers.opener import Opener, Variant

_MOST_PAGES = 200
_LONGEST_NAME = 40
_MOST_FREE_PIECES = 4  # of a perfect clear: with more, the plain solver would keep the player waiting
_PERFECT_CLEAR = translatable("Perfect clear")


class _Stage(msgspec.Struct, forbid_unknown_fields=True):
    board: str
    name: str = ""
    variant: str = ""
    t_spin: Annotated[int, msgspec.Meta(ge=0, le=3)] = 0


class _OpenerFile(msgspec.Struct, forbid_unknown_fields=True):
    format: Literal[1]
    title: str
    stage: list[_Stage]
    description: str = ""
    perfect_clear: Annotated[int, msgspec.Meta(ge=0)] = 0


@cache
def bundled_openers() -> Mapping[str, Opener]:
    """The openers that come with the program, by the stems of their files."""
    paths = sorted(resource("openers").glob("*.toml"))
    return {path.stem: parse_opener(path.read_text(encoding="utf-8"), path.name) for path in paths}


def read_opener(text: str, name: str) -> Opener:
    """Read an opener file if the name says so, and a fumen if not."""
    is_file = name.lower().endswith(".toml") and not text.startswith("v115@")  # a drawing may have any name
    return parse_opener(text, name) if is_file else opener_from_fumen(text, name)


def parse_opener(text: str, origin: str) -> Opener:
    try:
        content = msgspec.convert(tomllib.loads(text), _OpenerFile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(tr("{origin} is no opener file: {error}", origin=origin, error=error)) from None
    drawing = Drawing()
    for number, stage in enumerate(content.stage, 1):
        with at_stage(origin, number):
            cells = board_from_rows(enumerate(stage.board.upper().split(), 1), ROWS, "board")
            if stage.t_spin and Piece.T not in cells:
                raise InputError(tr("it has a t_spin, but no T"))
            drawing.add_picture(cells, stage.name, stage.variant, stage.t_spin)
    variants = _variants_of(drawing, origin)
    if content.perfect_clear:
        variants = tuple(_with_perfect_clear(each, content.perfect_clear, origin) for each in variants)
    return Opener(content.title, content.description, variants)


def opener_from_fumen(text: str, origin: str) -> Opener:
    """Read a fumen's coloured cells and moves as the pieces to place. A comment names a variant."""
    drawing = Drawing()
    for number, page in enumerate(decode_fumen(text, origin, _MOST_PAGES), 1):
        is_quiz = page.comment.startswith("#Q=")
        name = "" if is_quiz else " ".join(page.comment.split())[:_LONGEST_NAME]
        with at_page(origin, number):
            if page.move:
                drawing.add_move(page.cells, page.move, name)
            else:
                drawing.add_picture(page.cells, name=name)
    variants = _variants_of(drawing, origin)
    if len({variant.name for variant in variants}) < len(variants):
        variants = tuple(
            replace(variant, name=f"{number}. {variant.name}" if variant.name else str(number))
            for number, variant in enumerate(variants, 1)
        )
    return Opener(origin, "", variants)


def _variants_of(drawing: Drawing, origin: str) -> tuple[Variant, ...]:
    variants = tuple(drawing.variants())
    if not variants:
        raise InputError(
            tr("{origin} has no pieces to place: draw them in their colours, not in grey", origin=origin)
        )
    return variants


def _with_perfect_clear(variant: Variant, lines: int, origin: str) -> Variant:
    if lines not in clear_heights(variant.stack, _MOST_FREE_PIECES):
        raise InputError(
            tr(
                "{origin}: a perfect clear of {lines} lines must be 1 to {pieces} pieces from its last stage",
                origin=origin,
                pieces=_MOST_FREE_PIECES,
                lines=lines,
            )
        )
    return replace(variant, stages=(*variant.stages, _PERFECT_CLEAR), perfect_clear=lines)
