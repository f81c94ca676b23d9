"""One piece at a time, with Dellacherie's six features."""

WEIGHTS = {
    "landing_height": -1,
    "eroded_cells": 1,
    "row_transitions": -1,
    "column_transitions": -1,
    "holes": -4,
    "wells": -1,
}


def score(move):
    return sum(weight * move.features[name] for name, weight in WEIGHTS.items())


def choose(position):
    return {move: score(move) for move in position.moves()}
