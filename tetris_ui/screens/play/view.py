"""The first screen: the game, its keys, and beside it the AI."""

from collections.abc import Callable

from PyQt5.QtWidgets import QWidget

from tetris_core.game.events import Lock
from tetris_core.game.movement import Key
from tetris_core.translation import tr
from tetris_play.session import Seat
from tetris_ui.board.scene import Scene, decision_marks, scene_of
from tetris_ui.board.widget import BoardWidget
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.input.keyboard import SeatKeyboard
from tetris_ui.screens.play.ai_card import AICard
from tetris_ui.screens.play.ending_card import EndingCard
from tetris_ui.screens.play.legend import Legend
from tetris_ui.screens.play.live_game import LiveGame


class PlayView(QWidget):
    def __init__(self, context: AppContext, game: LiveGame) -> None:
        super().__init__()
        self._context = context
        self._game = game
        self.board = BoardWidget(tr("The game"))
        self.legend = Legend(context)
        self.card = AICard(context, game)
        self.ending = EndingCard()
        self.keyboard = SeatKeyboard(self, context.settings.keys, game.session, game.seat)
        self._commands: dict[str, Callable[[], None]] = {
            "pause": game.toggle_pause,
            "restart": game.restart,
            "ai": self.card.ai_toggle.toggle,
            "hint": self.card.hint.toggle,
            "step": game.step,
        }
        self.board.setLayout(widgets.down(None, widgets.across(None, self.ending, None), None))
        self.setLayout(widgets.across(widgets.down(self.board, self.legend, spacing=2), self.card, margin=10))
        self.setFocusProxy(self.board)

        game.changed.connect(self.refresh)
        game.session.on_lock.append(self._call_out)
        context.settings_changed.connect(self._apply_settings)
        self.keyboard.commanded.connect(lambda command: self._commands[command]())
        self.card.why.picked_changed.connect(self.refresh)
        self.ending.again.clicked.connect(game.restart)
        self._apply_settings()
        self.refresh()

    def refresh(self) -> None:
        """Draw the game as it is now."""
        self.card.refresh()
        self.board.show_scene(self._scene())
        self.legend.show_for(self._game.model.rules)
        self.ending.show_for(self._game.model, self._game.high_score_place)

    def _apply_settings(self) -> None:
        self.keyboard.bindings = self._context.settings.keys
        self.board.set_theme(self._context.theme)

    def _scene(self) -> Scene:
        game = self._game
        scene = scene_of(game.model)
        if game.session.paused and not game.session.over:
            key = key_cap(self._context.settings.keys, "pause")
            scene = scene._replace(banner=tr("Paused · {key} to go on", key=key))
        decision = game.ai.decision
        if not decision:
            return scene
        picked = self.card.why.picked if decision is self.card.why.decision else 0
        return scene._replace(
            marks=decision_marks(decision, self._context.settings.show_all, picked),
            ghost=None if game.seat.ai_playing else scene.ghost,
            advise_hold=game.ai.route[:1] == (Key.HOLD,),
        )

    def _call_out(self, seat: Seat, lock: Lock) -> None:
        if not self._game.ai.in_turbo:
            self.board.celebrate(lock)
