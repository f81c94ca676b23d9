"""A run of perfect clears: its bags, its names, and that only a move with no hope is faulted."""

import random
from itertools import permutations

import pytest

from tetris_core.game import movement
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece, parse_queue
from tetris_drills.clear_run import ClearOutlook, ClearRunDrill, _possible_queues, cycle_number
from tetris_drills.drill import DRILL_RULES, Status
from tetris_play.agents.perfect_clears import solve_pattern


def started(seed, first=1, rules=DRILL_RULES):
    drill = ClearRunDrill(rules, first, seed)
    drill.model.on_lock.append(drill.note_lock)
    settle(drill)
    return drill


def settle(drill):
    while question := drill.question:
        drill.learn(question, question.outlook())


def clear_once(drill):
    run = drill.run
    while drill.run == run:
        drill.model.place(*drill.line[0])
        settle(drill)


def low_drops(drill):
    model = drill.model
    drops = movement.straight_drops(model.stack, model.active.piece, model.rules)
    return [at for at in drops if at.top <= drill.rows_left]


@pytest.mark.parametrize(
    ("leftover", "number"),
    [
        ("", 1),
        ("TIOL", 2),
        ("T", 3),
        ("TIOLJ", 4),
        ("TI", 5),
        ("TIOLJS", 6),
        ("TIO", 7),
        ("TIOLJSZ", 1),
        ("TTOLJSZ", 8),
    ],
)
def test_the_leftover_pieces_name_the_clear(leftover, number):
    assert cycle_number(parse_queue(leftover)) == number


@pytest.mark.parametrize("rules", ["modern", "tetrio"])
def test_a_run_goes_round_the_cycle_on_whole_bags(rules):
    drill = started(0, rules=make_rules(rules, mode="practice"))
    dealt = []
    drill.model.on_lock.append(lambda lock: dealt.append(lock.placement.piece))
    numbers = []
    for _ in range(7):
        numbers.append(cycle_number(drill.leftover))
        clear_once(drill)
    assert numbers == [1, 2, 3, 4, 5, 6, 7]
    assert (drill.tally.streak, drill.model.lines) == (7, 28)
    for end in range(7, 71, 7):  # the hold keeps back one piece at most
        assert sum(abs(dealt[:end].count(piece) - end // 7) for piece in Piece) <= 2


def test_a_run_starts_at_any_clear():
    assert [cycle_number(started(1, first).leftover) for first in range(1, 8)] == list(range(1, 8))


def test_every_order_that_the_bags_allow_is_tried():
    queue = parse_queue("TIOLJSZ" * 3)[1:]
    queues = list(_possible_queues(queue, 4, 8, random.Random(0)))
    expected = {queue[:4] + one + two for one in permutations(queue[4:6]) for two in permutations(Piece, 2)}
    assert sorted(each[:8] for each in queues) == sorted(expected)
    assert all(set(each[6:13]) == set(Piece) and each[13:] == queue[13:] for each in queues)


def test_a_move_is_wrong_only_if_no_hidden_pieces_allow_a_clear():
    """Checked against the solver of patterns, on random second and third moves of the first bag."""
    rng = random.Random(0)
    reasons = set()
    for seed in range(25):
        drill = started(seed)
        drill.model.place(*drill.line[0])
        while drill.verdict.status == Status.GOING and len(drill.locks) < 3:
            model = drill.model
            seen = (*filter(None, [model.hold]), *model.previews)
            model.place(rng.choice(low_drops(drill)))
            settle(drill)
            hidden = model.state.queue[5:]
            rest_of_bag = "".join(piece.name for piece in hidden[: len(hidden) % 7])
            needed = 11 - len(drill.locks) - len(seen)
            drawn = f"[{rest_of_bag}]p{needed}" if rest_of_bag else f"*p{needed}"
            pattern = ",".join([*(piece.name for piece in seen), drawn])
            *_, result = solve_pattern(model.stack, pattern, DRILL_RULES, 4)
            assert (drill.verdict.status == Status.WRONG) == (result.solved == 0)
            assert (*filter(None, [model.hold]), *model.state.queue[:5]) == seen
            reasons.add(drill.verdict.reason)
        if drill.verdict.status == Status.GOING:
            drill.undo()  # what was found before a new deal must not be shown after it
            settle(drill)
            clear_once(drill)
            assert drill.tally.streak == 1
    assert reasons == {"", "redealt", "no_clear"}


def test_a_player_who_is_ahead_of_the_solver_waits_and_goes_back_to_the_fault():
    drill = started(0)
    upright = max(movement.straight_drops(0, drill.model.active.piece, DRILL_RULES), key=lambda at: at.top)
    drill.model.place(upright)
    while not drill.waiting:
        drops = movement.straight_drops(drill.model.stack, drill.model.active.piece, DRILL_RULES)
        drill.model.place(max(drops, key=lambda at: at.top))
    settle(drill)
    assert drill.verdict[:2] == (Status.WRONG, "too_high")
    assert (len(drill.locks), drill.waiting, drill.tally.tried) == (2, False, 1)


def test_a_start_with_no_solution_is_no_miss():
    drill = ClearRunDrill(DRILL_RULES, 2, 0)
    queue = drill.model.state.queue
    drill.learn(drill.question, ClearOutlook(queue, None))
    assert drill.model.state.queue != queue
    assert (drill.verdict.reason, drill.tally.tried) == ("no_solution", 0)


def test_a_clear_that_was_shown_is_no_first_try_and_the_next_is_one():
    drill = started(2)
    while not drill.run:
        drill.show_solution()
    settle(drill)
    assert drill.verdict.reason == "cleared_later"
    assert drill.advice is None
    clear_once(drill)
    assert (drill.tally.right, drill.tally.tried) == (1, 2)
