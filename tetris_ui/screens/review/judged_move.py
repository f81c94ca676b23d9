"""What is said and drawn of one judged move."""

from collections.abc import Iterator
from typing import NamedTuple

from tetris_core.candidate import Candidate, Navigator
from tetris_core.explain.names import move_in_brief
from tetris_core.game.snapshot import Move
from tetris_core.translation import join_phrases, join_sentences, tr, tr_count
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.lessons import Fault
from tetris_lab.coach.missed_clears import MissedClear
from tetris_lab.coach.review import UNJUDGED, Verdict, grade_text, late_rows_text
from tetris_ui.board.scene import Look, Mark
from tetris_ui.common.theme import Theme
from tetris_ui.panels.plans import Playout
from tetris_ui.screens.review.continuations import Continuation


class JudgedMove(NamedTuple):
    verdict: Verdict
    missed_clear: MissedClear | None
    asked: bool  # whether the answer was asked for
    retried: bool  # the verdict is then on the second try
    yours: bool
    faults: tuple[Fault, ...] = ()  # that the move is part of
    chosen: Fault | None = None  # the one that was clicked, or that Next fault led to

    @property
    def aside(self) -> Fault | None:
        """The chosen fault, if it is not about where the piece went: a stall, extra keys or a lost round."""
        fault = self.chosen
        is_aside = fault and not fault.has_better_move and fault.kind != FaultKind.MISSED_PERFECT_CLEAR
        return fault if is_aside else None

    @property
    def hidden(self) -> bool:
        """Whether the answer is withheld, so that the player can first try to find it."""
        return not self.asked and (self.verdict.flagged or self.clear_as_answer is not None)

    @property
    def clear_as_answer(self) -> MissedClear | None:
        """The missed perfect clear, unless the move is a fault: its answer is the judge's better move."""
        return None if self.verdict.stands_out else self.missed_clear

    @property
    def better_line(self) -> tuple[Move, ...]:
        if self.hidden or self.aside:
            return ()
        if self.clear_as_answer:
            return self.clear_as_answer.line
        has_answer = self.verdict.reason or self.verdict.opinion
        return self.verdict.best_line if self.verdict.diverges and has_answer else ()

    @property
    def headline(self) -> str:
        if self.chosen and not self.chosen.has_better_move:
            return self.chosen.heading
        grade = grade_text(self.verdict.grade)
        title = tr("Your try: {grade}", grade=grade) if self.retried else grade.capitalize()
        if any(fault.got_away for fault in self.faults):
            title = join_phrases((title, tr("got away with it")))
        return f"{title} · {move_in_brief(self.verdict.played)}"

    @property
    def words(self) -> str:
        if self.aside:
            return self.aside.text
        return join_sentences((self._judgement, *self._about_faults, late_rows_text(self.verdict.late_rows)))

    @property
    def answer(self) -> Candidate | None:
        """The move that is shown as the better one."""
        if not self.better_line:
            return None
        if not self.clear_as_answer:
            return self.verdict.answer
        first = self.better_line[0]
        return Candidate(
            *first.step, first.clear.lines, 0.0, {}, (), (), Navigator(self.verdict.played.position)
        )

    @property
    def _about_faults(self) -> Iterator[str]:
        for fault in self.faults:
            if fault.kind == FaultKind.STALL:
                yield fault.text
            elif fault.has_better_move and fault.first < fault.last:
                yield tr("Pieces {pieces} are one fault.", pieces=fault.pieces)
            yield fault.race_text

    @property
    def _judgement(self) -> str:
        if self.clear_as_answer and self.hidden:
            return join_sentences((self.clear_as_answer.text, tr("Try to find it before you look.")))
        if self.hidden:
            advice = tr("There was a better move. Try to find it before you look.")
            return join_sentences((self.chosen.text if self.chosen else self.verdict.remark, advice))
        played = self.verdict.played.placement
        if self.missed_clear and self.retried and played.bits == self.missed_clear.line[0].placement.bits:
            return tr("That starts the perfect clear.")
        advice = self.verdict.remark if self.clear_as_answer else _advice(self.verdict)
        missed = self.missed_clear.text if self.missed_clear else ""
        return join_sentences((advice, missed))

    @property
    def marks(self) -> tuple[Mark, ...]:
        look = Look.FAULT if self.verdict.flagged and not self.aside else Look.PICKED
        played = Mark(self.verdict.played.cells, look, tr("you") if self.yours else tr("played"))
        if not self.better_line:
            return (played,)
        label = tr("AI") if self.verdict.opinion else tr("better")
        if self.clear_as_answer:
            label = tr("PC")
        return (Mark(self.better_line[0].placement.cells, Look.BEST, label), played)

    def continuations(self, theme: Theme) -> tuple[Continuation, Continuation | None]:
        """Return the played move's continuation, and the better one's if that may be shown."""
        title = tr("Your move, at its best") if self.yours else tr("The move played, at its best")
        if self.verdict.opinion:
            title = tr("The move played")
        ink = theme.warning if self.verdict.flagged else theme.runner_up
        played = Continuation(title, ink, self._playout(self.verdict.played_line))
        if not self.better_line:
            return played, None
        title = tr("The judge's move") if self.verdict.opinion else tr("The better move")
        if self.clear_as_answer:
            title = tr("The perfect clear")
        return played, Continuation(title, theme.best, self._playout(self.better_line))

    @property
    def continuation_note(self) -> str:
        if self.hidden:
            return tr("Show answer draws the better move here.")
        if self.verdict.opinion or len(self.verdict.played_line) == 1:
            return ""
        return tr_count(
            "Piece 1 is the move. The judge planned {count} more piece with what was in view.",
            "Piece 1 is the move. The judge planned {count} more pieces with what was in view.",
            len(self.verdict.played_line) - 1,
        )

    def _playout(self, line: tuple[Move, ...]) -> Playout:
        return Playout(self.verdict.played.position, (move.step for move in line))


def _advice(verdict: Verdict) -> str:
    """Say what the best move does, and then what is wrong with the played one."""
    remarks = (verdict.hole_remark, verdict.remark)
    if verdict.grade == UNJUDGED:
        return verdict.remark
    summary = verdict.best.summary
    if verdict.opinion and verdict.diverges:
        return join_sentences((tr("The judge's move: {summary}", summary=summary), *remarks))
    if not verdict.reason:
        remarks = remarks if any(remarks) else (tr("Nothing was better."), "")
        return join_sentences((verdict.played.summary, *remarks))
    better = (
        tr("Better: {summary}", summary=verdict.advice)
        if verdict.flagged
        else tr("A little better: {summary}", summary=verdict.advice)
    )
    return join_sentences((better, tr("The move played {reason}.", reason=verdict.reason), *remarks))
