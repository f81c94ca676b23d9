"""Versus in the window, by real key presses and clicks."""

import json
import os
import random
import shlex
import shutil
import sys
import threading

import pytest
from helpers import ROOT
from PyQt5.QtCore import QEvent, Qt, QThread
from PyQt5.QtGui import QColor
from PyQt5.QtWidgets import QApplication

from tetris_ai import TetrisAI
from tetris_game import TetrisGame
from tetris_kernels.specialization import STANDARD
from tetris_lab.replay import load_replay
from tetris_play.contestants import YOU, Contestant, ContestantKind, at_level
from tetris_play.match import COUNTDOWN_MS
from tetris_ui.app.flags import read_flags
from tetris_ui.app.views import PLAY, REVIEW, VERSUS
from tetris_ui.board.scene import Look, Pending
from tetris_ui.jobs.kernel_loader import Phase
from tetris_ui.profile.versus_record import Standing
from tetris_ui.screens.review.replay_viewer import opponent_scene_at, scene_at

SAMPLES = ROOT / "tests" / "samples"
QUICK = Contestant(ContestantKind.STRATEGY, strategy="dellacherie", chosen_pace=15)


def playing(user, *contestants):
    """A match whose countdown is over."""
    view = user.open(mode="versus", seed=1).views.versus()
    if contestants:
        view.lobby.choose(contestants)
    user.press("Return")
    view.match.advance(COUNTDOWN_MS)
    return view


def lose_the_round(user, view):
    view.match.advance(view.match.countdown_ms)
    while not view.match.over:
        user.press("Space")


def standing(user):
    return user.window.context.user_data.versus.standing()


def test_two_clicks_start_a_match_and_keys_go_only_to_the_game_on_show(user, qtbot):
    window = user.open("modern", 1)
    user.press("Space I")
    bar = window.views.tabBar()
    qtbot.mouseClick(bar, Qt.LeftButton, pos=bar.tabRect(VERSUS).center())
    view = window.views.versus()
    solo = window.model.state.copy()
    user.click(view.lobby.start)
    assert view.match.setup.contestants == (YOU, at_level(1))
    assert view.panels[0].board.scene.shout == "3"
    view.match.advance(COUNTDOWN_MS)
    user.press("Space Space R N")
    window.views.undo()
    assert view.match.boards[0].pieces == 2
    assert window.model.state == solo
    assert window.game.session.paused
    window.views.go_to(PLAY)
    user.press("I P Space")
    assert view.match.paused
    assert view.match.boards[0].pieces == 2
    assert window.model.pieces == solo.pieces + 1


def test_a_match_is_scored_recorded_and_played_again(user):
    view = playing(user)
    lose_the_round(user, view)
    assert view.result.verdict.text() == "You lose the round"
    assert view.scoreboard.score == (0, 1)
    assert view.result.columns[0][0].text() == f"{view.match.figures(0).pieces_a_second:.2f}"
    user.press("Return H")
    lose_the_round(user, view)
    assert view.result.verdict.text() == "You lose the match"
    assert [standing(user).tally(1, category).lost for category in ("played", "hinted", "ai")] == [1, 1, 0]
    replays = user.window.context.user_data.replays
    rounds = [load_replay(replays.folder / name) for name in replays.files()]
    assert [replay.opponent.player for replay in rounds] == ["AI: level 1"] * 2
    user.press("R")
    assert view.scoreboard.score == (0, 0)
    assert not view.result.isVisible()
    assert view.match.running


def test_winning_clearly_moves_the_suggestion_up(user):
    view = playing(user, at_level(1), YOU)
    for _ in range(2):
        view.match.advance(COUNTDOWN_MS if view.match.countdown_ms else 0)
        user.press("Space")
        assert view.match.boards[1].pieces == 1
        view.match.boards[0].resign()
        view.match.refresh()
        if not view.match.decided:
            user.press("Return")
    assert view.result.standing.text() == "For an even game, try level 2."
    user.click(view.result.leave)
    assert view.lobby.contestants() == (at_level(2), YOU)


@pytest.mark.parametrize(
    ("rounds", "suggested"),
    [
        ("", 1),
        ("1l 1l", 1),
        ("4w 4l 4w", 4),
        ("4w 4d 4w", 5),
        ("4w 4w 5l 5l", 4),
        ("4w 5w", 5),
        ("1l 5l 5l", 1),
        ("4w 2w 2w 2l", 4),
        ("10w 10w", 10),
    ],
)
def test_the_suggested_level_follows_unaided_rounds(rounds, suggested):
    record = Standing()
    for each in rounds.split():
        record = record.after(int(each[:-1]), "played", {"w": "won", "l": "lost", "d": "drawn"}[each[-1]])
        record = record.after(9, "ai", "won")
    assert record.suggested_level == suggested


def test_the_meter_tells_garbage_that_can_rise_from_garbage_that_cannot(user):
    view = playing(user)
    view.versus.clock.close()
    board = view.panels[0].board
    view.match.boards[0].receive_garbage(3)
    view.match.advance(500)
    view.match.boards[0].receive_garbage(2)
    view.match.refresh()
    assert board.scene.pending == Pending(due=3, waiting=2)
    picture = board.grab().toImage()
    is_red = [picture.pixelColor(board.centre_of(9.86, y)) == QColor(board.theme.best) for y in range(5)]
    assert is_red == [True, True, True, False, False]
    user.press("Space")
    assert board.scene.pending == Pending(0, 2)
    assert view.match.boards[0].state.garbage_rows == 3


def test_keys_and_ticks_go_on_while_both_ais_are_blocked_off_the_gui_thread(user, monkeypatch):
    gate = threading.Event()
    threads = set()
    deepen = TetrisAI.deepen

    def blocked_deepen(*arguments, **settings):
        threads.add(QThread.currentThread())
        if QThread.currentThread() is not user.window.thread():  # there it would hang the test
            gate.wait()
        return deepen(*arguments, **settings)

    monkeypatch.setattr(TetrisAI, "deepen", blocked_deepen)
    try:
        view = playing(user, YOU, QUICK)
        user.press("H")
        user.wait(lambda: len(threads) == 2)
        assert threads == {client.worker.thread() for client in view.versus.clients}
        x = view.match.boards[0].active.x
        user.press("Left")
        assert view.panels[0].board.scene.active.x == x - 1
        user.wait(lambda: view.match.boards[1].time_ms > 300)
        assert view.match.boards[1].pieces == 0
    finally:
        gate.set()
    user.wait(lambda: view.match.boards[1].pieces)


def test_an_opponents_overlay_shows_only_while_no_person_plays(user):
    view = playing(user)
    user.press("H")
    user.wait(lambda: view.panels[0].board.scene.marks and view.match.ais[1].decision)
    assert not view.panels[1].board.scene.marks
    user.press("I")
    user.wait(lambda: all(panel.board.scene.marks and panel.reason.text() for panel in view.panels))
    QApplication.sendEvent(user.window, QEvent(QEvent.WindowDeactivate))
    assert view.match.running
    user.press("I")
    QApplication.sendEvent(user.window, QEvent(QEvent.WindowDeactivate))
    assert view.match.paused


def test_a_match_survives_closing_the_window(user, user_folder):
    view = playing(user, YOU, QUICK)
    lose_the_round(user, view)
    user.press("Return")
    view.match.advance(COUNTDOWN_MS)
    user.press("Left Space C Right")
    user.wait(lambda: view.match.boards[1].pieces > 3)
    view.match.boards[0].receive_garbage(3)
    user.window.close()
    before = [(board.cells, board.active, board.hold, board.state.pending) for board in view.match.boards]

    window = user.open()
    assert window.views.currentIndex() == VERSUS
    view = window.views.versus()
    assert view.match.paused
    assert view.scoreboard.score == (0, 1)
    assert view.match.setup.contestants == (YOU, QUICK)
    assert [
        (board.cells, board.active, board.hold, board.state.pending) for board in view.match.boards
    ] == before
    user.press("P")
    view.match.advance(COUNTDOWN_MS)
    view.match.advance(500)
    lose_the_round(user, view)
    assert not (user_folder / "saved-match.json").exists()
    replays = window.context.user_data.replays
    (path,) = [replays.folder / name for name in replays.files() if "round 2" in name]
    replay = load_replay(path)
    for game, board in zip((replay, replay.opponent), view.match.boards, strict=True):
        assert game.game_at(len(game.moves)).cells == board.cells


def test_closing_between_rounds_keeps_the_score(user):
    view = playing(user)
    lose_the_round(user, view)
    user.window.close()
    view = user.open().views.versus()
    assert view.match.score == (0, 1)
    assert not view.match.over
    assert standing(user).tally(1, "played").lost == 1


def test_a_rematch_keeps_the_rules_of_a_saved_match_and_odd_rules_do_not_count(user):
    view = user.open(mode="versus", height=12).views.versus()
    user.press("Return")
    lose_the_round(user, view)
    user.window.close()
    view = user.open().views.versus()
    user.press("R")
    assert view.match.score == (0, 0)
    assert view.match.boards[0].height == 12
    assert standing(user).tallies == []


def test_a_caption_holds_its_move_and_gives_the_reason_for_the_move_on_show_in_a_pause(user):
    view = playing(user, at_level(5), at_level(1))
    panel, ai = view.panels[0], view.match.ais[0]
    user.wait(lambda: panel.commentary.is_earlier and panel.board.scene.marks)
    told = panel.commentary.told
    assert panel.reason.text().startswith(f"Earlier: piece {told.number}\n{told.summary} Attack: ")
    view.versus.pause()
    (rival,) = [mark for mark in panel.board.scene.marks if mark.look == Look.RUNNER_UP]
    assert panel.reason.text().startswith("Now: ")
    assert panel.reason.text().endswith(
        ai.decision.reason(ai.decision.candidates[int(rival.label) - 1]).plain
    )


def test_review_shows_both_boards_at_one_instant(user):
    view = playing(user, QUICK, at_level(1))
    user.wait(lambda: view.match.advance(20) or view.match.boards[1].incoming)
    user.wait(lambda: view.match.advance(20) or view.match.boards[1].state.garbage_rows)
    replay = view.versus.replay()
    sends = next(index for index in range(len(replay.moves)) if replay.game_at(index + 1).attack)
    assert opponent_scene_at(replay, sends).pending.rows == 0
    for index in range(len(replay.moves) + 1):
        times = [dict(scene(replay, index).figures)["Time"] for scene in (scene_at, opponent_scene_at)]
        assert times[0] == times[1]


def test_your_seat_has_an_ai_and_a_hint_of_its_own(user):
    view = playing(user)
    user.press("H")
    ai = view.match.ais[0]
    assert ai.hinting
    assert ai.config.strategy.name == "versus"
    assert not user.window.context.settings.hint
    view.versus.use_own_ai(True)
    assert ai.config.strategy.name == "dellacherie"
    assert view.seat_ai.currentText() == "Your own AI"
    view.versus.leave()
    user.press("Return")
    assert view.match.running
    assert not ai.hinting
    assert not view.hint.isChecked()


def test_a_look_at_the_live_position_is_a_hint(user):
    view = playing(user)
    user.window.views.edit_live_position()
    assert view.versus.record.category == "hinted"
    assert user.window.game.record.category == "played"
    user.window.views.go_to(PLAY)
    user.window.views.edit_live_position()
    assert user.window.game.record.category == "hinted"


def test_a_replay_names_both_who_played_a_seat(user):
    view = playing(user)
    user.press("Space I")
    user.wait(lambda: view.match.boards[0].pieces > 1)
    assert view.versus.replay().player == "human; AI: versus at depth 6"
    view.versus.leave()
    assert "versus level 1, round 1" in user.window.context.user_data.replays.files()[0]


def test_the_stored_samples_open(user, user_folder):
    user_folder.mkdir()
    for name in ("saved-match.json", "versus.json"):
        shutil.copy(SAMPLES / "format-1" / name, user_folder)
    view = user.open().views.versus()
    assert view.match.score == (0, 1)
    assert view.match.paused
    assert user.notice == ""
    assert all(board.pieces for board in view.match.boards)
    assert standing(user).tally(1, "played").lost == 1


@pytest.mark.parametrize(
    "damage",
    [
        {"winners": [0, 0]},
        {"winners": [2]},
        {"first_to": 99},
        {"name": "../x"},
        {"replay": ""},
        {"seats": []},
    ],
)
def test_a_damaged_match_is_set_aside(damage, user, user_folder):
    user_folder.mkdir()
    data = json.loads((SAMPLES / "format-1" / "saved-match.json").read_text())
    (user_folder / "saved-match.json").write_text(json.dumps(data | damage))
    assert user.open().views.versus().lobby.isVisible()
    assert "Could not read" in user.notice
    assert len(list(user_folder.glob("saved-match.json.unreadable-*"))) == 1


def test_a_round_opens_in_review_from_either_seat(user):
    view = playing(user, YOU, QUICK)
    user.wait(lambda: view.match.boards[1].pieces > 3)
    view.match.boards[0].receive_garbage(3)
    lose_the_round(user, view)
    user.click(view.result.review)
    assert user.window.views.currentIndex() == REVIEW
    review = user.window.views.review()
    viewer = review.viewer
    user.wait(lambda: review.review)
    assert review.goals.buttons["win"].isChecked()
    assert viewer.board.scene.pending.rows >= 3
    assert any(viewer.rival.scene.cells)
    user.press("End")
    cells = [board.cells for board in view.match.boards]
    assert [viewer.board.scene.cells, viewer.rival.scene.cells] == cells
    user.click(viewer.other_seat)
    assert [viewer.rival.scene.cells, viewer.board.scene.cells] == cells
    user.press("Home Right Right")
    cells = [viewer.board.scene.cells, viewer.rival.scene.cells]
    user.click(viewer.other_seat)
    assert viewer.board.scene.cells == cells[1]
    user.press("Home")
    user.click(review.more)
    user.click(review.panel.edit)
    user.window.views.position().tools.items["game"].trigger()
    assert user.window.play.isVisible()
    assert not user.window.model.rules.game_mode.has_opponent


def test_a_bot_plays_and_one_that_fails_loses_the_round(user):
    bot = (sys.executable, "-m", "tetris_lab", "tbp", "--strategy", "dellacherie")
    view = playing(user, YOU, Contestant(ContestantKind.BOT, bot=bot, chosen_pace=10))
    user.wait(lambda: view.match.boards[1].pieces > 2)
    assert not view.leave.isEnabled()
    user.press("P")
    user.click(view.leave)
    view.lobby.seats[1].command.clear()
    user.press("Return")
    assert view.lobby.problem.text() == "the bot's command is empty"
    view.lobby.seats[1].command.setText("no-such-bot --fast")
    user.press("Return")
    assert view.lobby.problem.text() == "there is no program no-such-bot"
    view.lobby.seats[1].command.setText(shlex.join((sys.executable, "-c", "pass")))
    user.press("Return")
    user.wait(view.result.isVisible)
    assert view.match.score == (1, 0)
    assert "stopped, and so loses the round" in view.result.fault.text()


def test_a_stand_in_plays_until_the_kernels_are_ready_and_the_match_does_not_count(user):
    window = user.open(mode="versus")
    window.context.kernel_loader.phase = Phase.COMPILING
    window.context.kernel_loader._ready_ones.clear()
    view = window.views.versus()
    view.lobby.choose((YOU, at_level(7)))
    user.press("Return")
    assert "in the place of versus" in view.note.text()
    user.wait(lambda: view.match.advance(100) or view.match.boards[1].pieces)
    lose_the_round(user, view)
    assert "does not count" in view.result.standing.text()
    assert standing(user).tallies == []


@pytest.mark.parametrize(
    ("flags", "own", "opponent", "ai"),
    [
        ("", None, None, False),
        ("--strategy lee", "lee", ContestantKind.OWN_AI, False),
        ("--strategy lee --ai", "lee", None, True),
        ("--bot b", None, ContestantKind.BOT, False),
        ("--bot b --strategy lee --ai", "lee", ContestantKind.BOT, True),
    ],
)
def test_the_flags_fill_the_seats(flags, own, opponent, ai):
    read = read_flags(["--mode", "versus", *flags.split()])
    assert (read.player and read.player.strategy.name) == own
    assert (read.opponent and read.opponent.kind) == opponent
    assert read.ai == ai
    assert not bool(read.player and read.player.bot)


def test_versus_needs_rules_with_an_attack(capsys, qtbot):
    with pytest.raises(SystemExit):
        read_flags(["--mode", "versus", "--rules", "classic"])
    assert "choose modern" in capsys.readouterr().err
    with pytest.raises(ValueError, match="choose modern"):
        TetrisGame("classic", mode="versus")


def test_random_keys_clicks_and_resizes_in_versus(user, qtbot):
    """STRESS_EVENTS=100000 makes a long run of it."""
    view = playing(user, YOU, QUICK)
    window = user.window
    rng = random.Random(1)
    keys = "Left Right Up Down Space Space Space Z C P H I N R Return Return".split()
    clickable = [view.ai_toggle, view.hint, view.pause, view.result.proceed, view.lobby.start]
    locks = []
    view.match.on_lock.append(lambda seat, lock: locks.append(lock))
    for _ in range(int(os.environ.get("STRESS_EVENTS", "1000"))):
        chance = rng.random()
        if chance < 0.7:
            user.press(rng.choice(keys))
        elif chance < 0.78:
            qtbot.mouseClick(rng.choice(clickable), Qt.LeftButton)
        elif chance < 0.96:
            view.match.advance(view.match.countdown_ms or 80)
        elif chance < 0.97:
            window.resize(rng.randint(300, 1400), rng.randint(300, 1000))
        elif chance < 0.98:
            view.versus.leave()
            view.lobby.choose(rng.choice([(YOU, QUICK), (at_level(2), YOU), (QUICK, at_level(1))]))
        else:
            window.views.go_to(rng.choice([PLAY, REVIEW]))
            window.views.go_to(VERSUS)
        QApplication.processEvents()
        for board in view.match.boards:
            assert (
                board.ending or (sum(map(bool, board.cells)) + 10 * board.lines - 4 * board.pieces) % 9 == 0
            )
    assert len(locks) > 10
    assert user.notice == ""


def test_the_lobby_warns_of_a_stand_in_until_the_kernels_are_compiled(user, monkeypatch):
    view = user.open(mode="versus", seed=1).views.versus()
    loader = user.window.context.kernel_loader
    assert view.lobby.unready.isHidden()
    monkeypatch.setattr(loader, "_due", [STANDARD])
    loader._spare_config = None
    loader._compiling(1, 4)
    assert "(25%)" in view.lobby.unready.text()
    assert view.lobby.unready.isVisible()
    assert view.lobby.start.text() == "Start anyway · Enter"
    loader._loaded()
    assert view.lobby.unready.isHidden()
    assert view.lobby.start.text() == "Start · Enter"
