"""Whether the coach leaves strong players alone, and catches bad moves: python benchmarks/coach.py [CASE ...]

In each case a player that is none of the goal's judges plays some games. Every twelfth move is replaced by a
planted one: a random move that covers an empty cell, where the player's own move covered none.
Under nes rules the only strong player is the judge, whose hands the review is left to work out.
The judges were set on seeds below 2000.

With --real FOLDER, it reviews real TETR.IO matches instead, compares the winners with the losers, and
counts what the rounds were lost to.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tetris_ai import TetrisAI
from tetris_core.errors import InputError, warnings_to
from tetris_core.game.bitboard import count_holes
from tetris_core.game.events import Ending
from tetris_core.game.movement import Step
from tetris_core.game.placements import legal_steps
from tetris_core.game.step import stack_after
from tetris_core.rules import make_rules
from tetris_core.strategy.reading import StrategyLike
from tetris_lab.coach.judging import review_game
from tetris_lab.coach.overview import winner_of
from tetris_lab.coach.review import GRADES, Verdict
from tetris_lab.formats.detect import load_game
from tetris_lab.replay import Recorder, Replay
from tetris_model import BoardData
from tetris_play.controllers.human import Handling, HumanController
from tetris_play.session import Seat
from tetris_play.versus_round import Round

PLANT_EVERY = 12
MOST_ROUNDS = 30  # of one real match
HARMLESS_PIECES = 6  # a hole made this near the finish may cost nothing, so it is not counted as bad
# It plays Sprint as many people do: flat, with one well open for tetrises.
WELL_KEEPER = {
    "holes": -20,
    "burned_lines": -3,
    "bumpiness": -0.4,
    "row_transitions": -0.6,
    "tetris_rows": 1,
    "wells": -0.05,
    "danger": -1,
}


class Case(NamedTuple):
    mode: str
    strategy: StrategyLike
    depth: int
    beam: int = 200
    pieces: int = 150  # at most, in one game
    rules: str = "modern"


CASES = {
    "sprint-tetrises": Case("sprint", WELL_KEEPER, 4),
    "sprint-singles": Case("sprint", "neural", 2),
    "ultra": Case("ultra", "attacker", 7, pieces=360),
    "dig": Case("dig", "bcts", 6),
    "cheese": Case("cheese", "bcts", 6, pieces=400),
    "versus": Case("versus", "attacker", 7),
    "marathon-attack": Case("marathon", "attacker", 7),
    "marathon-survival": Case("marathon", "dt20", 2),
    "classic-survival": Case("marathon", "dt20", 2, rules="classic"),
    "nes": Case("marathon", "nes", 3, pieces=1100, rules="nes"),
    "nes-shallow": Case("marathon", "nes", 1, pieces=1100, rules="nes"),
}


def bad_step(model: BoardData, own: Step, rng: random.Random) -> Step | None:
    def covers(step: Step) -> bool:
        return count_holes(stack_after(model.stack, step.placement, model.rules)) > count_holes(model.stack)

    needless = [] if covers(own) else [step for step in legal_steps(model.snapshot()) if covers(step)]
    return rng.choice(needless) if needless else None


def play(case: Case, seed: int) -> tuple[Replay, set[int]]:
    """A game, and the indices of its planted moves."""
    rules = make_rules(case.rules, mode=case.mode)
    model, opponent = BoardData(rules, seed), BoardData(rules, seed)
    versus = Round(*(Seat(board, HumanController(Handling())) for board in (model, opponent)))
    recorder = Recorder(model)
    ai = TetrisAI(model, case.strategy, case.depth, beam=case.beam)
    rival = TetrisAI(opponent, "striker", 3)
    rng = random.Random(seed)
    planted = set()
    while not versus.over and model.pieces < case.pieces and (step := ai.choose().best):
        if (model.pieces + seed) % PLANT_EVERY == 0 and (bad := bad_step(model, step, rng)):
            planted.add(model.pieces)
            step = bad
        model.place(*step, verify=False)
        if rules.game_mode.has_opponent:
            if reply := rival.choose().best:
                opponent.place(*reply, verify=False)
            else:
                opponent.resign()
            versus.refresh()
    return recorder.replay(), planted


def games(case: Case, first_seed: int, moves: int) -> Iterator[tuple[Replay, set[int]]]:
    seed = first_seed
    while moves > 0:
        replay, planted = play(case, seed)
        yield replay, planted
        moves -= len(replay.moves)
        seed += 1


def measure(name: str, first_seed: int, moves: int) -> None:
    own = []
    planted = []
    goals = set()
    seconds = 0.0
    for replay, indices in games(CASES[name], first_seed, moves):
        started = time.process_time()
        review = review_game(replay)
        seconds += time.process_time() - started
        goals.add(review.goal.name)
        for index, verdict in enumerate(review.verdicts):
            if index not in indices:
                own.append(verdict)
            elif replay.ending != Ending.FINISHED or len(replay.moves) - index > HARMLESS_PIECES:
                planted.append(verdict)
    print(
        f"{name:<19}{'/'.join(sorted(goals)):<10}"
        f"{len(own):>6}{share(own, 'mistake'):>10.1%}{share(own, 'inaccuracy'):>9.1%}"
        f"{len(planted):>9}{share(planted, 'inaccuracy'):>9.1%}{share(planted, 'mistake'):>10.1%}"
        f"{100 * seconds / (len(own) + len(planted)):>13.1f}",
        flush=True,
    )


def real_rounds(folder: Path, rules: str) -> Iterator[tuple[Replay, Replay]]:
    """The winner's and the loser's game in each round under these rules. Files take turns, round by round."""
    paths = sorted(folder.glob("*.ttrm"))
    for number in range(1, MOST_ROUNDS + 1):
        for path in paths:
            with suppress(InputError), warnings_to(lambda warning: None):
                replay = load_game(path, number)
                if replay.opponent and replay.start.rules.name == rules:
                    seats = (replay, replay.from_the_other_seat())
                    won = winner_of(replay) == replay.player
                    yield seats if won else seats[::-1]


def measure_real(folder: Path, rules: str, moves: int) -> None:
    sides: tuple[list[Verdict], list[Verdict]] = ([], [])
    rounds = 0
    causes: Counter[str] = Counter()
    for seats in real_rounds(folder, rules):
        rounds += 1
        for verdicts, replay in zip(sides, seats, strict=True):
            review = review_game(replay)
            verdicts += review.verdicts
            if review.post_mortem:
                causes[review.post_mortem.kind] += 1
        if min(map(len, sides)) >= moves:
            break
    for name, verdicts in zip(("winners", "losers"), sides if rounds else (), strict=False):
        print(
            f"{rules}, {rounds} rounds, {name}: {len(verdicts)} moves, "
            f"{share(verdicts, 'mistake'):.1%} mistakes, {share(verdicts, 'inaccuracy'):.1%} flagged",
            flush=True,
        )
    if causes:
        print(f"{rules}, lost to:", ", ".join(f"{cause} {count}" for cause, count in causes.most_common()))


def share(verdicts: list[Verdict], grade: str) -> float:
    """Of that grade or worse."""
    return sum(verdict.grade in GRADES[GRADES.index(grade) :] for verdict in verdicts) / len(verdicts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--seed", type=int, default=2000, help="the first game's")
    parser.add_argument("--moves", type=int, default=1000, help="games are played until there are this many")
    parser.add_argument("--real", type=Path, metavar="FOLDER", help="of .ttrm files")
    arguments = parser.parse_args()
    if arguments.real:
        for rules in ("tetrio", "tetrio-s1"):
            measure_real(arguments.real, rules, arguments.moves)
        parser.exit()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no case {unknown.pop()}; choose from: {', '.join(CASES)}")
    print("case               goal       moves  mistakes  flagged  planted  flagged  mistakes  CPU s a 100")
    for name in arguments.cases:
        measure(name, arguments.seed, arguments.moves)
