"""What the Progress page asks of each thing that it can chart."""

from typing import Any

from PyQt5.QtWidgets import QWidget


class ProgressSection(QWidget):
    def read(self) -> tuple[dict[Any, str], Any]:
        """Read what is stored. Return the title of each thing to chart, and the one to begin with."""
        raise NotImplementedError

    def chart(self, choice: Any) -> str:
        """Show one of those, and return a summary of it."""
        raise NotImplementedError

    def empty_texts(self) -> tuple[str, str]:
        """Return the heading and the advice for when there is nothing to chart."""
        raise NotImplementedError
