"""Has the user's latest games reviewed in the background, and counts their faults for Progress.

It works only once every game in the window has stood still for a moment, and gives way when one moves.
"""

from collections.abc import Callable
from functools import partial

from PyQt5.QtCore import QObject, QTimer, pyqtSignal

from tetris_core.translation import tr
from tetris_lab.coach.goals import goal_of
from tetris_lab.coach.judging import ReviewRequest
from tetris_lab.coach.review import Review
from tetris_lab.replay.record import Replay
from tetris_play.agents.requests import CallOutcome, CallRequest
from tetris_ui.common.timers import SessionClock
from tetris_ui.context.inputs import Source, read_game
from tetris_ui.jobs.kernel_loader import KernelLoader
from tetris_ui.jobs.worker import JobClient
from tetris_ui.profile.game_record import is_unaided
from tetris_ui.profile.replays import written_at
from tetris_ui.profile.user_data import UserData

LATEST = 100  # games, of which those that are not counted yet will be
TICK_MS = 100
_STILL_TICKS = 20  # so that the pause between two races starts nothing


class FaultCounter(QObject):
    changed = pyqtSignal()  # a game has been counted, or `waiting` or `trouble` has changed

    def __init__(
        self, window: QObject, user_data: UserData, kernel_loader: KernelLoader, warn: Callable[[str], None]
    ) -> None:
        super().__init__(window)
        self._user_data = user_data
        self._warn = warn
        self._client = JobClient(self, kernel_loader)
        self._waiting: list[str] | None = None  # None: the folder has to be read again
        self._failed: set[str] = set()  # they are tried again by the next window
        self._game_ticks = SessionClock.ticks_in_play  # as last seen
        self._still_ticks = 0
        self.in_hand = ""  # the name of the replay that is being read or judged
        self.trouble = ""  # why the last review failed
        self.timer = QTimer(self)
        self.timer.timeout.connect(self._tick)
        self._client.failed.connect(self._give_up)
        user_data.replays.on_written.append(self._wake)
        self._wake()

    @property
    def waiting(self) -> list[str]:
        """The names of the replays that are still to be looked at, oldest first."""
        if self._waiting is None:
            done = self._user_data.faults.seen() | self._failed
            latest = self._user_data.replays.files_without_help()[:LATEST]
            self._waiting = [name for name in reversed(latest) if name not in done]
        return self._waiting

    def close(self) -> None:
        self.timer.blockSignals(True)

    def _wake(self) -> None:
        self._waiting = None
        self.timer.start(TICK_MS)

    def _tick(self) -> None:
        if self._game_ticks != SessionClock.ticks_in_play:
            self._game_ticks = SessionClock.ticks_in_play
            self._still_ticks = 0
            self.in_hand = ""
            self._client.cancel()
            return
        self._still_ticks += 1
        if self.in_hand or self._still_ticks < _STILL_TICKS:
            return
        if not self.waiting:
            self.timer.stop()
            return
        self.in_hand = self.waiting[0]
        source = Source(str(self._user_data.replays.folder / self.in_hand))
        self._client.call(CallRequest(partial(read_game, source)), self._was_read)

    def _was_read(self, answer: float | CallOutcome) -> None:
        if not isinstance(answer, CallOutcome):
            return
        if answer.error:
            self._warn(tr("A game could not be counted for Progress: {reason}", reason=answer.error))
            self._finish()
            return
        replay = _users_seat(answer.value)
        if replay.start.rules.game_mode.has_undo or not self._user_data.faults.is_new(replay):
            self._finish()
            return
        choice = goal_of(replay)
        self._client.ask(choice.goal.judge(replay.start.rules), ReviewRequest(replay, choice), self._judged)

    def _judged(self, answer: float | Review) -> None:
        if isinstance(answer, Review):
            self._user_data.mistakes.add(answer)
            self._user_data.faults.add(answer, written_at(self.in_hand))
            self._finish()

    def _finish(self) -> None:
        self._user_data.faults.mark_seen(self.in_hand)
        self._move_on()

    def _give_up(self, reason: str) -> None:
        self.trouble = tr("A game could not be counted for Progress: {reason}", reason=reason)
        self._failed.add(self.in_hand)
        self._move_on()

    def _move_on(self) -> None:
        self.in_hand = ""
        self._waiting = None
        self.changed.emit()


def _users_seat(replay: Replay) -> Replay:
    is_second = replay.opponent and is_unaided(replay.opponent) and not is_unaided(replay)
    return replay.from_the_other_seat() if is_second else replay
