"""Everything that the window keeps for its user: settings, scores, recent games and games in progress."""

import time
from pathlib import Path

import msgspec

from tetris_core.errors import InputError
from tetris_core.text.files import make_folder, write_atomically
from tetris_core.translation import tr
from tetris_lab.replay import Replay, replay_text
from tetris_ui.storage.edited_position import FORMAT as POSITION_FORMAT
from tetris_ui.storage.edited_position import PositionFile
from tetris_ui.storage.game_record import FORMAT as SAVED_GAME_FORMAT
from tetris_ui.storage.game_record import RECORDED_MOVES, FileTag, GameRecord
from tetris_ui.storage.history import FORMAT as HISTORY_FORMAT
from tetris_ui.storage.history import LEAST_PIECES, GameResult, History
from tetris_ui.storage.match_record import FORMAT as SAVED_MATCH_FORMAT
from tetris_ui.storage.match_record import SavedMatch, match_from_json
from tetris_ui.storage.mistakes import FORMAT as MISTAKES_FORMAT
from tetris_ui.storage.mistakes import Mistakes
from tetris_ui.storage.save_slots import Content, SaveSlots
from tetris_ui.storage.scores import FORMAT as SCORES_FORMAT
from tetris_ui.storage.scores import HighScores
from tetris_ui.storage.settings import Settings
from tetris_ui.storage.settings_file import SettingsFile
from tetris_ui.storage.store import Report, Store, config_folder, data_folder, remove_half_written
from tetris_ui.storage.versus_record import FORMAT as VERSUS_FORMAT
from tetris_ui.storage.versus_record import VersusRecord

RECENT_GAMES = 30
_RECENT_PATTERN = "????-??-?? ??.??.?? *.replay"


class _LeftGame(msgspec.Struct):
    """What a saved game and a saved match have in common."""

    name: FileTag
    replay: str


class UserData:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._settings = SettingsFile(config_folder() / "settings.json", report)
        self._game = SaveSlots(data_folder() / "saved-game.json", SAVED_GAME_FORMAT, report, self._displace)
        self._match = SaveSlots(
            data_folder() / "saved-match.json", SAVED_MATCH_FORMAT, report, self._displace
        )
        self._recent = data_folder() / "recent"
        for folder in {config_folder(), data_folder(), self._recent}:
            remove_half_written(folder)
        self.scores = HighScores(Store(data_folder() / "scores.json", SCORES_FORMAT, report))
        self.history = History(Store(data_folder() / "history.json", HISTORY_FORMAT, report), self.scores)
        self.versus = VersusRecord(Store(data_folder() / "versus.json", VERSUS_FORMAT, report))
        self.position = PositionFile(Store(data_folder() / "position.json", POSITION_FORMAT, report))
        self.mistakes = Mistakes(Store(data_folder() / "mistakes.json", MISTAKES_FORMAT, report))

    def load_settings(self) -> Settings:
        return self._settings.load()

    def save_settings(self, settings: Settings) -> None:
        self._settings.save(settings)

    def load_game(self) -> GameRecord | None:
        """It is then this window's alone, until it is saved or filed."""
        return self._game.take_up(GameRecord.from_json)

    def autosave_game(self, game: GameRecord, most_moves: int = RECORDED_MOVES) -> bool:
        """Without waiting for the disk. False if that is still busy with the last time."""
        if game.worth_saving:
            return self._game.write_soon(game.to_save(most_moves))
        self._game.clear()
        return True

    def save_game(self, game: GameRecord) -> None:
        """As the window closes."""
        if not game.worth_saving:
            self._game.clear()
            return
        if game.model.pieces:
            self._keep_game(game)
        self._game.write(game.to_save())
        self._game.release()

    def file(self, game: GameRecord) -> int | None:
        """Put away a game that is over or given up. Returns its place in the high scores, if it has one."""
        model = game.model
        if game.filed or not model.pieces:
            self._game.clear()
            return None
        game.filed = True
        self._keep_game(game)
        self._game.clear()
        if game.ranked and (model.ending or model.pieces >= LEAST_PIECES):
            result = GameResult.of(model, game.name, game.category, game.finesse)
            result.splits = game.splits.costs
            self.history.add(result)
        return self.scores.add(game)

    def load_match(self) -> SavedMatch | None:
        """It is then this window's alone, until it is saved or forgotten."""
        return self._match.take_up(match_from_json)

    def match_was_on_show(self) -> bool:
        on_show = self._match.take_up(lambda data, version: bool(data.get("on_show")))
        self._match.release()
        return bool(on_show)

    def autosave_match(self, match: Content) -> bool:
        """As `autosave_game`."""
        return self._match.write_soon(match)

    def save_match(self, match: Content) -> None:
        """As the window closes."""
        self._match.write(match)
        self._match.release()

    def forget_match(self) -> None:
        self._match.clear()

    def recent_games(self) -> list[Path]:
        """Newest first."""
        try:
            return sorted(self._recent.glob(_RECENT_PATTERN), reverse=True)
        except OSError:
            return []

    def _keep_game(self, game: GameRecord) -> None:
        model = game.model
        self.keep_replay(
            game.replay(), f"{model.rules.mode}, {model.lines} lines, {game.category}", game.name
        )

    def keep_replay(self, replay: Replay, title: str, name: str) -> None:
        """Among the recent games, in the place of any earlier one of that name."""
        self._keep_recent(replay_text(replay), title, name)

    def _displace(self, saved: Store) -> bool:
        """It can still be taken over from the recent games."""
        left = saved.read(lambda data, version: msgspec.convert(data, _LeftGame))
        return left is not None and self._keep_recent(left.replay, "unfinished", left.name)

    def _keep_recent(self, text: str, title: str, name: str) -> bool:
        path = self._recent / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {title} {name}.replay"
        try:
            make_folder(self._recent)
            write_atomically(path, text)
            for number, other in enumerate(self.recent_games()):
                if other != path and (number >= RECENT_GAMES or other.stem.endswith(name)):
                    other.unlink(missing_ok=True)
        except (InputError, OSError) as error:
            self._report(tr("The game's replay was not kept: {error}", error=error))
            return False
        return True
