"""What `analyze` prints: what the best move does, why the second is worse, and then the numbers."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len, set_cell_size

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.explain.hands import adjustment_lines, tap_texts
from tetris_core.explain.names import move_in_brief, step_in_brief
from tetris_core.explain.points import chance_text, difference_text, top_out_chance, whole_text
from tetris_core.explain.reasons import digs_to_the_end, is_doomed, surely_dies
from tetris_core.game import bitboard
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.rules.pieces import Cells, Piece
from tetris_core.strategy.features import PLAYER_SCORE
from tetris_core.system.decoding import printable
from tetris_core.translation import in_context, in_english, join_clauses, tr
from tetris_lab.cli.table import print_table
from tetris_lab.formats.json_pages import steps_as_json

_COPIED_KEYS = ("rotation", "x", "hold", "cells", "lines", "score", "features", "keys", "finesse", "pruned")
_BOARDS_IN_A_ROW = 4


@in_english()
def candidates_as_json(decision: Decision) -> list[dict[str, Any]]:
    found = [_as_json(candidate) for candidate in decision.candidates]
    for entry, candidate in zip(found[1:], decision.candidates[1:], strict=True):
        reason = decision.reason(candidate)
        entry["reason"] = {"plain": reason.plain, "text": reason.text, "terms": reason.terms}
    return found


@in_english()
def hands_as_json(decision: Decision, adjustments: Mapping[Piece, Step]) -> dict[str, Any]:
    """What a game of frames adds to the header."""
    seen = decision.snapshot
    return {
        "level": seen.level,
        "lines": seen.lines,
        "tap_hz": seen.rules.tap_hz,
        "reaction_frames": seen.rules.reaction_frames,
        "first_plan": decision.first_plan and decision.first_plan.placement.cells,
        "adjustment": decision.adjustment,
        "adjustments": {piece.name: step.placement.cells for piece, step in adjustments.items()},
    }


def _taps_as_json(candidate: Candidate) -> dict[str, Any]:
    """In a game of frames nothing drops the piece, so its keys are its taps."""
    if not candidate.taps:
        return {}
    taps, leeway = candidate.taps
    keys = [key for tap in taps for key in tap.keys]
    return {"keys": keys, "finesse": keys, "taps": [tap._asdict() for tap in taps], "leeway": leeway}


def _tidy(number: float) -> float:
    """Round off the last bits, in which the two searches differ because they multiply in different orders."""
    return float(f"{number:.13g}") + 0.0


def _as_json(candidate: Candidate) -> dict[str, Any]:
    terms = [
        {"name": name, "value": _tidy(value), "weight": _tidy(weight), "share": _tidy(share)}
        for name, value, weight, share in candidate.terms
    ]
    return {name: getattr(candidate, name) for name in _COPIED_KEYS} | {
        **_taps_as_json(candidate),
        "summary": candidate.summary,
        "piece": candidate.piece.name,
        "spin": candidate.spin.name.lower(),
        "follow_up": steps_as_json(candidate.follow_up),
        "terms": terms,
        "contributions": {term["name"]: term["share"] for term in terms},
    }


def _heading(seen: Snapshot, player: str) -> str:
    rules = seen.rules
    blanks = {"player": printable(player), "rules": tr(rules.rule_set.title)}
    if not rules.rule_set.frames:
        return tr("{player}, {rules} rules, height {height}", height=rules.height, **blanks)
    return tr(
        "{player}, {rules} rules, level {level}, lines {lines}, {hz} Hz, {frames}-frame reaction",
        level=seen.level,
        lines=seen.lines,
        hz=rules.tap_hz,
        frames=rules.reaction_frames,
        **blanks,
    )


def print_decision(decision: Decision, player: str, top: int, adjustments: Mapping[Piece, Step]) -> None:
    """`adjustments` has the move for each next piece, in a game of frames."""
    print(_heading(decision.snapshot, player))
    print()
    best = decision.best
    if best is None:
        print(tr("The piece has no legal placement: the game is over."))
        return
    print(*filter(None, (best.summary, decision.adjustment)), sep="\n")
    if decision.candidates[1:]:
        reason = decision.reason(decision.candidates[1])
        print(*dict.fromkeys((reason.plain, reason.text)), sep="\n")  # for a death or a bot, they are one
    print()
    (_print_forecasts if best.is_forecast else _print_ranking)(decision.candidates[:top])
    print()
    if adjustments:
        print(*adjustment_lines(decision.snapshot, adjustments), "", sep="\n")
    _print_plan(best)
    if best.is_forecast:
        print(_forecast_in_words(best), end="\n\n")
    elif best.terms:  # a bot, or a player that only names its move, gives no score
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
        rows.append((rank, move_in_brief(each), score, f"{each.rotation}, {each.x}", _keys(each)))
    score_title = tr(in_context("of a move", "Score"))
    keys_title = tr("Taps") if candidates[0].position.rules.rule_set.frames else tr("Finesse")
    print_table((tr("Rank"), tr("Move"), score_title, tr("Rotation, x (from 0)"), keys_title), rows)


def _keys(move: Candidate) -> str:
    return ", ".join(tap_texts(move)) if move.position.rules.rule_set.frames else " ".join(move.finesse)


def _print_forecasts(candidates: list[Candidate]) -> None:
    rows = []
    for rank, each in enumerate(candidates, 1):
        chance = tr("tops out") if is_doomed(each) else chance_text(top_out_chance(each))
        behind = difference_text(each.score - candidates[0].score)
        rows.append((rank, move_in_brief(each), behind, chance, _keys(each)))
    print_table((tr("Rank"), tr("Move"), tr("Points"), tr("Top-out"), tr("Taps")), rows)


def _forecast_in_words(best: Candidate) -> str:
    points, risk = best.terms
    return tr(
        "The next few dozen pieces should score {points} over par. "
        "The chance of topping out in them is {chance}, which counts as {risk}.",
        points=difference_text(points.value),
        chance=chance_text(risk.value),
        risk=whole_text(risk.share),
    )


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
    if best.is_forecast or all(term.name == PLAYER_SCORE for term in best.terms):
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
