"""Gets the kernels ready without disturbing a game, and says who plays meanwhile.

UNWANTED: nobody has asked for them. LOADING: a thread loads them from the cache. COMPILING: it found the
cache cold, so a child process fills it, and then LOADING starts again. READY. UNAVAILABLE: numba is missing,
or loading failed.

Rules with another width or other kicks have kernels of their own, which go through the same phases when they
are first asked for. Those that are loaded play on meanwhile. Rules of None stand for the standard ones.
"""

import atexit
import gc
import logging
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum, auto

from PyQt5.QtCore import QObject, QProcess, QThread, pyqtSignal

from tetris_core.explain.names import listed
from tetris_core.rules import Rules
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.search import plain_search_lacks
from tetris_core.strategy.features import describe
from tetris_core.translation import join_sentences, tr
from tetris_kernels.availability import KernelsMissingError, require_kernels
from tetris_kernels.host.edits import uncompiled_features
from tetris_kernels.host.warm_up import is_warm
from tetris_kernels.specialization import (
    STANDARD,
    Specialization,
    import_specialized,
    specialization_for,
    to_argument,
)
from tetris_play.agents.config import AgentConfig, uses_kernels
from tetris_play.agents.sandbox import SandboxedAgent
from tetris_play.agents.stand_in import compiled_only, note_on_edits, stand_in_for
from tetris_play.agents.titles import strategy_title
from tetris_ui.common import subprocesses

log = logging.getLogger(__name__)
STACK_BYTES = 16 << 20  # macOS gives a thread 512 KB, too little for the compiler


class Phase(Enum):
    UNWANTED = auto()
    COMPILING = auto()
    LOADING = auto()
    READY = auto()
    UNAVAILABLE = auto()


def _load_kernels(specialization: Specialization) -> None:
    from tetris_kernels.jit.decorators import prepare

    for module in ("compiled_search", "kernel_game"):
        import_specialized(specialization, f"tetris_kernels.host.{module}")
    prepare()


class _LoadingThread(QThread):
    """Loading is Python. The window gets the GIL back within the application's short switch interval."""

    def __init__(self) -> None:
        super().__init__()
        self.specialization = STANDARD
        self.may_compile = False
        self.found_cold = False
        self.trouble = ""
        self.setStackSize(STACK_BYTES)

    def run(self) -> None:
        gc.disable()  # a full collection of the compiler's objects would cost several frames
        try:
            self.found_cold = not (self.may_compile or is_warm(specialization=self.specialization))
            if not self.found_cold:
                _load_kernels(self.specialization)
        except Exception as error:
            log.exception("the kernels could not be loaded")
            self.trouble = tr(
                "the compiled kernels could not be loaded ({error})", error=f"{type(error).__name__}: {error}"
            )
        finally:
            gc.freeze()
            gc.enable()


class KernelLoader(QObject):
    changed = pyqtSignal()  # `note_for` may now say something else
    settled = pyqtSignal()  # some have been loaded, or have turned out to be UNAVAILABLE

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.phase = Phase.UNWANTED
        self.trouble = ""  # why they are UNAVAILABLE
        self._ready_ones: set[Specialization] = set()
        self._due: list[Specialization] = []  # the first is being compiled or loaded
        self._percent = 0
        self._closed = False
        self._spare_config: AgentConfig | None = None  # None once a client has needed a process
        self._spare: SandboxedAgent | None = None
        self._thread = _LoadingThread()
        self._thread.finished.connect(self._loaded)
        self._compiler = QProcess(self)
        self._compiler.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        self._compiler.readyReadStandardOutput.connect(self._read_progress)
        # If the child failed, loading compiles here instead, and says what is wrong.
        self._compiler.finished.connect(self._compiled)
        self._compiler.errorOccurred.connect(self._compiled)
        try:
            require_kernels()
        except KernelsMissingError as error:
            self.phase = Phase.UNAVAILABLE
            self.trouble = str(error)

    @property
    def ready(self) -> bool:
        return self.phase == Phase.READY

    def will_play(self, config: AgentConfig) -> bool:
        """Whether the kernels play this configuration, now or when they are ready."""
        return self.phase != Phase.UNAVAILABLE and uses_kernels(config)

    def plays(self, config: AgentConfig, rules: Rules | None = None) -> bool:
        return self.will_play(config) and _specialization(rules) in self._ready_ones

    def player_for(self, config: AgentConfig, rules: Rules | None = None) -> AgentConfig:
        """Who really plays, if this configuration is asked now."""
        config = suited_to_width(config, rules)
        return config if config.bot or self.plays(config, rules) else stand_in_for(config)

    def prepare(self, config: AgentConfig, rules: Rules | None = None) -> None:
        """Start on the kernels, if this configuration uses them. It may be called at any time."""
        wanted = _specialization(rules)
        if self._closed or wanted in (*self._ready_ones, *self._due) or not self.will_play(config):
            return
        self._due.append(wanted)
        if self.phase in (Phase.UNWANTED, Phase.READY):
            self._spare_config = config
            self._load(may_compile=False)

    def take_spare(self) -> SandboxedAgent | None:
        """A process for the plain search that was started ahead of need. The taker must close it."""
        spare = self._spare
        self._spare = None
        self._spare_config = None
        return spare

    def note_for(self, config: AgentConfig, rules: Rules | None = None) -> str:
        """Which search plays and why, and how that differs from what was chosen. "" for the usual one."""
        suited = suited_to_width(config, rules)
        notes = [width_note(rules), self._search_note(suited, rules)]
        if suited is not config:
            notes.insert(1, tr("So {player} plays.", player=suited.shown_name))
        return join_sentences(notes)

    def _search_note(self, config: AgentConfig, rules: Rules | None) -> str:
        unasked = self.will_play(config) and self.phase in (Phase.UNWANTED, Phase.READY)
        if config.bot or unasked or self.plays(config, rules):
            return note_on_edits(config)
        edited = note_on_edits(stand_in_for(config))
        if edited and not uses_kernels(config):
            return join_sentences((edited, _difference(config)))
        return join_sentences((self._why_plain(config), _difference(config), edited))

    def close(self) -> None:
        self._closed = True
        subprocesses.end(self._compiler)
        self._end_spare()
        self._thread.wait()

    def _why_plain(self, config: AgentConfig) -> str:
        if not config.compiled:
            return tr("The plain search of tetris_ai.py is playing.")
        if self._thread.trouble:
            return tr("The plain search is playing, because {reason}.", reason=self.trouble)
        if self.trouble:
            return tr("The plain search is playing, because numba is not installed.")
        if names := uncompiled_features(config.strategy):
            return tr(
                "The plain search is playing, because the fast one cannot measure {features}.",
                features=_labels(names),
            )
        if self.phase == Phase.COMPILING:
            return tr(
                "The plain search plays while the fast one is compiled, once for these rules ({percent}%).",
                percent=self._percent,
            )
        return tr("The plain search plays while the fast one is loaded.")

    def _enter(self, phase: Phase) -> None:
        self.phase = phase
        self.changed.emit()

    def _read_progress(self) -> None:
        while self._compiler.canReadLine():
            match bytes(self._compiler.readLine()).split():
                case [done, total] if done.isdigit() and total.isdigit():
                    self._percent = 100 * int(done) // max(1, int(total))
        self.changed.emit()

    def _compile(self) -> None:
        if self._spare_config:
            self._spare = SandboxedAgent(self._spare_config)
        self._percent = 0
        self._enter(Phase.COMPILING)
        subprocesses.start_module(self._compiler, "tetris_kernels.host.warm_up", [to_argument(self._due[0])])

    def _compiled(self) -> None:
        if self.phase == Phase.COMPILING:
            self._load(may_compile=True)

    def _load(self, may_compile: bool) -> None:
        atexit.register(self._thread.wait)  # a QThread that is destroyed while it runs aborts the process
        self._thread.specialization = self._due[0]
        self._thread.may_compile = may_compile
        self._thread.start()
        self._enter(Phase.LOADING)

    def _loaded(self) -> None:
        self._thread.wait()
        atexit.unregister(self._thread.wait)
        if self._closed:
            return
        if self._thread.found_cold:
            self._compile()
            return
        self.trouble = self._thread.trouble
        self._end_spare()
        self._ready_ones.add(self._due.pop(0))
        if self._due and not self.trouble:
            self._load(may_compile=False)
        else:
            self._enter(Phase.UNAVAILABLE if self.trouble else Phase.READY)
        self.settled.emit()

    def _end_spare(self) -> None:
        if spare := self.take_spare():
            spare.close()


def _specialization(rules: Rules | None) -> Specialization:
    return specialization_for(rules) if rules else STANDARD


def width_note(rules: Rules | None) -> str:
    """Says what cannot be had at this width. Empty for a well of 10 columns."""
    if rules is None or rules.width == STANDARD_WIDTH:
        return ""
    return tr("Networks, the risk meter and the perfect-clear finder need 10 columns.")


def suited_to_width(config: AgentConfig, rules: Rules | None) -> AgentConfig:
    """The configuration itself, or a weighted strategy in the place of a network that cannot play here."""
    has_network = any(map(compiled_only, config.strategy.weights))
    if rules is None or rules.width == STANDARD_WIDTH or config.bot or not has_network:
        return config
    return replace(stand_in_for(config), compiled=config.compiled)


def _difference(config: AgentConfig) -> str:
    if not plain_search_lacks(config.search_settings):
        return ""
    stand_in = stand_in_for(config)
    if stand_in.strategy is config.strategy:
        return tr(
            "It searches to depth {depth}, and cannot reach {asked}.",
            depth=stand_in.depth,
            asked=config.depth,
        )
    return tr(
        "It cannot measure {features}, so {strategy} plays at depth {depth} in the place of {asked}.",
        features=_labels(filter(compiled_only, config.strategy.weights)),
        asked=strategy_title(config.strategy.name),
        strategy=strategy_title(stand_in.strategy.name),
        depth=stand_in.depth,
    )


def _labels(features: Iterable[str]) -> str:
    return listed([describe(name).label for name in features])
