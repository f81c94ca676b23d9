"""The speed of the kernels and of the lab: python benchmarks/speed.py [NAME ...]

`placing`, `undoing`, `routes` and `searches` use only the documented API and count CPU time, so they can
compare two versions: put the other's folder in PYTHONPATH. That is why the rest import what they need.
"""

import random
import statistics
import time
from functools import partial

from boards import BOARDS, model_on
from timing import cpu_seconds, report, run, seconds

from tetris_ai import TetrisAI
from tetris_core.rules import make_rules
from tetris_lab.coach.judging import review_game
from tetris_lab.replay import Recorder, parse_replay, replay_text
from tetris_model import BoardData

PIECES = "TIOLJSZ"
# From an empty board, as published by Kixenon/cobra-movegen.
PERFT_COUNTS = {"IIIIII": 33_325_345, "IOLJSZT": 2_647_076_135, "TIOLJSZ": 2_785_677_550}


def pace(strategy, depth, pieces, rules="research", height=20):
    from tetris_kernels.host.kernel_game import KernelGame
    from tetris_lab.measure.spec import BenchSpec, Task
    from tetris_play.agents.config import make_player

    runner = KernelGame()
    spec = BenchSpec(make_rules(rules, height=height), make_player(strategy, depth), 0, pieces)
    played = Task(spec, 0, 1).play_in(runner)[0, 1]
    return played / seconds(lambda: Task(spec, 0, 1).play_in(runner))


def recorded(pieces):
    from tetris_play.agents.config import make_player
    from tetris_play.agents.factory import make_local_agent

    model = BoardData("modern", seed=1)
    recorder = Recorder(model)
    for _ in make_local_agent(make_player("dt20", 1)).play_on(model, pieces):
        pass
    return recorder.replay()


def kernels():
    report("dt20, one piece", f"{pace('dt20', 1, 1_000_000):,.0f} pieces a second")
    report("dt20, two pieces, in a kernel's game", f"{1e6 / pace('dt20', 2, 40_000):.1f} µs")
    report("neural, one piece, height 10", f"{pace('neural', 1, 100_000, height=10):,.0f} pieces a second")
    report("attacker, depth 6, in a kernel's game", f"{1e3 / pace('attacker', 6, 50, 'modern'):.1f} ms")


def search_time(board, rules, strategy, depth, repeats):
    """Of one search in a kernel, as a mean over the seven first pieces."""
    from tetris_kernels.host.workspace import SearchSetup, Workspace
    from tetris_kernels.search.choose import choose_move
    from tetris_play.agents.config import make_player

    player = make_player(strategy, depth).search_settings
    workspace = Workspace()
    workspace.configure(SearchSetup(make_rules(rules), player.strategy, depth, beam=player.beam))
    times = []
    for first in range(len(PIECES)):
        workspace.load(model_on(board, rules, PIECES[first:] + PIECES[:first]).snapshot(), 0, False)
        times.append(seconds(lambda: workspace.run(choose_move, 0, 0), repeats))
    return statistics.mean(times)


def boards():
    report("one search, with its call from Python", "".join(f"{name:>9}" for name in BOARDS))
    for title, in_a_second, search in (
        ("dt20, one piece, µs", 1e6, ("research", "dt20", 1, 200)),
        ("dt20, two pieces, µs", 1e6, ("research", "dt20", 2, 200)),
        ("neural, one piece, µs", 1e6, ("research", "neural", 1, 200)),
        ("attacker, depth 6, ms", 1e3, ("modern", "attacker", 6, 3)),
    ):
        report(title, "".join(f"{in_a_second * search_time(name, *search):9.1f}" for name in BOARDS))


def decisions():
    """Target: decide() under 1.5 times choose()."""
    questions = {
        "next_move": TetrisAI.next_move,
        "choose": TetrisAI.choose,
        "decide": TetrisAI.decide,
        "explained": lambda ai: ai.decide().candidates,
    }
    report("µs for one move", "".join(f"{name:>11}" for name in questions))
    for rules, strategy, depth, count in (
        ("research", "dt20", 1, 1000),
        ("research", "dt20", 2, 1000),
        ("modern", "dt20", 2, 500),
        ("research", "neural", 1, 500),
        ("modern", "attacker", 6, 20),
        ("nes", "nes", 3, 50),
    ):
        model = BoardData(rules, seed=1)
        games = []
        ai = TetrisAI(model, strategy, depth)
        for _ in range(count):
            games.append(model.copy())
            model.place(ai.decide().best)

        def ask_in_each(ask, ai=ai, games=games):
            for ai.model in games:
                ask(ai)

        times = [cpu_seconds(ask_in_each, lambda ask=ask: ask) for ask in questions.values()]
        report(
            f"{strategy}, depth {depth}, {rules}", "".join(f"{1e6 * took / count:11.1f}" for took in times)
        )


def positions(rules, count):
    """The games before each of an AI's moves, with those moves."""
    model = BoardData(rules, seed=1)
    ai = TetrisAI(model, "dt20", 1)
    for _ in range(count):
        best = ai.decide().best
        yield model.copy(), best
        model.place(best)


def placing():
    """Target: twice as fast as version 1.0.0."""
    for rules in ("research", "classic", "modern"):
        moves = [move for _, move in positions(rules, 2000)]

        def play(model, moves=moves):
            for move in moves:
                model.place(move)

        took = cpu_seconds(play, partial(BoardData, rules, seed=1))
        report(f"place(), {rules}", f"{1e6 * took / len(moves):.1f} µs")


def undoing():
    """Target: no slower in a long game than in a short one."""
    moves = [move.step for _, move in positions("modern", 20_000)]
    for pieces in (200, 2000, 20_000):
        model = BoardData("modern", seed=1)
        recorder = Recorder(model)
        for step in moves[:pieces]:
            model.place(*step)
        times = [cpu_seconds(Recorder.undo, lambda recorder=recorder: recorder, 1) for _ in range(150)]
        report(f"undo after {pieces:,} pieces, worst of 150", f"{1000 * max(times):.1f} ms")


def routes():
    """Target: within 5% of version 1.0.0."""
    for rules in ("classic", "modern"):
        games = [game for game, _ in positions(rules, 100)]

        def decide(games=games):  # a candidate keeps its keys, so each run needs new ones
            return [TetrisAI(game, "dt20", 1).decide().candidates for game in games]

        for name in ("keys", "finesse"):
            for title, count in (("the best move", 1), ("every move", None)):

                def find(decisions, name=name, count=count):
                    return [getattr(move, name) for moves in decisions for move in moves[:count]]

                took = cpu_seconds(find, decide, 3)
                report(f"{name} of {title}, {rules}", f"{1e6 * took / len(games):,.0f} µs")


def searches():
    """Target: within 5% of version 1.0.0."""
    for rules in ("research", "modern"):
        for title, compiled, depth, count in (
            ("decide(), two pieces", True, 2, 500),
            ("the plain search, one piece", False, 1, 50),
            ("the plain search, two pieces", False, 2, 4),
        ):
            seen = [game.snapshot() for game, _ in positions(rules, 500)][:: 500 // count]
            new_ai = partial(TetrisAI, BoardData(rules), "dt20", depth, compiled=compiled)
            took = cpu_seconds(lambda ai, seen=seen: [ai.decide(each).best for each in seen], new_ai)
            report(f"{title}, {rules}", f"{1e6 * took / len(seen):,.0f} µs")


def plugins():
    from tetris_play.agents.config import make_player

    def compiled(board):
        count = 0
        for x in range(10):
            roofed = False
            for y in range(board.shape[0]):
                roofed = roofed or board[y, x] != 0
                count += roofed and board[y, x] == 0
        return count

    def plain(board):
        return (board.cumsum(axis=0).astype(bool) > board).sum().tolist()

    others = dict(make_player("dellacherie").strategy.weights)
    weight = others.pop("holes")
    built_in = pace("dellacherie", 1, 200_000)
    for feature, pieces in ((compiled, 50_000), (plain, 2000)):
        report(
            f"holes as a {feature.__name__} plug-in",
            f"{built_in / pace(others | {feature: weight}, 1, pieces):.1f} times as long",
        )


def environments():
    import gymnasium

    for count, steps in ((1, 20_000), (256, 500)):
        name = "tetris_lab.gym:TetrisLab-v0"
        env = gymnasium.make(name) if count == 1 else gymnasium.make_vec(name, count)

        def play(env=env, count=count, steps=steps):
            observation, _ = env.reset(seed=0)
            for _ in range(steps):  # the lowest landing: any legal action would do
                actions = (observation["features"][..., 0] - 99 * observation["action_mask"]).argmin(axis=-1)
                observation, _, ended, _, _ = env.step(actions)
                if count == 1 and ended:
                    observation, _ = env.reset()

        report(f"Gymnasium, {count} at once", f"{count * steps / seconds(play):,.0f} steps a second")


def replays():
    text = replay_text(recorded(100_000))
    started = time.perf_counter()
    replay = parse_replay(text)
    report("read and check 100,000 pieces", f"{time.perf_counter() - started:.1f} s")
    seeks = [
        seconds(lambda at=at: replay.game_at(at), 1) for at in random.Random(0).sample(range(100_000), 300)
    ]
    report("seek in them, worst of 300", f"{1000 * max(seeks):.1f} ms")
    game = recorded(1000)
    for judge in ("dellacherie", "neural"):
        report(
            f"review 1,000 modern pieces, {judge}",
            f"{seconds(lambda judge=judge: review_game(game, judge, 2), 3):.2f} s",
        )


def jobs():
    from tetris_lab.measure.spec import BenchSpec
    from tetris_lab.measure.workers import open_workers
    from tetris_play.agents.config import make_player

    spec = BenchSpec(make_rules("research", height=10), make_player("dt10", 1), 0, 0)
    with open_workers(1) as one, open_workers(2) as two:
        ratios = [
            seconds(lambda: one.play([spec], 500), 1) / seconds(lambda: two.play([spec], 500), 1)
            for _ in range(5)
        ]
    report("two jobs against one, five times", " ".join(f"{ratio:.2f}" for ratio in sorted(ratios)))


def move_generator():
    from tetris_lab.measure.perft import perft

    for queue, expected in PERFT_COUNTS.items():
        started = time.perf_counter()
        count = perft(queue)
        verdict = "as published" if count == expected else f"WRONG: {expected:,} is published"
        report(
            f"perft {queue}: {count:,}, {verdict}", f"{count / (time.perf_counter() - started):,.0f} a second"
        )


if __name__ == "__main__":
    run(
        kernels,
        boards,
        decisions,
        placing,
        undoing,
        routes,
        searches,
        plugins,
        environments,
        replays,
        jobs,
        move_generator,
    )
