"""A `Coverage` as text, fumen or JSON."""

from collections.abc import Iterable
from typing import Any

from tetris_core.errors import InputError
from tetris_core.game import bitboard
from tetris_core.translation import join_items, tr, tr_count
from tetris_lab.formats.fumen import Page, encode_fumen
from tetris_lab.perfect.coverage import Coverage
from tetris_lab.perfect.minimal import Minimal
from tetris_lab.perfect.report import SOLUTIONS_SHOWN, boards_text, grey, heights_tried, with_pieces

MAX_LISTED = 20_000_000  # queues in the JSON, which is then some 250 MB


def path_cells(coverage: Coverage, place: int) -> bytes:
    """Return the path's pieces in colour on its board in grey, so that it reads back as the same drawing."""
    cells, tiles, _ = coverage.paths[place]
    return with_pieces(grey(cells), tiles)


def share_text(coverage: Coverage, place: int) -> str:
    return f"{coverage.queues.share(coverage.paths[place].cover):.2%}"


def paths_fumen(coverage: Coverage, places: Iterable[int]) -> str:
    """A page for each of these paths, with its share of the queues as the comment."""
    return encode_fumen(Page(path_cells(coverage, at), comment=share_text(coverage, at)) for at in places)


def check_listable(coverage: Coverage) -> None:
    if (count := sum(map(coverage.queues.count, coverage.covers))) > MAX_LISTED:
        raise InputError(
            tr(
                "the JSON would list {count:,} queues, and the limit is {limit:,}; "
                "shorten the pattern, or leave out --json",
                count=count,
                limit=MAX_LISTED,
            )
        )


def coverage_as_json(coverage: Coverage, minimal: Minimal) -> dict[str, Any]:
    queues = coverage.queues
    return {
        "solved": queues.count(coverage.solved),
        "queues": queues.size,
        "lines": list(coverage.lines),
        "failing": queues.texts(queues.all ^ coverage.solved),
        "common": queues.count(coverage.common),
        "paths": [
            {
                "covers": queues.texts(cover),
                "share": queues.share(cover),
                "pieces": [
                    {"piece": piece.name, "cells": list(bitboard.to_cells(at))} for piece, at in tiles
                ],
                "fumen": paths_fumen(coverage, [place]),
            }
            for place, (_, tiles, cover) in enumerate(coverage.paths)
        ],
        "minimal": list(minimal.places),
        "minimal_proven": minimal.proven,
        "minimal_at_least": minimal.at_least,
        "saves": {piece.name: count for piece, count in coverage.saves().items()},
    }


def solved_sentence(coverage: Coverage) -> str:
    queues = coverage.queues
    return tr_count(
        "{count:,} solution covers {share:.2%}: {solved:,} of {queues:,} queues.",
        "{count:,} solutions cover {share:.2%}: {solved:,} of {queues:,} queues.",
        len(coverage.paths),
        share=queues.share(coverage.solved),
        solved=queues.count(coverage.solved),
        queues=queues.size,
    )


def common_sentence(coverage: Coverage) -> str:
    return tr("{share:.2%} of the queues can build them all.", share=coverage.queues.share(coverage.common))


def minimal_sentence(minimal: Minimal) -> str:
    if minimal.proven:
        return tr("A smallest set that covers as much has {count:,}.", count=len(minimal.places))
    return tr(
        "A set of {count:,} covers as much. It is not proven smallest: none has under {least:,}.",
        count=len(minimal.places),
        least=minimal.at_least,
    )


def saves_sentence(coverage: Coverage) -> str:
    """Return "" if no piece is ever left over."""
    saves = coverage.saves()
    shares = [f"{piece.name} {count / coverage.queues.size:.2%}" for piece, count in saves.items() if count]
    return tr("Can be saved: {shares}.", shares=join_items(shares)) if shares else ""


def coverage_text(coverage: Coverage, minimal: Minimal, only_minimal: bool, top: int | None) -> str:
    lines = [solved_sentence(coverage)]
    if coverage.lines:
        lines.append(heights_tried(coverage.lines))
    if coverage.common and len(coverage.paths) > 1:
        lines.append(common_sentence(coverage))
    if coverage.solved:
        lines += filter(None, (minimal_sentence(minimal), saves_sentence(coverage)))
    paragraphs = ["\n".join(lines)]
    places = minimal.places if only_minimal else range(len(coverage.paths))
    if shown := places[: SOLUTIONS_SHOWN if top is None else top]:
        marks = dict.fromkeys(minimal.places, " *")
        paragraphs += [
            tr("Under each board is the share of the queues that it covers. * marks the set."),
            boards_text(
                [(path_cells(coverage, at), share_text(coverage, at) + marks.get(at, "")) for at in shown]
            ),
            paths_fumen(coverage, shown),
        ]
    if len(shown) < len(places):
        paragraphs.append(
            tr("{count:,} not shown: see --top, --fumen and --json.", count=len(places) - len(shown))
        )
    return "\n\n".join(paragraphs)
