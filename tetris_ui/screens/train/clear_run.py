"""The part of the Puzzles page for a run of perfect clears. The solver follows each move."""

import secrets
from functools import partial

from tetris_core.rules.pieces import queue_text
from tetris_core.translation import tr, translatable
from tetris_drills.clear_run import CYCLE, ClearOutlook, ClearRequest, ClearRunDrill, cycle_number
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient, default_player
from tetris_ui.profile.drill_results import CLEAR_RUN
from tetris_ui.screens.train.advice import help_text
from tetris_ui.screens.train.page import DrillPage

_CLEAR_NAMES = (
    translatable("1st perfect clear"),
    translatable("2nd perfect clear"),
    translatable("3rd perfect clear"),
    translatable("4th perfect clear"),
    translatable("5th perfect clear"),
    translatable("6th perfect clear"),
    translatable("7th perfect clear"),
    translatable("8th perfect clear"),
)
_VERDICT_TEXTS = {
    "": "",
    "cleared": translatable("Cleared at the first try. Go on with the next."),
    "cleared_later": translatable("Cleared. Go on with the next."),
    "redealt": translatable(
        "That move needed luck: the pieces out of view had no clear, so they were dealt again."
    ),
    "no_solution": translatable(
        "Those pieces had no clear, so this is a new run. It does not count as a miss."
    ),
    "too_high": translatable("That piece lies above the rows that are left to clear."),
    "no_clear": translatable("After that piece there is no perfect clear, whichever pieces come."),
}


class ClearRun(DrillPage[ClearRunDrill]):
    next_title = translatable("New run")
    solution_title = translatable("solution")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._client = JobClient(self, context.kernel_loader)
        self._asked: ClearRequest | None = None
        self._failed = False
        self.next_seed = secrets.randbelow(1 << 32)
        names = {number: tr(name) for number, name in enumerate(_CLEAR_NAMES[:CYCLE], 1)}
        self.first = widgets.choice(tr("Start at"), names)
        self.task = widgets.label(style="lead", wrap=True)
        about = tr("Empty the board within four rows, again and again. The bags and the hold carry on.")
        words = widgets.down(self.task, widgets.label(about, "muted", True), spacing=4)
        self.setLayout(widgets.down(widgets.form(self.first), words, spacing=14))
        self.first.activated.connect(self._start_at_another)
        self._client.failed.connect(self._give_up)

    @property
    def results_name(self) -> str:
        return CLEAR_RUN

    def title(self) -> str:
        if self.drill:
            return tr(_CLEAR_NAMES[cycle_number(self.drill.leftover) - 1])
        return tr("Run of perfect clears")

    def next_exercise(self) -> None:
        self.drill = None
        self._failed = False

    def refresh(self) -> None:
        if not self._failed and (not self.drill or self.drill.model.rules != self.rules):
            self.drill = ClearRunDrill(self.rules, self.first.currentData(), self.next_seed)
            self.next_seed += 1
        drill = self.drill
        if not drill:
            self.banner = tr("The solver is not available")
            self.task.setText(self.banner)
            return
        self.banner = tr("Waiting for the solver…") if drill.waiting else ""
        if drill.leftover:
            pieces = " ".join(queue_text(drill.leftover))
            self.task.setText(tr("{clear}: {pieces}, then a new bag.", clear=self.title(), pieces=pieces))
        else:
            self.task.setText(tr("{clear}: a new bag.", clear=self.title()))
        question = drill.question
        if question and question != self._asked:
            self._asked = question
            self._client.ask(default_player(compiled=True), question, partial(self._answered, question))

    def verdict_text(self, drill: ClearRunDrill) -> str:
        return help_text(drill, self._context.settings.keys) or tr(_VERDICT_TEXTS[drill.verdict.reason])

    def figures(self, drill: ClearRunDrill) -> tuple[tuple[str, str], ...]:
        return ((tr("This run"), str(drill.unaided)), *super().figures(drill))

    def _start_at_another(self) -> None:
        self.next_exercise()
        self.changed.emit()

    def _answered(self, question: ClearRequest, outlook: ClearOutlook) -> None:
        self._asked = None
        if self.drill:
            self.drill.learn(question, outlook)
        self.changed.emit()

    def _give_up(self, reason: str) -> None:
        self._asked = None
        self._failed = True
        self.drill = None
        self._context.notice.warn(tr("The search for puzzles failed: {reason}", reason=reason))
        self.changed.emit()
