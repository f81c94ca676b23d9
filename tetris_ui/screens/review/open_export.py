"""The ways into Review (a recent game, a file or the clipboard), and its exports."""

from functools import partial
from pathlib import Path
from typing import Any

from PyQt5.QtCore import QModelIndex, QStringListModel, Qt, pyqtSignal
from PyQt5.QtWidgets import QComboBox, QListView, QMenu, QWidget

from tetris_core.errors import InputError
from tetris_core.translation import join_sentences, tr, tr_count
from tetris_lab.coach.export import export_divergences, make_way
from tetris_lab.formats.convert import FUMEN_LIMIT, as_pages
from tetris_lab.formats.fumen import encode_fumen
from tetris_lab.replay.record import Replay
from tetris_ui.common import widgets
from tetris_ui.context.app_context import AppContext
from tetris_ui.context.file_dialogs import GAMES
from tetris_ui.context.inputs import Source, read_game
from tetris_ui.input.shortcuts import PASTE, shortcut_text
from tetris_ui.profile.history import GameResult
from tetris_ui.profile.replays import titled
from tetris_ui.profile.user_data import UserData
from tetris_ui.screens.review.coach import Coach
from tetris_ui.screens.review.recorded_names import shown_game, shown_title

_POPUP_MARGIN = 40  # for its padding and its scroll bar
_ROWS_MEASURED = 50  # for the popup's width


class _Rows(QListView):
    def keyboardSearch(self, search: str | None) -> None:
        """Do nothing: a search would word every row."""


class _GameList(QStringListModel):
    """A heading, and then the user's games. There are thousands, so a row is worded only when it is shown."""

    def __init__(self, box: QComboBox, user_data: UserData) -> None:
        super().__init__(box)
        self._box = box
        self._user_data = user_data
        self._results: dict[str, GameResult] = {}
        self._rows = widgets.named(_Rows(), box.accessibleName())
        self._rows.setUniformItemSizes(True)
        box.setView(self._rows)
        box.setModel(self)
        self._rows.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    def refill(self, path: str, title: str) -> None:
        """List the games and choose the one at `path`. If it is none of them, the heading is its `title`."""
        replays = self._user_data.replays
        files = replays.files()
        listed = Path(path).parent == replays.folder and Path(path).name in files
        self._results = {result.game: result for result in self._user_data.history.all()}
        self.setStringList([tr("Recent games…") if listed else title, *files])
        self._box.setCurrentIndex(files.index(Path(path).name) + 1 if listed else 0)
        texts = map(self._box.itemText, range(_ROWS_MEASURED))
        widest = max(map(self._rows.fontMetrics().horizontalAdvance, texts))
        self._rows.setMinimumWidth(widest + _POPUP_MARGIN)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if index.row() < 1 or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.UserRole):
            return super().data(index, role)
        file = super().data(index, Qt.ItemDataRole.DisplayRole)
        if role == Qt.ItemDataRole.UserRole:
            return str(self._user_data.replays.folder / file)
        title, _, game = file.removesuffix(".replay").rpartition(" ")
        return shown_title(title, self._results.get(game))


class OpeningBar(QWidget):
    """The lists of recent games and of a match's rounds. The view places `open_button` and `paste_button`."""

    opened = pyqtSignal(object, bool)  # a Replay, and whether the user played it in this program

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._source = Source("")  # of the game on show
        self._title_on_show = tr("Recent games…")
        self.recent = widgets.choice(tr("Recent games"), ())
        self._games = _GameList(self.recent, context.user_data)
        self.rounds = widgets.choice(tr("The round of the match"), ())
        self.rounds.hide()
        self.open_button = widgets.button(
            tr("Open…"),
            partial(context.files.ask_to_open, tr("Open a game"), GAMES, self._open),
            tr("A replay of this program, TETR.IO, Jstris or NestrisChamps, or a fumen of a game"),
        )
        self.paste_button = widgets.button(
            tr("Paste"),
            self.paste,
            tr(
                "A replay of this program, TETR.IO or Jstris, or a fumen of a game ({key})",
                key=shortcut_text(PASTE),
            ),
        )
        self.recent.setToolTip(tr("Recent games"))
        self.setLayout(widgets.down(self.recent, self.rounds, spacing=6))
        self.recent.activated.connect(self._open_recent)

    def paste(self) -> None:
        text = self._context.clipboard.text()
        with self._context.reading():
            if not text.strip():
                raise InputError(tr("the clipboard holds no text; copy a replay or a fumen first"))
            self.read(Source(tr("the clipboard"), text))

    def read(self, source: Source) -> None:
        self._context.read(source, read_game, partial(self.take, source=source))

    def take(self, replay: Replay, source: Source, own: bool = False) -> None:
        """Name a game that has been read, and have it shown. A recent game is always the user's `own`."""
        self._source = source
        self.rename(replay, source.name)
        self.rounds.clear()
        self.rounds.addItems(summary.text(number) for number, summary in enumerate(replay.rounds, 1))
        self.rounds.setCurrentIndex(replay.round_number - 1)
        self.rounds.setVisible(len(replay.rounds) > 1)
        self.opened.emit(replay, own or self.recent.currentIndex() > 0)

    def rename(self, replay: Replay, name: str) -> None:
        rules = replay.start.rules
        self._title_on_show = f"{shown_game(titled(rules, rules.mode))} · {name}"
        self._list_games()

    def change_round(self, shown: Replay) -> None:
        """Open the round that is chosen in the list, from the seat of the player on show."""

        def take_round(replay: Replay) -> None:
            if replay.opponent and replay.opponent.player == shown.player != replay.player:
                replay = replay.from_the_other_seat()
            self.take(replay, self._source)

        number = self.rounds.currentIndex() + 1
        self.rounds.setCurrentIndex(shown.round_number - 1)  # until the other has opened, which it may not
        self._context.read(self._source, partial(read_game, round_number=number), take_round)

    def showEvent(self, event: Any) -> None:
        self._list_games()

    def _list_games(self) -> None:
        self._games.refill(self._source.origin, self._title_on_show)

    def _open(self, path: Path | str) -> None:
        self.read(Source(str(path)))

    def _open_recent(self) -> None:
        if path := self.recent.currentData():
            self._open(path)
        self._list_games()


class ExportMenu(QMenu):
    def __init__(self, parent: QWidget, context: AppContext, coach: Coach) -> None:
        super().__init__(parent)
        self._context = context
        self._coach = coach
        self.addAction(tr("Save the replay…"), self._save)
        self.addAction(tr("Save a GIF…"), context.gif_asked.emit)
        self.addAction(tr("Copy the game as a code (fumen)"), self.copy_fumen)
        divergences: Any = self.addAction(
            tr("Export where the judge differs (divergences)…"),
            lambda: context.files.ask_for_folder(tr("Export into"), self.write_divergences),
        )
        coach.changed.connect(lambda: divergences.setEnabled(coach.review is not None))

    def copy_fumen(self) -> None:
        with self._context.reporting():
            if self._coach.replay:
                FUMEN_LIMIT.check(len(self._coach.replay.moves), tr("the replay"))
                fumen = encode_fumen(as_pages(self._coach.replay))
                self._context.copy(fumen, tr("Copied the game as a fumen."))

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
