"""One seat of a match: its board, and under it the user's keys or the AI's reason."""

import math

from PyQt5.QtWidgets import QWidget

from tetris_core.decision import Decision
from tetris_core.explain.names import move_in_brief
from tetris_core.game.well import empty_cells
from tetris_core.translation import join_sentences, tr
from tetris_ui.board.rival import first_rival
from tetris_ui.board.scene import Scene, appearance
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.live.versus import LiveVersus
from tetris_ui.panels.legend import Legend
from tetris_ui.panels.overlay import Overlay, live_scene, overlay_of

_GO_MS = 400


def caption(decision: Decision | None, with_reason: bool) -> str:
    """The best move with its reason, or with its attack while there is no time to read a reason."""
    if not (decision and decision.best):
        return ""
    best = tr("Best: {move}.", move=move_in_brief(decision.best))
    if with_reason and len(decision.candidates) > 1:
        rival = decision.candidates[first_rival(decision.candidates, decision.escaping)]
        return join_sentences((best, decision.reason(rival).text))
    values = {term.name: term.value for term in decision.best.terms}
    if not values.keys() >= {"attack", "expected_attack"}:
        return best
    outlook = tr(
        "Attack: {attack:.0f} planned, {expected_attack:.0f} more expected.",
        attack=values["attack"],
        expected_attack=values["expected_attack"],
    )
    return f"{best}\n{outlook}"


class SeatPanel(QWidget):
    def __init__(self, context: AppContext, versus: LiveVersus, index: int, name: str) -> None:
        super().__init__()
        self._context = context
        self._versus = versus
        self._seat = versus.match.seats[index]
        self._ai = versus.match.ais[index]
        self._drawn: object = None
        self._decision: Decision | None = None
        self._overlay = Overlay()
        self.board = BoardWidget(name)
        self.legend = Legend(context)
        self.reason = TextBlock(self.legend.height(), 12, "muted")
        self._caption = widgets.holder(widgets.across(self.reason))
        self._caption.setContentsMargins(24, 0, 24, 0)
        self.setLayout(widgets.down(self.board, self.legend, self._caption, spacing=0))

    def redraw(self) -> None:
        self._drawn = None
        self.board.set_theme(self._context.theme)
        self.refresh()

    def refresh(self) -> None:
        """Show the seat as it is now. This runs at every tick, so it touches only what has changed."""
        versus = self._versus
        match = versus.match
        seat = self._seat
        # An opponent keeps its thoughts to itself while a person plays against it.
        explains = (
            versus.in_match and self._ai.wanted and (seat is versus.your_seat or not match.human_steers)
        )
        decision = self._ai.decision if explains and not match.over else None
        if decision is not self._decision and (decision is None or decision.final):
            self._decision = decision
            self._overlay = overlay_of(decision, show_all=False)
        moment = (
            *appearance(seat.model),
            self._overlay,
            self._shout(),
            explains,
            seat.ai_playing,
            match.paused,
            match.over,
            versus.in_match,
        )
        if moment == self._drawn:
            return
        self._drawn = moment
        self.board.show_scene(self._scene())
        shows_keys = versus.in_match and seat is versus.your_seat and not explains
        self.legend.show_for(seat.model.rules)
        self.legend.setVisible(shows_keys)
        self._caption.setVisible(not shows_keys)
        self.reason.setText(caption(self._decision, with_reason=match.paused))

    def _scene(self) -> Scene:
        match = self._versus.match
        model = self._seat.model
        if not self._versus.in_match:
            return Scene(model.rules, empty_cells(model.rules.width))
        paused = match.paused and not match.over
        scene = live_scene(model, self._overlay, self._seat.ai_playing, paused, self._context.settings.keys)
        figures = () if match.over else scene.figures  # the result card has them
        return scene._replace(figures=figures, shout=self._shout())

    def _shout(self) -> str:
        match = self._versus.match
        if not match.running:
            return ""
        if match.countdown_ms:
            return str(math.ceil(match.countdown_ms / 1000))
        return tr("GO") if self._seat.model.time_ms < _GO_MS else ""
