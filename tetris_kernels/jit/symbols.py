"""The names by which compiled units and Python find each other. A unit's own name is that of its cell."""

BODY = ".body"  # after a unit's name: what compiled code calls
ENTRY = ".entry"  # and what Python calls
LOAD = "tetris_load_unit"  # what a caller asks to fill an empty cell


class NotLoadedError(Exception):
    """What compiled code raises when the unit that it wanted could not be loaded."""
