"""Why a game was lost, and where it turned."""

from collections.abc import Sequence

from tetris_core.explain.reasons import facts_of
from tetris_core.game.bitboard import stack_height
from tetris_core.game.events import Ending
from tetris_core.rules.pieces import Piece
from tetris_lab.coach.review import LEAST_LOSS, PostMortem, Verdict
from tetris_lab.replay.record import Replay

_LEAD_UP = 6  # moves before the stack passed half the well that may have caused it
_RECENT = 12
_SZ_RUN = 5
_DEEP_WELL = 5
_MANY_HOLES = 3


def post_mortem(replay: Replay, verdicts: Sequence[Verdict]) -> PostMortem | None:
    if replay.ending in ("", Ending.FINISHED) or not verdicts:
        return None
    half = replay.start.rules.height // 2
    last_safe = next(
        (at for at in reversed(range(len(verdicts))) if stack_height(verdicts[at].stack) <= half), 0
    )
    lead_up = range(max(0, last_safe - _LEAD_UP), len(verdicts))
    # The last piece only ends the game. It is to blame if no mistake led up to it.
    if any(verdicts[at].loss >= LEAST_LOSS["mistake"] for at in lead_up[:-1]):
        lead_up = lead_up[:-1]
    # Every late move of a lost game looks fatal, so a loss counts only up to a blunder, and the first wins.
    turn = max(lead_up, key=lambda at: min(verdicts[at].loss, LEAST_LOSS["blunder"]))
    fatal_move = verdicts[turn] if verdicts[turn].flagged else None
    if fatal_move is None:
        turn = last_safe
    cause, arguments = _cause(replay, verdicts[-1].stack)
    return PostMortem(turn, replay.moves[turn].frame, fatal_move, cause, arguments)


def _cause(replay: Replay, stack: int) -> tuple[str, dict[str, int]]:
    facts = facts_of(stack, replay.start.rules.width)
    pieces = [move.placement.piece for move in replay.moves]
    marks = "".join("x" if piece in (Piece.S, Piece.Z) else " " for piece in pieces[-_RECENT:])
    if (run := max(map(len, marks.split(" ")))) >= _SZ_RUN:
        return "sz", {"run": run}
    if facts.well_depth >= _DEEP_WELL and facts.well_depth >= facts.holes:
        wait = pieces[::-1].index(Piece.I) if Piece.I in pieces else len(pieces)
        return ("well", {"depth": facts.well_depth, "column": facts.well_column + 1, "wait": wait})
    garbage = replay.game_at(len(pieces)).state.garbage_rows
    if 2 * garbage > facts.height:
        return "garbage", {"rows": garbage}
    if facts.holes >= _MANY_HOLES:
        return "holes", {"holes": facts.holes}
    return "height", {}
