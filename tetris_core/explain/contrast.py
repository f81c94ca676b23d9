"""What a player can see of a term: how the boards on which two plans end differ, in words and in cells.

Each finder returns a clause only if the boards show it. It is asked only of terms that make up the gap.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tetris_core.explain.highlights import board_highlight
from tetris_core.explain.names import listed
from tetris_core.explain.reasons import Gap, Loss, columns_with_more_holes
from tetris_core.game import bitboard
from tetris_core.game.board import Board
from tetris_core.game.snapshot import Move
from tetris_core.game.surface import well_depths
from tetris_core.rules.pieces import Cell
from tetris_core.strategy.features import FEATURES
from tetris_core.translation import tr, tr_count, translatable

_MOST_CLAUSES = 2
_I_DEEP = 3  # only an I fills a well this deep without covering a hole


class Clause(NamedTuple):
    """One visible fault of the loser's plan. The cells are lit on the boards where the plans end."""

    text: str  # it follows "move 2"
    term: str = ""  # that backs it
    winner_cells: frozenset[Cell] = frozenset()
    loser_cells: frozenset[Cell] = frozenset()
    is_broad: bool = False  # whether those are whole rows or pieces, which would hide a lit hole or gap


class _Side:
    """One plan, as far as both can be seen."""

    def __init__(self, moves: Sequence[Move]) -> None:
        self.moves = moves
        self.end = moves[-1].after
        self.stack = self.end.stack
        self.heights = bitboard.heights(self.stack, self.end.rules.width)
        self.lines = sum(move.clear.lines for move in moves)

    def measure(self, name: str) -> float:
        feature = FEATURES[name]
        return sum(map(feature.measure, self.moves)) if feature.of_move else feature.measure(Board(self.end))

    def cells(self, name: str) -> frozenset[Cell]:
        """What a board feature counts. For a move feature, what is left of the plan's pieces."""
        if not FEATURES[name].of_move:
            return board_highlight(name, Board(self.end)).cells
        placed = 0
        for move in self.moves:
            placed = bitboard.without_rows(placed | move.placement.bits, move.cleared_rows)
        return frozenset(bitboard.to_cells(placed))

    def well(self, x: int) -> range:
        """The rows in which the column is open, and lower than both of its neighbours."""
        return range(self.heights[x], self.heights[x] + well_depths(self.heights)[x])

    def gaps(self, y: int) -> list[Cell]:
        """The first cell of each run of empty cells in a row."""
        width = len(self.heights)
        solid = [bitboard.is_solid(self.stack, x, y, width) for x in range(-1, width)]
        return [(x, y) for x in range(width) if solid[x] and not solid[x + 1]]


class _Pair(NamedTuple):
    loss: Loss
    winner: _Side
    loser: _Side


def visible_faults(loss: Loss, terms: Iterable[Gap]) -> list[Clause]:
    """What can be seen of the terms, in their order."""
    pair = _Pair(loss, *map(_Side, loss.lines))
    found: dict[str, Clause] = {}
    for gap in terms:
        more_is_worse, finders = _FINDERS.get(gap.name, (True, ()))
        if (gap.loser > gap.winner) != more_is_worse:  # this strategy wants what a player avoids
            continue
        if loss.same_board and gap.name in ("landing_height", "eroded_cells"):  # nothing is left of these
            continue
        if clause := next(filter(None, (find(pair, gap.name) for find in finders)), None):
            found.setdefault(clause.text, clause._replace(term=gap.name))
        if len(found) == _MOST_CLAUSES:
            break
    return list(found.values())


def more_holes(loss: Loss) -> Clause | None:
    return _holes(_Pair(loss, *map(_Side, loss.lines)), "holes")


def _numbered(places: Iterable[int]) -> str:
    return listed([str(place + 1) for place in sorted(places)])


def _holes(pair: _Pair, _: str) -> Clause | None:
    loss, winner, loser = pair
    if bitboard.count_holes(loser.stack) <= bitboard.count_holes(winner.stack):
        return None
    made = columns_with_more_holes(loser.stack, winner.stack, loss.plans[1].position.stack)
    columns = made or columns_with_more_holes(loser.stack, winner.stack)
    cells = frozenset(cell for cell in loser.cells("holes") if cell[0] in columns)
    if made:
        text = tr_count(
            "leaves a hole in column {columns}",
            "leaves holes in columns {columns}",
            len(columns),
            columns=_numbered(columns),
        )
    else:
        text = tr_count(
            "does not open the hole in column {columns}",
            "does not open the holes in columns {columns}",
            len(columns),
            columns=_numbered(columns),
        )
    return Clause(text, loser_cells=cells)


def _buried(pair: _Pair, name: str) -> Clause | None:
    ours, theirs = pair.winner.cells(name), pair.loser.cells(name)
    if len(theirs) <= len(ours):
        return None
    x = max(
        range(len(pair.loser.heights)), key=lambda x: len(_in_column(theirs, x)) - len(_in_column(ours, x))
    )
    text = tr("piles more on the hole in column {column}", column=x + 1)
    return Clause(text, loser_cells=_in_column(theirs, x))


def _in_column(cells: Iterable[Cell], x: int) -> frozenset[Cell]:
    return frozenset(cell for cell in cells if cell[0] == x)


def _well(pair: _Pair, _: str) -> Clause | None:
    _loss, winner, loser = pair
    ours, theirs = ([len(side.well(x)) for x in range(len(side.heights))] for side in (winner, loser))
    if sum(depth * (depth + 1) for depth in theirs) <= sum(depth * (depth + 1) for depth in ours):
        return None
    x = max(range(len(theirs)), key=lambda x: theirs[x] ** 2 - ours[x] ** 2)
    if ours[x]:
        text = translatable("leaves the gap in column {column} deeper")
    elif theirs[x] >= _I_DEEP:
        text = translatable("leaves a gap in column {column} that only an I can fill")
    else:
        text = translatable("leaves a narrow gap in column {column}")
    shallow, deep = (frozenset((x, y) for y in side.well(x)) for side in (winner, loser))
    return Clause(tr(text, column=x + 1), "", shallow, deep)


def _split_rows(pair: _Pair, name: str) -> Clause | None:
    """Row transitions count each row's separate gaps. A hole or a well among them is the plainer word."""
    _, winner, loser = pair
    extra = [len(loser.gaps(y)) - len(winner.gaps(y)) for y in range(max(*loser.heights, *winner.heights))]
    if sum(extra) <= 0:
        return None
    rows = [y for y, count in enumerate(extra) if count > 0]
    for clause in (_holes(pair, name), _well(pair, name)):
        if clause and any(y in rows for _, y in clause.loser_cells - clause.winner_cells):
            return clause
    text = tr_count(
        "leaves more separate gaps to fill in row {rows}",
        "leaves more separate gaps to fill in rows {rows}",
        len(rows),
        rows=_numbered(rows),
    )
    width = len(loser.heights)
    empty = ((x, y) for y in rows for x in range(width) if not bitboard.is_solid(loser.stack, x, y, width))
    return Clause(text, loser_cells=frozenset(empty), is_broad=True)


def _bumps(pair: _Pair, name: str) -> Clause | None:
    _, winner, loser = pair
    if loser.measure(name) <= winner.measure(name):
        return None
    ours, theirs = (
        [range(*sorted(side.heights[x : x + 2])) for x in range(len(side.heights) - 1)] for side in pair[1:]
    )
    x = max(range(len(theirs)), key=lambda x: len(theirs[x]) - len(ours[x]))
    higher = max(x, x + 1, key=loser.heights.__getitem__)
    text = tr("leaves a bumpier surface at columns {columns}", columns=_numbered((x, x + 1)))
    return Clause(text, loser_cells=frozenset((higher, y) for y in theirs[x]))


def _taller(pair: _Pair, _: str) -> Clause | None:
    ours, theirs = max(pair.winner.heights), max(pair.loser.heights)
    if theirs <= ours:
        return None
    x = pair.loser.heights.index(theirs)
    text = tr("stacks higher in column {column}", column=x + 1)
    return Clause(text, loser_cells=frozenset((x, y) for y in range(ours, theirs)))


def _higher_up(pair: _Pair, name: str) -> Clause | None:
    if pair.loser.measure(name) <= pair.winner.measure(name):
        return None
    ours, theirs = pair.winner.cells(name), pair.loser.cells(name)
    if sum(y for _, y in theirs) > sum(y for _, y in ours):
        text = tr("puts its pieces higher up") if pair.loser.moves[1:] else tr("lands higher up")
        return Clause(text, "", ours, theirs, is_broad=True)
    if pair.loser.lines:  # the rows that have gone hide it
        return Clause(tr("lands its pieces higher before the lines clear"))
    return Clause(tr("lands a little higher"), "", ours, theirs, is_broad=True)  # by each piece's middle


def _missed_clear(pair: _Pair, _: str) -> Clause | None:
    """A tetris, spin or perfect clear that the winner has, and the loser has less often."""
    ours, theirs = ([_feat(move) for move in side.moves] for side in pair[1:])
    for feat in filter(None, ours):
        if feat not in theirs:
            return Clause(tr("misses the {clear}", clear=feat))
        if theirs.count(feat) == ours.count(feat) - 1:
            return Clause(tr("makes one {clear} fewer", clear=feat))
    return None


def _feat(move: Move) -> str:
    if move.clear.perfect:
        return tr("perfect clear")
    return move.clear.name if move.clear.difficult else ""


def _later_clear(pair: _Pair, _: str) -> Clause | None:
    clear = pair.loss.later_clear
    return Clause(tr("takes the {clear} later", clear=clear.name)) if clear else None


def _fewer_lines(pair: _Pair, _: str) -> Clause | None:
    ours, theirs = pair.winner.lines, pair.loser.lines
    if theirs >= ours:
        return None
    if not theirs:
        return Clause(tr("clears nothing"))
    return Clause(
        tr_count(
            "clears only {count} line, not {more}", "clears only {count} lines, not {more}", theirs, more=ours
        )
    )


def _less_dug(pair: _Pair, _: str) -> Clause | None:
    if pair.loser.end.garbage_left <= pair.winner.end.garbage_left:
        return None
    return Clause(tr("digs out less of the garbage"))


Finder = Callable[[_Pair, str], Clause | None]


def _if_more(text: str) -> Finder:
    """Say this if the loser's plan shows more of the feature, and light what it counts."""

    def find(pair: _Pair, name: str) -> Clause | None:
        if pair.loser.measure(name) <= pair.winner.measure(name):
            return None
        return Clause(tr(text), "", pair.winner.cells(name), pair.loser.cells(name))

    return find


def _if_less(text: str) -> Finder:
    find = _if_more(text)

    def find_less(pair: _Pair, name: str) -> Clause | None:
        clause = find(pair._replace(winner=pair.loser, loser=pair.winner), name)
        return clause and Clause(clause.text, "", clause.loser_cells, clause.winner_cells)

    return find_less


_LESS_ATTACK = _if_less(translatable("sends less garbage"))
_NO_DOUBLE = _if_less(translatable("is further from a T-spin double"))
_NO_TRIPLE = _if_less(translatable("is further from a T-spin triple"))

# For each term: whether a player wants less of it, and what to look for, the plainest first.
_FINDERS: dict[str, tuple[bool, tuple[Finder, ...]]] = {
    **dict.fromkeys(
        ("holes", "rows_with_holes", "column_transitions", "inner_column_transitions"), (True, (_holes,))
    ),
    **dict.fromkeys(("row_transitions", "inner_row_transitions"), (True, (_split_rows,))),
    **dict.fromkeys(("height_penalty", "danger"), (True, (_taller,))),
    **dict.fromkeys(("t_slots", "t_notches", "double_slots", "double_rows"), (False, (_NO_DOUBLE,))),
    **dict.fromkeys(("triple_bases", "triple_slots", "triple_rows"), (False, (_NO_TRIPLE,))),
    "lingering_holes": (True, (_holes, _if_more(translatable("leaves holes covered for longer")))),
    "hole_depth": (True, (_holes, _buried)),
    "wells": (True, (_well, _if_more(translatable("leaves more narrow gaps")))),
    "bumpiness": (True, (_bumps,)),
    "height_range": (True, (_taller, _if_more(translatable("leaves the stack less level")))),
    "aggregate_height": (True, (_fewer_lines, _holes)),
    "landing_height": (True, (_higher_up,)),
    "burned_lines": (True, (_if_more(translatable("spends more rows on small clears")),)),
    "wasted_t": (True, (_if_more(translatable("spends a T without a T-spin double")),)),
    "garbage_left": (True, (_less_dug,)),
    "pieces_used": (True, (_less_dug,)),
    "lines": (False, (_missed_clear, _fewer_lines)),
    "eroded_cells": (
        False,
        (_fewer_lines, _if_less(translatable("clears away less of the pieces that it plays"))),
    ),
    "attack": (False, (_missed_clear, _LESS_ATTACK)),
    "tempo": (False, (_missed_clear, _later_clear, lambda pair, _: _LESS_ATTACK(pair, "attack"))),
    "diversity": (False, (_if_less(translatable("leaves a surface that fits fewer shapes")),)),
    "tetris_rows": (False, (_if_less(translatable("has fewer rows ready for a tetris")),)),
    "back_to_back": (False, (_if_less(translatable("ends without back to back")),)),
    "t_in_hold": (False, (_if_less(translatable("keeps no T in hold")),)),
}
