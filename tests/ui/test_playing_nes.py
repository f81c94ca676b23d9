"""NES Tetris in the window: choosing it, leaving it, and what the board shows."""

import pytest
from PyQt5.QtCore import Qt

from tetris_core.errors import InputError
from tetris_core.game.prng import GYM_SEEDS
from tetris_core.rules import make_rules
from tetris_core.rules.frames import NES_FRAMES
from tetris_core.rules.pieces import queue_text
from tetris_core.text.seeds import parse_seed
from tetris_lab.replay.writing import replay_text
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.agents.requests import MoveRequest
from tetris_play.controllers.ai import REAL_TIME
from tetris_ui.app.dialogs import NewGameDialog, ScoresDialog
from tetris_ui.app.flags import read_flags
from tetris_ui.board.scene import Look
from tetris_ui.jobs.kernel_loader import KernelLoader
from tetris_ui.jobs.worker import JobClient
from tetris_ui.panels.strategy_panel import choose_strategy
from tetris_ui.profile.game_record import FORMAT, GameRecord
from tetris_ui.profile.scores import rules_code


def by_hand(window):
    """The window, with a clock that only the test moves."""
    window.game.clock.timer.blockSignals(True)
    window.game.session.ms_since_tick = lambda: 0.0
    return window


def run(window, frames):
    for _ in range(frames):
        window.game.session.advance(NES_FRAMES.frame_ms)


def soft_drop(user):
    window = user.window
    pieces = window.model.pieces
    run(window, window.model.timers.idle + 1)
    user.qtbot.keyPress(window.play.board, Qt.Key_Down)
    while window.model.pieces == pieces:
        run(window, 1)
    user.qtbot.keyRelease(window.play.board, Qt.Key_Down)


def new_game_dialog(window, rules):
    dialog = NewGameDialog(window.context, window.game.next_rules, window.game.new_game)
    dialog.show()
    dialog.rules.setCurrentIndex(dialog.rules.findData(rules))
    return dialog


def test_choosing_nes_brings_its_options_and_its_ai_and_leaving_it_puts_all_back(user):
    window = by_hand(user.open("modern", 1))
    context = window.context
    context.change_settings(rules=make_rules("modern", half_turns=True, height=12))
    choose_strategy(context, "dt10")
    strategies = window.play.card.details.strategy
    assert strategies.findData("nes") < 0

    dialog = new_game_dialog(window, "nes")
    shown = {name for name, field in dialog.options.items() if field.isVisible()}
    assert shown == {"previews", "start_level", "double_speed", "line_cap", "tap_hz", "reaction_frames"}
    dialog.options["start_level"].setValue(9)
    dialog.seed.setText("9e3779")
    dialog.accept()
    assert window.model.rules == make_rules("nes", start_level=9)
    assert queue_text(window.model.state.queue) == "ZS"
    assert strategies.currentData() == context.settings.player.strategy.name == "nes"
    assert context.player_without_frames.strategy.name == "dt10"
    assert window.play.card.speed.findText("Real time") >= 0
    assert "Space" not in window.play.legend.accessibleDescription()

    dialog = new_game_dialog(window, "modern")
    assert not dialog.options["start_level"].isVisible()
    dialog.accept()
    assert window.model.rules == make_rules("modern", half_turns=True)
    assert context.settings.player.strategy.name == "dt10"
    assert strategies.findData("nes") < 0
    assert new_game_dialog(window, "nes").options["start_level"].value() == 9


def test_an_ai_that_is_picked_under_nes_stays_and_nes_never_outlasts_its_rules(user):
    window = by_hand(user.open("nes", 1))
    assert window.game.ai.config.strategy.name == "nes"
    choose_strategy(window.context, "dt10")
    window.game.restart()
    assert window.game.ai.config.strategy.name == "dt10"
    choose_strategy(window.context, "nes")
    window.close()
    assert not user.open("modern", 1).game.ai.config.strategy.forecasts


def test_the_board_hides_the_piece_between_pieces_and_a_saved_game_goes_on_from_its_frame(user):
    window = by_hand(user.open("nes", 1, start_level=0))
    board = window.play.board
    user.press("Space C")
    run(window, 3)
    assert (window.model.pieces, board.scene.ghost, board.scene.das) == (0, None, 0)
    coming = board.scene.previews
    soft_drop(user)
    assert (board.scene.active, board.scene.previews) == (None, coming)
    assert [label for label, _ in board.scene.figures][2:] == [
        "Level",
        "Tetris rate",
        "Drought",
        "Burn",
        "Seed",
    ]
    user.qtbot.keyPress(board, Qt.Key_Left)
    run(window, 15)
    assert board.scene.active.piece == coming[0]
    assert board.scene.das == window.model.timers.das > 0
    user.press("P")
    state = window.model.state.copy()
    window.close()

    resumed = user.open().model
    assert (resumed.cells, resumed.score, resumed.active) == (state.cells, state.score, state.active)
    assert (resumed.timers.das, resumed.timers.fall_timer) == (state.timers.das, state.timers.fall_timer)
    assert resumed.state.pieces_since_i == state.pieces_since_i


def test_a_saved_game_with_a_delay_that_would_never_end_is_refused():
    record = GameRecord.from_position(BoardData("nes", 1))
    record.model.timers.idle = 10**9
    data = record.to_save()
    with pytest.raises(InputError, match="timers"):
        GameRecord.from_json(data | {"replay": replay_text(data["replay"])}, FORMAT)


def test_practice_has_no_gravity_and_undoes_a_piece_with_its_points(user):
    window = by_hand(user.open("nes", 1, mode="practice"))
    start = window.model.active
    user.press("Space")
    run(window, 200)
    assert window.model.active == start
    soft_drop(user)
    score = window.model.score
    window.game.undo()
    assert (window.model.active, window.model.score) == (start, 0)
    window.game.redo()
    assert window.model.score == score > 0


def test_the_overlay_shows_the_first_plan_until_the_reaction_and_then_the_adjustment(user):
    window = by_hand(user.open("nes", 1))
    game = window.game
    window.context.change_settings(speed=REAL_TIME)
    game.let_ai_play(True)
    for pieces in range(1, 100):
        user.wait(lambda: game.ai.decision and game.ai.decision.final)
        decision = game.ai.decision
        if decision.first_plan and decision.first_plan.placement.bits != decision.best.placement.bits:
            break
        while window.model.pieces < pieces:
            game.session.advance(100)
    planned = decision.first_plan.placement.cells
    run(window, window.model.timers.idle + 17)
    assert [(mark.look, mark.cells) for mark in window.play.board.scene.marks] == [(Look.BEST, planned)]
    run(window, 1)
    marks = {mark.look: mark.cells for mark in window.play.board.scene.marks}
    assert (marks[Look.BEST], marks[Look.TARGET]) == (decision.best.cells, planned)


def test_a_hint_brings_the_ghost_and_keys_without_a_hard_drop(user):
    window = by_hand(user.open("nes", 1))
    user.press("H")
    keys = window.play.card.why.keys
    user.wait(lambda: keys.caps)
    assert window.play.board.scene.ghost
    assert "Space" not in keys.caps


def test_a_hint_marks_its_one_lock_at_once_and_taps_straight_there(user):
    window = by_hand(user.open("nes", 0x9E3779))
    window.resize(1024, 700)
    user.press("H")
    card = window.play.card
    user.wait(lambda: card.why.decision and card.why.decision.final)
    best = card.why.decision.best
    marks = window.play.board.scene.marks
    assert [mark.cells for mark in marks if mark.look in (Look.BEST, Look.TARGET)] == [best.cells]
    assert [tap.frame for tap in best.taps.taps] == list(range(0, 2 * len(best.taps.taps), 2))
    assert not card.why.decision.adjustment
    assert card.why.heading.isVisible()
    assert card.reasons.verticalScrollBar().maximum() == 0
    assert "Z ↑ X: rotate" in window.play.legend.accessibleDescription()


@pytest.mark.parametrize("is_cold", [False, True])
def test_nes_waits_for_kernels_that_only_need_loading(user, is_cold):
    window = user.open("nes", 1)
    loader = KernelLoader(window)
    client = JobClient(window, loader)
    player = make_player("nes")
    rules = window.model.rules
    decisions = []
    client.ask(player, MoveRequest(window.model.snapshot()), decisions.append)
    if is_cold:
        loader._thread.progressed.emit(0, 9)
    assert (loader.player_for(player, rules) is player) != is_cold
    assert ("waits" in loader.note_for(player, rules)) != is_cold
    user.wait(lambda: decisions)
    assert decisions[0].best.is_forecast != is_cold
    client.close()
    loader.close()


def test_a_stand_in_is_named_as_one(user):
    window = by_hand(user.open("nes", 1))
    window.context.change_settings(player=make_player("nes", compiled=False), hint=True)
    assert window.play.card.advisor.text() == "dellacherie, standing in for nes"


def test_a_game_shows_its_gym_seed_and_ends_with_its_level_and_tetris_rate(user):
    window = by_hand(user.open("nes"))
    model = window.model
    assert model.seed in GYM_SEEDS
    seed = dict(window.play.board.scene.figures)["Seed"]
    assert parse_seed(seed, model.rules) == model.seed
    model.state.lines, model.state.tetris_lines = 8, 4
    model.state.score = 22_800
    user.press("Space")
    for _ in range(40):
        run(window, 60)
    assert "Level 18 · tetris rate 50%" in window.play.ending.result.text()
    assert window.play.ending.seed.text() == f"Seed {seed}"
    table = ScoresDialog(window.context).table
    row = table.topLevelItem(0)
    assert (row.text(0), row.text(3)) == ("NES, start level 18", "50%")
    assert not table.isColumnHidden(3)


def test_new_game_opens_on_the_game_in_play(user):
    window = by_hand(user.open("nes", 1, start_level=0))
    window.context.change_settings(rules=make_rules("nes", mode="practice", start_level=9))
    user.press("N", Qt.ControlModifier)
    dialog = window.findChild(NewGameDialog)
    assert (dialog.mode.currentData(), dialog.options["start_level"].value()) == ("marathon", 0)
    assert dialog.rules.currentText() == "NES (Classic Tetris)"


def test_the_ais_hands_split_only_the_ais_scores():
    rules = make_rules("nes", start_level=9, tap_hz=12, reaction_frames=21)
    assert rules_code(rules, "played") == rules_code(rules, "hinted") == "nes, start level 9"
    assert rules_code(rules, "ai") == "nes, start level 9, tap hz 12, reaction frames 21"


def test_six_digits_are_hexadecimal_only_for_nes():
    assert parse_seed("123405", make_rules("nes")) == 0x123405
    assert parse_seed("123405", make_rules("modern")) == parse_seed("0123405", make_rules("nes")) == 123405
    with pytest.raises(InputError, match="000200"):
        parse_seed("0001FF", make_rules("nes"))
    with pytest.raises(InputError, match="six hex digits"):
        parse_seed("9E377G", make_rules("nes"))


def test_flags_choose_nes_and_refuse_its_ai_elsewhere(capsys):
    flags = read_flags(["--rules", "nes", "--seed", "9E3779", "--no-double-speed", "--depth", "2"])
    assert (flags.seed, flags.rule_settings["double_speed"]) == (0x9E3779, False)
    assert flags.player.strategy.name == "nes"
    with pytest.raises(SystemExit):
        read_flags(["--strategy", "nes"])
    assert "only under the nes rules" in capsys.readouterr().err


def test_the_adviser_of_an_nes_position_is_read_once_and_not_at_each_edit(user):
    view = user.open("modern", 1).views.position()
    user.choose(view.form.rule_set, "nes")
    strategy = view.advice.own_ai.strategy
    view.play.mirror()
    assert strategy.name == "nes"
    assert view.advice.own_ai.strategy is strategy
