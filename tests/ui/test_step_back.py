from PyQt5.QtCore import Qt

from tetris_play.controllers.ai import STEP


def test_the_ai_waits_after_a_step_back_and_the_game_is_no_longer_ranked(user):
    window = user.open("modern", 1)
    boards = []
    window.model.on_lock.append(lambda lock: boards.append(window.model.cells))
    assert not window.play.card.step_back.isEnabled()
    window.context.change_settings(speed=30)
    user.click(window.ai_toggle)
    user.wait(lambda: len(boards) > 5)
    user.click(window.play.card.step_back)
    assert (window.model.cells, window.game.ai.speed) == (boards[-2], STEP)
    user.press("Z", Qt.ControlModifier)
    user.wait(lambda: window.game.ai.decision)
    assert window.model.cells == boards[-3]
    window.game.restart()
    assert window.context.user_data.scores.all() == []


def test_an_ended_ai_game_goes_on_and_keeps_its_one_high_score(user):
    window = user.open("modern", 1, mode="ultra")
    window.context.change_settings(speed=30)
    user.click(window.ai_toggle)
    user.wait(lambda: window.model.pieces > 2)
    for _ in range(2):
        window.model.advance(120_000)
        assert len(window.context.user_data.scores.all()) == 1
        window.game.step_back()
        window.model.advance(16)
        assert not window.model.ending


def test_a_persons_ranked_game_cannot_step_back(user):
    window = user.open("modern", 1)
    user.press("Space")
    user.press("Z", Qt.ControlModifier)
    window.game.step_back()
    assert (window.model.pieces, window.game.can_step_back, window.game.record.ranked) == (1, False, True)
    assert "no undo" in user.notice
