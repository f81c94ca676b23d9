"""A player's file in the window: it plays, is reloaded, fails, and never runs unasked."""

import logging
import time

import pytest
from PyQt5.QtWidgets import QAction

from tetris_core.resources import resource
from tetris_play.agents.sandbox import printed_lines
from tetris_play.contestants import Contestant, ContestantKind
from tetris_play.controllers.ai import TURBO
from tetris_play.match import COUNTDOWN_MS
from tetris_ui.app.flags import read_flags
from tetris_ui.app.views import VERSUS
from tetris_ui.board.scene import Look
from tetris_ui.panels.strategy_panel import choose_strategy

STARTER = (resource("players") / "starter.py").read_text(encoding="utf-8")
IMPATIENT = "import __main__ as sandbox\nsandbox.FIRST_MOVE_SECONDS = 0.2\n"


def player(*lines):
    return "def choose(position):\n" + "".join(f"    {line}\n" for line in lines)


def save(path, text):
    """As many editors do: by renaming another file."""
    draft = path.with_suffix(".tmp")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
    return path


def pick(user, item, path):
    (action,) = [each for each in user.window.findChildren(QAction) if each.text().replace("&", "") == item]
    action.trigger()
    user.choose_file(path)
    user.window.activateWindow()


def watch(user, path, speed=60, **rules):
    window = user.open("modern", 1, **rules)
    window.context.change_settings(speed=speed)
    pick(user, "Load a player…", path)
    return window


def seat_of(path):
    return Contestant(ContestantKind.STRATEGY, strategy=str(path), chosen_pace=15)


@pytest.fixture
def mine(tmp_path):
    return save(tmp_path / "我的.py", STARTER)


def test_a_new_player_plays_under_its_name_and_replaces_no_file(user, tmp_path):
    window = user.open("modern", 1)
    window.context.change_settings(speed=TURBO)
    path = tmp_path / "neural.py"
    pick(user, "New player…", path)
    user.wait(lambda: window.model.pieces > 20)
    assert path.read_text(encoding="utf-8") == STARTER
    assert window.game.record.replay().player.endswith("neural")
    assert not any(button.isChecked() for button in window.play.card.presets.values())
    essay = save(tmp_path / "essay.py", "# a week's work")
    pick(user, "New player…", essay)
    assert "exists already" in user.notice
    assert essay.read_text() == "# a week's work"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (player("x = 0", "return 1 / x"), "line 3 of 我的.py:   return 1 / x\n我的 raised ZeroDivisionError"),
        (player("position.moves()[0].features['hole']"), "]\nunknown feature 'hole'. Did you mean 'holes'?"),
        (player("return (]"), "line 2 of 我的.py:   return (]"),
        (player("return 'left'"), "returned 'left'"),
        (player("import os", "os._exit(7)"), "我的 crashed"),
        (IMPATIENT + player("while True: pass"), "line 4 of 我的.py:   while True: pass\n我的 gave no move"),
    ],
    ids=["error", "typo", "syntax", "nonsense", "crash", "hang"],
)
def test_a_failure_is_told_the_game_waits_for_the_keys_and_a_save_resumes_it(user, mine, text, told):
    window = watch(user, save(mine, text))
    user.wait(lambda: window.game.awaits_fix)
    assert told in user.notice
    for _ in range(100):
        window.game.session.advance(1000)
    assert window.model.pieces == 0
    user.press("Space")
    assert window.model.pieces == 1
    window.views.pause_human()  # as on the way to the editor
    save(mine, STARTER)
    user.wait(lambda: window.model.pieces > 5)
    assert "stopped" not in user.notice


def test_saving_a_file_that_it_imports_decides_the_position_anew(user, mine):
    beside = save(mine.with_name("taste.py"), "SIDE = min")
    text = "import taste\n" + player("return taste.SIDE(position.moves(), key=lambda move: move.x)")
    window = user.open("modern", 1, mode="practice")
    choose_strategy(window.context, save(mine, text))
    window.context.change_settings(hint=True)
    why = window.play.card.why
    user.wait(lambda: why.decision)
    assert why.decision.best.x < 2
    assert [mark.look for mark in window.play.board.scene.marks] == [Look.BEST]
    assert "gave no scores" in why.reason.text()
    save(beside, "SIDE = max  # to the right")
    user.wait(lambda: why.decision and why.decision.best.x > 6)
    save(beside, "SIDE = None")
    user.wait(lambda: why.lead.text() == "The player has stopped")
    assert window.context.settings.hint


def test_a_save_does_not_wait_for_a_hanging_call(user, mine):
    printed_lines.clear()
    text = "import __main__ as sandbox\nsandbox.FIRST_MOVE_SECONDS = 1e9\n"
    window = watch(user, save(mine, text + player("print('stuck')", "while True: pass")))
    user.wait(lambda: "stuck" in printed_lines)
    save(mine, STARTER)
    user.wait(lambda: window.model.pieces > 2)


def test_the_piece_waits_for_a_slow_player(user, mine):
    window = watch(user, save(mine, player("import time", "time.sleep(5)")))
    spawned = window.model.active
    for _ in range(30):
        window.game.session.advance(1000)
    assert window.model.active == spawned


def test_prints_reach_the_log_and_the_card_and_a_flood_is_cut(user, mine, caplog):
    caplog.set_level(logging.INFO, "player")
    text = STARTER.replace("    features = move", "    print('看', 'x' * 900)\n    features = move")
    started = time.monotonic()
    window = watch(user, save(mine, text), TURBO)
    window.context.change_settings(details_open=True)
    user.wait(lambda: window.model.pieces > 30)
    user.wait(lambda: "看 xxx" in window.play.card.details.printout.toPlainText())
    assert window.play.card.details.printout.horizontalScrollBar().maximum() == 0
    assert "left out" in caplog.text
    assert len(caplog.text) < 25_000 * (time.monotonic() - started + 2)


def test_after_a_restart_the_last_strategy_plays_and_no_file_runs(user, mine):
    ran = mine.with_name("ran")
    save(mine, STARTER + f"open({str(ran)!r}, 'w').close()\n")
    window = user.open("modern", 1)
    choose_strategy(window.context, "lee")
    choose_strategy(window.context, mine)
    view = window.views.go_to(VERSUS)
    view.versus.start((seat_of("random"), seat_of(mine)), 9)
    view.match.advance(COUNTDOWN_MS)
    user.wait(lambda: view.match.boards[1].pieces)
    window.close()
    ran.unlink()

    window = user.open()
    view = window.views.versus()
    assert window.context.settings.player.strategy.name == "lee"
    assert f"stands in for {mine}" in user.notice
    pieces = view.match.boards[1].pieces
    view.match.set_paused(False)
    view.match.advance(COUNTDOWN_MS)
    user.wait(lambda: view.match.boards[1].pieces > pieces)
    assert not ran.exists()
    choose_strategy(window.context, mine)
    assert view.versus.names[1] == "我的 · 15 / s"


def test_a_match_waits_for_a_failed_player_and_nobody_loses(user, mine):
    window = user.open("modern", 1)
    choose_strategy(window.context, save(mine, player("raise ValueError('oh')")))
    view = window.views.go_to(VERSUS)
    view.lobby.choose((seat_of(mine), seat_of("random")))
    user.click(view.lobby.start)
    user.wait(lambda: "ValueError: oh" in user.notice)
    assert view.match.paused
    assert view.match.winners == []
    save(mine, STARTER)
    user.wait(lambda: not view.match.paused)
    view.match.advance(COUNTDOWN_MS)
    user.wait(lambda: view.match.boards[0].pieces > 2)


def test_it_advises_in_position_at_another_width(user, mine):
    window = user.open("modern", 1, width=6)
    choose_strategy(window.context, mine)
    window.views.edit_live_position()
    why = window.views.position().why
    user.wait(lambda: why.decision)
    assert why.decision.snapshot.rules.width == 6
    save(mine, player("return [7] * len(position.moves())"))
    user.wait(lambda: why.decision and why.decision.best.score == 7)


def test_the_flags_name_both_seats(mine):
    flags = read_flags(["--strategy", "random", "--opponent", str(mine)])
    assert flags.versus
    assert flags.player.name == "random"
    assert flags.opponent.config(flags.player, {str(mine): flags.rival}).name == "我的"


def test_a_bot_never_falls_back_on_the_users_code(mine):
    own = read_flags(["--strategy", str(mine)]).player
    assert Contestant(ContestantKind.BOT, bot=("cold-clear",)).config(own).strategy.code is None
