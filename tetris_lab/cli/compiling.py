"""The one place where a command waits for the compiler. This module does not load numba."""

from collections.abc import Sequence

from tetris_core.search import plain_search_lacks
from tetris_core.translation import tr
from tetris_kernels.host.warm_up import PLAYING_MODULES, compile_kernels
from tetris_lab.measure.listener import ProgressListener
from tetris_play.agents.config import AgentConfig, uses_kernels
from tetris_play.agents.stand_in import note_on_edits


def ensure_kernels(listener: ProgressListener, modules: Sequence[str] = PLAYING_MODULES) -> None:
    """Compile what the cache lacks for these modules; without numba, refuse."""

    def report(done: int, total: int) -> None:
        if done == 0:
            listener.note(tr("Compiling the kernels. They are kept, so later runs start at once."))
        listener.stage(tr("Compiling the kernels: {done} of {total}", done=done, total=total), done, total)

    compile_kernels(report, modules=modules)


def ensure_search(listener: ProgressListener, player: AgentConfig) -> None:
    """Compile the kernels, unless the plain search is to play and can. Say whether edited code plays."""
    if note := note_on_edits(player):
        listener.note(note)
    if uses_kernels(player) or plain_search_lacks(player.search_settings):
        ensure_kernels(listener)
