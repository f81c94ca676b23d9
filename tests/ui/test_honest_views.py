"""What the window says about the AI is true, also after a student has changed the search."""

import json
from dataclasses import replace
from pathlib import Path

from PyQt5.QtCore import Qt

from tetris_ai import TetrisAI
from tetris_core.game import bitboard
from tetris_core.rules.pieces import STANDARD_WIDTH
from tetris_model import BoardData
from tetris_play.agents.config import make_player
from tetris_play.controllers.ai import STEP
from tetris_ui.board.scene import Look
from tetris_ui.panels.overlay import overlay_of
from tetris_ui.panels.plans import ShownPlan
from tetris_ui.panels.ranking import telling_decimals
from tetris_ui.profile.game_record import HUMAN, GameRecord, played_by_human
from tetris_ui.profile.settings import Settings
from tetris_ui.profile.store import Store, config_folder
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.search import words
from tetris_ui.screens.search.nodes import Node

SAMPLES = Path(__file__).parents[1] / "samples"


def textbook_decision():
    return TetrisAI(BoardData("classic", 3), "dellacherie", compiled=False).decide()


def open_search(user):
    view = user.window.views.search()
    user.wait(lambda: view.explorer.root)
    return view


def test_a_strategy_whose_feature_is_gone_is_kept_whole_and_the_rest_plays_under_another_name():
    said = []
    stored = Settings(theme="light").to_json()
    stored["player"]["strategy"] += "level_pairs = 1.0\n"
    Store(config_folder() / "settings.json", 2, said.append).write(stored)
    settings = UserData(said.append).settings.load()
    assert settings.theme == "light"
    assert settings.player.strategy.name == "dellacherie without level_pairs"
    assert settings.player.strategy.weights == Settings().player.strategy.weights
    assert [kept.toml for kept in settings.kept_strategies] == [stored["player"]["strategy"]]
    assert said[0].startswith("dellacherie needs level_pairs")


def test_a_waiting_ai_says_so_and_goes_on_at_its_last_speed(user):
    window = user.open("modern", 1)
    window.context.change_settings(speed=30)
    user.click(window.play.card.step)
    user.wait(lambda: window.model.pieces == 1)
    assert window.ai_toggle.text() == "AI is waiting · go on"
    user.click(window.ai_toggle)
    assert (window.ai_toggle.text(), window.game.ai.speed) == ("AI is playing · take over", 30)
    user.click(window.play.card.step)
    user.click(window.play.card.take_over)
    assert (window.game.seat.ai_playing, window.game.ai.speed) == (False, STEP)
    pieces = window.model.pieces
    window.context.watching_asked.emit()  # as --ai does
    user.wait(lambda: window.model.pieces > pieces + 1)


def test_parts_that_do_not_add_up_to_their_term_are_not_shown(user):
    panel = user.open("classic", 3).views.search().evaluation
    decision = textbook_decision()
    for scale, adds_up in ((1, True), (0.75, False)):
        terms = tuple(term._replace(value=term.value * scale) for term in decision.best.terms)
        edited = replace(decision, candidates=[replace(decision.best, terms=terms)])
        panel.show_node(Node.root_of(edited).children[0], "", "")
        (item,) = panel.table.findItems("Landing height", Qt.MatchExactly)
        panel.table.setCurrentItem(item)
        assert ("Piece by piece:" in panel.definition.text()) == bool(item.childCount()) == adds_up


def test_the_card_gives_up_the_last_reason_while_a_slow_search_thinks(user, monkeypatch):
    window = user.open("modern", 1, mode="practice")
    window.context.change_settings(hint=True)
    why = window.play.card.why
    user.wait(lambda: why.decision)
    monkeypatch.setattr(window.game.client, "ask", lambda *request: None)  # it never answers
    user.press("Space")
    user.wait(lambda: why.lead.text() == "Thinking…")
    assert not why.table.rows


def test_the_plain_search_offers_no_risk_and_its_stand_in_gets_the_credit(user):
    window = user.open("classic", 3)
    window.context.change_settings(player=make_player("neural", compiled=False))
    view = open_search(user)
    assert view.subtitle.text().startswith("Textbook (dellacherie) at depth 2")
    for compiled in (True, False):
        window.context.change_settings(player=make_player("dellacherie", compiled=compiled))
        assert (view.weights.adder.findData("risk") > 0) == compiled


def test_weights_leave_a_reviewed_move_to_its_judge_until_asked(user):
    window = user.open("classic", 1)
    user.press("Space " * 20)
    review = window.views.review()
    user.wait(lambda: review.review)
    window.context.notice.dismiss()
    user.click(review.panel.next_fault)
    user.click(review.panel.search)
    view = open_search(user)
    explorer = view.explorer
    root = explorer.root
    user.click(view.weigh)
    assert (explorer.root, explorer.deciding, user.notice) == (root, False, "")
    user.click(view.use_weights)
    user.wait(lambda: explorer.config.strategy.name == "dellacherie")
    assert not any(map(explorer.rise_of, explorer.root.children))
    user.click(view.weigh)
    user.wait(lambda: explorer.config.strategy.name == "neural")


def test_a_mixed_game_credits_each_player_with_its_pieces():
    record = GameRecord(BoardData("modern", 1))
    record.model.on_lock.append(lambda lock: record.note_player(name))
    for name in ("first", "first", "first", HUMAN, "last", "last"):  # noqa: B007
        record.model.drop_down()
    mix = "AI: first, 3 of 6 pieces; AI: last, 2 of 6 pieces; human, 1 of 6 pieces"
    user_data = UserData(print)
    user_data.save_game(record)
    assert user_data.load_game().replay().player == mix
    assert not played_by_human(record.replay())
    for _ in range(3):
        record.recorder.undo()
    assert record.replay().player == "AI: first"


def test_saved_games_of_both_formats_open_with_their_player():
    for version in (1, 2):
        data = json.loads((SAMPLES / f"format-{version}" / "saved-game.json").read_text())
        assert data.pop("format") == version
        assert f"player: {GameRecord.from_json(data, version).replay().player}\n" in data["replay"]


def test_moves_that_an_edited_search_left_out_are_counted(user):
    window = user.open("classic", 3)
    view = open_search(user)
    decision = textbook_decision()
    pruned = replace(decision, candidates=decision.candidates[:5], skipped=46)
    window.play.card.why.show_decision(pruned)
    view.explorer.search(view.explorer.subject, pruned)
    assert window.play.card.why.effort.text().startswith("5 of 51 moves searched")
    assert view.hint.text().startswith("5 of 51 moves searched")


def test_a_reply_is_called_a_reply_and_the_replay_has_the_only_pause(user):
    user.open("classic", 3)
    view = open_search(user)
    user.press("Right")
    user.wait(lambda: view.explorer.selected.children)
    verdict = words.verdict_on(view.explorer.selected.children[1]).lower()
    assert ("reply 2" in verdict, "move 2" in verdict) == (True, False)
    user.click(view.watch)
    assert not view.live.isVisible()
    user.click(view.watch)
    assert view.live.isVisible()


def test_the_default_rival_is_the_first_that_differs_and_no_plan_crosses_it(user):
    why = user.open("classic", 3).play.card.why
    model = BoardData("modern", 3)
    ai = TetrisAI(model, "dellacherie")
    ties = 0
    for _ in range(40):
        decision = ai.decide()
        why.show_decision(decision)
        scores = [move.score for move in decision.candidates]
        rival = scores.count(scores[0])
        _, drawn, *planned = overlay_of(decision, show_all=False).marks
        assert (why.table.rival, drawn.label, drawn.look) == (rival, str(rival + 1), Look.RUNNER_UP)
        assert why.reason.text().startswith("The first") == (rival > 1)
        assert not any(set(mark.cells) & set(drawn.cells) for mark in planned)
        ties += rival > 1
        model.place(decision.best)
    assert ties


def test_a_plan_at_a_glance_keeps_every_cell_and_its_full_rows():
    model = BoardData("modern", 3)
    ai = TetrisAI(model, "dellacherie", 3)
    for _ in range(20):
        decision = ai.decide()
        plan = ShownPlan(decision.snapshot, decision.best)
        frame = plan.at_a_glance()
        cells = [*bitboard.to_cells(frame.stack), *(cell for each in frame.placed for cell in each.cells)]
        rows = [y for _, y in set(cells)]
        assert len(rows) == model.stack.bit_count() + 12
        assert set(frame.full_rows) == {y for y in rows if rows.count(y) == STANDARD_WIDTH}
        model.place(decision.best)
    assert model.lines


def test_close_scores_get_more_digits_and_a_small_risk_a_short_bar(user):
    assert (telling_decimals([-49, -49, -49.5]), telling_decimals([25.721, 25.718, 25.7])) == (1, 3)
    why = user.open("classic", 3).play.card.why
    decision = TetrisAI(BoardData("modern", 3), "neural").decide()
    why.show_decision(decision)
    (close,) = why.bars.bar_lengths()
    why.point_at(len(decision.candidates) - 1)
    assert close < why.bars.bar_lengths()[0]


def test_a_finished_game_leaves_its_final_board_in_the_search_view(user):
    window = user.open("classic", 1, height=8)
    user.press("Space " * 12)
    board = window.views.search().stage.board
    assert window.model.ending
    assert (board.frame.stack, board.well_height) == (window.model.stack, 8)
