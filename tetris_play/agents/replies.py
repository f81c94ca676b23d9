"""Asks for the next level of a decision's tree."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_play.agents.agent import Request, Searcher


class Replies(NamedTuple):
    """Each list has the best first."""

    in_view: list[Candidate]
    guessed: dict[Piece, list[Candidate]]  # for each piece that can come, if the score is their mean


@dataclass(frozen=True)
class RepliesRequest(Request[Replies]):
    candidate: Candidate

    needs_kernels = False

    @property
    def game_rules(self) -> Rules:
        return self.candidate.position.rules

    def answer(self, searcher: Searcher) -> Iterator[Replies]:
        ai = searcher.ai
        guessed = {piece: ai.replies(self.candidate, piece) for piece in self.candidate.averaged_pieces}
        yield Replies(ai.replies(self.candidate), guessed)
