"""What stands beside the well: hold, previews, figures, call-outs, garbage and the strip, placed in cells."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from PyQt5.QtCore import QRectF

from tetris_core.translation import tr, tr_count
from tetris_ui.board.painting import Brush, CellGrid
from tetris_ui.board.scene import Scene, counts_chains
from tetris_ui.board.strip import ROW, TOP, Slot, Strip, strip_height
from tetris_ui.common.drawing import LEFT, RIGHT
from tetris_ui.common.theme import colour

SIDE = 4.4
GAP = 0.6
SIDE_HEIGHT = 17  # beside a lower well the side columns keep this height
_LEFT_X = -SIDE - GAP
_HOLD_HEIGHT = 3.6
_PREVIEW_HEIGHT = 2.3
_FIGURE_HEIGHT = 1.6
_CALLOUT_HEIGHT = 0.8
_TITLE_HEIGHT = 1.4
_CLEAR_MARK_HEIGHT = 1.4
_SPLIT_HEIGHT = 0.75
_COUNT_HEIGHT = 1.9
_DAS_HEIGHT = 1.7
_METER_GAP = 0.17
_METER_WIDTH = 0.38


class Part(NamedTuple):
    """A part that changes during a game. It is repainted only when what it shows has changed."""

    box: QRectF
    shows: Callable[[Scene], object]
    paint: Callable[[Brush, Scene], None]


def parts_of(grid: CellGrid, scene: Scene, well_only: bool) -> Iterator[Part]:
    right = _right_x(scene)
    if scene.rules.rule_set.attack:  # a game that goes on alone from a match still has its pending garbage
        yield Part(_meter_box(grid, scene), attrgetter("pending", "chain"), _paint_meter)
    if well_only:
        return
    if counts_chains(scene.rules):
        yield Part(grid.box(right, _top(scene), SIDE, _COUNT_HEIGHT), attrgetter("chain"), _paint_chain)
    if scene.rules.rule_set.attack:
        box = grid.box(right, _incoming_y(scene), SIDE, _COUNT_HEIGHT)
        yield Part(box, attrgetter("pending"), _paint_incoming)
    if scene.rules.rule_set.has_hold:
        yield Part(hold_box(grid, scene), attrgetter("hold", "hold_spent", "advise_hold"), _paint_hold)
    if scene.rules.rule_set.frames:  # which has no hold
        yield Part(_das_box(grid, scene), attrgetter("das"), _paint_das)
    height = _PREVIEW_HEIGHT * len(scene.previews)
    yield Part(
        grid.box(right, _top(scene) - 1 - height, SIDE, height), attrgetter("previews"), _paint_previews
    )
    height = _clear_mark_y(scene) + _CLEAR_MARK_HEIGHT - _TITLE_HEIGHT
    yield Part(
        grid.box(right, _TITLE_HEIGHT, SIDE, height), attrgetter("perfect_clear", "splits"), _paint_notes
    )
    height = strip_height(scene.rules)
    yield Part(
        grid.box(_LEFT_X, TOP - height, right + SIDE - _LEFT_X, height), attrgetter("strip"), _paint_strip
    )
    for row in range(len(scene.figures)):
        box = grid.box(_LEFT_X, _FIGURE_HEIGHT * row, SIDE, 0.9)
        yield Part(box, partial(_figure, row), partial(_paint_figure, box, row))


def _figure(row: int, scene: Scene) -> str:
    """A figure's value. Rows count from the floor."""
    return scene.figures[-1 - row][1]


def _paint_figure(box: QRectF, row: int, brush: Brush, scene: Scene) -> None:
    brush.text(box, _figure(row, scene), 0.72, colour(brush.theme.text), RIGHT)


def _meter_box(grid: CellGrid, scene: Scene) -> QRectF:
    return grid.box(scene.width + _METER_GAP, 0, _METER_WIDTH, scene.rules.height)


def _right_x(scene: Scene) -> float:
    return scene.width + GAP


def _top(scene: Scene) -> float:
    return max(scene.rules.height, SIDE_HEIGHT) + 0.1


def side_rows(scene: Scene) -> float:
    """How many rows the side columns need."""
    return _top(scene) + 0.4 + (_COUNT_HEIGHT if counts_chains(scene.rules) else 0)


def hold_box(grid: CellGrid, scene: Scene) -> QRectF:
    return grid.box(_LEFT_X, _top(scene) - _HOLD_HEIGHT, SIDE, _HOLD_HEIGHT)


def previews_box(grid: CellGrid, scene: Scene) -> QRectF:
    height = 1.3 + _PREVIEW_HEIGHT * len(scene.previews)
    return grid.box(_right_x(scene), _top(scene) - height, SIDE, height)


def _das_box(grid: CellGrid, scene: Scene) -> QRectF:
    return grid.box(_LEFT_X, _top(scene) - _DAS_HEIGHT, SIDE, _DAS_HEIGHT)


def _incoming_y(scene: Scene) -> float:
    """Outside a match, the count stands above the mode's title."""
    return 0 if scene.rules.game_mode.has_opponent else _TITLE_HEIGHT + 0.3


def _clear_mark_y(scene: Scene) -> float:
    under_previews = _top(scene) - 1.6 - _PREVIEW_HEIGHT * len(scene.previews)
    return max(_TITLE_HEIGHT, under_previews - _CLEAR_MARK_HEIGHT)


def callouts_box(grid: CellGrid, scene: Scene, count: int) -> QRectF:
    height = _CALLOUT_HEIGHT * count
    return grid.box(_LEFT_X, _top(scene) - _HOLD_HEIGHT - 0.3 - height, SIDE, height)


def paint_fixtures(brush: Brush, scene: Scene) -> None:
    """Draw what stays the same all through a game."""
    theme = brush.theme
    top = _top(scene)
    muted = colour(theme.muted)
    if scene.rules.rule_set.has_hold:
        brush.plate(hold_box(brush, scene), colour(theme.panel))
    if scene.previews or scene.is_editable:
        brush.plate(previews_box(brush, scene), colour(theme.panel))
        brush.text(brush.box(_right_x(scene), top - 1, SIDE, 0.9), tr("NEXT"), 0.42, muted)
    for row, (label, _) in enumerate(reversed(scene.figures)):
        box = brush.box(_LEFT_X, _FIGURE_HEIGHT * row + 0.85, SIDE, 0.5)
        brush.text(box, label.upper(), 0.36, muted, RIGHT)
    if scene.figures and not scene.rules.game_mode.has_opponent:  # a game, and not just a position
        title = scene.title or tr(scene.rules.game_mode.title)
        brush.text(brush.box(_right_x(scene), 0.6, SIDE, 0.7), title, 0.52, colour(theme.text))
        rules = tr("{name} rules", name=tr(scene.rules.rule_set.title))
        brush.text(brush.box(_right_x(scene), 0, SIDE, 0.6), rules, 0.4, muted, bold=False)


def _paint_hold(brush: Brush, scene: Scene) -> None:
    theme = brush.theme
    top = _top(scene)
    title = brush.box(_LEFT_X, top - 1, SIDE, 0.9)
    if scene.advise_hold:
        brush.plate(title.adjusted(3, 2, -3, 0), colour(theme.best), radius=0.2)
        brush.text(title.adjusted(5, 2, -5, 0), tr("HOLD FIRST"), 0.42, colour("white"))
    else:
        brush.text(title, tr("HOLD"), 0.42, colour(theme.muted))
    if scene.hold:
        brush.painter.setOpacity(0.35 if scene.hold_spent else 1)
        brush.miniature(scene.hold, _LEFT_X + SIDE / 2, top - 2.25, 0.8)
        brush.painter.setOpacity(1)


def _paint_das(brush: Brush, scene: Scene) -> None:
    """Draw a bar for each frame of charge. They change colour at the charge that a repeat leaves."""
    frames = scene.rules.rule_set.frames
    if scene.das is None or frames is None:
        return
    theme = brush.theme
    top = _top(scene)
    brush.plate(_das_box(brush, scene), colour(theme.panel))
    title = brush.box(_LEFT_X + 0.3, top - 0.9, SIDE - 0.6, 0.8)
    brush.text(title, "DAS", 0.42, colour(theme.muted), LEFT)
    brush.text(title, str(scene.das), 0.42, colour(theme.text), RIGHT)
    ink = theme.good if scene.das >= frames.das_delay - frames.das_repeat else theme.warning
    pitch = (SIDE - 0.6) / frames.das_delay
    for frame in range(frames.das_delay):
        bar = brush.box(_LEFT_X + 0.3 + frame * pitch, top - 1.4, 0.75 * pitch, 0.45)
        brush.painter.fillRect(bar, colour(ink if frame < scene.das else theme.border))


def _paint_previews(brush: Brush, scene: Scene) -> None:
    for place, piece in enumerate(scene.previews):
        y = _top(scene) - 2.15 - _PREVIEW_HEIGHT * place
        as_it_spawns = scene.rules.rule_set.rotation.rotations[piece][0]
        brush.miniature(piece, _right_x(scene) + SIDE / 2, y, 0.66 if place else 0.8, as_it_spawns)


def _paint_notes(brush: Brush, scene: Scene) -> None:
    _paint_splits(brush, scene)
    if not scene.perfect_clear:
        return
    y = _clear_mark_y(scene)
    accent = brush.theme.accent
    brush.plate(brush.box(_right_x(scene), y, SIDE, _CLEAR_MARK_HEIGHT), colour(accent, 0.12))
    brush.text(
        brush.box(_right_x(scene) + 0.2, y + 0.68, SIDE - 0.4, 0.6), tr("Perfect clear"), 0.44, colour(accent)
    )
    pieces = tr_count("in {count} piece", "in {count} pieces", scene.perfect_clear)
    box = brush.box(_right_x(scene) + 0.2, y + 0.12, SIDE - 0.4, 0.6)
    brush.text(box, pieces, 0.4, colour(brush.theme.muted), bold=False)


def _paint_splits(brush: Brush, scene: Scene) -> None:
    """Draw the latest splits that there is room for, under a row of headings."""
    theme = brush.theme
    floor = _TITLE_HEIGHT + 0.4
    top = _clear_mark_y(scene) + (0 if scene.perfect_clear else _CLEAR_MARK_HEIGHT)
    room = max(0, int((top - floor) / _SPLIT_HEIGHT) - 1)
    shown = scene.splits[::-1][:room]
    if shown:
        _paint_split_headings(brush, scene, floor + _SPLIT_HEIGHT * len(shown))
    for row, split in enumerate(shown):
        y = floor + _SPLIT_HEIGHT * row
        mark = brush.box(_right_x(scene) + 0.1, y, 0.9, _SPLIT_HEIGHT)
        brush.text(mark, split.mark, 0.42, colour(theme.muted), LEFT, bold=False)
        result = brush.box(_right_x(scene) + 1.1, y, 1.7, _SPLIT_HEIGHT)
        brush.text(result, split.result, 0.42, colour(theme.text), RIGHT, bold=False)
        gap = brush.box(_right_x(scene) + 3, y, 1.4, _SPLIT_HEIGHT)
        brush.text(gap, split.gap, 0.42, colour(theme.good if split.ahead else theme.warning), RIGHT)


def _paint_split_headings(brush: Brush, scene: Scene, y: float) -> None:
    muted = colour(brush.theme.muted)
    cost = tr("Pieces") if scene.rules.game_mode.counts_pieces else tr("Time")
    brush.text(brush.box(_right_x(scene) + 0.1, y, 1.3, 0.6), tr("Lines").upper(), 0.3, muted, LEFT)
    brush.text(brush.box(_right_x(scene) + 1.5, y, 1.3, 0.6), cost.upper(), 0.3, muted, RIGHT)
    if any(split.gap for split in scene.splits):
        brush.text(brush.box(_right_x(scene) + 3, y, 1.4, 0.6), tr("± BEST"), 0.3, muted, RIGHT)


def paint_callouts(brush: Brush, scene: Scene, callouts: tuple[str, ...], strength: float) -> None:
    first = callouts_box(brush, scene, 1)
    for row, text in enumerate(callouts):
        ink = colour(brush.theme.warning if row else brush.theme.accent, strength)
        brush.text(first.translated(0, row * first.height()), text.upper(), 0.48 if row else 0.66, ink, RIGHT)


def exchange_box(grid: CellGrid, scene: Scene) -> QRectF:
    return grid.box(_right_x(scene), _COUNT_HEIGHT + 0.4, SIDE, 2 * _COUNT_HEIGHT)


def _paint_meter(brush: Brush, scene: Scene) -> None:
    """Draw a block for each pending row: solid red if it can rise, and hollow amber if it cannot yet.

    The rows of a charged surge hang from the top, as far as those leave room.
    """
    theme = brush.theme
    height = scene.rules.height
    if scene.chain.surge or scene.pending.rows or scene.rules.game_mode.has_opponent:
        brush.plate(_meter_box(brush, scene), colour(theme.border, 0.55), radius=0.1)
    for y in range(max(scene.pending.rows, height - scene.chain.surge), height):
        brush.plate(_meter_block(brush, scene, y), colour(theme.accent), radius=0.19)
    for y in range(min(scene.pending.rows, height)):
        box = _meter_block(brush, scene, y)
        if y < scene.pending.due:
            brush.plate(box, colour(theme.best), radius=0.08)
        else:
            brush.plate(box.adjusted(0.5, 0.5, -0.5, -0.5), colour(theme.warning, 0.2), theme.warning, 0.08)


def _meter_block(grid: CellGrid, scene: Scene, y: int) -> QRectF:
    return grid.box(scene.width + _METER_GAP, y + 0.06, _METER_WIDTH, 0.88)


def _paint_chain(brush: Brush, scene: Scene) -> None:
    count, surge = scene.chain
    if surge:
        label = tr("SURGE · B2B ×{count}", count=count)
        _paint_count(brush, scene, _top(scene), str(surge), label, brush.theme.accent, 1.0)
    elif count:
        label = tr("Back to back").upper()
        _paint_count(brush, scene, _top(scene), f"×{count}", label, brush.theme.warning, 1.0)


def _paint_incoming(brush: Brush, scene: Scene) -> None:
    if scene.pending.rows:
        ink = brush.theme.best if scene.pending.due else brush.theme.warning
        _paint_count(brush, scene, _incoming_y(scene), str(scene.pending.rows), tr("INCOMING"), ink, 1.0)


def paint_exchange(brush: Brush, scene: Scene, sent: int, cancelled: int, strength: float) -> None:
    y = _COUNT_HEIGHT + 0.4
    if cancelled:
        _paint_count(brush, scene, y, f"−{cancelled}", tr("CANCELLED"), brush.theme.runner_up, strength)
    if sent:
        _paint_count(brush, scene, y + _COUNT_HEIGHT, f"+{sent}", tr("SENT"), brush.theme.accent, strength)


def _paint_count(
    brush: Brush, scene: Scene, y: float, count: str, label: str, ink: str, strength: float
) -> None:
    brush.text(brush.box(_right_x(scene), y + 0.65, SIDE, 1.2), count, 1.05, colour(ink, strength))
    brush.text(brush.box(_right_x(scene), y + 0.1, SIDE, 0.55), label, 0.42, colour(ink, strength))


def _paint_strip(brush: Brush, scene: Scene) -> None:
    strip = scene.strip or Strip()
    muted = colour(brush.theme.muted)
    for number, row in enumerate(strip.rows):
        y = TOP - ROW * (number + 1)
        if row.piece is None:
            brush.text(brush.box(-5, y, 4.8, ROW), tr("tucks and spins"), 0.45, muted, RIGHT, bold=False)
        else:
            brush.silhouette(row.piece, row.rotation, brush.box(-1, y + 0.03, 0.85, ROW - 0.06))
        if row.hold:
            brush.text(
                brush.box(scene.width + 0.2, y, 4, ROW), tr("after hold"), 0.45, muted, LEFT, bold=False
            )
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
