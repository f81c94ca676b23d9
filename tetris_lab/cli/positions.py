"""Commands about one position: analyze and perft."""

import logging
import sys
import time
from contextlib import closing, redirect_stdout
from dataclasses import replace
from typing import Annotated, Any

from tetris_core.errors import InputError, warn
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import board_rows, width_of
from tetris_core.rules import FRAME_OPTIONS, OPTIONS, Rules, make_rules
from tetris_core.rules.options import MAX_PREVIEWS
from tetris_core.rules.pieces import parse_queue, parse_typed_queue
from tetris_core.search import plain_search_lacks
from tetris_core.strategy.reading import NES_STRATEGY
from tetris_core.text.stackrabbit import MAX_LEVEL, MAX_LINES, NesSetup
from tetris_core.translation import tr
from tetris_kernels.host.warm_up import is_warm
from tetris_kernels.specialization import specialization_for
from tetris_lab.cli import analysis, output, progress
from tetris_lab.cli.inputs import Input, page_index, read_content
from tetris_lab.cli.options import SEARCH, WELL, Flags, takes
from tetris_lab.cli.parser import Argument, Option
from tetris_lab.cli.settings import player_from, rules_from
from tetris_lab.formats import convert
from tetris_lab.formats.nes_position import NES_RULES, in_mid_game, set_up
from tetris_lab.measure.perft import perft_counter, perft_rules
from tetris_lab.perfect.report import note_on_clear_in_view
from tetris_play.agents.adjustments import AdjustmentsRequest
from tetris_play.agents.config import BOT_PREFIX, AgentConfig, idle_units_of, uses_kernels
from tetris_play.agents.factory import make_local_agent


def _position(
    flags: Flags, usual_rules: str, argument: str, queue: str, hold: str, page: int, asked: NesSetup
) -> Snapshot:
    """`asked` has the level and the lines of the flags."""
    typed = parse_typed_queue(queue)
    given = flags.rule_settings
    height = given.get("height", OPTIONS["height"].default)
    # Until the input is read, it is not known whether its rules have the options of a game of frames.
    to_read = {name: value for name, value in given.items() if name not in FRAME_OPTIONS}
    content, _ = read_content(replace(flags, rule_settings=to_read | {"height": height}), argument)
    rules: Rules | str = usual_rules
    setup = NesSetup()
    if isinstance(content, list):
        position = convert.as_position(content, page_index(content, page))
        if content[0].nes:
            rules, setup = NES_RULES, content[0].nes
    else:
        game = content.game_at(page_index(content, page))
        if not queue and not hold and not given and asked == setup and content.fixed_queue is None:
            return game.snapshot()
        position = convert.position_of(game)
        rules = game.rules
        setup = NesSetup(lines=game.lines) if rules.rule_set.frames else setup
    if isinstance(rules, Rules) and given.get("rules") == rules.name and rules.rule_set.frames:
        given = {name: value for name, value in given.items() if name != "rules"}  # keep its level and hands
    settings: dict[str, Any] = {"rules": rules, "width": width_of(position.cells)} | given
    rules = make_rules(**settings)
    pieces = typed or position.queue
    held = parse_queue(hold)
    if not pieces:
        raise InputError(tr("say which piece is to be played, and any previews: --queue TI"))
    if len(held) > rules.rule_set.has_hold:
        raise InputError(tr("--hold takes one piece, and needs --rules modern"))
    position = position._replace(queue=pieces, hold=held[0] if held else position.hold)
    if rules.rule_set.frames:
        if typed[2:]:
            warn(tr("the nes rules show one next piece, so the queue's later pieces are not used"))
        return _nes_position(position, rules, _overruled(setup, asked, given))
    if asked != NesSetup():
        raise InputError(tr("--level and --lines need --rules nes"))
    if setup != NesSetup():
        warn(tr("its level, lines and hands are not used under the {rules} rules", rules=rules.name))
    return position.game(make_rules(rules, previews=min(len(pieces) - 1, MAX_PREVIEWS)), seed=0).snapshot()


def _overruled(setup: NesSetup, asked: NesSetup, given: dict[str, Any]) -> NesSetup:
    """What the input says of the game, with the flags in its place where there are any."""
    if asked.level is not None and "start_level" in given:
        raise InputError(tr("give --level or --start-level, not both"))
    if asked.level is not None:
        setup = setup._replace(level=asked.level)
    elif "start_level" in given:
        setup = setup._replace(level=None)
    if asked.lines is not None:
        setup = setup._replace(lines=asked.lines)
    return setup._replace(**{name: given[name] for name in setup._fields if name in given})


def _nes_position(position: convert.BoardSetup, rules: Rules, setup: NesSetup) -> Snapshot:
    rules, lines = set_up(rules, setup)
    game = position.game(make_rules(rules, previews=min(len(position.queue) - 1, 1)), seed=0)
    return in_mid_game(game.snapshot(), lines)


def _uses_kernels(player: AgentConfig, rules: Rules) -> bool:
    """Whether to use the kernels, which are then ready. One plain search is far quicker than a compile."""
    if not (player.code_mark or plain_search_lacks(player.search_settings)):
        return uses_kernels(player) and is_warm(
            specialization=specialization_for(rules), idle=idle_units_of([player], rules)
        )
    progress.ensure_search(player, rules)
    return uses_kernels(player)


@takes("strategy", *SEARCH, "node_budget", *WELL, "json")
def analyze(
    flags: Flags,
    board: Input,
    queue: Annotated[str, Option(help="The current piece, then the previews, such as TIO.")] = "",
    hold: Annotated[str, Option(help="The piece in hold.")] = "",
    page: Annotated[int, Option(help="The fumen's page, or the replay's move.")] = 1,
    level: Annotated[int | None, Option(min=0, max=MAX_LEVEL, help="The level, under nes rules.")] = None,
    lines: Annotated[
        int | None, Option(min=0, max=MAX_LINES, help="The lines cleared so far, under nes rules.")
    ] = None,
    threads: Annotated[int, Option(min=1, max=256, help="For a search of depth 3 or more.")] = 1,
    top: Annotated[int, Option(min=1, help="Candidates in the table; JSON has them all.")] = 10,
    debug: Annotated[bool, Option("--debug", help="Log the decision to stderr.")] = False,
    plain: Annotated[
        bool, Option("--plain", help="Use the plain search of tetris_ai.py, and never the kernels.")
    ] = False,
) -> None:
    is_a_bot = flags.bot is not None or str(flags.strategy).startswith(BOT_PREFIX)
    seen = _position(
        flags, "modern" if is_a_bot else "research", board, queue, hold, page, NesSetup(level, lines)
    )
    rules = seen.rules
    is_for_nes = rules.rule_set.frames and flags.strategy is None and not plain
    player = replace(player_from(flags, NES_STRATEGY if is_for_nes else None), compiled=not plain)
    if debug:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("tetris_ai").setLevel(logging.DEBUG)
    player.strategy.check_rules(rules)
    compiled = not plain and _uses_kernels(player, rules)
    agent = make_local_agent(replace(player, compiled=compiled), threads)
    has_frames = rules.rule_set.frames is not None
    with closing(agent):  # a network's reasons search on, so it stays open until they are printed
        with redirect_stdout(sys.stderr):  # a user's code may print
            *_, decision = agent.decisions(seen, timed=False)
            adjustments = {}
            if has_frames and rules.previews and decision.best and not player.bot:
                (adjustments,) = agent.think(AdjustmentsRequest(decision.snapshot, timed=False))
        if flags.json:
            header = {
                "strategy": player.bare_name,
                "rules": rules.name,
                "width": rules.width,
                "depth": decision.depth,
                "nodes": decision.nodes,
            }
            header |= analysis.hands_as_json(decision, adjustments) if has_frames else {}
            output.print_json(header | {"candidates": analysis.candidates_as_json(decision)})
        else:
            analysis.print_decision(decision, player.bare_name, top, adjustments)
            if not has_frames and (note := note_on_clear_in_view(decision.snapshot, compiled)):
                print(note)


@takes("width", "plugin", "json")
def perft(
    flags: Flags,
    queue: Annotated[str, Argument(help="The pieces to lock in turn, such as TIO.")],
    board: Annotated[str | None, Option(help="A file of board text. [default: an empty board]")] = None,
    rule_set: Annotated[str, Option("--rules", help="The rule set whose kicks count.")] = "modern",
) -> None:
    flags.rule_settings.update(rules=rule_set, height=perft_rules(rule_set).height)
    rules = rules_from(flags)
    text = "\n".join(board_rows(convert.as_pages(read_content(flags, board)[0])[0].cells)) if board else ""
    count_ways = perft_counter(queue, text, rules)
    with progress.watching() as listener:
        progress.ensure_kernels(listener, rules, ["tetris_kernels.games.perft"])
    from tetris_kernels.jit.units import prepare

    prepare(idle=frozenset({"evaluate", "search"}))  # so that no loading is timed
    started = time.perf_counter()
    count = count_ways()
    seconds = time.perf_counter() - started
    result = {"queue": queue, "count": count, "seconds": seconds, "nodes_per_second": count / seconds}
    if flags.json:
        output.print_json(result | {"rules": rules.name, "width": rules.width})
    else:
        print(tr("{count} ways in {seconds:.3f} s ({nodes_per_second:,.0f} a second)", **result))
