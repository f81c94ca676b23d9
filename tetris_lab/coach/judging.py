"""Has the AI judge each move of a replay, with only what the player saw."""

from array import array
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from tetris_core.candidate import Navigator
from tetris_core.decision import Decision
from tetris_core.errors import InputError, SearchCancelledError, TetrisError
from tetris_core.game.movement import Key, Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_core.rules.pieces import MAX_QUEUE
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import StrategyLike
from tetris_core.translation import tr
from tetris_kernels.availability import kernels_installed
from tetris_lab.coach.archive import Archive
from tetris_lab.coach.calibration import unit_of_loss
from tetris_lab.coach.exchange import exchange_of
from tetris_lab.coach.exemptions import Excuse, excuses_of, hindsight_at
from tetris_lab.coach.export import HABITS
from tetris_lab.coach.fault_list import faults_of
from tetris_lab.coach.finesse import finesse_report
from tetris_lab.coach.goals import GOALS, MAX_REVIEWED, CoachGoal, GoalChoice, goal_of
from tetris_lab.coach.hands import NOT_GIVEN, GivenHands, hands_of, with_hands
from tetris_lab.coach.hands_judge import HandsJudge
from tetris_lab.coach.judges import Judges
from tetris_lab.coach.missed_clears import ClearsInView, MissedClear, shortens_the_race
from tetris_lab.coach.pace import pace_of
from tetris_lab.coach.plans import same_move
from tetris_lab.coach.player_judge import PlayerJudge
from tetris_lab.coach.post_mortem import post_mortem
from tetris_lab.coach.review import UNJUDGED, FeaturePairs, Review, Verdict
from tetris_lab.coach.soft_drops import SoftDropToll, toll_of
from tetris_lab.replay.record import RecordedMove, Recorder, Replay, apply_move
from tetris_model import BoardData
from tetris_play.agents.agent import Answer, Request
from tetris_play.agents.config import make_player, uses_kernels
from tetris_play.agents.factory import make_local_agent
from tetris_play.agents.requests import MoveRequest
from tetris_play.agents.search import SearchAgent

_MOVES_BETWEEN_REPORTS = 8


def review_game(
    replay: Replay,
    strategy: StrategyLike | None = None,
    depth: int | None = None,
    *,
    goal: str | None = None,
    tap_hz: int | None = None,
    reaction_frames: int | None = None,
) -> Review:
    """Review a game for its own goal, or for `goal`. Given a strategy or a depth, that one search judges.

    `tap_hz` and `reaction_frames` are the player's hands in NES Tetris. By default the game suggests them.
    """
    if goal is not None and strategy is not None:
        raise InputError(tr("a goal and a strategy both name the judge; give one"))
    choice = None
    if strategy is None and depth is None:
        choice = default_goal(replay, goal)
        judge = choice.goal.judge(replay.start.rules)
    elif goal is not None and depth is not None:
        judge = replace(goal_of(replay, goal).goal.judge(replay.start.rules), depth=depth)
    else:
        judge = make_player(DEFAULT_STRATEGY if strategy is None else strategy, depth)
    with closing(make_local_agent(judge)) as searcher:
        *_, review = review_in_steps(searcher, replay, choice, GivenHands(tap_hz, reaction_frames))
    assert isinstance(review, Review)
    return review


def default_goal(replay: Replay, name: str | None = None) -> GoalChoice:
    """As `goal_of`, but without numba only the textbook's judge can run."""
    if name is None and not kernels_installed():
        return GoalChoice(GOALS["textbook"], "no_kernels")
    return goal_of(replay, name)


def review_in_steps(
    searcher: SearchAgent, replay: Replay, choice: GoalChoice | None = None, given: GivenHands = NOT_GIVEN
) -> Iterator[float | Review]:
    """Yield the share of the moves judged so far, now and then, and at last the review."""
    # Not imported at the top: a mistake in a student's tetris_ai.py must not keep the window shut.
    from tetris_ai import TetrisAI

    if len(replay.moves) > MAX_REVIEWED:
        raise InputError(
            tr(
                "the replay has {count:,} moves; a review takes at most {limit:,}",
                count=len(replay.moves),
                limit=MAX_REVIEWED,
            )
        )
    if hands := hands_of(replay, given):
        replay = with_hands(replay, hands)
    player = searcher.config
    goal = choice.goal if choice else None
    unit = unit_of_loss(searcher, goal, replay.start.rules) if player.has_depth else None
    pace = pace_of(replay)
    toll = toll_of(replay.start.rules, pace, goal)
    judges = _judges_of(replay, searcher, goal, unit, toll)
    clears = ClearsInView(searcher)
    excuses = excuses_of(replay)
    describer = TetrisAI(BoardData(), dict.fromkeys(HABITS, 0.0), 1, compiled=uses_kernels(player))
    verdicts = []
    archive = Archive(replay)
    features = []
    missed_clears = []
    for index, (model, move) in enumerate(replay.walk()):
        seen, step = _what_was_seen(replay, model, move, index)
        solution = clears.find(seen)
        excuse = excuses.get(index)
        is_missed = False
        if solution and not excuse:
            if clears.is_followed_by(seen, step):
                excuse = Excuse.CLEAR_IN_VIEW if goal else None  # a goal's hints can follow it too
            else:
                is_missed = not clears.find(_position_after(replay, model, index))
        hindsight = hindsight_at(replay, index)
        verdict = judges.verdict(seen, step, hindsight, excuse)._replace(late_rows=move.late_rows)
        if is_missed and seen.rules.game_mode.is_race:
            is_missed = shortens_the_race(
                seen, solution, verdict.played_line, verdict.best_line, hindsight.pieces_to_finish, toll
            )
        if is_missed:
            missed_clears.append(MissedClear(index, move.frame, solution))
        verdicts.append(archive.add(verdict, seen))
        features.append(_compare_features(describer, seen, verdict) if verdict.diverges else None)
        if index % _MOVES_BETWEEN_REPORTS == 0:
            yield index / len(replay.moves)
    if verdicts and all(verdict.grade == UNJUDGED for verdict in verdicts):
        raise TetrisError(verdicts[0].remark)
    is_cut = replay.fixed_queue or len(replay.start.queue) > MAX_QUEUE  # `game_at` deals no more than that
    pieces = min(len(replay.moves), MAX_QUEUE) if is_cut else len(replay.moves)
    recorder = Recorder(model := replay.game_at(0))
    rival_failure = ""
    try:
        for _ in searcher.play_on(model, pieces):
            yield 1.0
    except TetrisError as error:
        if player.has_depth or isinstance(error, SearchCancelledError):
            raise
        rival_failure = str(error)
    exchange = exchange_of(replay)
    review = Review(
        replay,
        player.name,
        unit,
        verdicts,
        post_mortem(replay, verdicts, exchange),
        recorder.replay(f"AI: {player.name}"),
        features,
        choice,
        missed_clears,
        finesse_report(replay),
        rival_failure,
        hands,
        pace,
        exchange,
    )
    yield replace(review, faults=faults_of(review, archive.turns()))


def _judges_of(
    replay: Replay, searcher: SearchAgent, goal: CoachGoal | None, unit: float | None, toll: SoftDropToll
) -> PlayerJudge | HandsJudge | Judges:
    if unit is None:
        return PlayerJudge(searcher)
    if replay.start.rules.rule_set.frames:
        return HandsJudge(searcher, goal, unit)
    return Judges(searcher, goal, unit, toll)


@dataclass(frozen=True)
class _ReplayRequest(Request[Answer]):
    replay: Replay

    needs_kernels = True

    @property
    def game_rules(self) -> Rules:
        return self.replay.start.rules


@dataclass(frozen=True)
class ReviewRequest(_ReplayRequest[float | Review]):
    choice: GoalChoice | None = None  # None: the agent that is asked judges alone
    hands: GivenHands = NOT_GIVEN

    def answer(self, searcher: SearchAgent) -> Iterator[float | Review]:
        return review_in_steps(searcher, self.replay, self.choice, self.hands)


@dataclass(frozen=True)
class RegradeRequest(_ReplayRequest[Verdict]):
    """Judge another move in the place of one of the replay's."""

    index: int
    step: Step
    hole_cost: float | None
    goal: CoachGoal | None = None

    def answer(self, searcher: SearchAgent) -> Iterator[Verdict]:
        replay, index = self.replay, self.index
        toll = toll_of(replay.start.rules, pace_of(replay), self.goal)
        own = replay.moves[index]
        move = own._replace(placement=self.step.placement, hold=self.step.hold)
        seen, step = _what_was_seen(replay, replay.game_at(index), move, index)
        hindsight = hindsight_at(replay, index)
        if not same_move(self.step, own.step):
            hindsight = hindsight._replace(steps=(), pieces_to_finish=None)
            replay = replace(replay, moves=[*replay.moves[:index], move], ending="")
        excuse = excuses_of(replay).get(index)
        if self.goal and not excuse and ClearsInView(searcher).is_followed_by(seen, step):
            excuse = Excuse.CLEAR_IN_VIEW
        judges = _judges_of(replay, searcher, self.goal, self.hole_cost, toll)
        yield judges.verdict(seen, step, hindsight, excuse)._replace(late_rows=own.late_rows)


@dataclass(frozen=True)
class DecisionRequest(Request[Decision]):
    """Rank every move of a verdict's position, with its own two as they were scored. Ask `verdict.judge`."""

    verdict: Verdict

    needs_kernels = True

    @property
    def game_rules(self) -> Rules:
        return self.verdict.best.position.rules

    def answer(self, searcher: SearchAgent) -> Iterator[Decision]:
        if self.verdict.opinion:
            yield from MoveRequest(self.verdict.played.position, timed=False).answer(searcher)
            return
        decision = searcher.ai.decide(self.verdict.played.position)
        own = {each.step: each for each in (self.verdict.best, self.verdict.played)}
        others = [each for each in decision.candidates if each.step not in own]
        ranked = sorted([*own.values(), *others], key=lambda each: -each.score)
        yield replace(decision, candidates=ranked).detached()


def _what_was_seen(replay: Replay, model: BoardData, move: RecordedMove, index: int) -> tuple[Snapshot, Step]:
    seen = replay.seen(model, index)
    step = move.step
    if step.hold and not seen.hold_spent and seen.start(hold=True) is None:  # it brought a piece into view
        model = model.copy()
        model.press(Key.HOLD)
        seen = model.snapshot()
    step = step._replace(hold=step.hold and not seen.hold_spent)
    if move.time_ms and (timed := seen._replace(clocked=True)).instant_gravity:
        timed = timed._replace(active=model.ghost)
        if Navigator(timed).keys(step):
            return timed, step
    return seen, step


def _position_after(replay: Replay, model: BoardData, index: int) -> Snapshot:
    """Return the position after a move as the player saw it, with a new preview and any garbage."""
    after = model.copy()
    apply_move(after, replay.moves[index])
    return replay.seen(after, index + 1)


def _compare_features(describer: Any, seen: Snapshot, verdict: Verdict) -> FeaturePairs:
    """Return each feature of the played and the best move. A judge's own count only if it is the only one."""
    has_many_judges = verdict.goal is not None and bool(verdict.goal.checks)
    only_forecasts = verdict.judge is not None and verdict.judge.strategy.forecasts  # which are no habits
    played, best = (
        describer.judge(each.step, seen).features
        | ({} if has_many_judges or only_forecasts or verdict.opinion else each.features)
        for each in (verdict.played, verdict.best)
    )
    return FeaturePairs(tuple(played), array("d", played.values()), array("d", map(best.__getitem__, played)))
