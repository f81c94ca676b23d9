"""Reads one game of a NestrisChamps recording, and reports what it could not recover."""

from collections.abc import Generator, Iterator
from itertools import pairwise

from tetris_core.errors import InputError, whole_number
from tetris_core.translation import tr, tr_count
from tetris_lab.formats.ngf.decoding import frames_in, unpack
from tetris_lab.formats.ngf.recovering import Capture, Recovery, recover_in_steps
from tetris_lab.formats.ngf.sightings import Footage, Sighting
from tetris_lab.replay.record import MoveLimit, Replay, RoundSummary

MAX_GAMES = 1000
MAX_PIECES = 20_000  # in one game
_CLOCK_JITTER_MS = 1000  # a clock that goes further back is another recording's
_FRAMES_A_STEP = 2048


def read_ngf_in_steps(
    data: bytes, origin: str, number: int | None = None, limit: MoveLimit | None = None
) -> Iterator[float | Replay]:
    """Yield the share read so far, again and again, and at last a game. Games count from 1."""
    footages, is_whole = yield from _read_footages(data, origin)
    captures = [capture for footage in footages for capture in _games_in(footage)]
    if not captures:
        raise InputError(tr("{origin} shows no piece being placed", origin=origin))
    _check_games(len(captures), origin)
    number = whole_number("round", 1 if number is None else number, 1, len(captures))
    capture = captures[number - 1]
    MoveLimit(MAX_PIECES).check(sum(each.is_sure for each in capture.sightings), origin)
    for step in recover_in_steps(capture):
        if isinstance(step, float):
            yield (1 + step) / 2
    assert isinstance(step, Recovery)
    replay = step.replay
    if not replay.moves:
        raise InputError(tr("no placement can be recovered from {origin}", origin=origin))
    (limit or MoveLimit()).check(len(replay.moves), origin)
    replay.comments = ["NestrisChamps"]
    replay.rounds = tuple(RoundSummary(length_ms=_length_ms(each)) for each in captures)
    replay.round_number = number
    if not is_whole:
        replay.warn(tr("{origin} is cut off or damaged; it opens up to its last whole frame", origin=origin))
    for warning in _warnings(capture, step):
        replay.warn(tr("{origin}: {warning}", origin=origin, warning=warning))
    yield replay


def _read_footages(data: bytes, origin: str) -> Generator[float, None, tuple[list[Footage], bool]]:
    """Return the frames of each game number, and whether the file is whole."""
    unpacked, is_whole = unpack(data, origin)
    footages: list[Footage] = []
    latest: dict[tuple[int, int], Footage] = {}
    end = 0
    for count, (frame, end) in enumerate(frames_in(unpacked)):
        footage = latest.get(frame.game)
        if footage is None or frame.ms < footage.frames[-1].ms - _CLOCK_JITTER_MS:
            footage = latest[frame.game] = Footage()
            footages.append(footage)
            _check_games(len(footages), origin)
        footage.add(frame)
        if count % _FRAMES_A_STEP == 0:
            yield end / len(unpacked) / 2
    return footages, is_whole and end == len(unpacked)


def _check_games(count: int, origin: str) -> None:
    if count > MAX_GAMES:
        raise InputError(tr("{origin} holds more than {limit:,} games", origin=origin, limit=MAX_GAMES))


def _games_in(footage: Footage) -> Iterator[Capture]:
    """Split footage wherever the game starts again. A game has two sure boards at least."""
    sightings = footage.sightings
    starts = [index for index, each in enumerate(sightings) if each.is_sure]
    starts[1:] = [index for index in starts[1:] if _is_a_start(sightings[index])]
    for start, stop in pairwise([*starts, None]):
        own = sightings[start:stop]
        if sum(each.is_sure for each in own) > 1:
            yield Capture(footage.frames, own, len(footage.frames) if stop is None else sightings[stop].first)


def _is_a_start(sighting: Sighting) -> bool:
    return not sighting.stack and sighting.usual.lines == 0


def _length_ms(capture: Capture) -> int:
    return max(0, capture.sightings[-1].frames[-1].ms - capture.sightings[0].frames[0].ms)


def _warnings(capture: Capture, recovery: Recovery) -> Iterator[str]:
    replay = recovery.replay
    rules = replay.start.rules
    if replay.start.well.stack or replay.start.lines:
        yield tr(
            "the first board that can be followed is in mid-game, at {lines:,} lines",
            lines=replay.start.lines,
        )
    if all(each.usual.level is None or each.usual.lines is None for each in capture.sightings):
        yield tr("no level can be read, so the game is taken to start at {level}", level=rules.start_level)
    if gaps := replay.gaps_text():
        yield gaps
    if recovery.misread:
        yield tr_count(
            "{count:,} board had a misread cell or two, and the nearest lock was taken",
            "{count:,} boards had a misread cell or two, and the nearest locks were taken",
            recovery.misread,
        )
    if not recovery.is_followed_to_the_end:
        yield tr("the last pieces could not be recovered")
    if not recovery.is_as_shown:
        yield tr("the lines or the score that the locks give differ from those on the screen")
