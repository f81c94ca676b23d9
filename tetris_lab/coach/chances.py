"""The chance that a better move would have taken, and the moves that all pass up the same one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from tetris_core.game import bitboard
from tetris_core.rules.pieces import Piece
from tetris_core.rules.scoring import Clear
from tetris_core.summary.stacking import needs_spin
from tetris_core.translation import tr
from tetris_lab.coach.fault_kinds import FaultKind
from tetris_lab.coach.flaws import clear_name, clear_passed_up, kind_of_missing, seeks_big_clears
from tetris_lab.coach.sequel import Line, Turn, cells_at_the_start, line_of, makes_up_for, when_scored

if TYPE_CHECKING:
    from tetris_lab.coach.review import Verdict

_LONGEST_WAIT = 14  # pieces; in a game of bags, the piece that a chance needs comes again within these


class Chance(NamedTuple):
    """A move of the better plan."""

    kind: FaultKind | None  # of missing it; None if it only places a piece well
    piece: Piece
    cells: int  # on the board before the judged move
    clear: Clear
    ahead: int = 0  # the plan's moves before it
    taken_after: int | None = None  # the pieces until the player took it after all

    @property
    def name(self) -> str:
        """Such as "S-spin double", also under rules that give nothing for that spin."""
        if self.kind == FaultKind.MISSED_SPIN and not self.clear.spin:
            return tr("{piece}-spin {clear}", piece=self.piece.name, clear=self.clear.name).rstrip()
        if self.kind == FaultKind.MISSED_TUCK:
            return tr("{piece} tuck", piece=self.piece.name)
        return clear_name(self.clear)


@dataclass
class Episode:
    """The moves at which the judge advised one and the same thing."""

    cells: int  # of that move, on the board as it now is
    chances: dict[int, Chance] = field(default_factory=dict)  # by the index of the move

    @property
    def last(self) -> int:
        return next(reversed(self.chances))

    def goes_on_with(self, chance: Chance) -> bool:
        own = self.chances[self.last]
        if (chance.piece, chance.kind) != (own.piece, own.kind):
            return False
        # A tetris or a spin stays the same chance while its slot moves by a row.
        return bool(chance.cells & self.cells) if chance.clear.difficult else chance.cells == self.cells


def episodes_of(verdicts: Sequence["Verdict"], turns: Iterable[Turn]) -> Iterator[Episode]:
    """Yield the episodes that hold a fault. Each flagged move is in exactly one."""
    episodes: list[Episode] = []
    still_open: list[Episode] = []
    for index, (verdict, turn) in enumerate(zip(verdicts, turns, strict=True)):
        if verdict.flagged or (verdict.diverges and not verdict.opinion):
            chance = chance_of(verdict)
            # Where the judge only wants a piece elsewhere, each harm that is done is a fault of its own.
            is_own_harm = chance.kind is None and bool(turn.new_holes or verdict.kind == FaultKind.MISDROP)
            same = (each for each in still_open if not is_own_harm and each.goes_on_with(chance))
            episode = next(same, None)
            if episode is None:
                episode = Episode(chance.cells)
                episodes.append(episode)
                still_open += [] if is_own_harm else [episode]
            episode.chances[index] = chance
            episode.cells = chance.cells
        still_open = [each for each in still_open if _stays_open(each, index, turn)]
        for episode in still_open:
            episode.cells = turn.carry(episode.cells)
    return (each for each in episodes if any(verdicts[at].flagged for at in each.chances))


def _stays_open(episode: Episode, index: int, turn: Turn) -> bool:
    is_filled = episode.cells & turn.move.placement.bits and index != episode.last
    clear = episode.chances[episode.last].clear
    is_scored = (clear.difficult or clear.perfect) and makes_up_for(turn.move.clear, clear)
    return not (is_filled or is_scored) and index - episode.last < _LONGEST_WAIT


def chance_of(verdict: "Verdict") -> Chance:
    """Return the big clear that only the better plan has, or else the better move itself."""
    better, game = line_of(verdict.best), verdict.game.turns
    index = 0
    spins_at_once = (
        _kind_of_small_chance(better[0], game[0]) == FaultKind.MISSED_SPIN and better[0].move.clear.lines
    )
    if seeks_big_clears(verdict.played, verdict.goal) and not (spins_at_once or verdict.is_for_safety):
        index = clear_passed_up(line_of(verdict.played), better, verdict.game) or 0
    clear = better[index].move.clear
    is_big = clear.difficult or clear.perfect
    taken_after = when_scored(game, better, index) if is_big else _when_played(game, better[0])
    if taken_after is not None and taken_after <= index:  # the player was no slower than the judge
        return Chance(None, verdict.best.piece, verdict.best.placement.bits, better[0].move.clear)
    at = better[index].move.placement
    kind = kind_of_missing(clear) if is_big else _kind_of_small_chance(better[0], game[0])
    return Chance(kind, at.piece, cells_at_the_start(better, index, at.bits), clear, index, taken_after)


def _kind_of_small_chance(better: Turn, played: Turn) -> FaultKind | None:
    seen, at = better.before, better.move.placement
    if at.bits & bitboard.hole_cells(seen.stack):
        return (
            FaultKind.MISSED_SPIN if needs_spin(seen.stack, at, seen.rules.width) else FaultKind.MISSED_TUCK
        )
    return FaultKind.MISSED_CLEAR if better.move.clear.lines and not played.move.clear.lines else None


def _when_played(game: Line, wanted: Turn) -> int | None:
    cells = wanted.move.placement.bits
    for at, turn in enumerate(game):
        if turn.move.placement.bits == cells:
            return at
        cells = turn.carry(cells)
    return None
