"""The catalogue of features. docs/parameter-guide.md defines each one exactly."""

from typing import NamedTuple


class Feature(NamedTuple):
    name: str
    of_move: bool  # summed over a plan's placements; otherwise measured on its last board
    label: str
    meaning: str
    group: str = ""  # features that an explanation must show as one


def _move(name: str, label: str, meaning: str) -> Feature:
    return Feature(name, True, label, meaning)


def _board(name: str, label: str, meaning: str, group: str = "") -> Feature:
    return Feature(name, False, label, meaning, group)


CATALOGUE = (
    _move("lines", "Lines", "Lines cleared"),
    _move("landing_height", "Landing height", "How high the middle of the piece lands"),
    _move("eroded_cells", "Eroded cells", "Lines cleared times the piece's own cells in them"),
    _move("attack", "Attack", "Garbage sent, with back to back, combos and perfect clears"),
    _move("burned_lines", "Burned lines", "Lines cleared without a tetris or a T-spin"),
    _move("wasted_t", "Wasted T", "A T played without a T-spin double or triple"),
    _board("row_transitions", "Ragged rows", "Changes between filled and empty along the rows"),
    _board("column_transitions", "Ragged columns", "Changes between filled and empty up the columns"),
    _board("holes", "Holes", "Empty cells with a filled cell above", "Holes"),
    _board("wells", "Wells", "Gaps one cell wide; deep ones count much more"),
    _board("hole_depth", "Hole depth", "Filled cells with a hole below", "Holes"),
    _board("rows_with_holes", "Rows with holes", "Rows that hold a hole", "Holes"),
    _board("diversity", "Surface variety", "How many kinds of small step the surface offers"),
    _board("height_range", "Height range", "Highest column minus lowest"),
    _board("inner_row_transitions", "Inner row changes", "Changes along the rows, walls aside"),
    _board("inner_column_transitions", "Inner column changes", "Changes up the columns, floor and sky aside"),
    _board("height_penalty", "Peak height", "The highest column to the power 1.5"),
    _board("aggregate_height", "Total height", "The sum of the column heights"),
    _board("bumpiness", "Bumpiness", "The sum of the steps between neighbouring columns"),
    _board("t_slots", "T slots", "Places where a T can be spun in to clear two lines"),
    _board("t_notches", "T notches", "T-spin double slots that lack only their roof", "Spin set-ups"),
    _board("double_slots", "Double slots", "Shapes for a T-spin double", "Spin set-ups"),
    _board("double_rows", "Double rows", "Rows that a T would complete in those shapes", "Spin set-ups"),
    _board("triple_bases", "Triple bases", "T-spin triple slots that lack their roof", "Spin set-ups"),
    _board("triple_slots", "Triple slots", "Shapes for a T-spin triple", "Spin set-ups"),
    _board("triple_rows", "Triple rows", "Rows that a T would complete in those shapes", "Spin set-ups"),
    _board("tetris_rows", "Tetris rows", "Rows that an upright I would clear in the lowest column"),
    _board("back_to_back", "Back to back", "Whether the back-to-back chain is alive"),
    _board("t_in_hold", "T in hold", "Whether a T waits in hold"),
    _board("danger", "High stack", "The square of how far the stack passes half the well"),
    _board("risk", "Risk", "The log of the chance of topping out soon, by a learned network"),
)
FEATURES = {feature.name: feature for feature in CATALOGUE}

DEATH = "death"  # the share of a plan's score that is the penalty for dying
PRUNED = "pruned"  # the share that keeps a plan from outside the beam from passing the beam's best


def describe(name: str) -> Feature:
    """The catalogue's entry, or a plain one for any other term of a score."""
    if name == DEATH:
        return _board(name, "Topping out", "The penalty for a plan that ends the game")
    if name == PRUNED:
        return _board(name, "Pruned", "The move had already fallen out of the beam")
    return FEATURES.get(name) or _board(name, name, "A feature of your own")
