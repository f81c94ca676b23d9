"""The NES game, frame by frame."""

import random

import pytest

from tetris_core.errors import IllegalMoveError
from tetris_core.game.events import Ending
from tetris_core.game.frames import Buttons, soft_drop_points
from tetris_core.game.movement import Key
from tetris_core.game.pad import Pad
from tetris_core.rules.frames import NES_FRAMES, TIMELINES
from tetris_lab.replay.reading import parse_replay
from tetris_lab.replay.record import Recorder
from tetris_lab.replay.writing import replay_text
from tetris_model import BoardData

LEFT, RIGHT, A, B, DOWN = Key.LEFT, Key.RIGHT, Key.CW, Key.CCW, Key.SOFT_DROP
# An O that locks two columns to the right blocks the I after it, which can turn upright and fall.
ALMOST_FULL = "\n".join(["#####.###."] * 18)


class Console:
    """A game, and the buttons that were down a frame ago."""

    def __init__(self, board="", queue="OOOOOO", waits=False, **options):
        self.model = BoardData.from_text(board, queue, "nes", seed=1, **options)
        self.held = frozenset()
        if not waits:
            self.model.timers.first_wait = 0

    def hold(self, *keys, frames=1):
        for _ in range(frames):
            buttons = Buttons(frozenset(keys), frozenset(keys) - self.held)
            self.held = buttons.held
            self.model.play_frames(NES_FRAMES.frame_ms, lambda buttons=buttons: buttons)
        return self.model.active

    def frames_of_change(self, axis, *keys, frames):
        places = [getattr(self.model.active, axis), *(getattr(self.hold(*keys), axis) for _ in range(frames))]
        return [frame for frame in range(frames) if places[frame] != places[frame + 1]]

    def hold_until_lock(self, *keys):
        pieces = self.model.pieces
        while self.model.pieces == pieces and not self.model.ending:
            self.hold(*keys)


@pytest.mark.parametrize(("level", "falls"), [(0, [47, 95]), (9, [5, 11]), (18, [2, 5]), (29, [0, 1])])
def test_a_piece_falls_on_the_last_of_every_so_many_frames(level, falls):
    assert Console(start_level=level).frames_of_change("y", frames=falls[-1] + 1) == falls


@pytest.mark.parametrize(("double_speed", "rows"), [(True, 6), (False, 3)])
def test_level_39_falls_twice_a_frame(double_speed, rows):
    assert Console(start_level=39, double_speed=double_speed).hold(frames=3).y == 18 - rows


def test_the_first_piece_hangs_96_frames_or_until_down():
    assert Console(waits=True).frames_of_change("y", frames=100) == [96, 99]
    game = Console(waits=True)
    assert game.hold(LEFT).x == 3
    assert game.hold(frames=20).y == 18
    assert game.hold(DOWN).y == 17


def test_das_shifts_at_once_after_16_frames_and_then_every_6():
    assert Console(start_level=0).frames_of_change("x", LEFT, frames=40) == [0, 16, 22, 28]


def test_a_wall_charges_das_and_the_charge_outlasts_a_release_and_the_piece():
    game = Console()
    for _ in range(5):
        game.hold(LEFT)
        game.hold()
    game.hold_until_lock()
    assert game.model.timers.das == 16
    game.hold(RIGHT, frames=game.model.timers.idle)  # pressed between pieces, so it is no new press
    assert game.frames_of_change("x", RIGHT, frames=8) == [0, 6]


def test_nothing_shifts_or_charges_while_down_is_held():
    game = Console(start_level=0)
    game.hold(LEFT, frames=6)
    assert game.frames_of_change("x", LEFT, DOWN, frames=30) == []
    assert (game.model.timers.das, game.model.active.y) == (5, 18)


def test_right_beats_left_a_beats_b_and_a_turn_never_repeats():
    both = Console(queue="T", start_level=0).hold(LEFT, RIGHT, A, B, frames=15)
    assert both == Console(queue="T", start_level=0).hold(RIGHT, A)


def test_a_frame_shifts_before_it_turns():
    game = Console("\n".join([".....#...."] * 19), "I", start_level=0)  # the I cannot turn where it spawns
    assert {x for x, _ in game.hold(LEFT, A).cells} == {4}


def test_soft_drop_falls_on_the_third_frame_then_every_second_and_needs_a_press_for_each_piece():
    game = Console(start_level=0)
    assert game.frames_of_change("y", DOWN, frames=7) == [2, 4, 6]
    game.hold_until_lock(DOWN)
    assert game.model.score == 12  # 18 rows, which the NES reads as hexadecimal
    assert game.frames_of_change("y", DOWN, frames=50) == []


def test_a_soft_drop_that_is_let_go_scores_nothing():
    game = Console()
    game.hold(DOWN, frames=20)
    game.hold_until_lock()
    assert game.model.score == 0


@pytest.mark.parametrize(
    ("score", "rows", "after"),
    [(0, 0, 0), (0, 9, 9), (0, 15, 15), (0, 16, 10), (7, 8, 15), (9, 8, 11), (95, 9, 100), (1299, 19, 1310)],
)
def test_soft_drop_points_have_the_decimal_bug(score, rows, after):
    assert score + soft_drop_points(score, rows + 1) == after


@pytest.mark.parametrize(
    ("height", "idle"), [(0, 10), (1, 12), (4, 12), (5, 14), (9, 16), (12, 16), (13, 18)]
)
def test_the_entry_delay_grows_with_the_height_of_the_pivot(height, idle):
    game = Console("\n".join(["....##...."] * height), start_level=29)  # an O's pivot is in its top row
    game.hold_until_lock()
    assert game.frames_of_change("y", frames=idle + 1) == [idle]


def test_a_clear_adds_17_to_20_frames_by_the_global_clock():
    delays = []
    for phase in range(4):
        game = Console("####..####")
        game.model.timers.frame = phase
        game.hold_until_lock()
        delays.append(game.model.timers.idle - 10)
    assert sorted(delays) == [17, 18, 19, 20]


def test_burn_drought_and_tetris_lines_are_counted():
    game = Console("\n".join(["#####.####"] * 6), "IIOO")
    state = game.model.state
    for lines, burn in ((4, 0), (6, 2)):
        game.hold(frames=game.model.timers.idle)
        game.hold(A)
        game.hold_until_lock()
        assert (state.lines, state.tetris_lines, state.lines_since_tetris) == (lines, 4, burn)
    game.hold_until_lock()
    assert state.pieces_since_i == 1


def at_a_blocked_spawn():
    game = Console(ALMOST_FULL, "OIOO")
    recorder = Recorder(game.model)
    game.hold(RIGHT)
    game.hold()
    game.hold(RIGHT)  # on the frame that locks it
    game.hold(frames=game.model.timers.idle)
    assert game.model.state.is_blocked
    return game, recorder


def test_a_piece_that_locks_overlapping_ends_the_game():
    game, _ = at_a_blocked_spawn()
    assert game.model.snapshot().active is None  # to a search it is the end already
    game.hold_until_lock()
    assert (game.model.ending, game.model.pieces) == (Ending.BLOCK_OUT, 1)


def test_a_blocked_spawn_can_be_escaped_and_the_replay_follows():
    game, recorder = at_a_blocked_spawn()
    game.hold(A)
    game.hold_until_lock(DOWN)
    assert (game.model.ending, game.model.pieces) == (Ending.NONE, 2)
    text = replay_text(recorder.replay())
    replay = parse_replay(text)
    assert replay.game_at(1).active
    assert (replay.game_at(2).cells, replay.game_at(2).score) == (game.model.cells, game.model.score)
    with pytest.raises(IllegalMoveError):
        parse_replay(text.replace("\n2,I,5,", "\n2,I,9,"))
    unclocked = replay.game_at(0)
    unclocked.place(replay.moves[0].placement)
    assert unclocked.ending == Ending.BLOCK_OUT


def test_a_pad_gives_each_short_tap_a_frame_of_its_own_in_order():
    pad = Pad()
    for key in (LEFT, LEFT, A):
        pad.change(key, True)
        pad.change(key, False)
    pressed = [set(pad.read().pressed) for _ in range(5)]
    assert pressed == [{LEFT}, set(), {LEFT}, {A}, set()]
    assert not pad.read().held


def ragged_board(rng):
    """Board text with overhangs to tuck and spin under."""
    height = rng.randrange(3, 13)
    tops = [rng.randrange(height // 2, height + 1) for _ in range(10)]
    tops[rng.randrange(10)] = 0
    rows = ("".join(".#"[y < top and rng.random() < 0.7] for top in tops) for y in reversed(range(height)))
    return "\n".join(rows)


@pytest.mark.parametrize("level", [0, 18, 19, 29, 39])
def test_the_taps_of_every_legal_lock_play_that_lock(level):
    rng = random.Random(level)
    finishes = 0
    for tap_hz in TIMELINES:
        for reaction in (0, rng.choice([1, 6, 18]), rng.choice([21, 24, 30, 60])):
            options = {"start_level": level, "tap_hz": tap_hz, "reaction_frames": reaction}
            game = Console(ragged_board(rng), rng.choice("IOTSZJL"), **options)
            game.hold(frames=rng.choice([0, rng.randrange(3)]))  # as after a hand-over in mid-fall
            seen = game.model.snapshot()
            views = [seen]
            if reaction and (openings := list(seen.tap_reach().options)):
                views.append(seen.committed(rng.choice(openings)))
            for reach in (view.tap_reach() for view in views):
                locks = reach.locks()
                for at in locks if level else rng.sample(locks, 3):  # a piece takes 900 frames at level 0
                    route = reach.taps_to(at)
                    finishes += route.leeway is not None
                    assert lock_by_taps(game.model.copy(), route.taps).bits == at.bits
    assert finishes


def lock_by_taps(model, taps):
    locks = []
    model.on_lock.append(locks.append)
    keys_at = {tap.frame: frozenset(tap.keys) for tap in taps}
    keys = (keys_at.pop(frame, frozenset()) for frame in range(2000))
    buttons = (Buttons(each, each) for each in keys)
    model.play_frames(2000 * NES_FRAMES.frame_ms, lambda: None if locks else next(buttons))
    assert not keys_at
    return locks[0].placement
