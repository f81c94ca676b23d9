"""Gathers a judged game's faults, and puts a cost on each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tetris_core.translation import join_sentences, tr, tr_count
from tetris_lab.coach.chances import Chance, Episode, episodes_of
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.goals import Unit
from tetris_lab.coach.lessons import Fault
from tetris_lab.coach.overview import wasted_pieces
from tetris_lab.coach.pace import time_counts
from tetris_lab.coach.post_mortem import PostMortem
from tetris_lab.coach.review import LEAST_LOSS, Review, Verdict
from tetris_lab.coach.sequel import Turn


class _BadMove(NamedTuple):
    frame: int
    verdict: Verdict

    @property
    def text(self) -> str:
        verdict = self.verdict
        risk = verdict.cost.text if verdict.cost and verdict.cost.is_a_risk else ""
        return join_sentences((tr("Piece {frame} {reason}.", frame=self.frame, reason=verdict.reason), risk))


class _MissedChance(NamedTuple):
    first: int  # the numbers of the pieces at which it was first and last in view
    last: int
    chance: Chance

    @property
    def text(self) -> str:
        first, last, chance = self
        blanks = {"chance": chance.name, "first": first, "last": last}
        if chance.taken_after is not None:
            taken = last + chance.taken_after
            return tr(
                "The {chance} that was in view at piece {first} came only at piece {taken}.",
                taken=taken,
                **blanks,
            )
        if chance.ahead:
            return tr_count(
                "At piece {first}, the pieces in view allowed a {chance}, which was not played.",
                "At pieces {first}–{last}, the pieces in view allowed a {chance}, which was not played.",
                last - first + 1,
                **blanks,
            )
        return tr_count(
            "The {chance} that was open at piece {first} was not played.",
            "The {chance} that was open from piece {first} to piece {last} was not played.",
            last - first + 1,
            **blanks,
        )


class _Stall(NamedTuple):
    frame: int
    took: float  # seconds
    usual: float

    @property
    def text(self) -> str:
        return tr("Piece {frame} took {took:.1f} s, where {usual:.1f} s was usual.", **self._asdict())


def faults_of(review: Review, turns: Iterable[Turn]) -> list[Fault]:
    """Return the faults in the order of the game."""
    of_moves = [_fault_of(review, episode) for episode in episodes_of(review.verdicts, turns)]
    of_moves += _missed_perfect_clears(review, of_moves)
    if lost := review.post_mortem:  # every late move of a lost game looks fatal, but it is lost only once
        most = LEAST_LOSS["blunder"]
        of_moves = [
            each._replace(cost=min(each.cost, most)) if each.at > lost.turned_at else each
            for each in of_moves
        ]
    if lost and lost.cause == FaultKind.MISDROP:
        of_moves = [
            _as_the_cause(review, each, lost) if lost.turned_at in each.moves else each for each in of_moves
        ]
    if review.is_a_race:
        of_moves = _priced_as_a_race(review, of_moves)
    faults = [*of_moves, *_faults_of_time(review)]
    if lost and review.exchange and lost.kind != FaultKind.MISDROP:
        span = _span(review, _plainest_at(review, lost), lost.turned_at, *(each.at for each in lost.arrivals))
        faults.append(Fault(lost.kind, *span, LEAST_LOSS["blunder"], None, lost))
    return sorted(faults, key=lambda fault: fault.first)


def _plainest_at(review: Review, lost: PostMortem) -> int:
    """Return the move that shows what lost a round: where all of a spike or of the garbage has come."""
    if lost.arrivals:
        return lost.arrivals[-1].at
    return lost.turned_at if lost.kind == FaultKind.OWN_STACK else len(review.verdicts) - 1


def _span(review: Review, at: int, *others: int) -> tuple[int, int, int, tuple[int, int, int]]:
    """Return the fields of a fault that say where it is."""
    first, last = min((at, *others)), max((at, *others))
    moves = review.replay.moves
    return at, first, last, (moves[at].frame, moves[first].frame, moves[last].frame)


def _fault_of(review: Review, episode: Episode) -> Fault:
    """A chance is lost only once, so it costs what the worst of its moves lost."""
    flagged = tuple(at for at in episode.chances if review.verdicts[at].flagged)
    at = max(flagged, key=lambda at: review.verdicts[at].loss)
    verdict = review.verdicts[at]
    chance = episode.chances[episode.last]
    kind = verdict.fault_kind
    # A single move is named for its harm or its cause, where that says more than the chance does.
    is_small = chance.kind in (FaultKind.MISSED_CLEAR, FaultKind.MISSED_TUCK)
    says_more = kind in (
        FaultKind.MISDROP,
        FaultKind.ADJUSTMENT,
        FaultKind.SLOW_FINISH,
        FaultKind.DANGER,
    ) or (is_small and kind == FaultKind.HOLE)
    loss = verdict.loss
    moves = review.replay.moves
    if chance.kind is None or (says_more and len(flagged) == 1):
        account = _BadMove(moves[at].frame, verdict)
        cost = 0.0 if verdict.is_moot else loss
        return Fault(kind, *_span(review, at, *flagged), cost, None, account, None, flagged, loss)
    kind = chance.kind if chance.taken_after is None else FaultKind.LATE_CLEAR
    chance = chance._replace(ahead=max(each.ahead for each in episode.chances.values()))
    if kind == FaultKind.MISSED_SPIN and all(each.ahead for each in episode.chances.values()):
        kind = FaultKind.MISSED_SETUP
    missed = _MissedChance(moves[min(episode.chances)].frame, moves[episode.last].frame, chance)
    return Fault(kind, *_span(review, at, *episode.chances), loss, None, missed, chance, flagged, loss)


def _as_the_cause(review: Review, fault: Fault, lost: PostMortem) -> Fault:
    """Return the fault as the misdrop that lost the round, whatever chance it also passed up."""
    span = _span(review, lost.turned_at, *fault.moves)
    cost = max(fault.cost, LEAST_LOSS["blunder"])
    return Fault(FaultKind.MISDROP, *span, cost, None, lost, None, fault.moves, fault.loss)


def _missed_perfect_clears(review: Review, others: list[Fault]) -> list[Fault]:
    """Return those that the solver found, and that no fault of the judge's already stands for."""
    faulted = {at for fault in others for at in fault.moves}
    return [
        Fault(
            FaultKind.MISSED_PERFECT_CLEAR,
            *_span(review, missed.at),
            review.verdicts[missed.at].loss,
            None,
            missed,
        )
        for missed in review.missed_clears
        if missed.at not in faulted
    ]


def _priced_as_a_race(review: Review, faults: list[Fault]) -> list[Fault]:
    """Turn losses into pieces and seconds. All the faults together cost no more pieces than were wasted.

    A fault that put off the finish has a counted cost. The others share what is left, by their losses.
    """
    assert review.goal is not None
    per_piece = review.goal.loss_per_piece
    counted = [_counted_pieces(review, fault) for fault in faults]
    wasted = wasted_pieces(review.replay)
    estimated = sum(
        fault.cost / per_piece for fault, pieces in zip(faults, counted, strict=True) if not pieces
    )
    counted_share = min(1.0, wasted / sum(counted)) if any(counted) else 0.0
    estimated_share = min(1.0, max(0.0, wasted - sum(counted)) / estimated) if estimated else 0.0
    priced = []
    for fault, known in zip(faults, counted, strict=True):
        pieces = known * counted_share if known else fault.cost / per_piece * estimated_share
        seconds = pieces * review.pace.piece if review.pace else None
        estimate = fault.loss / per_piece
        risked = estimate * review.pace.piece if review.pace and 2 * pieces < estimate else None
        priced.append(fault._replace(cost=pieces * per_piece, seconds=seconds, risked=risked))
    return priced


def _counted_pieces(review: Review, fault: Fault) -> float:
    cost = review.verdicts[fault.at].cost
    return cost.amount if cost and cost.unit == Unit.PIECES and cost.baseline is not None else 0.0


def _faults_of_time(review: Review) -> Iterator[Fault]:
    """Yield the stalls where time counts, and the extra keys. Without a clock, a key has no cost."""
    pace = review.pace
    rules = review.replay.start.rules
    is_race = rules.game_mode.is_race
    per_second = review.loss_per_piece / pace.piece if pace and time_counts(rules) else 0.0
    if pace and per_second:
        for at in pace.stalls:
            seconds = pace.times[at] - pace.usual
            stall = _Stall(review.replay.moves[at].frame, pace.times[at], pace.usual)
            yield Fault(FaultKind.STALL, *_span(review, at), seconds * per_second, seconds, stall)
    for keys in review.finesse.faults if review.finesse else ():
        seconds = keys.extra * pace.key if pace else 0.0
        shown = seconds if pace and is_race else None
        yield Fault(FaultKind.FINESSE, *_span(review, keys.at), seconds * per_second, shown, keys)
