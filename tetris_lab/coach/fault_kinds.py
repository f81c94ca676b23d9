"""The kinds of fault, and the finishes of NES Tetris that are too tight to rely on."""

from enum import StrEnum

from tetris_core.candidate import Candidate
from tetris_core.game import movement
from tetris_core.game.movement import Key, Placement
from tetris_core.game.snapshot import Snapshot
from tetris_core.game.surface import is_tucked
from tetris_core.translation import tr, tr_count, translatable

_TIGHT = 2  # frames of leeway, or fewer
_HIGH_ENOUGH = 10  # a row in which any piece can turn, in an empty well


class FaultKind(StrEnum):
    """Files and JSON hold these values."""

    MISSED_SPIN = "missed_spin"
    MISSED_SETUP = "missed_setup"
    MISSED_TETRIS = "missed_tetris"
    MISSED_PERFECT_CLEAR = "missed_perfect_clear"
    MISSED_TUCK = "missed_tuck"
    MISSED_CLEAR = "missed_clear"
    LATE_CLEAR = "late_clear"
    HOLE = "hole"
    DOWNSTACK = "downstack"
    BACK_TO_BACK = "back_to_back"
    BURN = "burn"
    WEAK_ATTACK = "weak_attack"
    SLOW_FINISH = "slow_finish"
    DANGER = "danger"
    PLACEMENT = "placement"
    ADJUSTMENT = "adjustment"
    MISDROP = "misdrop"
    STALL = "stall"
    FINESSE = "finesse"
    SPIKE = "spike"
    PRESSURE = "pressure"
    SLOWNESS = "slowness"
    CHEESE = "cheese"
    OWN_STACK = "own_stack"


# Every fault of NES Tetris is one of these, by how the hands came to make it.
KINDS_BY_HANDS = (FaultKind.PLACEMENT, FaultKind.ADJUSTMENT, FaultKind.MISDROP)
# The causes of a lost round that lie with the opponent.
OUTSIDE_CAUSES = (FaultKind.SPIKE, FaultKind.PRESSURE, FaultKind.SLOWNESS, FaultKind.CHEESE)

_TITLES = {
    FaultKind.MISSED_SPIN: translatable("missed spin"),
    FaultKind.MISSED_SETUP: translatable("missed spin setup"),
    FaultKind.MISSED_TETRIS: translatable("missed tetris"),
    FaultKind.MISSED_PERFECT_CLEAR: translatable("missed perfect clear"),
    FaultKind.MISSED_TUCK: translatable("missed tuck"),
    FaultKind.MISSED_CLEAR: translatable("missed line clear"),
    FaultKind.LATE_CLEAR: translatable("late clear"),
    FaultKind.HOLE: translatable("covered cell"),
    FaultKind.DOWNSTACK: translatable("slow downstacking"),
    FaultKind.BACK_TO_BACK: translatable("broken back to back"),
    FaultKind.BURN: translatable("needless burn"),
    FaultKind.WEAK_ATTACK: translatable("weak attack"),
    FaultKind.SLOW_FINISH: translatable("slow finish"),
    FaultKind.DANGER: translatable("risk of topping out"),
    FaultKind.PLACEMENT: translatable("bad placement"),
    FaultKind.ADJUSTMENT: translatable("missed adjustment"),
    FaultKind.MISDROP: translatable("misdrop"),
    FaultKind.STALL: translatable("stall"),
    FaultKind.FINESSE: translatable("extra keys"),
    FaultKind.SPIKE: translatable("lost to a spike"),
    FaultKind.PRESSURE: translatable("lost to steady pressure"),
    FaultKind.SLOWNESS: translatable("lost on speed"),
    FaultKind.CHEESE: translatable("lost to cheese"),
    FaultKind.OWN_STACK: translatable("lost by stacking"),
}
_ADVICE = {
    FaultKind.OWN_STACK: translatable("Above half the well, dig before you build the next attack."),
    FaultKind.MISSED_SETUP: translatable(
        "Build a slot when its piece is in view, and keep it open until that piece comes."
    ),
    FaultKind.MISSED_SPIN: translatable(
        "Before you drop a piece, look for a slot that it or the held one can turn into."
    ),
    FaultKind.MISSED_TETRIS: translatable(
        "Keep the well open, and fill the rows beside it before the I comes."
    ),
    FaultKind.MISSED_PERFECT_CLEAR: translatable(
        "While the stack is low, check whether the pieces in view can empty it."
    ),
    FaultKind.MISSED_TUCK: translatable("Slide a piece under an overhang before you build on it."),
    FaultKind.MISSED_CLEAR: translatable(
        "Take a clear that lowers the stack or opens a hole while it is there."
    ),
    FaultKind.LATE_CLEAR: translatable(
        "Take a clear once it is ready, since the stack grows while it waits."
    ),
    FaultKind.HOLE: translatable(
        "Look for a place where the piece lies flush, and leave one for the next piece."
    ),
    FaultKind.DOWNSTACK: translatable(
        "Keep pieces off the columns above a hole, and clear the rows that cover it."
    ),
    FaultKind.BACK_TO_BACK: translatable("While the stack is safe, clear lines only by tetrises and spins."),
    FaultKind.BURN: translatable("While the stack is safe, save its rows for a tetris."),
    FaultKind.WEAK_ATTACK: translatable("Plan the next spin or tetris with the pieces in view."),
    FaultKind.SLOW_FINISH: translatable("Near the end, fill only the rows that you still need."),
    FaultKind.DANGER: translatable("When the stack is high, choose the place with the safest way down."),
    FaultKind.PLACEMENT: translatable("Keep the surface flat enough for any piece, with one well at most."),
    FaultKind.ADJUSTMENT: translatable(
        "Look at the next piece while this one falls, and change your plan if it has no place."
    ),
    FaultKind.MISDROP: translatable("Check the piece's column and rotation before it locks."),
    FaultKind.STALL: translatable("Read the queue while you drop, so that the next place is already chosen."),
    FaultKind.FINESSE: translatable("Practise the fewest keys for each place in Train."),
    FaultKind.SPIKE: translatable(
        "Watch the other board, and get low or keep an attack ready when it is about to send."
    ),
    FaultKind.PRESSURE: translatable("Send more for each piece, so that more of the garbage is cancelled."),
    FaultKind.SLOWNESS: translatable("Place pieces sooner, even if the stack is a little less neat."),
    FaultKind.CHEESE: translatable("Dig messy garbage early, and keep pieces off its next holes."),
}


def kind_title(kind: FaultKind) -> str:
    return tr(_TITLES[kind])


def kind_advice(kind: FaultKind) -> str:
    """Say in one sentence how to make fewer faults of this kind."""
    return tr(_ADVICE[kind])


def kind_count_text(kind: FaultKind, count: int) -> str:
    texts = {
        FaultKind.PLACEMENT: tr_count("{count:,} bad placement", "{count:,} bad placements", count),
        FaultKind.ADJUSTMENT: tr_count("{count:,} missed adjustment", "{count:,} missed adjustments", count),
        FaultKind.MISDROP: tr_count("{count:,} misdrop", "{count:,} misdrops", count),
    }
    return texts[kind]


def is_one_key_from(seen: Snapshot, meant: Placement, played: Placement) -> bool:
    """Whether a tap or a turn, too many or too few, sends a piece that is meant for one lock to the other."""
    if played.y > meant.y + 1 and is_tucked(seen.stack, meant, seen.rules):
        return False  # it never came down to where the tuck starts
    aloft = meant._replace(y=_HIGH_ENOUGH)
    slips = (movement.steer(0, aloft, key, seen.rules) for key in (Key.LEFT, Key.RIGHT, Key.CW, Key.CCW))
    return any(slip and slip._replace(y=played.y).bits == played.bits for slip in slips)


def kind_text(kind: FaultKind, played: Candidate, best: Candidate) -> str:
    """Say what makes the fault one of its kind."""
    if kind == FaultKind.ADJUSTMENT:
        piece = best.position.previews[0].name
        return tr(
            "A missed adjustment: there was time to change it for the next piece, {piece}.", piece=piece
        )
    if kind == FaultKind.MISDROP and not is_one_key_from(played.position, best.placement, played.placement):
        return tr("A misdrop: it is one tap or turn from another good move.")
    if kind == FaultKind.MISDROP:
        return tr("A misdrop: it is one tap or turn from a good move.")
    return tr("A bad placement, even without knowing the next piece.")


def tight_leeway(move: Candidate) -> int | None:
    """Return the frames that a tuck or spin may start on, if they are few. One of two keys counts as 1."""
    route = move.taps
    if route is None or route.leeway is None:
        return None
    *earlier, last = route.taps
    has_two_keys = len(last.keys) > 1 or bool(earlier and last.frame - earlier[-1].frame == 1)
    return 1 if has_two_keys else route.leeway if route.leeway <= _TIGHT else None


def tightness_text(best: Candidate) -> str:
    """Warn of a better move that is hard to make. Empty if it is not."""
    if not tight_leeway(best):
        return ""
    return tr("The better move needs a frame-tight tuck or spin, but no safe one comes near it.")
