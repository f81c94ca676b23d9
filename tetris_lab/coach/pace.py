"""The time that a player took: for each piece, for a key and for a soft drop."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import Any, NamedTuple

from tetris_core.game.movement import Key
from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_lab.replay.record import Replay

_STALL_FACTOR = 3  # times the usual piece
_LEAST_STALL = 0.5  # seconds beyond it
_LEAST_SAMPLES = 3
_SOFT_DROP_PIECES = 1.0  # its time, for a player who made too few to measure
_MOST_SOFT_DROP_PIECES = 2.0  # beyond this, the time went into finding the move


class Pace(NamedTuple):
    times: tuple[float, ...]  # the seconds from each lock's predecessor to it
    usual: float  # the median of those
    piece: float  # their mean, less the stalls: the time that one more piece would take
    key: float  # the same for a key; 0 if the keys are not known
    soft_drop: float  # what one adds to a piece
    stalls: tuple[int, ...]  # the indices of the moves that took far longer than usual

    @property
    def text(self) -> str:
        return tr(
            "A piece usually took {usual:.2f} s, and the slowest {slowest:.2f} s.",
            usual=self.usual,
            slowest=max(self.times),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "median_seconds": self.usual,
            "piece_seconds": self.piece,
            "key_seconds": self.key,
            "soft_drop_seconds": self.soft_drop,
        }


def pace_of(replay: Replay) -> Pace | None:
    """Measure the player's pace. None if the game had no clock."""
    moves = replay.moves
    clock = [round(replay.start.time_ms), *(move.time_ms for move in moves)]
    times = tuple(max(0, later - earlier) / 1000 for earlier, later in pairwise(clock))
    # In a game that was shared with an AI, only the person's pieces have keys.
    keys = {at: move.presses for at, move in enumerate(moves) if move.presses}
    own = list(keys or range(len(moves)))
    usual = median(times[at] for at in own) if own else 0.0
    if not usual:
        return None
    limit = max(_STALL_FACTOR * usual, usual + _LEAST_STALL)
    is_set_by_gravity = replay.start.rules.rule_set.frames is not None
    stalls = () if is_set_by_gravity else tuple(at for at in own if times[at] >= limit)
    steady = [at for at in own if times[at] < limit]
    piece = fmean(times[at] for at in steady)
    key = piece / fmean(len(keys[at]) for at in steady) if keys else 0.0
    dropped = [times[at] for at, presses in keys.items() if {Key.SOFT_DROP, Key.DOWN} & set(presses)]
    straight = [times[at] for at, presses in keys.items() if not {Key.SOFT_DROP, Key.DOWN} & set(presses)]
    return Pace(times, usual, piece, key, _soft_drop_seconds(dropped, straight, piece), stalls)


def _soft_drop_seconds(dropped: Sequence[float], straight: Sequence[float], piece: float) -> float:
    if min(len(dropped), len(straight)) < _LEAST_SAMPLES:
        return _SOFT_DROP_PIECES * piece
    return min(max(0.0, median(dropped) - median(straight)), _MOST_SOFT_DROP_PIECES * piece)


def time_counts(rules: Rules) -> bool:
    """Whether a slower player gets a worse result. Under NES rules, gravity sets the pace."""
    mode = rules.game_mode
    is_timed = mode.has_opponent or mode.time_limit_ms > 0 or (mode.is_race and not mode.counts_pieces)
    return is_timed and rules.rule_set.frames is None
