"""The arena command."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from tetris_core.errors import InputError, whole_number
from tetris_core.rules import OPTIONS, Rules, make_rules
from tetris_core.system.decoding import parse_whole
from tetris_core.text.seeds import parse_seed
from tetris_core.translation import tr
from tetris_lab.arena import wording
from tetris_lab.arena.game import Player
from tetris_lab.arena.tournament import DEFAULT_CAP, Tournament
from tetris_lab.cli import output, progress
from tetris_lab.cli.measuring import end_if_cut_short
from tetris_lab.cli.options import RULES, SEARCH, Flags, takes
from tetris_lab.cli.parser import Argument, Option
from tetris_lab.cli.saving import check_outputs, output_folder
from tetris_lab.cli.settings import named_apart, player_from, rules_from, split_depth
from tetris_lab.cli.table import print_table
from tetris_play.agents.config import MAX_BUDGET_MS
from tetris_play.contestants import level
from tetris_play.versus_round import VERSUS_RULES

_LEVEL = "level:"
_RULES = [name for name in RULES if name == "rules" or OPTIONS[name].matters_in(VERSUS_RULES.game_mode)]
_RULES.remove("mode")


@takes(*SEARCH, *_RULES, "node_budget", "seed", "jobs", "scheduler", "json", "csv", "events")
def arena(
    flags: Flags,
    players: Annotated[
        list[str],
        Argument(help="Two or more of: a strategy, NAME@DEPTH, FILE.py, random, level:N, bot:COMMAND."),
    ],
    games: Annotated[int, Option(help="Games for each pair.")] = 100,
    think_ms: Annotated[
        str | None,
        Option(
            metavar="MS[,MS...]",
            help="CPU time for a move: one for all, or one for each player. [default: 100 for bots alone]",
        ),
    ] = None,
    max_pieces: Annotated[
        int | None,
        Option(
            help=f"A game this long is a draw; 0 for no cap. [default: {DEFAULT_CAP}; none under a line cap]"
        ),
    ] = None,
    ladder: Annotated[bool, Option("--ladder", help="Each meets only its neighbours.")] = False,
    replays: Annotated[Path | None, Option(metavar="FOLDER", help="Write every game here.")] = None,
) -> None:
    times = _thinking_times(think_ms, len(players))
    rules = rules_from(flags, VERSUS_RULES.name)
    if not rules.is_for_score:
        rules = make_rules(rules, mode=VERSUS_RULES.mode)
    if max_pieces is None:
        max_pieces = 0 if rules.line_goal else DEFAULT_CAP
    entrants = [_player(flags, text, time, rules) for text, time in zip(players, times, strict=True)]
    names = named_apart([entrant.name for entrant in entrants])
    named = tuple(replace(entrant, name=name) for entrant, name in zip(entrants, names, strict=True))
    tournament = Tournament(named, games, parse_seed(flags.seed, rules), max_pieces, ladder, replays, rules)
    check_outputs(flags, replays and output_folder("replays", replays) / "game-0000.replay", players=players)
    with progress.working(flags, rules, [entrant.config for entrant in named]) as (workers, listener):
        report = tournament.play(workers, listener)
    rows = [list(game.values()) for game in report["per_game"]]
    if output.deliver(flags, report, list(report["per_game"][0]), rows):
        _print_report(report)
    end_if_cut_short(workers)


def _thinking_times(text: str | None, players: int) -> Sequence[int | None]:
    if text is None:
        return [None] * players
    times = [parse_whole("think-ms", part.strip()) for part in text.split(",")]
    if len(times) not in (1, players):
        raise InputError(
            tr(
                "--think-ms has {times} times for {players} players; give one for all, or one for each",
                times=len(times),
                players=players,
            )
        )
    return times * (players // len(times))


def _player(flags: Flags, text: str, think_ms: int | None, rules: Rules) -> Player:
    if text.startswith(_LEVEL):
        chosen = level(parse_whole(tr("level"), text.removeprefix(_LEVEL)))
        config = chosen.config(rules)
        return Player(text + config.code_mark, config, level=chosen)
    strategy, depth = split_depth(text)
    config = player_from(flags, strategy, depth)
    if config.bot:
        return Player(text, config if think_ms is None else replace(config, think_ms=think_ms))
    name = config.strategy.name if depth is None else f"{config.strategy.name}@{depth}"
    name += config.code_mark
    if think_ms is None or config.node_budget or not config.has_depth:
        return Player(name, config)
    budget_ms = whole_number("think-ms", think_ms, 1, MAX_BUDGET_MS)
    return Player(name, replace(config, budget_ms=budget_ms, budget_is_cpu=True), timed=True)


def _print_report(report: dict[str, Any]) -> None:
    tally = ("wins", "losses", "draws")
    tally_titles = (tr("Won"), tr("Lost"), tr("Drawn"))
    for_score = report["for_score"]
    earned = tr("Mean score") if for_score else tr("Attack a piece")
    print_table(
        (tr("Player"), *tally_titles, tr("Elo (95%)"), earned, tr("CPU ms a move")),
        [
            (
                player["name"],
                *(player[name] for name in tally),
                wording.elo_text(player),
                f"{player['mean_score']:,.0f}" if for_score else f"{player['attack_per_piece']:.2f}",
                f"{player['cpu_ms_per_move']:.1f}",
            )
            for player in sorted(report["players"], key=lambda player: -player["elo"])
        ],
    )
    print()
    print_table(
        (tr("Player"), tr("Against"), *tally_titles, tr("Seeds"), tr("Score (95%)")),
        [
            (*(pair[name] for name in ("first", "second", *tally, "seeds")), wording.score_text(pair))
            for pair in report["pairs"]
        ],
    )
    if caveats := wording.caveats(report):
        print("", *caveats, sep="\n")
