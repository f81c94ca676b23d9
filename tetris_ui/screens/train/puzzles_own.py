"""The user's own mistakes as puzzles. The judge of their review grades each try."""

import math
import time
from functools import partial
from typing import Any

from tetris_core.game.movement import Step
from tetris_core.translation import tr, tr_count, translatable
from tetris_drills.drill import Status
from tetris_drills.mistakes import Mistake, MistakeDrill
from tetris_lab.coach import review as coach
from tetris_ui.board.scene import Look, Mark, Scene
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.jobs.worker import JobClient
from tetris_ui.profile.drill_results import MISTAKES
from tetris_ui.profile.mistakes import WAIT_SECONDS, Entry
from tetris_ui.screens.train.page import DrillPage


class OwnPuzzles(DrillPage[MistakeDrill]):
    solution_title = translatable("solution")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._mistakes = context.user_data.mistakes
        self._client = JobClient(self, context.kernel_loader)
        self._entries: list[Entry] = []  # as last read
        self._filed = False  # whether the outcome of the puzzle in hand is stored
        self._grading: Step | None = None
        self.task = widgets.label(style="lead", wrap=True)
        self.about = widgets.label(style="muted", wrap=True)
        self.early_button = widgets.button(tr("Practise them now"), self._practise_early)
        self.forget_button = widgets.button(
            tr("Forget this one"), self._forget, tr("For a slip of the hand, or a move that you stand by")
        )
        words = widgets.down(self.task, self.about, spacing=4)
        self.setLayout(widgets.down(words, self.early_button, self.forget_button, spacing=12))
        self._client.failed.connect(self._failed)
        context.kernel_loader.settled.connect(self.changed)

    def look_for_mistakes(self) -> None:
        """Read the stored mistakes again, since a review may have added some."""
        self._entries = self._mistakes.all()
        if not self.drill:
            self.next_exercise()

    def showEvent(self, event: Any) -> None:
        self.look_for_mistakes()
        self.changed.emit()

    @property
    def follows_rules(self) -> bool:
        return False  # a mistake keeps those of its game

    @property
    def results_name(self) -> str:
        return MISTAKES

    def title(self) -> str:
        return tr("My mistakes")

    def next_exercise(self) -> None:
        """Go to the next mistake that is due, or from the last to the first."""
        self._entries = self._mistakes.all()
        due = [entry.mistake for entry in self._entries if entry.due <= time.time()]
        keys = [mistake.key for mistake in due]
        last = self.drill.mistake.key if self.drill else ""
        following = keys.index(last) + 1 if last in keys else 0
        self._set(due[following % len(due)] if due else None)

    def hint(self, drill: MistakeDrill) -> None:
        if drill.verdict.status != Status.DONE:
            drill.hint()

    def show_solution(self, drill: MistakeDrill) -> None:
        drill.show_solution()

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
        self.task.setText(tr("You played the marked move. Find a better one."))
        goal = drill.mistake.goal
        self.about.setText(
            tr(
                "Judged for {goal}: {description} Any move graded good or best is right.",
                goal=tr(goal.title),
                description=tr(goal.description),
            )
        )

    def verdict_text(self, drill: MistakeDrill) -> str:
        if drill.ungraded:
            if self._context.kernel_loader.ready:
                return tr("Judging the move…")
            return tr("The move is judged once the fast search is ready. A first start has to compile it.")
        if drill.verdict.status == Status.GOING:
            return self._help_text(drill)
        grade = coach.grade_text(drill.verdict.reason)
        if drill.verdict.status == Status.WRONG:
            assert drill.grading is not None
            return tr("Graded “{grade}”: it {reason}.", grade=grade, reason=drill.grading.reason)
        if drill.first_try:
            return tr("Graded “{grade}”. This mistake is put right.", grade=grade)
        return tr(
            "Graded “{grade}”. It comes back in {minutes} minutes, to be solved at the first try.",
            grade=grade,
            minutes=WAIT_SECONDS // 60,
        )

    def figures(self, drill: MistakeDrill) -> tuple[tuple[str, str], ...]:
        return ((tr("To put right"), str(len(self._entries))), *super().figures(drill))

    def adjusted(self, drill: MistakeDrill, scene: Scene) -> Scene:
        mistake = drill.mistake
        scene = scene._replace(rules=mistake.state.rules)
        if drill.locks:
            return scene
        played = Mark(mistake.played.placement.cells, Look.RUNNER_UP, tr("you"))
        hold_first = drill.hinted and mistake.best.hold and not scene.hold_spent
        return scene._replace(marks=(*scene.marks, played), advise_hold=hold_first)

    def _set(self, mistake: Mistake | None) -> None:
        self._filed = False
        self.drill = MistakeDrill(mistake) if mistake else None

    def _practise_early(self) -> None:
        self._set(min(self._entries, key=lambda entry: entry.due).mistake)
        self.changed.emit()

    def _forget(self) -> None:
        if self.drill:
            self._mistakes.remove(self.drill.mistake)
            self.next_exercise()
            self.changed.emit()

    def _show_that_none_is_due(self) -> None:
        if not self._entries:
            self.banner = tr("No mistakes to put right")
            self.task.setText(tr("No mistakes to put right."))
            self.about.setText(
                tr("Play a game and open it in Review. Its mistakes and blunders then wait for you here.")
            )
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
        best = drill.mistake.best.placement
        if drill.revealed:
            key = key_cap(self._context.settings.keys, "ai")
            return tr("The judge's move is outlined. Press {key} to play it.", key=key)
        if drill.hinted:
            return tr(
                "Try the {piece}, with its left edge in column {column}.",
                piece=best.piece.name,
                column=best.x + 1,
            )
        return ""

    def _file_outcome(self, drill: MistakeDrill) -> None:
        if self._filed or drill.first_try is None:
            return
        self._filed = True
        if drill.first_try:
            self._mistakes.remove(drill.mistake)
        else:
            self._mistakes.put_off(drill.mistake, time.time())
        self._entries = self._mistakes.all()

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
