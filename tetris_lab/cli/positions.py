"""Commands about one position: analyze and perft."""

import logging
import sys
import time
from contextlib import redirect_stdout
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from tetris_core.errors import InputError, whole_number
from tetris_core.rules import make_rules
from tetris_core.rules.options import MAX_HEIGHT, MAX_PREVIEWS
from tetris_core.rules.pieces import parse_queue, parse_typed_queue
from tetris_core.translation import tr
from tetris_lab.cli.games import Input, read_content
from tetris_lab.cli.options import SEARCH, WELL, Flags, takes

if TYPE_CHECKING:
    from tetris_model import BoardData
    from tetris_play.agents.config import AgentConfig


def _position(flags: Flags, argument: str, queue: str, hold: str, page: int | None) -> "BoardData":
    from tetris_lab.cli.settings import rules_from
    from tetris_lab.formats import convert

    rules = rules_from(flags)
    typed = parse_typed_queue(queue)
    content, _ = read_content(
        replace(flags, rule_settings=flags.rule_settings | {"height": rules.height}), argument
    )
    if isinstance(content, list):
        position = convert.as_position(
            content, whole_number("page", 1 if page is None else page, 1, len(content)) - 1
        )
    else:
        played = whole_number("page", 1 if page is None else page, 1, len(content.moves) + 1) - 1
        game = content.game_at(played)
        if not queue and not hold and not flags.rule_settings and content.fixed_queue is None:
            return game
        position = convert.position_of(game)
        rules = make_rules(**{"rules": game.rules} | flags.rule_settings)
    pieces = typed or position.queue
    held = parse_queue(hold)
    if not pieces:
        raise InputError(tr("say which piece is to be played, and any previews: --queue TI"))
    if len(held) > rules.rule_set.has_hold:
        raise InputError(tr("--hold takes one piece, and needs --rules modern"))
    rules = make_rules(rules, previews=min(len(pieces) - 1, MAX_PREVIEWS))
    return position._replace(queue=pieces, hold=held[0] if held else position.hold).game(rules, seed=0)


def _kernels_for(player: "AgentConfig") -> bool:
    """Whether to use the kernels, which are then ready. One plain search is far quicker than a compile."""
    from tetris_core.search import plain_search_lacks
    from tetris_kernels.host.warm_up import is_warm
    from tetris_lab.cli import compiling, progress
    from tetris_play.agents.config import uses_kernels

    if not (player.code_mark or plain_search_lacks(player.search_settings)):
        return uses_kernels(player) and is_warm()
    with progress.watching() as listener:
        compiling.ensure_search(listener, player)
    return uses_kernels(player)


@takes("strategy", *SEARCH, "node_budget", *WELL, "json")
def analyze(
    flags: Flags,
    board: Input,
    queue: Annotated[str, typer.Option(help="The current piece, then the previews, such as TIO.")] = "",
    hold: Annotated[str, typer.Option(help="The piece in hold.")] = "",
    page: Annotated[
        int | None, typer.Option(help="The fumen's page, or the replay's move. [default: 1]")
    ] = None,
    threads: Annotated[int, typer.Option(min=1, max=256, help="For a search of depth 3 or more.")] = 1,
    top: Annotated[int, typer.Option(min=1, help="Candidates in the table; JSON has them all.")] = 10,
    debug: Annotated[bool, typer.Option("--debug", help="Log the decision to stderr.")] = False,
    plain: Annotated[
        bool, typer.Option("--plain", help="Use the plain search of tetris_ai.py, and never the kernels.")
    ] = False,
) -> None:
    """Rank every placement in a position, and explain the best."""
    from tetris_lab.cli import analysis, output
    from tetris_lab.cli.settings import player_from

    player = replace(player_from(flags), compiled=not plain)
    model = _position(flags, board, queue, hold, page)
    if debug:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("tetris_ai").setLevel(logging.DEBUG)
    from tetris_ai import TetrisAI
    from tetris_lab.perfect.report import note_on_clear_in_view

    compiled = False if plain else _kernels_for(player)
    ai = TetrisAI(
        model,
        player.strategy,
        player.depth,
        straight_only=player.straight_only,
        beam=player.beam,
        threads=threads,
        compiled=compiled,
    )
    with redirect_stdout(sys.stderr):  # a user's feature may print
        *_, decision = ai.deepen(nodes=player.node_budget) if player.node_budget else [ai.decide()]
    if flags.json:
        header = {
            "strategy": player.strategy_name,
            "rules": model.rules.name,
            "depth": decision.depth,
            "nodes": decision.nodes,
        }
        output.print_json(header | {"candidates": analysis.candidates_as_json(decision)})
    else:
        analysis.print_decision(decision, player.strategy_name, top)
        if note := note_on_clear_in_view(decision.snapshot, compiled):
            print(note)


@takes("json")
def perft(
    flags: Flags,
    queue: Annotated[str, typer.Argument(help="The pieces to lock in turn, such as TIO.")],
    board: Annotated[str | None, typer.Option(help="A file of board text. [default: an empty board]")] = None,
) -> None:
    """Count the ways to lock a queue of pieces: a test of the move generator."""
    from tetris_core.game.well import board_rows
    from tetris_lab.formats import convert

    pages = (
        convert.as_pages(read_content(Flags(rule_settings={"height": MAX_HEIGHT}), board)[0]) if board else []
    )
    text = "\n".join(board_rows(pages[0].cells)) if pages else ""
    from tetris_kernels.availability import require_kernels
    from tetris_lab.cli import compiling, output, progress

    require_kernels()
    from tetris_kernels.jit.decorators import prepare
    from tetris_lab.measure import perft as lab

    lab.check_queue(queue)
    with progress.watching() as listener:
        compiling.ensure_kernels(listener, [lab.__name__])
    prepare()
    started = time.perf_counter()
    count = lab.perft(queue, text)
    seconds = time.perf_counter() - started
    if flags.json:
        output.print_json(
            {"queue": queue, "count": count, "seconds": seconds, "nodes_per_second": count / seconds}
        )
    else:
        print(
            tr(
                "{count} ways in {seconds:.3f} s ({rate:,.0f} a second)",
                count=count,
                seconds=seconds,
                rate=count / seconds,
            )
        )
