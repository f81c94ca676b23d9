"""What the two players of a round sent and took, piece by piece."""

from typing import Any, NamedTuple

from tetris_core.rules.scoring import Clear
from tetris_lab.replay.record import Replay, apply_move

_MS_A_TURN = 500  # stands in for the clock of a match whose players moved in turn


class Blow(NamedTuple):
    """One lock of a round."""

    time_ms: int
    clear: Clear
    attack: int
    sent: int  # what was left of the attack after cancelling
    risen: int  # the rows of garbage that came up after it
    garbage: int  # the rows of garbage in the well after that


class Exchange(NamedTuple):
    own: tuple[Blow, ...]
    other: tuple[Blow, ...]  # empty if the replay lacks the opponent's game

    def to_json(self) -> dict[str, Any]:
        names = ("time_ms", "attack", "sent", "risen", "garbage")
        return {
            seat: [{name: getattr(blow, name) for name in names} for blow in blows]
            for seat, blows in (("player", self.own), ("opponent", self.other))
        }


def exchange_of(replay: Replay) -> Exchange | None:
    """None unless the game is a round of a match."""
    if not replay.start.rules.game_mode.has_opponent:
        return None
    return Exchange(_blows(replay), _blows(replay.opponent) if replay.opponent else ())


def _blows(game: Replay) -> tuple[Blow, ...]:
    model = game.game_at(0)
    table = game.start.rules.rule_set.attack
    blows = []
    for index, move in enumerate(game.moves):
        game.deal_ahead(model, index)
        lock = apply_move(model, move)
        time_ms = move.time_ms if game.moves[-1].time_ms else (index + 1) * _MS_A_TURN
        attack = lock.clear.attack(table)
        blows.append(
            Blow(time_ms, lock.clear, attack, lock.sent, len(move.garbage), model.state.garbage_rows)
        )
    return tuple(blows)
