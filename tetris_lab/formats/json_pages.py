"""Pages as JSON: what `convert` writes, and reads back."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from tetris_core.errors import InputError, whole_number
from tetris_core.game.movement import Placement, Step
from tetris_core.game.well import board_rows, width_of
from tetris_core.rules.options import MIN_WIDTH
from tetris_core.rules.pieces import (
    MAX_WIDTH,
    ORIENTATIONS,
    ROWS,
    STANDARD_WIDTH,
    Cell,
    corner_of,
    parse_queue,
)
from tetris_core.system.decoding import at_page
from tetris_core.text.board import read_board
from tetris_core.translation import tr
from tetris_lab.formats.fumen import Page


class _JsonPage(msgspec.Struct):
    board: list[str]
    piece: str | None = None
    cells: list[Cell] | None = None
    comment: str = ""
    locks: bool = True
    width: int | None = None


def steps_as_json(steps: Iterable[Step]) -> list[dict[str, Any]]:
    return [{"piece": at.piece.name, "cells": at.cells, "hold": hold} for at, hold in steps]


def page_as_json(page: Page) -> dict[str, Any]:
    at = page.placement
    written = {
        "board": board_rows(page.cells),
        "piece": at and at.piece.name,
        "cells": at and sorted(at.cells),
        "comment": page.comment,
    }
    width = {} if width_of(page.cells) == STANDARD_WIDTH else {"width": width_of(page.cells)}
    return written | width | ({"locks": False} if at and not page.locks else {})


def pages_from_json(text: str, height: int, origin: str, width: int) -> list[Page]:
    """Return the pages, or none if the text is something else. A page may name another width."""
    try:
        found = msgspec.json.decode(text.encode(errors="replace"), type=list[_JsonPage])
    except (msgspec.DecodeError, RecursionError):
        return []
    pages = []
    for number, page in enumerate(found, 1):
        with at_page(origin, number):
            width = whole_number("width", page.width or width, MIN_WIDTH, MAX_WIDTH)
            cells = read_board("\n".join(page.board), height, "board", width)
            pages.append(Page(cells, _placement(page, width), page.comment, page.locks))
    return pages


def unwrapped(text: str) -> str:
    """Return the replay that `convert --to replay --json` has put in an object."""
    if text.startswith('{"replay"'):
        with suppress(ValueError, RecursionError):
            return str(json.loads(text)["replay"])
    return text


def _placement(page: _JsonPage, width: int) -> Placement | None:
    if not (page.piece or page.cells):
        return None
    if page.cells and all(0 <= x < width and 0 <= y < ROWS for x, y in page.cells):
        for piece in parse_queue(page.piece or "")[:1]:
            for rotation in range(len(ORIENTATIONS[piece])):
                at = Placement(piece, rotation, *corner_of(tuple(page.cells)))
                if sorted(at.cells) == sorted(page.cells):
                    return at
    raise InputError(tr("its cells are not those of its piece"))
