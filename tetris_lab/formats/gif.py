"""A stretch of a game as a GIF, with a player's overlay. The command and the window make the same request.

The player decides here. The frames are drawn by the window's own board, in a child process, so that the
lab never loads Qt. The child answers a Clip with its warnings, each piece's decision with None, and one
more message with the GIF.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any, NamedTuple

from tetris_core.decision import Decision
from tetris_core.errors import InputError, SearchCancelledError, TetrisError
from tetris_core.rules import Rules
from tetris_core.system.processes import ConnectedChild
from tetris_core.translation import tr
from tetris_lab.replay.record import Replay
from tetris_play.agents.agent import Request
from tetris_play.agents.requests import CallOutcome
from tetris_play.agents.search import SearchAgent

MAX_PIECES = 500
SLOWEST = 0.1  # pieces a second
FASTEST = 10
USUAL_SPEED = 1.0
_PAINTER = "tetris_ui.app.gif_frames"


class Clip(NamedTuple):
    """What a GIF shows, and how. `clip_of` makes one."""

    replay: Replay  # from the first piece on, with the move after the last if there is one
    first: int  # the number of that piece in the whole game
    pieces: int
    speed: float
    theme: str
    colour_blind: bool


def check_stretch(first: int, last: int) -> None:
    """Refuse a stretch that no game could give. Pieces count from 1, and both ends are shown."""
    if first > last:
        raise InputError(
            tr("the first piece, {first:,}, is after the last, {last:,}", first=first, last=last)
        )
    if last - first >= MAX_PIECES:
        raise InputError(
            tr(
                "a GIF shows at most {limit:,} pieces, not {count:,}",
                limit=MAX_PIECES,
                count=last - first + 1,
            )
        )


def clip_of(
    replay: Replay, first: int, last: int, speed: float, theme: str, colour_blind: bool = False
) -> Clip:
    for number in (first, last):
        if not 1 <= number <= len(replay.moves):
            raise InputError(
                tr(
                    "the game has no piece {number:,}: it has {count:,}",
                    number=number,
                    count=len(replay.moves),
                )
            )
    check_stretch(first, last)
    if not SLOWEST <= speed <= FASTEST:
        raise InputError(
            tr("the speed must be from {low} to {high} pieces a second", low=SLOWEST, high=FASTEST)
        )
    stretch = _cut(replay, first - 1, last + 1)
    if replay.opponent:
        start = replay.opponent_moves_by(first - 1)
        stretch.opponent = _cut(replay.opponent, start, replay.opponent_moves_by(last) + 1)
    return Clip(stretch, first, last - first + 1, speed, theme, colour_blind)


def _cut(replay: Replay, start: int, stop: int) -> Replay:
    """Return the game of these moves alone, so that a long one is not copied from process to process."""
    return Replay(
        replay.game_at(start).state,
        replay.moves[start:stop],
        replay.player,
        ending=replay.ending if stop >= len(replay.moves) else "",
        fixed_queue=replay.fixed_queue and replay.fixed_queue[start:],
        turns=replay.turns,
    )


def require_painter() -> None:
    if not find_spec("PyQt5"):
        raise InputError(tr("a GIF is drawn with PyQt5; on ARM Linux, install the system's python3-pyqt5"))


@dataclass(frozen=True)
class GifRequest(Request[float | CallOutcome]):
    """Answered by the share done, again and again, and then by the GIF's bytes."""

    needs_kernels = True  # a stand-in's overlay would not be that of the player whom the caption names

    clip: Clip
    overlay: bool

    @property
    def game_rules(self) -> Rules:
        return self.clip.replay.start.rules

    def answer(self, searcher: SearchAgent) -> Iterator[float | CallOutcome]:
        painter = ConnectedChild(_PAINTER)
        try:
            warnings = _ask(painter, (self.clip, searcher.config.shown_name if self.overlay else ""))
            for index in range(self.clip.pieces):
                if searcher.cancelled:
                    raise SearchCancelledError(tr("the search was cancelled"))
                _ask(painter, self._decision(searcher, index) if self.overlay else None)
                yield (index + 1) / self.clip.pieces
            yield CallOutcome(_ask(painter, None), warnings)
        finally:
            painter.end()
            painter.connection.close()

    def _decision(self, searcher: SearchAgent, index: int) -> Decision:
        replay = self.clip.replay
        *_, decision = searcher.decisions(replay.seen(replay.game_at(index), index), timed=False)
        return replace(decision, walk=None)


def _ask(painter: ConnectedChild, message: object) -> Any:
    try:
        painter.connection.send(message)
        return painter.connection.recv()
    except (EOFError, OSError):
        status = painter.end(grace=0.5)
        raise TetrisError(
            tr("Qt could not draw the GIF: it ended with status {status}", status=status)
        ) from None
