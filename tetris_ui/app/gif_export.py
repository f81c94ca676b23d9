"""Saves a stretch of the game on show as a GIF: a dialog, and then the work in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tetris_core.system.files import check_writable, unused_names, write_atomically
from tetris_core.translation import tr, translatable
from tetris_lab.formats.gif import USUAL_SPEED, GifRequest, clip_of
from tetris_lab.replay.record import Replay
from tetris_play.agents.config import AgentConfig
from tetris_ui.app.views import REVIEW, Views
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.kernel_loader import suited_to_rules
from tetris_ui.jobs.worker import default_player
from tetris_ui.panels.dialog import Dialog

_GIFS = translatable("Animations (*.gif)")
_USUAL_PIECES = 20
_SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 10.0)


class GifDialog(Dialog):
    def __init__(
        self,
        context: AppContext,
        replay: Replay,
        cursor: int | None,
        player: AgentConfig,
        save: Callable[[AgentConfig, GifRequest], None],
    ) -> None:
        """It offers the pieces after `cursor` moves, or else the last ones."""
        super().__init__(context, tr("Save a GIF"))
        self._replay = replay
        self._player = player
        self._save = save
        count = len(replay.moves)
        start = max(0, count - _USUAL_PIECES) if cursor is None or cursor == count else cursor
        self.first = widgets.whole_box(tr("First piece"), 1, count, start + 1)
        self.last = widgets.whole_box(tr("Last piece"), 1, count, start + _USUAL_PIECES)
        speeds = {speed: tr("{pieces:g} / s", pieces=speed) for speed in _SPEEDS}
        self.speed = widgets.choice(tr("Speed"), speeds, USUAL_SPEED)
        self.overlay = widgets.check_box(tr("Show the overlay and its reasons"), True)
        whose = widgets.label(tr("The overlay is by {player}.", player=player.shown_name), "muted", wrap=True)
        self.overlay.toggled.connect(whose.setEnabled)
        self.lay_out(widgets.form(self.first, self.last, self.speed), self.overlay, whose, accept=tr("Save…"))

    def apply(self) -> None:
        settings = self.context.settings
        stretch = (self.first.value(), self.last.value())
        clip = clip_of(
            self._replay, *stretch, self.speed.currentData(), settings.theme, settings.colour_blind
        )
        overlay = self.overlay.isChecked()
        player = self._player if overlay else default_player(compiled=False)  # which waits for no kernels
        # Only once this dialog has closed, or the file dialog would open behind it.
        self.accepted.connect(partial(self._save, player, GifRequest(clip, overlay)))


class GifExport:
    def __init__(self, context: AppContext, views: Views) -> None:
        self._context = context
        self._views = views
        self._task = context.new_task(context.reporting)
        context.gif_asked.connect(self.ask)

    def ask(self) -> None:
        context = self._context
        views = self._views
        replay = views.replay_on_show()
        if self._task.busy:
            context.notice.inform(tr("A GIF is being drawn. Wait for it, or cancel it."))
        elif not replay.moves:
            context.notice.inform(tr("The game has no moves yet."))
        else:
            cursor = views.review().viewer.index if views.currentIndex() == REVIEW else None
            player = suited_to_rules(views.player_on_show(), replay.start.rules)
            GifDialog(context, replay, cursor, player, self._ask_where).open()

    def _ask_where(self, player: AgentConfig, request: GifRequest) -> None:
        self._context.files.ask_for_name(
            tr("Save a GIF"), _GIFS, "game.gif", partial(self._draw, player, request)
        )

    def _draw(self, player: AgentConfig, request: GifRequest, path: Path) -> None:
        check_writable(path)
        may_replace = path.exists()  # the file dialog has then asked

        def save(gif: bytes) -> None:
            target = unused_names(path)[0] if path.exists() and not may_replace else path
            write_atomically(target, gif)
            self._context.notice.inform(tr("Saved as {path}", path=target))

        self._task.ask(tr("Drawing the GIF…"), player, request, save)
