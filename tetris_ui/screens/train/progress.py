"""The page that charts the user's games, the faults that recur in them, and the drills."""

from typing import Any

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QSizePolicy

from tetris_core.translation import tr
from tetris_drills.drill import Drill
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.choices import category_titles
from tetris_ui.screens.train.page import DrillPage
from tetris_ui.screens.train.progress_drills import DrillsSection
from tetris_ui.screens.train.progress_faults import FaultsSection
from tetris_ui.screens.train.progress_games import GamesSection
from tetris_ui.screens.train.progress_section import ProgressSection

_FAULTS = "faults"
_DRILLS = "drills"


class ProgressPage(DrillPage[Drill]):
    drill_asked = pyqtSignal(object)  # a FaultKind

    has_board = False

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.games = GamesSection(context)
        self.faults = FaultsSection(context)
        self.drills = DrillsSection(context)
        self._choices: list[Any] = []  # for each row of `mode`
        subjects = {_FAULTS: tr("Recurring faults"), _DRILLS: tr("Drills")} | category_titles()
        first = _FAULTS if context.user_data.faults.all() else self.games.category
        self.subject = widgets.choice(tr("What to chart"), subjects, first)
        self.subject.setMinimumContentsLength(14)
        self.mode = widgets.choice(tr("Mode"), ())
        self.mode.setMinimumContentsLength(26)
        self.summary = widgets.label(style="muted", wrap=True, align=Qt.AlignmentFlag.AlignVCenter)
        self.nothing = widgets.label(style="title", align=Qt.AlignmentFlag.AlignHCenter)
        self._advice = widgets.label(wrap=True, align=Qt.AlignmentFlag.AlignHCenter)
        self._lay_out()
        self.mode.activated.connect(self._chart)
        self.subject.activated.connect(lambda: self._offer_choices())
        context.fault_counter.changed.connect(self._follow_the_count)
        for column in self.faults.columns:
            column.drill_asked.connect(self.drill_asked)

    @property
    def section(self) -> ProgressSection:
        return {_FAULTS: self.faults, _DRILLS: self.drills}.get(self.subject.currentData(), self.games)

    def showEvent(self, event: Any) -> None:
        self._offer_choices()

    def _lay_out(self) -> None:
        self._advice.setFixedWidth(420)
        self._empty = widgets.holder(
            widgets.down(None, self.nothing, widgets.across(None, self._advice, None), None), "card"
        )
        choices = widgets.across(self.subject, self.mode, self.summary, spacing=10, stretch=(0, 0, 1))
        parts = (self.games, self.faults, self.drills, self._empty)
        self.setLayout(widgets.down(choices, *parts, stretch=(0, 1, 1, 1, 1)))
        for part in parts:
            part.hide()
        # It takes the room that there is, so nothing that it shows, even for a moment, can grow the window.
        self.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Ignored)

    def _follow_the_count(self) -> None:
        if self.isVisible() and self.section is self.faults:
            self._offer_choices(self._choices[self.mode.currentIndex()] if self._choices else None)

    def _offer_choices(self, chosen: object = None) -> None:
        section = self.section
        if section is self.games:
            self.games.category = self.subject.currentData()
        titles, first = section.read()
        self._choices = list(titles)
        self.mode.clear()
        self.mode.addItems(titles.values())
        for each in (self.games, self.faults, self.drills):
            each.setVisible(each is section and bool(titles))
        self._empty.setVisible(not titles)
        self.mode.setVisible(bool(titles))
        self.summary.clear()
        if titles:
            self.mode.setCurrentIndex(self._choices.index(chosen if chosen in titles else first))
            self._chart()
        else:
            heading, advice = section.empty_texts()
            self.nothing.setText(heading)
            self._advice.setText(advice)

    def _chart(self) -> None:
        self.summary.setText(self.section.chart(self._choices[self.mode.currentIndex()]))
