import os
import random
import shlex
import threading
from dataclasses import replace

import pytest
from helpers import LAB, NO_PATIENCE, is_running
from PyQt5.QtCore import QEvent, Qt, QThread
from PyQt5.QtGui import QColor, QKeyEvent, QMouseEvent
from PyQt5.QtWidgets import QAbstractButton, QAbstractItemView, QAbstractSlider, QApplication, QLabel, QWidget

from tetris_ai import TetrisAI
from tetris_core.game.movement import Key
from tetris_core.rules import make_rules
from tetris_core.rules.modes import SOLO_MODES
from tetris_core.rules.rule_sets import RULE_SETS
from tetris_core.strategy.network import Network
from tetris_core.strategy.own_features import loaded
from tetris_core.strategy.reading import load_strategy
from tetris_core.strategy.value import Strategy
from tetris_game import TetrisGame
from tetris_model import BoardData
from tetris_play.agents.config import AgentConfig, make_player
from tetris_play.controllers.ai import TURBO
from tetris_ui.app.dialogs import BotDialog, NewGameDialog
from tetris_ui.app.flags import read_flags
from tetris_ui.app.settings_dialog import SettingsDialog
from tetris_ui.board.scene import Look
from tetris_ui.common.theme import make_theme
from tetris_ui.jobs.worker import JobClient


def at_speed(window, speed):
    window.context.change_settings(speed=speed)


def test_keys_play_the_game(user):
    window, twin = user.open("modern", 1, mode="practice"), BoardData("modern", 1, mode="practice")
    user.press("Left Left Up Space C Z Right Down Space")
    for key in "left left cw hard_drop hold ccw right down hard_drop".split():
        twin.press(Key(key))
    assert (window.model.cells, window.model.score, window.model.hold) == (twin.cells, twin.score, twin.hold)
    user.press("Z", Qt.ControlModifier)
    assert (window.model.pieces, window.model.hold) == (1, None)


def test_pause_stops_the_timer_and_restart_deals_the_seed_again(user):
    window = user.open(seed=1)
    first = window.model.previews
    user.press("Space P Space")
    assert (window.model.rules.name, window.model.pieces, window.game.clock.timer.isActive()) == (
        "modern",
        1,
        False,
    )
    user.press("R")
    assert (window.model.previews, window.game.clock.timer.isActive()) == (first, True)


def test_the_game_over_screen_offers_another_game(user):
    window = user.open("classic", 1)
    user.press("Space " * 20)
    assert not window.game.clock.timer.isActive()
    user.click(window.play.ending.again)
    assert (window.model.pieces, window.play.ending.isVisible()) == (0, False)


def test_the_systems_key_repeat_is_ignored(user):
    window = user.open(seed=1)
    for kind, repeat in [(QEvent.KeyPress, False)] + [(QEvent.KeyRelease, True), (QEvent.KeyPress, True)] * 3:
        QApplication.sendEvent(window.play.board, QKeyEvent(kind, Qt.Key_Space, Qt.NoModifier, " ", repeat))
    assert window.model.pieces == 1


def test_losing_the_focus_pauses_and_lets_go_of_held_keys(user, qtbot):
    window, other = user.open(seed=1), QWidget()
    qtbot.addWidget(other)
    qtbot.keyPress(window.play.board, Qt.Key_Left)
    other.show()
    other.activateWindow()
    user.wait(lambda: window.game.session.paused)
    x, resumed = window.model.active.x, window.model.time_ms
    qtbot.keyClick(window, Qt.Key_P)
    user.wait(lambda: window.model.time_ms > resumed + 300)
    assert window.model.active.x == x > 0


def test_no_control_steals_the_games_keys(user):
    window = user.open(seed=1)
    user.click(window.play.card.hint)
    for control in (window.ai_toggle, window.play.card.speed, window.play.card.hint):
        control.setFocus()
        user.press("Left Space")
    assert (window.model.pieces, window.ai_toggle.isChecked(), window.game.ai.speed) == (3, False, 3)


def test_the_ai_takes_over_mid_fall_locks_what_it_planned_and_hands_back(user):
    window, kept = user.open("modern", 1), []
    user.press("Down Down Left Up")
    window.model.on_lock.append(
        lambda lock: kept.append(lock.placement.locks_like(window.game.ai.decision.best.placement))
    )
    at_speed(window, 30)
    user.click(window.ai_toggle)
    user.wait(lambda: window.model.lines >= 5)
    user.click(window.ai_toggle)
    assert all(kept)
    window.model.on_lock.pop()
    user.press("Space")
    assert window.model.pieces == len(kept) + 1


def test_step_places_one_piece_and_turbo_thousands(user):
    window = user.open("modern", 1)
    user.click(window.play.card.step)
    user.wait(lambda: window.model.pieces and window.game.ai.decision and window.game.ai.decision.final)
    for _ in range(10):
        window.game.session.advance(100)
    assert window.model.pieces == 1
    at_speed(window, TURBO)
    user.wait(lambda: window.model.pieces > 3000)
    replay = window.game.record.replay()
    assert (replay.game_at(len(replay.moves)).cells, window.model.ending) == (window.model.cells, "")


def test_a_hint_draws_the_ranking_and_the_plan_and_a_hovered_candidate(user):
    window = user.open("modern", 1, mode="practice")
    board, why = window.play.board, window.play.card.why
    user.press("H")
    user.wait(lambda: why.decision)
    assert [mark.look for mark in board.scene.marks[:2]] == [Look.BEST, Look.RUNNER_UP]
    assert board.scene.advise_hold == why.decision.best.hold
    point = why.table.visualRect(why.table.model().index(2, 0)).center()
    QApplication.sendEvent(
        why.table.viewport(), QMouseEvent(QEvent.MouseMove, point, Qt.NoButton, Qt.NoButton, Qt.NoModifier)
    )
    third = why.decision.candidates[2]
    assert [mark.look for mark in board.scene.marks] == [Look.BEST, Look.RUNNER_UP, Look.PLANNED]
    assert board.scene.marks[1][:2] == (third.cells, Look.RUNNER_UP)
    assert why.reason.text() == why.decision.reason(third).text


def test_the_goals_offer_a_risk_meter_and_a_deep_search(user):
    window = user.open("modern", 1, mode="practice")
    window.context.change_settings(player=replace(window.context.settings.player, budget_ms=20_000))
    why = window.play.card.why
    user.press("H")
    user.click(window.play.card.presets["survive"])
    user.wait(why.meter.isVisible)
    assert why.meter.accessibleDescription() == f"−{-why.decision.best.features['risk']:.1f}"
    user.click(window.play.card.presets["attack"])
    user.wait(lambda: why.decision and why.decision.beam and why.decision.final)
    assert "beam of" in why.effort.text()
    why.point_at(1)
    assert sum(mark.look == Look.PLANNED for mark in window.play.board.scene.marks) == 1


def test_a_dragged_weight_changes_the_advice_and_can_be_saved(user, tmp_path):
    window = user.open("modern", 1, mode="practice")
    user.press("H")
    window.play.card.details.weights.rows["holes"].slider.setValue(200)
    user.wait(lambda: window.game.ai.decision and window.game.ai.decision.best.contributions["holes"] > 0)
    window.play.card.details.save()
    user.choose_file(tmp_path / "mine.toml")
    assert load_strategy(tmp_path / "mine.toml").weights["holes"] == 8


def test_an_error_in_the_worker_shows_a_message_and_leaves_the_game_playable(user):
    window = user.open(seed=1)
    broken = Strategy("broken", {"risk": -1})
    object.__setattr__(broken, "network", Network(b"junk"))  # past the check, so that the worker meets it
    window.context.change_settings(player=AgentConfig(broken, 2))
    user.click(window.ai_toggle)
    user.wait(lambda: "The AI stopped" in user.notice)
    user.press("Space")
    assert (window.model.pieces, window.ai_toggle.isChecked()) == (1, False)


def test_restarting_toggling_and_closing_during_a_search_are_safe(user, qtbot):
    window = user.open("modern", 1, previews=0)
    window.context.change_settings(player=make_player("neural", 7, budget_ms=60_000))
    for keys in ("I", "R", "I I", "R"):
        user.press(keys)
        user.wait(lambda: window.game.ai.decision)
        assert not window.game.ai.decision.final
    user.wait(lambda: window.views.position().why.decision)
    threads = [client.worker.thread() for client in window.findChildren(JobClient)]
    assert sum(thread.isRunning() for thread in threads) == 2
    assert window.close()
    assert not any(thread.isRunning() for thread in threads)
    assert not window.game.clock.timer.isActive()


def test_the_search_runs_off_the_gui_thread_and_ticks_go_on_while_it_is_blocked(user, monkeypatch):
    window = user.open("modern", 1, mode="practice")
    gate = threading.Event()
    searching_threads = []
    deepen = TetrisAI.deepen

    def blocked_deepen(*arguments, **settings):
        searching_threads.append(QThread.currentThread())
        if QThread.currentThread() is not window.thread():  # there it would hang the test
            gate.wait()
        return deepen(*arguments, **settings)

    monkeypatch.setattr(TetrisAI, "deepen", blocked_deepen)
    try:
        user.click(window.ai_toggle)
        user.wait(lambda: searching_threads)
        clock_times = set()
        window.game.clock.timer.timeout.connect(lambda: clock_times.add(window.model.time_ms))
        user.wait(lambda: len(clock_times) >= 20)
        assert searching_threads == [window.game.client.worker.thread()]
        assert window.thread() not in searching_threads
        assert (window.game.ai.decision, window.model.pieces) == (None, 0)
    finally:
        gate.set()
    user.wait(lambda: window.model.pieces)


def test_the_plain_switch_plays_says_so_outlives_a_strategy_and_is_not_stored(user):
    window = user.open("classic", 1)
    card = window.play.card
    card.tabs.setCurrentWidget(card.details)
    user.click(card.details.plain)
    user.click(card.presets["textbook"])
    assert card.details.plain.isChecked()
    assert not card.search_note.isVisible()
    user.click(card.step)
    assert card.search_note.isVisible()
    user.wait(lambda: window.model.pieces)
    assert not window.game.client.worker.agent.config.compiled
    position = window.views.position()
    user.wait(lambda: position.why.decision)
    assert "plain search" in position.search_note.text()
    window.close()
    assert user.open().context.settings.player.compiled


@pytest.mark.parametrize("others", [[], ["--strategy", "dt10"]])
def test_the_plain_flag_applies_to_a_stored_strategy_and_to_a_named_one(others):
    player = read_flags(["--plain", *others]).player_from(make_player("dellacherie"))
    assert (player.compiled, player.strategy.name) == (False, "dt10" if others else "dellacherie")
    assert read_flags(others).player_from(make_player("dellacherie")).compiled


def test_a_practice_game_that_has_ended_goes_on_after_an_undo(user):
    window = user.open("classic", 1, mode="practice")
    user.press("Space " * 20)
    assert window.play.ending.isVisible()
    user.press("Z", Qt.ControlModifier)
    assert (window.play.ending.isVisible(), window.game.record.archived) == (False, False)
    user.press("Space")
    assert (window.play.ending.isVisible(), window.game.record.archived) == (True, True)


def test_a_failing_plugin_is_named_and_the_game_goes_on(user, tmp_path):
    """In one window, since each starts processes that are slow to load the compiler."""
    window = user.open(seed=1)
    player = window.context.settings.player
    faults = [
        ("divides", "", "return 1 // 0", "raised ZeroDivisionError"),
        ("loops", NO_PATIENCE, "while board[0, 0] < 2: pass", "hangs"),
        ("exits", "", "import os; os._exit(3)", "crashed"),
    ]
    for pieces, (name, first_line, body, trouble) in enumerate(faults, 1):
        (tmp_path / f"{name}.py").write_text(f"{first_line}def {name}(board):\n    {body}\n    return 0")
        window.context.change_settings(player=player)
        window.plugins.load(tmp_path / f"{name}.py")
        user.wait(lambda name=name: name in window.play.card.details.weights.rows)
        user.click(window.ai_toggle)
        user.wait(lambda message=f"{name} {trouble}": message in user.notice)
        user.press("Space")
        assert window.model.pieces == pieces


def test_a_plugin_plays_in_a_process_of_its_own_which_ends_with_the_window(user, tmp_path):
    pid = tmp_path / "pid"
    (tmp_path / "p.py").write_text(
        f"import os\nopen({str(pid)!r}, 'w').write(str(os.getpid()))\n"
        "def mine(board):\n    return len(board.tolist())"
    )
    window = user.open("research", 1)
    window.file_opener.open(tmp_path / "p.py")
    assert not pid.exists()
    window.plugins.load(tmp_path / "p.py")
    user.wait(lambda: "slower" in user.notice)
    at_speed(window, 60)
    user.click(window.ai_toggle)
    user.wait(lambda: window.model.pieces > 3 and window.game.ai.decision)
    assert window.game.ai.decision.best.features["mine"] == 20
    window.close()
    assert not is_running(int(pid.read_text()))
    loaded.clear()  # as in a new process
    assert user.open().context.settings.player.strategy.weights == load_strategy().weights


def test_a_hosted_bot_plays(user):
    window = user.open(seed=1)
    at_speed(window, 30)
    user.press("C")
    dialog = BotDialog(window.context)
    dialog.command.setText(shlex.join([*LAB, "tbp", "--depth", "2"]))
    dialog.accept()
    user.wait(lambda: window.model.pieces > 20)
    assert ("tbp" in window.game.record.replay().player, user.notice) == (True, "")


def test_the_new_game_dialog_refuses_nonsense_and_starts_the_rest(user):
    window = user.open()
    user.press("N", Qt.ControlModifier)
    dialog = window.findChild(NewGameDialog)
    dialog.mode.setCurrentText("Dig")
    dialog.seed.setText("soon")
    user.click(dialog.ok)
    assert "seed must be a whole number" in dialog.problem.text()
    dialog.seed.setText("5")
    user.click(dialog.ok)
    assert window.model.cells == BoardData("modern", 5, mode="dig").cells


def test_a_key_is_rebound_and_a_clash_reported(user, qtbot):
    window = user.open(seed=1)
    dialog = SettingsDialog(window.context)
    dialog.open()
    for key, problem in ((Qt.Key_Z, True), (Qt.Key_W, False)):
        user.click(dialog.keys["hard_drop"][0])
        qtbot.keyClick(dialog.keys["hard_drop"][0], key)
        user.click(dialog.ok)
        assert ("Z is set for both" in dialog.problem.text(), dialog.isVisible()) == (problem, problem)
    for key in (Qt.Key_P, Qt.Key_Space, Qt.Key_W):
        qtbot.keyClick(window, key)
    assert window.model.pieces == 1


def test_colour_blind_pieces_differ_in_greyscale():
    greys = sorted(
        0.299 * c.red() + 0.587 * c.green() + 0.114 * c.blue()
        for c in map(QColor, make_theme("dark", True).pieces[1:])
    )
    assert min(map(float.__sub__, greys[1:], greys)) > 20


def test_every_control_has_a_name_and_takes_the_tab_key_and_text_is_plain(user):
    window = user.open()
    for view in (window.views.review, window.views.position, window.views.lab):
        view()
    for control in window.findChildren((QAbstractButton, QAbstractSlider, QAbstractItemView)):
        if type(control).__name__ not in (
            "QScrollBar",
            "QHeaderView",
            "QListView",
            "QToolButton",
        ):  # Qt's own parts
            assert control.accessibleName()
            assert control.focusPolicy() & Qt.TabFocus
    assert all(label.textFormat() == Qt.PlainText or label.buddy() for label in window.findChildren(QLabel))


def test_random_keys_clicks_modes_and_resizes_with_the_ai_running(user, qtbot):
    """STRESS_EVENTS=100000 makes a long run of it."""
    window, rng, stale = user.open(seed=1), random.Random(1), []
    play, keys = window.play, "Left Right Up Down Space Z C Shift A P H N I I Tab".split()
    clickable = [
        window.ai_toggle,
        play.card.hint,
        play.card.show_all,
        play.card.step,
        play.card.details.straight,
        *play.card.presets.values(),
    ]

    def check(lock):
        decision = window.game.ai.decision
        if window.game.seat.ai_playing and decision and decision.best:
            stale.append(not lock.placement.locks_like(decision.best.placement))

    def let_a_piece_lock():
        session = window.game.session
        pieces = window.model.pieces
        if window.game.seat.ai_playing:
            user.wait(lambda: session.advance(16) or window.model.pieces > pieces or session.over)

    for _ in range(int(os.environ.get("STRESS_EVENTS", "1500"))):
        if check not in window.model.on_lock:
            window.model.on_lock.append(check)
        chance = rng.random()
        if chance < 0.8:
            qtbot.keyClick(rng.choice([window, play.board]), getattr(Qt, f"Key_{rng.choice(keys)}"))
        elif chance < 0.9:
            qtbot.mouseClick(rng.choice(clickable), Qt.LeftButton)
        elif chance < 0.94:
            window.game.session.set_paused(False)
            window.ai_toggle.setChecked(True)
            play.card.speed.setValue(rng.choice([8, 9, 10]))
            let_a_piece_lock()
        elif chance < 0.96:
            window.resize(rng.randint(300, 1400), rng.randint(300, 1000))
        elif chance < 0.98:
            window.views.go_to(rng.choice([0, 0, 0, 0, 1, 2]))
        else:
            window.game.new_game(
                make_rules(
                    rng.choice(list(RULE_SETS)), mode=rng.choice(list(SOLO_MODES)), previews=rng.randint(0, 6)
                )
            )
        QApplication.processEvents()
        model = window.model
        assert (sum(map(bool, model.cells)) + 10 * model.lines - 4 * model.pieces) % 9 == 0
    assert (len(stale) > 5, any(stale), user.notice) == (True, False, "")


def test_turbo_keeps_the_rules_at_instant_gravity(user):
    window, legal = user.open("modern", 1), []
    at_speed(window, TURBO)
    user.press("I R")
    twin = window.model.copy()
    twin.advance(0)
    window.model.on_lock.append(legal.append)
    user.wait(lambda: len(legal) >= 700)
    for lock in legal[:700]:
        twin.place(lock.placement, lock.held)
    assert twin.instant_gravity


@pytest.mark.parametrize("shown_first", [False, True])
def test_a_new_theme_reaches_every_widget(shown_first, qtbot):
    qtbot.addWidget(window := TetrisGame())
    window.setVisible(shown_first)
    window.context.change_settings(theme="light")
    window.show()
    window.play.card.tabs.setCurrentIndex(1)
    for control in (window.play.card.presets["attack"], window.play.card.details.strategy):
        assert (
            control.grab().toImage().pixelColor(5, control.height() // 2).name() == make_theme("light").raised
        )
