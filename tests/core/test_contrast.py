"""Each plain clause is read back from its words, and checked against the cells of the two boards."""

import random
import re
from collections import Counter

import oracle
import pytest

from tetris_ai import TetrisAI
from tetris_core.game.bitboard import to_cells
from tetris_core.rules import make_rules
from tetris_model import BoardData


class End:
    def __init__(self, moves):
        self.moves = moves
        self.width = moves[-1].after.rules.width
        self.cells = set(to_cells(moves[-1].after.stack))
        self.heights = [max((y + 1 for at, y in self.cells if at == x), default=0) for x in range(self.width)]
        self.holes = {(x, y) for x in range(self.width) for y in range(self.heights[x])} - self.cells
        self.lines = sum(len(move.cleared_rows) for move in moves)

    def holes_in(self, x):
        return sum(at == x for at, _ in self.holes)

    def well(self, x):
        sides = [self.heights[at] for at in (x - 1, x + 1) if 0 <= at < self.width]
        return max(0, min(sides) - self.heights[x])

    def gaps(self, y):
        return len("".join(" " if (x, y) in self.cells else "." for x in range(self.width)).split())

    def step(self, x, other):
        return abs(self.heights[x] - self.heights[other])

    def cover(self, x):
        return sum(at == x and any((x, low) in self.holes for low in range(y)) for at, y in self.cells)

    def count(self, clear):
        return sum(("perfect clear" if not m.after.stack else m.clear.name) == clear for m in self.moves)


# Each is given the winner's end, the loser's, the numbers in the clause less one, and its words.
CHECKS = {
    "leaves a hole|leaves holes|does not open": lambda w, lo, n, _: all(
        lo.holes_in(x) > w.holes_in(x) for x in n
    ),
    "leaves a narrow gap": lambda w, lo, n, _: w.well(*n) == 0 < lo.well(*n) < 3,
    "leaves a gap .* only an I": lambda w, lo, n, _: w.well(*n) == 0 and lo.well(*n) >= 3,
    "leaves the gap .* deeper": lambda w, lo, n, _: 0 < w.well(*n) < lo.well(*n),
    "leaves more separate gaps": lambda w, lo, n, _: all(lo.gaps(y) > w.gaps(y) for y in n),
    "leaves a bumpier": lambda w, lo, n, _: lo.step(*n) > w.step(*n),
    "piles more": lambda w, lo, n, _: lo.cover(*n) > w.cover(*n),
    "stacks higher": lambda w, lo, n, _: lo.heights[n[0]] > max(w.heights),
    "clears nothing": lambda w, lo, n, _: lo.lines == 0 < w.lines,
    "clears only": lambda w, lo, n, _: [lo.lines - 1, w.lines - 1] == n and lo.lines < w.lines,
    "misses the": lambda w, lo, _, text: lo.count(text[11:]) == 0 < w.count(text[11:]),
    "puts its pieces|lands its pieces": lambda w, lo, *_: height_of_pieces(lo) > height_of_pieces(w),
}


def height_of_pieces(end):
    rows = [[y for _, y in move.placement.cells] for move in end.moves]
    return sum(min(each) + max(each) for each in rows)


def reasons(strategy, rules, count):
    rng = random.Random(strategy)
    ai = TetrisAI(BoardData(rules), strategy, 1)
    for number in range(count):
        if number % 10 == 0 or ai.model.ending:
            board = oracle.random_board(rng, 8) if rules.width == 10 else ""
            ai.model = BoardData.from_text(board, "", rules, number)
        ai.depth = rng.choice([1, 2, 2])
        decision = ai.decide()
        for other in decision.candidates[1::9]:
            yield decision.best, other, decision.reason(other)
        if decision.best:
            ai.model.place(decision.best)


@pytest.mark.parametrize(
    ("strategy", "rules"),
    [
        ("dellacherie", make_rules("classic")),
        ("dellacherie", make_rules("research", width=6)),
        ("dt20", make_rules("modern")),
        ("lee", make_rules("classic", previews=0)),
        ("attacker", make_rules("modern")),
        ("balanced", make_rules("modern")),
    ],
)
def test_each_clause_is_on_the_boards_and_backed_by_a_term(strategy, rules):
    checked = Counter()
    for best, other, reason in reasons(strategy, rules, 100):
        winner, loser = map(End, reason.loss.lines)
        leads = {name: share - other.contributions.get(name, 0) for name, share in best.contributions.items()}
        assert not re.search("transitions|eroded", reason.plain) or not reason.clauses
        for clause in reason.clauses:
            assert clause.text in reason.plain
            assert leads[clause.term] >= 0.25 * max(leads.values()) > 0
            numbers = [int(each) - 1 for each in re.findall(r"\d+", clause.text)]
            for pattern, check in CHECKS.items():
                if re.match(pattern, clause.text):
                    assert check(winner, loser, numbers, clause.text), clause.text
                    checked[pattern] += 1
            if re.match("leaves a hole|leaves holes|does not open", clause.text):
                assert clause.loser_cells == {cell for cell in loser.holes if cell[0] in numbers}
    assert checked.total() > 50
    assert len(checked) >= 3


def test_a_plain_reason_names_the_clear_and_the_hole():
    model = BoardData.from_text("######..##", "O", "research")
    decision = TetrisAI(model, {"eroded_cells": 2, "holes": -3}, 1).decide()
    (other,) = [each for each in decision.candidates if each.x == 5]
    reason = decision.reason(other)
    assert reason.plain == f"Move {reason.rank} clears nothing, and leaves a hole in column 7."
    assert reason.lit == (set(), {(6, 0)})


def test_what_a_strategy_rewards_is_not_called_a_fault():
    decision = TetrisAI(BoardData.from_text("", "O", "research"), {"bumpiness": 1}, 1).decide()
    assert decision.reason(decision.candidates[-1]).plain == "Move 9 scores less on bumpiness."
