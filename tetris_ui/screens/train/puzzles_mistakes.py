"""The user's own mistakes as puzzles. The judge of their review grades each try."""

import math
import time
from functools import partial
from typing import Any

from tetris_core.game.movement import Step
from tetris_core.translation import join_sentences, tr, tr_count, translatable
from tetris_drills.drill import Status
from tetris_drills.mistake_drill import STALL_SECONDS, MistakeDrill
from tetris_drills.mistakes import Mistake
from tetris_lab.coach import review as coach
from tetris_lab.coach.fault_kinds import FaultKind, kind_advice, kind_title
from tetris_ui.board.scene import Look, Mark, Scene
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.jobs.worker import JobClient
from tetris_ui.profile.drill_results import MISTAKES
from tetris_ui.profile.mistakes import WAIT_SECONDS, Entry
from tetris_ui.screens.train.advice import is_spin, move_text
from tetris_ui.screens.train.page import DrillPage
from tetris_ui.screens.train.remove_dialog import RemoveDialog

# The faults whose task is not to find a better move. The move that was played is not marked for these.
_TASKS: dict[FaultKind | None, str] = {
    FaultKind.STALL: translatable("You stalled here. Play a good move within {seconds} seconds."),
    FaultKind.FINESSE: translatable("This piece took extra keys. Put it on its outline with the fewest."),
}
_WRONG_TEXTS = {
    "slow": translatable("That took too long."),
    "missed": translatable("That was not the outlined place. Place it again."),
    "extra_keys": translatable("That took more keys than those shown."),
    "no_clear": translatable("After that move the pieces in view have no perfect clear."),
}


class MistakePuzzles(DrillPage[MistakeDrill]):
    solution_title = translatable("solution")
    why_not_counted = translatable("seen before")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._mistakes = context.user_data.mistakes
        self._client = JobClient(self, context.kernel_loader)
        self._entries: list[Entry] = []  # as last read
        self._fault: FaultKind | None = None  # the only kind that is offered, if Progress asked for one
        self._filed = False  # whether the outcome of the puzzle in hand is stored
        self._grading: Step | None = None
        self.task = widgets.label(style="lead", wrap=True)
        self.about = widgets.label(style="muted", wrap=True)
        self.early_button = widgets.button(tr("Practise them now"), self._practise_early)
        self.forget_button = widgets.button(
            tr("Forget this one"),
            self._ask_to_forget,
            tr("For a slip of the hand, or a move that you stand by"),
        )
        words = widgets.down(self.task, self.about, spacing=4)
        self.setLayout(widgets.down(words, self.early_button, self.forget_button, spacing=12))
        context.fault_counter.changed.connect(self._follow_the_count)
        self._client.failed.connect(self._failed)
        context.kernel_loader.settled.connect(self.changed)

    def offer(self, fault: FaultKind | None) -> None:
        """Offer the mistakes of one kind of fault, or all. A review may have added some."""
        if fault != self._fault:
            self._fault = fault
            self.drill = None
        self._read_entries()
        if not self.drill:
            self.next_exercise()

    def showEvent(self, event: Any) -> None:
        self.offer(self._fault)
        if self.drill:
            self.drill.shown_at = time.monotonic()
        self.changed.emit()

    @property
    def follows_rules(self) -> bool:
        return False  # a mistake keeps those of its game

    @property
    def results_name(self) -> str:
        return MISTAKES

    def title(self) -> str:
        title = kind_title(self._fault) if self._fault else tr("My mistakes")
        return title[0].upper() + title[1:]

    def next_exercise(self) -> None:
        """Go to the next mistake that is due, or from the last to the first."""
        self._read_entries()
        due = [entry for entry in self._entries if entry.due <= time.time()]
        keys = [entry.mistake.key for entry in due]
        last = self.drill.mistake.key if self.drill else ""
        following = keys.index(last) + 1 if last in keys else 0
        self._set(due[following % len(due)] if due else None)

    def refresh(self) -> None:
        drill = self.drill
        self.forget_button.setVisible(drill is not None)
        self.early_button.setVisible(drill is None and bool(self._entries))
        if not drill:
            self._show_that_none_is_due()
            return
        self._file_outcome(drill)
        self._have_graded(drill)
        self.banner = tr("Judging…") if drill.ungraded else ""
        self.task.setText(_task(drill.mistake.kind))
        self.about.setText(_about(drill.mistake))

    def verdict_text(self, drill: MistakeDrill) -> str:
        if drill.ungraded:
            if self._context.kernel_loader.ready:
                return tr("Judging the move…")
            return tr("The move is judged once the fast search is ready. A first start has to compile it.")
        if drill.verdict.status == Status.GOING:
            return self._help_text(drill)
        reason = drill.verdict.reason
        if reason in _WRONG_TEXTS:
            return tr(_WRONG_TEXTS[reason])
        if drill.verdict.status == Status.WRONG:
            assert drill.grading is not None
            return tr(
                "Graded “{grade}”: it {reason}.", grade=coach.grade_text(reason), reason=drill.grading.reason
            )
        right = tr("Clean.") if reason == "clean" else tr("Graded “{grade}”.", grade=coach.grade_text(reason))
        if drill.first_try:
            return join_sentences((right, tr("This mistake is put right.")))
        again = tr(
            "It comes back in {minutes} minutes, to be solved at the first try.", minutes=WAIT_SECONDS // 60
        )
        return join_sentences((right, again))

    def figures(self, drill: MistakeDrill) -> tuple[tuple[str, str], ...]:
        state = drill.mistake.state
        lines = state.rules.game_mode.lines  # near the end of a race, the best move depends on them
        left = [(tr("Lines left"), str(lines - state.lines))] if lines else []
        return (*left, (tr("To put right"), str(len(self._entries))), *super().figures(drill))

    def adjusted(self, drill: MistakeDrill, scene: Scene) -> Scene:
        mistake = drill.mistake
        scene = scene._replace(rules=mistake.state.rules)
        if drill.locks:
            return scene
        tells_piece = drill.hinted or mistake.kind == FaultKind.FINESSE
        scene = scene._replace(advise_hold=tells_piece and mistake.best.hold and not scene.hold_spent)
        played = Mark(mistake.played.placement.cells, Look.RUNNER_UP, tr("you"))
        return scene if mistake.kind in _TASKS else scene._replace(marks=(*scene.marks, played))

    def _read_entries(self) -> None:
        entries = self._mistakes.all()
        self._entries = [entry for entry in entries if self._fault in (None, *entry.mistake.kinds)]

    def _follow_the_count(self) -> None:
        if self.isVisible():
            self.offer(self._fault)
            self.changed.emit()

    def _set(self, entry: Entry | None) -> None:
        self._filed = False
        self.drill = MistakeDrill(entry.mistake) if entry else None
        if entry and self.drill:
            self.drill.is_try = not entry.due  # one that has come back was tried, or shown, before

    def _practise_early(self) -> None:
        self._set(min(self._entries, key=lambda entry: entry.due))
        self.changed.emit()

    def _ask_to_forget(self) -> None:
        if self.drill:
            question = tr("Forget this mistake for good? This cannot be undone.")
            RemoveDialog(self._context, question, partial(self._forget, self.drill.mistake)).open()

    def _forget(self, mistake: Mistake) -> None:
        self._mistakes.remove(mistake)
        self.next_exercise()
        self.changed.emit()

    def _show_that_none_is_due(self) -> None:
        if not self._entries:
            self.banner = tr("No mistakes to put right")
            self.task.setText(tr("No mistakes to put right."))
            self.about.setText(tr("Play a game. Once it has been reviewed, its faults wait for you here."))
            return
        self.banner = tr("None is due now")
        self.task.setText(
            tr_count(
                "{count} mistake comes back later.", "{count} mistakes come back later.", len(self._entries)
            )
        )
        minutes = max(1, math.ceil((min(entry.due for entry in self._entries) - time.time()) / 60))
        self.about.setText(
            tr_count("The first is due in {count} minute.", "The first is due in {count} minutes.", minutes)
        )

    def _help_text(self, drill: MistakeDrill) -> str:
        best = drill.mistake.best
        if drill.revealed:
            again = tr("Press {key} to play it.", key=key_cap(self._context.settings.keys, "ai"))
            return join_sentences((move_text(best, drill.answer_presses), _clear_text(drill), again))
        if not drill.hinted:
            return ""
        if is_spin(best, drill.answer_presses):
            hint = translatable("Spin the {piece} in, with its left edge in column {column}.")
        else:
            hint = translatable("Try the {piece}, with its left edge in column {column}.")
        return tr(hint, piece=best.placement.piece.name, column=best.placement.x + 1)

    def _file_outcome(self, drill: MistakeDrill) -> None:
        if self._filed or drill.first_try is None:
            return
        self._filed = True
        if drill.first_try:
            self._mistakes.remove(drill.mistake)
        else:
            self._mistakes.put_off(drill.mistake, time.time())
        self._read_entries()

    def _have_graded(self, drill: MistakeDrill) -> None:
        step = drill.ungraded
        if step == self._grading:
            return
        self._grading = step
        if step is None:
            self._client.cancel()
        else:
            mistake = drill.mistake
            judge = mistake.goal.judge(mistake.state.rules)
            self._client.ask(judge, mistake.regrade_request(step), partial(self._graded, drill, step))

    def _graded(self, drill: MistakeDrill, step: Step, grading: coach.Verdict) -> None:
        drill.learn(step, grading)
        self.changed.emit()

    def _failed(self, reason: str) -> None:
        self._context.notice.warn(tr("The move could not be judged: {reason}", reason=reason))
        if self.drill:
            self.drill.retry()
            self.changed.emit()


def _task(kind: FaultKind | None) -> str:
    if kind in _TASKS:
        return tr(_TASKS[kind], seconds=STALL_SECONDS)
    if kind == FaultKind.MISSED_PERFECT_CLEAR:
        return tr("You played the marked move. Find one that leads to a perfect clear.")
    return tr("You played the marked move. Find a better one.")


def _about(mistake: Mistake) -> str:
    kind = mistake.kind
    if kind == FaultKind.FINESSE:
        return tr("A key held until the wall (DAS) is one press.")
    fault = tr("The fault: {kind}.", kind=kind_title(kind)) if kind else ""
    judged = tr("Any move graded good or best for {goal} is right.", goal=tr(mistake.goal.title))
    is_graded = kind != FaultKind.MISSED_PERFECT_CLEAR
    return join_sentences((fault, kind_advice(kind) if kind else "", judged if is_graded else ""))


def _clear_text(drill: MistakeDrill) -> str:
    """Name what the answer clears. A spin is called one, whatever the rules give for it."""
    best = drill.mistake.best
    clear = drill.state_before.snapshot().play(best).clear
    if not clear.lines:
        return ""
    name = clear.name
    if is_spin(best, drill.answer_presses) and not clear.spin:
        name = tr("{piece}-spin {clear}", piece=best.placement.piece.name, clear=name)
    return tr("It clears: {clear}.", clear=name)
