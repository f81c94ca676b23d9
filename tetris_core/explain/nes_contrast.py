"""The finders of contrast.py that speak as an NES player does. Each returns a clause only if it is true."""

from tetris_core.explain.sides import Clause, Pair, Side
from tetris_core.game import bitboard
from tetris_core.summary import stacking
from tetris_core.summary.wording import side_in_words
from tetris_core.translation import tr, tr_count


def _tetrises(side: Side) -> int:
    return sum(move.clear.lines == stacking.TETRIS for move in side.moves)


def _burned(side: Side) -> int:
    return side.lines - stacking.TETRIS * _tetrises(side)


def missed_tetris(pair: Pair, _: str) -> Clause | None:
    if _tetrises(pair.loser) >= _tetrises(pair.winner):
        return None
    return Clause(tr("scores one tetris fewer") if _tetrises(pair.loser) else tr("passes up the tetris"))


def more_burns(pair: Pair, _: str) -> Clause | None:
    ours, theirs = _burned(pair.winner), _burned(pair.loser)
    if theirs <= ours:
        return None
    if ours:
        return Clause(tr("burns {count} lines, not {fewer}", count=theirs, fewer=ours))
    return Clause(tr_count("burns {count} line", "burns {count} lines", theirs))


def covered_well(pair: Pair, _: str) -> Clause | None:
    """The winner ends with a well, and the loser with more holes in that column."""
    x = stacking.well_of(pair.winner.board)
    start = pair.loss.plans[1].position.stack
    at_first, ours, theirs = (
        frozenset(cell for cell in bitboard.to_cells(bitboard.hole_cells(stack)) if cell[0] == x)
        for stack in (start, pair.winner.stack, pair.loser.stack)
    )
    if len(theirs) <= len(ours):
        return None
    text = tr("covers the well") if len(theirs) > len(at_first) else tr("leaves the well covered")
    return Clause(text, loser_cells=theirs)


def not_ready(pair: Pair, _: str) -> Clause | None:
    """A plan that has just scored more tetrises cannot be blamed for it."""
    slot = stacking.tetris_slot(pair.winner.board)
    if not slot or stacking.tetris_slot(pair.loser.board) or _tetrises(pair.loser) > _tetrises(pair.winner):
        return None
    return Clause(tr("is not tetris ready"), winner_cells=frozenset(slot))


def cut_off(pair: Pair, _: str) -> Clause | None:
    _loss, winner, loser = pair
    for x in stacking.walls(loser.board):
        if stacking.is_cut_off(loser.board, x) and x in stacking.reached_columns(winner.end):
            cells = stacking.column_cells(loser.board, x, stacking.wall_depth(loser.board, x))
            return Clause(
                tr("leaves {side} out of reach", side=side_in_words(x)), loser_cells=frozenset(cells)
            )
    return None


def dependency(pair: Pair, _: str) -> Clause | None:
    ours, theirs = (stacking.dependencies(side.board) for side in (pair.winner, pair.loser))
    for x, gap in theirs.items() if len(theirs) > len(ours) else ():
        if len(pair.winner.well(x)) < stacking.DEPENDENCY_DEPTH:
            return Clause(tr("needs a long bar in column {column}", column=x + 1), loser_cells=frozenset(gap))
    return None
