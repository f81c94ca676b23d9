"""Perft: no hold, no half turns, and placements that fill the same cells count once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from tetris_core.errors import InputError
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.options import MAX_HEIGHT
from tetris_core.rules.pieces import parse_queue
from tetris_core.translation import tr
from tetris_kernels.specialization import kernels_for
from tetris_model import BoardData


def perft(queue: str, board: str = "", rules: str | Rules = "modern") -> int:
    """The number of ways to lock the pieces of `queue` in turn on the board."""
    return perft_counter(queue, board, rules)()


def perft_rules(rules: str | Rules) -> Rules:
    """The rules in the tallest well, or an InputError if perft cannot count their moves."""
    chosen = make_rules(rules)
    if not chosen.rule_set.steered:
        raise InputError(tr("perft counts tucks and spins, which {rules} rules lack", rules=chosen.name))
    if chosen.rule_set.frames:
        raise InputError(
            tr("perft has no clock, and under {rules} rules the moves depend on one", rules=chosen.name)
        )
    return make_rules(chosen, height=MAX_HEIGHT)


def perft_counter(queue: str, board: str, rules: str | Rules) -> Callable[[], int]:
    """Check the arguments of `perft`, and return the function that counts. Nothing is compiled yet."""
    pieces = parse_queue(queue)
    seen = BoardData.from_text(board, rules=perft_rules(rules)).snapshot()._replace(active=None)
    kernels = kernels_for(seen.rules, "games.perft")
    most = kernels.LONGEST_QUEUE
    if not 1 <= len(pieces) <= most:
        raise InputError(
            tr("perft needs a queue of 1 to {most} pieces, not {count}", most=most, count=len(pieces))
        )
    work = kernels.Perft()
    kernels_for(seen.rules, "host.loading").write_position(kernels.Position(work.positions[:1]), seen, pieces)

    def count() -> int:
        with ThreadPoolExecutor(1) as thread:  # the main thread stays free to hear Ctrl-C
            try:
                return int(thread.submit(kernels.count_ways, work, 0).result())
            finally:
                work.stopped = True

    return count
