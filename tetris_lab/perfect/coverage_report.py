"""A `Coverage` as text, fumen or JSON."""

from collections.abc import Collection, Iterable
from typing import Any

from tetris_core.errors import InputError
from tetris_core.game import bitboard
from tetris_core.game.well import stack_of
from tetris_core.plain.builds import Builder
from tetris_core.rules import Rules
from tetris_core.translation import join_items, tr, tr_count
from tetris_lab.formats.fumen import Page, encode_fumen
from tetris_lab.perfect.coverage import Coverage
from tetris_lab.perfect.minimal import Minimal
from tetris_lab.perfect.report import (
    SOLUTIONS_SHOWN,
    boards_text,
    grey,
    heights_tried,
    solution_fumen,
    with_pieces,
)
from tetris_play.agents.perfect_clears import start_on

MAX_LISTED = 20_000_000  # queues in the JSON, which is then some 250 MB


def path_cells(coverage: Coverage, place: int) -> bytes:
    """Return the path's pieces in colour on its board in grey, so that it reads back as the same drawing."""
    cells, tiles, _ = coverage.paths[place]
    return with_pieces(grey(cells), tiles)


def caption(coverage: Coverage, place: int, minimal: Collection[int] = ()) -> str:
    """Return the path's share of the queues, with a star if it is in the smallest set, and is not alone."""
    star = " *" if place in minimal and len(coverage.paths) > 1 else ""
    return f"{coverage.queues.share(coverage.paths[place].cover):.2%}{star}"


def path_fumen(coverage: Coverage, place: int, rules: Rules) -> str:
    """One path, a page a piece, as its first queue plays it. One that no queue builds is a picture."""
    cells, tiles, cover = coverage.paths[place]
    builder = Builder(start_on(stack_of(cells), rules), tiles, coverage.may_hold, lambda: False)
    steps = builder.steps(coverage.queues.first(cover)) if cover else ()
    return solution_fumen(cells, steps) if steps else paths_fumen(coverage, [place])


def paths_fumen(coverage: Coverage, places: Iterable[int]) -> str:
    """A page for each of these paths, with its share of the queues as the comment."""
    return encode_fumen(Page(path_cells(coverage, at), comment=caption(coverage, at)) for at in places)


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


def summary(coverage: Coverage, minimal: Minimal) -> list[str]:
    """Return a few sentences on the whole."""
    queues = coverage.queues
    sentences = [
        tr_count(
            "{count:,} solution covers {share:.2%}: {solved:,} of {queues:,} queues.",
            "{count:,} solutions cover {share:.2%}: {solved:,} of {queues:,} queues.",
            len(coverage.paths),
            share=queues.share(coverage.solved),
            solved=queues.count(coverage.solved),
            queues=queues.size,
        )
    ]
    if coverage.solved and len(coverage.paths) > 1:
        if coverage.common:
            sentences.append(tr("{share:.2%} can build them all.", share=queues.share(coverage.common)))
        sentences.append(_minimal_sentence(minimal))
    if saves := [
        f"{piece.name} {count / queues.size:.2%}" for piece, count in coverage.saves().items() if count
    ]:
        sentences.append(tr("Can be saved: {shares}.", shares=join_items(saves)))
    return sentences


def _minimal_sentence(minimal: Minimal) -> str:
    if minimal.proven:
        return tr("A smallest set (*) has {count:,}.", count=len(minimal.places))
    return tr(
        "The smallest set found (*) has {count:,}. It is not proven smallest, but none has under {least:,}.",
        count=len(minimal.places),
        least=minimal.at_least,
    )


def coverage_text(coverage: Coverage, minimal: Minimal, only_minimal: bool, top: int | None) -> str:
    lines = summary(coverage, minimal)
    paragraphs = ["\n".join([*lines, heights_tried(coverage.lines)] if coverage.lines else lines)]
    places = minimal.places if only_minimal else range(len(coverage.paths))
    most = len(places) if only_minimal else SOLUTIONS_SHOWN
    if shown := places[: most if top is None else top]:
        paragraphs += [
            tr("Under each board is the share of the queues that it covers."),
            boards_text([(path_cells(coverage, at), caption(coverage, at, minimal.places)) for at in shown]),
            paths_fumen(coverage, shown),
        ]
    if hidden := len(places) - len(shown):
        paragraphs.append(tr("{count:,} not shown: see --top, --fumen and --json.", count=hidden))
    return "\n\n".join(paragraphs)
