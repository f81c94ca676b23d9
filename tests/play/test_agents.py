import os
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from helpers import ROOT, is_running, play, wait_until

from tetris_ai import TetrisAI
from tetris_core.errors import SearchCancelledError, TetrisError
from tetris_core.plugins import load_plugin
from tetris_core.rules import make_rules
from tetris_core.strategy.limits import DEFAULT_STRATEGY
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.factory import make_agent
from tetris_play.agents.outside_bot import BotAgent
from tetris_play.agents.requests import MoveRequest, PlayAheadRequest, PlayMoreRequest
from tetris_play.agents.sandbox import SandboxedAgent
from tetris_play.agents.search import SearchAgent
from tetris_play.agents.stand_in import stand_in_for

ASK_THE_PLAIN_SEARCH = """
from tetris_core.errors import TetrisError
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.factory import make_agent
from tetris_play.agents.requests import MoveRequest

agent = make_agent(make_player("dt10", 1, compiled=False))
try:
    list(agent.think(MoveRequest(BoardData(seed=1).snapshot())))
    print(agent.pid, flush=True)
except TetrisError as error:
    print(error, flush=True)
input()
"""


def position():
    return play(BoardData(seed=2), 6)


def best_step(agent):
    *_, decision = agent.think(MoveRequest(position().snapshot()))
    assert decision.final
    return decision.best.step


def plugin_player(tmp_path, body):
    (tmp_path / "p.py").write_text(f"def mine(board):\n    {body}\n    return 0")
    load_plugin(tmp_path / "p.py")
    return make_player({"mine": -1}, 1, compiled=False)


@pytest.mark.parametrize(("compiled", "kind"), [(True, SearchAgent), (False, SandboxedAgent)])
def test_an_agent_is_used_again_when_weights_change_and_plays_by_the_new_ones(compiled, kind):
    steps = set()
    with closing(make_agent(make_player("dt10", 1, compiled=compiled))) as agent:
        for weights in ({"holes": -1}, {"holes": 1}):
            assert make_agent(make_player(weights, 1, compiled=compiled), previous=agent) is agent
            steps.add(best_step(agent))
            assert best_step(agent) == TetrisAI(position(), weights, 1).decide().best.step
    assert (type(agent), len(steps)) == (kind, 2)


def test_another_kind_of_agent_ends_the_one_before():
    plain = make_agent(make_player("dt10", compiled=False))
    assert type(make_agent(make_player("dt10", bot=("some-bot",)), previous=plain)) is BotAgent
    assert not is_running(plain.pid)


@pytest.mark.parametrize("compiled", [True, False])
def test_playing_ahead_makes_the_moves_that_asking_one_by_one_would(compiled):
    model = position()
    with closing(make_agent(make_player("dt10", 1, compiled=compiled))) as agent:
        (steps,) = agent.think(PlayAheadRequest(model))
        while len(steps) < 10:
            steps += next(iter(list(agent.think(PlayMoreRequest()))))
    assert model.state == position().state
    for step in steps:
        model.place(*step)
    assert model.stack == play(position(), len(steps)).stack


@pytest.mark.parametrize("compiled", [True, False])
def test_a_cancelled_agent_answers_nothing_until_it_is_resumed(compiled):
    with closing(make_agent(make_player("dt10", 1, compiled=compiled))) as agent:
        agent.cancel()
        with pytest.raises(SearchCancelledError):
            best_step(agent)
        agent.resume()
        assert best_step(agent) == TetrisAI(position(), "dt10", 1).decide().best.step


@pytest.mark.parametrize(
    ("asked", "depth", "stands_in"),
    [("dt10", 1, ("dt10", 1)), ("attacker", 5, ("attacker", 2)), ("neural", 3, (DEFAULT_STRATEGY, 2))],
)
def test_the_plain_search_stands_in_as_nearly_as_it_can(asked, depth, stands_in):
    config = stand_in_for(make_player(asked, depth))
    assert (config.strategy.name, config.depth, config.compiled) == (*stands_in, False)


def test_a_plugin_works_with_the_plain_search(tmp_path):
    with closing(make_agent(plugin_player(tmp_path, "return len(board)"))) as agent:
        (decision,) = agent.think(MoveRequest(position().snapshot()))
    assert decision.best.features["mine"] == 20


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 // 0", "mine raised ZeroDivisionError"),
        ("import __main__ as sandbox\n    while True: sandbox.HANG_SECONDS = 0.2", "mine hangs"),
        ("import os; os._exit(3)", "mine crashed: its process ended with status 3"),
    ],
)
def test_a_failing_plugin_is_named_by_the_plain_search_and_the_agent_goes_on(body, message, tmp_path):
    config = plugin_player(tmp_path, body)
    with closing(make_agent(config)) as agent:
        with pytest.raises(TetrisError, match=message):
            best_step(agent)
        agent.configure(replace(config, strategy=make_player("dt10").strategy))
        assert best_step(agent) == TetrisAI(position(), "dt10", 1).decide().best.step


def start_asking(folder):
    command = [sys.executable, "-c", ASK_THE_PLAIN_SEARCH]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, text=True)


def test_the_sandbox_ends_when_its_parent_is_killed():
    with start_asking(ROOT) as parent:
        child = int(parent.stdout.readline())
        assert is_running(child)
        parent.kill()
    wait_until(lambda: not is_running(child))


@pytest.mark.parametrize(
    ("edit", "kind"),
    [("def search(*arguments): return 1 // 0", "ZeroDivisionError"), ("def search(:", "SyntaxError")],
)
def test_a_students_mistake_is_shown_with_its_type_file_and_line(edit, kind, tmp_path):
    for name in ("tetris_core", "tetris_kernels", "tetris_play", "resources"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "tetris_model.py", tmp_path)
    source = (ROOT / "tetris_ai.py").read_text(encoding="utf-8") + edit
    (tmp_path / "tetris_ai.py").write_text(source, encoding="utf-8")
    with start_asking(tmp_path) as parent:
        said, _ = parent.communicate("\n")
    assert said.startswith(f"{kind}: ")
    assert f"(line {len(source.splitlines())} of {tmp_path.resolve() / 'tetris_ai.py'})" in said


@pytest.mark.parametrize("compiled", [True, False])
def test_one_agent_plays_ahead_under_the_rules_of_each_game(compiled):
    agent = SearchAgent(make_player("dt10", 1, compiled=compiled))
    for width in (6, 10, 13):
        model = BoardData("modern", seed=1, width=width)
        asked = model.copy()
        for _ in agent.play_on(model, 12):
            pass
        for _ in range(12):
            agent.play_one(asked)
        assert model.pieces == 12
        assert model.stack == asked.stack


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (make_rules("modern", width=6), "the bot protocol needs a well of 10 columns, not 6"),
        (make_rules("classic"), "hold and spins"),
        (make_rules("modern", rotation_system="srs"), "cannot start the bot"),
    ],
)
def test_a_bot_is_not_started_for_rules_that_the_protocol_cannot_express(rules, cause):
    agent = BotAgent(make_player("dt10", bot=("./no-such-bot",)))
    with pytest.raises(TetrisError, match=cause):
        agent.choose(BoardData(rules).snapshot(), timed=False)
