import json
import shlex
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from helpers import LAB, PATIENCE_SECONDS, TSD, is_running, wait_until

from tetris_ai import TetrisAI
from tetris_core.game.well import stack_of
from tetris_core.text.board import parse_board
from tetris_model import BoardData
from tetris_play.tbp import host, messages
from tetris_play.tbp.messages import as_told, played

# Worked out from the specification, for a centre at (4, 5).
CELLS = {
    ("I", "north"): {(3, 5), (4, 5), (5, 5), (6, 5)},
    ("I", "east"): {(4, 6), (4, 5), (4, 4), (4, 3)},
    ("I", "south"): {(2, 5), (3, 5), (4, 5), (5, 5)},
    ("I", "west"): {(4, 4), (4, 5), (4, 6), (4, 7)},
    ("O", "north"): {(4, 5), (5, 5), (4, 6), (5, 6)},
    ("O", "east"): {(4, 5), (5, 5), (4, 4), (5, 4)},
    ("O", "south"): {(4, 5), (3, 5), (4, 4), (3, 4)},
    ("O", "west"): {(4, 5), (3, 5), (4, 6), (3, 6)},
    ("T", "east"): {(4, 6), (4, 5), (4, 4), (5, 5)},
    ("S", "north"): {(3, 5), (4, 5), (4, 6), (5, 6)},
    ("Z", "west"): {(4, 6), (4, 5), (3, 5), (3, 4)},
    ("J", "south"): {(3, 5), (4, 5), (5, 5), (5, 4)},
    ("L", "east"): {(4, 6), (4, 5), (4, 4), (5, 4)},
}
FAULTY_BOT = """
import json, subprocess, sys, time
helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
open("pid", "w").write(str(helper.pid))
say = lambda **message: print(json.dumps(message), flush=True)
print("a banner that is no JSON")
say(type="info")
for line in sys.stdin:
    kind = json.loads(line)["type"]
    if kind == "rules":
        say(type="ready")
    if kind == "suggest":
        {}
"""


@pytest.mark.parametrize(("piece", "facing"), CELLS)
def test_a_location_names_the_centre(piece, facing):
    move = {"location": {"type": piece, "orientation": facing, "x": 4, "y": 5}, "spin": "none"}
    assert set(messages.read_move(move).cells) == CELLS[piece, facing]
    assert messages.write_move(messages.read_move(move)) == move


def test_the_bot_follows_the_protocol_through_noise_and_exits_when_its_input_closes():
    board = messages.write_board(stack_of(parse_board(TSD)))
    assert (len(board), board[0][:3]) == (40, ["G", "G", None])
    spin = {"location": {"type": "T", "orientation": "south", "x": 2, "y": 1}, "spin": "full"}
    start = {"board": board, "queue": ["O", "S"], "hold": "T", "combo": 0, "back_to_back": False}
    lines = [
        {"type": "rules", "randomizer": "seven_bag", "new": 1},
        {"type": "dance"},
        {"type": "start", "board": 7},
        {"type": "suggest"},
        {"type": "start", **start, "randomizer": {"type": "seven_bag", "bag_state": ["I", "L"]}},
        {"type": "suggest"},
        {"type": "play", "move": spin},
        {"type": "new_piece", "piece": "I"},
        {"type": "suggest"},
    ]
    sent = b"{oops\n\xff\xfe\n[]\n\n" + "".join(json.dumps(line) + "\n" for line in lines).encode()
    result = subprocess.run(
        [*LAB, "tbp", "--depth", "1"], input=sent, capture_output=True, timeout=PATIENCE_SECONDS, check=True
    )
    info, ready, nothing, first, second = map(json.loads, result.stdout.splitlines())
    assert (info["features"], ready, nothing["moves"]) == (["randomizer", "move_info"], {"type": "ready"}, [])
    assert spin in first["moves"]
    assert first["move_info"]["nodes"] > 0
    assert {move["location"]["type"] for move in second["moves"]} == {"S", "O"}
    assert min(move["location"]["y"] for move in second["moves"]) == 0


def test_our_host_plays_our_bot_for_1000_pieces_as_the_lab_would(lab):
    player, game = (
        ["--strategy", "attacker", "--depth", "2"],
        ("--games", 1, "--max-pieces", 1000, "--rules", "modern"),
    )
    hosted = lab.json("bench", "--bot", shlex.join([*LAB, "tbp", *player]), "--think-ms", 0, *game)
    assert (hosted["pieces"], hosted["deaths"]) == (1000, 0)
    assert hosted["attack_per_piece"] == pytest.approx(
        lab.json("bench", *player, *game)["attack_per_piece"], abs=0.1
    )


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit('out of ideas')", "ended with status 1: out of ideas"),
        ("time.sleep(600)", "stalled"),
        (
            "say(type='suggestion', moves=[dict(location=dict(type='O', orientation='north', x=0, y=9))])",
            "illegal move",
        ),
        ("say(type='suggestion', moves=[None, 3, dict(location=[])])", "illegal move"),
        ("say(type='error', reason='unsupported_rules')", "refused to play: unsupported_rules"),
    ],
)
def test_a_faulty_bot_gets_a_message_and_is_cleaned_up(fault, message, lab, tmp_path, monkeypatch):
    if message == "stalled":
        monkeypatch.setattr(host, "MOVE_SECONDS", 0.2)
    (tmp_path / "my bot.py").write_text(FAULTY_BOT.format(fault))
    assert message in lab.error("bench", "--bot", shlex.join([sys.executable, "my bot.py"]), "--games", 1)
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())))


def test_a_command_is_never_given_to_a_shell(lab, tmp_path):
    assert "cannot start the bot" in lab.error("bench", "--bot", "./no-such-bot; touch ran")
    assert not (tmp_path / "ran").exists()


def test_a_bot_that_resigns_a_lost_game_has_died_and_not_failed(lab, tmp_path, monkeypatch):
    (tmp_path / "bot.py").write_text(FAULTY_BOT.format("say(type='suggestion', moves=[])"))
    flags = ("bench", "--bot", shlex.join([sys.executable, "bot.py"]), "--games", 2, "--mode", "dig")
    assert lab.json(*flags, "--height", 12)["deaths"] == 2
    # Each of the host's pauses between two questions is half of its patience.
    slept = []
    clock = SimpleNamespace(
        sleep=slept.append,
        monotonic=lambda: time.monotonic() + len(slept) * host.MOVE_SECONDS / 2,
        perf_counter=time.perf_counter,
    )
    monkeypatch.setattr(host, "time", clock)
    assert "gave up" in lab.error(*flags, "--jobs", 1)


def test_a_bots_state_follows_the_real_game_through_holds_combos_and_bags():
    model = BoardData("modern", seed=3)
    ai = TetrisAI(model, "attacker", 2)
    state = as_told(model.snapshot())
    states = []
    for _ in range(120):
        best = ai.decide().best
        if best.hold and best.piece == model.active.piece:  # the protocol cannot tell this from no hold
            best = ai.judge(best.step._replace(hold=False))
        model.place(best)
        state = played(state, best.placement)
        for piece in model.snapshot().queue[len(state.queue) :]:
            state = state.dealt(piece)
        assert state == as_told(model.snapshot())
        states.append(state)
    assert all(any(getattr(each, name) for each in states) for name in ("hold", "combo", "back_to_back"))
