"""The share of first bags that build an opener."""

from functools import partial

from PyQt5.QtWidgets import QLabel

from tetris_core.rules import Rules
from tetris_core.translation import tr
from tetris_lab.openers.bags import BAG_ORDERS, bags_that_build, fits_one_bag
from tetris_lab.openers.opener import Variant
from tetris_play.agents.requests import CallOutcome, CallRequest
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.jobs.worker import JobClient


class BagShare(QLabel):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.setObjectName("muted")
        self.setWordWrap(True)
        self._client = JobClient(self, context.kernel_loader)
        self._client.failed.connect(self.setText)

    def count(self, variants: tuple[Variant, ...], rules: Rules) -> None:
        """Shows their share, unless they start from different boards or need more than a bag."""
        self._client.cancel()
        if len({variant.start for variant in variants}) == 1 and all(map(fits_one_bag, variants)):
            widgets.tell(self, tr("Counting the bags that build it…"))
            self._client.call(CallRequest(partial(bags_that_build, variants, rules)), self._counted)
        else:
            widgets.tell(self, "")

    def shut_down(self) -> None:
        self._client.close()

    def _counted(self, outcome: CallOutcome) -> None:
        self.setText(
            tr(
                "{share:.1%} of first bags build it ({bags:,} of {orders:,}).",
                share=outcome.value / BAG_ORDERS,
                bags=outcome.value,
                orders=BAG_ORDERS,
            )
        )
