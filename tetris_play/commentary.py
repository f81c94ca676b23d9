"""Which decision the words beside a live game are about, so that they change no faster than they are read.

While the game stands, or a person steers, they are about the move in hand. While the AI plays on, they hold
one decision for as long as its text needs, and then take up an interesting one. At the paces LINGER and WAIT
the AI stops there, so that the new words are about the move on the board.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Final, Literal

from tetris_core.decision import Decision
from tetris_core.explain.look_ahead import Interest, LookAhead, first_rival, interest_of
from tetris_core.translation import join_sentences, tr
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.controllers.ai import REAL_TIME, STEP, AIController
from tetris_play.session import Session

LINGER: Final = "linger"  # stops at an interesting move for as long as its first sentence takes to read
WAIT: Final = "wait"  # stops at each interesting move until `go_on`
Pace = float | Literal["linger", "wait"]  # a number is a steady speed, in pieces a second

STAR = "★"  # marks a move at which the search overruled the greedy choice
KEPT = 5  # of those moves
GLANCE_MS = 1000  # to find what a text speaks of on the board
_MS_A_LETTER = 40  # about 250 words a minute
_SPEED_BETWEEN_STOPS = REAL_TIME
_LEAST_RUN_MS = 4000  # between two lingerings, so that it stays a game
_PATIENCE_MS = 5000  # for an interesting move, after which any will do


def speed_of(pace: Pace) -> float:
    """The pieces a second at which the AI moves."""
    return _SPEED_BETWEEN_STOPS if isinstance(pace, str) else pace


def reading_ms(text: str) -> float:
    """How long a text takes to read. A Chinese character takes as long as three letters, as in UTF-8."""
    return GLANCE_MS + _MS_A_LETTER * len(text.encode())


@dataclass(eq=False)
class Moment:
    """A final decision that has a move, and the game as it stood."""

    decision: Decision  # as it is shown, with the move that is played first
    searched: Decision  # as the AI ranked it
    config: AgentConfig  # whose decision it is
    game: BoardData  # a copy
    by_search: bool  # False if the move played is a perfect clear's, or a low level's slip

    @property
    def number(self) -> int:
        """Which piece of the game it is, from 1."""
        return self.game.pieces + 1

    def when(self, is_earlier: bool) -> str:
        """Which move this is, for a reader who sees the game beside it."""
        if is_earlier:
            return tr("Earlier: piece {number:,}", number=self.number)
        return tr("Now: piece {number:,}", number=self.number)

    @cached_property
    def look_ahead(self) -> LookAhead | None:
        """The greedy move and why it lost, if the search overruled it."""
        found = self.decision.look_ahead if self.by_search else None
        return found if found and found.overruled else None

    @cached_property
    def interest(self) -> Interest | None:
        moves = self.decision.candidates
        return interest_of(moves if self.by_search else moves[:1], self.look_ahead)

    @property
    def rival(self) -> int:
        """The index of the overruled greedy move, or else 0."""
        return self.look_ahead.reason.rank - 1 if self.look_ahead and self.look_ahead.reason else 0

    @property
    def title(self) -> str:
        """What is special about it, in a few words. Empty for an obvious move."""
        if not self.look_ahead:
            return self.interest.title if self.interest else ""
        is_plain = self.interest in (None, Interest.CLOSE_CALL, Interest.OVERRULED)
        if is_plain and not self.decision.snapshot.previews:
            return f"{STAR} {tr('Guessing ahead changed it')}"
        if (
            self.interest and self.interest != Interest.CLOSE_CALL
        ):  # which may be with another move than its rival
            return f"{STAR} {self.interest.title}"
        return f"{STAR} {tr('Looking ahead changed it')}"

    @property
    def summary(self) -> str:
        return self.decision.candidates[0].summary

    @property
    def text(self) -> str:
        """What the move does, and why its rival is worse."""
        moves = self.decision.candidates
        if not (moves[1:] and self.by_search):
            return join_sentences((self.summary, self.decision.adjustment))
        rival = moves[self.rival or first_rival(moves, self.decision.escaping)]
        preface = self.look_ahead.first_sight if self.look_ahead else ""
        reason = self.decision.reason(rival).plain
        return join_sentences((self.summary, self.decision.adjustment, preface, reason))


class Commentary:
    """Its clock is the time that the session has given the AI. Call `follow` after each change."""

    def __init__(
        self,
        session: Session,
        ai: AIController,
        text_of: Callable[[Moment], str] = lambda moment: moment.text,
        as_played: Callable[[Decision], Decision] = lambda decision: decision,
    ) -> None:
        """`text_of` gives the words that are shown. `as_played` puts first a move that a plan dictates."""
        self._session = session
        self._ai = ai
        self._text_of = text_of
        self._as_played = as_played
        self.stops: str = ""  # LINGER, WAIT, or none
        self.overruled: deque[Moment] = deque(maxlen=KEPT)  # moves that have been played, the latest last
        self._model = ai.model
        self._config = ai.config
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.in_hand: Moment | None = None
        self.told: Moment | None = None  # what the words are about
        self._source: Decision | None = None
        self._missed: Moment | None = None  # the latest interesting move since the one told of
        self._stopped_at = 0  # the number of a piece
        self._passed = 0  # likewise
        self._told_at_ms = 0.0
        self._hold_ms: float | None = None  # None until it is needed, as a hint never needs it
        self._linger_ends_ms = -math.inf

    @property
    def plays_on(self) -> bool:
        """Whether the AI has the game, and time runs. It may have stopped at an interesting move."""
        return self._session.running and self._ai.steering and self._ai.speed != STEP

    @property
    def is_earlier(self) -> bool:
        """Whether the move that is told of has been played."""
        return bool(self.told and self.told.number != self._number)

    @property
    def awaits_watcher(self) -> bool:
        return self._ai.waiting and self.stops == WAIT

    def set_pace(self, pace: Pace) -> None:
        stops = pace if isinstance(pace, str) else ""
        if stops != self.stops:
            self.stops = stops
            self._stopped_at = 0
        self._ai.set_speed(speed_of(pace))

    def go_on(self) -> None:
        """Play the move in hand without stopping at it."""
        self._stopped_at = 0
        self._passed = self._number

    def rewind(self) -> None:
        """Forget the moves that have been taken back."""
        self.overruled = deque((each for each in self.overruled if each.number < self._number), KEPT)
        self._start_afresh()

    def follow(self) -> None:
        ai = self._ai
        if ai.model is not self._model:
            self._model = ai.model
            self.overruled.clear()
            self._start_afresh()
        if ai.config is not self._config or ai.in_turbo:  # what has been told is no longer how it plays
            self._config = ai.config
            self.told = self._missed = None
        is_new = self._take_decision()
        if not self.plays_on:
            self._tell(self.in_hand)
        elif is_new and self.in_hand:
            self._consider(self.in_hand)
        is_over = self.stops == LINGER and ai.elapsed_ms >= self._linger_ends_ms
        ai.waiting = ai.steering and self._stopped_at == self._number and not is_over

    @property
    def _number(self) -> int:
        return self._model.pieces + 1

    def _take_decision(self) -> bool:
        """Bring `in_hand` up to date, and say whether it has changed."""
        decision = self._ai.decision
        if not (decision and decision.final and decision.best):
            decision = None
        if decision is self._source:
            return False
        last = self.in_hand
        if last and last.number < self._number and last.look_ahead:
            self.overruled.append(last)
        self._source = decision
        self.in_hand = None
        if decision:
            shown = self._as_played(decision)
            self.in_hand = Moment(
                shown, decision, self._config, self._model.copy(), self._ai.move is shown.best
            )
        return True

    def _tell(self, moment: Moment | None) -> None:
        self._missed = None
        if moment is not self.told:
            self.told = moment
            self._told_at_ms = self._ai.elapsed_ms
            self._hold_ms = None

    def _consider(self, moment: Moment) -> None:
        """Choose between the words on show and a decision that has just come."""
        told = self.told
        if self.stops == WAIT and self._is_worth_a_stop(moment):
            self._stop_at(moment)
        elif told is None or told.number == moment.number:  # second thoughts must not contradict the board
            self._tell(moment)
        elif self.stops == LINGER:
            if self._has_been_read(told, 0 if self._is_worth_a_stop(moment) else _PATIENCE_MS):
                self._stop_at(moment)
                linger_ms = reading_ms(moment.summary)
                self._linger_ends_ms = self._ai.elapsed_ms + linger_ms
                self._hold_ms = max(linger_ms + _LEAST_RUN_MS, reading_ms(self._text_of(moment)))
        elif self.stops == WAIT:
            if self._has_been_read(told, _PATIENCE_MS):  # a simple player's highlights are few
                self._tell(moment)
        else:
            if moment.interest:
                self._missed = moment
            if self._has_been_read(told):
                self._tell(self._missed or moment)

    def _has_been_read(self, told: Moment, spare_ms: float = 0) -> bool:
        if self._hold_ms is None:
            self._hold_ms = reading_ms(self._text_of(told))
        return self._ai.elapsed_ms >= self._told_at_ms + self._hold_ms + spare_ms

    def _is_worth_a_stop(self, moment: Moment) -> bool:
        """A high stack stays high for many moves, and is worth one stop."""
        was_in_danger = self.told is not None and self.told.interest == Interest.DANGER
        is_old_news = was_in_danger and moment.interest == Interest.DANGER
        return moment.interest is not None and moment.number != self._passed and not is_old_news

    def _stop_at(self, moment: Moment) -> None:
        self._tell(moment)
        self._stopped_at = moment.number
