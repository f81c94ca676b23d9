"""The AI before the kernels are ready, and without them. Nothing here compiles."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from helpers import PATIENCE_MS, PATIENCE_SECONDS, ROOT, is_running, play
from PyQt5.QtCore import QObject

from tetris_game import TetrisGame
from tetris_kernels.feature_table import SLOTS
from tetris_kernels.host import edits
from tetris_lab.coach.judging import ReviewRequest
from tetris_lab.coach.review import Review
from tetris_lab.replay import Recorder
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.requests import MoveRequest, PlayAheadRequest, PlayMoreRequest
from tetris_play.agents.sandbox import SandboxedAgent
from tetris_ui.jobs.kernel_loader import KernelLoader, Phase
from tetris_ui.jobs.worker import JobClient

# It reports once the AI has locked a piece. With an empty cache, the compiler is one that never finishes.
FIRST_PIECE = """
import json, sys
from subprocess import PIPE, Popen
from dataclasses import replace
from PyQt5.QtCore import QTimer
from tetris_kernels.host import warm_up
if "no-numba" in sys.argv:
    sys.modules["numba"] = None
warm_up.start_child = lambda *_, **__: Popen([sys.executable, "-c", "input()"], stdin=PIPE)

from tetris_game import TetrisGame
from tetris_ui.app import application

qt = application.make_application()
window = TetrisGame("classic", 1)
context = window.context
context.change_settings(player=replace(context.settings.player, compiled="plain" not in sys.argv))
window.show()
window.ai_toggle.click()

def look():
    settled = context.kernel_loader.phase.name != "LOADING"
    if (window.model.pieces and settled) or context.notice.message.text():
        print(json.dumps({
            "pieces": window.model.pieces,
            "notice": context.notice.message.text(),
            "numba": bool(sys.modules.get("numba") or sys.modules.get("tetris_kernels.jit")),
            "phase": context.kernel_loader.phase.name,
            "note": context.kernel_loader.note_for(context.settings.player),
        }))
        timer.stop()
        window.close()
        qt.quit()

timer = QTimer(timeout=look)
timer.start(20)
qt.exec_()
"""


@pytest.mark.parametrize(
    ("case", "phase", "reason"),
    [
        ("cold", "COMPILING", "while the fast one is compiled"),
        ("plain", "UNWANTED", "of tetris_ai.py is playing"),
        ("no-numba", "UNAVAILABLE", "numba is not installed"),
    ],
)
def test_the_ai_button_works_with_no_kernel_and_no_numba_in_the_window(case, phase, reason, tmp_path):
    environment = os.environ | {"TETRIS_AI_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-c", FIRST_PIECE, case]
    seen = json.loads(subprocess.check_output(command, cwd=ROOT, env=environment, timeout=PATIENCE_SECONDS))
    assert seen["notice"] == ""
    assert not seen["numba"]
    assert seen["phase"] == phase
    assert seen["pieces"] > 0
    assert reason in seen["note"]
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_window_gets_the_kernels_ready_unasked(user, qtbot):
    qtbot.addWidget(window := TetrisGame())
    user.wait(lambda: window.context.kernel_loader.ready)


class Asker(QObject):
    """A client whose kernels stay in the compiler until the test lets them out."""

    def __init__(self, qtbot):
        super().__init__()
        self.qtbot = qtbot
        self.loader = KernelLoader(self)
        self.loader.phase = Phase.COMPILING
        self.loader.prepare(make_player("dt10"))
        self.client = JobClient(self, self.loader)
        self.failures = []
        self.client.failed.connect(self.failures.append)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def ask(self, config, request):
        answers = []
        self.client.ask(config, request, answers.append)
        self.wait(lambda: self.failures or (answers and getattr(answers[-1], "final", True)))
        assert not self.failures
        return answers[-1]

    def finish_compiling(self):
        self.loader._load_next()
        self.wait(lambda: self.loader.ready)


@pytest.fixture
def asker(qtbot):
    asker = Asker(qtbot)
    yield asker
    asker.client.close()
    asker.loader.close()


def short_replay():
    model = BoardData(seed=1)
    recorder = Recorder(model)
    play(model, 3)
    return recorder.replay()


def test_the_kernels_take_over_from_the_stand_in_whose_process_then_ends(asker):
    config = make_player("neural", 3, budget_ms=60_000)
    request = MoveRequest(BoardData(seed=1).snapshot())
    decision = asker.ask(config, request)
    child = asker.client.worker.agent.pid
    assert decision.depth == 2
    assert "risk" not in decision.best.features
    assert "cannot measure Risk, so Textbook (dellacherie) plays" in asker.loader.note_for(config)
    assert "depth 2, and cannot reach 4" in asker.loader.note_for(make_player("dt10", 4))

    asker.finish_compiling()
    asker.wait(lambda: not is_running(child))
    decision = asker.ask(config, request)
    assert decision.depth == 3
    assert "risk" in decision.best.features
    assert asker.loader.note_for(config) == ""


def test_turbo_goes_on_across_the_takeover_with_the_same_game(asker):
    config = make_player("dt10", 1)
    model = BoardData(seed=4)
    steps = asker.ask(config, PlayAheadRequest(model))
    steps += asker.ask(config, PlayMoreRequest())
    asker.finish_compiling()
    while len(steps) < 20:
        steps += asker.ask(config, PlayMoreRequest())
    for step in steps:
        model.place(*step)
    assert model.stack == play(BoardData(seed=4), len(steps)).stack


def test_a_review_waits_for_the_kernels(asker):
    answers = []
    asker.client.ask(make_player("neural", 1), ReviewRequest(short_replay()), answers.append)
    assert asker.client.worker.agent is None
    asker.finish_compiling()
    asker.wait(lambda: answers and isinstance(answers[-1], Review))
    assert answers[-1].judge == "neural at depth 1"
    assert len(answers[-1].verdicts) == 3


def test_what_the_plain_search_cannot_do_fails_with_the_reason(asker):
    config = replace(make_player("neural", 1), compiled=False)
    asker.client.ask(config, ReviewRequest(short_replay()), pytest.fail)
    asker.wait(lambda: asker.failures)
    assert "cannot run the network of neural" in asker.failures[0]


def test_without_numba_a_review_fails_with_the_reason(qtbot, monkeypatch):
    replay = short_replay()
    monkeypatch.setitem(sys.modules, "numba", None)
    parent = QObject()
    client = JobClient(parent, KernelLoader(parent))
    with qtbot.waitSignal(client.failed, timeout=PATIENCE_MS) as failure:
        client.ask(make_player("neural"), ReviewRequest(replay), pytest.fail)
    client.close()
    assert "numba, which is not installed" in failure.args[0]


def test_a_feature_with_no_compiled_twin_plays_by_the_plain_search(asker, monkeypatch):
    asker.finish_compiling()
    monkeypatch.setattr(edits, "SLOTS", SLOTS.keys() - {"holes"})
    config = make_player({"holes": -1}, 1)
    decision = asker.ask(config, MoveRequest(BoardData(seed=1).snapshot()))
    assert isinstance(asker.client.worker.agent, SandboxedAgent)
    assert list(decision.best.features) == ["holes"]
    assert "the fast one cannot measure Holes" in asker.loader.note_for(config)
