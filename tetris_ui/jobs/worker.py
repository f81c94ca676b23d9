"""The AI's thread, and the window's end of it.

Every request has a number, and only the newest is wanted. The worker skips or abandons any other,
and an answer that was already on its way is dropped on arrival. Until the kernels are ready, the plain
search stands in for them, in a child process; a request that must have the kernels waits, and so does
the NES player, unless they have to be compiled.
"""

import atexit
import logging
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from PyQt5.QtCore import QObject, QThread, pyqtSignal, pyqtSlot

from tetris_core.decision import Decision
from tetris_core.errors import TetrisError
from tetris_core.rules import Rules
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_core.system.processes import all_cores
from tetris_model import BoardData
from tetris_play.agents.agent import Agent, Answer, Request
from tetris_play.agents.config import AgentConfig, make_player
from tetris_play.agents.factory import make_agent, needs_sandbox
from tetris_play.agents.requests import CallRequest, PlayAheadRequest, PlayMoreRequest
from tetris_play.agents.sandbox import SandboxedAgent
from tetris_play.agents.stand_in import stand_in_for
from tetris_ui.jobs.kernel_loader import STACK_BYTES, KernelLoader, suited_to_rules

log = logging.getLogger(__name__)
_MOST_THREADS = 8


class Order(NamedTuple):
    number: int
    config: AgentConfig
    request: Request[Any]


@cache
def bundled_player(name: str) -> AgentConfig:
    """A bundled strategy's player, read once: a network takes up to a tenth of a second."""
    return make_player(name)


@cache
def default_player(compiled: bool) -> AgentConfig:
    """For requests that need no particular AI. Unless it is compiled, it runs in a child process."""
    return make_player(DEFAULT_STRATEGY, compiled=compiled)


def _work_out_in_advance(decision: Decision) -> None:
    """Fill the candidates' cached properties here, to spare the window's thread."""
    if best := decision.best:
        _ = (best.keys, best.finesse, best.taps, [move.moves for move in decision.candidates[:2]])


class JobWorker(QObject):
    answered = pyqtSignal(int, object)
    failed = pyqtSignal(int, str)

    def __init__(self, sharing: int = 1) -> None:
        super().__init__()
        self.wanted = 0  # written by the window's thread
        self.agent: Agent | None = None
        self._threads = max(1, min(_MOST_THREADS, (all_cores() - 1) // sharing))
        self._plain_game: BoardData | None = None  # how far the plain search has played ahead

    @pyqtSlot(object)
    def work(self, order: Order) -> None:
        if order.number != self.wanted:
            return
        try:
            agent = self.agent = self._agent_for(order)
            agent.resume()  # before the check, so that a cancel is never lost between the two
            if order.number == self.wanted:
                for answer in self._think(agent, order.request):
                    if isinstance(answer, Decision):
                        _work_out_in_advance(answer)
                    self.answered.emit(order.number, answer)
        except TetrisError as error:
            self.failed.emit(order.number, str(error))
        except Exception as error:
            log.exception("the AI failed")
            self.failed.emit(order.number, f"{type(error).__name__}: {error}")

    @pyqtSlot(object)
    def replace_agent(self, agent: Agent | None) -> None:
        if self.agent:
            self.agent.close()
        self.agent = agent

    def _agent_for(self, order: Order) -> Agent:
        if order.request.users_file:
            self.replace_agent(None)
            return SandboxedAgent(order.config)
        return make_agent(order.config, self._threads, previous=self.agent)

    def _think(self, agent: Agent, request: Request[Any]) -> Iterator[Any]:
        """Follow the plain search's turbo game, so that the kernels can continue it from any piece."""
        if isinstance(request, PlayMoreRequest) and (game := self._plain_game):
            request = PlayAheadRequest(game)
        self._plain_game = None
        if isinstance(request, PlayAheadRequest) and not agent.config.compiled:
            self._plain_game = request.game.copy()
        for answer in agent.think(request):
            if self._plain_game:
                for step in answer:
                    self._plain_game.place(*step, verify=False)
            yield answer
        if request.users_file:
            self.replace_agent(None)


class JobClient(QObject):
    failed = pyqtSignal(str)
    _ordered = pyqtSignal(object)
    _agent_replaced = pyqtSignal(object)

    def __init__(self, parent: QObject, kernel_loader: KernelLoader, sharing: int = 1) -> None:
        """`sharing` is how many AIs think at once, and so divide the cores."""
        super().__init__(parent)
        self.worker = JobWorker(sharing)
        self._thread = QThread()
        self._kernel_loader = kernel_loader
        self._closed = False
        self._on_answer: Callable[[Any], None] = print
        self._waiting: Order | None = None  # for the kernels
        self._rules: Rules | None = None  # of the latest request's game
        self._stood_in_for: AgentConfig | None = None  # until the kernels can play it
        self._spare: Agent | None = None  # the thread may stop before it has taken this over
        atexit.register(self.close)  # a QThread that is destroyed while it runs aborts the process
        self._thread.setStackSize(STACK_BYTES)
        self.worker.moveToThread(self._thread)
        self._ordered.connect(self.worker.work)
        self._agent_replaced.connect(self.worker.replace_agent)
        self.worker.answered.connect(self._answered)
        self.worker.failed.connect(self._failed)
        kernel_loader.changed.connect(self._route_again)
        kernel_loader.settled.connect(self._kernels_settled)

    def ask(self, config: AgentConfig, request: Request[Answer], on_answer: Callable[[Answer], None]) -> None:
        """Replace any earlier request by this one. `on_answer` gets each answer, in the window's thread."""
        self.cancel()
        if not self._closed:
            self._on_answer = on_answer
            self._thread.start()
            if isinstance(agent := self.worker.agent, SandboxedAgent):
                agent.forget_other_code(config)
            if not isinstance(request, PlayMoreRequest):  # which continues the game of the last
                self._rules = request.game_rules
            if not request.needs_kernels:
                config = suited_to_rules(config, self._rules)
            self._route(Order(self.worker.wanted, config, request))

    def call(self, request: CallRequest, on_answer: Callable[[Any], None]) -> None:
        """As `ask`, for work that needs no AI. It runs in the child process, which a cancel ends."""
        self.ask(default_player(compiled=False), request, on_answer)

    def cancel(self) -> None:
        self.worker.wanted += 1
        self._waiting = None
        if agent := self.worker.agent:
            agent.cancel()

    def close(self) -> None:
        self._closed = True
        atexit.unregister(self.close)
        self.cancel()
        self._thread.quit()
        while not self._thread.wait(20):
            if agent := self.worker.agent:
                agent.close()  # the thread may be waiting for a child process
        self.worker.replace_agent(None)
        if self._spare:
            self._spare.close()

    def _route(self, order: Order) -> None:
        """Send the order to the kernels or to the plain search, or keep it until the kernels are ready."""
        loader = self._kernel_loader
        loader.prepare(order.config, self._rules)
        self._stood_in_for = None
        if loader.plays(order.config, self._rules) or isinstance(order.request, CallRequest):
            self._ordered.emit(order)
        elif loader.is_awaited(order.config, self._rules):
            self._waiting = order
        elif not order.request.needs_kernels:
            config = stand_in_for(order.config)
            if needs_sandbox(config) and not config.strategy.code:  # a player keeps its process
                self._stood_in_for = order.config
            if needs_sandbox(config) and not order.request.users_file and (spare := loader.take_spare()):
                self._spare = spare
                self._agent_replaced.emit(spare)
            self._ordered.emit(order._replace(config=config))
        elif loader.will_play(order.config):
            self._waiting = order
        elif order.config.compiled and loader.trouble:
            self.worker.failed.emit(order.number, loader.trouble)
        else:
            self._ordered.emit(order)  # the plain search answers it, or says why it cannot

    def _kernels_settled(self) -> None:
        if self._stood_in_for and self._kernel_loader.plays(self._stood_in_for, self._rules):
            self._stood_in_for = None
            self._agent_replaced.emit(None)  # its process ends once the move in hand is answered

    def _route_again(self) -> None:
        if order := self._waiting:
            self._waiting = None
            self._route(order)

    def _answered(self, number: int, answer: Any) -> None:
        if number == self.worker.wanted:
            self._on_answer(answer)

    def _failed(self, number: int, message: str) -> None:
        if number == self.worker.wanted:
            self.failed.emit(message)
