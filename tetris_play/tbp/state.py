"""A game as the protocol tells it. Our bot keeps one, and so does the host, to know what a bot believes."""

from typing import Any, NamedTuple, Self

from tetris_core.errors import InputError, whole_number
from tetris_core.game import bitboard
from tetris_core.game.movement import Placement, Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.rules import make_rules
from tetris_core.rules.options import MAX_HEIGHT, MAX_PREVIEWS
from tetris_core.rules.pieces import ORIENTATIONS, ROWS, STANDARD_WIDTH, Piece
from tetris_core.rules.randomizers import ALL_PIECES, bag_of
from tetris_core.translation import tr
from tetris_play.tbp import messages
from tetris_play.tbp.messages import Message, read_piece

_FROM_BAGS = make_rules("modern", source="bag")
_FROM_ANYWHERE = make_rules("modern", source="uniform")


class BotGameState(NamedTuple):
    stack: int = 0
    queue: tuple[Piece, ...] = ()  # the current piece first; it may be longer than any preview
    hold: Piece | None = None
    combo: int = 0
    back_to_back: bool = False
    bag: int = 0  # what can follow the queue; 0 unless pieces come from bags of seven

    @classmethod
    def from_start(cls, start: Message) -> Self:
        source: Any = start.get("randomizer")
        bag = 0
        if isinstance(source, dict) and source.get("type") == "seven_bag":
            bag = bag_of(*map(read_piece, source.get("bag_state") or ())) or ALL_PIECES
        stack = messages.read_board(start["board"])
        return cls(
            stack=bitboard.without_rows(stack, bitboard.full_rows(stack, STANDARD_WIDTH)),
            queue=tuple(read_piece(name) for name in start["queue"]),
            hold=read_piece(start["hold"]) if start.get("hold") else None,
            combo=whole_number("combo", start.get("combo", 0), 0, 1 << 32),
            back_to_back=bool(start.get("back_to_back")),
            bag=bag,
        )

    @classmethod
    def from_snapshot(cls, seen: Snapshot, from_bags: bool) -> Self:
        bag = seen.bag if from_bags else 0
        return cls(seen.stack, seen.queue, seen.hold, seen.combo, seen.back_to_back > 0, bag)

    def dealt(self, piece: Piece) -> Self:
        return self.from_snapshot(self._whole().dealt(piece), bool(self.bag))

    def played(self, at: Placement) -> Self:
        """The protocol does not say whether hold was used: the piece tells."""
        hold = self.queue[:1] != (at.piece,)
        after_hold = (self.hold,) if self.hold else self.queue[1:2]
        if not self.queue or (hold and after_hold != (at.piece,)):
            raise InputError(tr("no {piece} can be played now", piece=at.piece.name))
        highest = ROWS - ORIENTATIONS[at.piece][at.rotation].height  # the protocol's board is taller
        step = Step(at._replace(y=min(at.y, highest)), hold)
        return self.from_snapshot(self._whole().play(step).after, bool(self.bag))

    def snapshot(self) -> Snapshot | None:
        """What our search is shown. None if there is no piece to play."""
        if not self.queue:
            return None
        queue = self.queue[: 1 + MAX_PREVIEWS]
        seen = self._replace(queue=queue, bag=self.bag if queue == self.queue else 0)._whole()
        seen = seen._replace(rules=make_rules(seen.rules, previews=len(queue) - 1))
        if not seen.spawned(queue[0]):  # the front end's game goes on, so it spawns higher
            seen = seen._replace(rules=make_rules(seen.rules, height=MAX_HEIGHT))
        return seen._replace(active=seen.spawned(queue[0]))

    def _whole(self) -> Snapshot:
        return Snapshot(
            _FROM_BAGS if self.bag else _FROM_ANYWHERE,
            self.stack,
            None,
            self.queue,
            self.hold,
            bag=self.bag or ALL_PIECES,
            combo=self.combo,
            back_to_back=self.back_to_back,
        )
