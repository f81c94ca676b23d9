"""The one way to ask: `agent.think(request)`.

A request is a frozen, picklable value that knows how to answer itself, given a search. So it runs as well
in a child process as here, and a higher layer can add its own kinds.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, Generic, Protocol, TypeVar

from tetris_core.decision import Decision
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import Rules
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig

if TYPE_CHECKING:
    from tetris_ai import TetrisAI

Answer = TypeVar("Answer")


class Searcher(Protocol):
    """What a request may use: the agent, in the process where the request runs."""

    config: AgentConfig
    cancelled: bool  # for a request that searches by itself to look at now and then

    @property
    def ai(self) -> "TetrisAI":
        """The AI, set up as `config` says. Cancelling the agent cancels it."""

    def ai_at(self, depth: int) -> "TetrisAI":
        """The same AI at another depth."""

    def decisions(self, seen: Snapshot, timed: bool) -> Iterator[Decision]:
        """The best so far, again and again; the last is final."""

    def begin(self, model: BoardData) -> None:
        """Start playing a copy of the model's game."""

    def play_more(self) -> list[Step]:
        """The next moves of the game that was begun: about a hundredth of a second's worth."""

    def play_on(self, model: BoardData, pieces: int) -> Iterator[None]:
        """Play in the model itself, and yield now and then."""


class Request(ABC, Generic[Answer]):
    needs_kernels: ClassVar[bool] = True  # False: the plain search may stand in while they are not ready

    @property
    def game_rules(self) -> Rules | None:
        """The rules whose kernels the window must load first. None for the standard kernels."""
        return None

    @property
    def users_file(self) -> str:
        """A file of the user's own code that answering runs. The window runs that in a sandbox."""
        return ""

    @abstractmethod
    def answer(self, searcher: Searcher) -> Iterator[Answer]: ...


class Agent(ABC):
    """Answers requests. It serves one thread, but any thread may call `cancel` and `close`."""

    def __init__(self, config: AgentConfig) -> None:
        self.config = config
        self.cancelled = False

    @abstractmethod
    def think(self, request: Request[Answer]) -> Iterator[Answer]:
        """The request's answers, as they come."""

    def configure(self, config: AgentConfig) -> None:
        """Change to another configuration for the same kind of agent. Buffers and processes are kept."""
        self.config = config

    def cancel(self) -> None:
        """Make all thinking end soon, perhaps with SearchCancelledError, from now until `resume`."""
        self.cancelled = True

    def resume(self) -> None:
        self.cancelled = False

    def close(self) -> None:
        self.cancel()
