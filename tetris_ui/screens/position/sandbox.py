"""One history of edits and moves, and the game that is played from the position at its end."""

from collections import deque
from collections.abc import Sequence
from itertools import groupby, takewhile

from tetris_core.game import movement
from tetris_core.game.events import Ending, Lock
from tetris_core.game.movement import Key, Presses, Step
from tetris_core.game.state import GameState
from tetris_core.game.well import without_full_rows
from tetris_lab.formats.nes_position import without_passed_cap
from tetris_lab.replay.record import RecordedMove, Replay
from tetris_model import BoardData
from tetris_ui.profile.game_record import RECORDED_MOVES
from tetris_ui.screens.position.editing import SandboxPosition

MOST_STEPS = 2 * RECORDED_MOVES  # a piece and its hold are a step each


class Sandbox:
    """Whoever plays `model` passes on its keys and its locks."""

    def __init__(self, positions: Sequence[SandboxPosition], undone: Sequence[SandboxPosition] = ()) -> None:
        """The last position is in play. Undo goes back through the others, and Redo through the `undone`."""
        self._done = deque(positions, MOST_STEPS)
        self._undone = list(undone)
        self.model = BoardData()
        self._set_up()

    @property
    def position(self) -> SandboxPosition:
        return self._done[-1]

    @property
    def last_drawn(self) -> SandboxPosition:
        """The position before all that has been played since the last edit."""
        return self._done[-1 - len(self._played())]

    @property
    def since_last_edit(self) -> list[SandboxPosition]:
        """The last edit, and the position after each hold and lock since."""
        return [self.last_drawn, *reversed(self._played())]

    @property
    def undone_boards(self) -> list[SandboxPosition]:
        """The other boards that Redo leads to, each as it was left. The nearest comes last."""
        boards = groupby(self._undone, lambda position: position.origin)
        return [next(steps) for origin, steps in boards if origin is not self.position.origin]

    def replay(self) -> Replay:
        """The pieces that have been played since the last edit."""
        moves = [each.move for each in reversed(self._played()) if each.move]
        return Replay(self.last_drawn.to_play(), moves, ending=self.model.ending)

    def edit(self, position: SandboxPosition, amends: bool = False) -> None:
        """Go on from an edited position. If it `amends` the last edit, one Undo takes back both."""
        in_hand = self.model.active
        is_same_game = (position.origin, position.rules) == (self.position.origin, self.position.rules)
        if amends:
            self._done.pop()
        self._add(position)
        self._set_up()
        model = self.model
        is_same_piece = in_hand and model.active and in_hand.piece == model.active.piece
        if in_hand and is_same_game and is_same_piece and movement.fits(model.stack, in_hand, model.width):
            model.active = movement.Placement(*in_hand[:4])  # it stays where it was steered, but has not spun

    def take_over(self, replay: Replay, now: GameState) -> None:
        """Go on with a game that was played elsewhere. Undo goes back through its moves."""
        states = [model.state.copy() for model, _ in replay.walk()]
        states.append(replay.game_at(len(states)).state if now.hold_spent else now)
        origin = object()
        for state, move in zip(states, (None, *replay.moves), strict=True):
            position = SandboxPosition.of_game(state)
            self._add(position._replace(origin=origin, is_played=move is not None, move=move))
        self._done[-1] = self.position._replace(finesse=replay.finesse())
        self._set_up()
        if now.hold_spent:
            self.model.press(Key.HOLD)
            self.note_key()
        self.model.active = now.active

    def restart(self) -> None:
        """Go back to the last edit. An empty board whose pieces are dealt gets new ones."""
        position = self.last_drawn
        if not (position.is_typed or position.state.well.stack):
            fresh = SandboxPosition.new(position.rules, position.setup._replace(queue=(), hold=None))
            position = fresh._replace(origin=position.origin)
        if position is not self.position:
            self._add(position.changed())
        self._set_up()

    def undo(self) -> None:
        if len(self._done) > 1:
            self._undone.append(self._done.pop())
        self._set_up()

    def redo(self) -> None:
        if self._undone:
            self._done.append(self._undone.pop())
            self._set_up()

    def play(self, step: Step) -> None:
        """Play a move that is known to be legal from the spawn."""
        self._set_up()
        self.model.place(*step, verify=False)

    def note_key(self) -> bool:
        """Note a key that has worked, and say whether the position is another for it."""
        before = self.position
        if (cells := without_full_rows(before.cells)) != before.cells:
            self._add(before.with_cells(cells))
        if self.model.hold_spent and not before.state.hold_spent:
            self._add_played(self.position._replace(move=None))
        return self.position is not before

    def note_lock(self, lock: Lock, presses: Presses | None) -> None:
        before = self.position
        outcome = (len(lock.rows), lock.drop_points, lock.garbage, round(lock.time_ms))
        move = RecordedMove(self.model.pieces, lock.placement, lock.held, *outcome, presses=presses)
        finesse = before.finesse.after(before.to_play().snapshot(), move.step, presses)
        is_at_line_cap = self.model.ending == Ending.FINISHED  # which ends nothing here
        if is_at_line_cap:
            self.model.rules = without_passed_cap(self.model.rules, self.model.lines)
        self._add_played(before._replace(move=move, finesse=finesse))
        if is_at_line_cap:
            self._done[-1] = self.position.changed()  # a replay could not go past it
            self._set_up()

    def _add_played(self, position: SandboxPosition) -> None:
        self._add(position.played_to(self.model.state))

    def _add(self, position: SandboxPosition) -> None:
        self._done.append(position)
        self._undone.clear()
        if self._done[0].is_played:  # the history is full, and now starts here
            self._done[0] = self._done[0].changed()

    def _played(self) -> list[SandboxPosition]:
        return list(takewhile(lambda position: position.is_played, reversed(self._done)))

    def _set_up(self) -> None:
        state = self.position.to_play()
        self.model.restore(state)
        # The spawn has filled the previews, but a typed queue stays as it is until a piece is played.
        spawned = self.model.state
        spawned.queue = state.queue
        spawned.piece_rng = state.piece_rng
        spawned.bag = state.bag
