"""The AI plays and advises in Play: its button, its speeds, its thread, plug-ins and bots."""

import os
import random
import shlex
import threading
from dataclasses import replace

import pytest
from helpers import LAB, NO_PATIENCE, is_running
from PyQt5.QtCore import QEvent, Qt, QThread
from PyQt5.QtGui import QMouseEvent
from PyQt5.QtWidgets import QApplication
from twins import STANDARD_RULES

from tetris_ai import TetrisAI
from tetris_core.rules import make_rules
from tetris_core.rules.modes import SOLO_MODES
from tetris_core.strategy.network import Network
from tetris_core.strategy.own_features import loaded
from tetris_core.strategy.reading import load_strategy
from tetris_core.strategy.value import Strategy
from tetris_play.agents.config import AgentConfig, make_player
from tetris_play.controllers.ai import TURBO
from tetris_ui.app.dialogs import BotDialog
from tetris_ui.app.flags import read_flags
from tetris_ui.board.scene import Look
from tetris_ui.jobs.worker import JobClient


def at_speed(window, speed):
    window.context.change_settings(speed=speed)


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
    assert replay.game_at(len(replay.moves)).cells == window.model.cells
    assert window.model.ending == ""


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
    assert why.reason.text() == why.decision.reason(third).plain


def test_the_goals_offer_a_risk_meter_and_a_deep_search(user):
    window = user.open("modern", 1, mode="practice")
    window.context.change_settings(player=replace(window.context.settings.player, budget_ms=20_000))
    why = window.play.card.why
    user.click(why.numbers)
    user.press("H")
    user.click(window.play.card.presets["survive"])
    user.wait(why.meter.isVisible)
    assert why.meter.accessibleDescription() == f"−{why.decision.best.score:.2f}"
    assert "score is minus this" in why.meter.accessibleName()
    user.click(window.play.card.presets["attack"])
    user.wait(lambda: why.decision and why.decision.beam and why.decision.final)
    assert "plans, the best" in why.effort.text()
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
    assert window.model.pieces == 1
    assert not window.ai_toggle.isChecked()


def test_restarting_toggling_and_closing_during_a_search_are_safe(user, qtbot):
    window = user.open("modern", 1, previews=0)
    window.context.change_settings(player=make_player("neural", 7, budget_ms=60_000))
    for keys in ("I", "R", "I I", "R"):
        user.press(keys)
        user.wait(lambda: window.game.ai.decision)
        assert not window.game.ai.decision.final
    user.wait(lambda: window.views.position().why.decision)
    threads = [client.worker.thread() for client in window.findChildren(JobClient)]
    assert sum(thread.isRunning() for thread in threads) == 3  # Play's, and Position's advice and solver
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
        assert window.game.ai.decision is None
        assert window.model.pieces == 0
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
    assert not player.compiled
    assert player.strategy.name == ("dt10" if others else "dellacherie")
    assert read_flags(others).player_from(make_player("dellacherie")).compiled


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
    at_speed(window, "wait")
    user.wait(lambda: window.game.ai_waiting or window.game.session.advance(50))
    assert window.game.commentary.told.title in window.play.board.scene.banner
    assert "tbp" in window.game.record.replay().player
    assert user.notice == ""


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
            at_speed(window, rng.choice([30, 60, TURBO]))
            let_a_piece_lock()
        elif chance < 0.96:
            window.resize(rng.randint(300, 1400), rng.randint(300, 1000))
        elif chance < 0.98:
            window.views.go_to(rng.choice([0, 0, 0, 0, 1, 2]))
        else:
            window.game.new_game(
                make_rules(
                    rng.choice(list(STANDARD_RULES)),
                    mode=rng.choice(list(SOLO_MODES)),
                    previews=rng.randint(0, 6),
                )
            )
        QApplication.processEvents()
        model = window.model
        assert (sum(map(bool, model.cells)) + 10 * model.lines - 4 * model.pieces) % 9 == 0
    assert len(stale) > 5
    assert not any(stale)
    assert user.notice == ""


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
