"""The page that starts a race in Play."""

from functools import partial

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QPushButton

from tetris_core.rules.modes import SOLO_MODES
from tetris_core.translation import tr
from tetris_drills.drill import Drill
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.train.page import DrillPage


class RacesPage(DrillPage[Drill]):
    race_asked = pyqtSignal(str)  # a mode

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.banner = tr("Choose a race")
        self.buttons: dict[str, QPushButton] = {}
        layout = widgets.down(
            widgets.label(tr("Races are played in Play, and Progress charts your results."), "muted", True),
            spacing=18,
        )
        for name, mode in SOLO_MODES.items():
            if mode.is_race:
                self.buttons[name] = widgets.button(
                    tr("Start"), partial(self.race_asked.emit, name), style="primary", name=tr(mode.title)
                )
                title = widgets.across(widgets.label(tr(mode.title), "lead"), None, self.buttons[name])
                description = widgets.label(tr(mode.description), wrap=True)
                layout.addLayout(widgets.down(title, description, spacing=2))
        layout.addStretch(1)
        self.setLayout(layout)
