"""One seat of a match: its board, and under it the user's keys or the AI's reason."""

from PyQt5.QtWidgets import QWidget

from tetris_core.decision import Decision
from tetris_core.explain.names import move_in_brief
from tetris_core.game.well import empty_cells
from tetris_core.translation import join_sentences, tr
from tetris_ui.board.scene import Scene
from tetris_ui.common import widgets
from tetris_ui.common.text_block import TextBlock
from tetris_ui.context.app_context import AppContext
from tetris_ui.live.versus import LiveVersus
from tetris_ui.panels.legend import Legend
from tetris_ui.panels.overlay import first_rival
from tetris_ui.panels.seat_board import SeatBoard

_GO_MS = 400


def caption(decision: Decision | None, with_reason: bool) -> str:
    """The best move with its reason, or with its attack while there is no time to read a reason."""
    if not (decision and decision.best):
        return ""
    best = tr("Best: {move}.", move=move_in_brief(decision.best))
    if with_reason and len(decision.candidates) > 1:
        rival = decision.candidates[first_rival(decision.candidates, decision.escaping)]
        return join_sentences((best, decision.reason(rival).text))
    values = decision.best.features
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
        self._versus = versus
        self._seat = versus.match.seats[index]
        self._ai = versus.match.ais[index]
        self.board = SeatBoard(context, versus.match, self._seat, name)
        self.legend = Legend(context)
        self.reason = TextBlock(self.legend.height(), 12, "muted")
        self._caption = widgets.holder(widgets.across(self.reason))
        self._caption.setContentsMargins(24, 0, 24, 0)
        self.setLayout(widgets.down(self.board, self.legend, self._caption, spacing=0))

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
        if decision is None or decision.final:
            self.board.set_decision(decision)
        starting = match.running and not match.countdown_ms and seat.model.time_ms < _GO_MS
        if not self.board.has_changed(starting, explains, versus.in_match):
            return
        self.board.show_scene(self._scene(starting))
        shows_keys = versus.in_match and seat is versus.your_seat and not explains
        self.legend.show_for(seat.model.rules)
        self.legend.setVisible(shows_keys)
        self._caption.setVisible(not shows_keys)
        self.reason.setText(caption(self.board.decision, with_reason=match.paused))

    def _scene(self, starting: bool) -> Scene:
        model = self._seat.model
        if not self._versus.in_match:
            return Scene(model.rules, empty_cells(model.rules.width))
        scene = self.board.live_scene()
        figures = () if self._versus.match.over else scene.figures  # the result card has them
        return scene._replace(figures=figures, shout=tr("GO") if starting else scene.shout)
