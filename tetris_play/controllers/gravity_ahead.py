"""What gravity is about to do to a piece. It is asked at every tick, so it copies no game."""

from dataclasses import replace

from tetris_core.game.gravity import Fall
from tetris_core.game.movement import Placement
from tetris_core.rules import INSTANT_GRAVITY_LEVEL, ms_per_row
from tetris_model import BoardData


def place_after(model: BoardData, ms: float) -> Placement | None:
    """Where `model.advance(ms)` would leave the piece; None if gravity would lock it."""
    state = model.state
    if state.active is None or not state.rules.gravity:
        return state.active
    fall = replace(state.fall) if state.fall else Fall(state.active.y)
    level = model.level
    row_ms = 0.0 if level >= INSTANT_GRAVITY_LEVEL else ms_per_row(level)
    at = fall.advance(model.stack, state.active, ms, row_ms)
    return None if fall.expired else at
