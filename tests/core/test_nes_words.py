"""What is said of a move under NES rules is checked against the boards, as sets of cells."""

import random
import re
from collections import Counter
from dataclasses import replace
from functools import cache

import oracle
import pytest
from summary_oracle import NES_KINDS, Plan, check, holes, made_holes, top

from tetris_ai import TetrisAI
from tetris_core.explain.hands import tap_texts
from tetris_core.explain.names import move_in_brief, step_in_brief
from tetris_core.explain.points import chance_text, chance_texts
from tetris_core.explain.reasons import Cause
from tetris_core.game import bitboard
from tetris_core.game.bitboard import count_holes
from tetris_core.game.movement import TURNS
from tetris_core.game.taps import Hands
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import Piece
from tetris_core.summary.claims import Kind
from tetris_model import BoardData

GAMES = (
    ("nes", {}),
    ("nes", {"start_level": 19, "tap_hz": 12, "reaction_frames": 21}),
    ("nes", {"start_level": 29, "tap_hz": 20}),
    ("stacker", {"start_level": 19, "tap_hz": 10, "reaction_frames": 0}),
    ("dt10", {"tap_hz": 15}),
)
FOREIGN = re.compile(r"\b(hold|held|T-spin|T-slot|combo|back.to.back|garbage|attack|perfect|hard|surge)\b")
READY = "#########.\n" * 4


@cache
def decisions():
    """Play with slips in it, and on random boards, so that there are stacks of every kind."""
    rng = random.Random(0)
    boards = ((READY, "IT"), ("#######..#\n" + READY, "OT"))
    found = [TetrisAI(BoardData.from_text(*board, "nes", 0), "nes").decide() for board in boards]
    for strategy, options in GAMES:
        rules = make_rules("nes", **options)
        model = BoardData(rules, 1)
        ai = TetrisAI(model, strategy)
        for number in range(70):
            if model.check_game_over() or (number > 45 and number % 3 == 0):
                ai.model = model = BoardData.from_text(oracle.random_board(rng, 10, 10), "", rules, number)
            decision = ai.decide()
            if decision.best:
                found.append(decision)
                model.place(rng.choice(decision.candidates[:3]))
    return found


def tops(board):
    return [top(board, x) for x in range(10)]


def depth(board, x):
    return min(top(board, side) for side in (x - 1, x + 1) if 0 <= side < 10) - top(board, x)


def long_bar(board, x):
    return {(x, top(board, x) + dy) for dy in range(4)}


def reaches(seen, board, x):
    """Whether taps alone take a long bar from its spawn to the top of the column."""
    seen = seen._replace(stack=bitboard.from_cells(tuple(board)), hands=Hands())
    start = seen.spawned(Piece.I)
    locks = seen._replace(active=start).tap_reach().locks(straight=True) if start else []
    return long_bar(board, x) in [set(at.cells) for at in locks]


def is_ready(seen, board):
    fits = (x for x in range(10) if len(oracle.lock(board, long_bar(board, x), 10)[1]) == 4)
    return any(reaches(seen, board, x) for x in fits)


def is_well(board, x):
    return sorted(tops(board))[1] > top(board, x) and depth(board, x) >= 2


def check_nes(candidate, claim):
    plan = Plan(candidate)
    before, after = plan.boards[:2]
    seen = candidate.moves[0].after
    x = claim.columns[0]
    if claim.leeway:
        assert claim.leeway == candidate.taps.leeway <= 2
    match claim.kind:
        case Kind.BURNS | Kind.NEXT_BURNS:
            assert 4 > claim.clear.lines == len(plan.rows[claim.kind == Kind.NEXT_BURNS]) > 0
        case Kind.CLEARS | Kind.NEXT_CLEARS | Kind.SETS_UP:
            assert claim.clear.lines == len(plan.rows[claim.board]) == 4
        case Kind.TUCKS:
            check(plan, claim)
            turns_late = any(key in TURNS for tap in candidate.taps.taps[-2:] for key in tap.keys)
            assert turns_late or not claim.is_spin
            assert claim.leeway or (candidate.taps.leeway or 3) > 2
        case Kind.COVERS_WELL:
            assert is_well(before, x)
            check(plan, claim._replace(kind=Kind.HOLE))
        case Kind.OPENS_WELL:
            assert is_well(after, x)
            assert any(
                hole[0] == x and hole[1] >= top(after, x) for hole in plan.followed(holes(before), 0, 1)
            )
        case Kind.TETRIS_READY | Kind.STAYS_READY:
            assert is_ready(seen, after)
            assert is_ready(seen, before) == (claim.kind == Kind.STAYS_READY)
        case Kind.MAKES_DEPENDENCY:
            assert depth(before, x) < 3 <= min(depth(after, x), depth(plan.boards[-1], x))
        case Kind.ENDS_DEPENDENCY:
            assert depth(after, x) < 3 <= depth(before, x)
            assert (x, top(before, x)) in plan.pieces[0]
        case Kind.KEEPS_REACH | Kind.REGAINS_REACH | Kind.LOSES_REACH:
            assert x in (0, 9)
            assert reaches(seen, before, x) == (claim.kind != Kind.REGAINS_REACH)
            assert reaches(seen, after, x) == (claim.kind != Kind.LOSES_REACH)
        case Kind.LATE_TAP:
            assert claim.leeway
        case Kind.FORCED_HOLE | Kind.ONLY_PLACE:
            free = plan.seen._replace(hands=plan.seen.hands._replace(opening=None))
            clean = [at for at in free.tap_reach().locks() if not made_holes(before, at.cells, 10)]
            assert clean == ([candidate.placement] if claim.kind == Kind.ONLY_PLACE else [])
        case _:
            check(plan, claim)


def test_every_claim_is_true_of_the_boards_and_every_kind_occurs():
    rng = random.Random(1)
    kinds = Counter()
    for decision in decisions():
        moves = decision.candidates
        for candidate in (*moves[:2], *rng.sample(moves, min(len(moves), 2))):
            for claim in candidate.claims:
                check_nes(candidate, claim)
                kinds[claim.kind] += 1
            plan = Plan(candidate)
            said = {claim.kind for claim in candidate.claims}
            assert plan.is_mended(plan.made) or said & {
                Kind.HOLE,
                Kind.FORCED_HOLE,
                Kind.COVERS_WELL,
                Kind.TOPS_OUT,
            }
            assert not plan.rows[0] or said & {Kind.CLEARS, Kind.BURNS, Kind.TOPS_OUT}
            assert not FOREIGN.search(candidate.summary), candidate.summary
            assert len(candidate.summary) <= 100, candidate.summary
    assert set(kinds) >= NES_KINDS


def check_clause(text, reason):
    """Returns the words that mark the clause's kind."""
    visible = len(reason.loss.lines[0])
    winner, loser = map(Plan, reason.loss.plans)
    ours, theirs = winner.boards[visible], loser.boards[visible]
    tetrises = [sum(len(rows) == 4 for rows in plan.rows[:visible]) for plan in (winner, loser)]
    burns = [sum(len(rows) % 4 for rows in plan.rows[:visible]) for plan in (winner, loser)]
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if "the tetris" in text:
        assert tetrises[0] > tetrises[1] == 0
    elif text.startswith("burns"):
        assert numbers[0] == burns[1] > burns[0]
    elif "the well" in text:
        x = tops(ours).index(min(tops(ours)))
        assert is_well(ours, x)
        assert sum(hole[0] == x for hole in holes(theirs)) > sum(hole[0] == x for hole in holes(ours))
    elif "tetris ready" in text:
        assert is_ready(reason.ends[0], ours)
        assert not is_ready(reason.ends[1], theirs)
    elif "out of reach" in text:
        x = 0 if "left" in text else 9
        assert reaches(reason.ends[0], ours, x)
        assert not reaches(reason.ends[1], theirs, x)
    elif "long bar" in text:
        assert depth(ours, numbers[0] - 1) < 3 <= depth(theirs, numbers[0] - 1)
    elif "bumpier" in text:
        left, right = (number - 1 for number in numbers)
        assert abs(top(theirs, left) - top(theirs, right)) > abs(top(ours, left) - top(ours, right))
    return re.findall("the tetris|burns|the well|tetris ready|out of reach|long bar", text)


def test_every_reason_is_true_of_the_boards_and_a_forecast_has_its_cost():
    rng = random.Random(2)
    said = set()
    for decision in decisions():
        others = decision.candidates[1:]
        without_outlooks = replace(decision, rank_moves=None)
        for other in others[:1] + rng.sample(others, min(len(others), 2)):
            reason = (decision if rng.random() < 0.1 else without_outlooks).reason(other)
            for clause in reason.clauses:
                said.update(check_clause(clause.text, reason))
            for text in (reason.plain, reason.text, reason.faults, reason.exact_faults):
                assert not FOREIGN.search(text), text
            cost = round(decision.best.score - other.score)
            if reason.loss.cause == Cause.FORECAST and cost > 1:
                assert re.search(
                    rf"Move {reason.rank} (is safer .*, but )?costs {cost:,} points", reason.plain
                )
                assert f"is {cost:,} points behind move 1" in reason.text
                assert not re.search(r"\d\.\d+(?![\d%])|\d{4} point", reason.text), reason.text
    assert len(said) == 6


def test_the_first_plan_and_the_adjustment_are_told_or_why_there_are_none():
    told = Counter()
    for decision in decisions():
        seen, best, text = decision.snapshot, decision.best, decision.adjustment
        if not seen.rules.reaction_frames:
            assert text == ""
        elif decision.first_plan:
            assert step_in_brief(seen, decision.first_plan) in text
            assert f" {seen.previews[0].name} next" in text
            adjusts = decision.first_plan.placement.cells != best.cells
            assert text.endswith(f"adjusts to {move_in_brief(best)}." if adjusts else "keeps to that plan.")
            told[adjusts] += 1
        elif "locks before" in text:
            reach = seen.tap_reach()
            ready = max((tap.frame for tap in best.taps.taps), default=0) + 6  # the slowest tap's frames
            fallen = seen.rules.speed(seen.lines).fallen(max(seen.hands.reaction, ready))
            assert fallen >= seen.active.y - best.y - 2  # a turn moves the lowest cell by up to two rows
            assert best.placement in reach.blind_locks()
            told["blind"] += 1
        else:
            assert "next piece" in text
    assert set(told) == {True, False, "blind"}


@pytest.mark.parametrize(
    ("board", "queue", "cells", "summary"),
    [
        ("#########.\n" * 4, "I", [(9, 0), (9, 3)], "I scores a tetris."),
        ("#########.\n" * 4, "O", [(8, 4), (9, 5)], "O covers the well."),
        ("##....####\n" + "#########.\n" * 4, "I", [(2, 4), (5, 4)], "I burns a single and opens the well."),
        (
            "####......\n###.......\n",
            "I",
            [(3, 0), (6, 0)],
            "I tucks into columns 4–7 (2-frame window).",
        ),
    ],
)
def test_sentences(board, queue, cells, summary):
    model = BoardData.from_text(board, queue, "nes", 0, previews=0, start_level=19, reaction_frames=0)
    (move,) = (
        each for each in TetrisAI(model, "dt10", 1).decide().candidates if set(cells) <= set(each.cells)
    )
    assert move.summary == summary


def test_taps_are_grouped_and_a_wait_names_its_frame():
    model = BoardData.from_text("####......\n###.......\n", "I", "nes", 0, previews=0, start_level=19)
    moves = {move_in_brief(each): each for each in TetrisAI(model, "dt10", 1).decide().candidates}
    assert tap_texts(moves["I at 1"]) == ["left+cw", "left ×4"]
    assert tap_texts(moves["I at 4–7"]) == ["no taps"]
    assert tap_texts(moves["I at 4–7, tucked in row 1"]) == ["right", "frame 38: left (2 frames)"]


def test_a_chance_has_two_digits_and_a_third_to_tell_two_apart():
    texts = [chance_text(chance) for chance in (0, 1e-9, 0.00033, 0.0996, 0.5, 1.2)]
    assert texts == ["0%", "<0.0001%", "0.033%", "10%", "50%", "100%"]
    assert chance_texts(0.01231, 0.01244) == ("1.23%", "1.24%")


@pytest.mark.parametrize("lines", [128, 229, 426])
@pytest.mark.parametrize("board", ["#########.\n" * 4, "#######...\n" + "########..\n" * 7])
def test_a_forecast_is_the_mean_of_its_best_replies_where_there_is_no_preview_to_adjust_to(board, lines):
    model = BoardData.from_text(board, "I", "nes", 0, previews=0)
    model.restore(model.state.copy(lines=lines))
    ai = TetrisAI(model, "nes", 2)
    best = ai.judge(ai.decide().best.step)
    if not best.plan_goes_on:
        assert lines + best.lines >= model.rules.line_cap
        return
    weights = best.moves[0].after.next_weights
    replies = {piece: ai.replies(best, piece)[0] for piece in weights}
    holes = count_holes(best.moves[0].after.stack)
    if any(count_holes(reply.moves[0].after.stack) > holes + 1 for reply in replies.values()):
        # Below its root, the search skips such a lock. It can be the best where the cap is near.
        assert (
            sum(weights[piece] * replies[piece].score for piece in weights)
            >= sum(weights.values()) * best.score
        )
        return
    for term, whole in enumerate(best.terms):
        total = sum(weights[piece] * reply.terms[term].share for piece, reply in replies.items())
        assert total / sum(weights.values()) == pytest.approx(whole.share, rel=1e-4, abs=1)


def test_a_weighted_score_is_that_of_its_best_reply():
    ai = TetrisAI(BoardData("nes", 3), "dt10", 2)
    for move in ai.decide().candidates[:3]:
        assert ai.replies(move)[0].score == pytest.approx(move.score)
