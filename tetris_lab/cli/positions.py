"""Commands about one position: analyze and perft."""

import logging
import sys
import time
from contextlib import closing, redirect_stdout
from dataclasses import replace
from typing import Annotated, Any

from typer import Argument, Option

from tetris_core.errors import InputError
from tetris_core.game.well import board_rows, width_of
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.options import MAX_PREVIEWS
from tetris_core.rules.pieces import parse_queue, parse_typed_queue
from tetris_core.search import plain_search_lacks
from tetris_core.translation import tr
from tetris_kernels.host.warm_up import is_warm
from tetris_kernels.specialization import specialization_for
from tetris_lab.cli import analysis, output, progress
from tetris_lab.cli.games import Input, page_index, read_content
from tetris_lab.cli.options import SEARCH, WELL, Flags, takes
from tetris_lab.cli.settings import player_from, rules_from
from tetris_lab.formats import convert
from tetris_lab.measure.perft import perft_counter, perft_rules
from tetris_lab.perfect.report import note_on_clear_in_view
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig, uses_kernels
from tetris_play.agents.factory import make_local_agent


def _position(flags: Flags, rules: Rules, argument: str, queue: str, hold: str, page: int) -> BoardData:
    typed = parse_typed_queue(queue)
    given = flags.rule_settings
    content, _ = read_content(replace(flags, rule_settings=given | {"height": rules.height}), argument)
    if isinstance(content, list):
        position = convert.as_position(content, page_index(content, page))
    else:
        game = content.game_at(page_index(content, page))
        if not queue and not hold and not given and content.fixed_queue is None:
            return game
        position = convert.position_of(game)
        rules = game.rules
    settings: dict[str, Any] = {"rules": rules, "width": width_of(position.cells)} | given
    rules = make_rules(**settings)
    pieces = typed or position.queue
    held = parse_queue(hold)
    if not pieces:
        raise InputError(tr("say which piece is to be played, and any previews: --queue TI"))
    if len(held) > rules.rule_set.has_hold:
        raise InputError(tr("--hold takes one piece, and needs --rules modern"))
    rules = make_rules(rules, previews=min(len(pieces) - 1, MAX_PREVIEWS))
    return position._replace(queue=pieces, hold=held[0] if held else position.hold).game(rules, seed=0)


def _uses_kernels(player: AgentConfig, rules: Rules) -> bool:
    """Whether to use the kernels, which are then ready. One plain search is far quicker than a compile."""
    if not (player.code_mark or plain_search_lacks(player.search_settings)):
        return uses_kernels(player) and is_warm(specialization=specialization_for(rules))
    progress.ensure_search(player, rules)
    return uses_kernels(player)


@takes("strategy", *SEARCH, "node_budget", *WELL, "json")
def analyze(
    flags: Flags,
    board: Input,
    queue: Annotated[str, Option(help="The current piece, then the previews, such as TIO.")] = "",
    hold: Annotated[str, Option(help="The piece in hold.")] = "",
    page: Annotated[int, Option(help="The fumen's page, or the replay's move.")] = 1,
    threads: Annotated[int, Option(min=1, max=256, help="For a search of depth 3 or more.")] = 1,
    top: Annotated[int, Option(min=1, help="Candidates in the table; JSON has them all.")] = 10,
    debug: Annotated[bool, Option("--debug", help="Log the decision to stderr.")] = False,
    plain: Annotated[
        bool, Option("--plain", help="Use the plain search of tetris_ai.py, and never the kernels.")
    ] = False,
) -> None:
    player = replace(player_from(flags), compiled=not plain)
    model = _position(
        flags, rules_from(flags, "modern" if player.bot else "research"), board, queue, hold, page
    )
    if debug:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("tetris_ai").setLevel(logging.DEBUG)
    player.strategy.check_rules(model.rules)
    compiled = not plain and _uses_kernels(player, model.rules)
    agent = make_local_agent(replace(player, compiled=compiled), threads)
    with closing(agent), redirect_stdout(sys.stderr):  # a user's code may print
        *_, decision = agent.decisions(model.snapshot(), timed=False)
    if flags.json:
        header = {
            "strategy": player.bare_name,
            "rules": model.rules.name,
            "width": model.width,
            "depth": decision.depth,
            "nodes": decision.nodes,
        }
        output.print_json(header | {"candidates": analysis.candidates_as_json(decision)})
    else:
        analysis.print_decision(decision, player.bare_name, top)
        if note := note_on_clear_in_view(decision.snapshot, compiled):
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
    from tetris_kernels.jit.decorators import prepare

    prepare()
    started = time.perf_counter()
    count = count_ways()
    seconds = time.perf_counter() - started
    result = {"queue": queue, "count": count, "seconds": seconds, "nodes_per_second": count / seconds}
    if flags.json:
        output.print_json(result | {"rules": rules.name, "width": rules.width})
    else:
        print(tr("{count} ways in {seconds:.3f} s ({nodes_per_second:,.0f} a second)", **result))
