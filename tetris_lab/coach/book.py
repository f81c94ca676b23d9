"""The moves of a game that follow one of the bundled openers."""

from collections.abc import Iterator

from tetris_core.game import bitboard
from tetris_core.game.movement import Placement
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_lab.openers.building import Build
from tetris_lab.openers.ordering import may_finish
from tetris_lab.openers.reading import bundled_openers
from tetris_lab.replay import Replay


def book_moves(replay: Replay) -> Iterator[int]:
    """Their indices. An opener can start on any empty board, so also after a perfect clear."""
    rules = replay.start.rules
    if not rules.rule_set.has_spins or rules.width != STANDARD_WIDTH:
        return
    variants = [variant for opener in bundled_openers().values() for variant in opener.with_mirrors]
    builds: list[Build] = []
    for index, (model, move) in enumerate(replay.walk()):
        if not model.stack:
            builds = [Build.begun(variant, rules) for variant in variants]
        followed = (_followed(build, move.placement) for build in builds if build.stack == model.stack)
        builds = [build for build in followed if build]
        if builds:
            yield index


def _followed(build: Build, at: Placement) -> Build | None:
    """None if the move leaves the opener. While it waits for a T, any tidy move is part of it."""
    target = build.target_under(at)
    after = build.after(at, target)
    if target is None:
        is_spare = build.only_spins_left and at.piece != Piece.T
        if not is_spare or bitboard.count_holes(after.stack) > bitboard.count_holes(build.stack):
            return None
    return after if may_finish(after) else None
