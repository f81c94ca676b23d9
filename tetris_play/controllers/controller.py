"""What a seat asks of whoever moves its piece, and how an AI that does so reaches its agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from tetris_model import BoardData
from tetris_play.agents.agent import Answer, Request
from tetris_play.agents.config import AgentConfig


class AgentClient(Protocol):
    """Asks an agent in any thread or process. Answers come at once or later, but never after a cancel."""

    def ask(
        self, config: AgentConfig, request: Request[Answer], on_answer: Callable[[Answer], None]
    ) -> None: ...

    def cancel(self) -> None: ...


class Controller(ABC):
    """It follows its game all the time, and moves the piece only while it is `steering`."""

    model: BoardData
    steering = False

    def attach(self, model: BoardData) -> None:
        self.model = model
        self.reset()

    def set_steering(self, steering: bool) -> None:
        self.steering = steering
        self.reset()

    @abstractmethod
    def reset(self) -> None:
        """Forget whatever was under way."""

    def follow(self) -> None:  # noqa: B027
        """React to whatever has happened to the game since the last call."""

    @abstractmethod
    def advance(self, ms: float) -> None:
        """Let time pass, for the controller and for its game. Called only while it steers."""
