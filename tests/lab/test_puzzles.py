"""Made puzzles are checked on BoardData, and the search's short cuts against a search that has none."""

from dataclasses import dataclass
from functools import cache

import pytest

from tetris_core.candidate import Navigator
from tetris_core.errors import InputError, SearchCancelledError
from tetris_core.game import bitboard
from tetris_core.game.movement import Key, Step
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_core.rules.spins import Spin
from tetris_drills.drill import DRILL_RULES, Status
from tetris_drills.puzzle_drill import PuzzleDrill
from tetris_drills.puzzle_objectives import Combo, Objective, PuzzlePosition, TSpinDouble
from tetris_drills.puzzles import KINDS, LEVELS, LineSearch, OutlookRequest, make_puzzle, obvious_move
from tetris_lab.openers.ordering import SearchGaveUpError
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.factory import make_local_agent

RULES = DRILL_RULES
PLENTY = 10**6
made = cache(make_puzzle)


@dataclass(frozen=True)
class WithoutShortCuts(Objective):
    objective: Objective

    def task(self, start):
        return self.objective.task(start)

    def reached(self, position):
        return self.objective.reached(position)

    def hopeless(self, position):
        return self.objective == Combo() and position.cleared_nothing  # which is its rule


def drill_of(puzzle):
    drill = PuzzleDrill(puzzle)
    drill.model.on_lock.append(drill.note_lock)
    return drill


def explore(drill):
    if position := drill.unexplored:
        agent = make_local_agent(make_player("dt10", 1, compiled=False))
        (outlook,) = agent.think(OutlookRequest(drill.puzzle.kind, position, drill.model.rules))
        assert outlook.proven
        drill.learn(position, outlook.line)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("kind", KINDS)
def test_the_solution_is_legal_uses_only_visible_pieces_and_reaches_the_goal(kind, level):
    puzzles = [made(kind, level, seed) for seed in range(2 if level == "easy" else 1)]
    for puzzle in (*puzzles, made(kind, level, 0, make_rules("tetrio", mode="practice"))):
        model = BoardData.from_state(puzzle.state)
        locks = []
        model.on_lock.append(locks.append)
        assert len(puzzle.solution) == puzzle.pieces <= 1 + len(model.previews)
        assert model.hold
        assert not bitboard.full_rows(model.stack, STANDARD_WIDTH)
        for step in puzzle.solution:
            if level == "easy" and step.placement.spin == Spin.NONE:
                assert Key.SOFT_DROP not in Navigator(model.snapshot()).keys(step)
            model.place(*step)
        if kind == "perfect-clear":
            assert locks[-1].clear.perfect
        elif kind == "t-spin":
            assert (locks[-1].clear.spin, locks[-1].clear.lines) == (Spin.FULL, 2)
            assert not bitboard.count_holes(model.stack)
        elif kind == "t-spin-triple":
            assert locks[-1].clear.name == "T-spin triple"
        elif kind == "all-spin":
            assert model.rules.name == "tetrio"
            assert locks[-1].clear.difficult
            assert locks[-1].clear.lines >= 2
            assert locks[-1].placement.piece != Piece.T
        elif kind == "combo":
            assert locks[-1].clear.combo == puzzle.pieces - 1
        else:
            assert puzzle.state.garbage_rows >= 2
            assert "#" not in model.to_text()


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_makes_one_puzzle_and_the_next_seed_another(kind):
    assert make_puzzle(kind, "easy", 0) == made(kind, "easy", 0)
    assert made(kind, "easy", 1).start != made(kind, "easy", 0).start


@pytest.mark.parametrize("kind", KINDS)
def test_the_short_cuts_lose_no_solution(kind):
    """On the last two pieces of a puzzle, after some wrong first moves and the right one."""
    puzzle = made(kind, "medium" if "spin" in kind else "easy", 0)
    start = puzzle.start.after(puzzle.solution[0]) if kind == "combo" else puzzle.start
    quick = LineSearch(puzzle.objective, puzzle.state.rules, PLENTY)
    thorough = LineSearch(WithoutShortCuts(puzzle.objective), puzzle.state.rules, PLENTY)
    positions = [after for _, after in thorough.moves(start)][::12]
    positions.append(start.after(puzzle.solution[-3]))
    solvable = [thorough.solve(position) is not None for position in positions]
    assert [quick.solve(position) is not None for position in positions] == solvable
    assert set(solvable) == {True, False}


@pytest.mark.parametrize(
    ("board", "counts"),
    [
        ("##........\n#...######\n##.#######", True),
        ("##........\n#.........\n#.########\n#..#######\n#.########", True),  # a triple
        ("#...######\n##.#######", False),  # two lines, but no spin
        ("##........\n#...#####.\n##.#######", False),  # a single
    ],
)
def test_what_counts_as_the_t_spin(board, counts):
    model = BoardData.from_text(board, "OT", RULES)
    model.press(Key.HOLD)
    line = LineSearch(TSpinDouble(), RULES, PLENTY).solve(PuzzlePosition.of(model.state, 1))
    assert (line is not None) == counts


@pytest.mark.parametrize("kind", KINDS)
def test_the_obvious_line_is_refused_and_hints_lead_on_from_before_it(kind):
    drill = drill_of(puzzle := made(kind, "easy", 0))
    for _ in range(KINDS[kind].obvious_moves):
        drill.model.place(*obvious_move(puzzle.objective, puzzle.state.rules, drill.position))
        explore(drill)
    assert drill.verdict[:2] == (Status.WRONG, "out_of_reach")
    while drill.verdict.status != Status.DONE:
        drill.hint()
        assert drill.outlines()[0].cells == drill.advice.placement.cells
        drill.model.place(*drill.advice)
        assert not drill.outlines()
    assert (drill.tally.right, drill.tally.tried) == (0, 1)


def test_a_line_other_than_the_stored_one_is_right():
    def other_lines():
        for kind in KINDS:
            puzzle = made(kind, "medium", 0)
            search = LineSearch(puzzle.objective, puzzle.state.rules, PLENTY)
            for step, after in search.moves(puzzle.start):
                if step != puzzle.solution[0] and (rest := search.solve(after)):
                    yield puzzle, (step, *rest)

    puzzle, line = next(other_lines())
    drill = drill_of(puzzle)
    for step in line:
        assert drill.verdict.status == Status.GOING
        drill.model.place(*step)
        explore(drill)
    assert (drill.verdict.status, drill.tally.right) == (Status.DONE, 1)


def test_a_wrong_last_piece_fails_and_the_solution_can_be_stepped_through():
    drill = drill_of(puzzle := made("t-spin", "easy", 0))
    drill.model.place(*puzzle.solution[0])
    drill.model.drop_down()
    assert drill.verdict[:2] == (Status.WRONG, "no_pieces_left")
    drill.show_solution()
    assert not drill.locks
    drill.model.press(Key.HOLD)  # a stray hold must not shift the pieces under the solution
    for _ in puzzle.solution:
        drill.show_solution()
    assert tuple(Step(lock.placement, lock.held) for lock in drill.locks) == puzzle.solution
    assert (drill.verdict.status, drill.tally.right) == (Status.DONE, 0)


def test_spin_puzzles_vary():
    spins = [made("all-spin", "easy", seed).solution[-1].placement for seed in range(30)]
    assert {at.piece.name for at in spins} == set("SZJL")
    assert {at.top - at.y for at in spins} == {2, 3}
    triples = [made("t-spin-triple", "easy", seed) for seed in range(30)]
    assert {puzzle.solution[-1].placement.rotation for puzzle in triples} == {1, 3}
    assert len({puzzle.start.stack for puzzle in triples}) == 30


def test_a_piece_that_clears_nothing_breaks_the_combo():
    drill = drill_of(puzzle := made("combo", "easy", 0))
    search = LineSearch(WithoutShortCuts(puzzle.objective), RULES, PLENTY)
    drill.model.place(*next(step for step, after in search.moves(puzzle.start) if after.cleared_nothing))
    assert drill.verdict[:2] == (Status.WRONG, "combo_broken")


def test_a_search_ends_at_its_budget_or_when_cancelled():
    puzzle = made("perfect-clear", "hard", 0)
    with pytest.raises(SearchGaveUpError):
        LineSearch(puzzle.objective, RULES, 3).solve(puzzle.start)
    with pytest.raises(SearchCancelledError):
        make_puzzle("perfect-clear", "hard", 0, cancelled=lambda: True)


def test_an_unknown_kind_or_level_is_named():
    with pytest.raises(InputError, match="tetris"):
        make_puzzle("tetris", "easy", 0)
    with pytest.raises(InputError, match="brutal"):
        make_puzzle("t-spin", "brutal", 0)
