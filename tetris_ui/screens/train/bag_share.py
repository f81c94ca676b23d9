"""The share of first bags that build an opener. It is counted a variant at a time, between key presses."""

from PyQt5.QtWidgets import QLabel

from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_lab.drills.drill import DRILL_RULES
from tetris_lab.openers.bags import BAG_ORDERS, bags_that_build, fits_one_bag
from tetris_lab.openers.opener import Variant
from tetris_ui.common import widgets

_MOST_COUNTED = 16  # variants; more would keep the window busy for seconds
_REST_MS = 20


class BagShare(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("muted")
        self.setWordWrap(True)
        self._variants: tuple[Variant, ...] = ()
        self._rules = DRILL_RULES
        self._counted = 0
        self._next_due = widgets.one_shot(self, _REST_MS, self._count_on)

    def count(self, variants: tuple[Variant, ...], rules: Rules) -> None:
        """It says nothing of variants that start from different boards, or need more than a bag."""
        self._next_due.stop()
        one_start = len({variant.start for variant in variants}) == 1
        if len(variants) > _MOST_COUNTED or not (one_start and all(map(fits_one_bag, variants))):
            widgets.tell(self, "")
            return
        self._variants = variants
        self._rules = rules
        self._counted = 0
        widgets.tell(self, tr("Counting the bags that build it…"))
        self._next_due.start()

    def _count_on(self) -> None:
        self._counted += 1
        bags = bags_that_build(self._variants[: self._counted], self._rules)  # it remembers each variant's
        if self._counted < len(self._variants):
            self._next_due.start()
            return
        self.setText(
            tr(
                "{share:.1%} of first bags build it ({bags:,} of {orders:,}).",
                share=bags / BAG_ORDERS,
                bags=bags,
                orders=BAG_ORDERS,
            )
        )
