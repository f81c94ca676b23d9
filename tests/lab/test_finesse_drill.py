"""The finesse drill, played through a person's controller."""

import pytest

from tetris_core.game.finesse import fewest_presses
from tetris_core.game.movement import HELD_KEYS, Das, Key
from tetris_core.game.reach import Reach
from tetris_drills.finesse import FinesseDrill
from tetris_play.controllers.human import Handling, HumanController


class Player:
    def __init__(self, targets):
        self.drill = FinesseDrill(targets, seed=1)
        self.human = HumanController(Handling())
        self.human.attach(self.drill.model)
        self.human.set_steering(True)
        self.drill.model.on_lock.append(self._locked)

    def _locked(self, lock):
        self.drill.presses = self.human.presses()
        self.drill.note_lock(lock)

    def press(self, *presses):
        for press in presses:
            key = HELD_KEYS.get(press, press)
            self.human.press(key)
            if isinstance(press, Das):
                self.human.advance(1000)
            self.human.release(key)

    def fewest(self):
        model = self.drill.model
        return fewest_presses(Reach(model.stack, model.active, model.rules), self.drill.target)


def test_the_fewest_presses_are_never_faulted_and_a_held_key_is_one():
    player = Player(targets=True)
    pressed = []
    for _ in range(60):
        presses = player.fewest()
        player.press(*presses)
        pressed += presses
        assert (player.drill.verdict.reason, player.drill.model.stack) == ("clean", 0)
    assert {Das.LEFT, Das.RIGHT} <= set(pressed)
    assert player.drill.finesse == (60, len(pressed), 0)
    assert player.drill.tally.streak == 60


@pytest.mark.parametrize("targets", [True, False])
def test_a_faulty_piece_is_taken_back_and_counts_once(targets):
    player = Player(targets)
    drill = player.drill
    start = drill.model.active
    fewest = player.fewest() if targets else (Key.HARD_DROP,)
    for _ in range(2):
        player.press(Key.LEFT, Key.RIGHT, *fewest)
        assert (drill.verdict.reason, drill.last_faults, drill.fewest) == ("fault", 2, fewest)
        assert (drill.model.active, drill.model.stack) == (start, 0)
        assert player.fewest() == fewest
    player.press(*fewest)
    assert drill.verdict.reason == "clean"
    assert (drill.tally.right, drill.tally.tried, drill.finesse.faults) == (0, 1, 4)
    assert bool(drill.model.stack) != targets
    assert bool(drill.outlines()) == targets


def test_a_piece_off_its_target_is_taken_back_with_the_keys_for_the_target():
    player = Player(targets=True)
    target = player.drill.target
    fewest = player.fewest()
    player.press(Das.LEFT if target.x > 2 else Das.RIGHT, Key.HARD_DROP)
    assert (player.drill.verdict.reason, player.drill.fewest, player.drill.target) == (
        "missed",
        fewest,
        target,
    )


def test_free_play_goes_on_after_a_top_out():
    player = Player(targets=False)
    for _ in range(20):
        player.press(Key.HARD_DROP)
        if player.drill.verdict.reason == "topped_out":
            break
    assert (player.drill.verdict.reason, player.drill.model.stack) == ("topped_out", 0)
    assert player.drill.model.active
