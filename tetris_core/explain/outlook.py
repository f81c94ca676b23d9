"""One piece past a plan. A network has no terms to cite, so it is asked how each piece would fare next."""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.game.bitboard import count_holes
from tetris_core.game.snapshot import Move, Snapshot
from tetris_core.rules.pieces import ORIENTATIONS, Piece
from tetris_core.strategy.features import DEATH

RankMoves = Callable[[Snapshot], Sequence[Candidate]]  # a strategy's search at depth 1, best first

_BORNE_OUT = 0.5  # of the network's gap: how much must still be there one piece later
_VISIBLE_SHARE = 0.25  # of the gap: what pieces must make up to be named for a trouble that can be seen
_UNSEEN_SHARE = 0.5  # and for one that only the network's numbers show
_MOST_NAMED = 3


class Prospect(NamedTuple):
    """How one piece would fare, if it came next and were not held."""

    piece: Piece
    chance: float
    score: float  # of its best place; minus infinity if it tops out wherever it goes
    move: Move | None  # to that place
    must_cover: bool = False  # whether every place adds a hole


Outlook = tuple[Prospect, ...]  # one for each of the seven pieces


class Trouble(Enum):
    TOPS_OUT = auto()
    MUST_COVER = auto()
    NO_CLEAR = auto()  # its best place clears nothing, and clears lines on the other board
    WORSE_PLACE = auto()


class Misfit(NamedTuple):
    """The pieces that make up the gap between two boards, with the weightiest first."""

    trouble: Trouble
    pairs: tuple[tuple[Prospect, Prospect], ...]  # each on the winner's board, and on the loser's


def look_past(end: Snapshot, rank_moves: RankMoves) -> Outlook:
    """Try each piece on the board where a plan ends.

    A network does not read the previews. So if some are left, every piece counts alike.
    """
    weights = dict.fromkeys(ORIENTATIONS, 1) if end.queue else end.next_weights
    found = []
    for piece in ORIENTATIONS:
        chance = weights.get(piece, 0) / sum(weights.values())
        seen = end.dealt(piece) if chance and not end.queue else end
        seen = seen._replace(queue=(piece,), active=end.spawned(piece), hold_spent=True)
        places = rank_moves(seen)
        if not places or DEATH in places[0].contributions:
            found.append(Prospect(piece, chance, -math.inf, None))
            continue
        holes = count_holes(end.stack)
        must_cover = all(count_holes(place.moves[0].after.stack) > holes for place in places)
        found.append(Prospect(piece, chance, places[0].score, places[0].moves[0], must_cover))
    return tuple(found)


def lead(winner: Prospect, loser: Prospect) -> float:
    """What one piece adds to the winner's lead: the difference in its scores, times its chance."""
    if not loser.chance or winner.score == loser.score:
        return 0.0
    return loser.chance * (winner.score - loser.score)


def find_misfit(winner: Outlook, loser: Outlook, gap: float) -> Misfit | None:
    """The pieces that account for the network's `gap`. None if its numbers for them do not bear it out."""
    pairs = sorted(zip(winner, loser, strict=True), key=lambda pair: -lead(*pair))
    if any(ours.chance != theirs.chance for ours, theirs in pairs):
        return None
    total = sum(lead(*pair) for pair in pairs)
    if not total >= _BORNE_OUT * gap > 0:
        return None
    # A piece stands out if it loses at least as much as the mean piece does.
    standing_out = [pair for pair in pairs if pair[1].chance and lead(*pair) >= pair[1].chance * total]
    for trouble in Trouble:
        is_visible = trouble != Trouble.WORSE_PLACE
        named = [pair for pair in standing_out if _has(trouble, *pair)][: _MOST_NAMED if is_visible else 2]
        needed = (_VISIBLE_SHARE if is_visible else _UNSEEN_SHARE) * max(total, gap)
        if sum(lead(*pair) for pair in named) >= needed:
            return Misfit(trouble, tuple(named))
    return None


def _has(trouble: Trouble, winner: Prospect, loser: Prospect) -> bool:
    if not (winner.move and loser.move):
        return trouble == Trouble.TOPS_OUT
    if trouble == Trouble.MUST_COVER:
        return loser.must_cover and not winner.must_cover
    if trouble == Trouble.NO_CLEAR:
        return bool(winner.move.clear.lines) and not loser.move.clear.lines
    return trouble == Trouble.WORSE_PLACE
