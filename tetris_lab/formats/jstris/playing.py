"""Plays a Jstris replay's actions by Jstris's rules, and checks each lock against ours."""

from collections.abc import Iterator

from tetris_core.errors import IllegalMoveError, InputError, TetrisError
from tetris_core.game import movement
from tetris_core.game.events import Ending, ending_text
from tetris_core.game.movement import Das, Key, Placement, Press
from tetris_core.game.state import GameState
from tetris_core.game.well import Well
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.garbage import Refill
from tetris_core.rules.pieces import MAX_QUEUE, STANDARD_WIDTH
from tetris_core.rules.scoring import GUIDELINE_POINTS
from tetris_core.translation import tr
from tetris_lab.formats.jstris.dealing import deal
from tetris_lab.formats.jstris.decoding import Event, JstrisAction, JstrisSettings, decode
from tetris_lab.replay import RecordedMove, Replay
from tetris_lab.replay.record import apply_move
from tetris_model import BoardData

_SPRINT = 1
_CHEESE = 3
_SPRINT_LINES = {1: 40, 2: 20, 3: 100, 4: 1000}
_CHEESE_ROWS = {1: 10, 2: 18, 3: 100}
_REFILL = Refill(rows=9, after_clear=3)
_SOFT_DROP_ROWS = {
    2: 2,
    3: 3,
    4: 21,
}  # at each step, by the speed that the player set; the slower ones fall 1
_TAPS = {
    JstrisAction.LEFT: Key.LEFT,
    JstrisAction.RIGHT: Key.RIGHT,
    JstrisAction.CW: Key.CW,
    JstrisAction.CCW: Key.CCW,
}
_HELD = {Key.LEFT: Das.LEFT, Key.RIGHT: Das.RIGHT}


def read_jstris_in_steps(text: str, origin: str) -> Iterator[float | Replay]:
    """The share of the actions played so far, again and again, and at last the replay."""
    try:
        settings, events = decode(text)
        game = _Game(settings, events)
        for index, event in enumerate(events):
            game.play(event)
            if index % 256 == 0:
                yield index / len(events)
        replay = game.finish(origin)
    except TetrisError as error:
        raise type(error)(
            tr("{origin} is a Jstris replay that cannot be imported: {error}", origin=origin, error=error)
        ) from None
    yield replay


def _rules(settings: JstrisSettings, half_turns: bool) -> Rules:
    mode, length = divmod(settings.mode, 1 << 16)
    if settings.rule_set or settings.block_set or settings.randomizer:
        raise InputError(tr("it has other pieces or rules than the default ones"))
    if mode in (0, _SPRINT) and length in _SPRINT_LINES:
        return make_rules("modern", mode="sprint", sprint_lines=_SPRINT_LINES[length], half_turns=half_turns)
    if mode == _CHEESE and length in _CHEESE_ROWS:
        return make_rules("modern", mode="cheese", cheese_rows=_CHEESE_ROWS[length], half_turns=half_turns)
    raise InputError(tr("it is neither a Sprint nor a cheese race of 10, 18 or 100 lines"))


def _holes(events: list[Event]) -> tuple[int, ...]:
    rows = (event.arguments for event in events if event.action == JstrisAction.GARBAGE)
    holes = tuple(hole for count, hole in rows for _ in range(count))
    if any(hole >= STANDARD_WIDTH for hole in holes):
        raise InputError(tr("it is damaged; copy the code again"))
    return holes


def _first_state(settings: JstrisSettings, events: list[Event]) -> GameState:
    actions = [event.action for event in events]
    rules = _rules(settings, half_turns=JstrisAction.HALF_TURN in actions)
    pieces = (
        actions.count(JstrisAction.LOCK) + rules.previews + 2
    )  # with the last one that spawned, and the hold
    if pieces > MAX_QUEUE:
        raise InputError(tr("it has more than the limit of {limit:,} pieces", limit=MAX_QUEUE))
    queue = deal(str(settings.seed), pieces, bool(rules.game_mode.lines), settings.version)
    state = GameState.new(rules, 0, Well(), queue)
    if rules.game_mode.refill:
        holes = _holes(events)
        for hole in holes[: _REFILL.rows]:
            state.well.push_garbage(hole)
        state.garbage_rows = len(holes[: _REFILL.rows])
        state.garbage_to_come = rules.garbage_goal - state.garbage_rows
        state.given_holes = holes[_REFILL.rows :]
        state.given_refill = _REFILL
    return state


class _Game:
    """The model changes only at a lock. Until then the piece is steered here."""

    def __init__(self, settings: JstrisSettings, events: list[Event]) -> None:
        self._replay = Replay(_first_state(settings, events), player="Jstris")
        self._model = BoardData.from_state(self._replay.start)
        self._soft_drop_rows = _SOFT_DROP_ROWS.get(settings.soft_drop, 1)
        self._soft_dropping = False
        self._rows_unaccounted = self._model.state.garbage_rows  # risen in the model, but not yet in Jstris
        self._at: Placement | None
        self._presses: list[Press]
        self._next_piece()

    def play(self, event: Event) -> None:
        action = event.action
        if action == JstrisAction.GARBAGE:
            self._rows_unaccounted -= event.arguments[0]
        elif action == JstrisAction.SOFT_DROP:
            self._soft_dropping = not self._soft_dropping
            self._presses += [Key.SOFT_DROP] if self._soft_dropping else []
        elif action == JstrisAction.SOLID_GARBAGE:
            raise InputError(tr("solid garbage rises in it, which our rules do not have"))
        elif action == JstrisAction.LOCK:
            self._lock(event.time_ms)
        elif action == JstrisAction.HOLD:
            self._hold()
        elif self._at:
            self._at = self._steered(self._at, event)

    def finish(self, origin: str) -> Replay:
        replay = self._replay
        if not replay.moves:
            raise InputError(tr("no piece is placed in it"))
        replay.ending = self._model.ending
        if replay.ending == Ending.FINISHED:
            self._check_garbage()
        else:
            replay.warn(tr("{origin} ends before its race is finished", origin=origin))
        return replay

    def _next_piece(self) -> None:
        self._at = self._model.active
        self._held = False
        self._drop_points = 0
        self._presses = []

    def _hold(self) -> None:
        if self._at and not self._held:
            self._held = True
            self._at = self._model.snapshot().start(hold=True)
            self._presses.append(Key.HOLD)

    def _steered(self, at: Placement, event: Event) -> Placement:
        action = event.action
        if action in _TAPS:
            self._presses.append(_TAPS[action])
            return self._moved(at, _TAPS[action]) or at
        if action == JstrisAction.HALF_TURN:
            self._presses.append(Key.HALF_TURN)
            return self._moved(at, Key.HALF_TURN) or at
        if action == JstrisAction.FALL:
            return self._fallen(at)
        if action == JstrisAction.REPEAT:
            key = Key.RIGHT if event.arguments[0] else Key.LEFT
            self._note_held(key)
            return self._moved(at, key) or at
        if action in (JstrisAction.DAS_LEFT, JstrisAction.DAS_RIGHT):
            key = Key.LEFT if action == JstrisAction.DAS_LEFT else Key.RIGHT
            self._note_held(key)
            while moved := self._moved(at, key):
                at = moved
        return at

    def _moved(self, at: Placement, key: Key) -> Placement | None:
        return movement.steer(self._model.stack, at, key, self._model.rules)

    def _fallen(self, at: Placement) -> Placement:
        rows = self._soft_drop_rows if self._soft_dropping else 1
        rows = min(rows, at.y - movement.landing(self._model.stack, at).y)
        self._drop_points += GUIDELINE_POINTS.soft_drop * rows if self._soft_dropping else 0
        return Placement(at.piece, at.rotation, at.x, at.y - rows) if rows else at

    def _note_held(self, key: Key) -> None:
        """The key's last tap was the start of this hold, unless it has been down since before the piece."""
        presses = self._presses
        for index in reversed(range(len(presses))):
            if presses[index] in (key, _HELD[key]):
                presses[index] = _HELD[key]
                return
            if presses[index] in (*_HELD, *_HELD.values(), Key.HOLD):
                break
        presses.append(_HELD[key])

    def _lock(self, time_ms: int) -> None:
        model = self._model
        number = model.pieces + 1
        self._check_garbage()
        if self._at is None:
            raise IllegalMoveError(
                tr(
                    "it goes on to piece {number}, but by our rules the game is over: {ending}",
                    number=number,
                    ending=ending_text(model.ending or Ending.BLOCK_OUT),
                )
            )
        at = movement.landing(model.stack, self._at)
        points = self._drop_points + GUIDELINE_POINTS.hard_drop * (self._at.y - at.y)
        move = RecordedMove(
            number, at, self._held, 0, points, (), time_ms, presses=(*self._presses, Key.HARD_DROP)
        )
        try:
            lock = apply_move(model, move, verify=True)
        except IllegalMoveError:
            raise IllegalMoveError(
                tr("piece {number} gets to its place by a kick that our rules do not have", number=number)
            ) from None
        self._rows_unaccounted += len(lock.garbage)
        self._replay.moves.append(move._replace(lines=len(lock.rows), garbage=lock.garbage))
        self._replay.reached(model, number)
        self._next_piece()

    def _check_garbage(self) -> None:
        if self._rows_unaccounted:
            raise IllegalMoveError(
                tr(
                    "the garbage that rises after piece {number} does not follow from its moves",
                    number=self._model.pieces,
                )
            )
