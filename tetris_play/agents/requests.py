"""What an agent can be asked. They are frozen values, and making one loads no kernels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tetris_core.candidate import Candidate
from tetris_core.decision import Decision
from tetris_core.errors import TetrisError, warnings_to
from tetris_core.explain.outlook import look_past
from tetris_core.explain.wording import Reason
from tetris_core.game.movement import Step
from tetris_core.game.snapshot import Snapshot
from tetris_core.plugins import find_plugins
from tetris_core.rules import Rules
from tetris_core.rules.pieces import Piece
from tetris_core.strategy.own_features import Plugin
from tetris_model import BoardData
from tetris_play.agents.agent import Request
from tetris_play.agents.search import SearchAgent


@dataclass(frozen=True)
class MoveRequest(Request[Decision]):
    """Answered by ever better decisions, of which the last is final."""

    snapshot: Snapshot
    timed: bool = True  # whether the configuration's `budget_ms` limits a deep search

    @property
    def game_rules(self) -> Rules:
        return self.snapshot.rules

    def answer(self, searcher: SearchAgent) -> Iterator[Decision]:
        return (decision.detached() for decision in searcher.decisions(self.snapshot, self.timed))


@dataclass(frozen=True)
class ReasonRequest(Request[Reason]):
    """Answered by the same reason, with the network's look past its two plans if it `lacks_outlooks`."""

    needs_kernels = True

    reason: Reason

    @property
    def game_rules(self) -> Rules:
        return self.reason.ends[0].rules

    def answer(self, searcher: SearchAgent) -> Iterator[Reason]:
        reason = self.reason
        if reason.lacks_outlooks:
            rank_moves = searcher.ai.greedy_search()
            reason = replace(reason, outlooks=tuple(look_past(end, rank_moves) for end in reason.ends))
        yield reason


@dataclass(frozen=True)
class PlayAheadRequest(Request[list[Step]]):
    """Begin a copy of this game and play its first moves, unexplained. None are left if the list is empty."""

    game: BoardData

    def __post_init__(self) -> None:
        object.__setattr__(self, "game", self.game.copy())  # the asker's game goes on meanwhile

    @property
    def game_rules(self) -> Rules:
        return self.game.rules

    def answer(self, searcher: SearchAgent) -> Iterator[list[Step]]:
        searcher.begin(self.game)
        yield searcher.play_more()


@dataclass(frozen=True)
class PlayMoreRequest(Request[list[Step]]):
    """The next moves of the game that a PlayAheadRequest began."""

    def answer(self, searcher: SearchAgent) -> Iterator[list[Step]]:
        yield searcher.play_more()


class Replies(NamedTuple):
    """The next level of a decision's tree. Each list has the best first."""

    in_view: list[Candidate]
    guessed: dict[Piece, list[Candidate]]  # for each piece that can come, if the score is their mean


@dataclass(frozen=True)
class RepliesRequest(Request[Replies]):
    candidate: Candidate

    @property
    def game_rules(self) -> Rules:
        return self.candidate.position.rules

    def answer(self, searcher: SearchAgent) -> Iterator[Replies]:
        ai = searcher.ai
        guessed = {piece: ai.replies(self.candidate, piece) for piece in self.candidate.averaged_pieces}
        yield Replies(ai.replies(self.candidate), guessed)


class LoadedPlugins(NamedTuple):
    plugins: list[Plugin]
    notes: list[str]  # one for each feature that the kernels must call as slow Python


@dataclass(frozen=True)
class LoadPluginRequest(Request[LoadedPlugins]):
    """Run a user's file, and find its features."""

    path: str

    @property
    def users_file(self) -> str:
        return self.path

    def answer(self, searcher: SearchAgent) -> Iterator[LoadedPlugins]:
        plugins = find_plugins(self.path)
        notes = []
        if searcher.config.compiled:
            from tetris_kernels.host.plugin_host import code_of

            notes = [note for plugin in plugins if (note := code_of(plugin).note)]
        yield LoadedPlugins(plugins, notes)


class CallOutcome(NamedTuple):
    value: Any
    warnings: list[str]
    error: str = ""  # in the place of a value


@dataclass(frozen=True)
class CallRequest(Request[Any]):
    """Calls a function that needs no AI. Answered by the share done, again and again, and a CallOutcome.

    The function returns its result, or yields the shares and then its result. It must be picklable.
    """

    work: Callable[[], object]

    def answer(self, searcher: SearchAgent) -> Iterator[float | CallOutcome]:
        return self.steps()

    def steps(self) -> Iterator[float | CallOutcome]:
        warnings: list[str] = []
        try:
            with warnings_to(warnings.append):
                value = self.work()
                steps = value if isinstance(value, Iterator) else ()
                for value in steps:
                    if isinstance(value, float):
                        yield value
        except TetrisError as error:
            yield CallOutcome(None, warnings, str(error))
        else:
            yield CallOutcome(value, warnings)
