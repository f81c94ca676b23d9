"""A reviewed game, as values. Nothing here loads numba."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from tetris_core.candidate import Candidate, Navigator
from tetris_core.explain.hands import tap_texts
from tetris_core.explain.names import listed_clauses, move_in_brief
from tetris_core.explain.reasons import (
    columns_with_more_holes,
    dies_by_garbage,
    explain_loss,
    is_doomed,
    surely_dies,
)
from tetris_core.explain.wording import Reason
from tetris_core.game.events import Ending
from tetris_core.game.snapshot import Move
from tetris_core.strategy.features import DEATH, describe
from tetris_core.summary.claims import FAULTS, Claim, keeps
from tetris_core.summary.wording import columns_in_words, sentence
from tetris_core.translation import in_english, join_sentences, tr, tr_count, translatable
from tetris_lab.coach.cost import Cost
from tetris_lab.coach.exchange import Exchange
from tetris_lab.coach.exemptions import Excuse, excuse_text
from tetris_lab.coach.fault_kinds import KINDS_BY_HANDS, FaultKind, kind_text, kind_title, tightness_text
from tetris_lab.coach.finesse import FinesseReport
from tetris_lab.coach.flaws import Flaw, holes_made, vague_flaw, visible_flaws, why_holes_cost_little
from tetris_lab.coach.goals import LOSS_PER_PIECE, CoachGoal, GoalChoice, Unit
from tetris_lab.coach.hands import AssumedHands
from tetris_lab.coach.lessons import Fault, Lesson, lessons_of
from tetris_lab.coach.missed_clears import MissedClear
from tetris_lab.coach.overview import tetris_figures, wasted_pieces
from tetris_lab.coach.pace import Pace
from tetris_lab.coach.sequel import Sequel, line_of
from tetris_lab.formats.json_pages import steps_as_json
from tetris_lab.replay.record import Replay
from tetris_play.agents.config import AgentConfig

if TYPE_CHECKING:
    from tetris_lab.coach.post_mortem import PostMortem

_GRADE_TEXTS = {
    "best": translatable("best"),
    "good": translatable("good"),
    "inaccuracy": translatable("inaccuracy"),
    "mistake": translatable("mistake"),
    "blunder": translatable("blunder"),
}
GRADES = tuple(_GRADE_TEXTS)  # codes, which files hold and `grade_text` words
# What takes the place of a grade, when the judge is a user's player or a bot.
AGREES, DIFFERS, UNJUDGED = OPINIONS = ("agrees", "differs", "unjudged")
_OPINION_TEXTS = {
    AGREES: translatable("the judge agrees"),
    DIFFERS: translatable("the judge differs"),
    UNJUDGED: translatable("not judged"),
}
REPEATED = "repeated"  # in a count of grades: the flagged moves of a fault, other than its worst
# The least loss of each grade after "best". A loss of 1 is what covering one hole usually costs.
LEAST_LOSS = {"good": 1e-6, "inaccuracy": 0.2, "mistake": 0.6, "blunder": 2.0}
MAX_LOSS = 10.0  # also that of a move which dies where another lives


def grade_text(grade: str) -> str:
    return tr((_GRADE_TEXTS | _OPINION_TEXTS)[grade])


def grade_count_text(grade: str, count: int) -> str:
    """Such as "9 blunders"."""
    texts = {
        "best": tr("{count:,} best", count=count),
        "good": tr("{count:,} good", count=count),
        "inaccuracy": tr_count("{count:,} inaccuracy", "{count:,} inaccuracies", count),
        "mistake": tr_count("{count:,} mistake", "{count:,} mistakes", count),
        "blunder": tr_count("{count:,} blunder", "{count:,} blunders", count),
        REPEATED: tr_count(
            "{count:,} move that repeats one of those faults",
            "{count:,} moves that repeat one of those faults",
            count,
        ),
        AGREES: tr("the judge agrees on {count:,}", count=count),
        DIFFERS: tr("the judge differs on {count:,}", count=count),
        UNJUDGED: tr("{count:,} not judged", count=count),
    }
    return texts[grade]


def grade_for(loss: float, goal: CoachGoal | None = None) -> str:
    lines = (LEAST_LOSS | {"inaccuracy": goal.inaccuracy}) if goal and goal.inaccuracy else LEAST_LOSS
    return GRADES[sum(loss >= least for least in lines.values())]


def late_rows_text(rows: int) -> str:
    """Say that the judge left out rows that the meter shows. Empty for none."""
    if not rows:
        return ""
    return tr_count(
        "{count:,} incoming row came too late to react to, and was not counted.",
        "{count:,} incoming rows came too late to react to, and were not counted.",
        rows,
    )


class Opinion(NamedTuple):
    kind: str  # one of OPINIONS
    text: str


class Verdict(NamedTuple):
    stack: int  # before the move
    played: Candidate
    best: Candidate
    loss: float
    depth: int  # of the search that judged it
    judge: AgentConfig | None = None  # that search
    confirmed: bool = False  # whether a second, more thorough search agreed that it is a fault
    cost: Cost | None = None  # of a flagged move
    excuse: Excuse | None = None  # why it is not faulted, whatever a search thinks of it
    goal: CoachGoal | None = None  # None if a judge was named
    opinion: Opinion | None = None  # of a judge that cannot measure a loss, which is then 0 and means nothing
    late_rows: int = 0  # of pending garbage, which the judge was not told of
    kind: FaultKind | None = None  # a misdrop; in a game of frames, any of `KINDS_BY_HANDS`
    toll: float = 0.0  # taken off the loss for the time of the better move's soft drops
    sequel: Sequel | None = None  # None for a move that was only tried

    @property
    def played_line(self) -> tuple[Move, ...]:
        """The played move, and the best that the pieces in view could make of it."""
        return self.played.moves

    @property
    def best_line(self) -> tuple[Move, ...]:
        return self.best.moves

    @property
    def answer(self) -> Candidate:
        """The better move, with taps that start at once unless the fault is to have missed an adjustment."""
        seen = self.best.position
        if not seen.hands.opening or self.kind == FaultKind.ADJUSTMENT:
            return self.best
        return replace(
            self.best, _navigator=Navigator(seen._replace(hands=seen.hands._replace(opening=None)))
        )

    @property
    def best_keys(self) -> list[str]:
        """The fewest keys for the better move of a fault; under NES rules, its taps."""
        if not self.flagged:
            return []
        answer = self.answer
        return tap_texts(answer) if answer.position.rules.rule_set.frames else list(answer.finesse)

    @property
    def advice(self) -> str:
        """What the better move does and the played one does not. If that is no gain, its merit is named."""
        best = self.best
        if not self.diverges:
            return best.summary
        claims = [claim for claim in best.claims if claim.kind in FAULTS or self._sets_it_apart(claim)]
        if not all(claim.kind in FAULTS for claim in claims):
            return sentence(best.piece, claims)
        played, better = (each.moves[0].after.stack for each in (self.played, best))
        if columns := columns_with_more_holes(played, better):
            merit = tr("keeps {columns} open", columns=columns_in_words(sorted(columns)))
        elif self.cost and self.cost.is_a_risk:
            merit = tr("is safer")
        else:
            merit = tr("leaves more to go on from")
        if not claims:
            return tr("{move}, which {merit}.", move=move_in_brief(best), merit=merit)
        return tr(
            "{move}, which {merit}. That is worth its drawback: {summary}",
            move=move_in_brief(best),
            merit=merit,
            summary=sentence(best.piece, claims),
        )

    def _sets_it_apart(self, claim: Claim) -> bool:
        """Whether a claim about the better move is untrue of the played one, and within the game's length."""
        played, game = self.played, self.game
        if claim.clear and game.ending and claim.board >= len(game.turns):
            return False
        return not (claim in played.claims or keeps(played.position, played.moves[0], claim))

    @property
    def is_for_safety(self) -> bool:
        """Whether its whole cost is a greater chance of losing the round."""
        return self.cost is not None and self.cost.is_for_safety

    @property
    def remark(self) -> str:
        """A sentence to show under the grade; empty if there is nothing to add."""
        if self.opinion:
            return self.opinion.text
        if self.excuse:
            return excuse_text(self.excuse)
        if self.kind:
            cost = self.cost.text if self.cost else ""
            return join_sentences(
                (kind_text(self.kind, self.played, self.best), cost, tightness_text(self.answer))
            )
        if DEATH in self.best.contributions and surely_dies(self.best):
            if len(self.best_line) == 1:
                return tr("Every move tops out here.")
            return tr("Every plan that the judge found tops out.")
        return self.cost.text if self.cost else ""

    @property
    def hole_remark(self) -> str:
        """Names a covered cell that the reason leaves out, and says why one is not faulted."""
        holes = holes_made(self.played, self.game)
        if not holes or self.opinion or self.excuse == Excuse.FINISH:
            return ""
        naming = "" if holes in self.reason else tr("It {reason}.", reason=holes)
        if self.flagged or self.excuse:
            return naming
        return join_sentences((naming, why_holes_cost_little(self.played, self.best)))

    def within(self, fault: Fault | None) -> "Verdict":
        """Return it without its estimated cost, if the race refuted that."""
        return self._replace(cost=None) if fault and fault.risked else self

    def excused(self, excuse: Excuse) -> "Verdict":
        return self._replace(best=self.played, loss=0.0, confirmed=False, cost=None, excuse=excuse)

    @property
    def grade(self) -> str:
        return self.opinion.kind if self.opinion else grade_for(self.loss, self.goal)

    @property
    def title(self) -> str:
        """The grade in words, with the kind of fault if it has one."""
        grade = grade_text(self.grade)
        return tr("{grade} ({kind})", grade=grade, kind=kind_title(self.kind)) if self.kind else grade

    @property
    def flagged(self) -> bool:
        return self.grade not in ("best", "good", *OPINIONS)

    @property
    def stands_out(self) -> bool:
        """Whether it is worth going back to."""
        return self.flagged or self.grade in (DIFFERS, UNJUDGED)

    @property
    def diverges(self) -> bool:
        return self.played.placement.bits != self.best.placement.bits

    @property
    def game(self) -> Sequel:
        """What followed the move. For one that was only tried, that is its plan."""
        return self.sequel or Sequel(line_of(self.played))

    @property
    def reason(self) -> str:
        """What is wrong with the move, to follow "it"."""
        if self.grade == "best" or self.opinion:
            return ""
        return listed_clauses([flaw.text for flaw in self._flaws])

    @property
    def fault_kind(self) -> FaultKind:
        """The kind of a flagged move's fault, taken by itself."""
        if self.kind and self.kind != FaultKind.PLACEMENT:
            return self.kind
        kind = self._flaws[0].kind
        is_risky = self.cost and self.cost.is_a_risk
        return FaultKind.DANGER if is_risky and kind != FaultKind.HOLE else kind

    @property
    def is_moot(self) -> bool:
        """Whether it only lowers a forecast of attack, in a game that ended before the plan would have."""
        is_cut_short = bool(self.game.ending) and len(self.game.turns) < len(self.best_line)
        return is_cut_short and self._flaws[0].topic == "promise"

    @property
    def _flaws(self) -> list[Flaw]:
        if DEATH in self.played.contributions or (self.played.is_forecast and is_doomed(self.played)):
            return [Flaw("death", FaultKind.DANGER, self._danger)]
        if flaws := visible_flaws(self.played, self.best, self.goal, self.game, self.is_for_safety):
            return flaws
        if self.cost and self.cost.unit == Unit.ATTACK and not self.is_for_safety:
            return [Flaw("promise", FaultKind.WEAK_ATTACK, tr("leaves a board that promises less attack"))]
        by_a_network = self.goal and (self.goal.checks or self.played.is_forecast)
        if by_a_network or not (terms := self._judges_reason.loss.weighty):
            return [vague_flaw()]
        text = tr("scores less on {feature}", feature=describe(terms[0].name).name_in_words)
        return [Flaw("score", FaultKind.PLACEMENT, text)]

    @property
    def _danger(self) -> str:
        """Say that the move tops out only if the game ended with it."""
        game = self.game
        if self.sequel and (game.ending in ("", Ending.FINISHED) or len(game.turns) > len(self.played_line)):
            return tr("risks topping out")
        if len(game.turns) > 1:
            return tr("leads to topping out")
        return tr("tops out as the pending garbage rises") if dies_by_garbage(self.played) else tr("tops out")

    @property
    def exact_reason(self) -> str:
        """The same in the judge's own terms, with their values."""
        return "" if self.grade == "best" or self.opinion else self._judges_reason.exact_faults

    @property
    def _judges_reason(self) -> Reason:
        return Reason(explain_loss(self.best, self.played, self.depth))


class FeaturePairs(NamedTuple):
    """The features of a move that was played, and of the judge's in its place."""

    names: tuple[str, ...]
    played: Sequence[float]
    best: Sequence[float]


@dataclass
class Review:
    replay: Replay
    judge: str
    hole_cost: float | None  # in the judge's own score; None if it only gives opinions
    verdicts: list[Verdict]
    post_mortem: "PostMortem | None"
    rival: Replay  # the judge's game from the same start
    features: list[FeaturePairs | None]  # for each move; None where the judge agrees
    choice: GoalChoice | None = None  # None if a judge was named
    missed_clears: list[MissedClear] = field(default_factory=list)
    finesse: FinesseReport | None = None  # None if the replay has no key counts
    rival_failure: str = ""  # why the judge's own game stopped early
    hands: AssumedHands | None = None  # in a game of frames. The replay's rules then have them
    pace: Pace | None = None  # None if the game had no clock
    exchange: Exchange | None = None  # in a round of a match
    faults: list[Fault] = field(default_factory=list)  # in the order of the game

    @property
    def goal(self) -> CoachGoal | None:
        return self.choice.goal if self.choice else None

    @property
    def why(self) -> str:
        """Why that goal was picked."""
        return self.choice.why if self.choice else ""

    @property
    def counts(self) -> dict[str, int]:
        """How many moves have each grade. A fault that lasted several moves counts once."""
        repeated = self._repeated
        counted = Counter(verdict.grade for at, verdict in enumerate(self.verdicts) if at not in repeated)
        counts = {grade: counted[grade] for grade in (OPINIONS if self.hole_cost is None else GRADES)}
        return counts | {REPEATED: len(repeated)} if repeated else counts

    @property
    def _repeated(self) -> set[int]:
        return {at for fault in self.faults for at in fault.moves if at != fault.at}

    @property
    def lessons(self) -> list[Lesson]:
        """The kinds of fault that cost most; at most three."""
        return lessons_of(self.faults, self.post_mortem.kind if self.post_mortem else None)

    @property
    def loss_per_piece(self) -> float:
        return self.goal.loss_per_piece if self.goal else LOSS_PER_PIECE

    @property
    def is_a_race(self) -> bool:
        """Whether it is a race that is judged as one, so that its faults cost pieces and seconds."""
        return bool(self.goal and self.goal.is_for_a_race and self.replay.start.rules.game_mode.is_race)

    @property
    def time_text(self) -> str:
        """The player's pace and stalls, and in a Sprint why its faults cost no more than they do."""
        if not self.pace:
            return ""
        stalls = len(self.pace.stalls)
        lost = sum(self.pace.times[at] - self.pace.usual for at in self.pace.stalls)
        sentences = [self.pace.text]
        if stalls:
            sentences.append(
                tr_count(
                    "{count:,} stall took {seconds:.1f} s.",
                    "{count:,} stalls took {seconds:.1f} s.",
                    stalls,
                    seconds=lost,
                )
            )
        if self.is_a_race and self.replay.start.rules.game_mode.lines:
            wasted = wasted_pieces(self.replay)
            sentences.append(
                tr(
                    "Spare pieces: {pieces:g}. They took {seconds:.1f} s, which the bad moves share.",
                    pieces=wasted,
                    seconds=wasted * self.pace.piece,
                )
            )
        return join_sentences(sentences)

    def fault_at(self, index: int) -> Fault | None:
        """Return the fault that a flagged move belongs to."""
        return next((fault for fault in self.faults if index in fault.moves), None)

    @property
    def kinds(self) -> dict[FaultKind, int]:
        """How many faults are of each of `KINDS_BY_HANDS`. Empty unless the game has frames."""
        counted = Counter(self.verdicts[fault.at].kind for fault in self.faults if fault.moves)
        return {kind: counted[kind] for kind in KINDS_BY_HANDS} if self.hands and self.hole_cost else {}

    @property
    def failures(self) -> list[str]:
        """Sentences on what the judge failed to do."""
        moves = zip(self.replay.moves, self.verdicts, strict=True)
        unjudged = [(move.frame, verdict.remark) for move, verdict in moves if verdict.grade == UNJUDGED]
        failures = []
        if unjudged:
            frame, reason = unjudged[0]
            failures.append(
                tr_count(
                    "{count:,} move was not judged. At piece {frame}: {reason}",
                    "{count:,} moves were not judged. At piece {frame}: {reason}",
                    len(unjudged),
                    frame=frame,
                    reason=reason,
                )
            )
        if self.rival_failure:
            failures.append(tr("The judge's own game stopped early: {reason}", reason=self.rival_failure))
        return failures

    def worst(self, count: int) -> list[int]:
        """Return the worst move of each fault. In a lost game, those after the turning point come last."""
        lost = self.post_mortem
        turn = lost.turned_at if lost and lost.fatal_move else len(self.verdicts)
        flagged = [index for index, verdict in enumerate(self.verdicts) if verdict.stands_out]
        return sorted(
            sorted(set(flagged) - self._repeated),
            key=lambda index: (index > turn, -self.verdicts[index].loss),
        )[:count]

    def results(self) -> dict[str, dict[str, Any]]:
        return {"player": _result(self.replay), "ai": _result(self.rival)}

    def leanings(self) -> dict[str, float]:
        """Where the moves differ: how much more of each feature the player's has, on average."""
        return {name: sum(gaps) / len(gaps) for name, gaps in self.feature_gaps().items()}

    def feature_gaps(self) -> Mapping[str, Sequence[float]]:
        """How much more of each feature the player's move has, at each move that differs."""
        gaps: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        for pairs in filter(None, self.features):
            for name, played, best in zip(*pairs, strict=True):
                gaps[name].append(played - best)
        return gaps

    def to_json(self) -> dict[str, Any]:
        return self.overview_json() | {"moves": list(self.moves_json())}

    def moves_json(self) -> Iterator[dict[str, Any]]:
        """The `moves` of `to_json`, one at a time."""
        pace = self.pace
        stalls = set(pace.stalls if pace else ())
        fault_of = {at: place for place, fault in enumerate(self.faults) for at in fault.moves}
        for at, (move, verdict) in enumerate(zip(self.replay.moves, self.verdicts, strict=True)):
            with in_english():
                entry = {
                    "frame": move.frame,
                    "piece": move.placement.piece.name,
                    "cells": move.placement.cells,
                    "hold": move.hold,
                    "grade": verdict.grade,
                    "kind": verdict.kind,
                    "loss": None if verdict.opinion else verdict.loss,
                    "reason": verdict.remark if verdict.opinion else verdict.reason,
                    "exact_reason": verdict.exact_reason,
                    "best": None if verdict.grade == UNJUDGED else move_in_brief(verdict.best),
                    "best_summary": None if verdict.grade == UNJUDGED else verdict.best.summary,
                    "best_cells": None if verdict.grade == UNJUDGED else verdict.best.cells,
                    "best_keys": verdict.best_keys,
                    "fault": fault_of.get(at),
                    "seconds": pace and pace.times[at],
                    "stall": at in stalls,
                    "soft_drop_loss": verdict.toll,
                    "confirmed": verdict.confirmed,
                    "cost": verdict.cost and verdict.cost.to_json(),
                    "excuse": verdict.excuse,
                    "late_rows": verdict.late_rows,
                    "played_line": line_as_json(verdict.played_line),
                    "best_line": [] if verdict.grade == UNJUDGED else line_as_json(verdict.best_line),
                }
            yield entry

    @in_english()
    def overview_json(self) -> dict[str, Any]:
        """All of `to_json` but its `moves`."""
        pace = self.pace
        results = self.results()
        figures = tetris_figures(self.replay)
        return {
            "player": self.replay.player,
            "comments": self.replay.comments,
            "width": self.replay.start.rules.width,
            "judge": self.judge,
            "goal": self.goal and self.goal.name,
            "goal_reason": self.why,
            **results["player"],
            "lessons": [lesson.to_json() for lesson in self.lessons],
            "faults": [fault.to_json() for fault in self.faults],
            "pace": pace and pace.to_json(),
            "exchange": self.exchange and self.exchange.to_json(),
            "grades": self.counts,
            "kinds": self.kinds,
            "hands": self.hands and self.hands._asdict(),
            "figures": figures and figures._asdict(),
            "gaps": [
                {"after": each.frame, "pieces": each.gap.pieces} for each in self.replay.moves if each.gap
            ],
            "hole_cost": self.hole_cost,
            "post_mortem": self.post_mortem and self.post_mortem.to_json(),
            "ai_on_the_same_pieces": results["ai"],
            "leanings": self.leanings(),
            "warnings": [*self.replay.warnings, *self.failures],
            "missed_perfect_clears": [
                {"frame": missed.frame, "line": line_as_json(missed.line)} for missed in self.missed_clears
            ],
            "finesse": self.finesse and self.finesse.to_json(),
        }


def line_as_json(line: tuple[Move, ...]) -> list[dict[str, Any]]:
    return steps_as_json(move.step for move in line)


def _result(replay: Replay) -> dict[str, Any]:
    end = replay.game_at(len(replay.moves))
    totals = {
        name: getattr(end, name) - getattr(replay.start, name)
        for name in ("pieces", "lines", "score", "attack")
    }
    return totals | {"ending": replay.ending}
