"""The card that lies over a round that has ended."""

from functools import partial

from PyQt5.QtWidgets import QFrame, QGridLayout

from tetris_core.translation import tr, translatable
from tetris_ui.board.scene import clock_text
from tetris_ui.common import widgets
from tetris_ui.common.drawing import CENTRE
from tetris_ui.context.app_context import AppContext
from tetris_ui.input.bindings import key_cap
from tetris_ui.live.versus import LiveVersus

_ROWS = {
    translatable("pieces a second"): "{0.pieces_a_second:.2f}",
    translatable("attack"): "{0.attack:,}",
    translatable("attack a minute"): "{0.attack_a_minute:.1f}",
    translatable("VS score"): "{0.vs:.1f}",
    translatable("attack a piece"): "{0.attack_a_piece:.2f}",
    translatable("garbage dug"): "{0.dug:,}",
}
_WIDTH = 272  # it fits between the two wells
_LONGEST_FAULT = 400
_centred = partial(widgets.label, align=CENTRE)


class ResultCard(QFrame):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.verdict = _centred(style="title", wrap=True)
        self._summary = _centred(style="muted")
        self.fault = _centred(style="warning", wrap=True)
        self.standing = _centred(style="muted", wrap=True)
        self.columns = [[_centred(style="lead") for _ in _ROWS] for _ in range(2)]
        self.proceed = widgets.button(tr("Next round"), style="primary")
        self.proceed.setMinimumHeight(36)
        self.review = widgets.button(tr("Review"))
        self.leave = widgets.button(tr("Change players"))
        table = QGridLayout()
        table.setVerticalSpacing(7)
        for row, title in enumerate(_ROWS):
            table.addWidget(self.columns[0][row], row, 0)
            table.addWidget(_centred(tr(title), "muted"), row, 1)
            table.addWidget(self.columns[1][row], row, 2)
        self.setObjectName("floating")
        self.setFixedWidth(_WIDTH)
        self.setLayout(
            widgets.down(
                widgets.down(self.verdict, self._summary, spacing=2),
                self.fault,
                table,
                self.standing,
                widgets.down(self.proceed, widgets.across(self.review, self.leave)),
                margin=16,
                spacing=14,
            )
        )

    def show_round(self, versus: LiveVersus) -> None:
        match = versus.match
        self.verdict.setText(_verdict(versus))
        time = clock_text(max(board.time_ms for board in match.boards))
        self._summary.setText(tr("Round {number} took {time}", number=match.round_number, time=time))
        widgets.tell(self.fault, versus.fault[:_LONGEST_FAULT])
        widgets.tell(self.standing, self._standing(versus))
        for seat, labels in enumerate(self.columns):
            for label, template in zip(labels, _ROWS.values(), strict=True):
                label.setText(template.format(match.figures(seat)))
        rematch = tr("Rematch · {key}", key=key_cap(self._context.settings.keys, "restart"))
        self.proceed.setText(rematch if match.decided else tr("Next round · Enter"))
        self.proceed.setAccessibleName(tr("Rematch") if match.decided else tr("Next round"))

    def _standing(self, versus: LiveVersus) -> str:
        level = versus.ranked_level
        if level and not versus.counts:
            return tr("A weaker AI stood in, so this match does not count for your record.")
        if not (level and versus.match.decided):
            return ""
        if versus.record.category != "played":
            return tr("Rounds with hints or the AI are kept apart in your record.")
        suggested = self._context.user_data.versus.standing(versus.match.setup.rules.name).suggested_level
        if suggested == level:
            return tr("This level should give an even game.")
        return tr("For an even game, try level {number}.", number=suggested)


def _verdict(versus: LiveVersus) -> str:
    match = versus.match
    winner = match.winners[-1]
    if winner is None:
        return tr("A draw")
    if winner == match.setup.your_seat:
        return tr("You win the match") if match.decided else tr("You win the round")
    if match.setup.your_seat is not None:
        return tr("You lose the match") if match.decided else tr("You lose the round")
    levels = [each.level for each in match.setup.contestants]
    if (level := levels[winner]) and levels[0] != levels[1]:
        if match.decided:
            return tr("Level {number} wins the match", number=level.number)
        return tr("Level {number} wins the round", number=level.number)
    if winner == 0:
        return tr("Left wins the match") if match.decided else tr("Left wins the round")
    return tr("Right wins the match") if match.decided else tr("Right wins the round")
