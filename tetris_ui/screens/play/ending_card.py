"""The card that lies over a game that has ended."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QFrame

from tetris_core.game.events import Ending
from tetris_core.translation import tr, tr_count
from tetris_model import BoardData
from tetris_ui.board.scene import clock_text
from tetris_ui.common import widgets


class EndingCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._verdict = widgets.label(style="title")
        self._result = widgets.label()
        self.again = widgets.button(tr("Play again"), style="primary")
        self.review = widgets.button(tr("Review this game"))
        for text in (self._verdict, self._result):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setObjectName("floating")
        self.setLayout(widgets.down(self._verdict, self._result, self.again, self.review, margin=18))

    def show_for(self, model: BoardData, high_score_place: int | None) -> None:
        if model.ending:
            self._verdict.setText(_verdict(model))
            lines = [_result(model)]
            if high_score_place:
                lines.append(tr("Number {place} in your high scores", place=high_score_place))
            self._result.setText("\n".join(lines))
        self.setVisible(bool(model.ending))


def _verdict(model: BoardData) -> str:
    if model.ending != Ending.FINISHED:
        return tr("Game over")
    return tr("Time's up") if model.rules.goal.time_limit_ms else tr("Finished")


def _result(model: BoardData) -> str:
    if model.ending == Ending.FINISHED and model.rules.goal.is_race:
        achieved = clock_text(model.time_ms, 2)
    else:
        achieved = tr_count("{count:,} point", "{count:,} points", model.score)
    return " · ".join((achieved, tr_count("{count:,} line", "{count:,} lines", model.lines)))
