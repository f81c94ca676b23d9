"""Gets the kernels ready without disturbing a game, and says who plays meanwhile.

UNWANTED: nobody has asked for them. LOADING: a thread loads them from the cache. COMPILING: it found the
cache cold, and waits for child processes to fill it. READY. UNAVAILABLE: numba is missing, or loading failed.

Rules with another width or other kicks have kernels of their own, which go through the same phases when they
are first asked for. Those that are loaded play on meanwhile. Rules of None stand for the standard ones.
"""

import atexit
import gc
import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto

from PyQt5.QtCore import QObject, QThread, pyqtSignal

from tetris_core.errors import TetrisError
from tetris_core.explain.names import listed
from tetris_core.rules import Rules
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_core.search import plain_search_lacks
from tetris_core.strategy.features import describe
from tetris_core.translation import join_sentences, tr
from tetris_kernels.availability import KernelsMissingError, require_kernels
from tetris_kernels.host.edits import uncompiled_features
from tetris_kernels.host.warm_up import PLAYING_MODULES, compile_kernels
from tetris_kernels.specialization import STANDARD, Specialization, import_specialized, specialization_for
from tetris_play.agents.config import AgentConfig, uses_kernels
from tetris_play.agents.sandbox import SandboxedAgent
from tetris_play.agents.stand_in import compiled_only, note_on_edits, stand_in_for
from tetris_play.agents.titles import strategy_title

log = logging.getLogger(__name__)
STACK_BYTES = 16 << 20  # macOS gives a thread 512 KB, too little for the compiler


class Phase(Enum):
    UNWANTED = auto()
    COMPILING = auto()
    LOADING = auto()
    READY = auto()
    UNAVAILABLE = auto()


class _LoadingThread(QThread):
    """Has the kernels compiled, and loads them. A short switch interval keeps the window responsive."""

    progressed = pyqtSignal(int, int)  # the kernels that are compiled, of how many
    specialization = STANDARD
    trouble = ""

    def run(self) -> None:
        try:
            with suppress(TetrisError):  # if the children fail, loading compiles here, and says what is wrong
                compile_kernels(
                    self.progressed.emit, PLAYING_MODULES, self.specialization, self.isInterruptionRequested
                )
            if not self.isInterruptionRequested():
                self._load()
        except Exception as error:
            log.exception("the kernels could not be loaded")
            self.trouble = tr(
                "the compiled kernels could not be loaded ({error})", error=f"{type(error).__name__}: {error}"
            )

    def _load(self) -> None:
        gc.disable()  # a full collection of the compiler's objects would cost several frames
        try:
            from tetris_kernels.jit.units import prepare

            for module in ("compiled_search", "kernel_game"):
                import_specialized(self.specialization, f"tetris_kernels.host.{module}")
            prepare()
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
        self._found_cache_cold = False  # for any of those that are due
        self._closed = False
        self._spare_config: AgentConfig | None = None  # None once a client has needed a process
        self._spare: SandboxedAgent | None = None
        self._thread = _LoadingThread()
        self._thread.setStackSize(STACK_BYTES)
        self._thread.progressed.connect(self._compiling)
        self._thread.finished.connect(self._loaded)
        atexit.register(self.close)  # a QThread that is destroyed while it runs aborts the process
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

    def is_awaited(self, config: AgentConfig, rules: Rules | None = None) -> bool:
        """Whether it is to wait for kernels that only need loading. A stand-in could ruin an NES game."""
        is_due = self.will_play(config) and not self.plays(config, rules)
        return config.strategy.forecasts and is_due and not self._found_cache_cold

    def player_for(self, config: AgentConfig, rules: Rules | None = None) -> AgentConfig:
        """Who really plays, if this configuration is asked now."""
        config = suited_to_rules(config, rules)
        is_itself = config.bot or self.plays(config, rules) or self.is_awaited(config, rules)
        return config if is_itself else stand_in_for(config)

    def prepare(self, config: AgentConfig, rules: Rules | None = None) -> None:
        """Start on the kernels, if this configuration uses them. It may be called at any time."""
        wanted = _specialization(rules)
        if self._closed or wanted in (*self._ready_ones, *self._due) or not self.will_play(config):
            return
        if wanted.width != STANDARD_WIDTH:  # stepping through the widths must not compile each in turn
            self._due[1:] = [each for each in self._due[1:] if each.width == STANDARD_WIDTH]
        self._due.append(wanted)
        if self.phase in (Phase.UNWANTED, Phase.READY):
            self._spare_config = config
            self._load_next()

    def take_spare(self) -> SandboxedAgent | None:
        """A process for the plain search that was started ahead of need. The taker must close it."""
        spare = self._spare
        self._spare = None
        self._spare_config = None
        return spare

    def note_for(self, config: AgentConfig, rules: Rules | None = None) -> str:
        """Which search plays and why, and how that differs from what was chosen. "" for the usual one."""
        suited = suited_to_rules(config, rules)
        notes = []
        if _specialization(rules).width != STANDARD_WIDTH:
            notes.append(tr("Networks, the risk meter and the perfect-clear finder need 10 columns."))
        elif suited is not config:
            notes.append(tr("{strategy} plays only under the NES rules.", strategy=config.strategy.name))
        if suited is not config:
            notes.append(tr("So {player} plays.", player=suited.shown_name))
        return join_sentences([*notes, self._note_on_search(suited, rules)])

    def compiled_percent(self, rules: Rules) -> int | None:
        """How far the kernels for these rules are, while they wait for a compiler. Otherwise None."""
        wanted = _specialization(rules)
        if not (self._found_cache_cold and wanted in self._due):
            return None
        return self._percent if wanted == self._due[0] else 0

    def _note_on_search(self, config: AgentConfig, rules: Rules | None) -> str:
        unasked = self.will_play(config) and self.phase in (Phase.UNWANTED, Phase.READY)
        if not config.has_depth or unasked or self.plays(config, rules):
            return note_on_edits(config)
        if self.is_awaited(config, rules):
            return tr("The AI waits for its search to load.")
        edited = note_on_edits(stand_in_for(config))
        if edited and not uses_kernels(config):
            return join_sentences((edited, _difference(config)))
        return join_sentences((self._why_plain(config), _difference(config), edited))

    def close(self) -> None:
        self._closed = True
        atexit.unregister(self.close)
        self._thread.requestInterruption()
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

    def _compiling(self, done: int, total: int) -> None:
        if self._spare_config and not (self._spare or self._closed):
            self._spare = SandboxedAgent(self._spare_config)
        self._percent = 100 * done // total
        self._found_cache_cold |= done < total
        self._enter(Phase.COMPILING if done < total else Phase.LOADING)

    def _load_next(self) -> None:
        self._percent = 0
        self._thread.specialization = self._due[0]
        self._thread.start()
        self._enter(Phase.LOADING)

    def _loaded(self) -> None:
        self._thread.wait()
        if self._closed:
            return
        self.trouble = self._thread.trouble
        self._end_spare()
        self._ready_ones.add(self._due.pop(0))
        if self._due and not self.trouble:
            self._load_next()
        else:
            self._found_cache_cold = False
            self._enter(Phase.UNAVAILABLE if self.trouble else Phase.READY)
        self.settled.emit()

    def _end_spare(self) -> None:
        if spare := self.take_spare():
            spare.close()


def _specialization(rules: Rules | None) -> Specialization:
    return specialization_for(rules) if rules else STANDARD


def suited_to_rules(config: AgentConfig, rules: Rules | None) -> AgentConfig:
    """The configuration itself, or a weighted strategy in the place of a network that cannot play here."""
    has_network = any(map(compiled_only, config.strategy.weights))
    lacks_frames = config.strategy.forecasts and rules is not None and not rules.rule_set.frames
    lacks_width = has_network and _specialization(rules).width != STANDARD_WIDTH
    if not (lacks_frames or (lacks_width and not config.bot)):
        return config
    return replace(stand_in_for(config), compiled=config.compiled)


def _difference(config: AgentConfig) -> str:
    """Says how the plain search falls short of the configuration. Empty if it does not."""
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
