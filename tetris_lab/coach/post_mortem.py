"""Where a lost game turned, and what killed it."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from tetris_core.explain.names import listed
from tetris_core.explain.reasons import facts_of
from tetris_core.game.bitboard import stack_height
from tetris_core.game.events import Ending
from tetris_core.rules.pieces import Piece
from tetris_core.translation import join_sentences, tr, tr_count, translatable
from tetris_lab.coach.exchange import Blow, Exchange
from tetris_lab.coach.fault_kinds import OUTSIDE_CAUSES, FaultKind
from tetris_lab.coach.flaws import clear_name
from tetris_lab.coach.overview import match_figures
from tetris_lab.coach.review import LEAST_LOSS, Verdict
from tetris_lab.coach.sequel import pieces_to_mend
from tetris_lab.replay.record import Replay
from tetris_play.match import Figures

_LEAD_UP = 6  # moves before the stack passed half the well that may have caused it
_RECENT = 12
_SZ_RUN = 5
_DEEP_WELL = 5
_NEW_SPEED_PIECES = 30  # a game that ends so soon after gravity quickens is lost to that
_MANY_HOLES = 3
_USUAL_WAIT = 7  # pieces; a shorter wait for an I is not what killed a game
_LAST_STRETCH_MS = 8000  # a spike or a misdrop that was outlived for longer did not lose the round
_SPIKE_MS = 3000
_SPIKE_ROWS = 8
_SPIKE_FACTOR = 2  # times what came in as long a time before it
_TELLING_GARBAGE = 5  # rows in the well at the end; with fewer, the player's own stack lost the round
_CHEESE_HOLES = 5  # runs of garbage with a hole of their own, of two rows at most on average
_FASTER = 1.2

_CAUSE_TEXTS = {
    "sz": translatable("What killed it: a run of {run} S and Z pieces."),
    "well": translatable(
        "What killed it: a well {depth} deep in column {column}, with no I for {wait} pieces."
    ),
    "garbage": translatable("What killed it: {rows} rows of garbage that were never dug out."),
    "speed": translatable("What killed it: the speed of level {level}, after {pieces} pieces of it."),
    "holes": translatable("What killed it: {holes} buried holes, which kept the rows from clearing."),
    "height": translatable("What killed it: a stack built to the top while there was room beside it."),
    "misdrop": translatable("What killed it: the misdrop at piece {frame}."),
    "pressure": translatable(
        "What killed it: steady pressure. {risen} rows of garbage rose, and the player dug out {dug}."
    ),
    "slowness": translatable("What killed it: speed. The opponent placed {other} pieces to these {own}."),
    "cheese": translatable(
        "What killed it: cheese. The {rows} rows of garbage had {holes} separate holes to dig to."
    ),
}


class Arrival(NamedTuple):
    """Garbage that came while one piece fell."""

    at: int  # the index of the move
    frame: int
    rows: int


class _Attack(NamedTuple):
    at: int  # the index of the move during which it came
    time_ms: float
    rows: int


class Cause(NamedTuple):
    name: str
    arguments: dict[str, int]
    began_at: int | None = None  # the index of a move, if the cause has a moment of its own
    blow: Blow | None = None  # the largest attack of a spike
    arrivals: tuple[Arrival, ...] = ()  # of a spike


class PostMortem(NamedTuple):
    turned_at: int  # the index of a move
    frame: int  # that move's number in its game
    fatal_move: Verdict | None  # None if no one move lost the game
    cause: str  # "spike", or a key of `_CAUSE_TEXTS`
    arguments: dict[str, int]  # of the cause
    blow: Blow | None = None
    figures: tuple[Figures, ...] = ()  # of a round with a clock: the player's and the opponent's
    arrivals: tuple[Arrival, ...] = ()  # of a spike

    @property
    def kind(self) -> FaultKind:
        """The kind of fault that it is to lose a round like this."""
        return (
            FaultKind(self.cause)
            if self.cause in (*OUTSIDE_CAUSES, FaultKind.MISDROP)
            else FaultKind.OWN_STACK
        )

    @property
    def text(self) -> str:
        if self.kind == FaultKind.OWN_STACK:
            return join_sentences((self._turn, self._cause))
        reason = self.fatal_move.reason if self.fatal_move else ""
        if self.kind == FaultKind.MISDROP:
            return join_sentences((self._cause, tr("It {reason}.", reason=reason)))
        blunder = reason and tr(
            "Piece {frame} was a blunder too: it {reason}.", frame=self.frame, reason=reason
        )
        return join_sentences((self._cause, self._blow, self._arrivals, self._rates, blunder))

    @property
    def _turn(self) -> str:
        if self.fatal_move and self.fatal_move.played.moves[0].tops_out:
            return tr("Piece {frame} topped out, though there was room for it elsewhere.", frame=self.frame)
        if self.fatal_move:
            reason = self.fatal_move.reason
            return tr("The game turned at piece {frame}, which {reason}.", frame=self.frame, reason=reason)
        return tr("No one move lost it: after piece {frame} the stack never came down.", frame=self.frame)

    @property
    def _cause(self) -> str:
        if self.cause == "well" and self.arguments["wait"] < _USUAL_WAIT:
            return tr("What killed it: a well {depth} deep in column {column}.", **self.arguments)
        if self.cause != FaultKind.SPIKE:
            return tr(_CAUSE_TEXTS[self.cause], **self.arguments)
        if "seconds" in self.arguments:
            return tr(
                "What killed it: a spike of {rows} rows of garbage within {seconds} s.", **self.arguments
            )
        return tr_count(
            "What killed it: a spike of {rows} rows of garbage at once.",
            "What killed it: a spike of {rows} rows of garbage within {count} pieces.",
            self.arguments["pieces"],
            rows=self.arguments["rows"],
        )

    @property
    def _blow(self) -> str:
        if not self.blow:
            return ""
        return tr("A {clear} sent {rows} of them.", clear=clear_name(self.blow.clear), rows=self.blow.sent)

    @property
    def _arrivals(self) -> str:
        if len(self.arrivals) < 2:
            return ""
        parts = [tr("{rows} at piece {frame}", rows=each.rows, frame=each.frame) for each in self.arrivals]
        return tr("The rows came as {parts}.", parts=listed(parts))

    @property
    def _rates(self) -> str:
        if len(self.figures) < 2:
            return ""
        own, other = self.figures
        return tr(
            "The opponent made {attack:.0f} attack a minute against {own_attack:.0f}, "
            "and {speed:.1f} pieces a second against {own_speed:.1f}.",
            attack=other.attack_a_minute,
            own_attack=own.attack_a_minute,
            speed=other.pieces_a_second,
            own_speed=own.pieces_a_second,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "turned_at": self.turned_at,
            "cause": self.cause,
            "arguments": self.arguments,
            "text": self.text,
        }


def post_mortem(replay: Replay, verdicts: Sequence[Verdict], exchange: Exchange | None) -> PostMortem | None:
    if replay.ending in ("", Ending.FINISHED) or not verdicts or verdicts[0].opinion:
        return None
    half = replay.start.rules.height // 2
    last_safe = next(
        (at for at in reversed(range(len(verdicts))) if stack_height(verdicts[at].stack) <= half), 0
    )
    if replay.ending == Ending.RESIGNED and stack_height(replay.game_at(len(verdicts)).stack) <= half:
        return None  # nothing on the board killed it
    earlier = _LEAD_UP * (2 if replay.start.rules.rule_set.frames else 1)  # hands fail on a far lower stack
    lead_up = range(max(0, last_safe - earlier), len(verdicts))
    cause = None
    if exchange:
        since = exchange.own[-1].time_ms - _LAST_STRETCH_MS
        last_stretch = range(next(at for at in lead_up if exchange.own[at].time_ms >= since), len(verdicts))
        cause = _cause_of_a_round(replay, verdicts, exchange, last_stretch)
        lead_up = last_stretch if cause else lead_up
    cause = cause or Cause(*_cause_on_the_board(replay, verdicts[-1].stack))
    # The last piece only ends the game. It is to blame if no mistake led up to it.
    if any(verdicts[at].loss >= LEAST_LOSS["mistake"] for at in lead_up[:-1]):
        lead_up = lead_up[:-1]
    # Every late move of a lost game looks fatal, so a loss counts only up to a blunder, and the first wins.
    turn = max(lead_up, key=lambda at: min(verdicts[at].loss, LEAST_LOSS["blunder"]))
    is_to_blame = (
        verdicts[turn].grade == "blunder" if cause.name in OUTSIDE_CAUSES else verdicts[turn].flagged
    )
    if cause.name == FaultKind.MISDROP and cause.began_at is not None:
        turn, is_to_blame = cause.began_at, True
    elif not is_to_blame:
        turn = last_safe if cause.began_at is None else cause.began_at
    return PostMortem(
        turn,
        replay.moves[turn].frame,
        verdicts[turn] if is_to_blame else None,
        cause.name,
        cause.arguments,
        cause.blow,
        tuple(figures for _, figures in match_figures(replay)),
        cause.arrivals,
    )


def _cause_of_a_round(
    replay: Replay, verdicts: Sequence[Verdict], exchange: Exchange, last_stretch: range
) -> Cause | None:
    """Return the first cause that fits. None if the player's own stacking lost the round."""
    own, other = exchange
    rows = own[-1].garbage
    spike = _spike(replay, exchange, last_stretch)
    for at in last_stretch:
        # A spike kills from a sound stack too, so beside one it takes a blunder to be the cause.
        if _is_a_lasting_misdrop(verdicts[at]) and (not spike or verdicts[at].grade == "blunder"):
            return Cause(FaultKind.MISDROP, {"frame": replay.moves[at].frame}, at)
    if spike or rows < _TELLING_GARBAGE:
        return spike
    cells = replay.game_at(len(own)).cells
    width = replay.start.rules.width
    gaps = [cells.find(0, width * y, width * (y + 1)) % width for y in range(rows)]
    holes = 1 + sum(lower != upper for lower, upper in pairwise(gaps))
    if holes >= _CHEESE_HOLES and 2 * holes >= rows:
        return Cause(FaultKind.CHEESE, {"rows": rows, "holes": holes})
    speed = len(other) / len(own)
    own_attack, others_attack = (sum(blow.attack for blow in blows) for blows in exchange)
    if other and others_attack <= own_attack:  # it was not outdone, so it only failed to dig
        return None
    # Attack is speed times attack a piece. Speed is to blame if it is the greater part of the lead.
    if speed >= _FASTER and speed * speed * own_attack >= others_attack:
        return Cause(FaultKind.SLOWNESS, {"own": len(own), "other": len(other)})
    risen = sum(blow.risen for blow in own)
    return Cause(FaultKind.PRESSURE, {"risen": risen, "dug": replay.start.garbage_rows + risen - rows})


def _is_a_lasting_misdrop(verdict: Verdict) -> bool:
    turns = verdict.game.turns
    is_mended = turns[0].new_holes and pieces_to_mend(turns, turns[0].new_holes)
    return verdict.kind == FaultKind.MISDROP and not is_mended


def _spike(replay: Replay, exchange: Exchange, last_stretch: Sequence[int]) -> Cause | None:
    """Find the most rows that came within a few seconds, if they are many and most of them rose."""
    own, other = exchange
    attacks = [
        _Attack(at, attack.due_ms or own[at].time_ms, len(attack.holes))  # with no clock, none is due
        for at, move in enumerate(replay.moves)
        for attack in move.received
    ]
    late = [each for each in attacks if each.at in last_stretch]
    spikes = []
    for start, opening in enumerate(late, len(attacks) - len(late)):
        burst = [each for each in late if 0 <= each.time_ms - opening.time_ms <= _SPIKE_MS]
        rows = sum(each.rows for each in burst)
        before = sum(each.rows for each in attacks[:start])
        usual = before * _SPIKE_MS / max(_SPIKE_MS, own[opening.at].time_ms - own[0].time_ms)
        risen = sum(blow.risen for blow in own[opening.at :])
        if rows >= max(_SPIKE_ROWS, _SPIKE_FACTOR * usual) and 2 * risen >= min(rows, 2 * _SPIKE_ROWS):
            spikes.append((rows, burst))
    if not spikes:
        return None
    rows, burst = max(spikes)
    first, last = burst[0].at, burst[-1].at
    since = own[first - 1].time_ms if first else 0
    sizes = {each.rows for each in burst}
    arguments = {"rows": rows, "pieces": last - first + 1}
    if replay.moves[-1].time_ms:
        arguments["seconds"] = max(1, math.ceil(abs(burst[-1].time_ms - burst[0].time_ms) / 1000))
    # Two recordings' clocks can differ a little, so the attack must also be seen to arrive whole.
    blows = [
        blow
        for blow in other
        if since - _SPIKE_MS / 3 <= blow.time_ms <= own[last].time_ms and blow.sent in sizes
    ]
    blow = max(blows, key=lambda blow: blow.sent, default=None)
    is_telling = blow is not None and 2 * blow.sent >= rows
    parts = (
        Arrival(at, replay.moves[at].frame, sum(each.rows for each in group))
        for at, group in groupby(burst, lambda each: each.at)
    )
    return Cause(FaultKind.SPIKE, arguments, first, blow if is_telling else None, tuple(parts))


def _cause_on_the_board(replay: Replay, stack: int) -> tuple[str, dict[str, int]]:
    if replay.start.rules.rule_set.frames and (speed_up := _latest_speed_up(replay)):
        return "speed", speed_up
    facts = facts_of(stack, replay.start.rules.width)
    pieces = [move.placement.piece for move in replay.moves]
    marks = "".join("x" if piece in (Piece.S, Piece.Z) else " " for piece in pieces[-_RECENT:])
    if (run := max(map(len, marks.split(" ")))) >= _SZ_RUN:
        return "sz", {"run": run}
    if facts.well_depth >= _DEEP_WELL and facts.well_depth >= facts.holes:
        wait = pieces[::-1].index(Piece.I) if Piece.I in pieces else len(pieces)
        return ("well", {"depth": facts.well_depth, "column": facts.well_column + 1, "wait": wait})
    garbage = replay.game_at(len(pieces)).state.garbage_rows
    if 2 * garbage > facts.height:
        return "garbage", {"rows": garbage}
    if facts.holes >= _MANY_HOLES:
        return "holes", {"holes": facts.holes}
    return "height", {}


def _latest_speed_up(replay: Replay) -> dict[str, int]:
    """Return the level at which gravity quickened shortly before the end, and the pieces since; if it did."""
    rules = replay.start.rules
    lines = replay.game_at(len(replay.moves)).lines
    for pieces, move in enumerate(reversed(replay.moves[-_NEW_SPEED_PIECES:])):
        if rules.speed(max(0, lines - move.lines)) != rules.speed(lines):
            return {"level": rules.level(lines), "pieces": pieces} if pieces > 1 else {}
        lines -= move.lines
    return {}
