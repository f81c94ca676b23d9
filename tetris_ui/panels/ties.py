"""The words for the ties that a comparison passes over."""

from tetris_core.translation import tr


def ties_before(rank: int) -> str:
    """`rank` is that of the first move that scores differently from the best."""
    if rank <= 2:
        return ""
    if rank == 3:
        return tr("The first two tie.")
    return tr("The first {count} tie.", count=rank - 1)
