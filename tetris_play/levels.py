"""The opponents that versus offers. Lower ones are slower, see less far, and slip as a person does."""

from dataclasses import dataclass

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.errors import whole_number
from tetris_core.game import prng
from tetris_core.translation import translatable
from tetris_play.agents.config import AgentConfig, make_player

_PRIME = (1 << 61) - 1  # folds a whole board into a seed


@dataclass(frozen=True)
class Level:
    number: int
    title: str
    pace: float  # pieces a second
    strategy: str
    depth: int
    beam: int | None = None
    straight_only: bool = False
    slip_percent: int = 0  # of its moves

    @property
    def config(self) -> AgentConfig:
        return make_player(self.strategy, self.depth, self.beam, straight_only=self.straight_only)

    def choose(self, decision: Decision) -> Candidate | None:
        """The move to play. Whether it slips depends on the position alone, so a game repeats exactly."""
        best = decision.best
        seen = decision.snapshot
        state, roll = prng.random_below(seen.stack % _PRIME + sum(seen.queue), 100)
        if best is None or roll >= self.slip_percent:
            return best
        misdrops = [each for each in decision.candidates if _is_one_column_off(each, best)]
        return misdrops[prng.random_below(state, len(misdrops))[1]] if misdrops else best


def _is_one_column_off(move: Candidate, meant: Candidate) -> bool:
    return (move.hold, move.rotation) == (meant.hold, meant.rotation) and abs(move.x - meant.x) == 1


LEVELS = (
    Level(1, translatable("First steps"), 0.4, "dellacherie", 1, straight_only=True, slip_percent=35),
    Level(2, translatable("Beginner"), 0.6, "dellacherie", 1, straight_only=True, slip_percent=15),
    Level(3, translatable("Casual"), 0.8, "versus", 1, straight_only=True, slip_percent=8),
    Level(4, translatable("Regular"), 1.0, "versus", 1, slip_percent=5),
    Level(5, translatable("Club"), 1.3, "versus", 2, slip_percent=2),
    Level(6, translatable("Strong"), 1.7, "versus", 4, beam=4),
    Level(7, translatable("Expert"), 2.2, "versus", 5, beam=12),
    Level(8, translatable("Master"), 3.0, "versus", 6, beam=30),
    Level(9, translatable("Champion"), 4.5, "versus", 6, beam=60),
    Level(10, translatable("Machine"), 8.0, "versus", 6, beam=120),
)


def level(number: int) -> Level:
    return LEVELS[whole_number("level", number, 1, len(LEVELS)) - 1]
