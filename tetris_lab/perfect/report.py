"""Perfect clears as the commands and the window give them: as text, pictures, fumen or JSON."""

import textwrap
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from tetris_core.game import bitboard
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import Well, board_rows, stack_of, width_of
from tetris_core.plain.perfect_clears import MAX_LINES, Solution, tiles_of
from tetris_core.rules.pieces import GARBAGE, STANDARD_WIDTH, Piece, queue_text
from tetris_core.translation import tr, tr_count
from tetris_kernels.host.warm_up import ONE_QUEUE_MODULES, is_warm
from tetris_lab.formats.fumen import Page, encode_fumen
from tetris_lab.formats.json_pages import steps_as_json
from tetris_play.agents.perfect_clears import PatternResult, find_perfect_clears

SOLUTIONS_SHOWN = 12
_QUEUES_SHOWN = 100
_BOARDS_IN_A_ROW = 4
_BOARD_SPACING = STANDARD_WIDTH * MAX_LINES // 4 + 2  # room for the longest order of play
_TO_GREY = bytes([0] + [GARBAGE] * 255)


def play_order(solution: Solution) -> str:
    return queue_text(tuple(step.placement.piece for step in solution))


def grey(cells: bytes) -> bytes:
    """Return the board with no colours, so that pieces on it stand out."""
    return cells.translate(_TO_GREY)


def with_pieces(cells: bytes, tiles: Iterable[tuple[Piece, int]]) -> bytes:
    """Return the cells with each piece drawn in at its bits. Full rows stay."""
    drawn = bytearray(cells)
    width = width_of(cells)
    for piece, bits in tiles:
        for index in cell_indices(bits, width):
            drawn[index] = piece
    return bytes(drawn)


@lru_cache(maxsize=4096)  # thousands of solutions share a few hundred tiles
def cell_indices(bits: int, width: int) -> list[int]:
    return [y * width + x for x, y in bitboard.to_cells(bits)]


def solution_cells(cells: bytes, solution: Solution) -> bytes:
    """Return the board with every piece drawn in, as if no line were cleared."""
    return with_pieces(cells, tiles_of(stack_of(cells), solution))


def solution_pages(cells: bytes, solution: Solution) -> list[Page]:
    """A page for each step: the board before it, and the piece in its place."""
    well = Well(cells)
    pages = []
    for step in solution:
        pages.append(Page(bytes(well.cells), step.placement))
        well.lock(step.placement)
    return pages


def solution_fumen(cells: bytes, solution: Solution) -> str:
    """One solution, a page a piece."""
    return encode_fumen(solution_pages(cells, solution))


def solutions_fumen(cells: bytes, solutions: Iterable[Solution]) -> str:
    """Many solutions, a page each, with the order of play as its comment."""
    return encode_fumen(Page(solution_cells(cells, each), comment=play_order(each)) for each in solutions)


def note_on_clear_in_view(seen: Snapshot, compiled: bool) -> str:
    """Return a sentence for `analyze`, or "" if there is none. It never waits for the compiler."""
    if seen.rules.width != STANDARD_WIDTH:
        return ""
    found = find_perfect_clears(seen, limit=1, compiled=compiled and is_warm(ONE_QUEUE_MODULES))
    if not found:
        return ""
    return tr_count(
        "A perfect clear is in view, in {count} piece: `tetris-lab pc` shows how.",
        "A perfect clear is in view, in {count} pieces: `tetris-lab pc` shows how.",
        len(found[0]),
    )


def solutions_as_json(
    cells: bytes, heights: Sequence[int], solutions: Sequence[Solution], complete: bool
) -> dict[str, Any]:
    return {
        "solved": 1 if solutions else 0,
        "queues": 1,
        "lines": list(heights),
        "complete": complete,
        "solutions": list(map(steps_as_json, solutions)),
        "fumen": solutions_fumen(cells, solutions) if solutions else None,
    }


def pattern_as_json(result: PatternResult) -> dict[str, Any]:
    return {
        "solved": result.solved,
        "queues": result.queues,
        "lines": list(result.lines),
        "failing": result.failing(),
    }


def heights_tried(heights: Sequence[int]) -> str:
    return tr("Lines tried: {lines}.", lines=", ".join(map(str, heights)))


def solutions_text(
    cells: bytes, heights: Sequence[int], solutions: Sequence[Solution], complete: bool, top: int | None
) -> str:
    if not solutions:
        headline = tr("This queue has no perfect clear.")
    elif complete:
        headline = tr_count("{count:,} perfect clear.", "{count:,} perfect clears.", len(solutions))
    else:
        headline = tr_count(
            "Stopped at {count:,} perfect clear, before the search was over.",
            "Stopped at {count:,} perfect clears, before the search was over.",
            len(solutions),
        )
    paragraphs = [f"{headline}\n{heights_tried(heights)}"]
    shown = solutions[: SOLUTIONS_SHOWN if top is None else top]
    if shown:
        paragraphs.append(tr("Under each board is the order in which to play its pieces."))
        paragraphs.append(
            boards_text([(solution_cells(grey(cells), each), play_order(each)) for each in shown])
        )
        paragraphs.append(solutions_fumen(cells, shown))
    if len(shown) < len(solutions):
        paragraphs.append(
            tr("{count:,} not shown: see --top, --fumen and --json.", count=len(solutions) - len(shown))
        )
    return "\n\n".join(paragraphs)


def boards_text(boards: Sequence[tuple[bytes, str]]) -> str:
    """Return boards in rows of a few, each over its caption."""
    paragraphs = []
    for first in range(0, len(boards), _BOARDS_IN_A_ROW):
        in_row = boards[first : first + _BOARDS_IN_A_ROW]
        columns = [[caption, *reversed(board_rows(cells))] for cells, caption in in_row]
        rows = reversed(list(zip_longest(*columns, fillvalue="")))
        paragraphs.append(
            "\n".join("".join(text.ljust(_BOARD_SPACING) for text in row).rstrip() for row in rows)
        )
    return "\n\n".join(paragraphs)


def pattern_text(result: PatternResult, top: int | None) -> str:
    headline = tr(
        "Queues with a perfect clear: {solved:,} of {queues:,} ({share:.2%}).",
        solved=result.solved,
        queues=result.queues,
        share=result.share,
    )
    paragraphs = [f"{headline}\n{heights_tried(result.lines)}"]
    shown = result.failing(_QUEUES_SHOWN if top is None else top)
    if shown:
        paragraphs += [tr("Queues that fail:"), textwrap.fill(" ".join(shown), 80)]
    if hidden := result.queues - result.solved - len(shown):
        paragraphs.append(tr("{count:,} not shown: see --top and --json.", count=hidden))
    return "\n\n".join(paragraphs)
