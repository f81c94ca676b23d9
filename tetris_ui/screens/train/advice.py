"""The sentence that goes with an outlined move."""

from tetris_core.game.movement import TURNS, Key, Presses, Step
from tetris_core.translation import join_sentences, tr
from tetris_drills.line_drill import Help, LineDrill
from tetris_ui.input.bindings import Bindings, key_cap


def is_spin(step: Step, presses: Presses) -> bool:
    """Whether a turn takes the piece to its place after a soft drop, whatever the rules give for that."""
    drops = (Key.SOFT_DROP, Key.DOWN)
    turns_in = any(press in drops for press in presses[:-2]) and presses[-2] in TURNS
    return bool(step.placement.spin) or turns_in


def move_text(step: Step, presses: Presses) -> str:
    piece = step.placement.piece.name
    if is_spin(step, presses) and step.hold:
        return tr("Hold, and spin the {piece} into the outline.", piece=piece)
    if is_spin(step, presses):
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
        return move_text(line[0], drill.advised_presses)
    outlined = tr(
        "Move {number} of {count} is outlined. Press {key} to play it.",
        number=len(drill.locks) + 1,
        count=len(drill.locks) + len(line),
        key=key_cap(keys, "ai"),
    )
    presses = drill.advised_presses
    return join_sentences((outlined, move_text(line[0], presses) if is_spin(line[0], presses) else ""))
