"""A perfect clear as it is drawn on the large board."""

from tetris_core.game import bitboard
from tetris_core.game.well import empty_cells
from tetris_core.rules.pieces import GARBAGE
from tetris_ui.board.scene import Look, Mark, Scene
from tetris_ui.panels.plans import Frame, Playout


def with_clear_advised(scene: Scene, clear: Playout) -> Scene:
    """Mark the first move of the clear as the best, and outline the others."""
    first, *rest = _numbered(clear.at_a_glance())
    return scene._replace(marks=(first._replace(look=Look.BEST), *rest), advise_hold=clear.moves[0].step.hold)


def with_solution(scene: Scene, solution: Playout, number: int) -> Scene:
    """Show the board just as piece `number` locks; for 0, all the pieces at once."""
    if number == 0:
        frame = solution.at_a_glance()
        return scene._replace(cells=_cells_of(frame), marks=_numbered(frame))
    frame = solution.frames[solution.locks[number - 1]]
    after = solution.moves[number - 1].after
    return scene._replace(
        cells=_cells_of(frame),
        marks=_numbered(frame)[-1:],
        active=None,
        previews=after.queue[: len(scene.previews)],
        hold=after.hold,
        perfect_clear=len(solution.moves) - number,
    )


def _numbered(frame: Frame) -> tuple[Mark, ...]:
    return tuple(
        Mark(placed.cells, Look.PLANNED, str(number)) for number, placed in enumerate(frame.placed, start=1)
    )


def _cells_of(frame: Frame) -> bytes:
    """Return the cells, with what was there before in grey, so that only the solution has colour."""
    cells = bytearray(empty_cells(frame.width))
    for x, y in bitboard.to_cells(frame.stack):
        cells[y * frame.width + x] = GARBAGE
    for placed in frame.placed:
        for x, y in placed.cells:
            cells[y * frame.width + x] = placed.piece
    return bytes(cells)
