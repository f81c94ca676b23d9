"""A match in the window: the recording of its round, who had a hand in it, and its saved file."""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from tetris_core.errors import InputError, unknown
from tetris_core.strategy.reading import RANDOM, bundled_strategies, is_player_file
from tetris_core.translation import tr
from tetris_lab.replay.header import state_entries
from tetris_lab.replay.record import Recorder, Replay, match_replay
from tetris_model import BoardData
from tetris_play.contestants import FASTEST_PACE, LEVELS, SLOWEST_PACE, YOU, Contestant, ContestantKind
from tetris_play.match import Match, MatchSetup
from tetris_play.versus_round import Boards
from tetris_ui.profile.game_record import (
    RECORDED_MOVES,
    Record,
    SavedRecord,
    StoredPiece,
    player_text,
    saved_model,
)
from tetris_ui.profile.save_slots import Content
from tetris_ui.profile.store import Stored

FORMAT = 1


class RoundRecord(Record):
    def __init__(self, boards: Boards, earlier: Replay | None = None) -> None:
        super().__init__()
        self.by_hand = False  # whether the user has placed a piece
        first = second = None
        if earlier:
            first = earlier.copy()
            first.opponent = None
            second = earlier.opponent
        self.recorders = (
            Recorder(boards[0], RECORDED_MOVES, first),
            Recorder(boards[1], RECORDED_MOVES, second),
        )

    def replay(self, match: Match) -> Replay:
        """The round so far, from the first seat."""
        players = []
        for contestant, ai in zip(match.setup.contestants, match.ais, strict=True):
            level = f"level {contestant.level_number}{ai.config.code_mark}"
            name = level if contestant.level else ai.config.name
            if contestant == YOU and self.category == "ai" and self.by_hand:
                players.append(f"{player_text('played', '')}; {player_text('ai', name)}")
            else:
                players.append(player_text(self.category if contestant == YOU else "ai", name))
        return match_replay(self.recorders, players)


class SavedMatch(NamedTuple):
    setup: MatchSetup
    winners: list[int | None]
    boards: Boards
    dug: list[int]
    record: RoundRecord
    counts: bool  # for the user's record
    ai_playing: bool  # in the user's seat


class _StoredSeat(Stored):
    kind: ContestantKind
    level: Annotated[int, Meta(ge=1, le=len(LEVELS))]
    strategy: str
    bot: tuple[str, ...]
    pace: Annotated[float, Meta(ge=SLOWEST_PACE, le=FASTEST_PACE)]
    dug: Annotated[int, Meta(ge=0)]
    state: list[tuple[str, str]]  # as in a replay's header
    active: StoredPiece


class _SavedMatchFile(SavedRecord):
    first_to: int
    seed: int
    winners: list[Literal[0, 1] | None]
    by_hand: bool
    counts: bool
    ai_playing: bool
    on_show: bool  # when the window closed
    seats: tuple[_StoredSeat, _StoredSeat]


def match_to_save(match: Match, record: RoundRecord, counts: bool, on_show: bool) -> Content | None:
    """The saved file's content, or None if the match is decided or has not begun."""
    if match.decided or not (match.winners or any(board.pieces for board in match.boards)):
        return None
    setup = match.setup
    boards = match.boards
    dug = match.dug
    if match.over:  # between two rounds, the start of the next is saved
        boards = setup.boards(len(match.winners))
        dug = [0, 0]
        record = RoundRecord(boards)
    first, second = map(_stored_seat, setup.contestants, boards, dug)
    winners: Any = match.winners
    file = _SavedMatchFile(
        name=record.name,
        first_to=setup.first_to,
        seed=setup.seed,
        winners=winners,
        category=record.category,
        by_hand=record.by_hand,
        counts=counts,
        ai_playing=not match.human_steers,
        on_show=on_show,
        seats=(first, second),
        replay="",
    )
    return file.content(record.replay(match))


def match_from_json(data: dict[str, Any], version: int) -> SavedMatch:
    file = msgspec.convert(data, _SavedMatchFile)
    if max(file.winners.count(0), file.winners.count(1)) >= file.first_to:
        raise InputError(tr("its match is already decided"))
    replay = file.read_replay()
    if replay.opponent is None:
        raise InputError(tr("its replay has only one board"))
    first, second = file.seats
    boards = (saved_model(first.state, first.active), saved_model(second.state, second.active))
    setup = MatchSetup((_contestant(first), _contestant(second)), file.first_to, file.seed, boards[0].rules)
    record = RoundRecord(boards, replay)
    record.restore(file)
    record.by_hand = file.by_hand
    dug = [first.dug, second.dug]
    return SavedMatch(setup, list(file.winners), boards, dug, record, file.counts, file.ai_playing)


def _stored_seat(contestant: Contestant, board: BoardData, dug: int) -> _StoredSeat:
    return _StoredSeat(
        kind=contestant.kind,
        level=contestant.level_number,
        strategy=contestant.strategy,
        bot=contestant.bot,
        pace=contestant.chosen_pace,
        dug=dug,
        state=state_entries(board.state),
        active=StoredPiece.of(board),
    )


def _contestant(seat: _StoredSeat) -> Contestant:
    is_known = seat.strategy in (*bundled_strategies(), RANDOM) or is_player_file(seat.strategy)
    if seat.kind == ContestantKind.STRATEGY and not is_known:
        raise InputError(unknown(tr("strategy"), seat.strategy, bundled_strategies()))
    if seat.kind == ContestantKind.YOU:
        return YOU
    return Contestant(seat.kind, seat.level, seat.strategy, seat.bot, seat.pace)
