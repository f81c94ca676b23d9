"""How the opener drill is shown: a small picture of a stage, and its verdicts as sentences."""

from PyQt5.QtCore import QPointF, QRectF
from PyQt5.QtGui import QPainter

from tetris_core.game import bitboard
from tetris_core.rules.pieces import GARBAGE, STANDARD_WIDTH
from tetris_core.translation import join_items, tr, tr_count, translatable
from tetris_drills.drill import Status
from tetris_drills.openers import OpenerDrill, OpenerReason
from tetris_lab.openers.dealing import first_to_build
from tetris_lab.openers.opener import Variant
from tetris_lab.openers.reading import bundled_openers
from tetris_ui.board.painting import Brush
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.canvas import Canvas

_CELL = 12  # pixels
_ROWS = 7
_MARGIN = 4

Tile = tuple[int, int, int]
_SENTENCES: dict[str, str] = {
    OpenerReason.BAG_CANNOT: translatable("The bag {bag} cannot build this, even with hold."),
    OpenerReason.NOT_BAGS: translatable("No bags were found that build this, so its own pieces are dealt."),
    OpenerReason.SPARE: translatable("Until the T comes, stack anywhere that leaves its way in open."),
    OpenerReason.MISPLACED: translatable("The {piece} does not go there."),
    OpenerReason.NO_PLACE: translatable("The opener has no place for this {piece}."),
    OpenerReason.NO_SPIN: translatable("Right cells, but no T-spin: the T's last move must be a rotation."),
    OpenerReason.EARLY_SPIN: translatable("The T went in before its rows were ready to clear."),
    OpenerReason.BLOCKS: translatable("With the {piece} there now, the {other} cannot get to its place."),
    OpenerReason.BAD_ORDER: translatable("Right cells, but the pieces that follow can no longer finish it."),
    OpenerReason.NO_CLEAR: translatable("After that {piece}, the pieces that follow make no perfect clear."),
}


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


def variant_title(variant: Variant) -> str:
    name = tr(variant.name)
    if not variant.is_mirror:
        return name
    return tr("{variant}, mirrored", variant=name) if name else tr("Mirrored")


def verdict_text(drill: OpenerDrill) -> str:
    verdict = drill.verdict
    if verdict.status == Status.DONE:
        pieces = len(drill.locks)
        return tr_count("Built, with {count} piece.", "Built, with {count} pieces.", pieces)
    if verdict.reason == OpenerReason.FIND_CLEAR:
        pieces = len(drill.plan or ())
        return tr_count(
            "There is a perfect clear in {count} piece.",
            "There is a perfect clear in {count} pieces.",
            pieces,
        )
    if not verdict.reason:
        return ""
    lines = [tr(_SENTENCES[verdict.reason], **verdict.blanks)]
    if verdict.reason == OpenerReason.BAG_CANNOT:
        lines.append(_other_openers(drill))
    elif verdict.status == Status.WRONG:
        lines.append(_advice(drill))
    return "\n".join(line for line in lines if line)


def _advice(drill: OpenerDrill) -> str:
    """Say which piece to play first, unless the piece was right and only its place was wrong."""
    move = drill.next_move
    if move is None or move.piece == drill.locks[-1].placement.piece:
        return ""
    if move.hold:
        return tr("Hold, and play the {piece} first.", piece=move.piece.name)
    return tr("Play the {piece} first, without holding.", piece=move.piece.name)


def _other_openers(drill: OpenerDrill) -> str:
    if drill.build.variant.start_stack:
        return ""
    titles = [
        tr(opener.title)
        for opener in bundled_openers().values()
        if first_to_build([each.first_stage for each in opener.with_mirrors], drill.queue, drill.rules)
    ]
    return (
        tr("With any variant or mirror, it builds: {openers}.", openers=join_items(titles)) if titles else ""
    )
