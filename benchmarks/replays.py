"""The time to read and check 100,000 moves of each kind of replay: python benchmarks/replays.py [NAME ...]

The bar is 4 s of CPU. Where a game ends sooner, as a race does, more games make up the moves.
`tetrio` times real TETR.IO files instead, if TETRIO_REPLAYS names a folder of them.
`ngf` recovers real NestrisChamps recordings, if NGF_RECORDINGS names a folder of them.
"""

import os
import time
from functools import partial
from itertools import count
from pathlib import Path

from timing import report, run

from tetris_core.errors import TetrisError, warnings_to
from tetris_core.game.movement import Das, Key
from tetris_core.rules import make_rules
from tetris_lab.formats.detect import load_game
from tetris_lab.formats.ngf.decoding import frames_in, unpack
from tetris_lab.replay import Recorder, parse_replay, replay_text
from tetris_lab.replay.record import match_replay
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.factory import make_local_agent
from tetris_play.versus_round import VERSUS_RULES

MOVES = 100_000
BAR_SECONDS = 4


def solo(seed, most, presses=None, **settings):
    model = BoardData(make_rules("modern", **settings), seed)
    recorder = Recorder(model)
    recorder.presses = lambda: presses
    for _ in make_local_agent(make_player("dt20", 1)).play_on(model, most):
        pass
    return replay_text(recorder.replay()), model.pieces


def round_of_versus(seed, most):
    first, second = boards = [BoardData(VERSUS_RULES, seed) for _ in range(2)]
    recorders = [Recorder(board) for board in boards]
    first.on_lock.append(lambda lock: second.receive_garbage(lock.sent))
    second.on_lock.append(lambda lock: first.receive_garbage(lock.sent))
    first.receive_garbage(1)  # or the two would play alike
    agent = make_local_agent(make_player("dt20", 1))
    while not (first.ending or second.ending) and first.pieces + second.pieces < most:
        board = min(boards, key=lambda each: each.pieces)
        pieces = board.pieces
        list(agent.play_on(board, 1))
        if board.pieces == pieces:
            board.resign()
    return replay_text(match_replay(recorders, ["", ""])), first.pieces + second.pieces


def recordings(record):
    moves = 0
    for seed in count():
        text, played = record(seed, MOVES - moves)
        yield text
        moves += played
        if moves >= MOVES:
            return


def measure(name, record):
    texts = list(recordings(record))
    started = time.process_time()
    for text in texts:
        parse_replay(text)
    seconds = time.process_time() - started
    verdict = "" if seconds < BAR_SECONDS else f", over the bar of {BAR_SECONDS} s"
    report(f"{name}, in {len(texts)} files", f"{seconds:.1f} s{verdict}")


def marathon():
    measure("marathon", solo)


def sprint():
    measure("sprint", partial(solo, mode="sprint", sprint_lines=1000))


def cheese():
    measure("cheese race", partial(solo, mode="cheese", cheese_rows=1000))


def garbage():
    measure("rising garbage", partial(solo, mode="survival"))


def versus():
    measure("versus", round_of_versus)


def keys():
    measure("with keys", partial(solo, presses=(Das.LEFT, Key.CW, Key.HARD_DROP)))


def tetrio():
    if "TETRIO_REPLAYS" not in os.environ:
        report("TETR.IO", "TETRIO_REPLAYS names no folder of replays")
        return
    timings = []  # the seconds that each round took to open, and the size of its file
    refused = 0
    for path in Path(os.environ["TETRIO_REPLAYS"]).glob("*.ttr*"):
        try:
            with warnings_to(lambda warning: None):
                for number in range(1, len(load_game(path).rounds) + 1):
                    started = time.process_time()
                    load_game(path, number)
                    timings.append((time.process_time() - started, path.stat().st_size))
        except TetrisError:
            refused += 1
    seconds, size = max(timings, default=(0, 0))
    report(
        f"TETR.IO, the slowest of {len(timings)} rounds", f"{seconds:.2f} s, in a file of {size / 1e6:.1f} MB"
    )
    report("TETR.IO, files with a refusal", str(refused))


def ngf():
    if "NGF_RECORDINGS" not in os.environ:
        report("NestrisChamps", "NGF_RECORDINGS names no folder of recordings")
        return
    for path in sorted(Path(os.environ["NGF_RECORDINGS"]).glob("*.ngf")):
        started = time.process_time()
        with warnings_to(lambda warning: None):
            replay = load_game(path)
        seconds = time.process_time() - started
        end = replay.game_at(len(replay.moves))
        *_, (shown, _) = frames_in(unpack(path.read_bytes(), path.name)[0])
        passed_over = sum(move.gap.pieces for move in replay.moves if move.gap)
        report(
            path.name,
            f"{len(replay.moves):,} locks and {passed_over} passed over, in {seconds:.1f} s; "
            f"{end.lines} lines and {end.score:,} points, shown as {shown.lines} and {shown.score}; "
            f"{len(replay.warnings)} warnings",
        )


if __name__ == "__main__":
    run(marathon, sprint, cheese, garbage, versus, keys, tetrio, ngf)
