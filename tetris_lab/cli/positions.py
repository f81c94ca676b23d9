"""Commands about one position: analyze and perft."""

import logging
import sys
import time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tetris_core import textfiles
from tetris_core.errors import InputError
from tetris_core.pieces import parse_queue
from tetris_core.rules import MAX_HEIGHT, MAX_PREVIEWS, make_rules
from tetris_core.well import board_rows, parse_board
from tetris_lab.cli import options as flag

if TYPE_CHECKING:
    from tetris_core.decision import Candidate, Decision


def _read_board(path: str, height: int) -> str:
    text = (
        textfiles.decode(sys.stdin.buffer.read(textfiles.MEGABYTE))
        if path == "-"
        else textfiles.read_text(path)
    )
    return "\n".join(board_rows(parse_board(text, height, path)))


def analyze(
    board: Annotated[str, typer.Argument(help="A file of board text; - for stdin.")],
    queue: Annotated[str, typer.Option(help="The current piece, then the previews, such as TIO.")] = "",
    strategy: flag.Strategy = "dellacherie",
    depth: flag.Depth = None,
    rules: flag.Rules = "research",
    height: flag.Height = None,
    half_turns: flag.HalfTurns = False,
    straight_only: flag.StraightOnly = False,
    top: Annotated[int, typer.Option(min=1, help="Candidates in the table; JSON has them all.")] = 10,
    debug: Annotated[bool, typer.Option("--debug", help="Log the decision to stderr.")] = False,
    json: flag.Json = False,
) -> None:
    """Rank every placement in a position, and explain the best."""
    from tetris_core.strategy import load_strategy
    from tetris_lab.cli import output
    from tetris_model import BoardData

    player, pieces = load_strategy(strategy), parse_queue(queue)
    chosen = make_rules(
        rules, height=height, half_turns=half_turns, previews=min(max(len(pieces) - 1, 0), MAX_PREVIEWS)
    )
    text = _read_board(board, chosen.height)
    if not pieces:
        raise InputError("say which piece is to be played, and any previews: --queue TI")
    model = BoardData.from_text(text, queue, chosen, seed=0)
    if debug:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("tetris_ai").setLevel(logging.DEBUG)
    from tetris_ai import TetrisAI
    from tetris_core.kernels.compiling import prepare

    ai = TetrisAI(model, player, depth, straight_only=straight_only)
    prepare()
    decision = ai.decide()
    if json:
        header = {
            "strategy": player.name,
            "rules": chosen.name,
            "depth": decision.depth,
            "nodes": decision.nodes,
        }
        output.print_json(header | {"candidates": [_as_json(each) for each in decision.candidates]})
    else:
        _print_decision(decision, model.cells, top)


def _as_json(candidate: "Candidate") -> dict[str, Any]:
    plain = ("rotation", "x", "hold", "cells", "lines", "score", "features", "contributions", "keys")
    plan = [{"piece": at.piece.name, "cells": at.cells, "hold": hold} for at, hold in candidate.follow_up]
    named = {"piece": candidate.piece.name, "spin": candidate.spin.name.lower(), "follow_up": plan}
    return named | {name: getattr(candidate, name) for name in plain}


def _print_decision(decision: "Decision", cells: bytes, top: int) -> None:
    from tetris_core.well import drawn_with
    from tetris_lab.cli.output import print_table

    best = decision.best
    if best is None:
        print("The piece has no legal placement: the game is over.")
        return
    print("\n".join(drawn_with(cells, best.cells)), end="\n\n")
    print_table(
        ("Rank", "Piece", "Rotation", "x", "Lines", "Score", "Keys"),
        [
            (
                rank,
                each.piece.name,
                each.rotation,
                each.x,
                each.lines,
                f"{each.score:,.2f}",
                " ".join(each.keys),
            )
            for rank, each in enumerate(decision.candidates[:top], 1)
        ],
    )
    print()
    print_table(
        ("Feature", "After the best move", "Share of its plan's score"),
        [
            (name, f"{best.features.get(name, 0):g}", f"{share:,.2f}")
            for name, share in best.contributions.items()
        ],
    )
    print(f"\n{len(decision.candidates)} candidates; {decision.nodes:,} placements at depth {decision.depth}")


def perft(
    queue: Annotated[str, typer.Argument(help="The pieces to lock in turn, such as TIO.")],
    board: Annotated[str | None, typer.Option(help="A file of board text. [default: an empty board]")] = None,
    json: flag.Json = False,
) -> None:
    """Count the ways to lock a queue of pieces: a test of the move generator."""
    text = _read_board(board, MAX_HEIGHT) if board else ""
    from tetris_core.kernels.compiling import prepare
    from tetris_lab import perft as lab
    from tetris_lab.cli import output

    lab.check_queue(queue)
    prepare()
    started = time.perf_counter()
    count = lab.perft(queue, text)
    seconds = time.perf_counter() - started
    if json:
        output.print_json(
            {"queue": queue, "count": count, "seconds": seconds, "nodes_per_second": count / seconds}
        )
    else:
        print(f"{count} ways in {seconds:.3f} s ({count / seconds:,.0f} a second)")
