"""The engine's puzzles. One child process makes them, and follows the player's moves.

It does one thing at a time: the puzzle that is waited for, the outlook after a move, or the next puzzle.
"""

import secrets
from functools import partial
from typing import Any

from tetris_core.rules import Rules
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.translation import tr, translatable
from tetris_drills.drill import Status
from tetris_drills.line_drill import Help
from tetris_drills.puzzle_drill import PuzzleDrill
from tetris_drills.puzzle_objectives import PuzzlePosition
from tetris_drills.puzzles import KINDS, LEVELS, OutlookRequest, Puzzle, PuzzleOutlook, PuzzleRequest
from tetris_play.agents.agent import Request
from tetris_play.agents.config import make_player
from tetris_ui.board.scene import Scene
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient
from tetris_ui.profile.drill_results import puzzle_name
from tetris_ui.screens.train.advice import help_text
from tetris_ui.screens.train.page import DrillPage

_SEEDS = 1_000_000
_ADVICE = {
    "perfect-clear": translatable("Every solution counts. You may use hold, and one piece is left over."),
    "t-spin": translatable("Build the slot and its overhang, soft drop the T, and rotate it in."),
    "t-spin-triple": translatable(
        "Fill three rows round the slot, and kick the T down from under an overhang."
    ),
    "all-spin": translatable(
        "Under TETR.IO's rules, any piece spins if it is turned into a place where it cannot move."
        " The T does not count here."
    ),
    "combo": translatable("Leave a shape in the well that the next piece, or the held one, can clear from."),
    "downstack": translatable("Clear what lies on each hole, and keep the next hole open."),
}
_WRONG_TEXTS = {
    "no_pieces_left": translatable("That was the last piece, and the goal is not reached."),
    "combo_broken": translatable("That piece cleared no line, so the combo is broken."),
    "out_of_reach": translatable("After that piece the goal is out of reach, whatever you play."),
}


class MadePuzzles(DrillPage[PuzzleDrill]):
    solution_title = translatable("solution")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._client = JobClient(self, context.kernel_loader)
        self.kind = next(iter(KINDS))
        self.level = next(iter(LEVELS))
        self.next_seed = secrets.randbelow(_SEEDS)
        self._ahead: dict[Request[Any] | None, Puzzle] = {}  # the latest puzzle made, by its request
        self._asked: Request[Any] | None = None
        self._unsettled: set[PuzzlePosition] = set()  # where the search gave up
        self._failed = False
        self.level_buttons = {
            level: widgets.toggle(tr(title), action=partial(self.choose, level=level))
            for level, title in LEVELS.items()
        }
        self.task = widgets.label(style="lead", wrap=True)
        self.advice = widgets.label(style="muted", wrap=True)
        words = widgets.down(self.task, self.advice, spacing=4)
        self.setLayout(widgets.down(widgets.across(*self.level_buttons.values()), words, spacing=14))
        self._client.failed.connect(self._give_up)

    def choose(self, kind: str = "", level: str = "") -> None:
        """Change the kind or the level. The puzzle in hand stays if neither changes."""
        chosen = (kind or self.kind, level or self.level)
        if chosen != (self.kind, self.level) or self._failed:
            self.kind, self.level = chosen
            self.next_exercise()
        self.changed.emit()

    @property
    def follows_rules(self) -> bool:
        return not KINDS[self.kind].rule_set

    @property
    def rules(self) -> Rules:
        return KINDS[self.kind].rules_for(super().rules)

    @property
    def results_name(self) -> str:
        return puzzle_name(self.kind, self.level)

    def title(self) -> str:
        return tr(KINDS[self.kind].title)

    def next_exercise(self) -> None:
        self.drill = None
        self._failed = False

    def hint(self, drill: PuzzleDrill) -> None:
        drill.hint()
        while drill.position in self._unsettled:
            drill.undo()
            drill.hint()

    def refresh(self) -> None:
        if self.drill and self.drill.model.rules.name != self.rules.name:
            self.next_exercise()
        if not self.drill and (puzzle := self._ahead.get(self._next_request())):
            self.drill = PuzzleDrill(puzzle)
            self.next_seed += 1
            self._unsettled.clear()
        for level, button in self.level_buttons.items():
            button.setChecked(level == self.level)
        waiting = tr("No puzzle could be made") if self._failed else tr("Making a puzzle…")
        self.banner = "" if self.drill else waiting
        self.task.setText(self.drill.puzzle.task if self.drill else waiting)
        self.advice.setText(tr(_ADVICE[self.kind]))
        self._ask_for_what_is_missing()

    def verdict_text(self, drill: PuzzleDrill) -> str:
        if drill.verdict.status == Status.WRONG:
            return tr(_WRONG_TEXTS[drill.verdict.reason])
        if drill.verdict.status == Status.DONE:
            if drill.help == Help.SOLUTION:
                return tr("That is one solution. Retry to play it yourself.")
            return tr("Solved at the first try.") if drill.first_try else tr("Solved.")
        return help_text(drill, self._context.settings.keys)

    def figures(self, drill: PuzzleDrill) -> tuple[tuple[str, str], ...]:
        return ((tr("Pieces left"), str(len(drill.position.queue))), *super().figures(drill))

    def adjusted(self, drill: PuzzleDrill, scene: Scene) -> Scene:
        """Hide the pieces that come after the puzzle's."""
        left = 0 if drill.verdict.status == Status.DONE else len(drill.position.queue)
        if not left:
            return scene._replace(active=None, ghost=None, previews=())
        return scene._replace(previews=scene.previews[: left - 1])

    def _next_request(self) -> PuzzleRequest:
        return PuzzleRequest(self.kind, self.level, self.next_seed, self.rules)

    def _ask_for_what_is_missing(self) -> None:
        position = self.drill.unexplored if self.drill else None
        wanted: Request[Any] = self._next_request()
        if self.drill and position and position not in self._unsettled:
            wanted = OutlookRequest(self.kind, position, self.drill.model.rules)
        if not self._failed and wanted != self._asked and wanted not in self._ahead:
            self._asked = wanted
            self._client.ask(make_player(DEFAULT_STRATEGY, depth=1, compiled=False), wanted, self._answered)

    def _answered(self, answer: Puzzle | PuzzleOutlook) -> None:
        if isinstance(answer, Puzzle):
            self._ahead = {self._asked: answer}
        elif self.drill and answer.proven:
            self.drill.learn(answer.position, answer.line)
        elif self.drill:
            self._unsettled.add(answer.position)
            if self.drill.help == Help.HINT:
                self.hint(self.drill)
            elif self.drill.help == Help.SOLUTION:
                self.drill.show_solution()
        self._asked = None
        self.changed.emit()

    def _give_up(self, reason: str) -> None:
        self._asked = None
        self._failed = True
        self._context.notice.warn(tr("The search for puzzles failed: {reason}", reason=reason))
        self.changed.emit()
