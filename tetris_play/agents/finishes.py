"""The end of a race: when a line of moves reaches it, and the quickest way there in a Sprint."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from tetris_core.game import bitboard
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.plain.perfect_clears import Solution
from tetris_core.rules import Rules
from tetris_core.rules.pieces import ROWS
from tetris_core.strategy.limits import MAX_DEPTH
from tetris_core.strategy.reading import load_strategy
from tetris_play.agents.agent import Request
from tetris_play.agents.config import AgentConfig, uses_kernels
from tetris_play.agents.perfect_clears import PerfectClearRequest, may_clear
from tetris_play.agents.search import SearchAgent

_CELLS_IN_A_PIECE = 4
_BEAM = 1000
_LINE_WEIGHT = 200.0


def played_out(seen: Snapshot, steps: Solution) -> tuple[Move, ...]:
    moves = []
    for step in steps:
        moves.append(seen.play(step))
        seen = moves[-1].after
    return tuple(moves)


def pieces_to_finish(start: Snapshot, line: Sequence[Move]) -> int | None:
    """Count the line's moves up to the finish. None if it does not get there, or if the game is no race."""
    mode = start.rules.game_mode
    lines = start.lines
    for pieces, move in enumerate(line, 1):
        lines += move.clear.lines
        if start.lines < mode.lines <= lines:
            return pieces
        if mode.garbage_to_dig and start.garbage_left and not move.after.garbage_left:
            return pieces
    return None


def runs_past_the_finish(start: Snapshot, line: Sequence[Move]) -> bool:
    """Whether it plays more pieces, or clears more lines, than the race has left."""
    lines = sum(move.clear.lines for move in line)
    return 0 < _lines_left(start) < lines or pieces_to_finish(start, line[:-1]) is not None


def pieces_to_fill_the_rows(seen: Snapshot) -> int:
    """Count the pieces that the gaps of the fullest rows hold. No finish of a Sprint takes fewer."""
    lines = _lines_left(seen)
    filled = [(seen.stack >> y & bitboard.FLOOR_ROW).bit_count() for y in range(ROWS)]
    gaps = seen.rules.width * lines - sum(sorted(filled, reverse=True)[:lines])
    return max(1, math.ceil(gaps / _CELLS_IN_A_PIECE))


def pieces_in_view(seen: Snapshot) -> int:
    return min(len(seen.queue), MAX_DEPTH)


def may_finish(seen: Snapshot) -> bool:
    """False outside a Sprint, or if counting cells rules out a finish with the pieces in view."""
    if seen.active is None or _lines_left(seen) <= 0:
        return False
    return pieces_to_fill_the_rows(seen) <= pieces_in_view(seen)


@cache
def finisher(pieces: int) -> AgentConfig:
    """The player that seeks a finish. The Sprint's own weights lead its beam, but a line outweighs them."""
    return AgentConfig(load_strategy("sprinter").with_weights(lines=_LINE_WEIGHT), pieces, beam=_BEAM)


def quickest_finish(searcher: SearchAgent, seen: Snapshot) -> Solution:
    """The fewest steps found that end a Sprint, if any. Exact up to three pieces, or by a perfect clear."""
    if not (may_finish(seen) and uses_kernels(searcher.config)):
        return ()
    clear = _finish_by_perfect_clear(searcher, seen)
    longest = len(clear) - 1 if clear else pieces_in_view(seen)
    for pieces in range(pieces_to_fill_the_rows(seen), longest + 1):
        if finish := _finish_by_search(searcher, seen, finisher(pieces)):
            return finish
    return clear


def _lines_left(seen: Snapshot) -> int:
    return seen.rules.game_mode.lines - seen.lines


def _up_to_the_finish(seen: Snapshot, steps: Solution) -> Solution:
    return steps[: pieces_to_finish(seen, played_out(seen, steps)) or 0]


def _finish_by_perfect_clear(searcher: SearchAgent, seen: Snapshot) -> Solution:
    """Ask the solver for a finish with no cell to spare, the kind that a beam is likeliest to drop."""
    if not may_clear(seen):
        return ()
    solutions = next(PerfectClearRequest(seen, lines=_lines_left(seen), limit=1).answer(searcher))
    return solutions[0] if solutions and len(solutions[0]) <= pieces_in_view(seen) else ()


def _finish_by_search(searcher: SearchAgent, seen: Snapshot, config: AgentConfig) -> Solution:
    ai = searcher.ai_at(config.depth)
    ai.strategy = config.strategy
    ai.beam = config.beam
    plan = ai.decide(seen).best
    return _up_to_the_finish(seen, (plan.step, *plan.follow_up)) if plan else ()


@dataclass(frozen=True)
class FinishRequest(Request[Solution]):
    """Answered once, as by `quickest_finish`."""

    snapshot: Snapshot

    @property
    def game_rules(self) -> Rules:
        return self.snapshot.rules

    def answer(self, searcher: SearchAgent) -> Iterator[Solution]:
        yield quickest_finish(searcher, self.snapshot)
