"""NestrisChamps's recordings, filmed from our own games."""

import gzip
import random
from dataclasses import replace

import pytest
from ngf_captures import encode, film, own_game, spoiled

from tetris_core.errors import InputError, warnings_to
from tetris_lab.formats.detect import load_game
from tetris_lab.formats.ngf.decoding import MAX_BYTES
from tetris_lab.replay import parse_replay, replay_text


@pytest.fixture
def load(tmp_path):
    def load(data, name="game.ngf", **choice):
        (tmp_path / name).write_bytes(data)
        with warnings_to(lambda warning: None):
            return load_game(tmp_path / name, **choice)

    return load


def locks(moves):
    return [move.placement.bits for move in moves]


def end_of(replay):
    end = replay.game_at(len(replay.moves))
    return end.stack, end.lines, end.score


def without(shots, *pieces):
    return [shot for shot in shots if shot.piece not in pieces]


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize(("pack", "name"), [(gzip.compress, "game.ngf"), (bytes, "download")])
def test_every_lock_comes_back_from_each_version(load, version, pack, name):
    game = own_game()
    replay = load(pack(encode(film(game), version)), name)
    assert locks(replay.moves) == locks(game.moves)
    assert end_of(replay) == end_of(game)
    assert replay.warnings == []
    assert not replay.ending


def test_a_lock_has_the_time_at_which_it_came_to_rest(load):
    shots = film(own_game())
    replay = load(encode(shots))
    first, second = (set(move.placement.cells) for move in replay.moves[:2])
    rested = [next(shot.ms for shot in shots if shot.cells == cells) for cells in (first, first | second)]
    assert replay.moves[1].time_ms - replay.moves[0].time_ms == rested[1] - rested[0]


@pytest.mark.parametrize(("level", "double_speed"), [(9, True), (29, True), (39, True), (39, False)])
def test_the_start_level_and_the_speed_are_found(load, level, double_speed):
    game = own_game(20, start_level=level, double_speed=double_speed)
    rules = load(encode(film(game))).start.rules
    assert (rules.start_level, rules.double_speed) == (level, double_speed)


@pytest.mark.parametrize("seed", range(3))
def test_dropped_frames_and_noise_lose_no_lock(load, seed):
    game = own_game()
    replay = load(encode(spoiled(film(game), seed, dropped=0.4, speckled=0.2)))
    assert locks(replay.moves) == locks(game.moves)


def test_a_cell_that_is_misread_for_long_is_reported(load):
    game = own_game()
    shots = [
        shot._replace(cells=shot.cells | {(0, 15)}) if 20 <= shot.piece < 30 else shot for shot in film(game)
    ]
    replay = load(encode(shots))
    assert locks(replay.moves) == locks(game.moves)
    assert "misread" in replay.warnings[0]


def test_soft_drops_are_scored_and_a_wrapped_display_is_not_believed(load):
    game = own_game()
    rich = replace(game, start=game.start.copy(score=1_599_000), _keyframes=[])
    replay = load(encode(film(rich, drop_points=3)))
    assert end_of(replay)[2] == end_of(rich)[2] + 3 * (len(game.moves) - 1)
    assert end_of(replay)[2] > 1_600_000
    assert replay.warnings == []


def test_a_display_that_disagrees_with_the_locks_is_reported(load):
    shots = [shot._replace(lines=shot.lines + (shot.piece > 50)) for shot in film(own_game())]
    assert "differ from those on the screen" in load(encode(shots)).warnings[0]


@pytest.mark.parametrize("lost", [(12,), (25,), (33, 34)])
def test_pieces_that_no_frame_shows_are_found_by_search(load, lost):
    game = own_game()
    replay = load(encode(without(film(game), *lost)))
    assert locks(replay.moves) == locks(game.moves)
    times = [move.time_ms for move in replay.moves]
    assert times == sorted(set(times))


def test_a_long_gap_is_passed_over_and_reported_and_survives_saving(load):
    game = own_game()
    replay = load(encode(without(film(game), *range(21, 30))))
    assert locks(replay.moves) == locks(game.moves[:20] + game.moves[30:])
    assert end_of(replay) == end_of(game)
    assert "About 10 pieces could not be recovered" in replay.warnings[0]
    assert replay.seen(replay.game_at(19), 19).previews == (game.moves[20].placement.piece,)
    assert parse_replay(replay_text(replay)) == replay


@pytest.mark.parametrize("gap", ["T+1+2+3@1", "T+1+2+3@" + "+".join("1" * 10), "T@0", "X+1+2+3@0"])
def test_a_typed_gap_that_is_no_board_is_refused(gap):
    with pytest.raises(InputError, match=r"line 3.*gap"):
        parse_replay(f"# rules: nes\nframe,piece,x,rot,gap\n1,O,0,0,{gap}\n")


def test_a_recording_can_start_in_mid_game(load):
    game = own_game()
    replay = load(encode(without(film(game), *range(31))))
    assert locks(replay.moves) == locks(game.moves[31:])
    assert end_of(replay) == end_of(game)
    assert "mid-game" in replay.warnings[0]
    assert parse_replay(replay_text(replay)) == replay


def test_last_pieces_that_cannot_be_followed_are_reported(load):
    shots = film(own_game())
    replay = load(encode([*without(shots, *range(50, 60)), *shots[-3:]]))
    assert len(replay.moves) == 50
    assert "the last pieces" in replay.warnings[0]


def test_a_game_that_topped_out_has_its_ending(load):
    game = own_game(80, start_level=39, tap_hz=10)
    assert game.ending
    assert load(encode(film(game))).ending == game.ending


@pytest.mark.parametrize("change", [{"game": 2}, {}], ids=["another number", "the same number"])
def test_each_game_of_a_file_is_a_round(load, change):
    first, second = own_game(), own_game(20, seed=2)
    later = [shot._replace(ms=shot.ms + 100_000, **change) for shot in film(second)]
    data = gzip.compress(encode(film(first), 2)) + gzip.compress(encode(later))
    assert locks(load(data).moves) == locks(first.moves)
    assert "holds 2 games" in load(data).warnings[0]
    assert locks(load(data, round_number=2).moves) == locks(second.moves)
    with pytest.raises(InputError, match="round"):
        load(data, round_number=3)


@pytest.mark.parametrize("pack", [gzip.compress, bytes])
def test_a_cut_file_opens_as_far_as_it_goes(load, pack):
    game = own_game()
    data = pack(encode(film(game)))
    replay = load(data[: len(data) // 2 + 1])
    assert 15 < len(replay.moves) < 45
    assert locks(replay.moves) == locks(game.moves[: len(replay.moves)])
    assert "cut off" in replay.warnings[0]


def test_foreign_damaged_and_huge_files_are_refused(load):
    shots = film(own_game())
    packed = gzip.compress(encode(shots))
    for data, cause in [
        (b"", "is no NestrisChamps recording"),
        (gzip.compress(b"some text " * 100), "is no NestrisChamps recording"),
        (random.Random(1).randbytes(5000), "is no NestrisChamps recording"),
        (packed[:20], "cut off before its first frame"),
        (packed[:-8] + bytes(8), "damaged"),
        (encode(shots[:3]), "shows no piece being placed"),
        (gzip.compress(bytes(MAX_BYTES // 8), 1) * 9, "larger than the limit of 32 MB"),
    ]:
        with pytest.raises(InputError, match=cause):
            load(data)
