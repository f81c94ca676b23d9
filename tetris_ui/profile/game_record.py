"""A game in the window with what is known about it: its recording, and who had a hand in it."""

import re
import secrets
from collections import Counter
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal, Self, get_args

import msgspec
from msgspec import Meta

from tetris_core.errors import InputError
from tetris_core.game import movement
from tetris_core.game.events import Lock
from tetris_core.game.finesse import FinesseTally
from tetris_core.game.frames import FrameTimers
from tetris_core.game.movement import Placement, Step
from tetris_core.game.state import GameState
from tetris_core.rules import OPTIONS, Rules
from tetris_core.rules.pieces import HIGHEST_Y, MAX_WIDTH
from tetris_core.rules.spins import Spin
from tetris_core.translation import tr
from tetris_lab.replay.header import state_entries, stored_state
from tetris_lab.replay.notation import HUGE
from tetris_lab.replay.reading import parse_replay
from tetris_lab.replay.record import Recorder, Replay, apply_move
from tetris_model import BoardData
from tetris_play.splits import Splits
from tetris_ui.profile.replays import titled
from tetris_ui.profile.save_slots import Content, FileTag
from tetris_ui.profile.store import Stored

FORMAT = 2
RECORDED_MOVES = 5000
HUMAN = ""  # in the place of an AI's name
_PLAYERS_NAMED = 3
_AN_AI = re.compile(r"\bAI: |\bat depth \d|^level \d")  # in the name of a replay's player
_LONGEST_TIMER = 255  # of a game of frames; only its clocks run on without end

Category = Literal["played", "hinted", "ai"]  # a game only ever moves to a later one


class StoredPiece(Stored, array_like=True):
    rotation: Annotated[int, Meta(ge=0, le=3)]
    x: Annotated[int, Meta(ge=0, lt=MAX_WIDTH)]
    y: Annotated[int, Meta(ge=0, le=HIGHEST_Y)]
    spin: Spin

    @classmethod
    def of(cls, model: BoardData) -> Self:
        active = model.active
        assert active is not None
        return cls(active.rotation, active.x, active.y, active.spin)


class SavedRecord(Stored):
    """What a saved game and a saved match have in common."""

    name: FileTag
    category: Category
    replay: str

    def content(self, replay: Replay) -> Content:
        data: dict[str, Any] = msgspec.to_builtins(self)
        return data | {"replay": replay}

    def read_replay(self) -> Replay:
        return parse_replay(self.replay, tr("its replay"), verify=False)


class Record:
    """The name of a game or a round, which its score and its replay share, and the help that the user had."""

    def __init__(self) -> None:
        self.category: Category = "played"
        self.ai_name = ""  # of the AI that gave that help
        self.rename()

    def rename(self) -> None:
        self.name = secrets.token_hex(8)

    def helped(self, category: Category, ai_name: str = "") -> None:
        self.category = max(self.category, category, key=get_args(Category).index)
        if category == self.category:
            self.ai_name = ai_name

    def restore(self, saved: SavedRecord) -> None:
        self.name = saved.name
        self.category = saved.category


class _SavedGameFile(SavedRecord):
    ranked: bool
    ai_name: str
    state: list[tuple[str, str]]  # as in a replay's header
    active: StoredPiece
    turns: list[tuple[int, str]]
    position: list[tuple[str, str]] | None = None  # as `state`
    timers: FrameTimers | None = None


class GameRecord(Record):
    def __init__(self, model: BoardData, ranked: bool = True, earlier: Replay | None = None) -> None:
        super().__init__()
        self.model = model
        self.ranked = ranked and model.rules.game_mode.ranked  # whether it may enter the high scores
        self.turns: list[tuple[int, str]] = []  # from which piece on, counted from 0, and who played
        self.archived = False  # whether its score and its replay are stored
        self.first_piece = earlier.start.pieces if earlier else model.pieces  # where the recording starts
        self.recorder = Recorder(model, RECORDED_MOVES, earlier)
        self.position: GameState | None = None  # what a restart goes back to, if not to a new game
        self.finesse = FinesseTally()
        self.splits = Splits(model.state)
        self._seen = model.snapshot()  # before the piece in play
        if earlier:
            self.recount()

    @classmethod
    def from_position(cls, model: BoardData) -> Self:
        record = cls(model, ranked=False)
        record.position = model.state.copy(active=None, fall=None, timers=None)
        return record

    def count(self, lock: Lock) -> None:
        """Add a piece that has just locked to the finesse and the splits."""
        presses = self.recorder.presses()
        if presses is not None:
            self.finesse = self.finesse.after(self._seen, Step(lock.placement, lock.held), presses)
        self._seen = self.model.snapshot()
        self.splits.note(self.model.state)

    def recount(self) -> None:
        """Count the finesse and the splits afresh from the recording, as after an undo."""
        replay = self.recorder.replay()
        self.finesse = replay.finesse()
        self._seen = self.model.snapshot()
        self.splits = Splits(replay.start)
        if self.model.rules.game_mode.is_race:
            game = replay.game_at(0)
            for move in replay.moves:
                apply_move(game, move)
                self.splits.note(game.state)

    def note_player(self, name: str) -> None:
        """Note who placed the piece that has just locked. Turns that were taken back are forgotten."""
        piece = self.model.pieces - 1
        while self.turns and self.turns[-1][0] >= piece:
            self.turns.pop()
        if not self.turns or self.turns[-1][1] != name:
            self.turns.append((piece, name))

    def replay(self) -> Replay:
        replay = self.recorder.replay(self._players_text())
        turns = [(start, name) for start, name in self.turns if start < self.model.pieces]
        if len(turns) > 1:
            replay.turns = [(start, player_text("ai" if name else "played", name)) for start, name in turns]
        return replay

    def _players_text(self) -> str:
        """Who played, as a replay stores it. In a mixed game, whoever placed the most comes first."""
        placed: Counter[str] = Counter()
        end = self.model.pieces
        for start, name in reversed(self.turns):
            if start < end:
                placed[name] += end - start
                end = start
        if not placed:
            return player_text(self.category, self.ai_name)
        if list(placed) == [HUMAN]:  # any piece of an AI's was taken back, which makes it a hint
            return player_text("played" if self.category == "played" else "hinted", self.ai_name)
        if len(placed) == 1:
            return player_text("ai", *placed)
        return "; ".join(
            f"{player_text('ai' if name else 'played', name)}, {count} of {placed.total()} pieces"
            for rank, (name, count) in enumerate(placed.most_common())
            if rank < _PLAYERS_NAMED or name == HUMAN
        )

    @property
    def title(self) -> str:
        """What the name of its replay's file says of it."""
        lines = self.model.lines - (self.position.lines if self.position else 0)
        return titled(self.model.rules, f"{self.model.rules.mode}, {lines} lines, {self.category}")

    @property
    def has_moves(self) -> bool:
        """Whether a piece has been placed, apart from those that came with its position."""
        return self.model.pieces > (self.position.pieces if self.position else 0)

    def to_save(self, most_moves: int = RECORDED_MOVES) -> Content | None:
        """Its saved file's content, which another thread may write. None if it is over, or has not begun."""
        if self.model.ending or not (self.model.pieces or self.position):
            return None
        replay = self.replay()
        replay.keep_latest(most_moves)
        file = _SavedGameFile(
            name=self.name,
            ranked=self.ranked,
            category=self.category,
            ai_name=self.ai_name,
            state=state_entries(self.model.state),
            active=StoredPiece.of(self.model),
            replay="",
            turns=self.turns,
            position=state_entries(self.position) if self.position else None,
            timers=self.model.state.timers,
        )
        return file.content(replay)

    @classmethod
    def from_json(cls, data: dict[str, Any], version: int) -> Self:
        if version == 1:  # it knew only the last AI
            data = data | {"turns": [(0, data.get("ai_name") if data.get("category") == "ai" else HUMAN)]}
        file = msgspec.convert(data, _SavedGameFile)
        model = saved_model(file.state, file.active)
        model.state.timers = file.timers and _checked(file.timers)
        record = cls(model, file.ranked, file.read_replay())
        record.restore(file)
        record.ai_name = file.ai_name
        record.turns = file.turns
        if file.position is not None:
            record.position = stored_state(file.position, tr("its position"))
        return record


def _checked(timers: FrameTimers) -> FrameTimers:
    """The stored timers, unless a damaged one would stall the game or the score."""
    for name, count in asdict(timers).items():
        if not 0 <= count <= (HUGE if name in ("frame", "age", "fall_timer") else _LONGEST_TIMER):
            raise InputError(tr("its timers are out of range"))
    return timers


def new_game_rules(rules: Rules) -> Rules:
    """The rules without the overrides by which a stored game keeps the kicks and the attack of its day."""
    return replace(rules, **{name: option.default for name, option in OPTIONS.items() if not option.has_flag})


def player_text(category: str, ai_name: str) -> str:
    """One player, as a replay stores it."""
    who = {"played": "human", "hinted": f"human, with hints from {ai_name}", "ai": f"AI: {ai_name}"}
    return who[category]


def played_by_human(replay: Replay) -> bool:
    """Whether a person placed every piece."""
    return replay.player == "human" or replay.player.startswith("human, with hints")


def has_an_ai(replay: Replay) -> bool:
    return bool(_AN_AI.search(replay.player))


def is_unaided(replay: Replay) -> bool:
    """Whether nothing shows that an AI placed a piece or gave a hint."""
    return not has_an_ai(replay) and not replay.player.startswith("human, with hints")


def saved_model(header: list[tuple[str, str]], piece: StoredPiece) -> BoardData:
    state = stored_state(header, tr("its state"))
    if len(state.queue) <= state.rules.previews:
        raise InputError(tr("its queue is too short"))
    active = Placement(state.queue[0], piece.rotation, piece.x, piece.y, piece.spin)
    model = BoardData.from_state(replace(state, active=active))
    rule_set = state.rules.rule_set
    is_blocked_spawn = rule_set.frames and active == movement.spawn(0, active.piece, state.rules)
    fits = is_blocked_spawn or movement.fits(model.stack, active, state.rules.width)
    if not fits or active.rotation not in rule_set.rotation.rotations[active.piece]:
        raise InputError(tr("its piece does not fit its board"))
    return model
