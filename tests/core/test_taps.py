"""The model of NES hands, in plain Python and in the kernels, held to the reference data and the oracle."""

import random
from itertools import pairwise, product

import oracle
import pytest
from nes_games import cells_of, random_nes_game
from nes_oracle import TIMELINES, Falling, Oracle

from tetris_ai import TetrisAI
from tetris_core.errors import IllegalMoveError
from tetris_core.game.movement import Key
from tetris_core.game.taps import Hands, Opening, Tap
from tetris_core.rules import make_rules
from tetris_kernels.backend import compiled_listers
from tetris_model import BoardData

TAP_HZ = {timeline: tap_hz for tap_hz, timeline in TIMELINES.items()}


@pytest.fixture(scope="module")
def kernel_locks():
    lister_for = compiled_listers()
    return lambda seen, straight=False: cells_of(
        step.placement for step in lister_for(seen, straight).list_moves(seen)[0]
    )


def game_of(row):
    hands = {"tap_hz": TAP_HZ[row["timeline"]], "reaction_frames": row.get("reaction", 0)}
    rules = make_rules("nes", start_level=row["level"], **hands)
    return BoardData.from_text("\n".join(row["board"]), row["piece"], rules, seed=row["id"])


def locks_in(row, places=None):
    locks = [frozenset(map(tuple, lock)) for lock in row["locks"]]
    return set(locks) if places is None else {locks[place] for place in places}


def candidates_of(decision):
    return cells_of(candidate.placement for candidate in decision.candidates)


def test_every_move_of_the_reference(reference):
    rows = reference("nes/moves")
    assert rows
    for strategy, compiled in (("lee", False), ("lee", True), ("nes", True)):
        ai = TetrisAI(BoardData("nes"), strategy, 1, compiled=compiled)
        for row in rows:
            ai.model = game_of(row)
            assert candidates_of(ai.decide()) == locks_in(row), (row["id"], strategy, compiled)


def test_every_blind_lock_and_option_of_the_reference(reference, kernel_locks):
    rows = reference("nes/adjustments")
    kinds = (("lee", 1, False), ("lee", 2, True), ("nes", 3, True))
    players = [TetrisAI(BoardData("nes"), name, depth, compiled=way) for name, depth, way in kinds]
    assert rows
    for row in rows:
        seen = game_of(row).snapshot()
        options = {
            Opening(each["x"] - 5, each["turns"]): locks_in(row, each["locks"]) for each in row["options"]
        }
        if seen.active is None:
            assert not row["locks"]
            continue
        reach = seen.tap_reach()
        assert cells_of(reach.locks()) == kernel_locks(seen) == locks_in(row), row["id"]
        assert cells_of(reach.blind_locks()) == locks_in(row, row["blind"]), row["id"]
        assert {each: cells_of(reach.locks_of(each)) for each in reach.options} == options, row["id"]
        assert {each: kernel_locks(seen.committed(each)) for each in options} == options, row["id"]
        for ai in players:
            decision = ai.decide(seen)
            opening = decision.snapshot.hands.opening
            assert candidates_of(decision) == (options[opening] if opening else locks_in(row)), row["id"]


def in_mid_air(rng, **settings):
    """A position whose piece may have been moved already, with the oracle and its own view of that piece."""
    model = random_nes_game(rng, **settings)
    rules = model.rules
    keys = rng.choices([Key.LEFT, Key.RIGHT, Key.CW, Key.CCW, Key.DOWN], k=rng.choice([0, 0, 4, 12]))
    for key in keys:
        model.press(key)
    fall_timer = rng.randrange(rules.speed(0).frames) if keys else 0
    seen = model.snapshot()._replace(hands=Hands(fall_timer, rules.reaction_frames))
    slow = Oracle(oracle.cells_of(seen.stack), seen.active.piece.name, model.level, rules.tap_hz, fall_timer)
    places = (
        Falling(state, x, y) for state in range(len(slow.offsets)) for x in range(10) for y in range(20)
    )
    (start,) = (at for at in places if slow.cells(at) == frozenset(seen.active.cells))
    return seen, slow, start


def test_one_move_reaches_what_the_oracle_does(kernel_locks):
    rng = random.Random(1)
    finishes = 0
    for tap_hz, level in [(10, 0), (30, 8), (24, 9), *product(TIMELINES, (12, 18, 19, 29, 29, 39, 39, 39))]:
        rows = 20 if level < 12 else None  # a slow piece has many frames in each row
        seen, slow, start = in_mid_air(rng, rows=rows, start_level=level, tap_hz=tap_hz, reaction_frames=0)
        whole, straight = slow.locks(start), slow.locks(start, straight=True)
        assert cells_of(seen.tap_reach().locks()) == whole
        assert kernel_locks(seen) == whole
        assert cells_of(seen.tap_reach().locks(straight=True)) == straight
        assert kernel_locks(seen, straight=True) == straight
        finishes += len(whole - straight)
    assert finishes > 20


@pytest.mark.parametrize("reaction", [1, 7, 18, 21, 30])
def test_options_and_blind_locks_are_the_oracles(reaction, kernel_locks):
    rng = random.Random(reaction)
    for _ in range(6):
        seen, slow, start = in_mid_air(
            rng, reaction_frames=reaction, start_level=rng.choice([13, 18, 19, 29, 39])
        )
        reach = seen.tap_reach()
        options = slow.options(start, reaction)
        found = {each: (frozenset(at.cells), frame) for each, (at, frame) in reach.options.items()}
        assert found == {each: (slow.cells(at), at.frame) for each, at in options.items()}
        assert cells_of(reach.blind_locks()) == slow.blind_locks(start, reaction)
        every_lock = cells_of(reach.blind_locks()).union(
            *(cells_of(reach.locks_of(each)) for each in reach.options)
        )
        assert cells_of(reach.locks()) == every_lock
        assert kernel_locks(seen) == every_lock
        assert kernel_locks(seen, straight=True) == cells_of(reach.locks(straight=True))
        for opening, option in reach.options.items():
            assert reach.option(opening) == option
            assert reach.opening_to(option.at) == opening
            assert kernel_locks(seen.committed(opening)) == cells_of(reach.locks_of(opening))
        for opening in rng.sample(list(reach.options), min(1, len(options))):
            assert cells_of(reach.locks_of(opening)) == slow.locks(options[opening])


def test_the_taps_of_each_lock_lead_there_and_its_leeway_is_real():
    rng = random.Random(5)
    finishes = 0
    for _ in range(30):
        seen, slow, start = in_mid_air(rng)
        if seen.hands.reaction and (options := list(seen.tap_reach().options)) and rng.random() < 0.5:
            seen = seen.committed(rng.choice(options))
        reach = seen.tap_reach()
        for target in reach.locks():
            taps, leeway = reach.taps_to(target)
            assert slow.dropped(slow.run(start, dict(taps))) == frozenset(target.cells)
            shortest = min(slow.taps[1], slow.taps[2] - slow.taps[1])
            gaps = [later.frame - earlier.frame for earlier, later in pairwise(taps)]
            two_frames = bool(leeway) and gaps[-1:] == [1]
            assert all(gap >= shortest for gap in gaps[: len(gaps) - two_frames])
            if leeway:
                finishes += 1
                opening, finish = dict(taps[: -1 - two_frames]), taps[-1 - two_frames :]
                ends = (
                    slow.run(start, opening | {frame + late: keys for frame, keys in finish})
                    for late in range(21 * slow.frames_per_row if slow.frames_per_row < 4 else 0)
                )
                working = [end for end in ends if end and slow.dropped(end) == frozenset(target.cells)]
                assert slow.frames_per_row >= 4 or len(working) == leeway
    assert finishes > 20


def test_a_lock_out_of_reach_has_no_taps_and_an_opening_that_locks_is_no_option():
    model = BoardData.from_text("", "O", "nes", start_level=29, tap_hz=10, reaction_frames=30)
    reach = model.snapshot().tap_reach()
    assert reach.taps_to(model.ghost._replace(x=3)).taps == (Tap(0, (Key.LEFT,)),)
    assert not reach.options
    with pytest.raises(IllegalMoveError, match="cannot wait"):
        reach.locks_of(Opening(0, 0))
    model = BoardData.from_text("", "O", "nes", start_level=39, tap_hz=10)
    assert model.snapshot().tap_reach().taps_to(model.ghost._replace(x=0)) is None
