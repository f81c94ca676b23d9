"""What a seat asks of whoever moves its piece."""

from abc import ABC, abstractmethod

from tetris_model import BoardData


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

    @abstractmethod
    def follow(self) -> None:
        """Catch up with whatever has happened to the game."""

    @abstractmethod
    def advance(self, ms: float) -> None:
        """Let time pass, for the controller and for its game. Called only while it steers."""
