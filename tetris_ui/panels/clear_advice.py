"""A decision as it is shown when a perfect clear overrules the search."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.explain.names import move_in_brief
from tetris_core.plain.perfect_clears import Solution
from tetris_core.translation import join_sentences, tr, tr_count


@dataclass
class ClearAdvice(Decision):
    """Its first candidate is the clear's next move, whatever its score. The others keep their order."""

    solution: Solution = field(default=(), kw_only=True)
    overruled: Candidate | None = field(default=None, kw_only=True)  # None if the search agrees

    @classmethod
    def of(cls, decision: Decision, move: Candidate, solution: Solution) -> Self:
        others = [each for each in decision.candidates if each is not move]
        candidates = [replace(move, follow_up=solution[1:]), *others]
        values: dict[str, Any] = vars(decision) | {"candidates": candidates}
        return cls(**values, solution=solution, overruled=None if move is decision.best else decision.best)

    @property
    def text(self) -> str:
        order = " ".join(step.placement.piece.name for step in self.solution)
        sentences = [
            tr_count(
                "This move empties the board: a perfect clear.",
                "Following a perfect clear in {count} pieces: {order}.",
                len(self.solution),
                order=order,
            )
        ]
        if self.overruled:
            move = move_in_brief(self.overruled)
            sentences.append(tr("By its scores alone, the search would play {move}.", move=move))
        return join_sentences(sentences)
