"""Checks one claim of a summary against the boards, as sets of cells."""

from collections import Counter

import oracle
import pytest

from tetris_core.game import bitboard
from tetris_core.rules.pieces import Piece
from tetris_core.summary.claims import Kind

NES_KINDS = {kind for kind in Kind if kind.value >= Kind.BURNS.value}  # see core/test_nes_words.py


def top(board, x):
    return max((y + 1 for column, y in board if column == x), default=0)


def holes(board):
    return {(x, y) for x, above in board for y in range(above)} - board


def fallen(cells, rows):
    return {(x, y - sum(row < y for row in rows)) for x, y in cells if y not in rows}


def made_holes(board, cells, width):
    after, rows = oracle.lock(board, cells, width)
    return holes(after) - fallen(holes(board), rows)


def is_flush(board, cells):
    return all((x, y - 1) in cells or y == top(board, x) for x, y in cells)


class Plan:
    """A candidate's plan, played again on sets of cells."""

    def __init__(self, candidate):
        self.seen = candidate.position
        self.rules, self.width = self.seen.rules, self.seen.rules.width
        self.steps = [candidate.step, *candidate.follow_up]
        self.pieces = [set(step.placement.cells) for step in self.steps]
        self.boards, self.rows = [oracle.cells_of(self.seen.stack)], []
        for cells in self.pieces:
            board, rows = oracle.lock(self.boards[-1], cells, self.width)
            self.boards.append(board)
            self.rows.append(rows)
        self.made = made_holes(self.boards[0], self.pieces[0], self.width)

    def followed(self, cells, first, last):
        """Where cells of one board are on a later one."""
        for rows in self.rows[first:last]:
            cells = fallen(cells, rows)
        return cells

    def is_mended(self, cells):
        for index in range(1, len(self.steps)):
            cells = fallen(cells, self.rows[index]) & holes(self.boards[index + 1])
        return not cells

    def is_big(self, index):
        lines = len(self.rows[index])
        return lines == 4 or (lines and self.steps[index].placement.spin) or not self.boards[index + 1]

    def depth(self, index, x):
        board = self.boards[index]
        return min(top(board, side) for side in (x - 1, x + 1) if 0 <= side < self.width) - top(board, x)

    def ready_rows(self, index, x):
        board = self.boards[index]
        return len(oracle.lock(board, [(x, top(board, x) + dy) for dy in range(4)], self.width)[1])

    def drops(self, index, piece):
        board = self.boards[index]
        tops = [top(board, x) for x in range(self.width)]
        for state in oracle.SRS.states(piece.name):
            for x in range(self.width):
                if all(0 <= x + dx < self.width for dx, _ in state):
                    y = max(tops[x + dx] - dy for dx, dy in state)
                    yield frozenset((x + dx, y + dy) for dx, dy in state)

    def clean_places(self, hold):
        start = self.seen.start(hold)
        if start is None or (hold and not self.rules.rule_set.has_hold):
            return set()
        if self.rules.rule_set.steered:
            system = oracle.SrsPlus() if self.rules.name == "tetrio" else oracle.SRS
            places = {
                cells for cells, _ in oracle.reachable(self.seen.stack, start, self.rules, system=system)
            }
        else:
            drops = self.drops(0, start.piece)
            places = {cells for cells in drops if all(y < self.rules.height for _, y in cells)}
        return {cells for cells in places if not made_holes(self.boards[0], cells, self.width)}

    def is_t_slot(self, index, cells):
        """Room for a T, under a roof, with three corners filled."""
        board = self.boards[index]
        ((x, y),) = [(x, y) for x, y in cells if sum(abs(x - a) + abs(y - b) == 1 for a, b in cells) == 3]
        corners = sum((x + dx, y + dy) in board for dx in (-1, 1) for dy in (-1, 1))
        is_walled = x in (0, self.width - 1)
        return not cells & board and bool(cells & holes(board)) and corners + 2 * is_walled >= 3


def check_clear(plan, clear, index):
    assert clear.lines == len(plan.rows[index]) > 0
    assert clear.spin == plan.steps[index].placement.spin
    assert clear.perfect == (not plan.boards[index + 1])


def check_later_piece(plan, claim):
    assert claim.board >= 1
    assert set(claim.cells) == plan.pieces[claim.board]
    assert claim.piece == plan.steps[claim.board].placement.piece
    if plan.rows[claim.board]:
        check_clear(plan, claim.clear, claim.board)
    else:
        assert claim.clear is None


def check(plan, claim):
    cells, piece, rows = set(claim.cells), plan.pieces[0], plan.rows[0]
    before, after = plan.boards[:2]
    seen, height = plan.seen, plan.rules.height
    x = claim.columns[0] if cells else None
    match claim.kind:
        case Kind.TOPS_OUT:
            assert max(y for _, y in piece | after) >= height - 2
        case Kind.CLEARS:
            check_clear(plan, claim.clear, 0)
            assert {y for _, y in cells} == set(rows)
            chains = claim.clear.difficult or (claim.clear.perfect and plan.rules.name == "tetrio")
            assert bool(claim.clear.back_to_back) == bool(seen.back_to_back and chains)
        case Kind.DIGS:
            assert claim.rows == sum(y < seen.garbage_rows for y in rows) > 0
        case Kind.CANCELS:
            assert 0 < claim.rows <= seen.incoming
            assert rows
        case Kind.RELEASES:
            assert rows
            assert claim.rows == seen.back_to_back - 1 >= 4
            assert not plan.is_big(0)
        case Kind.CHARGES:
            assert rows
            assert claim.rows == seen.back_to_back >= 4
        case Kind.COMBO:
            assert rows
            assert seen.combo >= 2
        case Kind.LOWERS:
            assert max(y for _, y in after) < max(y for _, y in before) >= 0.7 * height - 1
        case Kind.TUCKS:
            assert cells == piece
            assert piece & holes(before)
        case Kind.UNCOVERS | Kind.NEXT_UNCOVERS:
            index = claim.board - 1
            assert index == (claim.kind == Kind.NEXT_UNCOVERS)
            assert set() < cells <= fallen(holes(plan.boards[index]), plan.rows[index])
            assert all(y >= top(plan.boards[index + 1], x) for x, y in cells)
        case Kind.HOLE | Kind.FORCED_HOLE | Kind.COVERS_FOR_NOW:
            assert set() < cells <= plan.made
            assert {plan.is_mended({cell}) for cell in cells} == {claim.kind == Kind.COVERS_FOR_NOW}
            if claim.kind == Kind.FORCED_HOLE:
                assert not plan.clean_places(hold=False) | plan.clean_places(hold=True)
        case Kind.SETS_UP | Kind.BUILDS_TOWARD:
            check_later_piece(plan, claim)
            assert plan.is_big(claim.board)
            ours = plan.followed(piece, 0, claim.board)
            touches = any(abs(x - a) + abs(y - b) == 1 for x, y in ours for a, b in cells)
            is_in_rows = any(y in plan.rows[claim.board] for _, y in ours)
            assert is_in_rows or (claim.clear.spin and touches) or claim.clear.perfect
        case Kind.NEXT_TUCKS:
            check_later_piece(plan, claim)
            assert cells & plan.made
        case Kind.NEXT_CLEARS:
            check_later_piece(plan, claim)
            assert claim.clear
            assert claim.board == 1
        case Kind.NEXT_FITS:
            check_later_piece(plan, claim)
            assert any((x, y - 1) in piece for x, y in cells)
            assert not made_holes(after, cells, plan.width)
        case Kind.MAKES_T_SLOT | Kind.KEEPS_T_SLOT:
            assert plan.rules.rule_set.has_spins
            assert plan.is_t_slot(1, cells)
            if claim.kind == Kind.KEEPS_T_SLOT and not rows:
                assert plan.is_t_slot(0, cells)
            if claim.clear:
                stack = bitboard.from_cells(tuple(after))
                ways = oracle.reachable(stack, seen._replace(stack=stack).spawned(Piece.T), plan.rules)
                assert (frozenset(cells), oracle.FULL) in ways
                assert len(oracle.lock(after, cells, plan.width)[1]) == 2
        case Kind.TETRIS_READY:
            assert plan.ready_rows(1, x) == 4 > plan.ready_rows(0, x)
        case Kind.KEEPS_WELL:
            assert min(plan.depth(0, x), plan.depth(1, x)) >= 3
            assert x not in {x for x, _ in piece}
            unplayed = Counter([*seen.queue, seen.hold]) - Counter([plan.steps[0].placement.piece])
            assert claim.piece == (Piece.I if unplayed[Piece.I] else None)
        case Kind.KEEPS_GARBAGE_OPEN:
            assert top(after, x) < seen.garbage_rows
        case Kind.FILLS_WELL | Kind.FILLS_DIP:
            assert cells == {(x, top(before, x) + dy) for dy in range(plan.depth(0, x))} <= piece
            assert (len(cells) >= 3) == (claim.kind == Kind.FILLS_WELL)
        case Kind.HOLD_SAVES:
            check_later_piece(plan, claim)
            assert plan.is_big(claim.board)
            assert claim.piece == seen.queue[0]
            assert [i for i in range(claim.board + 1) if plan.steps[i].hold] == [0, claim.board]
        case Kind.HOLD_AVOIDS:
            assert plan.steps[0].hold
            assert claim.piece == seen.queue[0]
            assert not plan.clean_places(hold=False)
        case Kind.ONLY_PLACE:
            assert plan.clean_places(plan.steps[0].hold) == {frozenset(piece)}
        case Kind.MAKES_PLACE:
            check_later_piece(plan, claim)
            assert is_flush(after, cells)
            assert not any(is_flush(before, drop) for drop in plan.drops(0, claim.piece))
        case Kind.LEVELS:
            assert len({top(after, x) for x in claim.columns}) == 1
            assert {x for x, _ in piece} < set(claim.columns)
        case Kind.FILLS_LOWEST:
            assert min(y for _, y in piece) == min(top(before, x) for x in range(plan.width))
        case Kind.FITS:
            assert is_flush(before, piece)
        case _:
            pytest.fail(f"{claim.kind} has no check")
