"""The AI's part in a live game.

HINTING: a human steers, and the AI only decides. WATCHED: it decides, then presses the keys at its speed.
STEP: the same, but the clock stands until `step`. TURBO: the agent plays ahead, and its moves are copied.

A decision belongs to a situation, and is dropped when the game leaves that situation in any way. New pending
garbage only calls for second thoughts: the move in hand goes on, unless another comes in time.

In a game of frames it decides during the entry delay, and then presses each tap on its frame. The game waits
for a late decision. The speed is then that of the game's own clock.
"""

import math
import time
from collections import deque
from collections.abc import Callable

from tetris_core.candidate import Candidate, Navigator
from tetris_core.decision import Decision
from tetris_core.game import movement
from tetris_core.game.events import Ending, Listeners
from tetris_core.game.frames import NO_BUTTONS, Buttons
from tetris_core.game.movement import Key, Placement, Step
from tetris_core.game.placements import legal_steps
from tetris_core.game.reach import Route
from tetris_core.game.snapshot import Snapshot
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig
from tetris_play.agents.requests import MoveRequest, PlayAheadRequest, PlayMoreRequest
from tetris_play.controllers.clear_finder import ClearFinder
from tetris_play.controllers.controller import AgentClient, Controller

# Speeds, in pieces a second.
STEP = 0.0
TURBO = math.inf
REAL_TIME = 3.0  # the speed at which a game of frames runs as it does for a person

_STEP_MS = 300
_LOOKING_SHARE = 0.4  # of a piece's time, left for the viewer to read the overlay
_LEAST_SHOWN_SHARE = 0.4  # of a piece's time, so that the move of a slow search can still be seen
_TURBO_SECONDS = 0.005  # of each tick
_TURBO_BACKLOG = 500
_ROWS_THAT_MATTER = 2  # of new pending garbage


def best_move(decision: Decision) -> Candidate | None:
    return decision.best


class AIController(Controller):
    def __init__(self, client: AgentClient, config: AgentConfig, speed: float = 3) -> None:
        self.config = config
        self.speed = speed
        self.hinting = False
        self.waiting = False  # at a move that is being looked at: the game's clock stands
        self.elapsed_ms = 0.0  # for which it has steered, in all games
        self.choose: Callable[[Decision], Candidate | None] = best_move  # a low level sometimes slips
        self.clears: ClearFinder | None = None  # whose plan it plays, in the place of its choice
        self.decision: Decision | None = None
        self.move: Candidate | None = None  # the one chosen from the decision
        self.route: Route = ()  # the keys that play the move from where the piece is now
        self.on_advice: Listeners[[]] = Listeners()  # a decision has come
        self._client = client
        self._situation: tuple[object, ...] = ()
        self._known_incoming = 0  # when it last asked
        self._routed_from: Placement | None = None
        self._animator: MoveAnimator | None = None
        self._taps: dict[int, frozenset[Key]] | None = None  # of a move that has begun, by the piece's age
        self._backlog: deque[Step] = deque()
        self._awaiting_steps = False
        self._step_owed = False
        self._spent_ms = 0.0  # of this piece's time

    @property
    def in_turbo(self) -> bool:
        return self.steering and self.speed == TURBO

    @property
    def wanted(self) -> bool:
        return self.steering or self.hinting

    @property
    def is_moving(self) -> bool:
        """Whether its speed lets it play the piece now."""
        return (self.speed != STEP and not self.waiting) or self._step_owed

    def set_config(self, config: AgentConfig) -> None:
        if config is not self.config:
            self.config = config
            self._apply_change()

    def set_speed(self, speed: float) -> None:
        if speed != self.speed:
            self.speed = speed
            self._apply_change()

    def set_hinting(self, hinting: bool) -> None:
        if hinting != self.hinting:
            self.hinting = hinting
            self._apply_change()

    def set_clears(self, clears: ClearFinder | None) -> None:
        if clears is not self.clears:
            self.clears = clears
            self.reset()

    def step(self) -> None:
        """At the speed STEP, place one piece."""
        self._step_owed = True

    def reset(self) -> None:
        """Drop all plans. Only the next `follow` asks again, so that several changes cost one search."""
        self._step_owed = False
        self._spent_ms = 0.0
        self._drop_plans()

    def think_again(self) -> None:
        """Have the next `follow` ask again, unless a move is already being played."""
        if not (self.in_turbo or self._animator) and self._taps is None:
            self._drop_plans()

    def follow(self) -> None:
        if self._situation != self._now():
            self._think()
        elif self._has_new_threat():
            self._ask_for_move(self._reconsidered)
        elif self.decision and not self._animator and self._routed_from != self.model.active:
            self._find_route(self.decision)

    def advance(self, ms: float) -> None:
        self.elapsed_ms += ms
        self.follow()
        if self.model.state.is_blocked:  # no search knows how to escape
            self.model.resign(Ending.BLOCK_OUT)
        elif self.in_turbo:
            self._play_backlog()
            self.model.advance(ms, gravity=False)
        elif self.model.rules.rule_set.frames:
            self._play_frames(ms)
        elif self.is_moving:
            self._play_watched(ms)

    # Deciding

    def _apply_change(self) -> None:
        """Start afresh, unless hands are in mid-move: they might not reach any good place from there."""
        if self._taps is None or self.in_turbo:
            self.reset()

    def _now(self) -> tuple[object, ...]:
        state = self.model.state
        return (
            state.well.stack,
            state.pieces,
            state.piece_rng,
            state.hold,
            state.hold_spent,
            self.model.instant_gravity,
            state.is_blocked,
            state.ending,
        )

    def _drop_plans(self) -> None:
        self._client.cancel()
        self.decision = None
        self.move = None
        self.route = ()
        self._situation = ()
        self._animator = None
        self._taps = None
        self._backlog.clear()
        self._awaiting_steps = False

    def _think(self) -> None:
        self._drop_plans()
        self._situation = self._now()
        if not self.wanted or self.model.ending or self.model.state.is_blocked:
            return
        if self.in_turbo:
            request = PlayAheadRequest(self.model)
            request.game.clocked = True  # as the model is from its first tick
            self._ask_for_steps(request)
        elif self._awaits_clear():
            self._situation = ()  # so that the next `follow` tries again
        else:
            self._ask_for_move(self._decided)

    def _awaits_clear(self) -> bool:
        if self.clears is None:
            return False
        self.clears.follow(self.model)
        return self.clears.plan_is_pending

    def _move_from(self, decision: Decision) -> Candidate | None:
        clearing = self.clears.move_among(decision.candidates) if self.clears else None
        return clearing or self.choose(decision)

    def _ask_for_move(self, on_decision: Callable[[Decision], None]) -> None:
        self._known_incoming = self.model.incoming
        self._client.ask(self.config, MoveRequest(self._seen()), on_decision)

    def _seen(self) -> Snapshot:
        """A hint needs no time to react: it names one lock at once, which a single move reaches."""
        seen = self.model.snapshot()
        return seen if self.steering else seen._replace(hands=seen.hands._replace(reaction=0))

    def _has_new_threat(self) -> bool:
        """Whether enough new garbage is pending to think again. A bot is never told of it."""
        if not (self.decision and self.decision.final) or self.config.bot:
            return False
        return self.model.incoming - self._known_incoming >= _ROWS_THAT_MATTER

    def _decided(self, decision: Decision) -> None:
        if self._situation != self._now():
            self._think()
            return
        self.decision = decision
        self.move = self._move_from(decision)
        self._find_route(decision)
        self.on_advice.emit()

    def _reconsidered(self, decision: Decision) -> None:
        """Change to the new move if the piece can still get there, in the time that it has left."""
        held_since = decision.snapshot.hold_spent != self.model.hold_spent
        if not decision.final or held_since or self._situation != self._now():
            return
        move = self._move_from(decision)
        if move and (route := self._route_to(move)):
            self.decision = decision
            self.move = move
            self.route = route
            if self._animator:
                self._animator = MoveAnimator(self.model, move.step, route, self._animator.left_ms)
            self.on_advice.emit()

    def _route_to(self, move: Candidate) -> Route:
        seen = self._seen()
        if seen.rules.rule_set.frames and move.placement.bits not in _bits_in_reach(seen):
            return ()
        if _still_plays(seen, move.keys, move.step):
            return move.keys
        return Navigator(seen).keys(move.step) or ()

    def _find_route(self, decision: Decision) -> None:
        """Think again if the move has gone out of reach."""
        self._routed_from = self.model.active
        if not self.move or (self.steering and self.model.rules.rule_set.frames):  # its taps are its route
            return
        self.route = self._route_to(self.move)
        if not self.route and decision.snapshot.active != self.model.active:
            self._think()

    # Playing

    def _play_watched(self, ms: float) -> None:
        model = self.model
        pieces = model.pieces
        decision = self.decision
        if not (decision and decision.final):
            self._fall_without_locking(ms)
        elif self.move:
            self._animate(self.move.step, ms)
        else:
            model.drop_down()  # nothing fits
        self._spent_ms += ms
        if model.pieces != pieces:
            self._step_owed = False
            # What the last tick overran comes off the next piece, so that the pace is kept on average.
            self._spent_ms = min(max(0.0, self._spent_ms - self._period_ms), ms)

    @property
    def _period_ms(self) -> float:
        return _STEP_MS if self.speed == STEP else 1000 / self.speed

    def _fall_without_locking(self, ms: float) -> None:
        """While the AI thinks. A user's player has no time limit to keep, so its piece waits at the top."""
        falls = not self.config.strategy.code and self.model.place_after(ms) is not None
        self.model.advance(ms, gravity=falls)

    def _animate(self, step: Step, ms: float) -> None:
        if not self._animator:
            duration_ms = max(self._period_ms - self._spent_ms, _LEAST_SHOWN_SHARE * self._period_ms)
            self._animator = MoveAnimator(self.model, step, self.route, duration_ms)
        animator = self._animator
        animator.advance(ms)
        self.route = tuple(animator.keys)
        if self.route:
            self._situation = self._now()  # its own hold is no news

    def _play_frames(self, ms: float) -> None:
        model = self.model
        pieces = model.pieces
        rate = self.speed / REAL_TIME
        if self.speed == STEP:  # once the taps are done, the piece need not dawdle
            is_done = self._taps == {} and not model.state.hands.reaction
            rate = model.rules.speed(model.lines).frames if is_done else 1
        model.play_frames(ms * rate, self._read_buttons, always_falls=True)
        if model.pieces != pieces:
            self._step_owed = False

    def _read_buttons(self) -> Buttons | None:
        """The next frame's taps. None keeps the game waiting."""
        timers = self.model.timers
        if timers.idle:
            return NO_BUTTONS
        if not (self.is_moving and self.decision and self.decision.final) or self._situation != self._now():
            return None
        if self._taps is None:  # no frame of this piece has passed since the decision's snapshot
            taps = self.move.taps.taps if self.move and self.move.taps else ()
            self._taps = {timers.age + tap.frame: frozenset(tap.keys) for tap in taps}
            timers.first_wait = 0  # as a press of Down would
        keys = self._taps.pop(timers.age, frozenset())
        return Buttons(keys, keys)

    def _ask_for_steps(self, request: PlayAheadRequest | PlayMoreRequest) -> None:
        self._awaiting_steps = True
        self._client.ask(self.config, request, self._add_to_backlog)

    def _add_to_backlog(self, steps: list[Step]) -> None:
        self._backlog.extend(steps)
        self._awaiting_steps = False

    def _play_backlog(self) -> None:
        if not self._awaiting_steps and len(self._backlog) < _TURBO_BACKLOG:
            self._ask_for_steps(PlayMoreRequest())
        deadline = time.perf_counter() + _TURBO_SECONDS
        while self._backlog and not self.model.ending and time.perf_counter() < deadline:
            self.model.place(*self._backlog.popleft(), verify=False)
        self._situation = self._now()


def _bits_in_reach(seen: Snapshot) -> set[int]:
    """The cells of each lock that hands still have the time for."""
    return {step.placement.bits for step in legal_steps(seen)}


def _still_plays(seen: Snapshot, route: Route, step: Step) -> bool:
    """Whether the route still leads to the step. Trying it is far cheaper than searching for a new one."""
    at = seen.start(step.hold)
    for key in route:
        if at and key not in (Key.HOLD, Key.HARD_DROP):
            at = movement.steer(seen.stack, at, key, seen.rules, seen.instant_gravity)
    return at is not None and movement.landing(seen.stack, at).locks_like(step.placement)


class MoveAnimator:
    """Presses a route's keys over time. If gravity would spoil the move, the rest come at once."""

    def __init__(self, model: BoardData, step: Step, route: Route, duration_ms: float) -> None:
        """`route` leads to `step` from where the piece is now."""
        self._model = model
        self._step = step
        self.left_ms = duration_ms
        self._until_key = duration_ms * _LOOKING_SHARE
        self.keys = list(route)  # those still to be pressed

    def advance(self, ms: float) -> None:
        model = self._model
        route = self._route_after(ms)
        if route is None:
            self.finish()
            model.advance(ms, gravity=False)
            return
        model.advance(ms)
        self.keys = list(route)
        self.left_ms -= ms
        self._until_key -= ms
        while self.keys and self._until_key <= 0:
            self._until_key = max(0.0, self.left_ms) / max(1, len(self.keys) - 1)
            self._press()

    def finish(self) -> None:
        while self.keys:
            self._press()

    def _route_after(self, ms: float) -> Route | None:
        """The keys that will play the move once gravity has had its turn; None if none will."""
        at = self._model.place_after(ms)
        if at is None:
            return None
        keys = tuple(self.keys)
        if at == self._model.active:
            return keys
        seen = self._model.snapshot()._replace(active=at, clocked=True)
        return keys if _still_plays(seen, keys, self._step) else Navigator(seen).keys(self._step)

    def _press(self) -> None:
        key = self.keys.pop(0)
        if key == Key.HOLD:
            self._step = self._step._replace(hold=False)
        self._model.press(key)
