"""What `analyze` prints: the ranking, the best plan's evaluation, and the reason."""

from itertools import zip_longest
from typing import Any

from rich.cells import set_cell_size

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.explain.names import move_in_brief, step_in_brief
from tetris_core.explain.reasons import digs_to_the_end, surely_dies
from tetris_core.game import bitboard
from tetris_core.rules.pieces import STANDARD_WIDTH, Cells
from tetris_core.system.decoding import printable
from tetris_core.translation import in_context, in_english, join_clauses, tr
from tetris_lab.cli.output import print_table

_PLAIN_KEYS = ("rotation", "x", "hold", "cells", "lines", "score", "features", "keys", "finesse", "pruned")
_BOARDS_IN_A_ROW = 4


@in_english()
def candidates_as_json(decision: Decision) -> list[dict[str, Any]]:
    found = [_as_json(candidate) for candidate in decision.candidates]
    for entry, candidate in zip(found[1:], decision.candidates[1:], strict=True):
        reason = decision.reason(candidate)
        entry["reason"] = {"text": reason.text, "terms": reason.terms}
    return found


def _tidy(number: float) -> float:
    """The two searches multiply in different orders, and which of them ran must not show in the last bit."""
    return float(f"{number:.13g}") + 0.0


def _as_json(candidate: Candidate) -> dict[str, Any]:
    terms = [
        {"name": name, "value": _tidy(value), "weight": _tidy(weight), "share": _tidy(share)}
        for name, value, weight, share in candidate.terms
    ]
    return {name: getattr(candidate, name) for name in _PLAIN_KEYS} | {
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
    print(
        tr(
            "{player}, {rules} rules, height {height}",
            player=printable(player),
            rules=tr(rules.rule_set.title),
            height=rules.height,
        ),
        end="\n\n",
    )
    best = decision.best
    if best is None:
        print(tr("The piece has no legal placement: the game is over."))
        return
    _print_ranking(decision.candidates[:top])
    print()
    _print_plan(best)
    _print_terms(best)
    print()
    if decision.candidates[1:]:
        print(decision.reason(decision.candidates[1]).text)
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
        rows.append((rank, move_in_brief(each), score, f"{each.rotation}, {each.x}", " ".join(each.finesse)))
    print_table(
        (
            tr("Rank"),
            tr("Move"),
            tr(in_context("of a move", "Score")),
            tr("Rotation, x (from 0)"),
            tr("Finesse"),
        ),
        rows,
    )


def _drawn(stack: int, piece: Cells = ()) -> list[str]:
    """From the floor up, with the piece as `@`."""
    height = max(1, *bitboard.heights(stack | bitboard.from_cells(piece), STANDARD_WIDTH))
    return [
        "".join(
            "@" if (x, y) in piece else ".#"[bitboard.is_solid(stack, x, y, STANDARD_WIDTH)]
            for x in range(STANDARD_WIDTH)
        )
        for y in range(height)
    ]


def _print_plan(best: Candidate) -> None:
    """Each move on the board that it is played on, and then the board that they leave."""
    positions = [best.position, *(move.after for move in best.moves)]
    played = list(zip(positions, best.moves, strict=False))
    briefs = join_clauses(step_in_brief(seen, move.step) for seen, move in played)
    print(tr("The best plan: {moves}", moves=briefs), end="\n\n")
    boards = [_drawn(seen.stack, move.placement.cells) for seen, move in played] + [
        _drawn(positions[-1].stack)
    ]
    captions = [tr("piece {number}", number=number) for number in range(1, len(boards))] + [tr("then")]
    for first in range(0, len(boards), _BOARDS_IN_A_ROW):
        rows = zip_longest(*boards[first : first + _BOARDS_IN_A_ROW], fillvalue="." * STANDARD_WIDTH)
        print(
            "   ".join(
                set_cell_size(caption, STANDARD_WIDTH)
                for caption in captions[first : first + _BOARDS_IN_A_ROW]
            ).rstrip()
        )
        print("\n".join("   ".join(row) for row in reversed(list(rows))), end="\n\n")
    if len(best.moves) < best.depth and not (surely_dies(best) or digs_to_the_end(best)):
        print(
            tr("The plan goes on with pieces that are not in view, so each value is a mean over those."),
            end="\n\n",
        )
    else:
        print(
            tr("Board features are those of the last board. Move features are summed over the moves."),
            end="\n\n",
        )


def _print_terms(best: Candidate) -> None:
    rows = [
        (name, f"{value:z.6g}", f"× {weight:z.6g}", f"= {share:z,.4f}")
        for name, value, weight, share in best.terms
    ]
    rows.append((tr(in_context("of a move", "Score")), "", "", f"= {best.score:z,.4f}"))
    print_table((tr("Feature"), tr("Value"), tr("Weight"), tr("Share")), rows)
