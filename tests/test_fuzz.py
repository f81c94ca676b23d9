"""Whatever is done to a file, its reader gives a result or a message, and nothing else.

FUZZ_ROUNDS=100000 makes a long run of it.
"""

import io
import json
import os
import random
from contextlib import suppress

import pytest
from helpers import SAMPLES, TSD

from tetris_core.errors import TetrisError
from tetris_core.strategy.reading import parse_strategy
from tetris_core.system.decoding import decode
from tetris_core.text.board import parse_board
from tetris_lab.formats import convert
from tetris_lab.formats.fumen import decode_fumen, encode_fumen
from tetris_lab.replay import parse_replay, replay_text
from tetris_play.agents.config import make_player
from tetris_play.tbp import messages
from tetris_play.tbp_bot import Bot

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1500"))
REPLAY = "".join((SAMPLES / "format-1" / "game.replay").read_text().splitlines(keepends=True)[:30])
ODD = [
    "",
    "\n",
    ",",
    ";",
    '"',
    "#",
    "-1",
    "0",
    "27",
    "9" * 30,
    "1e999",
    "nan",
    "\0",
    "²",
    "٣",
    "[",
    "{}",
    "null",
    "true",
    "\\",
    "%",
    "T",
    "/",
    "=",
]


def mutants(text):
    rng = random.Random(len(text))
    for _ in range(ROUNDS):
        data = text.encode()
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
            new = rng.choice(
                [rng.choice(ODD).encode(), data[other : other + rng.choice([1, 1, 30])], rng.randbytes(1)]
            )
            data = data[:at] + new + data[at + rng.choice([0, 1, 1, 2, 12]) :]
        yield data


def read_replay(text):
    saved = replay_text(parse_replay(text))
    assert replay_text(parse_replay(saved)) == saved


def read_fumen(text):
    pages = decode_fumen(text)
    assert decode_fumen(encode_fumen(pages)) == pages
    convert.as_replay(pages, "it")


def read_strategy(text):
    strategy = parse_strategy(text)
    assert parse_strategy(strategy.to_toml()) == strategy


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_replay, REPLAY),
        (read_replay, "1,I,0,0,0\n2,I,4,0,0\n3,O,8,0,1\n"),
        (
            read_fumen,
            encode_fumen(page._replace(comment="é 1") for page in convert.as_pages(parse_replay(REPLAY))[:5]),
        ),
        (read_strategy, (SAMPLES / "format-1" / "strategy.toml").read_text()),
        (parse_board, TSD),
    ],
    ids=["replay", "bare replay", "fumen", "strategy", "board"],
)
def test_readers(read, text):
    accepted = 0
    for data in mutants(text):
        with suppress(TetrisError):
            read(decode(data, "it"))
            accepted += 1
    assert 0 < accepted < ROUNDS


def test_the_bot_answers_every_suggest_whatever_came_before():
    start = {
        "board": messages.write_board(5)[:3],
        "queue": ["T", "I"],
        "hold": "O",
        "combo": 1,
        "randomizer": {"type": "seven_bag", "bag_state": ["S"]},
    }
    move = {"location": {"type": "T", "orientation": "north", "x": 4, "y": 0}, "spin": "none"}
    talk = (
        messages.encode("start", **start)
        + messages.encode("play", move=move)
        + messages.encode("new_piece", piece="S")
    )
    output = io.BytesIO()
    sent = b"".join(data + b"\n" + messages.encode("suggest") for data in mutants(talk.decode()))
    Bot(make_player("attacker", 1), output).serve(io.BytesIO(sent))
    assert [json.loads(line)["type"] for line in output.getvalue().splitlines()] == ["info"] + [
        "suggestion"
    ] * ROUNDS


@pytest.mark.parametrize("command", ["convert", "review"])
def test_a_file_past_the_limit_is_refused(command, lab, tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(65 << 20)
    assert "larger than the limit of 64 MB" in lab.error(command, "big")
