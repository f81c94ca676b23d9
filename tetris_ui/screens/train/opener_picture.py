"""A small picture of one stage of an opener."""

from PyQt5.QtCore import QPointF, QRectF
from PyQt5.QtGui import QPainter

from tetris_core.game import bitboard
from tetris_core.rules.pieces import GARBAGE, STANDARD_WIDTH
from tetris_core.translation import tr
from tetris_lab.openers.opener import Variant
from tetris_ui.board.painting import Brush
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas

_CELL = 12  # pixels
_ROWS = 7
_MARGIN = 4

Tile = tuple[int, int, int]


def stage_tiles(variant: Variant, stage: int) -> list[Tile]:
    """Return the stage's pieces in their colours, on what the stages before it leave, in grey."""
    earlier = variant.start_stack
    for target in variant.targets:
        if target.stage < stage:
            earlier |= bitboard.from_cells(target.cells)
    tiles = [(x, y, GARBAGE) for x, y in bitboard.to_cells(earlier)]
    tiles += [(x, y, each.piece) for each in variant.targets if each.stage == stage for x, y in each.cells]
    gone = bitboard.full_rows(earlier, STANDARD_WIDTH)
    return [(x, y - sum(row < y for row in gone), value) for x, y, value in tiles if y not in gone]


class OpenerPicture(Canvas):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The finished stage"))
        self.tiles: list[Tile] = []
        self.setFixedSize(STANDARD_WIDTH * _CELL + 2 * _MARGIN, _ROWS * _CELL + 2 * _MARGIN)

    def show_tiles(self, tiles: list[Tile]) -> None:
        self.tiles = tiles
        self.update()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        rows = max((y + 1 for _, y, _ in self.tiles), default=0)
        size = _ROWS * _CELL // max(_ROWS, rows)
        origin = QPointF((self.width() - STANDARD_WIDTH * size) // 2, self.height() - _MARGIN)
        brush = Brush(painter, theme, origin, size, self.devicePixelRatioF())
        brush.plate(QRectF(self.rect()).adjusted(1, 1, -1, -1), colour(theme.well), theme.border)
        brush.tiles(self.tiles)
        if not self.tiles:
            brush.text(QRectF(self.rect()), "?", 2, colour(theme.faint))
