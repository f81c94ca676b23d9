"""The first screen: the game, its keys, and beside it the AI."""

from collections.abc import Callable, Mapping
from typing import Any

from PyQt5.QtWidgets import QWidget

from tetris_core.rules.modes import Mode
from tetris_core.translation import tr
from tetris_ui.board.scene import Scene, SplitRow, clock_text, pace_figure
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.keyboard import START, SeatKeyboard
from tetris_ui.input.shortcuts import AI_PANEL
from tetris_ui.live.game import LiveGame
from tetris_ui.panels.key_row import Legend
from tetris_ui.panels.seat_board import SeatBoard
from tetris_ui.screens.play.ai_card import AICard
from tetris_ui.screens.play.ending_card import EndingCard
from tetris_ui.screens.play.mode_menu import ModeMenu
from tetris_ui.screens.play.moments import WatchControls, scene_of_moment, starred, stop_banner
from tetris_ui.sound.session_sounds import SessionSounds


class PlayView(QWidget):
    def __init__(self, context: AppContext, game: LiveGame) -> None:
        super().__init__()
        self._context = context
        self._game = game
        self.board = SeatBoard(context, game.session, game.seat, tr("The game"))
        self.legend = Legend(context)
        self.card = AICard(context, game)
        self.ending = EndingCard()
        self.mode_menu = ModeMenu(context, game)
        self.unfold = widgets.button(tr("Show the AI's panel ({key})", key=AI_PANEL), self.toggle_panel)
        self.keyboard = SeatKeyboard(self, context.settings.keys, game.session, game.seat)
        self._watch_controls = WatchControls(self, self.board, game, self.card.moments)
        self._sounds = SessionSounds(game.session, context.speaker.play, lambda seat: self.isVisible())
        self._commands: dict[str, Callable[[], None]] = {
            START: game.start_or_pause,
            "pause": game.toggle_pause,
            "restart": game.restart,
            "ai": game.toggle_ai,
            "hint": self.card.hint.toggle,
            "step": game.step,
        }
        corners = widgets.across(self.mode_menu.button, None, self.unfold)
        self.board.setLayout(widgets.down(corners, None, widgets.across(None, self.ending, None), None))
        self.unfold.hide()
        self.setLayout(widgets.across(widgets.down(self.board, self.legend, spacing=2), self.card, margin=10))
        self.setFocusProxy(self.board)

        game.changed.connect(self.refresh)
        self.board.is_new_best = self._sounds.is_new_best = game.is_new_best
        game.started_over.connect(self.board.stop_celebrating)
        context.settings_changed.connect(self._apply_settings)
        self.keyboard.commanded.connect(lambda command: self._commands[command]())
        self.card.why.picked_changed.connect(self.refresh)
        self.board.pointed.connect(self._point_at)
        self.ending.again.clicked.connect(game.restart)
        self._apply_settings()

    def refresh(self) -> None:
        """Draw the game as it is now."""
        if self._context.window.isVisible() and not self.isVisible():  # another view is in front
            return
        game = self._game
        self.card.refresh()
        decision = self.card.decision
        show_all = self._context.settings.show_all and game.ai.wanted and not game.ai.in_turbo
        picked = self.card.why.picked if decision is self.card.why.decision else 0
        self.board.set_decision(decision, show_all, picked, self.card.rival)
        if self.board.has_changed(
            game.high_score_place, len(game.marked_clear), game.revisited, game.ai.waiting
        ):
            has_star = self.card.rival and not self.board.is_reacting
            self.board.show_scene(starred(self._scene()) if has_star else self._scene())
            self.legend.show_for(game.model.rules, shown=not game.seat.ai_playing)
            self.ending.show_for(game)

    def toggle_panel(self) -> None:
        """Hide the AI's card, so that the game stands alone, or bring it back."""
        self.card.setVisible(self.card.isHidden())
        self.unfold.setVisible(self.card.isHidden())
        self.setFocus()

    def showEvent(self, event: Any) -> None:
        self.refresh()

    def _point_at(self, rank: int | None) -> None:
        """Pass on a rank of the board's decision, unless the panel is about another."""
        why = self.card.why
        why.point_at(rank if why.decision is self.card.decision else None)

    def _apply_settings(self) -> None:
        self.keyboard.bindings = self._context.settings.keys
        self.refresh()

    def _scene(self) -> Scene:
        game = self._game
        if game.revisited:
            self.board.stop_celebrating()
            return self.board.with_overlay(scene_of_moment(game.revisited))
        scene = self.board.live_scene()
        mode = game.model.rules.game_mode
        figures = scene.figures
        if game.ai.in_turbo and game.seat.ai_playing and not mode.is_race:
            figures += (pace_figure(game.model),)
        if (mode.is_race or mode.has_undo) and game.human.presses() is not None:
            figures += (
                (tr("Keys / piece"), f"{game.record.finesse.keys_per_piece:.2f}"),
                (tr("Extra keys"), f"{game.record.finesse.faults:,}"),
            )
        if game.model.rules.randomizer.has_register and game.seed_text:
            figures += ((tr("Seed"), game.seed_text),)
        return scene._replace(
            figures=figures,
            banner=scene.banner or stop_banner(game),
            splits=_split_rows(mode, game.record.splits.costs, game.best_splits),
            perfect_clear=len(game.marked_clear),
        )


def _split_rows(mode: Mode, costs: Mapping[int, int], best: Mapping[int, int]) -> tuple[SplitRow, ...]:
    rows = []
    for mark, cost in costs.items():
        row = SplitRow(str(mark), f"{cost:,}" if mode.counts_pieces else clock_text(cost, 1))
        if mark in best:
            gap = cost - best[mark]
            text = f"{gap:+,}" if mode.counts_pieces else f"{gap / 1000:+.1f}"
            row = row._replace(gap=text.replace("-", "−") if gap else "=", ahead=gap <= 0)
        rows.append(row)
    return tuple(rows)
