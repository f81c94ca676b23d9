"""The match of the Versus screen, with its clock, its AIs' threads and what is kept of it."""

import secrets
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PyQt5.QtCore import QObject, pyqtSignal
from PyQt5.QtWidgets import QWidget

from tetris_core.game.events import Lock
from tetris_core.rules import Rules
from tetris_core.strategy.reading import is_player_file, match_strategy
from tetris_core.translation import tr
from tetris_lab.replay.record import Replay
from tetris_lab.replay.writing import replay_text
from tetris_play.commentary import speed_of
from tetris_play.contestants import Contestant
from tetris_play.match import Match, MatchSetup
from tetris_play.session import Seat
from tetris_play.versus_round import VERSUS_RULES
from tetris_ui.common.timers import Autosave, SessionClock
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient, bundled_player
from tetris_ui.profile.game_record import new_game_rules
from tetris_ui.profile.history import GameResult
from tetris_ui.profile.match_record import RoundRecord, SavedMatch, match_to_save
from tetris_ui.profile.replays import UNFINISHED, titled
from tetris_ui.profile.save_slots import Content
from tetris_ui.profile.versus_record import Result


class LiveVersus(QObject):
    changed = pyqtSignal()

    def __init__(self, view: QWidget, context: AppContext) -> None:
        super().__init__(view)
        self._view = view
        self._context = context
        self.clients = [JobClient(self, context.kernel_loader, sharing=2) for _ in range(2)]
        self.match = Match(self.clients, context.settings.handling, context.player_without_frames)
        self.match.named_players = context.players.configs
        self.clock = SessionClock(self, self.match)
        self.record = RoundRecord(self.match.boards)
        self.in_match = False
        self.counts = True  # for the user's record: not once a stand-in has played for the level
        self.fault = ""  # of an AI, if that ended the round
        self._awaits_fix = False  # the match is paused because a user's player failed
        self.names = ["", ""]
        self.seed: int | None = None  # for every match, if the user gave one
        self.options: dict[str, Any] = {}  # of the rules, likewise
        self.uses_own_ai = False  # in the user's seat, in the place of the one made for versus

        self.match.on_lock.append(self._note_help)
        self.match.on_round_begun.append(self._round_begun)
        self.match.on_round_over.append(self._round_over)
        self.clock.changed.connect(self.changed)
        self.changed.connect(Autosave(self, self._save).note_change)
        for seat, client in enumerate(self.clients):
            client.failed.connect(partial(self._ai_failed, seat))
        context.settings_changed.connect(self._apply_settings)
        context.player_changed.connect(self._follow_players)
        context.players.changed.connect(self._follow_players)
        context.kernel_loader.settled.connect(self._think_again)
        self._apply_settings()
        if saved := context.user_data.load_match():
            self._resume(saved)

    @property
    def your_seat(self) -> Seat | None:
        index = self.match.setup.your_seat
        return None if index is None else self.match.seats[index]

    @property
    def ranked_level(self) -> int | None:
        """The level that the user plays, if the match is of the kind that the record keeps."""
        setup = self.match.setup
        if setup.your_seat is None or new_game_rules(setup.rules).own_options().keys() - {"half_turns"}:
            return None
        opponent = setup.contestants[1 - setup.your_seat]
        return opponent.level_number if opponent.level else None

    def rules_named(self, name: str) -> Rules:
        """The rules that a new match has under this rule set."""
        return self._context.settings.rules_named(name, mode=VERSUS_RULES.mode, **self.options)

    def start(self, contestants: tuple[Contestant, Contestant], first_to: int) -> None:
        rules = self.rules_named(self._context.settings.versus_rules)
        self.set_hinting(False)
        self._start(MatchSetup(contestants, first_to, rules=rules))

    def rematch(self) -> None:
        match = self.match
        if self.in_match and match.can_be_left:
            ai_playing = not match.human_steers
            half_turns = self.rules_named(match.setup.rules.name).half_turns
            self._start(replace(match.setup, rules=replace(match.setup.rules, half_turns=half_turns)))
            self.let_ai_play(ai_playing)

    def proceed(self) -> None:
        if self.match.decided:
            self.rematch()
        elif self.match.over:
            self.match.next_round()
        elif self.in_match and self.match.paused:
            self.match.set_paused(False)

    def leave(self) -> None:
        """Give the match up. An unfinished round goes to the recent games, and counts for nobody."""
        if self.in_match and not self.match.over:
            self._keep_replay()
        self._context.user_data.saved_match.clear()
        self.in_match = False
        self.match.suspend()

    def toggle_pause(self) -> None:
        if self.in_match and not self.match.over:
            self.match.set_paused(not self.match.paused)

    def pause(self) -> None:
        if self.match.running:
            self.match.set_paused(True)

    def pause_human(self) -> None:
        """Pause the match if a person steers in it. Two AIs play on."""
        if self.match.human_steers:
            self.pause()

    def let_ai_play(self, playing: bool) -> None:
        seat = self.match.setup.your_seat
        if self.in_match and seat is not None:
            controller = self.match.ais[seat] if playing else self.match.humans[seat]
            self.match.hand_over(self.match.seats[seat], controller)
            if playing and not self.match.over:
                self.match.set_paused(False)

    def set_hinting(self, hinting: bool) -> None:
        self._set_seat_ai(hinting)
        self.changed.emit()

    def use_own_ai(self, own: bool) -> None:
        self.uses_own_ai = own
        self._apply_settings()
        self.changed.emit()

    def replay(self) -> Replay:
        """The round so far, from the user's seat."""
        replay = self.record.replay(self.match)
        return replay.from_the_other_seat() if self.match.setup.your_seat == 1 else replay

    def close(self) -> None:
        match = self.match
        if self.in_match and not match.decided:
            match.suspend()
            match.next_round()
            self._keep_replay(resumable=True)
        self._context.user_data.saved_match.save_and_release(self._to_save())

    def _to_save(self) -> Content | None:
        on_show = self._view.isVisibleTo(self._context.window)
        return match_to_save(self.match, self.record, self.counts, on_show) if self.in_match else None

    def _save(self) -> None:
        self._context.user_data.saved_match.save_soon(self._to_save())

    def _start(self, setup: MatchSetup) -> None:
        seed = secrets.randbelow(1 << 32) if self.seed is None else self.seed
        self.leave()
        self.match.start(replace(setup, seed=seed, rules=new_game_rules(setup.rules)))
        self._enter_match(counts=True)
        for ai in self.match.ais:
            self._context.players.add(ai.config)

    def _resume(self, saved: SavedMatch) -> None:
        self.match.restore(saved.setup, saved.winners, saved.boards, saved.dug)
        self._keep_record(saved.record)
        if saved.ai_playing and (seat := saved.setup.your_seat) is not None:
            self.match.hand_over(self.match.seats[seat], self.match.ais[seat])
        self._enter_match(saved.counts)
        for path in (each.strategy for each in saved.setup.contestants):
            if is_player_file(path) and path not in self.match.named_players:
                text = tr(
                    "In the saved match, your own AI stands in for {path} until you load it.", path=path
                )
                self._context.notice.warn(text)

    def _enter_match(self, counts: bool) -> None:
        self._set_seat_ai(self.match.hinting)  # it depends on the rules
        self.names = [self._name_of(seat) for seat in range(2)]
        self._awaits_fix = False
        self.counts = counts
        self.in_match = True
        self.changed.emit()

    def _name_of(self, seat: int) -> str:
        match = self.match
        return match.setup.contestants[seat].shown_name(match.own_ai, match.named_players)

    def _follow_players(self) -> None:
        """Seat the players as their files now are. Two AIs that a failure has stopped play on."""
        match = self.match
        before = [ai.config.strategy.code for ai in match.ais]
        self._apply_settings()
        for seat in match.follow_players():
            self.names[seat] = self._name_of(seat)
        is_new = any(ai.config.strategy.code is not code for ai, code in zip(match.ais, before, strict=True))
        if self._awaits_fix and is_new:
            self._awaits_fix = False
            if self.in_match and self._view.isVisible() and not match.human_steers:
                match.set_paused(False)
        self.changed.emit()

    def _apply_settings(self) -> None:
        settings = self._context.settings
        for human in self.match.humans:
            human.handling = settings.handling
        self.match.own_ai = self._context.player_without_frames
        self._set_seat_ai(self.match.hinting)

    def _set_seat_ai(self, hinting: bool) -> None:
        settings = self._context.settings
        seat_ai = self._context.player_without_frames
        if not self.uses_own_ai:
            seat_ai = replace(
                bundled_player(match_strategy(self.match.setup.rules)), compiled=seat_ai.compiled
            )
        self.match.set_seat_ai(seat_ai, speed_of(settings.speed), hinting)

    def _think_again(self) -> None:
        """Let newly loaded kernels choose the next move. If the match is running, it no longer counts."""
        if self.match.countdown_ms or not self.match.running:
            for ai in self.match.ais:
                ai.reset()
        elif self.in_match:
            self.counts = False

    def _note_help(self, seat: Seat, lock: Lock) -> None:
        assert seat.ai is not None
        if seat is not self.your_seat:
            self.counts = self.counts and self._context.kernel_loader.plays(seat.ai.config, seat.model.rules)
        elif seat.ai_playing:
            self.record.helped("ai")
        else:
            self.record.by_hand = True
            self.record.helped("hinted" if seat.ai.hinting else "played")

    def _round_begun(self) -> None:
        self._keep_record(RoundRecord(self.match.boards))
        self.fault = ""

    def _keep_record(self, record: RoundRecord) -> None:
        self.record = record
        for recorder, human in zip(record.recorders, self.match.humans, strict=True):
            recorder.presses = human.presses

    def _round_over(self) -> None:
        self._keep_replay()
        self._save()  # at once, so that no round is counted twice
        if self.ranked_level and self.counts and not self.fault:
            assert self.your_seat is not None
            winner = self.match.winners[-1]
            won = winner == self.match.setup.your_seat
            outcome: Result = "drawn" if winner is None else "won" if won else "lost"
            rule_set = self.match.setup.rules.name
            self._context.user_data.versus.add(self.ranked_level, self.record.category, outcome, rule_set)
            result = GameResult.of_game(self.your_seat.model, self.record, self.replay().finesse())
            result.finished = won
            self._context.user_data.history.add(result)

    def _keep_replay(self, resumable: bool = False) -> None:
        if any(board.pieces for board in self.match.boards):
            left, right = self.match.score
            setup = self.match.setup
            other = setup.contestants[0 if setup.your_seat == 1 else 1]
            opponent = (
                f"level {other.level_number}" if other.level else Path(other.strategy).stem or other.kind
            )
            title = titled(setup.rules, f"versus {opponent}, round {self.match.round_number}, {left}-{right}")
            if self.match.over and self.match.winners[-1:] == [None]:
                title += ", drawn"
            if resumable:
                title += f", {UNFINISHED}"
            self._context.user_data.replays.add(replay_text(self.replay()), title, self.record.name)

    def _ai_failed(self, seat: int, message: str) -> None:
        if self.match.ais[seat].config.strategy.code:
            self._context.players.report(tr("The AI stopped: {reason}", reason=message))
            if self.match.seats[seat].ai_playing and not self.match.over:
                self._awaits_fix = True
                self.match.suspend()
        elif seat == self.match.setup.your_seat:
            self._context.notice.warn(tr("The AI stopped: {reason}", reason=message))
            self.set_hinting(False)
            self.let_ai_play(False)
        elif not self.match.over:
            self.fault = tr("The AI stopped, and so loses the round: {reason}", reason=message)
            self.match.boards[seat].resign()
            self.match.refresh()
