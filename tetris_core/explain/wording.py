"""The sentences for why a move lost. Each pair of numbers is the loser's, then the winner's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tetris_core.explain import forecast
from tetris_core.explain.contrast import forecast_faults, more_holes, visible_faults
from tetris_core.explain.names import a_piece, listed, listed_clauses, number_text, pair_texts
from tetris_core.explain.outlook import Misfit, Outlook, Trouble, find_misfit
from tetris_core.explain.points import points_text
from tetris_core.explain.reasons import (
    NETWORK_TERMS,
    OF_THE_PLAN,
    Cause,
    Gap,
    Loss,
    TieBreak,
    dies_by_garbage,
)
from tetris_core.explain.sides import Clause
from tetris_core.game.bitboard import count_holes
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules.pieces import Cell
from tetris_core.strategy.features import DEATH, FEATURES, describe
from tetris_core.summary.wording import columns_in_words
from tetris_core.translation import join_items, join_sentences, tr, tr_count, translatable

_FEATURES_CITED = 4  # of those that a user's player read
_SLIGHT_RISK = math.log(1.05)
_LARGEST_EXPONENT = 700  # e to any higher power would overflow a float

# What to say when the loser has more of a term, and when it has less.
_COUNTED = (translatable("has more {feature} ({values})"), translatable("has fewer {feature} ({values})"))
_MEASURED = (
    translatable("has a higher {feature} ({values})"),
    translatable("has a lower {feature} ({values})"),
)
_AMOUNT = (translatable("has more {feature} ({values})"), translatable("has less {feature} ({values})"))
_CLAUSES = {
    "lines": (translatable("clears more lines ({values})"), translatable("clears fewer lines ({values})")),
    "attack": (translatable("sends more attack ({values})"), translatable("sends less attack ({values})")),
    "wasted_t": (
        translatable("has more wasted Ts ({values})"),
        translatable("has fewer wasted Ts ({values})"),
    ),
    "pieces_used": (
        translatable("ends with more pieces used ({values})"),
        translatable("ends with fewer pieces used ({values})"),
    ),
    "garbage_left": (
        translatable("has more garbage left ({values})"),
        translatable("has less garbage left ({values})"),
    ),
    "extra_pieces": (
        translatable("is forecast to need more extra pieces ({values})"),
        translatable("is forecast to need fewer extra pieces ({values})"),
    ),
    "wells": (
        translatable("has deeper or more wells ({values})"),
        translatable("has shallower or fewer wells ({values})"),
    ),
    "back_to_back": (
        translatable("keeps back to back ({values})"),
        translatable("lacks back to back ({values})"),
    ),
    "t_in_hold": (translatable("keeps a T in hold ({values})"), translatable("lacks a T in hold ({values})")),
    "tempo": (
        translatable("attacks sooner or more (tempo: {values})"),
        translatable("attacks later or less (tempo: {values})"),
    ),
    "exposure": (
        translatable("is in more danger on the way (exposure: {values})"),
        translatable("is in less danger on the way (exposure: {values})"),
    ),
    "death_chance": (
        translatable("is in more danger if attacked ({values})"),
        translatable("is in less danger if attacked ({values})"),
    ),
    **dict.fromkeys(("bumpiness", "diversity", "danger", "hole_depth", "expected_attack"), _AMOUNT),
    **dict.fromkeys(
        ("landing_height", "height_range", "height_penalty", "aggregate_height", "risk"), _MEASURED
    ),
}
# Most strategies penalise these. Where one rewards them, a sentence would seem to be the wrong way round.
_USUALLY_PENALISED = frozenset(
    "landing_height burned_lines wasted_t row_transitions column_transitions holes wells hole_depth "
    "rows_with_holes height_range inner_row_transitions inner_column_transitions height_penalty "
    "aggregate_height bumpiness danger lingering_holes pieces_used garbage_left extra_pieces".split()
)
_TIE_BREAKS = {
    TieBreak.HOLD: translatable("A tie goes to the move without a hold."),
    TieBreak.COLUMN: translatable("A tie goes to the move further left."),
    TieBreak.ROTATION: translatable("A tie goes to the fewer clockwise turns."),
    TieBreak.ROW: translatable("A tie goes to the move that lands lower."),
    TieBreak.PRUNED: translatable("A tie goes to the move that stayed in the beam."),
    TieBreak.ROUNDING: translatable("Only rounding in the last digit parts them."),
}
_TROUBLES = {
    Trouble.TOPS_OUT: translatable("After {loser}, {pieces} ends the game."),
    Trouble.MUST_COVER: translatable("After {loser}, {pieces} must cover a hole."),
    Trouble.NO_CLEAR: translatable("After {loser}, the best place for {pieces} clears nothing."),
    Trouble.WORSE_PLACE: translatable("After {loser}, {pieces} fits less well."),
}
# What a network's term says of the loser's board, when no piece accounts for it.
_FORECASTS = {
    "risk": translatable("leaves a board that the network finds riskier"),
    "expected_attack": translatable("leaves a board that promises less attack"),
    "death_chance": translatable("leaves a board that the network finds riskier if attacked"),
    "extra_pieces": translatable("leaves a board that the network expects to dig more slowly"),
}


@dataclass(frozen=True)
class Reason:
    """Why the move of this rank lost to the one of the rank `best`. See `plain`, and then `text`."""

    loss: Loss
    rank: int = 2
    best: int = 1
    replies: bool = False  # whether the two are replies to one move
    outlooks: tuple[Outlook, ...] = ()  # for a network: one piece past the winner's plan, and the loser's

    @property
    def ends(self) -> tuple[Snapshot, ...]:
        """The two boards that `plain` speaks of: the winner's, then the loser's."""
        return tuple(line[-1].after for line in self.loss.lines)

    @property
    def lacks_outlooks(self) -> bool:
        """Whether a network could say more, if it looked past the two plans."""
        return not self.outlooks and self.loss.network_gap > 0

    @cached_property
    def misfit(self) -> Misfit | None:
        """The pieces that make up a network's gap, if any do."""
        if not self.outlooks:
            return None
        if self.loss.cause == Cause.FORECAST and forecast_faults(self.loss):  # one account is enough
            return None
        return find_misfit(self.outlooks[0], self.outlooks[1], self.loss.network_gap)

    @property
    def plain(self) -> str:
        """What a player can see of it on `ends`, with no feature's name. Only a forecast has its cost."""
        loss = self.loss
        loser, winner = self._names
        if loss.cause == Cause.UNEXPLAINED:
            return self.text
        if loss.cause == Cause.TIE:
            return _capitalised(_tie(loss, loser, winner))
        faults = [clause.text for clause in self.clauses]
        gap = loss.against[0]
        is_close = loss.cause == Cause.NETWORK and 0 < gap.loser - gap.winner < _SLIGHT_RISK
        sentences = []
        if is_close and (faults or self.misfit):
            sentences.append(tr("It is a close call."))
        elif is_close:
            slight = tr("{loser} is nearly as good: the network finds it a little riskier.", loser=loser)
            return _capitalised(slight)
        elif not (faults or self.misfit):
            faults = [self._unseen_fault()]
        if faults:
            both = tr("{first}, and {last}", first=faults[0], last=faults[1]) if faults[1:] else faults[0]
            subject = self._plans[0] if loss.cause in OF_THE_PLAN else loser
            if loss.same_board and loss.weighty:
                alike = tr("{loser} reaches the same board, but {faults}.", loser=subject, faults=both)
                sentences.append(alike)
            elif subject == loser:
                sentences.append(tr("{loser} {faults}.", loser=loser, faults=both))
            else:  # Chinese puts a space after a number, and none after a word
                sentences.append(tr("{plan} {faults}.", plan=subject, faults=both))
        if self.misfit:
            sentences.append(_misfit_clause(self.misfit, self.ends, *self._plans).text)
        if loss.cause == Cause.FORECAST:
            sentences.append(forecast.cost_in_brief(loss, loser))
        return join_sentences(map(_capitalised, sentences))

    @property
    def clauses(self) -> list[Clause]:
        """The visible faults that `plain` names, each with the term that backs it."""
        loss = self.loss
        if loss.cause == Cause.ESCAPE:
            return visible_faults(loss, loss.against)
        if loss.cause == Cause.FORECAST:
            return forecast_faults(loss)
        found = visible_faults(loss, loss.weighty)
        # A fault that every piece suffers from is in the board, and not in how one piece fits.
        if not found and self._is_worse_for_all and (holes := more_holes(loss)):
            return [holes._replace(term=loss.against[0].name)]
        return found

    @property
    def lit(self) -> tuple[frozenset[Cell], frozenset[Cell]]:
        """The cells to light on each of `ends`."""
        clauses = self.clauses
        if self.misfit:
            clauses.append(_misfit_clause(self.misfit, self.ends, *self._plans))
        clauses = [each for each in clauses if each.loser_cells and not each.is_broad] or clauses
        return (
            frozenset(cell for clause in clauses for cell in clause.winner_cells),
            frozenset(cell for clause in clauses for cell in clause.loser_cells),
        )

    @property
    def titles(self) -> list[str]:
        """A heading for each of `ends`."""
        return [_capitalised(name) for name in reversed(self._names)]

    @property
    def _names(self) -> list[str]:
        """The loser's, then the winner's."""
        return [
            tr("reply {rank}", rank=rank) if self.replies else tr("move {rank}", rank=rank)
            for rank in (self.rank, self.best)
        ]

    @property
    def _plans(self) -> list[str]:
        """As `_names`, but the later pieces of a plan are not laid at the first one's door."""
        is_one_move = len(self.loss.lines[0]) == 1
        return [name if is_one_move else tr("{move}'s plan", move=name) for name in self._names]

    @property
    def _is_worse_for_all(self) -> bool:
        pairs = list(zip(*self.outlooks, strict=True))
        return bool(pairs) and all(theirs.score < ours.score for ours, theirs in pairs if theirs.chance)

    def _unseen_fault(self) -> str:
        """What to say when the boards show nothing of the terms that decided."""
        loss = self.loss
        gap = loss.against[0]
        if loss.cause == Cause.PLAYER:
            return tr("gets a lower score from the player")
        if loss.cause in (Cause.DEATH, Cause.RISK_OF_DEATH):
            return _faults(loss)
        if loss.cause == Cause.FORECAST:
            return forecast.unseen_fault(loss)
        if gap.name in NETWORK_TERMS and (gap.loser < gap.winner) == (gap.name == "expected_attack"):
            if loss.same_board:  # so it is the hold, the bag or a chain that differs
                return tr("is worse placed for the pieces to come")
            fault = tr(_FORECASTS[gap.name])
            table = self.ends[0].rules.rule_set.attack
            ours, theirs = (sum(move.clear.attack(table) for move in line) for line in loss.lines)
            if gap.name == "expected_attack" and theirs > ours:
                return tr("sends more garbage now, but {fault}", fault=fault)
            return tr("{fault}, whichever piece comes", fault=fault) if self._is_worse_for_all else fault
        if gap.name == "exposure" and gap.loser > gap.winner:
            return tr("passes through boards that the network finds riskier if attacked")
        if loss.averaged:
            return tr("does worse with the pieces that are not yet in view")
        if loss.same_board:
            return tr("scores less on the way there")
        return tr("scores less on {feature}", feature=_name(gap))

    @property
    def terms(self) -> tuple[str, ...]:
        """The names that the text cites, weightiest first. What the winner gives up comes last."""
        return tuple(gap.name for gap in (*self.loss.against, self.loss.given_up) if gap)

    @property
    def text(self) -> str:
        loss = self.loss
        if loss.cause == Cause.UNEXPLAINED:
            return tr("A bot gives its moves in order, and no reasons.")
        loser, winner = self._names
        if loss.tie_break:
            sentences = [_tie(loss, loser, winner), tr(_TIE_BREAKS[loss.tie_break])]
        elif loss.cause == Cause.FORECAST:
            sentences = forecast.account(loss, loser, winner)
        elif loss.cause == Cause.NETWORK:
            sentences = [tr("{loser} {faults}.", loser=loser, faults=_risk(loss.against[0]))]
        elif loss.cause == Cause.TERMS and loss.pieces > 1:
            sentences = [tr("{when}, {loser} {faults}.", when=_when(loss), loser=loser, faults=_faults(loss))]
        else:
            sentences = [tr("{loser} {faults}.", loser=loser, faults=_faults(loss))]
        if self.misfit:
            sentences.append(_misfit_numbers(self.misfit, loss.cause == Cause.FORECAST))
        if loss.features_read:
            sentences.append(_features_read(loss))
        if (gap := loss.given_up) and loss.cause != Cause.FORECAST:
            sentences.append(_in_its_favour(loss, gap))
        if loss.pruned:
            is_forecast = loss.cause == Cause.FORECAST
            sentences.append(
                tr("It was searched less deeply.") if is_forecast else tr("Its search was cut short.")
            )
        return join_sentences(map(_capitalised, sentences))

    @property
    def faults(self) -> str:
        """`plain` in short, to follow "it"."""
        if not self.loss.against:
            return tr("is just as good")
        faults = listed_clauses([clause.text for clause in self.clauses] or [self._unseen_fault()])
        is_of_the_plan = self.loss.cause in OF_THE_PLAN and self.loss.lines[0][1:]
        return tr("leads to a plan that {faults}", faults=faults) if is_of_the_plan else faults

    @property
    def exact_faults(self) -> str:
        """`text` in short, to follow "it"."""
        loss = self.loss
        if not loss.against:
            return self.faults
        if loss.cause == Cause.FORECAST:
            return forecast.exact_faults(loss)
        if loss.cause == Cause.NETWORK:
            return _risk(loss.against[0])
        if loss.cause == Cause.TERMS and loss.pieces > 1:
            return tr("{faults} {when}", faults=_faults(loss), when=_when(loss))
        return _faults(loss)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _after(pieces: int) -> str:
    if pieces == 1:
        return tr("right after the move")
    return tr_count("after the next piece", "after the next {count} pieces", pieces - 1)


def _when(loss: Loss) -> str:
    return tr("on average {after}", after=_after(loss.pieces)) if loss.averaged else _after(loss.pieces)


def _name(gap: Gap) -> str:
    return tr("danger if attacked") if gap.name == "death_chance" else describe(gap.name).name_in_words


def _in_its_favour(loss: Loss, gap: Gap) -> str:
    values = _values(loss, gap)
    if gap.name == "death_chance" and gap.loser < gap.winner:
        return tr("It is safer ({values}).", values=values)
    return tr("It scores better on {feature} ({values}).", feature=_name(gap), values=values)


def _features_read(loss: Loss) -> str:
    differences = [
        tr("{feature} ({values})", feature=_name(gap), values=_values(loss, gap))
        for gap in loss.features_read[:_FEATURES_CITED]
    ]
    if more := len(loss.features_read[_FEATURES_CITED:]):
        differences.append(tr("{count} more", count=more))
    return tr(
        "Right after the move, they differ in features that the player read: {features}.",
        features=listed(differences),
    )


def _tie(loss: Loss, loser: str, winner: str) -> str:
    if loss.same_board:
        return tr("{loser} ties with {winner}: their plans reach the same board.", loser=loser, winner=winner)
    return tr("{loser} ties with {winner}.", loser=loser, winner=winner)


def _values(loss: Loss, gap: Gap) -> str:
    loser, winner = pair_texts(gap.name, gap.loser, gap.winner)
    if describe(gap.name).of_move and loss.pieces > 1:
        values = tr("{first} against {second} in all", first=loser, second=winner)
    else:
        values = tr("{first} against {second}", first=loser, second=winner)
    is_rewarded = (gap.winner - gap.loser) * gap.lead > 0
    if is_rewarded and gap.name in _USUALLY_PENALISED and loss.cause == Cause.TERMS:
        return tr("{values}; this strategy rewards more", values=values)
    return values


def _faults(loss: Loss) -> str:
    first = loss.against[0]
    if loss.cause == Cause.ESCAPE:
        return tr(
            "leaves more holes at once ({values}), which escape puts first", values=_values(loss, first)
        )
    if loss.cause == Cause.PLAYER:
        return tr("gets a lower score from the player ({values})", values=_values(loss, first))
    if loss.cause == Cause.TERMS:
        return listed_clauses([_clause(loss, gap) for gap in loss.against])
    if first.winner and first.name == DEATH:
        return tr("meets death sooner or more often, where even the best move risks it")
    if loss.cause == Cause.DEATH:
        return (
            tr("tops out as the pending garbage rises") if dies_by_garbage(loss.plans[1]) else tr("tops out")
        )
    return tr("risks death: it can top out on a piece that is not in view")


def _clause(loss: Loss, gap: Gap) -> str:
    values = _values(loss, gap)
    if gap.name == "holes" and gap.loser > gap.winner and loss.hole_columns:
        columns = listed([str(x + 1) for x in loss.hole_columns])
        return tr_count(
            "has more holes ({values}; see column {columns})",
            "has more holes ({values}; see columns {columns})",
            len(loss.hole_columns),
            values=values,
            columns=columns,
        )
    if loss.missed_clear and gap is loss.against[0] and gap.loser < gap.winner:
        clear = tr("perfect clear") if loss.missed_clear.perfect else loss.missed_clear.name
        return tr(
            "has no {clear} in its plan ({feature}: {values})", clear=clear, feature=_name(gap), values=values
        )
    if gap.name == "tempo" and loss.later_clear and gap.loser < gap.winner:
        return tr("takes the {clear} later", clear=loss.later_clear.name)
    is_plural = gap.name in FEATURES and (gap.name.endswith("s") or gap.name.startswith("rows"))
    more, less = _CLAUSES.get(gap.name, _COUNTED if is_plural else _MEASURED)
    return tr(more if gap.loser > gap.winner else less, feature=_name(gap), values=values)


def _risk(gap: Gap) -> str:
    times = math.exp(min(gap.loser - gap.winner, _LARGEST_EXPONENT))
    if times >= 2:
        return tr("has {times} times the risk, by the network", times=number_text(float(f"{times:.2g}")))
    if times >= 1.01:
        return tr("has {share:.0%} more risk, by the network", share=times - 1)
    if times >= 1:
        return tr("has a hair more risk, by the network")
    return tr("has less risk, which this strategy's positive weight counts against it")


def _misfit_clause(misfit: Misfit, ends: Sequence[Snapshot], loser: str, winner: str) -> Clause:
    """A whole sentence on the pieces that fare worse. It lights the first one's best places."""
    ours, theirs = misfit.pairs[0]
    *first, last = (a_piece(each.piece) for each, _ in misfit.pairs)
    pieces = tr("{first} or {last}", first=join_items(first), last=last) if first else last
    assert ours.move, "a piece that tops out on the winner's board adds nothing to its lead"
    at = ours.move.placement
    text = tr(_TROUBLES[misfit.trouble], loser=loser, pieces=pieces)
    columns = columns_in_words(sorted({x for x, _ in at.cells}))
    there = {"winner": winner, "piece": at.piece.name, "columns": columns}
    if misfit.trouble == Trouble.NO_CLEAR:
        better = tr(
            "{winner} lets the {piece} make a {clear} in {columns}.", clear=ours.move.clear.name, **there
        )
    elif count_holes(ours.move.after.stack) <= count_holes(ends[0].stack):
        better = tr("{winner} has a place for the {piece} in {columns}.", **there)
    else:
        better = ""
    lit = frozenset(theirs.move.placement.cells if theirs.move else ())
    return Clause(join_sentences((text, _capitalised(better))), "", frozenset(at.cells), lit)


def _misfit_numbers(misfit: Misfit, in_points: bool) -> str:
    """The network's own scores for the pieces that are named."""
    if misfit.trouble == Trouble.TOPS_OUT:
        return ""
    scores = []
    for ours, theirs in misfit.pairs:
        first, second = pair_texts("", theirs.score, ours.score)
        values = tr("{first} against {second}", first=first, second=second)
        values = points_text(ours.score - theirs.score) if in_points else values
        scores.append(tr("{feature} ({values})", feature=ours.piece.name, values=values))
    return tr("One piece later, it scores less with {pieces}.", pieces=listed(scores))
