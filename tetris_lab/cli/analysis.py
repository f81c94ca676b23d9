"""What `analyze` prints: what the best move does, why the second is worse, and then the numbers."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len, set_cell_size

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.explain.names import move_in_brief, step_in_brief
from tetris_core.explain.reasons import digs_to_the_end, surely_dies
from tetris_core.game import bitboard
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.rules.pieces import Cells
from tetris_core.strategy.features import PLAYER_SCORE
from tetris_core.system.decoding import printable
from tetris_core.translation import in_context, in_english, join_clauses, tr
from tetris_lab.cli.output import print_table

_COPIED_KEYS = ("rotation", "x", "hold", "cells", "lines", "score", "features", "keys", "finesse", "pruned")
_BOARDS_IN_A_ROW = 4


@in_english()
def candidates_as_json(decision: Decision) -> list[dict[str, Any]]:
    found = [_as_json(candidate) for candidate in decision.candidates]
    for entry, candidate in zip(found[1:], decision.candidates[1:], strict=True):
        reason = decision.reason(candidate)
        entry["reason"] = {"plain": reason.plain, "text": reason.text, "terms": reason.terms}
    return found


def _tidy(number: float) -> float:
    """Round off the last bits, in which the two searches differ because they multiply in different orders."""
    return float(f"{number:.13g}") + 0.0


def _as_json(candidate: Candidate) -> dict[str, Any]:
    terms = [
        {"name": name, "value": _tidy(value), "weight": _tidy(weight), "share": _tidy(share)}
        for name, value, weight, share in candidate.terms
    ]
    return {name: getattr(candidate, name) for name in _COPIED_KEYS} | {
        "summary": candidate.summary,
        "piece": candidate.piece.name,
        "spin": candidate.spin.name.lower(),
        "follow_up": [
            {"piece": at.piece.name, "cells": at.cells, "hold": hold} for at, hold in candidate.follow_up
        ],
        "terms": terms,
        "contributions": {term["name"]: term["share"] for term in terms},
    }


def print_decision(decision: Decision, player: str, top: int) -> None:
    rules = decision.snapshot.rules
    title = tr(rules.rule_set.title)
    print(
        tr(
            "{player}, {rules} rules, height {height}",
            player=printable(player),
            rules=title,
            height=rules.height,
        )
    )
    print()
    best = decision.best
    if best is None:
        print(tr("The piece has no legal placement: the game is over."))
        return
    print(best.summary)
    if decision.candidates[1:]:
        reason = decision.reason(decision.candidates[1])
        print(*dict.fromkeys((reason.plain, reason.text)), sep="\n")  # for a death or a bot, they are one
    print()
    _print_ranking(decision.candidates[:top])
    print()
    _print_plan(best)
    if best.terms:  # a bot, or a player that only names its move, gives no score
        _print_terms(best)
        print()
    print(
        tr(
            "{count} candidates; {nodes:,} placements at depth {depth}",
            count=len(decision.candidates),
            nodes=decision.nodes,
            depth=decision.depth,
        )
    )


def _print_ranking(candidates: list[Candidate]) -> None:
    rows = []
    for rank, each in enumerate(candidates, 1):
        score = f"≈ {each.score:z,.2f}" if each.pruned else f"{each.score:z,.2f}"
        score = score if each.terms else "-"
        rows.append((rank, move_in_brief(each), score, f"{each.rotation}, {each.x}", " ".join(each.finesse)))
    score_title = tr(in_context("of a move", "Score"))
    print_table((tr("Rank"), tr("Move"), score_title, tr("Rotation, x (from 0)"), tr("Finesse")), rows)


def _drawn(seen: Snapshot, piece: Cells = ()) -> list[str]:
    """Return the rows from the floor up, with the piece as `@`."""
    signs = dict.fromkeys(bitboard.to_cells(seen.stack), "#") | dict.fromkeys(piece, "@")
    height = 1 + max((y for _, y in signs), default=0)
    return ["".join(signs.get((x, y), ".") for x in range(seen.rules.width)) for y in range(height)]


def _print_plan(best: Candidate) -> None:
    """Print each move on the board that it is played on, and then the board that they leave."""
    print(tr("The best plan: {moves}", moves=line_in_words(best.position, best.moves)), end="\n\n")
    positions = [best.position, *(move.after for move in best.moves)]
    boards = list(map(_drawn, positions, [*(move.placement.cells for move in best.moves), ()]))
    captions = [tr("piece {number}", number=number) for number in range(1, len(boards))] + [tr("then")]
    width = best.position.rules.width
    column = max(width, *map(cell_len, captions))
    for first in range(0, len(boards), _BOARDS_IN_A_ROW):
        shown = slice(first, first + _BOARDS_IN_A_ROW)
        for row in reversed([*zip_longest(*boards[shown], fillvalue="." * width), captions[shown]]):
            print("   ".join(set_cell_size(part, column) for part in row).rstrip())
        print()
    if all(term.name == PLAYER_SCORE for term in best.terms):
        return
    if len(best.moves) < best.depth and not (surely_dies(best) or digs_to_the_end(best)):
        print(tr("The plan goes on with pieces that are not in view, so each value is a mean over those."))
    else:
        print(tr("Board features are those of the last board. Move features are summed over the moves."))
    print()


def line_in_words(start: Snapshot, line: Sequence[Move]) -> str:
    positions = (start, *(move.after for move in line))
    return join_clauses(step_in_brief(seen, move.step) for seen, move in zip(positions, line, strict=False))


def _print_terms(best: Candidate) -> None:
    rows = [
        (name, f"{value:z.6g}", f"× {weight:z.6g}", f"= {share:z,.4f}")
        for name, value, weight, share in best.terms
    ]
    rows.append((tr(in_context("of a move", "Score")), "", "", f"= {best.score:z,.4f}"))
    print_table((tr("Feature"), tr("Value"), tr("Weight"), tr("Share")), rows)
