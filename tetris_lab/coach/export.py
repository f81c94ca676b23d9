"""A review as files: a table of its moves, and the positions where the player and the AI diverge."""

import io
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tetris_core.candidate import Candidate
from tetris_core.explain.names import listed_clauses
from tetris_core.strategy.features import describe
from tetris_core.system.files import StrPath, make_folder, move_earlier_run, write_atomically
from tetris_core.translation import tr, translatable
from tetris_lab.coach.review import Review

FORMAT = 1
_COPIED_COLUMNS = ("frame", "piece", "grade", "loss", "reason", "best", "best_summary", "seconds")
MOVE_COLUMNS = (
    "player",
    *_COPIED_COLUMNS,
    "best_keys",
    "faults",
    "cost",
    "seconds_lost",
    "lesson",
    "part_of",
)

# The features that describe every move, and what it means to have less of one than the AI's move, and more.
HABITS = {
    "lines": (translatable("clear fewer lines"), translatable("clear more lines")),
    "landing_height": (translatable("put the piece lower"), translatable("put the piece higher")),
    "row_transitions": (
        translatable("leave fewer gaps in the rows"),
        translatable("leave more gaps in the rows"),
    ),
    "column_transitions": (translatable("leave fewer overhangs"), translatable("leave more overhangs")),
    "holes": (translatable("cover fewer holes"), translatable("cover more holes")),
    "wells": (translatable("keep shallower wells"), translatable("keep deeper wells")),
    "bumpiness": (translatable("make the surface flatter"), translatable("make the surface bumpier")),
    "aggregate_height": (translatable("keep the stack lower"), translatable("leave the stack higher")),
}
_OTHER_HABITS = (translatable("measure lower on {feature}"), translatable("measure higher on {feature}"))


def move_rows(review: Review) -> Iterator[list[Any]]:
    """Yield a CSV row for each move. A fault's cost is in one row only."""
    report = review.overview_json()
    ranks = {lesson["kind"]: rank for rank, lesson in enumerate(report["lessons"], 1)}
    shown_at = defaultdict(list)
    for fault in report["faults"]:
        shown_at[fault["move"]].append(fault)
    for index, move in enumerate(review.moves_json()):
        faults = shown_at.get(index, [])
        seconds = [fault["seconds"] for fault in faults if fault["seconds"] is not None]
        yield [
            report["player"],
            *(move[name] for name in _COPIED_COLUMNS),
            " ".join(move["best_keys"]),
            " ".join(fault["kind"] for fault in faults),
            sum(fault["cost"] for fault in faults) if faults else None,
            sum(seconds) if seconds else None,
            min((ranks[fault["kind"]] for fault in faults if fault["kind"] in ranks), default=None),
            None if move["fault"] is None else report["faults"][move["fault"]]["frame"],
        ]


def leanings_in_words(review: Review, most: int = 3) -> str:
    """Describe the features in which the player's choices differ most steadily."""
    leanings = {name: gaps for name, gaps in review.feature_gaps().items() if sum(gaps)}
    if not leanings:
        return ""
    named = sorted(leanings, key=lambda name: abs(np.sign(leanings[name]).sum()), reverse=True)[:most]
    habits = listed_clauses([_habit(name, sum(leanings[name])) for name in named])
    return tr("Where the played move differs from the AI's, it tends to {habits}.", habits=habits)


def _habit(feature: str, gap: float) -> str:
    less, more = HABITS.get(feature, _OTHER_HABITS)
    return tr(more if gap > 0 else less, feature=describe(feature).name_in_words)


def make_way(folder: Path) -> str:
    """Move an earlier export's files into a subfolder. Returns what the user is to be told, if anything."""
    return move_earlier_run(folder, ["divergence_*.npz", "summary.json"])


def export_divergences(review: Review, folder: StrPath) -> list[Path]:
    """Write divergence_<frame>.npz for each such move, and summary.json. Returns the first kind."""
    target = make_folder(Path(folder))
    make_way(target)
    written: dict[Path, None] = {}
    for index, (model, move) in enumerate(review.replay.walk()):
        if pairs := review.features[index]:
            seen = review.replay.seen(model, index)
            verdict = review.verdicts[index]
            assert seen.active is not None
            arrays: dict[str, Any] = {
                "format": FORMAT,
                "board": model.board,
                "pieces": np.array([seen.active.piece, *seen.previews], np.int8),
                "hold": int(seen.hold or 0),
                "loss": np.nan if verdict.opinion else verdict.loss,
                "feature_names": pairs.names,
                **_move_arrays("player", verdict.played, pairs.played),
                **_move_arrays("ai", verdict.best, pairs.best),
            }
            path = target / f"divergence_{move.frame}.npz"
            if path in written:  # a typed file can give two moves one frame
                path = target / f"divergence_{move.frame}_{index + 1}.npz"
            file = io.BytesIO()
            np.savez(file, **arrays)
            write_atomically(path, file.getvalue())
            written[path] = None
    summary = {
        "format": FORMAT,
        "judge": review.judge,
        "divergences": len(written),
        "leanings": review.leanings(),
    }
    write_atomically(target / "summary.json", json.dumps(summary, indent=1) + "\n")
    return list(written)


def _move_arrays(who: str, move: Candidate, features: Sequence[float]) -> dict[str, Any]:
    place = [int(move.piece), move.rotation, move.x, move.y, int(move.spin), int(move.hold)]
    return {f"{who}_move": place, f"{who}_cells": move.cells, f"{who}_features": features}
