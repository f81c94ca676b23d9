import pickle
import random
from dataclasses import replace

import pytest

from tetris_core.errors import InputError, SearchCancelledError
from tetris_core.game import bitboard
from tetris_core.game.patterns import parse_pattern
from tetris_core.game.placements import legal_steps
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.well import Well
from tetris_core.plain.perfect_clears import tiles_of
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import ORIENTATIONS, Piece, parse_queue, queue_text
from tetris_core.rules.spins import Spin
from tetris_kernels.host import perfect_clears as host
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.factory import make_local_agent
from tetris_play.agents.perfect_clears import (
    PatternRequest,
    PerfectClearRequest,
    find_perfect_clears,
    may_clear,
    search_perfect_clears,
    solve_pattern,
)

MODERN = make_rules("modern")
OPENER = "###.....## ###....### ###...#### ###....###"
TWO_LINES = "##.......# ##.....###"


def stack(board):
    return Well.from_rows(*board.split()).stack


def position(board, queue, rules=MODERN, **more):
    seen = Snapshot(
        rules, stack(board) if isinstance(board, str) else board, None, parse_queue(queue), **more
    )
    return seen._replace(active=seen.spawned(seen.queue[0]))


def tilings(seen, solutions):
    return sorted(sorted(tiles_of(seen.stack, solution)) for solution in solutions)


def assert_legal(seen, solution):
    seen = seen.dealt(Piece.O)  # the piece out of view, which a last hold swaps in
    for step in solution:
        assert step in legal_steps(seen) or step.placement.piece == seen.hold == seen.queue[0]
        seen = seen.play(step).after
    assert seen.stack == 0


def carved(rng, lines, pieces):
    """A game played backwards, so that buried pieces, tucks, kicks and early clears all come up."""
    while True:
        rows = []  # each a set of its filled columns, floor first
        queue = []
        left = rng.randrange(6)
        for _ in range(20 * pieces):
            piece = rng.choice(list(Piece))
            x = left + rng.randrange(4)
            y = rng.randint(0, len(rows))
            cells = [(x + dx, y + dy) for dx, dy in rng.choice(ORIENTATIONS[piece]).cells]
            grown = [set(row) for row in rows]
            for cleared in sorted({y for _, y in cells}):
                if cleared >= len(grown) or rng.random() < 0.2:
                    grown.insert(cleared, set(range(10)))
            if len(grown) <= lines and all(x in grown[y] for x, y in cells):
                for x, y in cells:
                    grown[y].remove(x)
                rows = grown
                queue.insert(0, piece)
            if len(queue) == pieces:
                return bitboard.from_cells([(x, y) for y, row in enumerate(rows) for x in row]), queue


def compare_solvers(rules, cases, seed, pieces=3, **more):
    rng = random.Random(seed)
    solvable = 0
    for _ in range(cases):
        board, queue = carved(rng, rng.randint(3, min(6, rules.height)), pieces)
        lines = (board.bit_count() + 4 * pieces) // 10
        queue += rng.choices(list(Piece), k=rng.randrange(2))
        held = queue.pop(rng.randrange(2)) if rules.rule_set.has_hold and rng.random() < 0.4 else None
        spent = bool(held) and rng.random() < 0.3
        seen = position(board, queue_text(queue), rules, hold=held, hold_spent=spent, **more)
        hold = rng.random() < 0.8
        found = find_perfect_clears(seen, lines, hold=hold)
        plain = find_perfect_clears(seen, lines, hold=hold, compiled=False)
        assert tilings(seen, found) == tilings(seen, plain), seen
        for solution in found + plain:
            assert_legal(seen, solution)
            assert hold or not any(step.hold for step in solution)
        solvable += bool(found)
    return solvable


@pytest.mark.parametrize(
    ("rules", "more"),
    [
        (MODERN, {}),
        (make_rules("modern", half_turns=True), {}),
        (make_rules("modern", height=4), {}),
        (make_rules("classic"), {}),
        (make_rules("research"), {}),
        (make_rules("tetrio"), {}),
        (MODERN, {"lines": 200, "clocked": True}),
    ],
    ids=["modern", "half turns", "low well", "classic", "research", "tetrio", "instant gravity"],
)
def test_the_compiled_solver_finds_what_the_plain_one_does(rules, more):
    assert compare_solvers(rules, 40, seed=1, **more) >= 2


def test_every_reference_row_matches(reference):
    for row in reference("perfect-clears"):
        board = stack(" ".join(row["board"]))
        *_, result = solve_pattern(board, row["pattern"], MODERN, row["lines"], hold=row["hold"])
        assert (result.solved, result.queues) == (row["solved"], row["queues"]), row


def test_the_perfect_clear_opener_has_its_well_known_rate():
    *_, result = solve_pattern(stack(OPENER), "I,*p4", MODERN)
    assert (result.solved, result.queues, result.lines) == (711, 840, (4,))
    failing = result.failing()
    assert result.failing(3) == failing[:3]
    queues = map(queue_text, result.patterns[0].queues())
    assert failing == [queue for queue in queues if not find_perfect_clears(position(OPENER, queue), limit=1)]


def giving_up(*_):
    yield 0.0
    return False


@pytest.mark.parametrize("hold", [True, False])
@pytest.mark.parametrize("pattern", ["O,*p2", "[OI],[^ZTI]p2,[JL],[SZ]"])
def test_each_way_to_judge_a_pattern_gives_the_same_verdicts(monkeypatch, pattern, hold):
    def verdicts(**settings):
        *_, result = solve_pattern(stack(TWO_LINES), pattern, MODERN, 2, hold=hold, **settings)
        return result.verdicts

    plain = verdicts(compiled=False)
    assert set(plain) == {0, 1}
    assert verdicts() == plain
    monkeypatch.setattr(host, "_QUEUES_AT_ONCE", 5)
    monkeypatch.setattr(host, "_FUEL", 2)
    assert verdicts() == plain
    for method in ("_judge_by_graph", "_judge_by_covers"):
        with monkeypatch.context() as patch:
            patch.setattr(host, method, giving_up)
            assert verdicts() == plain


def test_a_million_queues_are_judged_at_every_height():
    *_, result = solve_pattern(stack("####....## ####...### ####..#### ####...###"), "*p7,*p3", MODERN)
    assert (result.solved, result.queues, result.lines) == (1_055_070, 1_058_400, (4, 6))


def test_a_model_plays_a_solution_from_an_empty_board():
    model = BoardData.from_text("", "TIOLJSZTOLJ", "modern")
    (solution,) = find_perfect_clears(position("", "TIOLJSZTOLJ"), lines=4, limit=1)
    for step in solution:
        model.place(*step)
    assert (model.stack, model.lines) == (0, 4)


def test_the_fewest_pieces_come_first():
    lengths = [len(solution) for solution in find_perfect_clears(position("######....", "IOOJLIT"))]
    assert lengths == sorted(lengths)
    assert set(lengths) == {1, 6}


def test_the_held_piece_can_be_played_last_but_not_after_a_hold_just_made():
    board = "######..## ######..##"
    assert not find_perfect_clears(position(board, "T", hold=Piece.O, hold_spent=True))
    seen = position("####....## ####....##", "O", hold=Piece.O)
    for compiled in (True, False):
        solution, *_ = find_perfect_clears(seen, compiled=compiled)
        assert [step.hold for step in solution] == [False, True]
        assert seen.play(solution[0]).after.play(solution[1]).after.stack == 0


def test_a_spin_is_named():
    solutions = find_perfect_clears(position("##....#### #...###### ##.#######", "TI"))
    assert [step.placement.spin for step in solutions[0]] == [Spin.FULL, Spin.NONE]


def test_ten_piece_solutions_have_the_spins_and_rotations_of_legal_moves():
    seen = position("", "IOLJSZTTOLJ")
    solutions = find_perfect_clears(seen, lines=4)
    assert len({frozenset(tiles_of(0, solution)) for solution in solutions}) == len(solutions)
    sample = random.Random(1).sample(solutions, 40)
    assert {step.placement.spin for solution in sample for step in solution} == set(Spin)
    for solution in sample:
        assert_legal(seen, solution)


def test_a_piece_that_has_fallen_cannot_climb_back():
    model = BoardData.from_text("##..##..##\n##..##..##", "OO", "classic")
    assert find_perfect_clears(model.snapshot())
    seen = model.snapshot()
    fallen = seen._replace(active=seen.active._replace(x=6, y=0))
    assert [solution[0].placement.x for solution in find_perfect_clears(fallen)] == [6]


@pytest.mark.parametrize("board", ["#.........", "##........ " * 7, "...#.##### ...#..####"])
def test_counting_rules_out_a_hopeless_board(board):
    assert not may_clear(position(board, "TIOLJ"))
    assert may_clear(position(OPENER, "TIOL"))


@pytest.mark.parametrize("compiled", [True, False])
def test_requests_are_answered_and_can_be_cancelled(compiled):
    agent = make_local_agent(replace(make_player("dellacherie"), compiled=compiled))
    one = pickle.loads(pickle.dumps(PerfectClearRequest(position(OPENER, "IJOZIL"), limit=1)))
    many = pickle.loads(pickle.dumps(PatternRequest(stack(TWO_LINES), "O,*p2", MODERN)))
    assert [len(answer) for answer in agent.think(one)] == [1]
    *_, result = agent.think(many)
    assert result.final
    assert result.solved
    agent.cancel()
    for request in (one, many):
        with pytest.raises(SearchCancelledError):
            list(agent.think(request))


def test_a_long_search_reports_progress_and_stops_when_told():
    heard = []
    with pytest.raises(SearchCancelledError):
        for news in search_perfect_clears(
            position("", "SZSZSZSZOOSZSZTT"), 6, cancelled=lambda: len(heard) == 3
        ):
            heard.append(news)
    assert heard == sorted(heard)
    assert 0 <= heard[0] <= heard[-1] < 1


@pytest.mark.parametrize(
    ("text", "size", "first"),
    [("T", 1, "T"), ("*!", 5040, "IOTSZJL"), ("t, [^T]p2", 30, "TIO"), ("LO[ZS]!,*", 14, "LOSZI")],
)
def test_a_pattern_counts_its_queues(text, size, first):
    pattern = parse_pattern(text)
    queues = list(pattern.queues())
    assert pattern.size == len(set(queues)) == size
    assert queue_text(queues[0]) == first
    assert pattern.length == len(first)
    assert pattern.queue_at(size // 3) == queues[size // 3]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "part 1"),
        ("T,,I", "part 2"),
        ("T,[SX]", "'[SX]'"),
        ("Tp2", "'Tp2'"),
        ("*p8", "from 1 to 7"),
        ("*p0", "from 1 to 7"),
        ("[SS]", "twice"),
        ("[^IOTSZJL]", "no piece"),
        ("*!,*!", "25,401,600 queues"),
        ("*!," * 5000 + "T", "35,001 pieces"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_pattern_is_refused_when_the_request_is_made(text, words):
    with pytest.raises(InputError) as refusal:
        PatternRequest(0, text, MODERN)
    assert words in str(refusal.value)


def test_another_width_is_refused():
    narrow = make_rules("modern", width=8)
    seen = position(0, "IIOO", narrow)
    assert not may_clear(seen)
    with pytest.raises(InputError, match="solver needs a well of 10 columns, not 8"):
        find_perfect_clears(seen)
    with pytest.raises(InputError, match="solver needs a well of 10 columns, not 8"):
        PatternRequest(0, "*p5", narrow)


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("board", "queue", "solved_by"),
    [
        ("###..##### ##..###### ###.###### ###..##### ####.#####", "SS", "srs"),
        ("#..####### #..#.##### #....##### #...######", "ZOO", "srs-up-right-left"),
    ],
)
def test_the_solver_kicks_as_the_rules_do(board, queue, solved_by, compiled):
    for system in ("srs", "srs-up-right-left"):
        seen = position(board, queue, make_rules("modern", half_turns=True, rotation_system=system))
        assert bool(find_perfect_clears(seen, hold=False, compiled=compiled)) == (system == solved_by)
