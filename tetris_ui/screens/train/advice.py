"""The sentence that goes with an outlined move."""

from tetris_core.game.movement import Step
from tetris_core.translation import tr
from tetris_drills.line_drill import Help, LineDrill
from tetris_ui.input.bindings import Bindings, key_cap


def move_text(step: Step) -> str:
    piece = step.placement.piece.name
    if step.placement.spin and step.hold:
        return tr("Hold, and spin the {piece} into the outline.", piece=piece)
    if step.placement.spin:
        return tr("Spin the {piece} into the outline.", piece=piece)
    if step.hold:
        return tr("Hold, and put the {piece} on the outline.", piece=piece)
    return tr("Put the {piece} on the outline.", piece=piece)


def help_text(drill: LineDrill, keys: Bindings) -> str:
    """Empty unless the player has asked for help."""
    if drill.help == Help.NONE:
        return ""
    line = drill.line
    if not line:
        return tr("Looking for a way on from here…")
    if drill.help == Help.HINT:
        return move_text(line[0])
    return tr(
        "Move {number} of {count} is outlined. Press {key} to play it.",
        number=len(drill.locks) + 1,
        count=len(drill.locks) + len(line),
        key=key_cap(keys, "ai"),
    )
