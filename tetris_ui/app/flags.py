"""The flags of `tetris-ai`."""

import argparse
import html
import logging
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QApplication, QMessageBox

from tetris_core.errors import InputError, TetrisError
from tetris_core.plugins import load_plugin
from tetris_core.rules import OPTIONS, make_rules
from tetris_core.rules.options import Option
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.strategy.reading import NES_STRATEGY, RANDOM, bundled_strategies
from tetris_core.system.decoding import print_in_utf8
from tetris_core.text.seeds import parse_seed
from tetris_core.translation import tr
from tetris_play.agents.config import BOT_PREFIX, AgentConfig, make_player, split_command, think_ms_for
from tetris_play.contestants import Contestant, ContestantKind
from tetris_play.versus_round import check_versus_rules
from tetris_ui.app.language import LANGUAGES, choose_language

_RULE_FLAGS = {name: option for name, option in OPTIONS.items() if option.has_flag}
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


@dataclass(frozen=True)
class Flags:
    file: Path | None
    rules: str | None
    seed: int | None
    rule_settings: dict[str, Any]
    player: AgentConfig | None
    ai: bool
    plain: bool
    think_ms: int
    versus: bool = False
    opponent: Contestant | None = None  # in versus; None for the suggested level
    rival: AgentConfig | None = None  # the player that --opponent names

    def player_from(self, stored: AgentConfig) -> AgentConfig:
        """The stored player, as far as no flag says otherwise."""
        return replace(
            self.player or stored,
            straight_only=stored.straight_only,
            compiled=not self.plain,
            think_ms=self.think_ms,
        )


class WindowedParser(argparse.ArgumentParser):
    """Shows help and errors in a message box if there is no console, as for the installed game on Windows."""

    def print_usage(self, file: Any = None) -> None:
        if sys.stderr:
            super().print_usage(file)

    def print_help(self, file: Any = None) -> None:
        if sys.stdout:
            super().print_help(file)
        else:
            self._show(QMessageBox.Icon.NoIcon, f"<pre>{html.escape(self.format_help())}</pre>")

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        if message and not sys.stderr:
            self._show(QMessageBox.Icon.Critical, html.escape(message))
            message = None
        super().exit(status, message)

    def _show(self, icon: QMessageBox.Icon, rich_text: str) -> None:
        self._application = QApplication.instance() or QApplication([self.prog])
        box = QMessageBox(icon, self.prog, rich_text)
        box.setTextFormat(Qt.TextFormat.RichText)
        box.exec_()


def read_flags(arguments: list[str] | None) -> Flags:
    """Parse and check the flags. Bad ones end the program here, with status 2."""
    print_in_utf8()
    early = WindowedParser(add_help=False)  # the other flags' help and errors are in the chosen language
    early.add_argument("--language", nargs="?")
    choose_language(early.parse_known_args(arguments)[0].language)
    parser = _parser()
    given = parser.parse_args(arguments)
    logging.getLogger("tetris_ai").setLevel(logging.DEBUG if given.debug else logging.WARNING)
    try:
        return _checked(given)
    except TetrisError as error:
        parser.exit(2, tr("error: {problem}", problem=error) + "\n")


def _parser() -> argparse.ArgumentParser:
    parser = WindowedParser(
        prog="tetris-ai", description=tr("Play Tetris, or watch an AI play and show why.")
    )
    add = parser.add_argument
    add("file", nargs="?", type=Path, help=tr("a replay, board, fumen or strategy file to open"))
    add("--rules", choices=RULE_SETS, help=tr("default: modern"))
    for name, option in _RULE_FLAGS.items():
        add(f"--{name.replace('_', '-')}", default=None, **_flag_for(option))
    add("--seed", help=tr("the same seed gives the same pieces; nes takes TetrisGYM's six hex digits"))
    add("--ai", action="store_true", help=tr("start with the AI playing"))
    add("--plain", action="store_true", help=tr("play by the plain Python search of tetris_ai.py"))
    player_help = tr("a bundled strategy's name, a strategy file, a player's FILE.py, random or bot:COMMAND")
    add("--strategy", help=player_help)
    add(
        "--opponent",
        metavar="PLAYER",
        help=tr("play versus against a bundled strategy, FILE.py, random or bot:COMMAND"),
    )
    add("--depth", type=int, help=tr("1 to 7"))
    plugin_help = tr("a Python file of your own features; it is run")
    add("--plugin", action="append", default=[], metavar="FILE", help=plugin_help)
    add("--bot", metavar="COMMAND", help=tr("watch this Tetris Bot Protocol bot, or in versus play it"))
    add("--think-ms", type=int, metavar="MS", help=tr("CPU time that the bot has for a move; default: 100"))
    add("--language", choices=LANGUAGES, help=tr("default: as in the settings, or as the system"))
    add("--debug", action="store_true", help=tr("log each decision to stderr"))
    return parser


def _flag_for(option: Option) -> dict[str, Any]:
    """Return the keywords with which argparse declares the option."""
    text = tr(option.help)
    if isinstance(option.values, range):
        text = tr(
            "{what}, {lowest} to {highest}", what=text, lowest=option.values[0], highest=option.values[-1]
        )
        return {"type": int, "metavar": "N", "help": text}
    if isinstance(option.default, bool):
        return {"action": argparse.BooleanOptionalAction if option.default else "store_true", "help": text}
    return {"type": type(option.default), "choices": option.values, "help": text}


def _checked(given: argparse.Namespace) -> Flags:
    rule_settings = {name: getattr(given, name) for name in _RULE_FLAGS}
    if given.opponent is not None:
        if given.bot is not None or given.mode not in (None, "versus"):
            raise InputError(tr("--opponent starts a match of versus; leave out --bot and --mode"))
        rule_settings["mode"] = "versus"
    rules = make_rules(given.rules or "modern", **rule_settings)
    if rules.game_mode.has_opponent:
        check_versus_rules(rules)
    seed = None if given.seed is None else parse_seed(given.seed, rules)
    for path in given.plugin:
        load_plugin(Path(path).resolve())
    bots = (name for name in (given.strategy, given.opponent) if name and name.startswith(BOT_PREFIX))
    think_ms = think_ms_for(next(bots, given.bot), given.think_ms)
    player = None
    if any(flag is not None for flag in (given.strategy, given.depth, given.bot)):
        usual = NES_STRATEGY if rules.rule_set.frames else DEFAULT_STRATEGY
        player = make_player(given.strategy or usual, given.depth, think_ms=think_ms)
        if player.strategy.forecasts:
            player.strategy.check_rules(rules)
        if given.depth is not None and not player.has_depth:
            raise InputError(tr("{player} searches as it pleases; leave out --depth", player=player.name))
        if given.bot is not None and not rules.game_mode.has_opponent:
            if not player.has_depth:
                raise InputError(tr("--strategy and --bot both name a player; leave out one"))
            player = replace(player, bot=split_command(given.bot))
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise InputError(tr("there is no display to open a window on; tetris-lab works without one"))
    ai = given.ai or bool(given.bot)
    flags = Flags(given.file, given.rules, seed, rule_settings, player, ai, given.plain, think_ms)
    return _for_versus(flags, given) if rules.game_mode.has_opponent else flags


def _for_versus(flags: Flags, given: argparse.Namespace) -> Flags:
    """With no --opponent or --bot, a strategy is the opponent, unless --ai gives it the user's seat."""
    player = flags.player
    opponent = None
    rival = None
    if given.opponent is not None:
        rival = make_player(given.opponent)
        if rival.strategy.forecasts:
            rival.strategy.check_rules(make_rules(given.rules or "modern"))
        opponent = _seat_for(rival, given.opponent)
    elif given.bot is not None:
        opponent = Contestant(ContestantKind.BOT, bot=split_command(given.bot))
        chose_own = given.strategy is not None or given.depth is not None
        player = player if chose_own else None
    elif player and not given.ai:
        opponent = Contestant(ContestantKind.OWN_AI)
    return replace(flags, player=player, ai=given.ai, versus=True, opponent=opponent, rival=rival)


def _seat_for(player: AgentConfig, name: str) -> Contestant:
    if player.bot:
        return Contestant(ContestantKind.BOT, bot=player.bot)
    if name in (*bundled_strategies(), RANDOM):
        return Contestant(ContestantKind.STRATEGY, strategy=name)
    if player.strategy.code:
        return Contestant(ContestantKind.STRATEGY, strategy=player.strategy.code.path)
    raise InputError(tr("to play against {name}, give --mode versus and --strategy", name=name))
