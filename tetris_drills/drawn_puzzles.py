"""Puzzles that the user has drawn: a position, its pieces and a goal, under any rules and in any well."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tetris_core.game.events import Ending, Lock
from tetris_core.game.movement import Placement, Step
from tetris_core.game.state import GameState
from tetris_core.game.step import swap_hold
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.rules.spins import Spin
from tetris_core.translation import join_sentences, tr, tr_count, translatable
from tetris_drills.drill import DrillVerdict, Status
from tetris_drills.line_drill import Help, Line, LineDrill
from tetris_drills.puzzle_objectives import CELLS_PER_PIECE
from tetris_model import BoardData

MOST_PIECES = 100


class Goal(NamedTuple):
    title: str
    measure: Callable[[Sequence[Lock], int], int]  # how much of it these locks and this attack achieve
    task: Callable[[int], str]
    suits: Callable[[Rules], bool] = lambda rules: True
    usual: int = 1
    most: int = 0  # that can be asked for; 0 for no limit


def _is_t_spin(lock: Lock) -> bool:
    return lock.placement.piece == Piece.T and lock.clear.spin == Spin.FULL


GOALS = {
    "perfect-clear": Goal(
        translatable("Perfect clear"),
        lambda locks, attack: any(lock.clear.perfect for lock in locks),
        lambda _: tr("Empty the board."),
        most=1,
    ),
    "t-spin": Goal(
        translatable("T-spin"),
        lambda locks, attack: max((len(lock.rows) for lock in locks if _is_t_spin(lock)), default=0),
        lambda lines: tr_count(
            "Clear {count} line with a T-spin.", "Clear {count} lines with one T-spin.", lines
        ),
        lambda rules: rules.rule_set.has_bonuses,
        usual=2,
        most=3,
    ),
    "lines": Goal(
        translatable("Lines"),
        lambda locks, attack: sum(len(lock.rows) for lock in locks),
        lambda lines: tr_count("Clear {count} line.", "Clear {count} lines.", lines),
    ),
    "attack": Goal(
        translatable("Attack"),
        lambda locks, attack: attack,
        lambda rows: tr_count("Make an attack of {count} row.", "Make {count} rows of attack.", rows),
        lambda rules: rules.rule_set.attack is not None,
    ),
}


class DrawnPuzzle(NamedTuple):
    name: str
    state: GameState  # its queue and its hold are all the pieces that there are
    goal: str
    amount: int
    pieces: int  # the most that may be placed
    solution: tuple[Placement, ...] = ()  # if one is known

    @property
    def task(self) -> str:
        limit = tr_count("You have {count} piece.", "You have {count} pieces.", self.pieces)
        return join_sentences((GOALS[self.goal].task(self.amount), limit))

    def solved_by(self, placements: Sequence[Placement]) -> "DrawnPuzzle":
        """Take these moves as the solution, up to the one that reaches the goal, if any does."""
        drill = DrawnDrill(self)
        drill.play_through(placements)
        is_solved = drill.verdict.status == Status.DONE
        return self._replace(solution=tuple(placements[: len(drill.locks)]) if is_solved else ())

    def why_impossible(self) -> str:
        """Say why, if counting alone shows that the goal is out of reach."""
        state = self.state
        width = state.rules.width
        filled = state.well.stack.bit_count()
        totals = [filled + CELLS_PER_PIECE * placed for placed in range(1, self.pieces + 1)]
        if self.goal == "t-spin" and Piece.T not in (*state.queue, state.hold):
            return tr("There is no T in the queue or in hold.")
        if self.goal == "perfect-clear" and all(total % width for total in totals):
            return tr("So many pieces cannot fill whole rows, so they cannot empty the board.")
        if self.goal in ("lines", "t-spin") and totals[-1] < self.amount * width:
            return tr("The board and the pieces have too few cells for so many lines.")
        return ""


def with_pieces_for(state: GameState, least: int, placements: Sequence[Placement]) -> GameState:
    """Return the state with a queue of at least this length, and as many more as the moves went on to use."""
    played: Counter[Piece | None] = Counter(at.piece for at in placements)
    dealer = state.copy()
    queue: list[Piece] = []
    while len(queue) < least or played - Counter((*queue, state.hold)):
        dealer.fill_queue()
        queue.append(dealer.queue[0])
        dealer.queue = dealer.queue[1:]
    return state.copy(queue=tuple(queue), hold_spent=False)


def reached_by(state: GameState, placements: Sequence[Placement]) -> dict[str, int]:
    """Return how much of each goal the moves achieve."""
    drill = DrawnDrill(DrawnPuzzle("", state, "lines", CELLS_PER_PIECE * MOST_PIECES + 1, MOST_PIECES))
    drill.play_through(placements)
    return {name: int(drill.achieved(goal)) for name, goal in GOALS.items()}


class DrawnDrill(LineDrill):
    """Any way to the goal is right. Only the end of the pieces makes a try wrong."""

    def __init__(self, puzzle: DrawnPuzzle) -> None:
        super().__init__()
        self.puzzle = puzzle
        self.begin(BoardData.from_state(puzzle.state))

    @property
    def pieces_left(self) -> int:
        state = self.puzzle.state
        return min(self.puzzle.pieces, len(state.queue) + bool(state.hold)) - len(self.locks)

    @property
    def queue_left(self) -> int:
        """How many of the model's queue are the puzzle's. The model deals others behind them."""
        start = self.puzzle.state
        return len(start.queue) + bool(start.hold) - len(self.locks) - bool(self.model.hold)

    @property
    def line(self) -> Line | None:
        """The rest of the solution, while the player keeps to it. Its holds depend on those so far."""
        played = [_as_locked(lock.placement) for lock in self.locks]
        solution = self.puzzle.solution
        if not solution or played != list(map(_as_locked, solution[: len(played)])):
            return None
        queue, hold = self._states[-1].queue, self._states[-1].hold
        steps = []
        for at in solution[len(played) :]:
            steps.append(Step(at, hold=queue[:1] != (at.piece,)))
            if steps[-1].hold:
                queue, hold = swap_hold(queue, hold)
            queue = queue[1:]
        return tuple(steps)

    def achieved(self, goal: Goal) -> int:
        return goal.measure(self.locks, self.model.attack - self.puzzle.state.attack)

    def judge(self, lock: Lock) -> DrillVerdict:
        super().judge(lock)
        if self.achieved(GOALS[self.puzzle.goal]) >= self.puzzle.amount:
            self.help = self.help if self.line == () else Help.NONE
            return DrillVerdict(Status.DONE, "solved")
        self._keep_to_its_pieces()
        if not self.line:
            self.help = Help.NONE
        if not self.pieces_left:
            return DrillVerdict(Status.WRONG, "no_pieces_left")
        return DrillVerdict(Status.WRONG, "no_room") if self.model.ending else DrillVerdict()

    def rewound(self) -> None:
        super().rewound()
        self._keep_to_its_pieces()

    def hint(self) -> None:
        """Outline one move of the solution, after taking back any pieces that have left it."""
        if self.puzzle.solution and self.verdict.status != Status.DONE:
            while self.line is None:
                self.undo()
            super().hint()

    def show_solution(self) -> None:
        if self.puzzle.solution:
            super().show_solution()

    def play_through(self, placements: Sequence[Placement], verify: bool = False) -> None:
        """Play the moves until there is a verdict. With `verify`, an illegal one is an error."""
        self.model.on_lock.append(self.note_lock)
        for at in placements:
            if self.verdict.status == Status.GOING:
                self.model.place(at, hold=at.piece != self.model.state.queue[0], verify=verify)
        self.model.on_lock.remove(self.note_lock)

    def _keep_to_its_pieces(self) -> None:
        """Let no hold bring a piece from beyond the queue. The last of all comes out of hold by itself."""
        state = self.model.state
        if self.queue_left + bool(state.hold) == 1:
            last = state.hold or state.queue[0]
            # A second of its kind follows, so that a hold changes nothing.
            self.model.restore(state.copy(queue=(last, last), hold=None, active=None, ending=Ending.NONE))
            self._states[-1] = self.model.state.copy()


def _as_locked(at: Placement) -> tuple[int, Spin]:
    """What makes two moves the same: an S, a Z or an I can fill the same cells in two rotations."""
    return at.bits, at.spin
