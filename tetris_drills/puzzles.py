"""Puzzles without end. A seed makes the same puzzle on every machine.

Positions are tried until one has a solution, has no shorter one, and is lost by the moves that look best.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from tetris_core.errors import InputError, unknown
from tetris_core.game.finesse import check_finesse
from tetris_core.game.movement import Key, Step
from tetris_core.game.state import GameState
from tetris_core.plain.perfect_clears import Cancelled, check_cancelled
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.pieces import Piece
from tetris_core.translation import tr, translatable
from tetris_drills import puzzle_boards, puzzle_slots
from tetris_drills import puzzle_objectives as objectives
from tetris_drills.drill import DRILL_RULES
from tetris_drills.line_drill import Line
from tetris_drills.puzzle_boards import PuzzleDraft
from tetris_drills.puzzle_objectives import Branch, Objective, PuzzlePosition
from tetris_lab.openers.building import placements_by_bits
from tetris_lab.openers.ordering import SearchGaveUpError
from tetris_model import BoardData
from tetris_play.agents.agent import Request
from tetris_play.agents.search import SearchAgent

LEVELS = {"easy": translatable("Easy"), "medium": translatable("Medium"), "hard": translatable("Hard")}
_MOVES_PER_SEARCH = 3000
_MOVES_PER_OUTLOOK = 30_000  # of a search that follows a player's move


class Puzzle(NamedTuple):
    kind: str
    level: str
    seed: int
    objective: Objective
    state: GameState
    pieces: int  # the most that may be placed
    solution: Line

    @property
    def start(self) -> PuzzlePosition:
        return PuzzlePosition.of(self.state, self.pieces)

    @property
    def task(self) -> str:
        return self.objective.task(self.start)


class PuzzleRecipe(NamedTuple):
    pieces: int
    drafts: Callable[[random.Random, Rules, int], Iterator[PuzzleDraft]]


class PuzzleKind(NamedTuple):
    title: str
    objective: Objective
    shown_objective: Objective  # the same or a narrower one, by which the stored solution is found
    recipes: tuple[PuzzleRecipe, ...]  # for each of the LEVELS
    obvious_moves: int = 1  # so many of them in a row must lose
    rule_set: str = ""  # the only one that it is played under, if it needs one
    may_be_shorter: bool = True  # False if the goal is to use every piece

    def rules_for(self, chosen: Rules) -> Rules:
        return make_rules(self.rule_set, mode=chosen.mode) if self.rule_set else chosen


_before_a_triple = partial(puzzle_slots.before_a_spin, spinners=(Piece.T,), least_lines=3)
_before_an_all_spin = partial(
    puzzle_slots.before_a_spin, spinners=(Piece.S, Piece.Z, Piece.J, Piece.L), least_lines=2
)

KINDS = {
    "perfect-clear": PuzzleKind(
        translatable("Perfect clear"),
        objectives.PerfectClear(),
        objectives.PerfectClear(),
        tuple(PuzzleRecipe(pieces, puzzle_boards.before_a_perfect_clear) for pieces in (3, 4, 5)),
    ),
    "t-spin": PuzzleKind(
        translatable("T-spin double"),
        objectives.TSpinDouble(),
        objectives.CleanTSpinDouble(),
        tuple(PuzzleRecipe(pieces, puzzle_boards.beside_a_well) for pieces in (2, 3, 4)),
    ),
    "t-spin-triple": PuzzleKind(
        translatable("T-spin triple"),
        objectives.TSpinTriple(),
        objectives.TSpinTriple(),
        tuple(PuzzleRecipe(pieces, _before_a_triple) for pieces in (2, 3, 4)),
    ),
    "all-spin": PuzzleKind(
        translatable("All-spin"),
        objectives.AllSpin(),
        objectives.AllSpin(),
        tuple(PuzzleRecipe(pieces, _before_an_all_spin) for pieces in (2, 3, 4)),
        rule_set="tetrio",
    ),
    "combo": PuzzleKind(
        translatable("Combo"),
        objectives.Combo(),
        objectives.Combo(),
        tuple(PuzzleRecipe(pieces, puzzle_boards.in_a_wide_well) for pieces in (4, 5, 6)),
        may_be_shorter=False,
    ),
    "downstack": PuzzleKind(
        translatable("The way down"),
        objectives.Downstack(),
        objectives.LikelyDownstack(),
        (
            PuzzleRecipe(3, partial(puzzle_boards.down_the_cheese, rows=2)),
            PuzzleRecipe(4, partial(puzzle_boards.down_the_cheese, rows=3)),
            PuzzleRecipe(5, partial(puzzle_boards.down_the_cheese, rows=3)),
        ),
        obvious_moves=2,  # where one alone loses, there is seldom any way down
    ),
}


class LineSearch:
    """A depth-first search of every legal line of a puzzle. It never waits for numba."""

    def __init__(
        self, objective: Objective, rules: Rules, budget: int, cancelled: Cancelled = lambda: False
    ) -> None:
        """`budget` counts the moves that may be tried, so a search ends alike on every machine."""
        self.objective = objective
        self._rules = rules
        self._budget = budget
        self._cancelled = cancelled
        self._dead_ends: set[PuzzlePosition] = set()

    def solve(self, position: PuzzlePosition, may_hold: bool = True) -> Line | None:
        """Return a line that reaches the objective. None is the proof that there is none."""
        if self.objective.reached(position):
            return ()
        if not position.queue or position in self._dead_ends or self.objective.hopeless(position):
            return None
        for step, after in self.objective.worth_trying(self.moves(position, may_hold)):
            rest = self.solve(after)
            if rest is not None:
                return (step, *rest)
        if may_hold:
            self._dead_ends.add(position)
        return None

    def moves(self, position: PuzzlePosition, may_hold: bool = True) -> Iterator[Branch]:
        check_cancelled(self._cancelled)
        current = position.queue[0]
        choices = [(current, False)]
        if may_hold and position.hold != current:
            choices.append((position.hold, True))
        for piece, hold in choices:
            if self.objective.can_use(position, piece):
                found = placements_by_bits(piece, position.stack, self._rules).values()
                lowest_first = sorted(found, key=lambda at: at.y)  # so that the line found is a natural one
                steps = [Step(at, hold) for at in self.objective.usable(position, lowest_first)]
                self._budget -= len(steps)
                if self._budget < 0:
                    raise SearchGaveUpError
                yield from ((step, position.after(step)) for step in steps)


def make_puzzle(
    kind: str, level: str, seed: int, rules: Rules = DRILL_RULES, cancelled: Cancelled = lambda: False
) -> Puzzle:
    if kind not in KINDS:
        raise InputError(unknown(tr("kind of puzzle"), kind, KINDS))
    if level not in LEVELS:
        raise InputError(unknown(tr("level"), level, LEVELS))
    recipe = KINDS[kind].recipes[list(LEVELS).index(level)]
    rng = random.Random(f"{kind} {level} {seed}")
    rules = KINDS[kind].rules_for(rules)
    while True:
        check_cancelled(cancelled)
        for state, line in recipe.drafts(rng, rules, recipe.pieces):
            with suppress(SearchGaveUpError):
                start = PuzzlePosition.of(state, recipe.pieces)
                solution = _hidden_solution(KINDS[kind], start, line, rules, cancelled)
                fresh = state.copy(active=None, combo=0, back_to_back=0)
                if solution and _suits_the_hands(fresh, solution, may_tuck=level != "easy"):
                    return Puzzle(kind, level, seed, KINDS[kind].objective, fresh, recipe.pieces, solution)


def obvious_move(objective: Objective, rules: Rules, start: PuzzlePosition) -> Step | None:
    """Return the move that leaves the tidiest board, of those that do not lose at a glance."""
    moves = LineSearch(objective, rules, _MOVES_PER_SEARCH).moves(start)
    tidiest = min(moves, key=lambda move: puzzle_boards.untidiness(move[1]), default=None)
    return tidiest[0] if tidiest else None


def _suits_the_hands(state: GameState, line: Line, may_tuck: bool) -> bool:
    """Whether the line has keys, none of which stops a soft drop halfway: an instant soft drop cannot."""
    model = BoardData.from_state(state)
    for played, step in enumerate(line, 1):
        presses = check_finesse(model.snapshot(), step, ()).best
        is_the_spin = played == len(line) and step.placement.spin
        if not presses or Key.DOWN in presses or (Key.SOFT_DROP in presses and not (may_tuck or is_the_spin)):
            return False
        model.place(*step, verify=False)
    return True


def _proven(line: Line, position: PuzzlePosition, objective: Objective, rules: Rules) -> Line | None:
    """Return the line with the spins that the rules give it, if it is legal and reaches the objective."""
    steps = []
    for wanted, hold in line:
        at = placements_by_bits(wanted.piece, position.stack, rules).get(wanted.bits)
        if at is None:
            return None
        steps.append(Step(at, hold))
        position = position.after(steps[-1])
    return tuple(steps) if objective.reached(position) else None


def _hidden_solution(
    kind: PuzzleKind, start: PuzzlePosition, meant: Line, rules: Rules, cancelled: Cancelled
) -> Line | None:
    """Return a solution, unless there is an easy way. `meant` is the one that the position was made for."""
    finder = LineSearch(kind.shown_objective, rules, _MOVES_PER_SEARCH, cancelled)
    solution = _proven(meant, start, kind.objective, rules) if meant else finder.solve(start)
    if not solution or len(solution) < len(start.queue):
        return None
    after_the_obvious = start
    for _ in range(kind.obvious_moves):
        if step := obvious_move(kind.objective, rules, after_the_obvious):
            after_the_obvious = after_the_obvious.after(step)
    one_piece_fewer = start._replace(queue=start.queue[:-1])
    for easy_way in (after_the_obvious, one_piece_fewer) if kind.may_be_shorter else (after_the_obvious,):
        if not meant and finder.solve(easy_way) is not None:
            return None
        with suppress(SearchGaveUpError):  # a line that is so hard to find spoils no puzzle
            if LineSearch(kind.objective, rules, _MOVES_PER_SEARCH).solve(easy_way) is not None:
                return None
    return solution


# What puzzles ask of an agent. Both are plain Python, which the window runs in a child process.


@dataclass(frozen=True)
class PuzzleRequest(Request[Puzzle]):
    kind: str
    level: str
    seed: int
    rules: Rules = DRILL_RULES

    def answer(self, searcher: SearchAgent) -> Iterator[Puzzle]:
        yield make_puzzle(self.kind, self.level, self.seed, self.rules, lambda: searcher.cancelled)


class PuzzleOutlook(NamedTuple):
    position: PuzzlePosition
    line: Line | None
    proven: bool = True  # False: the search gave up, so there may be a line all the same


@dataclass(frozen=True)
class OutlookRequest(Request[PuzzleOutlook]):
    """Can the objective of this kind of puzzle still be reached, and how?"""

    kind: str
    position: PuzzlePosition
    rules: Rules

    def answer(self, searcher: SearchAgent) -> Iterator[PuzzleOutlook]:
        kind = KINDS[self.kind]
        try:
            for objective in dict.fromkeys((kind.shown_objective, kind.objective)):
                search = LineSearch(objective, self.rules, _MOVES_PER_OUTLOOK, lambda: searcher.cancelled)
                if (line := search.solve(self.position)) is not None:
                    break
        except SearchGaveUpError:
            yield PuzzleOutlook(self.position, None, proven=False)
        else:
            yield PuzzleOutlook(self.position, line)
