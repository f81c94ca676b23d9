"""The list of the AI's paces. In a game of frames a pace is the speed of the game's own clock."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QComboBox

from tetris_core.translation import tr
from tetris_play.commentary import LINGER, WAIT, Pace
from tetris_play.controllers.ai import REAL_TIME, STEP, TURBO
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext

PACES: tuple[Pace, ...] = (LINGER, WAIT, STEP, 0.1, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 15.0, 30.0, 60.0, TURBO)


def pace_box(context: AppContext) -> QComboBox:
    """A list that mirrors the setting. A speed that was written into the settings' file is added to it."""
    box = widgets.choice(tr("Pace of the AI"), {pace: _name(pace) for pace in PACES})
    tips = {
        LINGER: tr("Play on through the obvious moves, and stop for a few seconds at an interesting one"),
        WAIT: tr("Play on through the obvious moves, and wait for you at each interesting one"),
    }
    for pace, tip in tips.items():
        box.setItemData(PACES.index(pace), tip, Qt.ItemDataRole.ToolTipRole)

    def show_setting() -> None:
        pace = context.settings.speed
        paces = [box.itemData(index) for index in range(box.count())]
        if pace not in paces:
            box.addItem("", pace)
            paces.append(pace)
        for index, each in enumerate(paces):
            box.setItemText(index, _name(each, bool(context.play_rules.rule_set.frames)))
        box.setCurrentIndex(paces.index(pace))

    show_setting()
    context.settings_changed.connect(show_setting)
    context.play_rules_changed.connect(show_setting)
    box.activated.connect(lambda: context.change_settings(speed=box.currentData()))
    return box


def _name(pace: Pace, has_frames: bool = False) -> str:
    if isinstance(pace, str):
        return tr("Linger at highlights") if pace == LINGER else tr("Wait at highlights")
    if pace == STEP:
        return tr("Step by step")
    if pace == TURBO:
        return tr("Turbo")
    if has_frames:
        times = pace / REAL_TIME
        return tr("Real time") if times == 1 else tr("{times:g} × real time", times=float(f"{times:.2g}"))
    if pace < 1:
        return tr("A piece every {seconds:.3g} s", seconds=1 / pace)
    return tr("A piece a second") if pace == 1 else tr("{pieces:g} pieces a second", pieces=pace)
