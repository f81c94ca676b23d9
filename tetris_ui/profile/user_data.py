"""Everything that the window keeps for its user: settings, scores, replays and games in progress."""

from tetris_lab.replay.writing import replay_text
from tetris_ui.profile import game_record, match_record
from tetris_ui.profile.disk import Disk, Report
from tetris_ui.profile.drawn_puzzles import DrawnPuzzles
from tetris_ui.profile.drill_results import DrillResults
from tetris_ui.profile.edited_position import PositionFile
from tetris_ui.profile.faults import Faults
from tetris_ui.profile.game_record import GameRecord
from tetris_ui.profile.history import LEAST_PIECES, GameResult, History
from tetris_ui.profile.lab_runs import LabRuns
from tetris_ui.profile.match_record import SavedMatch, match_from_json
from tetris_ui.profile.mistakes import Mistakes
from tetris_ui.profile.replays import UNFINISHED, Replays
from tetris_ui.profile.save_slots import SaveSlots
from tetris_ui.profile.scores import HighScores
from tetris_ui.profile.settings import SettingsFile
from tetris_ui.profile.store import config_folder, data_folder, remove_half_written
from tetris_ui.profile.versus_record import VersusRecord


class UserData:
    def __init__(self, report: Report) -> None:
        self.disk = Disk(report)
        self.settings = SettingsFile(self.disk)
        self.replays = Replays(self.disk, data_folder() / "recent")
        self.saved_game = SaveSlots(self.disk, "saved-game.json", game_record.FORMAT, self.replays)
        self.saved_match = SaveSlots(self.disk, "saved-match.json", match_record.FORMAT, self.replays)
        self.scores = HighScores(self.disk)
        self.history = History(self.disk, self.scores)
        self.versus = VersusRecord(self.disk)
        self.position = PositionFile(self.disk)
        self.drawn_puzzles = DrawnPuzzles(self.disk)
        self.mistakes = Mistakes(self.disk)
        self.faults = Faults(self.disk)
        self.drills = DrillResults(self.disk)
        self.lab_runs = LabRuns(self.disk, data_folder() / "runs")
        for folder in {config_folder(), data_folder(), self.replays.folder, self.lab_runs.folder}:
            remove_half_written(folder)

    def load_game(self) -> GameRecord | None:
        """The game that was left last. It is then this window's alone, until it is saved or archived."""
        return self.saved_game.load(GameRecord.from_json)

    def save_game(self, game: GameRecord) -> None:
        """Save the game for the next window to resume, and a copy of it for Review."""
        content = game.to_save()
        self.saved_game.save_and_release(content)
        if content and game.has_moves:
            self.replays.add(replay_text(game.replay()), f"{game.title}, {UNFINISHED}", game.name)

    def archive(self, game: GameRecord) -> int | None:
        """Store the replay and result of a game that is over or given up. Returns its high score's place."""
        model = game.model
        if game.archived or not game.has_moves:
            self.saved_game.clear()
            return None
        game.archived = True
        self.replays.add(replay_text(game.replay()), game.title, game.name)
        self.saved_game.clear()
        if game.ranked and (model.ending or model.pieces >= LEAST_PIECES):
            result = GameResult.of_game(model, game, game.finesse)
            result.splits = game.splits.costs
            self.history.add(result)
        return self.scores.add(game)

    def load_match(self) -> SavedMatch | None:
        """The match that was left last. It is then this window's alone, until it is saved or cleared."""
        return self.saved_match.load(match_from_json)

    def match_was_on_show(self) -> bool:
        on_show = self.saved_match.load(lambda data, version: bool(data.get("on_show")))
        self.saved_match.release()
        return bool(on_show)
