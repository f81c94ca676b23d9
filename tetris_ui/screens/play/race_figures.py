"""A race's splits and a person's finesse, in the words and numbers that Play shows."""

from collections.abc import Mapping

from tetris_core.game.finesse import FinesseTally
from tetris_core.rules.modes import Mode
from tetris_core.translation import tr
from tetris_ui.board.scene import SplitRow, clock_text


def finesse_figures(tally: FinesseTally) -> tuple[tuple[str, str], ...]:
    return (
        (tr("Keys / piece"), f"{tally.keys_per_piece:.2f}"),
        (tr("Finesse faults"), f"{tally.faults:,}"),
    )


def split_rows(goal: Mode, costs: Mapping[int, int], best: Mapping[int, int]) -> tuple[SplitRow, ...]:
    rows = []
    for mark, cost in costs.items():
        row = SplitRow(str(mark), f"{cost:,}" if goal.counts_pieces else clock_text(cost, 1))
        if mark in best:
            gap = cost - best[mark]
            text = f"{gap:+,}" if goal.counts_pieces else f"{gap / 1000:+.1f}"
            row = row._replace(gap=text.replace("-", "−") if gap else "=", ahead=gap <= 0)
        rows.append(row)
    return tuple(rows)
