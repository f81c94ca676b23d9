"""Why one move lost to another, as codes with arguments. wording.py makes sentences of them."""

import math
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from tetris_core.candidate import Candidate, Term
from tetris_core.explain.points import top_out_chance
from tetris_core.game import bitboard
from tetris_core.game.placements import legal_steps, tie_order
from tetris_core.game.snapshot import Move
from tetris_core.game.surface import well_depths
from tetris_core.rules.pieces import MAX_WIDTH
from tetris_core.rules.scoring import Clear
from tetris_core.strategy.features import DEATH, PLAYER_SCORE, PRUNED, describe
from tetris_core.strategy.network_kinds import TOP_OUT_CHANCE

_CITED = 2  # terms against the loser
_MINOR = 0.25  # a term that weighs less than this share of the weightiest goes unsaid
_CLEARING_TERMS = ("lines", "eroded_cells", "attack")
NETWORK_TERMS = ("risk", "expected_attack", "death_chance", "extra_pieces")


class Cause(Enum):
    TERMS = auto()
    DEATH = auto()
    RISK_OF_DEATH = auto()
    NETWORK = auto()
    FORECAST = auto()  # in points, and a chance of topping out
    ESCAPE = auto()
    TIE = auto()
    PLAYER = auto()  # a user's own player gives a score, and no terms
    UNEXPLAINED = auto()  # an outside bot gives no terms


OF_THE_PLAN = (Cause.TERMS, Cause.NETWORK, Cause.FORECAST)  # these lie in a whole plan, not in its first move


class TieBreak(Enum):
    HOLD = auto()  # the first four are in the order of `tie_order`
    COLUMN = auto()
    ROTATION = auto()
    ROW = auto()
    PRUNED = auto()
    ROUNDING = auto()


class Facts(NamedTuple):
    """What anyone can see on a board, whatever the strategy weighs."""

    holes: int
    height: int
    bumpiness: int
    well_depth: int  # of the deepest gap that is one column wide
    well_column: int


def facts_of(stack: int, width: int) -> Facts:
    heights = bitboard.heights(stack, width)
    depths = well_depths(heights)
    bumpiness = sum(abs(left - right) for left, right in pairwise(heights))
    return Facts(bitboard.count_holes(stack), max(heights), bumpiness, max(depths), depths.index(max(depths)))


def columns_with_more_holes(stack: int, *others: int) -> list[int]:
    """The columns in which `stack` has more holes than each of the others."""
    own, *rest = (bitboard.columns(bitboard.hole_cells(each), MAX_WIDTH) for each in (stack, *others))
    return [x for x in range(MAX_WIDTH) if all(own[x].bit_count() > other[x].bit_count() for other in rest)]


class Gap(NamedTuple):
    """One term of two plans."""

    name: str
    winner: float  # its value
    loser: float
    lead: float  # what it adds to the winner's lead; negative if it favours the loser


class Loss(NamedTuple):
    cause: Cause
    against: tuple[Gap, ...] = ()  # weightiest first
    given_up: Gap | None = None  # the most that the winner gives up
    pieces: int = 1  # the length of the plans that were scored
    averaged: bool = False  # whether some of those pieces are not in view
    pruned: bool = False  # whether the loser fell out of the beam
    tie_break: TieBreak | None = None
    same_board: bool = False  # whether the two plans end alike
    hole_columns: tuple[int, ...] = ()  # where only the loser's plan adds holes
    missed_clear: Clear | None = None  # a tetris, spin or perfect clear that only the winner's plan has
    later_clear: Clear | None = None  # a tetris or spin that both plans have, and the loser's has later
    features_read: tuple[Gap, ...] = ()  # those that a user's player looked at, and that differ at once
    plans: tuple[Candidate, ...] = ()  # the winner and the loser

    @property
    def lines(self) -> tuple[tuple[Move, ...], ...]:
        """The moves of the two plans, as far as both are visible. An escape looks at the first alone."""
        visible = 1 if self.cause == Cause.ESCAPE else min(len(plan.moves) for plan in self.plans)
        return tuple(plan.moves[:visible] for plan in self.plans)

    @property
    def weighty(self) -> list[Gap]:
        """The terms that make up the gap, weightiest first."""
        if self.cause not in OF_THE_PLAN:
            return []
        least = _MINOR * self.against[0].lead
        return [gap for gap in gaps(*self.plans) if gap.name != PRUNED and gap.lead >= least]

    @property
    def network_gap(self) -> float:
        """The winner's lead by the two last boards alone, if a network makes up the gap; or else 0."""
        if self.cause == Cause.FORECAST:  # unless the plans clear alike, their own points are in the gap
            ours, theirs = (sorted(move.clear.lines for move in line) for line in self.lines)
            return (
                sum(gap.lead for gap in gaps(*self.plans)) if ours == theirs and not self.same_board else 0.0
            )
        if not any(gap.name in NETWORK_TERMS for gap in self.weighty):
            return 0.0
        of_boards = (
            gap for gap in gaps(*self.plans) if gap.name != PRUNED and not describe(gap.name).of_move
        )
        return max(0.0, sum(gap.lead for gap in of_boards))


def gaps(winner: Candidate, loser: Candidate) -> list[Gap]:
    """Every term of the two scores. The one that favours the winner most comes first."""
    ours, theirs = ({term.name: term for term in each.terms} for each in (winner, loser))
    found = []
    for name in ours | theirs:
        won, lost = (terms.get(name, Term(name, 0.0, 0.0, 0.0)) for terms in (ours, theirs))
        lead = 0.0 if _same(won.share, lost.share) else won.share - lost.share
        found.append(Gap(name, won.value, lost.value, lead))
    return sorted(found, key=lambda gap: -gap.lead)


def explain_loss(winner: Candidate, loser: Candidate, depth: int, escaping: bool = False) -> Loss:
    same_board = winner.moves[-1].after.stack == loser.moves[-1].after.stack
    return _loss(winner, loser, depth, escaping)._replace(plans=(winner, loser), same_board=same_board)


def _loss(winner: Candidate, loser: Candidate, depth: int, escaping: bool) -> Loss:
    if not (winner.terms and loser.terms):
        return Loss(Cause.UNEXPLAINED)
    if escaping:
        ours, theirs = (bitboard.count_holes(each.moves[0].after.stack) for each in (winner, loser))
        if theirs > ours:
            return Loss(Cause.ESCAPE, (Gap("holes", ours, theirs, winner.score - loser.score),))
    ranked = [gap for gap in gaps(winner, loser) if gap.name != PRUNED]
    if _same(winner.score, loser.score) or ranked[0].lead <= 0:
        return Loss(Cause.TIE, tie_break=_tie_break(winner, loser))

    if ranked[0].name == PLAYER_SCORE:
        won, lost = winner.features, loser.features
        read = [Gap(name, won[name], lost[name], 0.0) for name in won if won[name] != lost[name]]
        return Loss(Cause.PLAYER, (ranked[0],), features_read=tuple(read))

    if winner.is_forecast:
        return _forecast_loss(winner, loser, ranked)

    visible = min(len(winner.moves), len(loser.moves))
    averaged = any(len(each.moves) < depth and not digs_to_the_end(each) for each in (winner, loser))
    loss = Loss(Cause.TERMS, (ranked[0],), pieces=depth, averaged=averaged, pruned=loser.pruned)
    if ranked[0].name == DEATH:
        return loss._replace(cause=Cause.DEATH if surely_dies(loser) else Cause.RISK_OF_DEATH)
    if ranked[0].name == "risk":
        return loss._replace(cause=Cause.NETWORK)

    against = tuple(gap for gap in ranked[:_CITED] if gap.lead >= _MINOR * ranked[0].lead)
    loss = loss._replace(against=against, given_up=ranked[-1] if ranked[-1].lead < 0 else None)
    boards = [each.moves[visible - 1].after.stack for each in (winner, loser)]
    hole_columns = columns_with_more_holes(boards[1], boards[0], loser.position.stack)
    loss = loss._replace(hole_columns=tuple(hole_columns))
    if any(gap.name == "tempo" for gap in against):
        loss = loss._replace(later_clear=_later_clear(winner, loser))
    if against[0].name in _CLEARING_TERMS and not loss.averaged:  # else the unseen pieces may yet take it
        return loss._replace(missed_clear=missed_clear(winner, loser))
    return loss


def _forecast_loss(winner: Candidate, loser: Candidate, ranked: list[Gap]) -> Loss:
    if is_doomed(loser) and not is_doomed(winner):
        return Loss(Cause.DEATH, tuple(gap for gap in ranked if gap.name == TOP_OUT_CHANCE))
    return Loss(
        Cause.FORECAST,
        tuple(gap for gap in ranked if gap.lead > 0),
        ranked[-1] if ranked[-1].lead < 0 else None,
        pieces=loser.depth,
        averaged=True,
        pruned=loser.depth < winner.depth,
    )


def is_doomed(forecast: Candidate) -> bool:
    """Whether a forecast's move leaves the next piece no room, in a game that it does not finish."""
    return top_out_chance(forecast) > 0.5 and surely_dies(forecast)


def digs_to_the_end(plan: Candidate) -> bool:
    return bool(plan.position.garbage_left) and not plan.moves[-1].after.garbage_left


def _same(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-13)


def surely_dies(candidate: Candidate) -> bool:
    return _is_blocked(candidate.moves[-1]) or dies_by_garbage(candidate)


def dies_by_garbage(candidate: Candidate) -> bool:
    """Whether only the pending garbage ends the plan. Its boards cannot show that: the holes are unseen."""
    last = candidate.moves[-1]
    is_penalised = DEATH in candidate.contributions
    return bool(is_penalised and candidate.position.incoming and last.after.queue) and not _is_blocked(last)


def _is_blocked(move: Move) -> bool:
    return move.tops_out or (bool(move.after.queue) and not legal_steps(move.after))


def _tie_break(winner: Candidate, loser: Candidate) -> TieBreak:
    if loser.pruned and not winner.pruned:
        return TieBreak.PRUNED
    for tie_break, ours, theirs in zip(
        TieBreak, tie_order(winner.step), tie_order(loser.step)[:4], strict=False
    ):
        if ours != theirs:
            return tie_break if ours < theirs else TieBreak.ROUNDING
    return TieBreak.ROUNDING


def _later_clear(winner: Candidate, loser: Candidate) -> Clear | None:
    taken = [(move.clear.lines, move.clear.spin) for move in loser.moves]
    for index, move in enumerate(winner.moves):
        clear = move.clear
        if clear.difficult and (clear.lines, clear.spin) in taken:
            return clear if taken.index((clear.lines, clear.spin)) > index else None
    return None


def missed_clear(winner: Candidate, loser: Candidate) -> Clear | None:
    """The best clear that only the winner's plan has. One that the loser takes later is not missed."""
    taken = [move.clear for move in loser.moves]
    table = winner.position.rules.rule_set.points
    for clear in sorted((move.clear for move in winner.moves), key=lambda each: -each.points(table)):
        if clear.perfect and not any(each.perfect for each in taken):
            return clear
        if clear.difficult and not any(
            (each.lines, each.spin) == (clear.lines, clear.spin) for each in taken
        ):
            return clear._replace(perfect=False)
    return None
