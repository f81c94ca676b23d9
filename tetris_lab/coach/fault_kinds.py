"""The kinds of fault in NES Tetris, and the finishes that are too tight to rely on."""

from enum import StrEnum

from tetris_core.candidate import Candidate
from tetris_core.translation import tr, tr_count, translatable

_TIGHT = 2  # frames of leeway, or fewer


class FaultKind(StrEnum):
    PLACEMENT = "placement"
    ADJUSTMENT = "adjustment"
    MISDROP = "misdrop"


_TITLES = {
    FaultKind.PLACEMENT: translatable("bad placement"),
    FaultKind.ADJUSTMENT: translatable("missed adjustment"),
    FaultKind.MISDROP: translatable("misdrop"),
}


def kind_title(kind: FaultKind) -> str:
    return tr(_TITLES[kind])


def kind_count_text(kind: FaultKind, count: int) -> str:
    texts = {
        FaultKind.PLACEMENT: tr_count("{count:,} bad placement", "{count:,} bad placements", count),
        FaultKind.ADJUSTMENT: tr_count("{count:,} missed adjustment", "{count:,} missed adjustments", count),
        FaultKind.MISDROP: tr_count("{count:,} misdrop", "{count:,} misdrops", count),
    }
    return texts[kind]


def kind_text(kind: FaultKind, best: Candidate) -> str:
    """Say what makes the fault one of its kind."""
    if kind == FaultKind.ADJUSTMENT:
        piece = best.position.previews[0].name
        return tr(
            "A missed adjustment: there was time to change it for the next piece, {piece}.", piece=piece
        )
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
