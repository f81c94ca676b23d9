"""The one way to ask: `agent.think(request)`.

A request is a frozen, picklable value that knows how to answer itself, given a search. So it runs as well
in a child process as here, and a higher layer can add its own kinds.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from tetris_core.rules import Rules
from tetris_play.agents.config import AgentConfig

if TYPE_CHECKING:
    from tetris_play.agents.search import SearchAgent

Answer = TypeVar("Answer")


class Request(ABC, Generic[Answer]):
    needs_kernels: ClassVar[bool] = False  # if False, the plain search may stand in while they are not ready

    @property
    def game_rules(self) -> Rules | None:
        """The rules whose kernels the window must load first. None for the standard kernels."""
        return None

    @property
    def users_file(self) -> str:
        """A file of the user's own code that answering runs. The window runs that in a sandbox."""
        return ""

    @abstractmethod
    def answer(self, searcher: "SearchAgent") -> Iterator[Answer]: ...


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
