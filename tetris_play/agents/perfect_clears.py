"""Perfect clears: every solution for the pieces in view, or the share of a pattern's queues that have one."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import compress, islice
from typing import Any, NamedTuple

from tetris_core.errors import InputError, TetrisError, whole_number
from tetris_core.game import bitboard
from tetris_core.game.patterns import Pattern, parse_patterns
from tetris_core.game.snapshot import Snapshot
from tetris_core.plain.perfect_clears import (
    MAX_LINES,
    Cancelled,
    PlainSolver,
    Solution,
    Tiling,
    check_cancelled,
    clear_heights,
    has_open_sky,
    pieces_needed,
    tiles_of,
    walls_allow,
)
from tetris_core.rules import Rules, require_standard_width
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.rules.rotation import SRS
from tetris_core.translation import tr, translatable
from tetris_kernels.availability import kernels_installed
from tetris_kernels.host.warm_up import ONE_QUEUE_MODULES, PERFECT_CLEAR_MODULES, compile_kernels
from tetris_kernels.specialization import Specialization, kernels_for, specialization_for
from tetris_play.agents.agent import Request
from tetris_play.agents.queues import queue_texts, repeats
from tetris_play.agents.search import SearchAgent

_SOLVER = translatable("the perfect-clear solver")
PROGRESS_SECONDS = 0.1
_REPEAT = 2  # the verdict on a queue that an earlier pattern has made too
_IS_FAILURE = b"\1".ljust(256, b"\0")  # by verdict, for bytes.translate


class SolverOptions(NamedTuple):
    """The keyword arguments that this module's searches take."""

    hold: bool = True
    compiled: bool = True
    cancelled: Cancelled = lambda: False


@cache
def _compiling(specialization: Specialization, modules: tuple[str, ...]) -> threading.Thread:
    """Return the thread that waits for the compiler. It outlives a request that is cancelled."""

    def wait() -> None:
        with suppress(TetrisError):  # loading then compiles in this process, and says what is wrong
            compile_kernels(None, modules, specialization)

    thread = threading.Thread(target=wait, daemon=True)
    thread.start()
    return thread


def compiled_solver(
    rules: Rules, options: SolverOptions, modules: tuple[str, ...] = PERFECT_CLEAR_MODULES
) -> Any:
    """Return the kernels' solver for these rules, or None. Its first use waits for the compiler.

    It knows no kick that enters its six rows from higher up than those of SRS do.
    """
    is_supported = rules.rule_set.rotation.tallest_kick <= SRS.tallest_kick
    if not (options.compiled and is_supported and kernels_installed()):
        return None
    compiling = _compiling(specialization_for(rules), modules)
    while compiling.is_alive():
        check_cancelled(options.cancelled)
        compiling.join(PROGRESS_SECONDS)
    return kernels_for(rules, "host.perfect_clears")


def playable_pieces(seen: Snapshot, hold: bool = True) -> int:
    """Count the pieces that can be played. The held one can be swapped for the first out of view."""
    if seen.hold and hold and seen.rules.rule_set.has_hold:
        return len(seen.queue) + 1
    return len(seen.queue)


def _heights_in_view(seen: Snapshot, lines: int | None, hold: bool) -> list[int]:
    if seen.active is None:
        return []
    heights = clear_heights(seen.stack, playable_pieces(seen, hold), min(MAX_LINES, seen.rules.height))
    return [height for height in heights if lines in (None, height) and walls_allow(seen.stack, height)]


def may_clear(seen: Snapshot) -> bool:
    """Whether the solver is worth asking. Counting cells rules out most boards, in microseconds."""
    return seen.rules.width == STANDARD_WIDTH and bool(_heights_in_view(seen, None, hold=True))


def checked_heights(stack: int, pieces: int, lines: int | None, rules: Rules) -> list[int]:
    """Return the numbers of lines worth trying. If there is none, an InputError says why."""
    require_standard_width(rules, tr(_SOLVER))
    highest = min(MAX_LINES, rules.height)
    if lines is not None:
        highest = whole_number("lines", lines, 1, highest)
    rows = bitboard.stack_height(stack)
    if rows > highest:
        raise InputError(
            tr("the stack is {rows} rows tall, too tall to clear in {lines} lines", rows=rows, lines=highest)
        )
    if stack.bit_count() % 2:
        raise InputError(
            tr(
                "the board has an odd number of filled cells ({filled}), so no pieces can ever empty it",
                filled=stack.bit_count(),
            )
        )
    empty = STANDARD_WIDTH * highest - stack.bit_count()
    heights = [height for height in clear_heights(stack, empty, highest) if lines in (None, height)]
    if not heights:
        raise InputError(
            tr(
                "the lowest {lines} rows have {empty} empty cells, which pieces of four cells cannot fill",
                lines=highest,
                empty=empty,
            )
        )
    if pieces_needed(stack, heights[0]) > pieces:
        raise InputError(
            tr(
                "a {lines}-line perfect clear here takes {needed} pieces, and the queue has {pieces}",
                lines=heights[0],
                needed=pieces_needed(stack, heights[0]),
                pieces=pieces,
            )
        )
    return [height for height in heights if pieces_needed(stack, height) <= pieces]


def find_perfect_clears(
    seen: Snapshot, lines: int | None = None, limit: int | None = None, **options: Any
) -> list[Solution]:
    """The perfect clears of the pieces in view, fewest pieces first, and at most `limit` of them.

    Solutions that put the same pieces in the same cells count once, whatever their order.
    """
    news = search_perfect_clears(seen, lines, **options)
    return list(islice((each for each in news if isinstance(each, tuple)), limit))


def search_perfect_clears(
    seen: Snapshot, lines: int | None = None, **given: Any
) -> Iterator[Solution | float]:
    """The same solutions as they are found, and now and then roughly how much of a height is done."""
    require_standard_width(seen.rules, tr(_SOLVER))
    options = SolverOptions(**given)
    for height in _heights_in_view(seen, lines, options.hold):
        if kernels := compiled_solver(seen.rules, options, ONE_QUEUE_MODULES):
            yield from kernels.solutions(seen, height, options.hold, options.cancelled)
        else:
            yield from PlainSolver(options.hold, options.cancelled).solutions(seen, height)


class PatternResult(NamedTuple):
    """How far a pattern has been solved. The figures are complete once `final` is true."""

    patterns: tuple[Pattern, ...]
    lines: tuple[int, ...]  # the heights tried: a queue is solved if any of them works
    progress: float  # from 0 to 1
    verdicts: bytes = b""  # for each queue in the patterns' order: 1 if solved, 0 if not, or _REPEAT

    @property
    def final(self) -> bool:
        return bool(self.verdicts)

    @property
    def queues(self) -> int:
        return sum(pattern.size for pattern in self.patterns) - self.verdicts.count(_REPEAT)

    @property
    def solved(self) -> int:
        return self.verdicts.count(1)

    @property
    def share(self) -> float:
        return self.solved / self.queues

    def failing(self, limit: int | None = None) -> list[str]:
        """Return the queues that have no perfect clear, as letters."""
        fails = self.verdicts.translate(_IS_FAILURE).rstrip(b"\0")
        return list(islice(compress(queue_texts(self.patterns), fails), limit))


def start_on(stack: int, rules: Rules) -> Snapshot:
    """Return the position in which a pattern's queues begin. Any piece will do, to show where they spawn."""
    return Snapshot(rules, stack, None, ()).dealt(Piece.T)


def solve_pattern(
    stack: int, pattern: str, rules: Rules, lines: int | None = None, **given: Any
) -> Iterator[PatternResult]:
    """Yield progress now and then, and last the final result. Hold starts empty."""
    options = SolverOptions(**given)
    patterns = parse_patterns(pattern)
    heights = tuple(checked_heights(stack, patterns[0].length, lines, rules))
    start = start_on(stack, rules)
    total = sum(each.size for each in patterns)
    verdicts = bytearray()
    reported = time.monotonic()
    for each in patterns:
        check_cancelled(options.cancelled)
        own = bytearray(each.size)
        for done, height in enumerate(heights):
            for share in _judge(start, each, height, options, own):
                if time.monotonic() - reported >= PROGRESS_SECONDS:
                    reported = time.monotonic()
                    judged = len(verdicts) + len(own) * (done + share) / len(heights)
                    yield PatternResult(patterns, heights, judged / total)
        verdicts += own
    for number in repeats(patterns, options.cancelled):
        verdicts[number] = _REPEAT
    yield PatternResult(patterns, heights, 1.0, bytes(verdicts))


def _judge(
    start: Snapshot, pattern: Pattern, lines: int, options: SolverOptions, verdicts: bytearray
) -> Iterator[float]:
    """Set the verdict of each solved queue to 1, and yield the share that is done now and then."""
    if not walls_allow(start.stack, lines):
        return
    kernels = compiled_solver(start.rules, options)
    if kernels and has_open_sky(start, lines):
        yield from kernels.judge_pattern(start, pattern, lines, options.hold, options.cancelled, verdicts)
        return
    solver = PlainSolver(options.hold, options.cancelled)
    for number, queue in enumerate(pattern.queues()):
        seen = start._replace(queue=queue, active=start.spawned(queue[0]))
        if not verdicts[number] and next(solver.solutions(seen, lines), None):
            verdicts[number] = 1
        yield number / len(verdicts)


def options_for(searcher: SearchAgent, hold: bool) -> dict[str, Any]:
    return SolverOptions(hold, searcher.config.compiled, lambda: searcher.cancelled)._asdict()


@dataclass(frozen=True)
class PerfectClearRequest(Request[list[Solution]]):
    """Answered once, as by `find_perfect_clears`."""

    snapshot: Snapshot
    lines: int | None = None
    limit: int | None = None
    hold: bool = True
    first: Tiling = frozenset()  # a solution to put before the others

    def answer(self, searcher: SearchAgent) -> Iterator[list[Solution]]:
        found = find_perfect_clears(self.snapshot, self.lines, self.limit, **options_for(searcher, self.hold))
        for place, solution in enumerate(found):
            if len(solution) == len(self.first) and self.first == set(
                tiles_of(self.snapshot.stack, solution)
            ):
                found.insert(0, found.pop(place))
                break
        yield found


@dataclass(frozen=True)
class PatternRequest(Request[PatternResult]):
    """Answered as by `solve_pattern`. Making one refuses a pattern or a board that cannot work."""

    stack: int
    pattern: str
    rules: Rules
    lines: int | None = None
    hold: bool = True

    def __post_init__(self) -> None:
        checked_heights(self.stack, parse_patterns(self.pattern)[0].length, self.lines, self.rules)

    def answer(self, searcher: SearchAgent) -> Iterator[PatternResult]:
        options = options_for(searcher, self.hold)
        return solve_pattern(self.stack, self.pattern, self.rules, self.lines, **options)
