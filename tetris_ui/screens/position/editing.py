"""One position of the sandbox, and each way to edit it. An edit returns another, and changes none."""

import secrets
from typing import Any, NamedTuple

from tetris_core.errors import InputError
from tetris_core.game import bitboard
from tetris_core.game.events import Ending
from tetris_core.game.finesse import FinesseTally
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.state import GameState
from tetris_core.game.well import Well, board_rows, width_of, without_full_rows
from tetris_core.rules import FRAME_OPTIONS, Rules, make_rules
from tetris_core.rules.options import MAX_HEIGHT, MAX_PREVIEWS
from tetris_core.rules.pieces import Piece, parse_queue, queue_text
from tetris_core.rules.randomizers import bag_of, bag_pieces
from tetris_core.text.board import tallest_stack
from tetris_core.text.stackrabbit import MAX_LINES
from tetris_core.translation import tr
from tetris_lab.formats.convert import BoardSetup
from tetris_lab.formats.nes_position import in_mid_game, without_passed_cap
from tetris_lab.openers.opener import mirror_piece
from tetris_lab.replay.header import state_entries, stored_state
from tetris_lab.replay.record import RecordedMove
from tetris_model import BoardData
from tetris_ui.context.subjects import GamePosition
from tetris_ui.profile.edited_position import LONGEST_CHAIN, EditedPosition

_MIRROR_COLOURS = bytes(
    mirror_piece(Piece(value)) if value in tuple(Piece) else value for value in range(256)
)


class SandboxPosition(NamedTuple):
    state: GameState  # with its board as drawn, full rows too
    is_typed: bool = True  # the whole queue is in view; or else it is dealt, and only the previews are
    game: GamePosition | None = None  # the game that it came from, whose judge advises
    origin: object = None  # shared by all that were painted or played from one loaded position
    is_played: bool = False  # it came by a hold or a lock, and not by an edit
    move: RecordedMove | None = None  # that lock
    finesse: FinesseTally = FinesseTally()

    @classmethod
    def new(cls, rules: Rules, setup: BoardSetup, seed: int | None = None) -> "SandboxPosition":
        """A position of this board and hold. Without a queue, its pieces are dealt."""
        seed = secrets.randbelow(1 << 32) if seed is None else seed
        state = GameState.new(make_rules(rules, mode="practice"), seed, Well(setup.cells), setup.queue)
        state.hold = setup.hold
        if not setup.queue:
            state.fill_queue()
        return cls(state, bool(setup.queue), origin=object())

    @classmethod
    def of_game(cls, state: GameState, game: GamePosition | None = None) -> "SandboxPosition":
        """A moment of any game, with its pieces to come and its pending garbage, but without its goal."""
        rules = without_passed_cap(make_rules(state.rules, mode="practice"), state.lines)
        state = state.copy(rules=rules, garbage_to_come=0, given_holes=(), given_refill=None)
        state.fill_queue()
        return cls(state, False, game=game, origin=object()).changed()

    @classmethod
    def from_stored(cls, stored: EditedPosition, half_turns: bool) -> "SandboxPosition":
        hold = Piece[stored.hold] if stored.hold else None
        queue = "".join(letter for letter in stored.queue.upper() if letter in Piece.__members__)
        if stored.state:
            well = Well.from_rows(*stored.board, width=stored.width)
            state = stored_state(stored.state, tr("its state")).copy(well=well, hold=hold, hold_spent=False)
            position = cls(state, not stored.is_dealt, origin=object())
            return position if queue == position.queue_text else position.with_queue(queue)
        rules = make_rules(stored.rules, **stored.options)
        if not rules.rule_set.frames:
            rules = make_rules(rules, half_turns=half_turns, height=stored.height, width=stored.width)
        position = cls.new(rules, BoardSetup(_at_width(stored.board, rules.width), (), hold)).with_queue(
            queue
        )
        return position.under(rules, stored.back_to_back, stored.lines)

    def to_stored(self) -> EditedPosition:
        state = self.state
        rules = self.rules
        has_a_past = state.pieces or state.pending or not self.is_typed
        return EditedPosition(
            board_rows(self.cells),
            self.queue_text,
            state.hold.name if state.hold else "",
            rules.name,
            rules.height,
            rules.width,
            min(state.back_to_back, LONGEST_CHAIN),
            {name: value for name, value in rules.own_options().items() if name in FRAME_OPTIONS},
            min(state.lines, MAX_LINES) if rules.rule_set.frames else 0,
            state_entries(state.copy(well=Well(bytes(len(self.cells))), hold=None)) if has_a_past else [],
            not self.is_typed,
        )

    @property
    def rules(self) -> Rules:
        return self.state.rules

    @property
    def cells(self) -> bytes:
        return self.state.cells

    @property
    def queue(self) -> tuple[Piece, ...]:
        """The pieces in view, the one in hand first."""
        return self.state.queue if self.is_typed else self.state.queue[: 1 + self.rules.previews]

    @property
    def previews(self) -> tuple[Piece, ...]:
        """Those that the board shows, and the AI is told of."""
        return self.queue[1 : 1 + (self.rules.previews if self.rules.rule_set.frames else MAX_PREVIEWS)]

    @property
    def queue_text(self) -> str:
        return queue_text(self.queue)

    @property
    def setup(self) -> BoardSetup:
        return BoardSetup(self.cells, self.queue, self.state.hold)

    @property
    def problem(self) -> str:
        """Why it can be neither played nor analysed, if so."""
        rows = len(board_rows(without_full_rows(self.cells)))
        if rows > tallest_stack(self.rules):
            return tr(
                "The stack is {rows} rows tall and the well only {height}. Remove rows or raise the height.",
                rows=rows,
                height=self.rules.height,
            )
        return ""

    @property
    def plain_rules(self) -> Rules:
        """Its rules with gravity and without a goal."""
        return make_rules(self.rules, mode=Rules.mode)

    def checked(self) -> "SandboxPosition":
        if self.problem:
            raise InputError(self.problem)
        return self

    def snapshot(self) -> Snapshot:
        """What the AI is shown: the piece at its spawn, and the previews."""
        state = self.to_play()
        state.rules = make_rules(self.plain_rules, previews=len(self.previews))
        seen = BoardData.from_state(state).snapshot()
        if self.rules.rule_set.frames:
            mode = self.game.seen.rules.mode if self.game else None
            return in_mid_game(seen._replace(rules=make_rules(seen.rules, mode=mode)), state.lines)
        return self.game.in_its_game(seen) if self.game else seen

    def to_play(self) -> GameState:
        """The game that goes on from here: full rows have cleared, and what the rules lack is left out."""
        state = self.state
        rule_set = self.rules.rule_set
        return state.copy(
            well=Well(without_full_rows(self.cells)),
            hold=state.hold if rule_set.has_hold else None,
            back_to_back=state.back_to_back if rule_set.has_bonuses else 0,
            time_ms=round(state.time_ms),
            active=None,
            ending=Ending.NONE,
            fall=None,
            timers=None,
        )

    def played_to(self, state: GameState) -> "SandboxPosition":
        """The position after a hold or a lock that has led to this state."""
        state = state.copy()
        game = self.game and self.game.played_to(state)
        is_typed = self.is_typed and len(state.queue) > 1 + state.rules.previews  # or dealing has begun
        return self._replace(state=state, is_typed=is_typed, game=game, is_played=True)

    # The edits

    def changed(self, **changes: Any) -> "SandboxPosition":
        """Change fields of the state. After any edit the piece may be held again."""
        state = self.state.copy(hold_spent=False, drop_points=0, **changes)
        state.garbage_rows = min(state.garbage_rows, bitboard.stack_height(state.well.stack))
        return self._replace(state=state, is_played=False, move=None)

    def with_cells(self, cells: bytes) -> "SandboxPosition":
        return self.changed(well=Well(cells))

    def with_setup(self, setup: BoardSetup) -> "SandboxPosition":
        """Start afresh from another board, in a well that holds it. Without a queue, the typed one stays."""
        rules = self.rules
        if rules.rule_set.frames and rules.width != width_of(setup.cells):  # its well has one size only
            rules = make_rules("modern")
        if not rules.rule_set.frames:
            height = min(MAX_HEIGHT, max(rules.height, len(board_rows(setup.cells))))
            rules = make_rules(rules, width=width_of(setup.cells), height=height)
        position = self.new(rules, setup._replace(queue=setup.queue or (self.queue if self.is_typed else ())))
        position.state.lines = self.state.lines if rules.rule_set.frames else 0  # they set its level
        return position._replace(origin=self.origin)

    def with_queue(self, text: str) -> "SandboxPosition":
        """Take the typed pieces, which a new bag follows. With none, all the pieces are dealt."""
        queue = parse_queue(text)
        position = self.changed(queue=queue, bag=self.rules.randomizer.first_bag)
        if not queue:
            position.state.fill_queue()
        return position._replace(is_typed=bool(queue))

    def under(self, rules: Rules, back_to_back: int, lines: int) -> "SandboxPosition":
        """Change the rules. Another width adds or cuts off columns on the right."""
        position = self
        if (rules.name, rules.width) != (self.rules.name, self.rules.width):
            cells = _at_width(board_rows(self.cells), rules.width)
            position = self.new(
                rules, BoardSetup(cells, self.queue if self.is_typed else (), self.state.hold)
            )
            is_resized = rules.width != self.rules.width  # the wider board then stays stored, for Undo
            origin = position.origin if is_resized else self.origin
            position = position._replace(origin=origin)
        lines = lines if rules.rule_set.frames else position.state.lines
        rules = without_passed_cap(make_rules(rules, mode="practice"), lines)
        return position.changed(rules=rules, back_to_back=back_to_back, lines=lines)

    def mirrored(self) -> "SandboxPosition":
        """Swap left and right, and so S with Z and J with L: on the board, in the queue and in hold."""
        state = self.state
        last = self.rules.width - 1
        cells = b"".join(row[::-1] for row in _rows_of(self.cells)).translate(_MIRROR_COLOURS)
        return self.changed(
            well=Well(cells),
            queue=tuple(map(mirror_piece, state.queue)),
            hold=state.hold and mirror_piece(state.hold),
            bag=bag_of(*map(mirror_piece, bag_pieces(state.bag))),
            pending=tuple(each._replace(holes=tuple(last - x for x in each.holes)) for each in state.pending),
        )

    def shifted(self, right: int, up: int) -> "SandboxPosition":
        """Shift all rows by a cell. They wrap round at the walls, and the floor takes the lowest."""
        rows = [row[-right:] + row[:-right] for row in _rows_of(self.cells)]
        empty = bytes(self.rules.width)
        if up > 0:
            if len(board_rows(self.cells)) >= self.rules.height:
                raise InputError(tr("The stack is at the top of the well, so it cannot go up."))
            rows = [empty, *rows[:-1]]
        elif up < 0:
            rows = [*rows[1:], empty]
        garbage_rows = self.state.garbage_rows
        return self.changed(well=Well(b"".join(rows)), garbage_rows=garbage_rows and garbage_rows + up)


def _at_width(rows: list[str], width: int) -> bytes:
    return bytes(Well.from_rows(*(row[:width].ljust(width, ".") for row in rows), width=width).cells)


def _rows_of(cells: bytes) -> list[bytes]:
    width = width_of(cells)
    return [cells[start : start + width] for start in range(0, len(cells), width)]
