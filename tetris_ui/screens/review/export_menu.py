"""The ways out of Review: a replay file, a fumen, or the divergences."""

from pathlib import Path
from typing import Any

from PyQt5.QtWidgets import QApplication, QMenu, QWidget

from tetris_core.translation import join_sentences, tr, tr_count
from tetris_lab.coach.export import export_divergences, make_way
from tetris_lab.formats.convert import FUMEN_LIMIT, as_pages
from tetris_lab.formats.fumen import encode_fumen
from tetris_ui.context.app_context import AppContext
from tetris_ui.screens.review.coach import Coach


class ExportMenu(QMenu):
    def __init__(self, parent: QWidget, context: AppContext, coach: Coach) -> None:
        super().__init__(parent)
        self._context = context
        self._coach = coach
        self.addAction(tr("Save the replay…"), self._save)
        self.addAction(tr("Copy the game as a fumen"), self.copy_fumen)
        divergences: Any = self.addAction(
            tr("Export the divergences…"),
            lambda: context.files.ask_for_folder(tr("Export into"), self.write_divergences),
        )
        coach.changed.connect(lambda: divergences.setEnabled(coach.review is not None))

    def copy_fumen(self) -> None:
        with self._context.reporting():
            if self._coach.replay:
                FUMEN_LIMIT.check(len(self._coach.replay.moves), tr("the replay"))
                clipboard: Any = QApplication.clipboard()
                clipboard.setText(encode_fumen(as_pages(self._coach.replay)))
                self._context.notice.inform(tr("Copied the game as a fumen."))

    def write_divergences(self, folder: Path) -> None:
        if self._coach.review:
            moved = make_way(folder)
            written = tr_count(
                "Wrote {count:,} divergence to {folder}.",
                "Wrote {count:,} divergences to {folder}.",
                len(export_divergences(self._coach.review, folder)),
                folder=folder,
            )
            self._context.notice.inform(join_sentences([written, moved]))

    def _save(self) -> None:
        if self._coach.replay:
            self._context.files.ask_to_save_replay(self._coach.replay)
