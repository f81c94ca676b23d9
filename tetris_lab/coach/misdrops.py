"""What tells a slip of the fingers from a bad choice."""

from tetris_core.candidate import Candidate
from tetris_core.game import bitboard
from tetris_lab.coach.review import LEAST_LOSS

NEARLY_RIGHT = 1 / 3  # of a fault's loss: a move that loses less is one that the player may have meant
_TOWER = 3  # rows by which a piece stands higher than it need


def is_absurd(slip: Candidate, meant: Candidate, loss: float) -> bool:
    """Whether nobody would choose the played move. A clean burn or a cheap hole is a choice."""
    played, other = (each.moves[0] for each in (slip, meant))
    before = bitboard.count_holes(slip.position.stack)
    holes, others_holes = (bitboard.count_holes(move.after.stack) for move in (played, other))
    if loss < LEAST_LOSS["inaccuracy"] or (played.clear.lines > other.clear.lines and holes <= before):
        return False
    misses_a_clear = other.clear.lines > 1 and not played.clear.lines
    towers = played.placement.y >= other.placement.y + _TOWER
    does_harm = holes > others_holes or _falls_short_of_a_wall(slip, meant)
    return misses_a_clear or towers or (does_harm and loss >= LEAST_LOSS["mistake"])


def _falls_short_of_a_wall(slip: Candidate, meant: Candidate) -> bool:
    """Whether hands missed the last tap to a wall. To stop beside a well that is there is a choice."""
    rules = slip.position.rules
    heights = bitboard.heights(slip.position.stack, rules.width)
    return bool(rules.rule_set.frames) and any(
        slip.placement == meant.placement._replace(x=meant.x + inward, y=slip.y)
        and any(x == wall for x, _ in meant.cells)
        and heights[wall] >= heights[wall + inward]
        for wall, inward in ((0, 1), (rules.width - 1, -1))
    )
