"""A pattern's paths, setups or cover, as the window asks for them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tetris_core.errors import InputError
from tetris_core.game import bitboard
from tetris_core.game.well import stack_of
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.translation import join_sentences, tr
from tetris_lab.formats.fumen import MAX_PAGES, Page
from tetris_lab.perfect import coverage_report
from tetris_lab.perfect.coverage import Coverage, Search, find_cover, find_paths, find_setups
from tetris_lab.perfect.drawings import drawings_in, read_drawings, read_shape
from tetris_lab.perfect.minimal import smallest_cover
from tetris_play.agents.agent import Request
from tetris_play.agents.perfect_clears import PROGRESS_SECONDS, options_for
from tetris_play.agents.search import SearchAgent


class Findings(NamedTuple):
    """All that the window shows and exports, so that it has nothing left to work out."""

    coverage: Coverage
    places: list[int]  # of the paths to list, no more than one fumen holds
    rows: int  # of the tallest of them
    minimal: frozenset[int]
    summary: str
    fumen: str  # of the paths listed
    minimal_fumen: str


@dataclass(frozen=True)
class CoverageRequest(Request[float | Findings]):
    """Answered with the share that is done now and then, and last with the findings."""

    search: Callable[..., Search]  # it is given the pattern, the rules and the solver's options
    pattern: str
    rules: Rules
    hold: bool = True

    def answer(self, searcher: SearchAgent) -> Iterator[float | Findings]:
        options = options_for(searcher, self.hold)
        search = self.search(self.pattern, self.rules, **options)
        reported = time.monotonic()
        while not isinstance(coverage := next(search), Coverage):
            if time.monotonic() - reported >= PROGRESS_SECONDS:
                reported = time.monotonic()
                yield coverage
        yield 1.0
        minimal = smallest_cover(coverage.covers, options["cancelled"])
        chosen = frozenset(minimal.places)
        places = sorted(range(len(coverage.paths)), key=lambda place: place not in chosen)[:MAX_PAGES]
        sentences = coverage_report.summary(coverage, minimal)
        if len(coverage.paths) > MAX_PAGES:
            sentences.append(tr("The first {count:,} follow.", count=MAX_PAGES))
        yield Findings(
            coverage,
            places,
            _rows_of(coverage),
            chosen,
            join_sentences(sentences),
            coverage_report.paths_fumen(coverage, places),
            coverage_report.paths_fumen(coverage, places[: len(chosen)]),
        )


def _rows_of(coverage: Coverage) -> int:
    stacks = {stack_of(cells) for cells in {path.cells for path in coverage.paths}}
    stacks |= {cells for path in coverage.paths for _, cells in path.tiles}
    return max(map(bitboard.stack_height, stacks), default=1)


def paths_search(cells: bytes, lines: int | None, pattern: str, rules: Rules, **options: Any) -> Search:
    return find_paths(cells, pattern, rules, lines, **options)


def setup_search(cells: bytes, margin: list[Piece], pattern: str, rules: Rules, **options: Any) -> Search:
    board, shape = read_shape(cells, margin=margin)
    return find_setups(board, shape, pattern, rules, **options)


def cover_search(source: bytes | str, pattern: str, rules: Rules, **options: Any) -> Search:
    """`source` is a board's cells, or the clipboard's text."""
    if isinstance(source, bytes):
        drawings = read_drawings([Page(source)], tr("the board"))
    elif not (drawings := drawings_in(source, tr("the clipboard"), options["cancelled"])):
        raise InputError(tr("{origin} holds no fumen, which starts with v115@", origin=tr("the clipboard")))
    return find_cover(drawings, pattern, rules, **options)
