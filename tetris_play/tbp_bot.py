"""Our AI as a Tetris Bot Protocol bot. It searches when asked, within the player's time budget."""

import logging
import time
from collections.abc import Callable
from importlib import metadata
from typing import IO, Any

from tetris_core.errors import InputError
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.factory import make_local_agent
from tetris_play.tbp import messages
from tetris_play.tbp.messages import Message, read_piece

log = logging.getLogger(__name__)


class Bot:
    def __init__(
        self, player: AgentConfig, output: IO[bytes], prepare: Callable[[], None] | None = None
    ) -> None:
        """Send `info`, and only then do the slow work of `prepare`, such as compiling."""
        self._output = output
        self._state = messages.NO_GAME
        self._say(
            "info",
            name=f"Tetris AI ({player.bare_name})",
            version=_version(),
            author="The Tetris AI project",
            features=["randomizer", "move_info"],
        )
        if prepare:
            prepare()
        # A first search loads the kernels. That is slow, so it follows `info`, which is due at once.
        self._agent = make_local_agent(player)
        self._agent.ai.choose(BoardData("modern").snapshot(), nodes=1)
        self._searched_at = self._agent.cpu_seconds()

    def serve(self, stream: IO[bytes]) -> None:
        """Answer messages until `quit`, or the end of the input."""
        try:
            while (message := messages.read_message(stream))["type"] != "quit":
                try:
                    self._handle(message)
                except (InputError, LookupError, TypeError) as error:
                    log.warning("ignored a malformed %s message: %s", message["type"], error)
        except (EOFError, BrokenPipeError):
            pass
        finally:
            self._agent.close()

    def _handle(self, message: Message) -> None:
        match message["type"]:
            case "rules":
                self._say("ready")
            case "start":
                self._state = messages.NO_GAME  # a start that cannot be read must not leave the last game
                self._state = messages.read_start(message)
            case "stop":
                self._state = messages.NO_GAME
            case "new_piece":
                self._state = self._state.dealt(read_piece(message["piece"]))
            case "play":
                self._state = messages.played(self._state, messages.read_move(message["move"]))
            case "suggest":
                self._suggest()
            case "malformed" if message.get("line"):
                log.warning("ignored a line that is no message: %r", message["line"])

    def _suggest(self) -> None:
        seen = messages.for_search(self._state)
        if seen.active is None:
            self._say("suggestion", moves=[], move_info={"nodes": 0})
            return
        started = time.perf_counter()
        self._agent.cpu_budget.charge(self._agent.cpu_seconds() - self._searched_at)  # for the messages
        choice = self._agent.choose(seen, timed=True)
        self._searched_at = self._agent.cpu_seconds()
        speed = choice.nodes / (time.perf_counter() - started)
        ranked = dict.fromkeys(step.placement for step in choice.steps)
        info = {"nodes": choice.nodes, "nps": speed, "depth": choice.depth}
        self._say("suggestion", moves=[messages.write_move(at) for at in ranked], move_info=info)

    def _say(self, kind: str, **attributes: Any) -> None:
        self._output.write(messages.encode(kind, **attributes))
        self._output.flush()


def _version() -> str:
    try:
        return metadata.version("tetris-ai")
    except metadata.PackageNotFoundError:
        return "unknown"
