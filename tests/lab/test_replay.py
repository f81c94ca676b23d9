import random
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLES, SAVED_WAYS, mash, play, seeking_quickly

from tetris_core.errors import IllegalMoveError, InputError, InputWarning
from tetris_core.game.movement import Key
from tetris_core.rules import make_rules
from tetris_core.rules.modes import MODES
from tetris_lab.replay import Recorder, load_replay, parse_replay, record, replay_text
from tetris_model import BoardData

pytestmark = pytest.mark.filterwarnings("ignore::tetris_core.errors.InputWarning")

BARE = "1,I,0,0,0\n2,I,4,0,0\n3,O,8,0,1\n4,T,0,2,0\n"
AFTER_BARE = "TTT.......\n.T......OO"


def essentials(model):
    names = ("cells", "lines", "score", "attack", "hold", "previews")
    return [getattr(model, name) for name in names] + [model.state.combo, model.state.back_to_back]


def end_of(replay):
    return replay.game_at(len(replay.moves))


@pytest.mark.parametrize("rules", ["research", "classic", "modern"])
@pytest.mark.parametrize("mode", MODES)
def test_record_save_load_and_seek_give_the_live_game(rules, mode, monkeypatch):
    model, rng = BoardData(make_rules(rules, mode=mode, half_turns=True), seed=5), random.Random(1)
    recorder, live = Recorder(model), [essentials(model)]
    model.on_lock.append(lambda lock: live.append(essentials(model)))
    play(model, 140, "attacker" if rules == "modern" else "dt10", 2)
    while not model.ending:
        mash(model, rng)
    text = replay_text(recorder.replay("someone"))
    replay = parse_replay(text)
    assert (replay_text(replay), replay.ending) == (text, model.ending)
    for index in (min(record.KEYFRAME_EVERY, len(live)) - 1, len(live) - 1):  # the longest ways
        assert essentials(replay.game_at(index)) == live[index]
    replay = seeking_quickly(replay, monkeypatch)
    for index in rng.sample(range(len(live)), len(live)):
        assert essentials(replay.game_at(index)) == live[index]
    assert replay_text(replay) == text


def test_a_bounded_recording_keeps_the_latest_stretch_with_its_start():
    model = BoardData("modern", seed=1)
    recorder = Recorder(model, limit=100)
    replay = parse_replay(replay_text(play(model, 600) and recorder.replay()))
    assert 100 <= len(replay.moves) < 228
    assert replay.moves[-1].frame == 600
    assert essentials(end_of(replay)) == essentials(model)


def test_undo_and_redo_restore_hold_queue_bag_combo_and_back_to_back():
    model = BoardData("modern", seed=2, mode="practice")
    recorder, states = Recorder(model), [model.state.copy()]
    for _ in range(40):
        states.append(play(model, 1, "attacker", 3).state.copy())
    assert all(any(getattr(state, name) for state in states) for name in ("hold", "combo", "back_to_back"))
    model.press(Key.HOLD)
    for state in reversed(states):
        assert recorder.undo()
        assert model.state.copy() == state
    assert not recorder.undo()
    for state in states[1:]:
        assert recorder.redo()
        assert model.state.copy() == state


def test_taking_over_keeps_the_queue_and_leaves_the_original():
    replay = load_replay(SAMPLES / "format-1" / "game.replay")
    before, game = replay_text(replay), replay.game_at(10)
    for move in replay.moves[10:]:
        game.place(*move.step)
    assert (game.cells, replay_text(replay)) == (end_of(replay).cells, before)
    assert (game.pieces, game.lines, game.attack) == (40, 18, 31)


@pytest.mark.parametrize("way", SAVED_WAYS)
@pytest.mark.parametrize("separator", [",", ", ", "\t", ";", " "])
@pytest.mark.parametrize("header", ["", "frame,piece,x,rot,lines_cleared\n"])
def test_five_bare_columns_as_people_save_them(way, separator, header, tmp_path):
    (tmp_path / "r").write_bytes(SAVED_WAYS[way]((header + BARE).replace(",", separator)))
    replay = load_replay(tmp_path / "r")
    assert end_of(replay).to_text() == AFTER_BARE
    assert replay.start.rules.name == "research"
    assert len(replay.warnings) == (way == "title")


@pytest.mark.parametrize(
    ("row", "error", "message"),
    [
        ("5,I,7,0,0", IllegalMoveError, "line 5: x is 7"),
        ("5,I,3,0,1", InputError, "line 5: lines_cleared is 1, but this move clears 0"),
        ("5,Q,3,0,0", InputError, "line 5: 'Q' is no piece"),
        ("5,I,3,0\n6,I,3,0,0", InputError, "line 5: the row has 4 columns"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(row, error, message):
    with pytest.raises(error, match=message):
        parse_replay(BARE + row)


def test_a_file_cut_anywhere_in_its_rows_opens_up_to_the_last_whole_one():
    text = (SAMPLES / "format-1" / "game.replay").read_text()
    whole, rows_start = parse_replay(text), text.index("\n1,") + 1
    for end in range(rows_start, rows_start + 120):
        replay = parse_replay(text[:end])
        assert replay.moves == whole.moves[: text[rows_start : end + 1].count("\n")]
        assert "cut off" in replay.warnings[0]


def test_play_records_the_game_that_bench_plays(lab):
    flags = ("--rules", "modern", "--mode", "survival", "--seed", 3, "--max-pieces", 200)
    lab.json("play", *flags, "--out", "g.replay")
    end, bench = end_of(load_replay("g.replay")), lab.json("bench", *flags, "--games", 1)
    assert ([end.lines], [end.score]) == (bench["lines"], bench["per_game"]["score"])


def test_what_a_script_or_a_spreadsheet_writes(lab):
    rows = [[1, 1, 0, 0, 0], [2, 1, 4, 0, 0], [3, 2, 8, 0, 1], [4, 3, 0, 2, 0]]
    np.savetxt("numpy.txt", rows)
    reordered = [
        "Source: my notes",
        "lines_cleared,rot,x,piece,frame",
        *(",".join(row.split(",")[::-1]) for row in BARE.split()),
    ]
    Path("reordered.csv").write_text("\n".join(reordered))
    Path("broken.csv").write_text(BARE.replace("2,I", "#REF!,I"))
    for name in ("numpy.txt", "reordered.csv"):
        assert lab.text("convert", name, "--to", "board").strip() == AFTER_BARE
    assert "line 2: a spreadsheet's error" in lab.error("convert", "broken.csv")


@pytest.mark.parametrize("first", ["l,I,0,0,0", "1,I,O,0,0", "I,0,0,0", "one I 0 0 0", "1,Q,0,0,0"])
def test_a_faulty_first_move_is_refused_and_not_taken_for_a_title(first):
    with pytest.raises(InputError, match="line 1: "):
        parse_replay(f"{first}\n2,I,4,0,0\n")


@pytest.mark.parametrize("mark", ["", "# "])
@pytest.mark.parametrize("recorded", [False, True])
def test_a_typed_summary_is_not_the_start_of_the_game(mark, recorded):
    text = replay_text(parse_replay(BARE)) if recorded else BARE
    with pytest.warns(InputWarning, match="is taken as a remark"):
        end = end_of(parse_replay(f"{mark}Lines: 1\n{mark}Pieces: 4\n{text}"))
    assert end.lines == 1
    assert end.pieces == 4


def test_a_typed_game_that_starts_past_its_first_piece_keeps_its_totals():
    assert end_of(parse_replay("# lines: 40\n101,O,0,0,0")).lines == 40


@pytest.mark.parametrize(
    ("heading", "message"),
    [
        ("frame,piece,x,rot,lines_clear", "Did you mean 'lines_cleared'"),
        ("frame,peice,x,rot,lines_cleared", "Did you mean 'piece'"),
        ("frame,piece,x,turns,lines_cleared", "no column named rot"),
        ("frame,piece,x,rot,x", "x is given twice"),
    ],
)
def test_a_faulty_heading_is_refused(heading, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        parse_replay(f"{heading}\n{BARE}")


def test_the_command_says_what_it_passes_over(lab):
    Path("r.csv").write_text("frame,piece,x,rot,mood\n1,O,0,0,good\n# seed: 5\n")
    lab.text("convert", "r.csv")
    assert lab.stderr.splitlines() == [
        "warning: r.csv, line 1: these columns are unknown, and are ignored: mood",
        "warning: r.csv, line 3: “seed: 5” is taken as a remark, not as data",
    ]


def test_a_title_is_kept_and_a_misspelt_key_is_pointed_out():
    replay = parse_replay(f"第一局，周二\n# Source: my notebook\n# heigth: 10\n{BARE}", "r")
    assert replay.comments == ["第一局，周二", "Source: my notebook", "heigth: 10"]
    assert replay.warnings == [
        "r, line 3: 'heigth' is taken as a comment. Did you mean 'height'?",
        "r, line 1: “第一局，周二” is taken as a remark, not as data",
    ]
    with pytest.raises(InputError, match="line 1: 1,000 is ambiguous"):
        parse_replay(f"# seed: 1,000\n{BARE}")
