"""The moves at which looking ahead changed the choice: a strip of them, and the way there and back."""

from typing import Any

from PyQt5.QtCore import QEvent, QObject, QRectF, Qt
from PyQt5.QtGui import QPainter
from PyQt5.QtWidgets import QWidget

from tetris_core.translation import tr
from tetris_play.commentary import KEPT, STAR, Moment
from tetris_ui.board.scene import Look, Scene, scene_of
from tetris_ui.common.drawing import RIGHT, WRAPPED, fill, sized_font, write
from tetris_ui.common.theme import Theme, colour
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_text
from tetris_ui.input.shortcuts import held_modifiers
from tetris_ui.live.game import LiveGame
from tetris_ui.panels.canvas import Canvas
from tetris_ui.panels.plan_drawing import WellDrawing
from tetris_ui.panels.plans import Frame

_HEIGHT = 62
_HEADING = 16
_REST_MS = 2000  # between two changes of the strip while the AI plays on
_GO_ON_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)
_PAGE_KEYS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
_ARROW_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


def scene_of_moment(moment: Moment) -> Scene:
    """The game as it stood, for the big board."""
    banner = tr("Piece {number:,} · {key} to return", number=moment.number, key=key_text("Space"))
    return scene_of(moment.game)._replace(ghost=None, banner=banner)


def starred(scene: Scene) -> Scene:
    """The scene with its best move marked as one that overruled the greedy choice."""
    marks = (mark._replace(label=STAR) if mark.look == Look.BEST else mark for mark in scene.marks)
    return scene._replace(marks=tuple(marks))


def stop_banner(game: LiveGame) -> str:
    """Why the AI has stopped, and the key for which it waits. Empty while it plays on."""
    told = game.commentary.told
    if not (told and game.ai.waiting):
        return ""
    if not game.commentary.awaits_watcher:
        return told.title
    return tr("{reason} · {key} to go on", reason=told.title, key=key_text("Space"))


class MomentLine(Canvas):
    """Says which move the words under it are about, and what is special about that move."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("The move explained"), 20)
        self.when = ""
        self.title = ""
        self._is_earlier = False

    def show_moment(self, moment: Moment | None, is_earlier: bool) -> None:
        when = moment.when(is_earlier) if moment else ""
        title = moment.title if moment else ""
        if (when, title) != (self.when, self.title):
            self.when = when
            self.title = title
            self._is_earlier = is_earlier
            self.setAccessibleDescription(f"{when} {title}".strip())
            self.update()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        box = QRectF(self.rect())
        if self.when:
            fill(painter, box, theme.faint if self._is_earlier else theme.accent, alpha=0.2, radius=4)
        box.adjust(6, 0, -6, 0)
        width = write(painter, box, self.when, 12, theme.muted if self._is_earlier else theme.text)
        write(painter, box.adjusted(width + 6, 0, 0, 0), self.title, 12, theme.warning, RIGHT, bold=True)


class MomentStrip(Canvas):
    """Small pictures, the latest last, with the searched move in red and the greedy one in blue."""

    def __init__(self, context: AppContext, game: LiveGame) -> None:
        super().__init__(context, tr("Where looking ahead changed the move"), _HEIGHT)
        self._game = game
        self.moments: tuple[Moment, ...] = ()
        self._open: Moment | None = None
        self._changed_at_ms = 0.0
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(tr("Click one, or press Page Up, to see that move again. The game waits for you"))

    def refresh(self) -> None:
        """While the AI plays on, the pictures seldom move, and never from under the mouse."""
        game = self._game
        latest = tuple(game.commentary.overruled)
        if (latest, game.revisited) == (self.moments, self._open):
            return
        rests = self.underMouse() or game.ai.elapsed_ms < self._changed_at_ms + _REST_MS
        if not (game.revisited or (rests and game.commentary.plays_on and latest and self.moments)):
            self.moments = latest
            self._changed_at_ms = game.ai.elapsed_ms
            self.update()
        if game.revisited is not self._open:
            self._open = game.revisited
            self.update()

    def turn(self, by: int) -> None:
        """Open an earlier or a later moment. After the latest comes the game."""
        now = self.moments.index(self._open) if self._open in self.moments else len(self.moments)
        index = max(0, now + by)
        if index < len(self.moments):
            self._game.look_back(self.moments[index])
        elif self._open:
            self._game.go_on()

    def place_of(self, index: int) -> QRectF:
        width = self.width() / KEPT
        return QRectF(index * width, _HEADING, width, _HEIGHT - _HEADING)

    def mousePressEvent(self, event: Any) -> None:
        for index, moment in enumerate(self.moments):
            if self.place_of(index).contains(event.localPos()):
                self._game.look_back(moment)

    def keyPressEvent(self, event: Any) -> None:
        if event.key() in _ARROW_KEYS:
            self.turn(_ARROW_KEYS[event.key()])
        elif event.key() in _GO_ON_KEYS and not self._open:
            self.turn(-1)
        else:
            event.ignore()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        heading = QRectF(0, 0, self.width(), _HEADING - 2)
        ink = theme.accent if self.hasFocus() else theme.muted
        write(painter, heading, f"{STAR} {self.accessibleName()}", 11, ink)
        if not self.moments:
            painter.setFont(sized_font(11))
            painter.setPen(colour(theme.faint))
            text = tr("None yet. Each will appear here, and a click goes back to it.")
            painter.drawText(QRectF(0, _HEADING + 2, self.width(), _HEIGHT), WRAPPED, text)
        for index, moment in enumerate(self.moments):
            place = self.place_of(index)
            if moment is self._open:
                fill(painter, place, theme.accent, radius=4)
            _paint_picture(painter, theme, place.adjusted(2, 2, -2, -2), moment)


def _paint_picture(painter: QPainter, theme: Theme, area: QRectF, moment: Moment) -> None:
    """The rows round the two moves, as many as the well is wide."""
    seen = moment.decision.snapshot
    best, greedy = (moment.decision.candidates[index].cells for index in (0, moment.rival))
    heights = [y for _, y in (*best, *greedy)]
    rows = max(seen.rules.width, max(heights) + 1 - min(heights))
    floor = max(0, (min(heights) + max(heights) + 1 - rows + 1) // 2)
    well = WellDrawing(painter, theme, area, Frame(seen.stack, seen.rules.width).from_row(floor), rows)
    painter.save()
    painter.setClipRect(well.box(0, 0, seen.rules.width, rows).adjusted(-1, -1, 1, 1))
    well.draw(rows)
    for cells, ink in ((greedy, theme.runner_up), (best, theme.best)):
        for x, y in cells:
            inset = well.size / 4 if ink == theme.best and (x, y) in greedy else 0  # so that both show
            painter.fillRect(well.box(x, y - floor).adjusted(inset, inset, -inset, -inset), colour(ink))
    painter.restore()


class WatchControls(QObject):
    """The keys and clicks that no control of the view has taken: they look back, return, and go on."""

    def __init__(self, view: QWidget, board: QWidget, game: LiveGame, strip: MomentStrip) -> None:
        super().__init__(view)
        self._game = game
        self._strip = strip
        self._board = board
        view.installEventFilter(self)
        board.installEventFilter(self)

    def eventFilter(self, watched: Any, event: Any) -> bool:
        kind = event.type()
        if kind == QEvent.Type.MouseButtonPress:
            return watched is self._board and self._go_on()
        if kind != QEvent.Type.KeyPress or held_modifiers(event) or event.isAutoRepeat():
            return False
        if event.key() in _PAGE_KEYS and self._strip.isVisible():
            self._strip.turn(_PAGE_KEYS[event.key()])
            return True
        return event.key() in _GO_ON_KEYS and self._go_on()

    def _go_on(self) -> bool:
        game = self._game
        waits = bool(game.revisited) or (game.ai.waiting and game.session.running)
        if waits:
            game.go_on()
        return waits
