"""What a board shows of versus: the meter of pending garbage, and the rows just sent or cancelled."""

from PyQt5.QtCore import QRectF

from tetris_core.translation import tr
from tetris_ui.board.painting import Brush, CellGrid
from tetris_ui.board.scene import Scene
from tetris_ui.board.sides import SIDE, right_x
from tetris_ui.common.theme import colour

_METER_GAP = 0.17
_METER_WIDTH = 0.38
_COUNT_HEIGHT = 1.9


def meter_box(grid: CellGrid, scene: Scene) -> QRectF:
    return grid.box(scene.width + _METER_GAP, 0, _METER_WIDTH, scene.rules.height).adjusted(-1, -1, 1, 1)


def incoming_box(grid: CellGrid, scene: Scene) -> QRectF:
    return grid.box(right_x(scene), 0, SIDE, _COUNT_HEIGHT)


def exchange_box(grid: CellGrid, scene: Scene) -> QRectF:
    return grid.box(right_x(scene), _COUNT_HEIGHT + 0.4, SIDE, 2 * _COUNT_HEIGHT)


def paint_meter(brush: Brush, scene: Scene) -> None:
    """A block a row: solid red if it can rise, and hollow amber if it cannot yet."""
    theme = brush.theme
    brush.plate(
        brush.box(scene.width + _METER_GAP, 0, _METER_WIDTH, scene.rules.height),
        colour(theme.border, 0.55),
        radius=0.1,
    )
    for y in range(min(scene.pending.rows, scene.rules.height)):
        box = brush.box(scene.width + _METER_GAP, y + 0.06, _METER_WIDTH, 0.88)
        if y < scene.pending.due:
            brush.plate(box, colour(theme.best), radius=0.08)
        else:
            brush.plate(box.adjusted(0.5, 0.5, -0.5, -0.5), colour(theme.warning, 0.2), theme.warning, 0.08)


def paint_incoming(brush: Brush, scene: Scene) -> None:
    if scene.pending.rows:
        ink = brush.theme.best if scene.pending.due else brush.theme.warning
        _paint_count(brush, scene, 0, str(scene.pending.rows), tr("INCOMING"), ink, 1.0)


def paint_exchange(brush: Brush, scene: Scene, sent: int, cancelled: int, strength: float) -> None:
    y = _COUNT_HEIGHT + 0.4
    if cancelled:
        _paint_count(brush, scene, y, f"−{cancelled}", tr("CANCELLED"), brush.theme.runner_up, strength)
    if sent:
        _paint_count(brush, scene, y + _COUNT_HEIGHT, f"+{sent}", tr("SENT"), brush.theme.accent, strength)


def _paint_count(
    brush: Brush, scene: Scene, y: float, count: str, label: str, ink: str, strength: float
) -> None:
    brush.text(brush.box(right_x(scene), y + 0.65, SIDE, 1.2), count, 1.05, colour(ink, strength))
    brush.text(brush.box(right_x(scene), y + 0.1, SIDE, 0.55), label, 0.42, colour(ink, strength))
