"""Our AI as a bot. It searches when asked, within the player's time budget."""

import logging
from dataclasses import dataclass, field
from importlib import metadata
from typing import IO, Any

from tetris_core.errors import InputError, whole_number
from tetris_core.game import bitboard, movement, randomizer
from tetris_core.game.movement import Placement
from tetris_core.game.pieces import ROWS, Piece
from tetris_core.game.scoring import Clear
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import MAX_HEIGHT, MAX_PREVIEWS, make_rules
from tetris_play.agents.config import AgentConfig
from tetris_play.tbp import messages
from tetris_play.tbp.messages import Message, read_piece

log = logging.getLogger(__name__)


@dataclass
class Table:
    """The game as the front end has told it."""

    stack: int = 0
    queue: list[Piece] = field(default_factory=list)
    hold: Piece | None = None
    combo: int = 0
    back_to_back: bool = False
    bag: int = 0  # what can follow the queue; 0 unless pieces come from bags of seven

    @classmethod
    def from_start(cls, start: Message) -> "Table":
        source = start.get("randomizer")
        in_bags = isinstance(source, dict) and source.get("type") == "seven_bag"
        bag: Any = source and in_bags and source.get("bag_state")
        stack = messages.read_board(start["board"])
        return cls(
            bitboard.without_rows(stack, bitboard.full_rows(stack)),
            [read_piece(name) for name in start["queue"]],
            read_piece(start["hold"]) if start.get("hold") else None,
            whole_number("combo", start.get("combo", 0), 0, 1 << 32),
            bool(start.get("back_to_back")),
            randomizer.bag_of(*map(read_piece, bag or ())) or randomizer.ALL_PIECES * in_bags,
        )

    def add(self, piece: Piece) -> None:
        self.queue.append(piece)
        self.bag = self.bag and randomizer.next_bag("bag", self.bag, piece)

    def play(self, at: Placement) -> None:
        if self.queue[:1] == [at.piece]:
            del self.queue[0]
        elif self.hold == at.piece:
            self.hold = self.queue.pop(0) if self.queue else None
        elif self.hold is None and self.queue[1:2] == [at.piece]:
            self.hold, self.queue = self.queue[0], self.queue[2:]
        else:
            raise InputError(f"no {at.piece.name} can be played now")
        stack = self.stack | bitboard.from_cells(tuple(cell for cell in at.cells if cell[1] < ROWS))
        rows = bitboard.full_rows(stack)
        self.stack, self.combo = bitboard.without_rows(stack, rows), self.combo + 1 if rows else 0
        self.back_to_back = Clear(len(rows), at.spin).difficult if rows else self.back_to_back

    def snapshot(self) -> Snapshot | None:
        if not self.queue:
            return None
        current, *previews = self.queue[: 1 + MAX_PREVIEWS]
        bag = self.bag if len(self.queue) <= 1 + MAX_PREVIEWS else 0
        rules = make_rules("modern", previews=len(previews), source="bag" if bag else "uniform")
        if not movement.spawn(
            self.stack, current, rules
        ):  # the front end's game goes on, so it spawns higher
            rules = make_rules(rules, height=MAX_HEIGHT)
        active, bag = movement.spawn(self.stack, current, rules), bag or randomizer.ALL_PIECES
        return Snapshot(
            rules,
            self.stack,
            active,
            (current, *previews),
            self.hold,
            False,
            bag,
            0,
            self.combo,
            self.back_to_back,
            0,
            False,
        )


class Bot:
    def __init__(self, player: AgentConfig, output: IO[bytes]) -> None:
        self._player, self._output, self._table = player, output, Table()
        self._say(
            "info",
            name=f"Tetris AI ({player.strategy.name})",
            version=_version(),
            author="The Tetris AI project",
            features=["randomizer", "move_info"],
        )
        # Loading the kernels takes a while, and `info` is due at once.
        from tetris_model import BoardData
        from tetris_play.agents.thinker import Thinker

        self._thinker = Thinker()
        next(self._thinker.think(player, BoardData("modern").snapshot()))

    def serve(self, stream: IO[bytes]) -> None:
        """Until `quit`, or the end of the input."""
        try:
            while (message := messages.read_message(stream))["type"] != "quit":
                try:
                    self._handle(message)
                except (InputError, LookupError, TypeError) as error:
                    log.warning("ignored a malformed %s message: %s", message["type"], error)
        except (EOFError, BrokenPipeError):
            pass

    def _handle(self, message: Message) -> None:
        match message["type"]:
            case "rules":
                self._say("ready")
            case "start":
                self._table = Table()  # a start that cannot be read must not leave the last game in place
                self._table = Table.from_start(message)
            case "stop":
                self._table = Table()
            case "new_piece":
                self._table.add(read_piece(message["piece"]))
            case "play":
                self._table.play(messages.read_move(message["move"]))
            case "suggest":
                self._suggest()
            case "malformed" if message.get("line"):
                log.warning("ignored a line that is no message: %r", message["line"])

    def _suggest(self) -> None:
        seen = self._table.snapshot()
        if seen is None or seen.active is None:
            self._say("suggestion", moves=[], move_info={"nodes": 0})
            return
        *_, decision = self._thinker.think(self._player, seen)
        ranked = dict.fromkeys(candidate.placement for candidate in decision.candidates)
        info = {"nodes": decision.nodes, "nps": decision.nodes / decision.seconds, "depth": decision.depth}
        self._say("suggestion", moves=[messages.write_move(at) for at in ranked], move_info=info)

    def _say(self, kind: str, **attributes: Any) -> None:
        self._output.write(messages.encode(kind, **attributes))
        self._output.flush()


def _version() -> str:
    try:
        return metadata.version("tetris-ai")
    except metadata.PackageNotFoundError:
        return "unknown"
