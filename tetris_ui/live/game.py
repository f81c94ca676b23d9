"""The game of the Play screen: a session of one seat, with its record and what the user can ask of it."""

from dataclasses import replace
from functools import partial

from PyQt5.QtCore import QObject, pyqtSignal

from tetris_core.game.events import Ending, Lock
from tetris_core.game.prng import GYM_SEEDS, register_state
from tetris_core.plain.perfect_clears import Solution
from tetris_core.rules import Rules, make_rules
from tetris_core.translation import tr
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.commentary import Commentary, Moment
from tetris_play.controllers.ai import STEP, AIController
from tetris_play.controllers.clear_finder import ClearFinder, Following
from tetris_play.controllers.controller import Controller
from tetris_play.controllers.human import HumanController
from tetris_play.match import COUNTDOWN_MS
from tetris_play.session import Seat, Session
from tetris_ui.common.timers import Autosave, SessionClock
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient, default_player
from tetris_ui.live.advice import as_advised, marks_clears, modes_ai, plans_followed
from tetris_ui.profile.game_record import HUMAN, RECORDED_MOVES, GameRecord, new_game_rules
from tetris_ui.profile.scores import Score
from tetris_ui.profile.settings import Settings

RESTART_COUNTDOWN_MS = 1000
_TURBO_MOVES_SAVED = 256  # making text of the whole recording would hold the GIL for most of a tick
_CLEAR_MARK = "the mark of a perfect clear"  # in the place of an AI's name, as a replay stores it


class LiveGame(QObject):
    started_over = pyqtSignal()  # another game has begun, or a move has been taken back
    attention_asked = pyqtSignal()  # a game has begun, or is to be watched
    practice_offered = pyqtSignal(
        object, object
    )  # a game of Practice, for Position: its Replay and its state

    def __init__(self, context: AppContext, model: BoardData | None, seed: int | None) -> None:
        """Play the model's game, or without one resume the game that was left unfinished."""
        super().__init__(context)
        settings = context.settings
        saved = None if model else context.user_data.load_game()
        self._context = context
        self._seed = seed
        # The user's choice for the next game, if it may have been made during this one.
        self._half_turns: bool | None = None
        if saved and settings.rules_named(saved.model.rules.name).half_turns:
            self._half_turns = True
        self._pace = Settings.speed  # the last speed other than STEP, at which a waiting AI resumes
        self.record = saved or GameRecord(model or BoardData(settings.rules))
        if saved or not self.record.model.rules.rule_set.frames:  # only a new choice of NES brings its AI
            context.play_rules = self.record.model.rules
        context.set_play_rules(self.record.model.rules)
        self.high_score_place: int | None = None
        self.client = JobClient(self, context.kernel_loader)
        self._clear_client = JobClient(self, context.kernel_loader)
        self.clears = ClearFinder(self._clear_client)
        self._marks_clears = False
        self.uses_modes_ai = False
        self.player_failed = False  # the user's own code, when it was last asked
        self.awaits_fix = False  # a person has the game only because the user's player failed
        self.best_splits: dict[int, int] = {}
        self.human = HumanController(settings.handling)
        self.ai = AIController(self.client, context.settings.player)
        self.seat = Seat(self.record.model, self.human, self.ai)
        self.session = Session(self.seat)
        self.commentary = Commentary(self.session, self.ai, as_played=partial(as_advised, self.ai))
        self.revisited: Moment | None = None  # shown in the place of the game, which is paused meanwhile
        self.session.on_change.append(self._look_for_clear)  # before the clock, which has the game drawn
        self.session.on_change.append(self._comment)
        self.clock = SessionClock(self, self.session)
        self.changed = self.clock.changed

        self.session.on_lock.append(self._note_lock)
        self.session.on_end.append(self._archive)
        self.changed.connect(Autosave(self, self._save).note_change)
        self.client.failed.connect(self._ai_failed)
        self.ai.on_advice.append(self._forget_failure)
        self.clears.on_answer.append(self.session.refresh)
        self._clear_client.failed.connect(self._solver_failed)
        context.kernel_loader.settled.connect(self._kernels_settled)
        context.settings_changed.connect(self._apply_settings)
        context.player_changed.connect(self._try_again)
        context.half_turns_chosen.connect(self._choose_half_turns)
        context.game_offered.connect(self._play_from)
        context.watching_asked.connect(self._watch)
        self._attach_record()
        self._apply_settings()
        if saved:
            self.session.set_paused(True)
        else:
            self._await_start(COUNTDOWN_MS)
            self.session.refresh()

    @property
    def model(self) -> BoardData:
        return self.seat.model

    def is_new_best(self) -> bool:
        """Whether the game has ended at the top of a table of high scores that already had one."""
        if self.high_score_place != 1:
            return False
        table = Score.of(self.model, self.record).table
        return sum(score.table == table for score in self._context.user_data.scores.all()) > 1

    @property
    def marked_clear(self) -> Solution:
        """The perfect clear that the player is to be told of."""
        return self.clears.solution if self._marks_clears else ()

    @property
    def seed_text(self) -> str:
        """What to type into New game for the same pieces. Empty for a game from a position."""
        model = self.model
        if self.record.position:
            return ""
        return (
            f"{register_state(model.seed) % GYM_SEEDS.stop:06X}"
            if model.rules.randomizer.has_register
            else str(model.seed)
        )

    @property
    def next_rules(self) -> Rules:
        """The rules of another game like this one."""
        rules = new_game_rules(self.model.rules)
        return rules if self._half_turns is None else replace(rules, half_turns=self._half_turns)

    def new_game(self, rules: Rules, seed: int | None = None) -> None:
        """Start a game. Practice starts in the Position view, and leaves the game here as it is."""
        if rules.game_mode.has_undo:
            self._offer_practice(GameRecord(BoardData(rules, seed)))
            return
        self._seed = seed
        self._context.change_settings(rules=rules)
        self._begin(GameRecord(BoardData(rules, seed)), COUNTDOWN_MS)
        self.attention_asked.emit()

    def hand_over_practice(self) -> None:
        """If the game is one of Practice, move it to the Position view, and start a marathon here."""
        record = self.record
        if record.model.rules.game_mode.has_undo:
            self.new_game(make_rules(self.next_rules, mode=Rules.mode))
            self._offer_practice(record)

    def restart(self) -> None:
        self._begin(self._fresh_record(self._seed), RESTART_COUNTDOWN_MS)
        self.attention_asked.emit()
        if self.session.countdown_ms:  # whoever restarts a race is ready
            self.session.stop_waiting()

    def toggle_pause(self) -> None:
        self.session.set_paused(not self.session.paused)

    def start_or_pause(self) -> None:
        if self.session.over:
            self.restart()
        elif self.session.awaits_key and self.session.running:
            self.session.stop_waiting()
        else:
            self.toggle_pause()

    def pause_human(self) -> None:
        """Pause a person's game, as their attention has left it. The AI plays on."""
        if self.awaits_fix:  # no pause, which would hold up the mended player
            self.session.awaits_key = True
            self.human.release_all()
        elif not (self.seat.ai_playing or self.session.awaits_key):
            self.session.set_paused(True)

    @property
    def ai_waiting(self) -> bool:
        """Whether the AI has the game, but is paused, or waits for a step or at a highlight."""
        waits = self.session.paused or self.ai.speed == STEP or self.commentary.awaits_watcher
        return self.seat.ai_playing and waits and not self.session.over

    def look_back(self, moment: Moment) -> None:
        """Show an earlier move. The game is only paused, and whatever ends the pause returns to it."""
        self.revisited = moment
        self.session.set_paused(True)

    def go_on(self) -> None:
        """Return from an earlier move, or else let the AI play the move at which it has stopped."""
        if not self.revisited:
            self.commentary.go_on()
        self.session.set_paused(False)

    def let_ai_play(self, playing: bool) -> None:
        self.revisited = None
        self.commentary.go_on()
        if playing and self.ai.speed == STEP:
            self._context.change_settings(speed=self._pace)
        self._hand_over(self.ai if playing else self.human)
        if playing:
            self.session.set_paused(False)

    def toggle_ai(self) -> None:
        self.let_ai_play(not self.seat.ai_playing)

    def step(self) -> None:
        self._context.change_settings(speed=STEP)
        self._hand_over(self.ai)
        self.session.set_paused(False)
        self.ai.step()

    @property
    def may_rewind(self) -> bool:
        """Whether undo is allowed: not in a game that a person plays for a high score."""
        return not self.record.ranked or self.record.category == "ai"

    @property
    def can_step_back(self) -> bool:
        return self.may_rewind and self.model.pieces > self.record.first_piece

    def step_back(self) -> None:
        """Go back to where the last piece spawned. If the AI is playing, it waits there."""
        if self.can_step_back:
            if self.model.hold_spent:
                self.record.recorder.undo()  # this takes back only the hold
            self.record.recorder.undo()
            self._rewound()

    def undo(self) -> None:
        """Take back a piece, or a person's hold, which is a step of its own."""
        if not self.may_rewind:
            self._refuse_to_rewind()
        elif self.seat.ai_playing:
            self.step_back()
        elif self.record.recorder.undo():
            self._rewound()

    def redo(self) -> None:
        if not self.may_rewind:
            self._refuse_to_rewind()
        elif self.record.recorder.redo():
            self._rewound()

    def _save(self) -> None:
        moves = _TURBO_MOVES_SAVED if self.ai.in_turbo and self.session.running else RECORDED_MOVES
        self._context.user_data.saved_game.save_soon(self.record.to_save(moves))

    def _fresh_record(self, seed: int | None) -> GameRecord:
        """The record of a game like this one, at its start."""
        if position := self.record.position:
            rules = replace(position.rules, half_turns=self.next_rules.half_turns)
            return GameRecord.from_position(BoardData.from_state(position.copy(rules=rules)))
        return GameRecord(BoardData(self.next_rules, seed))

    def _choose_half_turns(self, allowed: bool) -> None:
        """Allow or forbid them at once if the game has yet to start. A game under way keeps its rules."""
        if self.model.rules.rule_set.frames:  # which never has them
            return
        self._half_turns = allowed
        if allowed == self.model.rules.half_turns:
            return
        if self.session.awaits_key and not self.awaits_fix:
            self._begin(self._fresh_record(self.model.seed), COUNTDOWN_MS)
        else:
            self._context.notice.inform(tr("A game keeps its rules, so half turns change from the next one."))

    def _begin(self, record: GameRecord, countdown_ms: int = 0) -> None:
        self._context.user_data.archive(self.record)
        self.record = record
        self._half_turns = None
        self.revisited = None
        self.high_score_place = None
        self._context.kernel_loader.prepare(self._context.settings.player, record.model.rules)
        self.seat.sit_at(record.model)  # so that no advice for the old game is asked for again
        self._attach_record()
        self._context.set_play_rules(record.model.rules)
        self._choose_advice()
        self.session.begin(record.model)
        self._await_start(countdown_ms)
        self.session.refresh()
        self.started_over.emit()

    def _attach_record(self) -> None:
        self.record.recorder.presses = self.human.presses
        self.clears.reset()
        self.best_splits = self._context.user_data.history.best_splits(self.model.rules)

    def _await_start(self, countdown_ms: int) -> None:
        """Have a person's game wait for their first key, and a race then count down."""
        if not self.seat.ai_playing:
            self.session.awaits_key = True
            self.session.countdown_ms = countdown_ms if self.model.rules.game_mode.is_race else 0

    def _hand_over(self, controller: Controller) -> None:
        self.awaits_fix = False
        if controller is not self.seat.controller:
            self.seat.hand_to(controller)
            self.session.awaits_key = False
            self.session.countdown_ms = 0
            self._choose_advice()
            self.session.refresh()

    def _play_from(self, model: BoardData) -> None:
        self.let_ai_play(False)
        self._begin(GameRecord.from_position(model))
        self.attention_asked.emit()

    def _offer_practice(self, record: GameRecord) -> None:
        self.practice_offered.emit(record.replay(), record.model.state)

    def _watch(self) -> None:
        if self.session.over:
            self.restart()
        self.attention_asked.emit()
        self.let_ai_play(True)

    def _refuse_to_rewind(self) -> None:
        self._context.notice.inform(
            tr("A game that you play for a high score has no undo. Try Practice, from Game → New game.")
        )

    def _rewound(self) -> None:
        self.record.ranked = False
        if self.record.archived:  # its replay stays as it ended, and what follows is another game
            self.record.archived = False
            self.record.rename()
        self.high_score_place = None
        if self.model.rules.game_mode.time_limit_ms:  # or a game whose time is up would end again at once
            replay = self.record.replay()
            self.model.time_ms = replay.moves[-1].time_ms if replay.moves else replay.start.time_ms
        self.record.recount()
        self.revisited = None
        self.commentary.rewind()
        self.started_over.emit()
        self.clears.reset()
        self.human.reset()
        self.ai.reset()
        if self.seat.ai_playing:
            self._context.change_settings(speed=STEP)
        self.session.refresh()

    def note_advice(self) -> None:
        """Count the game as hinted, since the player has seen what the AI would do."""
        self.record.helped("hinted", self._ai_name())

    def _ai_name(self) -> str:
        return self._context.kernel_loader.player_for(self.ai.config, self.model.rules).name

    def _kernels_settled(self) -> None:
        if self._context.kernel_loader.plays(self.ai.config, self.model.rules):
            self.ai.think_again()  # the advice on show may be a stand-in's
        self._apply_settings()

    def _apply_settings(self) -> None:
        settings = self._context.settings
        self.human.handling = settings.handling
        self.commentary.set_pace(settings.speed)
        if settings.speed != STEP:
            self._pace = settings.speed
        self.ai.set_hinting(settings.hint)
        self._choose_advice()
        self.session.refresh()

    def _choose_advice(self) -> None:
        """Set who advises or plays, and which perfect clears and finishes are marked or followed."""
        settings = self._context.settings
        ai = self.ai
        config = modes_ai(settings, self.model.rules, self.seat.ai_playing)
        self.uses_modes_ai = config is not None
        if config is None or config != ai.config:
            ai.set_config(config or settings.player)
        self._marks_clears = marks_clears(settings, self.record, self.seat.ai_playing)
        following = plans_followed(settings, self.model.rules, ai.config, self.uses_modes_ai)
        if not ai.wanted:
            following = Following()
        if following != self.clears.following:
            ai.reset()
        is_needed = (self._marks_clears or any(following)) and not ai.in_turbo
        solver = self._ready_solver() if is_needed else None
        self.clears.set_config(solver, following)
        ai.set_clears(self.clears if any(following) and solver else None)

    def _ready_solver(self) -> AgentConfig | None:
        """Who looks for perfect clears. None until the kernels are loaded, to spare the plain search."""
        loader = self._context.kernel_loader
        solver = default_player(compiled=loader.will_play(self._context.settings.player))
        return solver if loader.plays(solver, self.model.rules) or not solver.compiled else None

    def _look_for_clear(self) -> None:
        self.clears.follow(self.model)
        if self.marked_clear and self.record.category == "played":
            self.record.helped("hinted", _CLEAR_MARK)

    def _comment(self) -> None:
        self.commentary.follow()
        if not self.session.paused:
            self.revisited = None

    def _note_lock(self, seat: Seat, lock: Lock) -> None:
        self.record.count(lock)
        self.record.note_player(self._ai_name() if seat.ai_playing else HUMAN)
        if seat.ai_playing:
            self.record.helped("ai", self._ai_name())
        elif self.ai.decision:
            self.note_advice()

    def _archive(self, seat: Seat, ending: Ending) -> None:
        self.high_score_place = self._context.user_data.archive(self.record)

    def _solver_failed(self, message: str) -> None:
        self._context.notice.warn(tr("The search for a perfect clear stopped: {reason}", reason=message))
        self.clears.give_up()

    def _ai_failed(self, message: str) -> None:
        trouble = tr("The AI stopped: {reason}", reason=message)
        if not self.ai.config.strategy.code:
            self._context.notice.warn(trouble)
            self._context.change_settings(hint=False)
            self.let_ai_play(False)
            return
        self._context.players.report(trouble)
        self.player_failed = True
        if self.seat.ai_playing:
            self.let_ai_play(False)
            self.awaits_fix = self.session.awaits_key = True
        self.session.refresh()

    def _forget_failure(self) -> None:
        self.player_failed = False

    def _try_again(self) -> None:
        self._forget_failure()
        if self.awaits_fix:
            self._hand_over(self.ai)
