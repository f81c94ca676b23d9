"""Pages as JSON: what `convert` writes, and reads back."""

import json
from contextlib import suppress
from typing import Any

import msgspec

from tetris_core.errors import InputError
from tetris_core.game.movement import Placement
from tetris_core.game.well import board_rows
from tetris_core.rules.pieces import ORIENTATIONS, ROWS, STANDARD_WIDTH, Cell, parse_queue
from tetris_core.text.board import read_board
from tetris_core.translation import tr
from tetris_lab.error_location import at_page
from tetris_lab.formats.fumen import Page


class _JsonPage(msgspec.Struct):
    board: list[str]
    piece: str | None = None
    cells: list[Cell] | None = None
    comment: str = ""
    locks: bool = True


def page_as_json(page: Page) -> dict[str, Any]:
    at = page.placement
    shown_only = {"locks": False} if at and not page.locks else {}
    return {
        "board": board_rows(page.cells),
        "piece": at and at.piece.name,
        "cells": at and sorted(at.cells),
        "comment": page.comment,
    } | shown_only


def pages_from_json(text: str, height: int, origin: str) -> list[Page]:
    """None, if the text is something else."""
    try:
        found = msgspec.json.decode(text.encode(errors="replace"), type=list[_JsonPage])
    except (msgspec.DecodeError, RecursionError):
        return []
    pages = []
    for number, page in enumerate(found, 1):
        with at_page(origin, number):
            cells = read_board("\n".join(page.board), height, "board")
            pages.append(Page(cells, _placement(page), page.comment, page.locks))
    return pages


def unwrapped(text: str) -> str:
    """The replay that `convert --to replay --json` has put in an object."""
    if text.startswith('{"replay"'):
        with suppress(ValueError, RecursionError):
            return str(json.loads(text)["replay"])
    return text


def _placement(page: _JsonPage) -> Placement | None:
    if not (page.piece or page.cells):
        return None
    cells = page.cells or []
    if cells and all(0 <= x < STANDARD_WIDTH and 0 <= y < ROWS for x, y in cells):
        left = min(x for x, _ in cells)
        bottom = min(y for _, y in cells)
        for piece in parse_queue(page.piece or "")[:1]:
            for rotation in range(len(ORIENTATIONS[piece])):
                at = Placement(piece, rotation, left, bottom)
                if sorted(at.cells) == sorted(cells):
                    return at
    raise InputError(tr("its cells are not those of its piece"))
