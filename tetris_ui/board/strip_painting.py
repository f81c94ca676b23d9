"""Draws the strip of candidates under the well."""

from tetris_core.translation import tr
from tetris_ui.board.painting import LEFT, RIGHT, Brush
from tetris_ui.board.strip import ROW, TOP, Slot, Strip
from tetris_ui.common.theme import colour


def paint_strip(brush: Brush, strip: Strip, width: int) -> None:
    muted = colour(brush.theme.muted)
    for number, row in enumerate(strip.rows):
        y = TOP - ROW * (number + 1)
        if row.piece is None:
            brush.text(brush.box(-5, y, 4.8, ROW), tr("tucks and spins"), 0.45, muted, RIGHT, bold=False)
        else:
            brush.silhouette(row.piece, row.rotation, brush.box(-1, y + 0.03, 0.85, ROW - 0.06))
        if row.hold:
            brush.text(brush.box(width + 0.2, y, 4, ROW), tr("after hold"), 0.45, muted, LEFT, bold=False)
        for slot in row.slots:
            _paint_slot(brush, slot, y, slot.rank == strip.rival)


def _paint_slot(brush: Brush, slot: Slot, y: float, is_rival: bool) -> None:
    theme = brush.theme
    box = brush.box(slot.x + 0.04, y + 0.04, slot.width - 0.08, ROW - 0.08)
    if slot.rank == 0:
        brush.plate(box, colour(theme.best), theme.text, radius=0.28)
        ink = "white"
    elif is_rival:
        brush.plate(box, colour(theme.runner_up), theme.text, radius=0.28)
        ink = theme.well
    else:
        brush.painter.fillRect(box, colour(theme.runner_up, 0.07 + 0.58 * slot.nearness))
        ink = theme.text if slot.nearness > 0.2 else theme.muted
    brush.text(box, str(slot.rank + 1), 0.48, colour(ink), bold=slot.rank == 0 or is_rival)
