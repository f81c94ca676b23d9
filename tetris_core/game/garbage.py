"""Garbage: a row that is full but for one cell, pushed in from below."""

from tetris_core.game import bitboard, randomizer
from tetris_core.game.pieces import ROWS, WIDTH
from tetris_core.game.state import GameState
from tetris_core.rules import TopOut


def has_room_for_garbage(state: GameState) -> bool:
    """Whether one more row can rise without ending the game."""
    ceiling = state.rules.height if state.rules.traits.top_out == TopOut.STICK_OUT else ROWS
    return max(bitboard.heights(state.well.stack)) < ceiling


def draw_hole(state: GameState) -> int:
    state.garbage_rng, hole = randomizer.random_below(state.garbage_rng, WIDTH)
    return hole


def push_row(state: GameState, hole: int) -> None:
    state.well.push_garbage(hole)
    state.garbage_rows += 1
