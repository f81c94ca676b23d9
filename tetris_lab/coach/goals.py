"""What a game is judged for, and by whom. Nothing here loads a search."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from tetris_core.errors import InputError, unknown
from tetris_core.rules import Rules
from tetris_core.rules.scoring import Clear
from tetris_core.strategy.limits import DEFAULT_BEAM, DEFAULT_DEPTH, EXHAUSTIVE_DEPTH, MAX_DEPTH
from tetris_core.strategy.reading import load_strategy, strategy_under
from tetris_core.translation import tr, translatable
from tetris_lab.replay.record import Replay
from tetris_play.agents.config import AgentConfig

_CELLS_OF_A_PIECE = 4
MAX_REVIEWED = 100_000  # moves
LOSS_PER_PIECE = 0.25  # so one or two pieces more are an inaccuracy, and three a mistake
_ATTACKING_SHARE = 0.4  # of the lines
_LINES_OF_A_PERFECT_CLEAR = 4  # as a rule


class Unit(StrEnum):
    """What the cost of a move is counted in."""

    HOLES = "holes"
    PIECES = "pieces"
    POINTS = "points"
    ATTACK = "attack"
    CHANCE_TO_LOSE = "chance_to_lose"


class JudgeSearch(NamedTuple):
    strategy: str
    beam: int = DEFAULT_BEAM
    depth: int = 0  # 0: as many pieces as the player sees
    weights: tuple[tuple[str, float], ...] = ()  # in the place of the strategy's own, or added to them

    def under(self, rules: Rules) -> "JudgeSearch":
        return self._replace(strategy=strategy_under(rules, self.strategy))


@dataclass(frozen=True)
class CoachGoal:
    name: str  # the key of `GOALS`, which flags and files hold
    title: str
    description: str  # one sentence of what is judged
    unit: Unit
    first: JudgeSearch  # it looks at every move, and gives the hints
    checks: tuple[JudgeSearch, ...] = ()  # each must agree before a move is faulted; the most thorough last
    hole_cost: float | None = None  # the score that counts as a loss of 1; None if it has to be measured
    holes_per_loss: float = 1.0  # where it is measured: how much of a hole counts as a loss of 1
    inaccuracy: float | None = None  # the least loss of that grade, where it is not the usual one
    loss_per_piece: float = LOSS_PER_PIECE  # of the time for one piece, or of one more piece in a race
    is_for_a_race: bool = False

    def judge(self, rules: Rules) -> AgentConfig:
        return self.judge_seeing(rules, rules.previews + 1)

    def judge_seeing(self, rules: Rules, pieces: int) -> AgentConfig:
        # Its checks are beams, which edited code cannot play, and all of a goal's searches must be one code.
        return player_for(self.first.under(rules), pieces, stock=bool(self.checks))


# A network's forecast is rough, and its errors differ from one depth to another.
_ATTACK_CHECKS = (JudgeSearch("striker", beam=32, depth=4), JudgeSearch("striker", beam=150))
_ATTACK = CoachGoal(
    "attack",
    translatable("Attack"),
    translatable("The attack that a move leads to."),
    Unit.ATTACK,
    JudgeSearch("striker", beam=32),
    _ATTACK_CHECKS,
    hole_cost=5.0,
    inaccuracy=0.12,  # an attacker mends many a needless hole at little cost
    loss_per_piece=0.1,  # half a line of attack
)

GOALS = {
    goal.name: goal
    for goal in (
        CoachGoal(
            "sprint",
            translatable("Sprint"),
            translatable("Clean stacking that reaches the last line in few pieces."),
            Unit.HOLES,
            JudgeSearch("sprinter", beam=32),
            (JudgeSearch("sprinter", beam=300),),
            hole_cost=22.5,  # of one that stays through six moves
            is_for_a_race=True,
        ),
        replace(
            _ATTACK,
            name="points",
            title=translatable("Points"),
            description=translatable(
                "The points that a move leads to, by T-spins, tetrises and back to back."
            ),
            unit=Unit.POINTS,
        ),
        CoachGoal(
            "tetrises",
            translatable("Tetrises"),
            translatable("Safe stacking for tetrises, which score most where nothing can spin."),
            Unit.HOLES,
            JudgeSearch("stacker"),
            (JudgeSearch("stacker"),),
        ),
        CoachGoal(
            "score",
            translatable("Score"),
            translatable("The final score of NES Tetris, with the risk of topping out counted in points."),
            Unit.POINTS,
            JudgeSearch("nes", depth=3),
            hole_cost=600.0,  # half a tetris, before the level multiplies it
        ),
        CoachGoal(
            "dig",
            translatable("Dig"),
            translatable("Clearing the garbage in the fewest pieces."),
            Unit.PIECES,
            JudgeSearch("digger", beam=32),
            (JudgeSearch("digger", beam=32, depth=4), JudgeSearch("digger", beam=150)),
            hole_cost=3.0,
            loss_per_piece=1 / 3,
            is_for_a_race=True,
        ),
        replace(
            _ATTACK,
            name="win",
            title=translatable("Win"),
            description=translatable(
                "Attack, weighed against the chance of topping out under the pending garbage."
            ),
            unit=Unit.CHANCE_TO_LOSE,
            first=JudgeSearch("versus", beam=32),
            checks=tuple(check._replace(strategy="versus") for check in _ATTACK_CHECKS),
        ),
        _ATTACK,
        CoachGoal(
            "survive",
            translatable("Survive"),
            translatable("How safe a move leaves the stack."),
            Unit.HOLES,
            JudgeSearch("neural", depth=DEFAULT_DEPTH),
            # So deep a search mends nearly any hole, so it also counts how long that takes.
            (JudgeSearch("neural", beam=60, weights=(("lingering_holes", -0.15),)),),
            holes_per_loss=0.6,  # strong players differ little in risk, so a small rise is telling
        ),
        CoachGoal(
            "textbook",
            translatable("Textbook"),
            translatable("Six classic features and a two-piece search, as in the papers."),
            Unit.HOLES,
            JudgeSearch("dellacherie", depth=DEFAULT_DEPTH),
        ),
    )
}

_WHY_TEXTS = {
    "chosen": translatable("You chose this goal."),
    "mode": translatable("It is the goal of {mode}."),
    "research": translatable("Games under research rules are judged as in the papers."),
    "frames": translatable("Games under NES rules are judged for their score."),
    "difficult": translatable(
        "Tetrises, spins and perfect clears took {difficult:,} of the {lines:,} lines."
    ),
    "no_lines": translatable("No line was cleared, so nothing shows another aim."),
    "width": translatable("The usual judge is a network, which needs a well of 10 columns."),
    "no_kernels": translatable("The other judges need numba, which is not installed."),
}


class GoalChoice(NamedTuple):
    """A goal, and why it was picked."""

    goal: CoachGoal
    cause: str = "chosen"  # a key of `_WHY_TEXTS`
    mode: str = ""  # its title, in English
    lines: int = 0
    difficult: int = 0  # of those lines, the ones that tetrises, T-spins and perfect clears took

    @property
    def why(self) -> str:
        return tr(_WHY_TEXTS[self.cause], mode=tr(self.mode), lines=self.lines, difficult=self.difficult)


def goal_named(name: str) -> CoachGoal:
    if name not in GOALS:
        raise InputError(unknown(tr("goal"), name, GOALS))
    return GOALS[name]


def goal_for(rules: Rules) -> CoachGoal | None:
    """The goal that the rules set. None if they leave it to the player."""
    goal = _goal_of_mode(rules)
    return goal and _for_width(goal, rules)


def goal_of(replay: Replay, name: str | None = None) -> GoalChoice:
    """The goal that is named; else that of the mode; else the one that the player evidently played for."""
    rules = replay.start.rules
    if name is not None:
        goal = _suited(goal_named(name), rules)
        if rules.rule_set.frames and goal.checks:  # their searches know nothing of hands
            raise InputError(
                tr("a game under NES rules is judged for score or textbook, not {goal}", goal=name)
            )
        goal.judge(rules).strategy.check_rules(rules)
        return GoalChoice(goal)
    choice = _usual_choice(replay)
    goal = _for_width(choice.goal, rules)
    return choice if goal == choice.goal else GoalChoice(goal, "width")


def goals_offered(rules: Rules) -> list[CoachGoal]:
    """Return the goals that make sense for a game, the mode's own first."""
    if rules.rule_set.frames:
        return [GOALS["score"]]
    goals = (_goal_of_mode(rules), GOALS["survive"], _suited(_ATTACK, rules))
    return list(dict.fromkeys(_for_width(goal, rules) for goal in goals if goal))


def hint_player(rules: Rules) -> AgentConfig | None:
    """Who gives hints unless the player names an AI. None if the mode has no single goal."""
    goal = goal_for(rules)
    return goal.judge(rules) if goal else None


def _goal_of_mode(rules: Rules) -> CoachGoal | None:
    mode = rules.game_mode
    if not rules.rule_set.steered:
        return GOALS["textbook"]
    if rules.rule_set.frames:
        return GOALS["score"]
    if mode.has_opponent:
        return GOALS["win"] if rules.rule_set.attack else GOALS["survive"]
    if mode.is_race:
        return GOALS["dig" if mode.garbage_to_dig else "sprint"]
    if mode.time_limit_ms:
        return _suited(GOALS["points"], rules)
    return None if mode.is_endless else GOALS["survive"]


def _usual_choice(replay: Replay) -> GoalChoice:
    rules = replay.start.rules
    if rules.rule_set.frames:
        return GoalChoice(GOALS["score"], "frames")
    if goal := _goal_of_mode(rules):
        return GoalChoice(goal, "mode" if rules.rule_set.steered else "research", rules.game_mode.title)
    lines = sum(move.lines for move in replay.moves[:MAX_REVIEWED])
    difficult = _difficult_lines(replay)
    if not lines:
        return GoalChoice(GOALS["survive"], "no_lines")
    goal = GOALS["survive"] if difficult < _ATTACKING_SHARE * lines else _suited(_ATTACK, rules)
    return GoalChoice(goal, "difficult", lines=lines, difficult=difficult)


@cache
def player_for(search: JudgeSearch, pieces_in_view: int, stock: bool = True) -> AgentConfig:
    strategy = load_strategy(search.strategy).with_weights(**dict(search.weights))
    return AgentConfig(
        strategy, search.depth or min(pieces_in_view, MAX_DEPTH), beam=search.beam, stock=stock
    )


def checker_for(search: JudgeSearch, pieces_in_view: int) -> AgentConfig:
    """Return a check's player. It looks past few previews by a beam, since a full search takes too long."""
    return player_for(search, max(pieces_in_view, EXHAUSTIVE_DEPTH + 1))


def _difficult_lines(replay: Replay) -> int:
    """Count the lines of tetrises, T-spins and perfect clears. Counting cells spares playing the game."""
    cells = replay.start.snapshot().stack.bit_count()
    width = replay.start.rules.width
    difficult = 0
    ordinary = 0  # since the board was last empty
    for move in replay.moves[:MAX_REVIEWED]:
        cells += _CELLS_OF_A_PIECE - width * move.lines
        if move.lines and Clear(move.lines, move.placement.spin).difficult:
            difficult += move.lines
        else:
            ordinary += move.lines
        if cells == 0:
            difficult += min(ordinary, _LINES_OF_A_PERFECT_CLEAR)
            ordinary = 0
        cells += (width - 1) * len(move.garbage)
    return difficult


def _suited(goal: CoachGoal, rules: Rules) -> CoachGoal:
    """Return the goal, or tetrises where it needs attack and the rules send none."""
    needs_attack = goal.unit in (Unit.ATTACK, Unit.POINTS, Unit.CHANCE_TO_LOSE) and goal != GOALS["score"]
    return GOALS["tetrises"] if needs_attack and not rules.rule_set.attack else goal


def _for_width(goal: CoachGoal, rules: Rules) -> CoachGoal:
    """Return the goal, or the textbook's where its judge is a network and the well is not 10 wide."""
    with suppress(InputError):
        goal.judge(rules).strategy.check_rules(rules)
        return goal
    return GOALS["textbook"]
