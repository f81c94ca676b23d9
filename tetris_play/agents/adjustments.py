"""What NES hands would play for each piece that may come next."""

from collections.abc import Iterator
from dataclasses import dataclass

from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_play.agents.agent import Request
from tetris_play.agents.search import SearchAgent


@dataclass(frozen=True)
class AdjustmentsRequest(Request[dict[Piece, Step]]):
    """Answered by a move for each next piece, or by none if the move must be chosen without that piece."""

    snapshot: Snapshot  # that of a decision: any next piece in it is ignored, and any commitment kept
    timed: bool = True

    @property
    def game_rules(self) -> Rules:
        return self.snapshot.rules

    def answer(self, searcher: SearchAgent) -> Iterator[dict[Piece, Step]]:
        blind = self.snapshot.blind()
        pieces = list(blind.next_weights)
        if blind.dealt(pieces[0]).must_commit:  # the hands commit alike whichever comes, so once will do
            *_, decision = searcher.decisions(blind.dealt(pieces[0]), self.timed)
            if not decision.snapshot.previews:
                yield {}
                return
            blind = decision.snapshot.blind()
        choices = {piece: searcher.choose(blind.dealt(piece), self.timed).best for piece in pieces}
        yield {piece: step for piece, step in choices.items() if step}
