"""The keys that a player pressed, beside the fewest that would have done."""

from typing import Any, NamedTuple

from tetris_core.game.finesse import FinesseTally, check_finesse
from tetris_core.game.movement import Presses
from tetris_core.translation import tr, tr_count
from tetris_lab.replay.record import Replay


class FinesseFault(NamedTuple):
    """A piece that took more shifts and turns than it needed."""

    at: int  # the index of the move
    frame: int  # that move's number in its game
    fewest: Presses
    presses: Presses  # the player's own
    extra: int  # of those, the needless shifts and turns

    @property
    def text(self) -> str:
        return tr(
            "Piece {frame} took {pressed} keys where {fewest} would do.",
            frame=self.frame,
            pressed=len(self.presses),
            fewest=len(self.fewest),
        )


class FinesseReport(NamedTuple):
    tally: FinesseTally  # in which each wasted key is one fault
    faults: tuple[FinesseFault, ...]

    @property
    def text(self) -> str:
        return tr_count(
            "{count:,} extra key (a finesse fault), and {keys:.2f} keys a piece.",
            "{count:,} extra keys (finesse faults), and {keys:.2f} keys a piece.",
            self.tally.faults,
            keys=self.tally.keys_per_piece,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "pieces": self.tally.pieces,
            "faults": self.tally.faults,
            "keys_per_piece": self.tally.keys_per_piece,
            "faulty_pieces": [
                {"frame": fault.frame, "presses": fault.presses, "fewest": fault.fewest}
                for fault in self.faults
            ],
        }


def finesse_report(replay: Replay) -> FinesseReport | None:
    """Check each piece's keys. None if the replay does not hold the player's keys."""
    if all(move.presses is None for move in replay.moves):
        return None
    tally = FinesseTally()
    faults = []
    for index, (model, move) in enumerate(replay.walk()):
        seen = model.state.snapshot(clocked=bool(move.time_ms))
        earlier_faults = tally.faults
        tally = tally.after(seen, move.step, move.presses)
        if move.presses and tally.faults > earlier_faults:
            fewest = check_finesse(seen, move.step, move.presses).best
            faults.append(
                FinesseFault(index, move.frame, fewest, move.presses, tally.faults - earlier_faults)
            )
    return FinesseReport(tally, tuple(faults))
