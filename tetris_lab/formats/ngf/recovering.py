"""Turns the boards of one captured game into a replay."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tetris_core.game import bitboard
from tetris_core.game.events import Ending
from tetris_core.game.state import GameState
from tetris_core.rules import Rules, make_rules
from tetris_core.rules.options import MAX_START_LEVEL
from tetris_core.rules.pieces import STANDARD_WIDTH, Piece
from tetris_lab.formats.ngf.decoding import HEIGHT, Frame
from tetris_lab.formats.ngf.linking import (
    MOST_LOCKS,
    MOST_MISREAD,
    Link,
    locks_between,
    locks_of,
    nearest_locks,
    ways_between,
)
from tetris_lab.formats.ngf.sightings import Sighting
from tetris_lab.replay.record import KEYFRAME_EVERY, Gap, RecordedMove, Replay, apply_move, grey_well
from tetris_model import BoardData

_USUAL_RULES = make_rules("nes", line_cap=0)
_LOOK_AHEAD = 3  # sure boards, among which the next is sought
_MOST_UNSURE = 12  # boards of a single frame that are tried
_SCORE_WRAPS = (1_600_000, 1_000_000)  # at which displays start again from 0
_SCORE_CAP = 999_999
_MOST_POINTS_A_LINE = 300
_FASTEST_SINGLE_SPEED = 1.4  # rows a frame, with room for an uneven capture
_TOP_ROW = bitboard.rows_below(1, STANDARD_WIDTH) << (HEIGHT - 1)
_CURTAIN = _TOP_ROW | _TOP_ROW >> 1


class Capture(NamedTuple):
    """One game. Its sightings count their frames in `frames`, of which it ends before `stop`."""

    frames: Sequence[Frame]
    sightings: list[Sighting]  # from a sure one on
    stop: int


class Recovery(NamedTuple):
    replay: Replay
    misread: int  # boards that differ from ours by a cell or two
    is_as_shown: bool  # whether the lines and the score at the last sure board are the display's
    is_followed_to_the_end: bool


def rules_of(sightings: Sequence[Sighting]) -> Rules:
    """Return the rules whose levels fit the most boards, and whose speed from level 39 is what they show."""
    shown = Counter((each.usual.lines, each.usual.level) for each in sightings if each.is_sure)

    def fit(rules: Rules) -> tuple[int, int]:
        boards = sum(
            n for (lines, level), n in shown.items() if lines is not None and rules.level(lines) == level
        )
        return boards, -abs(rules.start_level - _USUAL_RULES.start_level)

    rules = max((replace(_USUAL_RULES, start_level=level) for level in range(MAX_START_LEVEL + 1)), key=fit)
    timing = rules.rule_set.frames
    assert timing
    fast = (each for each in sightings if rules.level(each.usual.lines or 0) >= timing.double_speed_level)
    falls = [fall for each in fast for fall in each.falls()]
    rows = sum(rows for rows, _ in falls)
    frames = sum(ms for _, ms in falls) / timing.frame_ms
    return replace(rules, double_speed=not falls or rows > _FASTEST_SINGLE_SPEED * frames)


def recover_in_steps(capture: Capture) -> Iterator[float | Recovery]:
    """Yield the share done so far, and at last the game. Our model checks each lock."""
    game = _Game(capture)
    sure = [index for index, each in enumerate(capture.sightings) if each.is_sure]
    index = 0
    while ahead := sure[(following := bisect_left(sure, index + 1)) : following + _LOOK_AHEAD]:
        index = game.go_on(index, ahead)
        if following % KEYFRAME_EVERY == 0:
            yield following / len(sure)
    yield game.finish(capture.sightings[index])


class _Game:
    def __init__(self, capture: Capture) -> None:
        self._frames, self._sightings, self._stop = capture
        self._rules = rules_of(self._sightings)
        self._moves: list[RecordedMove] = []
        self._misread = 0
        self._begin(self._sightings[0])

    def _begin(self, first: Sighting) -> None:
        well = grey_well(first.stack, STANDARD_WIDTH)
        state = GameState.new(self._rules, 0, well)
        self._start = replace(state, lines=first.usual.lines or 0, score=first.usual.score or 0)
        self._start_ms = first.usual.ms
        self._model = BoardData.from_state(self._start)

    def go_on(self, index: int, ahead: list[int]) -> int:
        """Play from one sighting to a later one, whose index is returned. `ahead` are the next sure ones."""
        here = self._sightings[index]
        for later, ways in self._searches(index, ahead):
            there = self._sightings[later]
            frames = self._frames[here.first : there.first + 1]
            if way := _likeliest(ways, frames):
                self._play(way, frames, there)
                self._misread += way[-1].stack != there.stack
                return later
        for later in ahead:
            if (self._sightings[later].stack ^ self._model.stack).bit_count() <= MOST_MISREAD:
                return later  # it is the same board, and anything between was a misread
        self._pass_over(here, self._sightings[ahead[0]])
        return ahead[0]

    def _searches(self, index: int, ahead: list[int]) -> Iterator[tuple[int, list[tuple[Link, ...]]]]:
        """Yield later sightings with the ways to them, the most trustworthy first."""
        here = self._sightings[index]
        stack = self._model.stack
        pieces = (here.places[0].piece, here.usual.preview, None)
        for later in ahead:
            yield later, ways_between(stack, self._sightings[later].stack, pieces[:1])
        yield ahead[0], nearest_locks(stack, self._sightings[ahead[0]].stack, here.places[0].piece)
        for later in ahead:
            after = self._sightings[later].stack
            if 1 < (count := locks_between(stack, after)) <= MOST_LOCKS:
                yield later, ways_between(stack, after, pieces[:count])
        for later in range(index + 1, ahead[0])[:_MOST_UNSURE]:
            yield later, ways_between(stack, self._sightings[later].stack, pieces[:1])

    def _play(self, way: Sequence[Link], frames: Sequence[Frame], there: Sighting | None = None) -> None:
        model = self._model
        for placed, link in enumerate(way):
            rested = next((frame.ms for frame in frames if frame.field == link.shown), None)
            if rested is None:  # the locks that are left share the time that is left
                since = max(frames[0].ms, self._start_ms + round(model.time_ms))
                rested = since + (frames[-1].ms - since) // (len(way) - placed)
            time_ms = max(round(model.time_ms), rested - self._start_ms)
            move = RecordedMove(model.pieces + 1, link.at, False, 0, 0, (), time_ms)
            model.restore(replace(model.state, queue=(link.at.piece,), active=None, ending=Ending.NONE))
            self._moves.append(move._replace(lines=len(apply_move(model, move, verify=True).rows)))
        # What the display has gained beyond the clears is from soft drops, at a point a row.
        if there and (points := _gain(model.score, there.usual.score, HEIGHT * len(way))):
            self._moves[-1] = self._moves[-1]._replace(drop_points=points)
            model.score += points

    def _pass_over(self, here: Sighting, there: Sighting) -> None:
        """Go on from a board that no search reaches. Its lines and score have to come from the display."""
        if not self._moves:
            self._begin(there)
            return
        state = self._model.state
        lines = (
            max(0, (there.usual.lines or 0) - (here.usual.lines or 0)) if here.usual.lines is not None else 0
        )
        stack = there.stack & ~(here.stack & ~state.well.stack)  # less any cell that is known to be misread
        cells = stack.bit_count() + STANDARD_WIDTH * lines - state.well.stack.bit_count()
        pieces = max(1, round(cells / 4))
        most = _MOST_POINTS_A_LINE * lines * self._rules.points_factor(state.lines, lines) + HEIGHT * pieces
        points = _gain(here.usual.score or 0, there.usual.score, most)
        last = self._moves[-1]
        gap = Gap(here.places[0].piece, pieces, state.lines + lines, state.score + points, stack)
        if last.gap:
            gap = gap._replace(preview=last.gap.preview, pieces=last.gap.pieces + pieces)
        self._moves[-1] = last._replace(gap=gap)
        well = grey_well(gap.stack, STANDARD_WIDTH)
        self._model.restore(replace(state, well=well, lines=gap.lines, score=gap.score))

    def finish(self, last: Sighting) -> Recovery:
        """Play the last pieces, which no later board confirms, where they were last seen to rest."""
        model = self._model
        shown = last.usual
        is_as_shown = shown.lines in (None, model.lines) and _is_shown_as(model.score, shown.score)
        frames = self._frames[last.first : self._stop]
        has_curtain = any((frame.field & _CURTAIN) == _CURTAIN for frame in frames)
        piece: Piece | None = last.places[0].piece
        rests: dict[int, Link] = {}
        locked = model.stack  # with the last piece, whose rows may not have vanished yet
        while piece and (rests := {link.shown: link for link in locks_of(model.stack, piece)}):
            seen = [index for index, frame in enumerate(frames) if frame.field in rests]
            if not seen:
                break
            resting = frames[seen[-1]].field
            locked = resting
            self._play([rests[resting]], frames)
            piece = next(frame.preview for frame in frames if frame.field == resting)
            frames = frames[seen[-1] + 1 :]
        ending = Ending.BLOCK_OUT if has_curtain or not rests else ""
        # A piece that overlaps the stack has four cells at most. The curtain and a pause hide the stack.
        fields = [frame.field for frame in frames if frame.field and (frame.field & _TOP_ROW) != _TOP_ROW]
        is_followed = (
            not fields or min((each & ~(model.stack | locked)).bit_count() for each in fields[-2:]) <= 4
        )
        pieces = tuple(move.placement.piece for move in self._moves)
        start = replace(self._start, queue=pieces[:KEYFRAME_EVERY])
        replay = Replay(start, self._moves, ending=ending, fixed_queue=pieces)
        return Recovery(replay, self._misread, is_as_shown, is_followed)


def _likeliest(ways: list[tuple[Link, ...]], frames: Sequence[Frame]) -> tuple[Link, ...]:
    """Return the way whose pieces were most often seen at rest. Empty if that would be a guess."""
    if len(ways) <= 1:
        return ways[0] if ways else ()
    fields = {frame.field for frame in frames}
    seen = [sum(link.shown in fields for link in way) for way in ways]
    most = max(seen)
    best = [way for way, count in zip(ways, seen, strict=True) if count == most]
    boards = {tuple((link.at.piece, link.stack) for link in way) for way in best}
    return best[0] if len(boards) == 1 else ()


def _gain(score: int, shown: int | None, most: int) -> int:
    """Return how far a display that may have wrapped is ahead of a score; 0 if by more than `most`."""
    gains = () if shown is None or shown == _SCORE_CAP else ((shown - score) % wrap for wrap in _SCORE_WRAPS)
    return next((gain for gain in gains if gain <= most), 0)


def _is_shown_as(score: int, shown: int | None) -> bool:
    return shown in (None, score, min(score, _SCORE_CAP), *(score % wrap for wrap in _SCORE_WRAPS))
