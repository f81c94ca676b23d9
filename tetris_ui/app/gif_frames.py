"""The process that draws a GIF, with the window's own board. tetris_lab/formats/gif.py is its parent."""

import os
import signal
import sys
from collections.abc import Iterator
from typing import NamedTuple

try:
    from PyQt5.QtCore import QPoint, QRectF, qInstallMessageHandler
    from PyQt5.QtGui import QFont, QFontDatabase, QImage
    from PyQt5.QtWidgets import QApplication
except ImportError as error:  # a server may lack one of the system's libraries, which this names
    sys.exit(f"PyQt5: {error}")

from tetris_core.candidate import Navigator
from tetris_core.decision import Decision
from tetris_core.explain.look_ahead import first_rival
from tetris_core.explain.names import step_in_brief
from tetris_core.game.movement import Key, Step, steer
from tetris_core.game.snapshot import Snapshot
from tetris_core.system.processes import connect_to_parent
from tetris_core.translation import join_sentences, tr
from tetris_lab.coach.plans import same_move
from tetris_lab.formats.gif import Clip
from tetris_lab.replay.record import apply_move
from tetris_ui.app.language import prepare_language
from tetris_ui.board import sides
from tetris_ui.board.scene import Look, Mark, Scene
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common.drawing import CENTRE, RIGHT, WRAPPED, smooth_painter, wrapped_font, write
from tetris_ui.common.gif_writer import GifWriter
from tetris_ui.common.theme import colour, make_theme
from tetris_ui.panels.overlay import Overlay, overlay_of, ties_before
from tetris_ui.panels.why_panel import why_alone
from tetris_ui.screens.review.recorded_names import shown_player
from tetris_ui.screens.review.replay_viewer import opponent_scene_at, scene_at

_CELL = 22  # pixels
_NARROWEST = 450  # so that a narrow well's caption has room
_MARGIN = 12
_LINE = 22
_REASON_HEIGHT = 56
_MOVING_SHARE = 0.4  # of a piece's time; for the rest it waits, so that its overlay can be read
_MOST_STEPS = 5
_LONGEST_STEP_MS = 80
_SHORTEST_STEP_MS = 20  # browsers slow down any frame that is shorter
_EFFECT_STEP_MS = 40
_LAST_FRAME_MS = 1500


class Caption(NamedTuple):
    best: str = ""
    played: str = ""  # if that was another move
    reason: str = ""


def explained(decision: Decision | None, played: Step) -> tuple[Overlay, Caption]:
    """Return a decision's overlay and its words. A played move that is not the best becomes the rival."""
    if not (decision and decision.best):
        return Overlay(), Caption()
    moves = decision.candidates
    rank = next((rank for rank, move in enumerate(moves) if same_move(move.step, played)), None)
    overlay = overlay_of(decision, show_all=False, picked=rank or 0)
    if len(moves) > 1:
        rival = rank or first_rival(moves, decision.escaping)
        ties = "" if rank else ties_before(rival + 1)
        reason = join_sentences((ties, decision.reason(moves[rival]).plain))
    else:
        reason = why_alone(decision)
    caption = Caption(decision.best.summary, reason=reason)
    marks = overlay.marks
    if rank is None:  # the player did not rank it
        marks += (Mark(played.placement.cells, Look.PICKED, ""),)
    elif rank:  # a plan that follows the played move would seem to follow the best
        marks = tuple(mark for mark in marks if mark.look != Look.PLANNED)
    if rank != 0:
        caption = caption._replace(
            best=tr("Better: {summary}", summary=caption.best),
            played=tr("Played: {move}", move=step_in_brief(decision.snapshot, played)),
        )
    return overlay._replace(marks=marks), caption


def way_to(step: Step, scene: Scene, seen: Snapshot) -> Iterator[Scene]:
    """Yield the scene after each of the fewest keys that play the step, up to its hard drop."""
    if step.hold and not seen.hold_spent:
        previews = scene.previews if seen.hold else scene.previews[1:]
        scene = scene._replace(hold=seen.queue[0], hold_spent=True, previews=previews, advise_hold=False)
    at = seen.start(step.hold)
    for key in Navigator(seen).keys(step) or ():
        if at and key != Key.HARD_DROP:
            at = at if key == Key.HOLD else steer(seen.stack, at, key, seen.rules, seen.instant_gravity)
            yield scene._replace(active=at)


class Animation:
    """A clip's frames: a heading, the board or the two boards of a match, and a caption."""

    def __init__(self, clip: Clip, adviser: str) -> None:
        """`adviser` names the player whose overlay is shown, and is empty if none is."""
        self._clip = clip
        self._adviser = adviser
        self._theme = make_theme(clip.theme, clip.colour_blind)
        self._writer = GifWriter()
        self._clock_ms = 0.0
        self._games = [game for game in (clip.replay, clip.replay.opponent) if game]
        self._boards = [BoardWidget("") for _ in self._games]
        rules = clip.replay.start.rules
        width = max(_NARROWEST, _CELL * (rules.width + 1 + round(2 * (sides.SIDE + sides.GAP))))
        height = _CELL * (max(rules.height + 3, sides.SIDE_HEIGHT + 2) + 2 * (not rules.rule_set.steered))
        for board in self._boards:
            board.set_theme(self._theme)
            board.timeline.clock = lambda: self._clock_ms
            board.resize(width, height + _MARGIN // 2)
        self._caption_top = _LINE + height + _MARGIN
        foot = 3 * _LINE + _REASON_HEIGHT if adviser else 0
        self._image = QImage(width * len(self._boards), self._caption_top + foot, QImage.Format_RGB32)

    def add_piece(self, index: int, decision: Decision | None) -> None:
        """Show a piece as it waits and on its way. Its lock and its clear play while the next one waits."""
        replay = self._clip.replay
        move = replay.moves[index]
        game = replay.game_at(index)
        overlay, caption = explained(decision, move.step)
        scene = overlay.over(self._set_stage(index, caption))
        way = list(way_to(move.step, scene, replay.seen(game, index)))

        piece_ms = 1000 / self._clip.speed
        moving_ms = _MOVING_SHARE * piece_ms
        steps = min(len(way), _MOST_STEPS, int(moving_ms / _SHORTEST_STEP_MS))
        step_ms = min(_LONGEST_STEP_MS, moving_ms / max(1, steps))
        self._add_frames(scene, piece_ms - step_ms * steps)
        for step in range(1, steps + 1):
            self._add_frames(way[step * len(way) // steps - 1], step_ms)
        self._boards[0].celebrate(apply_move(game, move))

    def finish(self) -> bytes:
        """Show the board that the last piece leaves, and return the GIF."""
        self._add_frames(self._set_stage(self._clip.pieces, Caption()), _LAST_FRAME_MS)
        return self._writer.finish()

    def _set_stage(self, index: int, caption: Caption) -> Scene:
        """Draw all that stays the same while a piece moves, and return its board's scene."""
        replay = self._clip.replay
        theme = self._theme
        width = self._boards[0].width()
        self._image.fill(colour(theme.window))
        with smooth_painter(self._image) as painter:
            for seat, game in enumerate(self._games):
                box = QRectF(seat * width + _MARGIN, _MARGIN / 2, width - 2 * _MARGIN, _LINE)
                player = game.player_of(min(index, self._clip.pieces - 1))
                write(painter, box, player and shown_player(player), 14, theme.text, CENTRE, bold=True)
            if caption.best:
                box = QRectF(_MARGIN, self._caption_top, self._image.width() - 2 * _MARGIN, _LINE)
                write(painter, box, caption.best, 14, theme.text, bold=True)
                if caption.played:
                    box.translate(0, _LINE)
                    write(painter, box, caption.played, 14, theme.runner_up, bold=True)
                reason = QRectF(box.left(), box.bottom(), box.width(), _REASON_HEIGHT)
                painter.setFont(wrapped_font(QFont(), caption.reason, 13, reason))
                painter.setPen(colour(theme.text))
                painter.drawText(reason, WRAPPED, caption.reason)
                box.moveBottom(self._image.height())
                credit = tr(
                    "Piece {number:,} · overlay by {player}",
                    number=self._clip.first + index,
                    player=self._adviser,
                )
                write(painter, box, credit, 11, theme.muted, RIGHT)
        if replay.opponent:
            self._draw_board(1, self._tidied(opponent_scene_at(replay, index)))
        return self._tidied(scene_at(replay, index))

    def _tidied(self, scene: Scene) -> Scene:
        """Leave out Review's mark, the end of a game that goes on, and the times of one that had no clock."""
        times = () if self._clip.replay.moves[-1].time_ms else _time_labels()
        return scene._replace(
            marks=(),
            banner=scene.banner if any(game.ending for game in self._games) else "",
            figures=tuple(figure for figure in scene.figures if figure[0] not in times),
        )

    def _draw_board(self, seat: int, scene: Scene) -> None:
        board = self._boards[seat]
        board.show_scene(scene)
        board.render(self._image, QPoint(seat * board.width(), _LINE + _MARGIN // 2))

    def _add_frames(self, scene: Scene, ms: float) -> None:
        """Show a scene for this long: in one frame, or in several while an effect moves."""
        board = self._boards[0]
        board.show_scene(scene)
        while ms > 0:
            board.timeline.advance()
            frame_ms = max(board.timeline.rest_ms, _EFFECT_STEP_MS)
            if frame_ms > ms - _SHORTEST_STEP_MS:
                frame_ms = ms
            self._draw_board(0, scene)
            self._writer.add(self._image, frame_ms)
            self._clock_ms += frame_ms
            ms -= frame_ms


def _time_labels() -> tuple[str, ...]:
    return tr("Time"), tr("Time left"), tr("Pieces / s"), tr("Attack / min")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C in the terminal is meant for the parent
    parent = connect_to_parent()
    for variable in ("QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS", "QT_AUTO_SCREEN_SCALE_FACTOR"):
        os.environ.pop(variable, None)
    # On Windows the offscreen platform has no fonts, and the usual one needs no display.
    os.environ["QT_QPA_PLATFORM"] = "windows" if sys.platform == "win32" else "offscreen"
    qInstallMessageHandler(lambda *message: None)  # on a server, Qt remarks on the desktop that it lacks
    application = QApplication(["tetris-ai"])
    qInstallMessageHandler(None)
    font = application.font()
    font.setStyleStrategy(QFont.NoSubpixelAntialias)  # its coloured fringes suit only one screen
    application.setFont(font)
    has_fonts = bool(QFontDatabase().families())
    warning = (
        prepare_language(application) if has_fonts else tr("no font is installed, so the GIF has no text")
    )

    clip, adviser = parent.recv()
    animation = Animation(clip, adviser)
    parent.send([warning] if warning else [])
    for index in range(clip.pieces):
        decision = parent.recv()
        parent.send(None)  # first, so that the player thinks while this piece is drawn
        animation.add_piece(index, decision)
    parent.recv()
    parent.send(animation.finish())


if __name__ == "__main__":
    main()
