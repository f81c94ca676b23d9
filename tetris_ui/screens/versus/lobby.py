"""The card on which a match is set up."""

import shlex
import shutil
from dataclasses import replace
from itertools import chain

from PyQt5.QtCore import QSignalBlocker, pyqtSignal
from PyQt5.QtWidgets import QFrame, QWidget

from tetris_core.errors import InputError
from tetris_core.translation import tr, translatable
from tetris_play.agents.config import split_command
from tetris_play.contestants import (
    FASTEST_PACE,
    LEVELS,
    SLOWEST_PACE,
    USUAL_PACE,
    YOU,
    Contestant,
    ContestantKind,
    at_level,
    level,
)
from tetris_play.match import MOST_WINS, MatchSetup
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.panels.choices import match_rule_titles, strategy_groups
from tetris_ui.profile.versus_record import Standing

_SEAT_WIDTH = 280
_START_WIDTH = 180
_TALLY_TEXTS = {
    "played": translatable("Your rounds: {won:,} won, {lost:,} lost"),
    "hinted": translatable("With hints: {won:,} won, {lost:,} lost"),
    "ai": translatable("With the AI: {won:,} won, {lost:,} lost"),
}


def _key(contestant: Contestant) -> str:
    """A contestant's key in the list of players."""
    detail = contestant.level_number if contestant.level else contestant.strategy
    return f"{contestant.kind}:{detail}"


class SeatChooser(QWidget):
    changed = pyqtSignal()

    def __init__(self, context: AppContext, name: str) -> None:
        super().__init__()
        self._context = context
        self._standing = Standing()
        levels = [at_level(each.number) for each in LEVELS]
        groups = {tr("Levels"): {each: each.shown_name(context.settings.player) for each in levels}}
        for heading, titles in strategy_groups().items():
            groups[heading] = {
                Contestant(ContestantKind.STRATEGY, strategy=name): title for name, title in titles.items()
            }
        groups[tr("Other players")] = {
            Contestant(ContestantKind.OWN_AI): tr("Your own AI"),
            Contestant(ContestantKind.BOT): tr("An outside bot"),
        }
        self._offered = {_key(each): each for each in chain([YOU], *groups.values())}
        self.player = widgets.choice(name, {_key(YOU): tr("You")})
        for heading, offered in groups.items():
            widgets.add_groups(self.player, {heading: {_key(each): text for each, text in offered.items()}})
        self.command = widgets.text_box(tr("Command"), "tetris-lab tbp --strategy neural")
        self.pace = widgets.real_box(tr("Pace"), USUAL_PACE)
        self.pace.setRange(SLOWEST_PACE, FASTEST_PACE)
        self.pace.setDecimals(1)
        self.pace.setSingleStep(0.2)
        self.pace.setSuffix(tr(" pieces a second"))
        self.about = widgets.label(style="muted", wrap=True)
        self.setLayout(widgets.down(self.player, self.command, self.pace, self.about, None, spacing=6))
        self.setFixedWidth(_SEAT_WIDTH)
        self.player.currentIndexChanged.connect(self._describe)
        self.player.currentIndexChanged.connect(self.changed)
        self._players = context.players
        self._players.changed.connect(self._offer_players)
        self._offer_players()

    @property
    def kind(self) -> ContestantKind:
        return self._offered[self.player.currentData()].kind

    def contestant(self) -> Contestant:
        chosen = self._offered[self.player.currentData()]
        if chosen.kind in (ContestantKind.YOU, ContestantKind.LEVEL):
            return chosen
        bot = split_command(self.command.text()) if chosen.kind == ContestantKind.BOT else ()
        if bot and not shutil.which(bot[0]):
            raise InputError(tr("there is no program {program}", program=bot[0]))
        return Contestant(chosen.kind, strategy=chosen.strategy, bot=bot, chosen_pace=self.pace.value())

    def choose(self, contestant: Contestant) -> None:
        if _key(contestant) not in self._offered:  # a saved match's file, which has not been named again
            contestant = replace(contestant, kind=ContestantKind.OWN_AI, strategy="")
        with QSignalBlocker(self):
            self.player.setCurrentIndex(self.player.findData(_key(contestant)))
        if contestant.kind not in (ContestantKind.YOU, ContestantKind.LEVEL):
            self.pace.setValue(contestant.pace)
        if contestant.bot:
            self.command.setText(shlex.join(contestant.bot))

    def show_standing(self, standing: Standing) -> None:
        self._standing = standing
        self._describe()

    def _offer_players(self) -> None:
        for strategy, title in self._players.titles().items():
            if not self._players.configs[strategy].bot:  # "An outside bot" takes any command
                self._offer(Contestant(ContestantKind.STRATEGY, strategy=strategy), title)

    def _offer(self, contestant: Contestant, title: str) -> None:
        key = _key(contestant)
        if key not in self._offered:
            self._offered[key] = contestant
            self.player.addItem(title, key)
        self.player.setItemText(self.player.findData(key), title)

    def _describe(self) -> None:
        chosen = self._offered[self.player.currentData()]
        self.command.setVisible(chosen.kind == ContestantKind.BOT)
        self.pace.setVisible(chosen.kind not in (ContestantKind.YOU, ContestantKind.LEVEL))
        words = {
            ContestantKind.YOU: tr("With your usual keys."),
            ContestantKind.OWN_AI: tr("The AI as it is set up under Play → Details."),
            ContestantKind.BOT: tr("A Tetris Bot Protocol program. The command is run as you type it."),
        }
        text = self._about_level(chosen.level_number) if chosen.level else words.get(chosen.kind, "")
        widgets.tell(self.about, text)

    def _about_level(self, number: int) -> str:
        chosen = level(number)
        speed = tr("{pace:.1f} pieces a second", pace=chosen.pace)
        attack = chosen.attack_a_minute(self._context.settings.versus_rules)
        if attack is not None:
            speed += " · " + tr("{attack:g} attack a minute", attack=round(attack, int(attack < 10)))
        suggested = self._standing.suggested_level
        advice = (
            tr("Suggested") if number == suggested else tr("Level {number} is suggested", number=suggested)
        )
        lines = [speed, advice]
        for category, text in _TALLY_TEXTS.items():
            tally = self._standing.tally(number, category)
            if tally.rounds:
                lines.append(tr(text, won=tally.won, lost=tally.lost))
        return "\n".join(lines)


class Lobby(QFrame):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._suggested = 1
        self.seats = (SeatChooser(context, tr("Left seat")), SeatChooser(context, tr("Right seat")))
        self.rules = widgets.choice(tr("Rules"), match_rule_titles(), context.settings.versus_rules)
        self.rules.setMinimumContentsLength(14)
        self.first_to = widgets.whole_box(tr("Rounds to win"), 1, MOST_WINS, MatchSetup.first_to)
        self.start = widgets.button(tr("Start · Enter"), style="primary", name=tr("Start"))
        self.start.setMinimumSize(_START_WIDTH, 38)
        self.problem = widgets.label(style="warning", wrap=True)
        self.problem.hide()
        self.unready = widgets.label(style="warning", wrap=True)
        self.unready.hide()
        against = widgets.label(tr("vs"), "lead")
        against.setFixedHeight(28)
        about = tr("Clear lines to send garbage, or to cancel what is coming. The last one alive wins.")
        self.setObjectName("floating")
        self.setLayout(
            widgets.down(
                widgets.down(widgets.label(tr("Versus"), "title"), widgets.label(about, "muted"), spacing=2),
                widgets.across(self.seats[0], widgets.down(against, None), self.seats[1], spacing=12),
                self.problem,
                self.unready,
                widgets.across(
                    *(widgets.label(tr("Rules"), "muted"), self.rules),
                    *(widgets.label(tr("Rounds to win"), "muted"), self.first_to),
                    None,
                    self.start,
                    spacing=10,
                ),
                margin=22,
                spacing=16,
            )
        )
        self.seats[0].changed.connect(lambda: self._make_way(self.seats[0], self.seats[1]))
        self.seats[1].changed.connect(lambda: self._make_way(self.seats[1], self.seats[0]))
        self.rules.currentIndexChanged.connect(self._follow_rules)
        self.choose((YOU, at_level(1)))
        self.show_standing()

    def contestants(self) -> tuple[Contestant, Contestant]:
        return self.seats[0].contestant(), self.seats[1].contestant()

    def choose(self, contestants: tuple[Contestant, Contestant]) -> None:
        for seat, contestant in zip(self.seats, contestants, strict=True):
            seat.choose(contestant)

    def choose_rules(self, name: str) -> None:
        self.rules.setCurrentIndex(self.rules.findData(name))

    def show_standing(self) -> None:
        """Show the user's record. When the suggested level has changed, their opponent follows it."""
        standing = self._context.user_data.versus.standing(self.rules.currentData())
        has_changed = standing.suggested_level != self._suggested
        self._suggested = standing.suggested_level
        for seat, other in (self.seats, self.seats[::-1]):
            if has_changed and (seat.kind, other.kind) == (ContestantKind.LEVEL, ContestantKind.YOU):
                seat.choose(at_level(self._suggested))
            seat.show_standing(standing)

    def show_compiling(self, percent: int | None) -> None:
        """Warn that the AI is not yet as strong as its card says. None once it is."""
        warning = tr(
            "The AI is being prepared for these rules, which happens only once ({percent}%). Wait here to"
            " play it at full strength. If you start now, a weaker AI stands in,"
            " and the match does not count.",
            percent=percent,
        )
        widgets.tell(self.unready, "" if percent is None else warning)
        self.start.setText(tr("Start · Enter") if percent is None else tr("Start anyway · Enter"))

    def _follow_rules(self) -> None:
        self._context.change_settings(versus_rules=self.rules.currentData())
        self.problem.hide()
        self.show_standing()

    def _make_way(self, changed: SeatChooser, other: SeatChooser) -> None:
        self.problem.hide()
        if changed.kind == other.kind == ContestantKind.YOU:
            other.choose(at_level(self._suggested))
