"""A review's faults and lessons: one for each chance, true to the game, and with their cost in time."""

import csv
import io
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path

import pytest
from claim_checker import check_review
from imperfect_games import SETTINGS, imperfect_game

from tetris_core.explain.names import move_in_brief
from tetris_core.game.movement import Key, Placement, landing
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_drills.mistakes import mistakes_in
from tetris_lab.coach.exemptions import Excuse
from tetris_lab.coach.fault_kinds import FaultKind, kind_advice, kind_title
from tetris_lab.coach.judging import review_game
from tetris_lab.coach.pace import pace_of
from tetris_lab.replay import Recorder, load_replay
from tetris_model import BoardData

INPUTS = Path("/work/shared/inputs")
needs_inputs = pytest.mark.skipif(not INPUTS.is_dir(), reason="the sample games are not here")
S_SLOT = "#.........\n#..#......\n#.########\n#..#######\n#..#######"


@cache
def sample(name):
    return review_game(load_replay(INPUTS / name))


@cache
def imperfect_reviews():
    return [review_game(imperfect_game(*setting, seed, 45)) for seed, setting in enumerate(SETTINGS)]


def drop(model, piece, rotation, x):
    model.place(landing(model.stack, Placement(Piece[piece], rotation, x, 22)), verify=False)


@needs_inputs
def test_twelve_pieces_that_pass_up_one_spin_are_one_fault_and_one_puzzle():
    review = sample("sprint-a.replay")
    span = range(21, 33)
    (fault,) = (each for each in review.faults if each.at in span and each.kind != FaultKind.STALL)
    assert fault.heading.startswith("Pieces 22–33: missed S-spin double")
    assert [at for at in review.worst(100) if at in span] == [fault.at]
    assert sum(puzzle.state.pieces in span for puzzle in mistakes_in(review, lambda move: True)) == 1
    verdict = review.verdicts[fault.at]
    assert verdict.best.summary == "S spins into columns 2–3 for a double."
    assert verdict.best_keys[-3:] == ["soft_drop", "ccw", "hard_drop"]


@needs_inputs
def test_the_stalls_are_the_largest_losses_of_the_sprint(lab):
    review = sample("sprint-a.replay")
    first, second, *others = sorted(review.faults, key=lambda fault: -fault.seconds)
    assert [(each.kind, each.pieces) for each in (first, second)] == [("stall", "9"), ("stall", "23")]
    assert second.seconds > 1.5 > sum(each.seconds for each in others)
    assert review.lessons[0].kind == FaultKind.STALL
    for at in (25, 55):
        assert "cover" not in review.verdicts[at].reason
        assert "already there" in review.verdicts[at].reason
    text = lab.text("review", INPUTS / "sprint-a.replay")
    assert text.startswith("Lesson 1: Stall ×2, 3.4 s\n")
    assert [lesson.kind for lesson in review.lessons] == [FaultKind.STALL, FaultKind.FINESSE]
    (blunder,) = (line for line in text.splitlines() if line.startswith("Piece 34: blunder"))
    assert "got away with it: it cost under 0.1 s" in blunder
    assert "This move costs" not in blunder
    rows = list(csv.DictReader(io.StringIO(lab.text("review", INPUTS / "sprint-a.replay", "--csv", "-"))))
    assert (rows[8]["seconds"], rows[8]["faults"], rows[8]["lesson"]) == ("2.115", "stall", "1")
    assert rows[22]["part_of"] == rows[25]["part_of"] != ""


@needs_inputs
def test_the_round_was_lost_to_a_perfect_clear_and_gave_up_no_tetris():
    review = sample("versus-a.replay")
    assert review.lessons[0].kind == FaultKind.SPIKE
    assert "A perfect clear sent 9 of them." in review.lessons[0].text
    assert "115 attack a minute against 53" in review.lessons[0].text
    assert review.lessons[0].faults[0].frames == (48, 43, 48)
    assert "4 at piece 43, 1 at piece 44 and 9 at piece 48" in review.lessons[0].text
    assert "tetris" not in review.verdicts[35].reason
    assert [sum(blow.attack for blow in seat) for seat in review.exchange] == [25, 54]
    assert check_review(review.replay, review.to_json())


@needs_inputs
def test_a_lesson_and_its_verdicts_describe_the_same_difference():
    review = sample("versus-a.replay")
    risks = [fault for fault in review.faults if fault.kind == FaultKind.DANGER]
    assert [fault.frames[0] for fault in risks] == [29, 35, 38, 45]
    assert all(review.verdicts[fault.at].cost.is_a_risk for fault in risks)
    assert "T-spin" not in review.verdicts[45].reason + review.verdicts[45].advice  # the game ended first
    assert review.fault_at(45).cost == 0
    assert review.verdicts[35].advice.endswith("which keeps column 7 open.")
    assert not any("well open" in review.verdicts[at].advice for at in (34, 35))


def test_every_claim_is_true_of_the_game_that_was_played():
    checked = Counter()
    for review in imperfect_reviews():
        checked += check_review(review.replay, review.to_json())
    assert checked.total() > 100
    assert {"gives_up", "covers", "keeps_covered", "leaves_old_holes", "fewer", "missed", "stall"} <= set(
        checked
    )


@pytest.mark.parametrize("lie", ["covers a hole in column 1", "burns 9 more lines", "tops out", "is ugly"])
def test_the_checker_catches_a_false_claim(lie):
    review = imperfect_reviews()[0]
    report = review.to_json()
    report["moves"][0]["reason"] = lie
    with pytest.raises(AssertionError):
        check_review(review.replay, report)


def test_each_flagged_move_is_in_one_fault_and_lessons_are_few():
    for review in imperfect_reviews():
        flagged = [at for at, verdict in enumerate(review.verdicts) if verdict.flagged]
        assert sorted(at for fault in review.faults for at in fault.moves) == flagged
        assert sum(review.counts.values()) == len(review.verdicts)
        assert 1 <= len(review.lessons) <= 3
        assert all((fault.seconds is not None) for fault in review.faults if review.is_a_race)
    assert len({(kind_title(kind), kind_advice(kind)) for kind in FaultKind}) == len(FaultKind)


def test_the_bad_moves_of_a_sprint_cost_no_more_than_the_cells_that_are_left():
    review = imperfect_reviews()[0]
    cells = review.replay.game_at(len(review.verdicts)).stack.bit_count()
    seconds = sum(fault.seconds for fault in review.faults if fault.has_better_move)
    assert 0 < seconds <= cells / 4 * review.pace.piece + 1e-9


def test_a_spin_pays_for_its_soft_drop_only_against_a_clock():
    def verdict(time_ms):
        model = BoardData.from_text(S_SLOT, "SLJTIO", make_rules("modern", mode="sprint"), seed=1)
        model.time_ms = time_ms
        recorder = Recorder(model)
        model.time_ms *= 2
        drop(model, "S", 0, 5)
        return review_game(recorder.replay()).verdicts[0]

    untimed, timed = verdict(0), verdict(300)
    assert "spun into row 1" in move_in_brief(untimed.best)
    assert (untimed.toll, timed.toll) == (0, 0.25)
    assert timed.loss == pytest.approx(untimed.loss - 0.25)


def test_a_soft_drop_that_gains_too_little_is_not_advised():
    excused = [
        each for review in imperfect_reviews() for each in review.verdicts if each.excuse == Excuse.SOFT_DROP
    ]
    assert excused
    assert not any(each.diverges or each.loss for each in excused)


def test_the_pace_is_that_of_the_pieces_that_a_person_played():
    game = imperfect_reviews()[0].replay
    straight, dropped = (Key.HARD_DROP,), (Key.SOFT_DROP, Key.HARD_DROP)
    pieces = [(200, straight)] * 5 + [(300, dropped)] * 3 + [(1200, straight)] + [(1, None)] * 20
    clock = accumulate(ms for ms, _ in pieces)
    moves = [
        move._replace(time_ms=now, presses=keys)
        for move, now, (_, keys) in zip(game.moves, clock, pieces, strict=False)
    ]
    pace = pace_of(replace(game, moves=moves))
    assert (pace.usual, pace.stalls) == (0.2, (8,))
    assert pace.soft_drop == pytest.approx(0.1)
    assert pace_of(replace(game, moves=[move._replace(time_ms=0) for move in moves])) is None


def lost_round(holes_at, others_pieces=0):
    """A round in a low well, where O pieces are stacked up after one double, or the opponent's two."""
    rules = make_rules("modern", mode="versus", height=16)
    boards = ("########..\n" * 2 * doubles + "#.########" for doubles in (1, 2))
    model, other = (BoardData.from_text(board, "O" * 30, rules, seed=1) for board in boards)
    recorder, others = Recorder(model), Recorder(other)
    while not model.ending:
        for hole in holes_at(model.pieces):
            model.receive_garbage(1, hole=hole)
        model.time_ms += 1000
        drop(model, "O", 0, 2 * (model.pieces % 4) if model.pieces else 8)
    for piece in range(others_pieces):
        other.time_ms += model.time_ms // others_pieces
        drop(other, "O", 0, 2 * (piece % 4) if piece > 1 else 8)
    replay = replace(recorder.replay("human"), opponent=others.replay("rival") if others_pieces else None)
    return review_game(replay, "lee", 1)


@pytest.mark.parametrize(
    ("kind", "holes_at", "others_pieces"),
    [
        (FaultKind.SPIKE, lambda piece: [9] * 12 * (piece == 8), 0),
        (FaultKind.PRESSURE, lambda piece: [9], 0),
        (FaultKind.CHEESE, lambda piece: [6 + piece % 2], 0),
        (FaultKind.SLOWNESS, lambda piece: [9], 24),
    ],
)
def test_a_lost_round_opens_with_its_cause(kind, holes_at, others_pieces):
    review = lost_round(holes_at, others_pieces)
    assert review.post_mortem.cause == kind
    assert review.lessons[0].kind == kind
    assert review.lessons[0].text.startswith(review.post_mortem.text)


def test_a_spike_is_only_what_came_within_three_seconds_however_slow_the_player():
    model = BoardData(make_rules("modern", mode="versus"), seed=1)
    model.clocked = True
    recorder = Recorder(model)
    for rows in (6, 9, 9, 4):
        model.receive_garbage(rows)
        model.time_ms += 2500
    while not model.ending:
        model.drop_down()
    arguments = review_game(recorder.replay("human"), "lee", 1).post_mortem.arguments
    assert (arguments["rows"], arguments["seconds"]) == (18, 3)


def test_an_i_beside_the_well_is_the_misdrop_that_lost_the_round():
    model = BoardData.from_text(
        "#########.\n" * 16, "IOSZSZOOOO", make_rules("modern", mode="versus"), seed=1
    )
    recorder = Recorder(model)
    drop(model, "I", 1, 8)
    while not model.ending:
        model.drop_down()
    review = review_game(recorder.replay())
    assert (review.post_mortem.cause, review.post_mortem.turned_at) == ("misdrop", 0)
    assert review.lessons[0].kind == FaultKind.MISDROP
