"""What a player can see of a term: how the boards on which two plans end differ, in words and in cells.

Each finder returns a clause only if the boards show it. It is asked only of terms that make up the gap.
"""

from collections.abc import Iterable

from tetris_core.explain import nes_contrast as nes
from tetris_core.explain.names import listed
from tetris_core.explain.reasons import Gap, Loss, columns_with_more_holes
from tetris_core.explain.sides import Clause, Finder, Pair, Side
from tetris_core.game import bitboard
from tetris_core.game.snapshot import Move
from tetris_core.rules.pieces import Cell
from tetris_core.strategy.network_kinds import TOP_OUT_CHANCE
from tetris_core.summary.stacking import well_of
from tetris_core.translation import tr, tr_count, translatable

_MOST_CLAUSES = 2
_CLEARLY = 2  # rows of height or of bumps. A network is not said to mind less
_I_DEEP = 3  # only an I fills a well this deep without covering a hole


def visible_faults(loss: Loss, terms: Iterable[Gap]) -> list[Clause]:
    """What can be seen of the terms, in their order."""
    pair = Pair(loss, *map(Side, loss.lines))
    found: dict[str, Clause] = {}
    for gap in terms:
        more_is_worse, finders = _FINDERS.get(gap.name, (True, ()))
        if (gap.loser > gap.winner) != more_is_worse:  # this strategy wants what a player avoids
            continue
        if loss.same_board and gap.name in ("landing_height", "eroded_cells"):  # nothing is left of these
            continue
        if pair.loser.end.rules.rule_set.frames:
            finders = (*_NES_FIRST.get(gap.name, ()), *finders)
        if clause := next(filter(None, (find(pair, gap.name) for find in finders)), None):
            found.setdefault(clause.text, clause._replace(term=gap.name))
        if len(found) == _MOST_CLAUSES:
            break
    return list(found.values())


def forecast_faults(loss: Loss) -> list[Clause]:
    """A forecast has no terms that can be seen, so these are the faults that a player sees first."""
    pair = Pair(loss, *map(Side, loss.lines))
    term = loss.against[0].name
    found: list[Clause] = []
    for finders in _OF_DANGER if term == TOP_OUT_CHANCE else _OF_POINTS:
        if clause := next(filter(None, (find(pair, term) for find in finders)), None):
            found.append(clause._replace(term=term))
        if len(found) == _MOST_CLAUSES:
            break
    return found


def more_holes(loss: Loss) -> Clause | None:
    return _holes(Pair(loss, *map(Side, loss.lines)), "holes")


def _numbered(places: Iterable[int]) -> str:
    return listed([str(place + 1) for place in sorted(places)])


def _holes(pair: Pair, _: str) -> Clause | None:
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


def _buried(pair: Pair, name: str) -> Clause | None:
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


def _well(pair: Pair, _: str) -> Clause | None:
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


def _split_rows(pair: Pair, name: str) -> Clause | None:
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


def _bumps(pair: Pair, name: str) -> Clause | None:
    _, winner, loser = pair
    if loser.measure(name) <= winner.measure(name):
        return None
    ours, theirs = (
        {x: range(*sorted(side.heights[x : x + 2])) for x in range(len(side.heights) - 1)}
        for side in pair[1:]
    )
    return _worst_bump(loser, ours, theirs)


def _worst_bump(loser: Side, ours: dict[int, range], theirs: dict[int, range]) -> Clause:
    """Each dictionary has the rows of the step between a column and the next."""
    x = max(theirs, key=lambda x: len(theirs[x]) - len(ours[x]))
    higher = max(x, x + 1, key=loser.heights.__getitem__)
    text = tr("leaves a bumpier surface at columns {columns}", columns=_numbered((x, x + 1)))
    return Clause(text, loser_cells=frozenset((higher, y) for y in theirs[x]))


def _taller(pair: Pair, _: str) -> Clause | None:
    ours, theirs = max(pair.winner.heights), max(pair.loser.heights)
    if theirs <= ours:
        return None
    x = pair.loser.heights.index(theirs)
    text = tr("stacks higher in column {column}", column=x + 1)
    return Clause(text, loser_cells=frozenset((x, y) for y in range(ours, theirs)))


def _higher_up(pair: Pair, name: str) -> Clause | None:
    if pair.loser.measure(name) <= pair.winner.measure(name):
        return None
    ours, theirs = pair.winner.cells(name), pair.loser.cells(name)
    if sum(y for _, y in theirs) > sum(y for _, y in ours):
        text = tr("puts its pieces higher up") if pair.loser.moves[1:] else tr("lands higher up")
        return Clause(text, "", ours, theirs, is_broad=True)
    if pair.loser.lines:  # the rows that have gone hide it
        return Clause(tr("lands its pieces higher before the lines clear"))
    return Clause(tr("lands a little higher"), "", ours, theirs, is_broad=True)  # by each piece's middle


def _missed_clear(pair: Pair, _: str) -> Clause | None:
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


def _later_clear(pair: Pair, _: str) -> Clause | None:
    clear = pair.loss.later_clear
    return Clause(tr("takes the {clear} later", clear=clear.name)) if clear else None


def _fewer_lines(pair: Pair, _: str) -> Clause | None:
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


def _less_dug(pair: Pair, _: str) -> Clause | None:
    if pair.loser.end.garbage_left <= pair.winner.end.garbage_left:
        return None
    return Clause(tr("digs out less of the garbage"))


def _if_more(text: str) -> Finder:
    """Say this if the loser's plan shows more of the feature, and light what it counts."""

    def find(pair: Pair, name: str) -> Clause | None:
        if pair.loser.measure(name) <= pair.winner.measure(name):
            return None
        return Clause(tr(text), "", pair.winner.cells(name), pair.loser.cells(name))

    return find


def _if_less(text: str) -> Finder:
    find = _if_more(text)

    def find_less(pair: Pair, name: str) -> Clause | None:
        clause = find(pair._replace(winner=pair.loser, loser=pair.winner), name)
        return clause and Clause(clause.text, "", clause.loser_cells, clause.winner_cells)

    return find_less


def _much_taller(pair: Pair, name: str) -> Clause | None:
    return _taller(pair, name) if max(pair.loser.heights) >= max(pair.winner.heights) + _CLEARLY else None


def _much_bumpier(pair: Pair, _: str) -> Clause | None:
    """Bumps beside the well are left out, since a deep well is no fault."""
    well = well_of(pair.winner.board)
    ours, theirs = (
        {
            x: range(*sorted(side.heights[x : x + 2]))
            for x in range(side.board.width - 1)
            if well not in (x, x + 1)
        }
        for side in pair[1:]
    )
    if sum(map(len, theirs.values())) <= sum(map(len, ours.values())) + _CLEARLY:
        return None
    return _worst_bump(pair.loser, ours, theirs)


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

# In a game of frames, these are tried before a term's own finders.
_NES_FIRST: dict[str, tuple[Finder, ...]] = {
    **dict.fromkeys(("holes", "rows_with_holes", "lingering_holes"), (nes.covered_well,)),
    "burned_lines": (nes.more_burns,),
    "tetris_rows": (nes.not_ready,),
}
# What to look for when a forecast loses mostly on its points, and mostly on its chance of topping out.
# Each group gives one clause at most.
_OF_POINTS: tuple[tuple[Finder, ...], ...] = (
    (nes.missed_tetris, nes.more_burns),
    (nes.covered_well, _holes),
    (nes.not_ready,),
    (nes.cut_off,),
    (nes.dependency, _much_bumpier, _much_taller),
)
_OF_DANGER: tuple[tuple[Finder, ...], ...] = (
    (nes.cut_off,),
    (nes.missed_tetris, _fewer_lines),
    (nes.covered_well, _holes),
    (nes.dependency, _much_taller, _much_bumpier),
    (nes.not_ready,),
)
