"""Runs a player's `choose` behind the interface of a search, and checks what it returns."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tetris_core.candidate import Candidate, Navigator, Term
from tetris_core.commitment import commit
from tetris_core.decision import Choice, Decision
from tetris_core.errors import PluginError, SearchCancelledError
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.player.position import FEATURE_NAMES, Exploration, MoveLister, PlayerMove, PlayerPosition
from tetris_core.search import Commitment, SearchSettings
from tetris_core.strategy.features import PLAYER_SCORE
from tetris_core.strategy.user_code import PlayerCode, describe_failure
from tetris_core.translation import tr
from tetris_core.walk import Walk


class Answer(NamedTuple):
    """What `choose` returned, checked. Moves are named by their places in `position.moves()`."""

    position: PlayerPosition
    exploration: Exploration
    ranking: list[int]  # best first
    scores: Mapping[int, float]  # empty if it only named a move


class PlayerSearch:
    def __init__(self, lister_for: Callable[[Snapshot, bool], MoveLister]) -> None:
        self._lister_for = lister_for
        self._cancelled = threading.Event()

    def commit(self, blind: Snapshot, settings: SearchSettings) -> Commitment | None:
        return commit(blind, settings, self.decide)

    def best_step(self, seen: Snapshot, settings: SearchSettings) -> Step | None:
        return self.choose(seen, settings, None, None).best

    def choose(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Choice:
        position, exploration, ranking, _ = self._ask(seen, settings, None)
        steps = position.listing.steps
        return Choice([steps[index] for index in ranking], exploration.depth, exploration.nodes)

    def decide(self, seen: Snapshot, settings: SearchSettings, only: Step | None = None) -> Decision:
        """A move that has no finite score is no candidate, unless it is the one played or asked for."""
        started = time.perf_counter()
        walk = Walk()
        answer = self._ask(seen, settings, walk)
        seconds = time.perf_counter() - started
        steps = answer.position.listing.steps
        scores = {steps[index]: score for index, score in answer.scores.items()}
        for step, score in scores.items():
            walk.add_result(step, score)
        shown = [steps[index] for index in answer.ranking]
        if shown and math.isfinite(scores.get(shown[0], math.inf)):
            shown = [step for step in shown if math.isfinite(scores[step])]
        else:
            shown = shown[:1]
        navigator = Navigator(seen)
        asked = [_as_listed(only, steps)] if only else shown
        candidates = [_candidate(step, scores.get(step, math.inf), answer, navigator) for step in asked]
        exploration = answer.exploration
        skipped = len(steps) - len(shown)
        return Decision(
            seen, candidates, exploration.depth, exploration.nodes, seconds, skipped=skipped, walk=walk
        )

    def replies(self, candidate: Candidate, seen: Snapshot, settings: SearchSettings) -> list[Candidate]:
        """There are none: what a player looked at below its moves is in the decision's `walk`."""
        return []

    def deepen(
        self, seen: Snapshot, settings: SearchSettings, seconds: float | None, nodes: int | None
    ) -> Iterator[Decision]:
        yield self.decide(seen, settings)

    def cancel(self) -> None:
        self._cancelled.set()

    def resume(self) -> None:
        self._cancelled.clear()

    def _ask(self, seen: Snapshot, settings: SearchSettings, walk: Walk | None) -> Answer:
        code = settings.strategy.code
        assert code is not None
        exploration = Exploration(seen, self._lister_for(seen, settings.straight), self._cancelled, walk)
        position = PlayerPosition(exploration, seen)
        if not position.listing.steps:  # so a player need not allow for having no move
            return Answer(position, exploration, [], {})
        returned = call_player(code, position)
        if isinstance(returned, PlayerMove):
            return Answer(position, exploration, [_index_of(returned, position, code)], {})
        scores = _checked_scores(returned, position, code)
        # A sort keeps the order of equals, even in reverse, and the moves are listed as ties break.
        ranking = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
        return Answer(position, exploration, ranking, scores)


def call_player(code: PlayerCode, position: PlayerPosition) -> object:
    """Whatever goes wrong in the user's code is a PluginError that names its line."""
    choose = code.function
    try:
        returned = choose(position)
        return list(returned) if isinstance(returned, Iterator) else returned
    except SearchCancelledError:
        raise
    except (Exception, SystemExit) as error:
        failure = describe_failure(error, code.path)
        raise PluginError(tr("{player} raised {failure}", player=code.name, failure=failure)) from error


def _index_of(move: object, position: PlayerPosition, code: PlayerCode) -> int:
    if isinstance(move, PlayerMove) and move.features.listing is position.listing:
        return move.features.index
    # The same move may have been listed again, after `dealt`.
    if isinstance(move, PlayerMove) and move.features.listing.depth == 1:
        same_call = move.features.listing.exploration is position.listing.exploration
        if same_call and move.step in position.listing.steps:
            return position.listing.steps.index(move.step)
    raise PluginError(
        tr(
            "{player} chose {move}, which is not one of position.moves()",
            player=code.name,
            move=_shown(move),
        )
    )


def _checked_scores(returned: Any, position: PlayerPosition, code: PlayerCode) -> dict[int, float]:
    count = len(position.listing.steps)
    if isinstance(returned, np.ndarray) and returned.size == count:
        returned = returned.ravel().tolist()
    if isinstance(returned, Mapping) and returned:
        scores = {_index_of(move, position, code): score for move, score in returned.items()}
    elif isinstance(returned, list | tuple) and len(returned) == count:
        scores = dict(enumerate(returned))
    else:
        raise PluginError(
            tr(
                "{player} returned {value}; it must return one of position.moves(), "
                "or a score for each of those {count}",
                player=code.name,
                value=_shown(returned),
                count=count,
            )
        )
    for index, score in scores.items():
        if type(score) is not float or score != score:
            scores[index] = _as_number(score, position.moves()[index], code)
    return scores


def _as_number(score: Any, move: PlayerMove, code: PlayerCode) -> float:
    try:
        if not math.isnan(score):
            return float(score)
    except (TypeError, ValueError, OverflowError):
        pass
    raise PluginError(
        tr(
            "{player} gave {move} the score {value}; a score must be one number",
            player=code.name,
            move=move,
            value=_shown(score),
        )
    )


def _shown(value: object) -> str:
    text = " ".join(repr(value).split())
    return text if len(text) <= 60 else f"{text[:60]}…"


def _as_listed(step: Step, steps: list[Step]) -> Step:
    """The listed move that fills the same cells. A person may reach them in another rotation or spin."""
    same = (each for each in steps if (each.hold, each.placement.bits) == (step.hold, step.placement.bits))
    return next(same, step)


def _candidate(step: Step, score: float, answer: Answer, navigator: Navigator) -> Candidate:
    listing = answer.position.listing
    read = [name for name in FEATURE_NAMES if name in answer.exploration.features_read]
    index = listing.steps.index(step) if step in listing.steps else None
    features = {} if index is None else {name: listing[name][index] for name in read}
    terms = (Term(PLAYER_SCORE, score, 1.0, score),) if math.isfinite(score) else ()
    lines = len(navigator.snapshot.play(step).cleared_rows)
    return Candidate(*step, lines, score if terms else 0.0, features, terms, (), navigator)
